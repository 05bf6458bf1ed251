"""The finding in a sentence, and each chosen measure's bars."""

from functools import partial

import pandas as pd
import streamlit as st

from costfs_core.charts.ranking import PICKED, bar_spec, bar_table
from costfs_core.findings import finding, measure_notes
from costfs_core.measures.registry import MEASURES
from costfs_core.messages import InputError
from pages.widgets import state
from pages.widgets.picker import two_line_label
from pages.widgets.progress import progress
from pages.widgets.startup import wait_until_warm
from pages.widgets.text import safe, show_error

ACROSS = 2


def ranked_bars(top: int) -> dict[str, pd.DataFrame]:
    """Rank by each chosen measure and draw it, the quick ones first. Returns the rankings in the order chosen."""
    study, settings = state.study(), state.settings()
    names = settings.measures
    # Every place is claimed before any work, so that no bars of earlier costs stay up beside new ones.
    sentence = st.container(key="finding").empty()
    with st.container(key="bars"):
        rows = [st.columns(min(ACROSS, len(names)), gap="medium") for _ in names[::ACROSS]]
    places, notes = {}, {}
    for name, column in zip(names, (column for row in rows for column in row), strict=False):
        with column, st.container(gap="xxsmall"):
            title = two_line_label(MEASURES[name], len(study.dataset.classes))
            st.container(key=f"measure-title-{name}").markdown(title)
            places[name], notes[name] = st.empty(), st.empty()

    rankings = {}
    for name in sorted(names, key=lambda name: MEASURES[name].sees_interactions):
        try:
            with progress(places[name]) as report:
                wait_until_warm(name, report)
                rank = partial(study.rank, [name], settings.costs, settings.baseline, progress=report)
                ranking = state.remember(f"rank {name}", rank, uses=("parameters", "costs", "baseline"))
        except InputError as error:  # one measure's refusal leaves the others
            with places[name]:
                show_error(error)
            continue
        rankings[name] = ranking
        said = finding(study, ranking, settings.costs)
        if name == names[0]:
            sentence.markdown(safe(said))
        with places[name]:
            _draw(name, bar_table(ranking, top, settings.parameters.shuffles), said)
        if remarks := measure_notes(study, ranking, settings.costs):
            notes[name].caption(safe(" ".join(remarks)))
    return {name: rankings[name] for name in names if name in rankings}


def _draw(measure: str, bars: pd.DataFrame, alt: str) -> None:
    view = state.current().view
    clicks = f"clicks on {measure}"
    key = state.key(f"bars-{measure}-{view.get(clicks, 0)}")

    def take_click() -> None:
        if points := st.session_state[key]["selection"].get(PICKED):
            view["clicked"] = measure, points[0]["feature"]
            view[clicks] = view.get(clicks, 0) + 1  # a new chart forgets its selection, so the bar can be clicked again

    st.vega_lite_chart(bars, bar_spec(bars), width="stretch", alt=alt, key=key, on_select=take_click)
