"""Workbooks, statistical formats, Parquet and ARFF; and what is refused."""

import gzip
import io
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt

from costfs_core import InputError, read_costs, read_table
from costfs_core.reading import Limits, read_source

TABLE = pd.DataFrame(
    {
        "age": [54, 61, 47, 70],
        "weight": [1.234, 2.345, None, 3.456],
        "code": pd.Categorical(["007", "7", "12", "007"]),
        "seen": pd.to_datetime(["2024-01-31", "2024-02-03", "2024-03-04", "2024-04-05"]).as_unit("us"),
        "outcome": pd.Categorical(["died", "lived", "lived", "died"]),
    }
)
PLAIN = TABLE.astype({"code": object, "outcome": object})


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate([list(PLAIN), *PLAIN.to_numpy()]):
        for column, cell in enumerate(cells):
            style = xlwt.easyxf(num_format_str="yyyy-mm-dd" if isinstance(cell, date) else "General")
            sheet.write(row, column, None if pd.isna(cell) else cell, style)
    book.save(path)


WRITERS = {
    "xlsx": lambda path: PLAIN.to_excel(path, index=False),
    "ods": lambda path: PLAIN.to_excel(path, index=False),
    "xls": write_xls,
    "sav": lambda path: pyreadstat.write_sav(PLAIN, path),
    "zsav": lambda path: pyreadstat.write_sav(PLAIN, path, compress=True),
    "dta": lambda path: pyreadstat.write_dta(PLAIN, path),
    "old.dta": lambda path: PLAIN.to_stata(path, write_index=False, version=114),
    "xpt": lambda path: pyreadstat.write_xport(PLAIN, path),
    "parquet": lambda path: TABLE.set_axis([9, 3, 5, 1]).to_parquet(path),
}


@pytest.fixture(scope="module", params=WRITERS)
def saved(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / f"table.{request.param}"
    WRITERS[request.param](path)
    return path.read_bytes()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def as_bytes(book):
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_every_format_gives_the_same_table(saved):
    pd.testing.assert_frame_equal(read_table(saved), TABLE)


def test_a_file_cut_short_gets_a_message(saved):
    with pytest.raises(InputError, match="cut short"):
        read_table(saved[: len(saved) // 2 + 1])


@pytest.mark.parametrize("limit", [{"rows": 3}, {"columns": 4}, {"cells": 19}])
def test_limits_hold_for_every_format(saved, limit):
    with pytest.raises(InputError, match="the limit"):
        read_source(saved, limits=Limits(**limit))


def test_the_data_sheet_is_found_and_another_can_be_chosen():
    rows = [
        ["Our study"],
        [],
        [None, "k", "ok"],
        *([None, 3 + n / 10, n % 2 == 0] for n in range(9)),
        [None, "#DIV/0!", True],
    ]
    book = workbook(Notes=[["Read me"], ["first"]], Data=rows, Old=rows * 2)
    book["Old"].sheet_state = "hidden"
    source = read_source(data := as_bytes(book))
    assert (source.reading.sheet, source.reading.header_row, source.sheets) == ("Data", 3, ("Notes", "Data", "Old"))
    assert source.first_rows[2] == ("", "k", "ok")
    assert (source.table.k.isna().sum(), set(source.table.ok)) == (1, {"TRUE", "FALSE"})
    assert list(read_table(data, sheet="Notes")) == ["Read me"]
    with pytest.raises(InputError, match="no sheet “Results”"):
        read_table(data, sheet="Results")


def test_a_merged_cell_holds_for_each_of_its_rows():
    book = workbook(Data=[["arm", "x"], ["drug", 1], [None, 2], ["placebo", 3], [None, 4]])
    book["Data"].merge_cells("A2:A3")
    book["Data"].merge_cells("A4:A5")
    assert read_table(as_bytes(book)).arm.tolist() == ["drug", "drug", "placebo", "placebo"]


def test_a_stray_cell_far_away_does_not_exhaust_memory():
    book = workbook(Data=[["x"], [1]])
    book["Data"]["XFD1048576"] = 1
    with pytest.raises(InputError, match="stray cells"):
        read_table(as_bytes(book))


def test_costs_in_a_workbook():
    costs = read_costs(as_bytes(workbook(Costs=[[None, 1, 2], [1, 0, 1.125], [2, 5, 0]])))
    assert costs.to_dict("index") == {"1": {"1": 0, "2": 1.125}, "2": {"1": 5, "2": 0}}


def test_spss_labels_and_declared_missing_codes(tmp_path):
    table = pd.DataFrame({"sex": [1, 2, 9, 1, 2], "pain": [0, 3, 5, 7, 10], "chol": [200, 999, 180, -1, 150]})
    labels = {"sex": {1: "male", 2: "female", 9: "refused"}, "pain": {0: "no pain", 10: "worst"}}
    missing = {"sex": [9], "chol": [{"lo": 900, "hi": 999}, -1]}
    pyreadstat.write_sav(table, path := tmp_path / "t.sav", variable_value_labels=labels, missing_ranges=missing)
    read = read_table(path)
    assert read.sex.value_counts().to_dict() == {"female": 2, "male": 2}
    assert (read.pain.tolist(), read.chol.dropna().tolist()) == ([0, 3, 5, 7, 10], [200, 180, 150])


def test_stata_labels_and_lettered_missing_codes(tmp_path):
    table = pd.DataFrame({"sex": [1, 2, "a", 1]})
    options = {"variable_value_labels": {"sex": {1: "male", 2: "female"}}, "missing_user_values": {"sex": ["a"]}}
    pyreadstat.write_dta(table, path := tmp_path / "t.dta", **options)
    assert read_table(path).sex.value_counts().to_dict() == {"male": 2, "female": 1}


def test_parquet_keeps_long_record_numbers_and_declared_categories():
    table = pd.DataFrame(
        {"id": [2**60, 2**60 + 1], "grade": pd.Categorical(["1", "2"]), "ok": [True, None], "none": None}
    )
    read = read_table(table.to_parquet())
    assert (read.id.nunique(), read.grade.tolist(), read.ok.count(), read.none.count()) == (2, ["1", "2"], 1, 0)


ARFF = """% a comment
@RELATION ward
@attribute 'blood pressure' numeric
@attribute grade {1,2}
@attribute seen date "yyyy-MM-dd"
@attribute class {ill,'not ill'}
@data
80,1,2024-01-31,\till
?,2,2024-02-01,'not ill'
"""


def test_arff():
    table = read_table(ARFF.encode())
    assert table.dtypes.astype(str).tolist() == ["float64", "category", "datetime64[us]", "category"]
    assert (table["class"].tolist(), table["blood pressure"].count()) == (["ill", "not ill"], 1)
    with pytest.raises(InputError, match="Line 9 "):
        read_table(ARFF.replace("?,", "?,,").encode())


def test_arff_with_an_unmarked_comment_a_range_and_decimals_in_an_integer():
    text = "% About\n the data, at length\n@relation r\n@attribute x integer [0, 9]\n@attribute y {a,b}\n@data\n2.5,a\n"
    assert read_table(text.encode()).to_dict("list") == {"x": [2.5], "y": ["a"]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"%PDF-1.7\n1 0 obj", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "picture"),
        (b"<html><table><tr><td>1", "web page"),
        (b'[{"age": 50, "sex": "f"}]', "JSON"),
        (bytes(range(128)) * 9, "not text"),
        (bytes(999), "not text"),
        (gzip.compress(b"a,b\n1,2\n" * 99, mtime=0)[:-9], "cut short"),
        (b"\x1c\0\0\0\0\0\0\0ENCRYPTEDSAV\x15", "password"),
    ],
)
def test_what_is_no_table(data, message):
    with pytest.raises(InputError, match=message):
        read_table(data)


def test_a_workbook_with_a_password(tmp_path):
    write_xls(path := tmp_path / "t.xls")
    # The record that follows the first one becomes FILEPASS, which marks an encrypted workbook.
    data = path.read_bytes().replace(b"\xe1\x00\x02\x00\xb0\x04", b"\x2f\x00\x02\x00\x01\x00", 1)
    with pytest.raises(InputError, match="password"):
        read_table(data)


def test_limits_on_text_and_on_unpacked_size():
    text = b"a,b\n" + b"1,2\n" * 600_000
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sheet.xml", text)
    for data, limit, message in [
        (text, {"megabytes": 1}, "larger than 1 MB"),
        (text, {"rows": 1000}, "1,000 rows"),
        (text, {"columns": 1}, "1 columns"),
        (text, {"cells": 1000}, "1,000 cells"),
        (gzip.compress(text), {"unpacked_megabytes": 1}, "unpacks"),
        (buffer.getvalue(), {"unpacked_megabytes": 1}, "unpacks"),
    ]:
        with pytest.raises(InputError, match=message):
            read_source(data, limits=Limits(**limit))
    assert read_source(b"a,b\n1,2\n3,4\n", limits=Limits(rows=2, columns=2, cells=4)).table.shape == (2, 2)
