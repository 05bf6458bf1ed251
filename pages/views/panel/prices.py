"""Prices in a grid or from a file: for a column, or for several that share a charge."""

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from costfs_core.analyses import prices_in_force
from costfs_core.costs import checked_charges
from costfs_core.panel import wording
from costfs_core.reading import JOINER, price_table, read_prices
from costfs_core.saving import csv_bytes
from costfs_core.settings import Charges
from pages.runtime import state
from pages.widgets.cost_grid import typed_amount
from pages.widgets.downloads import download
from pages.widgets.input_grid import input_grid
from pages.widgets.menus import column_menu
from pages.widgets.pasting import Cells
from pages.widgets.refusals import refusable, show_refusal
from pages.widgets.text import safe
from pages.widgets.uploads import upload_box

MOST_LISTED = 100  # columns; of a wider table, only those that the user adds get a row


def ask_prices(usable_costs: bool) -> None:
    study, settings = state.study(), state.settings()
    priced = prices_in_force(study, settings)
    with st.container(key="prices", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**What tests cost**", width="stretch")
            _add_row()
            _file()
        with st.container():
            show_refusal("price file")
            if not priced:
                how = "Type or paste prices" if _rows() else "Add a row under “Shared fee”, or load a file of prices"
                st.caption(f"Optional. {how}, in the same money as the mistakes.")
            elif usable_costs:
                st.markdown(safe(wording.money_sentence(study.cost_model(settings.costs).matrix, study.dataset.case)))
        _grid()


def _rows() -> dict[str, tuple[str, ...]]:
    """Each row's heading and columns: what the user has just added, the shared charges, then the single columns."""
    dataset, priced = state.dataset(), [group for group, _ in state.settings().prices]
    listed = (
        [dataset.features[index] for index in dataset.in_table_order] if len(dataset.features) <= MOST_LISTED else []
    )
    groups = [
        *state.current().view.get("added prices", ()),
        *(group for group in priced if len(group) > 1),
        *((name,) for name in listed if name not in dataset.known),
        *priced,
    ]
    return {JOINER.join(group): group for group in groups}


def _grid() -> None:
    def take_edit(cells: Cells) -> None:
        prices, rows = dict(state.settings().prices), _rows()
        for (row, _), text in cells.items():
            prices[rows[row]] = typed_amount(text, cells.values()) if text else 0.0
        _keep(tuple(pair for pair in prices.items() if pair[1]))

    if not (rows := _rows()):
        return
    prices = dict(state.settings().prices)
    table = pd.DataFrame(
        {"Price": [f"{prices[group]:.12g}" if group in prices else "" for group in rows.values()]}, list(rows)
    )
    with st.container(key="price_grid"):
        input_grid(state.key("prices"), table, take_edit, label="The price of each test", corner="Column")
    if prices:
        st.caption(wording.SHARED_CHARGES)


def _keep(prices: Charges) -> None:
    state.change(prices=checked_charges(prices, [*state.source().table.columns, *state.dataset().features]))


def _add_row() -> None:
    view = state.current().view

    def add() -> None:
        group = tuple(view.pop("sharing", ()))
        existing = next((each for each in _rows().values() if set(each) == set(group)), group)
        view["added prices"] = [existing, *view.get("added prices", ())]

    with (
        st.popover("Shared fee", type="tertiary", key=f"shared-fee-{len(view.get('added prices', ()))}"),
        st.container(width=320),
    ):
        label = "Columns that share one charge, such as a blood draw or a test that gives several results"
        column_menu(label, "sharing", view.get("sharing", []), lambda names: view.update(sharing=names))
        st.button("Add a row for its price", on_click=add, disabled=not view.get("sharing"))


def _file() -> None:
    prices = state.settings().prices
    with st.popover("File", type="tertiary"):
        upload_box(
            "Load a price file",
            "price-file",
            _load,
            megabytes=1,
            help="A line for each charge: a column, or several joined by “ + ”, and then the price.",
        )
        if prices:
            with st.container(horizontal=True):
                download("Save these prices", "prices", "csv", csv_bytes(price_table(prices)))
                st.button("Clear them", on_click=_keep, args=[()])


def _load(file: UploadedFile) -> None:
    with refusable("price file", before=f"“{file.name}” was not loaded. "):
        prices = read_prices(file, state.dataset().features)
        _keep(tuple(prices.items()))
        # Each loaded price gets a row, so that it is in sight.
        state.current().view["added prices"] = [group for group, _ in state.settings().prices]
