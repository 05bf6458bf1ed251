"""Sets of columns worth trying, found on training rows. Costs play no part, so a cost edit repeats none of this."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dtrtri

from costfs_core._base.logistic import LogisticFit
from costfs_core._base.parallel import spans
from costfs_core.study import Study
from costfs_core.validation.additive import Curves, Design, Start, fit_together
from costfs_core.validation.explained import explained_by_sites
from costfs_core.validation.runner import Runner
from costfs_core.validation.training import Columns, Pair, Training

MOST_ROWS = 8_000
MOST_SEARCHED = 120  # columns. Of more, the best by MDL are searched
MOST_PAIRED = 2_000  # columns among which pairs are looked for in every fold
_MOST_PAIRS = 4
_REFITS = 3  # at each step, of the columns with the best score statistics
_PER_COEFFICIENT = 0.75  # log-likelihood that each must earn; noise earns 0.5 on average
_PATIENCE = 3  # steps without a gain
_ROWS_AT_ONCE = 3_000
_NEAR_COPY = 0.9  # a correlation at which the lasso may not take both columns
_STAND_IN = 0.75  # of a column's gain


class _Fit(NamedTuple):
    value: float  # the log-likelihood, less the penalties
    coefficients: Start


class _Screen(NamedTuple):
    columns: list[int]  # worth a search
    pairs: list[Pair]  # the strongest of those admitted
    explained: dict[int, str]


class Approximation(NamedTuple):
    """The likelihood near the fit of the known columns. A move adds a column, or a pair with its products."""

    moves: np.ndarray  # (moves, pool): the columns of each
    inputs: np.ndarray  # (moves, inputs): its own inputs, which are orthonormal
    penalties: np.ndarray
    gram: np.ndarray  # (inputs, inputs)
    scores: np.ndarray  # (classes, inputs): their squares add up to a score statistic
    total: float  # the statistic of a perfect fit


class Search:
    """Every set holds the known columns. `among` limits the others."""

    def __init__(self, runner: Runner, rows: np.ndarray, among: Columns | None = None) -> None:
        self.runner, self._rows, self._among = runner, rows, among
        self.key = runner.key(rows)
        self.known: Columns = tuple(np.flatnonzero(runner.dataset.is_known).tolist())

    @cached_property
    def training(self) -> Training:
        training = self.runner.training(self.runner.sampled(self._rows, MOST_ROWS))
        training.pairs = self.pairs
        return training

    @property
    def pairs(self) -> list[Pair]:
        return self._screened.pairs

    @property
    def explained(self) -> dict[int, str]:
        """The columns that are not searched, each with the site, batch or date that explains it on these rows."""
        return self._screened.explained

    @cached_property
    def pool(self) -> Columns:
        """The columns searched, known ones included."""
        return tuple(sorted({*self.known, *(self._screened.columns if self._among is None else self._among)}))

    def forward(self, most: int, *, to_the_end: bool) -> list[Columns]:
        """Forward selection by penalised likelihood, adding up to `most` columns. A pair may enter as one step."""
        path, best, waited = [self.known], self.value(self.known), 0
        largest = most + len(self.known)
        while len(now := path[-1]) < min(largest, len(self.pool)):
            shortlist = [self.pool[each] for each in np.argsort(-self.changes(now), kind="stable")]
            moves = [_joined(now, [each]) for each in shortlist[: _REFITS + len(now)] if each not in now][:_REFITS]
            pairs = [pair for pair in self.pairs if set(pair) <= set(self.pool) and not set(pair) <= set(now)]
            moves += [move for pair in pairs if len(move := _joined(now, pair)) <= largest]
            path.append(max(moves, key=lambda move: (self.value(move, now) - self.value(now)) / (len(move) - len(now))))
            best, waited = (self.value(path[-1]), 0) if self.value(path[-1]) > best else (best, waited + 1)
            if waited == _PATIENCE and not to_the_end:
                break
        return path[1:]

    def lasso(self, most: int) -> list[Columns]:
        """Columns in their order of entry into least-angle regression, on straight lines with classes balanced."""
        from sklearn.linear_model import lars_path_gram  # slow to load

        design = Design(self.training, self.pool, straight=True)
        terms = [(term, len(inputs)) for term, inputs in design.terms.items() if len(term) < 2]
        owners = np.repeat([term[0] if term else -1 for term, _ in terms], [size for _, size in terms])
        membership = self.training.membership
        roots = np.sqrt(membership @ (1 / self.training.shares))
        inputs, fixed = design.inputs[: len(owners)] * roots, np.isin(owners, [-1, *self.known])
        free = inputs[~fixed] - np.linalg.lstsq(inputs[fixed].T, inputs[~fixed].T)[0].T @ inputs[fixed]
        free /= np.linalg.norm(free, axis=1, keepdims=True) + 1e-6
        # With several classes, the one contrast between them that the columns tell most about.
        directions, sizes, _ = np.linalg.svd(free @ (membership * roots[:, None]), full_matrices=False)
        gram = free @ free.T + 0.01 * np.eye(len(free))  # near-copies would make it singular
        steps = min(len(free), 2 * most)
        active = lars_path_gram(directions[:, 0] * sizes[0], gram, n_samples=1, max_iter=steps, method="lar")[1]
        kept: list[int] = []
        for each in active:
            if (np.abs(gram[each, kept]) < _NEAR_COPY).all():
                kept.append(each)
        order = list(dict.fromkeys(owners[~fixed][kept].tolist()))[:most]
        return [_joined(self.known, order[:size]) for size in range(1, len(order) + 1)]

    def stand_ins(self, columns: Columns, column: int) -> list[int]:
        """Columns that gain nearly as much in this one's place, and little beside it. The best come first."""
        rest = tuple(each for each in columns if each != column)
        base, whole = self.value(rest, columns), self.value(columns)
        shortlist = [self.pool[each] for each in np.argsort(-self.changes(rest), kind="stable")]
        others = [each for each in shortlist if each not in columns][: 2 * _REFITS]
        gains = {other: self.value(_joined(rest, [other]), rest) - base for other in others}
        return [
            other
            for other, gain in sorted(gains.items(), key=lambda item: -item[1])
            if gain > max(_STAND_IN * (whole - base), 1)
            and self.value(_joined(columns, [other]), columns) - whole < gain / 2
        ][:_REFITS]

    def value(self, columns: Columns, parent: Columns | None = None) -> float:
        return self._fit(columns, parent).value

    def model(self, columns: Columns) -> Curves:
        return Design(self.training, columns).model(self._fit(columns).coefficients)

    def fit_all(self, sets: list[Columns]) -> None:
        """Those that are new, as many at a time as stay in the processor's cache."""
        new = sorted((each for each in sets if self.runner.cache.get((self.key, "fit", each)) is None), key=len)
        for start, stop in spans(len(new), _ROWS_AT_ONCE // len(self._rows)):
            designs = [Design(self.training, each) for each in new[start:stop]]
            for design, fit in zip(designs, fit_together(designs), strict=True):
                self.training.fits[design.columns, False] = fit
                self._fit(design.columns)

    @property
    def approximation(self) -> Approximation:
        return self.runner.cache((self.key, self._among, "approximation"), self._approximation)

    def changes(self, columns: Columns) -> np.ndarray:
        """For each column of the pool, about how `value` would change if it were added or dropped."""
        return self.runner.cache((self.key, self._among, "changes", columns), lambda: self._changes(columns))

    def _fit(self, columns: Columns, parent: Columns | None = None) -> _Fit:
        def fit() -> _Fit:
            design = Design(self.training, columns)
            found = design.fit(None if parent in (None, columns) else self._fit(parent).coefficients)
            value = found.log_likelihood - _PER_COEFFICIENT * found.coefficients.size
            return _Fit(value, design.by_term(found.coefficients))

        return self.runner.cache((self.key, "fit", columns), fit)

    def _at(self, columns: Columns) -> tuple[Design, LogisticFit, np.ndarray, np.ndarray]:
        """A fit, the root of each row's weight in it, and each class's part of that. All classes share the weights."""
        design = Design(self.training, columns)
        fit = design.fit(self._fit(columns).coefficients)
        variances = fit.probabilities * (1 - fit.probabilities) + 1e-12
        return design, fit, np.sqrt(variances.sum(axis=0)), variances.sum(axis=1) / variances.sum()

    def _changes(self, columns: Columns) -> np.ndarray:
        """Score statistics for adding and Wald statistics for dropping."""
        (design, fit, roots, parts), (inputs, blocks) = self._at(columns), self._pool_inputs
        own, scaled, classes, real = design.inputs * roots, inputs * roots, len(parts), blocks >= 0
        inverse = np.linalg.inv(own @ own.T + classes * np.eye(len(own)))
        shared = scaled @ own.T
        left = scaled @ scaled.T - shared @ inverse @ shared.T + classes * np.eye(len(inputs))
        matrices = left[blocks[:, :, None], blocks[:, None]] * real[:, None]
        vectors = (inputs @ (self.training.membership - fit.probabilities.T) / np.sqrt(parts))[blocks]

        effects = np.vstack([np.zeros(len(own)), fit.coefficients])
        effects = ((effects - parts @ effects) * np.sqrt(parts)[:, None]).T * classes / (classes - 1)
        sign, start = np.ones(len(self.pool)), 1
        for place in np.searchsorted(self.pool, columns):
            size = real[place].sum()
            span = slice(start, start + size)
            matrices[place, :size, :size], vectors[place, :size], sign[place] = inverse[span, span], effects[span], -1
            start += size
        matrices += ~real[:, None] * np.eye(blocks.shape[1])
        statistics = (vectors * np.linalg.solve(matrices, vectors)).sum(axis=(1, 2)) * (classes - 1) / classes
        return sign * (statistics / 2 - _PER_COEFFICIENT * (classes - 1) * real.sum(axis=1))

    def _approximation(self) -> Approximation:
        (design, fit, roots, parts), every = self._at(self.known), Design(self.training, self.pool).terms
        terms = [term for term in every if not set(term) <= set(self.known)]
        sizes, classes = np.array([len(every[term]) for term in terms]), len(parts)
        inputs, own = np.concatenate([every[term] for term in terms]), design.inputs * roots
        scaled, owners = inputs * roots, np.repeat(np.arange(len(terms)), sizes)
        shared = scaled @ own.T
        gram = scaled @ scaled.T - shared @ np.linalg.solve(own @ own.T + classes * np.eye(len(own)), shared.T)
        gram += classes * np.eye(len(gram))
        whitening = dtrtri(np.linalg.cholesky(gram * (owners[:, None] == owners)), lower=1)[0]
        residuals = (self.training.membership - fit.probabilities.T) * np.sqrt((1 - 1 / classes) / parts)
        return Approximation(
            np.array([[column in term for column in self.pool] for term in terms]),
            np.arange(len(terms))[:, None] == owners,
            _PER_COEFFICIENT * (classes - 1) * sizes,
            (whitening @ gram @ whitening.T).astype(np.float32),
            (whitening @ (inputs @ residuals)).T,
            float(len(roots) * (classes - 1)),
        )

    @cached_property
    def _pool_inputs(self) -> tuple[np.ndarray, np.ndarray]:
        """Every searched column's inputs and a last row of zeros; and each column's rows, padded with −1."""
        parts = [self.training.coded(column)[1] for column in self.pool]
        sizes = np.array([len(part) for part in parts])
        steps = np.arange(sizes.max())
        blocks = np.where(steps < sizes[:, None], (sizes.cumsum() - sizes)[:, None] + steps, -1)
        return np.concatenate([*parts, np.zeros_like(parts[0][:1])]), blocks

    @cached_property
    def _screened(self) -> _Screen:
        return self.runner.cache((self.key, "screen"), self._screen)

    def _screen(self) -> _Screen:
        runner, position = self.runner, self.runner.dataset.position
        study = Study.from_dataset(runner.dataset.take(runner.sampled(self._rows, MOST_ROWS)), runner.study.parameters)
        admitted = study.admitted_pairs() if len(position) <= MOST_PAIRED else []
        pairs = [(position[first], position[second]) for first, second in admitted]
        explained, columns = explained_by_sites(study, pairs), np.flatnonzero(study.dataset.varies).tolist()
        if len(columns) > MOST_SEARCHED:
            columns = [position[name] for name in study.best_first("mdl")]
        columns = [each for each in columns if each not in explained][:MOST_SEARCHED]
        pairs = [pair for pair in pairs if explained.keys().isdisjoint(pair)][:_MOST_PAIRS]
        return _Screen([*columns, *(each for pair in pairs for each in pair)], pairs, explained)


def _joined(columns: Columns, more: Columns | list[int]) -> Columns:
    return tuple(sorted({*columns, *more}))
