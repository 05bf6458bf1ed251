"""A panel in sentences. All of it is plain text.

With prices, costs are money and are given for one patient. Without, they are given per 100, as everywhere else.
"""

from typing import NamedTuple

import numpy as np

from costfs_core._base.digits import figure, percent
from costfs_core._base.messages import counted, listed
from costfs_core.data.follow_up import horizon_text
from costfs_core.data.outcome_hints import well_classes
from costfs_core.panel.evidence import Evidence
from costfs_core.panel.fitted import Evaluation, FittedPanel
from costfs_core.panel.result import Panel
from costfs_core.validation.panels import MODEL_LABELS

_NAMED = 8  # columns in a sentence; the table has them all
FLAG = "Flag as high risk"  # what the ward does with a patient who is taken for a case
ROC = "Each point of the line is a threshold that one could act at. The dot is where your costs put it."
STAGES_METHOD = (
    "A two-stage rule, which orders further tests only between two first-stage risks, was chosen and judged within the "
    "same folds."
)
SHARED_CHARGES = "A column without a price is free. A charge for several is paid once if any of them is used."


class Branch(NamedTuple):
    """What follows a first stage, for some range of its risks."""

    risks: str
    share: str
    step: str
    tests: list[str]  # of the second stage, on its branch

    def __str__(self) -> str:
        tests = f": {listed(self.tests, 50)}" if self.tests else ""
        return f"Risk {self.risks} ({self.share} of patients). {self.step}{tests}."


def amount(panel: FittedPanel, per_100: float) -> str:
    return figure(per_100 / 100 if panel.priced else per_100)


def price(charge: float) -> str:
    """To the cent, as a laboratory lists it."""
    return f"{charge:,.2f}".removesuffix(".00") if charge >= 0.1 else figure(charge)


def unit(panel: FittedPanel) -> str:
    return "a patient" if panel.priced else "per 100"


def case_text(panel: FittedPanel) -> str:
    label, time, horizon = f"“{panel.rule.classes[panel.rule.case]}”", panel.outcome.time, panel.outcome.horizon
    return f"{label} {horizon_text(time, horizon)}" if isinstance(time, str) and horizon else label


def answer(panel: Panel) -> tuple[str, str]:
    """What to do, and what comes of it."""
    evidence, tests = panel.evidence, [name for name in panel.suggested if name not in panel.known]
    if panel.verdict == "no help":
        subject = "This panel does not clearly beat" if panel.named else "No panel clearly beats"
        return f"{subject} deciding “{evidence.blanket}” for everyone, so there is no rule.", _no_help(panel)
    opening = "It helps" if panel.verdict == "helps" else "It may help"
    names = listed(tests, _NAMED)
    if not tests:
        advice = f"decide from what is known, {listed(panel.known, _NAMED)}. No other column adds enough"
    elif panel.rule.band:
        first, later = stage_columns(panel)
        advice = f"start with {listed(first, _NAMED)}, and order {listed(later, _NAMED)} only in doubt"
        advice += f", at {price(_mean_price(panel))} a patient on average"
    elif panel.priced:
        advice = f"order {names}, at {price(panel.rule.stages[-1].price)} a patient"
    else:
        advice = f"add {names} to what is known" if panel.known else f"decide from {names}"
    if tests and panel.verdict == "helps" and panel.beyond_known and panel.beyond_known.verdict != "helps":
        advice += ". Its gain over the known columns alone may be chance"
    return f"{opening}: {advice}.", f"{_mistakes(panel, evidence)} {_costs(panel, evidence, _known_alone(panel))}"


def findings(panel: Panel) -> list[str]:
    """The answer first, then what supports and qualifies it."""
    return [" ".join(answer(panel)), *details(panel)]


def stages_hint(staged: Panel | None, panel: Panel) -> list[str]:
    """For the end of the answer."""
    if not (staged and has_two_stages(staged, panel)):
        return []
    if not panel.has_rule:
        return [f"A rule in two stages does help, at {amount(staged, staged.cost_per_100)} a patient."]
    return [f"In two stages they would cost {amount(staged, staged.cost_per_100)}."]


def details(panel: Panel) -> list[str]:
    if panel.verdict == "no help":
        return []
    savings = {"the blanket decision": panel.evidence.saving}
    if panel.beyond_known and len(panel.suggested) > len(panel.known):
        savings["the known columns alone"] = panel.beyond_known
    sentences = [
        f"Against {rival} it saves {amount(panel, saving.per_100)} {unit(panel)} (95% interval "
        f"{amount(panel, saving.low)} to {amount(panel, saving.high)})"
        + ("." if saving.verdict == "helps" else ", but chance is not ruled out.")
        for rival, saving in savings.items()
    ]
    return [*sentences, held_out_sentence(panel)]


def held_out_sentence(panel: Panel) -> str:
    sentence = f"Risks come from {MODEL_LABELS[panel.model]}. All figures are for patients held out from learning"
    if panel.named:
        return f"{sentence}."
    return (
        f"{sentence} and from choosing the columns. Each fold chose its own, so the figures are what that way of "
        "choosing earns."
    )


def money_sentence(matrix: np.ndarray, case: int) -> str:
    """Said beside prices, which mean nothing against mistakes that are only ratios."""
    if len(matrix) == 2:
        mistakes = (
            f"a missed case costs {figure(matrix[case, 1 - case])}, and a false alarm {figure(matrix[1 - case, case])}"
        )
    else:
        mistakes = f"they cost from {figure(matrix[matrix > 0].min())} to {figure(matrix.max())}"
    return f"With prices, mistakes are in the same money: {mistakes}."


def frontier_guide(panel: Panel) -> str:
    if panel.priced:
        return (
            "Each point is a panel that was tried. Along the dashed line, tests and mistakes together cost as much as "
            "with the filled one."
        )
    return "Each point is a panel that was tried. The bars are one standard error either side."


def stage_columns(panel: Panel) -> tuple[list[str], list[str]]:
    first, both = panel.rule.stages[0].columns, panel.rule.stages[-1].columns
    return list(first), [name for name in both if name not in first]


def branches(panel: Panel) -> list[Branch]:
    """Of a rule in two stages, with the share of held-out patients on each."""
    rule, threshold = panel.rule, panel.evidence.threshold
    assert rule.band
    low, high, added = rule.band.low, rule.band.high, price(rule.stages[1].price - rule.stages[0].price)
    cleared = flagged = "Decide from these results"
    if threshold is not None:
        cleared = "Do not flag" if low <= threshold else cleared
        flagged = FLAG if high >= threshold else flagged
    below, between, above = map(percent, panel.evidence.branches or (1, 0, 0))
    return [
        Branch(f"under {percent(low)}", below, cleared, []),
        Branch(f"{percent(low)} to {percent(high)}", between, f"Order these too, at {added}", stage_columns(panel)[1]),
        Branch(f"over {percent(high)}", above, flagged, []),
    ][int(low <= 0) : 3 - int(high >= 1)]


def band_classes(panel: Panel) -> str:
    """Whose risk decides about the second stage."""
    assert panel.rule.band
    if panel.rule.band.classes == (panel.rule.case,):
        return case_text(panel)
    inside = [panel.rule.classes[each] for each in panel.rule.band.classes]
    outside = [label for label in panel.rule.classes if label not in inside]
    if len(outside) == 1 < len(inside):
        return f"anything but “{outside[0]}”"
    return " or ".join(f"“{label}”" for label in inside)


def stages_sentence(staged: Panel, panel: Panel) -> str:
    """`staged` was allowed two stages, and `panel` one."""
    if not has_two_stages(staged, panel):
        return "A second stage does not pay at these prices and costs: order the same for everyone."
    return (
        f"In two stages, tests and mistakes cost {amount(staged, staged.cost_per_100)} a patient, against "
        f"{amount(panel, panel.cost_per_100)} with the same tests for everyone."
    )


def has_two_stages(staged: Panel, panel: Panel) -> bool:
    """Where one stage gives no rule, two are a second try, and so must clearly help."""
    helps = staged.has_rule if panel.has_rule else staged.verdict == "helps"
    return bool(staged.rule.band and helps and staged.cost_per_100 < panel.cost_per_100)


def cohort_findings(panel: FittedPanel, found: Evaluation) -> list[str]:
    """The same rule on other patients."""
    saving = found.saving
    opening = {"helps": "It helps here", "unclear": "It may help here", "no help": "It does not clearly help here"}
    return [
        f"{opening[found.verdict]}, on {counted(found.rows, 'row')} with nothing refitted. "
        f"{_mistakes(panel, found)} {_costs(panel, found, '')}",
        f"The saving is {amount(panel, saving.per_100)} {unit(panel)} (95% interval {amount(panel, saving.low)} to "
        f"{amount(panel, saving.high)}). On the panel's own held-out patients the cost was "
        f"{amount(panel, panel.cost_per_100)}.",
    ]


def reading_guide(panel: FittedPanel) -> str:
    several = " The AUC is the mean of each class against the rest." if len(panel.rule.classes) > 2 else ""
    weighted = " Figures are weighted to your practice; the counts are not." if panel.own_prevalence else ""
    lost = (
        " Patients lost before the horizon are not counted; weights make up for them." if panel.outcome.horizon else ""
    )
    return (
        f"A case is a patient who is really {case_text(panel)}, and flagged means decided so.{several}{weighted}{lost}"
    )


def method(panel: Panel) -> str:
    """A paragraph for the methods of a paper."""
    repeated = f", repeated {panel.repeats} times" if panel.repeats > 1 else ""
    known = f", beside {listed(panel.known, 20)}, which were always in" if panel.known else ""
    chosen = "The panel's columns were named by the authors"
    if not panel.named:
        chosen = (
            "Within each training fold, candidate columns came from forward selection and least-angle regression"
            f"{', and from a search for the best fit at each price' if panel.priced else ''}; an inner "
            "cross-validation chose among them and among the models"
        )
    aim = " The cost of a rule was the price of its tests plus the cost of its mistakes." if panel.priced else ""
    prevalence = " Risks were shifted, and rows weighted, to the stated class shares." if panel.own_prevalence else ""
    return (
        f"A panel was evaluated by stratified {panel.folds}-fold cross-validation of whole patients{repeated} (seed "
        f"{panel.seed}). {chosen}{known}. The final model was {MODEL_LABELS[panel.model]}, calibrated by Platt "
        f"scaling; blanks carried no information. Each held-out row received the decision of least expected cost.{aim}"
        f"{prevalence} The comparator was the cheapest blanket decision."
    )


def _mean_price(panel: Panel) -> float:
    first, both = (stage.price for stage in panel.rule.stages)
    return first + (both - first) * (panel.evidence.branches or (1, 0, 0))[1]


def _mistakes(panel: FittedPanel, evidence: Evidence) -> str:
    """Among as many patients as hold ten cases or more, so that a rare disease's misses do not round to nothing.

    With grades beside a plainly healthy class, a patient who is given the wrong grade is not missed.
    """
    rule, table = panel.rule, evidence.confusion_per_100.to_numpy()
    well = well_classes(rule.classes, panel.outcome.column or "")
    if not well and all(label.isdigit() for label in rule.classes):  # grades from 0
        well = [place for place, label in enumerate(rule.classes) if int(label) == 0]
    graded = len(table) > 2 and len(well) == 1 and rule.case not in well
    ill = np.arange(len(table)) != well[0] if graded else np.arange(len(table)) == rule.case
    cases, misses, false_alarms = table[ill].sum(), table[ill][:, ~ill].sum(), table[~ill][:, ill].sum()
    scale = 10 ** max(0, int(np.ceil(np.log10(10 / cases) - 1e-9)))
    scale *= 10 if 0 < scale * misses < 1 else 1

    def people(per_100: float) -> str:
        return f"{scale * per_100:,.0f}" if scale * per_100 >= 1 else f"{scale * per_100:.1g}" if per_100 else "none"

    who = f"anything but “{rule.classes[well[0]]}”" if graded else f"cases ({case_text(panel)})"
    sentence = (
        f"Of {100 * scale:,} patients, {people(cases)} are {who}: it misses {people(misses)} of them, and falsely "
        f"flags {people(false_alarms)} of the others."
    )
    if len(table) == 2:
        return sentence
    own = table[rule.case]
    sentence += f" It gives the right class to {percent(table.trace() / 100)} of all patients"
    if own.argmax() != rule.case:
        return f"{sentence}, but most often takes {case_text(panel)} for “{rule.classes[own.argmax()]}”."
    if graded:
        return f"{sentence}, and to {percent(own[rule.case] / own.sum())} of those who are {case_text(panel)}."
    return f"{sentence}."


def _costs(panel: FittedPanel, evidence: Evidence, further: str) -> str:
    return (
        f"{'Tests and mistakes together' if panel.priced else 'Its mistakes'} cost "
        f"{amount(panel, evidence.cost_per_100)} {unit(panel)}, against {amount(panel, evidence.blanket_cost_per_100)} "
        f"for deciding “{evidence.blanket}” for everyone{further}."
    )


def _known_alone(panel: Panel) -> str:
    if panel.known_cost_per_100 is None or len(panel.suggested) == len(panel.known):
        return ""
    return f", and {amount(panel, panel.known_cost_per_100)} for the known columns alone"


def _no_help(panel: Panel) -> str:
    evidence, tried = panel.evidence, panel.frontier
    blanket, own = amount(panel, evidence.blanket_cost_per_100), amount(panel, panel.cost_per_100)
    sentence = f"That costs {blanket} {unit(panel)}."
    if own != blanket:
        sentence += f" On held-out patients, {'this' if panel.named else 'the chosen'} panel came to {own}."
    fewer_mistakes = tried["mistakes_per_100"] + 3 * tried["cost_se"] < evidence.blanket_cost_per_100
    if panel.priced and fewer_mistakes.any():
        return f"{sentence} Tests do prevent mistakes, but cost more than they save. Are the mistakes in money too?"
    if (best := tried["auc"].max()) > 0.7 and not panel.named:
        return f"{sentence} The best AUC was {best:.2f}, but that shows no clear saving at these costs."
    return sentence
