"""The clinician's check: which few columns are worth measuring, and do they beat deciding the same for everyone?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from costfs_core._base.messages import InputError, Progress
from costfs_core.costs.model import CostsLike, as_costs
from costfs_core.costs.presets import miss_ratio
from costfs_core.measures.registry import measures_named
from costfs_core.settings import CheckPlan
from costfs_core.study import Study, require_study
from costfs_core.validation.curves import calibration_curve, decision_curve
from costfs_core.validation.explained import site_cautions
from costfs_core.validation.figures import wilson_interval
from costfs_core.validation.held_out import cross_validate
from costfs_core.validation.panels import ALL, RANDOM, TopK, panel_sizes, usual_model
from costfs_core.validation.result import BLANKET, TOP, Check
from costfs_core.validation.verdict import choose_panel


def check_panel(
    study: Study,
    measure: str = CheckPlan.measure,
    costs: CostsLike = None,
    n_features: float | Sequence[float] | None = None,
    folds: int = 10,
    *,
    model: str | None = None,
    progress: Progress | None = None,
) -> Check:
    """Try the top columns of one ranking on held-out patients. To choose tests, prefer `build_panel`.

    It suggests the fewest columns whose cost is within one standard error of the lowest, and none unless that lowest
    cost beats the blanket decision.

    Parameters
    ----------
    study, costs, n_features, folds, progress
        As in `validate`.
    measure : str
        A key of `MEASURES`.
    model : {"logistic", "trees"}, optional
        By default, trees for a measure that sees interactions.

    Returns
    -------
    Check

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> study = cf.Study(table, "class")
    >>> cf.check_panel(study, "mdl_sampled", costs, n_features=(1, 2), folds=3).suggested[0]
    'A-c2-90'
    """
    require_study(study, progress)
    [entry] = measures_named([measure])
    model = model or usual_model(entry)
    if model == "svm":
        raise InputError("A support vector machine gives no risks to weigh against costs. Choose logistic or trees.")
    dataset = study.dataset
    sizes = panel_sizes(n_features, len(dataset.features))
    everything = TopK(ALL, len(dataset.features))
    panels = [*(TopK(source, size) for source in (measure, RANDOM) for size in sizes), everything]
    held_out = cross_validate(study, panels, costs, folds, model, progress)
    scorer, blanket = held_out.scorer, held_out.scorer.blanket

    table = held_out.table().rename(columns={"measure": "way"}).replace({"way": {measure: TOP}})
    blanket_row = {"n_features": 0, "auc": 0.5, "f1": scorer.f1(blanket), **scorer.summary(blanket)}
    table = pd.concat([table, pd.DataFrame([blanket_row]).assign(way=BLANKET)], ignore_index=True)
    top = table[table["way"] == TOP].set_index("n_features")

    chosen, verdict, saving, margin = choose_panel(held_out, measure, top)
    size, decided, risk = chosen.size, held_out.decided(chosen), held_out.risk(chosen)
    names = study.best_first(measure, costs, progress=progress)[:size]
    times = np.bincount(np.concatenate([each.columns for each in held_out.by_fold(chosen)]), minlength=everything.size)
    threshold = curve = None
    if len(dataset.classes) == 2:
        threshold = 1 / (1 + miss_ratio(scorer.costs, dataset.case))
        risks = {TOP: risk, RANDOM: held_out.risk(TopK(RANDOM, size)), ALL: held_out.risk(everything)}
        curve = decision_curve(scorer, risks, threshold)
    cautions = [] if verdict == "no help" else site_cautions(study, names, measure, costs, progress)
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
            name: wilson_interval(top[name][size], scorer.independent_rows(rows))
            for name, rows in {"sensitivity": scorer.y == scorer.case, "specificity": scorer.y != scorer.case}.items()
        },
        table=table.drop(columns=["blanket_cost_per_100", "folds"]),
        columns=pd.DataFrame({"feature": names, "folds": times[[dataset.position[name] for name in names]]}),
        confusion=pd.DataFrame(scorer.counts(decided), index=labels, columns=labels),
        confusion_per_100=pd.DataFrame(scorer.per_100(decided), index=labels, columns=labels),
        calibration=calibration_curve(scorer, risk),
        decision_curve=curve,
        threshold=threshold,
        notices=(*held_out.notices, *cautions, *study.unanswered),
    )
