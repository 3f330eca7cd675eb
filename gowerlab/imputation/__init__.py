"""Making gaps and filling them."""
