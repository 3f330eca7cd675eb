"""The sections of the pages, which draw a library result."""
