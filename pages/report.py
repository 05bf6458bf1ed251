"""Report: how do I show and repeat this?"""

from functools import partial

import streamlit as st
from altair import Undefined

from costfs_core.messages import InputError, Progress
from costfs_core.report.document import report_html
from costfs_core.report.methods import methods_text
from costfs_core.report.results import Results
from costfs_core.report.sections import figures
from costfs_core.saving.export import xlsx_bytes
from costfs_core.saving.settings_file import settings_json
from pages.widgets import state
from pages.widgets.charts import show_chart
from pages.widgets.check import kept_check, kept_measures
from pages.widgets.details import kept_stability
from pages.widgets.downloads import download, figure_downloads, table_downloads
from pages.widgets.layout import choices_and_results
from pages.widgets.progress import progress
from pages.widgets.questions import open_questions
from pages.widgets.reopen import reopen_settings
from pages.widgets.text import safe, show_error
from pages.widgets.whatif import kept_comparison, kept_sweep

SHOWN_ROWS = 1000


def gather(report: Progress) -> Results:
    """Whatever the user has run, brought up to the present settings."""
    study, settings = state.study(), state.settings()
    rank = partial(study.rank, settings.measures, settings.costs, settings.baseline, progress=report)
    return Results(
        source=state.source(),
        settings=settings,
        study=study,
        ranking=state.remember("ranking", rank, uses=("parameters", "costs", "baseline", "measures")),
        questions=open_questions(),
        sweep=kept_sweep(report) if settings.sweep else None,
        scenarios=kept_comparison(report) if settings.scenarios else None,
        stability=kept_stability(report),
        check=kept_check(report) if settings.check else None,
        validation=kept_measures(report) if settings.check and settings.check.compared else None,
    )


def offer_files(results: Results) -> None:
    settings, tables = settings_json(results.settings, results.source), results.tables()
    # The settings file holds the data's digest, and so all that the other files are made from.
    download("Download the report", "report", "html", settings, lambda: report_html(results).encode(), type="primary")
    st.caption("One file that opens offline, and prints or saves as PDF from the browser. It holds no patient rows.")
    extras = {
        "cost sweep (What if)": results.sweep,
        "scenarios (What if)": results.scenarios,
        "rank stability (Ranking)": results.stability,
        "check on unseen patients (Check)": results.check,
    }
    if missing := [name for name, result in extras.items() if result is None]:
        st.caption(safe(f"Not yet run, so not in it: {', '.join(missing)}."))
    download("All tables", "tables", "xlsx", settings, partial(xlsx_bytes, tables))
    st.caption("An Excel workbook with a sheet for each table.")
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
        name = st.selectbox("Table", list(tables), format_func=str.capitalize)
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


st.subheader("Show it, and repeat it", anchor=False)
st.caption(safe(state.source().name))
files, details = choices_and_results()
offers, place = files.empty(), details.empty()
with files:
    reopen_settings()
try:
    with progress(place) as report:
        results = gather(report)
except InputError as error:
    with place:
        show_error(InputError(f"There is nothing to report yet. {error}"))
else:
    with offers.container(gap="xsmall"):
        offer_files(results)
    with place.container():
        tabs = st.tabs(["Figures", "Tables", "Methods paragraph"], key="report-tab", on_change="rerun")
        for tab, show in zip(tabs, (show_figures, show_tables, show_methods), strict=True):
            if tab.open:
                with tab:
                    show(results)
