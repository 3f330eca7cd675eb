"""Results in plain sentences. Each function returns a headline and then its details."""
