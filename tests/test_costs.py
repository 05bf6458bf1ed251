import numpy as np
import pandas as pd
import pytest

import costfs_core as cf

MEASURES = ["mdl_sampled", "cost_saved", "gain_ratio_cost", "relieff_expected_cost", "relief_kukar"]


@pytest.fixture(scope="module")
def study():
    return cf.Study(cf.make_problem("C2i", n=200)[0], "class")


def matrix(cells, rows=("c1", "c2"), columns=("c1", "c2")):
    return pd.DataFrame(cells, index=list(rows), columns=list(columns))


@pytest.mark.parametrize(
    "same",
    [
        matrix([[20, 0], [0, 1]], rows=["c2", "c1"]),
        matrix([[1, 0], [0, 20]], columns=[" C2", "C1 "]),
        matrix([[3, 4], [15, -5]]),
        cf.Costs.of(matrix([[2, 1], [-10, 10]]), benefits=True),
    ],
    ids=["rows reordered", "columns reordered and recased", "diagonal", "benefits"],
)
def test_equivalent_matrices_give_the_same_scores(study, same):
    pd.testing.assert_frame_equal(study.scores(MEASURES, same), study.scores(MEASURES, matrix([[0, 1], [20, 0]])))


@pytest.mark.parametrize(
    ("costs", "cause"),
    [
        (matrix([[0, np.nan], [20, 0]]), "deciding “c2” when it is really “c1” is blank"),
        (matrix([[0, 1], ["high", 0]]), "“high”, which is not a finite number"),
        (matrix([[0, 1], [np.inf, 0]]), "not a finite number"),
        (matrix([[2, 1], [20, 0]]), "cheaper than the right decision"),
        (matrix([[0, 0], [20, 0]]), "Every mistake on “c1” costs nothing"),
        (matrix([[0, 1], [20, 0]], "ab", "ab"), "labelled “a” and “b”, but the outcome's classes are “c1” and “c2”"),
        (matrix([[0, 1], [20, 0]], columns="ab"), "Give each class one row and one column"),
        (np.eye(2), "labelled by class"),
        (cf.Costs.of(prevalence={"c3": 0.1}), "given for “c3”"),
        (cf.Costs.of(prevalence={"c2": 5}), "between 0 and 1"),
        (cf.Costs.of(prevalence={"c1": 0.5, "c2": 0.1}), "add up to 60%"),
    ],
)
def test_unusable_costs_name_the_cause(study, costs, cause):
    with pytest.raises(cf.InputError, match=cause):
        study.scores(["mdl"], costs)


def test_cost_saved_on_a_worked_example():
    # Treating all 100 costs 80. Treating the 30 positives costs 15 false alarms and 5 misses at 5 each: 40.
    table = pd.DataFrame({"test": np.repeat([1, 0, 1, 0], [15, 65, 15, 5]), "class": np.repeat(["c1", "c2"], [80, 20])})

    assert cf.Study(table, "class").scores(["cost_saved"], matrix([[0, 1], [5, 0]])).iat[0, 0] == pytest.approx(40)


def test_a_prevalence_acts_like_a_table_with_those_shares():
    table, costs = cf.make_problem("C2u", n=200)
    practice = pd.concat([table, *[table[table["class"] == "c1"]] * 8])
    measures = ["cost_saved", "gain_ratio_weighted"]

    shifted = cf.Study(table, "class").scores(measures, cf.Costs.of(costs, prevalence={"c2": 0.1}))

    pd.testing.assert_frame_equal(shifted, cf.Study(practice, "class", keep_copies=True).scores(measures, costs))


@pytest.mark.parametrize("problem", ["C2i", "C3i"])
def test_the_registry_says_truly_which_measures_respond_to_costs(problem):
    table, costs = cf.make_problem(problem, n=200)
    study = cf.Study(table, "class")
    # At equal costs no single column is worth acting on here, so compare with costs that weigh the classes alike.
    even = (1 - np.eye(len(costs))) / study.ranked.shares[:, None]

    moved = study.scores(list(cf.MEASURES), costs) - study.scores(list(cf.MEASURES), costs * 0 + even)

    assert (moved.abs().max() > 1e-9).to_dict() == {
        name: measure.responds_to_costs(len(costs)) for name, measure in cf.MEASURES.items()
    }
