"""The sets of columns that no cheaper set matches in likelihood.

Greedy searches on a linear approximation propose sets, each search at its own rate of exchange between likelihood and
price. They run side by side and fit nothing, so a price edit fits only the few sets that come out best.
"""

from collections.abc import Iterable, Iterator
from itertools import count
from math import log

import numpy as np

from costfs_core.costs.prices import PriceList
from costfs_core.panel.search import Approximation, Search
from costfs_core.validation.training import Columns

_RATES = 12
_MOST_SHARED = 4  # charges for several columns that some searches take as paid, since no one column may be worth them
_BROAD_STEPS = 3  # at which every possible move is a proposal, and not only the one taken
_MOST_PROPOSED = 12
_LEAST_GAIN = 1.0  # in log-likelihood
_LEAST_STEP = 0.015  # between neighbours, as a share of the log-likelihood that is gained in all, or that is left

Found = tuple[float, int, float, Columns]  # the price, the number of columns, the value and the columns


def price_front(search: Search, prices: PriceList, seeds: list[Columns], most: int, *, by_size: bool) -> list[Columns]:
    """The best among `seeds` and the proposed sets. With `by_size`, the largest also compete among themselves."""
    base = search.value(search.known)
    gained = max(map(search.value, seeds)) - base

    def front(found: list[Found]) -> list[Columns]:
        largest = max(each[1] for each in found)
        full = _front((each for each in found if each[1] == largest), gained, -np.inf) if by_size else []
        return list(dict.fromkeys([*_front(found, gained, base), *full]))

    proposed = front(_proposals(search, prices, most, by_size=by_size))
    reached = {prices.of(each): len(each) for each in seeds}  # forward selection is as good up to there, and is fitted
    proposed = [each for each in proposed if len(each) > reached.get(prices.of(each), 0)]
    search.fit_all(proposed)
    return front([(prices.of(each), len(each), search.value(each), each) for each in {*seeds, *proposed}])


def _front(found: Iterable[Found], gained: float, base: float) -> list[Columns]:
    ordered, share = sorted(found, key=lambda each: (each[0], each[1], -each[2], each[3])), _LEAST_STEP
    while True:
        kept, needed = [], base + max(_LEAST_GAIN, share * min(gained, -base))
        for _, _, value, columns in ordered:
            if value >= needed:
                kept.append(columns)
                needed = value + max(_LEAST_GAIN, share * min(gained, -value))
        if len(kept) <= _MOST_PROPOSED or share > 1:
            return kept
        share *= 1.5


def _proposals(search: Search, prices: PriceList, most: int, *, by_size: bool) -> list[Found]:
    """Of the sets that the searches met, those that promise more than any cheaper one."""
    pool, base = np.array(search.pool), search.value(search.known)
    covers, charges = prices.covers(search.pool), np.array([charge for _, charge in prices.charges])
    met = _greedy(search, covers, charges, most + len(search.known), to_the_end=by_size)
    sets, gains = map(np.concatenate, zip(*met, strict=True))
    price, size = (sets @ covers.T.astype(float) > 0) @ charges, sets.sum(axis=1)
    order = np.lexsort((-gains, size, price := price.round(9)))
    record = gains[order] > np.maximum.accumulate(np.append(-np.inf, gains[order]))[:-1]
    values = base * np.exp(np.minimum(gains / base, 1))  # a log-likelihood only nears 0
    kept = order[record | (by_size & (size[order] == size.max()))]
    return [(price[at], size[at], values[at], tuple(pool[sets[at]].tolist())) for at in kept]


def _greedy(
    search: Search, covers: np.ndarray, charges: np.ndarray, largest: int, *, to_the_end: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Sets as (sets, pool), with the log-likelihood that each gains. A move adds the best direction of its inputs."""
    linear = search.approximation
    rates, taken_as_paid = _searches(linear, covers, charges)
    moves, inputs, covered = (own.T.astype(float) for own in (linear.moves, linear.inputs, covers))
    incurs, each = (moves.T @ covered > 0).T * charges[:, None], np.arange(len(rates))
    inside = np.tile(np.isin(search.pool, search.known), (len(rates), 1))
    scores, variances = np.tile(linear.scores, (len(rates), 1, 1)), np.ones((len(rates), 1, len(inputs)))
    directions, used = variances[:, :0], np.zeros((len(rates), len(linear.moves)), dtype=bool)
    left, gained = np.full((len(rates), 1), linear.total), np.zeros((len(rates), 1))
    for step in count():
        statistics = (scores**2 / variances) @ inputs  # (searches, classes, moves)
        gains = -linear.total / 2 * np.log1p(-np.minimum(statistics.sum(axis=1) / left, 0.99)) - linear.penalties
        added, unpaid = ~inside @ moves, ~taken_as_paid & (inside @ covered == 0)
        open_ = ~used & (added <= largest - inside.sum(axis=1, keepdims=True))
        if step < _BROAD_STEPS:
            yield (inside[:, None] | linear.moves)[open_], (gained + gains)[open_]
        worth = np.where(open_, (gains - rates * (unpaid @ incurs)) / np.maximum(added, 1), -np.inf)
        if worth.max() <= (-np.inf if to_the_end else _LEAST_GAIN):
            return
        move = worth.argmax(axis=1)
        weights = scores[each, statistics[each, :, move].argmax(axis=1)] / variances[:, 0] * linear.inputs[move]
        direction = weights @ linear.gram - (weights[:, None] @ directions.swapaxes(1, 2) @ directions)[:, 0]
        length = np.sqrt(np.maximum((direction * weights).sum(axis=1, keepdims=True), 1e-12))
        direction, along = (direction / length)[:, None], scores @ (weights / length)[..., None]
        scores, variances = scores - along * direction, np.maximum(variances - direction**2, 1e-3)
        directions, rest = np.hstack([directions, direction]), np.maximum(left - (along**2).sum(axis=1), 0.01 * left)
        gained, left = gained + linear.total / 2 * np.log(left / rest) - linear.penalties[move, None], rest
        going, used[each, move] = open_[each, move], True
        inside = inside | (linear.moves[move] & going[:, None])
        yield inside[going], gained[going, 0]


def _searches(linear: Approximation, covers: np.ndarray, charges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each search, the log-likelihood that a unit of money must buy, and the charges that it takes as paid."""
    strongest = max(((linear.scores**2).sum(axis=0) @ linear.inputs.T).max(), 2.0)
    rates = np.append(0, np.exp(np.linspace(-log(charges.max()), log(strongest / charges.min()), _RATES - 1)))
    shared = [each for each in np.argsort(-charges, kind="stable") if covers[each].sum() > 1][:_MOST_SHARED]
    paid = np.array([-1, *shared])[:, None] == np.arange(len(charges))
    return np.tile(rates, len(paid))[:, None], np.repeat(paid, _RATES, axis=0)
