"""What the engine tells its user: errors, notices and progress. All of it is plain text, never markup."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

Progress = Callable[[float, str], None]
"""Called on the caller's thread with the share done and the step's name. Raising from it cancels the work."""
_OPTION_NAMES = re.compile(r" \(\w+, --[a-z-]+\)")


class InputError(ValueError):
    """Input that cannot be used. It is a `ValueError` whose text names the cause and the remedy.

    Examples
    --------
    >>> import costfs_core as cf
    >>> try:
    ...     cf.Study(cf.make_problem("C2i")[0], "outcome")
    ... except cf.InputError as error:
    ...     print("“outcome”" in str(error))
    True
    """


@dataclass(frozen=True, eq=False)
class Notice(str):
    """Something that was decided for the user, or a caution about the result.

    It is also its own sentence, with the examples, because pandas saves a table's `attrs` as JSON.
    """

    text: str
    caution: bool = False
    examples: tuple[str, ...] = ()  # cells quoted from the table: for the screen, never for a report

    def __new__(cls, text: str, caution: bool = False, examples: tuple[str, ...] = ()) -> "Notice":
        return super().__new__(cls, f"{text.removesuffix('.')} ({listed(examples)})." if examples else text)

    def __deepcopy__(self, memo: object) -> "Notice":
        return self  # pandas copies `attrs` for every column that it hands out


class Unanswered(Notice):
    """A question of the Data page, as a caution for those who do not see that page."""


def without_options(text: str) -> str:
    """For a reader who uses neither Python nor the command line, and has no use for “(time, --time)”."""
    return _OPTION_NAMES.sub("", text)


def reported(notices: Iterable[Notice]) -> list[str]:
    """As a report words them: it quotes no cells, and lists the open questions on its own."""
    return [without_options(notice.text) for notice in notices if not isinstance(notice, Unanswered)]


def require_progress(given: object) -> None:
    if given and not callable(given):
        raise InputError(f"progress is {given!r}. Give a function of the share done and the step's name, as print is.")


def part_of(progress: Progress | None, part: int, parts: int) -> Progress | None:
    """The callback for one of several equal parts of a job, counted from 0."""
    return progress and (lambda share, step: progress((part + share) / parts, step))


def standing_at(progress: Progress | None, done: float, step: str) -> Progress | None:
    """Report now, and give a callback that says the same again, so that even one slow step can be cancelled."""
    if progress:
        progress(done, step)
    return progress and (lambda *_: progress(done, step))


def listed(names: Sequence[object], most: int = 5) -> str:
    """Quote names for a sentence: “a”, “b” and 3 more."""
    most += len(names) == most + 1  # a name is as short as “1 more”
    parts = [f"“{name}”" for name in names[:most]]
    if len(names) > most:
        parts.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def listed_with(names: Sequence[object], singular: str, plural: str, most: int = 5) -> str:
    """Names with their verb: “a” leads, “a” and “b” lead."""
    return f"{listed(names, most)} {singular if len(names) == 1 else plural}"


def counted(count: int, singular: str, plural: str | None = None) -> str:
    """A count with its noun: 1 row, 1,200 rows."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
