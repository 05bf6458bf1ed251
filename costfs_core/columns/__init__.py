"""From a table to a dataset: each column's type and role, the outcome's classes, and what to ask the user."""

from costfs_core.columns.build import build_dataset

__all__ = ["build_dataset"]
