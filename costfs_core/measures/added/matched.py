"""The score test for matched sets: it compares rows only within their set, so what a set shares is no noise."""

import numpy as np

from costfs_core.measures.added.regressions import Regression
from costfs_core.measures.added.score_test import Residuals, ScoreTest
from costfs_core.measures.added.terms import Candidates


def within_sets(terms: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """`terms` (…, rows), each less its mean in the row's set."""
    order = np.argsort(sets, kind="stable")
    _, place, sizes = np.unique(sets, return_inverse=True, return_counts=True)
    return terms - (np.add.reduceat(terms[..., order], sizes.cumsum() - sizes, axis=-1) / sizes)[..., place]


class MatchedTest(ScoreTest):
    """`sets` covers all the dataset's rows, and the model's terms are already centred within them.

    A draw permutes the residuals within each set (Freedman and Lane).
    """

    def __init__(self, model: Regression, weights: np.ndarray, sets: np.ndarray) -> None:
        super().__init__(model, weights)
        _, self._sets, sizes = np.unique(sets[model.rows], return_inverse=True, return_counts=True)
        # A set of m rows has m − 1 degrees of freedom.
        residuals = within_sets(self.observed.values, self._sets) * np.sqrt(1 - 1 / sizes)[self._sets]
        self.observed = self._with_refit(residuals)
        # The fit has taken a share of the residuals' variance, which a permutation does not give back.
        left = max(1 - model.parameters / max(len(model.rows) - len(sizes), 1), 0.01)
        self._errors = (residuals[:, 0] / np.sqrt(left)).astype(np.float32)

    def redrawn(self, uniforms: np.ndarray) -> Residuals:
        drawn = np.argsort(2 * self._sets + uniforms[:, self.model.rows], axis=1)
        places = np.argsort(np.argsort(self._sets, kind="stable"))
        return self._with_refit(self._errors[:, drawn[:, places]])

    def _without_blanks(self, candidates: Candidates) -> np.ndarray:
        terms = within_sets(candidates.terms, self._sets)
        for column in np.flatnonzero(candidates.blank.any(axis=1) & ~candidates.blank.all(axis=1)):
            seen = ~candidates.blank[column]
            own, known = (within_sets(each[:, seen], self._sets[seen]) for each in (terms[column], self._basis))
            slopes = np.linalg.solve(known @ known.T + 1e-7 * len(seen) * np.eye(len(known)), known @ own.T)
            terms[column] = 0
            terms[column][:, seen] = own - slopes.T @ known
        return terms
