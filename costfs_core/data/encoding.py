"""A table's cells as one array of numbers, under the user's choice of types and blank codes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from costfs_core._base.answer_words import plain_answers
from costfs_core._base.kernel import read_only
from costfs_core._base.labels import label_text
from costfs_core._base.messages import InputError, Notice, counted, listed
from costfs_core.data.categories import categories
from costfs_core.data.kernels import Summary, summary_of
from costfs_core.data.names import require_columns
from costfs_core.data.texts import as_in_a_file, needs_reading
from costfs_core.reading import parse_numbers
from costfs_core.reading.blocks import as_floats, dtype_kinds
from costfs_core.settings import Columns

_LARGEST_EXACT = 2**53
_FLAGS = ("False", "True")
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_DATES = {"datetime64", "datetime", "date", "time", "period"}


@dataclass(frozen=True, eq=False)
class Encoded:
    """Columns in the table's order. `values` may be a view of the table, so it is never written to."""

    name_array: pa.Array
    values: np.ndarray  # (columns, rows) float64; NaN is blank, a category is its position in `levels`, a date is days
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    dates: frozenset[str] = frozenset()
    notices: tuple[Notice, ...] = ()
    plain_codes: tuple[tuple[str, float], ...] = ()  # (column, code) that are blank without the user saying so
    unknown: dict[str, tuple[str, ...]] = field(default_factory=dict)  # likewise, each column's words

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.name_array.to_pylist())

    @cached_property
    def position(self) -> dict[str, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True))

    @cached_property
    def summary(self) -> Summary:
        return summary_of(self.values)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.values[self.position[name]]

    def known(self, name: str) -> np.ndarray:
        values = self[name]
        return values[~np.isnan(values)]

    def without(self, names: set[str | None]) -> "Encoded":
        if names <= {None} or names.isdisjoint(self.names):
            return self
        kept = [index for index, name in enumerate(self.names) if name not in names]
        levels = {name: labels for name, labels in self.levels.items() if name not in names}
        return Encoded(self.name_array.take(np.array(kept, dtype=int)), self.values[kept], levels, self.dates - names)


def encode(table: pd.DataFrame, names: pa.Array, columns: Columns, *, without: int | None = None) -> Encoded:
    """Every column of `table`, which has these `names`, as numbers, apart from the one at the place `without`."""
    require_columns([*columns.nominal, *columns.numeric, *(name for name, _ in columns.blank_codes)], names)
    if both := sorted(set(columns.nominal) & set(columns.numeric)):
        raise InputError(f"{listed(both)} cannot be both numbers and categories. Choose one type.")
    places, kinds = np.arange(len(names)), dtype_kinds(table)
    if without is not None:
        kept = places != without
        names, places, kinds = pa.concat_arrays([names[:without], names[without + 1 :]]), places[kept], kinds[kept]
    plain = (kinds == "f") | (kinds == "i") | (kinds == "u") | (kinds == "b")
    flags: dict[str, tuple[str, ...]] = {names[at].as_py(): _FLAGS for at in np.flatnonzero(kinds == "b").tolist()}
    numbers = Encoded(names, read_only(as_floats(table, places[plain])), flags)
    huge = (numbers.summary.low < -_LARGEST_EXACT) | (numbers.summary.high > _LARGEST_EXACT)
    if plain.all() and not (huge.any() or columns.nominal or columns.numeric or columns.blank_codes):
        return numbers

    values = np.zeros((len(names), len(table)))
    values[plain] = numbers.values
    plain[plain.copy()] = ~huge  # whole numbers this long are IDs, which floats would merge
    others = zip(np.flatnonzero(~plain).tolist(), table.take(places[~plain], axis=1).items(), strict=True)
    return _completed(replace(numbers, values=values), {index: cells for index, (_, cells) in others}, columns)


def encode_column(cells: pd.Series, name: pa.Array, columns: Columns) -> Encoded:
    return _completed(Encoded(name, np.empty((1, len(cells)))), {0: cells}, columns)


def _completed(encoded: Encoded, others: dict[int, pd.Series], columns: Columns) -> Encoded:
    """Fill in the columns at these places, which are not plain numbers, and apply the user's choices to all."""
    values, levels = encoded.values, encoded.levels
    dates: set[str] = set()
    unread: dict[str, pd.Categorical] = {}

    def put(name: str, index: int, cells: pd.Series) -> None:
        values[index], labels, is_date = _encoded_column(cells)
        levels.pop(name, None)
        if labels is not None:
            levels[name] = labels
        if is_date:
            dates.add(name)

    for index, cells in others.items():
        put(name := encoded.names[index], index, cells)
        if name in levels and needs_reading(cells, levels[name], values[index]):
            unread[name] = pd.Categorical.from_codes(np.nan_to_num(values[index], nan=-1).astype(int), levels[name])
    read, notices = as_in_a_file(unread, columns.nominal)
    for name, cells in read.items():
        put(name, encoded.position[name], cells)
    notices += [
        *_force_numbers(encoded, columns.numeric),
        *_blank_infinities(encoded),
        *blank_out(encoded, columns.blank_codes),
    ]
    for name in set(columns.nominal).intersection(encoded.names).difference(levels):
        index = encoded.position[name]
        values[index], levels[name] = categories(others[index] if name in dates else values[index])
    return replace(encoded, dates=frozenset(dates).difference(columns.numeric), notices=tuple(notices))


def _encoded_column(cells: pd.Series) -> tuple[np.ndarray, tuple[str, ...] | None, bool]:
    """Its values, its labels if it is categories, and whether it is dates."""
    if (held := infer_dtype(cells)) in _NUMBERS:
        numbers = (cells if cells.dtype.kind in "iuf" else cells.astype(object).fillna(np.nan)).to_numpy(dtype=float)
        if cells.dtype.kind not in "iu" or not (np.abs(numbers) > _LARGEST_EXACT).any():
            return numbers, None, False
    if held in _DATES or held.startswith("timedelta"):
        return _days(cells, held), None, held in _DATES
    return *categories(cells), False


def _days(cells: pd.Series, held: str) -> np.ndarray:
    if held == "time":
        cells, held = cells.map(lambda time: time.replace(tzinfo=None).isoformat(), na_action="ignore"), "timedelta"
    if held == "period":
        cells = cells.map(lambda period: period.start_time, na_action="ignore")
    if held.startswith("timedelta"):
        spans = pd.to_timedelta(cells)
    else:
        spans = pd.to_datetime(cells, utc=True, errors="coerce") - pd.Timestamp(0, unit="s", tz="UTC")
    return spans.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan) / 86_400


def _force_numbers(encoded: Encoded, names: Sequence[str]) -> list[Notice]:
    notices = []
    for name in sorted(encoded.levels.keys() & set(names)):
        codes, labels = encoded[name], encoded.levels.pop(name)
        known = ~np.isnan(codes)
        answers = plain_answers(labels, others=2) or labels
        numbers = parse_numbers([{"no": "0", "yes": "1"}.get(answer, answer) for answer in answers])
        if labels and np.isnan(numbers).all():
            raise InputError(f"“{name}” holds no numbers, only {listed(labels, 3)}. Keep it as categories.")
        codes[known] = numbers[codes[known].astype(int)]
        if lost := int(np.isnan(codes[known]).sum()):
            notices.append(Notice(f"“{name}” is read as numbers, which leaves {counted(lost, 'cell')} of text blank."))
    return notices


def _blank_infinities(encoded: Encoded) -> list[Notice]:
    infinite = np.isinf(encoded.values)
    if not infinite.any():
        return []
    encoded.values[infinite] = np.nan
    where = sorted(encoded.names[index] for index in np.flatnonzero(infinite.any(axis=1)))
    return [Notice(f"Treated as blank: {counted(int(infinite.sum()), 'infinite cell')} in {listed(where)}.")]


def blank_out(encoded: Encoded, codes: Sequence[tuple[str, float]]) -> list[Notice]:
    found: dict[float, dict[str, int]] = {}
    for name, code in sorted(codes):
        if name not in encoded.position:
            continue
        cells, labels = encoded[name], encoded.levels.get(name)
        if labels is None:
            coded = cells == code
        else:
            coded = np.isin(cells, [index for index, label in enumerate(labels) if label == label_text(code)])
        cells[coded] = np.nan
        if coded.any():
            found.setdefault(code, {})[name] = int(coded.sum())
    return [
        Notice(
            f"Treated as blank: {label_text(code)} in {listed(list(cells))} ({counted(sum(cells.values()), 'cell')})."
        )
        for code, cells in found.items()
    ]
