"""Find the column that ties one patient's visits together."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from costfs_core.data import hints
from costfs_core.data.encoding import Encoded

_LABEL = re.compile(r"(?:p|pt|pat|patient|subj|subject|id|mrn)[-_ ]?\d+", re.IGNORECASE)
MOST_VISITS = 50  # on average; larger groups are more often sites or studies
_MOST_COMPARED = 200


class Candidate(NamedTuple):
    sure: bool  # if not, the user is asked
    is_id: bool  # an ID beats a name, which two patients can share
    patients: int
    name: str


def patient_candidates(encoded: Encoded, names: Iterable[str]) -> list[Candidate]:
    """Those of `names` whose repeats may be repeat visits, the likeliest first."""
    return sorted(filter(None, (_candidate(encoded, name) for name in names)), reverse=True)


def holds_patients(name: str, distinct: int, rows: int) -> bool:
    """Whether a column of this name, with so many different values, identifies patients."""
    if hints.surely_names_a_patient(name):
        return distinct >= min(5, rows)
    return hints.names_a_patient(name) and distinct >= max(min(10, rows), rows / MOST_VISITS)


def _candidate(encoded: Encoded, name: str) -> Candidate | None:
    labels = encoded.levels.get(name)
    if name in encoded.dates or (labels is not None and len(labels) < 5):
        return None
    as_patient = hints.names_a_patient(name)
    as_record = hints.names_a_record(name) or hints.names_a_row(name) or hints.names_a_file(name)
    as_set = hints.names_a_matched_set(name)
    if not (as_patient or as_record or as_set or labels):
        return None
    known = encoded.known(name)
    distinct = len(np.unique(known))
    if not 5 <= distinct < len(known) or (known != np.floor(known)).any():
        return None
    small_groups = distinct >= max(20, len(known) / MOST_VISITS)
    place, person = hints.names_a_place(name), hints.names_a_person(name)
    labelled = bool(labels) and small_groups and not place and all(map(_LABEL.fullmatch, labels or ()))
    if holds_patients(name, distinct, len(known)) or labelled or (as_set and small_groups):
        return Candidate(True, not person, distinct, name)
    if small_groups and not place and _traits_follow(encoded, name):
        return Candidate(as_record or person or _numbered(labels or ()), not person, distinct, name)
    # A “hospital number” may be the patient's or the hospital's.
    if as_patient or (as_record and (distinct > len(known) / 2 if place else small_groups)):
        return Candidate(False, True, distinct, name)
    return None


def _numbered(labels: tuple[str, ...]) -> bool:
    """Such as A-001, A-002: one stem, and a number."""
    stems = {label.rstrip("0123456789") for label in labels}
    return len(stems) == 1 and stems.isdisjoint(labels)


def _traits_follow(encoded: Encoded, name: str) -> bool:
    """Whether two other columns, such as sex and height, vary between the groups and hardly ever within one."""
    order = np.argsort(encoded[name], kind="stable")
    ids = encoded[name][order]
    group = np.flatnonzero(np.concatenate([[True], ids[1:] != ids[:-1]]))
    repeats = np.diff(group, append=len(ids)) > 1
    traits = 0
    for other in sorted(set(encoded.names) - {name})[:_MOST_COMPARED]:
        values = encoded[other][order]
        low, high = (extreme.reduceat(values, group)[repeats] for extreme in (np.minimum, np.maximum))
        steady = low[low == high]
        if len(steady) >= max(10, 0.95 * repeats.sum()):
            traits += bool(np.unique(steady, return_counts=True)[1].max() <= 0.75 * len(steady))
    return traits >= 2
