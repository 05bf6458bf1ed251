"""A column and its partner as a small grid of risks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from costfs_core._base.digits import percent
from costfs_core.costs.model import CostModel
from costfs_core.data.dataset import Dataset
from costfs_core.diagnostics.ranges import ranges
from costfs_core.measures.pairs.cells import synergy

RANGES = 3
MOST_CATEGORIES = 8
FEWEST_ROWS = 10  # in a cell that the sentence quotes


@dataclass(frozen=True, eq=False)
class Partner:
    feature: str
    label: str  # the class that is counted as cases: of more than two, the one that the pair tells most about
    cells: pd.DataFrame  # own, partner (ordered categories), rows, cases

    def sentence(self, feature: str) -> str:
        cells = self.cells[self.cells.rows >= min(FEWEST_ROWS, self.cells.rows.median())]
        shares = cells.cases / cells.rows
        low, high = (
            f"{percent(cell.cases / cell.rows)} ({cell.cases:,} of {cell.rows:,}) where “{feature}” is {cell.own} and "
            f"“{self.feature}” is {cell.partner}"
            for cell in cells.loc[[shares.idxmin(), shares.idxmax()]].itertuples()
        )
        return (
            f"“{feature}” and “{self.feature}” tell more together than apart. The share of “{self.label}” is {high}, "
            f"and {low}."
        )


def risk_grid(dataset: Dataset, feature: str, partner: str, costs: CostModel) -> Partner:
    """Numbers in thirds, on the rows where both columns are known."""
    own, other = (ranges(dataset, dataset.position[name], RANGES, MOST_CATEGORIES) for name in (feature, partner))
    shape = len(own.labels), len(other.labels), len(dataset.classes)
    codes = (own.codes * shape[1] + other.codes) * shape[2] + dataset.y
    counts = np.bincount(codes[(own.codes >= 0) & (other.codes >= 0)], minlength=np.prod(shape)).reshape(shape)
    label = dataset.case
    if len(dataset.classes) > 2:
        weighted = np.moveaxis(counts * costs.cost_weights, 2, 0)
        label = int(synergy(np.stack([weighted, weighted.sum(axis=0) - weighted], axis=-1)).argmax())
    rows, columns = np.nonzero(counts.sum(axis=2))
    cells = {
        "own": pd.Categorical.from_codes(rows, own.labels, ordered=True),
        "partner": pd.Categorical.from_codes(columns, other.labels, ordered=True),
        "rows": counts.sum(axis=2)[rows, columns],
        "cases": counts[rows, columns, label],
    }
    return Partner(partner, dataset.classes[label], pd.DataFrame(cells))
