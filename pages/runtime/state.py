"""One user's table, choices and results. Nothing here is shared between users or written to disk.

`Settings` is the one truth about choices. Widgets show it and change it, so they may come and go with their page.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from costfs_core._base import InputError, Kept, Progress
from costfs_core.analyses import result_of
from costfs_core.data import Dataset, build_dataset
from costfs_core.examples import EXAMPLES, Example
from costfs_core.reading import Source, read_source
from costfs_core.settings import Costs, Outcome, Settings
from costfs_core.study import Study
from pages.runtime import edits

Result = TypeVar("Result")
OutcomeKey = tuple[str, frozenset[str]]  # a column and its classes
NO_COSTS: dict[str, Any] = {"costs": Costs(), "scenarios": (), "sweep": None}  # the settings that name classes


@dataclass
class Workspace:
    """All that belongs to one opened table. Opening another starts a new one, which frees the old."""

    source: Source
    data: bytes  # the file as it came, to read it again in another way
    settings: Settings
    opened_with: Settings
    example: Example | None
    edition: int = 0
    view: dict[str, Any] = field(default_factory=dict)  # what is opened or picked on screen, which is no setting
    costs_are_for: OutcomeKey | None = None
    other_costs: dict[OutcomeKey, dict[str, Any]] = field(default_factory=dict)
    other_outcomes: dict[str, Outcome] = field(default_factory=dict)  # how each was split, merged and ordered

    @cached_property
    def kept(self) -> Kept[pd.DataFrame]:
        return Kept(self.source.table)


def current() -> Workspace:
    if "analysis" not in st.session_state:
        open_example(next(iter(EXAMPLES.values())))
    return st.session_state["analysis"]


def holds_own_table() -> bool:
    return "analysis" in st.session_state and (current().example is None or set_aside() is not None)


def set_aside() -> Workspace | None:
    """The user's own table, while they look at one of ours."""
    return st.session_state.get("set aside")


def put_aside() -> None:
    """Before opening a table of ours. The choices are kept, and the results freed."""
    if holds_own_table() and not set_aside():
        st.session_state["set aside"] = replace(current(), view={})


def take_back() -> None:
    if own := st.session_state.pop("set aside", None):
        _take_up(own)


def drop_set_aside() -> None:
    st.session_state.pop("set aside", None)


def source() -> Source:
    return current().source


def settings() -> Settings:
    return current().settings


def open_source(source: Source, data: bytes, settings: Settings, example: Example | None = None) -> None:
    """Put a table and all its settings in place of the present ones. `source` was read from `data`."""
    _take_up(Workspace(source, data, settings, settings, example))


def _take_up(analysis: Workspace) -> None:
    if "analysis" in st.session_state:
        analysis.edition = current().edition + 1
        edits.retire_all()
    st.session_state["analysis"] = analysis


def open_example(example: Example) -> None:
    put_aside()
    data = example.path.read_bytes()
    open_source(read_source(data, example.settings.reading, name=example.path.name), data, example.settings, example)


def change(**choices: Any) -> None:
    """Replace fields of the settings, such as `change(outcome=…)`. For `reading`, use `open_source`.

    Costs and scenarios belong to an outcome: another outcome starts with equal costs, and going back restores them.
    """
    analysis = current()
    if "outcome" in choices or "columns" in choices:
        analysis.costs_are_for = analysis.costs_are_for or _outcome_key()
    analysis.settings = replace(analysis.settings, **choices)
    if "outcome" in choices or "columns" in choices:
        before, after = analysis.costs_are_for, _outcome_key()
        if before and after and before != after and "costs" not in choices:
            analysis.other_costs[before] = {name: getattr(analysis.settings, name) for name in NO_COSTS}
            analysis.settings = replace(analysis.settings, **analysis.other_costs.get(after, NO_COSTS))
        analysis.costs_are_for = after or before


def dataset() -> Dataset:
    """The table as the present settings make it. Raises InputError if they do not fit it."""
    return of_table("dataset", build_dataset, settings().outcome, settings().columns)


def study() -> Study:
    """The user's study, kept across cost edits. Raises InputError as `dataset` does."""
    return kept_study().subject


def result(name: str, progress: Progress | None, **choices: Any) -> Any:
    """One of `ANALYSES` under the present settings, with any `choices` in place of theirs."""
    return result_of(name, kept_study(), replace(settings(), **choices), progress)


def of_table(kind: str, function: Callable[..., Result], *arguments: Any) -> Result:
    """`function(table, *arguments)`, kept until an argument changes."""
    return current().kept(kind, function, *arguments)


def kept_study() -> Kept[Study]:
    """Keeps results of the study likewise, and lets them go with it."""
    return of_table("study", lambda _, *given: Kept(Study.from_dataset(*given)), dataset(), settings().parameters)


def key(name: str) -> str:
    """A widget key that changes, and so resets its widget, whenever a table or a settings file is opened."""
    return f"{name}-{current().edition}"


def bound(name: str, value: Any, commit: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows `value` and hands each edit to `commit` before the page is drawn again."""
    return edits.showing(name, key(name), value, commit)


def viewed(name: str, default: Any) -> dict[str, Any]:
    """As `bound`, for a control that only chooses what is on screen."""
    view = current().view
    return bound(f"view-{name}", view.get(name, default), partial(view.__setitem__, name))


def _outcome_key() -> OutcomeKey | None:
    try:
        built = dataset()
    except InputError:
        return None
    return built.response.column, frozenset(built.classes)
