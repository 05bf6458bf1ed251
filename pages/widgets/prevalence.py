"""The class shares of the user's own practice, for data in which cases were over- or undersampled."""

from dataclasses import replace
from functools import partial

import streamlit as st

from costfs_core._base import InputError, position_of
from costfs_core.reading import parse_number
from costfs_core.settings import Costs
from pages.runtime import state
from pages.widgets.refusals import refusable, show_refusal
from pages.widgets.text import safe


def ask_prevalence() -> None:
    """One box for each class but the commonest, which takes what is left. Shares that cannot be are not kept."""
    study, costs = state.study(), state.settings().costs
    classes, shares = study.ranked.classes, study.dataset.patient_shares
    given = {position_of(label, classes): share for label, share in costs.prevalence}
    others = [index for index in range(len(classes)) if index != study.ranked.case]
    remainder = max(others, key=shares.__getitem__)
    with st.expander("How common is it in your practice?", expanded=bool(given), key=state.key("prevalence")):
        st.caption(
            "A case-control study has more cases than your practice does. Give your own figure, and the ranking, "
            "the savings and the Panel page all follow it. Leave it empty to use the table's."
        )
        for index, label in enumerate(classes):
            share = given.get(index)
            if index != remainder or share:
                st.text_input(
                    f"Of 100 people, how many are “{safe(label)}”?",
                    placeholder=f"{100 * shares[index]:.3g} in this table",
                    **state.bound(f"prevalence-{index}", f"{100 * share:.10g}" if share else "", partial(_set, label)),
                )
        show_refusal("prevalence")


@refusable("prevalence")
def _set(label: str, typed: str) -> None:
    study, costs = state.study(), state.settings().costs
    classes = study.ranked.classes
    shares = [pair for pair in costs.prevalence if position_of(pair[0], classes) != classes.index(label)]
    if typed.strip():
        percent = parse_number(typed.strip().removesuffix("%"))
        if not 0 < percent < 100:
            raise InputError(f"{percent:g} of 100 cannot be used. Give a number above 0 and below 100.")
        shares.append((label, percent / 100))
    study.cost_model(Costs(prevalence=tuple(shares)))
    state.change(costs=replace(costs, prevalence=tuple(shares)))
