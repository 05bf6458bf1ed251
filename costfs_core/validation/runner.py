"""Fit and calibrate models without the rows that they then score, and keep what other costs would leave as it is."""

from collections.abc import Callable, Hashable
from hashlib import blake2b
from math import ceil
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from costfs_core._base.messages import Notice, Progress, part_of
from costfs_core._base.parallel import in_parallel
from costfs_core._base.seeding import drawn_by_class, stream
from costfs_core.study import Study
from costfs_core.validation.encoding import encode
from costfs_core.validation.folds import Folds, Split
from costfs_core.validation.models import ModelKind, calibration
from costfs_core.validation.panels import TopK

MOST_FITTED_ROWS = 20_000
_MOST_KEPT_BYTES = 200_000_000  # for each study
_INNER_FOLDS = 3
_ENOUGH_TO_CALIBRATE = 200  # held-out patients of the smallest class
_SAFE_CASES_PER_COLUMN = 10  # with fewer, choosing columns flatters a model enough to spoil its calibration

ByPanel = dict[TopK, np.ndarray]
Chooser = Callable[[np.ndarray, int, Progress | None], ByPanel]  # training rows and fold → each panel's columns


class Cache:
    """Arrays that threads share. The least recently used go first."""

    def __init__(self) -> None:
        self._lock, self._kept = Lock(), LRUCache[Hashable, Any](_MOST_KEPT_BYTES, lambda kept: kept.nbytes + 500)

    def get(self, key: Hashable) -> Any:
        with self._lock:
            return self._kept.get(key)

    def put(self, key: Hashable, value: Any) -> Any:
        with self._lock:
            return self._kept.setdefault(key, value)


_CACHES: WeakKeyDictionary[Study, Cache] = WeakKeyDictionary()  # freed with the study


class Runner:
    """One study's folds."""

    def __init__(self, study: Study, folds: int) -> None:
        self.study, self.dataset, self.folds = study, study.dataset, Folds(study, folds)
        self.cache = _CACHES.setdefault(study, Cache())

    @staticmethod
    def key(*positions: np.ndarray) -> bytes:
        return b"".join(blake2b(each.tobytes(), digest_size=16).digest() for each in positions)

    @property
    def notices(self) -> list[Notice]:
        text = (
            f"Each model learnt from a sample of at most {MOST_FITTED_ROWS:,} training rows. "
            "Columns were ranked on all training patients, and every row was tested."
        )
        sampled = any(len(split.train) > MOST_FITTED_ROWS for split in self.folds.splits)
        return self.folds.notices + [Notice(text)] * sampled

    def shares(self, split: Split) -> np.ndarray:
        return np.bincount(self.dataset.y[split.train]) / len(split.train)

    def fold(self, choose: Chooser, model: ModelKind, fold: int, progress: Progress) -> tuple[ByPanel, ByPanel]:
        """Each panel's columns, and its probabilities or margins for the fold's test rows."""
        split = self.folds.splits[fold]
        smallest = self.study.ranked.class_counts.min() * len(split.train) / len(self.dataset.y)
        inner = self.folds.split(split.train, _INNER_FOLDS)[: ceil(_INNER_FOLDS * _ENOUGH_TO_CALIBRATE / smallest)]
        splits = [split, *inner] if model.gives_risks else [split]
        chosen_on = splits if smallest < _SAFE_CASES_PER_COLUMN * len(self.dataset.features) else [split]
        steps = (part_of(progress, step, len(chosen_on + splits)) for step in range(len(chosen_on + splits)))
        columns = [choose(each.train, fold, next(steps)) for each in chosen_on] * (len(splits) // len(chosen_on))

        # Models know nothing of costs, so only a panel whose columns have changed needs new ones.
        keys = {panel: (model, self.key(split.test, *(each[panel] for each in columns))) for panel in columns[0]}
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
        evidence = np.concatenate([scores[0][:0], *scores[1:]])
        return calibration(evidence, self.dataset.y[unseen], self.shares(splits[0]))(scores[0])

    def _scores(
        self, split: Split, model: ModelKind, panels: list[np.ndarray], progress: Progress | None
    ) -> list[np.ndarray]:
        """Each panel's scores for the test rows."""
        y = self.dataset.y[train := self._sampled(split.train, model)]
        inputs = encode(self.folds, Split(train, split.test), np.unique(np.concatenate(panels)))
        inputs = inputs.in_bins(y) if model.takes_bins else inputs

        def fit(features: np.ndarray) -> np.ndarray:
            train, test = inputs.of(features)
            return model.fit(train, y, self.study.parameters.seed).evidence(test)

        return list(in_parallel(fit, panels, progress))

    def _sampled(self, rows: np.ndarray, model: ModelKind) -> np.ndarray:
        """Common classes give up rows first. Evidence does not depend on class shares, but the SVM's decisions do."""
        if len(rows) <= MOST_FITTED_ROWS:
            return rows
        y, random = self.dataset.y[rows], stream(self.study.parameters.seed, "fitted rows")
        counts = np.bincount(y)
        quota = MOST_FITTED_ROWS // len(counts) if model.gives_risks else np.ceil(counts * MOST_FITTED_ROWS / len(rows))
        return np.sort(rows[drawn_by_class(y, np.minimum(counts, quota).astype(int), random)])
