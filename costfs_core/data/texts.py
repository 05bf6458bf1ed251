"""Text in a user's own DataFrame. One “?” makes pandas read a whole lab as text, so it is read as a file's would be."""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from costfs_core._base.messages import Notice, listed
from costfs_core.reading import typed_text
from costfs_core.reading.cells import BLANK

_MOST_GRADES = 10
_BLANK = re.compile(BLANK)
_STARTS_AS_A_NUMBER = re.compile(r"[^\w]*\d")
_GRADE = re.compile(r"-?\d+(\.\d+)?")


def needs_reading(cells: pd.Series, labels: tuple[str, ...], codes: np.ndarray) -> bool:
    """Whether these categories may hide numbers, dates or blanks."""
    if isinstance(cells.dtype, pd.CategoricalDtype) or cells.dtype.kind != "O":
        return False
    if any(map(_BLANK.fullmatch, labels)):
        return True
    # Pandas would have read a few plain numbers as numbers, unless beside a padded blank: they are text on purpose.
    if len(labels) <= _MOST_GRADES and all(map(_GRADE.fullmatch, labels)):
        return bool(np.isnan(codes).sum() > cells.isna().sum())
    some = labels[:: len(labels) // 200 + 1]
    return 2 * sum(bool(_STARTS_AS_A_NUMBER.match(label)) for label in some) >= len(some)


def as_in_a_file(
    texts: Mapping[str, pd.Categorical], nominal: Collection[str]
) -> tuple[dict[str, pd.Series], list[Notice]]:
    """These columns typed, and what that did to their cells."""
    if not texts:
        return {}, []
    typed, notices = typed_text(pd.DataFrame(texts), nominal)
    marks = {name: found for name in sorted(texts) if (found := set(filter(_BLANK.fullmatch, texts[name].categories)))}
    if marks:
        examples = tuple(sorted(set().union(*marks.values()))[:3])
        notices.append(Notice(f"In {listed(list(marks))}, marks for “not known” are read as blank.", False, examples))
    return {name: typed[name] for name in texts}, notices
