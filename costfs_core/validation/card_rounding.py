"""Move a card's cuts to round numbers nearby. This is the only step that depends on a column's unit."""

from dataclasses import replace

import numpy as np

from costfs_core.validation.card import Card

_MOST_MOVED = 0.05  # of the measured patients may change sides at a cut
_FURTHER_DIGIT = 2.0  # in log-likelihood
_DIGITS = 15


def with_round_cuts(card: Card, values: np.ndarray, is_case: np.ndarray) -> Card:
    """Each cut becomes the one that fits best for its digits. `values` and `is_case` are those of the card's fit."""
    prior = np.log((is_case.sum() + 1e-3) / ((1 - is_case).sum() + 1e-3))

    def likelihood(log_odds: np.ndarray) -> float:
        return is_case @ log_odds - np.logaddexp(0, log_odds).sum()

    items, totals = list(card.items), card.totals(values)
    for place, item in enumerate(items):
        own = values[item.column]
        known, others = np.sort(own[~np.isnan(own)]), totals - item.score(own)
        for index, cut in enumerate(item.cuts):
            before, after = item.cuts[:index], item.cuts[index + 1 :]
            at, neighbours = int(known.searchsorted(cut)), known.searchsorted([*before, *after])
            reach = int(min([_MOST_MOVED * len(known), *(abs(neighbours - at) - 1) / 2]))
            low, high = known[max(at - 1 - reach, 0)], known[min(at + reach, len(known) - 1)]
            tried = {
                replace(item, cuts=(*before, number, *after)): _further_digits(number)
                for number in _round_numbers(cut, low, high)
            }
            item = max(
                tried,
                key=lambda each: (
                    likelihood(prior + card.intercept + card.slope * (others + each.score(own)))
                    - _FURTHER_DIGIT * tried[each]
                ),
            )
        items[place], totals = item, others + item.score(own)
    return replace(card, items=tuple(items))


def _round_numbers(cut: float, low: float, high: float) -> list[float]:
    """Those on each side of `cut`, at each power of ten and its half, that lie above `low` and up to `high`."""
    powers = np.ceil(np.log10(max(abs(low), abs(high)))) - np.arange(_DIGITS)
    steps = (10.0 ** powers[:, None] * [1, 0.5]).reshape(-1, 1).clip(min=np.finfo(float).tiny)
    nearest = np.round(cut / steps)
    numbers = (np.hstack([nearest, nearest + np.sign(cut / steps - nearest)]) * steps).ravel()
    written = (float(f"{number:.14g}") + 0.0 for number in numbers)  # 3 × 0.1 is not 0.3
    return [number for number in written if low < number <= high] or [cut]


def _further_digits(cut: float) -> float:
    """Beyond the first. A closing 5 counts half."""
    further = f"{abs(cut):.13e}"[2:15].rstrip("0")
    return len(further) - further.endswith("5") / 2
