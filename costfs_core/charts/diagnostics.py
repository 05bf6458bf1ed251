"""Charts of how firm a ranking is, and of how measures agree."""

from typing import Any

import altair as alt
import pandas as pd

from costfs_core.charts.fitting import LETTER_WIDTH, ROOM
from costfs_core.charts.ranking import ABOVE, BELOW, TOP, bar_layers, bar_table, has_one_line, verdict_colours
from costfs_core.charts.style import FONT_SIZE, INK, NOISE, ROW_HEIGHT, SIGNAL, styled
from costfs_core.diagnostics.stability import COVERAGE, Stability
from costfs_core.measures.registry import MEASURES
from costfs_core.settings import Parameters

_IS_NARROW = "width < 300"


def stability_chart(
    ranking: pd.DataFrame, stability: Stability, top: int | None = TOP, *, shuffles: int = Parameters.shuffles
) -> alt.LayerChart:
    """One measure's bars, and beside each its rank interval and how often it reached the top."""
    bars = bar_table(ranking, top, shuffles).merge(stability.table.rename(columns={"feature": "name"}), on="name")
    bars["reached"] = [f"{share:.0%}" for share in bars.top_share]
    last = int(max(2, bars.rank_high.max()))
    left, right = alt.ExprRef("width * 0.52"), alt.ExprRef(f"width - ({_IS_NARROW} ? 45 : 80)")
    scale = alt.Scale(type="log", domain=[1, last], range=[left, right], nice=False)
    ticks = [tick * 10**power for power in range(6) for tick in ((1, 2, 5) if last < 200 else (1,))]
    axis = alt.Axis(title=None, orient="bottom", values=ticks, format="d", labelFontSize=FONT_SIZE - 2)
    rows = alt.Chart().encode(
        y=alt.Y("feature:N", sort=_in_order("order")),
        tooltip=[
            alt.Tooltip("feature:N", title="Column"),
            alt.Tooltip("rank_low:Q", title="From rank"),
            alt.Tooltip("rank_high:Q", title="To rank"),
        ],
    )
    heading = alt.Chart().transform_filter("datum.order == 0").encode(y=alt.value(-9))
    small: dict[str, Any] = {"color": INK, "fontSize": FONT_SIZE - 1}
    bold: dict[str, Any] = small | {"fontWeight": "bold"}
    intervals = alt.layer(
        rows.mark_rule(color=SIGNAL, strokeWidth=3, strokeCap="round", opacity=0.6).encode(
            x=alt.X("rank_low:Q", scale=scale, axis=axis), x2="rank_high:Q"
        ),
        rows.mark_circle(color=SIGNAL, size=70, opacity=1).encode(x=alt.X("rank_median:Q", scale=scale, axis=axis)),
        rows.mark_text(align="right", **small).encode(x=alt.value("width"), text="reached:N"),
        heading.mark_text(align="left", x=left, text=_fitted("Rank", f"Rank, middle {COVERAGE:.0%}"), **bold),
        heading.mark_text(
            align="right", x="width", text=_fitted(f"Top {stability.top}", f"In top {stability.top}"), **bold
        ),
    )
    scores = alt.layer(*bar_layers(has_one_line(bars), f"width * 0.52 - ({_IS_NARROW} ? 25 : 75)"))
    return styled(alt.layer(scores, intervals, data=bars, height=alt.Step(ROW_HEIGHT)).resolve_scale(x="independent"))


def agreement_chart(agreement: pd.DataFrame) -> alt.LayerChart:
    """A row for each column and a column for each measure: its rank, in a filled cell if it is above noise."""
    cells = pd.DataFrame(
        {
            "feature": agreement.feature,
            "measure": [MEASURES[name].paper_label for name in agreement.measure],
            "label": [MEASURES[name].label for name in agreement.measure],
            "rank": agreement["rank"],
            "order": agreement.feature.factorize()[0],
            "place": agreement.measure.factorize()[0],
            "verdict": agreement.above_noise.map({True: ABOVE, False: BELOW}),
        }
    )
    few = agreement.measure.nunique() <= 3
    heads = alt.Axis(title=None, orient="top", ticks=False, domain=False, labelOverlap=False)
    room = f"width / {cells.measure.nunique()}"
    level = f"{room} > {cells.label.str.len().max() * LETTER_WIDTH}" if few else "false"
    heads.labelAngle = alt.ExprRef(f"{level} ? 0 : {ROOM} > 600 && {room} > 30 ? -35 : -90")
    grid = alt.Chart().encode(
        x=alt.X(
            "label:N" if few else "measure:N", sort=_in_order("place"), axis=heads, scale=alt.Scale(paddingInner=0.06)
        ),
        y=alt.Y("feature:N", sort=_in_order("order"), scale=alt.Scale(paddingInner=0.18)).axis(
            title=None, ticks=False, domain=False
        ),
        tooltip=[alt.Tooltip(f"{field}:N", title=title) for field, title in _AGREEMENT_TIPS.items()],
    )
    ink = alt.when(alt.datum.verdict == ABOVE).then(alt.value("white")).otherwise(alt.value(NOISE))
    layers = (
        grid.mark_rect(cornerRadius=3, strokeWidth=1).encode(**verdict_colours()),
        grid.mark_text(fontWeight="bold").encode(text="rank:Q", color=ink),
    )
    return styled(alt.LayerChart(layer=list(layers), data=cells, width=560, height=alt.Step(ROW_HEIGHT + 3)))


def _fitted(narrow: str, wide: str) -> alt.ExprRef:
    return alt.ExprRef(f"{_IS_NARROW} ? '{narrow}' : '{wide}'")


def _in_order(field: str) -> alt.EncodingSortField:
    return alt.EncodingSortField(field, op="min")


_AGREEMENT_TIPS = {"feature": "Column", "label": "Measure", "rank": "Rank", "verdict": "Verdict"}
