"""A column's one-column score, plus its synergy with its best admitted partner."""

from dataclasses import replace
from functools import cached_property
from math import ceil, sqrt
from typing import Any

import numpy as np
import pyarrow as pa

from costfs_core._base.curves import normal_scores
from costfs_core._base.messages import Notice, Progress
from costfs_core._base.parallel import even_spans, in_parallel
from costfs_core.costs.model import CostModel
from costfs_core.data.dataset import Dataset
from costfs_core.measures.baseline import ALPHA, ROUNDING, Chance, common_line
from costfs_core.measures.direction import directions
from costfs_core.measures.family import Family, Scores
from costfs_core.measures.pairs import search
from costfs_core.measures.pairs.bins import binnings
from costfs_core.measures.pairs.cells import Cells
from costfs_core.measures.pairs.lines import Lines
from costfs_core.measures.pairs.look import Look, Tested
from costfs_core.measures.ranking import texts
from costfs_core.measures.splits.family import Formula, Splits
from costfs_core.settings import Parameters

MOST_COLUMNS = 20_000  # a wider table gets as many pairs as this one has
FEWEST_SHUFFLES = ceil(1 / (ALPHA - search.RISK)) - 1  # with fewer, no p-value can reach what the pairs leave


class Pairs(Family):
    title = "Alone or with a partner"
    sees_interactions = True
    finds_cuts = True
    reserved_risk = search.RISK
    builds_on = (Splits,)

    def __init__(self, dataset: Dataset, parameters: Parameters, splits: Splits) -> None:
        super().__init__(dataset, parameters)
        enough = parameters.shuffles >= FEWEST_SHUFFLES
        self._splits = splits if enough else Splits(dataset, replace(parameters, shuffles=FEWEST_SHUFFLES))
        self._share = 1.0  # of the table in which the candidates were found

    def scores(self, formula: Formula, costs: CostModel, progress: Progress | None) -> Scores:
        alone = self._splits.scores(formula, costs, progress)
        gains, partners = np.zeros(len(alone.values)), np.full(len(alone.values), -1)
        if admitted := self._admitted(progress):
            pairs = np.concatenate([each.pairs for each in admitted])
            labels, sizes = self._classes
            weights = costs.expected_shares[labels] * sizes.sum() / sizes
            found = np.concatenate([each.bits(each.summary, weights) for each in admitted]).repeat(2)
            columns, others = pairs.ravel(), pairs[:, ::-1].ravel()
            np.maximum.at(gains, columns, np.where(alone.scorable[columns], found, 0))
            gains[gains <= ROUNDING] = 0
            best = (gains[columns] > 0) & (found >= gains[columns] - ROUNDING)
            partners[columns[best]] = len(partners)
            np.minimum.at(partners, columns[best], others[best])  # of equals, the first
        return replace(alone, values=alone.values + gains, alone=alone.values, partners=partners)

    def chance(self, formula: Formula, costs: CostModel, scores: Scores, progress: Progress | None) -> Chance:
        maxima = self._splits.maxima(formula, costs, scores, progress)
        return common_line(scores.values, maxima, scores.scale, self.reserved_risk)

    def shuffled(self, formula: Formula, costs: CostModel, feature: int, progress: Progress | None) -> np.ndarray:
        return self._splits.shuffled(formula, costs, feature, progress)

    def details(self, formula: Formula, costs: CostModel, scores: Scores) -> dict[str, Any]:
        partners = np.asarray(scores.partners)
        return {
            "alone": scores.alone,
            "partner": texts(self.dataset.names.take(pa.array(partners, mask=partners < 0))),
            "direction": self.keep("directions", lambda: directions(self.dataset, self._normal_scores)),
        }

    def pairs(self, progress: Progress | None) -> list[tuple[int, int]]:
        """The admitted pairs of positions, each once, strongest first."""
        found = [
            (-strength, min(pair), max(pair))
            for each in self._admitted(progress)
            for strength, pair in zip(each.strength.tolist(), each.pairs.tolist(), strict=True)
        ]
        return list(dict.fromkeys((first, second) for _, first, second in sorted(found)))

    def follow(self, whole: "Pairs", progress: Progress | None) -> None:
        """A sample has less power than its table. So it tries the table's pairs, at its share of the critical value."""
        self._kept["candidates"] = whole._candidates(progress)
        self._share = len(self.dataset.y) / len(whole.dataset.y)

    @property
    def notices(self) -> tuple[Notice, ...]:
        said = []
        if self.parameters.shuffles < FEWEST_SHUFFLES:
            said.append(f"The measure that looks at pairs used {FEWEST_SHUFFLES} shuffles, the fewest that it needs.")
        if len(self.dataset.values) > MOST_COLUMNS:
            said.append(
                f"With over {MOST_COLUMNS:,} columns, not every pair was looked at. Each column was tried with the "
                f"{self._leading.sum():,} whose ranks differ most between the classes. Other pairs are missed."
            )
        return tuple(map(Notice, said))

    @classmethod
    def method(cls, formulas: list[Formula], parameters: Parameters, costs: CostModel) -> str:
        return (
            "A column's score was its MDLs at its best split, on its known rows and times their share, plus its "
            "synergy (interaction information) with its best partner, on rows weighted by expected cost. Pairs were "
            "tested without costs, in halves, thirds and outer thirds and as a linear function of normal scores, "
            f"against χ² bounds with a Bonferroni correction; this took {search.RISK:.0%} of the family-wise error "
            f"rate, and the permutations the other {ALPHA - search.RISK:.0%}."
        )

    def _admitted(self, progress: Progress | None) -> list[Tested]:
        def admit() -> list[Tested]:
            if len(self._classes[0]) < 2:
                return []
            looks = self._looks()
            return search.admitted(looks, self._candidates(progress, looks), progress, self._share)

        return self.keep("admitted", admit)

    def _candidates(self, progress: Progress | None, looks: list[Look] | None = None) -> list[np.ndarray]:
        return self.keep("candidates", lambda: search.candidates(looks or self._looks(), self._leading, progress))

    def _looks(self) -> list[Look]:
        dataset, scores = self.dataset, self._normal_scores
        ordered = dataset.varies.copy()
        low, high = (each[dataset.nominal, None] for each in dataset.extremes)
        categories = dataset.values[dataset.nominal]
        ordered[dataset.nominal] &= ~((low < categories) & (categories < high)).any(axis=1)  # two have an order
        rows, (_, sizes) = self._rows, self._classes
        y = np.arange(len(sizes)).repeat(sizes)
        return [*(Cells(bins[:, rows], y) for bins in binnings(dataset, scores)), Lines(scores[:, rows], ordered, y)]

    @cached_property
    def _rows(self) -> np.ndarray | slice:
        """Those whose class is known.

        A class drawn for a patient lost to follow-up weakens every predictor there, which would make whatever goes
        with short follow-up their partner.
        """
        known = self.dataset.response.censoring_weights > 0
        return slice(None) if known.all() else np.flatnonzero(known)

    @cached_property
    def _classes(self) -> tuple[np.ndarray, np.ndarray]:
        """Each class and its rows, in the order in which the rows are grouped. The looks number them so."""
        y = self.dataset.y[self._rows]
        starts = np.flatnonzero(np.diff(y, prepend=-1))
        return y[starts], np.diff(starts, append=len(y))

    @cached_property
    def _normal_scores(self) -> np.ndarray:
        values = self.dataset.values
        parts = [slice(*span) for span in even_spans(len(values), 30 * values.size)]
        return np.concatenate(list(in_parallel(lambda part: normal_scores(values[part]).astype(np.float32), parts)))

    @cached_property
    def _leading(self) -> np.ndarray:
        """The columns that are tried with every other. Categories have no ranks, and come first."""
        columns = len(self.dataset.values)
        if columns <= MOST_COLUMNS:
            return np.ones(columns, dtype=bool)
        by_class = np.split(self._normal_scores[:, self._rows], self._classes[1].cumsum()[:-1], axis=1)
        apart = sum(np.nansum(each, axis=1, dtype=float) ** 2 / each.shape[1] for each in by_class)
        leading = np.zeros(columns, dtype=bool)
        count = round(columns - sqrt(columns**2 - MOST_COLUMNS**2))
        leading[np.argsort(np.where(self.dataset.nominal, -np.inf, -apart), kind="stable")[:count]] = True
        return leading
