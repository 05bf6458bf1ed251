"""Choose among the panels of one training set, by how their like did on inner folds."""

from typing import NamedTuple

import numpy as np

from costfs_core._base.logistic import log_softmax
from costfs_core.costs.model import CostModel
from costfs_core.costs.prices import PriceList
from costfs_core.panel.candidates import Budgets, Candidate, Spend
from costfs_core.panel.rule import Band
from costfs_core.validation.calibration import Calibration, calibrate

_NEGLIGIBLE = 0.03  # of the loss, or of what the best panel gains if that is less
_ERRORS = 0.5  # standard errors that a smaller panel may lose. A whole one made mistakes 2.5% dearer
_BAND_EDGES = 24


class InnerResults(NamedTuple):
    """Out-of-fold results, which no cost or prevalence changes."""

    calibrations: list[Calibration]
    log_ratios: np.ndarray  # (candidates, classes, rows): calibrated, for equally common classes
    y: np.ndarray
    weights: np.ndarray  # each class's add up to 1
    patients: np.ndarray

    @staticmethod
    def of(evidence: np.ndarray, y: np.ndarray, weights: np.ndarray, patients: np.ndarray) -> "InnerResults":
        calibrations = calibrate(evidence, y, weights)
        ratios = [each.slope * own + each.offsets[:, None] for each, own in zip(calibrations, evidence, strict=True)]
        weights = weights / np.maximum(np.bincount(y, weights)[y], 1e-9)
        return InnerResults(
            calibrations, np.array(ratios, np.float32), y, weights, np.unique(patients, return_inverse=True)[1]
        )

    def log_losses(self, shares: np.ndarray) -> np.ndarray:
        """(candidates, rows): each row's part of the mean log loss, were the classes this common."""
        logs = log_softmax(self.log_ratios + np.log(shares)[:, None])
        return -logs[:, self.y, np.arange(len(self.y))] * (self.weights * shares[self.y])


class Plan(NamedTuple):
    """Candidates, by their places. The second stage's columns include the first's."""

    first: int
    second: int | None = None
    band: Band | None = None

    @property
    def places(self) -> list[int]:
        return [self.first] if self.second is None else [self.first, self.second]


class Comparison:
    """Without prices the loss is the cost-weighted log loss, and with them the price plus the cost of mistakes."""

    def __init__(
        self,
        candidates: list[Candidate],
        inner: InnerResults,
        costs: CostModel,
        prices: PriceList,
        banded: tuple[int, ...],
    ) -> None:
        self.candidates, self.inner, self.costs, self.prices = candidates, inner, costs, prices
        self._banded, self._budgets = banded, Budgets(candidates)
        self._losses, self._models = inner.log_losses(costs.expected_shares), list(range(len(candidates)))
        ties = 1 + 1e-6 * np.arange(len(candidates))  # of equals the first is best, whatever the rounding
        if prices:
            # Prices have no say between models of the same columns.
            worst_first = np.argsort(-self._losses.sum(axis=1) * ties).tolist()
            best = {candidates[place].columns: place for place in worst_first}
            self._models = [best[each.columns] for each in candidates]
            self._weights = inner.weights * costs.prevalence[inner.y]
            self._probabilities = np.exp(log_softmax(inner.log_ratios + np.log(costs.prevalence)[:, None]))
            expected = costs.matrix.T @ self._probabilities
            self._decided = expected.argmin(axis=1)
            # Counted mistakes are noisy, so they are averaged with the model's own expectation.
            self._mistakes = (expected + costs.matrix[inner.y].T) / 2
            self._own_mistakes = np.take_along_axis(self._mistakes, self._decided[:, None], axis=1)[:, 0]
            self._losses = (self._own_mistakes + np.array([[each.spend[0]] for each in candidates])) * self._weights
        self._totals = self._losses.sum(axis=1) * ties

    def calibration(self, place: int) -> Calibration:
        return self.inner.calibrations[place].at(self.costs.prevalence)

    def best(self, places: list[int]) -> int:
        return min((self._models[place] for place in places), key=self._totals.__getitem__)

    def best_within(self, spend: Spend) -> int:
        places = [self._budgets.within(family, spend) for family in self._budgets.families]
        # Only a budget that buys nothing leaves a family, and so the choice, at the empty panel.
        return self.best([place for place in places if self.candidates[place].columns] or [0])

    def plan(self, places: list[int], stages: int, size: int | None) -> Plan:
        """The fewest columns that do as well as the best at its price, or two stages if they clearly do better."""
        best = self.best(places)
        if stages == 2 and self.prices and (found := self._two_stages(size)):
            losses, two = found
            if self._totals[best] - losses.sum() > self._error(losses, best):
                return two
        negligible = _NEGLIGIBLE * min(self._totals[best], self._totals[0] - self._totals[best])
        near = [
            place
            for place in places
            if self._models[place] == place
            and self.candidates[place].spend[0] == self.candidates[best].spend[0]
            and self._totals[place] - self._totals[best]
            <= max(negligible, _ERRORS * self._error(self._losses[place], best))
        ]
        return Plan(min([best, *near], key=lambda place: (self.candidates[place].spend, self._totals[place])))

    def branches(self, plan: Plan) -> tuple[float, float, float] | None:
        """The shares of patients below, within and above a second stage's band."""
        if not plan.band:
            return None
        branch = plan.band.branch(self._probabilities[plan.first].T)
        below, between, above = np.bincount(branch + 1, self._weights, 3) / self._weights.sum()
        return float(below), float(between), float(above)

    def _error(self, losses: np.ndarray, place: int) -> float:
        """Of the difference between these losses and a candidate's."""
        differences, inner = losses - self._losses[place], self.inner
        differences -= np.bincount(inner.y, differences)[inner.y] * inner.weights
        return float(np.linalg.norm(np.bincount(inner.patients, differences)))

    def _two_stages(self, size: int | None) -> tuple[np.ndarray, Plan] | None:
        """The best first stage, second stage and band."""
        places, rows = list(dict.fromkeys(self._models)), np.arange(len(self.inner.y))
        least, found = np.inf, None
        for first in places:
            own, price = self.candidates[first].columns, self.candidates[first].spend[0]
            larger = {
                place: self.candidates[place].columns for place in places if self.candidates[place].spend[0] > price
            }
            seconds = [place for place, both in larger.items() if {*own} < {*both} and size in (None, len(both))]
            if not own or not seconds or price >= self._totals.min():
                continue
            extra = np.array([[self.candidates[place].spend[0] - price] for place in seconds])
            before = self._mistakes[np.array(seconds)[:, None], self._decided[first], rows]
            savings = (before - self._own_mistakes[seconds] - extra) * self._weights
            risk = self._probabilities[first, list(self._banded)].sum(axis=0)
            which, low, high = self._best_band(risk, savings)
            between = (low <= risk) & (risk <= high)
            losses = self._losses[first] - savings[which] * between
            if losses.sum() < least * (1 - 1e-6) and between.any() and not between.all():
                least, found = losses.sum(), (losses, Plan(first, seconds[which], Band(self._banded, low, high)))
        return found

    def _best_band(self, risk: np.ndarray, savings: np.ndarray) -> tuple[int, float, float]:
        """The row of `savings`, and the two risks between which it adds up to the most."""
        order = np.argsort(risk)
        ordered, passed = risk[order], self.inner.weights[order].cumsum()  # each class sets as many edges
        at = ordered[passed.searchsorted(np.linspace(0, passed[-1], _BAND_EDGES)[1:-1] - 1e-9)]
        ends = np.unique(np.concatenate([[0, len(risk)], ordered.searchsorted(at), ordered.searchsorted(at, "right")]))
        sums = np.column_stack([np.zeros(len(savings)), savings[:, order].cumsum(axis=1)])[:, ends]
        gains = sums[:, 1:] - np.minimum.accumulate(sums[:, :-1], axis=1)
        which, last = divmod(gains.argmax(), gains.shape[1])
        start, stop = sums[which, : last + 1].argmin(), last + 1
        edges = np.concatenate([[0], (ordered[1:] + ordered[:-1]) / 2, [1]])
        return int(which), float(edges[ends[start]]), float(edges[ends[stop]])
