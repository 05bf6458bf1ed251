"""How a cell becomes a class or category label, and when two labels are the same."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from numbers import Integral, Real

from costfs_core._base.answer_words import loose_key, plain_answers

_GENOTYPE = re.compile(r"(?i)(([a-z])\2)?")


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
    given, needed = plain_answers(list(map(label_text, labels))), plain_answers(wanted)
    if given and needed and sorted(given) == sorted(needed) and len(set(given)) == len(given):
        return list(map(given.index, needed))
    return None


def commonest_spellings(labels: Sequence[str], counts: Sequence[int]) -> Sequence[str]:
    """What each trimmed label is shown as: one spelling for yes, YES, “yes.” and Y."""
    keys = plain_answers(labels, others=0 if any(map(str.isdigit, labels)) else 2) or list(map(loose_key, labels))
    # Case is all that tells the genotypes AA, Aa and aa apart.
    if len(set(keys)) == len(set(labels)) or all(map(_GENOTYPE.fullmatch, labels)):
        return labels
    uses = Counter[str]()
    for label, count in zip(labels, counts, strict=True):
        uses[label] += count
    by_use = sorted(zip(keys, labels, strict=True), key=lambda pair: (uses[pair[1]], -len(pair[1]), pair[1]))
    spelling = dict(by_use)
    return [spelling[key] for key in keys]
