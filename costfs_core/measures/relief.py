"""The Relief family. One neighbour search gives T, which serves every variant and every cost matrix."""

from collections.abc import Callable

import numpy as np

from costfs_core.costs import CostModel
from costfs_core.measures.baseline import Chance, own_lines
from costfs_core.measures.family import Family, Scores
from costfs_core.measures.kernels.relief import QUERIES_AT_ONCE, neighbour_diffs, starts_of_copies
from costfs_core.measures.order import by_score
from costfs_core.measures.relief_chance import MOST_QUERIES, ShuffleTests
from costfs_core.measures.relief_variants import Variant, balanced
from costfs_core.measures.row_sample import even_sizes, steady_sample
from costfs_core.measures.space import Space, rank_totals
from costfs_core.messages import Notice, Progress
from costfs_core.parallel import in_parallel, spans
from costfs_core.seeding import stream

Formula = Callable[[CostModel], Variant]

MOST_ROWS_QUERIED = 20_000
TASK_CELLS = 60_000_000  # a few milliseconds of work
KEPT_CELLS = 100_000_000  # beyond this, shuffled tensors are weighed at once, and found again for other costs
LEAST_SPREAD = 1e-6  # shuffles are summed in single precision
SELECTION_MARGIN = 0.25  # what to leave out is chosen from the same data, so the bare level lets slightly over 5% pass


class Relief(Family):
    title = "Columns in combination (Relief)"
    sees_interactions = True

    def scores(self, formula: Formula, costs: CostModel, progress: Progress | None) -> Scores:
        variant = formula(costs)
        diffs = self._diffs(progress)[:, int(variant.nearest_only)]
        return Scores(np.tensordot(diffs, variant.weights), self.dataset.varies, _scale(variant))

    def chance(self, formula: Formula, costs: CostModel, scores: Scores, progress: Progress | None) -> Chance:
        variant = formula(costs)
        least_spread = LEAST_SPREAD * scores.scale
        chance = own_lines(scores.values, self._draws("column", variant, progress), least_spread, SELECTION_MARGIN)
        if variant.even_handed:
            return chance
        return chance.stricter(own_lines(scores.values, self._draws("outcome", variant, progress), least_spread))

    def shuffled(self, formula: Formula, costs: CostModel, feature: int, progress: Progress | None) -> np.ndarray:
        draws = self._draws("column", formula(costs), progress)[feature]
        head_start = max(0, self.scores(formula, costs, progress).values[feature] - draws[0])
        return draws[1:] + head_start

    @property
    def notices(self) -> tuple[Notice, ...]:
        if len(self.dataset.y) <= MOST_ROWS_QUERIED:
            return ()
        text = (
            f"Relief scores come from the neighbours of a seeded sample of {MOST_ROWS_QUERIED:,} of the "
            f"{len(self.dataset.y):,} rows, and their R_max from {MOST_QUERIES:,}."
        )
        return (Notice(text),)

    def _diffs(self, progress: Progress | None) -> np.ndarray:
        return self.keep("diffs", lambda: self._search(progress))

    def _search(self, progress: Progress | None) -> np.ndarray:
        """(a, 2, c, c): T for ReliefF, and for one nearest hit and miss."""
        dataset, classes = self.dataset, len(self.dataset.classes)
        is_first = starts_of_copies(dataset.values, dataset.y)  # canonical order puts copies side by side
        distinct = is_first.cumsum() - 1
        space, copies = Space(dataset, np.flatnonzero(is_first)), np.bincount(distinct)
        times_queried = copies
        if len(dataset.y) > MOST_ROWS_QUERIED:
            sizes = even_sizes(dataset.class_counts, MOST_ROWS_QUERIED)
            sample = steady_sample(dataset, sizes, stream(self.parameters.seed, "queries"))
            times_queried = np.bincount(distinct[sample], minlength=len(copies))
        weights = times_queried / np.bincount(space.y, times_queried)[space.y]
        by_rank = rank_totals(min(self.parameters.neighbors, len(dataset.y)), self.parameters.sigma)
        per_query = (len(copies) + 8 * classes * len(by_rank)) * (len(dataset.features) + 32)
        # Enough tasks to share out, but a long table's are longer, to be worth their large buffers.
        per_task = min(TASK_CELLS // per_query, len(copies) // 4)
        per_task = QUERIES_AT_ONCE * max(1, per_task // QUERIES_AT_ONCE, min(16, len(copies) // 5_000))
        tasks = []
        for label in range(classes):
            queries = np.flatnonzero((space.y == label) & (times_queried > 0)).astype(np.uint32)
            tasks += [queries[slice(*span)] for span in spans(len(queries), per_task)]
        fixed = (space.coarse, space.exact, space.slack, copies, space.class_starts)
        found = in_parallel(
            lambda rows: neighbour_diffs(*fixed, rows, weights[rows], by_rank), tasks, progress, "Finding neighbours"
        )
        diffs = np.zeros((2, classes, classes, len(dataset.features)))
        for rows, sums in zip(tasks, found, strict=True):
            diffs[:, space.y[rows[0]]] += sums
        return space.by_feature(np.moveaxis(diffs, -1, 0))

    def _draws(self, shuffled: str, variant: Variant, progress: Progress | None) -> np.ndarray:
        """(a, 1 + B): the variant's scores with the column or the outcome shuffled."""
        cells = variant.weights.size
        weights = variant.weights.reshape(cells, 1)

        def run(projection: np.ndarray) -> np.ndarray:
            dataset = self.dataset
            tests = ShuffleTests(dataset, self.parameters, variant.nearest_only, projection)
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
