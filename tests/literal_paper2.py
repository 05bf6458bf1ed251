"""FSSH and its rivals, written slowly and straight from their definitions."""

from fractions import Fraction
from functools import cache
from itertools import combinations
from statistics import correlation, mean, stdev

import numpy as np
import pandas as pd

from tests.literal import diffs


def fast(x, positive):
    exact = [Fraction(str(value)) for value in x.tolist()]
    thresholds = [mean(part) for part in np.array_split(np.array(sorted(exact)), 10) if len(part)]
    above = [np.array([value > threshold for value in exact]) for threshold in thresholds]
    false, true = zip(
        *sorted([(0, 0), (1, 1), *((at[~positive].mean(), at[positive].mean()) for at in above)]), strict=True
    )
    return abs(np.trapezoid(true, false) - 0.5)


def pearson(x, positive):
    return abs(correlation(x.tolist(), positive.tolist()))


def signal_to_noise(x, positive):
    groups = x[positive].tolist(), x[~positive].tolist()
    spread = sum(stdev(group) for group in groups if len(group) > 1)
    return abs(mean(groups[0]) - mean(groups[1])) / max(spread, 0.01 * stdev(x.tolist()))


TWO_GROUP = {"fast": (fast, 0.5), "pearson": (pearson, 0), "signal_to_noise": (signal_to_noise, 0)}


def two_group_score(measure, column, y):
    separation, no_information = TWO_GROUP[measure]
    known = column.notna().to_numpy()
    values = column.to_numpy()[known]
    if len(set(values)) < 2:
        return no_information
    versions = [values] if pd.api.types.is_numeric_dtype(column) else [(values == each) * 1.0 for each in set(values)]
    sides = [y[known] == label for label in np.unique(y)]
    best = max(np.mean([separation(x, side) if 0 < side.mean() < 1 else 0 for side in sides]) for x in versions)
    return no_information + best * known.mean()


def game(features, y, neighbors=1):
    """v, as a function of a frozenset of names."""
    by_column = {name: diffs(column) for name, column in features.items()}
    neighbors = min(neighbors, len(y) - 1)

    @cache
    def worth(coalition):
        distances = sum((by_column[name] for name in coalition), np.diag(np.full(len(y), np.inf)))
        last = np.sort(distances)[:, [neighbors - 1]]
        closer, tied = distances < last - 1e-9, np.abs(distances - last) <= 1e-9
        votes = closer + tied * (neighbors - closer.sum(axis=1, keepdims=True)) / tied.sum(axis=1, keepdims=True)
        hits = (votes * (y[:, None] == y)).sum(axis=1) / neighbors
        return np.mean([hits[y == label].mean() for label in np.unique(y)])

    return worth


def shapley_values(features, y, coalition_size=3, neighbors=1):
    worth = game(features, y, neighbors)

    def value(name):
        others = [other for other in features if other != name]
        by_size = [map(frozenset, combinations(others, size)) for size in range(min(coalition_size, len(others) + 1))]
        return np.mean([np.mean([worth(each | {name}) - worth(each) for each in of_size]) for of_size in by_size])

    return pd.Series({name: value(name) for name in features})
