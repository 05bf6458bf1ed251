"""A REDCap export has a row for each event and repeated form, so a patient's labs and outcome lie on different rows."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from costfs_core._base.messages import Notice, counted, listed

# As exported with raw names, or with labels.
_STRUCTURE = {
    "event": ("redcap_event_name", "Event Name"),
    "form": ("redcap_repeat_instrument", "Repeat Instrument"),
    "instance": ("redcap_repeat_instance", "Repeat Instance"),
}
_ARM = re.compile(r"(?:_arm_| \(Arm )(\d+)(?::.*\))?$")


def structure_columns(table: pd.DataFrame) -> dict[str, str]:
    """Those that give a row's event, form and instance. Any other table has none."""
    return {part: name for part, names in _STRUCTURE.items() for name in names if name in table.columns}


def one_row_per_record(table: pd.DataFrame) -> tuple[pd.DataFrame, list[Notice]]:
    """Each record's rows as one, unless the table is no such export or some kind of row already holds every column."""
    found = structure_columns(table)
    if not found or not table.columns.is_unique:
        return table, []
    rows = table.reset_index(drop=True)
    cells = rows.drop(columns=list(found.values()))
    record = next((name for name in cells if str(name).lower() in ("record_id", "record id")), table.columns[0])
    if record not in cells or cells[record].hasnans or cells[record].is_unique:
        return table, []
    event, form, instance = (
        rows[found[part]].astype("str").fillna("") if part in found else pd.Series("", rows.index)
        for part in _STRUCTURE
    )
    arm, event = event.str.extract(_ARM)[0], event.str.replace(_ARM, "", regex=True)
    held = cells.notna().groupby([event, form]).any()
    if (held == held.any()).all(axis=1).any():
        return table, []

    records, ids = pd.factorize(cells[record])
    in_turn = np.argsort(pd.to_numeric(instance, errors="coerce").fillna(0).to_numpy(), kind="stable")
    if arm.nunique() > 1:
        cells = cells.assign(**{found["event"]: ("arm " + arm).astype("category")})
    joined: dict[Any, pd.Series] = {}
    split = []
    for name, column in cells.items():
        filled = column.iloc[in_turn].dropna()
        for occasion, values in _by_occasion(filled, records, event):
            joined[f"{name} ({occasion})" if occasion else name] = values.reindex(range(len(ids)))
        if name not in joined:
            split.append(name)
    text = f"This is a REDCap export, so its {counted(len(table), 'row')} are joined into one for each of "
    text += f"{counted(len(ids), 'record')} in “{record}”."
    if split:
        text += (
            f" Recorded more than once, and so given a column for each event or a first and a last: {listed(split)}."
        )
    return pd.DataFrame(joined), [Notice(text, caution=True)]


def _by_occasion(filled: pd.Series, records: np.ndarray, event: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    """One column's values by record. An occasion is named only where the values differ between occasions."""
    whole = filled.groupby(records[filled.index])
    if not (whole.nunique() > 1).any():
        yield "", whole.first()
        return
    events = filled.groupby(event, sort=False)
    for name, part in events:
        prefix, repeats = [str(name)] if events.ngroups > 1 else [], part.groupby(records[part.index])
        if (repeats.nunique() > 1).any():
            yield ", ".join([*prefix, "first"]), repeats.first()
            yield ", ".join([*prefix, "last"]), repeats.last()
        else:
            yield ", ".join(prefix), repeats.first()
