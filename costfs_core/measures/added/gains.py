"""Every column's gain beyond one set of covariates: as it is, and for outcomes redrawn from their model."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from costfs_core._base.messages import Progress, part_of, standing_at
from costfs_core._base.parallel import in_parallel, one_blas_thread, spans
from costfs_core._base.seeding import stream
from costfs_core.data.dataset import Dataset
from costfs_core.data.sites import Covariate
from costfs_core.measures.added.known_model import known_model
from costfs_core.measures.added.matched import MatchedTest, within_sets
from costfs_core.measures.added.regressions import Regression, cases_in, regression
from costfs_core.measures.added.score_test import LEAST_NEW, Projected, Residuals, ScoreTest
from costfs_core.measures.added.terms import BLOCK_CELLS, Candidates, of_column, of_numbers
from costfs_core.measures.baseline import ALPHA

DRAWN_CELLS = 28_000_000  # rows × draws × classes that are held at once
KEPT_CELLS = 4_000_000  # a larger table's terms are worked out again for each cost matrix
MARGIN = 1.05  # the draws come from a model, which is only nearly right
MOST_FROM_MISFIT = 3  # the χ² to which a ridge on a column's new variance holds what it can owe to misfit
ADJUSTING, REDRAWING = "Asking what each column adds", "Redrawing the outcome"


class _Group(NamedTuple):
    """Columns that are tested against the same fit."""

    model: Regression
    alone: Regression  # of the same rows, with nothing known
    blocks: list[tuple[int, ...]]


class Gains:
    """In bits a row. A column that is not `tested` gains 0."""

    @one_blas_thread()
    def __init__(
        self, dataset: Dataset, covariates: Sequence[Covariate], progress: Progress | None, least_room: int = 0
    ) -> None:
        self.dataset = dataset
        self.model = known_model(dataset, covariates, least_room, progress)
        self.tested = dataset.varies.copy()
        self.tested[[dataset.position[each.name] for each in covariates if each.name in dataset.position]] = False
        self.too_blank: list[int] = []
        self._bits = 1 / (2 * np.log(2) * len(self.model.rows))
        self._terms: dict[tuple[int, ...], Candidates] = {}
        self._projected: dict[tuple[int, ...], tuple[bytes, Projected]] = {}  # for the latest weights
        self._groups: list[_Group] = []
        shared = self.tested.copy()
        refitted = self._blank_by_outcome(progress)
        for done, feature in enumerate(refitted):
            standing_at(progress, done / len(refitted), ADJUSTING)
            shared[feature] = False
            rows = self.model.rows[~np.isnan(dataset.values[feature, self.model.rows])]
            if cases_in(dataset, rows) >= self.model.parameters + 1:
                self._add_group(regression(dataset, self.model.terms, rows, self.model), [(feature,)])
            else:
                self.tested[feature] = False
                self.too_blank.append(feature)
        self._add_group(self.model, self._blocks(shared))

    @one_blas_thread()
    def observed(self, weights: np.ndarray, progress: Progress | None) -> np.ndarray:
        """(2, features): beyond the covariates, and alone."""

        def work(tests: list[ScoreTest], block: tuple[int, ...]) -> np.ndarray:
            candidates = self._candidates(block, tests[0].model.rows)
            projected = [test.project(candidates) for test in tests]
            if block in self._terms:
                self._projected[block] = weights.tobytes(), projected[0]
            return np.array(
                [test.statistics(each, test.observed)[:, 0] for test, each in zip(tests, projected, strict=True)]
            )

        found = np.zeros((2, len(self.tested)))
        for place, (model, alone, blocks) in enumerate(self._groups):
            tests = [self._test(model, weights), *([self._test(alone, weights)] if model.parameters else [])]
            share = part_of(progress, place, len(self._groups))
            for block, statistics in zip(
                blocks, in_parallel(partial(work, tests), blocks, share, ADJUSTING), strict=True
            ):
                found[:, block] = statistics
        return self._bits * found

    @one_blas_thread()
    def maxima(
        self, weights: np.ndarray, count: int, seed: int, progress: Progress | None, only: int | None = None
    ) -> np.ndarray:
        """The best gain in each of `count` draws: of all columns, or of the feature at `only`."""

        def work(test: ScoreTest, residuals: Residuals, block: tuple[int, ...]) -> np.ndarray:
            made_for, projected = self._projected.get(block, (None, None))
            if projected is None or made_for != weights.tobytes():
                projected = test.project(self._candidates(block, test.model.rows))
            statistics = test.statistics(projected, residuals)
            return statistics.max(axis=0) if only is None else statistics[block.index(only)]

        best, rows = np.zeros(count), len(self.dataset.y)
        batches = spans(count, DRAWN_CELLS // (rows * len(self.dataset.classes)))
        for place, (model, _, blocks) in enumerate(self._groups):
            if not (blocks := [block for block in blocks if only is None or only in block]):
                continue
            test, random = self._test(model, weights), stream(seed, "redraws")  # every group takes the same draws
            for batch, (start, stop) in enumerate(batches):
                residuals = test.redrawn(random.random((stop - start, rows), dtype=np.float32))
                share = part_of(part_of(progress, place, len(self._groups)), batch, len(batches))
                for found in in_parallel(partial(work, test, residuals), blocks, share, REDRAWING):
                    np.maximum(best[start:stop], found, out=best[start:stop])
        return MARGIN * self._bits * best

    def _test(self, model: Regression, weights: np.ndarray) -> ScoreTest:
        if (sets := self.dataset.matched_sets) is not None:
            return MatchedTest(model, weights, sets)
        return ScoreTest(model, weights, max(LEAST_NEW, min(model.misfit / MOST_FROM_MISFIT, 1)))

    def _add_group(self, model: Regression, blocks: list[tuple[int, ...]]) -> None:
        if (sets := self.dataset.matched_sets) is not None:
            terms = np.zeros_like(model.terms)
            terms[:, model.rows] = within_sets(model.terms[:, model.rows], sets[model.rows])
            model = regression(self.dataset, terms, model.rows)
        alone = regression(self.dataset, model.terms[:0], model.rows) if model.parameters else model
        self._groups.append(_Group(model, alone, blocks))

    def _blocks(self, chosen: np.ndarray) -> list[tuple[int, ...]]:
        numbers, categories = (
            np.flatnonzero(chosen & kind).tolist() for kind in (~self.dataset.nominal, self.dataset.nominal)
        )
        size = BLOCK_CELLS // max(len(self.model.rows), 100 * len(self.dataset.classes))
        return [*(tuple(numbers[slice(*span)]) for span in spans(len(numbers), size)), *zip(categories)]

    def _candidates(self, block: tuple[int, ...], rows: np.ndarray) -> Candidates:
        if (found := self._terms.get(block)) is None:
            values = self.dataset.values[list(block)]
            values = values if len(rows) == values.shape[1] else values[:, rows]
            found = of_column(values[0], True) if self.dataset.nominal[block[0]] else of_numbers(values)
            if self.dataset.values.size <= KEPT_CELLS and found.terms.shape[1] <= 2:
                self._terms[block] = found
        return found

    def _blank_by_outcome(self, progress: Progress | None) -> list[int]:
        """The rows where such a column was measured have risks of their own, so the model is fitted to them again."""
        partial_columns = np.flatnonzero(self.tested & self.dataset.has_blanks)
        if not len(partial_columns):
            return []
        test, rows = ScoreTest(self.model, np.ones(len(self.dataset.classes))), self.model.rows

        def tied(span: tuple[int, int]) -> list[int]:
            features = partial_columns[slice(*span)]
            blank = np.isnan(self.dataset.values[features])[:, None, rows]
            return features[test.p_values(Candidates.of(blank.astype(float))) < ALPHA].tolist()

        pieces = spans(len(partial_columns), BLOCK_CELLS // len(rows))
        return [feature for found in in_parallel(tied, pieces, progress, ADJUSTING) for feature in found]
