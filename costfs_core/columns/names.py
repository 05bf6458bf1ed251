"""Find columns by name."""

from collections import Counter
from collections.abc import Collection, Iterable
from difflib import get_close_matches

import pandas as pd

from costfs_core.labels import label_key
from costfs_core.messages import InputError, listed


def column_names(table: pd.DataFrame) -> tuple[str, ...]:
    """The table's column names as text, which is how every setting refers to them."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"The table is a {type(table).__name__}. Give a pandas DataFrame; read_table opens a file.")
    index = table.columns if table.columns.dtype == "str" and not table.columns.hasnans else pd.Index(map(str, table))
    names = tuple(index.to_numpy().tolist())
    if not index.is_unique:
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f"More than one column is named {listed(repeated)}. Give each column a name of its own.")
    return names


def as_in_table(name: str, names: Collection[str]) -> str:
    """The table's spelling of a name typed in another case, if only one column could be meant."""
    alike = [] if name in names else [each for each in names if label_key(each) == label_key(name)]
    return alike[0] if len(alike) == 1 else name


def require_columns(wanted: Iterable[str], names: Collection[str]) -> None:
    if missing := set(wanted).difference(names):
        name = min(missing)
        by_key = {label_key(each): each for each in names}
        close = get_close_matches(label_key(name), by_key, n=1)
        remedy = f"Did you mean “{by_key[close[0]]}”?" if close else f"Choose among {listed(list(names), 12)}."
        raise InputError(f"The table has no column “{name}”. {remedy}")
