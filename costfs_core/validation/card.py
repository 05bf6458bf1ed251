"""A points card as plain data: whole points for each band or category of a few columns, and the odds of a total."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Item:
    """One column on the card. A band holds its lower cut; a column of categories has no cuts."""

    column: int  # its position among the columns that the card was fitted on
    cuts: tuple[float, ...]
    points: tuple[int, ...]  # for each band or category; the least is 0
    blank: int  # the points that would leave the mean risk of the measured patients as it is

    def score(self, values: np.ndarray) -> np.ndarray:
        known = np.nan_to_num(values)
        band = np.searchsorted(self.cuts, known, side="right") if self.cuts else known.astype(int)
        return np.where(np.isnan(values), self.blank, np.take(self.points, band))


@dataclass(frozen=True)
class Card:
    """A total multiplies the odds of a case by `exp(intercept + slope * total)`."""

    items: tuple[Item, ...]
    intercept: float
    slope: float
    case: int  # which of the two classes the points speak for

    @property
    def possible_totals(self) -> np.ndarray:
        totals = np.zeros(1, dtype=int)
        for item in self.items:
            totals = np.unique(totals[:, None] + [*item.points, item.blank])
        return totals

    def totals(self, values: np.ndarray) -> np.ndarray:
        """`values` has a row for each column that the card was fitted on, and NaN for a blank."""
        return sum((item.score(values[item.column]) for item in self.items), np.zeros(values.shape[1], dtype=int))

    def evidence(self, values: np.ndarray) -> np.ndarray:
        return self.evidence_of(self.totals(values))

    def evidence_of(self, totals: np.ndarray) -> np.ndarray:
        return np.outer(self.intercept + self.slope * totals, np.arange(2) == self.case)
