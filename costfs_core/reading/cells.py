"""What each cell could mean on its own. Its column settles the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from costfs_core._base.messages import InputError
from costfs_core.reading.dates import DATE_PATTERN
from costfs_core.reading.grid import BATCH_CELLS, TEXT, Grid, matches, tidied
from costfs_core.reading.shapes import SPREADSHEET_ERROR, shapes_of

Mark = Literal[".", ","]

# Traits are bits, so that those of a whole column are one `or` away. A blank has none.
NUMBER = 1
WORD = 2
DATE = 4
DASH = 8  # a blank among numbers, a label beside "+"
POINT = 16  # a number only if the decimal mark is a point: 2.5, 1,234,567
COMMA = 32  # a number only if it is a comma: 2,5
EITHER_POINT = 64  # 1.234
EITHER_COMMA = 128  # 1,234
LIMIT = 256  # <0.01, >90, 3+
PADDED = 512  # 07
CODE = 1024  # 007, or more digits than a float can hold
UNIT = 2048
FLAG = 4096  # 54.7 (H)

BLANK = (
    r"|\?+|\.[a-z]?|NA|na|NaN|nan|NAN|NaT|<NA>|\\N|(?i:n/a|n\.a\.?|null)"
    rf"|{SPREADSHEET_ERROR}"
    r"|:?-{3,}[-+:]*|={3,}"  # ruled lines
)
_PLAIN = r"-?(0|[1-9]\d{0,14})([.,]\d+)?([eE][-+]?\d{1,2})?"
_MINUS = "-−–‐‑－"
_MONEY = "$€£¥₹"
_DRESSED = (
    rf"^(?P<limit>[<>≤≥＜＞]=?|=[<>])? ?(?P<open>\()?(?P<sign>[{_MINUS}+])? ?(?P<money>[{_MONEY}])? ?(?P<inner>-)?"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?\.?)(?P<power>[eE][-+−]?\d{1,3})?(?P<close>\))?(?P<after>[-−+])?"
    rf" ?(?P<unit>(?:[%‰°℃℉*↑↓{_MONEY}\pL]|[/×]\pL|×10|/\d*\pL)\S*)?$"
)
# How a laboratory marks a result. A lone H or L after a number may be hours or litres, so it counts as a unit.
_FLAG_WORD = r"(?i:(?:(?:crit(?:ical(?:ly)?)?|panic|very) )?(?:high|low)|hi|lo|normal|abn(?:ormal)?|crit(?:ical)?)"
_FLAG = rf"(?:{_FLAG_WORD}|C?[HL]|HH|LL|[AN]|[*!↑↓]+)[*!]*"
_FLAGS = (
    rf"^(?:HH?|LL?) |^[*↑↓]+ ?| ?[(\[](?:{_FLAG}|[\d.,]+ ?[-–] ?[\d.,]+)[)\]]$| (?:{_FLAG_WORD}|A)$"
    rf"| ?(?:[HL]?!+|[HL]\*+)$|(?P<unit>[\pL%]) {_FLAG}$"
)


@dataclass(frozen=True, eq=False)
class Cells:
    """The meaning of each of a grid's entries."""

    grid: Grid
    traits: np.ndarray
    values: np.ndarray  # NaN unless a number; 1,234 and 1.234 are both 1.234 until the column decides
    units: np.ndarray  # positions in `unit_names`
    unit_names: list[str]
    shapes: np.ndarray  # a Shape, or 0


def examine(grid: Grid) -> Cells:
    traits, values, units, unit_names = _meanings(grid.texts, grid.stored)
    shapes = shapes_of(grid.texts, (traits == WORD) | (traits == 0) | (units > 0))  # 05-Sep passes for a unit
    return Cells(grid, traits, values, units, unit_names, shapes)


def shown_mark(traits: np.ndarray) -> Mark | None:
    """The decimal mark of these cells, if they show one and only one."""
    shown = np.bitwise_or.reduce(traits, axis=None) & (POINT | COMMA)
    return "." if shown == POINT else "," if shown == COMMA else None


def parse_number(text: str, decimal: str | None = None) -> float:
    """One typed number, with either decimal mark. Only `decimal` can settle 1,234.

    >>> parse_number("2,5"), parse_number("1 000"), parse_number("$1,250.50")
    (2.5, 1000.0, 1250.5)
    """
    (traits,), (value,), (unit,), names = _meanings(tidied(pa.array([text], TEXT)), np.full(1, np.nan))
    if not traits & NUMBER or traits & (LIMIT | FLAG) or names[unit] not in {"", "%", *_MONEY}:
        raise InputError(f"“{text}” is not a number. Type one such as 5 or 2.5." if text.strip() else "Type a number.")
    if traits & {".": EITHER_COMMA, ",": EITHER_POINT, None: 0}[decimal]:
        return float(round(value * 1000))
    if traits & EITHER_COMMA and decimal is None:
        raise InputError(f"“{text}” could be {value:g} or {value * 1000:.0f}. Type the one you mean.")
    return float(value)


def parse_numbers(texts: Sequence[str]) -> np.ndarray:
    """Each text's number, NaN for the rest. A limit counts as its value, and a unit is dropped."""
    traits, values, _, _ = _meanings(tidied(pa.array(texts, TEXT)), np.full(len(texts), np.nan))
    thousands = traits & (EITHER_POINT if shown_mark(traits) == "," else EITHER_COMMA) > 0
    values[thousands] = np.rint(values[thousands] * 1000)
    return values


def _meanings(texts: pa.Array, stored: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[str]]:
    values = stored.copy()
    traits = np.where(np.isnan(stored), np.uint16(0), np.uint16(NUMBER))
    units = np.zeros(len(texts), np.int32)

    plain = matches(texts, _PLAIN)
    for start in range(0, len(texts), BATCH_CELLS):  # or the steps between would take most of a large file's memory
        batch = slice(start, start + BATCH_CELLS)
        traits[batch][plain[batch]], values[batch][plain[batch]] = _plain(texts[batch].filter(plain[batch]))

    rest = np.flatnonzero(~plain & texts.is_valid().to_numpy(zero_copy_only=False))
    rest = rest[~matches(texts.take(rest), BLANK)]
    others = texts.take(rest)
    traits[rest] = np.select([matches(others, DATE_PATTERN), matches(others, f"[{_MINUS}—]+")], [DATE, DASH], WORD)

    rest = rest[(traits[rest] == WORD) & matches(others, r"([HL]+ )?[^a-zA-Z\d]*\d.*")]
    bare = pc.replace_substring_regex(texts.take(rest), _FLAGS, r"\1") if len(rest) else texts[:0]
    is_number = matches(bare, _DRESSED)
    rest, bare = rest[is_number], bare.filter(is_number)
    unit_names = [""]
    if len(rest):
        traits[rest], values[rest], unit = _dressed(bare)
        flagged = pc.not_equal(bare, texts.take(rest)).to_numpy(zero_copy_only=False)
        traits[rest[flagged & (traits[rest] != WORD)]] |= FLAG
        named = pa.concat_arrays([pa.array(unit_names, TEXT), unit]).dictionary_encode()
        units[rest], unit_names = named.indices.to_numpy()[1:], named.dictionary.to_pylist()

    infinite = np.isinf(values)
    traits[infinite], values[infinite] = WORD, np.nan
    return traits, values, units, unit_names


def _plain(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The traits and values of ordinary numbers: nearly every cell of a large file."""
    point, comma = (pc.find_substring(texts, mark).to_numpy() for mark in ".,")
    values = (pc.replace_substring(texts, ",", ".") if (comma > 0).any() else texts).cast(pa.float64()).to_numpy()
    mark = np.maximum(point, comma)
    either = (mark > 0) & (pc.binary_length(texts).to_numpy() - mark == 4)
    either[either] = matches(texts.filter(either), r"-?[1-9]\d{0,2}[.,]\d{3}")
    traits = np.full(len(texts), NUMBER, np.uint16)
    traits[point > 0] = NUMBER | POINT
    traits[comma > 0] = NUMBER | COMMA
    traits[either] = NUMBER | np.where(point[either] > 0, EITHER_POINT, EITHER_COMMA)
    return traits, values


def _dressed(texts: pa.Array) -> tuple[np.ndarray, np.ndarray, pa.Array]:
    """The traits, values and units of numbers with thousands separators, odd signs, limits or units."""
    parts = pc.extract_regex(texts, _DRESSED)
    digits, power = parts.field("digits"), pc.replace_substring(parts.field("power"), "−", "-")

    def has(part: str, pattern: str = ".+") -> np.ndarray:
        return matches(parts.field(part), pattern)

    by_point, by_comma = (has("digits", _digits(mark, other)) for mark, other in (".,", ",."))
    either = has("digits", r"[1-9]\d{0,2}[.,]\d{3}") & ~has("power")
    is_comma = by_comma & (~by_point | either & has("digits", ".*,.*"))
    valid = (by_point | by_comma) & (has("open") == has("close"))
    bare = pc.if_else(
        is_comma,
        pc.replace_substring(pc.replace_substring_regex(digits, r"[^\d,]", ""), ",", "."),
        pc.replace_substring_regex(digits, r"[^\d.]", ""),
    )
    numbers = pc.binary_join_element_wise(bare, power, pa.scalar("", TEXT))
    values = pc.if_else(valid, numbers, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
    negative = has("sign", f"[{_MINUS}]") | has("inner") | has("after", "[-−]") | has("open")
    unit = pc.if_else(has("unit"), parts.field("unit"), parts.field("money"))
    unit = pc.replace_substring_regex(pc.utf8_lower(unit), r"(\pL\pL)s?\.?$", r"\1")  # 1 day, 2 days
    unit = pc.replace_substring_regex(unit, r"^y(r|/?o)?$", "year")

    traits = np.full(len(texts), NUMBER, np.uint16)
    for trait, where in (
        (POINT, by_point & ~by_comma),
        (COMMA, by_comma & ~by_point),
        (EITHER_POINT, either & ~is_comma),
        (EITHER_COMMA, either & is_comma),
        (LIMIT, has("limit") | has("after", r"\+")),
        (PADDED, has("digits", r"0\d")),
        (CODE, has("digits", r"0\d\d.*|\d{16,}")),
        (UNIT, matches(unit, ".+")),
    ):
        traits[where] |= trait
    traits[~valid] = WORD
    return traits, np.where(negative, -values, values), unit


def _digits(mark: str, thousands: str) -> str:
    """Digits grouped in threes, or in the Indian way, or not at all; then decimals."""
    grouped = rf"[1-9]\d{{0,2}}([{thousands}'’ ]\d{{3}})+|[1-9]\d?([{thousands}]\d\d)+[{thousands}]\d{{3}}"
    return rf"(\d*|{grouped})([{mark}]\d*)?"
