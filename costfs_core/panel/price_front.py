"""The sets of columns that no cheaper set matches in likelihood: a Pareto local search, cheapest first."""

from heapq import heappop, heappush

import numpy as np

from costfs_core.costs.prices import PriceList
from costfs_core.panel.search import Search
from costfs_core.validation.training import Columns

_MOST_FITS = 80
_LEAST_STEP = 0.015  # between neighbours, as a share of the log-likelihood that is gained in all, or that is left
_OPTIMISM = 0.25  # a score statistic may be out by this share
_SHARED_STEPS = (2, 4)  # how many columns may enter together for one charge


def price_front(search: Search, prices: PriceList, seeds: list[Columns], most: int, *, by_size: bool) -> list[Columns]:
    """Add and drop columns, starting from `seeds`. With `by_size`, sets compete only with others of their size."""
    pool, covers = np.array(search.pool), prices.covers(search.pool)
    charges, free = np.array([charge for _, charge in prices.charges]), ~np.isin(pool, search.known)
    place = {column: index for index, column in enumerate(search.pool)}
    gained = max(map(search.value, seeds)) - search.value(search.known)
    found: list[tuple[float, int, float, Columns]] = []
    front = np.empty((3, 0))  # prices, sizes, and the values that dearer sets must reach

    def least_step(value: float) -> float:
        return max(1.0, _LEAST_STEP * min(gained, -value))

    def beaten(price: np.ndarray | float, size: np.ndarray | int, value: np.ndarray | float) -> np.ndarray:
        cheaper = (front[0] < price) | ((front[0] == price) & (front[1] <= size))
        return ((cheaper & (front[1] == size) if by_size else cheaper) & (value < front[2])).any(axis=-1)

    def members(sets: list[Columns]) -> np.ndarray:
        inside = np.zeros((len(sets), len(pool)), dtype=bool)
        for row, columns in zip(inside, sets, strict=True):
            row[[place[column] for column in columns]] = True
        return inside

    def push(sets: np.ndarray, hopes: np.ndarray, parent: Columns | None) -> None:
        price, size = (sets @ covers.T @ charges).round(9), sets.sum(axis=1)
        open_ = (size <= most + len(search.known)) & ~beaten(price[:, None], size[:, None], hopes[:, None])
        for each in np.flatnonzero(open_):
            columns = tuple(pool[sets[each]].tolist())
            heappush(queue, (price[each], size[each], -hopes[each], columns, columns if parent is None else parent))

    queue: list[tuple[float, int, float, Columns, Columns]] = []
    tried: set[Columns] = set()
    pairs = members([pair for pair in search.pairs if set(pair) <= place.keys()])
    push(members([search.known, *seeds]), np.full(len(seeds) + 1, np.inf), None)
    while queue:
        price, size, hope, columns, parent = heappop(queue)
        if columns in tried or (len(tried) >= _MOST_FITS and columns != parent) or beaten(price, size, -hope):
            continue
        tried.add(columns)
        if beaten(price, size, value := search.value(columns, parent)):
            continue
        found.append((price, size, value, columns))
        front = np.column_stack([front, (price, size, value + least_step(value))])
        [inside], changes = members([columns]), search.changes(columns)
        hopes = changes + _OPTIMISM * np.abs(changes)
        flips = _flips(hopes, ~inside & (by_size | (hopes > least_step(value))), inside & free, covers)
        push(inside ^ flips, value + flips @ hopes, columns)
        if (absent := (pairs & ~inside).any(axis=1)).any():
            push(inside | pairs[absent], np.full(absent.sum(), np.inf), columns)

    front, kept = front[:, :0], []
    for price, size, value, columns in sorted(found):  # dropping a column can beat a set that was found before
        if not beaten(price, size, value):
            front = np.column_stack([front, (price, size, value + least_step(value))])
            kept.append(columns)
    return [columns for columns in kept if columns != search.known]


def _flips(hopes: np.ndarray, addable: np.ndarray, droppable: np.ndarray, covers: np.ndarray) -> np.ndarray:
    """(moves, columns): which columns change sides. Those that share a charge also move together."""
    shared, order = covers[covers.sum(axis=1) > 1], np.argsort(-hopes, kind="stable")
    places = (shared & addable)[:, order].cumsum(axis=1)[:, order.argsort()]
    together = [shared & addable & (places <= count) for count in _SHARED_STEPS]
    return np.concatenate([np.eye(len(hopes), dtype=bool)[addable | droppable], *together, shared & droppable])
