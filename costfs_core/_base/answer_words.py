"""The usual ways to write yes, no and “not known”."""

import re
from collections.abc import Sequence

UNTICKED = "not ticked"  # the label of a tick box's blanks
TICKS = {"x", "✓", "✔", "√", "y", "yes", "true", "checked", "1"}
LOST = r"lost( to follow.?up)?|ltfu"
_UNKNOWN = re.compile(
    r"(?i)[(\[]?(unk(n|nown(/invalid)?)?|missing|pending|unavailable|no data|do(n['’]?| no)t know"
    r"|not[ _](known|recorded|documented|reported|stated|available))[.)\]]?"
)
_NO_ANSWER = re.compile(rf"(?i)-?|{LOST}|not[ _](done|tested|assessed|measured)")
_MOST_SPELLINGS = 40
_TWO_ANSWERS = (
    dict.fromkeys(["no", "n", "false", "0", "unchecked", UNTICKED], "no")
    | dict.fromkeys(["yes", "y", "true", "1", "checked"], "yes"),
    dict.fromkeys(["negative", "neg"], "negative") | dict.fromkeys(["positive", "pos"], "positive"),
    dict.fromkeys(["female", "f", "woman"], "female") | dict.fromkeys(["male", "m", "man"], "male"),
)


def are_ticks(labels: Sequence[str]) -> bool:
    """Whether these are all marks in a tick box. X and Y are not."""
    marks = {label.casefold() for label in labels}
    return bool(marks) and marks <= TICKS and marks != {"x", "y"}


def means_unknown(label: str, beside_two_answers: bool = False) -> bool:
    """“Not done”, “lost” and a dash can be categories of their own, but not beside a plain pair of answers."""
    return bool(_UNKNOWN.fullmatch(label) or (beside_two_answers and _NO_ANSWER.fullmatch(label)))


def plain_answers(labels: Sequence[str], others: int = 0) -> list[str] | None:
    """Y, True and 1 all as “yes”, and so on, if the labels are one such pair and at most so many `others`."""
    if len(labels) > _MOST_SPELLINGS:
        return None
    keys = list(map(loose_key, labels))
    for answers in _TWO_ANSWERS:
        strays = {key for key in keys if key not in answers and not means_unknown(key, True)}
        if not strays or (len(strays) <= others and {*answers.values()} <= {*map(answers.get, keys)}):
            return [answers.get(key, key) for key in keys]
    return None


def is_tick_box(levels: Sequence[str] | None) -> bool:
    """Whether these are the categories that a tick box was read into."""
    return bool(levels and levels[0] == UNTICKED)


def place_of_yes(labels: Sequence[str]) -> int | None:
    """Where yes stands, if the labels are just yes and no."""
    answers = ["no", "yes"] if is_tick_box(labels) else plain_answers(labels) or []
    return answers.index("yes") if sorted(answers) == ["no", "yes"] else None


def unknown_words(labels: Sequence[str]) -> tuple[str, ...]:
    """Those of one column's labels that mean “not known”."""
    two_answers = bool(plain_answers(labels))
    return tuple(label for label in labels if means_unknown(label, two_answers))


def loose_key(label: str) -> str:
    """The same whatever the case, and with or without a closing full stop."""
    return label.casefold().rstrip(".") or label
