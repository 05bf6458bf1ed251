"""Paper 1's twelve artificial problems, in which it is known which attributes matter."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd

from costfs_core._base.messages import InputError, counted, listed
from costfs_core._base.seeding import stream
from costfs_core.measures.paper_baseline import RANDOM_ATTRIBUTES

OUTCOME = "class"
PAPER_ROWS = 1000
STRENGTHS = (90, 70)  # how often, in percent, an attribute is 1 in the class that it identifies

_IMBALANCED = {2: (0.9, 0.1), 3: (0.8, 0.15, 0.05), 5: (0.5, 0.3, 0.15, 0.04, 0.01)}
_COSTS = {
    2: ((0, 1), (20, 0)),
    3: ((0, 1, 1), (5, 0, 1), (20, 5, 0)),
    5: ((0, 1, 1, 1, 1), (2, 0, 1, 1, 1), (5, 4, 0, 1, 1), (10, 9, 6, 0, 1), (100, 99, 96, 91, 0)),
}


@dataclass(frozen=True)
class Problem:
    """A row of Table 1."""

    class_count: int
    xor: bool
    imbalanced: bool

    @property
    def name(self) -> str:
        return f"C{self.class_count}{'x' if self.xor else ''}{'i' if self.imbalanced else 'u'}"

    @property
    def classes(self) -> list[str]:
        return [f"c{number}" for number in range(1, self.class_count + 1)]

    @property
    def shares(self) -> tuple[float, ...]:
        return _IMBALANCED[self.class_count] if self.imbalanced else (1 / self.class_count,) * self.class_count

    @property
    def costs(self) -> pd.DataFrame:
        return pd.DataFrame(_COSTS[self.class_count], index=self.classes, columns=self.classes, dtype=float)


PROBLEMS = {
    problem.name: problem
    for problem in (
        Problem(class_count, xor, imbalanced)
        for xor in (False, True)
        for class_count in _COSTS
        for imbalanced in (False, True)
    )
}


def make_problem(
    name: str, n: int = PAPER_ROWS, seed: int = 0, *, shares: Sequence[float] | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Draw one of Robnik-Šikonja's twelve problems, in which it is known which columns matter.

    `A-c2-90` is 1 in 90% of class c2 and a fair coin elsewhere. An XOR problem hides each such column in a pair,
    `X1-c2-90` and `X2-c2-90`, that differ where it is 1. `R-70` is 0 in 70% of rows, whatever their class.

    Parameters
    ----------
    name : str
        C2, C3 or C5 for the number of classes, then x for XOR pairs, then u (uniform) or i (imbalanced).
    n : int
        The number of rows.
    seed : int
        The seed of the draw.
    shares : sequence of float, optional
        One positive number for each class, in place of the problem's class shares. Class counts are exact.

    Returns
    -------
    table : DataFrame
        Its outcome is "class".
    costs : DataFrame
        The problem's costs, rows true and columns decided.

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> table["class"].value_counts().to_dict(), float(costs.loc["c2", "c1"])
    ({'c1': 900, 'c2': 100}, 20.0)
    """
    if name not in PROBLEMS:
        raise InputError(f"There is no problem “{name}”. Choose among {listed(list(PROBLEMS), len(PROBLEMS))}.")
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed is {seed!r}. Give a whole number of at least 0.")
    problem = PROBLEMS[name]
    counts = _class_counts(problem, n, problem.shares if shares is None else shares)
    random = stream(seed, "problem")
    labels = np.repeat(problem.classes, counts)[random.permutation(n)]
    informative = {
        f"{label}-{strength}": random.random(n) < np.where(labels == label, strength / 100, 0.5)
        for label in problem.classes
        for strength in STRENGTHS
    }
    noise = {attribute: random.random(n) >= zeros for attribute, zeros in RANDOM_ATTRIBUTES.items()}
    columns = {}
    for suffix, values in informative.items():
        if problem.xor:  # the coins are drawn last, so a seed gives C2xi the hidden attributes of C2i
            coin = random.random(n) < 0.5
            columns |= {f"X1-{suffix}": coin, f"X2-{suffix}": coin ^ values}
        else:
            columns[f"A-{suffix}"] = values
    return pd.DataFrame(columns | noise, dtype=np.int64).assign(**{OUTCOME: labels}), problem.costs


def _class_counts(problem: Problem, n: int, shares: Sequence[float]) -> np.ndarray:
    """Whole counts that add up to n; the largest remainders are rounded up."""
    if not isinstance(n, Integral) or n < 1:
        raise InputError(f"n is {n!r}. Give a whole number of rows.")
    given = np.asarray(shares, dtype=float)
    if given.shape != (problem.class_count,) or not np.all(np.isfinite(given) & (given > 0)):
        raise InputError(f"{problem.name} has {problem.class_count} classes. Give each of them a share above 0.")
    exact = np.round(n * given / given.sum(), 6)
    counts = exact.astype(np.int64)
    counts[np.argsort(counts - exact, kind="stable")[: n - counts.sum()]] += 1
    if empty := [label for label, count in zip(problem.classes, counts, strict=True) if not count]:
        raise InputError(f"With {counted(n, 'row')}, none is left for {listed(empty)}. Draw more rows.")
    return counts
