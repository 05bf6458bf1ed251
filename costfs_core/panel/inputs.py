"""A rule's columns in another table, read as the panel's own were: by name, and categories by label."""

import numpy as np
import pandas as pd

from costfs_core._base.answer_words import (
    UNTICKED,
    is_tick_box,
    loose_key,
    means_unknown,
    place_of_yes,
    plain_answers,
    unknown_words,
)
from costfs_core._base.digits import significant
from costfs_core._base.labels import as_in_table, position_of
from costfs_core._base.messages import InputError, Notice, counted, listed
from costfs_core.data.answers import with_plain_answers
from costfs_core.data.build import twin_name
from costfs_core.data.codes import codes_outside, without_plain_codes
from costfs_core.data.encoding import Encoded, encode
from costfs_core.data.names import column_names, name_array
from costfs_core.panel.rule import Column, Rule
from costfs_core.settings import Columns

_ENOUGH_FOR_QUARTILES = 10
_ENOUGH_FOR_CODES = 100  # among fewer patients, one real 88 can stand far from the rest, and all can say yes
_OTHER_SCALE = 5  # times; the usual changes of unit are by 10 or more, and populations seldom differ by 5
_FAR_ABOVE = 25  # times the 95th percentile


def own_roles(roles: Columns, rule: Rule) -> Columns:
    """Of the user's choices about columns, those that bear on another table."""
    used = {column.name for column in rule.columns}
    twinned = tuple(name for name in roles.was_measured if twin_name(name) in used)
    return Columns(
        blank_codes=roles.blank_codes,
        keep_codes=roles.keep_codes,
        keep_copies=roles.keep_copies,
        was_measured=twinned,
        patient=roles.patient,
    )


def rule_inputs(rule: Rule, roles: Columns, table: pd.DataFrame) -> tuple[np.ndarray, list[Notice], list[Notice]]:
    """The values of the rule's columns, what was noticed in reading them, and cautions about their units."""
    twins = {twin_name(name): name for name in roles.was_measured}
    sources = [twins.get(column.name, column.name) for column in rule.columns]
    own = own_columns(table, list(dict.fromkeys(sources)))
    plain = [column for column in rule.columns if column.name not in twins]
    measured = [column for column in plain if column.quantiles and column.name not in roles.keep_codes]
    codes = [(column.name, code) for column in measured for code in codes_outside(column.quantiles)]
    types = Columns(
        nominal=tuple(column.name for column in plain if column.levels),
        numeric=tuple(column.name for column in plain if not column.levels),
        blank_codes=tuple({pair for pair in (*roles.blank_codes, *codes) if pair[0] in sources}),
    )
    values, notices, units = np.empty((len(sources), len(table))), list[Notice](), []
    if not values.size:
        return values, [], []
    if len(table) >= _ENOUGH_FOR_CODES:
        own, notices = _with_ticks_read(own, [column.name for column in plain if _is_yes_or_no(column)], roles)
    encoded = encode(own, name_array(own), types)
    if len(table) >= _ENOUGH_FOR_CODES:
        encoded = without_plain_codes(encoded, roles.keep_codes)
    for cells, column, source in zip(values, rule.columns, sources, strict=True):
        cells[:] = _measured(encoded, source, roles) if column.name in twins else encoded[source]
        if is_tick_box(column.levels):
            if np.isnan(cells).all() and len(cells) >= _ENOUGH_FOR_CODES:
                notices.append(Notice(f"“{column.name}” is blank in every row, so it counts as {UNTICKED}.", True))
            cells[:], labels = np.nan_to_num(cells + 1), (UNTICKED, *encoded.levels[source])
            notices += _recode(cells, labels, column)
        elif np.isnan(cells).all():
            notices.append(Notice(f"“{column.name}” is blank in every row, so the rule does without it.", True))
        elif column.levels:
            notices += _recode(cells, ("no", "yes") if column.name in twins else encoded.levels[source], column)
        elif column.quantiles:
            _require_same_coding(cells[~np.isnan(cells)], column)
            units += _other_unit(cells[~np.isnan(cells)], column)
    return values, [*encoded.notices, *notices], units


def own_columns(table: pd.DataFrame, wanted: list[str]) -> pd.DataFrame:
    names = column_names(table)
    spelled = [as_in_table(name, names) for name in wanted]
    if missing := [name for name in spelled if name not in names]:
        raise InputError(
            f"The table has no column {listed(missing, 50)}, which the panel needs. Rename what stands for "
            f"{'it' if len(missing) == 1 else 'each'}, or add an empty column if it was never measured."
        )
    return table.iloc[:, [names.index(name) for name in spelled]].set_axis(wanted, axis=1)


def _measured(encoded: Encoded, name: str, roles: Columns) -> np.ndarray:
    labels = () if name in roles.keep_codes else encoded.levels.get(name, ())
    unknown = list(map(labels.index, unknown_words(labels)))
    return ~np.isnan(encoded[name]) & ~np.isin(encoded[name], unknown)


def _is_yes_or_no(column: Column) -> bool:
    if column.levels:
        return place_of_yes(column.levels) is not None
    return column.quantiles[:1] + column.quantiles[-1:] in ((0, 1), (0, 0))


def _with_ticks_read(table: pd.DataFrame, names: list[str], roles: Columns) -> tuple[pd.DataFrame, list[Notice]]:
    """Those of these columns that are tick boxes here, in words."""
    read = with_plain_answers(encode(table[names], name_array(table[names]), Columns()), roles.keep_codes)
    boxes = (name for name, labels in read.levels.items() if is_tick_box(labels))
    ticks = {name: np.select([read[name] == 0, read[name] == 1], ["no", "yes"], "unknown") for name in boxes}
    if not ticks:
        return table, []
    said = Notice(f"Read as a tick box, whose blanks mean no: {listed(list(ticks))}.")
    return pd.DataFrame({name: ticks.get(name, cells) for name, cells in table.items()}), [said]


def _recode(codes: np.ndarray, labels: tuple[str, ...], column: Column) -> list[Notice]:
    """Turn positions among `labels` into positions among the column's own categories. A new one becomes blank."""
    levels = column.levels or ()
    own: dict[str, int | None] = {loose_key(label): place for place, label in enumerate(levels)}
    own |= {label: place for place, label in enumerate(levels)}
    if len(levels) == 2 and plain_answers(labels, others=2):  # Y for “yes”, or 0 for “no”
        answers = (UNTICKED, "yes") if is_tick_box(levels) else levels
        own = {label: position_of(label, answers) for label in labels} | own
    places = np.array([own.get(label, own.get(loose_key(label))) for label in labels], float)
    known = ~np.isnan(codes)
    before = codes[known].astype(int)
    codes[known] = places[before]
    is_new = np.isnan(places) & [not means_unknown(label) for label in labels]
    if not (new := before[is_new[before]]).size:
        return []
    text = (
        f"In {counted(len(new), 'row')}, “{column.name}” has a category that is new to the panel and counts as blank."
    )
    return [Notice(text, True, tuple(labels[code] for code in np.unique(new)))]


def _require_same_coding(known: np.ndarray, column: Column) -> None:
    """0 and 1 against 1 and 2 cannot be matched, since either may stand for yes."""
    before, now = (column.quantiles[0], column.quantiles[-1]), tuple(np.unique(known).tolist())
    if len(known) < _ENOUGH_FOR_QUARTILES or {before, now} != {(0, 1), (1, 2)}:
        return
    # A few patients with a count that is mostly 0 or 1 may all be above 0.
    if len(known) >= _ENOUGH_FOR_CODES or np.isin(known, before, invert=True).mean() > 0.2:
        raise InputError(
            f"“{column.name}” is coded {now[0]:g} and {now[1]:g} here, but was {before[0]:g} and {before[1]:g} where "
            "the panel was made. Recode it alike."
        )


def _other_unit(known: np.ndarray, column: Column) -> list[Notice]:
    """A caution if the middle half has left the old range, or if all quartiles or many values lie far from it."""
    lowest, *quartiles, highest = column.quantiles
    now = np.quantile(known, [0.25, 0.5, 0.75])
    if len(known) < _ENOUGH_FOR_QUARTILES:  # a few patients may well be extreme
        differs = lowest > 0 and (known.max() < lowest / _OTHER_SCALE or known.min() > highest * _OTHER_SCALE)
    else:
        ratios = now[np.greater(quartiles, 0)] / np.extract(np.greater(quartiles, 0), quartiles)
        rescaled = ratios.size and (
            ratios.min() >= _OTHER_SCALE or 0 < ratios.min() <= ratios.max() <= 1 / _OTHER_SCALE
        )
        differs = rescaled or now[0] > highest or now[2] < lowest
    if differs:
        text = (
            f"“{column.name}” seems to be in another unit: its median is {significant(now[1], 3)}, against "
            f"{significant(quartiles[1], 3)} where the panel was made. If so, convert it, or the decisions are wrong."
        )
    elif highest > 0 and (far := int((known > highest * _FAR_ABOVE).sum())) > max(2, len(known) / 20):
        text = (
            f"“{column.name}” seems to be in another unit in {counted(far, 'row')}, which lie over {_FAR_ABOVE} times "
            "above the panel's usual values. If so, convert them, or their decisions are wrong."
        )
    else:
        return []
    return [Notice(text, caution=True)]
