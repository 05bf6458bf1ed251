"""Columns that could not have been known when the decision was made: they restate the outcome, or followed it."""

from collections.abc import Collection, Iterator
from math import log
from typing import NamedTuple

import numpy as np

from costfs_core._base.answer_words import is_tick_box
from costfs_core._base.counting import crosstab
from costfs_core._base.messages import Notice, counted, listed
from costfs_core.data import hints, outcome_hints
from costfs_core.data.dataset import Dataset
from costfs_core.data.giveaways import fisher_tail
from costfs_core.data.response import Response
from costfs_core.data.roles import AFTERWARDS, FOLLOW_UP, RECODING
from costfs_core.data.sieves import TellingNames

_STRAYS = 0.02  # the share of rows that may be typing errors
_LUCK = 1e-3  # of leaving out any honest column of a table
_MOST_CODES = 20
_FEWEST_TIMES = 5
SHORTER_Z = 2.5
_EARLY = 0.25  # the least share that ends in the first half of follow-up
_GLANCE = 8  # rows of each class, on which nearly every honest column fails
_WIDE = 1_000
_MOST_TOLD = 3


class Leak(NamedTuple):
    name: str
    reason: str
    evidence: str


def find_leaks(dataset: Dataset, names: TellingNames, kept: Collection[str]) -> list[Leak]:
    """Among the features that are not `kept` by choice. The rows must be independent, and in canonical order."""
    if dataset.response.is_numeric:
        found = [*_in_step(dataset)]
    else:
        glance = _glance(dataset)
        found = [*_recodings(dataset, glance), *_filled_for_one(dataset, glance)]
        times = [*_follow_up(dataset, glance, names.of_times)]
        found = [*_other_endpoints(dataset, [leak.name for leak in times]), *found, *times]
    return sorted({leak.name: leak for leak in found if leak.name not in kept}.values())


def leak_notices(leaks: list[Leak]) -> list[Notice]:
    undo = "To rank such a column, give it the role Ranked (include, --include)."
    texts = [f"“{leak.name}” is left out as {leak.reason}: {leak.evidence}." for leak in leaks[:_MOST_TOLD]]
    if others := [leak.name for leak in leaks[_MOST_TOLD:]]:
        texts.append(f"Also left out, as not known in advance: {listed(others)}.")
    return [Notice(" ".join([*texts, undo]), caution=True)] if leaks else []


def _glance(dataset: Dataset) -> np.ndarray:
    """(classes, rows, features): a few rows from all along each class.

    In a wide table the rows' order says little about most columns, so adjacent rows will do, and are quicker to read.
    """
    sizes = dataset.class_counts[dataset.class_order, None]
    reach = np.minimum(sizes, _GLANCE) if len(dataset.values) > _WIDE else sizes
    first = sizes.cumsum()[:, None] - (sizes + reach) // 2
    return dataset.values.T[first + reach * np.arange(1, 2 * _GLANCE, 2) // (2 * _GLANCE)]


def _in_each_class(holds: np.ndarray) -> np.ndarray:
    """(classes, features): in how many rows of a glance this holds."""
    return holds.view(np.uint8).sum(axis=1, dtype=np.uint8)


def _mostly(holds: np.ndarray) -> np.ndarray:
    return _in_each_class(holds) >= holds.shape[1] - 2


def _recodings(dataset: Dataset, glance: np.ndarray) -> Iterator[Leak]:
    """A few codes that give the class, such as a stage; or that the class gives, such as “died” beside causes."""
    blank, (low, high) = np.isnan(glance), dataset.extremes
    even = _mostly((glance[:, 1:] == glance[:, :-1]) | blank[:, 1:] | blank[:, :-1]).sum(axis=0, dtype=bool)
    is_suspect = even.copy()
    is_suspect[dataset.few_valued(_MOST_CODES)] = True
    if not len(suspects := np.flatnonzero(is_suspect)):
        return
    seen = glance.take(suspects, axis=2)
    shared = _in_each_class((seen[:, :, None] == np.roll(seen, 1, axis=0)[:, None]).any(axis=2))
    suspects = suspects[(shared <= 1).any(axis=0) & (low < high)[suspects] & ~np.isnan(seen).all(axis=1).any(axis=0)]
    some = np.arange(0, len(dataset.y), len(dataset.y) // 64 + 1)
    cells = dataset.cells(suspects, some)
    order = np.argsort(cells, kind="stable")
    ordered, other_class = np.take_along_axis(cells, order, 1), np.diff(dataset.y[some][order]) != 0
    unmixed = ((ordered[:, 1:] == ordered[:, :-1]) & other_class).sum(axis=1) <= 2
    classes = len(dataset.classes)
    for column in suspects[unmixed | even[suspects]].tolist():
        known = ~np.isnan(dataset.values[column])
        rows = int(known.sum())
        distinct, codes, sizes = np.unique(dataset.values[column, known], return_inverse=True, return_counts=True)
        if len(distinct) > _MOST_CODES:  # such as the days until death, with 0 for the living
            codes = (codes == sizes.argmax()).astype(int)
        counts = crosstab(codes, dataset.y[known], codes.max() + 1, classes)
        for table in (counts, counts.T):
            totals = table.sum(axis=0)
            strays, to_explain = rows - table.max(axis=1).sum(), rows - totals.max()
            # The chance that the rows fall so, against all the ways to pair codes with classes.
            surprise = -(totals[totals > 0] @ np.log(totals[totals > 0] / rows)) - len(table) * log(len(totals))
            if strays <= _STRAYS * to_explain and surprise > log(len(dataset.values) / _LUCK):
                evidence = f"the two agree in {rows - strays:,} of {counted(rows, 'row')}"
                yield Leak(dataset.name_of(column), RECODING, evidence)


def _filled_for_one(dataset: Dataset, glance: np.ndarray) -> Iterator[Leak]:
    columns = np.flatnonzero(dataset.has_blanks)
    columns = columns[_mostly(np.isnan(glance[..., columns])).sum(axis=0) >= len(dataset.classes) - 1]
    ticks = {dataset.position[name] for name, labels in dataset.levels.items() if is_tick_box(labels)}
    for column in [*columns.tolist(), *ticks]:
        is_filled = dataset.values[column] > 0 if column in ticks else ~np.isnan(dataset.values[column])
        filled = np.bincount(dataset.y[is_filled], minlength=len(dataset.classes))
        label, total, rows = int(filled.argmax()), int(filled.sum()), len(dataset.y)
        own, size = int(filled[label]), int(dataset.class_counts[label])
        alone = total - own <= _STRAYS * total * (rows - size) / rows
        if alone and fisher_tail(own, total, size, rows) * len(dataset.values) < _LUCK**2:
            evidence = f"{own:,} of the {counted(total, 'row')} that have it are “{dataset.classes[label]}”"
            yield Leak(dataset.name_of(column), AFTERWARDS, evidence)


def _follow_up(dataset: Dataset, glance: np.ndarray, named: list[str]) -> Iterator[Leak]:
    at_the_end = _in_each_class(glance == dataset.extremes[1])
    piled_up = np.flatnonzero((at_the_end.max(axis=0) >= _GLANCE // 2) & (at_the_end.min(axis=0) <= 1))
    piled_up = piled_up[dataset.extremes[1][piled_up] >= 2 * _FEWEST_TIMES]
    names = {dataset.name_of(column) for column in piled_up.tolist()}
    for name in named:
        if (column := dataset.position.get(name)) is None:
            continue
        is_plain = outcome_hints.names_follow_up(name, dataset.response.column) or outcome_hints.names_a_time(name)
        if is_plain or at_the_end[:, column].max() > 1:
            names.add(name)
    for name in names:
        values = dataset.values[dataset.position[name]]
        if name not in dataset.levels and is_follow_up_time(name, values, dataset.response):
            case = dataset.y == dataset.case
            own, others = (
                "blank" if np.isnan(each).all() else f"{np.nanmedian(each):,.4g}"
                for each in (values[case], values[~case])
            )
            label = dataset.classes[dataset.case]
            yield Leak(name, FOLLOW_UP, f"its median is {own} for “{label}”, and {others} for the others")


def _other_endpoints(dataset: Dataset, times: list[str]) -> Iterator[Leak]:
    """The flags of death and of any event that these `times` are named for. Another relapse may have come before."""
    followed = {"death", *map(outcome_hints.endpoint_of, times)}
    for name in map(dataset.name_of, dataset.few_valued(4).tolist() if times else ()):
        if outcome_hints.names_only_an_endpoint(name) and outcome_hints.endpoint_of(name) in followed:
            yield Leak(name, AFTERWARDS, "it is another endpoint of the follow-up")


def _in_step(dataset: Dataset) -> Iterator[Leak]:
    """Columns that only rise or only fall with a numeric outcome, by which the rows are sorted, such as its log."""
    rows = len(dataset.y)

    def one_way(cells: np.ndarray) -> np.ndarray:
        later, earlier = cells[..., 1:], cells[..., :-1]
        return np.logical_or((later >= earlier).all(axis=-1), (later <= earlier).all(axis=-1))

    for column in np.flatnonzero(one_way(dataset.values[:, :: rows // (2 * _GLANCE) + 1])).tolist():
        sizes = np.unique(dataset.values[column], return_counts=True)[1]
        if one_way(dataset.values[column]) and -(sizes @ np.log(sizes / rows)) > log(len(dataset.values) / _LUCK**2):
            yield Leak(dataset.name_of(column), RECODING, f"the two keep one order in all {rows:,} rows")


def is_follow_up_time(name: str, values: np.ndarray, response: Response) -> bool:
    """Whether these numbers, one for each row of `response`, are the time until its event or the last contact.

    A plain name such as “futime” is enough. “days” must also start near 0 and be shorter for the events, or beside
    an outcome such as “died”, not longer. Under any other name, those without the event must all stand at one end of
    follow-up, and the events well before it.
    """
    known = ~np.isnan(values) & (response.y >= 0)
    times, y = values[known], response.y[known]
    if response.is_numeric or len(np.unique(times)) < _FEWEST_TIMES or np.mean(times < 0) > _STRAYS:
        return False
    if outcome_hints.names_follow_up(name):
        return True
    if outcome_hints.names_follow_up(name, response.column):
        return bool(times.min() <= times.max() / 5)  # not weeks of pregnancy at delivery
    if hints.names_a_scale(name):
        return False
    well = np.isin(y, outcome_hints.well_classes(response.classes, response.column))
    events = [~well] if well.any() else [y == label for label in np.unique(y)]
    # Where patients are lost at a steady rate, the events' times are no shorter than the others'.
    beside_event = outcome_hints.names_only_a_span(name) and outcome_hints.surely_names_an_event(
        response.column, response.classes
    )
    least_z = None
    if beside_event:
        least_z = -SHORTER_Z
    elif outcome_hints.names_a_time(name):
        least_z = SHORTER_Z
    return any(_ends_early(times, event, least_z) for event in events if 0 < event.sum() < len(y))


def shorter_z(times: np.ndarray, event: np.ndarray) -> float:
    """Wilcoxon's z for the events' times being the shorter."""
    ordered, rows, events = np.sort(times), len(times), event.sum()
    ranks = (ordered.searchsorted(times[event]) + ordered.searchsorted(times[event], "right")) / (2 * rows)
    return float((0.5 - ranks.mean()) * np.sqrt(12 * events * rows / (rows - events)))


def _ends_early(times: np.ndarray, event: np.ndarray, least_z: float | None) -> bool:
    ordered = np.sort(times)
    if len(np.unique(times)) < 2 * _FEWEST_TIMES or times[event].min() > ordered[-1] / 5:
        return False  # a stage, or weeks of pregnancy
    if least_z is not None:
        return shorter_z(times, event) > least_z
    at_the_end = times == ordered[-1]
    if at_the_end[~event].mean() < 0.8 or at_the_end[event].mean() > _STRAYS:
        return False
    # Patients are lost all along a follow-up, whereas the well who miss a scale's top, as on Barthel's, are near it.
    middle, lost = (ordered[0] + ordered[-1]) / 2, times[~event & ~at_the_end]
    return bool(np.mean(times[event] < middle) >= _EARLY and (len(lost) < 3 or np.mean(lost < middle) >= _EARLY))
