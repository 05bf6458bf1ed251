"""Find the ID in a study of a dozen subjects, who are too few to be compared as `grouping` does."""

from collections.abc import Collection

import numpy as np

from costfs_core._base.parallel import one_blas_thread
from costfs_core.data import hints
from costfs_core.data.dataset import Dataset
from costfs_core.data.grouping import Grouping
from costfs_core.data.patients import MOST_VISITS
from costfs_core.data.resemblance import Comparison

_FEWEST, _MOST = 6, 24  # subjects
_LEAST_VISITS = 3
_MOST_UNEVEN = 3  # times the median subject's rows
_LEAST_SHARED = 0.3  # of the other columns' variance within a class
_GLANCE = 8  # rows at each end


def few_patients(dataset: Dataset, ranked_by_choice: Collection[str]) -> Grouping | None:
    """Each subject has one class, as each code of a recoding has. But their rows are also alike in other ways.

    `dataset` is in canonical order.
    """
    if dataset.response.is_numeric or len(dataset.y) < _FEWEST * _LEAST_VISITS:
        return None
    sizes, whole = dataset.class_counts[dataset.class_order], dataset.few_valued(_MOST)
    if not len(whole := whole[dataset.extremes[0][whole] >= 0]):
        return None
    spread = np.arange(_GLANCE)
    first = dataset.values[whole[:, None], spread * sizes[0] // _GLANCE]
    last = dataset.values[whole[:, None], -1 - spread * sizes[-1] // _GLANCE]
    apart = ~(first[:, :, None] == last[:, None]).any(axis=(1, 2))
    found = []
    for column in whole[apart].tolist():
        name = dataset.name_of(column)
        is_trait = hints.names_a_trait(name) and name not in dataset.levels
        is_suspect = is_trait or (_may_be_an_id(dataset, name) and name not in ranked_by_choice)
        if is_suspect and _parts_subjects(dataset, column, name):
            found.append((is_trait, -len(np.unique(dataset.values[column])), column, name))
    if not found:
        return None
    is_trait, _, column, name = min(found)
    keys = dataset.values[column]
    return Grouping(keys, traits=(name,)) if is_trait else Grouping(keys, patient=name)


def _may_be_an_id(dataset: Dataset, name: str) -> bool:
    if hints.names_a_patient(name):
        return True
    numbered = all(any(map(str.isdigit, label)) for label in dataset.levels.get(name, ()))
    return numbered and not (hints.names_a_measurement(name) or hints.names_a_crowd(name) or hints.names_a_coding(name))


@one_blas_thread()
def _parts_subjects(dataset: Dataset, column: int, name: str) -> bool:
    values = dataset.values[column]
    _, first, codes, sizes = np.unique(values, return_index=True, return_inverse=True, return_counts=True)
    y, usual = dataset.y[first], np.median(sizes)
    if not max(_FEWEST, 2 * len(dataset.classes)) <= len(sizes) <= _MOST or (y[codes] != dataset.y).any():
        return False
    is_crowd = usual > MOST_VISITS or sizes.max() > _MOST_UNEVEN * usual
    if usual < _LEAST_VISITS or (is_crowd and not hints.names_a_patient(name)):
        return False
    comparison = Comparison(dataset)
    cells, weights = comparison.scaled(np.arange(len(values))), comparison.weights([column])[:, 0]
    means = np.array([cells[codes == code].mean(axis=0) for code in range(len(sizes))])
    within = ((cells - means[codes]) ** 2 @ weights).sum() / (len(values) - len(sizes))
    # From each code to the next of its class, so that a score's steady trend does not count.
    order = np.argsort(y, kind="stable")
    steps = np.diff(means[order], axis=0)[np.diff(y[order]) == 0]
    between = (steps**2 @ weights).mean() / 2 - within * np.mean(1 / sizes)
    return bool(between > _LEAST_SHARED * (between + within))
