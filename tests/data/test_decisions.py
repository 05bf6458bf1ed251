"""Every interface makes the same decisions about rows and columns, says so first, and can undo them."""

import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import costfs_core as cf
from benchmarks import clinical_tables as clinic
from costfs_core._run.cli import main
from costfs_core.report import report_html
from costfs_core.saving import read_settings, xlsx_bytes
from costfs_core.settings import Outcome, Settings
from tests.data.test_data_page import click

CHOSEN = Settings(outcome=Outcome(column="class"))
ONCE = clinic.codes_in_the_ill(np.random.default_rng(0)).table.drop(columns="vessels")
TABLE = pd.concat([ONCE, ONCE[:100]], ignore_index=True).assign(status=lambda table: 2 - table["class"])
DECISIONS = ["999 in “age”", "Copies count once: 100 of 500 rows", "“status” is left out"]
DEPENDENT = clinic.visits(np.random.default_rng(0), numbered=False, traits=0, steady=0.85).table


def results_of(table, settings=CHOSEN):
    return cf.analyse(cf.read_source(table.to_csv(index=False).encode()), settings)


def test_the_report_and_the_workbook_begin_with_the_cautions():
    results = results_of(TABLE.assign(seen=TABLE.age.clip(0, 95) + 45_000))
    html, book = report_html(results), openpyxl.load_workbook(io.BytesIO(xlsx_bytes(results.tables())))
    first_sheet = " ".join(cell.value for cell in book.worksheets[0]["A"])

    for caution in [*DECISIONS, "Are they dates?"]:
        assert html.index(caution) < html.index("class is “1” in")
        assert caution in first_sheet
    assert "cautions" not in results_of(ONCE.drop(columns="age")).tables()


def test_a_report_on_dependent_rows_gives_no_verdict_anywhere():
    html = report_html(results_of(DEPENDENT))
    assert "The bars carry no verdict" in html
    assert "Above noise" not in html
    assert "Not told apart" not in html


@pytest.mark.parametrize("undone", [False, True])
def test_the_command_line_and_the_selector_agree_with_the_study(undone, tmp_path, capsys):
    options = {"keep_copies": True, "keep_codes": ["age"], "include": ["status"]} if undone else {}
    flags = ["--keep-copies", "--keep-codes", "age", "--include", "status"] if undone else []
    TABLE.to_csv(file := tmp_path / "table.csv", index=False)
    expected = cf.Study(TABLE, "class", **options).rank().set_index("feature")

    assert main(["rank", str(file), "--target", "class", *flags]) == 0
    out, err = capsys.readouterr()
    selector = cf.FeatureSelector(n_features="above_noise", **options).fit(TABLE.drop(columns="class"), TABLE["class"])

    assert pd.read_csv(io.StringIO(out), index_col="feature").r_max.to_dict() == pytest.approx(expected.r_max.to_dict())
    assert {*selector.get_feature_names_out()} == {*expected.index[expected.above_noise]}
    assert ("status" in expected.index) == undone
    assert [each in err for each in DECISIONS] == [each in str(selector.notices_) for each in DECISIONS]
    assert [each in err for each in DECISIONS] == [not undone] * 3


def test_the_data_page_undoes_each_decision(open_app):
    app = open_app("data", TABLE, CHOSEN)

    def standing():
        shown = " ".join(each.value for each in app.warning).replace("\\", "")
        return [each in shown for each in DECISIONS]

    def edit(name, heading, text):
        headings = [column["name"] for column in app.grid("columns")[1]["columns"]]
        app.edit_grid({TABLE.columns.get_loc(name): {headings.index(heading): text}}, "columns")

    assert standing() == [True, True, True]
    edit("age", "blank_codes", "")
    assert standing() == [False, True, True]
    edit("status", "role", "Ranked")
    assert standing() == [False, True, False]
    click(app, "Count every copy")
    assert standing() == [False, False, False]
    click(app, "Count copies once")
    assert standing() == [False, True, False]


def test_what_a_version_1_file_declined_stays_declined():
    declined = [["leak", "status"], ["blank 999", "age"]]
    file = {
        "format": "costfs-settings",
        "version": 1,
        "settings": {"outcome": {"column": "class"}, "declined": declined},
    }
    dataset = cf.Study.from_settings(TABLE, read_settings(json.dumps(file).encode()).settings).dataset

    assert "status" in dataset.features
    assert dataset.values[dataset.position["age"]].max() == 999
