"""A file as a typed table, with the decisions that were made on the way."""

import hashlib
import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from costfs_core.messages import InputError, Notice
from costfs_core.reading.limits import Limits
from costfs_core.settings import Reading

File = str | os.PathLike[str] | BinaryIO | bytes


@dataclass(frozen=True, eq=False, kw_only=True)
class Source:
    table: pd.DataFrame
    name: str
    digest: str  # SHA-256 of the file's bytes
    format: str
    reading: Reading  # as decided; None where a choice does not apply to this format
    sheets: tuple[str, ...] = ()
    first_rows: tuple[tuple[str, ...], ...] = ()  # the file's top left corner, for choosing the header row
    notices: tuple[Notice, ...] = ()


def read_source(
    file: File, reading: Reading = Reading(), *, name: str | None = None, limits: Limits = Limits()
) -> Source:
    path = isinstance(file, str | os.PathLike)
    data = Path(file).read_bytes() if path else file if isinstance(file, bytes) else file.read()
    name = name or Path(file if path else getattr(file, "name", "table")).name
    packing = "gzip" if data[:2] == b"\x1f\x8b" else None
    table = pd.read_csv(
        io.BytesIO(data), compression=packing, keep_default_na=False, na_values=["", "?", "NA"], low_memory=False
    )
    table = table.astype({column: "category" for column in table.select_dtypes(exclude="number")})
    decided = Reading(encoding="utf-8", delimiter=",", decimal=".", header_row=1)
    return Source(table=table, name=name, digest=hashlib.sha256(data).hexdigest(), format="text", reading=decided)


def read_table(file: File, **choices: Any) -> pd.DataFrame:
    return read_source(file, Reading(**choices)).table


def read_costs(file: File) -> pd.DataFrame:
    table = read_table(file)
    return table.iloc[:, 1:].set_axis([str(label) for label in table.iloc[:, 0]])


def parse_number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"“{text}” is not a number.") from None
