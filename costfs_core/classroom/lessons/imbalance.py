"""Whose attributes rise under imbalance, and why ReliefF starts to reward noise."""

from costfs_core.classroom.lesson import Answer, Control, Lesson
from costfs_core.classroom.panels import bars_panel
from costfs_core.classroom.sample import standings, study_of, two_class_costs
from costfs_core.classroom.wording import order_of
from costfs_core.examples.problems import make_problem
from costfs_core.settings import Parameters
from costfs_core.study import Study


def run(seed: int, rare: int) -> Answer:
    table, _ = make_problem("C2i", seed=seed, shares=(100 - rare, rare))
    study = study_of(table, Parameters())
    gain_ratio, relieff, balanced = standings(study, ["gain_ratio", "relieff", "relieff_balanced"])
    luckiest = relieff.random[0]
    from_c1, from_c2 = _credit_by_class(study, luckiest)
    conclusion = (
        f"With {rare}% of rows in c2, gain ratio {order_of(gain_ratio, 'A-c1-90', 'A-c2-90')}, and ReliefF "
        f"{order_of(relieff, 'A-c1-90', 'A-c2-90')}.",
        f"{luckiest} is pure noise, and ReliefF gives it {relieff.r_max:z.3f}: {100 - rare}% of {from_c1:+.3f} from "
        f"c1's rows, and {rare}% of {from_c2:+.3f} from c2's. Balanced ReliefF counts the two equally, and gives it "
        f"{balanced.scores[luckiest]:z.3f}.",
    )
    panels = (bars_panel(gain_ratio), bars_panel(relieff), bars_panel(balanced))
    return Answer(conclusion, panels)


def _credit_by_class(study: Study, attribute: str) -> list[float]:
    """What each class's rows alone give the attribute: ReliefFs, with all the cost on that class."""
    lopsided = (two_class_costs(1e-12), two_class_costs(1e12))
    return [standings(study, ["relieff_sampled"], costs)[0].scores[attribute] for costs in lopsided]


LESSON = Lesson(
    name="Imbalance",
    question="Whose attributes rise when one class is rare?",
    setup="1,000 rows. A-c1-90 identifies class c1 exactly as well as A-c2-90 identifies c2, so only the class shares "
    "and luck can set them apart.",
    why="ReliefF credits a column that differs more from a row's neighbours in the other class than in its own. A rare "
    "class is thinly spread, so neighbours from it are far away and differ in every column, noise included. Rows of "
    "the common class therefore credit noise, rows of the rare class debit it, and the common class outvotes the rare.",
    try_this="Start at 50% and make c2 rarer. Follow R_max in the middle chart, then in the right one.",
    controls=(Control("rare", "Rows in class c2 (%)", (2, 5, 10, 20, 30, 40, 50), 10),),
    run=run,
)
