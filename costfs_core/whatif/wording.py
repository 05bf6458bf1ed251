"""Sweeps and scenarios in plain sentences."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np
import pandas as pd

from costfs_core._base.digits import percent
from costfs_core._base.messages import counted, listed_with
from costfs_core.findings import only_measure
from costfs_core.measures.registry import MEASURES
from costfs_core.settings import Costs
from costfs_core.study import Study
from costfs_core.whatif.axis import CostAxis
from costfs_core.whatif.sweeps import BlanketRange, Crossing, Sweep, scores_move

NAMED_COLUMNS = 6
_UNTESTED = "no column was tested against chance"
LARGE_MOVE = 2  # places
CLOSE_LINES = "Columns that score alike can swap places by chance, so with other patients a crossing would move."


def ratio_text(ratio: float, digits: int = 2) -> str:
    """8:1, or 1:4 where the swept mistake is the cheaper."""
    if not ratio:
        return "0:1"
    larger = max(ratio, 1 / ratio)
    rounded = float(f"{larger:.{3 if larger < 1.05 else digits}g}")
    return f"{rounded:,.7g}:1" if ratio >= 1 else f"1:{rounded:,.7g}"


def bound_text(ratio: float, *, upward: bool) -> str:
    """A ratio rounded in one direction, so that what holds from it, or up to it, holds at the number shown."""
    larger = Decimal(f"{max(ratio, 1 / ratio):.9g}")
    digits = 3 if larger.as_tuple().digits[0] == 1 else 2
    rounded = float(Context(digits, ROUND_CEILING if upward == (ratio >= 1) else ROUND_FLOOR).plus(larger))
    return ratio_text(rounded if ratio >= 1 else 1 / rounded, 3)


def axis_title(axis: CostAxis) -> str:
    if len(axis.classes) > 2:
        return "The swept mistake : the cheapest other mistake"
    return "A missed case : a false alarm" if axis.true == axis.case else "A false alarm : a missed case"


def swept_name(axis: CostAxis, true: str, decided: str | None) -> str:
    """A cell or row of the axis's matrix, for a menu."""
    if len(axis.classes) == 2:
        return "A missed case" if true == axis.case else "A false alarm"
    return f"Really “{true}”, " + ("any mistake" if decided is None else f"we decide “{decided}”")


def costs_in_brief(study: Study, costs: Costs) -> str:
    model, dataset = study.cost_model(costs), study.ranked
    mistakes = model.matrix[~np.eye(len(model.matrix), dtype=bool)]
    if len(mistakes) == 2:
        brief = f"a missed case costs {mistakes[dataset.case]:,g}, a false alarm {mistakes[1 - dataset.case]:,g}"
    elif mistakes.min() == mistakes.max():
        brief = f"every mistake costs {mistakes[0]:,g}"
    else:
        brief = f"mistakes cost from {mistakes.min():,g} to {mistakes.max():,g}"
    share = f"; {100 * model.prevalence[dataset.case]:.3g}% are “{dataset.classes[dataset.case]}”"
    return brief + (share if costs.prevalence else "")


def costs_in_full(study: Study, costs: Costs) -> str:
    """Every number that a result under these costs rests on, for a methods paragraph."""
    model, classes = study.cost_model(costs), study.ranked.classes
    mistakes = model.matrix[~np.eye(len(classes), dtype=bool)]
    if np.ptp(mistakes) == 0:
        said = f"{mistakes[0]:,.10g} for every mistake"
    elif len(classes) == 2:
        said = ", and ".join(f"{mistakes[at]:,.10g} for {_mistake(classes[at], classes[1 - at])}" for at in (0, 1))
    else:
        rows = (" / ".join(f"{cost:,.10g}" for cost in row) for row in model.matrix)
        by_truth = ", ".join(f"{row} when it is really “{label}”" for label, row in zip(classes, rows, strict=True))
        said = f"{by_truth}, for deciding {' / '.join(f'“{label}”' for label in classes)}"
    shares = ", ".join(f"{100 * share:.4g}% “{label}”" for label, share in zip(classes, model.prevalence, strict=True))
    return said + (f", at a prevalence of {shares}" if costs.prevalence else "")


def range_sentence(sweep: Sweep) -> str:
    """What was swept, from where to where, and where the present costs lie."""
    axis, low, high = sweep.axis, sweep.ratios[0], sweep.ratios[-1]
    if len(axis.classes) == 2:
        swept, unit = axis_title(axis).lower().split(" : ")
    else:
        swept = _mistake(axis.true, axis.decided) if axis.decided else f"the worst mistake on “{axis.true}”"
        unit = _mistake(*axis.unit)
    together = "" if axis.decided else ", and the other mistakes in its row keep in proportion"
    place = "" if low <= axis.present <= high else ", outside this range"
    return (
        f"The cost of {swept} runs from {low:,.7g} to {high:,.7g} times that of {unit}{together}. "
        f"Your present costs are at {ratio_text(axis.present, 3)}{place}."
    )


def sweep_findings(sweep: Sweep, measure: str) -> list[str]:
    """Say who leads along a sweep, who overtakes whom and what stays above noise, or why nothing moves.

    Parameters
    ----------
    sweep : Sweep
        From `sweep`.
    measure : str
        One of its measures.

    Returns
    -------
    list of str

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> study = cf.Study(table, "class")
    >>> "“A-c2-90”" in " ".join(cf.sweep_findings(cf.sweep(study, ["mdl_sampled"], costs), "mdl_sampled"))
    True
    """
    sweep.require(measure)
    entry = MEASURES[measure]
    if not entry.responds_to_costs(len(sweep.axis.classes)):
        when = " with two classes" if entry.costs_matter_from else ""
        return [f"“{entry.label}” does not respond to costs{when}, so its ranking is the same at every ratio."]
    rows = sweep.rows(measure)
    if rows.r_max.isna().all():
        return [_UNTESTED.capitalize() + "."]
    if not rows.above_noise.any():
        return [f"No column is told apart from chance by “{entry.label}” at any of these ratios."]
    if not sweep.moves(measure):
        return [f"“{entry.label}” does not respond to this cost in this range.", _steadiness(sweep, measure)]
    return [*_order(rows, [each for each in sweep.crossings if each.measure == measure]), _steadiness(sweep, measure)]


def blanket_findings(sweep: Sweep) -> list[str]:
    """Where no single column does better than one decision for everyone. Columns together were not tried."""
    if not sweep.has_baseline:
        return []
    if not sweep.blanket:
        return ["At every ratio tried, some single column clearly beats deciding the same for everyone."]
    spans = [
        f"{_span(sweep, each)}, no single column clearly beats deciding “{each.decision}” for everyone."
        for each in sweep.blanket
    ]
    return [*spans, "A panel of several columns still may: that is not tried here."]


def scenario_findings(comparison: pd.DataFrame) -> list[str]:
    """Say who leads in each scenario, and how it differs from the first.

    Parameters
    ----------
    comparison : DataFrame
        One measure's rows of `compare_scenarios`.

    Returns
    -------
    list of str

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> study = cf.Study(table, "class")
    >>> len(cf.scenario_findings(cf.compare_scenarios(study, {"Screening": costs}, ["mdl_sampled"])))
    2
    """
    measure = MEASURES[only_measure(comparison)]
    tables = {name: rows.set_index("feature") for name, rows in comparison.groupby("scenario", sort=False)}
    first, *others = tables
    if others and not scores_move(comparison):
        return [f"“{measure.label}” gives the same scores in every scenario."]
    sentences, shares_differ = [], "prevalence" in comparison and np.ptp(comparison.prevalence) > 0
    for name, table in tables.items():
        at = f", at a prevalence of {percent(table.prevalence.iloc[0])}" if shares_differ else ""
        leaders = _leaders(table.reset_index())
        unmarked = "no column is told apart from chance" if table.r_max.notna().any() else _UNTESTED
        parts = [_lead_clause(leaders) if leaders else unmarked]
        sentences.append(f"{name}{at}: {'; '.join([*parts, *_changes(tables[first], table)])}.")
    return sentences


def _changes(before: pd.DataFrame, after: pd.DataFrame) -> list[str]:
    was, now = before.above_noise[after.index], after.above_noise
    moves = (before["rank"][after.index] - after["rank"])[was & now & (after["rank"] > 1)]
    changes = []
    if len(moves) and moves.max() >= LARGE_MOVE:
        name = moves.idxmax()
        changes.append(f"“{name}” climbs from place {before['rank'][name]} to {after['rank'][name]}")
    for changed, one, several in (
        (now & ~was & (after["rank"] > 1), "rises above noise", "rise above noise"),
        (was & ~now & now.any(), "is no longer above noise", "are no longer above noise"),
    ):
        if names := after.index[changed].tolist():
            changes.append(listed_with(names, one, several, 3))
    return changes


def _leaders(rows: pd.DataFrame) -> list[str]:
    return rows.feature[rows.above_noise & (rows["rank"] == 1)].tolist()


def _lead_clause(leaders: list[str]) -> str:
    return listed_with(leaders, "leads", "lead", 3)


def _order(rows: pd.DataFrame, crossings: list[Crossing]) -> Iterator[str]:
    leaders = {ratio: _leaders(at) for ratio, at in rows[rows.above_noise].groupby("ratio")}
    first, last = min(leaders), max(leaders)
    if throughout := sorted(set.intersection(*map(set, leaders.values()))):
        whole = len(leaders) == rows.ratio.nunique()
        yield f"{_lead_clause(throughout)} {'throughout' if whole else 'wherever any column is above noise'}."
    else:
        yield f"At {ratio_text(first, 3)}, {_lead_clause(leaders[first])}."
    ahead = throughout or leaders[first]
    for each in crossings:
        lead = " and takes the lead" if each.takes_lead else ""
        yield f"From about {bound_text(each.ratio, upward=True)}, “{each.rises}” overtakes “{each.falls}”{lead}."
        ahead = [each.rises] if each.takes_lead else ahead
    if not set(ahead) <= set(leaders[last]):  # the lead changed without a crossing, as when a column sinks into noise
        yield f"At {ratio_text(last, 3)}, {_lead_clause(leaders[last])}."


def _steadiness(sweep: Sweep, measure: str) -> str:
    always, rows = sweep.always_above_noise(measure), sweep.rows(measure)
    sometimes = rows.feature[rows.above_noise].nunique() - len(always)
    if not always:
        return f"No column stays above noise throughout; {counted(sometimes, 'is', 'are')} in part of the range."
    rest = f"; {counted(sometimes, 'more is', 'more are')} above it in part of the range" if sometimes else ""
    return f"{listed_with(always, 'stays', 'stay', NAMED_COLUMNS)} above noise throughout{rest}."


def _span(sweep: Sweep, blanket: BlanketRange) -> str:
    low, high = bound_text(blanket.low, upward=True), bound_text(blanket.high, upward=False)
    from_start, to_end = blanket.low == sweep.ratios[0], blanket.high == sweep.ratios[-1]
    if from_start:
        return "Across the whole range" if to_end else f"Up to about {high}"
    return f"From about {low}" if to_end else f"From about {low} to {high}"


def _mistake(true: str, decided: str) -> str:
    return f"deciding “{decided}” when it is really “{true}”"
