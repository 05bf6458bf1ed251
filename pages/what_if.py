"""What if: would other costs change the ranking?"""

from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import Any, Literal

import streamlit as st

from costfs_core._base import Notice
from costfs_core.analyses import ANALYSES, swept_axis
from costfs_core.charts import present_mark, scenario_chart, sweep_chart
from costfs_core.findings import SEPARATE_RISKS, unadjusted_sentences
from costfs_core.measures import MEASURES
from costfs_core.saving import chart_spec
from costfs_core.settings import SweepPlan
from costfs_core.whatif import Sweep, scores_move, wording
from pages.runtime import state
from pages.views.what_if.scenarios import manage_scenarios
from pages.widgets.charts import show_chart
from pages.widgets.cost_panel import UNUSABLE, cost_panel
from pages.widgets.downloads import spec_downloads
from pages.widgets.heading import page_heading
from pages.widgets.layout import choices_and_results, show_open_tab
from pages.widgets.prevalence import ask_prevalence
from pages.widgets.progress import progress
from pages.widgets.text import safe, show_notices, show_points

RANGE_STOPS = (0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000)


def plan() -> SweepPlan:
    return state.settings().sweep_plan


def change_plan(**choices: Any) -> None:
    state.change(sweep=replace(plan(), **choices))


def choose_measures() -> None:
    def commit(names: list[str]) -> None:
        if names:
            change_plan(measures=tuple(names))

    st.multiselect(
        "Measures",
        list(MEASURES),
        format_func=lambda name: MEASURES[name].full_label,
        wrap=True,
        **state.bound("whatif-measures", list(plan().measures), commit),
    )
    cautions = {name: MEASURES[name].caution(len(state.dataset().classes)) for name in plan().measures}
    notes = [f"{MEASURES[name].paper_label}: {text}" for name, text in cautions.items() if text]
    show_notices(map(Notice, [*notes, *unadjusted_sentences(state.study(), plan().measures)]))


def choose_sweep() -> Literal["score", "rank"]:
    """The cost and its range. Gives what the lines should show."""
    axis = swept_axis(state.study(), state.settings())
    rows = [(label, None) for label in axis.classes] if len(axis.classes) > 2 else []
    low, *_, high = axis.ratios(plan().low, plan().high)
    with st.container(horizontal=True, gap="xsmall"):
        st.selectbox(
            "Cost to sweep",
            [*rows, *permutations(axis.classes, 2)],
            format_func=lambda cell: wording.swept_name(axis, *cell),
            width=340 if rows else 150,
            **state.bound("swept", (axis.true, axis.decided), lambda cell: change_plan(true=cell[0], decided=cell[1])),
        )
        choose_end("From", "low", low, [stop for stop in RANGE_STOPS if stop < high], high=high)
        choose_end("To", "high", high, [stop for stop in RANGE_STOPS if stop > low], low=low)
        shown = st.segmented_control("Lines show", ["score", "rank"], required=True, **state.viewed("lines", "score"))
    return "rank" if shown == "rank" else "score"


def choose_end(label: str, end: str, ratio: float, stops: list[float], **other_end: float) -> None:
    """Choosing one end also fixes the other, which would otherwise follow the costs and might pass it."""
    ratios = {wording.ratio_text(stop, 3): float(stop) for stop in (*stops, ratio)}
    shown = state.bound(end, wording.ratio_text(ratio, 3), lambda text: change_plan(**{end: ratios[text]}, **other_end))
    st.selectbox(label, sorted(ratios, key=ratios.__getitem__), width=100, **shown)


def draw(sweep: Sweep, measure: str, show: Literal["score", "rank"]) -> tuple[dict[str, Any] | None, str]:
    spec = chart_spec(sweep_chart(sweep, measure, show)) if sweep.moves(measure) else None
    return spec, " ".join(wording.sweep_findings(sweep, measure))


def show_sweep() -> None:
    show = choose_sweep()
    with progress() as report:
        sweep = state.result("sweep", report)
    change_plan()  # from now on it belongs to the report and the settings file
    basis = ANALYSES["sweep"].arguments(state.study(), state.settings())
    drawn = state.kept_study()("lines", lambda *_: [draw(sweep, name, show) for name in sweep.measures], basis, show)
    for name, (spec, findings) in zip(sweep.measures, drawn, strict=True):
        if not spec:
            st.info(safe(findings))
            continue
        marked = spec | {"datasets": spec["datasets"] | present_mark(sweep)}
        st.vega_lite_chart(marked, width="stretch", alt=findings)
        with st.container(horizontal=True):
            st.markdown(safe(findings), width="stretch")
            with st.popover("Download", type="tertiary", key=f"download-sweep-{name}"):
                spec_downloads(f"sweep-{name}-{show}", marked, partial(sweep_chart, sweep, name, show))
    st.markdown(safe(" ".join([wording.range_sentence(sweep), *wording.blanket_findings(sweep)])))


def show_scenarios() -> None:
    manage_scenarios()
    with progress() as report:
        comparison = state.result("scenarios", report)
    if comparison.scenario.nunique() == 1:
        st.info("Change the costs to compare them with all mistakes equal.")
        return
    for measure, rows in comparison.groupby("measure", sort=False):
        if scores_move(rows):
            show_chart(scenario_chart(rows), alt=f"Ranks under each scenario: {MEASURES[str(measure)].label}")
        show_points(wording.scenario_findings(rows))


if not page_heading("Would other costs change this?", needs_classes_for="costs"):
    st.stop()
choices, results = choices_and_results()
with choices:
    usable = cost_panel()
    ask_prevalence()
    choose_measures()
with results:
    if usable:
        show_open_tab("whatif-tab", {"Sweep one cost": show_sweep, "Compare scenarios": show_scenarios})
        st.caption(safe(f"{wording.CLOSE_LINES} {SEPARATE_RISKS}"))
    else:
        st.info(UNUSABLE)
