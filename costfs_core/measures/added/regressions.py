"""The outcome as some terms predict it, and what a score test needs of that fit.

`weights` has an entry for each class. With c classes there are d = c − 1 residuals a row, and one for a number.
"""

from abc import ABC, abstractmethod

import numpy as np

from costfs_core._base.curves import normal_scores
from costfs_core._base.logistic import LogisticFit, fit_logistic
from costfs_core.data.dataset import Dataset
from costfs_core.data.follow_up import FollowUp, KaplanMeier
from costfs_core.measures.added.terms import orthonormal

RIDGE = 0.1  # on terms of variance 1: enough to keep a fit finite when they separate the classes
LEAST_ERROR = 1e-4  # the share of a smooth function's variance that the terms miss, however many the rows
ROWS_FOR_A_CASE = 2  # a numeric outcome carries as many parameters as if half its rows were cases


class Regression(ABC):
    """Fitted to the dataset's `rows`. `terms` covers all the dataset's rows, so that fits to parts can share it."""

    predictors: np.ndarray  # (d, rows): the linear ones
    misfit = 0.0  # the χ² that a column may owe to the terms' own error, times the share of its variance that is new

    def __init__(self, dataset: Dataset, terms: np.ndarray, rows: np.ndarray, near: "Regression | None") -> None:
        self.terms, self.rows = terms, rows
        basis = self.basis
        self.parameters = len(basis) - 1
        start = near.predictors[:, np.searchsorted(near.rows, rows)] @ basis.T / len(rows) if near else None
        self._fit(dataset, basis, start)

    @property
    def basis(self) -> np.ndarray:
        return orthonormal(self.terms[:, self.rows])

    @abstractmethod
    def _fit(self, dataset: Dataset, basis: np.ndarray, start: np.ndarray | None) -> None: ...

    @abstractmethod
    def information(self, weights: np.ndarray) -> np.ndarray:
        """(d, d, rows): the curvature of each row's weighted log-likelihood."""

    @abstractmethod
    def variance(self, weights: np.ndarray) -> np.ndarray:
        """(d, d): that of the residuals' sum. With equal weights it is the sum of the information."""

    @abstractmethod
    def residuals(self, weights: np.ndarray) -> np.ndarray:
        """(d, 1, rows): the slope of each row's weighted log-likelihood."""

    @abstractmethod
    def redrawn(self, weights: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
        """(d, draws, rows): the same for outcomes drawn from the fit, by `uniforms` (draws, rows)."""


class Linear(Regression):
    """Least squares on the outcome's normal scores. A draw gives each residual a random sign, and so keeps its size
    where the outcome is more variable."""

    def _fit(self, dataset: Dataset, basis: np.ndarray, start: np.ndarray | None) -> None:
        rows = self.rows
        [scores] = normal_scores(np.asarray(dataset.response.values)[None, rows])

        def standardised_residuals(values: np.ndarray) -> np.ndarray:
            left = values - (basis @ values / len(rows)) @ basis
            return left / np.sqrt(max(left @ left / max(len(rows) - len(basis), 1), 1e-6))

        self.predictors = (basis @ scores / len(rows))[None] @ basis
        # Splines of ranks follow an exact formula only so far, and its proxies share that error.
        error = (1 / len(rows) + LEAST_ERROR) * bool(self.parameters)
        self.misfit = len(rows) * error * min(error / max(np.var(scores - self.predictors), 1e-12), 1)
        # Bounded like ranks, so that an outcome with heavy tails loses no power.
        self._residuals = standardised_residuals(np.tanh(0.8 * standardised_residuals(scores)))
        leverage = (basis * basis).sum(axis=0) / len(rows)
        self._errors = (self._residuals / np.sqrt(np.maximum(1 - leverage, 1e-6))).astype(np.float32)

    def information(self, weights: np.ndarray) -> np.ndarray:
        return np.ones((1, 1, len(self.rows)))

    def variance(self, weights: np.ndarray) -> np.ndarray:
        return np.full((1, 1), float(len(self.rows)))

    def residuals(self, weights: np.ndarray) -> np.ndarray:
        return self._residuals[None, None]

    def redrawn(self, weights: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
        return np.where(uniforms < 0.5, self._errors, -self._errors)[None]


class Logistic(Regression):
    """Fitted without weights. Weighing the classes multiplies each row's residuals by a function of its risks alone."""

    def _fit(self, dataset: Dataset, basis: np.ndarray, start: np.ndarray | None) -> None:
        response = dataset.response.take(self.rows)
        self._classes = np.array([1 - dataset.case, dataset.case]) if response.follow_up else dataset.class_order
        penalty = np.append(RIDGE / 100, np.full(len(basis) - 1, RIDGE))
        fit, self._membership, self._exposure = fit_classes(
            basis, response.membership.T[self._classes], penalty, response.follow_up, start
        )
        self.predictors = fit.coefficients @ basis
        self._risks = fit.probabilities.clip(1e-9, 1 - 1e-9)
        self._observed = 1.0 if self._exposure is None else share_observed(self._risks, self._exposure)
        # An overfitted model's draws vary less than its real residuals do.
        self._shrinkage = np.sqrt(max(1 - self.parameters / (2 * max(cases_in(dataset, self.rows), 1)), 0))

    def information(self, weights: np.ndarray) -> np.ndarray:
        mean_weight, risks = weights[self._classes] @ self._risks, self._weighted_risks(weights)[1:]
        return (np.eye(len(risks))[..., None] - risks) * (risks * mean_weight * self._observed)[:, None]

    def variance(self, weights: np.ndarray) -> np.ndarray:
        squares, risks = weights[self._classes, None] ** 2 * self._risks * self._observed, self._weighted_risks(weights)
        cross = squares @ risks.T
        return (np.diag(squares.sum(axis=1)) - cross - cross.T + (risks * squares.sum(axis=0)) @ risks.T)[1:, 1:]

    def residuals(self, weights: np.ndarray) -> np.ndarray:
        return self._shrinkage * self._slopes(weights, self._membership[:, None].copy())

    def redrawn(self, weights: np.ndarray, uniforms: np.ndarray) -> np.ndarray:
        drawn = np.empty((len(self._risks), *uniforms.shape), dtype=np.float32)
        if self._exposure is None:
            drawn[:] = uniforms < self._risks.cumsum(axis=0)[:, None].astype(np.float32)
            drawn[-1] = 1
            for label in range(len(drawn) - 1, 0, -1):
                drawn[label] -= drawn[label - 1]
        else:  # each patient is followed for as long as they really were
            drawn[0] = (uniforms < self._risks[0] ** self._exposure) * self._risks[0] ** (1 - self._exposure)
            drawn[1] = 1 - drawn[0]
        return self._slopes(weights, drawn)

    def _weighted_risks(self, weights: np.ndarray) -> np.ndarray:
        weighted = weights[self._classes, None] * self._risks
        return weighted / weighted.sum(axis=0)

    def _slopes(self, weights: np.ndarray, membership: np.ndarray) -> np.ndarray:
        """Takes over `membership` (c, draws, rows)."""
        membership *= weights[self._classes, None, None].astype(membership.dtype)
        membership[1:] -= self._weighted_risks(weights)[1:, None].astype(membership.dtype) * membership.sum(axis=0)
        return membership[1:]


def regression(dataset: Dataset, terms: np.ndarray, rows: np.ndarray, near: Regression | None = None) -> Regression:
    """A fit `near` this one, to these rows or more, saves steps."""
    return (Linear if dataset.response.is_numeric else Logistic)(dataset, terms, rows, near)


def cases_in(dataset: Dataset, rows: np.ndarray) -> float:
    """What limits the size of a model: the rows outside the largest class, shared among the other classes."""
    if dataset.response.is_numeric:
        return len(rows) / ROWS_FOR_A_CASE
    sizes = np.bincount(dataset.y[rows[dataset.response.censoring_weights[rows] > 0]], minlength=len(dataset.classes))
    return (sizes.sum() - sizes.max()) / (len(sizes) - 1)


def fit_classes(
    inputs: np.ndarray,
    membership: np.ndarray,
    penalty: np.ndarray,
    follow_up: FollowUp | None,
    start: np.ndarray | None = None,
) -> tuple[LogisticFit, np.ndarray, np.ndarray | None]:
    """The fit, the membership that it fits and, with follow-up, the share of the hazard that each row was seen for.

    A lost patient's fraction of the event, which is the second class, is worked out again from their own risk, under
    proportional hazards. Left at the cohort's, it would tie the residuals to the length of follow-up.
    """
    fit = fit_logistic(inputs, membership, penalty, start)
    if follow_up is None or not follow_up.lost.any():
        return fit, membership, None
    times, step = np.unique(follow_up.time, return_inverse=True)
    events = np.bincount(step, follow_up.event) * (times <= follow_up.horizon)
    for _ in range(100):
        event_free = fit.probabilities[0].clip(1e-9, 1 - 1e-9)
        hazard = np.cumsum(events / np.bincount(step, -np.log(event_free))[::-1].cumsum()[::-1])  # Breslow's
        exposure = np.where(follow_up.lost, hazard[step] / max(hazard[-1], 1e-12), 1)
        before, free = membership[0], np.where(follow_up.lost, event_free ** (1 - exposure), membership[0])
        membership = np.array([free, 1 - free])
        fit = fit_logistic(inputs, membership, penalty, fit.coefficients)
        if np.abs(free - before).max() < 1e-5:
            break
    # An event hides when its patient would have been lost. They count as long as those still followed then were seen.
    followed = np.append(1, KaplanMeier.of(follow_up.time, follow_up.event).followed[:-1])
    seen = followed * np.diff(hazard, prepend=0)
    expected = (hazard + (seen[::-1].cumsum()[::-1] - seen) / followed) / max(hazard[-1], 1e-12)
    return fit, membership, np.where(follow_up.event, expected[step], exposure)


def share_observed(risks: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """The variance of each row's fraction of the event, as a share of that of a whole outcome."""
    event_free = risks[0].clip(1e-9, 1 - 1e-9)
    return event_free * (event_free**-exposure - 1) / (1 - event_free)
