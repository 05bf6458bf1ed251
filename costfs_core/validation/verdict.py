"""How many columns to keep, and whether they beat the blanket decision by more than luck."""

from statistics import NormalDist
from typing import NamedTuple

import pandas as pd

from costfs_core.validation.held_out import HeldOut
from costfs_core.validation.panels import TopK
from costfs_core.validation.result import Verdict

# Two rows that agree by chance each help to predict the other, so luck counts twice. With nothing to learn, that
# about doubles the variance of a cross-validated cost.
SHARED_TRAINING = 2**0.5


class Choice(NamedTuple):
    panel: TopK
    verdict: Verdict
    saving: float  # per 100, against the blanket decision
    margin: float  # of that saving, at 95%


def choose_panel(held_out: HeldOut, measure: str, top: pd.DataFrame) -> Choice:
    """`top` has the figures of the measure's panels, indexed by their number of columns."""
    scorer, blanket = held_out.scorer, held_out.scorer.blanket
    savings = scorer.summary(blanket)["cost_per_100"] - top["cost_per_100"]

    def error_with(size: int) -> float:
        return SHARED_TRAINING * scorer.standard_error(held_out.decided(TopK(measure, size)), against=blanket)

    def beyond_guessing(size: int) -> float:
        panel = TopK(measure, size)
        return scorer.beyond_guessing(held_out.decided(panel), held_out.blanks(panel)) / SHARED_TRAINING

    cheapest, one_sided = int(top["cost_per_100"].idxmin()), NormalDist().inv_cdf(0.95)
    beats_blanket = savings[cheapest] > one_sided * error_with(cheapest)
    if held_out.blanks(TopK(measure, cheapest)).any():
        beats_blanket &= beyond_guessing(cheapest) > one_sided
    panel = TopK(measure, smallest_near_best(top) if beats_blanket else cheapest)
    critical = NormalDist().inv_cdf(1 - 0.025 / len(top))
    saving, margin = savings[panel.size], critical * error_with(panel.size)
    clear = saving > margin and beyond_guessing(panel.size) > critical
    clear &= not held_out.folds.dataset.design.dependent
    return Choice(panel, "no help" if not beats_blanket else "helps" if clear else "unclear", saving, margin)


def smallest_near_best(top: pd.DataFrame) -> int:
    """The one-standard-error rule, on figures indexed by the number of columns."""
    best = top.loc[top["cost_per_100"].idxmin()]
    return int(top.index[top["cost_per_100"] <= best["cost_per_100"] + best["cost_se"]].min())
