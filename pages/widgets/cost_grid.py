"""A cost matrix to type or paste into.

Its cells are text, read by the product's own number parser: in a number cell, a pasted 2,5 would become 25.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import nan
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from costfs_core._base import InputError
from costfs_core.costs import labelled_cells, typed_costs, with_matrix
from costfs_core.reading import parse_number
from costfs_core.settings import Costs
from pages.runtime.edits import watched
from pages.widgets.text import safe

ROOM = 420  # pixels that the grid can count on
ICON = 24  # pixels that the pencil takes in a heading


@dataclass
class _Draft:
    """What the user has typed, usable or not. It outlives the widget, which is lost with its page."""

    classes: tuple[str, ...]
    costs: Costs  # the text as numbers; NaN where it is none, so that no page can compute from it
    text: list[list[str]]
    start: list[list[str]]  # what the widget was given; it reports its edits against this
    version: int

    def shows(self, costs: Costs, classes: Sequence[str]) -> bool:
        own = replace(self.costs, prevalence=costs.prevalence)
        return (own, self.classes) == (costs, tuple(classes))


def cost_grid(costs: Costs, classes: Sequence[str], name: str, commit: Callable[[Costs], None]) -> None:
    """Show `costs`, and hand each edit to `commit`. Raises InputError, once drawn, if a cell is not a number."""
    draft = st.session_state.get(f"{name}-draft")
    if not (draft and draft.shows(costs, classes)):
        text = [[_written(cost) for cost in row] for row in typed_costs(costs, classes)]
        # A widget's edits outlive new input, so costs that came from elsewhere need a new widget.
        version = draft.version + 1 if draft else 0
        draft = st.session_state[f"{name}-draft"] = _Draft(tuple(classes), costs, text, text, version)
    key = f"{name}-{draft.version}"
    if key not in st.session_state:
        draft.start = draft.text

    def take_edits(edits: dict[str, Any]) -> None:
        text = [list(row) for row in draft.start]
        for row, cells in edits["edited_rows"].items():
            for column, typed in cells.items():
                text[int(row)][int(column)] = (typed or "").strip()
        draft.text = text
        draft.costs = with_matrix(costs, classes, np.array([[_number(cell) for cell in row] for row in text]))
        commit(draft.costs)

    with st.container(key="cost_grid", gap="xxsmall"):
        needed = sum(width + 2 for _, width in _headings(classes))  # to show without scrolling
        st.html(f"<style>:root {{ --grid-width: {needed}px; }}</style>")
        _editor(draft, watched(name, key, take_edits))
        if reread := {cell: _number(cell) for row in draft.text for cell in row if _was_interpreted(cell)}:
            st.caption(
                safe("Read " + "; ".join(f"“{cell}” as {_written(cost)}" for cell, cost in reread.items()) + ".")
            )
    require_numbers(costs, classes, name)


def require_numbers(costs: Costs, classes: Sequence[str], name: str) -> None:
    """Raise an InputError that quotes the cell, if these costs were typed into this grid and one is no number."""
    draft = st.session_state.get(f"{name}-draft")
    if draft and draft.shows(costs, classes) and np.isnan(draft.costs.cells).any():
        cells = [[cell if np.isnan(_number(cell)) else _number(cell) for cell in row] for row in draft.text]
        labelled_cells(pd.DataFrame(cells, index=list(classes), columns=list(classes)))


def _editor(draft: _Draft, widget: dict[str, Any]) -> None:
    # Columns go by position: Streamlit turns names into strings, and refuses two that are then alike.
    table = pd.DataFrame(draft.start, columns=[str(index) for index in range(len(draft.classes))], dtype="str")
    table.insert(0, "really", [f"Really {label}" for label in draft.classes])
    columns = {
        name: st.column_config.TextColumn(heading, width=width, disabled=name == "really", pinned=name == "really")
        for name, (heading, width) in zip(table.columns, _headings(draft.classes), strict=True)
    }
    st.data_editor(
        table,
        hide_index=True,
        column_config=columns,
        placeholder="",
        alt="The cost of each decision, for each true class",
        **widget,
    )


def _headings(classes: Sequence[str]) -> list[tuple[str, int]]:
    """Each column's heading and width. Where “We decide” does not fit into every heading, it stands in the corner."""
    first = max(_width(f"Really {label}") for label in classes)
    full = [(f"We decide {label}", ICON + _width(f"We decide {label}")) for label in classes]
    if first + sum(width for _, width in full) <= ROOM:
        return [("", first), *full]
    return [("We decide →", max(first, 90)), *((label, ICON + _width(label)) for label in classes)]


def _width(text: str) -> int:
    return min(max(36, round(16 + 6.1 * len(text) + 1.3 * sum(map(str.isupper, text)))), ROOM // 2)


def _number(text: str) -> float:
    try:
        number = parse_number(text)
    except InputError:
        return nan
    return number if np.isfinite(number) else nan


def _written(cost: float) -> str:
    return np.format_float_positional(cost + 0.0, trim="-")


def _was_interpreted(text: str) -> bool:
    return not text.removeprefix("-").replace(".", "", 1).isdecimal() and not np.isnan(_number(text))
