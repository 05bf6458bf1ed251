"""One measure's ranked bars beside R_max."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from costfs_core._base.digits import figure
from costfs_core.charts.style import ACCENT, DASH, FONT_SIZE, INK, NOISE, ROW_HEIGHT, SIGNAL, styled
from costfs_core.findings import borderline
from costfs_core.settings import Parameters

TOP = 20
PICKED = "picked"  # the selection that a click on a bar makes
ABOVE, BELOW = "Above noise", "Not told apart from chance"
NAME_WIDTH = alt.ExprRef("0.42 * (containerSize()[0] || 600)")  # pixels; an exported figure has no container
_LETTER_WIDTH = 6.2


def ranking_chart(
    ranking: pd.DataFrame,
    top: int | None = TOP,
    *,
    shuffles: int = Parameters.shuffles,
    groups: Sequence[Sequence[str]] = (),
) -> alt.LayerChart:
    """The first `top` of one measure's rows of `Study.rank`.

    `shuffles` is the study's, and tells which verdicts are borderline.
    Each of the `groups` of near-duplicates is drawn together, at the place of its best member.
    """
    bars = bar_table(ranking, top, shuffles, groups)
    chart = _template(has_one_line(bars), note_width(bars))
    chart.data = bars
    return chart


def bar_spec(bars: pd.DataFrame) -> dict[str, Any]:
    """The Vega-Lite of `ranking_chart` without its data, a `bar_table`. A page that has it only swaps the data."""
    spec = json.loads(_template_json(has_one_line(bars), note_width(bars)))
    del spec["data"]
    # In a narrow place the legend may run on below the names, not squeeze the bars. Altair's schema lacks this.
    spec["config"]["legend"]["layout"] = {"bottom": {"anchor": "end"}}
    return spec


def bar_table(
    ranking: pd.DataFrame, top: int | None, shuffles: int, groups: Sequence[Sequence[str]] = ()
) -> pd.DataFrame:
    [_] = ranking.measure.unique()
    rows = ranking.iloc[:top]
    tags = {name: f"group {number}" for number, group in enumerate(groups, 1) for name in group}
    if tags:
        units = [(name in tags, tags.get(name, name)) for name in rows.feature]
        rows = rows.iloc[np.argsort([units.index(unit) for unit in units], kind="stable")]
    decimals = int(np.clip(2 - np.floor(np.log10(rows.score.abs().max() or 1)), 0, 12))
    # A short bar's note stands beyond its R_max, where a number would be taken for that of the mark.
    notes = zip(
        np.where(rows.above_noise, [f"{score:,.{decimals}f}" for score in rows.score], ""),
        np.where(borderline(rows, shuffles), "borderline", ""),
        [tags.get(name, "") for name in rows.feature],
        strict=True,
    )
    return pd.DataFrame(
        {
            "feature": rows.feature.to_numpy(),
            "order": np.arange(len(rows)),
            "score": rows.score.to_numpy(),
            "r_max": rows.r_max.to_numpy(),
            "end": np.maximum(np.maximum(rows.score, rows.r_max), 0).to_numpy(),
            "verdict": verdicts(rows),
            "note": [" · ".join(filter(None, note)) for note in notes],
            "p": ["–" if np.isnan(p) else figure(p) for p in rows.p_value],
        }
    )


def verdicts(ranking: pd.DataFrame) -> np.ndarray:
    return np.where(ranking.above_noise, ABOVE, BELOW)


def score_tooltips() -> list[alt.Tooltip]:
    return [
        alt.Tooltip("feature:N", title="Column"),
        alt.Tooltip("verdict:N", title="Verdict"),
        alt.Tooltip("score:Q", title="Score", format=".3~g"),
        alt.Tooltip("r_max:Q", title="R_max", format=".3~g"),
    ]


def has_one_line(bars: pd.DataFrame) -> bool:
    return bool(np.ptp(bars.r_max.to_numpy()) <= 1e-6 * bars.end.max())


def note_width(bars: pd.DataFrame) -> int:
    """Pixels to keep free beside the longest bar, so that no note runs off a plot of ordinary width."""
    ends = bars.end.to_numpy()
    room = 200 * (1 - ends / (ends.max() or 1))
    needed = max(10 + _LETTER_WIDTH * len(note) - free for note, free in zip(bars.note, room, strict=True))
    return next((width for width in (50, 115) if needed <= width), 180)


def verdict_colours() -> dict[str, Any]:
    """Filled or hollow, so that the verdict does not rest on colour."""
    legend = alt.Legend(title=None, symbolType="square", labelFontSize=FONT_SIZE - 1, offset=6, symbolStrokeWidth=1.2)
    fill, stroke = (alt.Scale(domain=[ABOVE, BELOW], range=[SIGNAL, below]) for below in ("transparent", NOISE))
    return {
        "fill": alt.Fill("verdict:N", scale=fill, legend=legend),
        "stroke": alt.Stroke("verdict:N", scale=stroke, legend=legend),
    }


def bar_layers(one_line: bool, right_edge: str) -> list[alt.Chart]:
    """Bars, their notes and R_max, drawn from the left edge to `right_edge`, a Vega expression in pixels."""
    scale = alt.Scale(range=[0, alt.ExprRef(right_edge)], zero=True, nice=False)
    axis = alt.Axis(title=None, tickCount=4, labelFontSize=FONT_SIZE - 2, labelFlush=False, format=",.6~g")
    names = alt.Axis(title=None, ticks=False, domain=False, labelLimit=NAME_WIDTH, labelPadding=6, labelOverlap=False)
    rows = alt.Chart().encode(
        y=alt.Y("feature:N", sort=alt.EncodingSortField("order", op="min"), axis=names),
        tooltip=[*score_tooltips(), alt.Tooltip("p:N", title="Adjusted p")],
    )
    top_row = alt.Chart().transform_filter("datum.order == 0")

    def at(field: str) -> alt.X:
        return alt.X(f"{field}:Q", scale=scale, axis=axis)

    bars = rows.mark_bar(height=ROW_HEIGHT - 8, strokeWidth=1.2, cornerRadiusEnd=2, cursor="pointer").encode(
        x=at("score").stack(None),
        **verdict_colours(),
    )
    notes = rows.mark_text(align="left", dx=5, fontSize=FONT_SIZE - 2, color=INK, opacity=0.8, cursor="pointer")
    if one_line:
        line = top_row.mark_rule(color=ACCENT, strokeWidth=2, strokeDash=DASH)
    else:
        line = rows.mark_tick(color=ACCENT, thickness=2.5, size=ROW_HEIGHT - 2, opacity=1)
    caption = "R_max: chance" if one_line else "R_max: chance, per column"
    label = top_row.mark_text(color=ACCENT, fontWeight="bold", fontSize=FONT_SIZE - 1, align="left", dx=-4, dy=-9)
    return [
        rows.mark_rect(fill="transparent", cursor="pointer", aria=False),  # a bar near 0 is too small to point at
        bars,
        notes.encode(x=at("end"), text="note:N"),
        line.encode(x=at("r_max")),
        label.encode(x=at("r_max"), y=alt.value(0), text=alt.value(caption)),
    ]


@cache  # building and checking a chart takes ten times as long as scoring new costs
def _template_json(one_line: bool, margin: int) -> str:
    return _template(one_line, margin).to_json(validate=False)


def _template(one_line: bool, margin: int) -> alt.LayerChart:
    whole_rows, *rest = bar_layers(one_line, f"max(width - {margin}, width / 3)")
    clickable = whole_rows.add_params(alt.selection_point(PICKED, fields=["feature"], toggle=False))
    return styled(alt.LayerChart(layer=[clickable, *rest], data=alt.NamedData("bars"), height=alt.Step(ROW_HEIGHT)))
