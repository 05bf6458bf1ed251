"""Each row's nearest rows on a few columns, by a k-d tree whose leaves are groups of identical rows.

Splitting boxes at their middle separates blanks, flags and outliers in one step and never parts equal values, so
duplicates are searched once and a tie among thousands of rows is one link.
"""

import numpy as np

from costfs_core._base.kernel import kernel, step
from costfs_core.measures.distance_kernels import SAME_DISTANCE, known_diff

BLANK = -2.0  # a blank's coordinate: far enough below 0 to be split off first
NO_WIDTH = SAME_DISTANCE / 16
START, STOP, CHILD, PARENT, AXIS, DEPTH = range(6)  # of a node; children stand side by side, the first at an odd place
LOW, HIGH, TO_BLANK = range(3)  # of a box along one column


@kernel
def build_tree(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows in tree order, the nodes (each a span of that order) and their boxes.

    `cells` is (d, 2, n): each column's scaled values, and their diffs to a blank.
    """
    width, _, rows = cells.shape
    points = np.where(np.isnan(cells[:, 0]), BLANK, cells[:, 0])
    order = np.arange(rows).astype(np.uint32)  # an unsigned index is quicker
    nodes = np.zeros((2 * rows, 6), dtype=np.int32)
    boxes = np.empty((2 * rows, width, 3))
    nodes[0, STOP] = rows
    node, count = 0, 1
    while node < count:
        start, stop, parent = nodes[node, START], nodes[node, STOP], nodes[node, PARENT]
        own, axis, widest = order[start:stop], -1, NO_WIDTH
        for column in range(width):
            low, high, least = boxes[parent, column, LOW], boxes[parent, column, HIGH], boxes[parent, column, TO_BLANK]
            if not node or low < high:
                low, high, least = np.inf, -np.inf, 0.0
                for row in own:
                    low, high = min(low, points[column, row]), max(high, points[column, row])
                if (boxes[0, column, LOW] if node else low) < 0:
                    least = np.inf
                    for row in own:
                        least = min(least, cells[column, 1, row])
            boxes[node, column, LOW], boxes[node, column, HIGH], boxes[node, column, TO_BLANK] = low, high, least
            # Few categories before many, so that all the rare ones end in one box.
            extent = 2.0 if low < 0 <= high else min(high - low, 1.0) - (high - low) * 1e-9
            if extent > widest:
                axis, widest = column, extent
        if axis >= 0:
            low, high = boxes[node, axis, LOW], boxes[node, axis, HIGH]
            middle = BLANK if low < 0 else (low + high) / 2
            front, along = np.uint64(0), points[axis]
            for place in range(len(own)):
                row = own[place]
                own[place], own[front] = own[front], row
                front += np.uint64(along[row] <= middle)
            cut = start + np.intp(front)
            nodes[node, CHILD], nodes[node, AXIS] = count, axis
            nodes[count, START], nodes[count, STOP], nodes[count, PARENT] = start, cut, node
            nodes[count + 1, START], nodes[count + 1, STOP], nodes[count + 1, PARENT] = cut, stop, node
            nodes[count, DEPTH] = nodes[count + 1, DEPTH] = nodes[node, DEPTH] + 1
            count += 2
        node += 1
    return order, nodes[:count], boxes


@step
def gap(boxes: np.ndarray, leaf: int, node: int, column: int) -> tuple[float, bool]:
    """In one column, the least diff from a leaf to any row of a node, and whether all of its rows differ by that."""
    value, low, high = boxes[leaf, column, LOW], boxes[node, column, LOW], boxes[node, column, HIGH]
    least = known_diff(value, min(max(value, low), high))
    level = (high - low <= 2 * NO_WIDTH) | ((least == 1) & (value >= 0) & (low >= 0))
    if value < 0:
        return boxes[node, column, TO_BLANK], level
    return min(least, boxes[leaf, column, TO_BLANK]) if low < 0 else least, level


@step
def stack_outwards(stack: np.ndarray, nodes: np.ndarray, leaf: int) -> int:
    """Stack nodes that hold every row once: the leaf on top, then its sibling, its parent's and so on. How many?"""
    depth, node = nodes[leaf, DEPTH], leaf
    stack[depth] = leaf
    for place in range(depth - 1, -1, -1):
        stack[place], node = node - 1 + 2 * (node & 1), nodes[node, PARENT]
    return depth + 1


@step
def stack_children(stack: np.ndarray, waiting: int, nodes: np.ndarray, boxes: np.ndarray, leaf: int, node: int) -> int:
    """The one on the leaf's side goes on top."""
    child, axis = nodes[node, CHILD], nodes[node, AXIS]
    second_is_nearer = boxes[leaf, axis, LOW] > boxes[child, axis, HIGH]
    stack[waiting], stack[waiting + 1] = child + 1 - second_is_nearer, child + second_is_nearer
    return waiting + 2


@kernel
def tree_links(nodes: np.ndarray, boxes: np.ndarray, neighbors: int) -> tuple[np.ndarray, np.ndarray]:
    """Links (start, stop, their start, their stop) from a span of rows to a span of its nearest, and each row's weight.

    A row's weights add up to 1. Rows tied at the last place share what is left; no row is its own neighbour.
    """
    links, weights = [], []
    stack, found, sizes = np.empty((3, len(nodes)), dtype=np.int32)
    distances = np.empty(len(nodes))
    for leaf in range(len(nodes)):
        if nodes[leaf, CHILD]:
            continue
        waiting, kept, radius = stack_outwards(stack, nodes, leaf), 0, np.inf
        while waiting:
            waiting -= 1
            node = stack[waiting]
            distance, level = 0.0, True
            for column in range(boxes.shape[1]):
                least, even = gap(boxes, leaf, node, column)
                distance, level = distance + least, level & even
            if distance > radius + SAME_DISTANCE:
                continue
            if not level:
                waiting = stack_children(stack, waiting, nodes, boxes, leaf, node)
                continue
            size = nodes[node, STOP] - nodes[node, START] - (node == leaf)
            if not size:
                continue
            place = kept
            while place and distances[place - 1] > distance:
                distances[place], found[place], sizes[place] = distances[place - 1], found[place - 1], sizes[place - 1]
                place -= 1
            distances[place], found[place], sizes[place] = distance, node, size
            kept += 1
            within = 0
            for place in range(kept):
                within += sizes[place]
                if within >= neighbors:
                    radius = distances[place]
                    break
            while distances[kept - 1] > radius + SAME_DISTANCE:
                kept -= 1
        closer = tied = 0
        for place in range(kept):
            if distances[place] < radius - SAME_DISTANCE:
                closer += sizes[place]
            else:
                tied += sizes[place]
        for place in range(kept):
            node = found[place]
            links.append((nodes[leaf, START], nodes[leaf, STOP], nodes[node, START], nodes[node, STOP]))
            share = 1.0 if distances[place] < radius - SAME_DISTANCE else (neighbors - closer) / tied
            weights.append(share / neighbors)
    return np.array(links), np.array(weights)
