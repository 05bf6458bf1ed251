"""The panels tried on one split: columns chosen and models fitted on its training rows, scored on its test rows."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from costfs_core.costs.prices import PriceList
from costfs_core.panel.price_front import price_front
from costfs_core.panel.search import Search
from costfs_core.validation.folds import Split
from costfs_core.validation.models import MODELS, MOST_CURVES, STRAIGHT_LINES, Model
from costfs_core.validation.runner import Runner
from costfs_core.validation.training import Columns

CURVES, LINES, TREES = "logistic", "lines", "trees"
_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12)  # beyond the known columns
_MOST_ON_A_CARD = 6

Spend = tuple[float, int]  # the price, then the number of columns


class Forests(Enum):
    """Where they are tried. They are slow, so sets that a price brings up get one only if they clearly do better."""

    NONE, FORWARD, ALL = range(3)


@dataclass(frozen=True)
class Request:
    prices: PriceList
    model: str | None
    size: int | None = None  # beyond the known columns
    among: Columns | None = None

    @property
    def most(self) -> int:
        if self.size is not None:
            return self.size
        return _MOST_ON_A_CARD if self.model == "points" else _SIZES[-1]


class Candidate(NamedTuple):
    spend: Spend
    columns: Columns
    family: str  # a model's name, or straight lines on the lasso's columns

    @property
    def model_name(self) -> str:
        return CURVES if self.family == LINES else self.family


Scored = list[tuple[Candidate, np.ndarray]]  # with its evidence, (classes, test rows)


class Budgets:
    """What each family of candidates, in order of their spend, offers for a budget."""

    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self._spends = [each.spend for each in candidates]
        self.families: dict[str, list[int]] = {}
        for place, each in enumerate(candidates):
            self.families.setdefault(each.family, []).append(place)

    def within(self, family: str, spend: Spend) -> int:
        """The place of a family's dearest candidate within a budget; or else of the first, the known columns alone."""
        places = self.families.get(family, [])
        count = bisect(places, spend, key=self._spends.__getitem__)
        return places[count - 1] if count else 0


class Trial:
    """Build one when it is needed: it holds its training rows' inputs, while its results stay in the cache."""

    def __init__(self, runner: Runner, split: Split, request: Request) -> None:
        self.runner, self.split, self.request = runner, split, request
        self.search = Search(runner, split.train, request.among)
        self._key = self.search.key, runner.key(split.test)

    def scored(self, forests: Forests) -> Scored:
        """The known columns alone, then each family from its cheapest set."""
        candidates = self.runner.cache((self.search.key, self.request, forests), lambda: self._candidates(forests))
        return [(each, self.evidence(each)) for each in candidates]

    def probes(self) -> list[np.ndarray]:
        """Curves and a forest on a few columns, then both on many: enough to tell whether forests are worth trying."""
        path = self._forward() or [self.search.known]
        sets = path[:3][-1], path[:8][-1]
        return [self.evidence(self.candidate(columns, family)) for columns in sets for family in (CURVES, TREES)]

    def candidate(self, columns: Columns, family: str) -> Candidate:
        return Candidate((self.request.prices.of(columns), len(columns)), columns, family if columns else CURVES)

    def model(self, candidate: Candidate) -> Model:
        if candidate.family == CURVES and len(candidate.columns) <= MOST_CURVES:
            return self.search.model(candidate.columns)  # which the search has fitted
        kind = STRAIGHT_LINES if candidate.family == LINES else MODELS[candidate.family]
        return kind.fit(self.search.training, candidate.columns)

    def evidence(self, candidate: Candidate) -> np.ndarray:
        def score() -> np.ndarray:
            found = self.runner.evidence(self.model(candidate), candidate.columns, self.split.test)
            return np.ascontiguousarray(found.T, np.float32)

        return self.runner.cache((self._key, candidate.family, candidate.columns), score)

    def _forward(self) -> list[Columns]:
        fixed, key = self.request.size is not None, (self.search.key, self.request.among, self.request.most)
        return self.runner.cache((*key, fixed), lambda: self.search.forward(self.request.most, to_the_end=fixed))

    def _candidates(self, forests: Forests) -> list[Candidate]:
        request, search, path = self.request, self.search, self._thinned(self._forward())
        main = self.runner.cache((search.key, request), self._front) if request.prices and path else path
        if path:
            search.approximation  # noqa: B018 (quick while the inputs are at hand, and a first price then needs few)
        sets = {request.model or CURVES: main}
        if request.model is None:
            sets[TREES] = {Forests.NONE: [], Forests.FORWARD: path, Forests.ALL: main}[forests]
        if main and request.model in (None, CURVES):
            key = search.key, request.among, LINES, request.most
            sets[LINES] = self._thinned(self.runner.cache(key, lambda: search.lasso(request.most)))
        # Every family tries the known columns alone, or other columns would be credited with what only a model adds.
        tried = {self.candidate(columns, family) for family, own in sets.items() for columns in [search.known, *own]}
        first = self.candidate(search.known, request.model or CURVES)
        return [first, *sorted(tried - {first})]

    def _front(self) -> list[Columns]:
        request, path = self.request, self._forward()
        front = price_front(
            self.search, request.prices, self._thinned(path), request.most, by_size=request.size is not None
        )
        return front or path[:1]

    def _thinned(self, path: list[Columns]) -> list[Columns]:
        return [each for each in path[:-1] if len(each) - len(self.search.known) in _SIZES] + path[-1:]
