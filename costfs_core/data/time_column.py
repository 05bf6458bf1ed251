"""Which column holds the outcome's follow-up time, in a table that may have several endpoints."""

from collections.abc import Sequence

import numpy as np

from costfs_core.data import hints, outcome_hints
from costfs_core.data.dataset import Dataset
from costfs_core.data.encoding import Encoded
from costfs_core.data.leaks import SHORTER_Z, shorter_z
from costfs_core.data.names import require_columns, require_one_role
from costfs_core.data.response import Response
from costfs_core.settings import Columns, Outcome

_MOST_EVENTS = 0.8
_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25}


def named_time(outcome: Outcome, columns: Columns, encoded: Encoded, response: Response) -> str | None:
    """The column that the user gave as follow-up time, once it is seen to have no other role."""
    if isinstance(outcome.time, bool):
        return None
    roles = {"the outcome": (response.column,), "the patient column": (columns.patient,), "known": columns.known}
    require_one_role([outcome.time], "follow-up time", roles, "Choose another column.")
    require_columns([outcome.time], encoded.name_array)
    return outcome.time


def own_time(dataset: Dataset, encoded: Encoded, candidates: Sequence[str]) -> str | None:
    """The one among these follow-up times that ends at the outcome's event."""
    joined = [name for name in candidates if time_of_event(dataset, encoded, name)]
    named = [name for name in candidates if _is_named_for(name, dataset.response)]
    possible = [name for name in candidates if not _is_of_another(name, dataset.response)]
    if len(best := joined or named or possible) != 1:
        return None
    return best[0] if _is_its_event(dataset, best[0], times_in(dataset, encoded, best[0])) else None


def _is_named_for(name: str, response: Response) -> bool:
    """As OS_MONTHS is for “died”, and “graft survival” for “graft failure”."""
    own = set(hints.words(response.column))
    shared = (own - {"to", "of", "in", "event"} or own).intersection(hints.words(name))
    endpoint = outcome_hints.endpoint_of(name)
    return bool(shared) or (endpoint is not None and endpoint == _endpoint(response))


def _is_of_another(name: str, response: Response) -> bool:
    own = _endpoint(response)
    return own is not None and outcome_hints.endpoint_of(name) not in (None, own)


def _endpoint(response: Response) -> str | None:
    return outcome_hints.endpoint_of(response.column) or outcome_hints.endpoint_of(" ".join(response.classes))


def _is_its_event(dataset: Dataset, name: str, time: np.ndarray) -> bool:
    """A time that names no event belongs to death or “status”. Any other flag must be the only one that it could."""
    response, known = dataset.response, ~np.isnan(time)
    is_event = outcome_hints.names_an_event(response.column, response.classes)
    flagged = outcome_hints.flagged_condition(response.column, response.classes)
    if (not is_event and flagged is None) or any(map(str.isdigit, response.column)):  # “by day 30” has its horizon
        return False
    if _is_named_for(name, response) or outcome_hints.names_no_endpoint(response.column):
        return True
    if outcome_hints.endpoint_of(name):
        return False
    flags = map(dataset.name_of, dataset.few_valued(4).tolist())
    rivals = {outcome_hints.endpoint_of(each) for each in flags if outcome_hints.may_be_an_endpoint(each)}
    if _endpoint(response) == "death":  # “died” comes before “died in hospital”
        return "death" not in rivals or outcome_hints.names_only_an_endpoint(response.column)
    if rivals:
        return False
    event = dataset.y[known] == flagged
    return is_event or (0 < event.sum() < len(event) and shorter_z(time[known], event) > SHORTER_Z)


def time_of_event(dataset: Dataset, encoded: Encoded, name: str) -> str | None:
    """Beside “days to last follow-up”, the column such as “days to death” that is filled for the events only."""
    if "last" not in hints.words(name) or name in encoded.levels:
        return None
    found = []
    # Such a column is blank for a whole class, which spares a table of genes the reading of its names.
    for place in np.flatnonzero(encoded.summary.blanks >= dataset.class_counts.min()).tolist():
        each = encoded.names[place]
        if each == name or each in encoded.levels or each in encoded.dates:
            continue
        if not outcome_hints.names_follow_up(each, dataset.response.column) or _is_of_another(each, dataset.response):
            continue
        filled = np.bincount(dataset.y[~np.isnan(encoded[each][dataset.rows])], minlength=len(dataset.classes))
        if np.count_nonzero(filled) == 1 and (filled > _MOST_EVENTS * dataset.class_counts).any():
            found.append(each)
    return found[0] if len(found) == 1 else None


def times_in(dataset: Dataset, encoded: Encoded, name: str) -> np.ndarray:
    if (other := time_of_event(dataset, encoded, name)) is None:
        return encoded[name][dataset.rows]
    units = [_DAYS.get(outcome_hints.time_unit(each) or "") for each in (other, name)]
    until_event = encoded[other][dataset.rows] * (units[0] / units[1] if units[0] and units[1] else 1)
    return np.where(np.isnan(until_event), encoded[name][dataset.rows], until_event)
