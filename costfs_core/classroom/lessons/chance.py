"""What R_max is, and why five random attributes are too few for a wide table."""

from costfs_core.classroom.lesson import Answer, Control, Lesson
from costfs_core.classroom.panels import bars_panel
from costfs_core.classroom.sample import Standing, standings, study_of, with_coin_flips
from costfs_core.classroom.wording import how_many
from costfs_core.examples.problems import make_problem
from costfs_core.measures.paper_baseline import RANDOM_ATTRIBUTES
from costfs_core.settings import Parameters

MEASURE = "info_gain"


def run(seed: int, noise: int, rows: int) -> Answer:
    table, _ = make_problem("C2u", rows, seed)
    study = study_of(with_coin_flips(table, noise, seed), Parameters(seed=seed))
    [standing] = standings(study, [MEASURE])
    best_of_five = max(standing.scores[attribute] for attribute in RANDOM_ATTRIBUTES)
    shuffled = float(study.rank([MEASURE]).r_max.max())
    added = [attribute for attribute in standing.random if attribute not in RANDOM_ATTRIBUTES]
    conclusion = [
        f"The best of the five random attributes scores {best_of_five:.4f}. It is beaten by "
        f"{_passing(standing, best_of_five, added, 'added noise columns')}.",
        f"Shuffling the classes sets R_max at {shuffled:.4f}. That is beaten by "
        f"{_passing(standing, shuffled, standing.random, 'random columns')}.",
    ]
    if not standing.above(best_of_five, added):
        odds = len(RANDOM_ATTRIBUTES) / len(standing.random)
        conclusion.append(f"Five were enough here, as they are in about {odds:.0%} of samples this wide.")
    if standing.above(shuffled, standing.random):
        conclusion.append("Noise passed even the shuffled line here, which it may do in up to one sample in twenty.")
    panels = (
        bars_panel(standing, "Information gain; R_max is the best of R-50 … R-90", best_of_five),
        bars_panel(standing, "The same scores; R_max comes from shuffles", shuffled),
    )
    return Answer(tuple(conclusion), panels)


def _passing(standing: Standing, level: float, random: list[str], noun: str) -> str:
    informative = how_many(standing.above(level, standing.informative), standing.informative, "informative attributes")
    return f"{informative} and by {how_many(standing.above(level, random), random, noun)}"


LESSON = Lesson(
    name="Chance",
    question="How high can a useless column score?",
    setup="Two equal classes. A-c2-90 is 1 in 90% of class c2 and a coin flip elsewhere; the other A columns are "
    "made likewise. R-50 … R-90 are the paper's five random attributes, and N-1, N-2, … are added coin flips.",
    why="R_max is the score that luck alone reaches. A noise column beats the best of five others one time in six, so "
    "a wide table nearly always holds some that do. Shuffling the classes asks what the luckiest of all the columns "
    "scores, so that line rises with the width of the table. It is the one that the Ranking page uses.",
    try_this="Widen the table to 500 noise columns: which line rises? The safer line also hides the weaker informative "
    "attributes. How many rows does it take to win all four back?",
    controls=(
        Control("noise", "Noise columns added", (5, 10, 20, 50, 100, 200, 500), 100),
        Control("rows", "Rows", (50, 100, 200, 500, 1000), 100),
    ),
    run=run,
)
