"""The regression on the known columns: flexible enough that any smooth proxy of them has nothing left to add."""

from collections.abc import Sequence
from itertools import combinations, permutations

import numpy as np

from costfs_core._base.messages import InputError, Progress, counted, listed, standing_at
from costfs_core._base.parallel import spans
from costfs_core.data.dataset import Dataset
from costfs_core.data.sites import Covariate
from costfs_core.measures.added.regressions import Regression, cases_in, regression
from costfs_core.measures.added.score_test import ScoreTest
from costfs_core.measures.added.terms import BLOCK_CELLS, MOST_CATEGORIES, Candidates, cosines, curve, indicators
from costfs_core.measures.baseline import ALPHA

KNOTS_FROM_CASES = {5: 100, 4: 30, 3: 0}
CASES_FOR_A_PARAMETER = 2
MOST_PARAMETERS = 200
AMPLE_CASES = 10  # for a parameter
NUMERIC_LEVEL, CLASS_LEVEL = 0.05, 0.01  # the p-values at which finer terms join
MOST_ROUNDS, MOST_AT_ONCE = 6, 3
FITTING = "Fitting the known columns"

Factors = tuple[np.ndarray, np.ndarray]  # two sets of terms, which stand for all their products


def covariate(dataset: Dataset, feature: int) -> Covariate:
    return Covariate(dataset.features[feature], dataset.values[feature], bool(dataset.nominal[feature]))


def known_covariates(dataset: Dataset) -> list[Covariate]:
    return [covariate(dataset, feature) for feature in np.flatnonzero(dataset.is_known).tolist()]


def complete_rows(dataset: Dataset, covariates: Sequence[Covariate]) -> np.ndarray:
    """Where a known column is blank, its proxy would stand in for it. So only the other rows can tell."""
    return np.flatnonzero(~np.isnan([np.zeros(len(dataset.y)), *(each.values for each in covariates)]).any(axis=0))


def room_for(dataset: Dataset, rows: np.ndarray) -> int:
    """How many parameters these rows can carry."""
    return min(int(cases_in(dataset, rows) / CASES_FOR_A_PARAMETER), MOST_PARAMETERS)


def parameters_of(covariate: Covariate, rows: np.ndarray, knots: int = min(KNOTS_FROM_CASES)) -> int:
    distinct = max(len(np.unique(covariate.values[rows])), 1)
    return (distinct if covariate.nominal else min(distinct, knots)) - 1


def known_model(
    dataset: Dataset, covariates: Sequence[Covariate], least_room: int = 0, progress: Progress | None = None
) -> Regression:
    """Splines and indicators, and those products and finer terms that their own score tests call for."""
    rows = complete_rows(dataset, covariates)
    cases, room = cases_in(dataset, rows), max(room_for(dataset, rows), least_room)
    sizes = {knots: sum(parameters_of(each, rows, knots) for each in covariates) for knots in KNOTS_FROM_CASES}
    if min(sizes.values()) > room or (covariates and not cases):
        raise InputError(_too_many(dataset, covariates, rows))
    # Half the room is left for products.
    knots = next((n for n, least in KNOTS_FROM_CASES.items() if cases >= least and sizes[n] <= room / 2), min(sizes))
    curves = [indicators(each.values[rows]) if each.nominal else curve(each.values[rows], knots) for each in covariates]
    lines = [terms if each.nominal else terms[:1] for each, terms in zip(covariates, curves, strict=True)]
    growing, pairs = _Growing(dataset, rows, curves, progress), list(combinations(range(len(covariates)), 2))

    taken = growing.admit([(lines[one], lines[other]) for one, other in pairs], ALPHA, room)
    bent = [(curves[a], lines[b]) for at in taken for a, b in permutations(pairs[at]) if len(curves[a]) > len(lines[a])]
    # A bend that is too slight to be significant can still mark a close proxy, so where cases abound all join.
    ample = growing.model.parameters + sum(len(a) * len(b) for a, b in bent) <= cases / AMPLE_CASES
    growing.admit(bent, 1 if ample else ALPHA, room)

    # The better the known columns tell the outcome, the smaller the misfit that a proxy would be marked for.
    level, one = NUMERIC_LEVEL if dataset.response.is_numeric else CLASS_LEVEL, np.ones((1, len(rows)))
    finer = [(curves[a], curves[b]) for a, b in pairs]
    for each, line in zip(covariates, lines, strict=True):
        finer += [] if each.nominal else [(terms, one) for terms in cosines(line[0])]
    for _ in range(MOST_ROUNDS):
        linked = []
        # The outcome may follow a sum of several columns, but not along the curve that the regression assumes.
        if pairs and len(growing.model.predictors) == 1:
            link = curve(growing.model.predictors[0].round(9), knots)
            linked = [(terms, one) for terms in (link, *cosines(link[0]))]
            linked += [(terms, part) for terms in curves for part in (link[:2], link)]
        if not growing.admit(finer + linked, level, room // 2, MOST_AT_ONCE):
            break
    return growing.model


class _Growing:
    """A regression that takes in further terms."""

    def __init__(self, dataset: Dataset, rows: np.ndarray, parts: list[np.ndarray], progress: Progress | None) -> None:
        self._dataset, self._rows, self._progress = dataset, rows, progress
        self.model = regression(dataset, self._over_all_rows(parts), rows)

    def admit(self, factors: list[Factors], level: float, room: int, most: int | None = None) -> list[int]:
        """Refit with the clearest products whose score tests pass `level`, and give their positions."""
        used, sizes = self.model.parameters, [len(one) * len(other) for one, other in factors]
        tried = [at for at, size in enumerate(sizes) if 0 < size <= min(room - used, 2 * MOST_CATEGORIES)]
        if not tried:
            return []
        test, p_values = ScoreTest(self.model, np.ones(len(self._dataset.classes))), dict[int, float]()
        for size in {sizes[at] for at in tried}:
            alike = [at for at in tried if sizes[at] == size]
            for start, stop in spans(len(alike), BLOCK_CELLS // (size * len(self._rows))):
                standing_at(self._progress, len(p_values) / len(tried), FITTING)
                products = np.array([_product(*factors[at]) for at in alike[start:stop]])
                p_values.update(zip(alike[start:stop], test.p_values(Candidates.of(products)), strict=True))
        taken: list[int] = []
        for at in sorted(tried, key=p_values.__getitem__)[:most]:
            if p_values[at] < level and used + sizes[at] <= room:
                taken, used = [*taken, at], used + sizes[at]
        if taken:
            terms = np.vstack([self.model.terms, self._over_all_rows([_product(*factors[at]) for at in taken])])
            self.model = regression(self._dataset, terms, self._rows, self.model)
        return taken

    def _over_all_rows(self, parts: list[np.ndarray]) -> np.ndarray:
        terms = np.zeros((sum(map(len, parts)), len(self._dataset.y)))
        terms[:, self._rows] = np.vstack([np.empty((0, len(self._rows))), *parts])
        return terms


def _product(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return (one[:, None] * other).reshape(-1, one.shape[1])


def _too_many(dataset: Dataset, covariates: Sequence[Covariate], rows: np.ndarray) -> str:
    needs = {each.name: parameters_of(each, rows) for each in covariates}
    blanks = {each.name: int(np.isnan(each.values).sum()) for each in covariates}
    blankest, room = max(blanks, key=blanks.__getitem__), room_for(dataset, rows)
    if len(rows) < len(dataset.y) and sum(needs.values()) <= room_for(dataset, np.arange(len(dataset.y))):
        return (
            f"Too few cases are left to adjust for the known columns: only {counted(len(rows), 'row')} of "
            f"{len(dataset.y):,} have them all. Choose fewer, starting with “{blankest}”, which is blank in "
            f"{counted(blanks[blankest], 'row')}."
        )
    if dataset.response.is_numeric:
        carriers = counted(len(rows), "row")
    else:
        carriers = counted(round(cases_in(dataset, rows)), "case") + (" a class" if len(dataset.classes) > 2 else "")
    if room == MOST_PARAMETERS:
        carriers = "any table"
    largest = [name for name, count in needs.items() if count == max(needs.values()) > 2]
    return (
        f"The known columns are too many for these data: they need {counted(sum(needs.values()), 'parameter')}, and "
        f"{carriers} can carry {room:,}. A number takes 2, and categories one fewer than they are. "
        f"Choose fewer known columns{f', starting with {listed(largest)}' if largest else ''}."
    )
