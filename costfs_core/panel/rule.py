"""A panel's rule as plain data: what to measure, and how the results become a risk and a decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from costfs_core.validation.calibration import Calibration
from costfs_core.validation.models import Model

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True)
class Column:
    name: str
    levels: tuple[str, ...] | None  # a category's value is its place here
    quantiles: tuple[float, ...]  # of a number, at `QUANTILES`, in the table that the rule was built on


@dataclass(frozen=True, eq=False)
class Stage:
    """A second stage's columns and price include the first's."""

    columns: tuple[str, ...]
    model_name: str
    model: Model
    calibration: Calibration  # turns the model's evidence into risks, at the rule's prevalence
    price: float


@dataclass(frozen=True)
class Band:
    """The second stage is ordered where the first's risk of any of `classes` is from `low` to `high`."""

    classes: tuple[int, ...]
    low: float
    high: float

    def branch(self, probabilities: np.ndarray) -> np.ndarray:
        """−1 below the band, 0 within it and 1 above."""
        risk = probabilities[:, list(self.classes)].sum(axis=1).clip(max=1)
        return (risk > self.high).astype(int) - (risk < self.low)


class Predictions(NamedTuple):
    probabilities: np.ndarray  # (rows, classes)
    decided: np.ndarray
    price: np.ndarray
    branch: np.ndarray  # −1 below the band, 0 within it and 1 above; −1 throughout for one stage
    blanks: np.ndarray  # each row's pattern of those that go with the outcome; 0 if there are none, or it is not known

    @property
    def second(self) -> np.ndarray:
        return self.branch == 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule:
    classes: tuple[str, ...]
    case: int
    matrix: np.ndarray  # the costs of mistakes, true × decided
    prevalence: np.ndarray
    columns: tuple[Column, ...]
    known: tuple[str, ...]
    stages: tuple[Stage, ...]
    band: Band | None = None

    def predict(self, values: np.ndarray) -> Predictions:
        """`values` has a row for each of `columns`, with NaN for a blank."""
        names, risks = [column.name for column in self.columns], []
        for stage in self.stages:
            evidence = stage.model.evidence(values[[names.index(name) for name in stage.columns]])
            risks.append((stage.calibration.probabilities(evidence), stage.price))
        return staged(risks, self.band, self.matrix)


def staged(stages: Sequence[tuple[np.ndarray, float]], band: Band | None, matrix: np.ndarray) -> Predictions:
    """The decision of least expected cost, from each stage's probabilities and price."""
    (first, first_price), (last, last_price) = stages[0], stages[-1]
    branch = band.branch(first) if band else np.full(len(first), -1)
    probabilities = np.where((branch == 0)[:, None], last, first)
    price = np.where(branch == 0, last_price, first_price)
    return Predictions(
        probabilities, (probabilities @ matrix).argmin(axis=1), price, branch, np.zeros(len(first), np.uint64)
    )
