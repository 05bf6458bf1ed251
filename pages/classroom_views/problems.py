"""Paper 1's twelve problems, at any size, class shares and costs."""

from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from costfs_core.classroom.explorer import describe, explore
from costfs_core.classroom.sample import study_of
from costfs_core.costs import cost_frame
from costfs_core.export import csv_bytes
from costfs_core.measures.registry import MEASURES
from costfs_core.problems import OUTCOME, PAPER_ROWS, PROBLEMS, Problem, make_problem
from costfs_core.reading import read_source
from costfs_core.settings import DEFAULT_MEASURES, Costs, Outcome, Parameters, Settings
from costfs_core.study import Study
from pages.classroom_views.shared import in_address, seed_input, show_answer
from pages.widgets import state
from pages.widgets.cost_grid import cost_grid
from pages.widgets.downloads import download
from pages.widgets.progress import progress
from pages.widgets.text import safe

ROWS = (100, 200, 500, 1000, 2000, 5000)


def show(bar: DeltaGenerator) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        name = st.selectbox("Problem", list(PROBLEMS), index=1, width=110, **in_address("name"))
        rows = st.select_slider("Rows", ROWS, PAPER_ROWS, width=210, **in_address("n"))
        with st.container(horizontal=True, vertical_alignment="bottom", width="content"):
            seed = seed_input()
    problem = PROBLEMS[name]
    st.subheader(safe(describe(problem)), anchor=False)
    left, right = st.columns(2)
    with left:
        shares = _shares(problem)
        measures = st.multiselect(
            "Measures",
            list(MEASURES),
            DEFAULT_MEASURES,
            format_func=lambda measure: MEASURES[measure].paper_label,
            key="problem-measures",
            persist_state="session",
        )
    with right:
        costs = _costs(problem)
    table, study = _drawn(name, rows, seed, shares)
    with progress() as report:
        answer = explore(study, measures, costs, report)
    settings = Settings(outcome=Outcome(column=OUTCOME), costs=costs, measures=tuple(measures))
    _take_away(f"{name}-seed-{seed}", table, settings, problem)
    show_answer(answer, abreast=3)


def _shares(problem: Problem) -> tuple[float, ...]:
    with st.container(horizontal=True, gap="xsmall"):
        typed = tuple(
            st.number_input(
                f"{label} (%)",
                0.1,
                100.0,
                round(100 * share, 1),
                step=1.0,
                format="%g",
                width=75,
                key=f"share-{problem.name}-{label}",
                persist_state="session",
            )
            for label, share in zip(problem.classes, problem.shares, strict=True)
        )
    if round(sum(typed)) != 100:
        st.caption(f"These class shares add up to {sum(typed):g}%, so they are rescaled to 100%.")
    return typed


def _costs(problem: Problem) -> Costs:
    """The user's edit of the paper's matrix, which problems with the same classes share."""
    name, papers = f"problem-costs-{problem.class_count}", Costs.of(problem.costs)
    costs = st.session_state.get(name, papers)
    commit = partial(st.session_state.__setitem__, name)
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
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Open in Ranking", icon=":material/sort:"):
            state.open_source(read_source(data, name=f"{stem}.csv"), data, settings)
            st.switch_page("pages/ranking.py")
        download("Table", stem, "csv", data)
        matrix = cost_frame(settings.costs, problem.classes).reset_index(names="really")
        download("Costs", f"{stem}-costs", "csv", csv_bytes(matrix))
        st.caption("In Ranking it takes the place of the table that is open now.", width="content")
