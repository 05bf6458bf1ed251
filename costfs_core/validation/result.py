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
    """One measure's top columns on held-out patients. It holds totals, and no patient rows.

    `costfs_core.validation.wording.findings` puts it in words. `cost_chart`, `decision_curve_chart` and
    `calibration_chart` in `costfs_core.charts.validation` draw it. Figures per 100 follow any prevalence in the costs.

    Attributes
    ----------
    verdict : {"helps", "unclear", "no help"}
        Against the blanket decision.
    size : int
        The number of columns that the details are for: the suggested panel or, with "no help", the cheapest tried.
    columns : DataFrame
        Each `feature` of that panel, and how many `folds` chose it.
    blanket : str
        The class that is cheapest to decide for everyone.
    saving, saving_interval
        What the panel saves against that per 100, with a 95% interval widened for shared rows and the sizes tried.
    table : DataFrame
        The figures of `validate`, for each `way` of deciding and `n_features`.
    confusion : DataFrame
        Counts of held-out rows, true × decided.
    calibration, decision_curve
        As in `Evidence`.
    notices : tuple
        What was decided or sampled.
    """

    measure: str
    model: str
    folds: int
    seed: int
    classes: tuple[str, ...]
    case: str
    blanket: str
    own_prevalence: bool
    verdict: Verdict
    size: int
    saving: float
    saving_interval: tuple[float, float]
    intervals: dict[str, tuple[float, float]]  # 95%, for sensitivity and specificity
    table: pd.DataFrame
    columns: pd.DataFrame
    confusion: pd.DataFrame
    confusion_per_100: pd.DataFrame
    calibration: pd.DataFrame
    decision_curve: pd.DataFrame | None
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
