"""The models by name. A fitted one is plain data, knows nothing of costs, and weighs no class above another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from costfs_core.validation.additive import Design
from costfs_core.validation.card_search import fit_points
from costfs_core.validation.forest import fit_forest, forest_trials
from costfs_core.validation.linear import fit_svm, fit_wide_logistic
from costfs_core.validation.training import Columns, Training

MOST_CURVES = 30  # columns. Beyond, Newton's method is slow, and bends add more noise than they explain


@runtime_checkable
class Model(Protocol):
    def evidence(self, values: np.ndarray) -> np.ndarray:
        """(rows, classes) log-likelihood ratios, yet to be calibrated, from the (columns, rows) it was fitted on."""


@dataclass(frozen=True)
class ModelKind:
    fit: Callable[[Training, Columns], Model]
    gives_risks: bool = True  # or else margins, to decide by as they are
    # Where models on the same rows have much to share. From those rows, all their columns and the test rows' values.
    trials: Callable[[Training, Columns, np.ndarray], Callable[[Columns], np.ndarray]] | None = None


def _logistic(training: Training, columns: Columns) -> Model:
    return Design(training, columns).model() if len(columns) <= MOST_CURVES else fit_wide_logistic(training, columns)


MODELS = {
    "logistic": ModelKind(_logistic),
    "trees": ModelKind(fit_forest, trials=forest_trials),
    "points": ModelKind(fit_points),
    "svm": ModelKind(fit_svm, False),
}
STRAIGHT_LINES = ModelKind(lambda training, columns: Design(training, columns, straight=True).model())
