"""Find columns by name."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from difflib import get_close_matches

import pandas as pd
import pyarrow as pa

from costfs_core._base.labels import as_in_table, label_key
from costfs_core._base.messages import InputError, listed
from costfs_core.reading.results import as_split
from costfs_core.settings import Columns

_LISTS_OF_NAMES = ("nominal", "numeric", "exclude", "include", "known", "keep_codes", "was_measured")


def name_array(table: pd.DataFrame) -> pa.Array:
    """The table's column names as text, which is how every setting refers to them."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The table is a {type(table).__name__}. Give a pandas DataFrame; read_table opens a file.")
    labels = table.columns
    is_text = labels.dtype == "str" and not labels.hasnans
    names = pa.array(labels.array if is_text else list(map(str, labels.tolist())), pa.large_string())
    if not (labels.is_unique if is_text else len(names.unique()) == len(names)):  # pandas remembers its answer
        repeated = [name for name, count in Counter(names.to_pylist()).items() if count > 1]
        raise InputError(f"More than one column is named {listed(repeated)}. Give each column a name of its own.")
    return names.combine_chunks() if isinstance(names, pa.ChunkedArray) else names


def column_names(table: pd.DataFrame) -> tuple[str, ...]:
    return tuple(name_array(table).to_pylist())


def with_split_columns(columns: Columns, names: pa.Array) -> Columns:
    """A choice about a column of the file, such as “BP”, holds for both that the reader split it into."""
    lists = {field: named for field in _LISTS_OF_NAMES if (named := getattr(columns, field))}
    if not (lists or columns.blank_codes):
        return columns
    present = set(names.to_pylist())
    split: dict = {
        field: tuple(half for name in named for half in as_split(name, present)) for field, named in lists.items()
    }
    codes = tuple((half, code) for name, code in columns.blank_codes for half in as_split(name, present))
    return replace(columns, blank_codes=codes, **split)


def place_of(name: str, table: pd.DataFrame) -> int:
    """Where a column stands, or the one column that differs from `name` only in case."""
    if table.columns.dtype == "str" and table.columns.is_unique and name in table.columns:
        return table.columns.get_loc(name)
    listing = (names := name_array(table)).to_pylist()
    require_columns([name := as_in_table(name, listing)], names)
    return listing.index(name)


def require_columns(wanted: Collection[str], present: pa.Array) -> None:
    if wanted and (missing := set(wanted).difference(names := present.to_pylist())):
        name = min(missing)
        by_key = {label_key(each): each for each in names}
        close = get_close_matches(label_key(name), by_key, n=1)
        remedy = f"Did you mean “{by_key[close[0]]}”?" if close else f"Choose among {listed(names, 12)}."
        raise InputError(f"The table has no column “{name}”. {remedy}")


def require_one_role(names: Collection[str], role: str, taken: Mapping[str, Collection[object]], remedy: str) -> None:
    """Refuse `role` to columns that have another. `taken` holds the columns of each other role."""
    for other, own in taken.items():
        if both := sorted(set(names).intersection(own)):
            raise InputError(f"{listed(both)} cannot be both {role} and {other}. {remedy}")
