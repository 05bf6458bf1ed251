"""Shapley-value selection (FSSH)."""
