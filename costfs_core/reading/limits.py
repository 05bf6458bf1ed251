"""How much is read at most. Each limit is checked before the memory is spent."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass

from costfs_core._base.messages import InputError

MEGABYTE = 2**20
_LARGE_TEXT = 64 * MEGABYTE


@dataclass(frozen=True, kw_only=True)
class Limits:
    megabytes: int = 500
    unpacked_megabytes: int = 1_500
    rows: int = 2_000_000
    columns: int = 100_000
    cells: int = 100_000_000

    def check_size(self, size: int) -> None:
        if size > self.megabytes * MEGABYTE:
            raise InputError(f"The file is larger than {self.megabytes:,} MB, the limit. Save a part of it.")

    def check_unpacked_size(self, size: int) -> None:
        if size > self.unpacked_megabytes * MEGABYTE:
            raise InputError(
                f"The file unpacks to more than {self.unpacked_megabytes:,} MB, the limit. Save a part of it."
            )

    def check_shape(self, rows: int, columns: int) -> None:
        for noun, count, most in (
            ("rows", rows, self.rows),
            ("columns", columns, self.columns),
            ("cells", rows * columns, self.cells),
        ):
            if count > most:
                raise InputError(f"The table has more than {most:,} {noun}, the limit. Save a part of it.")

    def check_text(self, data: bytes) -> None:
        """Roughly, in a file so large that merely decoding it could exhaust the memory."""
        if len(data) < _LARGE_TEXT or data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):  # there a byte is half a letter
            return
        lines = data.count(b"\n") or data.count(b"\r") or 1
        self.check_shape(lines - 1, 1)
        middle = data[len(data) // 2 : len(data) // 2 + MEGABYTE]
        unquoted = re.sub(rb'(?<![^,;\t| \r\n])"[^"\r\n]*"', b"x", middle)
        separator = max((b",", b";", b"\t", b"|"), key=unquoted.count)
        if separator in unquoted:
            cells = data.count(separator) * unquoted.count(separator) // middle.count(separator)
        else:
            cells = len(unquoted.split()) * (len(data) // MEGABYTE)
        self.check_shape(lines - 1, cells // lines)


DEFAULT_LIMITS = Limits()
