"""Any of paper 1's problems under any measures and costs, with the truth marked."""

from collections.abc import Sequence

from costfs_core._base.messages import Progress
from costfs_core.classroom.lesson import Answer
from costfs_core.classroom.panels import bars_panel, shares_panel
from costfs_core.classroom.sample import standings
from costfs_core.classroom.wording import finding
from costfs_core.costs.model import CostsLike
from costfs_core.examples.problems import Problem
from costfs_core.study import Study


def describe(problem: Problem) -> str:
    balance = "imbalanced" if problem.imbalanced else "equal"
    return f"{problem.name}: {problem.class_count} {balance} classes{', XOR pairs' if problem.xor else ''}"


def explore(study: Study, measures: Sequence[str], costs: CostsLike, progress: Progress | None = None) -> Answer:
    results = standings(study, measures, costs, progress)
    shares = shares_panel(study.cost_model(costs), study.dataset.classes)
    return Answer(tuple(map(finding, results)), (shares, *map(bars_panel, results)))
