"""Paper 2's FSSH: each column's Shapley value in a game of nearest neighbours."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from costfs_core._base.messages import Notice, Progress, counted, part_of
from costfs_core._base.parallel import in_parallel, spans
from costfs_core.costs.model import CostModel
from costfs_core.measures.baseline import Chance
from costfs_core.measures.blocks import alike_blocks
from costfs_core.measures.coalition_game import MOST_ROWS, Game, Searches
from costfs_core.measures.family import Family, Scores
from costfs_core.measures.shapley.chance import both_tests
from costfs_core.measures.shapley.coalitions import Plan
from costfs_core.measures.shapley.guests import GUEST_SIZES, guest_gains, guest_nanoseconds
from costfs_core.measures.shapley.kernels.payoffs import balanced_mean, row_error
from costfs_core.measures.shapley.samples import LANES, Samples
from costfs_core.measures.shuffles import Shuffles
from costfs_core.settings import Parameters

BLOCK_SEARCHES = 200_000  # rows × coalitions in one piece of work
ROW_NANOSECONDS, LEAF_NANOSECONDS = 30, 300  # in one coalition's tree
SHARED_LEAF_NANOSECONDS = 1_000  # for all samples at once
MOST_BLANK_CELLS = 25_000_000  # of the samples' own diffs to a blank


class Draws(NamedTuple):
    """A row for each feature."""

    values: np.ndarray  # for the outcome as it is, then for each shuffle
    marginals: np.ndarray  # for each coalition joined
    before: np.ndarray  # the weighted worth of those coalitions without the feature
    row_errors: np.ndarray  # of the value, judged by how the rows' own gains differ


class Shapley(Family):
    title = "Shapley value"
    sees_interactions = True
    compares_rows = True
    shares_searches = True

    @cached_property
    def game(self) -> Game:
        return Game(self.dataset, self.parameters)

    def scores(self, formula: None, costs: CostModel | None, progress: Progress | None) -> Scores:
        def compute() -> Scores:
            game = self.game
            draws = self._draws(Searches(game), np.flatnonzero(game.dataset.varies), 0, progress)
            unseen = 1 - len(game.dataset.y) / len(self.dataset.y)
            row_variance = unseen * draws.row_errors**2 if unseen else None
            return _scores(game.plan, draws.marginals, game.dataset.varies, row_variance)

        return self.keep("scores", compute)

    def chance(self, formula: None, costs: CostModel, scores: Scores, progress: Progress | None) -> Chance:
        def compute() -> Chance:
            searches, features = Searches(self.game), np.flatnonzero(scores.scorable)
            draws = self._draws(searches, features, self.parameters.shuffles, part_of(progress, 0, 2))
            copies = partial(_copies, searches, draws.before)
            return both_tests(scores.values, draws.row_errors, draws.values, copies, part_of(progress, 1, 2))

        return self.keep("chance", compute)

    def shuffled(self, formula: None, costs: CostModel, feature: int, progress: Progress | None) -> np.ndarray:
        draws = self._draws(Searches(self.game), np.array([feature]), self.parameters.shuffles, progress)
        return draws.values[feature, 1:]

    def follow(self, whole: "Shapley", progress: Progress | None) -> None:
        """The table's own coalitions, although fewer rows could afford more."""
        self.game.plan = whole.game.plan

    def sample_scores(self, samples: Sequence[np.ndarray], follow: bool, progress: Progress | None) -> list[Scores]:
        """By whichever is quickest: the table's own trees for all samples at once, or lanes or trees for each."""

        def alone(rows: np.ndarray) -> Shapley:
            sample = Shapley(self.dataset.take(rows), self.parameters)
            if follow:
                sample.follow(self, None)
            return sample

        def report(count: int) -> Progress | None:
            done, step = len(scores), f"Ranking {counted(len(samples), 'sample')} of the rows"
            return progress and (lambda share, _: progress((done + share * count) / len(samples), step))

        scores: dict[int, Scores] = {}
        for start, stop in spans(len(samples), LANES - 1):
            if self._worth_sharing([min(len(rows), MOST_ROWS) for rows in samples[start:stop]]):
                games = (alone(rows).game for rows in samples[start:stop])
                shared = self._shared_scores(games, not follow, report(stop - start))
                scores |= {place: each for place, each in enumerate(shared, start) if each}
        for place, rows in enumerate(samples):
            if place not in scores:
                scores[place] = alone(rows)._quick_scores(report(1))
        return [scores[place] for place in range(len(samples))]

    def _worth_sharing(self, sizes: list[int]) -> bool:
        rows = len(self.dataset.y)
        return (
            self.game.neighbors == 1
            and sum(sizes) * LEAF_NANOSECONDS >= rows * SHARED_LEAF_NANOSECONDS
            and self.dataset.has_blanks.sum() * rows * LANES <= MOST_BLANK_CELLS
            and not _lanes_beat_trees(self.game, sizes, rows, SHARED_LEAF_NANOSECONDS)
        )

    def _shared_scores(self, games: Iterable[Game], with_own: bool, progress: Progress | None) -> list[Scores | None]:
        """None for a sample that must be scored alone. A spare lane can keep the table's own, which a check needs."""
        with_own &= self.game.dataset is self.dataset and "scores" not in self._kept
        members, plans = [], []
        for game in chain(games, [self.game] * with_own):
            members.append(np.flatnonzero(np.isin(self.dataset.rows, game.dataset.rows)))
            plans.append(game.plan)
        shared = Samples(self.dataset, members)
        scores = list(map(_scores, plans, shared.marginals(plans, progress), shared.varies.T))
        if with_own:
            self._kept["scores"] = scores.pop()
        return [each if exact else None for each, exact in zip(scores, shared.exact, strict=False)]

    def _quick_scores(self, progress: Progress | None) -> Scores:
        game, rows = self.game, len(self.game.dataset.y)
        if not _lanes_beat_trees(game, [rows], rows, LEAF_NANOSECONDS):
            return self.scores(None, None, progress)
        gains = guest_gains(game.cells, game.plan, game.dataset.y, game.row_weights, progress)
        return Scores(np.einsum("ij,j", game.plan.marginals(gains), game.plan.weights), game.dataset.varies)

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

    @classmethod
    def method(cls, formulas: list[None], parameters: Parameters, costs: CostModel) -> str:
        return (
            f"Shapley values used coalitions of up to {counted(parameters.coalition_size, 'column')}, each valued by "
            f"leave-one-out classification with {counted(parameters.fssh_neighbors, 'nearest neighbour')}."
        )

    def _draws(self, searches: Searches, features: np.ndarray, count: int, progress: Progress | None) -> Draws:
        """Features that are not asked for get zeros."""
        game, plan, dataset = self.game, self.game.plan, self.game.dataset
        shuffles = Shuffles(len(dataset.y), count, self.parameters.seed)
        without_blanks = shuffles.of(game.labels[:, 0])
        width = len(dataset.features)
        draws = Draws(np.zeros((width, 1 + count)), np.zeros((width, len(plan.weights))), *np.zeros((2, width)))

        def fill(block: list[int]) -> None:
            known = ~np.isnan(dataset.values[block[0]])
            labels = without_blanks if known.all() else shuffles.of(game.labels[:, 0], known)
            joined = plan.joined_by(block[0])
            before = searches.without(joined, labels)
            draws.before[block] = before.worth @ plan.weights
            for feature in block:
                gains, worth = searches.including(feature, joined, labels)
                gains -= before.combined
                draws.values[feature] = balanced_mean(gains, labels, dataset.class_counts)
                draws.marginals[feature] = worth - before.worth
                draws.row_errors[feature] = row_error(gains, dataset.y, dataset.class_counts)

        blocks = alike_blocks(dataset, features, _block_size(game), plan.joined_by)
        list(in_parallel(fill, blocks, progress, "Shuffling the outcome" if count else "Trying coalitions"))
        return draws


def _copies(
    searches: Searches, before: np.ndarray, features: np.ndarray, start: int, stop: int, progress: Progress | None
) -> np.ndarray:
    """The Shapley values of shuffled copies of each feature, put in its place. Blanks stay where they are."""
    game, plan = searches.game, searches.plan
    shuffles = Shuffles(len(game.labels), stop, game.parameters.seed)

    def score(piece: tuple[int, tuple[int, int]]) -> np.ndarray:
        feature, (first, last) = piece
        cells, joined = game.cells[feature], plan.joined_by(feature)
        order = shuffles.order(~np.isnan(cells[0]), slice(1 + start + first, 1 + start + last))
        copies = (cells.take(rows, axis=1) for rows in order)
        return np.array([searches.with_guest(copy, joined, game.labels).worth for copy in copies]) @ plan.weights

    pieces = list(product(features.tolist(), spans(stop - start, _block_size(game))))
    after = np.concatenate(list(in_parallel(score, pieces, progress, "Shuffling each column")))
    return after.reshape(len(features), -1) - before[features, None]


def _scores(plan: Plan, marginals: np.ndarray, varies: np.ndarray, row_variance: np.ndarray | None = None) -> Scores:
    """`row_variance` is what a sample of the rows adds to the error."""
    variance = plan.sampling_variance(marginals) + (0 if row_variance is None else row_variance)
    errors = np.sqrt(variance) if plan.sampled or row_variance is not None else None
    return Scores(np.einsum("ij,j", marginals, plan.weights), varies, standard_errors=errors)


def _lanes_beat_trees(game: Game, sizes: list[int], rows: int, leaf_nanoseconds: float) -> bool:
    """Whether comparing every two rows in samples of these sizes beats one search of trees with so many `rows`."""
    plan, features = game.plan, len(game.dataset.values)
    if game.neighbors > 1 or len(plan.taken) not in GUEST_SIZES:
        return False
    coalitions = features * len(plan.weights) / (1 if plan.sampled else len(plan.taken))
    each_row = sum(guest_nanoseconds(features, len(plan.pool), size) for size in sizes) / (coalitions * rows)
    return each_row < ROW_NANOSECONDS or each_row < ROW_NANOSECONDS + leaf_nanoseconds * game.distinct_share


def _block_size(game: Game) -> int:
    """How many columns make one piece of work."""
    return BLOCK_SEARCHES // (len(game.labels) * len(game.plan.weights))
