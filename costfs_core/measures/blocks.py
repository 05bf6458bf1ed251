"""Pieces of work whose features can share one set of shuffles."""

from collections import defaultdict
from collections.abc import Callable, Hashable

import numpy as np

from costfs_core._base.parallel import spans
from costfs_core.data.dataset import Dataset


def alike_blocks(dataset: Dataset, features: np.ndarray, size: int, kind: Callable[[int], Hashable]) -> list[list[int]]:
    """Lists of at most `size` features that are blank in the same rows and of the same `kind`."""
    alike = defaultdict(list)
    for feature in features.tolist():
        blanks = np.isnan(dataset.values[feature]).tobytes() if dataset.has_blanks[feature] else None
        alike[blanks, kind(feature)].append(feature)
    return [group[start:stop] for group in alike.values() for start, stop in spans(len(group), size)]
