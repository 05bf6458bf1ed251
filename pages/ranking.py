"""What matters? The costs, the measures, and ranked bars beside R_max."""

import streamlit as st

from costfs_core._base import InputError
from costfs_core.charts import TOP
from costfs_core.examples import COST_NOTE
from costfs_core.findings import NUMBERS_HAVE_NO_COSTS, baseline_sentence, outcome_sentence
from pages.runtime import state
from pages.views.ranking.bars import ranked_bars
from pages.views.ranking.details import choose_detail, show_detail
from pages.views.ranking.known import choose_known
from pages.views.ranking.picker import measure_picker
from pages.widgets.cost_panel import UNUSABLE, cost_panel
from pages.widgets.layout import choices_and_results, page_file
from pages.widgets.outcome import choose_outcome, offer_split, show_outcome_error
from pages.widgets.questions import ask_most_urgent
from pages.widgets.text import safe, show_notices

MOST_BARS = 200  # beyond that, the table of all the numbers serves better

example = state.current().example
with st.container(horizontal=True, vertical_alignment="bottom"):
    heading = st.container(key="heading", gap=None)
    with st.container(horizontal=True, vertical_alignment="bottom", width="content"):
        choose_outcome()
        if st.button("Open your own file" if example else "Open another file", icon=":material/upload_file:"):
            st.switch_page(page_file("data"))

try:
    study = state.study()
except InputError as error:
    heading.header(safe(state.source().name), anchor=False)
    show_outcome_error(error)
    if state.settings().columns.known:
        choose_known(None)
    st.stop()

heading.header(safe(outcome_sentence(study.dataset, study.ranked)), anchor=False)
heading.caption(safe(f"Example. {example.story} {COST_NOTE}" if example else state.source().name))

is_numeric = study.dataset.response.is_numeric
with st.container(gap="xsmall"):
    ask_most_urgent()
choices, results = choices_and_results()
with choices, st.container(horizontal=True):
    with st.container(key="costs"):
        usable = is_numeric or cost_panel()
        if is_numeric:
            st.markdown(NUMBERS_HAVE_NO_COSTS)
            offer_split(study.dataset.response.middle)
    with st.container(key="measures"):
        choose_known(study.dataset)
        measure_picker(study.dataset)
    with st.container(key="cautions", gap="xsmall"):
        show_notices(
            notice for notice in dict.fromkeys([*state.source().notices, *study.dataset.notices]) if notice.caution
        )

settings = state.settings()
if not usable:
    results.info(UNUSABLE)
elif not state.measures():
    results.info("Tick at least one measure.")
else:
    top = MOST_BARS if state.current().view.get("all") else TOP
    with results:
        rankings = ranked_bars(top)
        if (columns := max(map(len, rankings.values()), default=0)) > TOP:
            more = (
                f"Show all {columns:,} columns" if columns <= MOST_BARS else f"Show the top {MOST_BARS} of {columns:,}"
            )
            st.toggle(more, **state.viewed("all", False))
        if not study.dataset.design.dependent:
            st.caption(
                safe(f"{baseline_sentence(settings.baseline, settings.parameters.shuffles)} Click a bar to see why.")
            )
        notices = study.notices_about(state.measures())
        show_notices(notice for notice in notices if not (notice.caution and notice in study.dataset.notices))
    if rankings:
        choose_detail(rankings)
        show_detail(rankings, top)
