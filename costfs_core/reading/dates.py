"""Dates as people write them. A column has one order of day and month."""

import re
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from costfs_core.reading.shapes import MONTHS

_PART = rf"\d{{1,4}}|(?i:{'|'.join(MONTHS)})\pL*"
_NAME = rf"(?i:{'|'.join(MONTHS)})[A-Za-z]{{0,6}}\.?"
_YEAR = r"(\d\d|[12]\d{3})"
_DAY = (
    r"[12]\d{3}[-/.]\d\d?[-/.]\d\d?"
    rf"|\d\d?[-/]\d\d?[-/]{_YEAR}|\d\d?\. ?\d\d?\. ?[12]\d{{3}}|\d\d\.\d\d\.\d\d"
    rf"|\d\d?\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}|{_NAME}[- ]\d\d?,?[- ]{_YEAR}"
)
_TIME = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)? ?(?P<half>[AaPp][Mm])?"
DATE_PATTERN = rf"({_DAY})((T|,? ){_TIME}( ?(Z|UTC|[-+]\d\d:?(\d\d)?))?)?"
_PARTS = rf"^(?P<first>{_PART})[-/., ]*(?P<middle>{_PART})[-/., ]*(?P<last>\d+)(?:[T, ]+{_TIME})?"
# Dates, and what tells a time without naming a day that can be worked out: 2024-01, Jan-24, 3. März 2024, 08:30:00.
LIKE_A_DATE = re.compile(
    rf"{DATE_PATTERN}|(19|20)\d\d-[01]\d|{_NAME}[- ]{_YEAR}|\d\d?\.?[- ](de )?[^\W\d]{{3,10}}\.?[- ](de )?(19|20)\d\d"
    r"|\d\d?:\d\d:\d\d"
)


def parse_dates(texts: pa.Array) -> tuple[np.ndarray, bool]:
    """Texts of DATE_PATTERN as datetimes, NaT where no such day exists, and whether day first was a guess."""
    parts = pc.extract_regex(texts, _PARTS)
    first, middle, last, hour, minute, second = (
        _numbers(parts.field(name)) for name in ("first", "middle", "last", "hour", "minute", "second")
    )
    first_named, middle_named = (
        pc.utf8_is_alpha(parts.field(name)).to_numpy(zero_copy_only=False) for name in ("first", "middle")
    )
    half = pc.utf8_lower(parts.field("half")).to_numpy(zero_copy_only=False)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "pm"))
    time = (hour * 3600 + minute * 60 + second).astype("timedelta64[s]")

    year_first = first > 999
    year = np.where(year_first, first, last)
    year = np.where(year < 100, year + np.where(year <= date.today().year % 100, 2000, 1900), year)

    def read(day_leads: bool) -> np.ndarray:
        month_leads = ~year_first & (first_named | (~middle_named & (not day_leads)))
        month = np.where(month_leads, first, middle)
        day = np.select([year_first, month_leads], [last, middle], first)
        days = pd.to_datetime(pd.DataFrame({"year": year, "month": month, "day": day}), errors="coerce")
        return np.where((month <= 12) & (day <= 31), days.to_numpy("datetime64[us]") + time, np.datetime64("NaT", "us"))

    preferred, other = read(day_leads=True), read(day_leads=False)
    lead = np.isnat(other).sum() - np.isnat(preferred).sum()
    return other if lead < 0 else preferred, lead == 0 and not np.array_equal(preferred, other, equal_nan=True)


def _numbers(parts: pa.Array) -> np.ndarray:
    """Digits as they are, a month's name as its number, nothing as 0."""
    month = pc.index_in(pc.utf8_lower(pc.utf8_slice_codeunits(parts, 0, 3)), pa.array(["", *MONTHS], parts.type))
    digits = pc.if_else(pc.ascii_is_decimal(parts), parts, None).cast(pa.int64())
    return pc.coalesce(digits, month.cast(pa.int64())).fill_null(0).to_numpy()
