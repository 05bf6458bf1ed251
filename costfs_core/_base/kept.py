"""Results that are kept for as long as their arguments stay the same."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Subject = TypeVar("Subject")
Result = TypeVar("Result")


class Kept(Generic[Subject]):
    """The latest result of each kind about one subject, such as a table or a study."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self._latest: dict[str, tuple[object, Any]] = {}

    def __call__(self, kind: str, function: Callable[..., Result], /, *arguments: Any, **named: Any) -> Result:
        """`function(subject, …)`, which must depend on nothing else. Only `progress` may differ between calls."""
        key = arguments, named | {"progress": None}
        if (latest := self._latest.pop(kind, None)) is None or latest[0] != key:
            del latest  # freed before the new one is made
            latest = key, function(self.subject, *arguments, **named)
        self._latest[kind] = latest
        return latest[1]
