"""Stratified folds that keep each patient's visits together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from costfs_core._base.counting import crosstab
from costfs_core._base.messages import InputError, Notice, listed
from costfs_core._base.seeding import stream
from costfs_core.data.dataset import Dataset
from costfs_core.study import Study

INNER_FOLDS = 3
# Modulo 13, any two numbers lie in exactly one shift of this set (a difference set).
_LEFT_OUT_TOGETHER, _SHIFTS, _FEWEST_TO_SHARE = np.array([0, 1, 3, 9]), 13, 7


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in the study's dataset, ascending."""

    train: np.ndarray
    test: np.ndarray

    @property
    def nbytes(self) -> int:
        return self.train.nbytes + self.test.nbytes


class Folds:
    """A study's rows in folds. The draw starts from the canonical order, so the file's order never matters."""

    def __init__(self, study: Study, wanted: int) -> None:
        self.study, self.dataset, self.wanted = study, study.dataset, wanted
        if not isinstance(wanted, int | np.integer) or wanted < 2:
            raise InputError(f"folds is {wanted!r}. Give a whole number of at least 2.")
        counts = self.dataset.class_patients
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
            smallest = self.dataset.classes[self.dataset.class_patients.argmin()]
            text = (
                f"“{smallest}” has only {len(self.splits)} patients, so there are {len(self.splits)} folds in place "
                f"of {self.wanted}. Figures for so small a class are rough."
            )
            notices.append(Notice(text, caution=True))
        if self.patients.max() + 1 < len(self.patients):
            rows = "The rows of a matched set" if self.dataset.design.matched else "Each patient's visits"
            notices.append(Notice(f"{rows} are held out together, and every row counts in the figures."))
        if self.dataset.design.dependent:
            text = "Rows that belong together could not be held out together, so these figures may be too good."
            notices.append(Notice(text, caution=True))
        return notices

    def ranked(self, rows: np.ndarray) -> Dataset:
        """What the measures see of these rows: those that the study itself chose."""
        return self.dataset.take(rows[self._is_ranked[rows]])

    def nested(self, repeat: int) -> list[tuple[Split, list[Split]]]:
        """Each fold of one repeat, with inner splits that never train on it and between them test all its other rows.

        An inner split leaves out up to four folds and serves each of them, so 13 do the work of 30. Its test rows
        therefore include the fold's own, which the caller must pass over.
        """
        rows = np.arange(len(self.dataset.y))
        outer = self.split(rows, len(self.splits), repeat)
        if len(outer) < _FEWEST_TO_SHARE:
            return [(each, self.split(each.train, INNER_FOLDS)) for each in outer]
        inner: list[list[Split]] = [[] for _ in outer]
        for shift in range(_SHIFTS):
            if len(folds := np.flatnonzero(np.isin((np.arange(len(outer)) - shift) % _SHIFTS, _LEFT_OUT_TOGETHER))) > 1:
                tested = np.isin(rows, np.concatenate([outer[fold].test for fold in folds]))
                shared = Split(rows[~tested], rows[tested])
                for fold in folds:
                    inner[fold].append(shared)
        return list(zip(outer, inner, strict=True))

    def split(self, rows: np.ndarray, count: int, repeat: int = 0) -> list[Split]:
        """Assign the patients of `rows` to folds in turn, class by class, so that each has its share of every class.

        The only patient of a class is never held out: every training set has every class.
        """
        y, classes = self.dataset.y[rows], len(self.dataset.classes)
        _, patient = np.unique(self.patients[rows], return_inverse=True)
        count_of_patients = patient.max() + 1
        visits = crosstab(y, patient, classes, count_of_patients)[self.dataset.class_order]
        purpose = f"folds of {len(rows)} from {rows.sum()}" + " again" * repeat
        lots = stream(self.study.parameters.seed, purpose).random(count_of_patients)
        # By the rarest class first. Patients with like visits follow one another, which evens out the visits as well.
        order = np.lexsort((lots, *visits, *(visits > 0)))
        fold = np.empty_like(order)
        fold[order] = np.arange(count_of_patients) % count
        fold[visits[np.count_nonzero(visits, axis=1) == 1].any(axis=0)] = -1
        of_row = fold[patient]
        return [Split(rows[of_row != each], rows[of_row == each]) for each in np.unique(fold[fold >= 0])]
