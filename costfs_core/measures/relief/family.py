"""The Relief family. One neighbour search gives T, which serves every ReliefF variant and every cost matrix."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from costfs_core._base.messages import Notice, Progress
from costfs_core.costs.model import CostModel
from costfs_core.data.dataset import Dataset
from costfs_core.measures.baseline import Chance, own_lines
from costfs_core.measures.family import Family, Scores
from costfs_core.measures.order import by_score
from costfs_core.measures.relief import search as relief_search
from costfs_core.measures.relief.chance import MOST_QUERIES, ShuffleTests
from costfs_core.measures.relief.variants import Variant, balanced
from costfs_core.settings import Parameters

Formula = Callable[[CostModel], Variant]

KEPT_CELLS = 100_000_000  # beyond this, shuffled tensors are weighed at once, and found again for other costs
LEAST_SPREAD = 1e-6  # shuffles are summed in single precision
SELECTION_MARGIN = 0.25  # what to leave out is chosen from the same data, so the bare level lets slightly over 5% pass


class Relief(Family):
    title = "Columns in combination (Relief)"
    sees_interactions = True
    compares_rows = True

    def scores(self, formula: Formula, costs: CostModel, progress: Progress | None) -> Scores:
        variant = self._variant(formula, costs)
        diffs = self.keep(
            ("diffs", variant.nearest_only),
            lambda: relief_search.mean_diffs(self._renumbered, self.parameters, variant.nearest_only, progress),
        )
        return Scores(np.einsum("aij,ij->a", diffs, variant.weights), self.dataset.varies, _scale(variant))

    def chance(self, formula: Formula, costs: CostModel, scores: Scores, progress: Progress | None) -> Chance:
        variant = self._variant(formula, costs)
        least_spread = LEAST_SPREAD * scores.scale
        chance = own_lines(scores.values, self._draws("column", variant, progress), least_spread, SELECTION_MARGIN)
        if variant.even_handed:
            return chance
        return chance.stricter(own_lines(scores.values, self._draws("outcome", variant, progress), least_spread))

    def shuffled(self, formula: Formula, costs: CostModel, feature: int, progress: Progress | None) -> np.ndarray:
        draws = self._draws("column", self._variant(formula, costs), progress)[feature]
        head_start = max(0, self.scores(formula, costs, progress).values[feature] - draws[0])
        return draws[1:] + head_start

    @property
    def notices(self) -> tuple[Notice, ...]:
        rows, most = len(self.dataset.y), relief_search.MOST_ROWS_QUERIED
        if rows <= most:
            return ()
        text = (
            f"Relief scores come from the neighbours of a seeded sample of {most:,} of the {rows:,} rows, "
            f"and their R_max from {MOST_QUERIES:,}."
        )
        return (Notice(text),)

    @classmethod
    def method(cls, formulas: list[Formula], parameters: Parameters, costs: CostModel) -> str:
        if all(formula(costs).nearest_only for formula in formulas):
            return ""
        weights = "equally" if parameters.sigma is None else f"by rank (σ = {parameters.sigma:g})"
        return f"ReliefF {{relief}} used up to {parameters.neighbors} neighbours per class, weighted {weights}."

    @cached_property
    def _renumbered(self) -> Dataset:
        """The dataset with its classes numbered in the order of their rows, as the kernels take them."""
        response, order = self.dataset.response, self.dataset.class_order
        return replace(self.dataset, response=replace(response, y=np.argsort(order)[response.y]))

    def _variant(self, formula: Formula, costs: CostModel) -> Variant:
        variant, order = formula(costs), self.dataset.class_order
        return variant._replace(weights=variant.weights[np.ix_(order, order)])

    def _draws(self, shuffled: str, variant: Variant, progress: Progress | None) -> np.ndarray:
        """(a, 1 + B): the variant's scores with the column or the outcome shuffled."""
        cells = variant.weights.size
        weights = variant.weights.reshape(cells, 1)

        def run(projection: np.ndarray) -> np.ndarray:
            dataset = self.dataset
            tests = ShuffleTests(self._renumbered, self.parameters, variant.nearest_only, projection, progress)
            if shuffled == "outcome":
                return tests.outcome_shuffled(progress)
            equal_costs = CostModel(1 - np.eye(len(dataset.classes)), dataset.shares, dataset.shares)
            return tests.column_shuffled(by_score(self.scores(balanced, equal_costs, progress)), progress)

        if len(self.dataset.features) * (1 + self.parameters.shuffles) * cells > KEPT_CELLS:
            return run(weights)[..., 0].astype(float)
        tensors = self.keep((shuffled, variant.nearest_only), lambda: run(np.eye(cells)))
        return np.einsum("abk,k->ab", tensors, weights[:, 0])


def _scale(variant: Variant) -> float:
    return float(np.abs(variant.weights).sum() / 2)
