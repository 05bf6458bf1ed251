"""The checked cost matrix, and matrices to start from."""

from costfs_core.costs.carrying import ClassChange
from costfs_core.costs.model import cost_table, typed_costs
from costfs_core.costs.presets import with_matrix
from costfs_core.costs.prices import checked_charges
