"""Any DataFrame becomes the same dataset, and an outcome that cannot be used is refused with its cause."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from costfs_core import InputError, Study, read_table
from costfs_core.data import build_dataset
from costfs_core.data.kernels import summary_of
from costfs_core.data.outcome import likely_outcomes
from costfs_core.data.regrouping import merged, unmerged, with_dropped
from costfs_core.data.response import ContinuousOutcomeError
from costfs_core.reading.blocks import as_floats, dtype_kinds
from costfs_core.settings import Columns, Outcome

NAN = np.nan


def build(table, column="y", columns=None, **outcome):
    return build_dataset(pd.DataFrame(table), Outcome(column=column, **outcome), columns or Columns())


def cells(dataset, name):
    """One feature in the table's row order."""
    return dataset.values[dataset.position[name], np.argsort(dataset.rows)]


def said(dataset):
    return " ".join(map(str, dataset.notices))


def with_outcome(labels):
    return {"x": np.sin(np.arange(len(labels))), "y": labels}


@pytest.mark.parametrize(
    ("column", "values", "levels"),
    [
        (pd.array([3, None, 1, 3], dtype="Int64"), [3, NAN, 1, 3], None),
        (pd.array([3, None, 1, 3], dtype="int64[pyarrow]"), [3, NAN, 1, 3], None),
        (pd.array([0.5, None, 1, 3], dtype="Float32"), [0.5, NAN, 1, 3], None),
        (pd.arrays.SparseArray([0.0, NAN, 1, 3]), [0, NAN, 1, 3], None),
        (pd.Series([3, pd.NA, 1.5, None], dtype=object), [3, NAN, 1.5, NAN], None),
        ([Decimal("2.5"), None, Decimal(1), Decimal(3)], [2.5, NAN, 1, 3], None),
        (pd.to_timedelta(["1D", None, "12h", "2D"]), [1, NAN, 0.5, 2], None),
        ([None] * 4, [NAN] * 4, None),
        ([7] * 4, [7] * 4, None),
        ([True, False, True, True], [1, 0, 1, 1], ("False", "True")),
        (pd.array([True, None, False, True], dtype="boolean"), [1, NAN, 0, 1], ("False", "True")),
        ([True, None, False, True], [1, NAN, 0, 1], ("False", "True")),
        (["Yes", " yes ", "Yes", "  "], [0, 0, 0, NAN], ("Yes",)),
        (["AA", "Aa", "aa", "Aa"], [0, 1, 2, 1], ("AA", "Aa", "aa")),
        (pd.Series([10, "2", 2.0, "None"], dtype=object), [1, 0, 0, 2], ("2", "10", "None")),
        (pd.Categorical(["b", None, "a", "b"], ["unused", "b", "a"]), [1, NAN, 0, 1], ("a", "b")),
        (["0", "?", "2", "1"], [0, NAN, 2, 1], None),
        (["0", " ", "2", "1"], [0, NAN, 2, 1], None),
        (["0", None, "5", "1"], [0, NAN, 2, 1], ("0", "1", "5")),
        (["1,5", "2,25", "<0,1", "3"], [1.5, 2.25, 0.1, 3], None),
        (["yes", "?", ".", "no"], [1, NAN, NAN, 0], ("no", "yes")),
        ([b"yes", b"?", b"no", b"no"], [1, NAN, 0, 0], ("no", "yes")),
        ([[1], [2], [1], None], [0, 1, 0, NAN], ("[1]", "[2]")),
    ],
)
def test_every_dtype_is_read(column, values, levels):
    dataset = build(with_outcome(list("abab")) | {"c": column})
    np.testing.assert_array_equal(cells(dataset, "c"), values)
    assert dataset.levels.get("c") == levels


@pytest.mark.parametrize(
    "dates",
    [
        pd.date_range("2020-01-01", periods=4),
        pd.date_range("2020-01-01", periods=4, tz="UTC"),
        pd.period_range("2020-01-01", periods=4),
        [dt.date(2020, 1, day) for day in range(1, 5)],
    ],
)
def test_dates_are_left_out_and_come_back_as_days(dates):
    table = with_outcome(list("abab")) | {"seen": dates}
    assert "Left out as dates: “seen”" in said(build(table))
    assert np.diff(cells(build(table, columns=Columns(include=("seen",))), "seen")).tolist() == [1, 1, 1]


def test_names_index_and_case_need_not_be_text():
    table = pd.DataFrame(np.c_[np.sin(range(6)), [1, 1, 1, 1, 2, 2]], index=list("aabbcc"))
    dataset = Study(table, 1, case=1.0).dataset
    assert (dataset.features, dataset.classes, dataset.case) == (("0",), ("1", "2"), 0)


def test_blanks_and_infinities_are_counted_and_the_table_is_untouched():
    table = pd.DataFrame({"x": [np.inf, 1, 2, 999, -np.inf, 5], "y": ["a", "b", None, "a", "b", " "]})
    before = table.copy()
    dataset = build(table, columns=Columns(blank_codes=(("x", 999),), was_measured=("x",), nominal=("x",)))
    pd.testing.assert_frame_equal(table, before)
    assert dataset.levels["x"] == ("1", "2", "5")
    assert cells(dataset, "x (was measured)").tolist() == [0, 1, 0, 0]
    for part in ("2 rows where the outcome “y” is blank", "2 infinite cells in “x”", "999 in “x” (1 cell)"):
        assert part in said(dataset)


def test_categories_can_be_read_as_numbers():
    table = with_outcome(list("abab")) | {"c": pd.Categorical(["007", "2,5", "lost", "10"])}
    dataset = build(table, columns=Columns(numeric=("c",)))
    np.testing.assert_array_equal(cells(dataset, "c"), [7, 2.5, NAN, 10])
    assert "1 cell of text blank" in said(dataset)


def test_a_lab_that_pandas_read_as_text_is_numbers():
    lab = [f"{value:.2f}" for value in np.linspace(1, 9, 38)]
    dataset = build(with_outcome(list("ab") * 20) | {"lab": ["?", "hemolyzed", *lab]})
    np.testing.assert_array_equal(cells(dataset, "lab"), [NAN, NAN, *map(float, lab)])
    assert "hemolyzed" in said(dataset)


@pytest.mark.parametrize(
    ("labels", "classes", "case"),
    [
        ([10, 2, 2, -1, -1, -1], ("-1", "2", "10"), "10"),
        (["grade 10", "grade 2", "Grade 2 ", "grade 2"], ("grade 2", "grade 10"), "grade 10"),
        (pd.Categorical(list("hllm") * 2 + ["h"], list("lxmh"), ordered=True), ("l", "m", "h"), "m"),
        (["yes", "no"], ("no", "yes"), "yes"),
        (["yes", "no", "?", "."], ("no", "yes"), "yes"),
        (["1.0", "0", "1", "?"], ("0", "1"), "0"),
        (["0", "1"] * 10 + ["died"], ("0", "1", "died"), "died"),
        (["case", "control"], ("case", "control"), "case"),
    ],
)
def test_default_class_order_and_case(labels, classes, case):
    dataset = build(with_outcome(labels))
    assert (dataset.classes, dataset.classes[dataset.case]) == (classes, case)


def test_a_wide_table_offers_its_ends_and_its_odd_columns_as_outcomes():
    table = pd.DataFrame(np.zeros((2, 1000)))
    table.insert(500, "diagnosis", ["a", "b"])
    assert likely_outcomes(table, 5) == ["0", "1", "diagnosis", "998", "999"]
    assert likely_outcomes(table.iloc[:, 499:502]) == ["499", "diagnosis", "500"]


def test_classes_merge_drop_and_order():
    table, found = with_outcome([0, 1, 2, 3, 4] * 4), tuple("01234")
    start = Outcome(column="y", order=tuple("43210"), case="3")
    outcome = with_dropped(merged(merged(start, found, ["2", "3"]), found, ["2 + 3", "4"], "ill"), found, ["1"])
    dataset = build_dataset(pd.DataFrame(table), outcome, Columns())
    assert (dataset.classes, dataset.class_counts.tolist(), dataset.case) == (("ill", "0"), [12, 4], 0)
    assert "4 rows of “1”" in said(dataset)
    assert [notice.caution for notice in dataset.notices if "only 4 rows" in notice.text] == [True]
    assert unmerged(outcome, found) == Outcome(column="y", dropped=("1",), order=tuple("2340"))


@pytest.mark.parametrize("values", [np.sqrt(np.arange(60.0)), np.r_[np.arange(25.0), [99] * 40]])
def test_a_continuous_outcome_offers_a_split_that_works(values):
    with pytest.raises(ContinuousOutcomeError, match="Split at") as refusal:
        build(with_outcome(values)).response.require_classes("costs")
    at = refusal.value.middle
    dataset = build(with_outcome(values), split_at=at)
    assert dataset.classes == (f"at most {at:g}", f"above {at:g}")
    assert dataset.class_counts.tolist() == [(values <= at).sum(), (values > at).sum()]
    assert dataset.class_counts.min() >= 25


@pytest.mark.parametrize(
    ("table", "choices", "cause"),
    [
        (with_outcome(["a", "A ", None]), {}, "only one class"),
        (with_outcome([None, None]), {}, "blank or dropped in every row"),
        (with_outcome([]), {}, "no rows"),
        (with_outcome([f"c{i}" for i in range(21)]), {}, "21 classes, and the limit is 20"),
        (with_outcome(pd.date_range("2020", periods=3)), {}, "holds dates"),
        (with_outcome([1, 2, 3]), {"split_at": 3}, "leaves one class"),
        (with_outcome(list("ab")), {"case": "c"}, "no class “c”"),
        (with_outcome(list("ab")), {"column": None}, "No outcome"),
        ({"x": [1, 2], "Status": [0, 1]}, {"column": "staus"}, "Did you mean “Status”"),
        (with_outcome(list("ab")), {"columns": Columns(exclude=("z",))}, "no column “z”"),
        (with_outcome(list("ab")), {"columns": Columns(patient="y")}, "both the outcome and the patient"),
        ({"y": list("ab")}, {}, "no usable column"),
        ({"id": range(30), "c": 1, "d": NAN, "y": list("ab") * 15}, {}, "no usable column.*“id”.*Bring"),
        (pd.DataFrame([[1, 2, 0]], columns=[1, "1", "y"]), {}, "More than one column is named “1”"),
    ],
)
def test_unusable_input_names_its_cause(table, choices, cause):
    with pytest.raises(InputError, match=cause):
        build(table, **choices)


@pytest.mark.parametrize("seed", range(5))
def test_row_order_column_order_and_units_change_nothing(seed):
    random, rows = np.random.default_rng(seed), 90
    table = pd.DataFrame(
        {
            "n": np.arange(rows),
            "patient_id": np.where(random.random(rows) < 0.2, NAN, random.integers(0, 40, rows)),
            "lab": random.choice(100_000, rows, replace=False).astype(float),
            "smoker": random.choice(["Yes", "yes", "NO", "no ", None], rows),
            "y": random.permutation(["b", "B", "a"] * 30),
        }
    )
    other = table.sample(frac=1, random_state=seed).iloc[:, ::-1].assign(lab=lambda t: t.lab / 8 + 3)
    one, two = build(table), build(other)
    assert one.features == ("lab", "smoker")
    for field in ("features", "levels", "classes", "case", "notices"):
        assert getattr(one, field) == getattr(two, field)
    np.testing.assert_array_equal(one.values * [[1 / 8], [1]] + [[3], [0]], two.values)
    np.testing.assert_array_equal([one.y, one.patients], [two.y, two.patients])


def test_the_outcome_is_found_in_another_case_unless_two_columns_could_be_meant():
    table = pd.DataFrame({"x": [1.5, 2, 3, 9] * 3, "STATUS": list("aabb") * 3})
    dataset = build_dataset(table, Outcome(column="status"), Columns())
    assert (dataset.response.column, dataset.features) == ("STATUS", ("x",))
    with pytest.raises(InputError, match="no column"):
        build_dataset(table.assign(Status=1), Outcome(column="status"), Columns())


@pytest.mark.parametrize("seed", range(20))
def test_tied_rows_and_columns_fall_into_one_order_however_they_are_called_and_saved(seed):
    random = np.random.default_rng(seed)
    width = int(random.integers(2, 40))
    values = random.choice([0.5, 1.5, NAN], (200, width), p=[0.85, 0.1, 0.05])
    table = pd.DataFrame(values).assign(y=random.permutation(200) % 2)
    other = table.set_axis([*random.permutation(width), "y"], axis=1).assign(y=1 - table.y)

    one, two = build(table), build(other.sample(frac=1, random_state=seed).iloc[:, ::-1])

    np.testing.assert_array_equal([one.y, *one.values], [1 - two.y, *two.values])
    assert np.count_nonzero(np.diff(one.y)) == 1


@pytest.mark.parametrize("seed", range(20))
def test_numbers_are_read_as_pandas_gives_them_however_it_stores_them(seed):
    random = np.random.default_rng(seed)
    types = ["float64", "float32", "int8", "uint64", "bool", "Int64", "Float64", "boolean", "double[pyarrow]", "Sparse"]
    columns = {}
    for number, dtype in enumerate(random.choice(types, 12)):
        column = pd.Series(random.integers(0, 2, 9)).astype(dtype)
        columns[number] = column if dtype in types[2:5] else column.mask(random.random(9) < 0.3)
    stored = pd.DataFrame(columns, copy=bool(seed % 2)).assign(text="a")
    table = stored.iloc[:: 1 + seed % 3, random.permutation(13)[: random.integers(2, 14)]]
    kinds = dtype_kinds(table)
    places = np.flatnonzero(kinds != "O")

    assert kinds.tolist() == [dtype.kind for dtype in table.dtypes]
    expected = [table.iloc[:, place].to_numpy(float, na_value=NAN) for place in places]
    np.testing.assert_array_equal(as_floats(table, places), expected)


def test_a_study_does_not_follow_later_changes_to_the_table():
    values = np.random.default_rng(0).random((30, 3))
    study = Study(pd.DataFrame(values, copy=False).assign(y=np.arange(30) % 2), "y")
    before = study.dataset.values.copy()
    values[:] = 0

    np.testing.assert_array_equal(study.dataset.values, before)


def test_extremes_and_blanks_are_numpys_at_any_sign_and_size():
    random = np.random.default_rng(0)
    values = random.normal(size=(50, 77)) * 10.0 ** random.integers(-300, 300, (50, 1))
    values[random.random(values.shape) < 0.1] = np.nan
    values[0], values[1], values[2, 3], values[3, 4], values[4] = np.nan, -np.nan, np.inf, -np.inf, -abs(values[4])
    expected = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1), np.isnan(values).sum(axis=1)
    np.testing.assert_array_equal(summary_of(values)[:3], expected)


@pytest.mark.parametrize("dtype", ["str", "string", object])
def test_a_pressure_in_a_dataframe_is_two_columns_as_in_a_file(dtype):
    random = np.random.default_rng(0)
    ill = np.arange(80) % 2
    pressures = [f"{high}/{random.integers(60, 90)}" for high in random.integers(100, 140, 80) + 25 * ill]
    table = pd.DataFrame({"BP": pd.Series([None, *pressures[1:]], dtype=dtype), "pain": ["3/5", "4/5"] * 40, "y": ill})
    table["pain"] = random.permutation(table.pain)
    own, read = (Study(each, "y") for each in (table, read_table(table.to_csv(index=False).encode())))

    assert set(own.dataset.features) == {"BP systolic", "BP diastolic", "pain"}
    pd.testing.assert_frame_equal(own.rank(), read.rank())
    assert "read as two columns" in own.notices[0]
    assert list(table) == ["BP", "pain", "y"]


def test_a_summary_never_counts_more_integers_than_a_column_holds():
    random = np.random.default_rng(0)
    values = np.array([random.integers(-most, most, 70) for most in (1, 3, 9, 40, 10**6, 10**15)] * 2, dtype=float)
    values[random.random(values.shape) < 0.1] = NAN
    values[6:, 40] = 0.5
    held = [pd.Series(each).nunique() for each in values[:6]]

    integers = summary_of(values).integers

    assert integers[:3].tolist() == held[:3]
    assert (integers[3:6] > 0).all() and (integers[3:6] <= held[3:]).all()
    assert (integers[6:] == -1).all()


@pytest.mark.parametrize("stem", ["g", "NODE"])  # the second is like an ID's name, so few of its kind are sieved out
def test_columns_are_known_by_their_names_among_hundreds(stem):
    random = np.random.default_rng(0)
    genes = pd.DataFrame(random.normal(size=(120, 300))).add_prefix(stem)
    table = genes.assign(MRN=random.choice(10**6, 120, replace=False), site=np.arange(120) % 3)
    table = table.assign(OS_MONTHS=random.exponential(20, 120), died=np.arange(120) % 2)

    dataset = Study(table, "died").dataset

    assert dataset.roles.left_out == {"MRN": "record numbers", "OS_MONTHS": "follow-up time"}
    assert [site.name for site in dataset.sites] == ["site"]
