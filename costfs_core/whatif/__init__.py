"""Would other costs change the ranking? Sweeps of one cost, and named scenarios side by side."""

from costfs_core.whatif.scenarios import LONGEST_NAME, checked_scenarios, in_force
from costfs_core.whatif.sweeps import Sweep, scores_move
from costfs_core.whatif.wording import costs_in_brief
