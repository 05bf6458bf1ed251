"""The cells of every pair of columns, counted 64 rows at a time."""

from typing import Any

import numpy as np

from costfs_core._base.kernel import lean_kernel
from costfs_core._base.lanes import intrinsic


@intrinsic
def _bit_count(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@lean_kernel
def take_off_deviances(
    left: np.ndarray,
    right: np.ndarray,
    signs: np.ndarray,
    class_starts: np.ndarray,
    terms: np.ndarray,
    counts: np.ndarray,
    result: np.ndarray,
) -> None:
    """From `result` (left columns, right columns), take each cell's deviance times `signs` (left sets, right sets).

    `left` and `right` are (sets, words, columns): sets of rows as bits, with each class in words of its own. A cell
    is the rows that two sets share. `terms` holds 2·m·ln m, and `counts` (2, right columns) is zeros to work in.
    """
    in_class, in_cell = counts[0], counts[1]
    for column in range(result.shape[0]):
        sums = result[column]
        for own in range(signs.shape[0]):
            for other in range(signs.shape[1]):
                sign = signs[own, other]
                for label in range(len(class_starts) - 1):
                    for word in range(class_starts[label], class_starts[label + 1]):
                        rows, partners = left[own, word, column], right[other, word]
                        for partner in range(len(sums)):
                            in_class[partner] += _bit_count(rows & partners[partner])
                    for partner in range(len(sums)):
                        sums[partner] += sign * terms[in_class[partner]]
                    for partner in range(len(sums)):
                        in_cell[partner] += in_class[partner]
                        in_class[partner] = 0
                for partner in range(len(sums)):
                    sums[partner] -= sign * terms[in_cell[partner]]
                for partner in range(len(sums)):
                    in_cell[partner] = 0
