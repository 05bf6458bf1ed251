"""Compiled loops: distances, neighbours and their shuffles."""
