"""Labels that are no categories: words for “not known”, and the blanks of a tick box, which mean no."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import filterfalse

import numpy as np

from costfs_core._base.answer_words import TICKS, UNTICKED, are_ticks, means_unknown, unknown_words
from costfs_core._base.messages import Notice, counted, listed
from costfs_core.data.codes import without_plain_codes
from costfs_core.data.encoding import Encoded
from costfs_core.settings import Columns

_FEWEST_UNTICKED, _LEAST_UNTICKED = 5, 0.1  # fewer blanks beside “yes” are answers that are missing


def read_as_meant(encoded: Encoded, columns: Columns) -> Encoded:
    """A table without its plain codes and words for “not known”, and with its tick boxes read."""
    without_codes = without_plain_codes(encoded, columns.keep_codes)
    return with_plain_answers(without_codes, (*columns.keep_codes, *columns.numeric))


def with_plain_answers(encoded: Encoded, real: Collection[str]) -> Encoded:
    """With words for “not known” as blanks, and tick boxes as two categories, except in the `real` columns."""
    levels = {name: labels for name, labels in encoded.levels.items() if name not in real}
    ticks = {name: mark for name, mark in _ticks(encoded) if name not in real}
    unknown = {name: words for name, labels in levels.items() if (words := _unknown_among(labels, name in ticks))}
    if not (unknown or ticks):
        return encoded
    read, blanked = replace(encoded, values=encoded.values.copy(), levels=dict(encoded.levels), unknown=unknown), 0
    for name, words in unknown.items():
        blanked += relabel(read, name, dict.fromkeys(words))
    for name, mark in ticks.items():
        read[name][~np.isnan(read[name])] = 1
        read[name][np.isnan(encoded[name])] = 0
        read.levels[name] = (UNTICKED, mark)
    notices = []
    if unknown:
        said = f"{listed(sorted(set().union(*unknown.values())), 3)} in {listed(sorted(unknown))}"
        text = f"Treated as blank: {said} ({counted(blanked, 'cell')}). To keep such a label, clear the column's"
        notices.append(Notice(f"{text} “Codes for blank” (keep_codes, --keep-codes).", caution=True))
    if ticks:
        notices.append(Notice(f"Read as a tick box, whose blanks mean “{UNTICKED}”: {listed(sorted(ticks))}."))
    return replace(read, notices=(*encoded.notices, *notices))


def _unknown_among(labels: tuple[str, ...], is_tick_box: bool) -> tuple[str, ...]:
    """Beside a single other label, any word is the second answer."""
    if is_tick_box:
        return tuple(filter(means_unknown, labels))
    words = unknown_words(labels)
    return words if len(labels) - len(words) >= 2 else ()


def _ticks(encoded: Encoded) -> Iterator[tuple[str, str]]:
    """Each tick box with its mark."""
    marks = {
        name: list(filterfalse(means_unknown, labels))
        for name, labels in encoded.levels.items()
        if len(labels) <= len(TICKS)
    }
    ones = (encoded.names[at] for at in np.flatnonzero((encoded.summary.low == 1) & (encoded.summary.high == 1)))
    for name, found in ({name: ["1"] for name in ones if name not in encoded.levels} | marks).items():
        if are_ticks(found):
            cells = encoded[name]
            if np.isnan(cells).sum() >= max(_FEWEST_UNTICKED, _LEAST_UNTICKED * len(cells)):
                yield name, found[0]


def relabel(encoded: Encoded, name: str, changes: Mapping[str, str | None]) -> int:
    """Join some categories to others, or make them blank, in place. Returns the number of cells that changed."""
    labels, known = encoded.levels[name], ~np.isnan(encoded[name])
    kept = encoded.levels[name] = tuple(label for label in labels if label not in changes)
    position: dict[str | None, int] = {label: place for place, label in enumerate(kept)}
    codes = encoded[name][known].astype(int)
    encoded[name][known] = np.array([position.get(changes.get(label, label), np.nan) for label in labels])[codes]
    return int(np.array([label in changes for label in labels])[codes].sum())
