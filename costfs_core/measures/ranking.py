"""The table that `Study.rank` returns."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from costfs_core.data.dataset import Dataset
from costfs_core.measures.baseline import ALPHA, Chance
from costfs_core.measures.family import Scores
from costfs_core.measures.order import shared_ranks

_TEXT = pd.StringDtype("pyarrow", na_value=np.nan)


def ranking_table(
    measure: str, dataset: Dataset, scores: Scores, chance: Chance, details: dict[str, Any], shown: np.ndarray
) -> pd.DataFrame:
    """The `shown` features by rank, and equals by name. It is built in one step: pandas is most of a cost edit."""
    scorable = scores.scorable
    passes = np.where(np.isnan(chance.p_value), scores.values > chance.r_max, chance.p_value <= ALPHA)
    above_noise = passes & scorable
    by_name = pc.sort_indices(dataset.names).to_numpy().astype(np.intp)
    rows = by_name[shown[by_name]]
    ranks = shared_ranks(scores.values[rows], np.where(scorable, ~above_noise, 2)[rows], scores.scale)
    rows = rows[np.argsort(ranks, kind="stable")]
    columns = {
        "score": scores.values,
        # A score that fails, if only by rounding or for want of a split, never stands above its line.
        "r_max": np.where(above_noise, chance.r_max, np.maximum(chance.r_max, scores.values)),
        "p_value": np.where(scorable | np.isnan(chance.p_value), chance.p_value, 1.0),
        "above_noise": above_noise,
        "cut": np.full(len(shown), np.nan) if scores.cuts is None else _as_written(scores.cuts),
        **({} if scores.standard_errors is None else {"standard_error": scores.standard_errors}),
        **details,
    }
    first = {"measure": texts(pa.repeat(measure, len(rows))), "feature": texts(dataset.names.take(rows))}
    return pd.DataFrame(
        first | {"rank": np.sort(ranks)} | {name: each[rows] for name, each in columns.items()}, copy=False
    )


def texts(values: pa.Array) -> pd.api.extensions.ExtensionArray:
    """Arrow's strings as a column of pandas, without making Python's strings of them."""
    return pd.arrays.ArrowStringArray(values, dtype=_TEXT)


def _as_written(cuts: np.ndarray) -> np.ndarray:
    """To the 15 digits that a float holds: halfway from 3.8 to 3.9 is 3.85, not 3.8499999999999996."""
    with np.errstate(divide="ignore"):
        decimals = 14 - np.floor(np.log10(np.abs(cuts)))
    scale = 10.0 ** decimals.clip(0, 22)  # the powers of ten that are exact
    return np.where((decimals > 0) & (decimals <= 22), np.rint(cuts * scale) / scale, cuts)
