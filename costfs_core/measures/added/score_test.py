"""Rao's score test of many columns against one regression, with no fit for any of them."""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from costfs_core.measures.added.regressions import Regression
from costfs_core.measures.added.terms import Candidates

BEND_SHARE = 0.2  # of the risk of a false mark; the line alone has the rest
TYPICAL_LEVEL = 1e-3  # the p-value at which tests with different degrees of freedom are made to agree
LEAST_NEW = 2e-3  # a term with a smaller share of its variance left has only found the splines' own error


class Projected(NamedTuple):
    """Candidates, ready for any residuals."""

    terms: np.ndarray  # (columns, t, rows)
    overlap: np.ndarray  # (columns, t d, k d), with the regression's own terms
    whitening: np.ndarray  # (columns, t d, t d), lower triangular, so a first term is also tested alone
    degrees: np.ndarray  # (columns,) the effective number of terms
    starts_with_line: bool


class Residuals(NamedTuple):
    values: np.ndarray  # (d, draws, rows)
    explained: np.ndarray  # (k d, draws): what a refit would take out of them


class ScoreTest:
    """Its statistics are twice the gain in weighted log-likelihood, to second order."""

    def __init__(self, model: Regression, weights: np.ndarray, least_new: float = LEAST_NEW) -> None:
        self.model, self.weights, self._least_new = model, weights, least_new
        self._basis, self._information = model.basis, model.information(weights)
        self._d = len(self._information)
        self._total = self._information.sum(axis=2) + 1e-9 * np.eye(self._d)
        [own], _ = self._products(self._basis[None])
        self._whitening = np.linalg.inv(np.linalg.cholesky(own + 1e-9 * len(model.rows) * np.eye(len(own))))
        # Under unequal weights a statistic is about `_scale` times a χ² with `_degrees` for each term (Satterthwaite).
        ratio = np.linalg.solve(self._total, model.variance(weights) + 1e-9 * np.eye(self._d))
        self._scale = np.vdot(ratio, ratio.T) / ratio.trace()
        self._degrees = ratio.trace() / self._scale
        self.observed = self._with_refit(model.residuals(weights))

    def redrawn(self, uniforms: np.ndarray) -> Residuals:
        """`uniforms` covers all the dataset's rows."""
        rows = self.model.rows
        own = uniforms if len(rows) == uniforms.shape[1] else uniforms[:, rows]
        return self._with_refit(self.model.redrawn(self.weights, own))

    def project(self, candidates: Candidates) -> Projected:
        terms, d = self._without_blanks(candidates), self._d
        columns, t = terms.shape[:2]
        own, shared = self._products(terms)
        overlap = shared @ self._whitening.T
        # A flag on a handful of rows is far from χ². A ridge brings it near its likelihood ratio.
        contrast = self._scale * (np.eye(d) * (d + 1) - 1) / d
        blocks = candidates.sparseness[..., None, None] * contrast + 1e-9 * np.eye(d)
        blocks += self._least_new * candidates.variance[..., None, None] * self._total
        ridge = np.einsum("btjl,ts->btjsl", blocks, np.eye(t)).reshape(columns, t * d, t * d)
        whitening = np.linalg.inv(np.linalg.cholesky(own - overlap @ overlap.mT + ridge))
        degrees = t - (whitening @ ridge * whitening).sum(axis=(1, 2)) / d
        return Projected(terms, overlap, whitening, degrees, candidates.starts_with_line)

    def statistics(self, projected: Projected, residuals: Residuals) -> np.ndarray:
        """(columns, draws), less what further terms earn by chance, so that all compare with a straight line."""
        from scipy.special import chdtri  # slow to load

        squares = self._squares(projected, residuals)
        share = BEND_SHARE if projected.starts_with_line else 1 - BEND_SHARE
        needed = chdtri(self._degrees * np.maximum(projected.degrees, 1), share * TYPICAL_LEVEL)
        handicap = self._scale * (needed - chdtri(self._degrees, (1 - BEND_SHARE) * TYPICAL_LEVEL))
        line = squares[:, : self._d].sum(axis=1) if projected.starts_with_line else 0
        return np.maximum(line, squares.sum(axis=1) - handicap[:, None])

    def p_values(self, candidates: Candidates) -> np.ndarray:
        """Of each column with all its terms, from χ², and not adjusted for their number."""
        from scipy.special import chdtrc

        projected = self.project(candidates)
        statistics = self._squares(projected, self.observed).sum(axis=(1, 2)) / self._scale
        return chdtrc(self._degrees * np.maximum(projected.degrees, 1), statistics)

    def _squares(self, projected: Projected, residuals: Residuals) -> np.ndarray:
        scores = _sums(projected.terms, residuals.values) - projected.overlap @ residuals.explained
        return np.square(projected.whitening @ scores)

    def _with_refit(self, values: np.ndarray) -> Residuals:
        return Residuals(values, self._whitening @ _sums(self._basis[None], values)[0])

    def _products(self, terms: np.ndarray) -> list[np.ndarray]:
        """The information among each column's terms, and between them and the regression's own."""
        (columns, t, rows), d = terms.shape, self._d
        own, shared = (np.empty((columns, t, d, size, d)) for size in (t, len(self._basis)))
        for one, other in combinations_with_replacement(range(d), 2):
            weighted = terms * self._information[one, other]
            # BLAS is slow on many tiny matrices.
            among = np.vecdot(weighted[:, :, None], terms[:, None]) if t <= 2 else weighted @ terms.mT
            between = (weighted.reshape(-1, rows) @ self._basis.T).reshape(columns, t, -1)
            for found, product in ((own, among), (shared, between)):
                found[:, :, one, :, other] = found[:, :, other, :, one] = product
        return [found.reshape(columns, t * d, -1) for found in (own, shared)]

    def _without_blanks(self, candidates: Candidates) -> np.ndarray:
        """A column with blanks becomes what the regression's terms leave of it, on the rows where it is seen."""
        partial = np.flatnonzero(candidates.blank.any(axis=1))
        if not len(partial):
            return candidates.terms
        # The trace over all c classes, so that none is special.
        weight = self._information.trace() + self._information.sum(axis=(0, 1))
        terms, basis, weighted = candidates.terms.copy(), self._basis, self._basis * weight
        whole = weighted @ basis.T + 1e-7 * weight.sum() * np.eye(len(basis))
        for column in partial:
            blank = candidates.blank[column]
            slopes = np.linalg.solve(whole - weighted[:, blank] @ basis[:, blank].T, weighted @ terms[column].T)
            terms[column] -= (slopes.T @ basis) * ~blank
        return terms


def _sums(terms: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """(columns, t d, draws), in the precision of the residuals."""
    rows, draws = terms.shape[2], residuals.shape[1]
    sums = terms.reshape(-1, rows).astype(residuals.dtype, copy=False) @ residuals.reshape(-1, rows).T
    return sums.reshape(len(terms), -1, draws)
