"""Totals by class, for many labellings of the same rows."""

import numpy as np

from costfs_core._base.kernel import kernel


@kernel
def class_sums(terms: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    """(draws, classes, m): each column of `terms` (n, m), summed by the classes in `labels` (draws, n)."""
    sums = np.zeros((len(labels), classes, terms.shape[1]))
    for draw in range(len(labels)):
        for row in range(len(terms)):
            label = labels[draw, row]
            for term in range(terms.shape[1]):
                sums[draw, label, term] += terms[row, term]
    return sums
