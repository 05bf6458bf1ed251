"""What can be asked of a check: which columns, and which model."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import NamedTuple

from costfs_core._base.messages import InputError
from costfs_core.measures.registry import Measure

MODEL_LABELS = {
    "logistic": "logistic regression",
    "trees": "a random forest",
    "points": "a points card",
    "svm": "a linear support vector machine",
}
RANDOM, ALL = "random columns", "all columns"  # in a measure's place

_USUAL_SIZES = (1, 2, 3, 5, 8, 12, 20, 30, 50)


class TopK(NamedTuple):
    """The first `size` columns by a measure. Which they are is settled anew in each fold."""

    measure: str
    size: int


def usual_model(measure: Measure) -> str:
    """Logistic regression cannot use what a column says only in combination."""
    return "trees" if measure.sees_interactions else "logistic"


def column_count(wanted: object, available: int) -> int | None:
    """How many columns a count or a fraction of those available comes to. None if it is neither."""
    if isinstance(wanted, Integral):
        return min(int(wanted), available) if int(wanted) >= 1 and wanted is not True else None
    if isinstance(wanted, Real) and 0 < float(wanted) <= 1:
        return max(1, round(float(wanted) * available))
    return None


def panel_sizes(n_features: float | Iterable[float] | None, available: int) -> list[int]:
    """Numbers of columns, ascending and each once. None takes a ladder from 1 to 50."""
    asked = _USUAL_SIZES if n_features is None else n_features
    sizes: set[int] = set()
    for size in asked if isinstance(asked, Iterable) and not isinstance(asked, str) else [asked]:
        if (count := column_count(size, available)) is None:
            raise InputError(f"n_features holds {size!r}. Give whole numbers from 1, or fractions between 0 and 1.")
        sizes.add(count)
    if not sizes:
        raise InputError("n_features is empty. Give at least one number of columns.")
    return sorted(sizes)
