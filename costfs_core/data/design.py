"""How the rows of one patient, or of one matched set, count in a ranking."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from costfs_core._base.counting import crosstab
from costfs_core.data.response import Response

_MOST_DESIGN_EFFECT = 1.1
_MOST_CORRELATION = 0.05  # of the outcome, between rows of one patient
_MOST_EVENTS = 1.5  # on average, for a patient who has any
_MATCHED_DESIGN_EFFECT = 0.5
_NEARLY_ALL = 0.95


@dataclass(frozen=True)
class Design:
    """Decided once for a table, and handed on to its folds and subsamples."""

    copies: int = 0  # rows of the table that were dropped as copies
    untimed: int = 0  # and those without a follow-up time
    every_row_counts: bool = False  # if not, a ranking takes at most one row for each patient and class
    matched: bool = False  # each group holds several classes, so shuffles can stay within it
    shows_dependence: Callable[[], bool] = bool

    @cached_property
    def dependent(self) -> bool:
        """Rows belong together but cannot be grouped, so nothing can be told from chance. Only verdicts ask."""
        return self.shows_dependence()


def design_of(response: Response, groups: np.ndarray, named_as_sets: bool) -> Design:
    """Rows that are alike only mislead a test if their outcomes are alike too, which the design effect measures."""
    if response.is_numeric:
        return Design()
    counts = _counts(response, groups)
    sizes, totals, rows = counts.sum(axis=1), counts.sum(axis=0), len(groups)
    shares = totals / rows
    effect = (((counts - np.outer(sizes, shares)) ** 2).sum(axis=0) / (totals * (1 - shares))).max()
    correlation = (effect - 1) * rows / max(1, (sizes * (sizes - 1)).sum())
    balanced = named_as_sets or effect <= _MATCHED_DESIGN_EFFECT
    # Several cases beside as many others, in every patient, may be replicates of two samples.
    replicates = balanced and not named_as_sets and (totals / np.count_nonzero(counts, axis=0)).min() > _MOST_EVENTS
    every_row = effect <= _MOST_DESIGN_EFFECT and correlation <= _MOST_CORRELATION and not replicates
    mixed = (np.count_nonzero(counts, axis=1) > 1).mean() >= _NEARLY_ALL
    return Design(every_row_counts=bool(every_row), matched=bool(mixed and balanced))


def drawn_visits(response: Response, patients: np.ndarray, design: Design, random: np.random.Generator) -> np.ndarray:
    """The positions of at most one row for each patient and class.

    A frequent visitor has more chances to be a case, so the other classes are drawn with the same tilt towards
    frequent visitors. Otherwise whatever goes with the number of visits would seem to go with the outcome.
    """
    units = patients if response.is_numeric else patients * len(response.classes) + response.y
    shuffled = random.permutation(len(patients))
    rows = np.sort(shuffled[np.unique(units[shuffled], return_index=True)[1]])
    if response.is_numeric or design.matched:
        return rows
    counts = _counts(response, patients)
    further_visits, present = counts.sum(axis=1) - 1, counts > 0
    # How many rows one drawn row stands for: 1, and this much for each further visit of its patient.
    slopes = (counts - present).sum(axis=0) / np.maximum(further_visits @ present, 1)
    y, further, lots = response.y[rows], further_visits[patients[rows]], random.random(len(rows))
    rarest = y[-1]
    tilt = (1 + slopes[y] * further) / (1 + slopes[rarest] * further)
    for label in set(y.tolist()):
        own = y == label
        tilt[own] = 1 if label == response.case else tilt[own] / np.quantile(tilt[own], _NEARLY_ALL, method="lower")
    return rows[lots < tilt]


def _counts(response: Response, groups: np.ndarray) -> np.ndarray:
    """(groups, classes)"""
    return crosstab(groups, response.y, groups.max() + 1, len(response.classes))
