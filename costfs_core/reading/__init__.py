"""Bytes → a grid of cells → a typed table. Everything happens in memory."""

from costfs_core.reading.cells import parse_number
from costfs_core.reading.cost_file import read_costs
from costfs_core.reading.delimited import DELIMITERS, ENCODINGS
from costfs_core.reading.limits import Limits
from costfs_core.reading.source import Source, read_source, read_table

__all__ = ["DELIMITERS", "ENCODINGS", "Limits", "Source", "parse_number", "read_costs", "read_source", "read_table"]
