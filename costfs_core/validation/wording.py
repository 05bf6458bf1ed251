"""A check in sentences and in tables ready to show. All of it is plain text."""

import pandas as pd

from costfs_core._base.digits import figure, percent
from costfs_core._base.messages import counted, listed
from costfs_core.measures.registry import MEASURES
from costfs_core.validation.panels import ALL, MODEL_LABELS, RANDOM
from costfs_core.validation.result import BLANKET, TOP, Check

_NAMED = 8  # columns in a sentence; the panel's table has them all
_OPTIMISTIC = (
    "These figures are slightly optimistic, because the same held-out patients also settled how many "
    "columns to keep: the fewest that came within one standard error of the lowest cost."
)

DECISION_CURVE = (
    "Net benefit counts the cases caught per 100, less the false alarms, each weighed as that threshold implies. "
    "The columns help wherever their line lies above both “act for everyone” and “act for nobody”."
)
CALIBRATION = (
    "Patients are grouped by the risk they were given. Where risks can be believed, the dots lie near the "
    "dashed line. The bars are 95% intervals."
)
COMPARISON = (
    "The protocol of Jamali and Hashemi (2013): a linear support vector machine on each measure's top columns, "
    "chosen anew in every training fold. The machine ignores costs. Bands show one standard deviation over the folds, "
    "and the highest point of a line, picked afterwards, is optimistic."
)


def findings(check: Check) -> list[str]:
    """The verdict first, then what supports and qualifies it."""
    if check.verdict == "no help":
        return [*_no_help(check), *_all_columns(check)]
    top = check.figures(TOP)
    panel = listed(check.suggested, _NAMED) if check.size <= _NAMED else f"the top {check.size} columns"
    costs = (
        f"deciding from {panel} cost {figure(top['cost_per_100'])} per 100, against "
        f"{figure(check.figures(BLANKET)['cost_per_100'])} for deciding “{check.blanket}” for everyone."
    )
    low, high = map(figure, check.saving_interval)
    saving = f"The saving is {figure(check.saving)} per 100 (95% interval {low} to {high})"
    sensitivity, specificity = (
        f"{percent(top[name])} (95% interval {percent(low)} to {percent(high)})"
        for name, (low, high) in check.intervals.items()
    )
    return [
        f"{'It helps' if check.verdict == 'helps' else 'It may help'}. On patients held out from learning, {costs}",
        saving + ("." if check.verdict == "helps" else ", but chance is not ruled out. More patients would tell."),
        f"Of the patients whose outcome was “{check.case}” it caught {sensitivity}, and of the others it cleared "
        f"{specificity}.",
        *_random_columns(check),
        *_all_columns(check),
        *([_OPTIMISTIC] if len(check.top_rows) > 1 else []),
    ]


def reading_guide(check: Check) -> str:
    """What the chart and the table's headings mean, for someone new to them."""
    who = "100 people in your practice" if check.own_prevalence else "100 rows like those of the table"
    averaged = "" if len(check.classes) == 2 else " AUC and F1 are averages over all classes."
    return (
        f"The patients were split into {check.folds} folds. Each fold in turn was held out while the others chose the "
        f"columns and learnt the risks. Figures are for {who}, and the band is one standard error either side. "
        f"Missed: really “{check.case}”, but decided otherwise. False alarm: wrongly decided “{check.case}”. "
        f"AUC is 0.5 for a coin toss and 1 for perfect sorting.{averaged}"
    )


def details_are_for(check: Check) -> str:
    which = "the suggested number" if check.suggested else "the best try"
    return f"With {counted(check.size, 'column')}, {which}."


def method(check: Check) -> str:
    """A paragraph for the methods of a paper."""
    prevalence = " Risks were shifted, and rows weighted, to the stated class shares." if check.own_prevalence else ""
    return (
        f"Predictive value was estimated by stratified {check.folds}-fold cross-validation of whole patients "
        f"(seed {check.seed}). Within each training fold the columns were ranked by "
        f"{MEASURES[check.measure].paper_label}, and encoded so that blanks carried no information. "
        f"On the top columns, {MODEL_LABELS[check.model]} was fitted without class weights and "
        "calibrated by Platt scaling in an inner cross-validation. Each held-out row received the decision of least "
        f"expected cost, and these decisions were pooled.{prevalence} The comparators were the cheapest blanket "
        "decision, as many randomly drawn columns, and all columns. The number of columns was chosen by the "
        "one-standard-error rule. The saving's standard error was multiplied by √2 for overlapping training sets, and "
        "its interval corrected (Bonferroni) for the numbers of columns tried."
    )


def way_names(check: Check) -> dict[str, str]:
    """Each way of deciding as the user reads it, at the check's own number of columns."""
    available = int(check.figures(ALL)["n_features"])
    return {
        TOP: "Top column" if check.size == 1 else f"Top {check.size} columns",
        BLANKET: f"“{check.blanket}” for everyone",
        RANDOM: counted(check.size, "random column"),
        ALL: "The only column" if available == 1 else f"All {available:,} columns",
    }


def summary_table(check: Check) -> pd.DataFrame:
    """The panel beside its three comparators."""
    names = way_names(check)
    if check.size == check.figures(ALL)["n_features"]:  # the three are then the same columns
        names = {way: names[way] for way in (ALL, BLANKET)}
    return _shown(pd.DataFrame([check.figures(way) for way in names]), "Deciding from", list(names.values()))


def confusion_table(check: Check) -> pd.DataFrame:
    """Held-out rows or, where the user gave their own class shares, rows per 100 of their practice."""
    cells = check.confusion_per_100.round(1) if check.own_prevalence else check.confusion
    table = cells.rename(columns=lambda label: f"We decide {label}").reset_index(drop=True)
    table.insert(0, "Per 100" if check.own_prevalence else "Held out", [f"Really {label}" for label in check.classes])
    return table


def panel_table(check: Check) -> pd.DataFrame:
    """The top columns of the whole table, and how firmly the folds agree on each."""
    chosen = [f"{times} of {check.folds}" for times in check.columns["folds"]]
    return pd.DataFrame({"Column": check.columns["feature"], "Folds that also chose it": chosen})


def measures_table(table: pd.DataFrame) -> pd.DataFrame:
    """`validate`'s AUC and F1, each with its standard deviation over the folds."""
    shown = {"Measure": [MEASURES[name].paper_label for name in table["measure"]], "Columns": table["n_features"]}
    for name in ("auc", "f1"):
        shown[name.upper()] = [f"{mean:.3f} ± {sd:.3f}" for mean, sd in table[[name, f"{name}_sd"]].to_numpy()]
    return pd.DataFrame(shown)


def _no_help(check: Check) -> list[str]:
    top, blanket = check.figures(TOP), check.figures(BLANKET)
    sentences = [
        f"No number of top columns clearly beats deciding “{check.blanket}” for everyone. On patients held out from "
        f"learning, that cost {figure(blanket['cost_per_100'])} per 100; the best try, with "
        f"{counted(check.size, 'column')}, cost {figure(top['cost_per_100'])} "
        f"(standard error {figure(top['cost_se'])})."
    ]
    tops = check.top_rows
    if check.saving > top["cost_se"]:
        sentences.append("That is cheaper, but among so few patients the best of several tries often is by chance.")
    elif (tops["auc"] - 3 * tops["auc_sd"] / check.folds**0.5 > 0.6).any():
        sentences.append(
            f"The columns do tell the classes apart (AUC up to {tops['auc'].max():.2f}, where 0.5 is a coin toss), "
            "but not sharply enough to show a saving at these costs."
        )
    if check.model == "logistic":
        sentences.append("Logistic regression cannot use columns that matter only in combination; a random forest can.")
    return sentences


def _random_columns(check: Check) -> list[str]:
    top, random = check.figures(TOP), check.figures(RANDOM)
    if check.size == check.figures(ALL)["n_features"] or random["cost_per_100"] > top["cost_per_100"] + top["cost_se"]:
        return []
    return [
        f"Columns drawn at random did about as well or better ({figure(random['cost_per_100'])} per 100), so it is "
        "not this ranking that makes the difference."
    ]


def _all_columns(check: Check) -> list[str]:
    everything = check.figures(ALL)
    to_beat = min(check.figures(way)["cost_per_100"] for way in (TOP, BLANKET))
    if everything["cost_per_100"] + 2 * everything["cost_se"] >= to_beat:
        return []
    return [f"Using all {everything['n_features']:,} columns cost less: {figure(everything['cost_per_100'])} per 100."]


def _shown(rows: pd.DataFrame, heading: str, names: list[str]) -> pd.DataFrame:
    formats = {
        "cost_per_100": ("Cost per 100", figure),
        "missed_per_100": ("Missed per 100", "{:.1f}".format),
        "false_alarms_per_100": ("False alarms per 100", "{:.1f}".format),
        "sensitivity": ("Sensitivity", percent),
        "specificity": ("Specificity", percent),
        "auc": ("AUC", "{:.2f}".format),
        "f1": ("F1", "{:.2f}".format),
    }
    return pd.DataFrame(
        {heading: names} | {title: list(map(form, rows[name])) for name, (title, form) in formats.items()}
    )
