"""Rankings under named cost matrices, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from costfs_core._base.labels import label_key, label_text
from costfs_core._base.messages import InputError, Progress
from costfs_core.costs.model import CostModel, CostsLike, as_costs
from costfs_core.settings import COST_SAVED, Baseline, Costs, Scenario
from costfs_core.study import Study, require_study

EQUAL = "All mistakes equal"
PRESENT = "Present costs"
MOST_SCENARIOS = 12
LONGEST_NAME = 60


def compare_scenarios(
    study: Study,
    scenarios: Mapping[str, CostsLike],
    measures: Sequence[str] | None = None,
    costs: CostsLike = None,
    *,
    baseline: Baseline = "matched",
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Rank under each of several named cost matrices. "All mistakes equal" always comes first.

    Parameters
    ----------
    study : Study
        Its outcome must be classes.
    scenarios : mapping
        From names to costs. A scenario without a prevalence of its own follows that of `costs`.
    measures : sequence of str, optional
        By default, the study's own and `cost_saved`.
    costs : DataFrame or Costs, optional
        The present costs. They come last, unless a scenario already has them.
    baseline, progress
        As in `Study.rank`.

    Returns
    -------
    DataFrame
        The table of `Study.rank` with the columns `scenario` and `prevalence`, which is that of the case.

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> study = cf.Study(table, "class")
    >>> ranks = cf.compare_scenarios(study, {"Screening": costs}, ["mdl_sampled"])
    >>> ranks[ranks["rank"] == 1].set_index("scenario").feature.to_dict()
    {'All mistakes equal': 'A-c1-90', 'Screening': 'A-c2-90'}
    """
    require_study(study, progress)
    measures = (*study.default_measures, COST_SAVED) if measures is None else measures
    tables = [
        study.rank(measures, each, baseline, progress=progress).assign(
            scenario=name, prevalence=study.cost_model(each).prevalence[study.ranked.case]
        )
        for name, each in scenario_costs(study, scenarios, costs).items()
    ]
    table = pd.concat(tables, ignore_index=True)
    return table[["scenario", *table.columns.drop("scenario")]]


def scenario_costs(study: Study, scenarios: Mapping[str, CostsLike], costs: CostsLike = None) -> dict[str, Costs]:
    """The matrices that `compare_scenarios` ranks under, by name."""
    present = as_costs(costs)
    now = study.cost_model(present)
    named = checked_scenarios([Scenario(name, as_costs(each)) for name, each in scenarios.items()])
    compared = {each.name: in_force(each.costs, present) for each in (Scenario(EQUAL, Costs()), *named)}
    models = [_model(study, name, each) for name, each in compared.items()]
    if not any(np.array_equal(now.matrix, m.matrix) and np.array_equal(now.prevalence, m.prevalence) for m in models):
        compared[PRESENT] = present
    return compared


def in_force(saved: Costs, present: Costs) -> Costs:
    """A scenario's costs, at the present prevalence unless it has its own."""
    return replace(saved, prevalence=saved.prevalence or present.prevalence)


def scenario_table(study: Study, scenarios: Mapping[str, CostsLike], costs: CostsLike = None) -> pd.DataFrame:
    """All that `compare_scenarios` rests on: a row for each scenario and cell, with the true class's prevalence."""
    classes, rows = study.dataset.classes, []
    for name, each in scenario_costs(study, scenarios, costs).items():
        model = study.cost_model(each)
        for (true, decided), cost in np.ndenumerate(model.matrix):
            rows.append((name, classes[true], classes[decided], cost, model.prevalence[true]))
    return pd.DataFrame(rows, columns=["scenario", "really", "decided", "cost", "prevalence"])


def checked_scenarios(scenarios: Sequence[Scenario]) -> tuple[Scenario, ...]:
    """The scenarios with their names trimmed, once they are known to be few enough and told apart by name."""
    if len(scenarios) > MOST_SCENARIOS:
        raise InputError(f"At most {MOST_SCENARIOS} scenarios fit side by side. Remove one first.")
    taken = {label_key(EQUAL), label_key(PRESENT)}
    for scenario in scenarios:
        if not 0 < len(label_text(scenario.name)) <= LONGEST_NAME:
            raise InputError(f"Give each scenario a name of 1 to {LONGEST_NAME} characters.")
        if label_key(scenario.name) in taken:
            raise InputError(f"There is already a scenario “{label_text(scenario.name)}”. Choose another name.")
        taken.add(label_key(scenario.name))
    return tuple(Scenario(label_text(scenario.name), scenario.costs) for scenario in scenarios)


def _model(study: Study, name: str, costs: Costs) -> CostModel:
    try:
        return study.cost_model(costs)
    except InputError as error:
        raise InputError(f"The scenario “{name}” does not fit. {error}") from None
