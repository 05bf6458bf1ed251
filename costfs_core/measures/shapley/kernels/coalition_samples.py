"""A coalition's worth in many samples of the rows, from one walk through the whole table's tree.

Each sample has a lane. There its own rows alone are neighbours, and each column is stretched to the sample's own
range, so the rows that it lacks change nothing but how soon the walk ends.
"""

import numpy as np

from costfs_core._base.kernel import kernel, step
from costfs_core._base.lanes import LANE_BYTES, cast, count_of, greatest, load, load_as_many, store, where, zeros
from costfs_core.measures.distance_kernels import SAME_DISTANCE
from costfs_core.measures.shapley.kernels.coalition_tree import (
    CHILD,
    LOW,
    START,
    STOP,
    gap,
    stack_children,
    stack_outwards,
)

LANES = LANE_BYTES // 2  # of uint16
FAR = 1e30


@kernel
def sample_worths(
    order: np.ndarray,
    nodes: np.ndarray,
    boxes: np.ndarray,
    columns: np.ndarray,
    stretches: np.ndarray,
    blank_starts: np.ndarray,
    to_blank: np.ndarray,
    members: np.ndarray,
    y: np.ndarray,
    class_weights: np.ndarray,
    worths: np.ndarray,
) -> None:
    """Fill `worths` from the `build_tree` of these columns. The last axis is of `LANES` samples.

    `members` is 1 for each row that is in a sample. A column's rows have their diffs to a blank in `to_blank`, from its
    entry of `blank_starts` on.
    """
    classes = len(class_weights)
    counts = np.empty((len(nodes), classes + 1, LANES), np.uint16)  # of each class, and then of all
    _count(counts, order, nodes, members, y)
    stack, found = np.empty((2, len(nodes)), np.int32)
    distances = np.empty((len(nodes), LANES))
    for leaf in range(len(nodes)):
        own = load(counts, (leaf, classes, 0))
        if nodes[leaf, CHILD] or not count_of(own > 0):
            continue
        nothing = cast(zeros(counts), np.float64)
        radius = where(own > 0, FAR, nothing - 1)
        waiting, kept, widest = stack_outwards(stack, nodes, leaf), 0, FAR
        while waiting:
            waiting -= 1
            node = stack[waiting]
            unstretched = 0.0
            for place in range(len(columns)):
                unstretched += gap(boxes, leaf, node, place)[0]
            if unstretched > widest:
                continue
            distance, level = nothing, True
            for place, column in enumerate(columns):
                least, even = gap(boxes, leaf, node, place)
                stretch, level = load_as_many(stretches, (column, 0), own), level & even
                if min(boxes[leaf, place, LOW], boxes[node, place, LOW]) < 0 and even:
                    row = order[nodes[node if boxes[leaf, place, LOW] < 0 else leaf, START]]
                    distance += stretch * load_as_many(to_blank, (blank_starts[column] + row, 0), own)
                else:
                    distance += stretch * least
            near = (radius > distance) & (load(counts, (node, classes, 0)) > (node == leaf))
            if not count_of(near):
                continue
            if level:
                radius = where(near, min(radius, distance + SAME_DISTANCE), radius)
                widest = greatest(cast(radius, np.float32))[0] * 1.001
                store(distances, (kept, 0), distance)
                found[kept], kept = node, kept + 1
            else:
                waiting = stack_children(stack, waiting, nodes, boxes, leaf, node)
        hits = nothing
        for label in range(classes):
            of_class = load(counts, (leaf, label, 0))
            if not count_of(of_class > 0):
                continue
            alike = tied = zeros(counts)
            for place in range(kept):
                node, near = found[place], radius > load_as_many(distances, (place, 0), own)
                alike = where(near, alike + load(counts, (node, label, 0)) - (node == leaf), alike)
                tied = where(near, tied + load(counts, (node, classes, 0)) - (node == leaf), tied)
            hits += load_as_many(class_weights, (label, 0), own) * of_class * alike
        store(worths, (0,), load_as_many(worths, (0,), own) + hits / where(tied == 0, 1, tied))


@step
def _count(counts: np.ndarray, order: np.ndarray, nodes: np.ndarray, members: np.ndarray, y: np.ndarray) -> None:
    classes = counts.shape[1] - 1
    for node in range(len(nodes) - 1, -1, -1):
        child = nodes[node, CHILD]
        for label in range(classes + 1):
            if child:
                store(counts, (node, label, 0), load(counts, (child, label, 0)) + load(counts, (child + 1, label, 0)))
            else:
                store(counts, (node, label, 0), zeros(counts))
        for place in range(nodes[node, START], 0 if child else nodes[node, STOP]):
            row = order[place]
            for total in (np.intp(y[row]), classes):
                store(counts, (node, total, 0), load(counts, (node, total, 0)) + load(members, (row, 0)))
