"""Laboratory exports, clinic workbooks, REDCap and the statistics programs' files."""

import io
from datetime import datetime, time, timedelta
from math import nan

import pandas as pd
import pyreadstat
import pytest

from costfs_core import InputError, Study, read_costs, read_table
from costfs_core.costs.model import cost_table
from costfs_core.reading import Limits, limits, read_source
from costfs_core.saving import csv_bytes, xlsx_bytes
from costfs_core.settings import Reading
from tests.reading.test_formats import as_bytes, workbook
from tests.reading.test_typing import LAB, column

PATIENTS = [["id", "group", "sex", "glucose"], *([n + 1, 1 + n % 4, 1 + n % 2, 70 + 7 * n % 90] for n in range(24))]


def sheet(rows):
    return read_source(as_bytes(workbook(Data=rows)))


def saved(folder, kind, columns, **options):
    getattr(pyreadstat, f"write_{kind}")(pd.DataFrame(columns), folder / "table", **options)
    return (folder / "table").read_bytes()


@pytest.mark.parametrize("word", ["Not Detected", "NEG", "<LLOQ", "BLQ", "below detection limit", "Undetectable (<20)"])
def test_not_detected_is_the_lowest_result_however_common(word):
    values, said = column([*LAB[:6], *[word] * 40, "ND"])
    assert values.tolist() == pytest.approx([*map(float, LAB[:6]), *[0] * 40, nan], nan_ok=True)
    assert "40 cells below what the test can measure" in said


def test_results_beyond_the_scale_stay_at_its_ends():
    assert column([*LAB, "-2.5", "1,234", "<LOD", "TNTC"])[0].tolist()[-2:] == [-2.5, 1234]
    assert column([*map(str, range(20, 36)), "Not detected", "Undetermined"], "ORF1 Ct")[0].tolist()[-2:] == [35, 35]


def test_a_pressure_is_two_columns_in_its_place():
    table = read_table(b"a,BP,AST/ALT,y\n" + b"".join(b"1,%d / 80 mmHg,%d/30,x\n" % (120 + n, n) for n in range(12)))
    assert table.iloc[1].tolist() == [1, 121, 80, 1, 30, "x"]
    assert list(table) == ["a", "BP systolic", "BP diastolic", "AST/ALT (first)", "AST/ALT (second)", "y"]
    assert column([f"{100 + n}/21" for n in range(12)], "record")[0].dtype == "category"


def test_a_workbooks_times_are_hours_beyond_a_day_too():
    book = workbook(Data=[["stay", "y"], [time(2, 30), "a"], [timedelta(hours=26), "b"], [1.25, "a"], [2, "b"]])
    book["Data"]["A4"].number_format = book["Data"]["A5"].number_format = "h:mm"
    assert read_table(as_bytes(book)).stay.tolist() == [2.5, 26, 30, 48]


@pytest.mark.parametrize(
    ("cells", "bands"),
    [
        (["0-2", datetime(2024, 5, 3), datetime(2024, 6, 8), datetime(2014, 12, 1)], ["0-2", "3-5", "6-8", "12-14"]),
        ([0, datetime(2024, 3, 1), datetime(2024, 9, 4), ">9"], ["0", "1-3", "4-9", ">9"]),
        (["0-9", datetime(2019, 10, 1), "20-29"], ["0-9", "10-19", "20-29"]),
        ([0, datetime(2024, 1, 3), ">3"], ["0", "1-3", ">3"]),
        (["0-4", "05-Sep", "Oct-14", "15-19"], ["0-4", "5-9", "10-14", "15-19"]),
    ],
)
def test_bands_that_became_dates_are_restored(cells, bands):
    assert sheet([["nodes", "y"], *([cell, "a"] for cell in cells * 3)]).table.nodes.tolist() == bands * 3


def test_a_few_real_dates_stay_dates():
    days = [datetime(2024, 1, 2), datetime(2024, 3, 4), datetime(2024, 8, 11), datetime(2024, 12, 25)]
    assert sheet([["seen", "y"], *([day, "a"] for day in days)]).table.seen.tolist() == days


@pytest.mark.parametrize(("cell", "cause"), [("#NAME?", "spreadsheet error"), ("=D2/18", "never calculated")])
def test_a_column_without_results_is_named(cell, cause):
    source = sheet([[*PATIENTS[0], "mmol"], *([*row, cell] for row in PATIENTS[1:])])
    [notice] = source.notices
    assert notice.caution and "“mmol”" in notice.text and cause in notice.text


@pytest.mark.parametrize(
    "legend",
    [
        [[None, "Key", "Key"], [None, "1 = diet", "1 = man"], [None, "2 = tablets", "2 = woman"]],
        [[None, "group", "sex"], [None, "1 - diet", "1: man"], [None, "2 - tablets"]],
        [[], ["Legend"], [1, "diet", 1, "man"], [2, "tablets", 2, "woman"], [3, "insulin"]],
        [[], ["group", "diet", "tablets", "insulin"], ["sex", "man", "woman"]],
        [["Mean", None, None, 101.5], ["sex", "1=man", "2=woman", "9=unknown"]],
    ],
)
def test_a_legend_is_not_patients(legend):
    pd.testing.assert_frame_equal(sheet(PATIENTS + legend).table, sheet(PATIENTS).table)


def test_last_patients_with_few_results_are_no_legend():
    assert len(sheet([*PATIENTS, [25, 1], [26, 2, None, "clotted"]]).table) == 26


@pytest.mark.parametrize(
    ("headings", "names"),
    [
        ([None, "Visit 1", None, "Visit 2"], ["Visit 1 sbp", "Visit 1 hr", "Visit 2 sbp", "Visit 2 hr"]),
        ([None, None, None, "Later"], ["sbp", "hr", "Later sbp", "Later hr"]),
        (["Our study"], ["sbp", "hr", "sbp (2)", "hr (2)"]),
    ],
)
def test_headings_tell_repeated_names_apart(headings, names):
    rows = [headings, ["id", "sbp", "hr", "sbp", "hr", "died"], *([*row, 60, row[2]] for row in PATIENTS[1:])]
    assert list(sheet(rows).table) == ["id", *names, "died"]


@pytest.mark.parametrize("headings", [["Cut", "Sensitivity", "1 - Specificity"], ["x", "y", "z"]])
def test_patients_are_preferred_to_a_larger_sheet_of_output(headings):
    book = workbook(Sheet1=[headings, *([n / 7, n / 200, n / 300] for n in range(200))], Sheet2=PATIENTS)
    assert read_source(as_bytes(book)).reading.sheet == "Sheet2"


def test_lines_of_a_csv_in_one_column_of_a_sheet():
    pd.testing.assert_frame_equal(sheet([[";".join(map(str, row))] for row in PATIENTS]).table, sheet(PATIENTS).table)


@pytest.mark.parametrize(
    "text",
    ['"id","y"\n"7",54,"a"\n"2",61,"b"\n"5",47,"a"', "id,y\n7,54.0,a\n2,61,b\n5,47,a", "age,y\n1,54,a\n2,61,b\n4,47,a"],
)
def test_row_names_without_a_heading(text):
    assert read_table(text.encode()).iloc[:, 1].tolist() == [54, 61, 47]


def test_a_letter_is_refused_but_not_a_column_of_notes():
    sentences = [
        "Thank you for seeing her.",
        "She has had a cough, worse at night, since May.",
        "It is no better, I fear.",
    ]
    with pytest.raises(InputError, match="running text"):
        read_table("\n\n".join(["Dear Dr Lee,", *sentences, "Yours, Ann"]).encode())
    notes = "y, note\n" + "".join(f'ill, "{sentence}"\n' for sentence in sentences)
    assert read_table(notes.encode()).note.tolist() == sentences


@pytest.mark.parametrize("classes", [["+ve", "-ve"], ["-", "+"], ["=a", "@b", "c"], ["ER+", "-/- mice"]])
def test_exported_costs_load_again(classes):
    size = range(len(classes))
    costs = pd.DataFrame([[(2.5 + row) * (row != place) for place in size] for row in size], classes, classes)
    for file in (csv_bytes(table := cost_table(costs, classes)), xlsx_bytes({"costs": table})):
        pd.testing.assert_frame_equal(read_costs(file), costs)


@pytest.mark.parametrize(
    ("kind", "form", "unit"),
    [("sav", "DTIME11", 1), ("sav", "TIME8", 1), ("xport", "HHMM", 1), ("dta", "%tcHH:MM", 1000)],
)
def test_a_declared_duration_is_hours(tmp_path, kind, form, unit):
    file = saved(tmp_path, kind, {"x": [5400.0 * unit, 180_000 * unit, None], "y": 1}, variable_format={"x": form})
    assert read_table(file).x.tolist() == pytest.approx([1.5, 50, nan], nan_ok=True)


@pytest.mark.parametrize(
    ("kind", "form", "value"),
    [
        ("sav", "MOYR8", 13_797_216_000),
        ("xport", "WORDDATE18.", 21_915),
        ("xport", "DTDATE9.", 21_915 * 86_400),
        ("dta", "%tdnn/dd/CCYY", 21_915),
        ("dta", "%tcDDmonCCYY_HH:MM", 21_915 * 86_400_000),
        ("dta", "%tq", 240),
    ],
)
def test_a_date_in_any_display_format_and_one_out_of_range(tmp_path, kind, form, value):
    source = read_source(saved(tmp_path, kind, {"x": [value, value, 1e18]}, variable_format={"x": form}))
    assert source.table.x.tolist() == [pd.Timestamp("2020"), pd.Timestamp("2020"), pd.NaT]
    assert "1 cell not a date" in source.notices[0].text


def test_declared_labels_keep_their_order_as_classes(tmp_path):
    grades = ["none", "mild", "moderate", "severe"]
    table = {"x": [n % 7 for n in range(40)], "y": [3, 1, 0, 2] * 10}
    labels = {"variable_value_labels": {"y": dict(enumerate(grades))}}
    arff = f"@relation\tr\n@attribute\tx\tnumeric\n@ATTRIBUTE\ty\t{{{','.join(grades)}}}\n@data\n"
    arff += "".join(f"{x},{grades[y]}\n" for x, y in zip(*table.values(), strict=True))
    for file in (saved(tmp_path, "sav", table, **labels), saved(tmp_path, "dta", table, **labels), arff.encode()):
        read = read_table(read_table(file).to_parquet())
        assert (read.y[0], list(Study(read, "y").dataset.classes)) == ("severe", grades)
        assert list(Study(read, "x", nominal="x").dataset.levels["y"]) == grades


def test_an_old_stata_files_encoding_is_found_and_can_be_chosen(tmp_path):
    words = ["выздоровел", "умер в больнице"]
    labels = {"y": {code: mark * len(word) for code, (mark, word) in enumerate(zip("qz", words, strict=True))}}
    file = saved(tmp_path, "dta", {"y": [0, 1, 0]}, version=12, variable_value_labels=labels)
    for stand_in, word in zip(labels["y"].values(), words, strict=True):
        file = file.replace(stand_in.encode(), word.encode("cp1251"))
    source = read_source(file)
    assert (list(source.table.y.cat.categories), source.reading.encoding) == (words, "cp1251")
    assert read_table(file, encoding="mac-roman").y[0] == words[0].encode("cp1251").decode("mac-roman")


def test_an_encoding_is_never_called_damage(tmp_path):
    table = {"unit": ["@g", "mg"], "x": [1, 2]}
    xpt = saved(tmp_path, "xport", table, column_labels={"x": "dose in @g"}).replace(b"@g", b"\xb5g")
    assert read_table(xpt).unit.tolist() == ["µg", "mg"]
    assert read_table(saved(tmp_path, "por", table), encoding="cp1252").shape == (2, 2)
    sav = saved(tmp_path, "sav", {"unit": ["@g/l", "mg/l"]}).replace(b"@g/l", b"\xb5g/l")
    with pytest.raises(InputError, match="Choose its encoding"):
        read_table(sav)
    assert read_table(sav, encoding="cp1252").unit[0] == "µg/l"


REDCAP = """record_id,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,age,sbp,lactate,died
1,entry_arm_1,,,50,120,,
1,entry_arm_1,labs,2,,,3.5,
1,entry_arm_1,labs,1,,,2.5,
1,day_30_arm_1,,,,110,,1
2,entry_arm_1,,,60,130,,
2,entry_arm_1,labs,1,,,1.5,
2,day_30_arm_1,,,,135,,0
"""


def test_a_redcap_export_has_one_row_for_each_record():
    assert read_table(REDCAP.encode()).to_dict("list") == {
        "record_id": [1, 2],
        "age": [50, 60],
        "sbp (entry)": [120, 130],
        "sbp (day_30)": [110, 135],
        "lactate (first)": [2.5, 1.5],
        "lactate (last)": [3.5, 1.5],
        "died": [1, 0],
    }


def test_redcap_visits_that_each_hold_the_outcome_stay_rows():
    text = "record_id,redcap_event_name,sbp,ill\n1,a_arm_1,120,0\n1,b_arm_1,140,1\n2,a_arm_1,110,0\n"
    pd.testing.assert_index_equal(read_table(text.encode()).columns, pd.read_csv(io.StringIO(text)).columns)


@pytest.mark.parametrize(
    ("line", "limit"), [(b"1,0\n", {"rows": 99}), (b'"1,5";' * 9 + b"0\r", {"cells": 999}), (b"1 ", {"columns": 99})]
)
def test_a_large_text_is_refused_before_it_is_decoded(monkeypatch, line, limit):
    monkeypatch.setattr(limits, "_LARGE_TEXT", 0)
    with pytest.raises(InputError, match=f"99 {next(iter(limit))}, the limit"):
        read_source(b"\x81" + line * 600_000, Reading(encoding="utf-8"), limits=Limits(**limit))


def test_a_cut_is_written_as_people_would():
    table = read_table(b"k,y\n" + b"3.8,a\n3.7,a\n3.9,b\n4.1,b\n3.6,a\n4.4,b\n")
    assert b",3.85" in (written := csv_bytes(Study(table, "y").rank(["mdl_sampled"]))) and b"3.8499" not in written


def test_a_study_repeats_the_readers_cautions_and_joins_a_redcap_data_frame():
    table = read_table(b"crp,y\n2.5,a\nclotted,b\n3.1,a\n7.7,b\n9.2,a\n")
    assert Study(table, "y").notices[0].examples == ("clotted",)
    study = Study(pd.read_csv(io.StringIO(REDCAP)), "died", include=["lactate (first)"])
    assert "lactate (first)" in study.dataset.features and "REDCap" in study.notices[0].text
