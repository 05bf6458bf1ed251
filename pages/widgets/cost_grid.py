"""A cost matrix to type or paste into."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
import streamlit as st

from costfs_core._base import InputError
from costfs_core.costs import typed_costs, with_matrix
from costfs_core.reading import parse_number, read_costs
from costfs_core.settings import Costs
from pages.runtime import state
from pages.widgets.input_grid import GridColumn, input_grid
from pages.widgets.pasting import Cells
from pages.widgets.text import safe

LABEL_WIDTH, CELL_WIDTH = 130, 85  # pixels that the grid would like
_PLAIN = re.compile(r"-?[0-9]{0,15}\.?[0-9]{1,15}")
_DECIMAL_COMMA = re.compile(r"\b0,|,\d\d?$")


@dataclass
class _Draft:
    """What the user has typed, usable or not. It outlives the grid, which is lost with its page."""

    costs: Costs  # the text as numbers; NaN where it is none, so that no page can compute from it
    text: Cells

    def shows(self, costs: Costs, classes: Sequence[str]) -> bool:
        own = replace(self.costs, prevalence=costs.prevalence)
        return own == costs and list(self.text) == list(product(classes, classes))


def cost_grid(costs: Costs, classes: Sequence[str], name: str, commit: Callable[[Costs], None]) -> None:
    """Show `costs`, and hand each edit to `commit`. Raises InputError, once drawn, if a cell is not a number."""
    drafts, square = state.lasting("cost drafts"), (len(classes), len(classes))
    if not (name in drafts and drafts[name].shows(costs, classes)):
        # Costs that were left half typed are still shown, so that they can be mended.
        written = map(
            _written, np.ravel(costs.cells if costs.labels == tuple(classes) else typed_costs(costs, classes))
        )
        drafts[name] = _Draft(costs, dict(zip(product(classes, classes), written, strict=True)))

    def take_edit(cells: Cells) -> None:
        text = drafts[name].text | cells
        typed = with_matrix(drafts[name].costs, classes, np.reshape(_numbers(text), square))
        commit(typed)
        drafts[name] = _Draft(typed, text)

    text, roomy = drafts[name].text, len(classes) == 2
    with st.container(key="cost_grid", gap="xxsmall"):
        st.html(f"<style>:root {{ --grid-width: {LABEL_WIDTH + CELL_WIDTH * len(classes)}px; }}</style>")
        input_grid(
            name,
            pd.DataFrame([[text[true, decided] for decided in classes] for true in classes], classes, classes),
            take_edit,
            label="The cost of each decision, for each true class",
            corner="" if roomy else "We decide →",
            row_heading="Really {}",
            columns={
                label: GridColumn(f"We decide {label}" if roomy else label, spoken=f"we decide {label}")
                for label in classes
            },
            read_labelled=read_costs,
        )
        unusual = {place: cell for place, cell in text.items() if not _PLAIN.fullmatch(cell)}
        read = dict(zip(unusual.values(), _numbers(unusual), strict=True))
        if reread := [f"“{cell}” as {_written(cost)}" for cell, cost in read.items() if not np.isnan(cost)]:
            st.caption(safe(f"Read {'; '.join(reread)}."))
    require_numbers(costs, classes, name)


def require_numbers(costs: Costs, classes: Sequence[str], name: str) -> None:
    """Raise an InputError that quotes the cell, if these costs were typed into this grid and one is no number."""
    draft = state.lasting("cost drafts").get(name)
    if not (draft and draft.shows(costs, classes) and np.isnan(draft.costs.cells).any()):
        return
    for (true, decided), cell in draft.text.items():
        try:
            typed_amount(cell, draft.text.values())
        except InputError as error:
            fault = "cannot be used" if cell else "is blank"
            raise InputError(f"The cost of deciding “{decided}” when it is really “{true}” {fault}. {error}") from None


def typed_amount(text: str, neighbours: Iterable[str] = ()) -> float:
    """A cost or a price. 1,000 is a thousand, as the app prints it, unless a neighbour has a decimal comma."""
    if _PLAIN.fullmatch(text):  # a large grid has hundreds of these
        return float(text)
    is_thousands = re.search(r"[1-9]\d*,\d00\b", text) and not any(map(_DECIMAL_COMMA.search, neighbours))
    return parse_number(text, "." if is_thousands else None)


def _numbers(text: Cells) -> list[float]:
    numbers = {}
    for cell in set(text.values()):
        with suppress(InputError):
            numbers[cell] = typed_amount(cell, text.values())
    return [numbers.get(cell, np.nan) for cell in text.values()]


def _written(cost: float) -> str:
    return "" if np.isnan(cost) else np.format_float_positional(cost + 0.0, trim="-")
