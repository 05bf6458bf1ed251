"""The sets of columns that no cheaper set matches in likelihood.

Greedy searches on a linear approximation propose sets, each search at its own rate of exchange between likelihood and
price. They run side by side and fit nothing, so a price edit fits only the few sets that come out best.
"""

from collections.abc import Iterable
from math import log

import numpy as np

from costfs_core.costs.prices import PriceList
from costfs_core.panel.search import Approximation, Search
from costfs_core.validation.training import Columns

_RATES = 12
_MOST_SHARED = 4  # charges for several columns that some searches take as paid, since no one column may be worth them
_MOST_PROPOSED = 12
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

    proposed = front(_greedy(search, prices, most, base, to_the_end=by_size) or [(0, 0, base, search.known)])
    reached = {prices.of(each): len(each) for each in seeds}  # forward selection is as good up to there, and is fitted
    proposed = [each for each in proposed if len(each) > reached.get(prices.of(each), 0)]
    search.fit_all(proposed)
    return front([(prices.of(each), len(each), search.value(each), each) for each in {*seeds, *proposed}])


def _front(found: Iterable[Found], gained: float, base: float) -> list[Columns]:
    ordered, share = sorted(found, key=lambda each: (each[0], each[1], -each[2], each[3])), _LEAST_STEP
    while True:
        kept, needed = [], base + max(1.0, share * min(gained, -base))
        for _, _, value, columns in ordered:
            if value >= needed:
                kept.append(columns)
                needed = value + max(1.0, share * min(gained, -value))
        if len(kept) <= _MOST_PROPOSED or share > 1:
            return kept
        share *= 1.5


def _greedy(search: Search, prices: PriceList, most: int, base: float, *, to_the_end: bool) -> list[Found]:
    """Every set on the way of every search. A step adds the one direction in which its inputs tell most."""
    linear, pool = search.approximation, np.array(search.pool)
    covers, charges = prices.covers(search.pool), np.array([charge for _, charge in prices.charges])
    incurs, moves = (linear.moves @ covers.T).T * charges[:, None], linear.moves.T.astype(float)
    rates, paid = _searches(linear, covers, charges)
    each = np.arange(len(rates))
    inside = np.tile(np.isin(pool, search.known), (len(rates), 1))
    scores, variances = np.tile(linear.scores, (len(rates), 1, 1)), np.ones((len(rates), len(linear.gram)))
    directions, used = (
        np.zeros((len(rates), 0, len(linear.gram))),
        np.zeros((len(rates), len(linear.moves)), dtype=bool),
    )
    left, values, found = np.full(len(rates), linear.total), np.full(len(rates), base), []
    for _ in range(most + len(search.pairs)):
        statistics = (scores**2 / variances[:, None]) @ linear.inputs.T  # (searches, classes, moves)
        explained = np.minimum(statistics.sum(axis=1) / left[:, None], 0.99)
        gains = -linear.total / 2 * np.log1p(-explained) - linear.penalties
        added = ~inside @ moves
        closed = used | (added > (most + len(search.known) - inside.sum(axis=1))[:, None])
        worth = np.where(closed, -np.inf, gains - rates[:, None] * (~(paid | inside @ covers.T) @ incurs))
        move = (worth / np.maximum(added, 1)).argmax(axis=1)
        if worth.max() <= (-np.inf if to_the_end else 0):
            break
        going = ~closed[each, move]
        weights = scores[each, statistics[each, :, move].argmax(axis=1)] / variances * linear.inputs[move]
        direction = weights @ linear.gram - ((directions @ weights[..., None]) * directions).sum(axis=1)
        length = np.sqrt(np.maximum((direction * weights).sum(axis=1, keepdims=True), 1e-12))
        direction, along = direction / length, scores @ (weights / length)[..., None]
        scores -= along * direction[:, None]
        variances = np.maximum(variances - direction**2, 1e-3)
        directions = np.concatenate([directions, direction[:, None]], axis=1)
        rest = np.maximum(left - (along**2).sum(axis=(1, 2)), 0.01 * left)
        values, left = values + linear.total / 2 * np.log(left / rest) - linear.penalties[move], rest
        inside, used[each, move] = inside | (linear.moves[move] & going[:, None]), True
        found.append((inside[going], values[going]))
    if not found:
        return []
    sets, values = map(np.concatenate, zip(*found, strict=True))
    values = base * np.exp(np.minimum(values / base - 1, 1))  # a log-likelihood only nears 0
    price, size = (sets @ covers.T @ charges).round(9), sets.sum(axis=1)
    order = np.lexsort((-values, size, price))
    best = order[
        (values[order] > np.maximum.accumulate(np.append(-np.inf, values[order]))[:-1])
        | (to_the_end & (size[order] == size.max()))
    ]
    return [(price[at], size[at], values[at], tuple(pool[sets[at]].tolist())) for at in best]


def _searches(linear: Approximation, covers: np.ndarray, charges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each search, the log-likelihood that a unit of money must buy, and the charges that it takes as paid."""
    strongest = max(((linear.scores**2).sum(axis=0) @ linear.inputs.T).max(), 2.0)
    rates = np.append(0, np.exp(np.linspace(-log(charges.max()), log(strongest / charges.min()), _RATES - 1)))
    shared = [each for each in np.argsort(-charges, kind="stable") if covers[each].sum() > 1][:_MOST_SHARED]
    paid = np.array([-1, *shared])[:, None] == np.arange(len(charges))
    return np.tile(rates, len(paid)), np.repeat(paid, _RATES, axis=0)
