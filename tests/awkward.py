"""Seeded tables with ties, duplicates, blanks and tiny classes."""

import numpy as np
import pandas as pd


def awkward_table(seed, rows=None, classes=None):
    """(features, class numbers, costs). Some columns carry signal."""
    random = np.random.default_rng(seed)
    classes = classes or int(random.integers(2, 5))
    rows = rows or int(random.integers(12, 70))
    y = random.choice(classes, rows, p=random.dirichlet(np.full(classes, 1.5)))
    kinds = {
        "lab": lambda: random.normal(size=rows) + y,
        "skewed": lambda: random.lognormal(0, 3, rows),
        "tenths": lambda: random.integers(0, 8, rows) / 10,
        "flag": lambda: (random.random(rows) < 0.2 + 0.5 * (y == 0)).astype(float),
        "grade": lambda: np.minimum(random.poisson(0.5 + y), 3).astype(float),
        "ward": lambda: random.choice(list("abcd"), rows),
        "sex": lambda: random.choice(["f", "m"], rows),
        "constant": lambda: np.full(rows, 3.0),
    }
    chosen = ["grade", *random.choice(list(kinds), int(random.integers(0, 16)))]
    features = pd.DataFrame({f"{kind} {index}": kinds[kind]() for index, kind in enumerate(chosen)})
    for name in features.columns[1:]:
        features[name] = features[name].mask(random.random(rows) < random.choice([0, 0, 0, 0.1, 0.7]))
    with_copies = np.where(random.random(rows) < 0.2, random.integers(0, rows, rows), np.arange(rows))
    y = y[with_copies]
    y[:classes] = np.arange(classes)
    matrix = random.integers(1, 20, (classes, classes)) * (1 - np.eye(classes))
    return features.iloc[with_copies].reset_index(drop=True), y, pd.DataFrame(matrix)
