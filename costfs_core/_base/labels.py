"""How a cell becomes a class or category label, and when two labels are the same."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from numbers import Integral, Real

UNTICKED = "not ticked"  # the label of a tick box's blanks
TICKS = {"x", "✓", "✔", "√", "y", "yes", "true", "checked", "1"}
LOST = r"lost( to follow.?up)?|ltfu"
_GENOTYPE = re.compile(r"(?i)(([a-z])\2)?")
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


def label_text(value: object) -> str:
    """The label as shown: trimmed, and the same for 1, 1.0 and "1"."""
    if isinstance(value, Real) and not isinstance(value, Integral) and float(value).is_integer():
        return str(int(float(value)))
    return " ".join(str(value).split())


def as_names(given: object) -> tuple[str, ...]:
    """Columns as a caller gives them: several, just one, or None."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(str, given))
    return () if given is None else (str(given),)


def label_key(value: object) -> str:
    """Equal for labels that differ only in padding or case."""
    return label_text(value).casefold()


def as_in_table(name: str, names: Collection[str]) -> str:
    """The table's spelling of a name typed in another case, if only one column could be meant."""
    alike = () if name in names else {each for each in names if label_key(each) == label_key(name)}
    return min(alike) if len(alike) == 1 else name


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
    keys = list(map(_loose, labels))
    for answers in _TWO_ANSWERS:
        strays = {key for key in keys if key not in answers and not means_unknown(key, True)}
        if not strays or (len(strays) <= others and {*answers.values()} <= {*map(answers.get, keys)}):
            return [answers.get(key, key) for key in keys]
    return None


def _loose(label: str) -> str:
    return label.casefold().rstrip(".") or label


def position_of(label: object, labels: Sequence[str]) -> int | None:
    """Where the label stands, if anywhere. Its own spelling comes first, since AA, Aa and aa can be three classes."""
    for key in (label_text, label_key):
        if key(label) in (keys := [key(each) for each in labels]):
            return keys.index(key(label))
    answer, *others = plain_answers([label_text(label), *labels]) or [""]
    return others.index(answer) if answer in others else None


def matched_positions(labels: Sequence[str], wanted: Sequence[str]) -> list[int] | None:
    """Where each wanted label stands, or None unless the two match one to one."""
    for key in (str, label_key):
        position = {key(label): index for index, label in enumerate(labels)}
        if len(position) == len(labels) == len(wanted) and set(position) == set(map(key, wanted)):
            return [position[key(label)] for label in wanted]
    answers = plain_answers([*map(label_text, labels), *wanted]) or []
    own, others = answers[: len(labels)], answers[len(labels) :]
    return [*map(own.index, others)] if sorted(own) == sorted({*others}) == sorted(others) != [] else None


def commonest_spellings(labels: Sequence[str], counts: Sequence[int]) -> Sequence[str]:
    """What each trimmed label is shown as: one spelling for yes, YES, “yes.” and Y."""
    keys = plain_answers(labels, others=0 if any(map(str.isdigit, labels)) else 2) or list(map(_loose, labels))
    # Case is all that tells the genotypes AA, Aa and aa apart.
    if len(set(keys)) == len(set(labels)) or all(map(_GENOTYPE.fullmatch, labels)):
        return labels
    uses = Counter[str]()
    for label, count in zip(labels, counts, strict=True):
        uses[label] += count
    by_use = sorted(zip(keys, labels, strict=True), key=lambda pair: (uses[pair[1]], -len(pair[1]), pair[1]))
    spelling = dict(by_use)
    return [spelling[key] for key in keys]
