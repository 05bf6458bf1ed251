"""Costs follow their classes through a merge, a drop and another cut. The expected values are worked by hand."""

import numpy as np

from costfs_core.costs import ClassChange
from costfs_core.settings import Costs

GRADES = ("0", "1", "2")
Y = np.repeat([0, 1, 2], [60, 30, 10])
COSTS = Costs(labels=GRADES, cells=((0, 1, 2), (4, 0, 1), (20, 5, 0)), prevalence=(("1", 0.03), ("2", 0.01)))


def there_and_back(classes, y):
    return ClassChange.of(GRADES, Y, classes, y), ClassChange.of(classes, y, GRADES, Y)


def test_a_merged_class_has_the_mean_of_its_parts_and_their_summed_prevalence():
    merge, undo = there_and_back(("0", "ill"), np.minimum(Y, 1))
    merged = merge.carry(COSTS)
    assert merged == Costs(labels=("0", "ill"), cells=((0, 1.25), (8, 0)), prevalence=(("ill", 0.04),))
    assert undo.carry(merged, earlier=COSTS) == COSTS
    assert undo.carry(merged).cells == ((0, 1.25, 1.25), (8, 0, 1), (8, 1, 0))
    gains = Costs(labels=GRADES, cells=((10, 9, 8), (1, 5, 4), (-15, 0, 5)), benefits=True)
    assert merge.carry(gains).cells == ((10, 8.75), (-3, 5))


def test_a_dropped_class_comes_back_with_its_costs_beside_those_edited_since():
    drop, undo = there_and_back(("0", "2"), np.array([0, -1, 1])[Y])
    assert drop.carry(COSTS) == Costs(labels=("0", "2"), cells=((0, 2), (20, 0)), prevalence=(("2", 0.0103),))
    edited = Costs(labels=("0", "2"), cells=((0, 2), (50, 0)), prevalence=(("2", 0.0103),))
    back = undo.carry(edited, earlier=COSTS)
    assert (back.cells, back.prevalence) == (((0, 1, 2), (4, 0, 1), (50, 5, 0)), COSTS.prevalence)


def test_another_cut_keeps_each_sides_costs_but_not_the_prevalence():
    values = np.arange(100)
    move = ClassChange.of(("above 90", "at most 90"), 1 * (values <= 90), ("at most 5", "above 5"), 1 * (values > 5))
    costs = Costs(labels=move.before, cells=((0, 7), (1, 0)), prevalence=(("above 90", 0.02),))
    assert move.carry(costs) == Costs(labels=move.after, cells=((0, 1), (7, 0)))
    assert move.heirs("above 90") == ["above 5"]
