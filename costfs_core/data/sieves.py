"""Quick searches that spare most names the tests in `hints`. Each drops only names that no such test would take."""

import re
from collections.abc import Collection
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from costfs_core.data import hints
from costfs_core.reading.names import UNNAMED

FEW_NAMES = 100


def _any_of(words: Collection[str]) -> str:
    return "|".join(word for word in sorted(words) if not any(part in word and part != word for part in words))


_PATTERNS = (
    _any_of(hints.LABELLING) + rf"|[^\x00-\x7f]|^{UNNAMED.lower()} 1$",
    _any_of(hints.SITES | hints.YEARS),
    "time|day|week|wks|month|year|yr|fol|surv|len|dur|period|^aval$|^t(2|_?st)"
    "|(^|[^a-z0-9])(t|tte|fup?|os|[pdre]fs|dss|mos?)([^a-z0-9]|$)",
)


class TellingNames(NamedTuple):
    of_rows: list[str]  # IDs and dates
    of_sites: list[str]
    of_times: list[str]

    def without(self, name: str | None) -> "TellingNames":
        return TellingNames(*([each for each in names if each != name] for names in self))


def telling_names(names: pa.Array) -> TellingNames:
    if len(names) > FEW_NAMES:
        names = _holding("|".join(_PATTERNS), names)
    if len(names) > FEW_NAMES:
        return TellingNames(*(_holding(pattern, names).to_pylist() for pattern in _PATTERNS))
    few = names.to_pylist()
    return TellingNames(*([name for name in few if each.search(name.lower())] for each in map(re.compile, _PATTERNS)))


def _holding(pattern: str, names: pa.Array) -> pa.Array:
    """Arrow searches faster than Python, but compiles the pattern anew each time."""
    return names.filter(pc.match_substring_regex(names, pattern, ignore_case=True))
