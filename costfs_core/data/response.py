"""The outcome of each row, as the measures and models see it."""

from dataclasses import dataclass, replace

import numpy as np

from costfs_core._base.messages import Notice
from costfs_core.data.follow_up import FollowUp


@dataclass(frozen=True, eq=False, kw_only=True)
class Response:
    column: str
    y: np.ndarray  # (n,) int64, positions in `classes`; before a dataset is built, −1 for a row that is left out
    classes: tuple[str, ...]
    case: int
    follow_up: FollowUp | None = None  # with it, `y` holds a draw for each patient lost before the horizon
    notices: tuple[Notice, ...] = ()

    @property
    def membership(self) -> np.ndarray:
        """(n, c): each row's share in each class, to fit on. Only a patient lost to follow-up has fractions."""
        if self.follow_up is None:
            return np.eye(len(self.classes))[self.y]
        risk = self.follow_up.risk[:, None]
        return np.where(np.arange(2) == self.case, risk, 1 - risk)

    @property
    def censoring_weights(self) -> np.ndarray:
        """(n,): each row's weight in held-out figures. A row whose class was drawn has none."""
        return np.ones(len(self.y)) if self.follow_up is None else self.follow_up.weights

    def take(self, rows: np.ndarray) -> "Response":
        return replace(self, y=self.y[rows], follow_up=self.follow_up and self.follow_up.take(rows))
