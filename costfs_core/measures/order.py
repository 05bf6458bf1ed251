"""The order of columns by score."""

import numpy as np

from costfs_core.measures.baseline import ROUNDING
from costfs_core.measures.family import Scores


def by_score(scores: Scores) -> np.ndarray:
    """Feature positions, best first. Equals keep their canonical order, which no name can change."""
    return np.argsort(shared_ranks(scores.values, ~scores.scorable, scores.scale), kind="stable")


def shared_ranks(values: np.ndarray, tiers: np.ndarray, scale: float) -> np.ndarray:
    """Ranks from 1: lower tiers first, then higher values. Values equal but for rounding share a rank."""
    order = np.lexsort((-values, tiers))
    starts_anew = np.ones(len(order), dtype=bool)
    starts_anew[1:] = (-np.diff(values[order]) > ROUNDING * scale) | (tiers[order][1:] != tiers[order][:-1])
    ranks = np.empty(len(order), dtype=np.int64)
    ranks[order] = np.maximum.accumulate(np.where(starts_anew, np.arange(1, len(order) + 1), 0))
    return ranks
