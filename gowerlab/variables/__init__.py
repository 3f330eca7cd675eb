"""The five variable types, their inference, and a column encoded as numbers."""
