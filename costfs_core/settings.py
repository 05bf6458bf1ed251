"""Every choice a user makes, as one frozen value. It holds names and numbers, never patient rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal

from costfs_core._base.labels import label_text
from costfs_core._base.messages import InputError

if TYPE_CHECKING:
    import pandas as pd

Baseline = Literal["matched", "paper"]
Charges = tuple[tuple[tuple[str, ...], float], ...]  # (columns, a charge that is paid once if any of them is used)
WITH_PARTNER, ON_ITS_OWN = "mdl_paired", "mdl_sampled"  # measures with a role
IN_COMBINATION, COST_SAVED = "relieff_balanced", "cost_saved"
ADDED = "added"  # the default measure once columns are known, and for a numeric outcome
DEFAULT_MEASURES = (WITH_PARTNER,)
FEWEST_SHUFFLES = 19  # with fewer, no p-value can reach 0.05
MOST_SHUFFLES = 9_999


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read a file. None leaves the decision to the reader."""

    encoding: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None
    header_row: int | None = None  # counted from 1; 0 for a file without a header
    transpose: bool = False


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Where the user overrules or answers the column check."""

    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    blank_codes: tuple[tuple[str, float], ...] = ()  # (column, a value that stands for blank)
    keep_codes: tuple[str, ...] = ()  # columns where no other value does, however much it looks like a code
    keep_copies: bool = False  # copied rows count as often as they occur
    was_measured: tuple[str, ...] = ()  # columns that gain a yes/no twin for being known
    patient: str | bool = True  # a column; True looks for one; False says every row is its own patient
    known: tuple[str, ...] = ()  # what is known already, so that other columns are asked what they add


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """The column to explain, and how its values become classes."""

    column: str | None = None
    split_at: float | None = None
    merges: tuple[tuple[str, str], ...] = ()  # (label in the table, class it joins)
    dropped: tuple[str, ...] = ()
    order: tuple[str, ...] = ()  # mildest first
    time: str | bool = True  # the column of follow-up time; True looks for one, and False uses none
    horizon: float | None = None  # in its units; None takes one that the data support
    case: str | None = None  # None takes the rarest class that is not the healthy one


@dataclass(frozen=True, kw_only=True)
class Costs:
    """A cost matrix with what a DataFrame cannot say, as plain tuples. Build it with `Costs.of`.

    Parameters
    ----------
    labels : tuple of str
        The classes. With none, every mistake costs 1.
    cells : tuple of tuple of float
        The matrix, rows true and columns decided.
    benefits : bool
        Whether the cells are gains.
    prevalence : tuple of (str, float)
        Classes with their shares in your practice. With none, the table's own shares hold.

    Examples
    --------
    >>> import costfs_core as cf
    >>> cf.Costs(labels=("well", "ill"), cells=((0, 1), (5, 0))).benefits
    False
    """

    labels: tuple[str, ...] = ()
    cells: tuple[tuple[float, ...], ...] = ()
    benefits: bool = False
    prevalence: tuple[tuple[str, float], ...] = ()

    @staticmethod
    def of(
        matrix: pd.DataFrame | None = None, *, benefits: bool = False, prevalence: Mapping[Any, float] | None = None
    ) -> Costs:
        """Make `Costs` from a DataFrame.

        Parameters
        ----------
        matrix : DataFrame, optional
            Labelled by class, rows true and columns decided. By default, every mistake costs 1.
        benefits : bool
            Whether the matrix holds gains.
        prevalence : mapping, optional
            From classes to their shares in your practice. Those that it omits share what is left.

        Returns
        -------
        Costs

        Examples
        --------
        >>> import costfs_core as cf
        >>> table, costs = cf.make_problem("C2i")
        >>> study = cf.Study(table, "class")
        >>> study.cost_model(cf.Costs.of(costs, prevalence={"c2": 0.02})).prevalence.round(2).tolist()
        [0.98, 0.02]
        """
        from costfs_core._base.cost_cells import (
            labelled_cells,  # pandas is slow to load, and `--help` comes through here
        )

        labels, cells = ((), ()) if matrix is None else labelled_cells(matrix)
        try:
            given = {} if prevalence is None else dict(prevalence)
            shares = tuple((label_text(label), float(share)) for label, share in given.items())
        except (TypeError, ValueError):
            raise InputError(f"prevalence is {prevalence!r}. Give shares by class, such as {{'ill': 0.05}}.") from None
        return Costs(labels=labels, cells=cells, benefits=benefits, prevalence=shares)


@dataclass(frozen=True)
class Scenario:
    name: str
    costs: Costs


@dataclass(frozen=True, kw_only=True)
class SweepPlan:
    """Which cost to sweep, and between which ratios. None takes the default of `sweep`."""

    measures: tuple[str, ...] = (WITH_PARTNER, COST_SAVED)
    true: str | None = None
    decided: str | None = None
    low: float | None = None
    high: float | None = None
    reported: bool = True  # False leaves the sweep out of the results, while the scenarios keep its measures


@dataclass(frozen=True, kw_only=True)
class CheckPlan:
    """What to try on held-out patients."""

    measure: str = ON_ITS_OWN
    model: Literal["logistic", "trees"] | None = None  # None takes the one that suits the measure
    compared: tuple[str, ...] | None = None  # measures to compare with a linear SVM; None until that is asked for


@dataclass(frozen=True, kw_only=True)
class PanelPlan:
    """Which panel to judge. With neither `columns` nor `n_features`, the data choose."""

    columns: tuple[str, ...] | None = None
    n_features: int | None = None
    compared: tuple[str, ...] | None = None  # measures to compare with a linear SVM; None until that is asked for


@dataclass(frozen=True, kw_only=True)
class StabilityPlan:
    """Whose ranks to try on subsamples, and how many places count as the top."""

    measure: str = WITH_PARTNER
    top: int = 5


@dataclass(frozen=True, kw_only=True)
class Parameters:
    """What the cost-free statistics depend on, besides the data."""

    neighbors: int = 70
    sigma: float | None = 20.0
    shuffles: int = 199
    seed: int = 0
    coalition_size: int = 3
    fssh_neighbors: int = 1

    def __post_init__(self) -> None:
        lowest = {"neighbors": 1, "shuffles": FEWEST_SHUFFLES, "seed": 0, "coalition_size": 1, "fssh_neighbors": 1}
        for name, least in lowest.items():
            value = getattr(self, name)
            if not isinstance(value, Integral) or int(value) < least:
                raise InputError(f"{name} is {value!r}. Give a whole number of at least {least}.")
        if self.shuffles > MOST_SHUFFLES:
            raise InputError(f"shuffles is {self.shuffles:,}. Give at most {MOST_SHUFFLES:,}.")
        if self.sigma is not None and not (isinstance(self.sigma, Real) and self.sigma > 0):
            raise InputError(f"sigma is {self.sigma!r}. Give a number above 0, or None for equal weights.")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Every choice, as one frozen value. It holds names and numbers, and no patient rows.

    Its parts are in `costfs_core.settings`. Their fields are those of the settings file, with tuples for its lists.

    Parameters
    ----------
    reading : Reading
        How to read the file.
    columns : Columns
        Types, roles and known columns.
    declined : tuple of (str, str)
        The kind and column of each question on the Data page that was answered with no.
    outcome : Outcome
        The column to explain, its classes and any follow-up time.
    costs : Costs
        The present costs and prevalence.
    scenarios : tuple of Scenario
        Other costs, each with a name.
    measures : tuple of str, optional
        Keys of `MEASURES`. By default, the study's own.
    baseline : {"matched", "paper"}
        As in `Study.rank`.
    parameters : Parameters
        The seed, the number of shuffles and the measures' parameters.
    prices : tuple of (tuple of str, float)
        Columns, and a charge that is paid once if any of them is used.
    sweep, panel, check, stability : optional
        A `SweepPlan`, `PanelPlan`, `CheckPlan` or `StabilityPlan` asks `analyse` to run that analysis.

    Examples
    --------
    >>> import costfs_core as cf
    >>> from costfs_core.settings import Outcome, PanelPlan
    >>> cf.Settings(outcome=Outcome(column="class"), panel=PanelPlan(n_features=2)).panel.n_features
    2
    """

    reading: Reading = Reading()
    columns: Columns = Columns()
    declined: tuple[tuple[str, str], ...] = ()
    outcome: Outcome = Outcome()
    costs: Costs = Costs()
    scenarios: tuple[Scenario, ...] = ()
    sweep: SweepPlan | None = None
    measures: tuple[str, ...] | None = None
    baseline: Baseline = "matched"
    parameters: Parameters = Parameters()
    prices: Charges = ()
    panel: PanelPlan | None = None
    check: CheckPlan | None = None
    stability: StabilityPlan | None = None

    @property
    def named_costs(self) -> dict[str, Costs]:
        return {each.name: each.costs for each in self.scenarios}

    @property
    def sweep_plan(self) -> SweepPlan:
        """The plan, which the scenarios follow too. Until there is one, it asks the question that the ranking does."""
        ranked = self.measures or ((ADDED,) if self.columns.known else DEFAULT_MEASURES)
        first = next((name for name in (ADDED, WITH_PARTNER) if name in ranked), ON_ITS_OWN)
        return self.sweep or SweepPlan(measures=(first, COST_SAVED))
