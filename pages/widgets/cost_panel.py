"""The user's own costs: the grid, a sentence that reads it back, and the quick ways to fill it."""

from dataclasses import replace

import numpy as np
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from costfs_core._base import InputError, figure
from costfs_core.costs import presets, typed_costs
from costfs_core.data import Dataset, mildest_first
from costfs_core.findings import cost_sentence
from costfs_core.reading import read_costs
from costfs_core.settings import Costs
from costfs_core.study import Study
from pages.runtime import state
from pages.widgets.cost_grid import cost_grid, require_numbers
from pages.widgets.refusals import refusable, show_refusal
from pages.widgets.text import safe, show_error
from pages.widgets.uploads import upload_box

RATIOS = (0.05, 0.1, 0.2, 0.5, 1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, 100, 200, 500, 1000)
UNUSABLE = "The results come back as soon as the costs can be used. Your other edits are kept."
HINT = " Click a number to change it."


def cost_panel() -> bool:
    """Draw the costs for editing. Returns whether they can be used; if not, it has said why."""
    study, costs = state.study(), state.settings().costs
    usable = True
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**What {'each decision gains' if costs.benefits else 'mistakes cost'}**", width="stretch")
            _presets(study.dataset)
            _more()
        try:
            cost_grid(costs, study.dataset.classes, state.key("costs"), _take_matrix)
            st.markdown(safe(cost_sentence(study, costs) + ("" if costs.cells else HINT)))
        except InputError as error:
            show_error(error)
            usable = False
        if usable and len(study.dataset.classes) == 2:
            _one_number(study, costs)
        show_refusal("cost file")
        show_carried_costs()
    return usable


def show_carried_costs() -> None:
    """What the last change of classes did to the costs, until they are next edited."""
    costs, said = state.current().carried or (None, "")
    if said and costs == state.settings().costs:
        st.caption(safe(said))


def require_usable_costs() -> None:
    """For a page without the grid: raise the InputError that the panel would show."""
    study, costs = state.study(), state.settings().costs
    require_numbers(costs, study.dataset.classes, state.key("costs"))
    study.cost_model(costs)


def _take_matrix(costs: Costs) -> None:
    state.change(costs=replace(costs, prevalence=state.settings().costs.prevalence))


def _one_number(study: Study, costs: Costs) -> None:
    ratio = figure(presets.miss_ratio(study.cost_model(costs), study.dataset.case))
    steps = {ratio: float(ratio.replace(",", ""))} | {figure(step): step for step in RATIOS}

    def commit(step: str) -> None:
        state.change(
            costs=presets.with_miss_ratio(
                state.settings().costs, study.dataset.classes, study.dataset.case, steps[step]
            )
        )

    st.select_slider(
        "False alarms that one missed case is worth",
        sorted(steps, key=steps.__getitem__),
        **state.bound("miss_ratio", ratio, commit),
    )


def _presets(dataset: Dataset) -> None:
    def fill(matrix: np.ndarray) -> None:
        _take_matrix(presets.with_matrix(Costs(), dataset.classes, matrix))

    counts, grades = dataset.class_counts, mildest_first(dataset)
    order = " < ".join(dataset.classes[index] for index in grades)
    severity = f"Taking {order}, each step too mild costs {presets.UNDERRATING} and each step too severe costs 1."
    with st.popover("Presets", type="tertiary"), st.container(gap="xxsmall", width=300):
        for label, preset, meaning in (
            ("All mistakes equal", presets.equal_costs(counts), "Every wrong decision costs 1."),
            (
                "Rarer is costlier",
                presets.rarer_is_costlier(counts),
                "A class ten times as rare costs ten times as much.",
            ),
            ("Ordered severity", presets.ordered_severity(grades), severity),
        ):
            st.button(label, on_click=fill, args=[preset], width="stretch")
            st.caption(safe(meaning))
        st.button("Reset", on_click=_reset, args=[dataset], width="stretch")
        st.caption("Back to the costs that this table was opened with.")


def _reset(dataset: Dataset) -> None:
    opened = state.current().opened_with
    fits = opened.outcome.column == dataset.response.column
    try:
        typed_costs(opened.costs, dataset.classes)
    except InputError:
        fits = False
    _take_matrix(opened.costs if fits else Costs())


def _more() -> None:
    def restate(benefits: bool) -> None:
        state.change(costs=presets.restated(state.settings().costs, benefits))

    with st.popover("Options", type="tertiary"):
        st.toggle(
            "The numbers are benefits",
            help="Give what each decision gains, right ones too, in place of what each mistake costs.",
            **state.bound("benefits", state.settings().costs.benefits, restate),
        )
        upload_box(
            "Load a cost file",
            "cost-file",
            _load,
            megabytes=1,
            help="A table with the classes as its header and as its first column: rows true, columns decided.",
        )


def _load(file: UploadedFile) -> None:
    with refusable("cost file", before=f"“{file.name}” was not loaded. "):
        loaded = Costs.of(read_costs(file), benefits=state.settings().costs.benefits)
        typed_costs(loaded, state.dataset().classes)
        _take_matrix(loaded)
