"""Why one column stands where it does."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from costfs_core._base.digits import figure, percent, significant
from costfs_core._base.messages import Progress, counted, listed
from costfs_core.costs.model import CostsLike
from costfs_core.data.dataset import Dataset
from costfs_core.diagnostics.partner import Partner, likeliest_partner
from costfs_core.diagnostics.ranges import Ranges, ranges
from costfs_core.measures.baseline import ROUNDING
from costfs_core.measures.registry import MEASURES
from costfs_core.settings import ON_ITS_OWN, Baseline
from costfs_core.study import Study

RANGES = 8
MOST_CATEGORIES = 12
BLANK = "(blank)"
_R_MAX_IS = {
    "matched": "which also allows for the luck of the other columns",
    "paper": "the best score of five random columns",
}


@dataclass(frozen=True)
class Rule:
    """Calling a row a case by this column alone, counted on the rows where it is known."""

    condition: str
    caught: int
    cases: int
    false_alarms: int
    others: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Explanation:
    feature: str
    measure: str
    case: str
    score: float
    r_max: float
    baseline: Baseline
    shuffled: np.ndarray  # the column's score in each of its own shuffles
    cut: float  # NaN where the column splits on its values
    counts: pd.DataFrame  # a row for each range or category, then one for blanks if any; a column for each class
    above_cut: int | None  # the first of those rows that lies above the cut
    blanks: pd.Series  # by class
    rule: Rule | None
    partner: Partner | None  # sought only for a column that stands above noise in combination, but not alone

    @property
    def rule_sentence(self) -> str:
        if not (rule := self.rule):
            return f"No value of “{self.feature}” sets “{self.case}” apart."
        return (
            f"Deciding “{self.case}” when “{self.feature}” is {rule.condition} catches {rule.caught:,} of "
            f"{counted(rule.cases, 'case')} ({percent(rule.caught / rule.cases)}), with "
            f"{counted(rule.false_alarms, 'false alarm')} among {counted(rule.others, 'other')} "
            f"({percent(rule.false_alarms / rule.others)}). The rule was chosen on these same rows, so expect a "
            "little less of it on new ones."
        )

    @property
    def blanks_sentence(self) -> str:
        if not self.blanks.any():
            return "It has no blanks."
        shares = ", ".join(
            f"{percent(share)} of “{label}”" for label, share in (self.blanks / self.counts.sum()).items()
        )
        rule = " The rule leaves those out." if self.rule else ""
        return f"It is blank in {counted(int(self.blanks.sum()), 'row')}: {shares}.{rule}"

    @property
    def shuffles_sentence(self) -> str:
        reached = np.count_nonzero(self.shuffled >= self.score - ROUNDING * np.abs(self.shuffled).max())
        return (
            f"It scores {figure(self.score)}, which {f'{reached:,}' if reached else 'none'} of its own "
            f"{len(self.shuffled):,} shuffles reached. To stand above noise it must pass R_max, {figure(self.r_max)}, "
            f"{_R_MAX_IS[self.baseline]}."
        )

    @property
    def partner_sentence(self) -> str:
        if not self.partner:
            return ""
        return (
            f"“{self.feature}” does not stand above noise on its own. Its likeliest partner is "
            f"“{self.partner.feature}”: no other column adds as much to it, beyond what each tells alone. "
            "That is a lead, not a test."
        )


def explain(
    study: Study,
    feature: str,
    measure: str = ON_ITS_OWN,
    costs: CostsLike = None,
    baseline: Baseline = "matched",
    *,
    progress: Progress | None = None,
) -> Explanation:
    """One column's distribution in each class, its cut, its blanks, its own shuffles and any partner.

    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> cf.explain(cf.Study(table, "class"), "A-c2-90", costs=costs).rule.condition
    '“1”'
    """
    shuffled = study.shuffled_scores(measure, feature, costs, progress=progress)
    dataset, position = study.ranked, study.ranked.position[feature]

    def row_of(name: str) -> pd.Series:
        return study.rank([name], costs, baseline, progress=progress).set_index("feature").loc[feature]

    row = row_of(measure)
    # The one-column measure gives the cut where this one has none, and says what is useful alone.
    alone = row if MEASURES[measure].family.finds_cuts else row_of(ON_ITS_OWN)
    parts = ranges(dataset, position, RANGES, MOST_CATEGORIES, alone.cut)
    counts = _counts(dataset, parts)
    blanks = counts.iloc[-1]
    in_combination = MEASURES[measure].sees_interactions and row.above_noise and not alone.above_noise
    return Explanation(
        feature=feature,
        measure=measure,
        case=dataset.classes[dataset.case],
        score=row.score,
        r_max=row.r_max,
        baseline=baseline,
        shuffled=shuffled,
        cut=alone.cut,
        counts=counts if blanks.any() else counts.iloc[:-1],
        above_cut=parts.above_cut,
        blanks=blanks,
        rule=_rule(dataset, position, alone.cut),
        partner=likeliest_partner(study, feature, progress=progress) if in_combination else None,
    )


def _counts(dataset: Dataset, parts: Ranges) -> pd.DataFrame:
    """Range × class, with the blanks last."""
    labels, classes = [*parts.labels, BLANK], len(dataset.classes)
    cells = np.bincount(parts.codes % len(labels) * classes + dataset.y, minlength=len(labels) * classes)
    return pd.DataFrame(cells.reshape(-1, classes), index=labels, columns=list(dataset.classes))


def _rule(dataset: Dataset, position: int, cut: float) -> Rule | None:
    """Flag the side of the cut, or the values, where cases are commoner than among all known rows."""
    values = dataset.values[position]
    if np.isnan(cut):
        parts = ranges(dataset, position, RANGES, most_categories=len(values))
    else:
        sides = f"{significant(cut, 6)} or less", f"above {significant(cut, 6)}"
        parts = Ranges(np.where(np.isnan(values), -1, values > cut), sides)
    counts = _counts(dataset, parts).to_numpy()[:-1]
    cases = counts[:, dataset.case]
    others = counts.sum(axis=1) - cases
    flagged = cases * others.sum() > others * cases.sum()
    if not flagged.any():
        return None
    labels = [parts.labels[index] for index in np.flatnonzero(flagged)]
    condition = f"{'one of ' if len(labels) > 1 else ''}{listed(labels)}" if np.isnan(cut) else labels[0]
    return Rule(condition, *(int(each) for kind in (cases, others) for each in (kind[flagged].sum(), kind.sum())))
