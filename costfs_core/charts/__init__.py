"""Altair charts of the engine's results, for the app, the report and notebooks."""
