"""p′ beside p, and the ranking turning over."""

from costfs_core.classroom.lesson import Answer, Control, Lesson
from costfs_core.classroom.panels import bars_panel, shares_panel
from costfs_core.classroom.sample import standings, study_of, two_class_costs
from costfs_core.classroom.wording import order_of
from costfs_core.examples.problems import make_problem
from costfs_core.settings import Parameters
from costfs_core.study import Study

COSTS = (1, 2, 3, 5, 10, 20, 50, 100)
RIVALS = ("A-c2-90", "A-c1-90")


def run(seed: int, cost: int, cases: int) -> Answer:
    table, _ = make_problem("C2i", seed=seed, shares=(100 - cases, cases))
    study, costs = study_of(table, Parameters()), two_class_costs(cost)
    plain, weighted = standings(study, ["mdl", "mdl_sampled"], costs)
    model = study.cost_model(costs)
    conclusion = (
        f"Class c2 is {model.shares[1]:.0%} of the rows and, at a cost of {cost}, {model.expected_shares[1]:.0%} of "
        f"the expected cost. MDL ignores costs and {order_of(plain, *RIVALS)}. MDLs {order_of(weighted, *RIVALS)}.",
        f"{_turnover(study)} The two classes weigh the same at a cost of {model.shares[0] / model.shares[1]:.3g}.",
    )
    panels = (
        shares_panel(model, study.dataset.classes),
        bars_panel(plain, "MDL, without costs"),
        bars_panel(weighted, "MDLs, with costs"),
    )
    return Answer(conclusion, panels)


def _turnover(study: Study) -> str:
    """Where, among the slider's stops, the costly class's attribute first takes the lead."""
    behind = None
    for cost in COSTS:
        if standings(study, ["mdl_sampled"], two_class_costs(cost))[0].leads(*RIVALS):
            if behind is None:
                return f"In this sample {RIVALS[0]} leads even at equal costs."
            return f"In this sample the ranking turns over between a cost of {behind} and {cost}."
        behind = cost
    return f"In this sample no cost on the slider puts {RIVALS[0]} ahead."


LESSON = Lesson(
    name="Costs",
    question="When do costs turn the ranking over?",
    setup="1,000 rows, in which the rare class c2 is the one to catch. A false alarm costs 1; you set what a missed c2 "
    "costs.",
    why="p′ is each class's share of the expected cost: its share of the rows, p, times what a mistake on it costs, "
    "rescaled to add up to 1. MDLs scores the table as if the classes had the shares p′. MDL tends to "
    "favour the attributes of the larger class, so the lead changes hands near the cost at which p′ passes one half.",
    try_this="Predict the cost at which the ranking turns over when 5% of rows are c2. Check it on several samples.",
    controls=(
        Control("cost", "Cost of a missed c2", COSTS, 20),
        Control("cases", "Rows in class c2 (%)", (5, 10, 20, 30), 10),
    ),
    run=run,
)
