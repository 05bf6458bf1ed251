"""Cross-validation itself: rank, encode, fit, calibrate and decide without the rows that are then judged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from math import ceil
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from costfs_core._base.messages import InputError, Notice, Progress, listed, part_of
from costfs_core._base.parallel import in_parallel
from costfs_core._base.seeding import drawn_by_class, stream
from costfs_core.costs.model import CostModel, CostsLike, as_costs, cost_model
from costfs_core.measures.registry import MEASURES, measures_named
from costfs_core.study import Study
from costfs_core.validation import models
from costfs_core.validation.encoding import encode
from costfs_core.validation.figures import Judge
from costfs_core.validation.folds import Folds, Split
from costfs_core.validation.panels import ALL, MODELS, RANDOM, Panel, panel_sizes
from costfs_core.validation.threads import run_folds

MOST_FITTED_ROWS = 20_000
_INNER_FOLDS = 3
_ENOUGH_TO_CALIBRATE = 200  # held-out patients of the smallest class
_SAFE_CASES_PER_COLUMN = 10  # with fewer, choosing columns flatters a model enough to spoil its calibration

Orders = dict[str, np.ndarray]  # for each measure, feature positions, best first


@dataclass(frozen=True, eq=False)
class Prediction:
    """What one panel made of one fold's test rows."""

    columns: np.ndarray
    decided: np.ndarray
    risk: np.ndarray  # the case class's probability, or the SVM's margin
    auc: float


@dataclass(frozen=True, eq=False)
class _Kept:
    """What other costs would leave as it is. Keys are digests of the rows and columns that went in."""

    orders: dict[bytes, Orders] = field(default_factory=dict)  # of the measures that ignore costs
    chances: dict[tuple[str, int], dict[bytes, np.ndarray]] = field(default_factory=dict)  # a model's latest, by fold


_KEPT: WeakKeyDictionary[Study, _Kept] = WeakKeyDictionary()  # freed with the study


def _digest(*positions: np.ndarray) -> bytes:
    return b"".join(blake2b(each.tobytes(), digest_size=16).digest() for each in positions)


class HeldOut:
    """Every panel's predictions for every row, each made without that row's patient."""

    def __init__(
        self,
        study: Study,
        panels: Sequence[Panel],
        costs: CostsLike,
        folds: int,
        model: str,
        progress: Progress | None,
        *,
        select_before_folds: bool = False,
    ) -> None:
        if model not in MODELS:
            raise InputError(f"There is no model “{model}”. Choose among {listed(list(MODELS))}.")
        self.dataset = dataset = study.dataset
        self.parameters, self.panels, self.costs, self.model = study.parameters, panels, as_costs(costs), model
        self.folds = Folds(study, folds)
        self.judge = Judge(
            dataset.y, self.folds.patients, dataset.case, cost_model(costs, dataset.classes, dataset.shares)
        )
        self._measures = list(dict.fromkeys(panel.measure for panel in panels if panel.measure not in (RANDOM, ALL)))
        self._leaked = self._orders(study, self._measures, progress) if select_before_folds else None
        self._kept = _KEPT.setdefault(study, _Kept())
        self._predictions = run_folds(self._fold, len(self.folds.splits), progress)

    @property
    def notices(self) -> list[Notice]:
        notices = self.folds.notices
        if any(len(split.train) > MOST_FITTED_ROWS for split in self.folds.splits):
            text = (
                f"Each model learnt from a sample of at most {MOST_FITTED_ROWS:,} training rows. "
                "Columns were ranked on all training patients, and every row was tested."
            )
            notices.append(Notice(text))
        if self._leaked:
            text = "The columns were chosen with the test rows in view, so these figures are too good."
            notices.append(Notice(text, caution=True))
        return notices

    def by_fold(self, panel: Panel) -> list[Prediction]:
        return [predictions[panel] for predictions in self._predictions]

    def decided(self, panel: Panel) -> np.ndarray:
        return self._pooled([each.decided for each in self.by_fold(panel)])

    def risk(self, panel: Panel) -> np.ndarray:
        return self._pooled([each.risk for each in self.by_fold(panel)])

    def blanket(self) -> np.ndarray:
        """The cheapest decision for everyone, chosen on all rows.

        Each training fold would choose the same, except near a tie. There a fold leans away from its test rows and
        always does worse (67 per 100 on two classes of 15), which would flatter every panel.
        """
        return np.full(len(self.dataset.y), self.judge.costs.blanket_costs.argmin())

    def table(self) -> pd.DataFrame:
        """A row per panel. AUC is the mean over folds, whose scores share no scale; the rest is pooled."""
        judge, rows = self.judge, []
        for panel in self.panels:
            decided, aucs = self.decided(panel), [each.auc for each in self.by_fold(panel)]
            rows.append(
                {
                    "measure": panel.measure,
                    "n_features": panel.size,
                    "auc": np.mean(aucs),
                    "auc_sd": np.std(aucs, ddof=1),
                    "f1": judge.f1(decided),
                    "f1_sd": np.std([judge.f1(decided, split.test) for split in self.folds.splits], ddof=1),
                    **judge.summary(decided),
                }
            )
        blanket = judge.summary(self.blanket())["cost_per_100"]
        return pd.DataFrame(rows).assign(blanket_cost_per_100=blanket, folds=len(self.folds.splits))

    def _pooled(self, parts: list[np.ndarray]) -> np.ndarray:
        pooled = np.empty(len(self.dataset.y), dtype=parts[0].dtype)
        for split, part in zip(self.folds.splits, parts, strict=True):
            pooled[split.test] = part
        return pooled

    def _fold(self, fold: int, progress: Progress) -> dict[Panel, Prediction]:
        split = self.folds.splits[fold]
        inner, rank_again = ([], False) if self.model == "svm" else self._calibration_plan(split)
        splits = [split, *inner]
        ranked_on = splits if rank_again else [split]
        count = len(ranked_on) + len(splits)
        steps = (part_of(progress, step, count) for step in range(count))
        columns = [self._columns(self._ranked_without_test(each, next(steps)), fold) for each in ranked_on]
        columns *= len(splits) // len(ranked_on)

        # Models know nothing of costs, so only a panel whose columns have changed needs new ones.
        keys = {panel: _digest(split.test, *(each[panel] for each in columns)) for panel in self.panels}
        chances = dict(self._kept.chances.get((self.model, fold), {}))
        if new := list({key: panel for panel, key in keys.items() if key not in chances}.values()):
            scores = [
                self._scores(each, {panel: own[panel] for panel in new}, next(steps))
                for each, own in zip(splits, columns, strict=True)
            ]
            found = in_parallel(lambda panel: self._chances(splits, [each[panel] for each in scores]), new)
            chances |= {keys[panel]: each for panel, each in zip(new, found, strict=True)}
        self._kept.chances[self.model, fold] = {key: chances[key] for key in keys.values()}

        costs = cost_model(self.costs, self.dataset.classes, self._shares(split))
        return {panel: self._prediction(columns[0][panel], chances[keys[panel]], costs, split) for panel in self.panels}

    def _chances(self, splits: list[Split], scores: list[np.ndarray]) -> np.ndarray:
        """The first split's probabilities, calibrated on the others; or the SVM's margins."""
        if self.model == "svm":
            return scores[0]
        unseen = np.concatenate([splits[0].test[:0], *(each.test for each in splits[1:])])
        evidence = np.concatenate([scores[0][:0], *scores[1:]])
        return models.calibration(evidence, self.dataset.y[unseen], self._shares(splits[0]))(scores[0])

    def _prediction(self, columns: np.ndarray, chances: np.ndarray, costs: CostModel, split: Split) -> Prediction:
        if self.model == "svm":
            decided = chances.argmax(axis=1)
        else:
            chances = chances * costs.practice_weights
            chances /= chances.sum(axis=1, keepdims=True)
            decided = (chances @ costs.matrix).argmin(axis=1)
        return Prediction(columns, decided, chances[:, self.dataset.case].copy(), self.judge.auc(chances, split.test))

    def _shares(self, split: Split) -> np.ndarray:
        return np.bincount(self.dataset.y[split.train]) / len(split.train)

    def _calibration_plan(self, split: Split) -> tuple[list[Split], bool]:
        """The splits of a training fold that calibrate its models, and whether each needs a ranking of its own."""
        smallest = self.folds.study.ranked.class_counts.min() * len(split.train) / len(self.dataset.y)
        inner = self.folds.split(split.train, _INNER_FOLDS)[: ceil(_INNER_FOLDS * _ENOUGH_TO_CALIBRATE / smallest)]
        return inner, bool(smallest < _SAFE_CASES_PER_COLUMN * len(self.dataset.features))

    def _ranked_without_test(self, split: Split, progress: Progress | None) -> Orders:
        if self._leaked:
            return self._leaked
        kept = self._kept.orders.setdefault(_digest(split.train), {})
        orders = {measure: kept[measure] for measure in self._measures if measure in kept}
        if unranked := [measure for measure in self._measures if measure not in orders]:
            orders |= self._orders(
                Study.from_dataset(self.folds.ranked(split.train), self.parameters), unranked, progress
            )
        classes = len(self.dataset.classes)
        kept |= {measure: each for measure, each in orders.items() if not MEASURES[measure].responds_to_costs(classes)}
        return orders

    def _orders(self, study: Study, measures: list[str], progress: Progress | None) -> Orders:
        position = self.dataset.position
        return {
            measure: np.array([position[name] for name in study.best_first(measure, self.costs, progress=progress)])
            for measure in measures
        }

    def _columns(self, orders: Orders, fold: int) -> dict[Panel, np.ndarray]:
        """Random panels are windows on one shuffled ring of columns, so over the folds each is used equally often."""
        varies = self.dataset.varies
        shuffled = stream(self.parameters.seed, RANDOM).permutation(len(varies))
        ring = shuffled[varies[shuffled]]
        turned = np.roll(ring, -(fold * len(ring) // len(self.folds.splits)))
        orders = {**orders, ALL: np.arange(len(varies)), RANDOM: np.concatenate([turned, np.flatnonzero(~varies)])}
        return {panel: np.sort(orders[panel.measure][: panel.size]) for panel in self.panels}

    def _scores(
        self, split: Split, columns: dict[Panel, np.ndarray], progress: Progress | None
    ) -> dict[Panel, np.ndarray]:
        """Each panel's scores for the test rows. Panels with the same columns share one model."""
        fitted = Split(self._sampled(split.train), split.test)
        inputs = encode(self.folds, fitted, np.unique(np.concatenate(list(columns.values()))))
        inputs = inputs.in_bins(self.dataset.y[fitted.train]) if self.model == "trees" else inputs
        distinct = {each.tobytes(): each for each in columns.values()}

        def fit(features: np.ndarray) -> np.ndarray:
            train, test = inputs.of(features)
            return models.scores(self.model, train, self.dataset.y[fitted.train], test, self.parameters.seed)

        scores = dict(zip(distinct, in_parallel(fit, list(distinct.values()), progress), strict=True))
        return {panel: scores[each.tobytes()] for panel, each in columns.items()}

    def _sampled(self, rows: np.ndarray) -> np.ndarray:
        """Common classes give up rows first. Evidence does not depend on class shares, but the SVM's decisions do."""
        if len(rows) <= MOST_FITTED_ROWS:
            return rows
        y, random = self.dataset.y[rows], stream(self.parameters.seed, "fitted rows")
        counts = np.bincount(y)
        quota = (
            np.ceil(counts * MOST_FITTED_ROWS / len(rows)) if self.model == "svm" else MOST_FITTED_ROWS // len(counts)
        )
        return np.sort(rows[drawn_by_class(y, np.minimum(counts, quota).astype(int), random)])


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
    """Cross-validate a measure's top columns: a row per measure and number of columns.

    `n_features` holds counts or fractions; None takes a ladder from 1 to 50. With `model` "logistic" or "trees",
    each row gets the decision of least expected cost; "svm" decides by its margin and ignores costs.
    `select_before_folds` commits the classic error on purpose, for teaching. Notices are in `.attrs["notices"]`.

    >>> from costfs_core import Study, make_problem
    >>> table, costs = make_problem("C2i")
    >>> [row] = validate(Study(table, "class"), "mdl_sampled", costs, n_features=[3]).itertuples()
    >>> row.cost_per_100 < row.blanket_cost_per_100
    True
    """
    sizes = panel_sizes(n_features, len(study.dataset.features))
    panels = [Panel(entry.name, size) for entry in measures_named(measure) for size in sizes]
    held_out = HeldOut(study, panels, costs, folds, model, progress, select_before_folds=select_before_folds)
    table = held_out.table()
    table.attrs["notices"] = [notice.text for notice in held_out.notices]
    return table
