"""Rank at every ratio of one cost, and find where the answer changes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, permutations
from math import sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd

from costfs_core._base.messages import InputError, Progress, listed, standing_at
from costfs_core.costs.model import CostsLike, as_costs
from costfs_core.measures.baseline import ROUNDING
from costfs_core.measures.registry import measures_named
from costfs_core.settings import COST_SAVED, Baseline
from costfs_core.study import Study, require_study
from costfs_core.whatif.axis import CostAxis, cost_axis

LEADING_PLACES = 3  # overtaking further down is not named
MOST_LEADS = 5  # changes of leader named for a measure; the last ones, if there are more
ENOUGH_CROSSINGS = 3  # lesser ones are named only to make up this number
PRECISION = 1.01  # a turning point lies within this factor of the ratio given for it, at which the finding holds


class Crossing(NamedTuple):
    measure: str
    ratio: float
    rises: str
    falls: str
    takes_lead: bool


class BlanketRange(NamedTuple):
    """Ratios at which no column's `cost_saved` is above noise, with the best decision for everyone there."""

    low: float
    high: float
    decision: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Sweep:
    """The ranking along a range of one cost.

    Attributes
    ----------
    ratios : tuple of float
        The ratios that were tried.
    table : DataFrame
        The ranking at each of them, with a column `ratio`. Measures that ignore these costs are left out.
    crossings : tuple
        Where one column passes another: `measure`, `ratio`, `rises`, `falls` and `takes_lead`.
    blanket : tuple
        Ranges from `low` to `high` in which no single column clearly beats one `decision` for everyone.
    """

    axis: CostAxis
    ratios: tuple[float, ...]
    measures: tuple[str, ...]
    table: pd.DataFrame
    crossings: tuple[Crossing, ...]
    blanket: tuple[BlanketRange, ...]
    has_baseline: bool = True  # without an R_max, nothing was tested against chance

    def rows(self, measure: str) -> pd.DataFrame:
        """One measure's rows of `table`."""
        self.require(measure)
        return self.table[self.table.measure == measure]

    def require(self, measure: str) -> None:
        if measure not in self.measures:
            raise InputError(
                f"“{measure}” was not swept. Name it in `measures`, or choose among {listed(self.measures)}."
            )

    def moves(self, measure: str) -> bool:
        """Whether the measure responds to this cost in this range."""
        return scores_move(self.rows(measure))

    def always_above_noise(self, measure: str) -> list[str]:
        """The columns that are above noise at every ratio, best first."""
        columns = self.rows(measure).groupby("feature").agg({"above_noise": "all", "rank": "mean"})
        return columns[columns.above_noise].sort_values("rank", kind="stable").index.tolist()


def sweep(
    study: Study,
    measures: Sequence[str] | None = None,
    costs: CostsLike = None,
    *,
    true: object = None,
    decided: object = None,
    low: float | None = None,
    high: float | None = None,
    baseline: Baseline = "matched",
    progress: Progress | None = None,
) -> Sweep:
    """Rank again and again while one cost runs over a range, on a log scale.

    Parameters
    ----------
    study : Study
        Its outcome must be classes.
    measures : sequence of str, optional
        By default, the study's own and `cost_saved`.
    costs : DataFrame or Costs, optional
        The present costs. All but the swept one stay as they are.
    true, decided : str, optional
        The swept cost is that of deciding `decided` when it is really `true`. By default `true` is the case, and its
        whole row moves.
    low, high : float, optional
        The range, as ratios to the cheapest other mistake. By default 1 to 100, widened to take in the present costs.
    baseline, progress
        As in `Study.rank`.

    Returns
    -------
    Sweep

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> study = cf.Study(table, "class")
    >>> found = cf.sweep(study, ["mdl_sampled"], costs)
    >>> [(crossing.rises, crossing.falls) for crossing in found.crossings if crossing.takes_lead]
    [('A-c2-90', 'A-c1-90')]
    """
    require_study(study, progress)
    study.dataset.response.require_classes("costs")
    measures = (*study.default_measures, COST_SAVED) if measures is None else measures
    axis = cost_axis(as_costs(costs), study.ranked.classes, study.ranked.case, true, decided)
    return sweep_along(study, axis, axis.ratios(low, high), measures, baseline, progress)


def sweep_along(
    study: Study,
    axis: CostAxis,
    ratios: tuple[float, ...],
    measures: Sequence[str],
    baseline: Baseline,
    progress: Progress | None,
) -> Sweep:
    entries = measures_named(measures)
    moving = [entry.name for entry in entries if entry.responds_to_costs(len(axis.classes))]
    walk = _Walk(study, axis, ratios, baseline, progress)
    table = pd.concat(walk.tables([*moving, COST_SAVED]), ignore_index=True)
    by_measure = {name: table[table.measure == name] for name in (*moving, COST_SAVED)}
    has_baseline = bool(by_measure[COST_SAVED].r_max.notna().any())
    return Sweep(
        axis=axis,
        ratios=ratios,
        measures=tuple(entry.name for entry in entries),
        table=table[table.measure.isin(moving)].reset_index(drop=True),
        crossings=tuple(crossing for name in moving for crossing in walk.crossings(name, by_measure[name])),
        blanket=tuple(walk.blanket_ranges(by_measure[COST_SAVED])) if has_baseline else (),
        has_baseline=has_baseline,
    )


def scores_move(rows: pd.DataFrame) -> bool:
    """Whether any column's score differs between these rankings by one measure. If not, lines would be flat."""
    scores = rows.groupby("feature").score
    return bool((scores.max() - scores.min()).max() > ROUNDING * rows.score.abs().max())


class _Pass(NamedTuple):
    place: int  # the lower of the places that one column left and the other reached
    after: int  # the position of the first ratio with the new order
    rises: str
    falls: str


def _passes(rows: pd.DataFrame, margin: float) -> Iterator[_Pass]:
    """Changes of leader, and lasting swaps in the next places. A column must be above noise while it is ahead."""
    leading = rows.feature[rows.above_noise & (rows["rank"] <= LEADING_PLACES)]
    if leading.empty:
        return
    wide = rows[rows.feature.isin(leading)].pivot(index="feature", columns="ratio")
    scores, places = wide["score"].to_numpy(), np.where(wide["above_noise"], wide["rank"], np.inf)
    _, distinct = np.unique(scores, axis=0, return_index=True)  # copies of a column cross together
    for rises, falls in permutations(distinct, 2):
        gap = scores[rises] - scores[falls]
        apart = np.flatnonzero(np.abs(gap) > margin)
        swaps = [(before, after) for before, after in pairwise(apart) if gap[before] * gap[after] < 0]
        for before, after in swaps:
            place = max(places[falls, before], places[rises, after])
            if gap[after] > 0 and place <= (LEADING_PLACES if len(swaps) == 1 else 1):
                yield _Pass(int(place), int(after), wide.index[rises], wide.index[falls])


@dataclass(frozen=True)
class _Walk:
    study: Study
    axis: CostAxis
    ratios: tuple[float, ...]
    baseline: Baseline
    progress: Progress | None

    def tables(self, measures: list[str]) -> Iterator[pd.DataFrame]:
        for done, ratio in enumerate(self.ratios):
            table = self._rank(measures, ratio, done / len(self.ratios))
            table.insert(1, "ratio", ratio)
            yield table

    def crossings(self, measure: str, rows: pd.DataFrame) -> list[Crossing]:
        margin = ROUNDING * rows.score.abs().max()

        def crossing(found: _Pass) -> Crossing:
            def has_passed(ratio: float) -> bool:
                score = self._scores(measure, ratio)
                return bool(score[found.rises] - score[found.falls] > margin)

            _, ratio = self._turning_point(has_passed, found.after)
            return Crossing(measure, ratio, found.rises, found.falls, found.place == 1)

        passes = sorted(_passes(rows, margin))
        leads = list({found.after: found for found in reversed(passes) if found.place == 1}.values())  # once, if tied
        lesser = [found for found in passes if found.place > 1]
        return sorted(map(crossing, leads[:MOST_LEADS] + lesser[: max(0, ENOUGH_CROSSINGS - len(leads))]))

    def blanket_ranges(self, savings: pd.DataFrame) -> Iterator[BlanketRange]:
        beaten = savings.groupby("ratio").above_noise.any()
        winners = [None if beaten[ratio] else self._blanket_decision(ratio) for ratio in self.ratios]

        def winner_at(ratio: float) -> str | None:
            return None if self._rank([COST_SAVED], ratio).above_noise.any() else self._blanket_decision(ratio)

        def span(decision: str, first: int, last: int) -> BlanketRange:
            low, high = self.ratios[first], self.ratios[last]
            if first > 0:
                _, low = self._turning_point(lambda ratio: winner_at(ratio) == decision, first)
            if last < len(winners) - 1:
                high, _ = self._turning_point(lambda ratio: winner_at(ratio) != decision, last + 1)
            return BlanketRange(low, high, decision)

        for decision, run in groupby(range(len(winners)), winners.__getitem__):
            if decision is not None:
                places = list(run)
                yield span(decision, places[0], places[-1])

    def _turning_point(self, has_turned: Callable[[float], bool], after: int) -> tuple[float, float]:
        """Two close ratios, before and after the turn, between that at position `after` and the one before it."""
        low, high = self.ratios[after - 1 : after + 1]
        while high / low > PRECISION:
            middle = sqrt(low * high)
            low, high = (low, middle) if has_turned(middle) else (middle, high)
        return low, high

    def _blanket_decision(self, ratio: float) -> str:
        return self.axis.classes[self.study.cost_model(self.axis.costs_at(ratio)).blanket_costs.argmin()]

    def _scores(self, measure: str, ratio: float) -> pd.Series:
        return self.study.scores([measure], self.axis.costs_at(ratio), progress=self._progress_at(1))[measure]

    def _rank(self, measures: list[str], ratio: float, done: float = 1) -> pd.DataFrame:
        return self.study.rank(measures, self.axis.costs_at(ratio), self.baseline, progress=self._progress_at(done))

    def _progress_at(self, done: float) -> Progress | None:
        step = "Trying other costs" if done < 1 else "Finding where the answer changes"
        return standing_at(self.progress, done, step)
