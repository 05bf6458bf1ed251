"""From a study, costs and prices to a panel."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from costfs_core._base.digits import figure
from costfs_core._base.messages import InputError, Notice, Progress, listed, part_of
from costfs_core._base.parallel import one_blas_thread
from costfs_core.costs.model import CostsLike, as_costs
from costfs_core.costs.prices import PricesLike, price_list
from costfs_core.data.dataset import Dataset
from costfs_core.panel import search, tables
from costfs_core.panel.candidates import Candidate, Request
from costfs_core.panel.cohort import own_roles
from costfs_core.panel.comparison import Comparison, Plan
from costfs_core.panel.evidence import beyond_known, evidence
from costfs_core.panel.nested import Nested
from costfs_core.panel.result import Panel
from costfs_core.panel.rule import QUANTILES, Column, Predictions, Rule, Stage
from costfs_core.study import Study
from costfs_core.validation.calibration import Calibration
from costfs_core.validation.figures import Scorer
from costfs_core.validation.models import MODELS
from costfs_core.validation.panels import column_count
from costfs_core.validation.runner import Runner
from costfs_core.validation.training import Columns

MOST_COLUMNS = 50
_CHOSEN_AFTERWARDS = (
    "Each fold found its own columns for this budget, so these figures are the procedure's. Picking the panel with "
    "the lowest cost among those tried makes them slightly optimistic."
)
_NOTABLE = 0.05  # difference in price
_OTHER_PRICE = (
    "The held-out figures are for each fold's own panel. Those cost {} a patient on average, and this one {}."
)
_NAMED = (
    "These figures hold if the columns were named without looking at this table's outcomes. Columns picked from its "
    "ranking will do worse on new patients."
)


class _Answer(NamedTuple):
    """The whole table's plan, and what the folds did when they chose in the same way."""

    nested: Nested
    plan: Plan
    found: Predictions
    chosen: list[set[int]]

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


def build_panel(
    study: Study,
    costs: CostsLike = None,
    *,
    prices: PricesLike = None,
    n_features: int | None = None,
    columns: Sequence[Any] | None = None,
    model: str | None = None,
    stages: int = 1,
    folds: int = 10,
    progress: Progress | None = None,
) -> Panel:
    """Choose the columns that are best together for their price, and the rule that decides from them.

    Parameters
    ----------
    study : Study
        Its known columns are always in, and free. It keeps the fits, so other costs or prices are quick.
    costs : DataFrame or Costs, optional
        Of mistakes. With prices, give both in the same money.
    prices : mapping, optional
        From a column, or a tuple of columns, to a charge that is paid once if any of them is used.
    n_features : int, optional
        How many columns to take beside the known ones, up to 50. By default the data choose, up to 12.
    columns : sequence of str, optional
        The whole panel. One from `frontier` keeps that row's figures.
    model : {"logistic", "trees", "points"}, optional
        Logistic regression with curves, a random forest or a points card. By default, the better of the first two.
    stages : {1, 2}
        With 2 and prices, some tests are ordered only between two risks, where that is clearly cheaper.
    folds : int
        Of the cross-validation, which is repeated on small tables.
    progress : callable, optional
        Called with the share done and the step's name. Raising from it cancels the work.

    Returns
    -------
    Panel
        Every figure in it is held out from the choice of columns, their number, the model and its cuts.

    Examples
    --------
    >>> from costfs_core import make_problem
    >>> table, costs = make_problem("C2i")
    >>> panel = build_panel(Study(table, "class"), costs, n_features=2)
    >>> panel.verdict, panel.suggested[0]
    ('helps', 'A-c2-90')
    """
    runner, dataset = Runner(study, folds), study.dataset
    _check_choices(model, stages, n_features, columns)
    named = None if columns is None else _named(dataset, columns)
    request = Request(
        price_list(prices, dataset.position, (*dataset.known, *dataset.unused)), model, _size(dataset, n_features)
    )
    scorer = Scorer.of(dataset, runner.folds.patients, costs)
    with one_blas_thread():
        nested = Nested(runner, request, costs, part_of(progress, 0, 1 if named is None else 2))
        scorer, notices = scorer.repeated(nested.repeats), _notices(runner)
        others = {each.columns: _for_budget(nested, each) for each in tables.tried(nested)}
        alone, best = others[nested.whole.search.known], _chosen(nested, stages)
        if not dataset.known:
            alone = others[()] = alone._replace(found=alone.found._replace(decided=scorer.blanket))
        answer = best
        if named is not None and named != best.columns:
            if named in others and (stages == 1 or not request.prices or named == alone.columns):
                answer = others[named]
                notices += [Notice(_CHOSEN_AFTERWARDS)] * (answer is not alone)
            else:
                added = tuple(column for column in named if column not in alone.columns)
                own = replace(request, size=len(added), among=added)
                answer = _chosen(Nested(runner, own, costs, part_of(progress, 1, 2)), stages)
                notices.append(Notice(_NAMED, caution=True))
        return _panel(scorer, answer, alone, [*others.values(), best, answer], named is not None, costs, notices)


def _chosen(nested: Nested, stages: int) -> _Answer:
    """A fold may choose nothing beyond the known columns. For the whole table, the verdict settles that."""
    known = len(nested.whole.search.known)
    size = nested.request.size and nested.request.size + known

    def choose(comparison: Comparison, at_least: int = 0) -> Plan:
        sizes = [len(each.columns) for each in comparison.candidates]
        fewest = min(size or at_least, max(sizes))
        return comparison.plan([place for place, own in enumerate(sizes) if own >= fewest], stages, size)

    return _Answer(nested, choose(nested.comparisons[-1], known + 1), *nested.held_out(choose))


def _for_budget(nested: Nested, candidate: Candidate) -> _Answer:
    plan = Plan(nested.comparisons[-1].candidates.index(candidate))
    return _Answer(nested, plan, *tables.for_budget(nested, candidate))


def _panel(
    scorer: Scorer,
    answer: _Answer,
    alone: _Answer,
    tried: list[_Answer],
    named: bool,
    costs: CostsLike,
    notices: list[Notice],
) -> Panel:
    runner, request = answer.nested.runner, answer.nested.request
    dataset = runner.dataset
    beyond = beyond_known(scorer, answer.found, alone.found) if dataset.known else None
    if beyond and beyond.verdict == "no help" and not named and request.size is None:
        answer = alone
    found = evidence(scorer, answer.found, dataset.classes, cross_validated=True)
    if dataset.design.dependent and found.saving.verdict == "helps":
        found = replace(found, saving=replace(found.saving, verdict="unclear"))
    offered = answer if named or found.saving.verdict != "no help" else None
    rule = _rule(offered) if offered else _blanket_rule(alone, scorer.blanket[0])
    found = replace(found, branches=answer.branches)
    if abs(100 * answer.price - found.price_per_100) > _NOTABLE * found.price_per_100 and offered:
        notices.append(Notice(_OTHER_PRICE.format(figure(found.price_per_100 / 100), figure(answer.price))))
    rows = {each.columns: each for each in tried}.values()
    stand_ins = search.Search(
        runner, np.arange(len(dataset.y)), tuple(sorted({*alone.nested.whole.search.pool, *answer.columns}))
    )
    outcome, roles = dataset.made_with
    return Panel(
        verdict=found.saving.verdict,
        cost_per_100=found.cost_per_100,
        rule=rule,
        outcome=replace(outcome, column=dataset.response.column, case=None),
        roles=own_roles(roles, rule),
        evidence=found,
        columns=tables.columns_table(
            answer.nested.whole, stand_ins, [each.columns for each in answer.stages], answer.chosen
        ),
        frontier=tables.frontier_table(
            [
                tables.frontier_row(scorer, each.names, each.stages[-1].model_name, each.price, each.found)
                for each in rows
            ],
            (offered or alone).names,
        ),
        model=answer.stages[-1].model_name,
        known=dataset.known,
        beyond_known=beyond,
        known_cost_per_100=scorer.summary(alone.found.decided)["cost_per_100"] if dataset.known else None,
        priced=bool(request.prices),
        named=named,
        own_prevalence=bool(as_costs(costs).prevalence),
        folds=len(runner.folds.splits),
        repeats=answer.nested.repeats,
        seed=runner.study.parameters.seed,
        notices=tuple(notices),
    )


def _rule(answer: _Answer) -> Rule:
    dataset, whole = answer.nested.runner.dataset, answer.nested.comparisons[-1]
    stages = [
        Stage(
            tuple(dataset.features[column] for column in each.columns),
            each.model_name,
            answer.nested.whole.model(each),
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


def _blanket_rule(alone: _Answer, decision: int) -> Rule:
    """Everyone's risk is the prevalence, nudged so that a tie goes to `decision`."""
    rule, trial = _rule(alone), alone.nested.whole
    nothing = trial.candidate((), "logistic")
    calibration = Calibration(0.0, np.log(rule.prevalence) + 1e-9 * (np.arange(len(rule.classes)) == decision))
    return replace(
        rule, columns=(), known=(), stages=(Stage((), nothing.family, trial.model(nothing), calibration, 0.0),)
    )


def _column(dataset: Dataset, name: str) -> Column:
    values, levels = dataset.values[dataset.position[name]], dataset.levels.get(name)
    known = values[~np.isnan(values)]
    quantiles = np.quantile(known, QUANTILES, method="midpoint").tolist() if levels is None and len(known) else []
    return Column(name, levels, tuple(quantiles))


def _notices(runner: Runner) -> list[Notice]:
    notices, count = runner.notices(search.MOST_ROWS), int(runner.dataset.varies.sum())
    if count > search.MOST_SEARCHED:
        pairs = ", without looking for pairs" if len(runner.dataset.features) > search.MOST_PAIRED else ""
        notices.append(Notice(f"Each fold searched its own best {search.MOST_SEARCHED} of {count:,} columns{pairs}."))
    return notices


def _check_choices(model: str | None, stages: int, n_features: object, columns: object) -> None:
    if model is not None and model not in (models := [name for name, kind in MODELS.items() if kind.gives_risks]):
        raise InputError(f"There is no model “{model}” for a panel. Choose among {listed(models)}.")
    if stages not in (1, 2):
        raise InputError(f"stages is {stages!r}. Give 1 or 2.")
    if n_features is not None and columns is not None:
        raise InputError("Give either n_features or columns, not both.")


def _size(dataset: Dataset, n_features: object) -> int | None:
    if n_features is None:
        return None
    size = column_count(n_features, int((dataset.varies & ~dataset.is_known).sum()))
    if size is None or size > MOST_COLUMNS:
        raise InputError(f"n_features is {n_features!r}. Give a whole number from 1 to {MOST_COLUMNS}.")
    return size


def _named(dataset: Dataset, columns: Sequence[Any]) -> Columns:
    names = [columns] if isinstance(columns, str) else list(map(str, columns))
    if absent := [name for name in names if name not in dataset.position]:
        raise InputError(
            f"The panel names {listed(absent)}, which the study does not use. Check the spelling, or include it."
        )
    if len({*names} - {*dataset.known}) > MOST_COLUMNS:
        raise InputError(f"The panel names {len(names):,} columns. Give at most {MOST_COLUMNS}.")
    return tuple(sorted({dataset.position[name] for name in (*names, *dataset.known)}))
