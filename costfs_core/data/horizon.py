"""Make “the event by a horizon” of an event flag and a column of follow-up time."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import cast

import numpy as np
import pandas as pd

from costfs_core._base.digits import percent, significant
from costfs_core._base.messages import InputError, Notice, counted, listed
from costfs_core.data import outcome_hints
from costfs_core.data.dataset import Dataset
from costfs_core.data.encoding import Encoded
from costfs_core.data.follow_up import FollowUp, KaplanMeier, rounded_in_total
from costfs_core.data.response import Response
from costfs_core.data.roles import FOLLOW_UP
from costfs_core.data.time_column import own_time, time_of_event, times_in
from costfs_core.data.together import numbered
from costfs_core.settings import Outcome

FEWEST_FOLLOWED = 10  # event-free at the horizon; with fewer, the end of the curve rests on chance
_LEAST_AT_RISK = 0.1
_MOST_BLANK = 0.1


def plain_time(dataset: Dataset, encoded: Encoded, outcome: Outcome, candidates: Sequence[str]) -> str | None:
    """Which of these follow-up times plainly belongs to the outcome, if one does and can be used as it is."""
    if outcome.split_at is not None or (name := own_time(dataset, encoded, candidates)) is None:
        return None
    time = times_in(dataset, encoded, name)
    patients = np.arange(len(time)) if dataset.patients is None else dataset.patients
    if np.isnan(time).mean() > _MOST_BLANK or pd.Series(time).groupby(patients).nunique().max() > 1:
        return None
    try:
        _follow_up(_timed(dataset, encoded, name), encoded, name, replace(outcome, horizon=None))
    except InputError:
        if outcome.horizon is not None:  # the user counts on this time, and is told what stands in its way
            raise
        return None
    return name


def at_horizon(dataset: Dataset, encoded: Encoded, name: str | None, outcome: Outcome) -> Dataset:
    """The dataset whose case is the event by the horizon. `name` is its follow-up time, which is no feature."""
    if name is None:
        if outcome.horizon is not None:
            raise InputError("A horizon needs a column of follow-up time. Name it (time, --time), or give no horizon.")
        return dataset
    timed = _timed(dataset, encoded, name)
    event_class, follow_up = _follow_up(timed, encoded, name, outcome)
    # Ordered before the draw, so that rows which differ only in their time are drawn alike in any file.
    timed = replace(timed, response=replace(timed.response, case=event_class, follow_up=follow_up)).canonical()
    ordered = cast(FollowUp, timed.response.follow_up)
    first, of_row = _observations(timed, ordered.time, ordered.event)
    y = np.where(rounded_in_total(ordered.risk[first])[of_row], event_class, 1 - event_class)
    response = replace(timed.response, y=y)
    notices = []
    if blank := len(dataset.y) - len(y):
        notices.append(Notice(f"Left out: {counted(blank, 'row')} where the follow-up time “{name}” is blank."))
    if other := time_of_event(dataset, encoded, name):
        notices.append(Notice(f"Where “{other}” is filled, it is the follow-up time in place of “{name}”."))
    settled = replace(outcome, time=name, horizon=follow_up.horizon, case=response.classes[event_class])
    result = replace(
        timed,
        response=response,
        roles=replace(dataset.roles, left_out=dataset.roles.left_out | {name: FOLLOW_UP}, time=name),
        design=replace(dataset.design, untimed=blank),
        made_with=(settled, dataset.made_with[1]),
        decisions=(*dataset.decisions, *notices, *_decisions(response, ordered.take(first), outcome)),
    )
    return numbered(result.canonical())


def _timed(dataset: Dataset, encoded: Encoded, name: str) -> Dataset:
    """The rows that have a time."""
    dataset.response.require_classes("follow-up time")
    if name in encoded.levels or name in encoded.dates:
        held = "dates" if name in encoded.dates else "categories"
        raise InputError(f"The follow-up time “{name}” holds {held}. Give a number for each patient, such as days.")
    time = times_in(dataset, encoded, name)
    if negative := int((time < 0).sum()):
        raise InputError(
            f"The follow-up time “{name}” is negative in {counted(negative, 'row')}. Correct the file, or name the "
            "code that stands for blank."
        )
    if len(dataset.classes) > 2:
        raise InputError(
            f"Follow-up time needs an outcome of two classes, the event and its absence, and "
            f"“{dataset.response.column}” has {len(dataset.classes)}. Merge the others: "
            "competing events are not modelled."
        )
    known = ~np.isnan(time)
    if lacking := [label for index, label in enumerate(dataset.classes) if not known[dataset.y == index].any()]:
        raise InputError(
            f"The follow-up time “{name}” is blank for every row of {listed(lacking)}. Give each patient the time "
            "until the event or, without one, until they were last seen."
        )
    return dataset if known.all() else dataset.take(np.flatnonzero(known))


def _follow_up(dataset: Dataset, encoded: Encoded, name: str, outcome: Outcome) -> tuple[int, FollowUp]:
    time = times_in(dataset, encoded, name)
    event_class = _event_class(dataset.response, time, outcome)
    event = dataset.y == event_class
    first, _ = _observations(dataset, time, event)
    curve = KaplanMeier.of(time[first], event[first])
    supported = _supported_horizon(curve)
    horizon = supported if outcome.horizon is None else outcome.horizon
    if not (isinstance(horizon, Real) and horizon > 0):
        raise InputError(f"The horizon is {horizon!r}. Give a number above 0, in the units of “{name}”.")
    label, shown = dataset.classes[event_class], significant(horizon, 6)
    if not np.where(event, time > horizon, time >= horizon).any():
        raise InputError(
            f"The horizon {shown} lies beyond the data: nobody was followed that long without the event, and “{name}” "
            f"ends at {significant(time.max(), 6)}. Give an earlier one, such as {significant(supported, 6)}."
        )
    if (earliest := time[event].min()) > horizon:
        raise InputError(f"Nobody is “{label}” by the horizon {shown}. Give one well past {significant(earliest, 6)}.")
    return event_class, FollowUp.of(name, time, event, float(horizon), curve)


def _observations(dataset: Dataset, time: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A patient whose visits repeat one follow-up counts once: each first row, and each row's place among those."""
    if dataset.patients is None:
        return np.arange(len(time)), np.arange(len(time))
    of_row = pd.MultiIndex.from_arrays([dataset.patients, time, event]).factorize()[0]
    return np.unique(of_row, return_index=True)[1], of_row


def _event_class(response: Response, time: np.ndarray, outcome: Outcome) -> int:
    """The event is the case, and need not be the rarer class."""
    well = outcome_hints.well_classes(response.classes, response.column)
    if response.case in well:
        raise InputError(
            f"With follow-up time the class to catch is the event, and “{response.classes[response.case]}” is its "
            "absence. Catch the other class, or use no follow-up time."
        )
    if well or outcome.case is not None:
        return response.case
    if (flagged := outcome_hints.flagged_event(response.column, response.classes)) is not None:
        return flagged
    return int(np.argmin([time[response.y == each].mean() for each in range(2)]))


def _supported_horizon(curve: KaplanMeier) -> float:
    """The median follow-up by the reverse Kaplan–Meier estimate, or the last time before it with enough at risk."""
    enough = curve.at_risk >= min(max(FEWEST_FOLLOWED, _LEAST_AT_RISK * curve.at_risk[0]), curve.at_risk[0] / 2)
    return float(
        curve.times[enough & (curve.followed_until(curve.times) > 0.5) & (curve.event_free > 0)].max(initial=0)
    )


def _decisions(response: Response, each: FollowUp, outcome: Outcome) -> list[Notice]:
    """`each` has every observation once."""
    label, seen = response.classes[response.case], each.event & (each.time <= each.horizon)
    followed = int((~seen & ~each.lost).sum())
    texts = [
        f"“{each.column}” is follow-up time, so the outcome is “{label}” {each.within}: {percent(each.risk.mean())} "
        f"by Kaplan–Meier, from {counted(int(seen.sum()), 'event')} and {followed:,} followed that long without one."
    ]
    if lost := int(each.lost.sum()):
        texts.append(f"The {lost:,} last seen earlier each count as part of a case, by the risk that they still ran.")
    notices = [Notice(" ".join([*texts, "Competing events are not modelled."]))]
    if outcome.horizon is None:
        unchosen = (
            f"“{each.column}” is follow-up time. No horizon was given (horizon, --horizon), so "
            f"{significant(each.horizon, 6)} is used: the latest that the data support well."
        )
        notices.append(Notice(unchosen, caution=True))
    if followed < FEWEST_FOLLOWED:
        few = f"Only {followed} reached the horizon without the event, so its risk is rough. An earlier one is firmer."
        notices.append(Notice(few, caution=True))
    return notices
