"""Put a table's features, classes and patients together as a dataset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from costfs_core._base.messages import InputError, Notice, counted, listed
from costfs_core.data.dataset import Dataset
from costfs_core.data.design import design_of
from costfs_core.data.encoding import Encoded, encode
from costfs_core.data.known import checked_known
from costfs_core.data.names import name_array, place_of, require_columns
from costfs_core.data.outcome import build_response
from costfs_core.data.roles import Roles, decide_roles
from costfs_core.data.sites import sites_of
from costfs_core.reading.source import as_read
from costfs_core.settings import Columns, Outcome

SMALL_CLASS = 10


def build_dataset(table: pd.DataFrame, outcome: Outcome, columns: Columns) -> Dataset:
    """The rows of `table` that have an outcome, with the columns worth ranking. The table is not changed."""
    table, from_reading = as_read(table, outcome.column)
    names = name_array(table)
    response = build_response(table, outcome, columns, names)
    if columns.patient == response.column:
        raise InputError(f"“{response.column}” cannot be both the outcome and the patient column.")
    encoded = encode(table, names, columns, without=place_of(response.column, names))
    require_columns([*columns.exclude, *columns.include, *columns.was_measured], names)
    roles = decide_roles(encoded, columns)
    known = checked_known(columns, names, response.column, roles.patient)
    features = _features(encoded, roles, columns.was_measured)

    rows = np.flatnonzero(response.y >= 0)
    values = features.values if len(rows) == len(table) else features.values[:, rows]
    _require_usable(values, roles)
    dataset = Dataset(
        values=values,
        names=features.name_array,
        in_table_order=np.arange(len(values)),
        levels=features.levels,
        known=known,
        unused=(*roles.left_out, *filter(None, [roles.patient])),
        sites=tuple(site.take(rows) for site in sites_of(encoded, roles, columns)),
        response=response.take(rows),
        rows=rows,
        made_with=(outcome, columns),
        patients=None if roles.patient is None else encoded[roles.patient][rows],
    ).canonical()
    if dataset.patients is not None:
        patients = _patient_codes(dataset.patients)
        dataset = replace(dataset, patients=patients, design=design_of(dataset.response, patients, False))
    cautions = _cautions(response.classes, dataset.y, roles.patient, dataset.patients)
    return replace(dataset, notices=(*from_reading, *response.notices, *encoded.notices, *roles.notices, *cautions))


def twin_name(name: str) -> str:
    return f"{name} (was measured)"


def _features(encoded: Encoded, roles: Roles, was_measured: Sequence[str]) -> Encoded:
    """The columns to rank, then the yes/no twins that say whether a column was measured."""
    kept = encoded.without({*roles.left_out, roles.patient})
    twins = {twin_name(name): name for name in was_measured if name in encoded.position}
    if not twins:
        return kept
    if taken := sorted(twins.keys() & encoded.position):
        raise InputError(f"The table already has a column {listed(taken)}. Rename it, or do not add its twin.")
    values = np.vstack([kept.values, *(~np.isnan(encoded[name]) for name in twins.values())])
    return Encoded(pa.array([*kept.names, *twins]), values, kept.levels | dict.fromkeys(twins, ("no", "yes")))


def _require_usable(values: np.ndarray, roles: Roles) -> None:
    if any(np.fmin.reduce(column) < np.fmax.reduce(column) for column in values):
        return
    if len(values):
        cause = "Every column that could be ranked is blank or holds one value throughout."
    else:
        cause = "Nothing is left besides the outcome."
    remedy = "Bring a column back, or open" if roles.left_out else "Open"
    said = " ".join([cause, *map(str, roles.notices)])
    raise InputError(f"There is no usable column. {said} {remedy} a table with measurements that vary.")


def _patient_codes(ids: np.ndarray) -> np.ndarray:
    """Numbered in canonical order. A row without an ID is a patient of its own."""
    blank = np.isnan(ids)
    return pd.factorize(np.where(blank, np.fmax.reduce(ids, initial=0) + blank.cumsum(), ids))[0]


def _cautions(classes: Sequence[str], y: np.ndarray, patient: str | None, patients: np.ndarray | None) -> list[Notice]:
    notices = []
    sizes = np.bincount(y)
    if patients is not None and patients.max() + 1 < len(y):
        text = (
            f"“{patient}” is the patient column: {counted(len(y), 'row')} come from "
            f"{counted(int(patients.max()) + 1, 'patient')}. Repeat visits are not independent, so the ranking uses "
            "one row for each patient, drawn by the seed."
        )
        notices.append(Notice(text, caution=True))
        sizes = np.bincount(np.unique(patients * len(classes) + y) % len(classes))
    for label, size in zip(classes, sizes.tolist(), strict=True):
        if size < SMALL_CLASS:
            few = counted(size, "row" if patients is None else "patient")
            text = f"The class “{label}” has only {few}. With fewer than {SMALL_CLASS}, scores rest largely on chance."
            notices.append(Notice(text, caution=True))
    return notices
