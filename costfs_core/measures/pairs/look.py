"""What the search asks of each way to look at a pair of columns."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Tested:
    """Pairs that one look has tested, with all that it needs to score them at any costs."""

    pairs: np.ndarray  # (m, 2) positions of features
    statistic: np.ndarray  # (m,) at most a χ² where either column is unrelated to the outcome
    summary: np.ndarray  # (m, …) free of costs
    bits: Callable[[np.ndarray, np.ndarray], np.ndarray]  # the synergy a row, from summaries and class weights

    def take(self, chosen: np.ndarray) -> "Tested":
        return replace(self, pairs=self.pairs[chosen], statistic=self.statistic[chosen], summary=self.summary[chosen])


class Look(ABC):
    """Its rows come in rising order of class. `screen` is quick and may be generous, and `test` decides."""

    freedom: np.ndarray  # (a,) each column's own degrees of freedom; 0 where it takes no part

    def __init__(self, y: np.ndarray) -> None:
        self.y = y
        self.classes = int(y[-1]) + 1
        self.class_starts = np.searchsorted(y, np.arange(self.classes + 1))

    @abstractmethod
    def pair_freedom(self, first: int, second: int) -> int:
        """The degrees of freedom of a pair's χ², from those of its columns."""

    @abstractmethod
    def block(self, columns: np.ndarray, blanks: bool) -> Any:
        """Columns of equal `freedom`, ready for `screen`."""

    @abstractmethod
    def screen(self, left: Any, right: Any) -> np.ndarray:
        """The synergy of each column of one block with each of another. No statistic of `test` is higher."""

    @abstractmethod
    def test(self, pairs: np.ndarray) -> Tested:
        """For pairs whose first columns have equal `freedom`, as do their second."""
