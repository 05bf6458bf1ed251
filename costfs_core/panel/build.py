"""From a study, costs and prices to a panel."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from costfs_core._base.digits import figure
from costfs_core._base.labels import as_names
from costfs_core._base.messages import InputError, Notice, Progress, listed, listed_with, part_of
from costfs_core._base.parallel import one_blas_thread
from costfs_core.costs.model import CostsLike, as_costs
from costfs_core.costs.prices import PricesLike, price_list
from costfs_core.data.dataset import Dataset
from costfs_core.panel import search, tables
from costfs_core.panel.answer import Answer, blanket_rule, chosen_freely, for_budgets, rule_of, within_budget
from costfs_core.panel.candidates import Request
from costfs_core.panel.evidence import Saving, against_blanket, beyond_known, evidence
from costfs_core.panel.inputs import own_roles
from costfs_core.panel.nested import Nested
from costfs_core.panel.result import Panel
from costfs_core.study import Study, require_study
from costfs_core.validation.explained import site_cautions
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
_FROM_BLANKS = (
    "Which patients were measured goes with the outcome. The saving may come from that alone, and not from their "
    "results, so the verdict does not count it."
)
_EXPLAINED = (
    "{} passed over, as explained by “{site}”. Such a column may only stand in for “{site}”, and fail on patients from "
    "elsewhere or another time. Name a panel of your own to try one."
)
_NAMED = "If these columns were picked with this table's ranking in view, their figures are slightly optimistic."
_TOO_GOOD = (
    "These columns did clearly better than those that any fold could find, as columns picked from this table's ranking "
    "do by luck. So the figures are those of the folds' own columns. Only if yours were named beforehand does their "
    "own held-out cost of {} per 100 hold. A second cohort can tell."
)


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
        The whole panel. One from `frontier` keeps that row's figures, and none gets clearly better ones than the
        folds earned with columns of their own choice.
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
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> panel = cf.build_panel(cf.Study(table, "class"), costs, n_features=2, folds=3)
    >>> panel.verdict, sorted(panel.suggested)
    ('helps', ['A-c1-90', 'A-c2-90'])
    """
    require_study(study, progress)
    runner, dataset = Runner(study, folds), study.dataset
    _check_choices(model, stages, n_features, columns)
    named = None if columns is None else _named(dataset, columns)
    request = Request(
        price_list(prices, dataset.position, (*dataset.known, *dataset.unused)), model, _size(dataset, n_features)
    )
    scorer = Scorer.of(dataset, runner.folds.patients, costs)
    with one_blas_thread():
        nested = Nested(runner, request, costs, part_of(progress, 0, 1 if named is None else 2))
        scorer, notices = scorer.repeated(nested.repeats), _notices(nested.whole.search, named or ())
        others = for_budgets(nested, costs)
        alone, best = others[nested.whole.search.known], chosen_freely(nested, stages, scorer)
        if not dataset.known:
            alone = others[()] = alone._replace(found=alone.found._replace(decided=scorer.blanket))
        adds = not dataset.known or beyond_known(scorer, best.found, alone.found).verdict != "no help"
        answer = best if adds or request.size is not None else alone
        # A best try that is not offered keeps its budget's figures, since the folds may have chosen nothing at all.
        if answer is best and against_blanket(scorer, best.found, cross_validated=True).verdict != "no help":
            others[best.columns] = best
        if named is not None:
            needs_stages = stages == 2 and request.prices and named != alone.columns and others.get(named) is not best
            if named in others and not needs_stages:
                answer = others[named]
                if answer is not alone and answer is not best:
                    notices.append(Notice(_CHOSEN_AFTERWARDS))
            else:
                answer, notice = _own_panel(nested, scorer, named, stages, costs, part_of(progress, 1, 2))
                others[named] = answer
                notices.append(notice)
        beyond = beyond_known(scorer, (best if named is None else answer).found, alone.found) if dataset.known else None
        panel = _panel(scorer, answer, alone, list(others.values()), beyond, named is not None, costs, notices)
    tests = [name for name in panel.suggested if name not in dataset.known]
    cautions = site_cautions(study, tests, None, costs, progress and (lambda _, step: progress(1, step)))
    return replace(panel, notices=(*panel.notices, *cautions, *study.unanswered))


def _own_panel(
    nested: Nested, scorer: Scorer, named: Columns, stages: int, costs: CostsLike, progress: Progress | None
) -> tuple[Answer, Notice]:
    """Columns that clearly beat every fold's own search may owe it to a look at the ranking, which saw all outcomes."""
    runner, request = nested.runner, nested.request
    added = tuple(column for column in named if column not in nested.whole.search.known)
    own = Nested(runner, replace(request, size=len(added), among=added), costs, part_of(progress, 0, 2))
    answer = chosen_freely(own, stages, scorer)
    if len(added) > request.most:
        nested = Nested(runner, replace(request, size=len(added)), costs, part_of(progress, 1, 2))
    earned = within_budget(nested, answer.stages[-1].spend)[0]._replace(price=answer.found.price)
    cost, fair = (scorer.summary(each.decided, each.price)["cost_per_100"] for each in (answer.found, earned))
    if fair - cost > scorer.standard_error(answer.found.decided, earned.decided):
        return answer._replace(found=earned), Notice(_TOO_GOOD.format(figure(cost)), caution=True)
    return answer, Notice(_NAMED)


def _panel(
    scorer: Scorer,
    answer: Answer,
    alone: Answer,
    tried: list[Answer],
    beyond: Saving | None,
    named: bool,
    costs: CostsLike,
    notices: list[Notice],
) -> Panel:
    runner, request = answer.nested.runner, answer.nested.request
    dataset = runner.dataset
    found = evidence(scorer, answer.found, dataset.classes, cross_validated=True)
    if dataset.design.dependent:
        found, beyond = replace(found, saving=_unproven(found.saving)), beyond and _unproven(beyond)
    if found.saving.low > 0 and found.saving.verdict != "helps" and answer.found.blanks.any():
        notices += [Notice(_FROM_BLANKS, caution=True)] * (not dataset.design.dependent)
    offered = answer if named or found.saving.verdict != "no help" else None
    rule = rule_of(offered) if offered else blanket_rule(alone, scorer.blanket[0])
    found = replace(found, branches=answer.branches)
    if abs(100 * answer.price - found.price_per_100) > _NOTABLE * found.price_per_100 and offered:
        notices.append(Notice(_OTHER_PRICE.format(figure(found.price_per_100 / 100), figure(answer.price))))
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
                for each in tried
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


def _unproven(saving: Saving) -> Saving:
    """Dependent rows fall on both sides of a fold, so no saving on them is clear."""
    return replace(saving, verdict="unclear") if saving.verdict == "helps" else saving


def _notices(whole: search.Search, named: Columns) -> list[Notice]:
    runner = whole.runner
    notices, count = runner.notices(search.MOST_ROWS), int(runner.dataset.varies.sum())
    if count > search.MOST_SEARCHED:
        pairs = ", without looking for pairs" if len(runner.dataset.features) > search.MOST_PAIRED else ""
        notices.append(Notice(f"Each fold searched its own best {search.MOST_SEARCHED} of {count:,} columns{pairs}."))
    passed_over = {column: site for column, site in whole.explained.items() if column not in named}
    for site in sorted({*passed_over.values()}):
        names = [runner.dataset.features[column] for column, own in passed_over.items() if own == site]
        notices.append(Notice(_EXPLAINED.format(listed_with(names, "was", "were", 8), site=site)))
    return notices


def _check_choices(model: str | None, stages: int, n_features: object, columns: object) -> None:
    models = [name for name, kind in MODELS.items() if kind.gives_risks]
    if model is not None and model not in models:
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
    names = as_names(columns)
    if absent := [name for name in names if name not in dataset.position]:
        raise InputError(
            f"The panel names {listed(absent)}, which the study does not use. Check the spelling, or include it."
        )
    if len({*names} - {*dataset.known}) > MOST_COLUMNS:
        raise InputError(f"The panel names {len(names):,} columns. Give at most {MOST_COLUMNS}.")
    return tuple(sorted({dataset.position[name] for name in (*names, *dataset.known)}))
