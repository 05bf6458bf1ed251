"""Which coalitions each feature joins. All features join the same ones, so the luck of the draw hardly moves ranks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from math import comb

import numpy as np

from costfs_core._base.seeding import stream

ALWAYS_ENUMERATED = 12  # features
FEWEST_SAMPLED, MOST_SAMPLED = 4, 64  # coalitions of each size

Coalition = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Plan:
    """`pool` holds coalitions in order of size, from the empty one. A feature joins the first `taken[s]` of size s
    that it is not in, out of `possible[s]`."""

    pool: list[Coalition]
    taken: tuple[int, ...]
    possible: tuple[int, ...]

    @property
    def sampled(self) -> bool:
        return self.taken != self.possible

    @cached_property
    def weights(self) -> np.ndarray:
        """Of a feature's marginal contributions: sizes count alike, and so do the coalitions of one size."""
        return np.repeat(1 / (np.array(self.taken) * len(self.taken)), self.taken)

    @cached_property
    def _joined(self) -> dict[int, tuple[int, ...]]:
        """By each member of a coalition, and at −1 by all other features."""
        return {feature: self._first_without(feature) for feature in {-1}.union(*self.pool)}

    def joined_by(self, feature: int) -> tuple[int, ...]:
        """Positions in the pool."""
        return self._joined.get(feature, self._joined[-1])

    def marginals(self, gains: np.ndarray) -> np.ndarray:
        """(features, coalitions joined), from what each feature would add to each coalition of the pool."""
        marginals = gains[:, self._joined[-1]]
        for member in self._joined.keys() - {-1}:
            marginals[member] = gains[member].take(self._joined[member])
        return marginals

    def _first_without(self, feature: int) -> tuple[int, ...]:
        by_size: list[list[int]] = [[] for _ in self.taken]
        for position, coalition in enumerate(self.pool):
            if feature not in coalition:
                by_size[len(coalition)].append(position)
        return tuple(each for found, taken in zip(by_size, self.taken, strict=True) for each in found[:taken])

    def sampling_variance(self, marginals: np.ndarray) -> np.ndarray:
        """Of each feature's value, from its marginal contributions (features, coalitions joined)."""
        variance = np.zeros(len(marginals))
        by_size = np.split(marginals, np.cumsum(self.taken)[:-1], axis=1)
        for of_size, taken, possible in zip(by_size, self.taken, self.possible, strict=True):
            if taken < possible:
                variance += of_size.var(axis=1, ddof=1) / taken * (1 - taken / possible)
        return variance / len(self.taken) ** 2


def plan_coalitions(features: int, largest: int, affordable: int, seed: int) -> Plan:
    """Every coalition of up to `largest` features if each can afford that many; otherwise a sample of each size."""
    possible = [comb(features - 1, size) for size in range(min(largest, features))]
    taken = possible
    if features > ALWAYS_ENUMERATED and sum(possible) > affordable:
        each = min(max(affordable // max(1, len(possible) - 1), FEWEST_SAMPLED), MOST_SAMPLED)
        taken = [min(each, total) for total in possible]
    return _plan(features, tuple(taken), tuple(possible), seed)


@lru_cache(8)  # folds ask for the same few
def _plan(features: int, taken: tuple[int, ...], possible: tuple[int, ...], seed: int) -> Plan:
    pool: list[Coalition] = []
    random = stream(seed, "coalitions")
    for size, (wanted, total) in enumerate(zip(taken, possible, strict=True)):
        pool += combinations(range(features), size) if wanted == total else _dealt(features, size, wanted, random)
    return Plan(pool, taken, possible)


def _dealt(features: int, size: int, wanted: int, random: np.random.Generator) -> Iterator[Coalition]:
    """Distinct coalitions, until every feature is outside `wanted` of them.

    They are dealt from shuffled packs of features, so that each feature turns up about equally often.
    """
    inside = np.zeros(features, dtype=int)
    seen: set[Coalition] = set()
    while True:
        for hand in random.permutation(features)[: features // size * size].reshape(-1, size):
            if (coalition := tuple(sorted(hand.tolist()))) not in seen:
                seen.add(coalition)
                inside[hand] += 1
                yield coalition
                if len(seen) - inside.max() >= wanted:
                    return
