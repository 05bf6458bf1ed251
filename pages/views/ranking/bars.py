"""The finding in a sentence, and each chosen measure's bars."""

from typing import Any

import pandas as pd
import streamlit as st

from costfs_core._base import InputError
from costfs_core.charts import PICKED, bar_spec, bar_table
from costfs_core.findings import finding, measure_notes
from costfs_core.measures import MEASURES
from costfs_core.study import Study
from pages.runtime import state
from pages.runtime.edits import watched
from pages.runtime.startup import wait_until_warm
from pages.views.ranking.picker import two_line_label
from pages.widgets.progress import progress
from pages.widgets.text import safe, show_error

ACROSS = 2


def ranked_bars(top: int) -> dict[str, pd.DataFrame]:
    """Rank by each chosen measure and draw it, the quick ones first. Returns the rankings in the order chosen."""
    study, settings = state.study(), state.settings()
    names = state.measures()
    # Containers keep the last chart until its data are swapped, where st.empty would blink on every edit.
    sentence = st.container(key="finding")
    with st.container(key="bars"):
        rows = [st.columns(min(ACROSS, len(names)), gap="medium") for _ in names[::ACROSS]]
    places = {}
    for name, column in zip(names, (column for row in rows for column in row), strict=False):
        places[name] = column.container(gap="xxsmall")
        title = two_line_label(MEASURES[name], study.dataset)
        places[name].container(key=f"measure-title-{name}").markdown(title)

    rankings = {}
    for name in sorted(names, key=lambda name: MEASURES[name].family.compares_rows):
        with places[name]:
            try:
                ranking = rankings[name] = _rank(name)
            except InputError as error:  # one measure's refusal leaves the others
                show_error(error)
                continue
            if name == names[0]:
                sentence.markdown(safe(finding(study, ranking, settings.costs, len(names) > 1)))
            _draw(name, bar_table(ranking, top, settings.parameters.shuffles))
            if remarks := measure_notes(study, ranking, settings.costs):
                st.caption(safe(" ".join(remarks)))
    return {name: rankings[name] for name in names if name in rankings}


def _rank(measure: str) -> pd.DataFrame:
    kept, settings = state.kept_study(), state.settings()
    with progress() as report:
        wait_until_warm(report)
        return kept(f"rank {measure}", Study.rank, [measure], settings.costs, settings.baseline, progress=report)


def _draw(measure: str, bars: pd.DataFrame) -> None:
    view = state.current().view
    clicks = f"clicks on {measure}"
    key = state.key(f"bars-{measure}-{view.get(clicks, 0)}")

    def take_click(event: dict[str, Any]) -> None:
        if points := event["selection"].get(PICKED):
            view["clicked"] = measure, points[0]["name"]
            view[clicks] = view.get(clicks, 0) + 1  # a new chart forgets its selection, so the bar can be clicked again

    on_click = watched(f"bars-{measure}", key, take_click)["on_change"]
    # An alt that changed with the costs would rebuild the whole chart.
    alt = f"Ranked bars beside R_max: {MEASURES[measure].label}"
    st.vega_lite_chart(bars, bar_spec(bars), width="stretch", alt=alt, key=key, on_select=on_click)
