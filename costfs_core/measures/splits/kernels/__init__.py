"""Compiled loops: class counts at each cut, and the gain of a split."""
