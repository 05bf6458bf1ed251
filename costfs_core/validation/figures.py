"""Held-out figures from true classes, decisions and risks. Rows are weighted to the prevalence and for follow-up."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from costfs_core.costs.model import CostModel, CostsLike, cost_model
from costfs_core.data.dataset import Dataset
from costfs_core.measures.baseline import Z_95


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """The 95% interval of a share that was seen among `count` independent rows."""
    pull = Z_95**2 / count
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max(0.0, (share + pull / 2 - half) / (1 + pull)), min(1.0, (share + pull / 2 + half) / (1 + pull))


@dataclass(frozen=True, eq=False)
class Scorer:
    """The truth about some rows, against which decisions about them are scored."""

    y: np.ndarray
    patients: np.ndarray  # each row's patient, numbered from 0
    case: int
    costs: CostModel
    censoring: np.ndarray | None = None  # inverse-probability weights; 0 for a patient lost before the horizon
    repeats: int = 1  # how many times each row stands here, once for each repeat of the folds

    @staticmethod
    def of(dataset: Dataset, patients: np.ndarray, costs: CostsLike) -> "Scorer":
        model = cost_model(costs, dataset.classes, dataset.response.membership.mean(axis=0))
        return Scorer(dataset.y, patients, dataset.case, model, dataset.response.censoring_weights)

    def repeated(self, times: int) -> "Scorer":
        y, patients, censoring = (np.tile(each, times) for each in (self.y, self.patients, self.followed))
        return replace(self, y=y, patients=patients, censoring=censoring, repeats=times)

    @cached_property
    def followed(self) -> np.ndarray:
        return np.ones(len(self.y)) if self.censoring is None else self.censoring

    @cached_property
    def class_weights(self) -> np.ndarray:
        """π / p"""
        sizes = np.bincount(self.y, self.followed, len(self.costs.matrix))
        return self.costs.prevalence * len(self.y) / np.where(sizes > 0, sizes, np.inf)

    @cached_property
    def weights(self) -> np.ndarray:
        return self.class_weights[self.y] * self.followed

    @cached_property
    def blanket(self) -> np.ndarray:
        """The cheapest decision for everyone, chosen on all rows.

        Each training fold would choose the same, except near a tie. There a fold leans away from its test rows and
        always does worse (67 per 100 on two classes of 15), which would flatter every panel.
        """
        order = pd.unique(np.append(self.y, range(len(self.costs.matrix))))  # so that names do not settle a tie
        return np.full(len(self.y), order[self.costs.blanket_costs[order].argmin()])

    @property
    def averaged(self) -> list[int]:
        """The classes that AUC and F1 are averaged over: the case class of two, or else all."""
        classes = len(self.costs.matrix)
        return [self.case] if classes == 2 else list(range(classes))

    def counts(self, decided: np.ndarray) -> np.ndarray:
        """The confusion matrix of the rows whose outcome is known, true × decided. Over repeats, the rounded mean."""
        mean = self._confusion(decided, self.followed > 0) / self.repeats
        return np.diff(np.floor(mean.cumsum(axis=1) + 0.5), axis=1, prepend=0).astype(int)

    def per_100(self, decided: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The confusion matrix of 100 rows from the user's practice."""
        weighted = self._confusion(decided, self.weights, rows)
        return 100 * weighted / (weighted.sum() or np.nan)

    def _confusion(
        self, decided: np.ndarray, weights: np.ndarray, rows: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        classes = len(self.costs.matrix)
        return np.bincount(self.y[rows] * classes + decided[rows], weights[rows], classes**2).reshape(classes, classes)

    def auc(self, scores: np.ndarray, rows: np.ndarray | slice = slice(None)) -> float:
        """From a score for each of these rows and each class. NaN if they hold only one class."""
        y, weights = self.y[rows], self.weights[rows]
        present = [
            each for each in self.averaged if 0 < np.count_nonzero(weights[y == each]) < np.count_nonzero(weights)
        ]
        areas = [_area(y == each, scores[:, each], weights) for each in present]
        return float(np.mean(areas)) if areas else np.nan

    def f1(self, decided: np.ndarray, rows: np.ndarray | slice = slice(None)) -> float:
        table = self.per_100(decided, rows)
        both = np.maximum(table.sum(axis=0) + table.sum(axis=1), 1e-300)
        return float(np.mean((2 * table.diagonal() / both)[self.averaged]))

    def summary(self, decided: np.ndarray, price: np.ndarray | float = 0.0) -> dict[str, float]:
        """Cost, with each row's `price`, and the case class against all the others."""
        table = self.per_100(decided)
        is_case = np.arange(len(table)) == self.case
        caught, missed = table[is_case][:, is_case].sum(), table[is_case][:, ~is_case].sum()
        alarms, cleared = table[~is_case][:, is_case].sum(), table[~is_case][:, ~is_case].sum()
        return {
            "cost_per_100": (table * self.costs.matrix).sum() + 100 * self.mean(price),
            "cost_se": self.standard_error(decided, price=price),
            "missed_per_100": missed,
            "false_alarms_per_100": alarms,
            "sensitivity": caught / (caught + missed),
            "specificity": cleared / (cleared + alarms),
        }

    def mean(self, each: np.ndarray | float) -> float:
        """Of a figure for each row, in the user's practice."""
        return float((self.weights * each).sum() / self.weights.sum())

    def standard_error(
        self, decided: np.ndarray, against: np.ndarray | None = None, price: np.ndarray | float = 0.0
    ) -> float:
        """Of the cost per 100, or of its difference from the cost of other decisions about the same rows.

        Class shares count as given, and a patient's visits as one draw. Each class's variance includes two
        pseudo-observations of weight ½, at its cheapest decision and at its dearest, so that three cases caught out
        of three are not taken as certain.
        """
        unit = self.costs.matrix.max()
        matrix = self.costs.matrix / unit

        def class_means(each: np.ndarray) -> np.ndarray:
            sizes = np.bincount(self.y, self.followed, len(matrix))
            return np.bincount(self.y, self.followed * each, len(matrix)) / np.where(sizes > 0, sizes, 1)

        loss = matrix[self.y, decided] + price / unit - (0 if against is None else matrix[self.y, against])
        seen = np.bincount(self.patients, self.weights * (loss - class_means(loss)[self.y]))
        own = class_means(matrix[self.y, decided])
        pseudo = (self.repeats * self.class_weights) ** 2 * (own**2 + (matrix.max(axis=1) - own) ** 2) / 2
        return float(100 * unit * np.sqrt(seen @ seen + pseudo.sum()) / self.weights.sum())

    def beyond_guessing(self, decided: np.ndarray, *alike: np.ndarray) -> float:
        """By how many standard errors these decisions cost less than the same decisions randomly permuted.

        They are permuted among rows that agree in each of `alike`.
        The error is that of the permutation. With a handful of cases, the observed one shrinks just when luck is best.
        """
        matrix = self.costs.matrix / self.costs.matrix.max()
        strata = pd.Series(decided).groupby(list(alike) or np.zeros_like(decided)).ngroup().to_numpy()
        counts = np.zeros((strata.max() + 1, len(matrix)))
        np.add.at(counts, (strata, decided), self.followed)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
        mean, square = ((shares @ each.T)[strata, self.y] for each in (matrix, matrix**2))
        spread = np.bincount(self.patients, self.weights * np.sqrt(np.maximum(square - mean**2, 0)))
        gain = self.weights @ (mean - matrix[self.y, decided])
        return float(gain / np.sqrt(spread @ spread)) if spread.any() else 0.0

    def independent_rows(self, rows: np.ndarray, *, weighted: bool = True) -> float:
        """Kish's effective size of these rows, if each patient's visits all said the same."""
        weight = np.bincount(self.patients[rows], (self.weights if weighted else self.followed)[rows])
        return float(weight.sum() ** 2 / (weight @ weight))

    def share_of_cases(self, rows: np.ndarray) -> tuple[float, float, float]:
        """Among these rows, with its 95% interval: the sample's own, with its odds moved as the estimate's are."""
        if not self.followed[rows].any():
            return np.nan, np.nan, np.nan
        is_case = self.y == self.case
        share = np.average(is_case[rows], weights=self.followed[rows])
        found = np.array([share, *wilson_interval(share, self.independent_rows(rows, weighted=False))])
        others = rows & ~is_case if share < 1 else ~is_case
        moved = found * self.class_weights[self.case]
        estimate, low, high = moved / (moved + (1 - found) * self.weights[others].sum() / self.followed[others].sum())
        return estimate, low, high

    def net_benefit(self, risk: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """Per 100, of acting on every risk above each threshold t: cases caught − false alarms · t / (1 − t)."""
        order = np.argsort(risk)
        is_case, weights = (self.y == self.case)[order], self.weights[order]
        spared = np.searchsorted(risk[order], thresholds, side="right")
        caught, alarms = (np.append((weights * kind)[::-1].cumsum()[::-1], 0)[spared] for kind in (is_case, ~is_case))
        return 100 * (caught - alarms * thresholds / (1 - thresholds)) / weights.sum()


def _area(is_case: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> float:
    """Mann and Whitney's share of pairs, a tie counting half. scikit-learn takes ten times as long on a small table."""
    rank = np.unique(scores, return_inverse=True)[1]
    cases, others = np.bincount(rank, weights * is_case), np.bincount(rank, weights * ~is_case)
    return min(1.0, cases @ (others.cumsum() - others / 2) / (cases.sum() * others.sum()))
