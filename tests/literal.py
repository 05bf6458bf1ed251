"""The one-column and Relief measures, written slowly and straight from their definitions."""

from itertools import pairwise
from math import lgamma, log, log2, sqrt

import numpy as np
import pandas as pd

SPLIT_MEASURES = (
    *("info_gain", "gain_ratio", "gini", "dkm", "mdl"),
    *("gain_ratio_cost", "dkm_cost", "mdl_sampled", "gain_ratio_weighted", "cost_saved"),
)


def expected_costs(shares, matrix):
    return np.array([shares @ matrix[i] / (1 - shares[i]) if shares[i] < 1 else 0 for i in range(len(shares))])


def entropy(shares):
    return -sum(share * log2(share) for share in shares if share > 0)


def dkm(shares):
    return 2 * sqrt(max(shares) * max(0, 1 - max(shares)))


def code_length(counts):
    rows, classes = sum(counts), len(counts)
    multinomial = lgamma(rows + 1) - sum(lgamma(count + 1) for count in counts)
    return (multinomial + lgamma(rows + classes) - lgamma(classes) - lgamma(rows + 1)) / log(2)


def score_of_counts(measure, counts, matrix, weights):
    """`counts` is branch × class."""
    if measure in ("mdl_sampled", "gain_ratio_weighted"):
        counts = counts * weights
    if measure in ("mdl", "mdl_sampled"):
        return (code_length(counts.sum(axis=0)) - sum(map(code_length, counts))) / counts.sum()

    def impurity(node):
        shares = node / node.sum()
        if measure.endswith("_cost"):
            adjusted = shares * expected_costs(shares, matrix)
            if not adjusted.any():
                return 0
            shares = adjusted / adjusted.sum()
        if measure == "cost_saved":
            return 100 * min(shares @ matrix)
        return 1 - sum(shares**2) if measure == "gini" else dkm(shares) if "dkm" in measure else entropy(shares)

    branch_shares = counts.sum(axis=1) / counts.sum()
    gain = impurity(counts.sum(axis=0)) - branch_shares @ [impurity(branch) for branch in counts]
    return gain / entropy(branch_shares) if "ratio" in measure else gain


def split_score(measure, column, y, matrix):
    """A column's score and its cut. `y` holds class numbers."""
    shares = np.bincount(y) / len(y)
    weights = expected_costs(shares, matrix) / (shares @ expected_costs(shares, matrix))
    known = column.notna().to_numpy()
    values, labels = column.to_numpy()[known], y[known]
    distinct = sorted(set(values))
    if pd.api.types.is_numeric_dtype(column) and len(distinct) > 2:
        cuts = [(low + high) / 2 for low, high in pairwise(distinct)]
        splits = [(cut, [values < cut, values > cut]) for cut in cuts if 2 <= sum(values < cut) <= len(values) - 2]
    else:
        splits = [(np.nan, [values == value for value in distinct])] if len(distinct) > 1 else []
    best = (0.0, np.nan)
    for index, (cut, branches) in enumerate(splits):
        counts = np.array([np.bincount(labels[branch], minlength=len(shares)) for branch in branches])
        score = score_of_counts(measure, counts, matrix, weights) * known.mean()
        if index == 0 or score > best[0] + 1e-10:
            best = (score, cut)
    return best


def diffs(column):
    """(n, n) for one column."""
    known = column.notna().to_numpy()
    values = column.to_numpy()[known]
    result = np.zeros((len(column), len(column)))
    if len(set(values)) < 2:
        return result
    if pd.api.types.is_numeric_dtype(column):
        among_known = np.abs(values[:, None] - values) / np.ptp(values)
    else:
        among_known = (values[:, None] != values).astype(float)
    result[:] = among_known.mean()
    result[np.ix_(known, known)] = among_known
    result[np.ix_(known, ~known)] = among_known.mean(axis=1)[:, None]
    result[np.ix_(~known, known)] = among_known.mean(axis=1)
    return result


def neighbour_weights(distances, neighbors, sigma):
    by_rank = np.zeros(len(distances))
    ranks = np.arange(min(neighbors, len(distances)))
    by_rank[ranks] = np.exp(-((ranks / sigma) ** 2)) if sigma else 1
    in_order = np.sort(distances)
    return np.array([by_rank[np.abs(in_order - distance) < 1e-10].mean() for distance in distances]) / by_rank.sum()


def relief_scores(features, y, matrix, neighbors, sigma):
    """Every Relief measure's score for every column, by one update for each row."""
    all_diffs = np.stack([diffs(features[name]) for name in features], axis=-1)
    distances = all_diffs.sum(axis=-1)
    p = np.bincount(y) / len(y)
    classes = range(len(p))
    expected, average = expected_costs(p, matrix), matrix.sum(axis=1) / (len(p) - 1)
    p_expected, p_average = p * expected / (p @ expected), average / average.sum()
    balanced = p_expected * (1 - p_expected) / (p_expected @ (1 - p_expected))
    updates = []
    for row, own in enumerate(y):

        def near(among, neighbors, row=row):
            others = np.flatnonzero(among & (np.arange(len(y)) != row))
            return neighbour_weights(distances[row, others], neighbors, sigma) @ all_diffs[row, others]

        by_class = [near(y == label, neighbors) for label in classes]

        def update(misses, hit=1, own=own, by_class=by_class):
            return sum(misses[j] * by_class[j] for j in classes if j != own) - hit * by_class[own]

        updates.append(
            {
                "relieff": update(p / (1 - p[own])),
                "relieff_expected_prior": update(p_expected / (1 - p_expected[own])),
                "relieff_average_prior": update(p_average / (1 - p_average[own])),
                "relieff_expected_cost": update(p * matrix[own] / (1 - p[own]), expected[own]),
                "relieff_average_cost": update(matrix[own] / (len(p) - 1), average[own]),
                "relieff_sampled": p_expected[own] / p[own] * update(p / (1 - p[own])),
                "relieff_balanced": balanced[own] / p[own] * update(p_expected / (1 - p_expected[own])),
                "relief": near(y != own, 1) - near(y == own, 1),
                "relief_kukar": p_expected[own] / p[own] * near(y != own, 1) - near(y == own, 1),
            }
        )
    means = {measure: np.mean([update[measure] for update in updates], axis=0) for measure in updates[0]}
    return pd.DataFrame(means, index=features.columns)
