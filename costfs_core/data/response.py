"""The outcome of each row, as the measures and models see it."""

from dataclasses import dataclass, replace

import numpy as np

from costfs_core._base.messages import Notice


@dataclass(frozen=True, eq=False, kw_only=True)
class Response:
    column: str
    y: np.ndarray  # (n,) int64, positions in `classes`; before a dataset is built, −1 for a row that is left out
    classes: tuple[str, ...]
    case: int
    notices: tuple[Notice, ...] = ()

    def take(self, rows: np.ndarray) -> "Response":
        return replace(self, y=self.y[rows])
