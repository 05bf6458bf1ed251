"""Charges that are paid once, however many of their columns are used."""

import pytest

from costfs_core import InputError
from costfs_core.costs.prices import price_list

POSITION = {"chol": 0, "glucose": 1, "age": 2}


def test_a_shared_fee_is_paid_once_and_unpriced_or_known_columns_are_free():
    given = {("chol", "glucose"): 2.10, "chol": 5.17}
    prices = price_list(given, POSITION)
    assert [prices.of(each) for each in ([], [2], [1], [0], [0, 1, 2])] == [0, 0, 2.10, 7.27, 7.27]
    assert [price_list(given, POSITION, free=["chol"]).of(each) for each in ([0], [0, 1])] == [0, 2.10]
    assert not price_list({"age": 0}, POSITION)


@pytest.mark.parametrize(
    ("prices", "message"),
    [
        ({"Chol": 1}, "“Chol”, but the table has no such column"),
        ({"chol": -1}, "0 or more"),
        ({"chol": float("nan")}, "0 or more"),
        ({"chol": "5"}, "is '5'"),
        ({(): 1}, "no column"),
        (5, "as a mapping"),
        ([5, 2], "as a mapping"),
    ],
)
def test_bad_prices_are_explained(prices, message):
    with pytest.raises(InputError, match=message):
        price_list(prices, POSITION)
