"""A column as a model's inputs. Whatever is learnt here is learnt from the training rows alone.

Every input averages 0 over the rows where it is known, and a blank counts as 0. So being blank says nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

MOST_INDICATORS = 20  # a category with more values is replaced by the class shares among each value's rows
_KNOT_QUANTILES = np.array([NormalDist().cdf(score) for score in np.linspace(-3, 3, 25)])
_HINGE = 0.8  # the normal scores, up and down, at which a curve may bend
_MOST_FACTORS = 5  # inputs of one column that enter its products
_CROSS_FITS, _PSEUDO_ROWS = 5, 10


@dataclass(frozen=True, eq=False)
class Lookup:
    """Functions of one column: straight between the knots, and level beyond them. A category's code is a knot."""

    knots: np.ndarray
    table: np.ndarray  # (functions, knots)

    def at(self, values: np.ndarray, blank: float = 0.0) -> np.ndarray:
        found = np.empty((len(self.table), len(values)))
        for each, heights in enumerate(self.table):
            found[each] = np.interp(values, self.knots, heights)
        found[:, np.isnan(values)] = blank
        return found


Coded = tuple[Lookup, np.ndarray]  # with the inputs of the training rows
Multiplied = tuple[tuple[Lookup, Lookup], np.ndarray, np.ndarray]  # the factors, their products' means, and the inputs


def number_inputs(values: np.ndarray, bends: bool) -> Coded:
    """The normal score, and with `bends` a hinge on each side. Knots lie between patients' values, never at one's."""
    from scipy.special import ndtri  # slow to load

    known = np.sort(values[~np.isnan(values)])
    if not len(known) or known[0] == known[-1]:
        return _centred(Lookup(np.zeros(1), np.zeros((1, 1))), values)
    if ((known == known[0]) | (known == known[-1])).all():
        return _centred(Lookup(known[[0, -1]], np.array([[-1.0, 1.0]])), values)
    above = (_KNOT_QUANTILES * len(known)).round().astype(int).clip(1, len(known) - 1)
    knots = np.unique(known[above - 1] / 2 + known[above] / 2)
    scores = ndtri((known.searchsorted(knots) + known.searchsorted(knots, "right")) / (2 * len(known)))
    hinges = [np.maximum(scores - _HINGE, 0), np.maximum(-scores - _HINGE, 0)] if bends else []
    return _centred(Lookup(knots, np.array([scores, *hinges])), values)


def indicator_inputs(codes: np.ndarray, levels: int) -> Coded:
    """An indicator for each value, or one for two values. They follow the rows' order, so labels change nothing."""
    seen, first = np.unique(codes[~np.isnan(codes)], return_index=True)
    seen = seen[np.argsort(first)] if len(seen) else np.zeros(1)
    # Under one ridge penalty, these heights shrink the gap between any two values as much as a yes/no number's.
    table = 2.0 * (seen[:1, None] == np.arange(levels)) if len(seen) <= 2 else 2**0.5 * np.eye(levels)[seen.astype(int)]
    lookup, inputs = _centred(Lookup(np.arange(levels, dtype=float), table), codes)
    return Lookup(lookup.knots, lookup.table * np.isin(lookup.knots, seen)), inputs


def class_share_inputs(codes: np.ndarray, levels: int, membership: np.ndarray, patients: np.ndarray) -> Coded:
    """Target encoding. A training row's shares come from other patients, or the model would trust them too much."""
    known = np.flatnonzero(~np.isnan(codes))
    level, part = codes[known].astype(int), np.unique(patients[known], return_inverse=True)[1] % _CROSS_FITS
    cell, cells = part * levels + level, _CROSS_FITS * levels
    counts = np.array([np.bincount(cell, own, cells) for own in membership[known].T]).reshape(-1, _CROSS_FITS, levels)

    def excess(counts: np.ndarray) -> np.ndarray:
        shares = counts.sum(axis=-1, keepdims=True) / np.maximum(counts.sum(axis=(0, -1)), 1)[..., None]
        return (counts - shares * counts.sum(axis=0)) / (counts.sum(axis=0) + _PSEUDO_ROWS)

    inputs = np.zeros((len(counts), len(codes)))
    inputs[:, known] = excess(counts.sum(axis=1, keepdims=True) - counts)[:, part, level]
    spread = np.maximum(inputs.std(axis=1, keepdims=True), 0.01)
    return Lookup(np.arange(levels, dtype=float), excess(counts.sum(axis=1)) / spread), inputs / spread


def product_inputs(lookups: Sequence[Lookup], values: np.ndarray) -> Multiplied:
    """Of two columns that interact."""
    first, second = (Lookup(own.knots, own.table[:_MOST_FACTORS]) for own in lookups)
    found = products((first, second), values)
    means = np.nansum(found, axis=1, keepdims=True) / max(np.isfinite(found[0]).sum(), 1)
    return (first, second), means, np.nan_to_num(found - means)


def products(factors: tuple[Lookup, Lookup], values: np.ndarray) -> np.ndarray:
    first, second = (factor.at(own, np.nan) for factor, own in zip(factors, values, strict=True))
    return (first[:, None] * second).reshape(len(first) * len(second), -1)


def with_categories(values: np.ndarray, categories: tuple[Lookup | None, ...]) -> np.ndarray:
    """Numbers as they are, then the inputs of each category. Blanks stay blank."""
    coded = [lookup.at(values[each], np.nan) for each, lookup in enumerate(categories) if lookup]
    return np.vstack([values[[lookup is None for lookup in categories]], *coded]) if coded else values


def _centred(lookup: Lookup, values: np.ndarray) -> Coded:
    inputs, known = lookup.at(values), ~np.isnan(values)
    mean = inputs.sum(axis=1, keepdims=True) / max(known.sum(), 1)
    return Lookup(lookup.knots, lookup.table - mean), inputs - mean * known
