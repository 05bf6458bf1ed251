"""A second cohort's outcome, read as the panel's own was: by class, and at the same horizon."""

from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from costfs_core._base.digits import percent, significant
from costfs_core._base.labels import as_in_table, position_of
from costfs_core._base.messages import InputError, Notice, counted, listed
from costfs_core.data.build import build_dataset
from costfs_core.data.dataset import Dataset
from costfs_core.data.encoding import encode
from costfs_core.data.names import column_names, name_array
from costfs_core.data.outcome import outcome_labels
from costfs_core.panel.inputs import own_columns
from costfs_core.panel.rule import QUANTILES, Rule
from costfs_core.settings import Columns, Outcome


def cohort_dataset(rule: Rule, outcome: Outcome, roles: Columns, table: pd.DataFrame) -> tuple[Dataset, np.ndarray]:
    """The rows that have an outcome, with their patients, and each one's position among the rule's classes."""
    names = column_names(table)
    outcome = replace(outcome, time=_time_column(outcome, table) if outcome.horizon else False)
    if as_in_table(str(outcome.column), names) not in names:
        raise InputError(f"The table has no outcome “{outcome.column}”. Add it, to see how well the rule decides.")
    roles = Columns(
        blank_codes=tuple(pair for pair in roles.blank_codes if pair[0] in names),
        keep_codes=tuple(name for name in roles.keep_codes if name in names),
        keep_copies=roles.keep_copies,
        include=tuple(name for column in rule.columns if (name := as_in_table(column.name, names)) in names),
        patient=roles.patient if roles.patient is False or roles.patient in names else True,
    )
    case = rule.classes[rule.case]
    found = outcome_labels(table, replace(outcome, case=case), roles).labels
    merges = tuple(pair for pair in outcome.merges if position_of(pair[0], found) is not None)
    labels = [*found, *(joined for _, joined in merges)]
    if position_of(case, labels) is None:
        raise InputError(
            f"The outcome “{outcome.column}” has no “{case}” in this table, only {listed(found)}. The figures need "
            "some cases, under the label that the panel knows."
        )
    dropped = tuple(label for label in outcome.dropped if position_of(label, labels) is not None)
    dataset = build_dataset(table, replace(outcome, merges=merges, dropped=dropped, order=(), case=case), roles)
    places = [position_of(label, rule.classes) for label in dataset.classes]
    if new := [label for label, place in zip(dataset.classes, places, strict=True) if place is None]:
        raise InputError(
            f"The outcome “{outcome.column}” holds {listed(new)}, but the panel knows only "
            f"{listed(rule.classes, 20)}. Relabel those rows, or leave them out."
        )
    return dataset, np.array(places)[dataset.y]


def follow_up_notices(dataset: Dataset) -> list[Notice]:
    """What the horizon made of a cohort. A time in another unit shows in its median, and in the share of cases."""
    if (follow_up := dataset.response.follow_up) is None:
        return []
    text = (
        f"In this table “{follow_up.column}” has a median of {significant(np.median(follow_up.time), 3)}, and "
        f"{percent(follow_up.risk.mean())} are cases {follow_up.within}. Check that its unit is the panel's."
    )
    if blank := dataset.design.untimed:
        return [Notice(text), Notice(f"Left out: {counted(blank, 'row')} without a follow-up time.")]
    return [Notice(text)]


def _time_column(outcome: Outcome, table: pd.DataFrame) -> str:
    """The table's own spelling of the panel's follow-up time, once it is seen to reach the horizon."""
    names, horizon = column_names(table), cast(float, outcome.horizon)
    judged = f"The panel is judged at {significant(horizon, 6)} of the follow-up time “{outcome.time}”"
    if (name := as_in_table(str(outcome.time), names)) not in names:
        raise InputError(f"{judged}, which the table lacks. Add it, or rename what stands for it.")
    if len(times := _times(table, name)) and times.max() < horizon:
        raise InputError(
            f"{judged}, which here ends at {significant(times.max(), 6)}. Convert it if it is in another unit, or "
            "build the panel with an earlier horizon."
        )
    return name


def _times(table: pd.DataFrame, name: str) -> np.ndarray:
    own = own_columns(table, [name])
    return encode(own, name_array(own), Columns(numeric=(name,))).known(name)


def has_own_quantiles(rule: Rule, values: np.ndarray) -> bool:
    """Whether these look like the very patients that the rule was built on."""
    pairs = [(column.quantiles, own[~np.isnan(own)]) for column, own in zip(rule.columns, values, strict=True)]
    telling = [(saved, own) for saved, own in pairs if len(set(saved)) == len(QUANTILES)]
    return bool(telling) and all(
        len(own) and np.array_equal(np.quantile(own, QUANTILES, method="midpoint"), saved) for saved, own in telling
    )
