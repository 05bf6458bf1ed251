"""Held-out decisions and figures for a measure's top columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from costfs_core._base.messages import InputError, Notice, Progress, listed, part_of
from costfs_core.costs.model import CostsLike, cost_model
from costfs_core.measures.registry import MEASURES, measures_named
from costfs_core.study import Study, require_study
from costfs_core.validation.choosing import rank_together, study_of, top_columns
from costfs_core.validation.figures import Scorer
from costfs_core.validation.folds import Folds
from costfs_core.validation.models import MODELS
from costfs_core.validation.panels import TopK, panel_sizes
from costfs_core.validation.runner import MOST_FITTED_ROWS, Runner
from costfs_core.validation.threads import FOLDS_AT_ONCE, run_folds


@dataclass(frozen=True, eq=False)
class Prediction:
    """What one panel made of one fold's test rows."""

    columns: np.ndarray
    decided: np.ndarray
    risk: np.ndarray  # the case class's probability, or the SVM's margin
    auc: float
    blanks: np.ndarray  # each row's pattern of them


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Every panel's predictions for every row, each made without that row's patient."""

    folds: Folds
    scorer: Scorer
    predictions: list[dict[TopK, Prediction]]  # by fold
    notices: list[Notice]

    def by_fold(self, panel: TopK) -> list[Prediction]:
        return [predictions[panel] for predictions in self.predictions]

    def decided(self, panel: TopK) -> np.ndarray:
        return self._pooled([each.decided for each in self.by_fold(panel)])

    def risk(self, panel: TopK) -> np.ndarray:
        return self._pooled([each.risk for each in self.by_fold(panel)])

    def blanks(self, panel: TopK) -> np.ndarray:
        return self._pooled([each.blanks for each in self.by_fold(panel)])

    def table(self) -> pd.DataFrame:
        """A row per panel. AUC is the mean over folds, whose scores share no scale; the rest is pooled."""
        scorer, rows = self.scorer, []
        for panel in self.predictions[0]:
            decided, aucs = self.decided(panel), pd.Series([each.auc for each in self.by_fold(panel)])
            f1_sd = np.std([scorer.f1(decided, split.test) for split in self.folds.splits], ddof=1)
            row = {"auc": aucs.mean(), "auc_sd": aucs.std(), "f1": scorer.f1(decided), "f1_sd": f1_sd}
            rows.append({"measure": panel.measure, "n_features": panel.size, **row, **scorer.summary(decided)})
        blanket = scorer.summary(scorer.blanket)["cost_per_100"]
        return pd.DataFrame(rows).assign(blanket_cost_per_100=blanket, folds=len(self.folds.splits))

    def _pooled(self, parts: list[np.ndarray]) -> np.ndarray:
        return np.concatenate(parts)[np.argsort(np.concatenate([split.test for split in self.folds.splits]))]


def cross_validate(
    study: Study,
    panels: Sequence[TopK],
    costs: CostsLike,
    folds: int,
    model: str,
    progress: Progress | None,
    *,
    select_before_folds: bool = False,
) -> HeldOut:
    """Choose, fit, calibrate and decide in each fold."""
    if model not in MODELS:
        raise InputError(f"There is no model “{model}”. Choose among {listed(list(MODELS))}.")
    runner, dataset, kind = Runner(study, folds), study.dataset, MODELS[model]
    scorer = Scorer.of(dataset, runner.folds.patients, costs)
    of_fold = lru_cache(FOLDS_AT_ONCE)(lambda fold: study_of(runner, runner.folds.splits[fold].train))
    choose, notices = partial(top_columns, runner, of_fold, panels, costs), runner.notices(MOST_FITTED_ROWS)
    leaked = choose(np.arange(len(dataset.y)), 0, progress) if select_before_folds else None
    if leaked:
        text = "The columns were chosen with the test rows in view, so these figures are too good."
        notices.append(Notice(text, caution=True))
    elif shared := [name for name in MEASURES if MEASURES[name].family.shares_searches and name in dict(panels)]:
        for place, measure in enumerate(shared):
            rank_together(runner, measure, costs, kind, part_of(progress, place, 2 * len(shared)))
        progress = part_of(progress, 1, 2)

    def predict(fold: int, progress: Progress) -> dict[TopK, Prediction]:
        split = runner.folds.splits[fold]
        columns, found = runner.fold(lambda *given: leaked or choose(*given), kind, fold, progress)
        own_costs, predictions = cost_model(costs, dataset.classes, runner.shares(split.train)), {}
        for panel, scores in found.items():
            if kind.gives_risks:
                scores = scores * own_costs.prevalence
                scores /= scores.sum(axis=1, keepdims=True)
            decided = (scores @ own_costs.matrix).argmin(axis=1) if kind.gives_risks else scores.argmax(axis=1)
            risk, auc = scores[:, dataset.case].copy(), scorer.auc(scores, split.test)
            predictions[panel] = Prediction(
                columns[panel], decided, risk, auc, runner.blanks(columns[panel], split.test)
            )
        return predictions

    return HeldOut(runner.folds, scorer, run_folds(predict, len(runner.folds.splits), progress), notices)


def validate(
    study: Study,
    measure: str | Sequence[str],
    costs: CostsLike = None,
    n_features: float | Sequence[float] | None = (1, 2, 5),
    folds: int = 10,
    *,
    model: str = "logistic",
    select_before_folds: bool = False,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Cross-validate the top columns of one or more measures, ranking them again in every training fold.

    Parameters
    ----------
    study : Study
        Its outcome must be classes.
    measure : str or sequence of str
        Keys of `MEASURES`.
    n_features : number, sequence of numbers or None
        Counts, or fractions of the columns. A count beyond the table's takes all. None is 1, 2, 3, 5, 8, 12, 20, 30
        and 50.
    folds : int
        Lowered to the number of patients in the smallest class, if that is fewer.
    model : {"logistic", "trees", "svm"}
        The first two take the decision of least expected cost. "svm" decides by its margin, whatever the costs.
    select_before_folds : bool
        For teaching: ranks once on all rows, which flatters even pure noise.
    costs, progress
        As in `Study.rank`.

    Returns
    -------
    DataFrame
        A row for each `measure` and `n_features`: `auc`, `auc_sd`, `f1`, `f1_sd`, `cost_per_100`, `cost_se`,
        `missed_per_100`, `false_alarms_per_100`, `sensitivity`, `specificity`, `blanket_cost_per_100` and `folds`.
        Notices are in `.attrs["notices"]`. `costfs_core.charts.validation.measures_chart` draws it.

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> study = cf.Study(table, "class")
    >>> [row] = cf.validate(study, "mdl_sampled", costs, n_features=[3], folds=3).itertuples()
    >>> row.cost_per_100 < row.blanket_cost_per_100
    True
    """
    require_study(study, progress)
    sizes = panel_sizes(n_features, len(study.dataset.features))
    panels = [TopK(entry.name, size) for entry in measures_named(measure) for size in sizes]
    held_out = cross_validate(study, panels, costs, folds, model, progress, select_before_folds=select_before_folds)
    table = held_out.table()
    table.attrs["notices"] = [*held_out.notices, *study.unanswered]
    return table
