"""Stratified folds that keep each patient's visits together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from costfs_core._base.messages import InputError, Notice, listed
from costfs_core._base.seeding import stream
from costfs_core.data.dataset import Dataset
from costfs_core.study import Study


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in the study's dataset, ascending."""

    train: np.ndarray
    test: np.ndarray


class Folds:
    """A study's rows in folds. The draw starts from the canonical order, so the file's order never matters."""

    def __init__(self, study: Study, wanted: int) -> None:
        self.study, self.dataset, self.wanted = study, study.dataset, wanted
        if not isinstance(wanted, int | np.integer) or wanted < 2:
            raise InputError(f"folds is {wanted!r}. Give a whole number of at least 2.")
        counts = study.ranked.class_counts
        if lone := [name for name, count in zip(self.dataset.classes, counts, strict=True) if count < 2]:
            raise InputError(
                f"There is only one patient in {listed(lone)}, and a check needs one to learn from and one to "
                "test on. Merge such a class with another, or drop it."
            )
        self.splits = self.split(np.arange(len(self.dataset.y)), min(self.wanted, int(counts.min())))

    @cached_property
    def patients(self) -> np.ndarray:
        """Each row's patient, numbered from 0."""
        if self.dataset.patients is None:
            return np.arange(len(self.dataset.y))
        return np.unique(self.dataset.patients, return_inverse=True)[1]

    @cached_property
    def _is_ranked(self) -> np.ndarray:
        return np.isin(self.dataset.rows, self.study.ranked.rows)

    @property
    def notices(self) -> list[Notice]:
        notices = []
        if len(self.splits) < self.wanted:
            smallest = self.dataset.classes[self.study.ranked.class_counts.argmin()]
            text = (
                f"“{smallest}” has only {len(self.splits)} patients, so there are {len(self.splits)} folds in place "
                f"of {self.wanted}. Figures for so small a class are rough."
            )
            notices.append(Notice(text, caution=True))
        if len(self.study.ranked.y) < len(self.dataset.y):
            notices.append(
                Notice("Each patient's visits are held out together, and every visit counts in the figures.")
            )
        return notices

    def ranked(self, rows: np.ndarray) -> Dataset:
        """What the measures see of these rows: the visit that the study itself chose for each patient."""
        return self.dataset.take(rows[self._is_ranked[rows]])

    def split(self, rows: np.ndarray, count: int) -> list[Split]:
        """Assign the patients of `rows` to folds in turn, class by class, so that each has its share of every class.

        The only patient of a class is never held out: every training set has every class.
        """
        y, classes = self.dataset.y[rows], len(self.dataset.classes)
        _, patient = np.unique(self.patients[rows], return_inverse=True)
        count_of_patients = patient.max() + 1
        stratum = np.empty(count_of_patients, dtype=np.int64)
        stratum[patient[self._is_ranked[rows]]] = y[self._is_ranked[rows]]
        visits = np.bincount(y * count_of_patients + patient, minlength=classes * count_of_patients)
        rarest_last = np.argsort(-self.dataset.class_counts, kind="stable")
        lots = stream(self.study.parameters.seed, f"folds of {len(rows)} from {rows.sum()}").random(count_of_patients)
        # Patients with like visits are assigned one after another, which evens out the visits as well.
        order = np.lexsort((lots, *visits.reshape(classes, -1)[rarest_last], stratum))
        fold = np.empty_like(order)
        fold[order] = np.arange(count_of_patients) % count
        fold[np.bincount(stratum)[stratum] == 1] = -1
        of_row = fold[patient]
        return [Split(rows[of_row != each], rows[of_row == each]) for each in np.unique(fold[fold >= 0])]
