"""What held-out risks are worth at other thresholds, and whether they can be believed."""

import numpy as np
import pandas as pd

from costfs_core.validation.figures import Scorer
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
    is_case, seen = scorer.y == scorer.case, scorer.followed > 0
    count = int(np.clip(min(is_case[seen].sum(), (~is_case[seen]).sum()) // (5 * scorer.repeats), 2, 10))
    group = np.searchsorted(np.quantile(risk[seen], np.linspace(0, 1, count + 1)[1:-1]), risk)
    groups = [
        (
            np.average(risk[rows], weights=scorer.weights[rows]),
            *scorer.share_of_cases(rows),
            rows.sum() / scorer.repeats,
        )
        for rows in (seen & (group == each) for each in np.unique(group[seen]))
    ]
    return (
        pd.DataFrame(groups, columns=["predicted", "observed", "low", "high", "rows"])
        .round({"rows": 0})
        .astype({"rows": int})
    )


def roc_curve(scorer: Scorer, risk: np.ndarray) -> pd.DataFrame:
    """The case class against the rest, at no more than about 200 points."""
    from sklearn import metrics  # slow to load

    alarms, caught, _ = metrics.roc_curve(scorer.y == scorer.case, risk, sample_weight=scorer.weights)
    kept = np.unique(np.searchsorted(alarms + caught, np.linspace(0, 2, 201)).clip(max=len(alarms) - 1))
    return pd.DataFrame({"false_positive_rate": alarms[kept], "sensitivity": caught[kept]})
