"""A panel chosen on the whole table, beside what the folds did when they chose in the same way."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from costfs_core.costs.model import CostsLike, as_costs
from costfs_core.data.dataset import Dataset
from costfs_core.panel import tables
from costfs_core.panel.candidates import Candidate, Spend, Trial
from costfs_core.panel.comparison import Comparison, Plan
from costfs_core.panel.nested import Nested
from costfs_core.panel.rule import QUANTILES, Column, Predictions, Rule, Stage
from costfs_core.validation.calibration import Calibration
from costfs_core.validation.card import Card
from costfs_core.validation.card_rounding import with_round_cuts
from costfs_core.validation.figures import Scorer
from costfs_core.validation.models import Model
from costfs_core.validation.training import Columns


class Answer(NamedTuple):
    nested: Nested
    plan: Plan
    found: Predictions  # held out
    chosen: list[set[int]]  # the columns of each fold

    @property
    def stages(self) -> list[Candidate]:
        return [self.nested.comparisons[-1].candidates[place] for place in self.plan.places]

    @property
    def columns(self) -> Columns:
        return self.stages[-1].columns

    @property
    def branches(self) -> tuple[float, float, float] | None:
        """Of the whole table's own plan, since some folds may have kept to one stage."""
        return self.nested.comparisons[-1].branches(self.plan)

    @property
    def price(self) -> float:
        """For a patient, on average."""
        first, last = self.stages[0].spend[0], self.stages[-1].spend[0]
        return first + (last - first) * self.branches[1] if self.branches else first

    @property
    def names(self) -> list[str]:
        order = tables.in_order(self.nested.whole.search, [stage.columns for stage in self.stages])
        return [self.nested.runner.dataset.features[column] for column in order]


def chosen_freely(nested: Nested, stages: int, scorer: Scorer) -> Answer:
    """A fold may choose nothing beyond the known columns. For the whole table, the verdict settles that.

    Where a second stage does not pay, the answer is that of one stage, figures and all.
    """
    known, whole = len(nested.whole.search.known), nested.comparisons[-1]
    size = nested.request.size and nested.request.size + known

    def choose(stages: int, comparison: Comparison, at_least: int = 0) -> Plan:
        sizes = [len(each.columns) for each in comparison.candidates]
        fewest = min(size or at_least, max(sizes))
        return comparison.plan([place for place, own in enumerate(sizes) if own >= fewest], stages, size)

    answers = [Answer(nested, choose(1, whole, known + 1), *nested.held_out(partial(choose, 1)))]
    if stages == 2 and (plan := choose(2, whole, known + 1)).band:
        answers.append(Answer(nested, plan, *nested.held_out(partial(choose, 2))))
    return min(answers, key=lambda each: scorer.summary(each.found.decided, each.found.price)["cost_per_100"])


def for_budgets(nested: Nested, costs: CostsLike) -> dict[Columns, Answer]:
    """The panels that were tried. The latest are kept, since the rule in two stages asks for the same."""
    runner, tried = nested.runner, tables.tried(nested)
    key, latest = (nested.request, as_costs(costs), len(runner.folds.splits)), runner.cache.get("budgets")
    if not latest or latest[0] != key:
        latest = runner.cache.put("budgets", (key, [within_budget(nested, each.spend) for each in tried]))
    place = nested.comparisons[-1].candidates.index
    return {each.columns: Answer(nested, Plan(place(each)), *own) for each, own in zip(tried, latest[1], strict=True)}


def within_budget(nested: Nested, spend: Spend) -> tuple[Predictions, list[set[int]]]:
    """Each fold's own best choice for as much money, charged at the whole of it."""
    found, chosen = nested.held_out(lambda comparison: Plan(comparison.best_within(spend)))
    return found._replace(price=np.full(len(found.price), spend[0])), chosen


def rule_of(answer: Answer) -> Rule:
    dataset, whole = answer.nested.runner.dataset, answer.nested.comparisons[-1]
    stages = [
        Stage(
            tuple(dataset.features[column] for column in each.columns),
            each.model_name,
            _for_use(answer.nested.whole, each),
            whole.calibration(place),
            each.spend[0],
        )
        for each, place in zip(answer.stages, answer.plan.places, strict=True)
    ]
    return Rule(
        classes=dataset.classes,
        case=dataset.case,
        matrix=whole.costs.matrix,
        prevalence=whole.costs.prevalence,
        columns=tuple(_column(dataset, name) for name in answer.names),
        known=dataset.known,
        stages=tuple(stages),
        band=answer.plan.band,
    )


def blanket_rule(alone: Answer, decision: int) -> Rule:
    """Everyone's risk is the prevalence, nudged so that a tie goes to `decision`."""
    rule, trial = rule_of(alone), alone.nested.whole
    nothing = trial.candidate((), "logistic")
    calibration = Calibration(0.0, np.log(rule.prevalence) + 1e-9 * (np.arange(len(rule.classes)) == decision))
    return replace(
        rule, columns=(), known=(), stages=(Stage((), nothing.family, trial.model(nothing), calibration, 0.0),)
    )


def _for_use(trial: Trial, candidate: Candidate) -> Model:
    """The folds choose among cards with exact cuts, so that a column's unit has no say in the choice."""
    model, training = trial.model(candidate), trial.search.training
    if not isinstance(model, Card):
        return model
    return with_round_cuts(model, training.values(candidate.columns), training.membership[:, training.case])


def _column(dataset: Dataset, name: str) -> Column:
    values, levels = dataset.values[dataset.position[name]], dataset.levels.get(name)
    known = values[~np.isnan(values)]
    quantiles = np.quantile(known, QUANTILES, method="midpoint").tolist() if levels is None and len(known) else []
    return Column(name, levels, tuple(quantiles))
