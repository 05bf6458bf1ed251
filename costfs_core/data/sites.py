"""Where and when each row was measured: sites, batches and the date, which can move a lab and the outcome together."""

import re
from typing import NamedTuple

import numpy as np

from costfs_core.data import hints
from costfs_core.data.encoding import Encoded
from costfs_core.data.hints import word_set
from costfs_core.data.roles import DATES, Roles
from costfs_core.data.sieves import TellingNames
from costfs_core.settings import Columns

_OF_THE_STUDY = word_set(
    "id no nr num number code name of study trial clinical medical recruiting recruitment enrolment enrollment "
    "enrolling entry inclusion admission collection sample sampling assay lab testing treating calendar"
)
_NOT_OF_MEASURING = word_set(
    "birth birthdate dob born death died dod discharge last end exit stop event outcome follow followup fu censor "
    "censored censoring relapse recurrence progression readmission"
)
_MONTH = re.compile(r"(19|20)\d\d[-/ ]?([01]\d|Q[1-4])")  # or quarter; such labels sort by time
_LEAST_FILLED = 0.8
_LONGEST_STUDY = 25 * 365  # days; dates that are spread more widely are those of birth


class Covariate(NamedTuple):
    """A column to adjust for."""

    name: str
    values: np.ndarray  # for each row, as in `Dataset.values`
    nominal: bool

    def take(self, rows: np.ndarray) -> "Covariate":
        return self._replace(values=self.values[rows])


def sites_of(encoded: Encoded, roles: Roles, columns: Columns, telling: TellingNames) -> list[Covariate]:
    """Columns named as a study's sites or batches, and the earliest of the dates or else a month or a year.

    “Tumour site” is no such name. Later dates are passed over, since they may follow from the outcome.
    """
    dates = encoded.dates.union(name for name, reason in roles.left_out.items() if reason == DATES)
    months = {name for name, labels in encoded.levels.items() if all(map(_MONTH.fullmatch, labels))}
    places, times = [], []
    for name in sorted({*telling.of_sites, *dates, *months}.difference(columns.exclude, [roles.patient])):
        own = (words := set(hints.words(name))) - _OF_THE_STUDY
        if not (name in months or name in dates or own <= hints.SITES or own <= hints.YEARS):
            continue
        values = encoded.known(name)
        distinct = np.unique(values)
        if len(values) < _LEAST_FILLED * len(encoded[name]) or len(distinct) < 2:
            continue
        if name in months:
            if not words & _NOT_OF_MEASURING:
                times.append((1, 0.0, name))
        elif name in dates:
            spread = np.ptp(np.quantile(values, [0.05, 0.95])) if name in encoded.dates else 0
            if name not in encoded.levels and not words & _NOT_OF_MEASURING and spread < _LONGEST_STUDY:
                times.append((0, float(np.median(values)), name))
        elif own and (distinct % 1 == 0).all():
            if own <= hints.SITES and len(distinct) <= len(values) / 4 and not _is_yes_or_no(encoded, name):
                places.append(Covariate(name, encoded[name], nominal=True))
            elif own <= hints.YEARS and 1900 < distinct[0] < distinct[-1] < 2200:
                times.append((2, float(np.median(values)), name))
    return places + [Covariate(name, encoded[name], nominal=False) for *_, name in sorted(times)[:1]]


def _is_yes_or_no(encoded: Encoded, name: str) -> bool:
    """Then “hospital” says whether a patient was in one, and not in which."""
    return {label.casefold() for label in encoded.levels.get(name, ["?"])} <= {"yes", "no", "y", "n", "true", "false"}
