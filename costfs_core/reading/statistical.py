"""SPSS, Stata and SAS files, with their value labels, dates and durations."""

import io
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from costfs_core._base.labels import label_text
from costfs_core._base.messages import InputError
from costfs_core.reading.delimited import decoded, guess_encoding
from costfs_core.reading.grid import TEXT, Grid
from costfs_core.reading.limits import Limits
from costfs_core.reading.typed_formats import typed_grid

_STATES_ITS_ENCODING = rb"\$FL|\x00|<stata_dta><header><release>1(1[89]|2)"  # sav, sas7bdat, and Stata from 14
_HOUR, _DAY = 3_600, 86_400
_YEAR = 365.2425 * _DAY
_EPOCHS = {"SPSS": np.datetime64("1582-10-14"), "SAS": np.datetime64("1960"), "Stata": np.datetime64("1960")}
_ANY_DAY = np.array(["0001-01-01", "9999-12-31"], "datetime64[s]")
# Only a column's display format tells that its numbers are times. These give the seconds in one unit.
_DATES: dict[str, dict[str, float]] = {
    "SPSS": {r"[AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR": 1},
    "SAS": {
        r"DATETIME|(DATE|MDY)AMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|([BE]|IS)8601(D[NTXZ]|LX)|NLDATM[A-Z]*|EURDFDT": 1,
        r"H?DATE|DAY|DOWNAME|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|JUL(DAY|IAN)|MON(NAME|TH|YY)|QTRR?|YEAR"
        r"|YYMON|(WEEK|WORD)DAT[EX]|WEEK(DAY|[UVW])|([BE]|IS)8601DA|NLDATE[A-Z]*|EURDF[A-Z]+|MINGUO|NENGO": _DAY,
    },
    "Stata": {r"%-?t?d.*": _DAY, r"%-?t[cC].*": 0.001, r"%-?tw.*": _YEAR / 52},
}
_STATA_MONTHS = {r"%-?tm.*": 1, r"%-?tq.*": 3, r"%-?th.*": 6}
_DURATIONS = r"[DM]?TIME|TIMEAMPM|TOD|HHMM|HOUR|MMSS|([BE]|IS)8601(T[MXZ]|LZ)|NLTIM(E|AP)"


def read_statistical(
    data: bytes, program: str, reader: str, encoding: str | None, limits: Limits
) -> tuple[Grid, str | None]:
    """The grid and its encoding. `reader` names one of pyreadstat's, which turn declared missing codes into blanks."""
    import pyreadstat

    def read(**options: Any) -> Any:
        try:
            return getattr(pyreadstat, reader)(io.BytesIO(data), disable_datetime_conversion=True, **options)
        except (UnicodeError, pyreadstat.ReadstatError) as error:
            if not re.search("codec|encoding|character set", str(error)):
                raise
            raise InputError("The file's text is not in the encoding that it declares. Choose its encoding.") from None

    # Latin-1 hands over the bytes as they are. A portable file has an alphabet of its own.
    is_portable = reader == "read_por"
    raw = {} if is_portable or (re.match(_STATES_ITS_ENCODING, data) and not encoding) else {"encoding": "ISO-8859-1"}
    _, about = read(metadataonly=True, **raw)
    limits.check_shape(about.number_rows or 0, about.number_columns)
    most_rows = min(limits.rows, limits.cells // max(about.number_columns, 1))  # some formats do not say how many
    columns, about = read(output_format="dict", row_limit=most_rows + 1, **raw)

    names, arrays = list(columns), []
    for name, cells in columns.items():
        column = pa.array(cells, from_pandas=True)
        times = _as_times(column, program, about.original_variable_types.get(name) or "")
        arrays.append(_labelled(column, about.variable_value_labels.get(name, {})) if times is None else times)
    if not raw:
        stated = (about.file_encoding or "utf-8").lower().replace("windows-", "cp")
        return typed_grid(names, arrays), None if is_portable else stated
    (header, *arrays), encoding = _decoded([pa.array(names, TEXT), *arrays], encoding)
    return typed_grid(header.to_pylist(), arrays), encoding


def _as_times(column: pa.Array, program: str, shown: str) -> pa.Array | None:
    """Dates, or durations in hours; None for any other column. An impossible date is left for typing to report."""

    def unit(formats: Mapping[str, float]) -> float:
        return next((size for form, size in formats.items() if re.fullmatch(rf"({form})[\d.]*", shown)), 0)

    shown = shown if program == "Stata" else shown.upper()
    seconds, months, is_duration = unit(_DATES[program]), unit(_STATA_MONTHS), unit({_DURATIONS: 1})
    if not (seconds or months or is_duration) or not (
        pa.types.is_floating(column.type) or pa.types.is_integer(column.type)
    ):
        return None
    counts = column.cast(pa.float64(), safe=False).fill_null(0).to_numpy().clip(-1e15, 1e15)
    blank, epoch = column.is_null().to_numpy(zero_copy_only=False), _EPOCHS[program]
    # Stata has no durations: they are kept as moments early in 1960.
    if is_duration or (seconds == 0.001 and np.abs(counts).max() * seconds < _YEAR):
        return pa.array(counts * (seconds or 1) / _HOUR, mask=blank)
    if months:
        dates = epoch + (counts * months).clip(-1e6, 1e6).astype("timedelta64[M]")
    else:
        dates = epoch + (counts * seconds).clip(-1e12, 1e12).astype("timedelta64[s]")
    return pa.array(dates.astype("datetime64[s]").clip(*_ANY_DAY), mask=blank)


def _labelled(column: pa.Array, labels: Mapping[Any, str]) -> pa.Array:
    """Value labels as categories, in the order of their codes. A scale with few labels (0 "no pain") stays numbers."""
    if not labels or column.null_count == len(column):
        return column
    codes = column.drop_null().unique().sort()
    values = codes.to_pylist()
    if 2 * sum(value in labels for value in values) <= len(values):
        return column
    names = [labels.get(value) or (value if isinstance(value, str) else label_text(value)) for value in values]
    return pa.DictionaryArray.from_arrays(pc.index_in(column, codes), pa.array(names, TEXT), ordered=True)


def _decoded(columns: list[pa.Array], encoding: str | None) -> tuple[list[pa.Array], str]:
    """Columns that were read as Latin-1, in the chosen encoding or the likeliest."""
    texts = {
        index: column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
        for index, column in enumerate(columns)
        if pa.types.is_dictionary(column.type) or column.type in (pa.string(), TEXT)
    }
    raw = {index: [text.encode("latin-1") for text in each.dictionary.to_pylist()] for index, each in texts.items()}
    encoding = encoding or guess_encoding(b"\n".join(text for each in raw.values() for text in each))
    for index, each in texts.items():
        labels = pa.array([decoded(text, encoding) for text in raw[index]], TEXT)
        is_labelled = pa.types.is_dictionary(columns[index].type)
        columns[index] = (
            pa.DictionaryArray.from_arrays(each.indices, labels, ordered=True)
            if is_labelled
            else labels.take(each.indices)
        )
    return columns, encoding
