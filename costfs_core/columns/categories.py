"""Turn cells into labels and codes, in an order that does not depend on the rows' order."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from costfs_core.labels import label_text

_DIGITS = re.compile(r"(\d{1,15}(?:\.\d+)?)", re.ASCII)
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?", re.ASCII)
_MOST_SORTED_NATURALLY = 1_000  # nobody reads a longer list, and plain sorting is ten times quicker


def natural_key(label: str) -> tuple[list[str | float], str]:
    """Sorts −1 before 2 before 10, and “grade 2” before “grade 10”."""
    if _NUMBER.fullmatch(label):
        return ["", float(label), ""], label
    parts = _DIGITS.split(label.casefold())
    return [float(part) if index % 2 else part for index, part in enumerate(parts)], label


def are_genotypes(labels: Collection[str]) -> bool:
    """Case is all that tells AA, Aa and aa apart."""
    return len(labels) <= 4 and all(re.fullmatch(r"(?i)([a-z])\1", label) for label in labels)


def categories(cells: pd.Series | np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each cell's position among the sorted labels, NaN for a blank, and those labels.

    Labels that differ only in padding or case are one, shown in their most common spelling.
    """
    try:
        codes, distinct = pd.factorize(cells)
    except TypeError:  # lists and the like in the cells
        codes, distinct = pd.factorize(pd.Series(cells).map(str, na_action="ignore"))
    texts = [label_text(value) for value in distinct.tolist()]
    keys = texts if are_genotypes(set(texts) - {""}) else [text.casefold() for text in texts]
    spelling = dict(zip(keys, texts, strict=True))
    if len(spelling) < len(texts):
        spelling = _commonest_spellings(texts, keys, np.bincount(codes + 1)[1:])
    spelling.pop("", None)
    ordered = sorted(spelling, key=natural_key if len(spelling) <= _MOST_SORTED_NATURALLY else None)
    position = {key: index for index, key in enumerate(ordered)}
    recoded = np.array([*(position.get(key, np.nan) for key in keys), np.nan])
    return recoded[codes], tuple(spelling[key] for key in ordered)


def _commonest_spellings(texts: list[str], keys: list[str], counts: np.ndarray) -> dict[str, str]:
    uses = dict.fromkeys(texts, 0)
    for text, count in zip(texts, counts.tolist(), strict=True):
        uses[text] += count
    return dict(sorted(zip(keys, texts, strict=True), key=lambda pair: (uses[pair[1]], pair[1])))
