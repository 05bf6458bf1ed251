"""The table that `Study.rank` returns."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from costfs_core.measures.baseline import ALPHA, Chance
from costfs_core.measures.family import Scores
from costfs_core.measures.order import shared_ranks


def ranking_table(
    measure: str, features: Sequence[str], scores: Scores, chance: Chance, shown: np.ndarray | slice = slice(None)
) -> pd.DataFrame:
    scorable = scores.scorable
    passes = np.where(np.isnan(chance.p_value), scores.values > chance.r_max, chance.p_value <= ALPHA)
    above_noise = passes & scorable
    table = pd.DataFrame(
        {
            "measure": measure,
            "feature": features,
            "score": scores.values,
            # A score that fails, if only by rounding or for want of a split, never stands above its line.
            "r_max": np.where(above_noise, chance.r_max, np.maximum(chance.r_max, scores.values)),
            "p_value": np.where(scorable | np.isnan(chance.p_value), chance.p_value, 1.0),
            "above_noise": above_noise,
            "cut": np.nan if scores.cuts is None else _as_written(scores.cuts),
        }
    )
    if scores.standard_errors is not None:
        table["standard_error"] = scores.standard_errors
    tiers = np.where(scorable, ~above_noise, 2)
    table = table.iloc[shown]
    table.insert(2, "rank", shared_ranks(scores.values[shown], tiers[shown], scores.scale))
    return table.sort_values(["rank", "feature"])


def _as_written(cuts: np.ndarray) -> np.ndarray:
    """To the 15 digits that a float holds: halfway from 3.8 to 3.9 is 3.85, not 3.8499999999999996."""
    with np.errstate(divide="ignore"):
        decimals = 14 - np.floor(np.log10(np.abs(cuts)))
    scale = 10.0 ** decimals.clip(0, 22)  # the powers of ten that are exact
    return np.where((decimals > 0) & (decimals <= 22), np.rint(cuts * scale) / scale, cuts)
