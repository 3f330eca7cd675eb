"""Trees, their agreement, and their sensitivity to imputation."""
