"""Ridge logistic regression with a curve for each number, and a product for each pair of columns that interact."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costfs_core._base.logistic import LogisticFit, fit_logistic
from costfs_core.validation.encoding import Lookup, products
from costfs_core.validation.training import Columns, Pair, Training

Term = tuple[int, ...]  # no column for the intercept, one, or a pair
Start = dict[Term, np.ndarray]  # coefficients

_TOLERANCE = 0.02  # of a step's gain. That step is still taken, which leaves about its square


@dataclass(frozen=True, eq=False)
class Interaction:
    columns: Pair  # positions among the model's columns
    factors: tuple[Lookup, Lookup]
    means: np.ndarray  # of the products, where both are known
    coefficients: np.ndarray  # (classes − 1, products)

    def log_odds(self, values: np.ndarray) -> np.ndarray:
        return self.coefficients @ np.nan_to_num(products(self.factors, values[list(self.columns)]) - self.means)


@dataclass(frozen=True, eq=False)
class Curves:
    """The log odds of each later class against the first are a sum over the columns."""

    intercepts: np.ndarray  # less the log odds of the training rows
    effects: tuple[Lookup, ...]  # one for each column
    interactions: tuple[Interaction, ...]

    def evidence(self, values: np.ndarray) -> np.ndarray:
        found = np.zeros((len(self.intercepts) + 1, values.shape[1]))
        found[1:] = self.intercepts[:, None]
        for effect, own in zip(self.effects, values, strict=True):
            found[1:] += effect.at(own)
        for interaction in self.interactions:
            found[1:] += interaction.log_odds(values)
        return found.T


class Design:
    """The inputs of one set of columns, term by term. With `straight`, numbers do not bend."""

    def __init__(self, training: Training, columns: Columns, straight: bool = False) -> None:
        self.training, self.columns, self.straight = training, columns, straight
        self.terms: dict[Term, np.ndarray] = {(): np.ones((1, len(training.y)))}
        for column in columns:
            self.terms[column,] = training.coded(column)[1][: 1 if straight and not training.levels(column) else None]
        self._pairs = {pair: training.products(pair) for pair in training.pairs if set(pair) <= set(columns)}
        self.terms |= {pair: inputs for pair, (_, _, inputs) in self._pairs.items()}
        self.inputs = np.concatenate(list(self.terms.values()))
        self.ridge = max(1.0, len(columns) / 10)  # or "all columns" would be a straw man

    def fit(self, start: Start | None = None) -> LogisticFit:
        if (key := (self.columns, self.straight)) not in self.training.fits:
            [self.training.fits[key]] = fit_together([self], start)
        return self.training.fits[key]

    def by_term(self, coefficients: np.ndarray) -> Start:
        parts, start = {}, 0
        for term, own in self.terms.items():
            parts[term], start = coefficients[:, start : start + len(own)], start + len(own)
        return parts

    def model(self, fitted: Start | None = None) -> Curves:
        parts, shares = fitted or self.by_term(self.fit().coefficients), self.training.shares
        lookups = [(self.training.coded(column)[0], parts[column,]) for column in self.columns]
        return Curves(
            parts[()][:, 0] - np.log(shares[1:] / shares[0]),
            tuple(Lookup(lookup.knots, own @ lookup.table[: own.shape[1]]) for lookup, own in lookups),
            tuple(
                Interaction((self.columns.index(pair[0]), self.columns.index(pair[1])), factors, means, parts[pair])
                for pair, (factors, means, _) in self._pairs.items()
            ),
        )


def fit_together(designs: Sequence[Design], start: Start | None = None) -> list[LogisticFit]:
    """Of one training set. On a small table that is quicker than one by one, although all are padded to one size."""
    training, sizes = designs[0].training, [len(each.inputs) for each in designs]
    shares, counts = training.shares, np.ascontiguousarray(training.membership.T)
    start = start or {(): np.log(shares[1:, None] / shares[0])}
    first = np.zeros((len(designs), len(shares) - 1, max(sizes)))
    penalty = np.array([[1e-6, *[each.ridge] * (max(sizes) - 1)] for each in designs])
    for design, own in zip(designs, first, strict=True):
        for term, part in design.by_term(own).items():
            part[:] = start.get(term, 0)
    if len(designs) == 1:
        return [fit_logistic(designs[0].inputs, counts, penalty[0], first[0], _TOLERANCE)]
    inputs = np.zeros((len(designs), max(sizes), len(training.y)))
    for design, own in zip(designs, inputs, strict=True):
        own[: len(design.inputs)] = design.inputs
    fits = zip(sizes, *fit_logistic(inputs, counts, penalty, first, _TOLERANCE), strict=True)
    return [LogisticFit(coefficients[:, :size], *rest) for size, coefficients, *rest in fits]
