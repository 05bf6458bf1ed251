"""Settings as a JSON file, with the name and digest of the data they were made for. It holds no patient rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import msgspec

from costfs_core._base.answer_words import means_unknown
from costfs_core._base.messages import InputError, Notice, listed
from costfs_core.costs.prices import as_charges
from costfs_core.measures.registry import measures_named
from costfs_core.saving.json_file import JsonFormat
from costfs_core.settings import COST_SAVED, IN_COMBINATION, ON_ITS_OWN, Settings
from costfs_core.whatif.scenarios import checked_scenarios

if TYPE_CHECKING:
    from costfs_core.reading import Source

VERSION = 2  # raise it when a file could be misread by the CostFS before
MOST_MEGABYTES = 10
_SETTINGS = JsonFormat("settings", VERSION, MOST_MEGABYTES, origin="from the Report page")


@dataclass(frozen=True)
class DataFile:
    name: str
    sha256: str


@dataclass(frozen=True, kw_only=True)
class SettingsFile:
    format: str = _SETTINGS.name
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
    """Make a settings file.

    Parameters
    ----------
    settings : Settings
        The choices to save.
    source : Source, optional
        The data. Their name and digest are saved too, so that a later reader can tell whether they are the same.

    Returns
    -------
    bytes
        JSON in UTF-8.

    Examples
    --------
    >>> import costfs_core as cf
    >>> cf.read_settings(cf.settings_json(cf.Settings(baseline="paper"))).settings.baseline
    'paper'
    """
    data = None if source is None else DataFile(source.name, source.digest)
    saved = SettingsFile(data=data, settings=settings)
    return msgspec.json.format(msgspec.json.encode(saved, enc_hook=lambda number: number.item())) + b"\n"


def read_settings(file: str | PathLike[str] | bytes) -> SettingsFile:
    """Open a settings file of version 1 or 2. A field that it omits takes its default.

    Parameters
    ----------
    file : path or bytes
        As `settings_json` or the app made it.

    Returns
    -------
    SettingsFile
        With the `settings`, and `notices(source)`, which cautions if the data are not those that they were saved with.

    Examples
    --------
    >>> import costfs_core as cf
    >>> cf.read_settings(b'{"format": "costfs-settings", "version": 1, "settings": {}}').settings.measures
    ('mdl_sampled', 'relieff_balanced')
    """
    raw = _SETTINGS.content(file)
    if raw["version"] == 1:
        _name_version_1_measures(raw.get("settings"))
    try:
        saved = msgspec.convert(raw, SettingsFile)
        _check_choices(saved.settings)
    except (msgspec.ValidationError, InputError) as error:
        raise _SETTINGS.damaged(error) from None
    # A misspelt field would otherwise quietly leave its default in force.
    if unknown := list(_unknown_fields(raw, msgspec.to_builtins(saved))):
        raise _SETTINGS.damaged(f"there is no setting {listed(unknown)}")
    if saved.version == 1:
        return replace(saved, settings=_with_version_1_classes(_with_version_1_answers(saved.settings)))
    return saved


def _with_version_1_classes(settings: Settings) -> Settings:
    """Version 1 had no numeric outcome, so 20, 25, … 80 were classes. A class named in words shows that already."""
    outcome, columns = settings.outcome, settings.columns
    named = (*settings.costs.labels, *outcome.order, outcome.case or "")
    in_words = any(each.isalpha() for label in named for each in label)
    if outcome.column in (None, *columns.nominal) or outcome.split_at is not None or in_words:
        return settings
    numeric = tuple(name for name in columns.numeric if name != outcome.column)
    return replace(settings, columns=replace(columns, nominal=(*columns.nominal, str(outcome.column)), numeric=numeric))


def _with_version_1_answers(settings: Settings) -> Settings:
    """Version 1 asked about what is now decided by default, and a “no” to it still holds."""

    def declined(start: str) -> list[str]:
        return [name for kind, name in settings.declined if kind.startswith(start)]

    columns = settings.columns
    kept = [name for name in declined("leak") if name not in (*columns.exclude, *columns.include)]
    costs = (settings.costs, *(each.costs for each in settings.scenarios))
    classes = {label for each in costs for label in (*each.labels, *dict(each.prevalence))}  # “unknown” may be one
    outcome = [str(settings.outcome.column)] if any(means_unknown(label, True) for label in classes) else []
    columns = replace(
        columns,
        include=(*columns.include, *kept),
        keep_codes=tuple(dict.fromkeys([*columns.keep_codes, *declined("blank"), *outcome])),
        patient=False if columns.patient is True and declined("patient") else columns.patient,
    )
    return replace(settings, columns=columns)


def _name_version_1_measures(settings: Any) -> None:
    """Where a version 1 file names no measure, it means the defaults of its day."""
    if not isinstance(settings, dict):
        return
    settings.setdefault("measures", [ON_ITS_OWN, IN_COMBINATION])
    alone = {"measure": ON_ITS_OWN}
    for plan, defaults in {"sweep": {"measures": [ON_ITS_OWN, COST_SAVED]}, "stability": alone, "check": alone}.items():
        if isinstance(settings.get(plan), dict):
            settings[plan] = defaults | settings[plan]


def _check_choices(settings: Settings) -> None:
    measures_named(settings.measures)
    checked_scenarios(settings.scenarios)
    if settings.sweep:
        measures_named(settings.sweep.measures)
    if settings.stability:
        measures_named([settings.stability.measure])
        if settings.stability.top < 1:
            raise InputError("stability needs at least 1 top place")
    as_charges(settings.prices)
    if settings.panel and settings.panel.compared:
        measures_named(settings.panel.compared)
    if settings.check:
        measures_named([settings.check.measure, *(settings.check.compared or ())])


def _unknown_fields(given: Any, known: Any) -> Iterator[str]:
    if isinstance(given, dict):
        for name, value in given.items():
            yield from _unknown_fields(value, known[name]) if name in known else [name]
    elif isinstance(given, list):
        for pair in zip(given, known, strict=True):
            yield from _unknown_fields(*pair)
