"""Guess which row names the columns: the fullest row above the first row that looks like the rest."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from costfs_core.reading.cells import DASH, DATE, NUMBER, UNIT, Cells

_SAMPLE_ROWS = 500
_SAMPLE_COLUMNS = 60
_COMMENT = re.compile(r"#(?!\d|N/A)|```|sep=")


@dataclass(frozen=True, eq=False)
class Top:
    """The first rows that are not empty, and how each compares with the rows below."""

    rows: np.ndarray  # positions in the grid
    texts: np.ndarray  # of the sampled columns; "" for a blank
    values: np.ndarray
    wide: np.ndarray  # fills more than half of a usual row
    comment: np.ndarray
    overhang: np.ndarray  # cells beyond the longest line of data
    fits: np.ndarray  # how many cells are a number among numbers, or a label that recurs among labels
    misfits: np.ndarray

    @property
    def start(self) -> int:
        """The first row that is neither a title nor a comment. A row of data can be mostly blank."""
        is_like_data = (self.fits > 1) & (self.misfits == 0)
        return int(self.rows[np.argmax((self.wide | is_like_data) & ~self.comment)])


def survey(cells: Cells, filled: np.ndarray, rows: np.ndarray) -> Top:
    """Of the first of these rows, none of which is empty."""
    rows = rows[:_SAMPLE_ROWS]
    entries, filled, lengths = cells.grid.entries[rows], filled[rows], cells.grid.lengths
    lower = slice(len(rows) // 2, None)
    used = np.flatnonzero(filled[lower].any(axis=0))
    counts = filled[:, used].sum(axis=1)
    if len(used) > 1:
        counts += ~filled[:, used[0]] & filled[:, used[1]]  # the corner above row names is often blank
    comment = np.array([bool(_COMMENT.match(text)) for text in cells.grid.spell(entries[:, 0])])
    overhang = np.zeros(len(rows)) if lengths is None else (lengths[rows] - lengths[rows[lower]].max()).clip(0)

    if len(used) > _SAMPLE_COLUMNS:
        used = np.concatenate([used[: _SAMPLE_COLUMNS // 2], used[-_SAMPLE_COLUMNS // 2 :]])
    entries, traits = entries[:, used], cells.traits[entries[:, used]]
    filled = (traits > 0) & (traits != DASH)
    texts = np.where(filled, np.array(cells.grid.spell(entries.ravel()), object).reshape(entries.shape), "")

    measured = traits & (NUMBER | DATE) > 0
    measured &= (traits & UNIT == 0) | _recurs(cells.units[entries])  # 24h_urine is a name
    numeric = 2 * measured[lower].sum(axis=0) > filled[lower].sum(axis=0)
    repeat = pd.DataFrame(texts).duplicated().to_numpy()  # a header printed on every page is no label
    recurs = _recurs(np.where(repeat[:, None], "", texts))
    labelled = 2 * (recurs & filled)[~repeat].sum(axis=0) > filled[~repeat].sum(axis=0)
    judged = filled & (numeric | labelled)
    fits = (judged & np.where(numeric, measured, recurs | repeat[:, None])).sum(axis=1)
    wide = 2 * counts > np.median(counts[lower])
    return Top(rows, texts, cells.values[entries], wide, comment, overhang, fits, judged.sum(axis=1) - fits)


def guess_header(top: Top) -> int | None:
    """The header's position in the grid, or None if the table starts without one."""
    is_data = top.wide & (top.fits > top.misfits) & ~top.comment
    if not is_data.any():
        return top.start
    first = int(is_data.argmax())
    above = np.flatnonzero((top.wide & ~top.comment)[:first])
    if len(above):
        # Among equally full rows: export details stand apart, titles are wordy, and units come after the names.
        gaps = top.rows[above] - above
        score = [len(set(top.texts[row]) - {""}) - top.overhang[row] - top.fits[row] for row in above]
        wordy = np.array([sum(text.count(" ") > 1 for text in top.texts[row]) for row in above])
        return int(top.rows[above[np.lexsort((above, wordy, -gaps, -np.array(score)))[0]]])
    if _has_numeric_names(top, first):
        return int(top.rows[first])
    if first and top.comment[first - 1] and top.texts[first - 1].all() and not top.overhang[first - 1]:
        return int(top.rows[first - 1])  # "# age,sex,outcome"
    return None


def _has_numeric_names(top: Top, row: int) -> bool:
    """Years, doses or 0, 1, 2 as names: a series, or beside a word and nowhere near the numbers below."""
    names = [text for text in top.texts[row] if text]
    numeric = np.isfinite(top.values[row])
    numbers, below = top.values[row, numeric], top.values[row + 1 :, numeric]
    if len(set(names)) < len(names) or len(numbers) < 2 or not len(below):
        return False
    steps = np.diff(numbers)
    if len(numbers) > 3 and np.allclose(steps, steps[0]):
        return True
    if np.array_equal(numbers, range(len(numbers))) and (len(numbers) > 2 or top.misfits[row] or not top.texts[row, 0]):
        return True
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    far = (numbers < low - (high - low)) | (numbers > high + (high - low))
    return bool(top.misfits[row] and (far.mean() > 0.5 or (len(numbers) > 2 and (steps > 0).all())))


def _recurs(sample: np.ndarray) -> np.ndarray:
    """Which cells have their like in the same column."""
    codes = pd.factorize(sample.ravel())[0].reshape(sample.shape) * sample.shape[1] + np.arange(sample.shape[1])
    return np.bincount(codes.ravel())[codes] > 1
