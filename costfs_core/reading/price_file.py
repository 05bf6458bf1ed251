"""Prices from a file: a line for each charge, with the columns that it pays for and then the amount."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from costfs_core._base.labels import as_in_table
from costfs_core._base.messages import InputError
from costfs_core.reading.cells import DASH, NUMBER, examine
from costfs_core.reading.cost_file import SMALL_FILE, amounts
from costfs_core.reading.formats import open_grid
from costfs_core.reading.source import File, file_bytes
from costfs_core.settings import Charges, Reading

JOINER = " + "  # between the columns that share a charge
_NAMES_HEADING = re.compile(r"(?i)(column|feature|variable)s?")
_PRICE_HEADING = re.compile(r"(?i)(price|charge|cost|fee)s?\b.*")


def price_table(prices: Charges) -> pd.DataFrame:
    """Laid out as a price file."""
    return pd.DataFrame([(JOINER.join(names), charge) for names, charge in prices], columns=["columns", "price"])


def read_prices(file: File, columns: Collection[str] = (), **choices: Any) -> dict[tuple[str, ...], float]:
    """Open a price file: on each line a column, or several joined by " + ", and then the charge.

    Parameters
    ----------
    file : path, binary file or bytes
        In any format that `read_table` opens. A header is optional.
    columns : collection of str
        The table's column names. With them, case does not matter, and a name may hold " + " or a semicolon.
    **choices
        As for `read_table`.

    Returns
    -------
    dict
        The `prices` of `build_panel`. A line with no charge is left out, and so is free.

    Examples
    --------
    >>> import costfs_core as cf
    >>> cf.read_prices(b"columns;price\\nchol + glucose;2,10\\nchol;5,17")
    {('chol', 'glucose'): 2.1, ('chol',): 5.17}
    """
    reading = Reading(**choices)
    opened = open_grid(file_bytes(file, SMALL_FILE), reading, SMALL_FILE)
    cells, entries = examine(opened.grid), opened.grid.entries.T if reading.transpose else opened.grid.entries
    entries = entries[:, cells.traits[entries].any(axis=0)]
    lines = np.flatnonzero((cells.traits[entries] > 0).sum(axis=1) >= 2)
    if not len(lines) or not (cells.traits[entries[:, 1:]] & NUMBER).any():
        raise InputError("A price file needs a line for each charge, with a column's name and then the price.")
    entries = entries[lines[0] :]
    first = cells.grid.spell(entries[0])
    has_header = not (cells.traits[entries[0, 1:]] & NUMBER).any() and first[0] not in columns
    named, priced = (
        [place for place, text in enumerate(first) if has_header and heading.fullmatch(text)]
        for heading in (_NAMES_HEADING, _PRICE_HEADING)
    )
    if len(places := priced or np.flatnonzero((cells.traits[entries[:, 1:]] & NUMBER).any(axis=0)) + 1) > 1:
        raise InputError("The price file has several columns that could be the prices. Keep only one of them.")
    body = entries[int(has_header) :, [named[0] if named else 0, places[0]]]
    body = body[~np.isin(cells.traits[body[:, 1]], (0, DASH))]
    [charges] = amounts(cells, body[None, :, 1], reading.decimal, opened.reading.delimiter)

    prices: dict[tuple[str, ...], float] = {}
    for text, charge in zip(cells.grid.spell(body[:, 0]), charges, strict=True):
        group = tuple(as_in_table(name, columns) for name in re.split(r" \+ | ?; ?", text))
        group = (whole,) if (whole := as_in_table(text, columns)) in columns else group
        if isinstance(charge, str):
            raise InputError(f"The price of “{text}” is “{charge}”. Give a number, such as 5 or 2.5.")
        if group in prices:
            raise InputError(f"The price file has two lines for “{text}”. Keep one of them.")
        prices[group] = charge
    return prices
