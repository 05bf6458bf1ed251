"""Say which columns are known already."""

from dataclasses import replace

import streamlit as st

from costfs_core.data import Dataset
from pages.runtime import state
from pages.widgets.layout import LONGEST_MENU


def choose_known(dataset: Dataset | None) -> None:
    """Without a dataset, it only lets the user take back the choices that may be in the way."""
    known = state.settings().columns.known
    usable = {*dataset.features, *(site.name for site in dataset.sites)} if dataset else set()
    names = [name for name in map(str, state.source().table.columns) if name in usable]
    st.multiselect(
        "**We already know…**",
        list(dict.fromkeys([*names[:LONGEST_MENU], *known])),
        placeholder="Such as age, sex and today's tests",
        accept_new_options=len(names) > LONGEST_MENU,
        select_all=False,
        wrap=True,
        help="The bars then show what each other column adds to these. Choose only what is known before the outcome.",
        **state.bound("known", list(known), _take),
    )


def _take(names: list[str]) -> None:
    settings = state.settings()
    state.change(columns=replace(settings.columns, known=tuple(names)))
    if bool(names) != bool(settings.columns.known):  # the question has changed, and so has the measure that answers it
        state.change(measures=None)
        if settings.sweep:
            usual = replace(state.settings(), sweep=None).sweep_plan
            state.change(sweep=replace(settings.sweep, measures=usual.measures))
