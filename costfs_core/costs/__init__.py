"""The checked cost matrix, and matrices to start from."""

from costfs_core._base.cost_cells import labelled_cells
from costfs_core.costs import presets
from costfs_core.costs.carrying import ClassChange
from costfs_core.costs.charges import checked_charges
from costfs_core.costs.model import cost_table, typed_costs
from costfs_core.costs.presets import with_matrix

__all__ = ["ClassChange", "checked_charges", "cost_table", "labelled_cells", "presets", "typed_costs", "with_matrix"]
