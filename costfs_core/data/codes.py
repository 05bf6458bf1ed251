"""Find numbers that are no measurements: 999 or −9 for “not known”, 1, 2, 3 for categories, 45322 for a day."""

import numpy as np

from costfs_core.data import hints
from costfs_core.data.encoding import Encoded

_NINES = (9, 99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 99999, 999999, 9999999)
_HIGH = (*_NINES, 77, 88, 97, 98, 777, 888, 997, 998, 7777, 8888, 9998)
_LOW = (-1, -7, -8, -9, *(-code for code in _HIGH))
_RECENT_DAYS = 36_500, 50_000  # 2000 to 2036, as a spreadsheet numbers them
_MOST_CODES = 10
_MOST_NAMED_CODES = 50
_WIDE = 200  # among this many columns, some end on 99 by chance


def likely_blank_codes(encoded: Encoded) -> dict[float, dict[str, int]]:
    """Each likely code, with the columns that hold it and how often."""
    numeric = _numeric(encoded)
    low, high = np.fmin.reduce(encoded.values, axis=1), np.fmax.reduce(encoded.values, axis=1)
    wide = numeric.sum() > _WIDE
    at_an_end = np.isin(high, _HIGH) | np.isin(low, _LOW) | ((low == 0) & ~wide)
    signed_table = wide and ((low < 0) & ~np.isin(low, _LOW)).sum() > numeric.sum() / 4
    found: dict[float, dict[str, int]] = {}
    for index in np.flatnonzero(numeric & at_an_end):
        name = encoded.names[index]
        values, counts = np.unique(encoded.known(name), return_counts=True)
        for place in _codes_among(values, counts, signed_table):
            if not wide or counts[place] >= 3 or abs(values[place]) >= 9999:
                found.setdefault(float(values[place]), {})[name] = int(counts[place])
    return dict(sorted(found.items()))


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
    low, high = np.fmin.reduce(encoded.values, axis=1), np.fmax.reduce(encoded.values, axis=1)
    recent = _numeric(encoded) & (_RECENT_DAYS[0] < low) & (low < high) & (high < _RECENT_DAYS[1])
    known = {encoded.names[index]: encoded.known(encoded.names[index]) for index in np.flatnonzero(recent)}
    return [name for name, days in known.items() if len(days) >= 10 and (days % 1 == 0).all()]


def _numeric(encoded: Encoded) -> np.ndarray:
    return np.array([name not in encoded.levels and name not in encoded.dates for name in encoded.names], dtype=bool)


def _codes_among(values: np.ndarray, counts: np.ndarray, signed_table: bool) -> list[int]:
    """Positions, among a column's sorted distinct values, of those at either end that stand apart as codes."""
    first, last = 0, len(values) - 1
    while last > first and values[last] in _HIGH:
        last -= 1
    while first < last and values[first] in _LOW:
        first += 1
    if first == last:
        return []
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
