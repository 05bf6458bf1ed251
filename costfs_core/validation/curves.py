"""What held-out risks are worth at other thresholds, and whether they can be believed."""

import numpy as np
import pandas as pd

from costfs_core.validation.figures import Scorer, wilson_interval
from costfs_core.validation.result import EVERYONE, NOBODY


def decision_curve(scorer: Scorer, risks: dict[str, np.ndarray], threshold: float) -> pd.DataFrame:
    """From no threshold at all to well past both the user's own and the prevalence."""
    highest = max(threshold, min(0.95, 3 * max(threshold, scorer.costs.prevalence[scorer.case])))
    thresholds = np.union1d(np.linspace(0, highest, 61)[1:], threshold).clip(max=1 - 1e-9)
    risks = {**risks, EVERYONE: np.ones(len(scorer.y)), NOBODY: np.zeros(len(scorer.y))}
    curves = [
        pd.DataFrame({"way": way, "threshold": thresholds, "net_benefit": scorer.net_benefit(risk, thresholds)})
        for way, risk in risks.items()
    ]
    return pd.concat(curves, ignore_index=True)


def calibration_curve(scorer: Scorer, risk: np.ndarray) -> pd.DataFrame:
    """Up to ten groups of about equal size, and no more than leaves five cases for each."""
    is_case, weights = scorer.y == scorer.case, scorer.weights
    count = int(np.clip(min(is_case.sum(), (~is_case).sum()) // 5, 2, 10))
    group = np.searchsorted(np.quantile(risk, np.linspace(0, 1, count + 1)[1:-1]), risk)
    groups = []
    for rows in (group == each for each in np.unique(group)):
        predicted, observed = (np.average(values[rows], weights=weights[rows]) for values in (risk, is_case))
        # The interval is the sample's own, with its odds then moved to the practice as the estimate's were.
        ends = np.array(wilson_interval(is_case[rows].mean(), scorer.independent_rows(rows, weighted=False)))
        others = rows & ~is_case if (rows & ~is_case).any() else ~is_case
        moved = ends * scorer.costs.practice_weights[scorer.case]
        low, high = moved / (moved + (1 - ends) * weights[others].mean())
        groups.append({"predicted": predicted, "observed": observed, "low": low, "high": high, "rows": rows.sum()})
    return pd.DataFrame(groups)
