"""Settle which rows belong together, and say so: copies count once, and visits and matched sets are grouped."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from costfs_core._base.messages import Notice, counted, listed, listed_with
from costfs_core.data import hints
from costfs_core.data.copies import copied_rows
from costfs_core.data.dataset import Dataset
from costfs_core.data.design import Design, design_of
from costfs_core.data.encoding import Encoded
from costfs_core.data.few_patients import few_patients
from costfs_core.data.grouping import Grouping, find_grouping
from costfs_core.data.roles import DATES
from costfs_core.settings import Columns

_MOST_SPARE = 20  # columns that are left out, and yet tried as the patient's ID


def with_rows_settled(dataset: Dataset, encoded: Encoded, columns: Columns) -> Dataset:
    """`dataset` is in canonical order, and so is the result. `encoded` is the table that it was made from."""
    copies = np.zeros(0, dtype=bool) if columns.keep_copies else copied_rows(dataset)
    if copies.any():
        dataset = dataset.take(np.flatnonzero(~copies)).canonical()
    grouping = Grouping()
    if columns.patient is True and dataset.patients is None:
        spare = sorted(name for name, reason in dataset.roles.left_out.items() if reason != DATES)[:_MOST_SPARE]
        chosen = {*columns.include, *columns.known}
        grouping = find_grouping(dataset, encoded, spare, chosen)
        if grouping.keys is None:
            grouping = few_patients(dataset, chosen) or grouping
        dataset = _grouped(dataset, grouping)
    design = Design(shows_dependence=grouping.shows_dependence)
    dataset = numbered(dataset)
    if dataset.patients is not None:
        design = design_of(dataset.response, dataset.patients, hints.names_a_matched_set(dataset.roles.patient or ""))
    dataset = replace(dataset, design=replace(design, copies=int(copies.sum())))
    return replace(dataset, decisions=tuple(Notice(text, caution=True) for text in _decisions(dataset)))


def numbered(dataset: Dataset) -> Dataset:
    """With its patients numbered in the order of their rows. A row without an ID is a patient of its own."""
    if (ids := dataset.patients) is None:
        return dataset
    blank = np.isnan(ids)
    unique = np.where(blank, np.fmax.reduce(ids, initial=0) + blank.cumsum(), ids)
    return replace(dataset, patients=pd.factorize(unique)[0])


def _grouped(dataset: Dataset, grouping: Grouping) -> Dataset:
    roles = dataset.roles
    if grouping.keys is None:
        unasked = roles.maybe_patient is None and grouping.maybe_patient
        return replace(dataset, roles=replace(roles, maybe_patient=grouping.maybe_patient)) if unasked else dataset
    left_out = {name: reason for name, reason in roles.left_out.items() if name != grouping.patient}
    maybe = None if grouping.patient else roles.maybe_patient
    roles = replace(roles, left_out=left_out, patient=grouping.patient, maybe_patient=maybe, traits=grouping.traits)
    dataset = replace(dataset, roles=roles, patients=grouping.keys)
    return dataset.without({grouping.patient}).canonical() if grouping.patient else dataset


def _decisions(dataset: Dataset) -> Iterator[str]:
    design, roles, rows = dataset.design, dataset.roles, len(dataset.y)
    if design.copies:
        yield (
            f"Copies count once: {design.copies:,} of {counted(rows + design.copies, 'row')} "
            f"{'repeats' if design.copies == 1 else 'repeat'} another in every measurement, where chance cannot "
            f"explain it. That leaves {rows:,}."
        )
    if dataset.patients is None or (groups := int(dataset.patients.max()) + 1) == rows:
        return
    if roles.patient is None:
        stay = listed_with(roles.traits, "stays", "stay")
        who = f"{rows:,} rows look like the visits of about {groups:,} patients, in whom {stay} the same."
    elif design.matched and design.every_row_counts:
        who = f"{listed([roles.patient])} ties {rows:,} rows into {counted(groups, 'matched set')}."
    else:
        who = f"{listed([roles.patient])} is the patient column: {rows:,} rows come from {counted(groups, 'patient')}."
    yield f"{who} {_treatment(dataset, dataset.patients)}"


def _treatment(dataset: Dataset, patients: np.ndarray) -> str:
    if dataset.design.every_row_counts:
        if dataset.design.matched:
            return "Every row is ranked, and compared with the others of its set."
        return "Their outcomes are no more alike than other rows', so every row is ranked."
    if dataset.class_patients.sum() == patients.max() + 1 or dataset.response.is_numeric:
        return "Repeat visits are not independent, so the ranking uses one row for each patient, drawn by the seed."
    cases = dataset.class_patients[dataset.case]
    return (
        f"Repeat visits are not independent, so the ranking uses one case row for each of the {cases:,} who have any, "
        "and at most one row of each other class for a patient, drawn by the seed."
    )
