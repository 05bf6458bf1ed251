"""The panel as a rule for the ward: in two stages, or as a points card."""

import streamlit as st

from costfs_core.panel import Panel, card_wording, wording
from costfs_core.report import card_html, card_sheet, flow_sheet
from pages.views.panel.shared import built, offer_rule
from pages.widgets.downloads import download
from pages.widgets.text import safe


def show_stages(panel: Panel) -> None:
    if not panel.priced:
        st.info("Give the tests prices, to see whether it pays to order the dear ones only when in doubt.")
        return
    staged = built("two_stages")
    st.markdown(safe(wording.stages_sentence(staged, panel)))
    if wording.has_two_stages(staged, panel):
        st.html(flow_sheet(staged))
        st.caption(safe(wording.answer(staged)[1]))
        offer_rule(staged, "two-stages")


def show_card(panel: Panel) -> None:
    if len(panel.rule.classes) > 2:
        st.info(card_wording.TWO_CLASSES)
        return
    carded = built("card")
    st.markdown(safe(" ".join(card_wording.card_findings(carded, panel))))
    if card_wording.card_of(carded, panel):
        st.html(card_sheet(carded))
        with st.container(horizontal=True):
            download("The card, to print", "card", "html", card_html(carded, panel).encode(), type="primary")
            offer_rule(carded, "card")
        st.caption(safe(card_wording.assumptions(carded)))
