"""Shapley values on a handful of columns, coalition by coalition."""

from functools import cache
from itertools import combinations
from statistics import fmean

import pandas as pd

from costfs_core.charts.classroom import coalition_steps
from costfs_core.classroom.lesson import Answer, Control, Lesson
from costfs_core.classroom.panels import Panel, bars_panel, truth_of
from costfs_core.classroom.sample import standings, study_of
from costfs_core.examples.problems import OUTCOME, make_problem
from costfs_core.measures.coalition_game import Game
from costfs_core.settings import Parameters

ROWS = 500
PLAYERS = {"A": "A-c1-90", "Copy": "Copy-c1-90", "X1": "X1-c2-90", "X2": "X2-c2-90", "R": "R-50"}


def run(seed: int, follow: str, largest: int) -> Answer:
    study = study_of(_table(seed), Parameters(coalition_size=largest))
    [standing] = standings(study, ["fssh"])
    game = Game(study.ranked, study.parameters)

    @cache
    def worth(*players: str) -> float:
        return game.worth([PLAYERS[player] for player in players])

    others = [player for player in PLAYERS if player != follow]
    by_size = [list(combinations(others, size)) for size in range(largest)]
    gain = {joined: worth(*joined, follow) - worth(*joined) for each in by_size for joined in each}
    means = [fmean(gain[joined] for joined in each) for each in by_size]
    value, best = standing.scores[PLAYERS[follow]], max(gain, key=lambda joined: round(gain[joined], 9))
    if largest == 1:
        steps = f"Alone, {follow} adds {value:+z.3f} to guessing. With no coalitions, that is its whole score."
    else:
        steps = (
            f"{follow} adds most, {gain[best]:+z.3f}, when it joins {_named(best)}. Joining 0 to {largest - 1} others, "
            f"it adds {', '.join(f'{mean:+z.3f}' for mean in means)} on average. The mean of those is its value: "
            f"{value:z.3f}."
        )
    total, whole = sum(standing.scores.values()), worth(*PLAYERS) - worth()
    fairness = f"The five values add up to {total:z.3f}; all five columns together add {whole:z.3f} to guessing. " + (
        "With every coalition counted, the two are equal." if largest == len(PLAYERS) else ""
    )
    rows = pd.DataFrame(
        {
            "name": list(map(_named, gain)),
            "before": [worth(*joined) for joined in gain],
            "after": [worth(*joined, follow) for joined in gain],
            "colour": truth_of(PLAYERS[follow])[1],
        }
    )
    panels = (
        Panel(f"What {follow} adds when it joins…", coalition_steps(), rows),
        bars_panel(standing, "Shapley values (FSSH)", r_max=float("nan")),
    )
    return Answer((steps, fairness.strip()), panels)


def _table(seed: int) -> pd.DataFrame:
    """A seed gives C2u and C2xu the same classes, so their columns can stand side by side."""
    plain, paired = (make_problem(name, ROWS, seed)[0] for name in ("C2u", "C2xu"))
    paired[PLAYERS["A"]] = paired[PLAYERS["Copy"]] = plain[PLAYERS["A"]]
    return paired[[*PLAYERS.values(), OUTCOME]]


def _named(players: tuple[str, ...]) -> str:
    return " + ".join(players) or "no one"


LESSON = Lesson(
    name="Shapley",
    question="How do you share the credit when columns work together?",
    setup=f"{ROWS} rows and five columns: an informative attribute A, an exact Copy of it, an XOR pair X1 and X2, and "
    "a random attribute R. A coalition's value is how often nearest neighbours on its columns share a class.",
    why="A column's Shapley value is what it adds to a coalition, averaged within each size of coalition and then over "
    "the sizes. A copy adds next to nothing once its twin is in, so the two split their credit. Half of an XOR pair "
    "earns only with the other half. Paper 2's FSSH stops at coalitions of three, since their number soon explodes.",
    try_this="Follow Copy, then R. Cut the largest coalition to 1: who gains, and who is left with nothing?",
    controls=(
        Control("follow", "Column to follow", tuple(PLAYERS), "X1"),
        Control("largest", "Largest coalition", (1, 2, 3, 4, 5), 5),
    ),
    run=run,
)
