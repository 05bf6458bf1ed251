"""Paper 1's problems, scored by paper 1's measures, once for each seed."""

from collections.abc import Iterable
from functools import cache
from itertools import product
from threading import Lock

from costfs_core._base.messages import Progress
from costfs_core.classroom.sample import Standing, standings, study_of
from costfs_core.examples.problems import make_problem
from costfs_core.settings import Parameters

SEEDS = 20
IMPURITY = ("gain_ratio", "dkm", "mdl")
COST_FREE = (*IMPURITY, "relieff")
COST_FREE_TWIN = {
    "gain_ratio_cost": "gain_ratio",
    "dkm_cost": "dkm",
    "mdl_sampled": "mdl",
    "relief_kukar": "relief",
    "relieff_expected_prior": "relieff",
    "relieff_average_prior": "relieff",
    "relieff_expected_cost": "relieff",
    "relieff_average_cost": "relieff",
    "relieff_sampled": "relieff",
}
PAPER_MEASURES = (*COST_FREE, *COST_FREE_TWIN)

Run = dict[str, Standing]  # by measure
Runs = dict[str, list[Run]]  # by problem, then by seed

_one_at_a_time = Lock()  # so that forty students who ask at once wait for one computation


def run_problems(problems: Iterable[str], seeds: int = SEEDS, progress: Progress | None = None) -> Runs:
    """Draw and score each problem with the seeds 0, 1, … No user's data goes in, so all users share the runs."""
    runs: Runs = {problem: [] for problem in problems}
    for done, (problem, seed) in enumerate(product(runs, range(seeds))):
        if progress:
            progress(done / (len(runs) * seeds), f"Scoring {problem}, sample {seed + 1} of {seeds}")
        with _one_at_a_time:
            runs[problem].append(_run(problem, seed))
    return runs


@cache
def _run(problem: str, seed: int) -> Run:
    table, costs = make_problem(problem, seed=seed)
    measures = [*PAPER_MEASURES, "relief"]
    return dict(zip(measures, standings(study_of(table, Parameters()), measures, costs), strict=True))
