"""What the parts of the Panel page have in common."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from costfs_core.panel import Panel
from costfs_core.saving import panel_json
from costfs_core.settings import PanelPlan
from pages.runtime import state
from pages.widgets.downloads import download
from pages.widgets.progress import progress
from pages.widgets.text import safe

VERDICTS = {"helps": (st.success, "check_circle"), "unclear": (st.warning, "help"), "no help": (st.info, "block")}


def plan() -> PanelPlan:
    return state.settings().panel or PanelPlan()


def change_plan(**choices: Any) -> None:
    state.change(panel=replace(plan(), **choices))


def built(name: str) -> Panel:
    """One of the rules: "panel", "two_stages" or "card"."""
    with progress() as report:
        return state.result(name, report)


def show_verdict(verdict: str, markdown: str) -> None:
    box, icon = VERDICTS[verdict]
    box(markdown, icon=f":material/{icon}:")


def show_table(table: pd.DataFrame) -> None:
    """Its cells wrap on a narrow screen, where a grid would hide them."""
    st.table(table.map(safe).rename(columns=safe), hide_index=True, border="horizontal")


def offer_rule(panel: Panel, stem: str) -> None:
    download(
        "Save the rule",
        stem,
        "json",
        panel_json(panel),
        help="A file with no patient rows. `costfs apply` uses it to decide for new patients.",
    )
