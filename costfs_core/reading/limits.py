"""How much is read at most. Each limit is checked before the memory is spent."""

from dataclasses import dataclass

from costfs_core._base.messages import InputError

MEGABYTE = 2**20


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


DEFAULT_LIMITS = Limits()
