"""Trees on binned inputs, since a check grows up to 38,000 small ones, and takes many times as long with
scikit-learn's.

A row that a bootstrap sample repeats stands once, with a weight. All of an input's cuts are tried at once, in lanes.
"""

from typing import Any

import numpy as np

from costfs_core._base.kernel import kernel, step
from costfs_core._base.lanes import LANE_BYTES, cast, count_of, greatest, load, store, where, zeros

EDGES = 63
BLANK = 2 * EDGES + 1  # the bin after the last. A value that is itself an edge, as a common one will be, has its own
CUTS = np.arange(BLANK + 1, dtype=np.uint16)  # each sends the bins up to its own to the left
BLOCK = 256  # rows that vote together
CUT_LANES, ROW_LANES = LANE_BYTES // 2, LANE_BYTES // 8
_ROUNDING = 1e-6  # of a gain, for each row
_BETWEEN = 0.5003  # of the gap at a cut. Exactly half could be a value, and rounding would then decide its side


@kernel
def binned(values: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bin of each of `values` (inputs, rows), and each input's number of bins, none of them empty.

    Each input's `edges` are in any order.
    """
    bins, widths = np.empty(values.shape, np.uint16), np.empty(len(values), np.uint16)
    numbers = np.empty(BLANK + 1, np.uint16)
    for each in range(len(values)):
        numbers.fill(0)
        for row in range(values.shape[1]):
            value, passed = values[each, row], 0
            for edge in range(EDGES + 1):
                passed += (edges[each, edge] < value) + (edges[each, edge] <= value)
            bins[each, row] = BLANK if np.isnan(value) else passed
            numbers[bins[each, row]] = 1
        width = 0
        for own in range(BLANK):
            numbers[own], width = width, width + numbers[own]
        numbers[BLANK], widths[each] = BLANK, width
        for row in range(values.shape[1]):
            bins[each, row] = numbers[bins[each, row]]
    return bins, widths


@step
def _gains(left: np.ndarray, first: int, last: int, least: int) -> tuple[Any, Any]:
    """In lanes from cut `first` on: the gain in Gini purity, and whether the cut parts the rows at all.

    `left` (classes, cuts) weighs the rows on the left, and at `last` all that are known. A cut that leaves fewer than
    `least` on a side gains 0.
    """
    known, squares, on_left = np.intp(0), np.intp(0), zeros(left)
    left_squares = right_squares = nothing = cast(on_left, np.float32)
    for label in range(len(left)):
        of_class, size = load(left, (label, first)), np.intp(left[label, last])
        below = cast(of_class, np.float32)
        above = below - size
        left_squares, right_squares = left_squares + below * below, right_squares + above * above
        known, squares, on_left = known + size, squares + size * size, on_left + of_class
    on_right = zeros(left) + known - on_left
    smaller = where(load(CUTS, (first,)) > last, 0, min(on_left, on_right))
    gain = (left_squares * on_right + right_squares * on_left) / (
        cast(on_left, np.float32) * on_right
    ) - squares / known
    return where((smaller > least - 1) & (gain > known * _ROUNDING), gain, nothing), smaller > 0


@step
def _best_cut(
    bins: np.ndarray, width: int, rows: np.ndarray, weights: np.ndarray, spans: np.ndarray, least: int, left: np.ndarray
) -> tuple[np.float32, int]:
    """The most gain among the rows that are not blank, and the last bin on the left; −1 if all share one.

    Each class has a span of `rows`, and a row of `left` to work in.
    """
    for label in range(len(spans)):
        low = high = zeros(left)
        if width > CUT_LANES:
            for at in range(spans[label, 0], spans[label, 1]):
                own, weight = bins[rows[at]], weights[rows[at]]
                low = where(load(CUTS, (0,)) + 1 > own, low + weight, low)
                high = where(load(CUTS, (CUT_LANES,)) + 1 > own, high + weight, high)
        else:
            for at in range(spans[label, 0], spans[label, 1]):
                low = where(load(CUTS, (0,)) + 1 > bins[rows[at]], low + weights[rows[at]], low)
        store(left, (label, 0), low)
        store(left, (label, CUT_LANES), high)
    best, cut, varies = np.float32(0), 0, False
    for first in range(0, width - 1, CUT_LANES):
        gains, parts = _gains(left, first, width - 1, least)
        most, lane = greatest(gains)
        best, cut, varies = max(best, most), first + lane if most > best else cut, varies | (count_of(parts) > 0)
    return best, cut if varies else -1


@step
def _try_flags(
    flags: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    spans: np.ndarray,
    least: int,
    left: np.ndarray,
    gains: np.ndarray,
) -> None:
    """The `gains` of all the `flags` (rows, lanes) at once; −1 for one that does not vary."""
    for label in range(len(spans)):
        on_left, size = zeros(left), np.intp(0)
        for at in range(spans[label, 0], spans[label, 1]):
            on_left, size = on_left + load(flags, (rows[at], 0)) * weights[rows[at]], size + np.intp(weights[rows[at]])
        store(left, (label, 0), on_left)
        left[label, CUT_LANES] = size
    found, parts = _gains(left, 0, CUT_LANES, least)
    store(gains, (0,), where(parts, found, cast(zeros(left), np.float32) - 1))


@step
def _divide(
    values: np.ndarray,
    bins: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    spans: np.ndarray,
    cut: int,
    sides: np.ndarray,
) -> tuple[float, np.float64]:
    """In each class's span, move the rows up to bin `cut` to the front, and blank ones to the back.

    Each class gets four `sides`: where those at the front end, where the blank ones start, and the weight at the front
    and of all known. Returns a value at the cut, and the share of known rows at the front.
    """
    below, above, all_left, all_known = -np.inf, np.inf, np.intp(0), np.intp(0)
    for label in range(len(spans)):
        front = at = spans[label, 0]
        back, on_left, known = spans[label, 1], np.intp(0), np.intp(0)
        while at < back:
            row = rows[at]
            if bins[row] == BLANK:
                back -= np.uint64(1)
                rows[at], rows[back] = rows[back], row
                continue
            goes_left, value = bins[row] <= cut, values[row]
            below, above = max(below, where(goes_left, value, -np.inf)), min(above, where(goes_left, np.inf, value))
            rows[at], rows[front] = rows[front], row
            front, at = front + np.uint64(goes_left), at + np.uint64(1)
            on_left, known = on_left + goes_left * np.intp(weights[row]), known + np.intp(weights[row])
        sides[label, 0], sides[label, 1], sides[label, 2], sides[label, 3] = front, back, on_left, known
        all_left, all_known = all_left + on_left, all_known + known
    return below * (1 - _BETWEEN) + above * _BETWEEN, all_left / all_known


@kernel
def grow(
    values: np.ndarray,
    bins: np.ndarray,
    widths: np.ndarray,
    flags: np.ndarray,
    flag_lanes: np.ndarray,
    inputs: np.ndarray,
    by_class: np.ndarray,
    class_ends: np.ndarray,
    samples: np.ndarray,
    lots: np.ndarray,
    least: int,
    tried: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A tree for each of `samples`, which weigh the rows. A split is the best by the Gini index among `tried` of the
    `inputs` that vary. `lots` are uniform draws, to be used round and round; their number is a power of 2.

    An input with two bins and no blanks may have a lane in `flags`, which is 1 for the rows in its first bin.
    """
    classes, used, drawn = len(class_ends), len(samples), 0
    leaves = int(samples[0].sum()) // least + 1
    most = 2 * leaves * len(samples)
    links, cuts, counts = np.empty((most, 2), np.int32), np.empty((most, 2)), np.empty((most, classes), np.int32)
    rows, left = np.empty(len(by_class) + 1, np.uint32), np.empty((classes, BLANK + 1), np.uint16)
    nodes, spans = np.empty(leaves, np.int32), np.empty((leaves, classes, 2), np.uint64)
    sides, flag_gains = np.empty((classes, 4), np.uint64), np.empty(CUT_LANES, np.float32)
    for root in range(len(samples)):
        weights, end = samples[root], 0
        for label in range(classes):
            spans[0, label, 0], size = end, np.intp(0)
            for row in by_class[class_ends[label - 1] if label else 0 : class_ends[label]]:
                rows[end], end, size = row, end + (weights[row] > 0), size + np.intp(weights[row])
            spans[0, label, 1], counts[root, label] = end, size
        nodes[0], top = root, 0
        while top >= 0:
            node, size, largest = nodes[top], np.intp(0), 0
            for label in range(classes):
                size, largest = size + counts[node, label], max(largest, counts[node, label])
            best, chosen, cut, to_try = np.float32(0), -1, 0, tried
            flags_tried = False
            for at in range(len(inputs) if size >= 2 * least and largest < size else 0):
                other = at + int(lots[drawn & (len(lots) - 1)] * (len(inputs) - at))
                each, drawn = inputs[other], drawn + 1
                inputs[other], inputs[at] = inputs[at], each
                if widths[each] < 2:
                    continue
                if flag_lanes[each] < 0:
                    gain, own_cut = _best_cut(bins[each], np.intp(widths[each]), rows, weights, spans[top], least, left)
                else:
                    if not flags_tried:
                        _try_flags(flags, rows, weights, spans[top], least, left, flag_gains)
                    flags_tried, gain = True, flag_gains[flag_lanes[each]]
                    own_cut = -1 if gain < 0 else 0
                best, chosen, cut = max(best, gain), where(gain > best, each, chosen), where(gain > best, own_cut, cut)
                to_try -= own_cut >= 0
                if not to_try:
                    break
            if chosen < 0:
                links[node, 0] = links[node, 1] = cuts[node, 0] = cuts[node, 1] = 0
                top -= 1
                continue
            value, share = _divide(values[chosen], bins[chosen], rows, weights, spans[top], cut, sides)
            links[node, 0], links[node, 1], cuts[node, 0], cuts[node, 1] = chosen, used, value, share
            for label in range(classes):
                # A blank goes left as often as its class's known rows do, or a side would gain an often blank class.
                front, on_left, stop = np.intp(sides[label, 0]), np.intp(sides[label, 2]), spans[top, label, 1]
                for place in range(sides[label, 1], stop):
                    row, lot, drawn = rows[place], lots[drawn & (len(lots) - 1)], drawn + 1
                    goes_left = lot * (sides[label, 3] + 1.0) < sides[label, 2] + share
                    rows[place], rows[front] = rows[front], row
                    front, on_left = front + goes_left, on_left + goes_left * np.intp(weights[row])
                counts[used, label], counts[used + 1, label] = on_left, counts[node, label] - on_left
                spans[top, label, 1], spans[top + 1, label, 0], spans[top + 1, label, 1] = front, front, stop
            nodes[top], nodes[top + 1], top, used = used, used + 1, top + 1, used + 2
    return links[:used], cuts[:used], counts[:used]


@kernel
def add_votes(
    links: np.ndarray,
    cuts: np.ndarray,
    counts: np.ndarray,
    trees: int,
    inputs: np.ndarray,
    parts: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Add to `votes` (classes, rows) the class shares of the leaves that each row of `inputs` (inputs, rows) reaches.

    Rows fill whole lanes. A blank goes both ways, in the parts that the known values did, and so gets what they get on
    average. `parts` (leaves, `BLOCK`) is room for those of each node that waits.
    """
    nodes = np.empty(len(parts), np.int32)
    for first in range(0, inputs.shape[1], BLOCK):
        size = min(BLOCK, inputs.shape[1] - first)
        for root in range(trees):
            nodes[0], top = root, 0
            parts[0, :size] = 1
            while top >= 0:
                node = nodes[top]
                asked, left, value, share = links[node, 0], links[node, 1], cuts[node, 0], cuts[node, 1]
                if left > 0:
                    for row in range(0, size, ROW_LANES):
                        cells, part = load(inputs, (asked, first + row)), load(parts, (top, row))
                        right = where(cells != cells, part * (1 - share), where(cells > value, part, zeros(parts)))
                        store(parts, (top, row), part - right)
                        store(parts, (top + 1, row), right)
                    nodes[top], nodes[top + 1], top = left, left + 1, top + 1
                    continue
                in_leaf = 0.0
                for label in range(len(votes)):
                    in_leaf += counts[node, label]
                for label in range(len(votes)):
                    share = counts[node, label] / in_leaf
                    for row in range(0, size, ROW_LANES):
                        store(
                            votes,
                            (label, first + row),
                            load(parts, (top, row)) * share + load(votes, (label, first + row)),
                        )
                top -= 1
