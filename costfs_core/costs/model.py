"""Check a cost matrix against the classes, and derive what the measures need from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from costfs_core._base.cost_cells import bad_cell
from costfs_core._base.labels import matched_positions, position_of
from costfs_core._base.messages import InputError, listed
from costfs_core.settings import Costs

CostsLike: TypeAlias = pd.DataFrame | Costs | None


@dataclass(frozen=True, eq=False)
class CostModel:
    """Checked costs. Every array has one entry, or one row, for each class.

    Attributes
    ----------
    matrix : ndarray
        Rows true and columns decided, beyond the cost of deciding correctly.
    shares : ndarray
        p, the class shares of the table.
    prevalence : ndarray
        π, those of your practice. It is p unless you gave it.
    """

    matrix: np.ndarray
    shares: np.ndarray
    prevalence: np.ndarray

    @property
    def expected(self) -> np.ndarray:
        """ε, the expected cost of misclassifying a row of each class."""
        return self.matrix @ self.prevalence / (1 - self.prevalence)

    @property
    def average(self) -> np.ndarray:
        """α, the plain mean of each class's mistakes."""
        return self.matrix.sum(axis=1) / (len(self.matrix) - 1)

    @property
    def expected_shares(self) -> np.ndarray:
        """p′, the class shares weighted by expected cost."""
        weighted = self.prevalence * self.expected
        return weighted / weighted.sum()

    @property
    def average_shares(self) -> np.ndarray:
        """p̄, proportional to the average cost."""
        return self.average / self.average.sum()

    @property
    def cost_weights(self) -> np.ndarray:
        """w, the row weights that turn p into p′."""
        return self.expected_shares / self.shares

    @property
    def practice_weights(self) -> np.ndarray:
        """The row weights that turn p into π."""
        return self.prevalence / self.shares

    @property
    def blanket_costs(self) -> np.ndarray:
        """The cost per row of deciding each class for everyone."""
        return self.prevalence @ self.matrix


def as_costs(costs: CostsLike) -> Costs:
    return costs if isinstance(costs, Costs) else Costs.of(costs)


def cost_model(
    costs: CostsLike, classes: Sequence[str], shares: np.ndarray, usual: np.ndarray | None = None
) -> CostModel:
    """Match `costs` to the classes by label, remove the diagonal and check what is left.

    `usual` is the table's prevalence, where the `shares` are those of a sample that favours the cases.
    """
    costs = as_costs(costs)
    typed = typed_costs(costs, classes)
    correct = np.diag(typed)[:, None]
    matrix = np.ascontiguousarray(correct - typed if costs.benefits else typed - correct)
    for true, decided in np.argwhere(matrix < 0):
        raise InputError(
            f"When it is really “{classes[true]}”, deciding “{classes[decided]}” "
            f"({typed[true, decided]:g}) {'earns more' if costs.benefits else 'is cheaper'} than the right "
            f"decision ({typed[true, true]:g}). Make every mistake at least as bad as being right."
        )
    for true in np.flatnonzero(~matrix.any(axis=1)).tolist():
        raise InputError(
            f"Every mistake on “{classes[true]}” costs nothing beyond the right decision. "
            "Give at least one of them a cost, or drop that class."
        )
    return CostModel(matrix, shares, _prevalence(costs, classes, shares if usual is None else usual))


def cost_frame(costs: CostsLike, classes: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(typed_costs(costs, classes), index=list(classes), columns=list(classes))


def cost_table(costs: CostsLike, classes: Sequence[str]) -> pd.DataFrame:
    """The matrix as it was typed, laid out as a cost file: the true classes stand in the first column."""
    return cost_frame(costs, classes).reset_index(names="really", allow_duplicates=True)


def prevalence_table(model: CostModel, classes: Sequence[str]) -> pd.DataFrame:
    """Each class's share of the table, and the share that results were weighted to."""
    return pd.DataFrame({"class": classes, "in_table": model.shares, "used": model.prevalence})


def typed_costs(costs: CostsLike, classes: Sequence[str]) -> np.ndarray:
    """The matrix as the user gave it, in the order of `classes`."""
    costs = as_costs(costs)
    if not costs.labels:
        right = np.eye(len(classes))
        return right if costs.benefits else 1 - right
    order = matched_positions(costs.labels, classes)
    if order is None:
        raise InputError(
            f"The costs are labelled {listed(costs.labels, 20)}, but the outcome's classes are "
            f"{listed(classes, 20)}. Label the rows and columns with the classes."
        )
    if [len(row) for row in costs.cells] != [len(order)] * len(order):
        raise InputError(f"The costs need {len(order)} rows of {len(order)} numbers, one for each pair of classes.")
    cells = np.array(costs.cells, dtype=float)[np.ix_(order, order)]
    for true, decided in np.argwhere(~np.isfinite(cells)):
        raise bad_cell(cells[true, decided], classes[true], classes[decided])
    return cells


def _prevalence(costs: Costs, classes: Sequence[str], shares: np.ndarray) -> np.ndarray:
    if not costs.prevalence:
        return shares
    given = np.zeros(len(classes))
    for label, share in costs.prevalence:
        if (position := position_of(label, classes)) is None:
            raise InputError(f"A prevalence is given for “{label}”, but the classes are {listed(classes, 20)}.")
        if not 0 < share < 1:
            raise InputError(f"The prevalence of “{label}” is {share:g}. Give a share between 0 and 1.")
        given[position] = share
    rest = shares * (given == 0)
    if rest.any() and given.sum() < 1:
        return given + rest / rest.sum() * (1 - given.sum())
    if rest.any() or abs(given.sum() - 1) > 0.015:  # leaves room for 33%, 33%, 33%
        raise InputError(f"The prevalences add up to {given.sum():.0%}. All classes together must make 100%.")
    return given / given.sum()
