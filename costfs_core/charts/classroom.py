"""The lessons' charts, as Vega-Lite templates without data.

Altair takes longer to build a chart than a lesson takes to compute it, so each template is built once for all users.
"""

from functools import cache
from typing import Any

import altair as alt

from costfs_core.charts.style import ACCENT, DASH, INK, ROW_HEIGHT, SERIES, SIGNAL, styled

Template = dict[str, Any]

CLASS_COLOURS = dict(zip(("c1", "c2", "c3", "c4", "c5"), SERIES[2:], strict=False))
_ROWS = alt.Step(ROW_HEIGHT)
# Left unsorted, a chart keeps the order of the first rows that it was given.
_NAMES = alt.Y(
    "name:N",
    sort=alt.EncodingSortField("order", op="min"),
    title=None,
    axis=alt.Axis(ticks=False, domain=False, labelOverlap=False, labelFlush=False),
)
_COLOUR = alt.Color("colour:N", scale=None)


@cache
def truth_bars(with_alone: bool = False) -> Template:
    """Fields: name, score, truth, colour, informative, r_max, and `alone` for a faint bar. Random ones are hollow."""
    base = alt.Chart()
    bars = base.mark_bar(strokeWidth=1.5, height=ROW_HEIGHT - 8).encode(
        alt.X("score:Q", title=None, axis=alt.Axis(tickCount=4, format="~g")),
        _NAMES,
        _COLOUR,
        alt.Stroke("colour:N", scale=None),
        fillOpacity=alt.condition("datum.informative", alt.value(1), alt.value(0)),
        tooltip=[
            alt.Tooltip("name:N", title="Attribute"),
            alt.Tooltip("truth:N", title="Truth"),
            alt.Tooltip("score:Q", title="Score", format=".4f"),
        ],
    )
    level = base.transform_aggregate(level="max(r_max)").transform_filter("isValid(datum.level)").encode(x="level:Q")
    faint = base.mark_bar(opacity=0.25, height=ROW_HEIGHT - 8).encode(alt.X("alone:Q", title=None), _NAMES, _COLOUR)
    return _template(alt.layer(*([faint] if with_alone else []), bars, *_marker(level, "R_max"), height=_ROWS))


@cache
def share_bars() -> Template:
    """Fields: name (p or p′), label (a class), colour, share, start, end."""
    base = alt.Chart().encode(_NAMES)
    bars = base.mark_bar(height=2 * ROW_HEIGHT - 10).encode(
        alt.X("start:Q", title=None, axis=alt.Axis(format="%", values=[0, 0.5, 1]), scale=alt.Scale(domain=[0, 1])),
        alt.X2("end:Q"),
        _COLOUR,
        tooltip=[alt.Tooltip("label:N", title="Class"), alt.Tooltip("share:Q", title="Share", format=".1%")],
    )
    labels = (
        base.transform_filter("datum.share >= 0.09")
        .transform_calculate(middle="(datum.start + datum.end) / 2")
        .mark_text(color="black")
        .encode(x="middle:Q", text=alt.Text("share:Q", format=".0%"))
    )
    return _template(alt.layer(bars, labels, height=alt.Step(2 * ROW_HEIGHT)))


@cache
def coalition_steps() -> Template:
    """Fields: name (a coalition), before, after, colour. An arrow leads from the value before to the value after."""
    base = alt.Chart().encode(
        _NAMES,
        tooltip=[
            alt.Tooltip("name:N", title="Joins"),
            alt.Tooltip("before:Q", title="Without it", format=".3f"),
            alt.Tooltip("after:Q", title="With it", format=".3f"),
        ],
    )
    value = alt.X("before:Q", title="Value of the coalition", scale=alt.Scale(zero=False), axis=alt.Axis(tickCount=4))
    shafts = base.mark_rule(strokeWidth=3).encode(value, alt.X2("after:Q"), _COLOUR)
    starts = base.mark_tick(color=INK, size=ROW_HEIGHT - 10).encode(value)
    heads = base.mark_point(filled=True, size=90, opacity=1).encode(
        _COLOUR,
        x="after:Q",
        shape=alt.condition("datum.after < datum.before", alt.value("triangle-left"), alt.value("triangle-right")),
    )
    return _template(alt.layer(shafts, starts, heads, height=_ROWS))


@cache
def auc_bars() -> Template:
    """Fields: name (when the columns were chosen), auc."""
    scale = alt.X("auc:Q", title="AUC on held-out rows", scale=alt.Scale(domain=[0, 1]), axis=alt.Axis(tickCount=4))
    base = alt.Chart().encode(scale, _NAMES)
    bars = base.mark_bar(color=SIGNAL, height=2 * ROW_HEIGHT)
    figures = base.mark_text(align="left", color="white", fontWeight="bold").encode(
        x=alt.value(8), text=alt.Text("auc:Q", format=".2f")
    )
    guessing = alt.Chart().transform_aggregate(rows="count()").encode(x=alt.datum(0.5))
    return _template(alt.layer(bars, figures, *_marker(guessing, "guessing"), height=alt.Step(3 * ROW_HEIGHT)))


def _marker(level: alt.Chart, text: str) -> tuple[alt.Chart, alt.Chart]:
    """A dashed line across the bars, with its name above."""
    line = level.mark_rule(color=ACCENT, strokeDash=DASH, strokeWidth=2)
    return line, level.mark_text(color=ACCENT, text=text, baseline="bottom", y=-2, fontWeight="bold")


def _template(chart: Any) -> Template:
    spec = styled(chart.properties(data=alt.NamedData("rows"))).to_dict()
    return {part: value for part, value in spec.items() if part != "data"}
