"""A table as arrays, in an order that does not depend on how its rows and columns were saved."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from costfs_core._base.messages import Notice
from costfs_core._base.seeding import stream
from costfs_core.data.canonical import CanonicalOrder
from costfs_core.data.design import Design, drawn_visits
from costfs_core.data.kernels import Summary, cells_of, summary_of
from costfs_core.data.response import Response
from costfs_core.data.roles import Roles
from costfs_core.data.sites import Covariate
from costfs_core.settings import Columns, Outcome


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """n rows with a known outcome, and a features. `canonical` sorts both, and groups the rows by class."""

    values: np.ndarray  # (a, n) float64; NaN is blank, and a category is its position in `levels`
    table_names: pa.Array  # the features', as the table has them; of a wide one, Python's strings are slow to make
    in_table_order: np.ndarray  # (a,) their positions here
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # of the nominal features, sorted
    known: tuple[str, ...] = ()  # the features that the user knows already, sorted
    roles: Roles = field(default_factory=Roles)  # of the table's other columns
    sites: tuple[Covariate, ...] = ()  # where and when the rows were measured, whether or not those are features
    response: Response
    rows: np.ndarray  # (n,) each row's position in the table
    patients: np.ndarray | None = None  # (n,) each row's patient or matched set, whose rows are held out together
    design: Design = field(default_factory=Design)
    decisions: tuple[Notice, ...] = ()  # what was done to the table
    made_with: tuple[Outcome, Columns] = (Outcome(), Columns())  # so that another table can be read alike
    summarised: tuple[np.ndarray, Summary] | None = field(default=None, repr=False)  # values and their `summary_of`

    @property
    def y(self) -> np.ndarray:
        return self.response.y

    @property
    def classes(self) -> tuple[str, ...]:
        return self.response.classes

    @property
    def case(self) -> int:
        return self.response.case

    @property
    def notices(self) -> tuple[Notice, ...]:
        if not self.design.dependent:
            return self.decisions
        text = (
            f"No verdict is given. The {len(self.y):,} rows come in small, close groups with one outcome, as repeat "
            "visits do, and no column tells whose they are. Counted as separate patients they make chance look real, "
            "so add a patient ID."
        )
        return (*self.decisions, Notice(text, caution=True))

    @property
    def unused(self) -> tuple[str, ...]:
        """The table's columns that are no features, which a price list may still name."""
        return (*self.roles.left_out, *filter(None, [self.roles.patient]))

    @cached_property
    def names(self) -> pa.Array:
        """Of the features."""
        return self._names_of(slice(None))

    def name_of(self, feature: int) -> str:
        return self.table_names[self._table_places[feature]].as_py()

    def _names_of(self, features: np.ndarray | slice) -> pa.Array:
        return self.table_names.take(self._table_places[features])

    @cached_property
    def _table_places(self) -> np.ndarray:
        return _inverse(self.in_table_order)

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(self.names.to_pylist())

    @cached_property
    def nominal(self) -> np.ndarray:
        if not self.levels:
            return np.zeros(len(self.values), dtype=bool)
        return np.fromiter(map(self.levels.__contains__, self.features), bool, len(self.values))

    @cached_property
    def is_known(self) -> np.ndarray:
        """Whether each feature is among those that the user knows already."""
        chosen = np.zeros(len(self.values), dtype=bool)
        chosen[[self.position[name] for name in self.known]] = True
        return chosen

    @cached_property
    def position(self) -> dict[str, int]:
        return dict(zip(self.features, range(len(self.features)), strict=True))

    @cached_property
    def class_counts(self) -> np.ndarray:
        return np.bincount(self.y, minlength=len(self.classes))

    @cached_property
    def class_patients(self) -> np.ndarray:
        """How many patients have a row of each class."""
        if self.patients is None:
            return self.class_counts
        classes = len(self.classes)
        return np.bincount(pd.unique(self.patients * classes + self.y) % classes, minlength=classes)

    @cached_property
    def class_order(self) -> np.ndarray:
        """The classes in the order of their rows, which does not depend on what they are called."""
        first_of_runs = self.y[1:][self.y[1:] != self.y[:-1]]
        return np.array([*dict.fromkeys([*self.y[:1].tolist(), *first_of_runs.tolist(), *range(len(self.classes))])])

    @property
    def matched_sets(self) -> np.ndarray | None:
        return self.patients if self.design.matched else None

    @cached_property
    def shares(self) -> np.ndarray:
        """With follow-up time they are Kaplan–Meier's."""
        return self.response.membership.mean(axis=0) if self.response.follow_up else self.class_counts / len(self.y)

    @cached_property
    def patient_shares(self) -> np.ndarray:
        """Each class's share where every patient weighs the same, unless every row counts."""
        if self.patients is None or self.design.every_row_counts:
            return self.shares
        sizes = np.bincount(self.y, 1 / np.bincount(self.patients)[self.patients], len(self.classes)).round(6)
        return sizes / sizes.sum()

    @cached_property
    def _summary(self) -> Summary:
        return self.summarised[1] if self.summarised and self.summarised[0] is self.values else summary_of(self.values)

    @property
    def extremes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's lowest and highest known value; NaN where it has none."""
        return self._summary.low, self._summary.high

    @cached_property
    def varies(self) -> np.ndarray:
        """Whether each feature has two different known values."""
        low, high = self.extremes
        return low < high

    @cached_property
    def has_blanks(self) -> np.ndarray:
        return self._summary.blanks > 0

    @cached_property
    def is_whole(self) -> np.ndarray:
        """Whether each feature may be a code or a count."""
        return self._summary.integers >= 0

    def few_valued(self, limit: int) -> np.ndarray:
        """The whole features that repeat, and take fewer values than `limit`, on some rows from all along."""
        if not len(columns := np.flatnonzero(self.is_whole & (self._summary.integers <= limit))):
            return columns
        ordered = np.sort(self.values[columns, :: len(self.y) // 64 + 1])
        return columns[(ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) < min(limit, ordered.shape[1] / 2)]

    def canonical(self) -> "Dataset":
        """In an order that rests on the values alone. Seeded draws start from it."""
        order = CanonicalOrder(self.values, self._names_of, self.nominal, self._summary, self.y)
        follow_up = self.response.follow_up
        last = [] if follow_up is None else [follow_up.time, follow_up.event]
        last += [np.nan_to_num(site.values) for site in self.sites if not site.nominal]
        last += [] if self.patients is None else [self.patients]
        result = self._gathered(order.columns, order.rows(self.response.values, last))
        return replace(result, summarised=(result.values, self._summary.take(order.columns)))

    def take(self, rows: np.ndarray) -> "Dataset":
        """The rows at these positions, still in canonical order."""
        return self._gathered(np.arange(len(self.values)), np.sort(rows))

    def without(self, names: Collection[str]) -> "Dataset":
        """The other features. Their rows are no longer in canonical order."""
        kept = np.array([at for at in self.in_table_order.tolist() if self.features[at] not in names], dtype=np.intp)
        levels = {name: labels for name, labels in self.levels.items() if name not in names}
        values, order = self.values[kept], np.arange(len(kept))
        names = self.names.take(kept)
        return replace(self, values=values, summarised=None, table_names=names, in_table_order=order, levels=levels)

    def independent_rows(self, seed: int, purpose: str) -> "Dataset":
        """Rows that a test may take as independent. Every patient who was ever a case keeps such a row."""
        if self.patients is None or self.design.every_row_counts:
            return self
        rows = drawn_visits(self.response, self.patients, self.design, stream(seed, purpose))
        return self if len(rows) == len(self.y) else self.take(rows)

    def cells(self, features: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return cells_of(self.values, features, rows)

    def _gathered(self, features: np.ndarray, rows: np.ndarray) -> "Dataset":
        """These rows, with all the features in this order."""
        return replace(
            self,
            values=self.cells(features, rows),
            summarised=None,
            in_table_order=_inverse(features)[self.in_table_order],
            sites=tuple(site.take(rows) for site in self.sites),
            response=self.response.take(rows),
            rows=self.rows[rows],
            patients=None if self.patients is None else self.patients[rows],
        )


def _inverse(order: np.ndarray) -> np.ndarray:
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places
