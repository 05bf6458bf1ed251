"""The cheapest way to decide by one column alone."""

from dataclasses import dataclass

import numpy as np

from costfs_core._base.digits import figure, percent, significant
from costfs_core._base.messages import counted, listed
from costfs_core.costs.model import CostModel
from costfs_core.data.dataset import Dataset
from costfs_core.diagnostics.ranges import FEW_VALUES, Ranges, class_counts, ranges
from costfs_core.measures.baseline import ROUNDING


@dataclass(frozen=True)
class Rule:
    """Deciding a class by one column, counted on the rows where it is known."""

    condition: str
    caught: int
    cases: int
    false_alarms: int
    others: int
    decided: str  # the case, unless the rule never decides that
    otherwise: tuple[str, ...]  # what it decides for the other values
    cost: float  # per 100 rows
    blanket: str  # the best decision for all of the same rows
    blanket_cost: float

    def sentence(self, feature: str, case: str, classes: int) -> str:
        rest = "" if classes == 2 else f", and otherwise {' or '.join(f'“{each}”' for each in self.otherwise)},"
        return (
            f"Deciding “{self.decided}” when “{feature}” is {self.condition}{rest} catches {self.caught:,} of "
            f"{counted(self.cases, 'case' if self.decided == case else 'such row')} "
            f"({percent(self.caught / self.cases)}), with {counted(self.false_alarms, 'false alarm')} among "
            f"{counted(self.others, 'other')} ({percent(self.false_alarms / self.others)}). It costs "
            f"{figure(self.cost)} per 100, against {figure(self.blanket_cost)} for deciding “{self.blanket}” for "
            "everyone. The rule was chosen on these same rows, so expect less of it on new ones."
        )


def cheapest_rule(dataset: Dataset, position: int, cut: float, costs: CostModel) -> Rule | None:
    """Each side of the cut, or each value, gets its cheapest decision. None unless that beats one decision for all."""
    values = dataset.values[position]
    if not np.isnan(cut):
        sides = f"{significant(cut, 6)} or less", f"above {significant(cut, 6)}"
        parts = Ranges(np.where(np.isnan(values), -1, values > cut), sides)
    else:
        parts = ranges(dataset, position, FEW_VALUES, most_categories=len(values))
    counts = class_counts(dataset, parts)[:-1]
    if not counts.any():
        return None
    weighted = counts * costs.practice_weights
    spent = 100 * weighted @ costs.matrix / weighted.sum()  # (values, decisions)
    blanket = int(spent.sum(axis=0).argmin())
    saves = spent.min(axis=1) < spent[:, blanket] * (1 - ROUNDING)
    if not saves.any():
        return None
    decisions = np.where(saves, spent.argmin(axis=1), blanket)
    decided = dataset.case if dataset.case in decisions else int(decisions[(counts.sum(axis=1) * saves).argmax()])
    flagged, cases = decisions == decided, counts[:, decided]
    others = counts.sum(axis=1) - cases
    if not cases.any() or not others.any():  # a class can be the cheapest decision where none of it is known
        return None
    labels = [parts.labels[index] for index in np.flatnonzero(flagged)]
    return Rule(
        condition=f"{'one of ' if len(labels) > 1 else ''}{listed(labels)}" if np.isnan(cut) else labels[0],
        caught=int(cases[flagged].sum()),
        cases=int(cases.sum()),
        false_alarms=int(others[flagged].sum()),
        others=int(others.sum()),
        decided=dataset.classes[decided],
        otherwise=tuple(dataset.classes[each] for each in np.unique(decisions[~flagged])),
        cost=spent.min(axis=1).sum(),
        blanket=dataset.classes[blanket],
        blanket_cost=spent[:, blanket].sum(),
    )
