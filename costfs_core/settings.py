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
    """The user's matrix as typed, rows true and columns decided, and the class shares of their practice.

    With no labels, every mistake costs 1. With no prevalence, the table's own shares hold.
    """

    labels: tuple[str, ...] = ()
    cells: tuple[tuple[float, ...], ...] = ()
    benefits: bool = False
    prevalence: tuple[tuple[str, float], ...] = ()

    @staticmethod
    def of(
        matrix: pd.DataFrame | None = None, *, benefits: bool = False, prevalence: Mapping[Any, float] | None = None
    ) -> Costs:
        """Costs from a DataFrame labelled by class. Classes that `prevalence` omits share what is left."""
        from costfs_core._base.cost_cells import (
            labelled_cells,  # pandas is slow to load, and `--help` comes through here
        )

        labels, cells = ((), ()) if matrix is None else labelled_cells(matrix)
        shares = tuple((label_text(label), float(share)) for label, share in (prevalence or {}).items())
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
    reading: Reading = Reading()
    columns: Columns = Columns()
    declined: tuple[tuple[str, str], ...] = ()  # (kind of question, column) that the user has said no to
    outcome: Outcome = Outcome()
    costs: Costs = Costs()
    scenarios: tuple[Scenario, ...] = ()
    sweep: SweepPlan | None = None  # None until the user has swept
    measures: tuple[str, ...] | None = None  # None takes the study's default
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
