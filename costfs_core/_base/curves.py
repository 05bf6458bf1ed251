"""Numbers as terms of a regression that neither their units nor a wild value can move."""

import numpy as np

# Harrell's places for so many knots, as quantiles
KNOT_QUANTILES = {3: (0.1, 0.5, 0.9), 4: (0.05, 0.35, 0.65, 0.95), 5: (0.05, 0.275, 0.5, 0.725, 0.95)}


def normal_scores(values: np.ndarray) -> np.ndarray:
    """For each row of `values`, the normal quantile at (mid-rank − ½) / count. Blanks stay blank and do not count."""
    from scipy.special import ndtri  # slow to load

    length = values.shape[1]
    blank = np.isnan(values)
    order, ordered = _sorted(values)
    starts = np.ones(values.shape, dtype=bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=starts[:, 1:])
    uneven = blank.any(axis=1) | ~starts.all(axis=1)
    scores = np.empty(values.shape)
    scores.ravel()[order] = ndtri((np.arange(length) + 0.5) / length)

    first = np.flatnonzero(starts[uneven])
    ties = np.diff(first, append=uneven.sum() * length)
    row, place = np.divmod(first, max(length, 1))
    counts = length - blank[uneven].sum(axis=1)
    shares = np.where(place < counts[row], (place + ties / 2) / np.maximum(counts, 1)[row], np.nan)
    scores.ravel()[order[uneven].ravel()] = np.repeat(ndtri(shares), ties)
    return scores


def _sorted(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's flat positions from its lowest value to its blanks, and the values in that order.

    numpy sorts numbers three times as fast as positions, so each number carries its position in its last bits.
    """
    largest, last_bits = np.finfo(float).max, (1 << values.size.bit_length()) - 1
    order = np.fmin(values, largest, dtype=float, order="C").view(np.int64)
    order &= ~last_bits
    order |= np.arange(values.size).reshape(values.shape)
    order.view(float).sort()
    order &= last_bits
    ordered = values.take(order)
    for row in np.flatnonzero((ordered[:, 1:] < ordered[:, :-1]).any(axis=1)):  # those bits told two values apart
        again = ordered[row].argsort()
        order[row], ordered[row] = order[row, again], ordered[row, again]
    return order, ordered


def spline_bends(x: np.ndarray, knots: np.ndarray) -> list[np.ndarray]:
    """The terms that a restricted cubic spline adds to a straight line: one for each knot but the last two.

    Each entry of `knots`, which rise, broadcasts against `x`.
    """

    def cubed_beyond(knot: np.ndarray) -> np.ndarray:
        beyond = np.maximum(x - knot, 0)
        return beyond * beyond * beyond

    *inner, last_but_one, last = knots
    tail = cubed_beyond(last)
    slope = (cubed_beyond(last_but_one) - tail) / (last - last_but_one)
    return [(cubed_beyond(knot) - tail - slope * (last - knot)) / (last - knots[0]) ** 2 for knot in inner]
