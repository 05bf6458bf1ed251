"""The outcome of each row, as the measures and models see it."""

from dataclasses import dataclass, replace

import numpy as np

from costfs_core._base.labels import label_text
from costfs_core._base.messages import InputError, Notice
from costfs_core.data.follow_up import FollowUp


class ContinuousOutcomeError(InputError):
    """Classes are needed, and the outcome is a number. `middle` splits it into two classes of similar size."""

    def __init__(self, message: str, middle: float = 0.0) -> None:
        super().__init__(message)
        self.middle = middle


@dataclass(frozen=True, eq=False, kw_only=True)
class Response:
    column: str
    y: np.ndarray  # (n,) int64, positions in `classes`; before a dataset is built, −1 for a row that is left out
    classes: tuple[str, ...]
    case: int
    follow_up: FollowUp | None = None  # with it, `y` holds a draw for each patient lost before the horizon
    values: np.ndarray | None = None  # (n,) of a numeric outcome. Its classes are then halves, for the column check
    middle: float = 0.0  # where those halves meet
    numbers: np.ndarray | None = None  # (n,) the column before any split or merge, unless it holds labels
    notices: tuple[Notice, ...] = ()

    @property
    def is_numeric(self) -> bool:
        return self.values is not None

    def require_classes(self, purpose: str) -> None:
        """Refuse a numeric outcome. `purpose` completes “classes are needed for …”."""
        if self.is_numeric:
            raise ContinuousOutcomeError(
                f"The outcome “{self.column}” is a number, and classes are needed for {purpose}. Make two with "
                f"“Split at” (split_at, --split-at) and a value such as {label_text(self.middle)}.",
                self.middle,
            )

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
        values, numbers = (None if each is None else each[rows] for each in (self.values, self.numbers))
        follow_up = self.follow_up and self.follow_up.take(rows)
        return replace(self, y=self.y[rows], follow_up=follow_up, values=values, numbers=numbers)
