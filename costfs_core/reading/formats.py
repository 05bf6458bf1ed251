"""Tell a file's format from its first bytes, whatever its name, and open it as a grid."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from costfs_core._base.messages import InputError, listed
from costfs_core.reading.delimited import NOT_A_TABLE, decode, read_delimited
from costfs_core.reading.grid import Grid
from costfs_core.reading.limits import MEGABYTE, Limits
from costfs_core.reading.statistical import read_statistical
from costfs_core.reading.typed_formats import read_arff, read_parquet
from costfs_core.settings import Reading

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_STATISTICAL = (
    (rb"\$FL[23]", "SPSS", "read_sav"),
    (rb"(?s).{0,200}SPSS PORT FILE", "SPSS", "read_por"),
    (rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00", "Stata", "read_dta"),
    (rb"\x00{12}\xc2\xea\x81\x60", "SAS", "read_sas7bdat"),
    (rb"HEADER RECORD\*{7}LIB", "SAS", "read_xport"),
)
_OTHER = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\{\\rtf": "a text document",
    rb"(\xef\xbb\xbf)?\s*<(?i:\?xml|!doctype|html|table)": "a web page or XML",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"': "JSON",
    rb"RD[AX][23]\n|X\n\x00\x00\x00": "R data",
}
_PROTECTED = "The file is protected by a password. Save a copy without the password and open that."


@dataclass(frozen=True, eq=False)
class Opened:
    grid: Grid
    format: str
    reading: Reading  # the choices that opening it took
    sheets: tuple[str, ...] = ()


def open_grid(data: bytes, reading: Reading, limits: Limits) -> Opened:
    data = _unpacked(data, limits)
    if data.startswith((_ZIP, _OLD_OFFICE)):
        from costfs_core.reading.workbook import read_workbook

        is_ods = b"opendocument" in data[:200] or b"content.xml" in data[-10_000:]
        with _refusing_damage("workbook", "protected by a password, damaged or cut short"):
            grid, sheet, sheets = read_workbook(data, reading.sheet, limits, merges=not is_ods)
        delimiter = None
        if lines := _lines_in_one_column(grid):
            grid, delimiter = read_delimited(lines, reading, limits)
        return Opened(grid, "ODS" if is_ods else "Excel", Reading(sheet=sheet, delimiter=delimiter), sheets)
    if re.match(rb"PAR1[\x00-\x1f]", data) and data[4] not in b"\t\r\n":
        with _refusing_damage("Parquet file"):
            return Opened(read_parquet(data, limits), "Parquet", Reading())
    for signature, name, reader in _STATISTICAL:
        if re.match(signature, data):
            with _refusing_damage(f"{name} file"):
                if reader == "read_xport" and len(data) % 80:  # whole cards; nothing else tells how many rows to expect
                    raise EOFError
                grid, encoding = read_statistical(data, name, reader, reading.encoding, limits)
            return Opened(grid, name, Reading(encoding=encoding))
    if data[8:17] == b"ENCRYPTED":  # SPSS
        raise InputError(_PROTECTED)
    for signature, kind in _OTHER.items():
        if re.match(signature, data):
            raise InputError(f"The file is {kind}, which cannot be read as a table. {NOT_A_TABLE}")

    limits.check_text(data)
    text, encoding = decode(data, reading.encoding)
    if relation := re.search(r"(?im)^[ \t]*@relation\s", text[:MEGABYTE]):
        with _refusing_damage("ARFF file"):
            return Opened(read_arff(text, relation.start(), limits), "ARFF", Reading(encoding=encoding))
    grid, delimiter = read_delimited(text, reading, limits)
    return Opened(grid, "text", Reading(encoding=encoding, delimiter=delimiter))


def _lines_in_one_column(grid: Grid) -> str | None:
    """A spreadsheet that expects another separator puts each line of a CSV file into one cell."""
    used = grid.entries.any(axis=0)
    if used.sum() != 1:
        return None
    lines = grid.spell(grid.entries[:, used.argmax()])
    some = list(filter(None, lines[:200]))
    return "\n".join(lines) if any(sum(mark in line for line in some) > 0.9 * len(some) for mark in ",;|") else None


def _unpacked(data: bytes, limits: Limits) -> bytes:
    """What a gzip file or a zip of one file holds. A workbook, which is a zip too, stays as it is."""
    if data.startswith(b"\x1f\x8b"):
        with _refusing_damage("gzip file"), gzip.open(io.BytesIO(data)) as packed:
            most, unpacked = limits.unpacked_megabytes * MEGABYTE, io.BytesIO()
            if int.from_bytes(data[-4:], "little") > most:  # its stated size, unless cut short: count, keeping nothing
                limits.check_unpacked_size(packed.seek(most + 1))
                packed.seek(0)
            while unpacked.write(packed.read(MEGABYTE)):
                limits.check_unpacked_size(unpacked.tell())
        data = unpacked.getvalue()
    if data.startswith(_ZIP):
        with _refusing_damage("workbook or zip file"), zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [each for each in archive.infolist() if not each.is_dir() and "__MACOSX" not in each.filename]
            names = [member.filename for member in members]
            limits.check_unpacked_size(sum(member.file_size for member in members))
            if any(member.flag_bits & 1 for member in members):
                raise InputError(_PROTECTED)
            if len(members) == 1:
                return archive.read(members[0])
            if "content.xml" not in names and not any(name.startswith("xl/") for name in names):
                raise InputError(f"The file holds {listed(names, 3)}, and is not a workbook. {NOT_A_TABLE}")
    return data


@contextmanager
def _refusing_damage(kind: str, fault: str = "damaged or cut short") -> Iterator[None]:
    """Each library fails on a damaged file in its own ways, and a panic in Rust is not even an Exception."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, InputError) or not (isinstance(error, Exception) or "Panic" in type(error).__name__):
            raise
        if "Cell limit" in str(error):
            raise InputError("A sheet spans too many cells. Delete stray cells far from the table.") from None
        raise InputError(f"The {kind} is {fault}. Save a plain copy of it, or save it as CSV.") from None
