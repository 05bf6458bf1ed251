"""Carry costs over to the classes that a merge, a drop or another cut makes of the same outcome."""

from dataclasses import dataclass, replace

import numpy as np

from costfs_core.costs.model import cost_model, typed_costs
from costfs_core.costs.presets import with_matrix
from costfs_core.settings import Costs


@dataclass(frozen=True, eq=False)
class ClassChange:
    """How the classes of one column `before` became those `after`."""

    before: tuple[str, ...]
    after: tuple[str, ...]
    counts: np.ndarray  # rows for each (class before, class after); the last of each stands for “left out”

    @staticmethod
    def of(before: tuple[str, ...], y_before: np.ndarray, after: tuple[str, ...], y_after: np.ndarray) -> "ClassChange":
        """Each `y` gives the class of every row of the table, or −1."""
        counts = np.zeros((len(before) + 1, len(after) + 1))
        np.add.at(counts, (y_before, y_after), 1)
        return ClassChange(before, after, counts)

    @property
    def moves_the_cut(self) -> bool:
        return len(self.before) == len(self.after) == 2 and not set(self.before) & set(self.after)

    @property
    def origins(self) -> np.ndarray:
        """(after, before): the share of each new class that comes from each old one. A cut's sides stay its sides."""
        shared = self.counts[:-1, :-1].T
        if self.moves_the_cut:
            return np.eye(2) if np.linalg.det(shared) >= 0 else np.eye(2)[::-1]
        return shared / np.maximum(shared.sum(axis=1, keepdims=True), 1)

    def heirs(self, label: str) -> list[str]:
        """The classes that took over from this one, rarest first."""
        taken = self.origins[:, self.before.index(label)] > 0
        return [self.after[at] for at in np.argsort(self.counts[:, :-1].sum(axis=0), kind="stable") if taken[at]]

    def carry(self, costs: Costs, earlier: Costs | None = None) -> Costs:
        """A merged class takes the mean of its parts' costs, by their rows, and a new mistake costs 1.

        `earlier` are the costs that the new classes had once before. They come back wherever nothing was changed since.
        """
        carried = replace(costs, prevalence=self._prevalence(costs))
        if costs.labels:
            carried = with_matrix(carried, self.after, self._matrix(costs))
        if earlier is None or earlier.benefits != costs.benefits:
            return carried
        unedited = ClassChange(self.after, self.before, self.counts.T).carry(earlier)
        edited = self.origins @ (typed_costs(costs, self.before) != typed_costs(unedited, self.before)) @ self.origins.T
        if edited.any():
            cells = np.where(edited > 0, typed_costs(carried, self.after), typed_costs(earlier, self.after))
            earlier = with_matrix(earlier, self.after, cells)
        return earlier if costs.prevalence == unedited.prevalence else replace(earlier, prevalence=carried.prevalence)

    def _matrix(self, costs: Costs) -> np.ndarray:
        typed, origins = typed_costs(costs, self.before), self.origins
        right = np.diag(typed)
        excess = origins @ (typed - right[:, None]) @ origins.T
        is_known = origins @ (1 - np.eye(len(right))) @ origins.T > 0
        excess = np.where(is_known, excess, -1 if costs.benefits else 1) * (1 - np.eye(len(self.after)))
        is_mean = (origins > 0).sum(axis=1) > 1
        digits = np.where(is_mean[:, None] | is_mean, 3, 12)
        return np.vectorize(_rounded)(np.vectorize(_rounded)(excess, digits) + (origins @ right)[:, None], 12)

    def _prevalence(self, costs: Costs) -> tuple[tuple[str, float], ...]:
        """Each row keeps the weight that the prevalence gave it. That of one cut says nothing of another."""
        if not costs.prevalence or self.moves_the_cut:
            return ()
        sizes = self.counts[:-1].sum(axis=1)
        weights = cost_model(Costs(prevalence=costs.prevalence), self.before, sizes / sizes.sum()).practice_weights
        shares = np.append(weights, 1) @ self.counts[:, :-1]
        given = {heir for label, _ in costs.prevalence if label in self.before for heir in self.heirs(label)}
        named = [at for at, label in enumerate(self.after) if label in given]
        if len(named) == len(self.after):
            named.remove(int(shares.argmax()))  # it takes what is left
        return tuple((self.after[at], _rounded(shares[at] / shares.sum(), 3)) for at in named)


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
