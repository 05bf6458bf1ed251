"""Charts of a panel: the panels that were tried, and the evidence for one."""

from collections.abc import Callable, Iterator
from functools import partial

import altair as alt
import pandas as pd

from costfs_core.charts.style import ACCENT, DASH, FONT_SIZE, INK, NOISE, SIGNAL, styled
from costfs_core.charts.validation import calibration_plot, net_benefit_plot
from costfs_core.panel import wording
from costfs_core.panel.evidence import PANEL, Evidence
from costfs_core.panel.result import Panel
from costfs_core.reading import JOINER
from costfs_core.validation.wording import CALIBRATION, DECISION_CURVE

PICKED_PANEL = "panel"  # the selection that a click on a point makes; its `row` is a position in the frontier
_HEIGHT, _LEGEND = 270, 70
_LABEL_ROOM = 0.19  # of the range of prices


def frontier_chart(panel: Panel) -> alt.LayerChart:
    """Each panel that was tried: its price against the cost of its mistakes, or without prices its size.

    Parameters
    ----------
    panel : Panel
        From `build_panel`.

    Returns
    -------
    altair.LayerChart

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> chart = cf.frontier_chart(cf.build_panel(cf.Study(table, "class"), costs, folds=3))
    """
    rows, scale = panel.frontier.reset_index(drop=True), 100 if panel.priced else 1
    mistakes, error = rows["mistakes_per_100"] / scale, rows["cost_se"] / scale
    points = pd.DataFrame(
        {
            "row": rows.index,
            "x": rows["price" if panel.priced else "n_features"],
            "y": mistakes,
            "low": (mistakes - error).clip(lower=0),
            "high": mistakes + error,
            "names": rows["columns"].map(JOINER.join),
            "cost": [wording.amount(panel, cost) for cost in rows["cost_per_100"]],
            "selected": rows["selected"] & (panel.has_rule or panel.named),
        }
    )[rows["n_features"] > 0].sort_values("selected", kind="stable")
    blanket = panel.evidence.blanket_cost_per_100 / scale
    x = alt.X("x:Q", title="Price of the tests, a patient" if panel.priced else "Number of columns")
    x = x.scale(zero=True, padding=36, nice=False).axis(tickMinStep=int(not panel.priced), tickCount=6, format=",.6~r")
    y = alt.Y("y:Q", title=f"Cost of mistakes, {wording.unit(panel)}").scale(zero=False, padding=28, nice=False)
    y = y.axis(tickCount=5, labelExpr="datum.value < 0 ? '' : datum.label")
    tooltip = [alt.Tooltip("names:N", title="Columns"), alt.Tooltip("cost:N", title=f"Cost {wording.unit(panel)}")]
    level = alt.Chart(pd.DataFrame({"y": [blanket], "text": f"“{panel.evidence.blanket}” for everyone"})).encode(y=y)
    layers = [
        level.mark_rule(color=ACCENT, strokeWidth=2),
        level.mark_text(color=ACCENT, align="right", x="width", dy=-9).encode(text="text:N"),
    ]
    base = alt.Chart(points).encode(x=x, y=y, tooltip=tooltip)
    if not panel.priced:
        layers.append(base.mark_rule(color=NOISE).encode(y="low:Q", y2="high:Q"))
    elif points["selected"].any():
        total = (points["x"] + points["y"])[points["selected"]].iloc[0]
        lowest = max(0, points["y"].min() - (blanket - points["y"].min()) / 5)  # or the lowest point could hide it
        ends = pd.DataFrame({"x": [0, min(total - lowest, points["x"].max())]})
        line = alt.Chart(ends.assign(y=total - ends["x"])).mark_line(color=NOISE, strokeDash=DASH, aria=False)
        layers.append(line.encode(x=x, y=y))
    if panel.priced:
        names = alt.Chart(_labelled(points, rows["columns"], panel.known)).mark_text(
            dy=17, fontSize=FONT_SIZE - 1, aria=False, limit=alt.ExprRef(f"{_LABEL_ROOM} * width")
        )
        layers.append(names.encode(x=x, y=y, text="label:N"))
    circles = base.mark_circle(opacity=1, stroke=SIGNAL, strokeWidth=1.5, cursor="pointer").encode(
        fill=alt.when("datum.selected").then(alt.value(SIGNAL)).otherwise(alt.value(f"{SIGNAL}22")),
        size=alt.when("datum.selected").then(alt.value(280)).otherwise(alt.value(150)),
    )
    layers.append(circles.add_params(alt.selection_point(PICKED_PANEL, fields=["row"], toggle=False)))
    return styled(alt.LayerChart(layer=list(layers), height=_HEIGHT))


def _labelled(points: pd.DataFrame, columns: pd.Series, known: tuple[str, ...]) -> pd.DataFrame:
    """The lowest point of each cluster, named by the first column that it brings to the cheaper ones."""
    kept: list[int] = []
    places = points[["x", "y"]]
    for row in points.sort_values("y").index:
        apart = (places.loc[kept] - places.loc[row]).abs() > [_LABEL_ROOM, 2 * _LABEL_ROOM] * places.max()
        if apart.any(axis=1).all():
            kept.append(row)
    shown, labels, seen = points.loc[kept].sort_values("x"), [], set(known)
    for names in columns[shown.index]:
        new = next((name for name in names if name not in seen), names[0])
        labels.append(new if len(names) == 1 else f"with {new}")
        seen.update(names)
    return shown.assign(label=labels)


def roc_chart(evidence: Evidence) -> alt.LayerChart:
    """Sensitivity against false alarms at every threshold, with the rule's own marked."""
    scale, axis = alt.Scale(domain=[0, 1]), alt.Axis(format="~%", tickCount=5)
    place = {
        "x": alt.X("false_positive_rate:Q", title="Others flagged (1 − specificity)", scale=scale, axis=axis),
        "y": alt.Y("sensitivity:Q", title="Cases caught (sensitivity)", scale=scale, axis=axis),
    }
    own = evidence.figures["estimate"]
    chosen = pd.DataFrame({"false_positive_rate": [1 - own["specificity"]], "sensitivity": [own["sensitivity"]]})
    guessing = pd.DataFrame({"false_positive_rate": [0, 1], "sensitivity": [0, 1]})
    layers = [
        alt.Chart(guessing).mark_line(color=NOISE, strokeDash=DASH).encode(**place),
        alt.Chart(evidence.roc).mark_line(color=SIGNAL, strokeWidth=2).encode(**place, order="sensitivity:Q"),
        alt.Chart(chosen).mark_circle(color=INK, size=90, opacity=1).encode(**place),
    ]
    return styled(alt.LayerChart(layer=list(layers), height=_HEIGHT))


def evidence_charts(evidence: Evidence, case: str) -> Iterator[tuple[str, Callable[[], alt.LayerChart], str]]:
    """The title of each curve, what draws it, and how to read it."""
    yield "ROC curve", partial(roc_chart, evidence), wording.ROC
    yield "Calibration", partial(calibration_plot, evidence.calibration, case, _HEIGHT), CALIBRATION
    if evidence.decision_curve is not None:
        names = {PANEL: "The rule"}
        draw = partial(net_benefit_plot, evidence.decision_curve, names, case, evidence.threshold, _HEIGHT + _LEGEND)
        yield "Decision curve", draw, DECISION_CURVE
