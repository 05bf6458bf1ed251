"""Every format becomes a grid of cells, so that one set of rules finds the header and types the columns."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from costfs_core._base.labels import label_text

TEXT = pa.large_string()
BATCH_CELLS = 2**18  # few enough for the table of distinct texts to stay in the processor's cache

_GUARDED = re.compile(r"' *[=+\-@＝＋－＠]")  # how exports, ours too, keep a spreadsheet from reading +ve as a formula
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ufffe\uffff]"
)
_FULL_WIDTH = re.compile("[！-～]*[０-９Ａ-Ｚａ-ｚ][！-～]*")


@dataclass(frozen=True, eq=False, kw_only=True)
class Grid:
    """Cells as positions in a list of entries, so that a text that repeats is examined once. Entry 0 is empty."""

    entries: np.ndarray  # (rows, columns) int32
    texts: pa.Array  # tidied; null where the file stores a number
    stored: np.ndarray  # the numbers that the file stores as numbers; NaN elsewhere
    lengths: np.ndarray | None = None  # how many cells each line of a text file has
    has_names: bool = False  # the format itself names the columns, in row 0, and holds nothing but the table
    categories: frozenset[int] = frozenset()  # columns that the file declares to be categories
    ordered: frozenset[int] = frozenset()  # those of them whose entries are numbered in a declared order
    quoted: bool = False  # a text file with quotation marks

    def spell(self, entries: np.ndarray) -> list[str]:
        texts = self.texts.take(entries).to_pylist()
        if None not in texts:
            return texts
        return [label_text(self.stored[e]) if text is None else text for e, text in zip(entries, texts, strict=True)]

    def corner(self, rows: int, columns: int) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(self.spell(row)) for row in self.entries[:rows, :columns])


class Entries:
    """Collects a grid's entries in batches. Each method returns the positions of what it was given."""

    def __init__(self) -> None:
        self._texts = [pa.array([""], TEXT)]
        self._stored = [np.full(1, np.nan)]
        self._count = 1

    def texts(self, texts: pa.Array | Iterable[str]) -> np.ndarray:
        texts = texts.cast(TEXT) if isinstance(texts, pa.Array) else pa.array(texts, TEXT)
        encoded = texts.fill_null("").dictionary_encode()
        return self.add_texts(encoded.dictionary)[encoded.indices.to_numpy()]

    def add_texts(self, texts: pa.Array) -> np.ndarray:
        """One entry for each text, repeated or not."""
        return self._add(tidied(texts), np.full(len(texts), np.nan))

    def numbers(self, numbers: np.ndarray) -> np.ndarray:
        return self._add(pa.nulls(len(numbers), TEXT), numbers)

    def grid(self, entries: np.ndarray) -> Grid:
        return Grid(entries=entries, texts=pa.concat_arrays(self._texts), stored=np.concatenate(self._stored))

    def named_grid(self, names: list[str], columns: list[np.ndarray]) -> Grid:
        entries = np.vstack([self.texts(names), np.column_stack(columns)])
        return replace(self.grid(entries), has_names=True)

    def _add(self, texts: pa.Array, stored: np.ndarray) -> np.ndarray:
        self._texts.append(texts)
        self._stored.append(stored)
        self._count += len(texts)
        return np.arange(self._count - len(texts), self._count, dtype=np.int32)


def tidied(texts: pa.Array) -> pa.Array:
    """Texts that look the same become the same: no padding, no invisible marks, one spelling of each accent."""
    texts = pc.utf8_trim_whitespace(texts)
    irregular = pc.invert(pc.ascii_is_printable(texts))
    guarded = pc.or_(pc.starts_with(texts, '="'), pc.starts_with(texts, "'"))
    irregular = pc.or_(irregular, pc.or_(pc.match_substring(texts, "  "), guarded))
    if not irregular.true_count:
        return texts
    return pc.replace_with_mask(texts, irregular, pa.array(map(_tidy, texts.filter(irregular).to_pylist()), TEXT))


def _tidy(text: str) -> str:
    if text.startswith('="') and text.endswith('"'):  # how exports keep Excel from eating leading zeros
        text = text[2:-1]
    elif _GUARDED.match(text):
        text = text[1:]
    text = _FULL_WIDTH.sub(lambda run: unicodedata.normalize("NFKC", run[0]), _INVISIBLE.sub("", text))
    return label_text(unicodedata.normalize("NFC", text))


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Which texts are the pattern from end to end."""
    if not len(texts):  # compiling the pattern is most of the time for a small table
        return np.zeros(0, bool)
    found = pc.match_substring_regex(texts, f"^(?:{pattern})$")
    return found.fill_null(False).to_numpy(zero_copy_only=False, writable=True)
