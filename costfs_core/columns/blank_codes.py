"""Find numbers that stand for “not known”, such as 999 and −9."""

import numpy as np

from costfs_core.columns.encoding import Encoded

_NINES = (9, 99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 99999, 999999, 9999999)
_HIGH = (*_NINES, 77, 88, 97, 98, 777, 888, 997, 998, 7777, 8888, 9998)
_LOW = (-1, -7, -8, -9, *(-code for code in _HIGH))
WIDE = 200  # among this many columns, some end on 99 by chance


def likely_blank_codes(encoded: Encoded) -> dict[float, dict[str, int]]:
    """Each likely code, with the columns that hold it and how often."""
    numeric = np.array([name not in encoded.levels and name not in encoded.dates for name in encoded.names], dtype=bool)
    low, high = np.fmin.reduce(encoded.values, axis=1), np.fmax.reduce(encoded.values, axis=1)
    wide = numeric.sum() > WIDE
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
    return bool(gap > span / 2 or piled_up)


def _low_code(real: np.ndarray, code: float, count: int, signed_table: bool) -> bool:
    if real[0] < 0 or signed_table:
        return bool(code < -9 and real[0] - code > (real[-1] - real[0]) / 2)
    if code in (-7, -8):
        return count > 1
    return bool(code < -1 or real[-1] > 1)  # −1, 0, 1 is a scale
