"""The one-column measures, each as the criterion that it gives the cut search."""

import numpy as np

from costfs_core.costs.model import CostModel
from costfs_core.measures.splits.kernels.impurity import CODE_LENGTH, DKM, ENTROPY, GINI, LEAST_COST, Criterion


def info_gain(costs: CostModel) -> Criterion:
    return _on_counts(ENTROPY, costs)


def gain_ratio(costs: CostModel) -> Criterion:
    return info_gain(costs)._replace(ratio=True)


def gini(costs: CostModel) -> Criterion:
    return _on_counts(GINI, costs)


def dkm(costs: CostModel) -> Criterion:
    return _on_counts(DKM, costs)


def mdl(costs: CostModel) -> Criterion:
    return _on_counts(CODE_LENGTH, costs)


def gain_ratio_cost(costs: CostModel) -> Criterion:
    return gain_ratio(costs)._replace(matrix=costs.matrix, node_weights=costs.practice_weights)


def dkm_cost(costs: CostModel) -> Criterion:
    return dkm(costs)._replace(matrix=costs.matrix, node_weights=costs.practice_weights)


def mdl_sampled(costs: CostModel) -> Criterion:
    return mdl(costs)._replace(weights=costs.cost_weights)


def gain_ratio_weighted(costs: CostModel) -> Criterion:
    return gain_ratio(costs)._replace(weights=costs.cost_weights)


def cost_saved(costs: CostModel) -> Criterion:
    scale = 100 * costs.blanket_costs.max()
    return _on_counts(LEAST_COST, costs)._replace(weights=costs.practice_weights, matrix=costs.matrix, scale=scale)


def _on_counts(impurity: int, costs: CostModel) -> Criterion:
    return Criterion(impurity, np.ones(len(costs.shares)), np.empty((0, 0)), np.empty(0), ratio=False, scale=1.0)
