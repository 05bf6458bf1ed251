"""The regression on the known columns: flexible enough that any smooth proxy of them has nothing left to add."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from costfs_core._base.messages import InputError, Progress, counted, listed, standing_at
from costfs_core.data.dataset import Dataset
from costfs_core.data.sites import Covariate
from costfs_core.measures.added.regressions import Regression, cases_in, regression
from costfs_core.measures.added.score_test import ScoreTest
from costfs_core.measures.added.terms import MOST_CATEGORIES, Candidates, curve, indicators
from costfs_core.measures.baseline import ALPHA

KNOTS_FROM_CASES = {5: 100, 4: 30, 3: 0}
CASES_FOR_A_PARAMETER = 2
MOST_PARAMETERS = 200
FITTING = "Fitting the known columns"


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
    """Splines and indicators, and those products of two columns that their own score tests call for."""
    rows = complete_rows(dataset, covariates)
    cases, room = cases_in(dataset, rows), max(room_for(dataset, rows), least_room)
    sizes = {knots: sum(parameters_of(each, rows, knots) for each in covariates) for knots in KNOTS_FROM_CASES}
    if min(sizes.values()) > room or (covariates and not cases):
        raise InputError(_too_many(dataset, covariates, rows))
    # Half the room is left for products.
    knots = next((n for n, least in KNOTS_FROM_CASES.items() if cases >= least and sizes[n] <= room / 2), min(sizes))
    curves = [indicators(each.values[rows]) if each.nominal else curve(each.values[rows], knots) for each in covariates]
    lines = [terms if each.nominal else terms[:1] for each, terms in zip(covariates, curves, strict=True)]

    def fitted(parts: list[np.ndarray], near: Regression | None = None) -> Regression:
        standing_at(progress, 0, FITTING)
        terms = np.zeros((sum(map(len, parts)), len(dataset.y)))
        terms[:, rows] = np.vstack([np.empty((0, len(rows))), *parts])
        return regression(dataset, terms, rows, near)

    parts, model, equal = curves, fitted(curves), np.ones(len(dataset.classes))
    pairs = list(combinations(range(len(covariates)), 2))
    # First the products of lines, then of each one's curve with the other's line.
    for factors in (lines, curves):
        if not pairs:
            break
        test = ScoreTest(model, equal)
        tried = {}
        for done, (one, other) in enumerate(pairs):
            standing_at(progress, done / len(pairs), FITTING)
            if len(factors[one]) * len(lines[other]) <= 2 * MOST_CATEGORIES:
                product = (factors[one][:, None] * lines[other]).reshape(1, -1, len(rows))
                if (p_value := test.p_values(Candidates.of(product))[0]) < ALPHA:
                    tried[one, other] = p_value, product[0]
        pairs, used = [], model.parameters
        for pair, (_, product) in sorted(tried.items(), key=lambda item: item[1][0]):
            if used + len(product) <= room:
                parts, used = [*parts, product], used + len(product)
                pairs += [pair, pair[::-1]]
        model = fitted(parts, model) if pairs else model
    # The outcome may follow a sum of several columns, but not along the curve that the regression assumes.
    if len(covariates) > 1 and len(model.predictors) == 1 and model.parameters + knots <= room:
        link = curve(model.predictors[0].round(9), knots)
        if ScoreTest(model, equal).p_values(Candidates.of(link[None].copy()))[0] < ALPHA:
            return fitted([*parts, link], model)
    return model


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
