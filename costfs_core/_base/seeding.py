"""Independent random streams from the user's one seed, and rows drawn from them."""

from zlib import crc32

import numpy as np


def stream(seed: int, purpose: str) -> np.random.Generator:
    """The same draws for the same seed and purpose, whatever was computed before."""
    return np.random.default_rng([seed, crc32(purpose.encode())])


def drawn_by_class(y: np.ndarray, sizes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Positions of up to `sizes[k]` rows of each class k: grouped by class, and in random order within it."""
    return np.concatenate([random.permutation(np.flatnonzero(y == label))[:size] for label, size in enumerate(sizes)])
