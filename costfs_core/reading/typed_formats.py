"""Formats that name and type their own columns: Parquet and ARFF, and the grid of any such format."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from costfs_core._base.messages import InputError
from costfs_core.reading.grid import TEXT, Entries, Grid
from costfs_core.reading.limits import Limits

_LARGEST_EXACT = 2**53
_ATTRIBUTE = r"""(?im)^([ \t]*@attribute[ \t]+(?:'[^'\n]*'|"[^"\n]*"|[^\s'"]\S*)[ \t]+)"""


def read_parquet(data: bytes, limits: Limits) -> Grid:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(pa.BufferReader(data))
    about = file.metadata
    limits.check_shape(about.num_rows, about.num_columns)
    limits.check_unpacked_size(sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)))
    table = file.read()
    kept = [index for index, name in enumerate(table.column_names) if not name.startswith("__index_level_")]
    table = table.select(kept)
    return typed_grid(table.column_names, (column.combine_chunks() for column in table.columns))


def read_arff(text: str, start: int, limits: Limits) -> Grid:
    """`start` is where @relation stands. Whatever is above it is a comment, marked as one or not."""
    import arff

    text = "%\n" * text.count("\n", 0, start) + text[start:]
    limits.check_shape(text.count("\n") - (width := len(re.findall(r"(?im)^\s*@attribute", text))), width)
    # The library knows no tabs after keywords, dates or stated ranges, and would cut the decimals off an "integer".
    text = re.sub(r"(?im)^[ \t]*(@attribute|@relation|@data)[ \t]*", r"\1 ", text)
    text = re.sub(_ATTRIBUTE + r"date\b.*", r"\1string", text)
    text = re.sub(_ATTRIBUTE + r"(integer|real|numeric)\b.*", r"\1numeric", text)
    try:
        content = arff.loads(text)
    except arff.ArffException as error:
        line = text.split("\n")[max(error.line, 1) - 1].strip()
        raise InputError(
            f"Line {error.line:,} of the ARFF file (“{line[:40]}…”) is malformed, or does not fit the "
            f"{width:,} attributes that the file declares. Correct that line."
        ) from None
    columns = list(zip(*content["data"], strict=True)) or [()] * width
    arrays = (
        _declared(pa.array(cells, TEXT), pa.array(kind, TEXT)) if isinstance(kind, list) else pa.array(cells)
        for cells, (_, kind) in zip(columns, content["attributes"], strict=True)
    )
    return typed_grid([name for name, _ in content["attributes"]], arrays)


def _declared(cells: pa.Array, labels: pa.Array) -> pa.Array:
    return pa.DictionaryArray.from_arrays(pc.index_in(cells, labels), labels, ordered=True)


def typed_grid(names: list[str], columns: Iterable[pa.Array]) -> Grid:
    entries, positions, categories, ordered = Entries(), [], set(), set()
    for index, column in enumerate(columns):
        kind = column.type
        if pa.types.is_dictionary(kind):
            categories.add(index)
            if kind.ordered:
                ordered.add(index)
            labels = np.append(entries.texts(column.dictionary), np.int32(0))
            positions.append(labels[column.indices.cast(pa.int64()).fill_null(-1).to_numpy()])
        elif pa.types.is_floating(kind) or pa.types.is_decimal(kind) or _is_exact_integer(column):
            positions.append(entries.numbers(column.cast(pa.float64()).to_numpy(zero_copy_only=False)))
        elif pa.types.is_duration(kind):
            positions.append(entries.numbers(column.to_numpy(zero_copy_only=False) / np.timedelta64(1, "h")))
        elif pa.types.is_nested(kind) or pa.types.is_binary(kind) or isinstance(kind, pa.BaseExtensionType):
            positions.append(entries.texts(["" if cell is None else str(cell) for cell in column.to_pylist()]))
        else:
            positions.append(entries.texts(column))
    return replace(entries.named_grid(names, positions), categories=frozenset(categories), ordered=frozenset(ordered))


def _is_exact_integer(column: pa.Array) -> bool:
    """Longer ones are record numbers, which a float would merge."""
    if not pa.types.is_integer(column.type):
        return False
    return all(abs(end or 0) <= _LARGEST_EXACT for end in pc.min_max(column).as_py().values())
