"""Choose columns on training rows: a measure's top k, k at random, or all."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from costfs_core._base.messages import Progress
from costfs_core._base.seeding import stream
from costfs_core.costs.model import CostsLike, as_costs
from costfs_core.measures.order import partners_together
from costfs_core.measures.registry import MEASURES
from costfs_core.study import Study
from costfs_core.validation.models import ModelKind
from costfs_core.validation.panels import ALL, RANDOM, TopK
from costfs_core.validation.runner import Runner


def top_columns(
    runner: Runner,
    of_fold: Callable[[int], Study],
    panels: Sequence[TopK],
    costs: CostsLike,
    rows: np.ndarray,
    fold: int,
    progress: Progress | None,
) -> dict[TopK, np.ndarray]:
    """Random panels are windows on one shuffled ring of columns, so over the folds each is used equally often.

    `of_fold` gives the study of a fold's training rows. Its inner splits follow it, and so seek no pairs anew.
    """
    dataset, parameters = runner.dataset, runner.study.parameters
    shuffled = stream(parameters.seed, RANDOM).permutation(len(dataset.varies))
    ring = shuffled[dataset.varies[shuffled]]
    turned = np.roll(ring, -(fold * len(ring) // len(runner.folds.splits)))
    orders = {ALL: np.arange(len(shuffled)), RANDOM: np.concatenate([turned, np.flatnonzero(~dataset.varies)])}
    study, train = None, runner.folds.splits[fold].train
    for measure in dict.fromkeys(panel.measure for panel in panels if panel.measure not in orders):
        key = _key(runner, rows, measure, costs)
        if (order := runner.cache.get(key)) is None:
            study = study or (of_fold(fold) if rows is train else study_of(runner, rows))
            if len(rows) < len(train):
                study.follow(of_fold(fold), measure, progress)
            order = np.array([dataset.position[name] for name in study.best_first(measure, costs, progress=progress)])
        orders[measure] = runner.cache.put(key, order)
    return {panel: np.sort(orders[panel.measure][: panel.size]) for panel in panels}


def study_of(runner: Runner, rows: np.ndarray) -> Study:
    return Study.from_dataset(runner.folds.ranked(rows), runner.study.parameters)


def rank_together(runner: Runner, measure: str, costs: CostsLike, model: ModelKind, progress: Progress | None) -> None:
    """Leave for `top_columns` the order in every training set, by a measure that shares its searches among them."""
    splits = (each for fold in range(len(runner.folds.splits)) for each in runner.splits(model, fold)[1])
    training = {_key(runner, each.train, measure, costs): each.train for each in splits}
    new = {key: rows for key, rows in training.items() if runner.cache.get(key) is None}
    samples = [np.flatnonzero(np.isin(runner.study.ranked.rows, runner.dataset.rows[rows])) for rows in new.values()]
    for key, scores in zip(
        new, runner.study.sample_scores(samples, measure, follow=False, progress=progress), strict=True
    ):
        runner.cache.put(key, np.array(partners_together(scores)))


def _key(runner: Runner, rows: np.ndarray, measure: str, costs: CostsLike) -> Hashable:
    return (
        runner.key(rows),
        measure,
        MEASURES[measure].responds_to_costs(len(runner.dataset.classes)) and as_costs(costs),
    )
