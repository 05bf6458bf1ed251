"""The Kaplan–Meier curve, by which to choose a horizon."""

import altair as alt
import numpy as np
import pandas as pd

from costfs_core.charts.style import ACCENT, DASH, SIGNAL, styled
from costfs_core.data.dataset import Dataset

MOST_STEPS = 400
_MARKS = 6


def follow_up_chart(dataset: Dataset) -> alt.LayerChart:
    """The share with the event by each time, the horizon, and along the top the numbers still at risk."""
    follow_up = dataset.response.follow_up
    assert follow_up
    curve = follow_up.curve
    times = np.union1d([0, follow_up.horizon, curve.times[-1]], curve.times[:: len(curve.times) // MOST_STEPS + 1])
    steps = pd.DataFrame({"time": times, "risk": 1 - curve.event_free_at(times), "at_risk": curve.at_risk_at(times)})
    marks = _round_times(curve.times[-1])
    x = alt.X("time:Q", title=follow_up.column, axis=alt.Axis(values=marks.tolist()), scale=alt.Scale(nice=False))
    y = alt.Y("risk:Q", title=f"“{dataset.classes[dataset.case]}” by then", axis=alt.Axis(format="%", tickCount=4))
    tooltip = [
        alt.Tooltip("time:Q", title="Time"),
        alt.Tooltip("risk:Q", title="With the event", format=".1%"),
        alt.Tooltip("at_risk:Q", title="At risk", format=","),
    ]
    line = alt.Chart(steps).encode(x=x, y=y, tooltip=tooltip)
    horizon = alt.Chart(steps[steps.time == follow_up.horizon]).encode(x=x)
    at_risk = alt.Chart(pd.DataFrame({"time": marks, "at_risk": curve.at_risk_at(marks)}))
    layers = [
        line.mark_line(interpolate="step-after", color=SIGNAL),
        line.mark_point(opacity=0),
        horizon.mark_rule(color=ACCENT, strokeDash=DASH),
        horizon.mark_text(color=ACCENT, align="left", dx=5, dy=-8).encode(y=alt.datum(0), text=alt.value("horizon")),
        at_risk.mark_text(dy=-10).encode(x=x, y=alt.value(0), text=alt.Text("at_risk:Q", format=",")),
    ]
    title = alt.Title("Kaplan–Meier curve", subtitle="Along the top: the number still at risk")
    return styled(alt.LayerChart(layer=layers, title=title, height=330))


def _round_times(last: float) -> np.ndarray:
    decade = 10 ** np.floor(np.log10(last / _MARKS))
    step = next(decade * each for each in (1, 2, 5, 10) if last / (decade * each) <= _MARKS)
    return np.arange(0, last, step)
