"""Every analysis, once: whether the settings call for it, what it is given, and so what it is kept by."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pandas as pd

from costfs_core import validation
from costfs_core._base.kept import Kept
from costfs_core._base.messages import InputError, Notice, Progress
from costfs_core.costs.model import cost_table, prevalence_table
from costfs_core.costs.prices import charges_among
from costfs_core.data.column_check import Question, questions
from costfs_core.diagnostics.adjusted import marked_effects
from costfs_core.diagnostics.stability import Stability, stability
from costfs_core.findings import caution_table, cautions
from costfs_core.measures.registry import MEASURES
from costfs_core.panel import Evaluation, Panel, build_panel, card_wording, wording
from costfs_core.panel.sheets import panel_tables
from costfs_core.reading import Source, price_table
from costfs_core.settings import ADDED, Charges, CheckPlan, PanelPlan, Settings, StabilityPlan
from costfs_core.study import Study
from costfs_core.validation.result import Check
from costfs_core.whatif.axis import CostAxis, cost_axis
from costfs_core.whatif.scenarios import compare_scenarios, scenario_table
from costfs_core.whatif.sweeps import Sweep, sweep_along


class Analysis(NamedTuple):
    """`run` never sees the settings, only its `arguments`. So a kept result cannot outlive a choice that made it."""

    asked: Callable[[Settings], object]
    run: Callable[..., Any]
    arguments: Callable[[Study, Settings], dict[str, Any]]
    finish: Callable[[Any, Study, Settings], Any] = lambda result, *_: result  # what is too quick to keep


def swept_axis(study: Study, settings: Settings) -> CostAxis:
    study.dataset.response.require_classes("costs")
    plan = settings.sweep_plan
    return cost_axis(settings.costs, study.dataset.classes, study.dataset.case, plan.true, plan.decided)


def _sweep_arguments(study: Study, settings: Settings) -> dict[str, Any]:
    """An edit of the swept cost leaves the axis equal, and so only moves the mark."""
    plan, axis = settings.sweep_plan, swept_axis(study, settings)
    return dict(axis=axis, ratios=axis.ratios(plan.low, plan.high), measures=plan.measures, baseline=settings.baseline)


def _scenario_arguments(_: Study, settings: Settings) -> dict[str, Any]:
    named, plan = settings.named_costs, settings.sweep_plan
    return dict(scenarios=named, measures=plan.measures, costs=settings.costs, baseline=settings.baseline)


def _stability_arguments(study: Study, settings: Settings) -> dict[str, Any]:
    measure = MEASURES[(settings.stability or StabilityPlan()).measure]
    follows_costs = measure.responds_to_costs(len(study.dataset.classes))
    return dict(measure=measure.name, costs=settings.costs if follows_costs else None)


def _check_arguments(_: Study, settings: Settings) -> dict[str, Any]:
    plan = settings.check or CheckPlan()
    return dict(measure=plan.measure, costs=settings.costs, model=plan.model)


def prices_in_force(study: Study, settings: Settings) -> Charges:
    """A column keeps its price while it is known, left out or the outcome, but is not charged."""
    return charges_among(settings.prices, study.dataset.position.keys() - set(study.dataset.known))


def _panel_arguments(study: Study, settings: Settings) -> dict[str, Any]:
    plan, prices = settings.panel or PanelPlan(), prices_in_force(study, settings)
    return dict(costs=settings.costs, prices=prices, columns=plan.columns, n_features=plan.n_features)


def _two_stages(study: Study, **given: Any) -> Panel | None:
    return build_panel(study, stages=2, **given) if given["prices"] else None


def _card(study: Study, **given: Any) -> Panel | None:
    return build_panel(study, model="points", **given) if len(study.dataset.classes) == 2 else None


def compared_measures(settings: Settings) -> tuple[str, ...] | None:
    return next(
        (plan.compared for plan in (settings.panel, settings.check) if plan and plan.compared is not None), None
    )


RULES = {"panel": "The panel", "two_stages": "Two stages", "card": "Points card"}  # the analyses that give one
ANALYSES = {  # by their fields in `Results`; validation loads scikit-learn, so only when it runs
    "ranking": Analysis(
        lambda settings: True,
        Study.rank,
        lambda _, settings: dict(measures=settings.measures, costs=settings.costs, baseline=settings.baseline),
    ),
    "effects": Analysis(
        lambda settings: ADDED in (settings.measures or ()),
        marked_effects,
        lambda _, settings: dict(costs=settings.costs, baseline=settings.baseline),
    ),
    "sweep": Analysis(
        lambda settings: settings.sweep and settings.sweep.reported,
        sweep_along,
        _sweep_arguments,
        lambda result, study, settings: replace(result, axis=swept_axis(study, settings)),
    ),
    "scenarios": Analysis(lambda settings: settings.scenarios, compare_scenarios, _scenario_arguments),
    "stability": Analysis(
        lambda settings: settings.stability and settings.stability.measure in (settings.measures or ()),
        stability,
        _stability_arguments,
        lambda result, _, settings: replace(result, top=(settings.stability or StabilityPlan()).top),
    ),
    "panel": Analysis(lambda settings: settings.panel, build_panel, _panel_arguments),
    "two_stages": Analysis(lambda settings: settings.panel, _two_stages, _panel_arguments),
    "card": Analysis(lambda settings: settings.panel, _card, _panel_arguments),
    "check": Analysis(
        lambda settings: settings.check, lambda study, **given: validation.check_panel(study, **given), _check_arguments
    ),
    "validation": Analysis(
        compared_measures,
        lambda study, **given: validation.validate(study, n_features=None, model="svm", **given),
        lambda _, settings: dict(measure=compared_measures(settings), costs=settings.costs),
    ),
}


def result_of(name: str, kept: Kept[Study], settings: Settings, progress: Progress | None = None) -> Any:
    """One analysis, whether or not the settings call for it."""
    analysis, study = ANALYSES[name], kept.subject
    result = kept(name, analysis.run, **analysis.arguments(study, settings), progress=progress)
    return analysis.finish(result, study, settings)


@dataclass(frozen=True, eq=False, kw_only=True)
class Results:
    """All that `analyse` ran. What was not called for is None.

    Attributes
    ----------
    ranking : DataFrame
        From `Study.rank`.
    questions : sequence
        The Data page's questions that are still unanswered, each with its `text`.
    effects : DataFrame
        The adjusted effects of the columns that `added` marks.
    sweep, scenarios, stability, check, validation
        From `sweep`, `compare_scenarios`, `stability`, `check_panel` and `validate`.
    panel, two_stages, card : Panel
        From `build_panel`; the same with `stages=2`, if there are prices; and with `model="points"`, for two classes.
    second_cohort : dict
        The `Evaluation` of each of the `rules`.
    """

    source: Source
    settings: Settings
    study: Study
    ranking: pd.DataFrame
    questions: Sequence[Question] = ()
    effects: pd.DataFrame | None = None
    sweep: Sweep | None = None
    scenarios: pd.DataFrame | None = None
    stability: Stability | None = None
    panel: Panel | None = None
    two_stages: Panel | None = None
    card: Panel | None = None
    second_cohort: dict[str, Evaluation] = field(default_factory=dict)
    check: Check | None = None
    validation: pd.DataFrame | None = None

    @property
    def rules(self) -> dict[str, Panel]:
        """Those of "panel", "two_stages" and "card" that are worth offering, by name."""
        found = {name: getattr(self, name) for name in RULES}
        return {
            name: rule for name, rule in found.items() if rule and self.panel and is_offered(name, rule, self.panel)
        }

    @property
    def cautions(self) -> list[str]:
        """What puts any of these results in doubt, or was decided about their rows and columns."""
        further = (notice for name in ANALYSES for notice in getattr(getattr(self, name), "notices", ()))
        others = [*self.source.notices, *(notice for notice in further if isinstance(notice, Notice))]
        return cautions(self.study, self.ranking.measure.unique().tolist(), others, self.questions)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table in full and unrounded, by the name of its file or sheet."""
        costs, dataset = self.settings.costs, self.study.dataset
        matrix = None if dataset.response.is_numeric else cost_table(costs, dataset.classes)
        tables = {
            "cautions": caution_table(self.cautions),
            "ranking": self.ranking,
            "effects": self.effects,
            "benefits" if costs.benefits else "costs": matrix,
            "prevalence": prevalence_table(self.study.cost_model(costs), self.study.dataset.classes)
            if costs.prevalence
            else None,
            "sweep": None if self.sweep is None else self.sweep.table,
            "scenarios": self.scenarios,
            "scenario costs": None
            if self.scenarios is None
            else scenario_table(self.study, self.settings.named_costs, costs),
            "stability": None if self.stability is None else self.stability.table,
            "prices": price_table(self.settings.prices) if self.panel else None,
            **(panel_tables(self.panel, self.rules, self.second_cohort) if self.panel else {}),
            "check": None if self.check is None else self.check.table,
            "validation": self.validation,
        }
        return {name: table for name, table in tables.items() if table is not None and not table.empty}


def analyse(
    source: Source,
    settings: Settings,
    *,
    study: Study | None = None,
    second_cohort: Source | None = None,
    progress: Progress | None = None,
) -> Results:
    """Run the ranking that the settings call for, and any stability, sweep, scenarios, panel and check in them.

    Parameters
    ----------
    source : Source
        The data, as `read_source` gives them under `settings.reading`.
    settings : Settings
        Every choice.
    study : Study, optional
        The study of these data and settings, if you have it. Its statistics are reused.
    second_cohort : Source, optional
        Other patients, on whom the panel's rules are also judged.
    progress : callable, optional
        As in `Study.rank`.

    Returns
    -------
    Results

    Examples
    --------
    >>> import costfs_core as cf
    >>> from costfs_core.settings import Outcome
    >>> source = cf.read_source(cf.make_problem("C2i")[0].to_csv(index=False).encode())
    >>> results = cf.analyse(source, cf.Settings(outcome=Outcome(column="class")))
    >>> results.ranking.feature[0], results.panel
    ('A-c1-90', None)
    """
    study = study or Study.from_settings(source.table, settings)
    return gather(source, settings, Kept(study), questions(study.dataset, settings.declined), progress, second_cohort)


def gather(
    source: Source,
    settings: Settings,
    kept: Kept[Study],
    unanswered: Sequence[Question],
    progress: Progress | None,
    second_cohort: Source | None = None,
) -> Results:
    named = settings if settings.measures is not None else replace(settings, measures=kept.subject.default_measures)
    found = {name: result_of(name, kept, settings, progress) for name, each in ANALYSES.items() if each.asked(named)}
    results = Results(source=source, settings=settings, study=kept.subject, questions=unanswered, **found)
    if second_cohort is None:
        return results
    try:
        judged = {name: evaluation_of(name, rule, kept, second_cohort) for name, rule in results.rules.items()}
    except InputError as error:
        raise InputError(f"The second cohort “{second_cohort.name}” does not fit. {error}") from None
    return replace(results, second_cohort=judged)


def is_offered(name: str, rule: Panel, panel: Panel) -> bool:
    """Whether one of `RULES` is worth offering beside the plain `panel`."""
    if name == "two_stages":
        return wording.has_two_stages(rule, panel)
    return bool(card_wording.card_of(rule, panel)) if name == "card" else rule.has_rule


def evaluation_of(name: str, rule: Panel, kept: Kept[Study], cohort: Source) -> Evaluation:
    """One of `RULES` on a second cohort."""
    return kept(f"{name} on a second cohort", lambda _, rule, cohort: rule.evaluate(cohort.table), rule, cohort)
