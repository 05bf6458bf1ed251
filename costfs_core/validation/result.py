"""What a check found. It holds totals only, never patient rows, and needs no scikit-learn to be read."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from costfs_core._base.messages import Notice

Verdict = Literal["helps", "unclear", "no help"]
TOP, BLANKET = "top columns", "blanket decision"  # with panels.RANDOM and panels.ALL, the ways of deciding
EVERYONE, NOBODY = "act for everyone", "act for nobody"  # the two blanket decisions of a decision curve


@dataclass(frozen=True, eq=False, kw_only=True)
class Check:
    """One measure's top columns on held-out patients, beside the other ways of deciding.

    The details are for `size` columns: the suggested panel or, if the verdict is "no help", the cheapest one tried.
    Figures per 100 are for the class shares of the user's practice, if they gave them.
    """

    measure: str
    model: str
    folds: int
    seed: int
    classes: tuple[str, ...]
    case: str
    blanket: str  # the class that is cheapest to decide for everyone
    own_prevalence: bool
    verdict: Verdict
    size: int
    saving: float  # per 100, against the blanket decision
    saving_interval: tuple[float, float]  # 95%, widened for shared training rows and for the sizes tried
    intervals: dict[str, tuple[float, float]]  # 95%, for sensitivity and specificity
    table: pd.DataFrame  # a row per way of deciding (`way`) and `n_features`, with the figures of `validate`
    columns: pd.DataFrame  # feature, folds: the top `size` on all rows, and how many folds chose each
    confusion: pd.DataFrame  # held-out rows, true × decided
    confusion_per_100: pd.DataFrame
    calibration: pd.DataFrame  # predicted, observed, low, high, rows: the case class, in groups of rising risk
    decision_curve: pd.DataFrame | None  # way, threshold, net_benefit; two classes only
    threshold: float | None  # the risk above which these costs say to act; two classes only
    notices: tuple[Notice, ...]

    @property
    def suggested(self) -> list[str]:
        """The columns to measure; none if they do not beat the blanket decision."""
        return [] if self.verdict == "no help" else self.columns["feature"].tolist()

    @property
    def top_rows(self) -> pd.DataFrame:
        """The rows of `table` for the top columns, one for each number tried."""
        return self.table[self.table["way"] == TOP]

    def figures(self, way: str) -> pd.Series:
        """The row of `table` for a way of deciding, at `size` columns where there is a choice."""
        rows = self.table[self.table["way"] == way]
        return rows.iloc[(rows["n_features"] - self.size).abs().argmin()]
