"""FSSH's game: what a coalition of columns is worth to a nearest-neighbour classifier, row by row."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from costfs_core._base.messages import InputError, listed
from costfs_core._base.seeding import stream
from costfs_core.data.dataset import Dataset
from costfs_core.measures.distance import diffs_to_blank, scaled_columns
from costfs_core.measures.row_sample import sample_rows
from costfs_core.measures.shapley.coalitions import Coalition, Plan, plan_coalitions
from costfs_core.measures.shapley.kernels.coalition_scan import MOST_SCANNED_ROWS, coalition_keys, joined_hits
from costfs_core.measures.shapley.kernels.coalition_tree import build_tree, tree_links
from costfs_core.measures.shapley.kernels.payoffs import add_hits
from costfs_core.settings import Parameters

MOST_ROWS = 10_000
LARGEST_COALITION, MOST_NEIGHBORS = 32, 200
SEARCHES = 8_000_000  # rows × coalitions: some seconds of work, and a count so that every machine samples alike
CALL_COST = 100  # of starting a search, in rows
SCAN_FROM = 100  # features; with fewer, tabling the distances does not pay
SCAN_CELLS = 16_000_000  # of tabled distances
LINKS_KEPT = 2_000_000
PROBES = 8


class Links(NamedTuple):
    order: np.ndarray
    spans: np.ndarray
    weights: np.ndarray
    hits: np.ndarray  # (n, 1), under the outcome as it is
    worth: float


class Hits(NamedTuple):
    """A hit is the share of a row's neighbours that have its class."""

    combined: np.ndarray  # (n, draws): weighted over the coalitions
    worth: np.ndarray  # (coalitions,): v of each, in the first draw


class Game:
    """v(S) is the mean, over classes, of the mean hit of its rows when neighbours are sought on the columns S."""

    def __init__(self, dataset: Dataset, parameters: Parameters) -> None:
        self.dataset = sample_rows(dataset, MOST_ROWS, stream(parameters.seed, "coalition rows"))
        self.parameters = parameters
        self.neighbors = int(min(parameters.fssh_neighbors, len(self.dataset.y) - 1))
        if self.neighbors > MOST_NEIGHBORS:
            raise InputError(f"fssh_neighbors is {parameters.fssh_neighbors:,}. Give at most {MOST_NEIGHBORS}.")
        if min(parameters.coalition_size, len(dataset.features)) > LARGEST_COALITION:
            raise InputError(f"coalition_size is {parameters.coalition_size:,}. Give at most {LARGEST_COALITION}.")
        self.labels = self.dataset.y.astype(np.uint8)[:, None]
        self.row_weights = 1 / (len(dataset.classes) * self.dataset.class_counts[self.dataset.y])

    @cached_property
    def cells(self) -> np.ndarray:
        """(features, 2, n): scaled values, and their diffs to a blank."""
        dataset = self.dataset
        cells = np.zeros((len(dataset.values), 2, len(dataset.y)))
        cells[:, 0] = scaled_columns(dataset)
        for feature in np.flatnonzero(dataset.has_blanks & dataset.varies):
            cells[feature, 1] = diffs_to_blank(cells[feature, 0], dataset.nominal[feature])
        return cells

    def worth(self, features: Sequence[str]) -> float:
        """v of the features with these names. With none, all rows tie."""
        if unknown := [name for name in features if name not in self.dataset.position]:
            raise InputError(f"The ranked columns do not include {listed(unknown)}.")
        coalition = tuple(sorted({self.dataset.position[name] for name in features}))
        return self.links(coalition).worth

    def links(self, coalition: Coalition, *guests: np.ndarray) -> Links:
        """Neighbours on a coalition, and on any further columns laid out as in `cells`."""
        cells = np.array([*(self.cells[member] for member in coalition), *guests]).reshape(-1, *self.cells.shape[1:])
        order, nodes, boxes = build_tree(cells)
        (spans, weights), hits = tree_links(nodes, boxes, self.neighbors), np.zeros(self.labels.shape)
        add_hits(hits, self.labels, len(self.dataset.classes), order, spans, weights)
        return Links(order, spans, weights, hits, float(np.einsum("i,i", hits[:, 0], self.row_weights)))

    def hits(self, searches: Iterable[Links], weights: np.ndarray, labels: np.ndarray) -> Hits:
        """The first draw of `labels` is the outcome as it is."""
        combined, worth = np.zeros(labels.shape), []
        for links, weight in zip(searches, weights, strict=True):
            if labels.shape[1] == 1:
                combined += weight * links.hits
            else:
                add_hits(combined, labels, len(self.dataset.classes), links.order, links.spans, links.weights * weight)
            worth.append(links.worth)
        return Hits(combined, np.array(worth))

    @cached_property
    def plan(self) -> Plan:
        return self._plan(self.scans)

    @cached_property
    def scans(self) -> bool:
        """Whether the table is wide, short and seldom tied. Ties make a scan slow, and a tree small."""
        features, rows = self.dataset.values.shape
        if features < SCAN_FROM or rows > MOST_SCANNED_ROWS:
            return False
        distinct = 1 + (np.diff(np.sort(self.dataset.values)) > 0).sum(axis=1).mean()
        return distinct > rows / 8 and len(self._plan(scanning=True).pool) * rows**2 <= SCAN_CELLS

    @cached_property
    def distinct_share(self) -> float:
        """Of the rows, on a few coalitions of full size. A tree searches once for identical rows."""
        features, rows = self.dataset.values.shape
        size, random = len(self.plan.taken), stream(0, "probes")
        probes = (self.cells[random.choice(features, size, replace=False)] for _ in range(PROBES))
        return sum(len(build_tree(each)[1]) / 2 for each in probes) / PROBES / rows

    def _plan(self, scanning: bool) -> Plan:
        features, rows = self.dataset.values.shape
        # In tree searches of one row. A scan is ten times cheaper at 200 rows, and no cheaper at 2,000.
        each_costs = (rows + CALL_COST) * (max(rows, 200) / 2_000 if scanning else 1)
        affordable = int(SEARCHES / (features * each_costs))
        return plan_coalitions(features, self.parameters.coalition_size, affordable, self.parameters.seed)


class Searches:
    """The neighbour searches that features have in common. They are large: keep them for one pass only."""

    def __init__(self, game: Game) -> None:
        self.game, self.plan = game, game.plan
        self._links = lru_cache(LINKS_KEPT // (len(game.labels) * game.neighbors))(game.links)
        if game.scans:
            self._members = np.zeros((len(self.plan.pool), len(self.plan.taken) - 1, *game.cells.shape[1:]))
            for members, coalition in zip(self._members, self.plan.pool, strict=True):
                members[: len(coalition)] = game.cells[list(coalition)]
            self._keys = coalition_keys(self._members)

    def without(self, joined: Sequence[int], labels: np.ndarray) -> Hits:
        """The hits of the coalitions at these positions in the plan's pool."""
        return self.game.hits((self._links(self.plan.pool[each]) for each in joined), self.plan.weights, labels)

    def including(self, feature: int, joined: Sequence[int], labels: np.ndarray) -> Hits:
        """The same, once the feature has joined each of them."""
        if self.plan.sampled or self.game.scans:
            return self.with_guest(self.game.cells[feature], joined, labels)
        searches = (self._links(tuple(sorted((*self.plan.pool[each], feature)))) for each in joined)
        return self.game.hits(searches, self.plan.weights, labels)

    def with_guest(self, cells: np.ndarray, joined: Sequence[int], labels: np.ndarray) -> Hits:
        """The same for any column, laid out as in the game's `cells`. Its searches are not kept."""
        game, plan = self.game, self.plan
        if not game.scans:
            return game.hits((game.links(plan.pool[each], cells) for each in joined), plan.weights, labels)
        tabled = self._members, self._keys
        combined, each = joined_hits(cells, *tabled, np.array(joined), plan.weights, game.neighbors, labels)
        return Hits(combined, np.einsum("ij,j", each, game.row_weights))
