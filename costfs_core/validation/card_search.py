"""Fit a points card: choose cuts by penalised likelihood, then the whole points that lose least of it.

Only the order of a column's values counts here, so its unit changes nothing. `card_rounding` then makes the cuts round.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from costfs_core._base.logistic import expit, fit_logistic
from costfs_core._base.messages import InputError
from costfs_core.validation.card import Card, Item
from costfs_core.validation.training import Columns, Training

USUAL_CUTS = 5
MOST_POINTS = 5  # for one cut
_QUANTILES = np.arange(2, 19) / 20  # of each class's values, so that a rare one is finely cut
_BETWEEN = 0.5003  # of a gap. Exactly half could be a new value, and rounding would then decide its side
_COMMONEST = 20  # categories of a column that may earn points
_REFITTED = 8  # candidates at each step, chosen by their score statistics
_RIDGE = 1.0
# In log-likelihood. A further cut in a column must gain more, or two close cuts would fence in a few lucky rows.
_NEW_COLUMN, _FURTHER_CUT = 1.0, 1.5
_WORTH_A_LINE = 0.005  # and this share of what the card has gained so far
_SLIDE = 3.0  # that a cut must gain by leaving the quantiles, as one at a sharp threshold does
_LARGER_POINTS = 0.1  # so that the simpler of two cards that fit about as well is taken


class _Conditions(NamedTuple):
    """Every “at least this cut” or “is this category” that a card could ask."""

    column: np.ndarray
    value: np.ndarray  # the cut, or the category's code
    met: np.ndarray  # conditions × rows. A blank holds the share of measured rows that meet it, and so teaches nothing


def fit_points(training: Training, columns: Columns) -> Card:
    if len(training.shares) > 2:
        raise InputError(
            "A points card is for two classes. Merge the outcome's classes into two, or use another model."
        )
    levels = [training.levels(column) for column in columns]
    return fit_card(training.values(columns), levels, training.membership[:, training.case], training.case)


def fit_card(
    values: np.ndarray, levels: Sequence[int], is_case: np.ndarray, case: int = 1, most_cuts: int | None = None
) -> Card:
    """`values` is columns × rows, with NaN for a blank. `levels` counts each column's categories, 0 for numbers.

    `is_case` may hold fractions. By default there are at most five cuts, or one for each column if that is more.
    """
    outcome = np.array([is_case, np.ones(len(is_case))])  # cases, and all rows
    conditions = _conditions(values, levels, outcome[0])
    chosen = _search(
        conditions,
        [None if count else own for own, count in zip(values, levels, strict=True)],
        outcome,
        most_cuts or max(USUAL_CUTS, len(values)),
    )
    points, intercept, slope = _whole_points(*_patterns(conditions.met[chosen], outcome))
    column, value = conditions.column[chosen], conditions.value[chosen]
    items = []
    for each in dict.fromkeys(column[points != 0].tolist()):
        own = np.flatnonzero((column == each) & (points != 0))
        own = own[np.argsort(value[own])]
        if levels[each]:
            cuts, scores = [], (np.arange(levels[each])[:, None] == value[own]) @ points[own]
        else:
            cuts, scores = value[own].tolist(), np.append(0, points[own].cumsum())
        intercept += slope * scores.min()
        items.append(Item(each, tuple(cuts), tuple((scores - scores.min()).tolist()), 0))
    items = _with_blank_points(items, values, intercept, slope)
    return Card(tuple(items), float(intercept - _log_odds(outcome)), float(slope), case)


def _with_blank_points(items: list[Item], values: np.ndarray, intercept: float, slope: float) -> list[Item]:
    """A blank scores what would keep the mean risk of the measured patients. Their mean points would understate it."""
    known, scores = ~np.isnan(values[[item.column for item in items]]), np.zeros((len(items), values.shape[1]))
    for own, seen, item in zip(scores, known, items, strict=True):
        own[:] = item.score(values[item.column])
        own[~seen] = own[seen].mean()
    totals, scored = scores.sum(axis=0), []
    for own, seen, item in zip(scores, known, items, strict=True):
        rest, rows = np.unique((totals - own)[seen], return_counts=True)
        cases = expit(intercept + slope * (rest + np.arange(max(item.points) + 1)[:, None])) @ rows
        scored.append(replace(item, blank=int(abs(cases - expit(intercept + slope * totals[seen]).sum()).argmin())))
    return scored


def _cuts(known: np.ndarray, is_case: np.ndarray) -> np.ndarray:
    """Between two values, as near to each of the quantiles as ties allow."""
    values, place = np.unique(known, return_inverse=True)
    if len(values) < 2:
        return values[:0]
    passed = np.array([np.bincount(place, weight).cumsum() for weight in (is_case, 1 - is_case)])
    gaps = np.unique([np.interp(_QUANTILES * own[-1], own[:-1], np.arange(len(own) - 1)).round() for own in passed])
    return _between(values, gaps.astype(int))


def _between(values: np.ndarray, gaps: Any) -> Any:
    return values[gaps] + _BETWEEN * (values[gaps + 1] - values[gaps])


def _met(answers: np.ndarray, cells: np.ndarray) -> np.ndarray:
    met, blank = answers.astype(np.float32), np.isnan(cells)
    if blank.any():
        met[:, blank] = met.sum(axis=1, keepdims=True) / np.count_nonzero(~blank)
    return met


def _conditions(values: np.ndarray, levels: Sequence[int], is_case: np.ndarray) -> _Conditions:
    parts: list[tuple[np.ndarray, ...]] = [
        (np.zeros(0, dtype=int), np.zeros(0), np.zeros((0, values.shape[1]), dtype=np.float32))
    ]
    for column, (cells, count) in enumerate(zip(values, levels, strict=True)):
        known = ~np.isnan(cells)
        if not known.any():
            continue
        if count:
            sizes = np.bincount(cells[known].astype(int))
            asked = np.argsort(-sizes, kind="stable")[: 1 if count == 2 else _COMMONEST]
        else:
            asked = _cuts(cells[known], is_case[known])
        met = _met(cells == asked[:, None] if count else cells >= asked[:, None], cells)
        parts.append((np.full(len(asked), column), asked, met))
    return _Conditions(*map(np.concatenate, zip(*parts, strict=True)))


def _search(conditions: _Conditions, numbers: list[np.ndarray | None], outcome: np.ndarray, most: int) -> list[int]:
    """Forward selection. Then each cut is taken out in turn, and the best one put in its place."""
    squares = conditions.met**2
    chosen: list[int] = []

    def add(*rivals: int) -> bool:
        if not (found := _best_addition(conditions, squares, outcome, chosen, *rivals)):
            return False
        best, fitted = found
        if (cells := numbers[conditions.column[best]]) is not None:
            odds = fitted[0] + fitted[1:-1] @ conditions.met[chosen]
            gains = outcome[0] * fitted[-1] + np.log((1 + np.exp(odds)) / (1 + np.exp(odds + fitted[-1])))
            conditions.value[best] = _slid(conditions.value[best], cells, gains)
            [conditions.met[best]] = _met(cells >= conditions.value[[best], None], cells)
            squares[best] = conditions.met[best] ** 2
        chosen.append(best)
        return True

    while len(chosen) < most and add():
        pass
    for condition in chosen[:-1]:
        chosen.remove(condition)
        add(condition)
    return chosen


def _slid(cut: float, cells: np.ndarray, gains: np.ndarray) -> float:
    """The cut, or a clearly better one in any gap. `gains` are what each row adds to the likelihood by being above."""
    known = ~np.isnan(cells)
    values, place = np.unique(cells[known], return_inverse=True)
    lost = np.bincount(place, gains[known]).cumsum()[:-1]
    best = lost.argmin()
    return _between(values, best) if lost[values.searchsorted(cut) - 1] - lost[best] > _SLIDE else cut


def _best_addition(
    conditions: _Conditions, squares: np.ndarray, outcome: np.ndarray, chosen: list[int], *rivals: int
) -> tuple[int, np.ndarray] | None:
    """The one condition that gains most, with the coefficients once it is in; None if none earns its place."""
    met, (cases, rows) = conditions.met, outcome
    inputs, pooled = _patterns(met[chosen], outcome)
    [start], [before] = _logistic(inputs[None], pooled, _RIDGE)
    design = np.vstack([np.ones(len(rows), dtype=np.float32), met[chosen]])
    risk = expit(start @ design)
    variance = rows * risk * (1 - risk)
    weighted = design * variance
    products = met @ np.vstack([cases - rows * risk, weighted], dtype=np.float32).T
    score, shared = products[:, 0], products[:, 1:]
    explained = (shared @ np.linalg.inv(weighted @ design.T + _RIDGE * np.eye(len(design))) * shared).sum(axis=1)
    information = (squares @ variance.astype(np.float32) - explained).clip(min=0) + _RIDGE
    needed = np.where(np.isin(conditions.column, conditions.column[chosen]), _FURTHER_CUT, _NEW_COLUMN)
    needed += _WORTH_A_LINE * (before + rows.sum() * np.logaddexp(0, odds := _log_odds(outcome)) - cases.sum() * odds)
    needed[chosen] = np.inf
    tried = [*rivals, *np.argsort(needed - score**2 / information / 2, kind="stable")[:_REFITTED].tolist()]
    if not tried:
        return None
    inputs, pooled = _patterns(met[chosen + tried], outcome)
    designs = inputs[[[*range(len(chosen)), len(chosen) + each] for each in range(len(tried))]]
    fitted, fits = _logistic(designs, pooled, _RIDGE, np.append(start, 0))
    gains = fits - before - needed[tried]
    return (tried[gains.argmax()], fitted[gains.argmax()]) if gains.max() > 0 else None


def _patterns(met: np.ndarray, outcome: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows that answer alike, pooled: a few dozen in place of thousands."""
    keys = np.sqrt(np.arange(len(met)) + np.pi) @ met  # no two patterns of answers give the same sum
    _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
    return met[:, first].astype(float), np.array([np.bincount(pattern, each) for each in outcome])


def _logistic(
    inputs: np.ndarray, outcome: np.ndarray, ridge: float | np.ndarray, start: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Many small models at once, from models × inputs × rows: coefficients, intercept first, and penalised fit."""
    cases, rows = outcome
    design = np.concatenate([np.ones((len(inputs), 1, len(rows))), inputs], axis=1)
    slopes = np.arange(design.shape[1]) > 0
    start = ~slopes * _log_odds(outcome) if start is None else start
    fit = fit_logistic(design, np.array([rows - cases, cases]), np.reshape(ridge, (-1, 1)) * slopes + 1e-6, start, 0.01)
    return fit.coefficients[:, 0], fit.log_likelihood


def _log_odds(outcome: np.ndarray) -> float:
    cases, rows = outcome.sum(axis=1)
    return np.log((cases + 1e-3) / (rows - cases + 1e-3))


def _whole_points(inputs: np.ndarray, outcome: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Round the coefficients at many scales, and keep the best fit: the points, the intercept and the slope."""
    [fitted], _ = _logistic(inputs[None], outcome, _RIDGE)
    if not len(inputs):
        return np.zeros(0, dtype=int), fitted[0], 0.0
    scales = np.arange(1, MOST_POINTS + 0.5, 0.125)[:, None] / abs(fitted[1:]).max()
    points = np.unique(np.round(scales * fitted[1:]).astype(int), axis=0)
    largest = abs(points).max(axis=1)
    totals = points @ inputs / largest[:, None]
    lines, fits = _logistic(totals[:, None], outcome, _RIDGE * (points**2).sum(axis=1) / largest**2)
    best = (fits - _LARGER_POINTS * largest).argmax()
    return points[best], lines[best, 0], lines[best, 1] / largest[best]
