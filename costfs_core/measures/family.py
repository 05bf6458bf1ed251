"""What every family of measures offers a study."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from costfs_core._base.messages import Notice, Progress
from costfs_core.costs.model import CostModel
from costfs_core.data.dataset import Dataset
from costfs_core.measures.baseline import Chance
from costfs_core.settings import Parameters

Statistic = TypeVar("Statistic")


@dataclass(frozen=True, eq=False)
class Scores:
    """One entry for each of the dataset's features."""

    values: np.ndarray
    scorable: np.ndarray  # False where a column has no possible split
    scale: float = 1.0  # the measure's order of size, against which rounding is judged
    cuts: np.ndarray | None = None
    standard_errors: np.ndarray | None = None
    alone: np.ndarray | None = None  # where the values also count other columns
    partners: np.ndarray | None = None  # the position of the column that adds the rest; −1 for none


class Family(ABC):
    """Measures that share cost-free statistics, which are computed on first use and then kept.

    `formula` is the registry entry's own function: all that tells one member of the family from another.
    """

    title: ClassVar[str]  # its heading in menus
    sees_interactions: ClassVar[bool] = False
    compares_rows: ClassVar[bool] = False  # each with each; every column then has a line of its own, by simulation
    shares_searches: ClassVar[bool] = False  # among samples of the rows, which are then best scored together
    finds_cuts: ClassVar[bool] = False
    takes_numeric_outcome: ClassVar[bool] = False
    adjusts: ClassVar[bool] = False  # for the known columns, which it then does not rank
    reserved_risk: ClassVar[float] = 0.0  # the part of the 5% that is spent before any shuffle, and added to each p
    builds_on: ClassVar[tuple[type["Family"], ...]] = ()  # the study's own of these are further arguments

    def __init__(self, dataset: Dataset, parameters: Parameters) -> None:
        self.dataset = dataset
        self.parameters = parameters
        self._kept: dict[Hashable, Any] = {}

    @abstractmethod
    def scores(self, formula: Any, costs: CostModel, progress: Progress | None) -> Scores: ...

    @abstractmethod
    def chance(self, formula: Any, costs: CostModel, scores: Scores, progress: Progress | None) -> Chance:
        """R_max and adjusted p-values under the matched baseline."""

    @abstractmethod
    def shuffled(self, formula: Any, costs: CostModel, feature: int, progress: Progress | None) -> np.ndarray:
        """One feature's score in each shuffle."""

    def details(self, formula: Any, costs: CostModel, scores: Scores) -> dict[str, Any]:
        """Further columns of the ranking table, as arrays with an entry for each feature."""
        return {}

    def follow(self, whole: Any, progress: Progress | None) -> None:  # noqa: B027
        """Take over what is better decided on the whole table, of which this family has a sample of rows."""

    def sample_scores(self, samples: Sequence[np.ndarray], follow: bool, progress: Progress | None) -> list[Scores]:
        """For a family that `shares_searches`: the scores in each of these samples of rows, as if it were the table.

        `follow` is whether each sample first does that.
        """
        raise NotImplementedError

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What was sampled in place of being computed in full."""
        return ()

    @classmethod
    def method(cls, formulas: list[Any], parameters: Parameters, costs: CostModel) -> str:
        """For a methods paragraph: how these members were computed. `{key}` cites one of the report's sources."""
        return ""

    def keep(self, key: Hashable, compute: Callable[[], Statistic]) -> Statistic:
        """Compute a statistic once. A cancelled computation leaves nothing behind."""
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]
