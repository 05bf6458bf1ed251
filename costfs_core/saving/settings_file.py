"""Settings as a JSON file, with the name and digest of the data they were made for. It holds no patient rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from costfs_core._base.messages import InputError, Notice, listed
from costfs_core.measures.registry import measures_named
from costfs_core.settings import Settings
from costfs_core.whatif.scenarios import checked_scenarios

if TYPE_CHECKING:
    from costfs_core.reading import Source

FORMAT = "costfs-settings"
VERSION = 1  # raise it when a file could be misread by the CostFS before
MOST_MEGABYTES = 10


@dataclass(frozen=True)
class DataFile:
    name: str
    sha256: str


@dataclass(frozen=True, kw_only=True)
class SettingsFile:
    format: str = FORMAT
    version: int = VERSION
    data: DataFile | None = None
    settings: Settings

    def notices(self, source: Source) -> tuple[Notice, ...]:
        """A caution unless `source` is the very file that the settings were saved with."""
        if self.data is None or self.data.sha256 == source.digest:
            return ()
        text = (
            f"The settings were saved with “{self.data.name}” as it was then, and the contents of “{source.name}” "
            "differ. The numbers may differ too."
        )
        return (Notice(text, caution=True),)


def settings_json(settings: Settings, source: Source | None = None) -> bytes:
    """The file's contents. With `source`, opening it later can tell whether the data are the same."""
    data = None if source is None else DataFile(source.name, source.digest)
    saved = SettingsFile(data=data, settings=settings)
    return msgspec.json.format(msgspec.json.encode(saved, enc_hook=lambda number: number.item())) + b"\n"


def read_settings(file: str | PathLike[str] | bytes) -> SettingsFile:
    """Open a settings file, given as a path or as its contents. A field that it omits takes its default."""
    raw = _parsed(file if isinstance(file, bytes) else _head(Path(file)))
    if not isinstance(raw, dict) or raw.get("format") != FORMAT:
        raise InputError("This is not a CostFS settings file. Choose one that was saved from the Report page.")
    version = raw.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            f"The settings file is of version {version}, from a newer CostFS; this one reads up to version {VERSION}. "
            "Update CostFS to open it."
        )
    if not isinstance(version, int) or version < 1:
        raise _damaged("it has no valid version")
    try:
        saved = msgspec.convert(raw, SettingsFile)
        _check_choices(saved.settings)
    except (msgspec.ValidationError, InputError) as error:
        raise _damaged(error) from None
    # A misspelt field would otherwise quietly leave its default in force.
    if unknown := list(_unknown_fields(raw, msgspec.to_builtins(saved))):
        raise _damaged(f"there is no setting {listed(unknown)}")
    return saved


def _check_choices(settings: Settings) -> None:
    measures_named(settings.measures)
    checked_scenarios(settings.scenarios)
    if settings.sweep:
        measures_named(settings.sweep.measures)
    if settings.stability:
        measures_named([settings.stability.measure])
        if settings.stability.top < 1:
            raise InputError("stability needs at least 1 top place")
    if settings.check:
        measures_named([settings.check.measure, *(settings.check.compared or ())])


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MOST_MEGABYTES * 2**20 + 1)
    except OSError as error:
        raise InputError(f"The settings file “{path}” cannot be opened: {error.strerror}.") from None


def _parsed(content: bytes) -> Any:
    if len(content) > MOST_MEGABYTES * 2**20:
        raise InputError(f"This is not a CostFS settings file: it is over {MOST_MEGABYTES} MB. Choose another.")
    try:
        return msgspec.json.decode(content.decode("utf-8-sig"))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _damaged(error) from None


def _damaged(cause: object) -> InputError:
    return InputError(f"The settings file is damaged ({str(cause).rstrip('.')}). Correct it, or save it again.")


def _unknown_fields(given: Any, known: Any) -> Iterator[str]:
    if isinstance(given, dict):
        for name, value in given.items():
            yield from _unknown_fields(value, known[name]) if name in known else [name]
    elif isinstance(given, list):
        for pair in zip(given, known, strict=True):
            yield from _unknown_fields(*pair)
