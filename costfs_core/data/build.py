"""Put a table's features, classes and patients together as a dataset."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from costfs_core._base.messages import InputError, Notice, counted, listed
from costfs_core._base.parallel import meanwhile
from costfs_core.data.answers import read_as_meant
from costfs_core.data.dataset import Dataset
from costfs_core.data.encoding import Encoded, encode
from costfs_core.data.hints import may_name_the_classes
from costfs_core.data.horizon import at_horizon, plain_time
from costfs_core.data.leaks import Leak, find_leaks, leak_notices
from costfs_core.data.names import name_array, place_of, require_columns, require_one_role, with_split_columns
from costfs_core.data.outcome import build_response
from costfs_core.data.response import Response
from costfs_core.data.roles import FOLLOW_UP, Roles, decide_roles
from costfs_core.data.sieves import FEW_NAMES, telling_names
from costfs_core.data.sites import sites_of
from costfs_core.data.time_column import named_time, time_of_event
from costfs_core.data.together import numbered, with_rows_settled
from costfs_core.reading.source import as_read
from costfs_core.settings import Columns, Outcome

SMALL_CLASS = 10


def build_dataset(table: pd.DataFrame, outcome: Outcome, columns: Columns) -> Dataset:
    """The rows of `table` that have an outcome, with the columns worth ranking. The table is not changed."""
    table, from_reading = as_read(table, outcome.column)
    names = name_array(table)
    columns = with_split_columns(columns, names)
    respond: Callable[[], Response] = partial(build_response, table, outcome, columns, names)
    if len(names) > FEW_NAMES:  # Arrow searches so many, which leaves Python free for the outcome
        respond = meanwhile(respond)
    telling, response = telling_names(names), respond()
    telling = telling.without(response.column)
    if columns.patient == response.column:
        raise InputError(f"“{response.column}” cannot be both the outcome and the patient column.")
    encoded = read_as_meant(encode(table, names, columns, without=place_of(response.column, table)), columns)
    require_columns([*columns.exclude, *columns.include, *columns.was_measured, *columns.keep_codes], names)
    time = named_time(outcome, columns, encoded, response)
    roles = decide_roles(encoded, replace(columns, exclude=(*columns.exclude, time)) if time else columns, telling)
    require_columns(columns.known, names)
    taken = {"the outcome": (response.column,), "the patient column": (roles.patient,), "left out": columns.exclude}
    require_one_role(columns.known, "known", taken, "Choose other known columns.")
    features = _features(encoded, roles, columns.was_measured)

    rows = np.flatnonzero(response.y >= 0)
    values = features.values if len(rows) == len(table) else features.values.take(rows, axis=1)
    _require_usable(values, roles.notices, bool(roles.left_out))
    dataset = Dataset(
        values=values,
        table_names=features.name_array,
        in_table_order=np.arange(len(values)),
        levels=features.levels,
        known=tuple(sorted(set(columns.known))),
        roles=roles,
        sites=tuple(site.take(rows) for site in sites_of(encoded, roles, columns, telling)),
        response=response.take(rows),
        rows=rows,
        made_with=(outcome, replace(columns, blank_codes=(*columns.blank_codes, *encoded.plain_codes))),
        patients=None if roles.patient is None else encoded[roles.patient][rows],
        summarised=(values, features.summary) if values is features.values else None,
    ).canonical()
    dataset = with_rows_settled(dataset, encoded, columns)
    _require_usable(dataset.values, dataset.decisions, True)
    chosen = {*columns.include, *columns.known, *map(twin_name, columns.was_measured)}
    leaks = find_leaks(dataset.independent_rows(0, "leaks"), telling, chosen)
    if outcome.time is True:
        time = plain_time(dataset, encoded, outcome, [leak.name for leak in leaks if leak.reason == FOLLOW_UP])
    times = (time, time_of_event(dataset, encoded, time)) if time else ()
    dataset = at_horizon(_without_leaks(dataset, leaks, times), encoded, time, outcome)
    said = (*from_reading, *response.notices, *encoded.notices, *dataset.roles.notices, *dataset.decisions)
    return replace(dataset, decisions=(*said, *_small_classes(dataset)))


def _without_leaks(dataset: Dataset, leaks: list[Leak], times: Container[str | None]) -> Dataset:
    if not leaks:
        return dataset
    reasons = {leak.name: leak.reason for leak in leaks}
    notices = leak_notices([leak for leak in leaks if leak.name not in times])
    roles = replace(dataset.roles, left_out=dataset.roles.left_out | reasons)
    # A batch that restates the outcome is a flaw of the study, and still explains every finding.
    sites = tuple(site for site in dataset.sites if not (site.name in reasons and may_name_the_classes(site.name)))
    dataset = replace(dataset.without(reasons), roles=roles, sites=sites, decisions=(*dataset.decisions, *notices))
    _require_usable(dataset.values, notices, True)
    return numbered(dataset.canonical())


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


def _require_usable(values: np.ndarray, notices: Sequence[Notice], some_left_out: bool) -> None:
    if any(np.fmin.reduce(column) < np.fmax.reduce(column) for column in values):
        return
    if len(values):
        cause = "Every column that could be ranked is blank or holds one value throughout."
    else:
        cause = "Nothing is left besides the outcome."
    remedy = "Bring a column back, or open" if some_left_out else "Open"
    said = " ".join([cause, *map(str, notices)])
    raise InputError(f"There is no usable column. {said} {remedy} a table with measurements that vary.")


def _small_classes(dataset: Dataset) -> Iterator[Notice]:
    by_patient = dataset.patients is not None and not dataset.design.every_row_counts
    sizes, unit = (dataset.class_patients, "patient") if by_patient else (dataset.class_counts, "row")
    if not len(small := np.flatnonzero(sizes < SMALL_CLASS)):
        return
    labels, most = listed([dataset.classes[each] for each in small]), int(sizes[small].max())
    few = counted(most, unit)
    said = f"The class {labels} has only {few}" if len(small) == 1 else f"The classes {labels} have at most {few} each"
    yield Notice(f"{said}. With fewer than {SMALL_CLASS}, scores rest largely on chance.", caution=True)
