"""One measure's ranked bars beside R_max."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import altair as alt
import numpy as np
import pandas as pd

from costfs_core._base.digits import figure
from costfs_core.charts.style import ACCENT, DASH, FONT_SIZE, INK, NOISE, PARTNER, ROW_HEIGHT, SIGNAL, styled
from costfs_core.charts.text import drawable
from costfs_core.findings import NO_ROWS, borderline, only_measure
from costfs_core.settings import Parameters

TOP = 20
PICKED = "picked"  # the selection that a click on a bar makes
ABOVE, BELOW = "Above noise", "Not told apart from chance"
NO_VERDICT = "No verdict"
GAINED, ALONE, EXPLAINED = "Gained with its partner", "On its own", "Explained by another column"
_KINDS = {  # of bar, in the legend's order → fill, outline
    ABOVE: (SIGNAL, SIGNAL),
    GAINED: (PARTNER, PARTNER),
    EXPLAINED: ("transparent", SIGNAL),
    BELOW: ("transparent", NOISE),
    NO_VERDICT: (NOISE, NOISE),
    ALONE: (f"{NOISE}45", "transparent"),
}
_DETAILS = {"explained_by": "explained by “{}”", "partner": "with “{}”", "direction": "{}"}  # column → words on the bar
NAME_WIDTH = alt.ExprRef("0.42 * (containerSize()[0] || 600)")  # pixels; an exported figure has no container
_LETTER_WIDTH = 6.2
_MARGINS = (50, 115, 180, 260)  # pixels beside the longest bar; few, since a change rebuilds the chart
_NARROW = 300  # pixels of plot, below which a bar's words take the place of its number


class _Layout(NamedTuple):
    """All that a chart's template depends on."""

    one_line: bool
    margin: int
    kinds: tuple[str, ...]

    @staticmethod
    def of(bars: pd.DataFrame) -> "_Layout":
        present = {*bars.verdict} if NO_VERDICT in {*bars.verdict} else {ABOVE, BELOW, *bars.verdict}
        present |= {kind for kind, part in ((GAINED, bars.gained_from), (ALONE, bars.behind)) if part.notna().any()}
        return _Layout(has_one_line(bars), _margin(bars), tuple(kind for kind in _KINDS if kind in present))


def ranking_chart(
    ranking: pd.DataFrame,
    top: int | None = TOP,
    *,
    shuffles: int = Parameters.shuffles,
    groups: Sequence[Sequence[str]] = (),
) -> alt.LayerChart:
    """Draw one measure's bars beside R_max, with each column's partner and direction where the measure gives them.

    Parameters
    ----------
    ranking : DataFrame
        One measure's rows of `Study.rank`. With no rows, the chart says so.
    top : int or None
        How many bars to draw. None draws all.
    shuffles : int
        The study's number of shuffles, which decides what is borderline.
    groups : sequence of sequence of str
        From `near_duplicates`. Each group is drawn together, at the place of its best member.

    Returns
    -------
    altair.LayerChart

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> study = cf.Study(table, "class")
    >>> chart = cf.ranking_chart(study.rank(costs=costs), top=5)
    """
    if ranking.empty:  # as when only the rows above noise are given, and there are none
        words = alt.Chart(pd.DataFrame({"text": [NO_ROWS]})).mark_text()
        return styled(alt.LayerChart(layer=[words.encode(text="text:N")], height=ROW_HEIGHT))
    bars = bar_table(ranking, top, shuffles, groups)
    layout = _Layout.of(bars)
    chart = _template(layout).properties(width=max(480, 300 + layout.margin))
    chart.data = bars
    return styled(chart)


def bar_spec(bars: pd.DataFrame) -> dict[str, Any]:
    """The Vega-Lite of `ranking_chart` without its data, a `bar_table`. A page that has it only swaps the data."""
    spec = json.loads(_template_json(_Layout.of(bars)))
    del spec["data"]
    # In a narrow place the legend may run on below the names, not squeeze the bars. Altair's schema lacks this.
    spec["config"]["legend"]["layout"] = {"bottom": {"anchor": "end"}}
    return spec


def bar_table(
    ranking: pd.DataFrame, top: int | None, shuffles: int, groups: Sequence[Sequence[str]] = ()
) -> pd.DataFrame:
    only_measure(ranking)
    rows = ranking.iloc[:top]
    tags = {name: f"group {number}" for number, group in enumerate(groups, 1) for name in group}
    if tags:
        units = [(name in tags, tags.get(name, name)) for name in rows.feature]
        rows = rows.iloc[np.argsort([units.index(unit) for unit in units], kind="stable")]
    decimals = int(np.clip(2 - np.floor(np.log10(rows.score.abs().max() or 1)), 0, 12))
    details = rows.reindex(columns=list(_DETAILS))
    close = np.where(borderline(rows, shuffles), "borderline", "")
    # A short bar's note stands beyond its R_max, where a number would be taken for that of the mark.
    numbers = np.where(rows.above_noise, [f"{score:,.{decimals}f}" for score in rows.score], "")
    words = [
        _joined(form.format(text) for form, text in zip(_DETAILS.values(), texts, strict=True) if pd.notna(text))
        for texts in details.to_numpy()
    ]
    alone = rows.get("alone", rows.score).fillna(rows.score).to_numpy()
    paired = details.partner.notna().to_numpy()
    behind = np.where(~paired & (alone != rows.score), alone, np.nan)
    # The note stands at the end of the faint bar, so it has to tell the two numbers apart.
    shown = [
        f"{own:,.{decimals}f} alone" if own > 0 and not text else text for text, own in zip(words, behind, strict=True)
    ]
    explained = details.explained_by.notna().to_numpy()
    # An explained column's R_max was raised to its score. The line of chance is that of the others.
    lines = ranking.r_max[ranking.explained_by.isna()] if explained.any() else rows.r_max
    r_max = np.where(explained, lines.min() if lines.min() == lines.max() else np.nan, rows.r_max)
    return pd.DataFrame(
        {
            "feature": rows.feature.map(drawable).to_numpy(),
            "name": rows.feature.to_numpy(),
            "order": np.arange(len(rows)),
            "score": rows.score.to_numpy(),
            "gained_from": np.where(paired & rows.above_noise, np.maximum(alone, 0), np.nan),
            "behind": behind,
            "r_max": r_max,
            "end": np.fmax.reduce([rows.score, r_max, behind], initial=0),
            "verdict": np.where(explained, EXPLAINED, verdicts(rows)),
            "note": list(map(_joined, zip(numbers, close, (tags.get(name, "") for name in rows.feature), strict=True))),
            "words": np.where(rows.above_noise | explained, shown, ""),
            "about": [
                _joined([text, f"{figure(own)} alone" if own != score else ""]) or "–"
                for text, own, score in zip(words, alone, rows.score, strict=True)
            ],
            "p": ["–" if np.isnan(p) else figure(p) for p in rows.p_value],
        }
    )


def _joined(parts: Iterable[str]) -> str:
    return " · ".join(filter(None, parts))


def verdicts(ranking: pd.DataFrame) -> np.ndarray:
    return np.where(ranking.above_noise, ABOVE, BELOW if ranking.r_max.notna().any() else NO_VERDICT)


def score_tooltips() -> list[alt.Tooltip]:
    return [
        alt.Tooltip("feature:N", title="Column"),
        alt.Tooltip("verdict:N", title="Verdict"),
        alt.Tooltip("score:Q", title="Score", format=",.3~r"),
        alt.Tooltip("r_max:Q", title="R_max", format=",.3~r"),
    ]


def has_one_line(bars: pd.DataFrame) -> bool:
    return bool(np.ptp(bars.r_max.to_numpy()) <= 1e-6 * bars.end.max())


def _margin(bars: pd.DataFrame) -> int:
    """Pixels to keep free beside the longest bar, so that no note runs off a plot of ordinary width."""
    ends = bars.end.to_numpy()
    room = 200 * (1 - ends / (ends.max() or 1))
    letters = np.array([len(_joined(texts)) for texts in zip(bars.note, bars.words, strict=True)])
    needed = (10 + _LETTER_WIDTH * letters - room).max()
    return next((width for width in _MARGINS if needed <= width), _MARGINS[-1])


def verdict_colours(kinds: Sequence[str] = (ABOVE, BELOW)) -> dict[str, Any]:
    """Filled or hollow, so that the verdict does not rest on colour."""
    legend = alt.Legend(title=None, symbolType="square", labelFontSize=FONT_SIZE - 1, offset=6, symbolStrokeWidth=1.2)
    legend.columns = alt.ExprRef(f"width < {_NARROW} ? 1 : {len(kinds)}")
    fill, stroke = (alt.Scale(domain=list(kinds), range=[_KINDS[kind][part] for kind in kinds]) for part in (0, 1))
    return {
        "fill": alt.Fill("verdict:N", scale=fill, legend=legend),
        "stroke": alt.Stroke("verdict:N", scale=stroke, legend=legend),
    }


def bar_layers(one_line: bool, right_edge: str, kinds: Sequence[str] | None = None) -> list[alt.Chart]:
    """Bars, their notes and R_max, drawn from the left edge to `right_edge`, a Vega expression in pixels.

    Given the `kinds` of bar to explain in the legend, they are drawn in full, with their parts and words.
    """
    scale = alt.Scale(range=[0, alt.ExprRef(right_edge)], zero=True, nice=False)
    axis = alt.Axis(title=None, tickCount=4, labelFontSize=FONT_SIZE - 2, labelFlush=False, format=",.6~g")
    names = alt.Axis(title=None, ticks=False, domain=False, labelLimit=NAME_WIDTH, labelPadding=6, labelOverlap=False)
    rows = alt.Chart().encode(
        y=alt.Y("feature:N", sort=alt.EncodingSortField("order", op="min"), axis=names),
        tooltip=[*score_tooltips(), alt.Tooltip("p:N", title="Family-wise p"), alt.Tooltip("about:N", title="Details")],
    )
    top_row = alt.Chart().transform_filter("datum.order == 0")

    def at(field: str) -> alt.X:
        return alt.X(f"{field}:Q", scale=scale, axis=axis)

    bars = rows.mark_bar(height=ROW_HEIGHT - 8, strokeWidth=1.2, cornerRadiusEnd=2, cursor="pointer").encode(
        x=at("score").stack(None),
        **verdict_colours(kinds or (ABOVE, BELOW)),
    )
    behind, gained = [], []
    if ALONE in (kinds or ()):
        faint = rows.mark_bar(height=ROW_HEIGHT - 3, fill=_KINDS[ALONE][0], cursor="pointer", aria=False)
        behind.append(faint.transform_filter("datum.behind > 0").encode(x=at("behind").stack(None)))
    if GAINED in (kinds or ()):
        part = rows.mark_bar(
            height=ROW_HEIGHT - 8, fill=PARTNER, stroke=PARTNER, strokeWidth=1.2, cursor="pointer", aria=False
        )
        gained.append(part.transform_filter("isValid(datum.gained_from)").encode(x=at("gained_from"), x2="score:Q"))
    text: dict[str, Any] = {"text": alt.ExprRef(f"width < {_NARROW} ? '' : datum.note")}
    if kinds:
        note = f"(width < {_NARROW} ? replace(datum.note, /^[-\\d.,]+( · )?/, '') : datum.note)"
        text = {
            "text": alt.ExprRef(f"datum.words ? {note} + ({note} ? ' · ' : '') + datum.words : datum.note"),
            "limit": alt.ExprRef("max(width - scale('x', datum.end), 1)"),
        }
    notes = rows.mark_text(align="left", dx=5, fontSize=FONT_SIZE - 2, color=INK, opacity=0.8, cursor="pointer", **text)
    if one_line:
        line = top_row.mark_rule(color=ACCENT, strokeWidth=2, strokeDash=DASH)
    else:
        line = rows.mark_tick(color=ACCENT, thickness=2.5, size=ROW_HEIGHT - 2, opacity=1)
    caption = "R_max: chance" if one_line else "R_max: chance, per column"
    fitted = caption if kinds else alt.ExprRef(f"width < {_NARROW} ? 'R_max' : '{caption}'")  # a heading follows it
    label = top_row.mark_text(
        text=fitted, color=ACCENT, fontWeight="bold", fontSize=FONT_SIZE - 1, align="left", dx=-4, dy=-9
    )
    return [
        rows.mark_rect(fill="transparent", cursor="pointer", aria=False),  # a bar near 0 is too small to point at
        *behind,
        bars,
        *gained,
        notes.encode(x=at("end")),
        line.encode(x=at("r_max")),
        label.encode(x=at("r_max"), y=alt.value(0)),
    ]


@cache  # building and checking a chart takes ten times as long as scoring new costs
def _template_json(layout: _Layout) -> str:
    return _template(layout).to_json(validate=False)


def _template(layout: _Layout) -> alt.LayerChart:
    whole_rows, *rest = bar_layers(layout.one_line, f"max(width - {layout.margin}, width / 3)", layout.kinds)
    clickable = whole_rows.add_params(alt.selection_point(PICKED, fields=["name"], toggle=False))
    return styled(alt.LayerChart(layer=[clickable, *rest], data=alt.NamedData("bars"), height=alt.Step(ROW_HEIGHT)))
