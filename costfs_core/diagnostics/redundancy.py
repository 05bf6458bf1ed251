"""Columns that say nearly the same, such as one lab in two units."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from costfs_core._base.messages import Progress
from costfs_core._base.seeding import stream
from costfs_core.data.names import require_columns
from costfs_core.study import Study, require_study

ALIKE = 0.9
FEWEST_SHARED_ROWS = 10
MOST_ROWS = 20_000


def near_duplicates(study: Study, features: Sequence[str], *, progress: Progress | None = None) -> list[list[str]]:
    """Find groups of columns that say nearly the same: each has an association of 0.9 or more with another member.

    That is |Spearman| between numbers, Cramér's V between categories, and the correlation ratio of the number's
    ranks between one of each. The last two are corrected for what many categories give by chance.

    Parameters
    ----------
    study : Study
        The table.
    features : sequence of str
        The columns to compare.
    progress : callable, optional
        As in `Study.rank`.

    Returns
    -------
    list of list of str
        Groups and their members keep the order of `features`.

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> study = cf.Study(table.assign(twin=1 - table["R-50"]), "class")
    >>> cf.near_duplicates(study, ["R-50", "R-60", "twin"])
    [['R-50', 'twin']]
    """
    require_study(study, progress)
    dataset = study.ranked
    require_columns(features, dataset.names)
    positions = np.array([dataset.position[name] for name in features], dtype=int)
    rows = stream(study.parameters.seed, "near duplicates").permutation(len(dataset.y))[:MOST_ROWS]
    values, nominal = dataset.values[np.ix_(positions, rows)], dataset.nominal[positions]
    ranks = pd.DataFrame(values.T).rank().to_numpy().T
    known = ~np.isnan(values)
    sizes = known.sum(axis=1)

    group = np.arange(len(features))
    pairs = list(combinations(range(len(features)), 2))
    for done, pair in enumerate(pairs):
        if progress:
            progress(done / len(pairs), "Comparing columns")
        shared = known[pair[0]] & known[pair[1]]
        size = np.count_nonzero(shared)
        if size < FEWEST_SHARED_ROWS or group[pair[0]] == group[pair[1]]:
            continue
        first, second = sorted(pair, key=lambda index: not nominal[index])
        one, other = (
            values[index, shared].astype(int) if nominal[index] else _reranked(ranks[index, shared], sizes[index])
            for index in (first, second)
        )
        measure = _cramers_v if nominal[second] else _correlation_ratio if nominal[first] else _correlation
        if np.ptp(one) and np.ptp(other) and measure(one, other) >= ALIKE - 1e-9:
            kept, joined = sorted(group[[first, second]])
            group[group == joined] = kept
    groups = ([features[index] for index in np.flatnonzero(group == leader).tolist()] for leader in np.unique(group))
    return [members for members in groups if len(members) > 1]


def _reranked(ranks: np.ndarray, before: int) -> np.ndarray:
    """Ranks among the rows that are left of `before`, found by counting, since mid-ranks are halves."""
    if len(ranks) == before:
        return ranks
    doubled = (2 * ranks).astype(int)
    counts = np.bincount(doubled)
    return (counts.cumsum() - (counts - 1) / 2)[doubled]


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    return abs(np.corrcoef(one, other)[0, 1])


def _correlation_ratio(codes: np.ndarray, ranks: np.ndarray) -> float:
    counts = np.bincount(codes)
    within = ranks - (np.bincount(codes, ranks) / np.maximum(counts, 1))[codes]
    freedom = len(codes) - np.count_nonzero(counts)
    return np.sqrt(max(0, 1 - within @ within / freedom / ranks.var(ddof=1))) if freedom else 0.0


def _cramers_v(one: np.ndarray, other: np.ndarray) -> float:
    """With Bergsma's correction."""
    size, width = len(one), other.max() + 1
    cells, counts = np.unique(one * width + other, return_counts=True)
    margins = np.bincount(one), np.bincount(other)
    phi_squared = (counts**2 / margins[0][cells // width] / margins[1][cells % width]).sum() - 1
    freedom = np.array([np.count_nonzero(margin) - 1 for margin in margins])
    most = (freedom - freedom**2 / (size - 1)).min()
    return np.sqrt(max(0, phi_squared - freedom.prod() / (size - 1)) / most) if most > 0 else 0.0
