"""Prices as the settings keep them, by the names of columns."""

from collections.abc import Container, Sequence

from costfs_core.costs.prices import PricesLike, as_charges, price_list
from costfs_core.settings import Charges


def checked_charges(prices: PricesLike, columns: Sequence[str]) -> Charges:
    """Raises InputError if a price is not for any of these columns, or is no price."""
    price_list(prices, {}, free=columns)
    return as_charges(prices)


def charges_among(charges: Charges, columns: Container[str]) -> Charges:
    """Those that any of these columns incurs, without the other columns."""
    kept = ((tuple(name for name in names if name in columns), charge) for names, charge in charges)
    return tuple((names, charge) for names, charge in kept if names and charge)
