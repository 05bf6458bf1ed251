"""How well a rule decides: on held-out patients, and on a second cohort."""

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from costfs_core._base import InputError, Notice
from costfs_core.analyses import RULES, evaluation_of, is_offered
from costfs_core.charts import evidence_charts
from costfs_core.panel import Evidence, Panel, table_wording, wording
from costfs_core.reading import read_source
from pages.runtime import state
from pages.runtime.server import current_mode
from pages.views.panel.shared import built, show_table, show_verdict
from pages.widgets.charts import show_chart
from pages.widgets.refusals import refusable, show_refusal
from pages.widgets.text import safe, show_error, show_notices
from pages.widgets.uploads import upload_box


def show_evidence(panel: Panel) -> None:
    if rule := _offered(_choose_rule(panel), panel):
        _show_figures(rule, {"Held out": rule.evidence})


def show_cohort(panel: Panel) -> None:
    view, mode = state.current().view, current_mode()
    if not (cohort := view.get(state.SECOND_COHORT)):
        upload_box(
            "Open a table of other patients, with the panel's columns and the outcome. Nothing is refitted.",
            "cohort",
            _open,
            megabytes=mode.limits.megabytes,
        )
        show_refusal("cohort")
        st.caption(safe(mode.where_files_go))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        name = _choose_rule(panel)
        st.button(
            safe(f"Close “{cohort.name}”"), icon=":material/close:", on_click=view.pop, args=[state.SECOND_COHORT, None]
        )
    if not (rule := _offered(name, panel)):
        return
    try:
        found = evaluation_of(name, rule, state.kept_study(), cohort)
    except InputError as error:
        show_error(error)
        return
    show_notices(notice for notice in found.notices if notice.caution)
    show_verdict(found.verdict, safe(" ".join(wording.cohort_findings(rule, found))))
    _show_figures(rule, {"Second cohort": found, "Held out": rule.evidence})
    said: dict[Notice, None] = dict.fromkeys([*cohort.notices, *(each for each in found.notices if not each.caution)])
    show_notices(said)


def _open(file: UploadedFile) -> None:
    with refusable("cohort", before=f"“{file.name}” could not be read. "):
        state.current().view[state.SECOND_COHORT] = read_source(file, limits=current_mode().limits)


def _choose_rule(panel: Panel) -> str:
    possible = {"panel": True, "two_stages": panel.priced, "card": len(panel.rule.classes) == 2}
    names, name = [name for name in RULES if possible[name]], "panel"
    if len(names) > 1:
        name = st.radio(
            "Which rule",
            names,
            format_func=RULES.__getitem__,
            horizontal=True,
            label_visibility="collapsed",
            width="stretch",
            **state.viewed(f"rule of {len(names)} to {names[-1]}", name),
        )
    return name


def _offered(name: str, panel: Panel) -> Panel | None:
    rule = built(name)
    if is_offered(name, rule, panel):
        return rule
    why = (
        wording.stages_sentence(rule, panel)
        if name == "two_stages"
        else "There is no rule to judge: none clearly helps."
    )
    st.info(safe(why))
    return None


def _show_figures(rule: Panel, compared: dict[str, Evidence]) -> None:
    """The counts and curves are those of the first."""
    evidence = next(iter(compared.values()))
    st.caption(safe(wording.reading_guide(rule)))
    show_table(table_wording.figures_table(compared))
    show_table(table_wording.counts_table(evidence))
    with st.container(horizontal=True, gap="medium"):
        for number, (title, draw, guide) in enumerate(evidence_charts(evidence, rule.rule.classes[rule.rule.case])):
            with st.container(key=f"curve-{number}", gap="xxsmall"):
                st.markdown(f"**{title}**")
                show_chart(draw(), alt=title)
                st.caption(safe(guide))
