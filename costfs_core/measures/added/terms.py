"""Columns as terms of a regression. Arrays are (terms, rows), or (columns, terms, rows) for a block of columns."""

from typing import NamedTuple

import numpy as np

from costfs_core._base.curves import KNOT_QUANTILES, normal_scores, spline_bends

BLOCK_CELLS = 200_000  # in one piece of work
MOST_CATEGORIES = 30  # of a candidate; the rarer ones count as one
_KNOT = 1.2816  # with 0 and its negative: a normal score's 10th, 50th and 90th percentiles


class Candidates(NamedTuple):
    """Columns with equally many terms, each centred, and 0 where the column is blank."""

    terms: np.ndarray
    blank: np.ndarray  # (columns, rows)
    variance: np.ndarray  # (columns, terms), over all rows
    sparseness: np.ndarray  # (columns, terms): 1 for a rare flag, and 0 for a term with tails no heavier than normal
    starts_with_line: bool

    @staticmethod
    def of(terms: np.ndarray, blank: np.ndarray | None = None, starts_with_line: bool = False) -> "Candidates":
        """Takes over `terms`."""
        blank = np.zeros((len(terms), terms.shape[2]), dtype=bool) if blank is None else blank
        seen = np.full((len(terms), 1), terms.shape[2])
        if has_blanks := blank.any():
            seen = np.maximum(seen - blank.sum(axis=1, keepdims=True), 1)
            np.copyto(terms, 0, where=blank[:, None])
        terms -= (terms @ np.ones(terms.shape[2]) / seen)[..., None]
        if has_blanks:
            np.copyto(terms, 0, where=blank[:, None])
        squares = np.square(terms)
        variance = np.vecdot(terms, terms) / seen
        sparseness = np.vecdot(squares, squares) / seen / np.maximum(variance, 1e-12) - 3 * variance
        return Candidates(terms, blank, variance * seen / terms.shape[2], np.maximum(sparseness, 0), starts_with_line)


def of_numbers(values: np.ndarray) -> Candidates:
    """Each column's normal score, and the bend of a spline with three knots."""
    terms = np.empty((len(values), 2, values.shape[1]))
    line, bend = terms[:, 0], terms[:, 1]
    line[:] = normal_scores(values)
    # The spline's symmetric form, so that reversing a scale changes nothing.
    within = np.subtract(_KNOT, np.abs(line, out=bend))
    within.clip(0, _KNOT, out=within)
    bend += within * within * within * (1 / (3 * _KNOT**2))
    found = Candidates.of(terms, np.isnan(values), starts_with_line=True)
    two_values = (np.vecdot(line, bend) / values.shape[1]) ** 2 > (1 - 1e-9) * found.variance.prod(axis=1)
    bend[two_values] = 0
    return found


def of_column(values: np.ndarray, nominal: bool, most: int = MOST_CATEGORIES) -> Candidates:
    if not nominal or np.isnan(values).all():
        return of_numbers(values[None])
    return Candidates.of(indicators(pooled(values, most))[None], np.isnan(values)[None])


def pooled(codes: np.ndarray, most: int) -> np.ndarray:
    """At most so many categories: the rarest become −1. Equally rare ones share their fate, whatever their names."""
    levels, sizes = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return codes if len(levels) <= most else np.where(np.isin(codes, levels[sizes <= np.sort(sizes)[-most]]), -1, codes)


def indicators(codes: np.ndarray) -> np.ndarray:
    return (codes == np.unique(codes[~np.isnan(codes)])[:, None]).astype(float)


def curve(values: np.ndarray, knots: int) -> np.ndarray:
    """The normal score of a column without blanks, then the bends of a spline: fewer if it has few values."""
    [line] = normal_scores(values[None])
    places = np.unique(line)
    if len(places) > knots:
        spread = np.quantile(line, KNOT_QUANTILES[knots])
        places = spread if np.diff(spread).min() > 1e-6 else np.quantile(places, np.linspace(0, 0.95, knots))
    return np.array([line, *(spline_bends(line, places) if len(places) > 2 else ())])


def cosines(line: np.ndarray) -> list[np.ndarray]:
    """The first 8 and the first 16 terms of a cosine series over the line's range, for bends that a spline misses."""
    if len(np.unique(line)) <= max(KNOT_QUANTILES):
        return []
    series = np.polynomial.chebyshev.chebvander(np.cos(np.pi * (line - line.min()) / np.ptp(line)), 16).T[1:]
    return [series[:8], series]


def orthonormal(terms: np.ndarray) -> np.ndarray:
    """A row of ones, then uncorrelated terms of variance 1 that span the same as `terms`."""
    centred = terms - terms.mean(axis=1, keepdims=True)
    variances, directions = np.linalg.eigh(centred @ centred.T / terms.shape[1])
    kept = variances > 1e-10
    return np.vstack([np.ones(terms.shape[1]), (directions[:, kept] / np.sqrt(variances[kept])).T @ centred])
