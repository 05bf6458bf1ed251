"""One-column measures fail on XOR, and those that look at more columns do not."""

from costfs_core.classroom.lesson import Answer, Control, Lesson
from costfs_core.classroom.panels import bars_panel
from costfs_core.classroom.sample import Standing, standings, study_of, with_coin_flips
from costfs_core.classroom.wording import how_many
from costfs_core.examples.problems import make_problem
from costfs_core.settings import WITH_PARTNER, Parameters


def run(seed: int, size: int, clutter: int) -> Answer:
    table, _ = make_problem("C2xu", size, seed)
    study = study_of(with_coin_flips(table, clutter, seed), Parameters())
    alone, together, paired = standings(study, ["info_gain", "relieff", WITH_PARTNER])
    strong = alone.of_strength(90)
    conclusion = [_placing("Information gain", alone), _placing("ReliefF", together), _placing("Paired MDLs", paired)]
    if alone.found(strong):
        conclusion.append("What information gain found is luck: on its own, each of those columns is a fair coin.")
    if together.missed(strong):
        conclusion.append(
            "ReliefF fell short too: it needs enough rows, and few enough columns, to find true neighbours."
        )
    if paired.missed(strong):
        conclusion.append("Paired MDLs needs more rows than this to tell a true pair from a lucky one.")
    panels = (bars_panel(alone, "Information gain"), bars_panel(together, "ReliefF"), bars_panel(paired, "Paired MDLs"))
    return Answer(tuple(conclusion), panels)


def _placing(name: str, standing: Standing) -> str:
    strong = standing.of_strength(90)
    *earlier, last = sorted(map(standing.place, strong))
    return (
        f"{name} puts {how_many(standing.found(strong), strong, 'columns of the 90% pairs')} above R_max. They take "
        f"places {', '.join(map(str, earlier))} and {last} of {len(standing.scores)}."
    )


LESSON = Lesson(
    name="XOR",
    question="Can two useless columns be useful together?",
    setup="Each informative attribute is hidden in a pair: X1-c2-90 and X2-c2-90 differ exactly where A-c2-90 would "
    "be 1. R_max is the best of all the random columns.",
    why="A measure that looks at one column sees a fair coin in every class, and more rows cannot help it. ReliefF "
    "compares rows that are alike in most columns, X2 among them; between such rows, a change in X1 flips the hidden "
    "attribute. Every noise column makes “alike” mean less, so this power fades in wide tables. Paired "
    "MDLs, the default measure, tries each pair in turn, so noise only asks a little more evidence of it. But it "
    "cannot see three columns that matter only all together.",
    try_this="Add 400 noise columns. Which measure loses the pairs? Then raise the rows to 4,000. Do they come back?",
    controls=(
        Control("size", "Rows", (100, 200, 500, 1000, 4000), 500),
        Control("clutter", "Noise columns added", (0, 10, 20, 50, 100, 200, 400), 0),
    ),
    run=run,
)
