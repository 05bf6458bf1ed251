"""The limits of the analysis, and a methods paragraph that a paper could use."""

import platform
import re
from collections.abc import Callable, Iterator
from importlib.metadata import version

import pandas as pd

from costfs_core import __version__
from costfs_core._base.messages import counted, listed
from costfs_core.analyses import Results
from costfs_core.costs.model import cost_model
from costfs_core.findings import SEPARATE_RISKS
from costfs_core.measures.baseline import ALPHA
from costfs_core.measures.registry import Measure, Paper, measures_named
from costfs_core.panel import card_wording
from costfs_core.panel import wording as panel_wording
from costfs_core.report.blocks import Block, Heading, Points, Table
from costfs_core.validation import wording as check_wording
from costfs_core.whatif.scenarios import scenario_costs
from costfs_core.whatif.wording import costs_in_full, ratio_text

_SOURCES = {
    "costs": "Robnik-Šikonja M. Experiments with cost-sensitive feature evaluation. "
    "In: Machine Learning: ECML 2003. Berlin: Springer; 2003. p. 325–336.",
    "relief": "Robnik-Šikonja M, Kononenko I. Theoretical and empirical analysis of ReliefF and RReliefF. "
    "Machine Learning 2003;53:23–69.",
    "shapley": "Jamali I, Hashemi S. A feature selection method for imbalance data sets. Shiraz University.",
    "maxima": "Westfall PH, Young SS. Resampling-Based Multiple Testing. New York: Wiley; 1993.",
    "curve": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models. "
    "Medical Decision Making 2006;26(6):565–574.",
}
_LIBRARIES = ("numpy", "pandas", "numba", "scikit-learn")

Cite = Callable[..., str]


def limits_section(results: Results) -> Iterator[Block]:
    matched = results.settings.baseline == "matched"
    points = [
        "These are associations, not causes. A column can rank high because it follows from the outcome, or from "
        "the decision to test, and changing it need not change anything.",
        f"{SEPARATE_RISKS} It assumes that different patients are independent."
        if matched
        else f"Five random columns do not hold the risk of marking an unrelated column to {ALPHA:.0%}.",
        "A column that is not above noise was not told apart from chance in these data. More patients might show it.",
        f"Scores and cuts come from the same rows that chose them, so they flatter. {_tested_on(results)}",
    ]
    if results.study.dataset.known:
        points.append("Adjustment allows only for the known columns, and only as well as they were measured.")
    if not results.study.dataset.response.is_numeric:
        points.append("The costs are the user's own judgement, and the results hold for those costs.")
    yield Points(points)


def _tested_on(results: Results) -> str:
    if results.second_cohort:
        return "Only the panel was tried on a second cohort."
    if results.panel or results.check:
        return "Even the held-out figures use only this one table."
    return "No check on unseen patients was run, and all figures use only this one table."


def methods_section(results: Results) -> Iterator[Block]:
    paragraph, references = methods_text(results)
    yield paragraph
    yield Points(references, numbered=True)
    yield Heading("To repeat it")
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    facts = {
        "Data file": results.source.name,
        "SHA-256": results.source.digest,
        "Seed": str(results.settings.parameters.seed),
        "Software": f"CostFS {__version__}, Python {platform.python_version()}, {libraries}",
    }
    yield Table(pd.DataFrame(facts.items(), columns=["", ""]), numbers=False)


def methods_text(results: Results) -> tuple[str, list[str]]:
    """The paragraph, and its references in the order of their numbers."""
    cited: dict[str, int] = {}

    def cite(*keys: str) -> str:
        return f"[{', '.join(str(cited.setdefault(key, len(cited) + 1)) for key in keys)}]"

    parts = (_ranking_method, _baseline_method, _further_methods)
    paragraph = " ".join(sentence for part in parts for sentence in part(results, cite))
    return paragraph, [_SOURCES[key] for key in cited]


def _ranking_method(results: Results, cite: Cite) -> Iterator[str]:
    settings, dataset = results.settings, results.study.ranked
    parameters = settings.parameters
    kind = "a number" if dataset.response.is_numeric else f"{len(dataset.classes)} classes"
    visits = ", one drawn at random for each patient and class" if len(dataset.y) < len(results.study.dataset.y) else ""
    yield (
        f"We ranked {counted(len(dataset.features), 'column')} by their association with “{dataset.response.column}” "
        f"({kind}; {counted(len(dataset.y), 'row')}{visits}), using CostFS "
        f"{__version__} with seed {parameters.seed}."
    )
    if follow_up := dataset.response.follow_up:
        yield (
            f"The outcome was the event {follow_up.within}. A patient censored earlier, at time s, counted as a case "
            "with weight 1 − S(horizon) / S(s) by the Kaplan–Meier estimate, or was drawn as one with that probability "
            "where a measure needs whole classes. Measures that split a column were permuted between patients of like "
            "potential follow-up. "
            "Censoring was taken to be independent of the event, and competing events were not modelled."
        )
        if results.panel or results.check or results.validation is not None:
            yield "Held-out figures used inverse-probability-of-censoring weights."
    if dataset.known:
        yield f"The columns taken as known were {listed(dataset.known, len(dataset.known))}."
    if not dataset.response.is_numeric:
        yield from _cost_method(results, cite)
    measures = _measures_used(results)
    yield f"The measures were: {'; '.join(_introduced(each, cite) for each in measures)}."
    model = cost_model(settings.costs, dataset.classes, dataset.shares)
    for family in dict.fromkeys(each.family for each in measures):
        if method := family.method([each.formula for each in measures if each.family is family], parameters, model):
            yield re.sub(r"\{(\w+)\}", lambda key: cite(key[1]), method)


def _introduced(measure: Measure, cite: Cite) -> str:
    origin = measure.origin
    return f"{measure.paper_label} {cite(origin.value) if isinstance(origin, Paper) else f'({origin})'}"


def _cost_method(results: Results, cite: Cite) -> Iterator[str]:
    costs = results.settings.costs
    if not (costs.labels or costs.prevalence):
        yield "All misclassifications were taken to cost the same."
        return
    derived = ", each the benefit lost in a matrix of benefits," if costs.benefits else ""
    yield f"Misclassification costs {cite('costs')}{derived} were {costs_in_full(results.study, costs)}."
    if costs.prevalence:
        yield "Expected costs were based on those class shares, stated for practice, and not on the sample's."


def _baseline_method(results: Results, cite: Cite) -> Iterator[str]:
    design = results.study.dataset.design
    if design.dependent:
        yield "The rows were not independent and could not be grouped by patient, so no score was tested."
        return
    if design.matched:
        yield "For measures of one column, outcomes were permuted within matched sets."
    if results.settings.baseline == "paper":
        yield f"Scores were compared with R_max, the best score of five random binary columns {cite('costs')}."
        return
    yield (
        f"Each score was compared with R_max, a threshold from the maximum over all columns in "
        f"{results.settings.parameters.shuffles:,} random permutations {cite('maxima')}, set for a family-wise error "
        f"rate of {ALPHA:.0%} for each measure and cost matrix."
    )
    if simulated := [each.paper_label for each in _measures_used(results) if each.family.compares_rows]:
        yield (
            f"For {', '.join(simulated)}, scores were first standardised by each column's own permutations; "
            "that procedure is calibrated by simulation and is not an exact test."
        )


def _further_methods(results: Results, cite: Cite) -> Iterator[str]:
    study = results.study
    allowed_for = {each.name for name in results.ranking.measure.unique() for each in study.covariates(name)}
    if results.settings.baseline == "matched" and (sites := sorted(allowed_for.difference(study.dataset.known))):
        yield (
            f"Columns above R_max were also tested beyond {listed(sites)}, by score tests at the same family-wise "
            "rate; those that varied with it and failed were reported as explained by it."
        )
    if results.effects is not None:
        yield "Adjusted effects came from one regression for each column, with Wald intervals that ignore selection."
    if stability := results.stability:
        yield f"The stability of ranks was assessed on {stability.subsamples}, drawn by class without replacement."
    if sweep := results.sweep:
        yield (
            f"As a sensitivity analysis, the ranking was repeated at {len(sweep.ratios)} cost ratios from "
            f"{ratio_text(sweep.ratios[0], 3)} to {ratio_text(sweep.ratios[-1], 3)}."
        )
    if results.scenarios is not None:
        compared = scenario_costs(results.study, results.settings.named_costs, results.settings.costs)
        each = "; ".join(f"“{name}” with {costs_in_full(results.study, costs)}" for name, costs in compared.items())
        yield f"Rankings were compared under {len(compared)} cost scenarios: {each}."
    yield from _panel_methods(results, cite)
    if check := results.check:
        yield check_wording.method(check)
        if check.decision_curve is not None:
            yield f"Net benefit was shown as a decision curve {cite('curve')}."
    if results.validation is not None:
        yield (
            "Measures were compared by the cross-validated AUC and F1 of a linear support vector machine on their "
            f"top columns {cite('shapley')}, selected within each training fold."
        )


def _panel_methods(results: Results, cite: Cite) -> Iterator[str]:
    if not (panel := results.panel):
        return
    yield panel_wording.method(panel)
    if panel.has_rule and panel.evidence.decision_curve is not None:
        yield f"Net benefit was shown as a decision curve {cite('curve')}."
    if results.two_stages:
        yield panel_wording.STAGES_METHOD
    if results.card:
        yield card_wording.METHOD
    if found := next(iter(results.second_cohort.values()), None):
        yield f"The rule was validated, without refitting, on a second cohort of {counted(found.rows, 'row')}."


def _measures_used(results: Results) -> list[Measure]:
    tables = (results.ranking, results.sweep.table if results.sweep else None, results.scenarios)
    return measures_named([name for table in tables if table is not None for name in table.measure.unique()])
