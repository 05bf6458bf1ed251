"""Why one column stands where it does."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from costfs_core._base.digits import figure, percent, significant
from costfs_core._base.messages import InputError, Progress, counted
from costfs_core.costs.model import CostsLike
from costfs_core.diagnostics.partner import Partner, risk_grid
from costfs_core.diagnostics.ranges import class_counts, ranges
from costfs_core.diagnostics.rule import Rule, cheapest_rule
from costfs_core.measures.baseline import ROUNDING
from costfs_core.measures.registry import MEASURES, measures_named
from costfs_core.settings import COST_SAVED, ON_ITS_OWN, WITH_PARTNER, Baseline
from costfs_core.study import Study, require_study

RANGES = 8
MOST_CATEGORIES = 12
BLANK = "(blank)"
_R_MAX_IS = {
    "matched": "which also allows for the luck of the other columns",
    "paper": "the best score of five random columns",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Explanation:
    """One column, seen closely.

    Attributes
    ----------
    score, alone, r_max : float
        Its score, its score without a partner, and the level that it must pass.
    shuffled : ndarray
        Its score in each of its own shuffles.
    rule : Rule or None
        The cheapest way to decide by this column alone: its `condition`, the cases `caught`, the `false_alarms` and
        its `cost` per 100 beside the `blanket_cost`. None if deciding the same for everyone is as cheap.
    cut : float
        The rule's cut, or without a rule the measure's. NaN where the column splits on its values.
    scored_cut : float
        The measure's own cut. NaN where it cuts nothing.
    counts : DataFrame
        A row for each range or category, then one for any blanks, and a column for each class.
    blanks : Series
        The number of blanks in each class.
    partner : Partner or None
        The partner's name, `feature`, and `cells` with the rows and cases in each combination of the two.
    """

    feature: str
    measure: str
    case: str
    score: float
    alone: float
    scored_cut: float
    r_max: float
    baseline: Baseline
    shuffled: np.ndarray
    cut: float
    counts: pd.DataFrame
    above_cut: int | None  # the first of those rows that lies above the cut
    blanks: pd.Series
    rule: Rule | None
    partner: Partner | None
    lost: int  # rows last seen before the horizon, whose classes are drawn

    @property
    def lost_sentence(self) -> str:
        """With follow-up time, why the counts are estimates."""
        if not self.lost:
            return ""
        return (
            f"These counts are estimates. They include {counted(self.lost, 'patient')} last seen before the horizon, "
            "put in a class at random by the Kaplan–Meier risk that remained."
        )

    @property
    def rule_sentence(self) -> str:
        """The rule and its cost, in words."""
        if self.rule:
            return self.rule.sentence(self.feature, self.case, len(self.counts.columns))
        return f"At these costs, no rule on “{self.feature}” alone is cheaper than deciding the same for everyone."

    @property
    def blanks_sentence(self) -> str:
        """The blanks, in words."""
        if not self.blanks.any():
            return "It has no blanks."
        shares = ", ".join(
            f"{percent(share)} of “{label}”" for label, share in (self.blanks / self.counts.sum()).items()
        )
        rule = " The rule leaves those out." if self.rule else ""
        return f"It is blank in {counted(int(self.blanks.sum()), 'row')}: {shares}.{rule}"

    @property
    def shuffles_sentence(self) -> str:
        """The score among its shuffles, in words."""
        reached = np.count_nonzero(self.shuffled >= self.alone - ROUNDING * np.abs(self.shuffled).max())
        cut = "" if np.isnan(self.scored_cut) else f" at a cut of {significant(self.scored_cut, 6)}"
        sentences = [
            f"{'Alone it' if self.alone != self.score else 'It'} scores {figure(self.alone)}{cut}, which "
            f"{f'{reached:,}' if reached else 'none'} of its own {len(self.shuffled):,} shuffles reached."
        ]
        if self.alone != self.score:
            sentences.append(f"With its partner it scores {figure(self.score)}.")
        if not np.isnan(self.r_max):
            sentences.append(
                f"To stand above noise it must pass R_max, {figure(self.r_max)}, {_R_MAX_IS[self.baseline]}."
            )
        return " ".join(sentences)

    @property
    def partner_sentence(self) -> str:
        """What the column and its partner tell together, in words."""
        return self.partner.sentence(self.feature) if self.partner else ""


def explain(
    study: Study,
    feature: str,
    measure: str | None = None,
    costs: CostsLike = None,
    baseline: Baseline = "matched",
    *,
    progress: Progress | None = None,
) -> Explanation:
    """Say why one column stands where it does: its distribution, a rule, its own shuffles and any partner.

    Parameters
    ----------
    study : Study
        Its outcome must be classes. For a number, use `adjusted_effect`.
    feature : str
        The column to explain.
    measure : str, optional
        By default, the study's own.
    costs, baseline, progress
        As in `Study.rank`.

    Returns
    -------
    Explanation

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> study = cf.Study(table, "class")
    >>> cf.explain(study, "A-c2-90", costs=costs).rule.condition
    '“1”'
    """
    require_study(study, progress)
    study.dataset.response.require_classes("a rule, though not for adjusted_effect")
    measure = measure or study.default_measures[0]
    if feature in study.dataset.known and measures_named([measure])[0].family.adjusts:
        raise InputError(f"“{feature}” is known, so it is not asked what it adds. Name another column or measure.")
    shuffled = study.shuffled_scores(measure, feature, costs, progress=progress)
    dataset, position, model = study.ranked, study.ranked.position[feature], study.cost_model(costs)

    def row_of(name: str) -> pd.Series:
        return study.rank([name], costs, baseline, progress=progress).set_index("feature").loc[feature]

    row, cheapest_cut = row_of(measure), row_of(COST_SAVED).cut
    rule = cheapest_rule(dataset, position, cheapest_cut, model)
    cut = cheapest_cut if rule else row.cut if MEASURES[measure].family.finds_cuts else row_of(ON_ITS_OWN).cut
    parts = ranges(dataset, position, RANGES, MOST_CATEGORIES, cut)
    counts = pd.DataFrame(class_counts(dataset, parts), [*parts.labels, BLANK], list(dataset.classes))
    blanks = counts.iloc[-1]
    # A measure that sees combinations but names no partner borrows that of the measure that does.
    borrows = "partner" not in row and MEASURES[measure].sees_interactions and row.above_noise
    partner = (row_of(WITH_PARTNER) if borrows else row).get("partner")
    return Explanation(
        feature=feature,
        measure=measure,
        case=dataset.classes[dataset.case],
        score=row.score,
        alone=row.alone if "partner" in row else row.score,
        scored_cut=row.cut,
        r_max=row.r_max,
        baseline=baseline,
        shuffled=shuffled,
        cut=cut,
        counts=counts if blanks.any() else counts.iloc[:-1],
        above_cut=parts.above_cut,
        blanks=blanks,
        rule=rule,
        partner=risk_grid(dataset, feature, partner, model) if partner in dataset.position else None,
        lost=int(follow_up.lost.sum()) if (follow_up := dataset.response.follow_up) else 0,
    )
