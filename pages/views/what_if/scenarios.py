"""Save the present costs under a name, go back to saved ones, or remove them."""

import streamlit as st

from costfs_core.settings import Scenario
from costfs_core.whatif import LONGEST_NAME, checked_scenarios, costs_in_brief, in_force
from pages.runtime import state
from pages.widgets.refusals import refusable, show_refusal
from pages.widgets.text import safe


def manage_scenarios() -> None:
    with st.form("scenario", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "Name the present costs",
            max_chars=LONGEST_NAME,
            placeholder="such as Screening",
            key=state.key("scenario-name"),
        )
        st.form_submit_button("Save scenario", on_click=_save)
    show_refusal("scenario")
    saved = state.settings().scenarios
    for scenario in saved:
        rest = tuple(each for each in saved if each is not scenario)
        with st.container(horizontal=True, vertical_alignment="center"):
            costs = in_force(scenario.costs, state.settings().costs)
            brief = costs_in_brief(state.study(), costs)
            if costs.prevalence:
                brief += " (its own prevalence)" if scenario.costs.prevalence else " (your present prevalence)"
            st.markdown(f"**{safe(scenario.name)}** · {safe(brief)}", width="stretch")
            st.button(
                "Use these costs",
                key=f"use-{scenario.name}",
                type="tertiary",
                disabled=costs == state.settings().costs,
                on_click=_use,
                args=[scenario],
            )
            st.button(
                "Remove",
                key=f"remove-{scenario.name}",
                type="tertiary",
                on_click=state.change,
                kwargs={"scenarios": rest},
            )


def _use(scenario: Scenario) -> None:
    state.change(costs=in_force(scenario.costs, state.settings().costs))


@refusable("scenario")
def _save() -> None:
    settings, box = state.settings(), state.key("scenario-name")
    state.study().cost_model(settings.costs)
    state.change(scenarios=checked_scenarios([*settings.scenarios, Scenario(st.session_state[box], settings.costs)]))
    st.session_state[box] = ""
