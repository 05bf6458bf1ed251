"""Choose measures, the baseline and the parameters. Every label comes from the registry."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from costfs_core.data import Dataset
from costfs_core.measures import FEATURED, MEASURES, Measure
from costfs_core.settings import ADDED, FEWEST_SHUFFLES, MOST_SHUFFLES, Parameters
from pages.runtime import state
from pages.widgets.text import safe

BASELINES = {"matched": "Shuffles of your own data (recommended)", "paper": "Five random columns, as in the paper"}
WHOLE_NUMBERS = {  # parameter → label, lowest, highest, help
    "shuffles": ("Shuffles", FEWEST_SHUFFLES, MOST_SHUFFLES, "More shuffles leave fewer verdicts borderline."),
    "seed": ("Seed", 0, None, "The same table, settings and seed always give the same result."),
    "neighbors": ("ReliefF neighbours", 1, None, "How many of the nearest rows of each class a row is compared with."),
    "coalition_size": ("FSSH coalition size", 1, None, "The most columns that are tried together."),
    "fssh_neighbors": ("FSSH neighbours", 1, None, "More are steadier on small tables with a rare class."),
}


def measure_picker(dataset: Dataset) -> None:
    if dataset.response.is_numeric:  # only one measure takes it
        with st.popover("Advanced", type="tertiary"):
            _advanced()
        return
    featured = (ADDED, *FEATURED[:-1]) if dataset.known else FEATURED
    others = [measure for measure in MEASURES.values() if measure.name not in featured]
    chosen = sum(measure.name in state.measures() for measure in others)
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**Measures**", width="stretch")
            with st.popover("More", type="tertiary"), st.container(gap="xxsmall", width=440):
                for family in dict.fromkeys(measure.family for measure in others):
                    st.markdown(f"**{family.title}**")
                    for measure in others:
                        if measure.family is family:
                            _checkbox(measure, dataset)
            with st.popover("Advanced", type="tertiary"):
                _advanced()
        for name in featured:
            _checkbox(MEASURES[name], dataset)
        if chosen:
            st.caption(f"And {chosen} under More.")


def two_line_label(measure: Measure, dataset: Dataset) -> str:
    """Its plain name; then, in italics that style.css turns into small print, its technical name and use of costs."""
    classes = len(dataset.classes)
    if dataset.response.is_numeric:
        response = "without costs" if dataset.known else "nothing is known yet, so each column counts alone"
    elif measure.responds_to_costs(classes):
        response = "follows your costs"
    else:
        response = "ignores costs" if measure.costs_matter_from is None else f"ignores costs with {classes} classes"
    if dataset.known and not measure.family.adjusts:
        response += " · not adjusted"
    return f"{safe(measure.label)}  \n*{safe(measure.paper_label)} · {response}*"


def _checkbox(measure: Measure, dataset: Dataset) -> None:
    def commit(ticked: bool) -> None:
        others = tuple(name for name in state.measures() if name != measure.name)
        state.change(measures=(*others, measure.name) if ticked else others)

    st.checkbox(
        two_line_label(measure, dataset),
        help=safe(f"{measure.help} {measure.caution(len(dataset.classes))}"),
        **state.bound(f"measure-{measure.name}", measure.name in state.measures(), commit),
    )


def _advanced() -> None:
    settings = state.settings()
    sigma = settings.parameters.sigma
    st.radio(
        "Where R\\_max, the line of chance, comes from",
        list(BASELINES),
        format_func=BASELINES.__getitem__,
        **state.bound("baseline", settings.baseline, lambda baseline: state.change(baseline=baseline)),
    )
    with st.container(horizontal=True, width=400):
        for name, (label, lowest, highest, meaning) in WHOLE_NUMBERS.items():
            shown = state.bound(name, getattr(settings.parameters, name), partial(_set, name))
            st.number_input(label, lowest, highest, step=1, help=meaning, width=185, **shown)
        st.number_input(
            "ReliefF sigma",
            min_value=0.0,
            step=1.0,
            format="%g",
            help="How slowly a neighbour's weight falls with its rank. 0 gives all the same weight.",
            width=185,
            **state.bound("sigma", float(sigma or 0), lambda sigma: _set("sigma", sigma or None)),
        )
    st.button("Back to the defaults", on_click=lambda: state.change(baseline="matched", parameters=Parameters()))


def _set(name: str, value: Any) -> None:
    state.change(parameters=replace(state.settings().parameters, **{name: value}))
