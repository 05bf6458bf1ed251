"""What it costs to measure columns: charges, each paid once if any of its columns is used."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import fsum, isfinite
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from costfs_core._base.messages import InputError, listed
from costfs_core.settings import Charges

PricesLike: TypeAlias = Mapping[Any, float] | pd.Series | Charges | None


@dataclass(frozen=True)
class PriceList:
    """Checked charges above 0, with columns as positions."""

    charges: tuple[tuple[frozenset[int], float], ...] = ()

    def __bool__(self) -> bool:
        return bool(self.charges)

    def of(self, columns: Iterable[int]) -> float:
        """For one patient. Rounded, so that equal sums are equal."""
        used = set(columns)
        return float(f"{fsum(charge for own, charge in self.charges if not own.isdisjoint(used)):.12g}")

    def covers(self, columns: Sequence[int]) -> np.ndarray:
        """(charges, columns): whether a column incurs a charge."""
        return np.array([[each in own for each in columns] for own, _ in self.charges], dtype=bool)


def as_charges(prices: PricesLike) -> Charges:
    """From a mapping of a column, or a tuple of columns, to its charge."""
    pairs = list(prices.items()) if isinstance(prices, Mapping | pd.Series) else () if prices is None else prices
    if not isinstance(pairs, tuple | list) or not all(isinstance(each, tuple) and len(each) == 2 for each in pairs):
        raise InputError('Give prices as a mapping from columns to charges: {"TSH": 22.78, ("TSH", "T3"): 2.10}.')
    charges = []
    for key, charge in pairs:
        names = tuple(map(str, key if isinstance(key, tuple | list | frozenset) else [key]))
        if not names:
            raise InputError(f"A price of {charge!r} is for no column. Name at least one.")
        if not isinstance(charge, Real) or not isfinite(charge) or float(charge) < 0:
            raise InputError(f"The price of {listed(names)} is {charge!r}. Give a number of 0 or more.")
        charges.append((names, float(charge)))
    return tuple(charges)


def price_list(prices: PricesLike, position: Mapping[str, int], free: Sequence[str] = ()) -> PriceList:
    """Match prices to the columns in `position`. Those in `free`, such as the known columns, incur no charge."""
    charges = as_charges(prices)
    if unknown := sorted({name for names, _ in charges for name in names}.difference(position, free)):
        raise InputError(
            f"A price is given for {listed(unknown)}, but the table has no such column. "
            "Spell each name as the table does."
        )
    matched = ((frozenset(position[name] for name in names if name not in free), charge) for names, charge in charges)
    return PriceList(tuple((own, charge) for own, charge in matched if own and charge))


def checked_charges(prices: PricesLike, columns: Sequence[str]) -> Charges:
    """Raises InputError if a price is not for any of these columns, or is no price."""
    price_list(prices, {}, free=columns)
    return as_charges(prices)


def charges_among(charges: Charges, columns: Container[str]) -> Charges:
    """Those that any of these columns incurs, without the other columns."""
    kept = ((tuple(name for name in names if name in columns), charge) for names, charge in charges)
    return tuple((names, charge) for names, charge in kept if names and charge)
