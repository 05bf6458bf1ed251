"""A proxy's bar falls once its cause is known."""

import pandas as pd

from costfs_core._base.messages import listed_with
from costfs_core._base.seeding import stream
from costfs_core.charts.classroom import truth_bars
from costfs_core.charts.style import ACCENT, NOISE, SIGNAL
from costfs_core.classroom.lesson import Answer, Control, Lesson
from costfs_core.classroom.panels import Panel
from costfs_core.settings import ADDED
from costfs_core.study import Study

KNOWN = {"Nothing": (), "Age": ("age",), "Age and smoking": ("age", "smoking")}
CAUSE_OF = {"grey hair": "age", "stained fingers": "smoking"}
MARKER = "blood marker"
NOISE_COLUMNS = ("N-1", "N-2", "N-3")


def cohort(rows: int, seed: int) -> pd.DataFrame:
    age, habit, marker, hair, stain, *noise = stream(seed, "confounding").normal(size=(5 + len(NOISE_COLUMNS), rows))
    smoking = habit > 0.5
    log_odds = -1.6 + 1.1 * age + 1.5 * smoking + 0.6 * marker
    columns = {
        "age": 65 + 10 * age,
        "smoking": smoking,
        MARKER: marker,
        "grey hair": age + 0.5 * hair,
        "stained fingers": smoking + 0.25 * stain,
        "died": log_odds + stream(seed, "deaths").logistic(size=rows) > 0,
    }
    return pd.DataFrame(columns | dict(zip(NOISE_COLUMNS, noise, strict=True)))


def run(seed: int, known: str, patients: int) -> Answer:
    ranking = Study(cohort(patients, seed), "died", known=KNOWN[known], patient=False, seed=seed).rank([ADDED])
    bars = ranking.assign(alone=ranking.get("alone", ranking.score)).set_index("feature")
    conclusion = [_of_proxy(proxy, bars.loc[proxy], cause in KNOWN[known]) for proxy, cause in CAUSE_OF.items()]
    conclusion.append(
        f"The {MARKER} has an effect of its own, and scores {bars.score[MARKER]:.4f}: "
        + ("above R_max." if bars.above_noise[MARKER] else "too little to pass R_max in this sample.")
    )
    if lucky := [name for name in NOISE_COLUMNS if bars.above_noise[name]]:
        conclusion.append(f"{listed_with(lucky, 'passes', 'pass')} by luck, as may happen in one sample in twenty.")
    truths, colours = zip(*map(_truth_of, bars.index), strict=True)
    data = bars[["score", "alone", "r_max"]].reset_index(names="name")
    data = data.assign(truth=truths, colour=colours, informative=~data.name.isin(NOISE_COLUMNS))
    title = f"What each column adds to {known.lower()}; the faint bar is what it gives alone"
    return Answer(tuple(conclusion), (Panel(title if KNOWN[known] else "Each column alone", truth_bars(True), data),))


def _of_proxy(name: str, bar: pd.Series, cause_is_known: bool) -> str:
    cause = CAUSE_OF[name]
    if cause_is_known:
        verdict = "still above R_max, by luck" if bar.above_noise else "within what chance gives"
        return f"With {cause} known, “{name}” goes from {bar.alone:.4f} alone to {bar.score:.4f}: {verdict}."
    verdict = f"above R_max, only by standing in for {cause}" if bar.above_noise else "short of R_max in this sample"
    return f"With {cause} unknown, “{name}” scores {bar.score:.4f}: {verdict}."


def _truth_of(name: str) -> tuple[str, str]:
    if name in CAUSE_OF:
        return "a proxy: follows a cause", ACCENT
    return ("random", NOISE) if name in NOISE_COLUMNS else ("a cause of death", SIGNAL)


LESSON = Lesson(
    name="Confounding",
    question="Does grey hair kill?",
    setup=f"In this made-up cohort, age, smoking and a {MARKER} raise the risk of death. Grey hair follows age and "
    "stained fingers follow smoking, but neither does any harm.",
    why="A column that shares a cause with the outcome goes with the outcome too, and no amount of data will tell you "
    "so while you look at it alone. Among patients of the same age, grey hair says nothing more. That is what “We "
    "already know” asks on the Ranking page. It can only allow for causes that were measured, so a bar that stays is "
    "still no proof of a cause.",
    try_this="Know nothing, and add patients: do the proxies go away? Then add what is known, one cause at a time.",
    controls=(
        Control("known", "We already know", tuple(KNOWN), "Age"),
        Control("patients", "Patients", (100, 200, 500, 1000, 5000), 1000),
    ),
    run=run,
)
