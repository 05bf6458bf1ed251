"""Lines along a cost sweep, and a slope chart across scenarios."""

from typing import Literal

import altair as alt
import pandas as pd

from costfs_core._base.messages import InputError
from costfs_core.charts.fitting import ROOM, wrapped
from costfs_core.charts.ranking import score_tooltips, verdicts
from costfs_core.charts.style import ACCENT, DASH, INK, LABEL_WIDTH, NOISE, SERIES, SIGNAL, styled
from costfs_core.findings import only_measure
from costfs_core.measures.registry import MEASURES
from costfs_core.whatif.sweeps import Sweep
from costfs_core.whatif.wording import axis_title, ratio_text, sweep_findings

MOST_LINES = 8
MOST_SLOPES = 10
LOWEST_RANK = 10  # drawn in a sweep
LEGEND_COLUMN = 145  # pixels
_LEGEND_COLUMNS = alt.ExprRef(f"max(2, floor(width / {LEGEND_COLUMN}))")
_NAME_ROOM = alt.ExprRef(f"min({LABEL_WIDTH}, {ROOM} / 5)")
_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right", "triangle-left")
_TOOLTIPS = (*score_tooltips(), alt.Tooltip("rank:Q", title="Rank"))
_RATIO_LABEL = "datum.value >= 1 ? format(datum.value, ',~r') + ':1' : '1:' + format(1 / datum.value, ',.3~r')"


def sweep_chart(sweep: Sweep, measure: str, show: Literal["score", "rank"] = "score") -> alt.LayerChart:
    """Draw the leading columns along a sweep. A column has the same colour under every measure.

    Parameters
    ----------
    sweep : Sweep
        From `sweep`.
    measure : str
        One of its measures that responds to the cost.
    show : {"score", "rank"}
        What the lines show. Ranks are drawn only above noise.

    Returns
    -------
    altair.LayerChart

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> study = cf.Study(table, "class")
    >>> chart = cf.sweep_chart(cf.sweep(study, ["mdl_sampled"], costs), "mdl_sampled", show="rank")
    """
    if not sweep.moves(measure):
        raise InputError(f"There are no lines to draw. {sweep_findings(sweep, measure)[0]}")
    names = _leading(sweep.table, MOST_LINES)
    rows = sweep.rows(measure)
    rows = rows[rows.feature.isin(names)].assign(verdict=verdicts)
    drawn = [name for name in names if name in rows.feature.array]  # a known column adds nothing, so has no line
    # Below noise, the order of columns is chance.
    rows = rows.assign(value=rows.score if show == "score" else rows["rank"].where(rows.above_noise))
    x = _ratio_channel(sweep)
    legend = alt.Legend(
        values=drawn,
        title=None,
        labelLimit=LEGEND_COLUMN - 15,
        columns=_LEGEND_COLUMNS,
        rowPadding=2,
        offset=6,
        symbolOpacity=1,
    )
    base = alt.Chart(rows[["feature", "ratio", "value", "score", "rank", "r_max", "verdict", "above_noise"]]).encode(
        x=x,
        y=_score_channel() if show == "score" else _rank_channel(int(rows.value.fillna(1).max())),
        color=alt.Color("feature:N", scale=alt.Scale(domain=names, range=SERIES), legend=legend),
    )
    points = base.mark_point(filled=True, size=45, clip=show == "rank").encode(
        shape=alt.Shape("feature:N", scale=alt.Scale(domain=names, range=_SHAPES), legend=legend),
        opacity=alt.condition("datum.above_noise", alt.value(1), alt.value(0)),
        tooltip=[alt.Tooltip("ratio:Q", title="Ratio"), *_TOOLTIPS],
    )
    layers = [*_blanket_bands(sweep, x), base.mark_line(strokeWidth=2, clip=show == "rank"), points]
    layers += _present_line(x)
    key = ["Dots: above noise." if show == "score" else "Drawn where above noise."]
    if show == "score" and (rows.groupby("ratio").r_max.nunique() == 1).all():
        level = alt.Chart(rows.drop_duplicates("ratio")[["ratio", "r_max"]])
        layers.append(level.mark_line(color=INK, strokeDash=DASH, strokeWidth=1.5).encode(x=x, y="r_max:Q"))
        key[0] += " Dashed: R_max."
    if sweep.blanket:
        key.append("Grey: no single column clearly saves costs.")
    title = alt.Title(MEASURES[measure].label, subtitle=key, frame="bounds")
    return styled(alt.LayerChart(layer=layers, title=title, width=600, height=450, datasets=present_mark(sweep)))


def present_mark(sweep: Sweep) -> dict[str, list[dict[str, object]]]:
    """The one dataset of a `sweep_chart` that changes with the present costs. It is empty if they are out of range."""
    present, low, high = sweep.axis.present, sweep.ratios[0], sweep.ratios[-1]
    align = "left" if present**2 < low * high else "right"
    mark = {"ratio": present, "label": f"Your costs, {ratio_text(present, 3)}", "align": align}
    return {"present": [mark] if low <= present <= high else []}


def scenario_chart(comparison: pd.DataFrame) -> alt.LayerChart:
    """Draw a slope chart of the leading columns' places under each scenario.

    Parameters
    ----------
    comparison : DataFrame
        One measure's rows of `compare_scenarios`.

    Returns
    -------
    altair.LayerChart

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> study = cf.Study(table, "class")
    >>> chart = cf.scenario_chart(cf.compare_scenarios(study, {"Screening": costs}, ["mdl_sampled"]))
    """
    only_measure(comparison)
    scenarios = comparison.scenario.unique().tolist()
    names = _leading(comparison, MOST_SLOPES)
    rows = comparison[comparison.feature.isin(names)].assign(verdict=verdicts)
    rows = rows.assign(place=rows.groupby("scenario").cumcount())  # equal ranks must not share a spot
    ends = rows.groupby("feature")["rank"]
    rows = rows.assign(trend=(ends.transform("first") - ends.transform("last")).clip(-1, 1))
    shown = ["scenario", "feature", "place", "rank", "score", "r_max", "verdict", "above_noise", "trend"]
    base = alt.Chart(rows[shown]).encode(
        x=alt.X("scenario:N", scale=alt.Scale(type="point", domain=scenarios, padding=0.05), axis=None),
        y=alt.Y("place:O", axis=None),
        tooltip=[alt.Tooltip("scenario:N", title="Scenario"), *_TOOLTIPS],
    )
    trend = alt.Color("trend:N", scale=alt.Scale(domain=[1, 0, -1], range=[SIGNAL, NOISE, ACCENT]), legend=None)
    dots = base.mark_circle(size=520, opacity=1)
    layers = [
        base.mark_line(strokeWidth=2).encode(color=trend, detail="feature:N"),
        dots.transform_filter("datum.above_noise").encode(color=trend),
        dots.transform_filter("!datum.above_noise").mark_circle(size=520, opacity=1, color="white", stroke=NOISE),
        base.mark_text(fontSize=11, fontWeight="bold").encode(
            text="rank:Q", color=alt.condition("datum.above_noise", alt.value("white"), alt.value("#555"))
        ),
    ]
    first, last = (base.properties(data=rows.loc[rows.scenario == scenarios[end], shown]) for end in (0, -1))
    layers.append(first.mark_text(align="right", dx=-18, limit=_NAME_ROOM).encode(text="feature:N"))
    layers.append(last.mark_text(align="left", dx=18, limit=_NAME_ROOM).encode(text="feature:N"))
    lines = wrapped("datum.scenario", f"min({LABEL_WIDTH}, width * 0.9 / {max(len(scenarios) - 1, 1)})")
    heading = base.transform_filter("datum.place == 0").mark_text(
        text=alt.ExprRef(lines), dy=alt.ExprRef(f"-15 * length({lines})"), lineHeight=15, baseline="top"
    )
    layers.append(heading.encode(y=alt.value(-2), tooltip="scenario:N"))
    key = ["Numbers are ranks; hollow is not above noise.", "Blue ends higher, orange lower."]
    title = alt.Title(MEASURES[comparison.measure.iloc[0]].label, subtitle=key, frame="bounds")
    return styled(alt.LayerChart(layer=layers, title=title, width=max(300, 120 * len(scenarios)), height=alt.Step(32)))


def _leading(table: pd.DataFrame, most: int) -> list[str]:
    """The columns that come nearest the top anywhere; only those above noise somewhere, if there are any."""
    candidates = table[table.above_noise] if table.above_noise.any() else table
    ranks = candidates.groupby("feature")["rank"].agg(["min", "mean"])
    return ranks.sort_values(["min", "mean"]).index[:most].tolist()


def _ratio_channel(sweep: Sweep) -> alt.X:
    ends = [sweep.ratios[0], sweep.ratios[-1]]
    ticks = [ratio for ratio in sweep.ratios if f"{ratio:e}"[:4] in ("1.00", "2.00", "5.00")]
    axis = alt.Axis(values=ticks if len(ticks) > 2 else sweep.ratios, labelExpr=_RATIO_LABEL, labelOverlap=True)
    scale = alt.Scale(type="log", domain=ends, nice=False)
    return alt.X("ratio:Q", title=axis_title(sweep.axis), scale=scale, axis=axis)


def _score_channel() -> alt.Y:
    return alt.Y("value:Q", title="Score", axis=alt.Axis(tickCount=5))


def _rank_channel(lowest: int) -> alt.Y:
    lowest = min(lowest, LOWEST_RANK)
    scale = alt.Scale(domain=[lowest + 0.5, 0.5], nice=False, zero=False)
    return alt.Y("value:Q", title="Rank", scale=scale, axis=alt.Axis(values=list(range(1, lowest + 1)), format="d"))


def _blanket_bands(sweep: Sweep, x: alt.X) -> list[alt.Chart]:
    if not sweep.blanket:
        return []
    bands = alt.Chart(pd.DataFrame(sweep.blanket).rename(columns={"low": "ratio"}))
    decision = alt.Tooltip("decision:N", title="Decide for everyone")
    return [bands.mark_rect(color=NOISE, opacity=0.18).encode(x=x, x2="high:Q", tooltip=[decision])]


def _present_line(x: alt.X) -> list[alt.Chart]:
    here = alt.Chart(alt.NamedData("present"))
    label = here.mark_text(align=alt.ExprRef("datum.align"), baseline="bottom", dy=-3, fontWeight="bold")
    return [here.mark_rule(color=INK).encode(x=x), label.encode(x=x, y=alt.value(0), text="label:N")]
