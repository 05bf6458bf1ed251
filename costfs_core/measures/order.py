"""The order of columns by score."""

import numpy as np

from costfs_core.measures.baseline import ROUNDING
from costfs_core.measures.family import Scores


def by_score(scores: Scores) -> np.ndarray:
    """Feature positions, best first. Equals keep their canonical order, which no name can change."""
    return np.argsort(shared_ranks(scores.values, ~scores.scorable, scores.scale), kind="stable")


def partners_together(scores: Scores, count: int | None = None) -> list[int]:
    """The first `count` positions by score, where a column that owes most of its score to its partner brings it along.

    A pair that no longer fits gives way to single columns, if there are any.
    """
    order = by_score(scores).tolist()
    if scores.partners is None or scores.alone is None:
        return order[:count]
    needed = np.where(scores.alone < scores.values / 2, scores.partners, -1).tolist()
    count = len(order) if count is None else count
    chosen: dict[int, None] = {}
    for column in order:
        group: dict[int, None] = {}
        while column >= 0 and column not in chosen and column not in group:
            group[column] = None
            column = needed[column]
        if len(chosen) + len(group) <= count:
            chosen |= group
    return list(chosen | dict.fromkeys(order))[:count]


def shared_ranks(values: np.ndarray, tiers: np.ndarray, scale: float) -> np.ndarray:
    """Ranks from 1: lower tiers first, then higher values. Values equal but for rounding share a rank."""
    order = np.lexsort((-values, tiers))
    starts_anew = np.ones(len(order), dtype=bool)
    starts_anew[1:] = (-np.diff(values[order]) > ROUNDING * scale) | (tiers[order][1:] != tiers[order][:-1])
    ranks = np.empty(len(order), dtype=np.int64)
    ranks[order] = np.maximum.accumulate(np.where(starts_anew, np.arange(1, len(order) + 1), 0))
    return ranks
