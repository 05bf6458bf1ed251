"""One column's adjusted risk, or the adjusted mean of a numeric outcome."""

import altair as alt

from costfs_core.charts.style import ROW_HEIGHT, SIGNAL, styled
from costfs_core.diagnostics.adjusted import AdjustedEffect


def adjusted_chart(effect: AdjustedEffect) -> alt.LayerChart:
    """A line in its 95% band along a number, or a point on its interval for each category."""
    is_risk = effect.label is not None
    scale, axis = alt.Scale(zero=is_risk), alt.Axis(format="%" if is_risk else ",.6~g", tickCount=5)
    digits = ".1%" if is_risk else ",.4~r"
    fields = {"estimate": effect.title, "low": "95% interval from", "high": "to"}
    tips = [alt.Tooltip(f"{field}:Q", title=title, format=digits) for field, title in fields.items()]
    base = alt.Chart(effect.curve).encode(tooltip=[alt.Tooltip("value:N", title="Value"), *tips])
    if effect.curve.value.dtype.kind == "f":
        base = base.encode(alt.X("value:Q", title=effect.feature, scale=alt.Scale(zero=False, nice=False)))
        low, middle = (alt.Y(f"{field}:Q", title=effect.title, scale=scale, axis=axis) for field in ("low", "estimate"))
        band = base.mark_area(color=SIGNAL, opacity=0.2).encode(low, y2="high:Q")
        line = base.mark_line(color=SIGNAL, point=alt.OverlayMarkDef(color=SIGNAL, size=20)).encode(middle)
        return styled(alt.LayerChart(layer=[band, line], height=320))
    base = base.encode(alt.Y("value:N", title=None, sort=None))
    start, point = (alt.X(f"{field}:Q", title=effect.title, scale=scale, axis=axis) for field in ("low", "estimate"))
    intervals = base.mark_rule(color=SIGNAL, strokeWidth=2).encode(start, x2="high:Q")
    points = base.mark_point(color=SIGNAL, filled=True, size=90, opacity=1).encode(point)
    return styled(alt.LayerChart(layer=[intervals, points], height=alt.Step(1.5 * ROW_HEIGHT)))
