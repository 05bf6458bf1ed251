"""Charts of held-out results. Lines differ by dash or shape as well as by colour."""

from typing import Any, Literal

import altair as alt
import pandas as pd

from costfs_core.charts.style import ACCENT, DASH, INK, NOISE, SERIES, SIGNAL, styled
from costfs_core.measures.registry import MEASURES
from costfs_core.panel.evidence import PANEL
from costfs_core.validation.panels import ALL, RANDOM
from costfs_core.validation.result import BLANKET, EVERYONE, NOBODY, TOP, Check
from costfs_core.validation.wording import way_names

_HEIGHT = 400
_LOOKS = {  # colour and dash
    TOP: (SIGNAL, (1, 0)),
    PANEL: (SIGNAL, (1, 0)),
    RANDOM: (NOISE, DASH),
    ALL: (SERIES[2], (2, 2)),
    BLANKET: (ACCENT, (10, 4)),
    EVERYONE: (ACCENT, (10, 4)),
    NOBODY: (SERIES[3], (8, 3, 2, 3)),
}


def cost_chart(check: Check) -> alt.LayerChart:
    """Held-out cost by number of columns, with one standard error either side, and the comparators."""
    names = way_names(check) | {TOP: "Top columns", RANDOM: "Random columns"}
    table = check.table.assign(
        name=check.table["way"].map(names),
        low=(check.table["cost_per_100"] - check.table["cost_se"]).clip(lower=0),
        high=check.table["cost_per_100"] + check.table["cost_se"],
    )[["way", "name", "n_features", "cost_per_100", "low", "high"]]
    top = table[table["way"] == TOP]
    x = _columns_axis(top["n_features"])
    y = alt.Y("cost_per_100:Q", title="Cost per 100 (lower is better)")
    tooltip = [
        alt.Tooltip("name:N", title="Deciding from"),
        alt.Tooltip("n_features:Q", title="Columns"),
        alt.Tooltip("cost_per_100:Q", title="Cost per 100", format=",.4~r"),
    ]
    by_size = alt.Chart(table[table["way"].isin([TOP, RANDOM])]).encode(x=x, y=y, tooltip=tooltip)
    level = alt.Chart(table[table["way"].isin([BLANKET, ALL])]).encode(y=y, tooltip=tooltip)
    looks = _looks(names)
    layers = [
        alt.Chart(top).mark_area(color=SIGNAL, opacity=0.15).encode(x=x, y="low:Q", y2="high:Q"),
        level.mark_rule(strokeWidth=2).encode(**looks),
        by_size.mark_line(strokeWidth=2).encode(**looks),
        by_size.mark_circle(size=45, opacity=1).encode(color=looks["color"]),
    ]
    if check.suggested:
        chosen = alt.Chart(top[top["n_features"] == check.size]).encode(x=x, y=y)
        layers.append(chosen.mark_point(size=260, color=INK, strokeWidth=2))
        layers.append(chosen.mark_text(text="suggested", dy=-20, fontWeight="bold"))
    return styled(alt.LayerChart(layer=list(layers), height=_HEIGHT))


def decision_curve_chart(check: Check) -> alt.LayerChart:
    """Net benefit against the risk at which one would act. Two classes only."""
    if check.decision_curve is None:
        raise ValueError("A decision curve needs two classes.")
    names = {way: name for way, name in way_names(check).items() if way != BLANKET}
    return net_benefit_plot(check.decision_curve, names, check.case, check.threshold)


def net_benefit_plot(
    curve: pd.DataFrame, names: dict[str, str], case: str, threshold: float | None, height: int = _HEIGHT
) -> alt.LayerChart:
    names = names | {EVERYONE: "Act for everyone", NOBODY: "Act for nobody"}
    highest = curve["net_benefit"].max() or 1.0
    x = alt.X("threshold:Q", title=f"Act when the risk of “{case}” is above", axis=alt.Axis(format="~%", tickCount=6))
    lines = (
        alt.Chart(curve.assign(name=curve["way"].map(names)))
        .mark_line(strokeWidth=2, clip=True)
        .encode(
            x=x.scale(domain=[0, curve["threshold"].max()], nice=False),
            y=alt.Y("net_benefit:Q", title="Net benefit per 100").scale(
                domain=[-0.15 * highest, 1.1 * highest], nice=False
            ),
            tooltip=[
                alt.Tooltip("name:N", title="Deciding from"),
                alt.Tooltip("threshold:Q", title="Acting above", format=".1%"),
                alt.Tooltip("net_benefit:Q", title="Net benefit per 100", format=".2f"),
            ],
            **_looks(names),
        )
    )
    own = alt.Chart(pd.DataFrame({"threshold": [threshold]})).encode(x=x)
    side: Literal["left", "right"] = "left" if (threshold or 0) < 0.7 * curve["threshold"].max() else "right"
    label = own.mark_text(text="your costs", align=side, baseline="top", dx=5 if side == "left" else -5, y=2)
    return styled(alt.LayerChart(layer=[lines, own.mark_rule(color=INK), label], height=height))


def calibration_chart(check: Check) -> alt.LayerChart:
    """The share of cases among held-out rows, against the risk they were given."""
    return calibration_plot(check.calibration, check.case)


def calibration_plot(calibration: pd.DataFrame, case: str, height: int = _HEIGHT) -> alt.LayerChart:
    end = min(1.0, 1.05 * float(calibration[["predicted", "high"]].max().max()))
    scale, percent = alt.Scale(domain=[0, end], nice=False), alt.Axis(format="~%", tickCount=5)
    x = alt.X("predicted:Q", title="Predicted risk", scale=scale, axis=percent)
    y = alt.Y("observed:Q", title=f"Really “{case}”", scale=scale, axis=percent)
    groups = alt.Chart(calibration).encode(x=x)
    ideal = alt.Chart(pd.DataFrame({"predicted": [0, end], "observed": [0, end]}))
    tooltip = [
        alt.Tooltip("predicted:Q", title="Predicted", format=".1%"),
        alt.Tooltip("observed:Q", title="Observed", format=".1%"),
        alt.Tooltip("rows:Q", title="Rows", format=","),
    ]
    layers = (
        ideal.mark_line(color=NOISE, strokeDash=DASH).encode(x=x, y=y),
        groups.mark_rule(color=SIGNAL).encode(y="low:Q", y2="high:Q"),
        groups.mark_circle(color=SIGNAL, size=70, opacity=1).encode(y=y, tooltip=tooltip),
    )
    return styled(alt.LayerChart(layer=list(layers), height=height))


def measures_chart(table: pd.DataFrame, figure: Literal["auc", "f1"] = "auc") -> alt.LayerChart:
    """`validate`'s AUC or F1 by number of columns: a line per measure, in a band of one sd over the folds."""
    value, spread = table[figure], table[f"{figure}_sd"]
    shown = pd.DataFrame(
        {
            "name": [MEASURES[name].paper_label for name in table["measure"]],
            "n_features": table["n_features"],
            "value": value,
            "spread": spread,
            "low": (value - spread).clip(lower=0),
            "high": (value + spread).clip(upper=1),
        }
    )
    title, order = figure.upper(), alt.Scale(domain=shown["name"].unique().tolist())
    base = alt.Chart(shown).encode(
        x=_columns_axis(shown["n_features"]), color=alt.Color("name:N", title=None, scale=order).legend(columns=3)
    )
    y = alt.Y("value:Q", title=f"{title} (higher is better)").scale(zero=False)
    tooltip = [
        alt.Tooltip("name:N", title="Measure"),
        alt.Tooltip("n_features:Q", title="Columns"),
        alt.Tooltip("value:Q", title=title, format=".3f"),
        alt.Tooltip("spread:Q", title="sd over folds", format=".3f"),
    ]
    shape = alt.Shape("name:N", title=None, scale=order).legend(columns=3)
    layers = (
        base.mark_area(fillOpacity=0.08).encode(y="low:Q", y2="high:Q"),
        base.mark_line(strokeWidth=2).encode(y=y),
        base.mark_point(size=60, filled=True, opacity=1).encode(y=y, shape=shape, tooltip=tooltip),
    )
    return styled(alt.LayerChart(layer=list(layers), height=_HEIGHT))


def _columns_axis(sizes: pd.Series) -> alt.X:
    scale = alt.Scale(type="log", domain=[sizes.min() / 1.2, sizes.max() * 1.2], nice=False)
    axis = alt.Axis(values=sizes.unique().tolist(), format=",d", labelOverlap=True)
    return alt.X("n_features:Q", title="Number of columns kept", scale=scale, axis=axis)


def _looks(names: dict[str, str]) -> dict[str, Any]:
    colours, dashes = zip(*(_LOOKS[way] for way in names), strict=True)
    domain = list(names.values())
    legend = alt.Legend(title=None, columns=(len(domain) + 1) // 2, symbolType="stroke", symbolSize=600)
    return {
        "color": alt.Color("name:N", scale=alt.Scale(domain=domain, range=colours), legend=legend),
        "strokeDash": alt.StrokeDash("name:N", scale=alt.Scale(domain=domain, range=dashes), legend=legend),
    }
