"""A key to the codes, typed under the table."""

import numpy as np

from costfs_core.reading.cells import NUMBER, WORD, Cells
from costfs_core.reading.grid import matches
from costfs_core.reading.header import survey

_HEADING = r"(?i:key|l[eé]gende?|leyenda|cod(es?|ing|ebook)|abbreviations?|notes?)([: ].*)?"
_DEFINITION = r".{1,40}=.+|-?\d+ ?[-–:] ?\pL.*"


def legend_size(cells: Cells, filled: np.ndarray, rows: np.ndarray) -> int:
    """How many of the last rows are a legend: they are unlike the patients, and explain codes or stand apart."""
    if len(rows) < 4:
        return 0
    entries = cells.grid.entries
    middle, last = (cells.traits[entries[rows[[len(rows) // 3, -1]]]] & NUMBER > 0).sum(axis=1)
    if 2 * last > middle:
        return 0
    foot = survey(cells, filled, rows[::-1])
    half = len(foot.rows) // 2
    usual = np.median(foot.fits[half:])
    unlike = int(np.cumprod((2 * foot.fits[:half] <= usual) & (usual > 0)).sum())
    labels, size = set(foot.texts[half:].ravel()), 0
    for back, row in enumerate(foot.rows[:unlike]):
        words = cells.grid.texts.take(entries[row, cells.traits[entries[row]] == WORD])
        explains = not labels.issuperset(words.filter(matches(words, f"{_HEADING}|{_DEFINITION}")).to_pylist())
        heads_it = size and size == back and not foot.fits[back]
        if explains or (foot.misfits[back] and (heads_it or not filled[row - 1].any())):
            size = back + 1
    return size
