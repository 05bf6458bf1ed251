"""Held-out figures from true classes, decisions and risks. Every row weighs π / p of its class."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_auc_score

from costfs_core.costs.model import CostModel


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """The 95% interval of a share that was seen among `count` independent rows."""
    pull = 1.96**2 / count
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max(0.0, (share + pull / 2 - half) / (1 + pull)), min(1.0, (share + pull / 2 + half) / (1 + pull))


@dataclass(frozen=True, eq=False)
class Scorer:
    """The truth about some rows, against which decisions about them are scored."""

    y: np.ndarray
    patients: np.ndarray  # each row's patient, numbered from 0
    case: int
    costs: CostModel

    @property
    def weights(self) -> np.ndarray:
        return self.costs.practice_weights[self.y]

    @property
    def averaged(self) -> list[int]:
        """The classes that AUC and F1 are averaged over: the case class of two, or else all."""
        classes = len(self.costs.matrix)
        return [self.case] if classes == 2 else list(range(classes))

    def counts(self, decided: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The confusion matrix, rows true and columns decided."""
        classes = len(self.costs.matrix)
        return np.bincount(self.y[rows] * classes + decided[rows], minlength=classes**2).reshape(classes, classes)

    def per_100(self, decided: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The confusion matrix of 100 rows from the user's practice."""
        weighted = self.counts(decided, rows) * self.costs.practice_weights[:, None]
        return 100 * weighted / weighted.sum()

    def auc(self, scores: np.ndarray, rows: np.ndarray) -> float:
        """From a score for each of these rows and each class."""
        y, weights = self.y[rows], self.weights[rows]
        return float(np.mean([roc_auc_score(y == k, scores[:, k], sample_weight=weights) for k in self.averaged]))

    def f1(self, decided: np.ndarray, rows: np.ndarray | slice = slice(None)) -> float:
        table = self.per_100(decided, rows)
        return float(np.mean((2 * table.diagonal() / (table.sum(axis=0) + table.sum(axis=1)))[self.averaged]))

    def summary(self, decided: np.ndarray) -> dict[str, float]:
        """Cost, and the case class against all the others."""
        table = self.per_100(decided)
        is_case = np.arange(len(table)) == self.case
        caught, missed = table[is_case][:, is_case].sum(), table[is_case][:, ~is_case].sum()
        alarms, cleared = table[~is_case][:, is_case].sum(), table[~is_case][:, ~is_case].sum()
        return {
            "cost_per_100": (table * self.costs.matrix).sum(),
            "cost_se": self.standard_error(decided),
            "missed_per_100": missed,
            "false_alarms_per_100": alarms,
            "sensitivity": caught / (caught + missed),
            "specificity": cleared / (cleared + alarms),
        }

    def standard_error(self, decided: np.ndarray, against: np.ndarray | None = None) -> float:
        """Of the cost per 100, or of its difference from the cost of other decisions about the same rows.

        Class shares count as given, and a patient's visits as one draw. Each class's variance includes two
        pseudo-observations of weight ½, at its cheapest decision and at its dearest, so that three cases caught out
        of three are not taken as certain.
        """
        unit = self.costs.matrix.max()
        matrix, sizes = self.costs.matrix / unit, np.bincount(self.y)
        paid = np.zeros(len(self.y)) if against is None else matrix[self.y, against]
        loss = matrix[self.y, decided] - paid
        mean = np.bincount(self.y, loss) / sizes
        seen = np.bincount(self.patients, self.weights * (loss - mean[self.y]))
        own = mean + np.bincount(self.y, paid) / sizes
        pseudo = self.costs.practice_weights**2 * (own**2 + (matrix.max(axis=1) - own) ** 2) / 2
        return float(100 * unit * np.sqrt(seen @ seen + pseudo.sum()) / len(self.y))

    def beyond_guessing(self, decided: np.ndarray) -> float:
        """By how many standard errors these decisions cost less than the same decisions randomly permuted.

        The error is that of the permutation. With a handful of cases, the observed one shrinks just when luck is best.
        """
        matrix = self.costs.matrix / self.costs.matrix.max()
        shares = np.bincount(decided, minlength=len(matrix)) / len(decided)
        mean = matrix @ shares
        spread = np.bincount(self.patients, self.weights * np.sqrt((matrix - mean[:, None]) ** 2 @ shares)[self.y])
        gain = self.weights @ (mean[self.y] - matrix[self.y, decided])
        return float(gain / np.sqrt(spread @ spread)) if spread.any() else 0.0

    def independent_rows(self, rows: np.ndarray, *, weighted: bool = True) -> float:
        """Kish's effective size of these rows, if each patient's visits all said the same."""
        weight = np.bincount(self.patients[rows], self.weights[rows] if weighted else None)
        return float(weight.sum() ** 2 / (weight @ weight))

    def net_benefit(self, risk: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """Per 100, of acting on every risk above each threshold t: cases caught − false alarms · t / (1 − t)."""
        order = np.argsort(risk)
        is_case, weights = (self.y == self.case)[order], self.weights[order]
        spared = np.searchsorted(risk[order], thresholds, side="right")
        caught, alarms = (np.append((weights * kind)[::-1].cumsum()[::-1], 0)[spared] for kind in (is_case, ~is_case))
        return 100 * (caught - alarms * thresholds / (1 - thresholds)) / weights.sum()
