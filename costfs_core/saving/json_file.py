"""What the settings file and the panel file share: a name, a version, a size limit, and messages that say which."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from costfs_core._base.messages import InputError


@dataclass(frozen=True)
class JsonFormat:
    kind: str
    version: int
    megabytes: int
    origin: str  # where such a file is saved

    @property
    def name(self) -> str:
        return f"costfs-{self.kind}"

    def content(self, file: str | PathLike[str] | bytes) -> dict[str, Any]:
        """The parsed file, if it is of this format and of a version that can be read."""
        raw = self._parsed(file if isinstance(file, bytes) else self._head(Path(file)))
        if not isinstance(raw, dict) or raw.get("format") != self.name:
            raise InputError(f"This is not a CostFS {self.kind} file. Choose one that was saved {self.origin}.")
        version = raw.get("version")
        if not isinstance(version, int) or version < 1:
            raise self.damaged("it has no valid version")
        if version > self.version:
            raise InputError(
                f"The {self.kind} file is of version {version}, from a newer CostFS; this one reads up to version "
                f"{self.version}. Update CostFS to open it."
            )
        return raw

    def damaged(self, cause: object) -> InputError:
        return InputError(f"The {self.kind} file is damaged ({str(cause).rstrip('.')}). Correct it, or save it again.")

    def _head(self, path: Path) -> bytes:
        try:
            with path.open("rb") as file:
                return file.read(self.megabytes * 2**20 + 1)
        except OSError as error:
            raise InputError(f"The {self.kind} file “{path}” cannot be opened: {error.strerror}.") from None

    def _parsed(self, content: bytes) -> Any:
        if len(content) > self.megabytes * 2**20:
            raise InputError(f"This is not a CostFS {self.kind} file: it is over {self.megabytes} MB. Choose another.")
        try:
            return msgspec.json.decode(content.decode("utf-8-sig"))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise self.damaged(error) from None
