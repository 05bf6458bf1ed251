"""Decide which columns describe a patient, and which only label or date a row.

Each rule looks at a column's name and its set of values, never at the order of rows or columns.
"""

import re
from dataclasses import dataclass, field

import numpy as np

from costfs_core._base.messages import InputError, Notice, listed
from costfs_core.data import hints
from costfs_core.data.encoding import Encoded
from costfs_core.data.names import require_columns
from costfs_core.data.patients import holds_patients, patient_candidates
from costfs_core.data.sieves import TellingNames
from costfs_core.reading.dates import LIKE_A_DATE
from costfs_core.reading.names import UNNAMED
from costfs_core.settings import Columns

RECORD_NUMBER, NAMES, FREE_TEXT, DATES, CHOSEN = "record numbers", "names", "free text", "dates", "your choice"
RECODING, AFTERWARDS, FOLLOW_UP = "a recoding of the outcome", "filled in afterwards", "follow-up time"

_FIRST_DAY = 7_000  # 1919, as a spreadsheet numbers it
_MOST_NUMBERINGS = 3  # more columns than this that each fill a run hold ranks
_SHORTEST_RUN = 20
_LOOSEST_RUN = 1.1  # a numbering may skip a tenth of its numbers
_SERIAL = re.compile(r"[\w.-]*\d[\w.-]*")


@dataclass(frozen=True)
class Roles:
    left_out: dict[str, str] = field(default_factory=dict)  # column → why
    patient: str | None = None
    maybe_patient: str | None = None
    time: str | None = None  # of follow-up; it is also among those left out
    traits: tuple[str, ...] = ()  # ranked columns that tell patients apart, where no column names them

    @property
    def notices(self) -> list[Notice]:
        by_reason: dict[str, list[str]] = {}
        for name, reason in sorted(self.left_out.items()):
            by_reason.setdefault(reason, []).append(name)
        reasons = [reason for reason in (RECORD_NUMBER, NAMES, FREE_TEXT, DATES) if reason in by_reason]
        return [Notice(f"Left out as {reason}: {listed(by_reason[reason])}.") for reason in reasons]


def decide_roles(encoded: Encoded, columns: Columns, telling: TellingNames) -> Roles:
    """What to leave out and who the patients are. The user's word is final."""
    suspects = {*_number_suspects(encoded, telling), *encoded.levels, *encoded.dates}.difference(
        columns.include, columns.known
    )
    nominal = set(columns.nominal)
    reasons = {name: reason for name in suspects if (reason := _reason_to_leave_out(encoded, name, name in nominal))}
    reasons |= dict.fromkeys(_row_names(encoded, telling).difference(columns.include, columns.known), RECORD_NUMBER)
    patient = maybe = None
    if not isinstance(columns.patient, bool | None):
        patient = str(columns.patient)
        require_columns([patient], encoded.name_array)
        if not len(encoded.known(patient)):
            raise InputError(f"The patient column “{patient}” is blank in every row. Choose another, or none.")
    elif columns.patient:
        for best in patient_candidates(encoded, [name for name in suspects if reasons.get(name) != DATES])[:1]:
            patient, maybe = (best.name, None) if best.sure else (None, best.name)
    reasons |= {name: CHOSEN for name in columns.exclude if name in encoded.position}
    return Roles({name: reason for name, reason in reasons.items() if name != patient}, patient, maybe)


def _number_suspects(encoded: Encoded, telling: TellingNames) -> list[str]:
    """Those that fill a run of whole numbers, or are named like an ID or a date."""
    (low, high, blanks, _, integers), rows = encoded.summary, encoded.values.shape[1]
    runs = np.flatnonzero((integers >= 0) & (high >= low + (rows - blanks - 1)) & (high < low + _LOOSEST_RUN * rows))
    ordered = np.sort(encoded.values[runs])
    runs = runs[~(ordered[:, 1:] == ordered[:, :-1]).any(axis=1)]
    in_runs = [encoded.names[index] for index in runs] if len(runs) <= _MOST_NUMBERINGS else []
    may_label = (integers >= 0) | (low > _FIRST_DAY)  # IDs are whole, and dates are late
    named = (name for name in telling.of_rows if may_label[encoded.position[name]] and hints.may_label_rows(name))
    return [*in_runs, *named]


def _row_names(encoded: Encoded, telling: TellingNames) -> set[str]:
    """R and pandas save their row names as a first column that alone has no name."""
    first = f"{UNNAMED} 1"
    if first not in telling.of_rows or all(name.startswith(UNNAMED) for name in encoded.names):
        return set()
    distinct = np.unique(encoded.known(first))
    return {first} if len(distinct) == len(encoded[first]) and (distinct % 1 == 0).all() else set()


def _reason_to_leave_out(encoded: Encoded, name: str, declared_nominal: bool) -> str | None:
    if name in encoded.dates:
        return DATES
    if name not in encoded.levels:
        return _reason_for_numbers(name, encoded.known(name))
    labels = encoded.levels[name]
    return _reason_for_labels(name, labels, len(encoded.known(name)), declared_nominal) if len(labels) > 2 else None


def _reason_for_numbers(name: str, known: np.ndarray) -> str | None:
    if len(known) < 3:
        return None
    distinct = np.unique(known)
    if hints.names_a_date(name) and distinct[0] > _FIRST_DAY and not hints.names_a_measurement(name):
        return DATES  # as a spreadsheet's day numbers, 20240131 or seconds
    if (distinct != np.floor(distinct)).any():
        return None
    low, high = distinct[0], distinct[-1]
    if low >= 0 and _labels_rows(name, len(distinct), len(known)):
        return RECORD_NUMBER
    # Measurements this tightly packed would repeat; a numbering does not.
    packed = len(known) == len(distinct) >= _SHORTEST_RUN and high < low + _LOOSEST_RUN * len(distinct)
    return RECORD_NUMBER if packed and not hints.names_a_measurement(name) else None


def _reason_for_labels(name: str, labels: tuple[str, ...], rows: int, declared_nominal: bool) -> str | None:
    some = labels[:: len(labels) // 200 + 1]
    if sum(bool(LIKE_A_DATE.fullmatch(label)) for label in some) >= 0.8 * len(some):
        return DATES
    if len(labels) > min(rows / 2, 20) and hints.names_a_person(name):
        return NAMES
    if _labels_rows(name, len(labels), rows):
        return RECORD_NUMBER
    if declared_nominal:
        return None
    if len(labels) > max(20, rows / 2) or len(labels) >= max(8, 0.9 * rows):
        return RECORD_NUMBER if all(map(_SERIAL.fullmatch, some)) else FREE_TEXT
    sentences = sum(label.count(" ") for label in some) >= 3 * len(some)
    return FREE_TEXT if sentences and len(labels) > max(20, rows / 5) else None


def _labels_rows(name: str, distinct: int, rows: int) -> bool:
    return (
        holds_patients(name, distinct, rows)
        or (distinct > max(2, rows / 2) and hints.names_a_record(name))
        or (distinct > 20 and hints.names_a_file(name))
        or (distinct >= 0.98 * rows and hints.names_a_row(name))
    )
