"""Choose the outcome, the class to catch, and where to split an outcome that is a measurement."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from costfs_core._base import InputError, label_text
from costfs_core.data import ContinuousOutcomeError, Response, build_dataset, build_response, likely_outcomes
from costfs_core.reading import parse_number
from costfs_core.settings import Outcome
from pages.runtime import state
from pages.widgets.layout import LONGEST_MENU
from pages.widgets.refusals import refusable, show_refusal
from pages.widgets.text import safe, show_error

WIDTH = 190


def choose_outcome() -> None:
    """Draw the menus into the caller's container. If the outcome is unusable, `state.dataset` says why."""
    table, outcome = state.source().table, state.settings().outcome
    # A wide table offers its likely outcomes and takes any name.
    likely = state.of_table("likely outcomes", likely_outcomes, LONGEST_MENU)
    names = list(dict.fromkeys(filter(None, [*likely, outcome.column])))
    st.selectbox(
        "Outcome",
        names,
        index=0 if outcome.column else None,
        accept_new_options=len(likely) < table.shape[1],
        placeholder="Choose a column",
        width=WIDTH,
        **state.bound("outcome", outcome.column, take_column),
    )
    response = _present_response()
    if outcome.split_at is not None or (response and response.is_numeric):
        at = "" if outcome.split_at is None else label_text(outcome.split_at)
        st.text_input("Split at", placeholder="Not split", width=WIDTH // 2, **state.bound("split", at, _take_split))
    if response and not response.is_numeric:
        st.selectbox(
            "Class to catch",
            response.classes,
            width=WIDTH,
            help="A row of this class is a case. Deciding it wrongly is a false alarm.",
            **state.bound("case", response.classes[response.case], _take_case),
        )
    follow_up = response and response.follow_up
    if follow_up or outcome.horizon is not None:
        horizon = label_text(follow_up.horizon if follow_up else outcome.horizon)
        meaning = "The outcome is the event by this follow-up time. The Data page has the curve to choose it by."
        st.text_input("Horizon", width=WIDTH // 2, help=meaning, **state.bound("horizon", horizon, _take_horizon))
    show_refusal("split")


def _present_response() -> Response | None:
    """The dataset's, which also knows the follow-up; or else as much as the outcome alone gives."""
    with suppress(InputError):
        return state.dataset().response
    with suppress(InputError):
        return state.of_table("response", build_response, state.settings().outcome, state.settings().columns)
    return None


def show_outcome_error(error: InputError) -> None:
    """Show why no dataset can be built, with the remedy as a button where there is one."""
    if state.settings().outcome.column is None:
        st.info("Choose the outcome: the column that you want to explain.", icon=":material/arrow_upward:")
        return
    show_error(error)
    if isinstance(error, ContinuousOutcomeError):
        offer_split(error.middle)


def offer_split(middle: float) -> None:
    st.button(safe(f"Split at {label_text(middle)}"), icon=":material/call_split:", on_click=_split, args=[middle])


def take_column(column: str | None) -> None:
    analysis = state.current()
    if before := analysis.settings.outcome.column:
        analysis.other_outcomes[before] = analysis.settings.outcome
    columns = analysis.settings.columns
    state.change(
        outcome=analysis.other_outcomes.get(column or "", Outcome(column=column)),
        columns=replace(columns, known=tuple(name for name in columns.known if name != column)),
    )


def take_time(column: str | bool) -> None:
    """Raises InputError, and changes nothing, if the column cannot be follow-up time."""
    settings = state.settings()
    outcome = replace(settings.outcome, time=column, horizon=None)
    if column:
        build_dataset(state.source().table, outcome, settings.columns)
    state.change_follow_up(outcome)


@refusable("split")
def _take_horizon(text: str) -> None:
    state.change_follow_up(replace(state.settings().outcome, horizon=parse_number(text) if text.strip() else None))


def _take_case(case: str) -> None:
    state.change(outcome=replace(state.settings().outcome, case=case))


@refusable("split")
def _take_split(text: str) -> None:
    _split(parse_number(text) if text.strip() else None)


def _split(at: float | None) -> None:
    state.change(outcome=Outcome(column=state.settings().outcome.column, split_at=at))
