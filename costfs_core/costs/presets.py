"""Cost matrices to start from, and the one number that sums up a matrix of two classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from costfs_core.costs.model import CostModel, typed_costs
from costfs_core.settings import Costs

UNDERRATING = 3  # how many times worse it is to call a class too mild than too severe


def equal_costs(counts: np.ndarray) -> np.ndarray:
    return 1 - np.eye(len(counts))


def rarer_is_costlier(counts: np.ndarray) -> np.ndarray:
    """Mistakes on a class cost as many times more as it is rarer than the commonest."""
    return equal_costs(counts) * np.round(counts.max() / counts, 1)[:, None]


def ordered_severity(mildest_first: Sequence[int]) -> np.ndarray:
    return graded_matrix(np.argsort(mildest_first))


def graded_matrix(grades: np.ndarray) -> np.ndarray:
    """A mistake costs 1 for each step that it is too severe, and more for each step too mild."""
    too_mild = grades[:, None] - grades
    return np.where(too_mild > 0, UNDERRATING * too_mild, -too_mild).astype(float)


def with_matrix(costs: Costs, classes: Sequence[str], matrix: np.ndarray) -> Costs:
    return replace(costs, labels=tuple(classes), cells=tuple(map(tuple, matrix.tolist())))


def miss_costs(other: str, case: str, miss: float) -> Costs:
    """Two classes, where a false alarm costs 1 and a missed case costs `miss`."""
    return Costs(labels=(other, case), cells=((0.0, 1.0), (miss, 0.0)))


def miss_ratio(model: CostModel, case: int) -> float:
    """How many false alarms cost as much as one missed case, for two classes."""
    return float(model.matrix[case, 1 - case] / model.matrix[1 - case, case])


def with_miss_ratio(costs: Costs, classes: Sequence[str], case: int, ratio: float) -> Costs:
    """Two-class costs in which only the cell of a missed case has changed."""
    other = 1 - case
    typed = typed_costs(costs, classes)
    miss = typed[case, case] + ratio * (typed[other, case] - typed[other, other])  # true of benefits too
    typed[case, other] = float(f"{miss:.12g}")
    return with_matrix(costs, classes, typed)


def restated(costs: Costs, benefits: bool) -> Costs:
    """The same numbers, read as benefits or as costs. Numbers that make sense only the old way change their sign."""
    cells = np.array(costs.cells, dtype=float)
    if benefits == costs.benefits or not cells.size:
        return replace(costs, benefits=benefits)
    excess = (cells - np.diag(cells)[:, None]) * (-1 if costs.benefits else 1)
    return replace(with_matrix(costs, costs.labels, 0 - cells) if (excess >= 0).all() else costs, benefits=benefits)
