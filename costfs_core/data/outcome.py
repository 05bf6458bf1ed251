"""Turn the outcome column into classes: split, merge, drop, order, and choose the case."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from costfs_core._base.answer_words import LOST, means_unknown
from costfs_core._base.labels import label_key, label_text, position_of
from costfs_core._base.messages import InputError, Notice, counted, listed
from costfs_core.data.answers import relabel, with_plain_answers
from costfs_core.data.categories import categories
from costfs_core.data.codes import without_plain_codes
from costfs_core.data.encoding import Encoded, encode_column
from costfs_core.data.names import column_names, name_array, place_of
from costfs_core.data.outcome_hints import likely_cases, names_a_time, names_follow_up
from costfs_core.data.response import Response
from costfs_core.reading.blocks import dtype_kinds
from costfs_core.settings import Columns, Outcome

MOST_CLASSES = 20
MOST_GRADES = 10


class Labelled(NamedTuple):
    """The outcome before any merge or drop."""

    column: str  # as the table spells it
    codes: np.ndarray  # each row's position in `labels`; −1 for a blank
    labels: tuple[str, ...]  # in default order
    values: np.ndarray | None = None  # of a numeric outcome, whose labels are its halves
    notices: tuple[Notice, ...] = ()
    numbers: np.ndarray | None = None  # the cells, unless they are labels


def likely_outcomes(table: pd.DataFrame, most: int = 200) -> list[str]:
    """All the columns of an ordinary table. Of a wide one, those at either end and those of its rarest dtypes."""
    names, kinds = column_names(table), dtype_kinds(table)
    _, kind, sizes = np.unique(kinds, return_inverse=True, return_counts=True)
    from_an_end = np.minimum(np.arange(len(names)), np.arange(len(names))[::-1])
    kept = np.lexsort((from_an_end, sizes[kind] > most // 2))[:most]
    return [names[index] for index in np.sort(kept)]


def build_response(table: pd.DataFrame, outcome: Outcome, columns: Columns, names: pa.Array | None = None) -> Response:
    """For every row of the table."""
    column, codes, found, values, said, numbers = outcome_labels(table, outcome, columns, names)
    counts = np.bincount(codes + 1, minlength=len(found) + 1)
    notices = list(said)
    if blank := int(counts[0]):
        notices.append(Notice(f"Left out: {counted(blank, 'row')} where the outcome “{column}” is blank."))

    if values is not None:
        middle = middle_of(values[codes >= 0])
        numeric = Response(
            column=column,
            y=codes,
            classes=found,
            case=1,
            values=values,
            middle=middle,
            numbers=numbers,
            notices=tuple(notices),
        )
        if outcome.case is not None or outcome.order:
            numeric.require_classes("a class to catch or an order")
        return numeric

    joined = joined_classes(found, outcome)
    labels = [label for label in dict.fromkeys(joined) if label is not None]
    if gone := [index for index, label in enumerate(joined) if label is None]:
        rows = counted(int(counts[1:][gone].sum()), "row")
        notices.append(Notice(f"Left out: {rows} of {listed([found[index] for index in gone])}."))
    _require_classes(column, labels)
    first = [labels[_find(label, labels, "to put in order")] for label in outcome.order]
    labels = list(dict.fromkeys([*first, *labels]))
    y = np.array([*(-1 if label is None else labels.index(label) for label in joined), -1])[codes]

    sizes = np.bincount(y + 1)[1:]
    rarest = min(likely_cases(labels, column), key=lambda index: (sizes[index], -index))  # so 1 before an equal 0
    case = rarest if outcome.case is None else _find(outcome.case, labels, "to be the case")
    return Response(column=column, y=y, classes=tuple(labels), case=case, numbers=numbers, notices=tuple(notices))


def outcome_labels(table: pd.DataFrame, outcome: Outcome, columns: Columns, names: pa.Array | None = None) -> Labelled:
    """`names` spares a second look at the table's names."""
    names = name_array(table) if names is None else names
    if outcome.column is None:
        raise InputError("No outcome is chosen. Choose the column that you want to explain.")
    place = place_of(str(outcome.column), table)
    if not len(table):
        raise InputError("The table has no rows.")
    column, cells = names[place].as_py(), table.iloc[:, place]
    is_labelled = outcome.split_at is None and _holds_few_texts(cells)
    own = Columns(
        nominal=(column,) if is_labelled else (),
        numeric=(column,) if outcome.split_at is not None else (),
        blank_codes=tuple(pair for pair in columns.blank_codes if pair[0] == column),
    )
    encoded = encode_column(cells, names[place : place + 1], own)
    named = {*map(label_key, (*dict(outcome.merges), *outcome.dropped, *outcome.order, outcome.case))}
    real = (*columns.keep_codes, *columns.nominal)
    if column not in real and outcome.time is not False:
        encoded = _with_the_lost_censored(encoded, column, outcome, names, named)
    blanked = with_plain_answers(without_plain_codes(encoded, real), real)
    codes_gone = {*(label_text(code) for _, code in blanked.plain_codes), *blanked.unknown.get(column, ())}
    most_rows_stay = 2 * len(blanked.known(column)) > len(encoded.known(column))  # or the code is an outcome itself
    if most_rows_stay and named.isdisjoint(map(label_key, codes_gone)):
        encoded = blanked
    [values] = encoded.values
    if encoded.dates:
        raise InputError(f"The outcome “{column}” holds dates. Choose a column of classes, such as a diagnosis.")
    if outcome.split_at is not None:
        return Labelled(column, *_split(column, values, outcome.split_at), None, encoded.notices, values)
    if column in encoded.levels:
        labels = encoded.levels[column]
    elif _is_measurement(known := values[~np.isnan(values)], outcome, columns, column):
        return Labelled(column, *_split(column, values, middle_of(known)), values, encoded.notices, values)
    else:
        values, labels = categories(values)
    codes = np.where(np.isnan(values), -1, values).astype(np.int64)

    present = [labels[index] for index in np.flatnonzero(np.bincount(codes + 1)[1:])]
    position = {label: index for index, label in enumerate(present)}
    codes = np.array([*(position.get(label, -1) for label in labels), -1])[codes]
    return Labelled(column, codes, tuple(present), None, encoded.notices, None if encoded.levels else encoded[column])


def _with_the_lost_censored(
    encoded: Encoded, column: str, outcome: Outcome, names: pa.Array, named: set[str]
) -> Encoded:
    """Beside a follow-up time, those lost to follow-up had no event until they were last seen."""
    labels = encoded.levels.get(column, ())
    lost = [label for label in labels if re.fullmatch(LOST, label, re.IGNORECASE) and label_key(label) not in named]
    others = [label for label in labels if label not in lost and not means_unknown(label)]
    if not lost or len(others) != 2 or len(cases := likely_cases(others, column)) != 1:
        return encoded
    if outcome.time is True and not any(
        names_follow_up(name, column) or names_a_time(name) for name in names.to_pylist()
    ):
        return encoded
    rows = relabel(encoded, column, dict.fromkeys(lost, absence := others[1 - cases[0]]))
    text = f"{listed(lost)} counts as “{absence}” until the patient was last seen ({counted(rows, 'row')})."
    return replace(encoded, notices=(*encoded.notices, Notice(text)))


def _holds_few_texts(cells: pd.Series) -> bool:
    """Then each is a class as it is written, even “died” beside 0 and 1. A “?” among numbers is no such text."""
    labels = cells.dropna().unique() if infer_dtype(cells) == "string" else ()
    return len(labels) <= MOST_CLASSES and not all(re.fullmatch(r"[-\d.?\s]*", label) for label in labels)


def middle_of(known: np.ndarray) -> float:
    """A short number near the median that leaves some values on each side of it."""
    below_top = known[known < known.max()].max(initial=known.min())
    median = float(min(np.quantile(known, 0.5, method="lower"), below_top))
    rounded = (float(f"{median:.{digits}g}") for digits in (3, 4, 5, 6))
    near = (at for at in rounded if abs((known > at).sum() - (known > median).sum()) <= len(known) / 100)
    return next((at for at in near if known.min() <= at < known.max()), median)


def _is_measurement(known: np.ndarray, outcome: Outcome, columns: Columns, column: str) -> bool:
    """Grades and numbered classes are few, or small whole numbers. The user's word comes first."""
    distinct = np.unique(known)
    if outcome.merges or outcome.dropped or column in columns.nominal or len(distinct) <= 2:
        return False
    if column in columns.numeric or len(distinct) > min(MOST_CLASSES, max(5, len(known) / 2)):
        return True
    numbered = (distinct % 1 == 0).all() and distinct[0] >= 0 and distinct[-1] <= MOST_CLASSES
    return len(distinct) > MOST_GRADES and not numbered and outcome.case is None and not outcome.order


def _split(column: str, values: np.ndarray, at: float) -> tuple[np.ndarray, tuple[str, ...]]:
    above, below = values > at, values <= at
    if not (above.any() and below.any()):
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        raise InputError(
            f"Splitting “{column}” at {at:g} leaves one class, as its values run from {low:g} to {high:g}. "
            "Split it between those."
        )
    return np.select([below, above], [0, 1], -1), (f"at most {label_text(at)}", f"above {label_text(at)}")


def joined_classes(found: Sequence[str], outcome: Outcome) -> list[str | None]:
    """The class that each label joins, or None where it is dropped."""
    joined = list(found)
    known = list(found)
    for label, target in outcome.merges:
        if not label_key(target):
            raise InputError(f"The class that “{label}” joins has no name. Give it one.")
        if label_key(target) not in map(label_key, known):
            known.append(label_text(target))
        joined[_find(label, found, "to merge")] = known[_find(target, known, "to join")]
    dropped = {known[_find(label, known, "to drop")] for label in outcome.dropped}
    return [None if dropped & {label, target} else target for label, target in zip(found, joined, strict=True)]


def _find(label: object, labels: Sequence[str], purpose: str) -> int:
    if (position := position_of(label, labels)) is None:
        raise InputError(f"There is no class “{label}” {purpose}. Choose among {listed(labels, MOST_CLASSES)}.")
    return position


def _require_classes(column: str, labels: Sequence[str]) -> None:
    if not labels:
        raise InputError(f"The outcome “{column}” is blank or dropped in every row. Choose another column.")
    if len(labels) == 1:
        raise InputError(
            f"The outcome “{column}” has only one class, “{labels[0]}”, so there is nothing to tell apart. "
            "Choose a column with at least two classes."
        )
    if len(labels) > MOST_CLASSES:
        raise InputError(
            f"The outcome “{column}” has {len(labels):,} classes, and the limit is {MOST_CLASSES}. "
            "Merge or drop some, or choose another column."
        )
