"""Tables for the panel benchmarks. Each has the outcome "ill", True for a case."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr
from scipy.stats import norm

import costfs_core as cf
from costfs_core.examples import EXAMPLES

REAL = (
    *("heart_statlog", "breast_cancer", "cardiotocography", "thyroid_ann", "ionosphere"),
    *("sonar", "german_credit", "heart_failure", "spambase", "prostate_singh"),
)
LINEAR = {  # rows, columns, correlation between neighbours, intercept, the first columns' log odds
    "six labs of 20": (500, 20, 0.0, -1.5, (0.9, 0.8, 0.6, 0.5, 0.3, 0.2)),
    "correlated labs": (400, 30, 0.6, -1.0, (0.8, 0, 0, 0.7, 0, 0, -0.6, 0, 0, 0.5)),
    "many weak labs": (600, 25, 0.2, -1.0, (0.35,) * 12),
    "small": (120, 15, 0.3, -0.5, (1.2, 0, 0.8, 0, 0.6)),
    "wide": (150, 1000, 0.5, 0.0, (1.5, 0, 0, 1.2, 0, 0, 1.0)),
    "rare cases": (2000, 30, 0.3, -4.0, (0.9, 0, 0.7, 0, 0.6, 0, 0.4)),
}


def real_table(folder: Path, name: str) -> pd.DataFrame:
    """The commonest class against the rest, without copied rows or the follow-up time that gives the outcome away."""
    table = cf.read_table(EXAMPLES[name].path if name in EXAMPLES else next(folder.glob(f"tables/{name}.csv*")))
    outcome = table.pop(table.columns[-1])
    table = table.drop(columns="follow_up_days", errors="ignore").copy()
    return table.assign(ill=outcome != outcome.mode()[0]).drop_duplicates(ignore_index=True)


def linear_table(kind: str, random: np.random.Generator, rows: int | None = None) -> pd.DataFrame:
    own_rows, columns, correlation, intercept, slopes = LINEAR[kind]
    values = random.normal(size=(columns, rows or own_rows))
    for column in range(1, columns):
        values[column] = correlation * values[column - 1] + (1 - correlation**2) ** 0.5 * values[column]
    ill = random.random(values.shape[1]) < expit(intercept + np.array(slopes) @ values[: len(slopes)])
    return pd.concat([pd.DataFrame(values.T).add_prefix("x"), pd.Series(ill, name="ill")], axis=1)


def miss_costs(miss: float, alarm: float = 1.0) -> pd.DataFrame:
    return pd.DataFrame([[0, alarm], [miss, 0]], index=["False", "True"], columns=["False", "True"])


@dataclass(frozen=True)
class Clinic:
    """Correlated normal tests, shifted in the ill, so that the cost of every policy can be worked out."""

    shifts: np.ndarray
    covariance: np.ndarray
    prices: dict[tuple[str, ...], float]
    prevalence: float
    miss: float
    alarm: float = 100.0

    @staticmethod
    def drawn(random: np.random.Generator) -> "Clinic":
        """Eight tests, of which two say nothing. Better ones tend to cost more, and three share a fee."""
        shifts = np.append(random.uniform(0.4, 2.0, 6), [0, 0])
        loadings = random.uniform(0, 0.6, 8)
        charges = (0.5 + 2 * shifts**2) * random.lognormal(0, 0.6, 8)
        prices: dict[tuple[str, ...], float] = {(f"x{each}",): charge for each, charge in enumerate(charges)}
        prices["x0", "x1", "x6"] = 3.0
        covariance = np.outer(loadings, loadings) + np.diag(1 - loadings**2)
        return Clinic(shifts, covariance, prices, random.uniform(0.1, 0.35), random.uniform(300, 1000))

    def table(self, rows: int, random: np.random.Generator) -> pd.DataFrame:
        ill = random.random(rows) < self.prevalence
        values = random.multivariate_normal(np.zeros(8), self.covariance, rows) + ill[:, None] * self.shifts
        return pd.DataFrame(values).add_prefix("x").assign(ill=ill)

    def least_cost(self, stages: int) -> float:
        """Per 100, over all sets of tests and, for two stages, all second sets and all rules for ordering them."""
        sets = [list(each) for size in range(9) for each in combinations(range(8), size)]
        # The log-likelihood ratio of a set is normal, with this variance and a mean of ± half of it.
        variances = np.array(
            [self.shifts[s] @ np.linalg.solve(self.covariance[np.ix_(s, s)], self.shifts[s]) for s in sets]
        )
        names = [{f"x{each}" for each in own} for own in sets]
        prices = np.array([sum(charge for key, charge in self.prices.items() if own & set(key)) for own in names])
        if stages == 1:
            return 100 * (prices + self._mistakes(np.array(self.prevalence), variances)).min()
        grid, least = np.linspace(-6, 6, 601), np.inf
        for first, variance in enumerate(variances):
            ratios = np.concatenate([variance**0.5 * grid + variance / 2, variance**0.5 * grid - variance / 2])
            density = np.outer([self.prevalence, 1 - self.prevalence], norm.pdf(grid) / norm.pdf(grid).sum()).ravel()
            risk = expit(ratios + np.log(self.prevalence / (1 - self.prevalence)))
            seconds = [place for place, own in enumerate(names) if own >= names[first]]
            going_on = prices[seconds, None] + self._mistakes(risk, variances[seconds, None] - variance)
            stopping = prices[first] + np.minimum(risk * self.miss, (1 - risk) * self.alarm)
            least = min(least, (np.minimum(going_on, stopping) @ density).min())
        return 100 * least

    def _mistakes(self, risk: np.ndarray, variance: np.ndarray) -> np.ndarray:
        missed, alarmed, spread = risk * self.miss, (1 - risk) * self.alarm + 1e-300, np.maximum(variance, 1e-12) ** 0.5
        cut = np.log(alarmed / missed) / spread
        return missed * ndtr(cut - spread / 2) + alarmed * ndtr(-cut - spread / 2)
