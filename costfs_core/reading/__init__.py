"""Bytes → a grid of cells → a typed table. Everything happens in memory."""

from costfs_core.reading.cells import parse_number, parse_numbers
from costfs_core.reading.cost_file import read_costs
from costfs_core.reading.delimited import DELIMITERS, ENCODINGS
from costfs_core.reading.limits import Limits
from costfs_core.reading.price_file import JOINER, price_table, read_prices
from costfs_core.reading.source import Source, read_source, read_table
from costfs_core.reading.table import typed_text
