"""Selecting before cross-validation flatters pure noise."""

import pandas as pd

from costfs_core.charts.classroom import auc_bars
from costfs_core.classroom.lesson import Answer, Control, Lesson
from costfs_core.classroom.panels import Panel, bars_panel
from costfs_core.classroom.sample import standings, study_of, with_coin_flips
from costfs_core.examples.problems import OUTCOME, make_problem
from costfs_core.settings import Parameters

MEASURE, ROWS, FOLDS = "info_gain", 100, 5
KEPT = 15
NEAR = 0.05  # AUCs of 100 rows that are closer than this say the same
CHOSEN = {"Chosen before the folds": True, "Chosen inside each fold": False}


def run(seed: int, width: int, signal: int) -> Answer:
    from costfs_core.validation.held_out import validate  # the other lessons need not wait for scikit-learn

    table, _ = make_problem("C2u", ROWS, seed)
    table = with_coin_flips(table[[OUTCOME, *table.columns[:signal]]], width, seed)
    study = study_of(table, Parameters(seed=seed))
    leaky, honest = (
        round(validate(study, MEASURE, None, KEPT, FOLDS, model="svm", select_before_folds=before).auc.item(), 2)
        for before in CHOSEN.values()
    )
    conclusion = (
        f"Choosing the best {KEPT} columns before cross-validation reports an AUC of {leaky:.2f}. Choosing them inside "
        f"each fold reports {honest:.2f}.",
        _judgement(leaky, honest, signal),
    )
    [standing] = standings(study, [MEASURE])
    reported = pd.DataFrame({"name": list(CHOSEN), "auc": [leaky, honest]})
    panels = (
        Panel("What cross-validation reports", auc_bars(), reported),
        bars_panel(standing, "Information gain on all rows", r_max=float("nan")),
    )
    return Answer(conclusion, panels)


def _judgement(leaky: float, honest: float, signal: int) -> str:
    if signal:
        if leaky - honest > NEAR:
            return f"Some signal is real here, but choosing first adds {leaky - honest:.2f} to the honest figure."
        return "Some signal is real here, and on this sample choosing first adds little or nothing."
    truth = "Every column is a coin flip, so on new rows the AUC is 0.50"
    flattery = f"choosing first adds {leaky - 0.5:.2f}" if leaky - 0.5 > NEAR else "this sample is hardly flattered"
    luck = " The honest figure is off too, by luck: over many samples it errs in both directions."
    return f"{truth}: {flattery}.{luck if abs(honest - 0.5) > 2 * NEAR else ''}"


LESSON = Lesson(
    name="Leakage",
    question="Can pure noise pass cross-validation?",
    setup=f"{ROWS} rows in two equal classes. The best {KEPT} columns by information gain go to a linear support "
    f"vector machine, which is tested by {FOLDS}-fold cross-validation.",
    why="Among many random columns, some match the classes of these rows by luck. If they are chosen with every row in "
    "view, they match the test rows too, and the test is no test. Choosing is part of learning, so it belongs inside "
    "each training fold. The Panel page does it that way.",
    try_this="Narrow the table until the flattery fades. Then add informative columns: is it safe to choose first now?",
    controls=(
        Control("width", "Noise columns", (20, 100, 500, 2000), 500),
        Control("signal", "Informative columns", (0, 1, 2, 4), 0),
    ),
    run=run,
)
