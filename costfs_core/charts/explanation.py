"""Charts of one column: its distribution, its own shuffles, and the outcome over it and its partner."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from costfs_core._base.digits import percent, significant
from costfs_core.charts.style import ACCENT, DASH, FONT_SIZE, INK, NOISE, SERIES, SIGNAL, styled
from costfs_core.diagnostics.explanation import Explanation

HEIGHT = 320
BINS = 20


def distribution_chart(explanation: Explanation) -> alt.LayerChart:
    """Each class's share of rows in each range or category, with the cut."""
    counts, classes = explanation.counts, list(explanation.counts.columns)
    bars = pd.DataFrame(
        {
            "range": np.repeat(counts.index, len(classes)),
            "class": np.tile(classes, len(counts)),
            "rows": counts.to_numpy().ravel(),
            "share": (counts / counts.sum()).to_numpy().ravel(),
        }
    )
    spare = [colour for colour in SERIES if colour != ACCENT] * 3
    colours = [ACCENT if label == explanation.case else spare.pop(0) for label in classes]
    axis = alt.Axis(labelAngle=-35 if len(counts) > 4 else 0, labelLimit=110, ticks=False, labelOverlap=False)
    x = alt.X("range:N", sort=None, title=explanation.feature, axis=axis, scale=alt.Scale(paddingInner=0.2))
    layers = [
        alt.Chart(bars)
        .mark_bar()
        .encode(
            x=x,
            xOffset=alt.XOffset("class:N", sort=None),
            y=alt.Y("share:Q", title="Share of the class", axis=alt.Axis(format="%", tickCount=4)),
            color=alt.Color("class:N", title=None, scale=alt.Scale(domain=classes, range=colours)).legend(columns=3),
            tooltip=["range:N", "class:N", "rows:Q", alt.Tooltip("share:Q", format=".0%")],
        )
    ]
    if explanation.above_cut is not None:
        cut = pd.DataFrame({"range": [counts.index[explanation.above_cut]]})
        edge = alt.Chart(cut).encode(x=x.bandPosition(0))
        label = f"cut at {significant(explanation.cut, 6)}"
        layers += [
            edge.mark_rule(color=INK, strokeDash=DASH, strokeWidth=1.5, xOffset=-4),
            edge.mark_text(text=label, color=INK, y=-9, fontSize=FONT_SIZE - 1),
        ]
    return styled(alt.LayerChart(layer=list(layers), height=HEIGHT))


def shuffles_chart(explanation: Explanation) -> alt.LayerChart:
    """What the column scores when shuffled, beside R_max and its real score."""
    shuffled, marks = explanation.shuffled, [explanation.score, explanation.r_max]
    low, high = shuffled.min(), shuffled.max()
    least = (np.nanmax([high, *marks]) - np.nanmin([low, *marks]) or 1) / 120  # thinner bars would vanish
    bins = int(np.clip((high - low) / least, 1, BINS))
    counts, edges = np.histogram(shuffled, bins, (low, max(high, low + least)))
    x = alt.X("score:Q", title="Score", axis=alt.Axis(tickCount=5, format=",.6~g", grid=False))
    layers = [
        alt.Chart(pd.DataFrame({"score": edges[:-1], "up_to": edges[1:], "shuffles": counts}))
        .mark_bar(color=NOISE)
        .encode(x=x, x2="up_to:Q", y=alt.Y("shuffles:Q", title="Shuffles").axis(tickCount=4), y2=alt.datum(0))
    ]
    passes, paired = explanation.score > explanation.r_max, explanation.alone != explanation.score
    for score, on_right, label, colour, dash in (
        (explanation.score, passes, "With its partner" if paired else "Its score", SIGNAL, (1, 0)),
        (explanation.r_max, not passes, "R_max", ACCENT, DASH),
    ):
        if np.isnan(score):  # dependent rows have no R_max
            continue
        line = alt.Chart(pd.DataFrame({"score": [score]})).encode(x=x)
        align: Any = "left" if on_right else "right"
        layers += [
            line.mark_rule(color=colour, strokeWidth=2, strokeDash=dash),
            line.mark_text(text=label, color=colour, fontWeight="bold", y=-9, align=align, dx=2 if on_right else -2),
        ]
    return styled(alt.LayerChart(layer=list(layers), height=HEIGHT))


def partner_chart(explanation: Explanation) -> alt.LayerChart:
    """The share of cases in each combination of the column and its partner."""
    if not (partner := explanation.partner):
        raise ValueError("This explanation has no partner to draw.")
    counts = partner.cells
    cells = counts.astype({"own": str, "partner": str}).assign(
        share=counts.cases / counts.rows,
        risk=(counts.cases / counts.rows).map(percent),
        label=[f"{cases:,} of {rows:,}" for cases, rows in zip(counts.cases, counts.rows, strict=True)],
    )
    titles = {"own": explanation.feature, "partner": partner.feature}
    across, down = sorted(titles, key=lambda field: len(counts[field].cat.categories))  # a long list goes down the page
    plain: dict[str, Any] = {"ticks": False, "domain": False, "labelAngle": 0, "labelLimit": 110}
    grid = alt.Chart().encode(
        x=alt.X(f"{across}:N", sort=list(counts[across].cat.categories), title=titles[across]).axis(**plain),
        y=alt.Y(f"{down}:N", sort=list(counts[down].cat.categories[::-1]), title=titles[down]).axis(**plain),
    )
    shades = alt.Scale(range=["#fdf1e7", "#f08a3e"], domainMin=0, interpolate="rgb")
    ink = "#1d232b"  # the cells are light on either theme
    layers = (
        grid.mark_rect(stroke=NOISE, strokeWidth=0.5).encode(color=alt.Color("share:Q", scale=shades, legend=None)),
        grid.mark_text(color=ink, fontWeight="bold", fontSize=FONT_SIZE + 2, dy=-8).encode(text="risk:N"),
        grid.mark_text(color=ink, fontSize=FONT_SIZE - 2, dy=10).encode(text="label:N"),
    )
    title = alt.Title(f"Share that is “{partner.label}”", fontSize=FONT_SIZE, frame="group")
    return styled(alt.LayerChart(layer=list(layers), data=cells, height=alt.Step(52), title=title))
