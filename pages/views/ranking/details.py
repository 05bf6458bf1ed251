"""What opens on request below the bars."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from costfs_core._base import InputError, listed
from costfs_core.charts import (
    agreement_chart,
    distribution_chart,
    partner_chart,
    ranking_chart,
    shuffles_chart,
    stability_chart,
)
from costfs_core.diagnostics import ALIKE, agreement, agreement_sentence, explain, near_duplicates
from costfs_core.findings import NO_VERDICT, SEPARATE_RISKS
from costfs_core.measures import MEASURES
from costfs_core.settings import StabilityPlan
from pages.runtime import state
from pages.views.ranking.adjusted import show_adjusted
from pages.widgets.charts import show_chart
from pages.widgets.downloads import table_downloads
from pages.widgets.layout import LONGEST_MENU
from pages.widgets.progress import progress
from pages.widgets.text import safe, show_error

Rankings = Mapping[str, pd.DataFrame]


def choose_detail(rankings: Rankings) -> None:
    offered = [name for name in _DETAILS if name != "agreement" or len(rankings) > 1]
    if state.current().view.get("detail") not in offered:
        state.current().view.pop("detail", None)
    st.pills("Look closer", offered, format_func=lambda name: _DETAILS[name][0], **state.viewed("detail", None))


def show_detail(rankings: Rankings, top: int) -> None:
    if name := state.current().view.get("detail"):
        with st.container(border=True, key=f"detail-{name}"):
            _DETAILS[name][1](rankings, top)
    if (clicked := state.current().view.pop("clicked", None)) and clicked[0] in rankings:
        measure, feature = clicked
        st.dialog(safe(f"{feature} · {MEASURES[measure].label}"), width="large")(_explanation)(
            rankings, measure, feature
        )


def _why(rankings: Rankings, top: int) -> None:
    with st.container(horizontal=True):
        measure = _choose_measure(rankings)
        features = rankings[measure].feature
        feature = _choose("Column", "feature", features.head(LONGEST_MENU).tolist(), more=len(features) > LONGEST_MENU)
    _explanation(rankings, measure, feature)


def _explanation(rankings: Rankings, measure: str, feature: str) -> None:
    rows = rankings[measure][rankings[measure].feature == feature]
    if state.dataset().design.dependent:
        st.warning(f"{NO_VERDICT.capitalize()} What follows may be chance.", icon=":material/warning:")
    try:
        if rows.empty:
            raise InputError(f"“{feature}” is not among the ranked columns.")
        if MEASURES[measure].family.adjusts or pd.notna(rows.iloc[0].get("explained_by")):
            show_adjusted(rows.iloc[0])
        else:
            _show_why(measure, feature)
    except InputError as error:
        show_error(error)


def _show_why(measure: str, feature: str) -> None:
    kept, settings = state.kept_study(), state.settings()
    with progress() as report:
        why = kept("explanation", explain, feature, measure, settings.costs, settings.baseline, progress=report)
    if why.lost:
        st.markdown(safe(why.lost_sentence))
    if why.partner:
        st.markdown(safe(why.partner_sentence))
        with st.container(width=620):
            show_chart(partner_chart(why), why.partner_sentence)
    values, chance = st.columns([3, 2], gap="medium")
    with values:
        show_chart(distribution_chart(why), why.rule_sentence)
        st.markdown(safe(f"{why.rule_sentence} {why.blanks_sentence}"))
    with chance:
        show_chart(shuffles_chart(why), why.shuffles_sentence)
        st.markdown(safe(why.shuffles_sentence))


def _firmness(rankings: Rankings, top: int) -> None:
    study, saved = state.study(), state.settings().stability
    if saved:
        state.current().view.setdefault("measure", saved.measure)
    with st.container(horizontal=True):
        measure = _choose_measure(rankings)
        usual = saved.top if saved else min(StabilityPlan.top, max(1, len(study.ranked.features) // 2))
        places = st.number_input("Top places", min_value=1, step=1, width=130, **state.viewed("places", usual))
    plan = StabilityPlan(measure=measure, top=places)
    with progress() as report:
        result = state.result("stability", report, stability=plan)
    state.change(stability=plan)  # only now, so that the report does not repeat work that was given up
    st.markdown(safe(result.sentence))
    show_chart(stability_chart(rankings[measure], result, top, shuffles=study.parameters.shuffles), result.sentence)
    st.caption(
        "Each sample is ranked by score alone. The dot is a column's middle rank, and "
        "a long line means that other patients could easily have given another order. A firm rank does not put "
        "a column above noise: some column has to fill each place."
    )


def _duplicates(rankings: Rankings, top: int) -> None:
    study, measure = state.study(), _choose_measure(rankings)
    ranking = rankings[measure].head(top)
    shown = tuple(ranking.feature)
    with progress() as report:
        groups = state.kept_study()("near duplicates", near_duplicates, shown, progress=report)
    if not groups:
        st.markdown(f"No two of these {len(shown)} columns say nearly the same.")
    else:
        st.markdown("These columns say nearly the same, so read each group as one finding.")
        lines = (f"- **Group {number}:** {safe(listed(group, top))}" for number, group in enumerate(groups, 1))
        st.markdown("\n".join(lines))
        chart = ranking_chart(ranking, top, shuffles=study.parameters.shuffles, groups=groups)
        show_chart(chart, "The bars again, with near-duplicates side by side")
    st.caption(f"Nearly the same means a Spearman correlation or Cramér's V of {ALIKE} or more, of either sign.")


def _agreement(rankings: Rankings, top: int) -> None:
    ranking = pd.concat(rankings.values(), ignore_index=True)
    sentence = agreement_sentence(ranking)
    st.markdown(safe(sentence))
    with st.container(width=200 + 190 * len(rankings)):
        show_chart(agreement_chart(agreement(ranking)), sentence)
    st.caption(safe(f"Each cell holds a column's rank. {SEPARATE_RISKS}"))


def _table(rankings: Rankings, top: int) -> None:
    ranking = pd.concat(rankings.values(), ignore_index=True)
    numbers = {"score": "Score", "r_max": "R_max", "p_value": "Family-wise p", "standard_error": "Standard error"}
    numbers["alone"] = "Score alone"
    columns: dict[str, Any] = {
        name: st.column_config.NumberColumn(head, format="%.4g") for name, head in numbers.items()
    }
    columns |= {"measure": "Measure", "feature": "Column", "rank": "Rank", "above_noise": "Above noise", "cut": "Cut"}
    columns |= {"partner": "Partner", "direction": "Direction", "explained_by": "Explained by"}
    shown = ranking.assign(measure=ranking.measure.map({name: MEASURES[name].label for name in rankings}))
    st.dataframe(shown, hide_index=True, column_config=columns, placeholder="", alt="Every column's score and verdict")
    table_downloads("ranking", ranking)


def _choose_measure(rankings: Rankings) -> str:
    if len(rankings) == 1:
        return next(iter(rankings))
    return _choose("Measure", "measure", list(rankings), lambda name: MEASURES[name].label)


def _choose(
    label: str, name: str, options: Sequence[str], shown: Callable[[str], str] = str, more: bool = False
) -> str:
    """With `more`, a name that is not among the `options` can be typed."""
    view = state.current().view
    if not more and view.get(name) not in options:
        view.pop(name, None)
    chosen = state.viewed(name, options[0])
    return st.selectbox(label, options, format_func=shown, accept_new_options=more, width=300, **chosen) or options[0]


_DETAILS = {
    "why": ("Why this bar?", _why),
    "firm": ("How firm is the order?", _firmness),
    "duplicates": ("Near-duplicates", _duplicates),
    "agreement": ("Do the measures agree?", _agreement),
    "table": ("All the numbers", _table),
}
