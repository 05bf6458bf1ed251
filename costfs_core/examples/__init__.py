"""Tables to try: those that ship with the app, and paper 1's artificial problems."""

from costfs_core.examples.problems import OUTCOME, PAPER_ROWS, PROBLEMS, Problem, make_problem
from costfs_core.examples.tables import COST_NOTE, EXAMPLES, Example
