"""The Relief family. Each member weighs T[i, j], the mean diff from rows of class i to their neighbours of class j."""

from typing import NamedTuple

import numpy as np

from costfs_core.costs.model import CostModel


class Variant(NamedTuple):
    """score = Σ weights[i, j] · T[i, j]"""

    weights: np.ndarray
    nearest_only: bool = False  # one hit, and one miss of whichever class
    even_handed: bool = False  # weights[i, j] = weights[j, i], so that sparse and dense classes cancel


def plain(costs: CostModel) -> Variant:
    return _variant(costs.shares, _among_others(costs.shares))


def expected_prior(costs: CostModel) -> Variant:
    return _variant(costs.shares, _among_others(costs.expected_shares))


def average_prior(costs: CostModel) -> Variant:
    return _variant(costs.shares, _among_others(costs.average_shares))


def expected_cost(costs: CostModel) -> Variant:
    return _variant(costs.shares, _among_others(costs.prevalence) * costs.matrix, costs.expected)


def average_cost(costs: CostModel) -> Variant:
    return _variant(costs.shares, costs.matrix / (len(costs.matrix) - 1), costs.average)


def sampled(costs: CostModel) -> Variant:
    return _variant(costs.expected_shares, _among_others(costs.shares))


def balanced(costs: CostModel) -> Variant:
    shares = costs.expected_shares
    rows = shares * _rest(shares)
    return _variant(rows / rows.sum(), _among_others(shares))._replace(even_handed=True)


def nearest(costs: CostModel) -> Variant:
    return _variant(costs.shares, np.ones((1, 1)))._replace(nearest_only=True)


def kukar(costs: CostModel) -> Variant:
    return _variant(costs.shares, costs.cost_weights[:, None])._replace(nearest_only=True)


def _variant(rows: np.ndarray, misses: np.ndarray, hits: np.ndarray | float = 1.0) -> Variant:
    """Σ_i rows_i · (Σ_{j≠i} misses_ij · T[i, j] − hits_i · T[i, i])"""
    weights = rows[:, None] * np.broadcast_to(misses, (len(rows), len(rows)))
    np.fill_diagonal(weights, -rows * hits)
    return Variant(weights)


def _among_others(shares: np.ndarray) -> np.ndarray:
    """[i, j]: the share of class j among the classes other than i."""
    return shares / _rest(shares)[:, None]


def _rest(shares: np.ndarray) -> np.ndarray:
    """1 − shares, without the cancellation that lopsided costs would bring."""
    return (1 - np.eye(len(shares))) @ shares
