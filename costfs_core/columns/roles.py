"""Decide which columns describe a patient, and which only label or date a row.

Each rule looks at a column's name and its set of values, never at the order of rows or columns.
"""

import re
from dataclasses import dataclass

import numpy as np

from costfs_core.columns import hints
from costfs_core.columns.encoding import Encoded
from costfs_core.columns.names import require_columns
from costfs_core.messages import InputError, Notice, listed
from costfs_core.settings import Columns

RECORD_NUMBER, NAMES, FREE_TEXT, DATES, CHOSEN = "record numbers", "names", "free text", "dates", "your choice"

_FEWEST_PATIENTS = 5
_SHORTEST_RUN = 20
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){{1,2}}|\d\d?[- ]?{_MONTH}[- ,]*\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}}|(?:19|20)\d\d-[01]\d)(?:[ T,]+\d\d?:\d\d.*)?|\d\d?:\d\d:\d\d",
    re.I,
)
_PATIENT_LABEL = re.compile(r"(?:p|pt|pat|patient|subj|subject|id|mrn)[-_ ]?\d+", re.I)


@dataclass(frozen=True)
class Roles:
    left_out: dict[str, str]  # column → why
    patient: str | None

    @property
    def notices(self) -> list[Notice]:
        by_reason: dict[str, list[str]] = {}
        for name, reason in sorted(self.left_out.items()):
            by_reason.setdefault(reason, []).append(name)
        reasons = [reason for reason in (RECORD_NUMBER, NAMES, FREE_TEXT, DATES) if reason in by_reason]
        return [Notice(f"Left out as {reason}: {listed(by_reason[reason])}.") for reason in reasons]


def decide_roles(encoded: Encoded, columns: Columns) -> Roles:
    """The user's word is final; a column they gave a type or brought back is not second-guessed."""
    suspects = {encoded.names[index] for index in _number_suspects(encoded)} | encoded.levels.keys() | encoded.dates
    suspects -= {*columns.include}
    reasons = {name: reason for name in suspects if (reason := _reason_to_leave_out(encoded, name))}
    reasons |= {name: CHOSEN for name in columns.exclude if name in encoded.position}
    if isinstance(columns.patient, bool):
        patient = _find_patient(encoded, suspects) if columns.patient else None
    else:
        patient = str(columns.patient)
        require_columns([patient], encoded.names)
        if np.isnan(encoded[patient]).all():
            raise InputError(f"The patient column “{patient}” is blank in every row. Choose another, or none.")
    return Roles({name: reason for name, reason in reasons.items() if name != patient}, patient)


def _number_suspects(encoded: Encoded) -> list[int]:
    """A quick sieve for wide tables: what fails on the first rows would also fail on all of them."""
    head = np.sort(encoded.values[:, :8], axis=1)
    whole = np.flatnonzero(~(head > np.floor(head)).any(axis=1))
    head = head[whole]
    different = ~(head[:, 1:] == head[:, :-1]).any(axis=1)
    narrow = ~(head[:, -1] - head[:, 0] > 1.25 * encoded.values.shape[1])
    return [
        index
        for index, run in zip(whole.tolist(), (different & narrow).tolist(), strict=True)
        if run or any(part in encoded.names[index].lower() for part in hints.TELLING_PARTS)
    ]


def _reason_to_leave_out(encoded: Encoded, name: str) -> str | None:
    if name in encoded.dates:
        return DATES
    known = encoded[name][~np.isnan(encoded[name])]
    if name in encoded.levels:
        return _reason_for_labels(name, encoded.levels[name], len(known))
    return _reason_for_numbers(name, known)


def _reason_for_numbers(name: str, known: np.ndarray) -> str | None:
    if len(known) < 3 or (known != np.floor(known)).any():
        return None
    distinct = np.unique(known)
    low, high = distinct[0], distinct[-1]
    if _labels_rows(name, len(distinct), len(known)):
        return RECORD_NUMBER
    if hints.names_a_date(name) and len(distinct) > 1 and low >= 10_000:  # day counts, 20240131 or seconds
        return DATES
    # Measurements this tightly packed would repeat; a numbering does not.
    if len(known) == len(distinct) >= _SHORTEST_RUN and high - low < 1.1 * len(distinct):
        return RECORD_NUMBER
    return None


def _reason_for_labels(name: str, labels: tuple[str, ...], rows: int) -> str | None:
    if len(labels) < 3:
        return None
    some = labels[:: len(labels) // 200 + 1]
    if sum(bool(_DATE.fullmatch(label)) for label in some) >= 0.8 * len(some):
        return DATES
    if hints.names_a_person(name) and len(labels) > min(rows / 2, 20):
        return NAMES
    if _labels_rows(name, len(labels), rows):
        return RECORD_NUMBER
    spaces = sum(label.count(" ") for label in some) / len(some)
    if len(labels) > max(20, rows / 2) or len(labels) >= max(8, 0.9 * rows):
        coded = spaces < 0.5 and all(any(map(str.isdigit, label)) for label in some)
        return RECORD_NUMBER if coded else FREE_TEXT
    return FREE_TEXT if spaces >= 3 and len(labels) > max(20, rows / 5) else None


def _labels_rows(name: str, distinct: int, rows: int) -> bool:
    if hints.names_a_patient(name):
        return distinct >= min(_FEWEST_PATIENTS, rows)
    return distinct > max(2, rows / 2) and hints.names_a_record(name)


def _find_patient(encoded: Encoded, suspects: set[str]) -> str | None:
    """Of the columns that name a patient and repeat, the one that tells most patients apart."""
    found = []
    for name in suspects - encoded.dates:
        labels = encoded.levels.get(name)
        by_labels = labels and len(labels) >= 20 and all(map(_PATIENT_LABEL.fullmatch, labels))
        if not (hints.names_a_patient(name) or (by_labels and not hints.names_a_place(name))):
            continue
        known = encoded[name][~np.isnan(encoded[name])]
        distinct = len(np.unique(known))
        if _FEWEST_PATIENTS <= distinct < len(known) and (known == np.floor(known)).all():
            found.append((not hints.names_a_person(name), distinct, name))
    return max(found)[-1] if found else None
