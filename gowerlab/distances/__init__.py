"""Gower's distance and the categorical measures: fitting, kernels, neighbours, contributions."""
