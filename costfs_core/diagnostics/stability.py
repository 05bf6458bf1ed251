"""How much each column's rank depends on which patients happened to be in the table."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from costfs_core._base.messages import InputError, Progress, counted, listed_with, standing_at
from costfs_core._base.seeding import drawn_by_class, stream
from costfs_core.costs.model import CostsLike, as_costs
from costfs_core.measures.baseline import ROUNDING
from costfs_core.measures.registry import MEASURES, Measure, measures_named
from costfs_core.settings import StabilityPlan
from costfs_core.study import Study, require_study

DRAWS = 50
COVERAGE = 0.9
FIRM = 0.8
MOST_COMPARED_ROWS = 5_000  # in a subsample for a neighbour search, whose time grows with the square of the rows
FEWEST_OF_A_CLASS = 500  # that limit leaves a rare class this many rows, or its half


@dataclass(frozen=True, eq=False)
class Stability:
    """Each column's ranks over random halves of the table."""

    measure: str
    top: int
    features: tuple[str, ...]
    sampled_rows: int | None  # in each subsample, where that is less than half of the table
    best: np.ndarray  # (draws, a) each column's rank in each subsample, were it to win every tie
    worst: np.ndarray  # and were it to lose every tie

    @property
    def table(self) -> pd.DataFrame:
        """A row for each `feature`, steadiest first.

        `rank_low`, `rank_median` and `rank_high` span at least the middle 90% of its ranks. `top_share` is the share
        of halves in which it reached the top places.
        """
        tail = (1 - COVERAGE) / 2
        # Columns tied across the last place share it.
        in_top = np.clip((self.top + 1 - self.best) / (self.worst + 1 - self.best), 0, 1)
        table = pd.DataFrame(
            {
                "feature": self.features,
                "rank_low": np.quantile(self.best, tail, axis=0, method="lower"),
                "rank_median": np.median((self.best + self.worst) / 2, axis=0),
                "rank_high": np.quantile(self.worst, 1 - tail, axis=0, method="higher"),
                "top_share": in_top.mean(axis=0),
            }
        )
        return table.sort_values(["top_share", "rank_median"], ascending=[False, True], ignore_index=True)

    @property
    def sentence(self) -> str:
        """The finding, in words."""
        label, table = MEASURES[self.measure].label, self.table
        if self.top >= len(table):
            return f"{label}: with only {counted(len(table), 'column')}, none can miss the top {self.top}."
        firm = table.feature[table.top_share >= FIRM - ROUNDING].tolist()
        who = listed_with(firm, "reaches", "reach") if firm else "no column reaches"
        where = "first place" if self.top == 1 else f"the top {self.top}"
        caution = " The whole table's ranks may be firmer than samples this small show." if self.sampled_rows else ""
        return f"{label}: {who} {where} in at least {FIRM:.0%} of {self.subsamples}.{caution}"

    @property
    def subsamples(self) -> str:
        if self.sampled_rows:
            return f"{counted(len(self.best), 'random sample')} of {self.sampled_rows:,} rows"
        return f"{counted(len(self.best), 'random half', 'random halves')} of the rows"


def stability(
    study: Study,
    measure: str,
    costs: CostsLike = None,
    *,
    top: int = StabilityPlan.top,
    draws: int = DRAWS,
    progress: Progress | None = None,
) -> Stability:
    """See how firm the order is, by ranking random halves of each class by score alone.

    Halves are drawn without replacement, since a copied row would be its own nearest neighbour and make ranks look
    firmer than they are. Relief and FSSH get about 5,000 rows of a long table at a time, which errs towards looser
    ranks. `mdl_paired` tries the whole table's pairs again on each half, which needs half the evidence to admit one.

    Parameters
    ----------
    study : Study
        The table and its outcome.
    measure : str
        A key of `MEASURES`.
    top : int
        How many places count as the top.
    draws : int
        The number of halves.
    costs, progress
        As in `Study.rank`.

    Returns
    -------
    Stability

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> study = cf.Study(table, "class")
    >>> cf.stability(study, "mdl_sampled", costs, top=1).table.feature[0]
    'A-c2-90'
    """
    require_study(study, progress)
    if min(top, draws) < 1:
        raise InputError(f"top is {top} and draws is {draws}. Give at least 1 for each.")
    [entry] = measures_named([measure])
    dataset, random = study.ranked, stream(study.parameters.seed, "stability")
    sizes = _sample_sizes(dataset.class_counts, entry)
    # Costs weigh the classes as in the whole table, whatever share of each is drawn.
    if not dataset.response.is_numeric:
        shares = study.cost_model(costs).prevalence.tolist()
        costs = replace(as_costs(costs), prevalence=tuple(zip(dataset.classes, shares, strict=True)))
    shown = study.ranks(measure)
    features = tuple(compress(dataset.features, shown))
    best, worst = np.empty((2, draws, len(features)), dtype=np.int32)
    samples = (drawn_by_class(dataset.y, sizes, random) for _ in range(draws))
    if entry.family.shares_searches:
        for draw, each in enumerate(study.sample_scores(list(samples), measure, follow=True, progress=progress)):
            best[draw], worst[draw] = _rank_span(each.values[shown], each.scorable[shown])
    else:
        for draw, rows in enumerate(samples):
            report = standing_at(progress, draw / draws, f"Ranking random sample {draw + 1} of {draws}")
            sample = study.sample(rows, measure, progress=report)
            scores = sample.scores([measure], costs, progress=report)[measure].reindex(features).to_numpy()
            best[draw], worst[draw] = _rank_span(scores, sample.ranked.varies[shown])
    sampled_rows = int(sizes.sum()) if (2 * sizes < dataset.class_counts).any() else None
    return Stability(measure, top, features, sampled_rows, best, worst)


def _sample_sizes(class_counts: np.ndarray, measure: Measure) -> np.ndarray:
    """Half of each class; or less of a long table, where the measure compares every row with every other."""
    halves = (class_counts + 1) // 2
    if not measure.family.compares_rows or halves.sum() <= MOST_COMPARED_ROWS:
        return halves
    return np.minimum(halves, np.maximum(class_counts * MOST_COMPARED_ROWS // class_counts.sum(), FEWEST_OF_A_CLASS))


def _rank_span(scores: np.ndarray, varies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last rank of each score's tie. Breaking ties by name would pass for stability."""
    rounding = ROUNDING * np.abs(scores).max()
    losses = np.where(varies, -scores, np.inf)
    ordered = np.sort(losses)
    return np.searchsorted(ordered, losses - rounding) + 1, np.searchsorted(ordered, losses + rounding, side="right")
