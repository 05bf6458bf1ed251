"""Where DKM and GRatioC break."""

from costfs_core._base.messages import listed
from costfs_core.classroom.lesson import Answer, Control, Lesson
from costfs_core.classroom.panels import bars_panel
from costfs_core.classroom.sample import Standing, standings, study_of
from costfs_core.classroom.wording import how_many
from costfs_core.examples.problems import PROBLEMS, make_problem
from costfs_core.settings import Parameters

# A suspect, and a sound measure for the same purpose
PAIRS = {"DKM": ["dkm", "gain_ratio"], "GRatioC": ["gain_ratio_cost", "gain_ratio_weighted"]}


def run(seed: int, suspect: str, problem: str) -> Answer:
    table, costs = make_problem(problem, seed=seed)
    doubted, sound = standings(study_of(table, Parameters()), PAIRS[suspect], costs)
    strong = doubted.of_strength(90)
    negative = doubted.below(0, doubted.informative)
    if len(doubted.missed(strong)) > len(sound.missed(strong)):
        verdict = f"{suspect} breaks on this sample of {problem}"
    elif negative:
        verdict = f"{suspect} finds no fewer 90% attributes than its rival on this sample of {problem}, but falters"
    elif doubted.missed(strong):
        verdict = f"{suspect} misses strong attributes on this sample of {problem}, but its rival does no better"
    else:
        verdict = f"{suspect} holds up on this sample of {problem}"
    if negative:
        verdict += f": it scores {listed(negative, 3)} below zero, as if knowing more made things worse"
    conclusion = (
        f"{verdict}.",
        f"{suspect} puts {_found(doubted)} above R_max. Its rival puts {_found(sound)} there.",
    )
    return Answer(conclusion, (bars_panel(doubted), bars_panel(sound)))


def _found(standing: Standing) -> str:
    strong = standing.of_strength(90)
    return how_many(standing.found(strong), strong, "strong attributes")


LESSON = Lesson(
    name="Breakdowns",
    question="Where do DKM and GRatioC break?",
    setup="1,000 rows with 2, 3 or 5 classes, uniform (u) or imbalanced (i). Strong attributes end in 90. GRatioC and "
    "its rival use the paper's costs, in which the last class is the dearest to miss.",
    why="DKM looks only at the share of the largest class, and calls one half the most mixed. With three equal classes "
    "that share starts at a third, so a good split moves it towards a half and looks like a loss. GRatioC works out "
    "costs afresh in each branch but weighs the branches by plain row counts, so its parts no longer add up to the "
    "whole. Weighing every row once, as the weighted gain ratio does, cannot go below zero.",
    try_this="Find a problem on which DKM works and one on which it does not. Then try GRatioC on C2i.",
    controls=(
        Control("suspect", "Measure", tuple(PAIRS), "DKM"),
        Control("problem", "Problem", tuple(name for name, each in PROBLEMS.items() if not each.xor), "C3u"),
    ),
    run=run,
)
