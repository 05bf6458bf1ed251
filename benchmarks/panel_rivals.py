"""Other ways to a panel: the lasso and mRMR, each with scikit-learn's logistic regression, and CostFS 0.2.0."""

from collections.abc import Callable
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold

Selector = Callable[[np.ndarray, np.ndarray, np.ndarray, int], np.ndarray]


def lasso(inputs: np.ndarray, owners: np.ndarray, ill: np.ndarray, size: int) -> np.ndarray:
    """The first columns to enter the path of L1-penalised logistic regression."""
    slopes = np.abs(inputs.T @ (ill - ill.mean()))
    strong = np.argsort(-slopes)[:500]
    for factor in 1.15 ** np.arange(1, 60):
        fitted = LogisticRegression(l1_ratio=1, solver="liblinear", intercept_scaling=100, random_state=0)
        fitted.set_params(C=factor / slopes.max())
        sizes = np.bincount(owners[strong], np.abs(fitted.fit(inputs[:, strong], ill).coef_[0]))
        if np.count_nonzero(sizes) >= size:
            break
    return np.argsort(-sizes)[:size]


def mrmr(inputs: np.ndarray, owners: np.ndarray, ill: np.ndarray, size: int) -> np.ndarray:
    """The F statistic over the mean correlation with those already chosen (the FCQ form)."""
    squared = (inputs.T @ (ill - ill.mean()) / (len(ill) * ill.std())) ** 2
    relevance = squared / (1 - squared)
    chosen: Any = []
    for _ in range(size):
        redundancy = np.abs(inputs.T @ inputs[:, chosen] / len(ill)).mean(axis=1).clip(1e-3) if chosen else 1
        chosen.append(np.where(np.isin(owners, owners[chosen]), -1, relevance / redundancy).argmax())
    return owners[chosen]


def rival_cost(select: Selector, train: pd.DataFrame, test: pd.DataFrame, miss: float, size: int) -> float:
    """Per 100 test rows. The chosen columns are refitted, which spares the lasso its shrinkage."""
    features = pd.concat([train, test]).drop(columns="ill")
    numbers = features.select_dtypes("number")
    parts = [pd.get_dummies(features[name]).to_numpy(float) for name in features.columns.difference(numbers.columns)]
    owners = np.repeat(np.arange(features.shape[1]), [1] * numbers.shape[1] + [part.shape[1] for part in parts])
    inputs, ill = np.hstack([numbers.to_numpy(float), *parts]), train["ill"].to_numpy()
    inputs = (inputs - inputs[: len(ill)].mean(axis=0)) / (inputs[: len(ill)].std(axis=0) + 1e-12)
    kept = inputs[:, np.isin(owners, select(inputs[: len(ill)], owners, ill, size))]
    risk = LogisticRegression(max_iter=1000).fit(kept[: len(ill)], ill).predict_proba(kept[len(ill) :])[:, 1]
    return cost_per_100(test["ill"], risk > 1 / (1 + miss), miss)


def cross_validated_cost(select: Selector, table: pd.DataFrame, miss: float, size: int) -> float:
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=3 if len(table) < 900 else 1, random_state=0)
    splits = folds.split(table, table["ill"])
    return fmean(rival_cost(select, table.iloc[train], table.iloc[test], miss, size) for train, test in splits)


def cost_per_100(ill: pd.Series, flagged: np.ndarray, miss: float, alarm: float = 1.0) -> float:
    return 100 * np.where(ill, miss * ~flagged, alarm * flagged).mean()


def released_cost(checkout: str, table: dict[str, list], miss: float, size: int) -> float:
    """0.2.0's Check of its top columns, over three seeds. It runs in a Python of its own."""
    import sys

    sys.path.insert(0, checkout)
    import pandas as pd

    import costfs_core as cf

    frame, costs = pd.DataFrame(table), pd.DataFrame([[0, 1], [miss, 0]], ["False", "True"], ["False", "True"])
    studies = (cf.Study(frame, "ill", include=list(table)[:-1], patient=False, seed=seed) for seed in range(3))
    return sum(cf.validate(study, "mdl_sampled", costs, [size]).cost_per_100[0] for study in studies) / 3
