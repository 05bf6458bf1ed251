"""The line of cost matrices that a sweep walks along."""

from dataclasses import dataclass, field
from math import floor, isfinite, log10

import numpy as np

from costfs_core._base.labels import position_of
from costfs_core._base.messages import InputError, listed
from costfs_core.costs.model import cost_model
from costfs_core.settings import Costs

USUAL_RANGE = (1.0, 100.0)
WIDEST_RANGE = (1e-6, 1e6)
# Round numbers, evenly spaced on a log scale: ten, five or three to the decade.
_STEPS = ((1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.3, 8), (1, 1.6, 2.5, 4, 6.3), (1, 2, 5))
_MOST_RATIOS = 41

Cell = tuple[str, str]  # (true, decided)


@dataclass(frozen=True, kw_only=True)
class CostAxis:
    """Matrices that differ in one cell or row. Its cost is a ratio to the cheapest other mistake, whatever the units.

    Axes are equal when they hold the same matrices, wherever the present costs lie on them.
    """

    true: str
    decided: str | None  # None for a whole row of several mistakes
    unit: Cell  # the cheapest other mistake
    classes: tuple[str, ...]
    case: str
    fixed: tuple[tuple[float, ...], ...]  # the matrix with the swept cells at 0
    swept: tuple[float, ...]  # the swept cells of the row at 1:1
    prevalence: tuple[tuple[str, float], ...]
    present: float = field(compare=False)

    def costs_at(self, ratio: float) -> Costs:
        matrix = np.array(self.fixed)
        matrix[self.classes.index(self.true)] += ratio * np.array(self.swept)
        return Costs(labels=self.classes, cells=tuple(map(tuple, matrix.tolist())), prevalence=self.prevalence)

    def ratios(self, low: float | None, high: float | None) -> tuple[float, ...]:
        """Both ends and the round numbers between. An end that is not given reaches at least to the present costs."""
        reach = np.clip([*USUAL_RANGE, self.present or 1], *WIDEST_RANGE)
        low, high = float(reach.min() if low is None else low), float(reach.max() if high is None else high)
        if not (isfinite(low + high) and WIDEST_RANGE[0] <= low < high <= WIDEST_RANGE[1]):
            raise InputError(
                f"A sweep cannot run from {low:g} to {high:g}. Give the lower ratio first, "
                "and keep both between a millionth and a million."
            )
        decades = range(floor(log10(low)), floor(log10(high)) + 1)
        grids = ([float(f"{step}e{decade}") for decade in decades for step in steps] for steps in _STEPS)
        choices = [(low, *(ratio for ratio in grid if low < ratio < high), high) for grid in grids]
        return next(ratios for ratios in choices if len(ratios) <= _MOST_RATIOS)


def cost_axis(
    costs: Costs, classes: tuple[str, ...], case: int, true: object = None, decided: object = None
) -> CostAxis:
    """The axis through `costs` for one cell, or for a row if `decided` is None. `true` is the case class unless given.

    A row keeps its proportions, and its ratio is that of its costliest mistake.
    """
    matrix = cost_model(costs, classes, shares=np.full(len(classes), 1 / len(classes))).matrix  # whatever the shares
    row = case if true is None else _position(true, classes)
    column = None if decided is None else _position(decided, classes)
    if column == row:
        raise InputError(f"Deciding “{classes[row]}” when it really is so is no mistake. Sweep another cell.")
    if len(classes) == 2:
        column = 1 - row
    shape = matrix[row] / matrix[row].max() if column is None else np.eye(len(classes))[column]
    fixed = matrix.copy()
    fixed[row, shape > 0] = 0
    unit_row, unit_column = np.unravel_index(np.where(fixed > 0, fixed, np.inf).argmin(), fixed.shape)
    unit = fixed[unit_row, unit_column]
    return CostAxis(
        true=classes[row],
        decided=None if column is None else classes[column],
        unit=(classes[unit_row], classes[unit_column]),
        classes=classes,
        case=classes[case],
        fixed=tuple(map(tuple, fixed.tolist())),
        swept=tuple((unit * shape).tolist()),
        prevalence=costs.prevalence,
        present=float(matrix[row, shape.argmax()] / unit),
    )


def _position(label: object, classes: tuple[str, ...]) -> int:
    if (position := position_of(label, classes)) is None:
        raise InputError(f"The sweep names the class “{label}”, but the classes are {listed(classes, 20)}.")
    return position
