"""Choose columns on training rows: a measure's top k, k at random, or all."""

from collections.abc import Sequence

import numpy as np

from costfs_core._base.messages import Progress
from costfs_core._base.seeding import stream
from costfs_core.costs.model import CostsLike, as_costs
from costfs_core.measures.registry import MEASURES
from costfs_core.study import Study
from costfs_core.validation.panels import ALL, RANDOM, TopK
from costfs_core.validation.runner import Runner


def top_columns(
    runner: Runner, panels: Sequence[TopK], costs: CostsLike, rows: np.ndarray, fold: int, progress: Progress | None
) -> dict[TopK, np.ndarray]:
    """Random panels are windows on one shuffled ring of columns, so over the folds each is used equally often."""
    dataset, parameters = runner.dataset, runner.study.parameters
    shuffled = stream(parameters.seed, RANDOM).permutation(len(dataset.varies))
    ring = shuffled[dataset.varies[shuffled]]
    turned = np.roll(ring, -(fold * len(ring) // len(runner.folds.splits)))
    orders = {ALL: np.arange(len(shuffled)), RANDOM: np.concatenate([turned, np.flatnonzero(~dataset.varies)])}
    study = None
    for measure in dict.fromkeys(panel.measure for panel in panels if panel.measure not in orders):
        key = runner.key(rows), measure, MEASURES[measure].responds_to_costs(len(dataset.classes)) and as_costs(costs)
        if (order := runner.cache.get(key)) is None:
            study = study or Study.from_dataset(runner.folds.ranked(rows), parameters)
            order = np.array([dataset.position[name] for name in study.best_first(measure, costs, progress=progress)])
        orders[measure] = runner.cache.put(key, order)
    return {panel: np.sort(orders[panel.measure][: panel.size]) for panel in panels}
