"""Report: how do I show and repeat this?"""

from dataclasses import replace
from functools import partial

import streamlit as st
from altair import Undefined

from costfs_core._base import InputError
from costfs_core.analyses import Results, gather
from costfs_core.reading import Source
from costfs_core.report import figures, methods_text, report_html
from costfs_core.saving import settings_json
from costfs_core.settings import CheckPlan, PanelPlan, StabilityPlan
from pages.runtime import state
from pages.widgets.charts import show_chart
from pages.widgets.cost_panel import require_usable_costs
from pages.widgets.downloads import download, figure_downloads, table_downloads, workbook_download
from pages.widgets.heading import page_heading
from pages.widgets.layout import choices_and_results, show_open_tab
from pages.widgets.progress import progress
from pages.widgets.questions import open_questions
from pages.widgets.reopen import reopen_settings
from pages.widgets.text import show_error

SHOWN_ROWS = 1000


def stability_plan() -> StabilityPlan | None:
    plan = state.settings().stability
    return plan if plan and plan.measure in state.measures() else None


def choose_parts() -> None:
    """What was run on another page is ticked. Unticking a part also stops it, if it is slow or cannot be done."""
    settings = state.settings()
    st.markdown("**Besides the ranking, include**")
    if measures := state.measures():
        choose_part("How firm the order is", "stability", stability_plan(), StabilityPlan(measure=measures[0]))
    if state.dataset().response.is_numeric:
        return
    swept = bool(settings.sweep and settings.sweep.reported)
    st.checkbox("The sweep of one cost", **state.bound("include-sweep", swept, include_sweep))
    choose_part("The panel, with its card and stages", "panel", settings.panel, PanelPlan())
    if settings.check or state.current().opened_with.check:  # only a settings file asks for it
        choose_part("The check of one measure's top columns", "check", settings.check, CheckPlan())
    st.caption("Scenarios that you save on the What if page are always included.")


def include_sweep(ticked: bool) -> None:
    """Its plan stays either way, since the scenarios use the same measures."""
    state.change(sweep=replace(state.settings().sweep_plan, reported=ticked))


def choose_part(label: str, field: str, plan: object, usual: object) -> None:
    """A part that is ticked again has the choices that it had, as long as they are for the same classes."""
    view, settings = state.current().view, state.settings()
    put_aside = f"{field} plan {hash((settings.outcome, settings.measures))}"

    def commit(ticked: bool) -> None:
        if not ticked:
            view[put_aside] = plan
        state.change(**{field: view.get(put_aside, usual) if ticked else None})

    st.checkbox(label, **state.bound(f"include-{field}", plan is not None, commit))


def offer_files(results: Results, cohort: Source | None) -> None:
    settings, tables = settings_json(results.settings, results.source), results.tables()
    made_from = settings + (cohort.digest.encode() if cohort else b"")  # the settings hold the data's digest
    with st.container(gap="xxsmall"):
        download(
            "Download the report", "report", "html", made_from, lambda: report_html(results).encode(), type="primary"
        )
        st.caption("One file that opens offline, and prints or saves as PDF. It holds no patient rows.")
    with st.container(gap="xxsmall"):
        workbook_download("All tables", "tables", made_from, tables)
        st.caption("An Excel workbook with a sheet for each table.")
    with st.container(gap="xxsmall"):
        download("Save the settings", "settings", "json", settings)
        st.caption("Every choice you made, and no patient rows. With the same data it gives the same numbers again.")


def show_figures(results: Results) -> None:
    by_title = {figure.title: figure for figure in figures(results)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        figure = by_title[st.selectbox("Figure", list(by_title))]
        chart = figure.draw()
        if chart.title is Undefined:  # on its own it has no heading above it
            chart = chart.properties(title=figure.title)
        figure_downloads(figure.name, chart)
    show_chart(chart, alt=figure.title)


def show_tables(results: Results) -> None:
    tables = results.tables()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Table", list(tables), list(tables).index("ranking"), format_func=str.capitalize)
        table_downloads(name, tables[name])
    table = tables[name]
    headings = {str(position): heading for position, heading in enumerate(table.columns)}  # a class may repeat one
    shown = table.head(SHOWN_ROWS).set_axis(list(headings), axis=1)
    st.dataframe(shown, hide_index=True, placeholder="", column_config=headings)
    if len(table) > SHOWN_ROWS:
        st.caption(f"The first {SHOWN_ROWS:,} rows are shown. The files hold all {len(table):,}.")


def show_methods(results: Results) -> None:
    paragraph, references = methods_text(results)
    numbered = [f"{number}. {reference}" for number, reference in enumerate(references, start=1)]
    st.code("\n".join([paragraph, "", *numbered]), language=None, wrap_lines=True)


ready = page_heading("Show it, and repeat it")
choices, details = choices_and_results()
with choices:
    with st.container(gap="xxsmall"):
        if ready:
            choose_parts()
    files = st.container(key="files")
    reopen_settings()
if not ready:
    st.stop()
with details:
    try:
        if not state.dataset().response.is_numeric:
            require_usable_costs()
        with progress() as report:
            cohort = state.current().view.get(state.SECOND_COHORT)
            results = gather(state.source(), state.settings(), state.kept_study(), open_questions(), report, cohort)
    except InputError as error:
        show_error(InputError(f"There is nothing to report yet. {error}"))
        st.stop()
    with files:
        offer_files(results, cohort)
    views = {"Figures": show_figures, "Tables": show_tables, "Methods paragraph": show_methods}
    show_open_tab("report-tab", {title: partial(show, results) for title, show in views.items()})
