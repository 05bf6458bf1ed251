"""The column check asks where it should, stays quiet where it should not, and its answers change the settings."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

import costfs_core as cf
from costfs_core import read_table
from costfs_core._run.cli import main
from costfs_core.data import build_dataset
from costfs_core.data.column_check import questions
from costfs_core.data.giveaways import _accuracy_of_cuts, fisher_tail
from costfs_core.data.survey import Survey
from costfs_core.settings import Outcome, Settings

ROWS = 300
RANDOM = np.random.default_rng(0)
Y = RANDOM.permutation(np.arange(ROWS) % 3)
NOISE = RANDOM.normal(size=ROWS)
AGE = RANDOM.integers(20, 66, ROWS)
START = Settings(outcome=Outcome(column="y"))


def asked(table, settings=START):
    dataset = build_dataset(table, settings.outcome, settings.columns)
    return questions(dataset, settings.declined)


def with_column(values, name="x", y=Y):
    return pd.DataFrame({name: values, "lab": np.sin(np.arange(ROWS)), "y": y})


def with_cells(values, *cells):
    return np.r_[cells, values[len(cells) :]]


@pytest.mark.parametrize(
    ("values", "kinds"),
    [
        (with_cells(AGE, 999), []),
        (with_cells(AGE * 13, 999), ["blank 999"]),
        (with_cells(AGE, 99, 99), ["blank 99"]),
        (with_cells(AGE, -9, -99, 998, 999), []),
        (with_cells(AGE + 22, 88, *[99] * 40), ["blank 99"]),
        (with_cells(AGE - 20, -1), ["blank -1"]),
        (with_cells(10 * NOISE, -99), ["blank -99"]),
        (with_cells(AGE + 60, 0, 0, 0), ["blank 0"]),
        (with_cells(AGE % 2, 9, 9), ["blank 9", "codes"]),
        (with_cells(AGE + 33, 99), []),
        (np.minimum(AGE + 40, 99), []),
        (with_cells(NOISE.clip(-0.9), -1), []),
        (AGE - 20, []),
        (AGE % 3 - 1, ["codes"]),
        (AGE % 2, []),
        (np.cumsum(AGE), ["record"]),
        (45_300 + AGE, ["days"]),
        (Y + NOISE / 8, ["leak"]),
        (np.array([5, 0, 9])[Y] + NOISE, ["leak"]),
        (np.array(["a", "b", "c"])[np.where(AGE < 22, 0, Y)], ["leak"]),
        (np.exp(NOISE + 3.5 * (Y == 1)), []),
        (Y + NOISE, []),
        (np.where((Y == 2) & (AGE < 45), np.nan, NOISE), ["measured"]),
        (np.where(AGE < 45, np.nan, NOISE), []),
    ],
)
def test_questions_and_both_of_their_answers(values, kinds):
    table = with_column(values)
    found = asked(table)
    assert [(question.kind, question.columns) for question in found] == [(kind, ("x",)) for kind in kinds]
    for question in found:
        yes, no = question.answered(START, ["x"]), question.answered(START, [])
        assert yes.columns != START.columns == no.columns
        assert question.kind not in [each.kind for settings in (yes, no) for each in asked(table, settings)]


def test_length_of_stay_is_asked_about_only_if_it_predicts():
    [question] = asked(with_column(NOISE - 1.5 * (Y == 0), "lengthOfStay", Y == 0))
    assert "Was this known when you had to decide?" in question.text
    assert not asked(with_column(NOISE, "lengthOfStay"))


def test_a_perfect_column_is_a_leak_in_a_small_table_but_not_by_luck_in_a_wide_one():
    y = np.arange(16) % 2
    assert [each.kind for each in asked(pd.DataFrame({"x": y + NOISE[:16] / 9, "y": y}))] == ["leak"]
    assert not asked(pd.DataFrame(np.random.default_rng(1).normal(size=(16, 3000))).assign(y=y))


@pytest.mark.parametrize("seed", range(10))
def test_the_best_cuts_match_a_search_of_all_of_them(seed):
    random = np.random.default_rng(seed)
    y = np.arange(30) % 3
    x = np.where(random.random(30) < 0.1, np.nan, (random.permutation(3)[y] * 2 + random.normal(size=30)).round())
    ranks = pd.Series(x).rank(method="first").groupby(y).mean()
    cuts = [-np.inf, *np.unique(x[~np.isnan(x)])]
    decided = (ranks.argsort().to_numpy()[np.searchsorted(pair, x)] for pair in combinations_with_replacement(cuts, 2))
    best = max(np.where(np.isnan(x), 1 / 3, each == y).mean() for each in decided)
    order = np.argsort(x, kind="stable")
    assert _accuracy_of_cuts(x[None, order], y[None, order], np.bincount(y))[0] == pytest.approx(best)


@pytest.mark.parametrize(("own", "total", "size", "rows"), [(9, 12, 20, 100), (5, 5, 5, 50), (900, 2000, 4000, 10_000)])
def test_the_chance_of_blanks_is_fishers(own, total, size, rows):
    assert fisher_tail(own, total, size, rows) == pytest.approx(hypergeom.sf(own - 1, rows, total, size))


@pytest.mark.parametrize(
    ("file", "outcome", "left_out", "must_ask"),
    [
        ("as_saved/osteoporosis.csv", "CLASIFIC", {"REGISTRO"}, {("leak", "TU"), ("blank 99", "EDAD_MEN")}),
        ("as_saved/CTG.xls", "NSP", {"FileName", "Date", "SegFile"}, {("leak", "CLASS")}),
        ("as_saved/gardasil.sav", "Completed", set(), {("leak", "Shots")}),
        ("as_saved/breast-feeding-preterm.csv", "bf0", set(), {("codes", "bf2")}),
        ("tables/leukemia_golub.csv.gz", None, set(), set()),
    ],
)
def test_real_tables(shared_data, file, outcome, left_out, must_ask):
    table = read_table(shared_data / file)
    settings = Settings(outcome=Outcome(column=outcome or table.columns[-1]))
    assert set(Survey.of(table, settings.columns, settings.outcome.column).roles.left_out) == left_out
    assert must_ask <= {(each.kind, name) for each in asked(table, settings) for name in each.columns}


@pytest.mark.parametrize("name", ["sonar", "ionosphere", "cardiotocography", "cervical_cancer", "thyroid_ann"])
def test_ordinary_tables_keep_their_rows_and_columns_and_raise_no_alarm(shared_data, name):
    table = read_table(shared_data / "tables" / f"{name}.csv")
    settings = Settings(outcome=Outcome(column=table.columns[-1]))
    dataset = build_dataset(table, settings.outcome, settings.columns)
    assert (len(dataset.features), dataset.patients, dataset.design.dependent) == (table.shape[1] - 1, None, False)
    assert len(dataset.y) >= len(table) - (name in ("ionosphere", "cardiotocography")) * table.duplicated().sum()
    assert not [question.text for question in asked(table, settings) if question.urgent]


@pytest.mark.parametrize(
    ("values", "y"),
    [(Y + NOISE / 8, Y), (np.cumsum(AGE), Y), (with_cells(AGE, 99, 99), Y), (NOISE, with_cells(AGE + 60, 0, 0, 0))],
    ids=["a leak", "a record number", "a code", "a code in the outcome"],
)
def test_every_interface_asks_the_urgent_questions_once(values, y, tmp_path, capsys):
    table = with_column(values, y=y)
    table.to_csv(file := tmp_path / "table.csv", index=False)
    [question] = asked(table)
    study, selector = cf.Study(table, "y"), cf.FeatureSelector().fit(table[["x", "lab"]], table.y)
    del table["y"]  # the notices are made later, from what the study kept
    assert main(["rank", str(file), "--target", "y"]) == 0
    results = cf.analyse(cf.read_source(file), START)

    said = [study.notices, selector.notices_, results.cautions, [capsys.readouterr().err]]
    assert [" ".join(each).count(question.text) for each in said] == [1] * 4
    assert cf.report_html(results).count("Unanswered") == 1
    assert not cf.Study.from_settings(cf.read_table(file), question.answered(START, [])).notices


def test_a_known_column_was_known_in_time():
    assert not cf.Study(with_column(Y + NOISE / 8), "y", known=["x"]).notices


@pytest.mark.parametrize(("name", "kinds"), [("Num of births", []), ("Stage", []), ("Stage type", ["codes"])])
def test_counts_and_grades_are_not_taken_for_codes(name, kinds):
    assert [question.kind for question in asked(with_column(AGE % 4, name))] == kinds


def test_a_negative_code_that_is_plain_in_two_columns_is_blank_wherever_it_stands_apart():
    table = with_column(with_cells(AGE - 20, -1)).assign(
        trend=np.arange(ROWS) % 3 - 1, sbp=with_cells(130 + 9 * NOISE, -1)
    )
    assert "blank -1" in [question.kind for question in asked(table)]
    dataset = build_dataset(table.assign(pulse=with_cells(80 + 9 * NOISE[::-1], -1)), START.outcome, START.columns)
    assert set(np.take(dataset.features, np.flatnonzero(dataset.has_blanks))) == {"x", "sbp", "pulse"}
