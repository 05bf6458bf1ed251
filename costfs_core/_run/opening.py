"""What the commands share: opening a table and its study, and telling the user what was noticed."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterable
from typing import TYPE_CHECKING

from costfs_core._base.messages import InputError, Notice
from costfs_core._run.rank_options import settings_from
from costfs_core.settings import Reading, Settings

if TYPE_CHECKING:
    from costfs_core.reading import Source
    from costfs_core.study import Study


def open_study(given: Namespace) -> tuple[Source, Settings, Study]:
    from costfs_core.measures.registry import measures_named
    from costfs_core.saving.settings_file import read_settings
    from costfs_core.saving.settings_fit import require_fit
    from costfs_core.study import Study

    saved = read_settings(given.settings) if "settings" in given else None
    settings = settings_from(given, saved.settings if saved else Settings())
    if settings.outcome.column is None:
        raise InputError("Name the column to explain with --target, or give --settings that name it.")
    measures_named(settings.measures)  # a misspelt one is refused before a large file is read
    source = read_given(given.file, settings.reading)
    if saved:
        tell(saved.notices(source))
        require_fit(settings, source.table)
    return source, settings, Study.from_settings(source.table, settings)


def read_given(file: str, reading: Reading) -> Source:
    from costfs_core.reading import read_source

    source = read_source(sys.stdin.buffer if file == "-" else file, reading)
    tell(source.notices)
    return source


def tell_about(source: Source, study: Study) -> None:
    tell(notice for notice in study.notices if notice not in source.notices)


def tell(notices: Iterable[Notice]) -> None:
    for notice in notices:
        print(f"{'Caution' if notice.caution else 'Note'}: {notice}", file=sys.stderr)
