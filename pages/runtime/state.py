"""One user's table, choices and results. Nothing here is shared between users or written to disk.

`Settings` is the one truth about choices. Widgets show it and change it, so they may come and go with their page.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from costfs_core._base import InputError, Kept, Progress
from costfs_core.analyses import result_of
from costfs_core.data import Dataset, Response, build_dataset, build_response
from costfs_core.examples import EXAMPLES, Example
from costfs_core.reading import Source, read_source
from costfs_core.settings import Costs, Outcome, Settings
from costfs_core.study import Study
from pages.runtime import edits
from pages.runtime.regrouping import classes_key, followed, with_prevalences_of

Result = TypeVar("Result")
Work = dict[str, Any]  # the entries of the session's state that outlast a reload
MOST_SET_ASIDE = 3
SECOND_COHORT = "second cohort"  # its place in a workspace's view


@dataclass(eq=False)
class Workspace:
    """All that belongs to one opened table. Opening another starts a new one, and sets the old aside."""

    source: Source
    data: bytes  # the file as it came, to read it again in another way
    settings: Settings
    opened_with: Settings
    example: Example | None
    is_made_up: bool = False  # a classroom problem
    edition: int = 0
    view: dict[str, Any] = field(default_factory=dict)  # what is opened or picked on screen, which is no setting
    costs_are_for: Response | None = None
    other_classes: dict[object, Settings] = field(default_factory=dict)  # as each set of classes was left
    other_horizons: dict[object, Settings] = field(default_factory=dict)  # likewise
    other_outcomes: dict[str, Outcome] = field(default_factory=dict)  # how each was split, merged and ordered
    carried: tuple[Costs, str] | None = None  # what the last change of classes made of the costs, and in words

    @cached_property
    def kept(self) -> Kept[pd.DataFrame]:
        return Kept(self.source.table)

    @property
    def is_own(self) -> bool:
        return not (self.example or self.is_made_up)

    @property
    def holds_work(self) -> bool:
        """Merely visiting a page gives it its usual plan, which is no work."""
        opened = vars(self.opened_with)
        return self.is_own or any(
            choice != opened[name] and not (opened[name] is None and choice == type(choice)())
            for name, choice in vars(self.settings).items()
        )

    def __copy__(self) -> "Workspace":
        """The same table and choices, without the results."""
        own: dict[str, Any] = {name: dict(part) for name, part in vars(self).items() if isinstance(part, dict)}
        return replace(self, **own)


def work() -> Work:
    return st.session_state.setdefault("work", {})


def keep(name: str, value: Any) -> None:
    """Set an entry of the session's state so that it outlasts a reload."""
    work()[name] = st.session_state[name] = value


def lasting(name: str) -> dict[str, Any]:
    """A dictionary that outlasts a reload."""
    if name not in work():
        keep(name, {})
    return work()[name]


def workspaces(of: Work) -> list[Workspace]:
    return [of["analysis"], *of.get("set aside", ())] if "analysis" in of else []


def without_own_tables(of: Work) -> Work:
    """Of a tab that has opened a table of its own, only what was chosen in the Classroom remains."""
    is_private = any(each.is_own or SECOND_COHORT in each.view for each in workspaces(of))
    return {name: part for name, part in of.items() if name == "classroom" or not is_private}


def current() -> Workspace:
    if "analysis" not in st.session_state:
        open_example(next(iter(EXAMPLES.values())))
    return st.session_state["analysis"]


def holds_work() -> bool:
    return any(each.holds_work for each in workspaces(work()))


def own_tables() -> list[Workspace]:
    return [each for each in workspaces(work()) if each.is_own]


def is_lost() -> bool:
    """Whether this tab had work that the server no longer has, and has yet to be told."""
    return work().get("lost", False)


def set_aside() -> list[Workspace]:
    """The tables that were open before, latest first."""
    return work().get("set aside", [])


def put_aside() -> None:
    """Before opening another table. The choices are kept, and the results freed."""
    if "analysis" not in st.session_state or not current().holds_work:
        return
    tables = [replace(copy(current()), view={}), *set_aside()]
    if len(tables) > MOST_SET_ASIDE:  # an example goes first, then a file that was never given an outcome
        tables.remove(min(reversed(tables), key=lambda each: (each.is_own, bool(each.settings.outcome.column))))
    keep("set aside", tables)


def take_back(earlier: Workspace) -> None:
    keep("set aside", [each for each in set_aside() if each is not earlier])
    put_aside()
    _take_up(earlier)


def close_tables() -> None:
    """Forget every table, and all that was chosen for it."""
    open_example(next(iter(EXAMPLES.values())))
    keep("set aside", [])
    lasting("cost drafts").clear()


def source() -> Source:
    return current().source


def settings() -> Settings:
    return current().settings


def open_source(
    source: Source, data: bytes, settings: Settings, example: Example | None = None, is_made_up: bool = False
) -> None:
    """Put a table and all its settings in place of the present ones. `source` was read from `data`."""
    _take_up(Workspace(source, data, settings, settings, example, is_made_up))


def reopen(source: Source, settings: Settings) -> None:
    """The same file, perhaps read in another way, with other settings."""
    analysis = current()
    open_source(source, analysis.data, settings, analysis.example, analysis.is_made_up)


def _take_up(analysis: Workspace) -> None:
    if "analysis" in st.session_state:
        analysis.edition = current().edition + 1
        edits.retire_all()
    keep("analysis", analysis)
    keep("lost", False)


def open_example(example: Example) -> None:
    put_aside()
    data = example.path.read_bytes()
    open_source(read_source(data, example.settings.reading, name=example.path.name), data, example.settings, example)


def change(**choices: Any) -> None:
    """Replace fields of the settings, such as `change(outcome=…)`. For `reading`, use `open_source`.

    Costs and scenarios belong to an outcome: another column starts with equal costs, and going back restores them.
    Other classes of the same column keep what still applies.
    """
    analysis = current()
    changed = replace(analysis.settings, **choices)
    if "outcome" in choices or "columns" in choices:
        before, after = analysis.costs_are_for or _response(analysis, analysis.settings), _response(analysis, changed)
        if before and after and classes_key(before) != classes_key(after) and "costs" not in choices:
            analysis.other_classes[classes_key(before)] = changed
            changed, said = followed(changed, before, after, analysis.other_classes.get(classes_key(after)))
            analysis.carried, after = (changed.costs, said), _response(analysis, changed)
        analysis.costs_are_for = after or before
    analysis.settings = changed


def change_follow_up(outcome: Outcome) -> None:
    """Another horizon or follow-up time. Prevalences stay with their horizon, and going back restores them."""
    analysis = current()
    left, changed = analysis.settings, replace(analysis.settings, outcome=outcome)
    # Finding the horizons checks the whole table, and here no spinner can show.
    matters = analysis.other_horizons or with_prevalences_of(Settings(), left) != left
    if matters and (before := _horizon(analysis, left)) != (after := _horizon(analysis, changed)):
        analysis.other_horizons[before] = left
        changed = with_prevalences_of(analysis.other_horizons.get(after, Settings()), changed)
        if left.costs.prevalence and not changed.costs.prevalence:
            analysis.carried = changed.costs, "Your prevalence was for another horizon, so give it again for this one."
    analysis.settings = replace(changed, outcome=left.outcome)
    change(outcome=outcome)  # those lost to follow-up are a class only without a time


def dataset() -> Dataset:
    """The table as the present settings make it. Raises InputError if they do not fit it."""
    return of_table("dataset", build_dataset, settings().outcome, settings().columns)


def study() -> Study:
    """The user's study, kept across cost edits. Raises InputError as `dataset` does."""
    return kept_study().subject


def measures() -> tuple[str, ...]:
    """Those that the user has ticked, or until then the study's default."""
    chosen = settings().measures
    return study().default_measures if chosen is None else chosen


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


def _response(analysis: Workspace, under: Settings) -> Response | None:
    try:
        return analysis.kept("response", build_response, under.outcome, under.columns)
    except InputError:
        return None


def _horizon(analysis: Workspace, under: Settings) -> object:
    try:
        response = analysis.kept("dataset", build_dataset, under.outcome, under.columns).response
    except InputError:
        return under.outcome
    return classes_key(response), response.follow_up and (response.follow_up.column, response.follow_up.horizon)
