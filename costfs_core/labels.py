"""How a cell becomes a class or category label, and when two labels are the same."""

from collections.abc import Sequence
from numbers import Integral, Real


def label_text(value: object) -> str:
    """The label as shown: trimmed, and the same for 1, 1.0 and "1"."""
    if isinstance(value, Real) and not isinstance(value, Integral) and float(value).is_integer():
        return str(int(float(value)))
    return " ".join(str(value).split())


def label_key(value: object) -> str:
    """Equal for labels that differ only in padding or case."""
    return label_text(value).casefold()


def position_of(label: object, labels: Sequence[str]) -> int | None:
    """Where the label stands, if anywhere. Its own spelling comes first, since AA, Aa and aa can be three classes."""
    for key in (label_text, label_key):
        if key(label) in (keys := [key(each) for each in labels]):
            return keys.index(key(label))
    return None


def matched_positions(labels: Sequence[str], wanted: Sequence[str]) -> list[int] | None:
    """Where each wanted label stands, or None unless the two match one to one."""
    for key in (str, label_key):
        position = {key(label): index for index, label in enumerate(labels)}
        if len(position) == len(labels) == len(wanted) and set(position) == set(map(key, wanted)):
            return [position[key(label)] for label in wanted]
    return None
