"""Compiled loops: nearest neighbours within coalitions, and their payoffs."""
