"""Find numbers that are no measurements: 999 or −9 for “not known”, 1, 2, 3 for categories, 45322 for a day."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from costfs_core._base.messages import Notice
from costfs_core.data import hints
from costfs_core.data.encoding import Encoded, blank_out

_NINES = (9, 99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 99999, 999999, 9999999)
_HIGH = (*_NINES, 77, 88, 97, 98, 777, 888, 997, 998, 7777, 8888, 9998)
_LOW = (-1, -7, -8, -9, *(-code for code in _HIGH))
_RECENT_DAYS = 36_500, 50_000  # 2000 to 2036, as a spreadsheet numbers them
_MOST_CODES = 10
_MOST_NAMED_CODES = 50
_WIDE = 200  # among this many columns, some end on 99 by chance
_FEWEST_IF_WIDE, _SURE_IF_WIDE = 3, 9999


class _Code(NamedTuple):
    name: str
    code: float
    cells: int
    plain: bool


def without_plain_codes(encoded: Encoded, real: Collection[str]) -> Encoded:
    """With blanks in place of the codes that are beyond doubt, except in the columns whose numbers are all `real`."""
    found = [each for each in _codes(encoded, zeros=False) if each.name not in real]
    # A negative code that is plain in two columns is the table's way to write a blank.
    usual = Counter(each.code for each in found if each.plain and each.code < 0)
    codes = tuple((each.name, each.code) for each in found if each.plain or usual[each.code] > 1)
    if not codes:
        return encoded
    blanked = replace(encoded, values=encoded.values.copy(), plain_codes=codes)
    why = "It is a usual code for “not known”, and lies outside the other values."
    notices = (Notice(f"{notice.text} {why}", caution=True) for notice in blank_out(blanked, codes))
    return replace(blanked, notices=(*encoded.notices, *notices))


def codes_outside(quantiles: Sequence[float]) -> list[float]:
    """The usual codes that no measurement with these quantiles would be. A lab's tail may reach 88, but seldom 999."""
    low, high = quantiles[0], quantiles[-1]
    is_coded_answer = low >= 0 and high <= 5 and all(each % 1 == 0 for each in quantiles)
    above = [code for code in _HIGH if code >= max(77 if is_coded_answer else 777, 4 * high)]
    return above + [code for code in _LOW if low > max(0, high / 4) or (code <= -9 and low >= 0)]


def likely_blank_codes(encoded: Encoded) -> dict[float, dict[str, int]]:
    """Each likely code, with the columns that hold it and how often."""
    found: dict[float, dict[str, int]] = {}
    for each in _codes(encoded, zeros=True):
        found.setdefault(each.code, {})[each.name] = each.cells
    return dict(sorted(found.items()))


def _codes(encoded: Encoded, zeros: bool) -> Iterator[_Code]:
    if not (numeric := _numeric(encoded)).any():
        return
    low, high = encoded.summary[:2]
    wide = numeric.sum() > _WIDE
    ends_low = _is_among(low, _LOW)
    signed_table = wide and ((low < 0) & ~ends_low).sum() > numeric.sum() / 4
    if signed_table:
        ends_low &= _is_among(-low, _NINES[1:])
    at_an_end = _is_among(high, _NINES[1:] if wide else _HIGH) | ends_low | (zeros and not wide and low == 0)
    suspects = np.flatnonzero(numeric & at_an_end)
    if wide and len(suspects):  # a code that is frequent enough also stands so far in from its end
        cells, place = encoded.values[suspects], min(_FEWEST_IF_WIDE, encoded.values.shape[1]) - 1
        frequent = _is_among(np.sort(cells)[:, place], (*_LOW, 0)) | _is_among(-np.sort(-cells)[:, place], _HIGH)
        suspects = suspects[frequent | (np.maximum(high, -low)[suspects] >= _SURE_IF_WIDE)]
    for index in suspects.tolist():
        cells = encoded.values[index]
        values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
        places = _codes_among(values, counts, signed_table)
        for place in places:
            code, count = float(values[place]), int(counts[place])
            if not wide or count >= _FEWEST_IF_WIDE or abs(code) >= _SURE_IF_WIDE:
                plain = _is_plain(code, count, np.delete(values, places), len(cells))
                yield _Code(encoded.name_array[index].as_py(), code, count, plain)


def _is_among(values: np.ndarray, codes: Sequence[float]) -> np.ndarray:
    """As `np.isin`, which takes longer to choose its method than this takes in all."""
    return (np.ascontiguousarray(values) == np.array(codes, dtype=float)[:, None]).any(axis=0)


def _is_plain(code: float, count: int, real: np.ndarray, rows: int) -> bool:
    """Whether no measurement would lie there. The more often a value is a real one, the further out it must be."""
    gap, span = max(code - real[-1], real[0] - code), real[-1] - real[0]
    if abs(code) >= 777 or code <= -77:
        return bool(gap > span or (code < 0 <= real[0]))
    if code >= 77:
        return bool(
            (code >= 4 * real[-1] and len(real) > 1) or (code >= 99 and gap > span and count > 1 and len(real) > 1)
        )
    if code in (0, 9):
        return False
    return bool(gap > span / 3 and real[0] > 0 and len(real) > _MOST_CODES) or (
        code == -9 and count > max(1, rows / 100)
    )


def likely_category_codes(encoded: Encoded) -> list[str]:
    """Columns of a few small whole numbers, or of more under a name such as “type” or “site”."""
    head = np.sort(encoded.values[:, :100], axis=1)
    few = (head[:, 1:] > head[:, :-1]).sum(axis=1) < _MOST_NAMED_CODES
    candidates = np.flatnonzero(_numeric(encoded) & few & ~(head > np.floor(head)).any(axis=1))
    values = np.sort(encoded.values[candidates], axis=1)
    distinct = 1 + (values[:, 1:] > values[:, :-1]).sum(axis=1)
    low, high = values[:, 0], np.fmax.reduce(values, axis=1)
    possible = (distinct > 2) & (distinct <= np.minimum(_MOST_NAMED_CODES, (~np.isnan(values)).sum(axis=1) / 3))
    possible &= ~(values > np.floor(values)).any(axis=1)
    small = (distinct <= _MOST_CODES) & (low >= -1) & (low <= np.where(distinct > 4, 2, 10)) & (high <= 20)
    if len(encoded.names) > max(_WIDE, 2 * (possible & small).sum()):  # faint genes or peaks, not a table of codes
        small[:] = False
    names = [encoded.names[index] for index in candidates[possible]]
    return [name for name, plain in zip(names, small[possible], strict=True) if plain or hints.names_a_coding(name)]


def likely_day_numbers(encoded: Encoded) -> list[str]:
    """Columns of ten or more whole numbers that all could be recent days."""
    low, high = encoded.summary[:2]
    recent = _numeric(encoded) & (_RECENT_DAYS[0] < low) & (low < high) & (high < _RECENT_DAYS[1])
    known = {encoded.names[index]: encoded.known(encoded.names[index]) for index in np.flatnonzero(recent)}
    return [name for name, days in known.items() if len(days) >= 10 and (days % 1 == 0).all()]


def _numeric(encoded: Encoded) -> np.ndarray:
    numeric = np.ones(len(encoded.values), dtype=bool)
    numeric[[encoded.position[name] for name in (*encoded.levels, *encoded.dates)]] = False
    return numeric


def _codes_among(values: np.ndarray, counts: np.ndarray, signed_table: bool) -> list[int]:
    """Positions, among a column's sorted distinct values, of those at either end that stand apart as codes."""
    first, last = 0, len(values) - 1
    while last > first and values[last] in _HIGH:
        last -= 1
    while first < last and values[first] in _LOW:
        first += 1
    if first == last:  # at most one real value is left, so only codes that are never measurements count
        sure = np.flatnonzero(_is_among(values, _LOW) & (values <= -9) | _is_among(values, _HIGH) & (values >= 777))
        return sure.tolist() if len(sure) < len(values) else []
    # A true 77 or 88 may top the real values, so the codes start at the first wide gap.
    for top in range(last, len(values) - 1):
        if _high_code(values[first : top + 1], counts[first : top + 1], values[top + 1], counts[top + 1]):
            break
    else:
        top = len(values) - 1
    real = values[first : top + 1]
    low = [place for place in range(first) if _low_code(real, values[place], counts[place], signed_table)]
    if real[0] == 0 and len(real) > 20 and real[1] > (real[-1] - real[1]) / 5 and counts[first] < counts.sum() / 2:
        low += [first] if counts[first] >= 3 else []  # a blood pressure of 0
    return [*low, *range(top + 1, len(values))]


def _high_code(real: np.ndarray, counts: np.ndarray, code: float, count: int) -> bool:
    gap, span = code - real[-1], real[-1] - real[0]
    if code == 9:
        return bool(real[-1] <= 5 and count > 1 and (real == np.floor(real)).all())
    if code in (77, 88, 97, 98):  # common as real values
        return bool(gap > 2 * span)
    piled_up = gap >= 5 and count >= 5 * counts[-3:].mean()
    return bool(gap > span / (10 if code >= 999 else 2) or piled_up)  # few measurements end on 999 by chance


def _low_code(real: np.ndarray, code: float, count: int, signed_table: bool) -> bool:
    if real[0] < 0 or signed_table:
        return bool(code < -9 and real[0] - code > (real[-1] - real[0]) / 2)
    if code in (-7, -8):
        return count > 1
    return bool(code < -1 or real[-1] > 1)  # −1, 0, 1 is a scale
