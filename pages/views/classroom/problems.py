"""Paper 1's twelve problems, at any size, class shares and costs."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from costfs_core.classroom import describe, explore, study_of
from costfs_core.costs import cost_table
from costfs_core.examples import OUTCOME, PAPER_ROWS, PROBLEMS, Problem, make_problem
from costfs_core.measures import MEASURES
from costfs_core.reading import read_source
from costfs_core.saving import csv_bytes
from costfs_core.settings import DEFAULT_MEASURES, Costs, Outcome, Parameters, Settings
from costfs_core.study import Study
from pages.runtime import state
from pages.views.classroom.shared import in_address, menu, remembered, seed_input, show_answer
from pages.widgets.cost_grid import cost_grid
from pages.widgets.downloads import download
from pages.widgets.layout import page_file
from pages.widgets.progress import progress
from pages.widgets.text import safe

ROWS = (100, 200, 500, 1000, 2000, 5000)


def show(bar: DeltaGenerator) -> None:
    problem = PROBLEMS[menu(bar, "Problem", PROBLEMS, "name", first="C2i")]
    with st.container(horizontal=True, gap="medium"):
        left, right = st.container(key="problem-choices"), st.container(key="problem-costs")
    with left:
        st.subheader(safe(describe(problem)), anchor=False)
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            rows = st.select_slider("Rows", ROWS, PAPER_ROWS, width=170, **in_address("n"))
            seed = seed_input()
        with st.container(horizontal=True, gap="xsmall"):
            shares, measures = _shares(problem), _measures()
        if round(sum(shares)) != 100:
            st.caption(f"The class shares add up to {sum(shares):g}%, so they are rescaled to 100%.")
    with right:
        costs = _costs(problem)
    table, study = _drawn(problem.name, rows, seed, shares)
    with progress() as report:
        answer = explore(study, measures, costs, report)
    settings = Settings(outcome=Outcome(column=OUTCOME), costs=costs, measures=tuple(measures))
    with right:
        _take_away(f"{problem.name}-seed-{seed}", table, settings, problem)
    show_answer(answer, abreast=3)
    st.caption(
        "Here R\\_max is the paper's: the best of the five random attributes. Ranking shuffles the data instead."
    )


def _shares(problem: Problem) -> tuple[float, ...]:
    return tuple(
        st.number_input(
            f"{label} (%)",
            0.1,
            100.0,
            step=1.0,
            format="%g",
            width=70,
            **remembered(f"share-{problem.name}-{label}", round(100 * share, 1)),
        )
        for label, share in zip(problem.classes, problem.shares, strict=True)
    )


def _measures() -> list[str]:
    return st.multiselect(
        "Measures",
        list(MEASURES),
        format_func=lambda measure: MEASURES[measure].paper_label,
        width=320,
        **remembered("problem-measures", list(DEFAULT_MEASURES)),
    )


def _costs(problem: Problem) -> Costs:
    """The user's edit of the paper's matrix, which problems with the same classes share."""
    name, papers = f"problem-costs-{problem.class_count}", Costs.of(problem.costs)
    chosen = state.lasting("classroom")
    costs, commit = chosen.get(name, papers), partial(chosen.__setitem__, name)
    grid = st.container()
    if costs != papers:
        st.button("Back to the paper's costs", on_click=commit, args=[papers])
    with grid:
        cost_grid(costs, problem.classes, f"{name}-grid", commit)
    return costs


def _drawn(name: str, rows: int, seed: int, shares: tuple[float, ...]) -> tuple[pd.DataFrame, Study]:
    """The sample, kept so that an edit of costs needs no new neighbour search."""
    asked = (name, rows, seed, shares)
    if st.session_state.get("problem-sample", [None])[0] != asked:
        table, _ = make_problem(name, rows, seed, shares=shares)
        st.session_state["problem-sample"] = asked, table, study_of(table, Parameters())
    return st.session_state["problem-sample"][1:]


def _take_away(stem: str, table: pd.DataFrame, settings: Settings, problem: Problem) -> None:
    data = csv_bytes(table)
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Open in Ranking", icon=":material/sort:"):
            state.put_aside()
            state.open_source(read_source(data, name=f"{stem}.csv"), data, settings, is_made_up=True)
            st.switch_page(page_file("ranking"))
        download("Table", stem, "csv", data)
        download("Costs", f"{stem}-costs", "csv", csv_bytes(cost_table(settings.costs, problem.classes)))
    for own in state.own_tables()[:1]:
        st.caption(safe(f"In Ranking it takes the place of “{own.source.name}”, which the Data page can bring back."))
