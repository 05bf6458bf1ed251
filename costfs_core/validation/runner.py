"""Fit and calibrate models without the rows that they then score, and keep what other costs would leave as it is."""

from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from math import ceil
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from costfs_core._base.messages import Notice, Progress, part_of
from costfs_core._base.parallel import in_parallel
from costfs_core._base.seeding import drawn_by_class, stream
from costfs_core.measures.row_sample import even_sizes
from costfs_core.study import Study
from costfs_core.validation.blanks import blank_by_outcome, blank_patterns
from costfs_core.validation.calibration import calibrate
from costfs_core.validation.folds import INNER_FOLDS, Folds, Split
from costfs_core.validation.models import Model, ModelKind
from costfs_core.validation.panels import TopK
from costfs_core.validation.training import Columns, Training

MOST_FITTED_ROWS = 20_000
_MOST_KEPT_BYTES = 200_000_000  # for each study
_ENOUGH_TO_CALIBRATE = 200  # held-out patients of the smallest class
_SAFE_CASES_PER_COLUMN = 10  # with fewer, choosing columns flatters a model enough to spoil its calibration

Result = TypeVar("Result")
ByPanel = dict[TopK, np.ndarray]
Chooser = Callable[[np.ndarray, int, Progress | None], ByPanel]  # training rows and fold → each panel's columns


def _bytes_in(kept: object) -> int:
    """Roughly, for arrays and for the containers that hold them."""
    kept = list(kept.values()) if isinstance(kept, dict) else kept
    return sum(map(_bytes_in, kept), 60) if isinstance(kept, tuple | list) else getattr(kept, "nbytes", 0) + 100


class Cache:
    """Results that threads share. The least recently used go first."""

    def __init__(self) -> None:
        self._lock, self._kept = Lock(), LRUCache[Hashable, Any](_MOST_KEPT_BYTES, _bytes_in)

    def get(self, key: Hashable) -> Any:
        with self._lock:
            return self._kept.get(key)

    def put(self, key: Hashable, value: Any) -> Any:
        with self._lock, suppress(ValueError):  # too large to keep
            self._kept[key] = value
        return value

    def __call__(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        return self.put(key, compute()) if (found := self.get(key)) is None else found


_CACHES: WeakKeyDictionary[Study, Cache] = WeakKeyDictionary()  # freed with the study


class Runner:
    """One study's folds."""

    def __init__(self, study: Study, folds: int) -> None:
        study.dataset.response.require_classes("a panel")
        self.study, self.dataset, self.folds = study, study.dataset, Folds(study, folds)
        self.cache = _CACHES.setdefault(study, Cache())
        self.censoring = self.dataset.response.censoring_weights

    @staticmethod
    def key(*positions: np.ndarray) -> bytes:
        return b"".join(blake2b(each.tobytes(), digest_size=16).digest() for each in positions)

    def notices(self, most: int) -> list[Notice]:
        text = f"Each model learnt from a sample of at most {most:,} training rows. Every row was tested."
        is_sampled = any(len(split.train) > most for split in self.folds.splits)
        return [*self.folds.notices, Notice(text)] if is_sampled else self.folds.notices

    def shares(self, rows: np.ndarray) -> np.ndarray:
        """Of the classes among these rows."""
        counts = self.dataset.response.take(rows).membership.sum(axis=0) + 1e-9
        return counts / counts.sum()

    def sampled(self, rows: np.ndarray, most: int, *, in_proportion: bool = False) -> np.ndarray:
        """Common classes give up rows first, since evidence does not depend on class shares."""
        if len(rows) <= most:
            return rows
        y, random = self.dataset.y[rows], stream(self.study.parameters.seed, "fitted rows")
        counts = np.bincount(y)
        sizes = np.ceil(counts * most / len(rows)).astype(int) if in_proportion else even_sizes(counts, most)
        return np.sort(rows[drawn_by_class(y, sizes, random)])

    def training(self, rows: np.ndarray) -> Training:
        return Training(self.dataset, rows, self.folds.patients, self.study.parameters.seed)

    def evidence(self, model: Model, columns: Columns, rows: np.ndarray) -> np.ndarray:
        return model.evidence(self.dataset.values[np.array(columns, dtype=int)[:, None], rows])

    def blanks(self, columns: Iterable[int], rows: np.ndarray) -> np.ndarray:
        """Each row's pattern of blanks, in those of the columns where blanks go with the outcome."""
        values, y = self.dataset.values, self.dataset.y
        tied = [each for each in columns if self.cache(("blanks", each), partial(blank_by_outcome, values[each], y))]
        return blank_patterns(values, tied, rows)

    def splits(self, model: ModelKind, fold: int) -> tuple[list[Split], list[Split]]:
        """A fold's split and the inner ones that calibrate it; and those of them on which columns are chosen."""
        split = self.folds.splits[fold]
        smallest = self.dataset.class_patients.min() * len(split.train) / len(self.dataset.y)
        inner = self.cache(("inner", self.key(split.test)), partial(self.folds.split, split.train, INNER_FOLDS))
        splits = (
            [split, *inner[: ceil(INNER_FOLDS * _ENOUGH_TO_CALIBRATE / smallest)]] if model.gives_risks else [split]
        )
        return splits, splits if smallest < _SAFE_CASES_PER_COLUMN * len(self.dataset.features) else [split]

    def fold(self, choose: Chooser, model: ModelKind, fold: int, progress: Progress) -> tuple[ByPanel, ByPanel]:
        """Each panel's columns, and for the fold's test rows its margins, or its risks if classes were equal."""
        splits, chosen_on = self.splits(model, fold)
        steps = (part_of(progress, step, len(chosen_on + splits)) for step in range(len(chosen_on + splits)))
        columns = [choose(each.train, fold, next(steps)) for each in chosen_on]
        if len(chosen_on) == 1:  # the inner splits take the fold's own columns
            columns *= len(splits)

        # Models know nothing of costs, so only a panel whose columns have changed needs new ones.
        keys = {panel: (model, self.key(splits[0].test, *(each[panel] for each in columns))) for panel in columns[0]}
        found = {key: self.cache.get(key) for key in keys.values()}
        if new := list({key: panel for panel, key in keys.items() if found[key] is None}.values()):
            scores = [
                self._scores(each, model, [own[panel] for panel in new], next(steps))
                for each, own in zip(splits, columns, strict=True)
            ]
            by_panel = list(zip(*scores, strict=True))
            results = in_parallel(lambda own: self._calibrated(splits, own) if model.gives_risks else own[0], by_panel)
            found |= {keys[panel]: self.cache.put(keys[panel], each) for panel, each in zip(new, results, strict=True)}
        return columns[0], {panel: found[key] for panel, key in keys.items()}

    def _calibrated(self, splits: list[Split], scores: tuple[np.ndarray, ...]) -> np.ndarray:
        """The first split's probabilities, calibrated on the others."""
        unseen = np.concatenate([splits[0].test[:0], *(each.test for each in splits[1:])])
        evidence = np.concatenate([scores[0][:0], *scores[1:]]).T.copy()
        [calibration] = calibrate(evidence[None], self.dataset.y[unseen], self.censoring[unseen])
        return calibration.probabilities(scores[0])

    def _scores(
        self, split: Split, model: ModelKind, panels: list[np.ndarray], progress: Progress | None
    ) -> list[np.ndarray]:
        """Each panel's scores for the test rows."""
        training = self.training(self.sampled(split.train, MOST_FITTED_ROWS, in_proportion=not model.gives_risks))

        def score(columns: Columns) -> np.ndarray:
            return self.evidence(model.fit(training, columns), columns, split.test)

        used = np.unique(np.concatenate(panels))
        shared = model.trials and model.trials(
            training, tuple(used.tolist()), self.dataset.values[used[:, None], split.test]
        )
        return list(in_parallel(shared or score, [tuple(each.tolist()) for each in panels], progress))
