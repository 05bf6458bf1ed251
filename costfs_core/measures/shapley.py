"""Paper 2's FSSH: each column's Shapley value in a game of nearest neighbours."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from costfs_core.costs import CostModel
from costfs_core.measures.baseline import ROUNDING, Chance, own_lines
from costfs_core.measures.blocks import alike_blocks
from costfs_core.measures.coalition_game import Game, Searches
from costfs_core.measures.family import Family, Scores
from costfs_core.measures.kernels.shapley import class_moments
from costfs_core.measures.kernels.shuffles import dealt
from costfs_core.measures.shuffles import among_known, permutations
from costfs_core.messages import Notice, Progress
from costfs_core.parallel import in_parallel

BLOCK_SEARCHES = 200_000  # rows × coalitions in one piece of work


class Draws(NamedTuple):
    """A row per feature; a column for the outcome as it is, then one for each shuffle."""

    values: np.ndarray
    variances: np.ndarray  # that the values would have if their rows were independent
    marginals: np.ndarray  # (features, coalitions joined), for the outcome as it is


class Shapley(Family):
    title = "Shapley value"
    sees_interactions = True

    @cached_property
    def game(self) -> Game:
        return Game(self.dataset, self.parameters)

    def scores(self, formula: None, costs: CostModel, progress: Progress | None) -> Scores:
        def compute() -> Scores:
            game = self.game
            draws = self._draws(np.flatnonzero(game.dataset.varies), 0, progress)
            unseen = 1 - len(game.dataset.y) / len(self.dataset.y)
            # Neighbours often choose each other, which can double the variance that independent rows would give.
            variance = game.plan.sampling_variance(draws.marginals) + 2 * unseen * draws.variances[:, 0]
            errors = np.sqrt(variance) if unseen or game.plan.sampled else None
            return Scores(draws.values[:, 0], game.dataset.varies, standard_errors=errors)

        return self.keep("scores", compute)

    def chance(self, formula: None, costs: CostModel, scores: Scores, progress: Progress | None) -> Chance:
        def compute() -> Chance:
            draws = self._draws(np.flatnonzero(scores.scorable), self.parameters.shuffles, progress)
            return own_lines(scores.values, draws.values, ROUNDING)

        return self.keep("chance", compute)

    def shuffled(self, formula: None, costs: CostModel, feature: int, progress: Progress | None) -> np.ndarray:
        return self._draws(np.array([feature]), self.parameters.shuffles, progress).values[feature, 1:]

    @property
    def notices(self) -> tuple[Notice, ...]:
        if "scores" not in self._kept:
            return ()
        game, texts = self.game, []
        if len(game.dataset.y) < len(self.dataset.y):
            texts.append(f"FSSH used a random {len(game.dataset.y):,} of the {len(self.dataset.y):,} rows.")
        if game.plan.sampled:
            texts.append(
                f"FSSH tried each column in a random {sum(game.plan.taken):,} of its possible coalitions. "
                "The standard error shows how far that may move its score."
            )
        return tuple(map(Notice, texts))

    def _draws(self, features: np.ndarray, shuffles: int, progress: Progress | None) -> Draws:
        """Features that are not asked for get zeros."""
        game, plan, dataset = self.game, self.game.plan, self.game.dataset
        searches = Searches(game, progress)
        order = permutations(len(dataset.y), shuffles, self.parameters.seed)
        without_blanks = dealt(game.labels[:, 0], order)
        counts = dataset.class_counts[:, None]
        width = len(dataset.features)
        draws = Draws(*np.zeros((2, width, len(order))), np.zeros((width, len(plan.weights))))

        def fill(block: list[int]) -> None:
            known = ~np.isnan(dataset.values[block[0]])
            labels = without_blanks if known.all() else dealt(game.labels[:, 0], among_known(order, known))
            joined = plan.joined_by(block[0])
            before = searches.without(joined, labels)
            for feature in block:
                after = searches.including(feature, joined, labels)
                mean, square = class_moments(after.combined, before.combined, labels, len(counts)) / counts
                draws.values[feature] = mean.mean(axis=0)
                draws.variances[feature] = (np.maximum(square - mean**2, 0) / counts).mean(axis=0) / len(counts)
                draws.marginals[feature] = after.worth - before.worth

        size = BLOCK_SEARCHES // (len(dataset.y) * len(plan.weights))
        blocks = alike_blocks(dataset, features, size, plan.joined_by)
        list(in_parallel(fill, blocks, progress, "Shuffling the outcome" if shuffles else "Trying coalitions"))
        return draws
