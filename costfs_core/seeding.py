"""Independent random streams from the user's one seed."""

from zlib import crc32

import numpy as np


def stream(seed: int, purpose: str) -> np.random.Generator:
    """The same draws for the same seed and purpose, whatever was computed before."""
    return np.random.default_rng([seed, crc32(purpose.encode())])
