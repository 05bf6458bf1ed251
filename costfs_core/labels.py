"""How a cell becomes a class or category label, and when two labels are the same."""

from numbers import Integral, Real


def label_text(value: object) -> str:
    """The label as shown: trimmed, and the same for 1, 1.0 and "1"."""
    if isinstance(value, Real) and not isinstance(value, Integral) and float(value).is_integer():
        return str(int(float(value)))
    return " ".join(str(value).split())


def label_key(value: object) -> str:
    """Equal for labels that differ only in padding or case."""
    return label_text(value).casefold()
