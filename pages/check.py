"""Check: do the top columns help on patients who took no part in choosing them?"""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from costfs_core._base import Notice
from costfs_core.charts import calibration_chart, cost_chart, decision_curve_chart, measures_chart
from costfs_core.measures import FEATURED, MEASURES
from costfs_core.settings import CheckPlan
from costfs_core.validation import Check, usual_model, wording
from pages.runtime import state
from pages.widgets.charts import show_chart
from pages.widgets.cost_panel import UNUSABLE, cost_panel
from pages.widgets.downloads import figure_downloads, table_downloads
from pages.widgets.heading import page_heading
from pages.widgets.layout import choices_and_results, show_open_tab
from pages.widgets.prevalence import ask_prevalence
from pages.widgets.progress import progress
from pages.widgets.text import safe, show_notices, show_points

MODELS = {
    "logistic": ("Adding up the columns", "Logistic regression"),
    "trees": ("Combinations of columns too", "Random forest"),
}
VERDICTS = {"helps": (st.success, "check_circle"), "unclear": (st.warning, "help"), "no help": (st.info, "block")}
COMPARE = "Compare measures"
MEASURE_NAMES = list(dict.fromkeys([*FEATURED, *MEASURES]))


def plan() -> CheckPlan:
    return state.settings().check or CheckPlan()


def change_plan(**choices: Any) -> None:
    state.change(check=replace(plan(), **choices))


def choose_check() -> None:
    measure = MEASURES[plan().measure]
    st.selectbox(
        "Pick the columns by",
        MEASURE_NAMES,
        format_func=lambda name: MEASURES[name].full_label,
        **state.bound("check-measure", measure.name, lambda name: change_plan(measure=name, model=None)),
    )
    show_notices(Notice(text) for text in [measure.caution(len(state.dataset().classes))] if text)
    st.radio(
        "Work out each patient's risk by",
        list(MODELS),
        format_func=lambda name: MODELS[name][0],
        horizontal=True,
        captions=[technical for _, technical in MODELS.values()],
        **state.bound("check-model", plan().model or usual_model(measure), lambda name: change_plan(model=name)),
    )


def show_table(table: pd.DataFrame) -> None:
    st.dataframe(table, hide_index=True)


def show_check() -> None:
    with progress() as report:
        check = state.result("check", report)
    change_plan()  # from now on it belongs to the report and the settings file
    verdict, *details = wording.findings(check)
    box, icon = VERDICTS[check.verdict]
    box(safe(verdict), icon=f":material/{icon}:")
    show_notices(notice for notice in check.notices if notice.caution)
    show_chart(cost_chart(check), alt="Held-out cost by number of columns")
    show_table(wording.summary_table(check))
    show_points(details)
    st.caption(safe(wording.reading_guide(check)))
    show_notices(notice for notice in check.notices if not notice.caution)
    show_details(check)


def show_details(check: Check) -> None:
    if check.suggested:
        with st.expander("The suggested columns"):
            show_table(wording.panel_table(check))
            st.caption(
                "A column that few folds chose has close rivals: another sample could well put one in its place."
            )
    with st.expander("Right and wrong decisions"):
        st.caption(safe(wording.details_are_for(check)))
        show_table(wording.confusion_table(check))
    if check.decision_curve is not None:
        with st.expander("Would it help at another threshold? (decision curve)"):
            show_chart(decision_curve_chart(check), alt="Net benefit by the risk at which one would act")
            st.caption(safe(wording.DECISION_CURVE))
    with st.expander("Can the risks be believed? (calibration)"):
        show_chart(calibration_chart(check), alt="Observed against predicted risk")
        st.caption(safe(f"{wording.details_are_for(check)} {wording.CALIBRATION}"))
    with st.expander("Every number of columns, and how this was done"):
        show_table(wording.sizes_table(check))
        table_downloads("check", check.table)
        st.caption(safe(wording.method(check)))


def show_measures() -> None:
    compared = plan().compared
    if compared is None:
        compared = state.measures()
    st.multiselect(
        "Measures to compare",
        MEASURE_NAMES,
        format_func=lambda name: MEASURES[name].paper_label,
        **state.bound("check-compared", list(compared), lambda names: change_plan(compared=tuple(names))),
    )
    if not compared:
        st.info("Pick the measures to compare.")
        return
    change_plan(compared=compared)
    with progress() as report:
        table = state.result("validation", report)
    st.caption(safe(wording.COMPARISON))
    show_notices(map(Notice, table.attrs["notices"]))
    for figure in ("auc", "f1"):
        chart = measures_chart(table, figure)
        show_chart(chart, alt=f"Held-out {figure.upper()} by number of columns, for each measure")
        figure_downloads(f"measures-{figure}", chart)
    with st.expander("The figures"):
        show_table(wording.measures_table(table))
        table_downloads("measures", table)


if not page_heading("Does it help on patients it has not seen?", needs_classes_for="a panel"):
    st.stop()
choices, results = choices_and_results()
with choices:
    usable = cost_panel()
    if state.current().view.get("check-tab") != COMPARE:
        choose_check()
    ask_prevalence()
with results:
    if usable:
        show_open_tab("check-tab", {"At your costs": show_check, COMPARE: show_measures})
    else:
        st.info(UNUSABLE)
