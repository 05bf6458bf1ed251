"""Find a table's patients by its values: a number under any name, or traits that stay the same from visit to visit."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from costfs_core._base.parallel import one_blas_thread
from costfs_core._base.seeding import stream
from costfs_core.data import hints
from costfs_core.data.closeness import plainly_dependent
from costfs_core.data.dataset import Dataset
from costfs_core.data.encoding import Encoded
from costfs_core.data.patients import MOST_VISITS
from costfs_core.data.resemblance import (
    FEWEST_GROUPS,
    MOST_ROWS,
    Comparison,
    Resemblance,
    Runs,
    compared_rows,
    means_around,
)

_WIDE = 200
_MOST_TRIED = 12
_MOST_REFINED = 3
_MOST_PAIRS = 30_000
_FEW_VISITS = 12  # larger groups may be sites, so they must resemble each other more
_Z_OF_A_NUMBER, _Z_OF_A_TRAIT = 4.5, 3.5  # a trait has further tests to pass
_LEAST_REPEATED = 0.2  # of the rows, for traits to group them


_Column = tuple[str, np.ndarray, list[int]]  # a candidate's name, values and place


@dataclass(frozen=True, eq=False)
class Grouping:
    keys: np.ndarray | None = None  # (n,) the same for one patient's rows; NaN where that is not known
    patient: str | None = None
    traits: tuple[str, ...] = ()
    maybe_patient: str | None = None
    shows_dependence: Callable[[], bool] = bool


class _Candidate(NamedTuple):
    resemblance: Resemblance
    name: str
    values: np.ndarray
    labels: tuple[str, ...]
    runs: Runs
    place: list[int]  # among the features, unless it is left out


def find_grouping(dataset: Dataset, table: Encoded, spare: list[str], ranked_by_choice: Collection[str]) -> Grouping:
    """`dataset` is in canonical order. `spare` columns of its `table` are left out, and may yet be a patient's ID."""
    if len(dataset.y) < 2 * FEWEST_GROUPS:
        return Grouping()
    tried = [(dataset.name_of(at), dataset.values[at], [at]) for at in _repeating(dataset).tolist()]
    tried += [(name, table[name][dataset.rows], []) for name in spare]
    if not tried:
        return Grouping(shows_dependence=partial(plainly_dependent, dataset))
    return _best_of(tried, dataset, table, ranked_by_choice)


@one_blas_thread()  # the matrices are small, and on a busy computer more threads only wait for each other
def _best_of(tried: list[_Column], dataset: Dataset, table: Encoded, ranked_by_choice: Collection[str]) -> Grouping:
    comparison = Comparison(dataset)
    likely = [each for column in tried if _is_likely(each := _candidate(comparison, table, *column))]
    likely.sort(key=lambda each: (-round(each.resemblance.in_columns, 1), not _is_numbering(each), -each.resemblance.z))
    maybe, found = None, []
    for candidate in likely[:_MOST_REFINED]:
        traits, splits, resemblance = _Pairs(comparison, candidate).steady_traits()
        may_collide = splits and not candidate.labels and np.ptp(candidate.values[candidate.runs.rows]) < 100
        is_id = candidate.name not in ranked_by_choice and _is_numbering(candidate) and not may_collide
        if is_id and candidate.resemblance.z >= _Z_OF_A_NUMBER:
            if _is_sure(candidate, 0 if splits else len(traits)):
                return Grouping(candidate.values, patient=candidate.name)
            if candidate.resemblance.size <= MOST_VISITS and not hints.names_a_crowd(candidate.name):
                maybe = maybe or candidate.name
        elif candidate.place and not candidate.labels and not hints.names_a_crowd(candidate.name):
            found += _by_traits(dataset, candidate, traits, resemblance)
    if found:  # an age that goes up between visits parts one patient's rows
        return min(found, key=lambda grouping: len(np.unique(np.asarray(grouping.keys), equal_nan=False)))
    test = partial(bool, True) if any(map(_is_too_coarse, likely)) else partial(plainly_dependent, dataset)
    return Grouping(maybe_patient=maybe, shows_dependence=test)


def _is_likely(candidate: _Candidate) -> bool:
    """Two summaries of one signal agree by the pair as traits do, so a faint resemblance needs a trait's name."""
    z, in_columns, in_outcome, _ = candidate.resemblance
    return z >= _Z_OF_A_TRAIT and (max(2 * in_columns, in_outcome) >= 0.2 or hints.names_a_trait(candidate.name))


def _candidate(comparison: Comparison, table: Encoded, name: str, values: np.ndarray, place: list[int]) -> _Candidate:
    runs = comparison.runs(values, 4 * MOST_ROWS if hints.names_a_trait(name) else MOST_ROWS)
    return _Candidate(comparison.resemblance(runs, place), name, values, table.levels.get(name, ()), runs, place)


def _repeating(dataset: Dataset) -> np.ndarray:
    """The features most worth trying: many of their values repeat, none very often, and they are spread evenly."""
    columns, rows = np.flatnonzero(dataset.varies), compared_rows(dataset)
    if len(columns) > _WIDE:
        columns = np.flatnonzero(dataset.is_whole & (dataset.extremes[0] >= 0))
        rows = rows[:: len(rows) // _WIDE + 1]
    ordered = dataset.cells(columns, rows)
    ordered.sort()
    repeats = ordered[:, 1:] == ordered[:, :-1]
    repeated = (repeats[:, 1:] > repeats[:, :-1]).sum(axis=1, dtype=np.uint16)
    [kept] = (repeated >= max(3, FEWEST_GROUPS * len(rows) / len(dataset.y) - 1)).nonzero()
    if len(kept):
        kept = kept[~(ordered[:, len(rows) // 5 :] == ordered[:, : -(len(rows) // 5)]).any(axis=1)[kept]]
    if len(kept) > _MOST_TRIED:
        promise = dataset.is_whole[columns[kept]] + _evenness(ordered[kept]) * repeats[kept].mean(axis=1)
        kept = kept[np.argsort(-promise, kind="stable")]
    return columns[kept[:_MOST_TRIED]]


def _evenness(ordered: np.ndarray) -> np.ndarray:
    """The share of each sorted column's range that its middle half takes: 0.5 for a numbering, 0.25 for a lab."""
    last = np.count_nonzero(~np.isnan(ordered), axis=1)[:, None] - 1
    low, lower, upper, high = np.take_along_axis(ordered, last * np.array([0, 1, 3, 4]) // 4, 1).T / 2
    return (upper - lower) / np.maximum(high - low, 1e-300)


def _is_numbering(candidate: _Candidate) -> bool:
    """Whether the values could be given out to patients, as against measured on them."""
    if candidate.labels or not candidate.place:
        return True
    distinct = np.unique(candidate.values[~np.isnan(candidate.values)])
    if hints.names_a_measurement(candidate.name) or distinct[0] < 0 or (distinct % 1).any():
        return False
    span = distinct[-1] - distinct[0]
    if span < 100:  # like ages and heights, unless it is a whole run from a round number
        return bool((distinct[0] % 100 <= 1 or distinct[0] > 1_000) and len(distinct) >= 0.8 * span)
    steps = np.diff(distinct)
    return bool(np.median(distinct) > 10_000 or _evenness(distinct[None])[0] >= 0.35 or np.mean(steps == 1) > 0.85)


def _is_sure(candidate: _Candidate, traits: int) -> bool:
    """A site or a diagnosis also makes rows alike, but less so, and in larger groups."""
    _, in_columns, in_outcome, size = candidate.resemblance
    in_words = candidate.place and not all(any(map(str.isdigit, label)) for label in candidate.labels[:50])
    if in_words or hints.names_a_crowd(candidate.name):
        return size <= _FEW_VISITS and in_columns >= 0.5
    if size <= _FEW_VISITS:
        return in_columns >= 0.25 or in_outcome >= 0.5 or traits >= 2
    return in_columns >= 0.4 or in_outcome >= 0.7


def _by_traits(dataset: Dataset, seed: _Candidate, traits: list[int], resemblance: np.ndarray) -> list[Grouping]:
    """The grouping, if its groups are for the most part one patient each."""
    columns = [*seed.place, *traits]
    keys = pd.DataFrame(dataset.values[columns].T).groupby(list(range(len(columns))), dropna=False).ngroup().to_numpy()
    keys = np.where(np.isnan(seed.values), np.nan, keys)
    sizes = np.unique(keys, return_counts=True, equal_nan=False)[1]
    names = sorted(dataset.features[column] for column in columns)
    size, (in_columns, in_outcome) = sizes @ sizes / len(keys), resemblance
    if any(map(hints.names_a_trait, names)):
        alike = in_columns >= 0.4 or (size <= 1.5 * _FEW_VISITS and max(2 * in_columns, in_outcome) >= 0.25)
    else:
        alike = in_columns >= 0.4 or (size <= _FEW_VISITS and max(2 * in_columns, in_outcome) >= 0.5)
    backed = seed.resemblance.z >= _Z_OF_A_NUMBER or traits
    if not (alike and backed and len(sizes) <= (1 - _LEAST_REPEATED) * len(keys)):
        return []
    return [Grouping(keys, traits=tuple(names))]


def _is_too_coarse(candidate: _Candidate) -> bool:
    """A height that many patients share cannot group their rows, but can show that each counts several times."""
    z, in_columns, in_outcome, size = candidate.resemblance
    return hints.names_a_trait(candidate.name) and z >= _Z_OF_A_NUMBER and size * min(in_columns, in_outcome) >= 1


class _Pairs:
    """Pairs of rows that share a candidate's value. Some are one patient's, and agree on every steady trait."""

    def __init__(self, comparison: Comparison, seed: _Candidate) -> None:
        self.comparison, self.seed = comparison, seed
        rows, starts, sizes = seed.runs
        run = np.arange(len(sizes)).repeat(sizes)
        mixed = np.lexsort((stream(0, "pairs of rows").random(len(rows)), run))  # canonical order puts like by like
        rows, lags = rows[mixed], np.arange(1, min(sizes.max(), max(2, _MOST_PAIRS // len(rows))))
        inner = np.flatnonzero((run > 0) & (run < len(sizes) - 1))
        at, lag = np.nonzero(inner[:, None] + lags < (starts + sizes)[run[inner], None])
        first, second = inner[at], inner[at] + lags[lag]
        self.run = run[first]
        cells = comparison.scaled(rows)
        below, _, above = means_around(cells, seed.runs, np.arange(1, len(sizes) - 1))
        self.products = (cells[first] - below[self.run - 1]) * (cells[second] - above[self.run - 1])
        dataset = comparison.dataset
        columns = np.flatnonzero(dataset.varies)
        if len(columns) > _WIDE:
            columns = np.union1d(np.flatnonzero(dataset.nominal), _repeating(dataset))
        self.columns = np.setdiff1d(columns, seed.place)
        self.surety = np.where(dataset.nominal[self.columns], 1.5, 3)  # few categories, such as sex, ever change
        values = np.nan_to_num(dataset.cells(self.columns, rows), nan=np.inf)
        strangers = starts[self.run - 1] + second % sizes[self.run - 1]
        self.agree = values[:, first] == values[:, second]
        self.by_chance = (values[:, first] == values[:, strangers]).mean(axis=1)

    def steady_traits(self) -> tuple[list[int], bool, np.ndarray]:
        """The features to group by as well, whether they part many pairs, and how alike the remaining pairs are."""
        kept, traits = np.ones(len(self.run), dtype=bool), list[int]()
        untried = self.by_chance < 0.9
        while True:
            alike = self.products @ self.comparison.weights([*self.seed.place, *traits])
            groups = len(np.unique(self.run[kept]))
            kappa = (self.agree[:, kept].mean(axis=1) - self.by_chance) / np.maximum(1 - self.by_chance, 0.1)
            error = np.sqrt((self.by_chance + 0.01) / np.maximum(1 - self.by_chance, 0.1) / (kept.sum() / 2 + groups))
            # A steady trait agrees in all pairs from one patient, so no column agrees or resembles more.
            possible = untried & (kappa > self.surety * error) & (kappa >= 0.8 * min(1, alike[kept, 0].mean()))
            if not possible.any():
                return traits, bool(kept.mean() < 0.9), alike[kept].mean(axis=0)
            best = np.where(possible, kappa - error, -np.inf).argmax()
            untried[best] = False
            alike = self.products @ self.comparison.weights([*self.seed.place, *traits, self.columns[best]])[:, 0]
            staying, parted = kept & self.agree[best], kept & ~self.agree[best]
            allowed = alike[staying].mean() / 3 + 2 * alike.std() / np.sqrt(max(1, min(parted.sum() / 4, 4 * groups)))
            if not parted.any() or alike[parted].mean() <= allowed:
                kept, traits = staying, [*traits, int(self.columns[best])]
