"""Paper 1's conclusions, each as a test that a sample passes or fails. The paper drew one sample a problem."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from costfs_core.classroom.paper_runs import COST_FREE, COST_FREE_TWIN, IMPURITY, Run, Runs
from costfs_core.classroom.paper_tables import XOR
from costfs_core.classroom.sample import Standing
from costfs_core.measures.baseline import ROUNDING
from costfs_core.measures.registry import MEASURES

USUALLY, RARELY = 0.8, 0.2  # shares of the seeds
VERDICTS = (
    f"“Holds”: in at least {USUALLY:.0%} of the samples, for every measure and problem named. “In part”: for some of "
    f"them. “Fails”: in at most {RARELY:.0%}, for all of them. Otherwise it depends on the draw."
)
_COST_RELIEF = tuple(measure for measure, twin in COST_FREE_TWIN.items() if twin.startswith("relief"))
_RELIABLE = ("mdl_sampled", "relieff_expected_prior", "relieff_average_prior")
_SOUND = ("gain_ratio", "mdl", "relieff")

Test = Callable[[Standing, Run], bool]


@dataclass(frozen=True)
class Claim:
    text: str
    problems: Sequence[str]
    measures: Sequence[str]
    test: Test

    def counts(self, runs: Runs) -> dict[tuple[str, str], int]:
        """For each problem and measure, the number of seeds that pass."""
        return {
            (problem, measure): sum(self.test(run[measure], run) for run in runs[problem])
            for problem in self.problems
            for measure in self.measures
        }


def _finds_strong(standing: Standing, run: Run) -> bool:
    return not standing.missed(standing.of_strength(90))


def _finds_weak(standing: Standing, run: Run) -> bool:
    return not standing.missed(standing.of_strength(70))


def _strong_above_weak(standing: Standing, run: Run) -> bool:
    return all(map(standing.leads, standing.of_strength(90), standing.of_strength(70)))


def _orders_all(standing: Standing, run: Run) -> bool:
    return _strong_above_weak(standing, run) and _finds_weak(standing, run)


def _common_first(standing: Standing, run: Run) -> bool:
    return all(standing.leads(*pair) for pair in pairwise(standing.of_strength(90)))


def _finds_none(standing: Standing, run: Run) -> bool:
    return not standing.found(standing.of_strength(90))


def _finds(attribute: str) -> Test:
    return lambda standing, run: bool(standing.found([attribute]))


def _follows_costs(standing: Standing, run: Run) -> bool:
    """Whether the costliest class's attributes gain on the cheapest's, against the measure's cost-free twin."""

    def lead(each: Standing) -> float:
        cheapest, *_, costliest = each.of_strength(90)
        span = max(each.scores.values()) - min(each.scores.values())
        return (each.scores[costliest] - each.scores[cheapest]) / span

    return lead(standing) > lead(run[COST_FREE_TWIN[standing.measure.name]]) + ROUNDING


def _not(test: Test) -> Test:
    return lambda standing, run: not test(standing, run)


CLAIMS = (
    Claim("Two equal classes: 90% attributes beat 70% ones, and those beat R_max", ["C2u"], COST_FREE, _orders_all),
    Claim("More equal classes: so too for gain ratio, MDL and ReliefF", ["C3u", "C5u"], _SOUND, _orders_all),
    Claim("More equal classes: DKM puts no 90% attribute above R_max", ["C3u", "C5u"], ["dkm"], _finds_none),
    Claim("Imbalance: a class's 90% attribute beats its 70% one", ["C2i", "C3i"], COST_FREE, _strong_above_weak),
    Claim("Imbalance, two classes: impurity measures favour the common class", ["C2i"], IMPURITY, _common_first),
    Claim("Imbalance, two classes: ReliefF favours the rare class", ["C2i"], ["relieff"], _not(_common_first)),
    Claim("Imbalance, more classes: 90% attributes rank by class size", ["C3i", "C5i"], COST_FREE, _common_first),
    Claim("Imbalance: A-c3-70 is lost among the random attributes", ["C3i"], COST_FREE, _not(_finds("A-c3-70"))),
    Claim("Imbalance: gain ratio, MDL and ReliefF find all 90% attributes", ["C2i", "C3i"], _SOUND, _finds_strong),
    Claim("Imbalance: they do so with five classes too", ["C5i"], _SOUND, _finds_strong),
    Claim("XOR: impurity measures miss 90% attributes", XOR, IMPURITY, _not(_finds_strong)),
    Claim("XOR: ReliefF finds all 90% attributes", XOR, ["relieff"], _finds_strong),
    Claim(
        "Costs, two classes: MDLs and the Relief variants put A-c2-90 above A-c1-90",
        ["C2i"],
        ["mdl_sampled", *_COST_RELIEF],
        _not(_common_first),
    ),
    Claim("Costs, two classes: they find both 90% attributes", ["C2i"], ["mdl_sampled", *_COST_RELIEF], _finds_strong),
    Claim("Costs, two classes: MDLs finds both 70% attributes", ["C2i"], ["mdl_sampled"], _finds_weak),
    Claim(
        "Costs, two classes: GRatioC and DKMc lose A-c1-90",
        ["C2i"],
        ["gain_ratio_cost", "dkm_cost"],
        _not(_finds("A-c1-90")),
    ),
    Claim("Costs, more classes: DKMc misses 90% attributes", ["C3i", "C5i"], ["dkm_cost"], _not(_finds_strong)),
    Claim(
        "Costs, more classes: no measure finds all 70% attributes",
        ["C3i", "C5i"],
        list(COST_FREE_TWIN),
        _not(_finds_weak),
    ),
    Claim(
        "Costs, five classes: MDLs, GRatioC, ReliefF p′ and p̄ find all 90% attributes",
        ["C5i"],
        [*_RELIABLE, "gain_ratio_cost"],
        _finds_strong,
    ),
    Claim(
        "Costs, five classes: the other Relief variants do not",
        ["C5i"],
        [measure for measure in _COST_RELIEF if measure not in _RELIABLE],
        _not(_finds_strong),
    ),
    Claim(
        "Costs raise the costliest class's attribute under MDLs, ReliefF p′ and p̄",
        ["C2i", "C3i", "C5i"],
        _RELIABLE,
        _follows_costs,
    ),
    Claim("Costs and XOR: the Relief variants find all 90% attributes", ["C2xi", "C3xi"], _COST_RELIEF, _finds_strong),
)


def claims_table(runs: Runs) -> pd.DataFrame:
    rows = []
    for claim in CLAIMS:
        counts, seeds = claim.counts(runs), len(runs[claim.problems[0]])
        rows.append(
            {
                "The paper finds": claim.text,
                "Verdict": verdict([count / seeds for count in counts.values()]),
                "Samples that agree": _evidence(claim, counts, seeds),
            }
        )
    return pd.DataFrame(rows)


def verdict(shares: Sequence[float]) -> str:
    if min(shares) >= USUALLY:
        return "Holds"
    if max(shares) >= USUALLY:
        return "In part"
    return "Fails" if max(shares) <= RARELY else "Depends on the draw"


def _evidence(claim: Claim, counts: dict[tuple[str, str], int], seeds: int) -> str:
    """The counts that fall short one by one, and the rest together."""
    parts = []
    for problem in claim.problems:
        short = [measure for measure in claim.measures if counts[problem, measure] / seeds < USUALLY]
        if short:
            listing = ", ".join(f"{MEASURES[measure].paper_label} {counts[problem, measure]}" for measure in short)
            parts.append(f"{problem}: {listing}")
    if rest := [count for count in counts.values() if count / seeds >= USUALLY]:
        span = f"{min(rest)}" if min(rest) == max(rest) else f"{min(rest)}–{max(rest)}"
        parts.append(f"otherwise {span}" if parts else span)
    return f"{'; '.join(parts)} of {seeds}"
