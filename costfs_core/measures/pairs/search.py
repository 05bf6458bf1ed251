"""Admit the pairs of columns whose synergy is beyond chance. Nothing here depends on costs."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement
from math import comb
from typing import Any, NamedTuple

import numpy as np

from costfs_core._base.messages import Progress, part_of
from costfs_core._base.parallel import in_parallel, one_blas_thread, spans
from costfs_core.measures.pairs.look import Look, Tested

RISK = 0.01  # of admitting any pair that has an unrelated column, shared by all pairs and looks
MOST_PARTNERS = 4  # for each column and look; memory and a cost edit then grow with the columns, not with the pairs
BLOCK_COLUMNS = 384
BLOCK_CELLS = 2_000_000
TESTED_CELLS = 250_000
SINGLE_PRECISION = 0.98  # leaves room for the screen's rounding
SEARCHING = "Looking at pairs of columns"


class _Block(NamedTuple):
    columns: np.ndarray
    prepared: Any


def candidates(looks: Sequence[Look], leading: np.ndarray, progress: Progress | None) -> list[np.ndarray]:
    """For each look, pairs (m, 2): every column with its likeliest partners. One of each pair is `leading`."""
    with one_blas_thread():
        return [
            _screened(look, _risk(looks), leading, part_of(progress, index, len(looks)))
            for index, look in enumerate(looks)
        ]


def admitted(
    looks: Sequence[Look], pairs: Sequence[np.ndarray], progress: Progress | None, share: float = 1.0
) -> list[Tested]:
    """Those of each look's `pairs` that pass.

    Where the rows are only a `share` of a table, that share of the critical value is enough.
    """

    def test(job: tuple[Look, np.ndarray]) -> Tested:
        look, some = job
        tested = look.test(some, _risk(looks))
        return tested.take(tested.strength > share)

    jobs = [(look, some) for look, own in zip(looks, pairs, strict=True) for some in _alike(look, own)]
    return [tested for tested in in_parallel(test, jobs, progress, SEARCHING) if len(tested.pairs)]


def _risk(looks: Sequence[Look]) -> float:
    return RISK / (len(looks) * max(1, comb(len(looks[0].freedom), 2)))


def _screened(look: Look, risk: float, leading: np.ndarray, progress: Progress | None) -> np.ndarray:
    def prepare(columns: np.ndarray) -> _Block:
        return _Block(columns, look.block(columns))

    def screen(tile: tuple[_Block, _Block]) -> tuple[np.ndarray, np.ndarray]:
        left, right = tile
        critical = look.critical(left.columns[0], right.columns[0], risk)
        synergy = look.screen(left.prepared, right.prepared)
        first, second = np.divmod(np.flatnonzero(synergy > SINGLE_PRECISION * critical), len(right.columns))
        if left is right:
            first, second = first[first < second], second[first < second]
        pairs = np.column_stack([left.columns[first], right.columns[second]])
        return _strongest(pairs, synergy[first, second] / critical)

    size = min(BLOCK_COLUMNS, max(16, BLOCK_CELLS // len(look.y)))
    groups = _groups(np.flatnonzero(look.freedom), (look.freedom * 2 + look.blanks) * 2 + leading)
    blocks = list(map(prepare, (group[start:stop] for group in groups for start, stop in spans(len(group), size))))
    tiles = [
        (left, right)
        for left, right in combinations_with_replacement(blocks, 2)
        if leading[left.columns[0]] or leading[right.columns[0]]
    ]
    found = [(np.empty((0, 2), int), np.empty(0))]
    for each in in_parallel(screen, tiles, progress, SEARCHING):
        found.append(each)
        if len(found) > len(blocks):
            found = [_strongest(*map(np.concatenate, zip(*found, strict=True)))]
    return _strongest(*map(np.concatenate, zip(*found, strict=True)))[0]


def _strongest(pairs: np.ndarray, strengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that are among the strongest few of either of their columns."""
    if len(pairs) <= MOST_PARTNERS:
        return pairs, strengths
    order = np.lexsort((-strengths.repeat(2), pairs.ravel()))
    columns = pairs.ravel()[order]
    kept = np.unique(order[np.arange(len(order)) - np.searchsorted(columns, columns) < MOST_PARTNERS] // 2)
    return pairs[kept], strengths[kept]


def _alike(look: Look, pairs: np.ndarray) -> Iterator[np.ndarray]:
    """The pairs in batches that `test` takes."""
    first, second = look.freedom[pairs].T
    for group in _groups(np.flatnonzero(first * second), first * (second.max(initial=0) + 1) + second):
        cells = max(len(look.y), look.classes * max(look.classes, first[group[0]] * second[group[0]]))
        yield from (pairs[group[start:stop]] for start, stop in spans(len(group), TESTED_CELLS // cells))


def _groups(members: np.ndarray, kinds: np.ndarray) -> list[np.ndarray]:
    return [members[kinds[members] == kind] for kind in np.unique(kinds[members])]
