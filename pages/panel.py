"""Panel: which tests should we order, and what do we do with the results?"""

from functools import partial

import streamlit as st

from costfs_core.panel import wording
from pages.views.panel.columns import offer_way_back, show_columns
from pages.views.panel.evidence import show_cohort, show_evidence
from pages.views.panel.measures import show_measures
from pages.views.panel.prices import ask_prices
from pages.views.panel.rules import show_card, show_stages
from pages.views.panel.shared import built, change_plan, show_verdict
from pages.widgets.cost_panel import UNUSABLE, cost_panel
from pages.widgets.heading import page_heading
from pages.widgets.layout import choices_and_results, show_open_tab
from pages.widgets.prevalence import ask_prevalence
from pages.widgets.text import safe, show_notices

if not page_heading("Which tests should we order?", needs_classes_for="a panel"):
    st.stop()
answer = st.container(key="conclusion", gap="xsmall")
choices, results = choices_and_results()
with choices:
    usable = cost_panel()
    ask_prices(usable)
    ask_prevalence()
with answer:
    if not usable:
        st.info(UNUSABLE)
        st.stop()
    with offer_way_back():
        panel = built("panel")
        staged = built("two_stages")
    change_plan()  # from now on it belongs to the report and the settings file
    advice, outcome = wording.answer(panel)
    show_verdict(
        panel.verdict, f"**{safe(advice)}**  \n{safe(' '.join([outcome, *wording.stages_hint(staged, panel)]))}"
    )
    show_notices(notice for notice in panel.notices if notice.caution)
with results:
    views = {
        "The tests": show_columns,
        "Two stages": show_stages,
        "Points card": show_card,
        "Evidence": show_evidence,
        "Second cohort": show_cohort,
    }
    show_open_tab(
        "panel-tab",
        {title: partial(show, panel) for title, show in views.items()} | {"Compare measures": show_measures},
    )
