"""Files to a Dataset and back, and the bundled samples."""
