"""Paper 1's R_max: the best score among five random yes/no columns."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from costfs_core._base.seeding import stream
from costfs_core.data.dataset import Dataset
from costfs_core.measures.baseline import ROUNDING, Chance
from costfs_core.measures.family import Scores

RANDOM_ATTRIBUTES = {f"R-{percent}": percent / 100 for percent in (50, 60, 70, 80, 90)}  # name → share of zeros


def with_random_attributes(dataset: Dataset, seed: int) -> tuple[Dataset, np.ndarray]:
    """The dataset with the five, and their positions. The paper's own problems hold them already."""
    names = list(RANDOM_ATTRIBUTES)
    if not all(name in dataset.position for name in names):
        while any(name in dataset.position for name in names):
            names = [f"{name}′" for name in names]
        zeros = np.array(list(RANDOM_ATTRIBUTES.values()))[:, None]
        random = stream(seed, "random attributes").random((len(names), len(dataset.y))) >= zeros
        dataset = replace(
            dataset,
            values=np.vstack([dataset.values, random]),
            table_names=pa.array([*dataset.table_names.to_pylist(), *names]),
            in_table_order=np.append(dataset.in_table_order, len(dataset.values) + np.arange(len(names))),
        ).canonical()
    return dataset, np.array([dataset.position[name] for name in names])


def best_random(scores: Scores, random: np.ndarray) -> Chance:
    best = scores.values[random].max()
    ties = np.abs(scores.values - best) <= ROUNDING * scores.scale
    return Chance(np.where(ties, np.maximum(scores.values, best), best), np.full(len(scores.values), np.nan))
