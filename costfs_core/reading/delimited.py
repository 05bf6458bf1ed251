"""Delimited text, from a file or pasted from a spreadsheet."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from costfs_core.messages import InputError
from costfs_core.reading.grid import BATCH_CELLS, TEXT, Entries, Grid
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
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 30_000
NOT_A_TABLE = "Open a table saved as CSV or other delimited text, Excel, ODS, SPSS, Stata, SAS, Parquet or ARFF."


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, with \\n for every kind of line end, and its encoding."""
    if encoding is None:
        guess = chardet.detect(data, max_bytes=len(data), include_encodings=_GUESSED, compat_names=False)
        encoding = (guess["encoding"] or "utf-8").replace("ascii", "utf-8")
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"“{encoding}” is not a text encoding. Choose one such as utf-8 or cp1252.") from None
    except UnicodeError:
        raise InputError(
            f"The file is not {encoding} text. Choose its encoding, if it is text. {NOT_A_TABLE}"
        ) from None
    start = text[:_SAMPLE_CHARACTERS]
    if len(re.findall("[\x01-\x08\x0e-\x19]", start)) > len(start) / 100:
        raise InputError(f"The file is not text, nor a kind of table that can be read. {NOT_A_TABLE}")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"), encoding


def read_delimited(text: str, reading: Reading, limits: Limits) -> tuple[Grid, str]:
    """The grid, and the separator of its cells."""
    delimiter, quote, escape = _dialect(text, reading.delimiter)
    breaks = text.count("\n")
    limits.check_shape(breaks - 1, 1 if delimiter == " " else text.count(delimiter) // (breaks + 1) + 1)
    lines = pc.split_pattern(pa.array([text], TEXT), "\n").flatten()
    if delimiter == " ":
        lines = pc.ascii_trim_whitespace(pc.replace_substring(lines, "\t", " "))
    step = max(1, BATCH_CELLS * 4 * len(lines) // (len(text) + 1))

    entries, cells, lengths, width = Entries(), [], [], 0
    for rows in _quoted(lines, step, delimiter, quote, escape) if quote in text else _bare(lines, step, delimiter):
        lengths.append(pc.list_value_length(rows).to_numpy())
        width = max(width, lengths[-1].max(initial=0))
        limits.check_shape(breaks - 1, int(width))
        cells.append(entries.texts(rows.flatten()))
    length = np.concatenate(lengths)
    padded = np.zeros((len(length), width), np.int32)
    padded[np.arange(width) < length[:, None]] = np.concatenate(cells)
    return replace(entries.grid(padded), lengths=length), delimiter


def _dialect(text: str, delimiter: str | None) -> tuple[str, str, str | None]:
    from clevercsv import Detector

    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise InputError(f"The separator is {delimiter!r}. Give one character, such as a comma or a semicolon.")
    lines = text[: 100 * _SAMPLE_CHARACTERS].split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    # Comments and padding say nothing about the separator, and their spaces would outvote it.
    sample = "\n".join(line.strip(" ") for line in lines if line.strip() and not line.startswith("#"))
    sample = re.sub(" +", " ", sample[:_SAMPLE_CHARACTERS])
    sample = re.sub(" ?([,;\t|]) ?", r"\1", sample)
    dialect = Detector().detect(sample, delimiters=[delimiter] if delimiter else list(DELIMITERS))
    if dialect is None:
        return delimiter or ",", '"', None
    quote = "'" if dialect.quotechar == "'" else '"'
    return delimiter or dialect.delimiter or ",", quote, "\\" if dialect.escapechar == "\\" else None


def _bare(lines: pa.Array, step: int, delimiter: str) -> Iterator[pa.Array]:
    for start in range(0, len(lines), step):
        batch = lines[start : start + step]
        yield pc.ascii_split_whitespace(batch) if delimiter == " " else pc.split_pattern(batch, delimiter)


def _quoted(lines: pa.Array, step: int, delimiter: str, quote: str, escape: str | None) -> Iterator[pa.Array]:
    def rows(texts: list[str], strict: bool) -> Iterator[list[str]]:
        options = {"delimiter": delimiter, "quotechar": quote, "escapechar": escape}
        return csv.reader(texts, skipinitialspace=True, strict=strict, **options)  # type: ignore[arg-type]

    texts = [line + "\n" for line in lines.to_pylist()] + ["\n"]
    reader, batch, done = rows(texts, strict=False), [], 0
    try:
        for row in reader:
            reached = reader.line_num  # type: ignore[attr-defined]
            if reached > done + 1:  # a cell with line breaks, unless a stray quote is swallowing rows
                next(rows(texts[done:reached], strict=True))
            done = reached
            batch.append(row)
            if len(batch) == step or done == len(texts):
                yield pa.array(batch[: -1 if done == len(texts) else None], pa.list_(TEXT))
                batch = []
    except csv.Error:
        raise InputError(
            f"A quotation mark ({quote}) opens on line {done + 1:,} and is not closed where its cell ends. "
            "Close it or remove it. If that is the last line, the file may be cut short."
        ) from None
