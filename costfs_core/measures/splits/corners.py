"""With two classes, the few cuts of a column that can be its best at some costs."""

from collections.abc import Sequence

import numpy as np

from costfs_core.measures.splits.kernels.counting import CountTables


def corners(tables: CountTables) -> CountTables:
    """Unshuffled tables with only the cuts at the corners of each column's convex hull."""
    cases, sizes = tables.counts[:, 1, 0].astype(np.int64), tables.counts[:, :, 0].sum(axis=1, dtype=np.int64)
    inner = ~np.isnan(tables.cuts)
    inner[:-1] &= inner[1:]  # not a column's last cut
    inner[tables.starts[:-1]] = False
    kept = np.zeros(len(inner), dtype=bool)
    for heights in (cases, -cases):
        places, before = np.arange(len(inner)), len(inner) + 1
        while len(places) < before:
            rise, run, before = np.diff(heights[places]), np.diff(sizes[places]), len(places)
            stays = ~inner[places]
            stays[1:-1] |= rise[:-1] * run[1:] > rise[1:] * run[:-1]
            places = places[stays]
        kept[places] = True
    starts = np.append(0, kept.cumsum())[tables.starts]
    return CountTables(tables.counts[kept], starts, tables.multiway, tables.cuts[kept])


def joined(parts: Sequence[CountTables]) -> CountTables:
    counts, starts, multiway, cuts = zip(*parts, strict=True)
    lengths = np.concatenate([np.diff(each) for each in starts])
    return CountTables(
        np.concatenate(counts), np.append(0, lengths.cumsum()), np.concatenate(multiway), np.concatenate(cuts)
    )
