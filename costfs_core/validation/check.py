"""The clinician's check: which few columns are worth measuring, and do they beat deciding the same for everyone?"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
import pandas as pd

from costfs_core.costs import CostsLike, as_costs
from costfs_core.measures.registry import measures_named
from costfs_core.messages import InputError, Progress
from costfs_core.presets import miss_ratio
from costfs_core.settings import CheckPlan, Settings
from costfs_core.study import Study
from costfs_core.validation.figures import Judge, wilson_interval
from costfs_core.validation.held_out import HeldOut, validate
from costfs_core.validation.panels import ALL, RANDOM, Panel, panel_sizes, usual_model
from costfs_core.validation.result import BLANKET, EVERYONE, NOBODY, TOP, Check, Verdict

# Two rows that agree by chance each help to predict the other, so luck counts twice. With nothing to learn, that
# about doubles the variance of a cross-validated cost.
_SHARED_TRAINING = 2**0.5


def check_panel(
    study: Study,
    measure: str = "mdl_sampled",
    costs: CostsLike = None,
    n_features: float | Sequence[float] | None = None,
    folds: int = 10,
    *,
    model: str | None = None,
    progress: Progress | None = None,
) -> Check:
    """Suggest the smallest panel whose held-out cost is within one standard error of the cheapest.

    None is suggested unless the cheapest beats the blanket decision. `model` is "logistic" or "trees"; None takes
    trees for a measure that sees interactions. The other arguments are those of `validate`.

    >>> from costfs_core import make_problem
    >>> table, costs = make_problem("C2i")
    >>> check_panel(Study(table, "class"), "mdl_sampled", costs).suggested[0]
    'A-c2-90'
    """
    [entry] = measures_named([measure])
    model = model or usual_model(entry)
    if model == "svm":
        raise InputError("A support vector machine gives no risks to weigh against costs. Choose logistic or trees.")
    dataset = study.dataset
    sizes = panel_sizes(n_features, len(dataset.features))
    everything = Panel(ALL, len(dataset.features))
    panels = [*(Panel(source, size) for source in (measure, RANDOM) for size in sizes), everything]
    held_out = HeldOut(study, panels, costs, folds, model, progress)
    judge, blanket = held_out.judge, held_out.blanket()

    table = held_out.table().rename(columns={"measure": "way"}).replace({"way": {measure: TOP}})
    blanket_row = {"n_features": 0, "auc": 0.5, "f1": judge.f1(blanket), **judge.summary(blanket)}
    table = pd.concat([table, pd.DataFrame([blanket_row]).assign(way=BLANKET)], ignore_index=True)
    top = table[table["way"] == TOP].set_index("n_features")

    def saving_with(size: int) -> tuple[float, float]:
        error = judge.standard_error(held_out.decided(Panel(measure, size)), against=blanket)
        return blanket_row["cost_per_100"] - top["cost_per_100"][size], _SHARED_TRAINING * error

    cheapest = int(top["cost_per_100"].idxmin())
    saving, error = saving_with(cheapest)
    beats_blanket = saving > NormalDist().inv_cdf(0.95) * error
    size = smallest_near_best(top) if beats_blanket else cheapest
    saving, error = saving_with(size)

    chosen = Panel(measure, size)
    decided, risk = held_out.decided(chosen), held_out.risk(chosen)
    critical = NormalDist().inv_cdf(1 - 0.025 / len(sizes))
    margin = critical * error
    clear = saving > margin and judge.beyond_guessing(decided) > critical * _SHARED_TRAINING
    verdict: Verdict = "no help" if not beats_blanket else "helps" if clear else "unclear"

    names = study.best_first(measure, costs, progress=progress)[:size]
    times = np.bincount(np.concatenate([each.columns for each in held_out.by_fold(chosen)]), minlength=everything.size)
    threshold = curve = None
    if len(dataset.classes) == 2:
        threshold = 1 / (1 + miss_ratio(judge.costs, dataset.case))
        risks = {TOP: risk, RANDOM: held_out.risk(Panel(RANDOM, size)), ALL: held_out.risk(everything)}
        curve = _decision_curve(judge, risks, threshold)
    labels = list(dataset.classes)
    return Check(
        measure=measure,
        model=model,
        folds=len(held_out.folds.splits),
        seed=study.parameters.seed,
        classes=dataset.classes,
        case=dataset.classes[dataset.case],
        blanket=dataset.classes[blanket[0]],
        own_prevalence=bool(as_costs(costs).prevalence),
        verdict=verdict,
        size=size,
        saving=saving,
        saving_interval=(saving - margin, saving + margin),
        intervals={
            name: wilson_interval(top[name][size], judge.independent_rows(rows))
            for name, rows in {"sensitivity": judge.y == judge.case, "specificity": judge.y != judge.case}.items()
        },
        table=table.drop(columns=["blanket_cost_per_100", "folds"]),
        columns=pd.DataFrame({"feature": names, "folds": times[[dataset.position[name] for name in names]]}),
        confusion=pd.DataFrame(judge.counts(decided), index=labels, columns=labels),
        confusion_per_100=pd.DataFrame(judge.per_100(decided), index=labels, columns=labels),
        calibration=_calibration(judge, risk),
        decision_curve=curve,
        threshold=threshold,
        notices=tuple(held_out.notices),
    )


def planned_check(study: Study, settings: Settings, progress: Progress | None = None) -> Check:
    plan = settings.check or CheckPlan()
    return check_panel(study, plan.measure, settings.costs, model=plan.model, progress=progress)


def planned_measures(study: Study, settings: Settings, progress: Progress | None = None) -> pd.DataFrame:
    """Paper 2's protocol for the measures that the settings compare."""
    compared = (settings.check or CheckPlan()).compared or ()
    return validate(study, compared, settings.costs, None, model="svm", progress=progress)


def smallest_near_best(top: pd.DataFrame) -> int:
    """The one-standard-error rule, on figures indexed by the number of columns."""
    best = top.loc[top["cost_per_100"].idxmin()]
    return int(top.index[top["cost_per_100"] <= best["cost_per_100"] + best["cost_se"]].min())


def _decision_curve(judge: Judge, risks: dict[str, np.ndarray], threshold: float) -> pd.DataFrame:
    """From no threshold at all to well past both the user's own and the prevalence."""
    highest = max(threshold, min(0.95, 3 * max(threshold, judge.costs.prevalence[judge.case])))
    thresholds = np.union1d(np.linspace(0, highest, 61)[1:], threshold).clip(max=1 - 1e-9)
    risks = {**risks, EVERYONE: np.ones(len(judge.y)), NOBODY: np.zeros(len(judge.y))}
    curves = [
        pd.DataFrame({"way": way, "threshold": thresholds, "net_benefit": judge.net_benefit(risk, thresholds)})
        for way, risk in risks.items()
    ]
    return pd.concat(curves, ignore_index=True)


def _calibration(judge: Judge, risk: np.ndarray) -> pd.DataFrame:
    """Up to ten groups of about equal size, and no more than leaves five cases for each."""
    is_case, weights = judge.y == judge.case, judge.weights
    count = int(np.clip(min(is_case.sum(), (~is_case).sum()) // 5, 2, 10))
    group = np.searchsorted(np.quantile(risk, np.linspace(0, 1, count + 1)[1:-1]), risk)
    groups = []
    for rows in (group == each for each in np.unique(group)):
        predicted, observed = (np.average(values[rows], weights=weights[rows]) for values in (risk, is_case))
        # The interval is the sample's own, with its odds then moved to the practice as the estimate's were.
        ends = np.array(wilson_interval(is_case[rows].mean(), judge.independent_rows(rows, weighted=False)))
        others = rows & ~is_case if (rows & ~is_case).any() else ~is_case
        moved = ends * judge.costs.practice_weights[judge.case]
        low, high = moved / (moved + (1 - ends) * weights[others].mean())
        groups.append({"predicted": predicted, "observed": observed, "low": low, "high": high, "rows": rows.sum()})
    return pd.DataFrame(groups)
