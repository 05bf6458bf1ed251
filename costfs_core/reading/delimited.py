"""Delimited text, from a file or pasted from a spreadsheet."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from costfs_core._base.messages import InputError
from costfs_core.reading.grid import BATCH_CELLS, TEXT, Entries, Grid, matches
from costfs_core.reading.limits import Limits
from costfs_core.settings import Reading

DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "vertical bar", " ": "spaces"}
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western (Windows-1252)",
    "cp850": "Western (DOS, code page 850)",
    "mac-roman": "Western (old Mac)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (code page 949)",
}
# A table has too few words to tell the others from Windows-1252, which is far more common.
_GUESSED = ("ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251", "cp932", "gb18030")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 8_000
_OUTER, _INNER = "\x1e", "\x1f"  # stand-ins for a separator between cells and inside one
NOT_A_TABLE = "Open a table saved as CSV or other delimited text, Excel, ODS, SPSS, Stata, SAS, Parquet or ARFF."


def guess_encoding(data: bytes) -> str:
    import chardet

    guess = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_GUESSED, compat_names=False)
    return (guess["encoding"] or "utf-8").replace("ascii", "utf-8")


def decoded(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except LookupError:
        raise InputError(f"“{encoding}” is not a text encoding. Choose one such as utf-8 or cp1252.") from None
    except UnicodeError:
        raise InputError(
            f"The file is not {encoding} text. Choose its encoding, if it is text. {NOT_A_TABLE}"
        ) from None


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, with \\n for every kind of line end, and its encoding."""
    encoding = encoding or guess_encoding(data)
    text = decoded(data, encoding).removeprefix("\ufeff")
    start = text[:_SAMPLE_CHARACTERS]
    if len(re.findall("[\x01-\x08\x0e-\x19]", start)) > len(start) / 100 or start.count("\0") > 0.9 * len(start):
        raise InputError(f"The file is not text, nor a kind of table that can be read. {NOT_A_TABLE}")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text, encoding


def read_delimited(text: str, reading: Reading, limits: Limits) -> tuple[Grid, str]:
    """The grid, and the separator of its cells."""
    delimiter, quote, escape = _dialect(text, reading.delimiter)
    limits.check_shape(text.count("\n") - 1, 1)  # less the header
    lines = pc.split_pattern(pa.array([text], TEXT), "\n").flatten()
    if delimiter == " ":
        lines = pc.ascii_trim_whitespace(lines)
        lines = pc.binary_join(pc.ascii_split_whitespace(lines), pa.scalar(" ", TEXT))
    if is_quoted := quote in text:
        lines = _unquoted(lines, delimiter, quote, escape)
    step = max(1, BATCH_CELLS * 4 * len(lines) // (len(text) + 1))

    entries, cells, lengths, width, repeats = Entries(), [], [], 0, True
    for start in range(0, len(lines), step):
        texts, counts = _split(lines[start : start + step], delimiter)
        width = max(width, int(counts.max()))
        limits.check_shape(len(lines) - 2, width)
        positions: np.ndarray | slice = slice(None)
        if repeats:  # measurements to many digits do not, and looking for their repeats is costly
            encoded = texts.dictionary_encode()
            texts, positions = encoded.dictionary, encoded.indices.to_numpy()
            repeats = len(texts) < 0.8 * len(encoded)
        texts = pc.ascii_rtrim(texts, delimiter)
        texts = pc.replace_substring(texts, _INNER, delimiter) if is_quoted else texts
        cells.append(entries.add_texts(texts)[positions])
        lengths.append(counts)
    length = np.concatenate(lengths)
    if reading.delimiter is None and _is_prose(lines, length):
        raise InputError(f"The file is running text, not a table. If it is one, choose its separator. {NOT_A_TABLE}")
    padded = np.zeros((len(length), width), np.int32)
    padded[np.arange(width, dtype=np.int32) < length[:, None]] = np.concatenate(cells)
    return replace(entries.grid(padded), lengths=length, quoted=is_quoted), delimiter


def _is_prose(lines: pa.Array, lengths: np.ndarray) -> bool:
    """Sentences, with no steady number of cells. A table with a column of notes has one."""
    some = np.flatnonzero(pc.binary_length(lines).to_numpy())
    some = some[:: len(some) // _SAMPLE_LINES + 1]
    if len(some) > 2 and np.bincount(lengths[some], minlength=3)[2:].max() >= 0.8 * len(some):
        return False
    texts = [line[:_SAMPLE_CHARACTERS] for line in lines.take(some).to_pylist()]
    words = " ".join(texts).split()
    return (
        2 * sum(bool(re.search(r"\S[,;|]\S|\S\t", text)) for text in texts) < len(texts) <= len(words) / 4
        and sum(bool(re.fullmatch(r"\W?[^\W\d]+([-'’][^\W\d]+)*\W{0,2}", word)) for word in words) >= 0.7 * len(words)
        and any(word.endswith((".", "?", "!")) for word in words)
    )


def _split(lines: pa.Array, delimiter: str) -> tuple[pa.Array, np.ndarray]:
    """Every cell, still ending in its separator so that nothing is copied, and the number of cells in each line."""
    _, offsets, data = pc.binary_join_element_wise(lines, pa.scalar("", TEXT), pa.scalar(delimiter, TEXT)).buffers()
    line_ends = np.frombuffer(offsets, np.int64, len(lines) + 1)
    ends = np.flatnonzero(np.frombuffer(data, np.uint8, line_ends[-1]) == ord(delimiter)) + 1
    cells = pa.LargeStringArray.from_buffers(len(ends), pa.py_buffer(np.concatenate([[0], ends])), data)
    return cells, np.diff(np.searchsorted(ends, line_ends, side="right"))


def _dialect(text: str, delimiter: str | None) -> tuple[str, str, str | None]:
    from clevercsv import Detector

    if delimiter is not None and (len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n'):
        raise InputError(f"The separator is {delimiter!r}. Give one character, such as a comma or a semicolon.")
    lines = text[: 100 * _SAMPLE_CHARACTERS].split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    # Comments and padding say nothing about the separator, and their spaces would outvote it.
    sample = "\n".join(line.strip(" ") for line in lines if line.strip() and not line.startswith("#"))
    sample = re.sub(" +", " ", sample[:_SAMPLE_CHARACTERS].replace("\0", ""))
    sample = re.sub(" ?([,;\t|]) ?", r"\1", sample)
    sample = re.sub(r"(?m)(^|[,;\t|])'(?= ?[=+\-@][^'\n,;\t|]*($|[,;\t|]))", r"\1", sample)  # '+ve opens no quote
    dialect = Detector().detect(sample, delimiters=[delimiter] if delimiter else list(DELIMITERS))
    if dialect is None:
        return delimiter or ",", '"', None
    quote = "'" if dialect.quotechar == "'" else '"'
    return delimiter or dialect.delimiter or ",", quote, "\\" if dialect.escapechar == "\\" else None


def _unquoted(lines: pa.Array, delimiter: str, quote: str, escape: str | None) -> pa.Array:
    """One line a row, ready to be split: no quotes, and a stand-in for each separator inside a cell.

    Most quotes wrap a plain cell and can simply go. The csv module, several times slower, parses the other lines.
    """
    separator, inside = (rf"\x{{{ord(delimiter):x}}}", re.escape(quote + (escape or "")))
    cell = f"(?:[^{separator}{inside}]*|{quote}[^{separator}{inside}]{'+' if delimiter == ' ' else '*'}{quote})"
    is_hard = pc.match_substring_regex(lines, f"[{inside}]").to_numpy(zero_copy_only=False, writable=True)
    is_hard[is_hard] = ~matches(lines.filter(is_hard), f"{cell}(?:{separator}{cell})*")
    hard = dict(zip(np.flatnonzero(is_hard).tolist(), lines.filter(is_hard).to_pylist(), strict=True))
    options: dict[str, Any] = {"delimiter": delimiter, "quotechar": quote, "escapechar": escape}
    kept, rewritten, position = np.ones(len(lines), bool), [], 0

    def following() -> Iterator[str]:
        nonlocal position
        while position <= len(lines):  # one more than there are, so that an open quote always spans lines
            position += 1
            yield (hard.get(position - 1) or "".join(lines[position - 1 : position].to_pylist())) + "\n"

    reader = csv.reader(following(), skipinitialspace=True, **options)
    for first in hard:
        if first < position:
            continue
        position = first
        try:
            row = next(reader)
            if position > first + 1:  # a cell with line breaks, unless a stray quote is swallowing rows
                record = "\n".join(lines[first:position].to_pylist())
                next(csv.reader([record], skipinitialspace=True, strict=True, **options))
                kept[first + 1 : position] = False
        except csv.Error:
            raise InputError(
                f"A quotation mark ({quote}) opens on line {first + 1:,} and is not closed where its cell ends. "
                "Close it or remove it. If that is the last line, the file may be cut short."
            ) from None
        if delimiter == " ":
            row = [cell or " " for cell in row]
        rewritten.append(_OUTER.join(row).replace("\n", " ").replace(delimiter, _INNER).replace(_OUTER, delimiter))
    bare = pc.replace_substring(lines.filter(kept), quote, "")
    return pc.replace_with_mask(bare, is_hard[kept], pa.array(rewritten, TEXT))
