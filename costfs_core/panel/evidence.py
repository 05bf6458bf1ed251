"""What a rule's decisions were worth, on held-out patients or on a second cohort."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from costfs_core.costs.presets import miss_ratio
from costfs_core.measures.baseline import Z_95
from costfs_core.panel.rule import Predictions
from costfs_core.validation.curves import calibration_curve, decision_curve, roc_curve
from costfs_core.validation.figures import Scorer, wilson_interval
from costfs_core.validation.result import Verdict
from costfs_core.validation.verdict import SHARED_TRAINING

PANEL = "panel"  # its way in a decision curve
_ONE_SIDED = 1.645  # standard errors, at 5%


@dataclass(frozen=True)
class Saving:
    """Per 100, with its 95% interval."""

    verdict: Verdict
    per_100: float
    low: float
    high: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Evidence:
    """What a rule did on patients that it had not seen. Figures per 100 follow any prevalence in the costs.

    Attributes
    ----------
    cost_per_100, cost_se : float
        Mistakes and prices together, and the standard error of that.
    mistakes_per_100, price_per_100 : float
        Its two parts.
    missed_per_100, false_alarms_per_100 : float
        For the case against all other classes.
    blanket, blanket_cost_per_100
        The class that is cheapest to decide for everyone, and what that costs.
    saving : Saving
        Against the blanket decision: `per_100`, its 95% interval from `low` to `high`, and a `verdict`.
    figures : DataFrame
        `estimate`, `low` and `high` of "sensitivity", "specificity", "ppv", "npv" and "auc".
    confusion, confusion_per_100 : DataFrame
        True × decided. The first counts rows whose outcome is known; over repeated folds, it is their rounded mean.
    roc : DataFrame
        `false_positive_rate` and `sensitivity`.
    calibration : DataFrame
        `predicted`, `observed`, `low`, `high` and `rows`, in groups of rising risk.
    decision_curve : DataFrame or None
        `way`, `threshold` and `net_benefit`. Two classes only.
    threshold : float or None
        The risk above which these costs say to act. Two classes only.
    branches : tuple of float or None
        With two stages, the shares of patients below, within and above the risks at which the second is ordered.
    """

    cost_per_100: float
    mistakes_per_100: float
    price_per_100: float
    cost_se: float
    missed_per_100: float
    false_alarms_per_100: float
    blanket: str
    blanket_cost_per_100: float
    saving: Saving
    figures: pd.DataFrame
    confusion: pd.DataFrame
    confusion_per_100: pd.DataFrame
    roc: pd.DataFrame
    calibration: pd.DataFrame
    decision_curve: pd.DataFrame | None
    threshold: float | None
    branches: tuple[float, float, float] | None


def evidence(scorer: Scorer, found: Predictions, classes: Sequence[str], *, cross_validated: bool = False) -> Evidence:
    """`found` has a prediction for each of the scorer's rows."""
    summary, labels = scorer.summary(found.decided, found.price), list(classes)
    risk, price = found.probabilities[:, scorer.case], 100 * scorer.mean(found.price)
    threshold = 1 / (1 + miss_ratio(scorer.costs, scorer.case)) if len(labels) == 2 else None
    below, within, above = (scorer.mean(found.branch == branch) for branch in (-1, 0, 1))
    return Evidence(
        **{name: summary[name] for name in ("cost_per_100", "cost_se", "missed_per_100", "false_alarms_per_100")},
        mistakes_per_100=100 * scorer.mean(scorer.costs.matrix[scorer.y, found.decided]),
        price_per_100=price,
        blanket=labels[scorer.blanket[0]],
        blanket_cost_per_100=100 * scorer.mean(scorer.costs.matrix[scorer.y, scorer.blanket]),
        saving=against_blanket(scorer, found, cross_validated=cross_validated),
        figures=_figures(scorer, found, summary),
        confusion=pd.DataFrame(scorer.counts(found.decided), index=labels, columns=labels),
        confusion_per_100=pd.DataFrame(scorer.per_100(found.decided), index=labels, columns=labels),
        roc=roc_curve(scorer, risk),
        calibration=calibration_curve(scorer, risk),
        decision_curve=None if threshold is None else decision_curve(scorer, {PANEL: risk}, threshold),
        threshold=threshold,
        branches=(below, within, above) if (found.branch >= 0).any() else None,
    )


def beyond_known(scorer: Scorer, found: Predictions, known: Predictions) -> Saving:
    """What the other columns save, beside the decisions that the known ones would give alone."""
    saved, error = _saved(scorer, found, known.decided)
    beyond = scorer.beyond_guessing(found.decided, found.blanks, known.decided) if found.blanks.any() else np.inf
    return _saving(saved, error, clear=beyond > Z_95, possible=saved > error and beyond > _ONE_SIDED)


def against_blanket(scorer: Scorer, found: Predictions, *, cross_validated: bool) -> Saving:
    """A saving counts only if the decisions also beat themselves permuted, which luck among a few cases does not."""
    saved, error = _saved(scorer, found, scorer.blanket)
    beyond = scorer.beyond_guessing(found.decided, found.blanks) / (SHARED_TRAINING if cross_validated else 1)
    return _saving(saved, error, clear=beyond > Z_95, possible=saved > error / 2 and beyond > _ONE_SIDED)


def _saved(scorer: Scorer, found: Predictions, against: np.ndarray) -> tuple[float, float]:
    matrix = scorer.costs.matrix
    saved = 100 * scorer.mean(matrix[scorer.y, against] - matrix[scorer.y, found.decided] - found.price)
    return saved, scorer.standard_error(found.decided, against, found.price)


def _saving(saved: float, error: float, *, clear: bool, possible: bool) -> Saving:
    low, high = saved - Z_95 * error, saved + Z_95 * error
    return Saving("helps" if clear and low > 0 else "unclear" if possible else "no help", saved, low, high)


def _figures(scorer: Scorer, found: Predictions, summary: dict[str, float]) -> pd.DataFrame:
    is_case, flagged, auc = scorer.y == scorer.case, found.decided == scorer.case, scorer.auc(found.probabilities)
    cases, others = scorer.independent_rows(is_case), scorer.independent_rows(~is_case)
    # Newcombe's score interval: Hanley and McNeil's variance, as the size of a binomial sample.
    size = cases * others / (1 + ((cases + others) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc)))
    missed, fewest, most = scorer.share_of_cases(~flagged)
    figures = {
        "sensitivity": (summary["sensitivity"], *wilson_interval(summary["sensitivity"], cases)),
        "specificity": (summary["specificity"], *wilson_interval(summary["specificity"], others)),
        "ppv": scorer.share_of_cases(flagged),
        "npv": (1 - missed, 1 - most, 1 - fewest),
        "auc": (auc, *wilson_interval(auc, size)),
    }
    return pd.DataFrame(list(figures.values()), index=list(figures), columns=["estimate", "low", "high"])
