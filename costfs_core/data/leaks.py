"""Columns that could not have been known when the decision was made: they restate the outcome, or followed it."""

import numpy as np

from costfs_core.data import hints
from costfs_core.data.response import Response

_STRAYS = 0.02  # the share of rows that may be typing errors
_LUCK = 1e-3  # of leaving out any honest column of a table
_MOST_CODES = 20
_FEWEST_TIMES = 5
_GLANCE = 24  # rows of each class, which nearly all honest columns fail on
_SHORTER_Z = 2.5


def is_follow_up_time(name: str, values: np.ndarray, response: Response) -> bool:
    """Whether these numbers, one for each row of `response`, are the time until its event or the last contact.

    A plain name such as “futime” is enough. “days” must also start near 0 and be shorter for the events. Under any
    other name, those without the event must all stand at one end of follow-up, and the events before it.
    """
    known = ~np.isnan(values) & (response.y >= 0)
    times, y = values[known], response.y[known]
    if response.is_numeric or len(np.unique(times)) < _FEWEST_TIMES or np.mean(times < 0) > _STRAYS:
        return False
    if hints.names_follow_up(name):
        return True
    well = np.isin(y, hints.well_classes(response.classes, response.column))
    events = [~well] if well.any() else [y == label for label in np.unique(y)]
    return any(_ends_early(times, event, hints.names_a_time(name)) for event in events if 0 < event.sum() < len(y))


def _ends_early(times: np.ndarray, event: np.ndarray, named: bool) -> bool:
    ordered, rows, events = np.sort(times), len(times), event.sum()
    if len(np.unique(times)) < 2 * _FEWEST_TIMES or times[event].min() > ordered[-1] / 5:
        return False  # a stage, or weeks of pregnancy
    if named:
        ranks = (ordered.searchsorted(times[event]) + ordered.searchsorted(times[event], "right")) / (2 * rows)
        return bool((0.5 - ranks.mean()) * np.sqrt(12 * events * rows / (rows - events)) > _SHORTER_Z)
    at_the_end = times == ordered[-1]
    return bool(at_the_end[~event].mean() >= 0.8 and at_the_end[event].mean() <= _STRAYS)
