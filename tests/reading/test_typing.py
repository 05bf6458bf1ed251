"""What a column's cells become."""

from math import nan

import pandas as pd
import pytest

from costfs_core import InputError, read_costs, read_table
from costfs_core.reading import parse_number, parse_numbers, read_source, typed_text
from costfs_core.settings import Reading

LAB = [f"{value}.5" for value in range(12)]


def column(cells, name="x", beside="1", **choices):
    text = f"{name}\tother\n" + "".join(f"{cell}\t{beside}\n" for cell in cells)
    source = read_source(text.encode(), Reading(**choices))
    return source.table[name], " ".join(map(str, source.notices))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["45%", "7.5 %", "0%"], [45, 7.5, 0]),
        (["0.45", "0.2", "30%"], [0.45, 0.2, 0.3]),
        (["−1", "–2", "(3)", "4-", "+5", "１．５"], [-1, -2, -3, -4, 5, 1.5]),
        ([".5", "5.", "1e3", "2.5E-2"], [0.5, 5, 1000, 0.025]),
        (["1,234", "1,234,567", "12"], [1234, 1234567, 12]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1,234", "0,234"], [1.234, 0.234]),
        (["1.234", "2,5"], [1234, 2.5]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1'234.5", "1 234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["2.5", "3,5", "4.5"], [2.5, 3.5, 4.5]),
        (["$1,200.50", "-$3", "$4"], [1200.5, -3, 4]),
        (["70 kg", "81.5kg", "64 KG"], [70, 81.5, 64]),
        (["1 day", "2 days", "10 days"], [1, 2, 10]),
        (["1.5", "1.50", "2.0", "2"], [1.5, 1.5, 2, 2]),
        (["05", *"123456789", "34"], [5, *range(1, 10), 34]),
        (["<0.01", "<0.01", "< 0.01", "0.4", ">90", "≥5"], [0.01, 0.01, 0.01, 0.4, 90, 5]),
        (["4.1", "5.9 H", "2.1 L", "4.4", "6.2*"], [4.1, 5.9, 2.1, 4.4, 6.2]),
        (["32", "54.7 (H)", "61 High", "9 [L]", "H 70", "88 H*", "2 critical low"], [32, 54.7, 61, 9, 70, 88, 2]),
        (["32 U/L", "54.7 U/L H", "61 U/L (H)", "12 (10-40)"], [32, 54.7, 61, 12]),
        ([*LAB, "20 H", "21 A", "180 lb"], [*map(float, LAB), 20, 21, nan]),
        (["2.1", "3.4", "0.01 L", "2.6"], [2.1, 3.4, 0.01, 2.6]),
        ([f"{130 + n} {'LNH'[n // 4]}" for n in range(12)], list(range(130, 142))),
        (["2:30", "0:45", "26:15", "1:00:36", "-0:30", "0", "45"], [2.5, 0.75, 26.25, 1.01, -0.5, 0, nan]),
        (["500", "750", "2 L", "250"], [500, 750, nan, 250]),
        (["4.1", "hemolyzed", "3.9", "5"], [4.1, nan, 3.9, 5]),
        (["1", "inf", "2", "1e999", "3"], [1, nan, 2, nan, 3]),
        (["?", ".", "NA", "n/a", "#DIV/0!", "#N/A", "#NAME?", "#WERT!", "-", "NULL", "1"], [nan] * 10 + [1]),
    ],
)
def test_numbers(cells, numbers):
    assert column(cells)[0].tolist() == pytest.approx(numbers, nan_ok=True)


def test_words_and_limits_are_counted_and_reported():
    values, said = column([*LAB, *["not done"] * 20, "180 lb", "<0.01", ">90"])
    assert (values.dtype, values.isna().sum(), values.max()) == (float, 21, 90)
    assert "21 cells not a number, read as blank (“not done” and “180 lb”)" in said
    assert "2 cells given as a limit" in said


@pytest.mark.parametrize(
    "cells",
    [
        ["None", "Mild", "Severe"],
        ["None", "1", "2", "3"],
        ["007", "7", "12"],
        ["250.10", "250.1", "401.9"],
        [*map(str, range(400, 420)), "V57", "E909"],
        ["1", "2", "3a", "3b", "4", "5", "6"],
        ["12345678901234567", "12345678901234568"],
        ["<30", ">30", "NO"],
        ["<40", ">=40"],
        ["1", "2", ">2"],
        ["0", "1-5", "6-10", ">10"],
        ["1 mild", "2 moderate", "3 severe"],
        ["3/5", "4/5", "5/5"],
        ["20/20", "20/40", "20/200"],
        ["1:20", "1:40", "1:80", "1:160"],
        ["1:10", "1:20", "1:40", "negative"],
        ["negative", "1", "2", "negative", "positive"],
        ["1 (low)", "2", "3 (high)"],
        ["1 Low", "2 Medium", "3 High"],
        ["0 (normal)", "1 (abnormal)"],
        ["+", "-", "++"],
        ["AA", "Aa", "aa"],
        ["Na", "K"],
        ["TRUE", "FALSE"],
    ],
)
def test_labels_and_codes_stay_as_written(cells):
    values, _ = column(cells)
    assert (values.dtype, values.tolist()) == ("category", cells)


def test_labels_take_their_commonest_spelling():
    values, said = column(["YES", "Yes", "yes ", "Yes", "No", "?"])
    assert values.value_counts().to_dict() == {"Yes": 4, "No": 1}
    assert "2 cells spelled differently" in said


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-03"],
        ["2024/1/31 00:00", "2024-02-03T00:00:00Z"],
        ["31/01/2024", "03/02/2024"],
        ["1/31/24 12:00 AM", "2/3/24"],
        ["31.01.2024", "3.2.2024"],
        ["31 Jan 2024", "03FEB2024"],
        ["January 31, 2024", "Feb 3, 2024"],
    ],
)
def test_dates(cells):
    values, said = column(cells)
    assert (values.tolist(), said) == ([pd.Timestamp(2024, 1, 31), pd.Timestamp(2024, 2, 3)], "")


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("icd9", ["250.01", "401.9", "428"], "category"),
        ("Primary dx", ["250", "401", "428"], "category"),
        ("x", [f"{code}.1" for code in range(250, 280)] * 4 + ["250.10"], "category"),
        ("age_at_diagnosis", ["61.5", "61.50", "43.1"], float),
        ("diagonal", ["1.5", "1.50", "2.25"], float),
        ("icd_impedance", ["450.5", "520", "610"], float),
        ("pain", [*"0123456"] * 3 + ["not asked"] * 4, float),
    ],
)
def test_codes_or_measurements(name, cells, kind):
    assert column(cells, name)[0].dtype == kind


def test_read_table_keeps_what_it_did_to_cells():
    (notice,) = read_table(b"k,y\n4.1,a\nhemolyzed,b\n3.9,a\n5,b").attrs["notices"]
    assert "1 cell not a number" in notice.text
    assert read_table(b"k,y\n4.1,a\nhemolyzed,b\n3.9,a\n5,b").to_parquet()  # which saves the notices as JSON


def test_doubtful_dates_are_reported():
    values, said = column(["01/02/2024 1:30 pm", "03/04/2024", "05/06/2024", "unknown"])
    assert values[0] == pd.Timestamp(2024, 2, 1, 13, 30)
    assert "day first" in said
    assert "1 cell not a date" in said


def test_thousands_or_decimals():
    cells = ["987", "1,234", "2,345"]
    with pytest.raises(InputError, match=r"“1,234” in “x”, row 3, could be 1.234 or 1234"):
        column(cells)
    assert column(cells, decimal=".")[0][1] == column(cells, beside="2.5")[0][1] == 1234
    assert column(cells, decimal=",")[0][1] == column(cells, beside="2,5")[0][1] == 1.234
    with pytest.raises(InputError, match="decimal mark"):
        read_table(b"platelets;age\n250.000;50\n310.000;60\n")


def test_a_data_frame_of_text_is_typed_as_a_file_is():
    texts = pd.DataFrame({7: ["4.1", "?", "<3", None], "ok": ["Yes", "yes ", "Yes", None]}, index=list("abcd"))
    table, notices = typed_text(texts)
    assert (table[7].dropna().to_dict(), set(table.ok.dropna()), len(notices)) == ({"a": 4.1, "c": 3}, {"Yes"}, 2)
    assert parse_numbers(["007", "2,5", "1.200", "V57"]) == pytest.approx([7, 2.5, 1200, nan], nan_ok=True)


def test_many_columns_make_one_notice():
    rows = [[f"c{n}" for n in range(50)], *([value] * 50 for value in [*LAB, "<0.1"])]
    (notice,) = read_source("\n".join(map(",".join, rows)).encode()).notices
    assert "42 more: 50 cells given as a limit" in notice.text
    assert "<0.1" in str(notice)
    assert "<0.1" not in notice.text


@pytest.mark.parametrize(
    ("text", "number"),
    [("2,5", 2.5), (" 2.5 ", 2.5), ("−3", -3), ("1 000", 1000), ("1.234,5", 1234.5), ("€20", 20), ("1.125", 1.125)],
)
def test_a_typed_number(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["", "five", "10k", "<5", "nan", "inf", "1e999", "1,000", "1,2,3"])
def test_a_typed_cell_that_is_no_clear_number(text):
    with pytest.raises(InputError):
        parse_number(text)


@pytest.mark.parametrize(
    "text",
    [
        "true,{0},{1}\n{0},0,1\n{1},2.5,0",
        ",{0},{1}\n{0},0,1\n{1},2.5,0\n",
        "{0},{1}\n{0},0,1\n{1},2.5,0\n",
        ",{0},{1}\n{0},,1\n{1},2.5,-",
        "Costs, in euros, 2024\n,{0},{1},note\n{0},0,1,cheap\n{1},2.5,0,dear\nAgreed, in May",
        ",,Predicted,\n,,{0},{1}\nActual,{0},0,1\n,{1},2.5,0",
        ",We decide {0},We decide {1}\nReally {0},0,1\nReally {1},2.5,0",
        "| | {0} | {1} |\n|---|---|---|\n| {0} | 0 | 1 |\n| {1} | 2.5 | 0 |",
        "true,{1},{0}\n{0},1,0\n{1},0,2.5",
        "Our costs\n\n;true;{0};{1};\n;{0};0;1;\n;{1};2,5;0;\nAgreed in May\n",
        "\tWe decide\t\nReally\t{0}\t{1}\n{0}\t$0\t$1\n{1}\t$2.50\t$0",
    ],
)
@pytest.mark.parametrize("classes", [["well", "ill"], ["0", "1"], ["None", "007"]])
def test_cost_files(text, classes):
    expected = pd.DataFrame([[0, 1], [2.5, 0]], classes, classes, dtype=float)
    pd.testing.assert_frame_equal(read_costs(text.format(*classes).encode()), expected)


def test_cost_labels_and_thousands():
    assert read_costs(b',0.0,1.0\n0,0,1.5\n1,"2,000",0').loc["1", "0"] == 2000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",a,b\na,0,high\nb,5,0", "“b” when it is really “a” is “high”"),
        (",a,b\na,0,\nb,5,0", "is blank"),
        (",a,b\na,0,1\nc,5,0", "one row and one column"),
        (";a;b\na;0;1\nb;5,000;0", "could be 5 or 5000"),
        (";a;b\na;0;100 €\nb;5.000 €;0", "could be 5 or 5000"),
        ("predicted\\actual,a,b\na,0,5\nb,1,0", "rows are the decisions"),
        (",Actual,\n,a,b\na,0,5\nb,1,0", "rows are the decisions"),
        (",,a,b\nDecision,a,0,5\n,b,1,0", "rows are the decisions"),
        (",true a,true b\npred a,0,5\npred b,1,0", "rows are the decisions"),
        (",a,b,c\na,0,2,5,1\nb,1,0,1\nc,1,1,0", "differ in length"),
        (",a,b\na,0,1\nb,2,5,0", "differ in length"),
        ("0,1\n5,0", "classes as its header"),
        ("", "classes as its header"),
    ],
)
def test_a_faulty_cost_file(text, message):
    with pytest.raises(InputError, match=message):
        read_costs(text.encode())


@pytest.mark.parametrize("units", [(" y", " years", " yrs"), (" mg/dL", "", ""), (" kg", "", "")])
def test_a_unit_may_be_spelled_otherwise_or_left_off(units):
    values, _ = column([f"{50 + place % 20}{units[place % 3]}" for place in range(60)])
    assert values.tolist() == [50 + place % 20 for place in range(60)]


@pytest.mark.parametrize(
    ("rarer", "commoner"), [("1{} µmol/L", "1.{}"), ("1.{}", "1{} µmol/L"), ("1{} lb", "{}"), ("{} months", "{}")]
)
def test_the_rarer_of_two_units_is_blank(rarer, commoner):
    values, _ = column([(commoner if place % 3 else rarer).format(40 + place) for place in range(60)])
    assert values.isna().tolist() == [place % 3 == 0 for place in range(60)]
