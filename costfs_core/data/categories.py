"""Turn cells into labels and codes, in an order that does not depend on the rows' order."""

import re

import numpy as np
import pandas as pd

from costfs_core._base.labels import commonest_spellings, label_text

_DIGITS = re.compile(r"(\d{1,15}(?:\.\d+)?)", re.ASCII)
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?", re.ASCII)
_MOST_SORTED_NATURALLY = 1_000  # nobody reads a longer list, and plain sorting is ten times quicker


def natural_key(label: str) -> tuple[list[str | float], str]:
    """Sorts −1 before 2 before 10, and “grade 2” before “grade 10”."""
    if _NUMBER.fullmatch(label):
        return ["", float(label), ""], label
    parts = _DIGITS.split(label.casefold())
    return [float(part) if index % 2 else part for index, part in enumerate(parts)], label


def categories(cells: pd.Series | np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each cell's position among the sorted labels, NaN for a blank, and those labels.

    Labels that differ only in padding or case are one, shown in their most common spelling. Ordered categories
    keep their order.
    """
    codes, distinct = _factorized(cells)
    counts = np.bincount(codes + 1, minlength=len(distinct) + 1)[1:]
    used = np.flatnonzero(counts).tolist()
    texts = commonest_spellings([_label(distinct[index]) for index in used], counts[used].tolist())
    labels = sorted(set(texts) - {""}, key=natural_key if len(set(texts)) <= _MOST_SORTED_NATURALLY else None)
    if getattr(cells.dtype, "ordered", False):
        labels = [text for text in dict.fromkeys(texts) if text]
    position = dict(zip(labels, range(len(labels)), strict=True))
    recoded = np.full(len(distinct) + 1, np.nan)
    recoded[used] = [position.get(text, np.nan) for text in texts]
    return recoded[codes], tuple(labels)


def _label(cell: object) -> str:
    """SciPy's and pandas' own readers give text as bytes."""
    return label_text(cell.decode(errors="replace") if isinstance(cell, bytes) else cell)


def _factorized(cells: pd.Series | np.ndarray) -> tuple[np.ndarray, list[object]]:
    if isinstance(cells, np.ndarray):
        distinct = np.unique(cells[~np.isnan(cells)])
        return np.where(np.isnan(cells), -1, distinct.searchsorted(cells)), distinct.tolist()
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.array.codes.astype(np.intp), cells.dtype.categories.tolist()
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:  # lists and the like in the cells
        codes, distinct = pd.factorize(cells.map(str, na_action="ignore"))
    return codes, distinct.tolist()
