import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import StackingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import estimator_checks

import costfs_core as cf


def patients(rows=200):
    """Only the lab and the ward tell of the outcome. So does the record number, as the table is sorted by it."""
    random = np.random.default_rng(0)
    ill = np.arange(rows) < 0.3 * rows
    table = pd.DataFrame(
        {
            "record id": np.arange(rows) + 1000,
            "seen": pd.date_range("2020-01-01", periods=rows),
            "noise": random.normal(size=rows),
            "lab": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows) + 2.5 * ill),
            "ward": pd.Series(np.where(ill ^ (random.random(rows) < 0.2), "acute", "day")).mask(lambda s: s.index < 5),
            "y": pd.array(random.choice([0, 1, None], rows), dtype="Int64"),
            "sex": pd.Categorical(random.choice(["f", "m"], rows)),
        }
    )
    return table.set_axis(random.permutation(rows)), pd.Series(np.where(ill, "ill", "well"))


def kept(selector):
    return selector.get_feature_names_out().tolist()


@estimator_checks.parametrize_with_checks([cf.FeatureSelector(), cf.FeatureSelector("fssh", n_features=0.5)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
    ],
)
def test_estimator_checks_on_names(check):
    check("FeatureSelector", cf.FeatureSelector(n_features=2))


@pytest.mark.parametrize("n_features", [2, np.int64(2), 0.3, "above_noise"])
def test_a_table_with_text_and_blanks_keeps_its_names_types_and_index(n_features):
    X, y = patients()
    selector = cf.FeatureSelector(n_features=n_features).set_output(transform="pandas")

    pd.testing.assert_frame_equal(selector.fit_transform(X, y), X[["lab", "ward"]])


def test_without_set_output_the_kept_columns_come_as_an_array():
    X, y = patients()

    result = cf.FeatureSelector(n_features=1).fit_transform(X, y)

    assert result.dtype == float
    np.testing.assert_array_equal(result, X[["lab"]])


def test_record_numbers_and_dates_are_left_out_unless_included():
    X, y = patients()
    selector = cf.FeatureSelector(n_features=1.0).fit(X, y)

    assert kept(selector) == ["noise", "lab", "ward", "y", "sex"]
    assert np.isnan(selector.scores_).tolist() == [True, True, *[False] * 5]
    assert any("record id" in notice for notice in selector.notices_)
    assert kept(cf.FeatureSelector(n_features=1, include=["record id"]).fit(X, y)) == ["record id"]


@pytest.mark.parametrize("measure", cf.MEASURES)
def test_every_measure_selects_as_a_study_ranks(measure):
    table, costs = cf.make_problem("C3i", n=150)
    study = cf.Study(table, "class", neighbors=10)

    selector = cf.FeatureSelector(measure, costs, 3, neighbors=10).fit(table.drop(columns="class"), table["class"])

    assert set(kept(selector)) == set(study.best_first(measure, costs)[:3])
    assert selector.scores_ == pytest.approx(study.scores([measure], costs)[measure].to_numpy())


def test_above_noise_may_keep_nothing():
    X, y = patients()
    selector = cf.FeatureSelector(n_features="above_noise").fit(X[["noise", "sex"]], y)

    assert kept(selector) == []
    assert (selector.scores_ <= selector.r_max_).all()
    assert (selector.p_values_ > 0.05).all()


def test_an_array_s_columns_go_by_position_and_none_is_left_out():
    y = np.arange(60) // 30
    X = np.column_stack([np.arange(60) % 2, np.arange(60), np.arange(60) % 2 * 4 * (1 - y) + 2 * y])

    assert cf.FeatureSelector(n_features=1).fit(X, y).get_support(indices=True).tolist() == [1]
    assert cf.FeatureSelector("pearson", nominal=[2]).fit(X, y).scores_[2] == pytest.approx(1)
    assert cf.FeatureSelector("pearson").fit(X, y).scores_[2] == pytest.approx(0)


def test_a_grid_search_tunes_it_inside_a_pipeline():
    X, y = patients()
    prepare = make_column_transformer(
        (SimpleImputer(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    pipeline = make_pipeline(cf.FeatureSelector().set_output(transform="pandas"), prepare, LogisticRegression())
    costs = pd.DataFrame([[0, 5], [1, 0]], index=["ill", "well"], columns=["ill", "well"])
    grid = {"featureselector__n_features": [1, 2], "featureselector__costs": [None, costs]}

    search = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=3, error_score="raise").fit(X, y)

    assert kept(search.best_estimator_[0]) == ["lab", "ward"]
    assert search.best_score_ > 0.9


def test_a_pickle_works_and_holds_no_rows():
    selectors = [cf.FeatureSelector(n_features="above_noise").fit(*patients(rows)) for rows in (200, 2000)]
    small, large = map(pickle.dumps, selectors)

    assert len(large) == len(small) < 2000
    assert kept(pickle.loads(large)) == ["lab", "ward"]


@pytest.mark.parametrize("n_features", [0, -1, 0.0, 1.5, 10.0, np.nan, True, None, "all"])
def test_a_bad_n_features_is_refused(n_features):
    with pytest.raises(cf.InputError, match="n_features is"):
        cf.FeatureSelector(n_features=n_features).fit(*patients())


def test_a_numeric_outcome_is_refused_by_a_measure_that_needs_classes():
    X, _ = patients()
    with pytest.raises(cf.InputError, match="Split at"):
        cf.FeatureSelector("gini").fit(X.drop(columns="noise"), X.noise)


def test_columns_of_every_type_pass_through_together():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "smoker": random.random(40) < 0.5,
            "visits": pd.array([None, *random.integers(0, 5, 39)], "Int64"),
            "sex": pd.Categorical(["f", "m"] * 20),
            "seen": pd.Timestamp("2024") + pd.to_timedelta(random.integers(0, 9, 40), "D"),
        }
    )
    y, selector = np.arange(40) % 3, cf.FeatureSelector(n_features=1.0)
    assert selector.fit_transform(X[["smoker", "visits"]], y).dtype == float
    selector.set_params(include=["seen"])
    smoker, visits, sex, seen = selector.fit_transform(X, y)[0]
    assert (smoker, np.isnan(visits), sex, seen) == (X.smoker[0], True, "f", X.seen[0])
    pd.testing.assert_frame_equal(selector.set_output(transform="pandas").transform(X), X)


@pytest.mark.parametrize("labels", [("well", "ill", "dead"), (10, 2, 1)])
def test_costs_follow_their_classes_where_scikit_learn_recodes_them(labels):
    random = np.random.default_rng(0)
    y = np.array(labels * 30)
    X = pd.DataFrame({f"marks {label}": random.normal(2.0 * (y == label)) for label in labels})
    costs = pd.DataFrame([[0, 1, 1], [3, 0, 3], [20, 20, 0]], labels, labels)
    pipeline = make_pipeline(cf.FeatureSelector(costs=costs, n_features=1), LogisticRegression())
    assert cross_val_predict(pipeline, X, y, cv=2, method="predict_proba").shape == (90, 3)
    [stacked] = StackingClassifier([("one", pipeline)], cv=2).fit(X, y).estimators_
    assert stacked[0].scores_ == pytest.approx(pipeline.fit(X, y)[0].scores_)
    with pytest.raises(cf.InputError, match="Label the rows and columns"):  # the user's own numbering is not guessed at
        pipeline.fit(X, np.arange(90) % 3)


def test_a_pressure_is_kept_whole_for_either_of_its_numbers():
    X, y = patients()
    low = (60 + 5 * X.noise + 20 * (y == "ill").to_numpy()).astype(int).astype(str)
    X = X[["sex"]].assign(BP=[f"{120 + row % 30}/{each}" for row, each in enumerate(low)])
    selector = cf.FeatureSelector(n_features=1).fit(X, y)
    assert kept(selector) == ["BP"]
    assert selector.scores_[1] > selector.scores_[0]
