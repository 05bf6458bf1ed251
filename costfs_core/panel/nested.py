"""Nested cross-validation: each fold is tested by a panel that was chosen, fitted and calibrated without it."""

from collections.abc import Callable
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np

from costfs_core._base.messages import Progress
from costfs_core.costs.model import CostsLike, cost_model
from costfs_core.panel.candidates import Budgets, Forests, Request, Scored, Trial
from costfs_core.panel.comparison import Comparison, InnerResults, Plan
from costfs_core.panel.rule import Predictions, staged
from costfs_core.validation.folds import Split
from costfs_core.validation.runner import Runner
from costfs_core.validation.threads import run_folds

_MOST_REPEATS, _PATIENTS_TESTED = 3, 900  # the folds are repeated until about so many patients have been tested
_MOST_INNER_TEST_ROWS, _MOST_COMPARED_ROWS = 4_000, 12_000
_FOREST_MARGIN = 1.02  # forests are tried throughout if a probe's log loss is within this of the curves'
_CLEARLY_BETTER = 0.9
_SMALL_TABLE = 20_000  # cells


class _Level(NamedTuple):
    """A split, and the inner splits that choose for it, each with the places of the test rows that it may use."""

    split: Split
    inner: list[tuple[Split, np.ndarray]]


class Nested:
    """The last level is the whole table. It has no test rows, and the outer folds serve as its inner ones."""

    def __init__(self, runner: Runner, request: Request, costs: CostsLike, progress: Progress | None) -> None:
        self.runner, self.request = runner, request
        self.repeats = min(_MOST_REPEATS, ceil(_PATIENTS_TESTED / (runner.folds.patients.max() + 1)))
        key = "levels", len(runner.folds.splits)
        self._levels: list[_Level] = runner.cache(key, self._planned)
        self._light = runner.dataset.values.size < _SMALL_TABLE
        self._scored: dict[tuple[Split, Forests], Scored] = {}
        self._forests = self._try_everything(progress)
        self._inner = run_folds(self._inner_results, len(self._levels), _stretch(progress, 0.9, 1), light=self._light)
        self.comparisons = [self._comparison(level, costs) for level in range(len(self._levels))]
        self._order = np.concatenate(
            [
                level.split.test + index // len(runner.folds.splits) * len(runner.dataset.y)
                for index, level in enumerate(self._levels[:-1])
            ]
        ).argsort()
        self.whole = Trial(runner, self._levels[-1].split, request)

    def held_out(self, choose: Callable[[Comparison], Plan]) -> tuple[Predictions, list[set[int]]]:
        """What this way of choosing makes of every row in every repeat, and the columns that each fold took."""
        parts, chosen = [], []
        for index, comparison in enumerate(self.comparisons[:-1]):
            plan, scored = choose(comparison), self._own(index)
            stages = [(comparison.calibration(place), *scored[place]) for place in plan.places]
            risks = [(calibration.probabilities(evidence.T), own.spend[0]) for calibration, own, evidence in stages]
            chosen.append(set(stages[-1][1].columns))
            blanks = self.runner.blanks(chosen[-1], self._levels[index].split.test)
            parts.append(staged(risks, plan.band, comparison.costs.matrix)._replace(blanks=blanks))
        return Predictions(*(np.concatenate(each)[self._order] for each in zip(*parts, strict=True))), chosen

    def _planned(self) -> list[_Level]:
        runner = self.runner
        nested = [each for repeat in range(self.repeats) for each in runner.folds.nested(repeat)]
        shared = dict.fromkeys(each for _, inner in nested for each in inner)
        sampled = {each: Split(each.train, runner.sampled(each.test, _MOST_INNER_TEST_ROWS)) for each in shared}
        levels = [self._level(split, [sampled[each] for each in inner]) for split, inner in nested]
        everyone = np.arange(len(self.runner.dataset.y))
        return [*levels, self._level(Split(everyone, everyone[:0]), [level.split for level in levels])]

    def _level(self, split: Split, inner: list[Split]) -> _Level:
        usable = self.runner.sampled(split.train[self.runner.censoring[split.train] > 0], _MOST_COMPARED_ROWS)
        return _Level(split, [(each, np.flatnonzero(np.isin(each.test, usable))) for each in inner])

    def _try_everything(self, progress: Progress | None) -> list[Forests]:
        """Score every split's candidates. Returns where each level's own inner folds found forests worth trying."""
        probes: dict[Split, list[np.ndarray]] = {}

        def score(jobs: list[tuple[Split, Forests]], index: int, _: Progress) -> None:
            split, forests = jobs[index]
            trial = Trial(self.runner, split, self.request)
            if probing and forests is Forests.NONE and len(split.test):
                probes[split] = trial.probes()
            self._scored[split, forests] = trial.scored(forests)

        def worth_trying(level: _Level) -> Forests:
            classes = len(self.runner.dataset.classes)
            losses = self._pooled(level, probes.__getitem__, 4).log_losses(np.ones(classes) / classes).sum(axis=1)
            curves, trees = losses[::2], losses[1::2]
            if trees.min() >= 0.97 * np.log(classes) or (trees >= _FOREST_MARGIN * curves).all():
                return Forests.NONE
            return Forests.ALL if (trees < _CLEARLY_BETTER * curves).any() else Forests.FORWARD

        def score_all(forests: list[Forests], progress: Progress | None) -> None:
            splits = ([level.split, *(inner for inner, _ in level.inner)] for level in self._levels)
            every = dict.fromkeys((split, own) for each, own in zip(splits, forests, strict=True) for split in each)
            jobs = [each for each in every if each not in self._scored]
            run_folds(partial(score, jobs), len(jobs), progress, light=self._light)

        key = "forests", len(self.runner.folds.splits), self.request.size, self.request.among
        forests = self.runner.cache.get(key) if self.request.model is None else [Forests.NONE] * len(self._levels)
        if probing := forests is None:
            score_all([Forests.NONE] * len(self._levels), _stretch(progress, 0, 0.7))
            forests = self.runner.cache.put(key, list(map(worth_trying, self._levels)))
        score_all(forests, _stretch(progress, 0.7 * probing, 0.9))
        return forests

    def _own(self, index: int) -> Scored:
        return self._scored[self._levels[index].split, self._forests[index]]

    def _inner_results(self, index: int, _: Progress) -> InnerResults:
        """A candidate is judged by what its family's search found, for as much money, on each inner split."""
        own = [candidate for candidate, _ in self._own(index)]

        def alike(split: Split) -> list[np.ndarray]:
            candidates, evidence = zip(*self._scored[split, self._forests[index]], strict=True)
            within = Budgets(candidates).within
            return [evidence[0], *(evidence[within(each.family, each.spend)] for each in own[1:])]

        key = "inner", len(self.runner.folds.splits), index, self.request
        return self.runner.cache(key, lambda: self._pooled(self._levels[index], alike, len(own)))

    def _pooled(self, level: _Level, evidence_of: Callable[[Split], list[np.ndarray]], count: int) -> InnerResults:
        runner, none = self.runner, np.zeros((count, len(self.runner.dataset.classes), 0))
        evidence = np.concatenate(
            [none, *(np.array(evidence_of(split))[..., used] for split, used in level.inner)], axis=2
        )
        rows = np.concatenate([level.split.test[:0], *(split.test[used] for split, used in level.inner)])
        weights = runner.censoring[rows] / np.bincount(rows)[rows]
        return InnerResults.of(evidence, runner.dataset.y[rows], weights, runner.folds.patients[rows])

    def _comparison(self, index: int, costs: CostsLike) -> Comparison:
        dataset, candidates = self.runner.dataset, [candidate for candidate, _ in self._own(index)]
        model = cost_model(costs, dataset.classes, self.runner.shares(self._levels[index].split.train))
        # A band is on the risk of a case or, with more classes, of any but the commonest.
        banded = (dataset.case,) if len(dataset.classes) == 2 else tuple(sorted(dataset.class_order[1:].tolist()))
        return Comparison(candidates, self._inner[index], model, self.request.prices, banded)


def _stretch(progress: Progress | None, start: float, stop: float) -> Progress | None:
    return progress and (
        lambda share, _: progress(start + share * (stop - start), "Trying panels on held-out patients")
    )
