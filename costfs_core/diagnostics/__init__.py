"""How far a ranking can be trusted, and why a column stands where it does. Each function takes a study."""

from costfs_core.diagnostics.adjusted import AdjustedEffect, adjusted_effect, effect_cells
from costfs_core.diagnostics.concordance import agreement, agreement_sentence
from costfs_core.diagnostics.explanation import explain
from costfs_core.diagnostics.redundancy import ALIKE, near_duplicates
