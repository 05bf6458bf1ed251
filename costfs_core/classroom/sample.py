"""A drawn table whose informative and random attributes are known, and how a measure fares on it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from costfs_core._base.messages import Progress
from costfs_core._base.seeding import stream
from costfs_core.costs.model import CostsLike
from costfs_core.costs.presets import miss_costs
from costfs_core.data.dataset import Dataset
from costfs_core.data.names import name_array
from costfs_core.data.response import Response
from costfs_core.examples.problems import OUTCOME
from costfs_core.measures.baseline import ROUNDING
from costfs_core.measures.registry import MEASURES, Measure
from costfs_core.settings import Costs, Parameters
from costfs_core.study import Study

_INFORMATIVE = re.compile(r"-(c\d)-\d\d")


def identified_class(attribute: str) -> str | None:
    """The class that an attribute was drawn to identify: c2 for A-c2-90, and None for a random one."""
    match = _INFORMATIVE.search(attribute)
    return match[1] if match else None


def with_coin_flips(table: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """Add the random attributes N-1, N-2, … Asking for more keeps the earlier ones as they were."""
    flips = stream(seed, "coin flips").random((count, len(table))) < 0.5
    names = [f"N-{number}" for number in range(1, count + 1)]
    return pd.concat([table, pd.DataFrame(flips.T, columns=names, dtype=np.int64)], axis=1)


def two_class_costs(miss: float) -> Costs:
    """Missing a row of c2 costs `miss`, and a false alarm 1."""
    return miss_costs("c1", "c2", miss)


def study_of(table: pd.DataFrame, parameters: Parameters) -> Study:
    """The study of a drawn table. Its columns need no checking, which would take longer than scoring them."""
    attributes = table.drop(columns=OUTCOME)
    y, classes = pd.factorize(table[OUTCOME], sort=True)
    dataset = Dataset(
        values=attributes.to_numpy(dtype=float).T,
        table_names=name_array(attributes),
        in_table_order=np.arange(attributes.shape[1]),
        response=Response(column=OUTCOME, y=y.astype(np.int64), classes=tuple(classes), case=len(classes) - 1),
        rows=np.arange(len(table)),
    )
    return Study.from_dataset(dataset.canonical(), parameters)


@dataclass(frozen=True)
class Standing:
    """One measure's scores on one sample."""

    measure: Measure
    scores: dict[str, float]  # best first

    @property
    def name(self) -> str:
        """The technical name, as it starts a sentence."""
        return self.measure.paper_label[0].upper() + self.measure.paper_label[1:]

    @cached_property
    def informative(self) -> list[str]:
        return [attribute for attribute in self.scores if identified_class(attribute)]

    @cached_property
    def random(self) -> list[str]:
        return [attribute for attribute in self.scores if not identified_class(attribute)]

    @property
    def r_max(self) -> float:
        """The best score of any random attribute."""
        return self.scores[self.random[0]]

    def of_strength(self, strength: int) -> list[str]:
        """The 90% or the 70% attributes, in the order of their classes."""
        attributes = [attribute for attribute in self.informative if attribute.endswith(f"-{strength}")]
        return sorted(attributes, key=lambda attribute: (identified_class(attribute), attribute))

    def lowest(self, attributes: list[str]) -> float:
        return min(self.scores[attribute] for attribute in attributes)

    def above(self, level: float, attributes: list[str]) -> list[str]:
        """Those that pass `level` by more than rounding."""
        return [attribute for attribute in attributes if self.scores[attribute] > level + ROUNDING]

    def below(self, level: float, attributes: list[str]) -> list[str]:
        return [attribute for attribute in attributes if self.scores[attribute] < level - ROUNDING]

    def found(self, attributes: list[str]) -> list[str]:
        return self.above(self.r_max, attributes)

    def missed(self, attributes: list[str]) -> list[str]:
        return [attribute for attribute in attributes if not self.found([attribute])]

    def leads(self, first: str, second: str) -> bool:
        return bool(self.above(self.scores[second], [first]))

    def place(self, attribute: str) -> int:
        """Counted from 1; equals share a place."""
        return 1 + len(self.above(self.scores[attribute], list(self.scores)))


def standings(
    study: Study, measures: Sequence[str], costs: CostsLike = None, progress: Progress | None = None
) -> list[Standing]:
    scores = study.scores(measures, costs, progress=progress)
    attributes = scores.index.tolist()
    return [
        Standing(MEASURES[name], dict(sorted(zip(attributes, column, strict=True), key=lambda pair: -pair[1])))
        for name, column in zip(measures, scores.to_numpy().T.tolist(), strict=True)
    ]
