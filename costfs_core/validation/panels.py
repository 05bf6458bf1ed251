"""What can be asked of a check: which columns, and which model."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import NamedTuple

from costfs_core.measures.registry import Measure
from costfs_core.messages import InputError

MODELS = {"logistic": "logistic regression", "trees": "a random forest", "svm": "a linear support vector machine"}
RANDOM, ALL = "random columns", "all columns"  # in a measure's place

_USUAL_SIZES = (1, 2, 3, 5, 8, 12, 20, 30, 50)


class Panel(NamedTuple):
    """The first `size` columns by a measure. Which they are is settled anew in each fold."""

    measure: str
    size: int


def usual_model(measure: Measure) -> str:
    """Logistic regression cannot use what a column says only in combination."""
    return "trees" if measure.sees_interactions else "logistic"


def panel_sizes(n_features: float | Iterable[float] | None, available: int) -> list[int]:
    """Numbers of columns, ascending and each once. A fraction is a share of those available."""
    asked = _USUAL_SIZES if n_features is None else n_features
    sizes: set[int] = set()
    for size in asked if isinstance(asked, Iterable) and not isinstance(asked, str) else [asked]:
        if isinstance(size, Integral) and int(size) >= 1:
            sizes.add(min(int(size), available))
        elif isinstance(size, Real) and 0 < float(size) <= 1:
            sizes.add(max(1, round(float(size) * available)))
        else:
            raise InputError(f"n_features holds {size!r}. Give whole numbers from 1, or fractions between 0 and 1.")
    if not sizes:
        raise InputError("n_features is empty. Give at least one number of columns.")
    return sorted(sizes)
