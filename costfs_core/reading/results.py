"""Results that are written as two numbers: the duration 2:35, the pressure 120/80, the band 3-5."""

import re
from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from costfs_core.reading.cells import DATE, LIMIT, NUMBER, WORD
from costfs_core.reading.column import MANY_VALUES, Column
from costfs_core.reading.dates import parse_dates
from costfs_core.reading.grid import TEXT
from costfs_core.reading.remarks import Remark, Remarks
from costfs_core.reading.shapes import MONTHS, PAIR, Shape

_PRESSURE = re.compile(r"(?i:pres[si]|druck|tension|(?<![a-z])(ni|a)?bp(?![a-z]))|BP|\b(RR|TA|PA|PAP)\b")
_DATE_OR_ID = "day|month|year|dd|mm|yy|id|no|nr|number|patient|subject|participant|record|site|cent(re|er)"
_TWO_NAMES = re.compile(rf"(?i)(?!.*(?<![a-z])({_DATE_OR_ID})(?![a-z]))[^/()]+/[^/()]+")
_OF_A_PRESSURE, _OF_A_PAIR = ("systolic", "diastolic"), ("(first)", "(second)")
_BAND = r"(\d+) ?[-–] ?(\d+)"
_MOST_BANDS = 25


def as_durations(column: Column, remarks: Remarks) -> np.ndarray | None:
    """Each different cell in hours, or in minutes if 2:35 means minutes and seconds. None unless most are such."""
    timed = column.shapes == Shape.DURATION
    if not timed.any() or column.has(DATE).any():
        return None
    zero = column.values == 0  # any other bare number could be hours or minutes
    texts, others = _texts(column, timed), column.filled & ~timed & ~zero
    are_titres = all(re.fullmatch("1:(10|16|20|25|32|40|50)", text) for text in texts)
    if are_titres or (len(texts) <= others.sum() and column.count(timed) <= column.count(others)):
        return None
    hours = np.where(zero, 0, np.nan)
    hours[timed] = [
        sum(float(part) / 60**place for place, part in enumerate(text.lstrip("-").split(":"))) * (-1) ** ("-" in text)
        for text in texts
    ]
    column.remark(remarks, Remark.DURATIONS, timed)
    column.remark(remarks, Remark.WORDS, others)
    return hours


def as_two_columns(column: Column, taken: Iterable[str], remarks: Remarks) -> dict[str, np.ndarray] | None:
    """Blood pressures, or pairs under a name such as AST/ALT. Not scores out of 5, months, or record numbers."""
    paired = column.shapes == Shape.PAIR
    if not paired.any():
        return None
    others = column.filled & ~paired
    if paired.sum() <= others.sum() and column.count(paired) <= column.count(others):
        return None
    parts = np.full((2, len(paired)), np.nan)
    parts[:, paired] = np.array([re.findall(PAIR, text.replace(",", "."))[0] for text in _texts(column, paired)]).T
    high, low = parts[:, paired]
    is_pressure = _PRESSURE.search(column.name) or (80 <= np.median(high) <= 200 and 40 <= np.median(low) <= 120)
    if is_pressure and np.average(high > low, weights=column.counts[paired]) >= 0.9:
        names = [f"{column.name} {half}" for half in _OF_A_PRESSURE]
    elif _TWO_NAMES.fullmatch(column.name) and paired.sum() >= MANY_VALUES:
        names = [f"{column.name} {half}" for half in _OF_A_PAIR]
    else:
        return None
    if len(set(names).difference(taken)) < 2:
        return None
    column.remark(remarks, Remark.PAIRS, paired)
    column.remark(remarks, Remark.WORDS, others)
    parts = parts[:, column.positions]
    return dict(zip(names, parts.astype(np.int64) if (parts % 1 == 0).all() else parts, strict=True))


def as_split(name: str, names: Container[str]) -> list[str]:
    """The two columns among `names` that the file's column of this name became, or else the name itself."""
    splits = ([f"{name} {half}" for half in halves] for halves in (_OF_A_PRESSURE, _OF_A_PAIR) if name not in names)
    return next((split for split in splits if all(each in names for each in split)), [name])


def with_bands_restored(column: Column, remarks: Remarks) -> Column | None:
    """A spreadsheet turns 3-5 into 3 May or 5 March, and 10-14 into October 2014. Real dates would overlap as bands."""
    dated, short = column.has(DATE), column.shapes == Shape.DAY_AND_MONTH
    changed = dated | short
    if (
        not changed.any()
        or column.filled.sum() > _MOST_BANDS
        or 20 * column.count(changed) < column.count(column.filled)
    ):
        return None
    intact = column.matching(column.traits == WORD, _BAND)
    bands = [tuple(map(int, re.findall(_BAND, text)[0])) for text in _texts(column, intact)]
    days = pd.DatetimeIndex(parse_dates(column.texts.filter(dated))[0] if dated.any() else [])
    if (days != days.normalize()).any():
        return None
    restored = [*(_band_of_a_date(day, bands) for day in days), *map(_band_of_a_text, _texts(column, short))]
    gaps = [later[0] - earlier[1] for earlier, later in pairwise(sorted({*bands, *restored}))]
    adjoin = (
        len(gaps) + (column.has(NUMBER) & ~changed).any() + column.has(LIMIT).any() >= 2 and max(gaps, default=0) <= 1
    )
    if min(gaps, default=0) < 0 or any(low == high for low, high in restored) or not (bands or adjoin):
        return None
    column.remark(remarks, Remark.BANDS, changed)
    texts = np.array(column.texts.to_pylist(), object)
    texts[[*np.flatnonzero(dated), *np.flatnonzero(short)]] = [f"{low}-{high}" for low, high in restored]
    return replace(column, texts=pa.array(texts, TEXT))


def _band_of_a_date(day: pd.Timestamp, intact: list[tuple[int, ...]]) -> tuple[int, ...]:
    """1 October 2014 was 1-10 or 10-14: the one that fits between the other bands, and is nearer their width."""
    readings = [tuple(sorted([day.day, day.month]))]
    if day.day == 1 and day.year % 100 > day.month:
        readings.append((day.month, day.year % 100))
    width = np.median([high - low for low, high in intact] or [0])

    def misfit(band: tuple[int, ...]) -> tuple[bool, float]:
        return any(band[0] < high and low < band[1] for low, high in intact), abs(band[1] - band[0] - width)

    return min(readings, key=misfit)


def _band_of_a_text(text: str) -> tuple[int, ...]:
    return tuple(
        sorted(int(part) if part.isdigit() else MONTHS.index(part) + 1 for part in re.split(r"\W+", text.casefold()))
    )


def _texts(column: Column, which: np.ndarray) -> list[str]:
    return column.texts.filter(which).to_pylist()
