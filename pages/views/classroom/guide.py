"""Every measure in the registry: its formula, a plain sentence, and when to use it."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from costfs_core.measures import MEASURES, Measure
from pages.widgets.text import safe

NOTATION = r"""
There are $n$ rows and $c$ classes with shares $p$. $C_{ij}$ is the cost of deciding $j$ when the truth is $i$.
Logarithms are base 2, and a higher score is better.

| Symbol | Meaning |
|---|---|
| $\varepsilon_i$, $\alpha_i$ | The expected and the plain average cost of a mistake on class $i$ |
| $p'$, $\bar p$ | Class shares in proportion to $p_i \varepsilon_i$, and to $\alpha_i$ |
| $w_i$ | The weight of a row of class $i$: $p'_i / p_i$ |
| $s_v$, $q_k$ | The share of rows in branch $v$ of a split, and the share of class $k$ within a branch |
| $m_k$, $m$ | A branch's rows of class $k$, and all its rows |
| $T_{ij}$ | How much the column differs, on average, between a row of class $i$ and its neighbours of class $j$ |
"""


def show(bar: DeltaGenerator) -> None:
    st.subheader("A guide to the measures", anchor=False)
    with st.expander("Notation"):
        st.markdown(NOTATION)
    for family in dict.fromkeys(measure.family for measure in MEASURES.values()):
        st.markdown(f"#### {safe(family.title)}", anchors=False)
        for measure in MEASURES.values():
            if measure.family is family:
                _entry(measure)


def _entry(measure: Measure) -> None:
    with st.container(border=True, gap="xsmall"):
        st.markdown(
            f"**{safe(measure.label)}** · {safe(measure.paper_label)} · `{measure.name}`  \n{safe(measure.help)}"
        )
        st.latex(measure.definition, width="content")
        advice = [f"**When to use it:** {safe(measure.use_when)}", f"**When not:** {safe(measure.avoid_when)}"]
        cautions = dict.fromkeys(filter(None, (measure.two_class_caution, measure.many_class_caution)))
        st.markdown("  \n".join(advice + [f"**Mind:** {safe(caution)}" for caution in cautions]))
        sight = "Sees columns in combination." if measure.sees_interactions else "Sees one column at a time."
        st.caption(f"{_response_to_costs(measure)} {sight}")


def _response_to_costs(measure: Measure) -> str:
    if measure.costs_matter_from is None:
        return "Ignores costs."
    return (
        "Follows costs." if measure.responds_to_costs(2) else f"Follows costs from {measure.costs_matter_from} classes."
    )
