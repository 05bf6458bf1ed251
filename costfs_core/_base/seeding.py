"""Independent random streams from the user's one seed, and rows drawn from them."""

from zlib import crc32

import numpy as np


def stream(seed: int, purpose: str) -> np.random.Generator:
    """The same draws for the same seed and purpose, whatever was computed before."""
    return np.random.default_rng([seed, crc32(purpose.encode())])


def drawn_by_class(y: np.ndarray, sizes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Positions of up to `sizes[k]` rows of each class k, in random order within it.

    Classes take turns in the order of their first rows, so that their names do not change the draw.
    """
    members = {label: rows for label in range(len(sizes)) if len(rows := np.flatnonzero(y == label))}
    in_turn = sorted(members, key=lambda label: members[label][0])
    return np.concatenate([random.permutation(members[label])[: sizes[label]] for label in in_turn])
