"""Cells that are no number, but may be a result all the same. Their column decides."""

from enum import IntEnum, auto

import numpy as np
import pyarrow as pa

from costfs_core.reading.grid import matches


class Shape(IntEnum):
    ERROR = auto()  # #NAME?
    UNDETECTED = auto()  # not detected, <LOD
    OVER_RANGE = auto()  # >ULOQ, too numerous to count
    DURATION = auto()  # 2:35
    PAIR = auto()  # 120/80
    DAY_AND_MONTH = auto()  # 05-Mar, as a spreadsheet saves 3-5


SPREADSHEET_ERROR = r"#(N/A|N/D|N/B|NV|Н/Д|[^\s!?]+[!?])|Err:5\d\d|#{3,}"  # in any language
PAIR = r"(\d{1,3}(?:[.,]\d\d?)?) ?[/\\] ?(\d{1,3}(?:[.,]\d\d?)?)(?: ?(?i:mm ?hg))?"
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = f"(?i:{'|'.join(MONTHS)})"
_LIMIT = r"(the )?(l?lo[dq]|u?loq|[lu]lq|m?dl|oor|(\w+ )?(limit|range)( of \w+)?|detection|quanti\w+)"
_REMARK = r"\.?( ?\(.*\))?"
_PATTERNS = {
    Shape.ERROR: SPREADSHEET_ERROR,
    # Not ND, which is as often “not done”.
    Shape.UNDETECTED: (
        r"(?i:((target )?(not|none?)[- ]?)(det(ect(ed|able|s)?)?|reactive)|n[eé]g(ati(ve?|f|vo))?|-ve|nil|no growth"
        rf"|nicht nachweisbar|[ui]ndetect(able|ed)|tnd|bl(o?[dq])|b[dq]l|oor ?<|(<|below|under|less than) ?{_LIMIT})"
        + _REMARK
    ),
    Shape.OVER_RANGE: rf"(?i:tntc|too numerous to count|alq|oor ?>|(>|above|over|greater than) ?{_LIMIT}){_REMARK}",
    Shape.DURATION: r"-?\d{1,5}:[0-5]\d(:[0-5]\d)?(\.\d+)?",
    Shape.PAIR: PAIR,
    Shape.DAY_AND_MONTH: rf"\d\d?[-. ]+{_MONTH}|{_MONTH}[-. ]+\d\d?",
}


def shapes_of(texts: pa.Array, which: np.ndarray) -> np.ndarray:
    """The Shape of each of these texts that has one, and 0 for all the rest."""
    shapes, places = np.zeros(len(texts), np.uint8), np.flatnonzero(which)
    places = places[matches(texts.take(places), "|".join(_PATTERNS.values()))]
    shaped = texts.take(places)
    for shape, pattern in _PATTERNS.items():
        shapes[places[matches(shaped, pattern)]] = shape
    return shapes
