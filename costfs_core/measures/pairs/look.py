"""What the search asks of each way to look at a pair of columns."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Tested:
    """Pairs that one look has tested, with all that it needs to score them at any costs."""

    pairs: np.ndarray  # (m, 2) positions of features
    strength: np.ndarray  # (m,) the statistic over its critical value
    summary: np.ndarray  # (m, …) free of costs
    bits: Callable[[np.ndarray, np.ndarray], np.ndarray]  # the synergy a row, from summaries and class weights

    def take(self, chosen: np.ndarray) -> "Tested":
        return replace(self, pairs=self.pairs[chosen], strength=self.strength[chosen], summary=self.summary[chosen])


@cache
def chi_squared(freedom: int, risk: float) -> float:
    from scipy.special import chdtri  # slow to load

    return float(chdtri(freedom, risk))


class Look(ABC):
    """Its rows come in rising order of class. `screen` is quick and may be generous, and `test` decides."""

    freedom: np.ndarray  # (a,) each column's own degrees of freedom; 0 where it takes no part
    blanks: np.ndarray  # (a,) whether it leaves rows of a column out

    def __init__(self, y: np.ndarray) -> None:
        self.y = y
        self.classes = int(y[-1]) + 1
        self.class_starts = np.searchsorted(y, np.arange(self.classes + 1))

    def critical(self, first: int, second: int, risk: float) -> float:
        """What the synergy of these two columns passes with this risk, were all three, with the outcome, unrelated."""
        return chi_squared(self.freedom[first] * self.freedom[second] * (self.classes - 1), risk)

    @abstractmethod
    def block(self, columns: np.ndarray) -> Any:
        """Columns alike in `freedom` and `blanks`, ready for `screen`."""

    @abstractmethod
    def screen(self, left: Any, right: Any) -> np.ndarray:
        """The synergy of each column of one block with each of another. Below `critical`, no pair can pass."""

    @abstractmethod
    def test(self, pairs: np.ndarray, risk: float) -> Tested:
        """For pairs whose first columns have equal `freedom`, as do their second."""
