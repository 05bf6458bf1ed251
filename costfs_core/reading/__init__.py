"""Bytes → a grid of text → a typed table. Everything happens in memory."""

from costfs_core.reading.limits import Limits
from costfs_core.reading.source import Source, parse_number, read_costs, read_source, read_table

__all__ = ["Limits", "Source", "parse_number", "read_costs", "read_source", "read_table"]
