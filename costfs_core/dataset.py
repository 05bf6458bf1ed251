"""A table as arrays, in an order that does not depend on how its rows and columns were saved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from costfs_core.messages import Notice
from costfs_core.parallel import in_parallel, spans


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """n rows with a known outcome, and a features. `canonical` sorts features by name and rows by class."""

    values: np.ndarray  # (a, n) float64; NaN is blank, and a category is its position in `levels`
    features: tuple[str, ...]
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of the nominal features, sorted
    y: np.ndarray  # (n,) int64, positions in `classes`
    classes: tuple[str, ...]
    case: int
    outcome: str
    rows: np.ndarray  # (n,) each row's position in the table
    table_order: tuple[str, ...]  # the features as the table has them
    patients: np.ndarray | None = None  # (n,) codes that follow the sorted patient labels
    notices: tuple[Notice, ...] = ()

    @cached_property
    def nominal(self) -> np.ndarray:
        return np.fromiter(map(self.levels.__contains__, self.features), bool, len(self.features))

    @cached_property
    def position(self) -> dict[str, int]:
        return dict(zip(self.features, range(len(self.features)), strict=True))

    @cached_property
    def class_counts(self) -> np.ndarray:
        return np.bincount(self.y, minlength=len(self.classes))

    @cached_property
    def shares(self) -> np.ndarray:
        return self.class_counts / len(self.y)

    @cached_property
    def extremes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's lowest and highest known value; NaN where it has none."""
        return np.fmin.reduce(self.values, axis=1), np.fmax.reduce(self.values, axis=1)

    @cached_property
    def varies(self) -> np.ndarray:
        """Whether each feature has two different known values."""
        low, high = self.extremes
        return low < high

    @cached_property
    def has_blanks(self) -> np.ndarray:
        return np.isnan(self.values.min(axis=1))

    def canonical(self) -> "Dataset":
        """Features by name; rows by class, then by their values. Seeded draws start from this order."""
        by_name = sorted(range(len(self.features)), key=self.features.__getitem__)
        keys = chain((self.values[index] for index in by_name), [] if self.patients is None else [self.patients])
        group = order = self.y
        for key in keys:
            order = np.lexsort((key, group))
            ahead, behind = order[1:], order[:-1]
            differs = (key[ahead] != key[behind]) & ~np.isnan(key[behind])  # blanks sort last, and are alike
            differs |= group[ahead] != group[behind]
            if differs.all():
                break
            group = np.empty_like(order)
            group[order] = np.concatenate([[0], differs.cumsum()])
        values = np.empty(self.values.shape)

        def gather(span: tuple[int, int]) -> None:  # both orders at once, a cacheful at a time
            self.values[by_name[slice(*span)]].take(order, axis=1, out=values[slice(*span)], mode="clip")

        list(in_parallel(gather, spans(len(by_name), 60_000 // len(order))))
        return replace(self._with_rows(order, values), features=tuple(map(self.features.__getitem__, by_name)))

    def take(self, rows: np.ndarray) -> "Dataset":
        """The rows at these positions, still in canonical order."""
        rows = np.sort(rows)
        return self._with_rows(rows, self.values.take(rows, axis=1))

    def select(self, features: Sequence[str]) -> "Dataset":
        """Only these features; the rows stay as they are."""
        wanted = set(features)
        names = tuple(sorted(wanted))
        values = self.values[[self.position[name] for name in names]]
        return replace(
            self, values=values, features=names, table_order=tuple(filter(wanted.__contains__, self.table_order))
        )

    def one_row_per_patient(self, random: np.random.Generator) -> "Dataset":
        if self.patients is None:
            return self
        shuffled = random.permutation(len(self.y))
        _, first = np.unique(self.patients[shuffled], return_index=True)
        return self.take(shuffled[first])

    def _with_rows(self, order: np.ndarray, values: np.ndarray) -> "Dataset":
        patients = None if self.patients is None else self.patients[order]
        return replace(self, values=values, y=self.y[order], rows=self.rows[order], patients=patients)
