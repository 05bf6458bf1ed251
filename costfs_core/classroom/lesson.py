"""What a lesson is: a question, a control or two, and an answer worked out from one sample."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlencode

from costfs_core.classroom.panels import Panel

LARGEST_SEED = 999_999
Choice = int | str


@dataclass(frozen=True)
class Control:
    """It has a few fixed options, so no link can ask for more work than the page offers."""

    name: str  # in the address, and the keyword that `Lesson.run` takes; no two lessons share one
    label: str
    options: tuple[Choice, ...]
    default: Choice


@dataclass(frozen=True)
class Answer:
    conclusion: tuple[str, ...]  # plain sentences, true of this sample whatever was expected of it
    panels: tuple[Panel, ...]


@dataclass(frozen=True, kw_only=True)
class Lesson:
    name: str  # on its button and in the address
    question: str
    setup: str
    why: str  # what is true of the method, whatever the sample
    try_this: str
    controls: tuple[Control, ...]
    run: Callable[..., Answer]  # takes the seed and the controls by name

    def answer(self, seed: int, choices: Mapping[str, Choice]) -> Answer:
        return _answer(self.run, seed, **choices)

    def query(self, seed: int, choices: Mapping[str, Choice]) -> str:
        """The part of a link that opens this lesson on this very sample."""
        return urlencode({"lesson": self.name, **choices, "seed": seed})


@lru_cache(maxsize=256)  # a class follows one link; answers hold nothing of any user's
def _answer(run: Callable[..., Answer], seed: int, **choices: Choice) -> Answer:
    return run(seed, **choices)
