"""Type one column that is not plainly numbers: numbers with a few words, dates, or labels and codes."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from costfs_core._base.answer_words import are_ticks, plain_answers
from costfs_core._base.labels import commonest_spellings
from costfs_core.reading.cells import CODE, DASH, DATE, FLAG, LIMIT, NUMBER, PADDED, UNIT, Cells
from costfs_core.reading.dates import parse_dates
from costfs_core.reading.grid import TEXT
from costfs_core.reading.remarks import Remark, Remarks
from costfs_core.reading.shapes import Shape

CODE_NAME = re.compile(r"(?i)icd|code|version|(?<![a-z])(?<!at.)(dx|diag(nosis)?)(?![a-z])")
_DIAGNOSIS = re.compile(
    r"(?i).*icd[\W_]?(9.*|code.*)?|((primary|main|secondary)[\W_]?)?(dx|diag(nosis)?)[\W_]?(code)?\d*"
)
_FLAGS = {"h", "hh", "l", "ll", "n", "*", "**", "↑", "↓"}  # how a laboratory marks a result
_CYCLES = re.compile(r"(?i)(?<![a-z])(ct|cq)(?![a-z])|cycle.?thresh")
MANY_VALUES = 10  # so many different numbers are a measurement, however many words stand between them
_FEW_WORDS = 0.1
_SAME_UNIT, _OTHER_UNIT = 1.25, 5  # ratios of medians
_PART_OF_A_YEAR = re.compile("m|mo|mth|month|w|wk|week|d|day")  # babies of 9 months may stand among children of 9
_GRADES = range(5)
Kinds = dict[tuple[tuple[str, ...], bool], pd.CategoricalDtype]


@dataclass(eq=False)
class Column:
    """A column's different cells, with how often each occurs."""

    name: str
    texts: pa.Array
    traits: np.ndarray
    values: np.ndarray
    units: np.ndarray
    shapes: np.ndarray
    counts: np.ndarray
    positions: np.ndarray  # of each row's cell

    @staticmethod
    def of(name: str, entries: np.ndarray, cells: Cells, ordered: bool) -> "Column":
        positions, distinct = pd.factorize(entries, sort=ordered)
        texts = cells.grid.texts.take(distinct)
        if texts.null_count:
            texts = pc.coalesce(texts, pa.array(cells.values[distinct]).cast(TEXT))
        encoded = texts.dictionary_encode()
        merged = encoded.indices.to_numpy()
        chosen = np.empty(len(encoded.dictionary), np.int32)
        chosen[merged] = distinct
        positions = merged[positions]
        meanings = cells.traits[chosen], cells.values[chosen], cells.units[chosen], cells.shapes[chosen]
        return Column(name, encoded.dictionary, *meanings, np.bincount(positions), positions)

    def has(self, traits: int) -> np.ndarray:
        return self.traits & traits > 0

    def count(self, which: np.ndarray) -> int:
        return int(self.counts[which].sum())

    def spell(self, which: np.ndarray) -> list[str]:
        """A few of these cells, the commonest first."""
        found = np.flatnonzero(which)
        return self.texts.take(found[np.argsort(-self.counts[found], kind="stable")[:3]]).to_pylist()

    def matching(self, which: np.ndarray, pattern: str) -> np.ndarray:
        found = which.copy()
        found[which] = [bool(re.fullmatch(pattern, text)) for text in self.texts.filter(which).to_pylist()]
        return found

    def remark(self, remarks: Remarks, kind: Remark, which: np.ndarray) -> None:
        if which.any():
            remarks.add(kind, self.name, self.count(which), self.spell(which))

    @cached_property
    def filled(self) -> np.ndarray:
        return (self.traits > 0) & (self.traits != DASH)


def as_numbers(column: Column, unit_names: list[str], remarks: Remarks) -> np.ndarray | None:
    """Each different cell's number; None if this is not a column of numbers.

    A word is NaN, or infinite if it says that the result lies beyond an end of the scale.
    """
    numbers = column.has(NUMBER)
    if not numbers.any():
        return None
    values = column.values.copy()
    if column.has(FLAG).any() and np.isin(values[numbers], range(MANY_VALUES)).all():  # "1 (low)", "2 (high)"
        numbers &= ~column.has(FLAG)
    with_unit = numbers & column.has(UNIT)
    if with_unit.any():
        with_unit &= ~_lettered_flags(column, unit_names, numbers, with_unit)
    bare = numbers & ~with_unit
    if with_unit.any():
        unit = np.bincount(column.units[with_unit], column.counts[with_unit]).argmax()
        same = with_unit & (column.units == unit)
        numbers = _in_one_unit(column, bare, same, unit_names[unit])
        if (with_unit & ~same).any() and numbers.sum() < MANY_VALUES:  # "1 mild", "2 severe"
            return None
        if unit_names[unit] == "%" and bare.any() and np.abs(values[bare]).max() <= 1 < np.abs(values[same]).max():
            values[same] /= 100  # a spreadsheet stores 45% as 0.45
    words = column.filled & ~numbers
    lowest, highest = _beyond_the_scale(column, numbers, words)
    unknown = words & ~lowest & ~highest
    if not _mostly_numbers(column, numbers, unknown if numbers.sum() > len(_GRADES) else words):
        return None
    if (codes := _codes(column, numbers, words)).any():
        column.remark(remarks, Remark.CODES, codes)
        return None
    column.remark(remarks, Remark.WORDS, unknown)
    column.remark(remarks, Remark.LOWEST, lowest)
    column.remark(remarks, Remark.HIGHEST, highest)
    column.remark(remarks, Remark.LIMITS, numbers & column.has(LIMIT))
    column.remark(remarks, Remark.UNITS, numbers & column.has(UNIT | FLAG))
    return np.select([numbers, lowest, highest], [values, -np.inf, np.inf], np.nan)


def _in_one_unit(column: Column, bare: np.ndarray, marked: np.ndarray, unit: str) -> np.ndarray:
    """Bare numbers and those `marked` with a unit, if they are on one scale; or else the commoner kind."""
    if not re.search(r"\w", unit):
        return bare | marked
    zero = bare & (column.values == 0)
    with_it, without = (column.values[each].repeat(column.counts[each]) for each in (marked, bare & ~zero))
    apart = np.nan
    if min(len(with_it), len(without)) >= MANY_VALUES:
        smaller, larger = sorted(abs(np.median(each)) for each in (with_it, without))
        apart = larger / smaller if smaller else np.nan
    if column.count(marked) > column.count(bare):
        return marked | (zero if apart > _OTHER_UNIT else bare)
    return bare | marked if apart < _SAME_UNIT and not _PART_OF_A_YEAR.fullmatch(unit) else bare


def _lettered_flags(column: Column, unit_names: list[str], numbers: np.ndarray, with_unit: np.ndarray) -> np.ndarray:
    """The cells whose H or L is a flag, not hours or litres."""
    units = [unit for unit in np.unique(column.units[with_unit]).tolist() if unit_names[unit] in _FLAGS]
    flagged, bare = with_unit & np.isin(column.units, units), numbers & ~with_unit
    is_a_lab = bare.any() or (len(units) > 1 and numbers.sum() >= MANY_VALUES)
    if not is_a_lab or column.count(with_unit & ~flagged) > _FEW_WORDS * column.count(numbers):
        return np.zeros_like(flagged)
    if [unit_names[unit] for unit in units] == ["l"] and (usual := np.median(column.values[bare])) >= 100:
        return flagged & (column.values > usual / 10)  # not 2 L among millilitres
    return flagged


def _beyond_the_scale(column: Column, numbers: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The words that stand for the lowest result, and for the highest."""
    undetected, over = column.shapes == Shape.UNDETECTED, column.shapes == Shape.OVER_RANGE
    # The less there is to find, the more cycles a PCR takes.
    if _CYCLES.search(column.name) and numbers.any() and 15 <= np.median(column.values[numbers]) <= 40:
        return over, undetected | column.matching(words, "(?i)undet(ermined|[.])?|no c[tq]")
    return undetected, over


def _mostly_numbers(column: Column, numbers: np.ndarray, words: np.ndarray) -> bool:
    limits = numbers & column.has(LIMIT)
    exact = np.unique(column.values[numbers & ~limits])
    different = len(exact)
    if not different:  # "<30" and ">30" are classes
        return False
    if limits.any() and np.isin(exact, _GRADES).all() and np.isin(column.values[limits], exact).all():
        return False  # so are 1, 2 and ">2"
    if different >= MANY_VALUES and different > words.sum():
        return True
    if column.matching(words, "(?i)none").any():  # None, 1, 2
        return False
    answers = plain_answers(column.texts.filter(words).to_pylist()) if np.isin(exact, (0, 1)).all() else None
    if answers and {"no", "yes"}.intersection(answers):  # 0, 1, Yes
        return False
    number_cells, word_cells = column.count(numbers), column.count(words)
    if word_cells <= _FEW_WORDS * (number_cells + word_cells):
        return True
    is_scale = different > len(_GRADES) or 2 * numbers.sum() > number_cells
    return is_scale and different > words.sum() and number_cells >= word_cells


def _codes(column: Column, numbers: np.ndarray, words: np.ndarray) -> np.ndarray:
    """The cells that show these numbers to be codes: 007, V57 or 3b, 401 as a diagnosis, 250.1 beside 250.10."""
    cells = column.count(column.filled)
    if (padded := numbers & column.has(CODE)).any():
        return padded
    if column.count(padded := numbers & column.has(PADDED)) > _FEW_WORDS * cells:
        return padded
    if words.any():
        lettered = column.matching(words, r"[A-Z]\d+(\.\d+)?|\d[A-Da-d]")
        if lettered.any() and (CODE_NAME.search(column.name) or column.count(lettered) > max(1, cells / 200)):
            return lettered
    values = column.values[numbers]
    three_digits = np.median(values) >= 100 and values.max() < 1000
    if three_digits and _DIAGNOSIS.fullmatch(column.name):
        return numbers
    if CODE_NAME.search(column.name) or (three_digits and len(values) <= max(20, cells / 3)):
        decimals = column.matching(numbers, r"\d+\.\d+")
        return decimals & pd.Index(np.where(decimals, column.values, np.nan)).duplicated(keep=False)
    return np.zeros_like(numbers)


def as_dates(column: Column, remarks: Remarks) -> np.ndarray | None:
    shaped = column.has(DATE)
    if 2 * column.count(shaped) <= column.count(column.filled):
        return None
    dates = np.full(len(shaped), np.datetime64("NaT", "us"))
    dates[shaped], assumed = parse_dates(column.texts.filter(shaped))
    if 2 * column.count(~np.isnat(dates)) <= column.count(column.filled):
        return None
    column.remark(remarks, Remark.NOT_DATES, column.filled & np.isnat(dates))
    column.remark(remarks, Remark.DAY_FIRST, shaped & assumed)
    return dates[column.positions]


def as_labels(column: Column, remarks: Remarks, kinds: Kinds, ordered: bool = False) -> pd.Categorical:
    """Categories. `kinds` is shared by a table's columns, since thousands of them can have the same labels."""
    known = column.traits > 0
    texts = column.texts.filter(known).to_pylist()
    if (~known).sum() > 1 and are_ticks(texts) and "" in (all_texts := column.texts.to_pylist()):
        known = np.array(list(map(bool, all_texts)))  # an empty tick box means no, unlike one that says “n/a”
        texts = [text if text in texts else "unknown" for text in all_texts if text]
    labels = commonest_spellings(texts, column.counts[known].tolist())
    if labels != texts:
        respelled = known.copy()
        respelled[known] = [label != text for label, text in zip(labels, texts, strict=True)]
        column.remark(remarks, Remark.SPELLINGS, respelled)
    levels = tuple(dict.fromkeys(labels) if ordered else sorted(dict.fromkeys(labels)))
    if (kind := (levels, ordered)) not in kinds:
        kinds[kind] = pd.CategoricalDtype(pd.Index(pa.array(levels, TEXT), dtype="str"), ordered)
    code = dict(zip(levels, range(len(levels)), strict=True))
    codes = np.full(len(known), -1, np.min_scalar_type(-len(known) - 1))
    codes[known] = [code[label] for label in labels]
    return pd.Categorical.from_codes(codes[column.positions], dtype=kinds[kind], validate=False)
