"""Each shuffle's best gain, without scoring every cut: a quick upper bound shows that almost none can be the best."""

import numpy as np

from costfs_core._base.kernel import step
from costfs_core.measures.splits.kernels.impurity import CODE_LENGTH, ENTROPY, LEAST_COST, Criterion

# A size's term is convex, and a chord between whole sizes lies at most 0.531 bits above it: x·log x does, below 1.
CHORD_ERROR = 0.54


def can_screen(criterion: Criterion) -> bool:
    return criterion.impurity in (ENTROPY, CODE_LENGTH, LEAST_COST) and not len(criterion.node_weights)


@step
def _chord(by_size: np.ndarray, size: float) -> float:
    whole = np.uint32(size)
    return by_size[whole] + (size - whole) * (by_size[whole + np.uint32(1)] - by_size[whole])


@step
def least_bits(
    left: np.ndarray,
    totals: np.ndarray,
    size: float,
    criterion: Criterion,
    terms: np.ndarray,
    by_size: np.ndarray,
    work: np.ndarray,
) -> None:
    """Put in `work[0]` no more than both sides' impurity, and in `work[1]` no less than their size terms."""
    for draw in range(left.shape[1]):
        work[0, draw] = work[1, draw] = 0
    for label in range(len(left)):
        weight, total, own_terms = criterion.weights[label], np.uint32(totals[label]), terms[label]
        for draw in range(left.shape[1]):
            work[1, draw] += weight * left[label, draw]
        for draw in range(left.shape[1]):
            count = np.uint32(left[label, draw])
            work[0, draw] -= own_terms[count] + own_terms[np.uint32(total - count)]
    for draw in range(left.shape[1]):
        work[1, draw] = both = _chord(by_size, work[1, draw]) + _chord(by_size, abs(size - work[1, draw]))
        work[0, draw] += both - 2 * CHORD_ERROR


@step
def least_costs(left: np.ndarray, totals: np.ndarray, criterion: Criterion, work: np.ndarray) -> None:
    """Put in `work[0]` both sides' impurity, which is the cost of each side's best decision."""
    for draw in range(left.shape[1]):
        work[0, draw] = work[1, draw] = np.inf
    for decided in range(len(left)):
        of_all = 0.0
        for draw in range(left.shape[1]):
            work[2, draw] = 0
        for true in range(len(left)):
            cost = 100 * criterion.weights[true] * criterion.matrix[true, decided]
            of_all += cost * totals[true]
            for draw in range(left.shape[1]):
                work[2, draw] += cost * left[true, draw]
        for draw in range(left.shape[1]):
            on_left, on_right = work[2, draw], of_all - work[2, draw]
            work[0, draw] = on_left if on_left < work[0, draw] else work[0, draw]
            work[1, draw] = on_right if on_right < work[1, draw] else work[1, draw]
    for draw in range(left.shape[1]):
        work[0, draw] += work[1, draw]
