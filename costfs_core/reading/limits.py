"""How much is read at most. Each limit is checked before the memory is spent."""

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
        if len(data) < _LARGE_TEXT:
            return
        lines = data.count(b"\n") or data.count(b"\r") or 1
        if not data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):  # where these bytes are also halves of letters
            self.check_shape(lines - 1, 1)
            middle = data[len(data) // 2 : len(data) // 2 + MEGABYTE]
            separator = max((b",", b";", b"\t", b"|"), key=middle.count)
            # A quoted cell may hold a separator, and a padded one several spaces.
            cells = data.count(separator) - data.count(b'"') // 2
            if separator not in middle and b'"' not in middle:
                cells = len(middle.split()) * (len(data) // MEGABYTE)
            self.check_shape(lines - 1, cells // lines)


DEFAULT_LIMITS = Limits()
