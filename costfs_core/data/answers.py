"""Labels that are no categories: words for “not known”, and the blanks of a tick box, which mean no."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from costfs_core._base.labels import UNTICKED, means_unknown, plain_answers
from costfs_core._base.messages import Notice, counted, listed
from costfs_core.data.encoding import Encoded

_TICKS = {"x", "✓", "✔", "√", "y", "yes", "true", "checked"}
_FEWEST_UNTICKED, _LEAST_UNTICKED = 5, 0.1  # fewer blanks beside “yes” are answers that are missing


def with_plain_answers(encoded: Encoded, real: Collection[str]) -> Encoded:
    """Both are read as meant, except in the columns whose cells are all `real`."""
    levels = {name: labels for name, labels in encoded.levels.items() if name not in real}
    unknown = {name: words for name, labels in levels.items() if (words := _unknown_among(labels))}
    ticks = sorted(name for name in levels if _is_tick_box(encoded, name))
    if not (unknown or ticks):
        return encoded
    read, blanked = replace(encoded, values=encoded.values.copy(), levels=dict(encoded.levels), unknown=unknown), 0
    for name, words in unknown.items():
        kept, known = np.array([label not in words for label in levels[name]]), ~np.isnan(read[name])
        codes = read[name][known].astype(int)
        read[name][known] = np.where(kept, kept.cumsum() - 1, np.nan)[codes]
        read.levels[name] = tuple(label for label in levels[name] if label not in words)
        blanked += int((~kept[codes]).sum())
    for name in ticks:
        read[name][:], read.levels[name] = ~np.isnan(read[name]), (UNTICKED, *levels[name])
    notices = []
    if unknown:
        said = f"{listed(sorted(set().union(*unknown.values())), 3)} in {listed(sorted(unknown))}"
        text = f"Treated as blank: {said} ({counted(blanked, 'cell')}). To keep such a category, keep its codes"
        notices.append(Notice(f"{text} (keep_codes, --keep-codes).", caution=True))
    if ticks:
        notices.append(Notice(f"Read as a tick box, whose blanks mean “{UNTICKED}”: {listed(ticks)}."))
    return replace(read, notices=(*encoded.notices, *notices))


def _unknown_among(labels: tuple[str, ...]) -> tuple[str, ...]:
    """Beside a single other label, any word is the second answer."""
    two_answers = bool(plain_answers(labels))
    words = tuple(label for label in labels if means_unknown(label, two_answers))
    return words if len(labels) - len(words) >= 2 else ()


def _is_tick_box(encoded: Encoded, name: str) -> bool:
    labels, cells = encoded.levels[name], encoded[name]
    is_ticked = len(labels) == 1 and labels[0].casefold() in _TICKS
    return is_ticked and np.isnan(cells).sum() >= max(_FEWEST_UNTICKED, _LEAST_UNTICKED * len(cells))
