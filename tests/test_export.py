import csv
import io
import tempfile
from unittest.mock import Mock
from xml.etree import ElementTree

import altair as alt
import numpy as np
import openpyxl
import pandas as pd
import pytest

from costfs_core.charts.style import styled
from costfs_core.saving import export
from costfs_core.saving.export import csv_bytes, csv_text, figure_bytes, file_name, xlsx_bytes

FORMULAS = ["=1+1", "@SUM(1)", "-log p", "+ve", " =1", "-1+1", "＝1+1"]
PLAIN = ["</script>", "![x](y)", "a*b*c", "dose [mg]", "Crohn's", "血糖", "{=1+1}", "mailto:x", "-1", "+", 'a,"b"\nc']


def scores_of(names):
    return pd.DataFrame({"feature": names, "=score": -0.25, "above_noise": False, "cut": np.nan})


@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_csv_guards_formulas_and_nothing_else(dtype):
    table = scores_of(pd.Series(FORMULAS + PLAIN, dtype=dtype))
    header, *rows = csv.reader(io.StringIO(csv_text(table)))
    assert header == ["feature", "'=score", "above_noise", "cut"]
    assert [row[0] for row in rows] == [f"'{name}" for name in FORMULAS] + PLAIN
    assert {tuple(row[1:]) for row in rows} == {("-0.25", "False", "")}
    assert table.feature.tolist() == FORMULAS + PLAIN


def test_csv_download_keeps_every_digit_and_announces_its_encoding():
    table = pd.DataFrame({"血糖": np.random.default_rng(0).normal(size=20)})
    content = csv_bytes(table)
    assert content.startswith(b"\xef\xbb\xbf")
    assert pd.read_csv(io.BytesIO(content)).equals(table)


def test_xlsx_cells_keep_their_types_and_stay_off_the_disk(monkeypatch):
    monkeypatch.delattr(tempfile, "mkstemp")
    sheet = openpyxl.load_workbook(io.BytesIO(xlsx_bytes({"Ranking": scores_of(FORMULAS + PLAIN)})))["Ranking"]
    header, *rows = sheet.iter_rows()
    assert (header[1].value, header[1].data_type) == ("=score", "s")
    assert [(row[0].value, row[0].data_type, row[0].hyperlink) for row in rows] == [
        (name, "s", None) for name in FORMULAS + PLAIN
    ]
    assert {(row[1].value, row[2].data_type, row[3].value) for row in rows} == {(-0.25, "b", None)}


def test_a_table_too_long_for_excel_goes_on_in_further_sheets(monkeypatch):
    monkeypatch.setattr(export, "SHEET_ROWS", 4)
    table = scores_of(PLAIN)
    book = io.BytesIO(xlsx_bytes({"sweep": table, "none": table[:0]}))
    sheets = pd.read_excel(book, sheet_name=None, dtype=str, engine="openpyxl")
    assert list(sheets) == ["sweep", "sweep 2", "sweep 3", "none"]
    assert pd.concat(sheets).feature.tolist() == PLAIN


def test_a_long_workbook_is_whole_and_can_be_cancelled(monkeypatch):
    monkeypatch.setattr(export, "_ROWS_AT_ONCE", 4)
    table, shares = scores_of(PLAIN), []
    book = xlsx_bytes({"sweep": table}, progress=lambda share, _: shares.append(share))
    assert pd.read_excel(io.BytesIO(book), dtype=str, engine="openpyxl").feature.tolist() == PLAIN
    assert shares == sorted(shares) and len(set(shares)) >= 3

    monkeypatch.setattr("xlsxwriter.Workbook.close", packing := Mock())
    with pytest.raises(InterruptedError):
        xlsx_bytes({"sweep": table}, progress=Mock(side_effect=InterruptedError))
    packing.assert_not_called()


def test_a_figure_keeps_its_data_from_whoever_else_is_drawing():
    layers = [alt.Chart(scores_of([name])).mark_text().encode(text="feature:N") for name in ("mine", "also mine")]
    alt.data_transformers.register("another user", lambda data: pytest.fail("the data went to another user"))
    with alt.data_transformers.enable("another user"):
        svg = figure_bytes(alt.vconcat(alt.layer(*layers)), "svg")
    assert b">mine<" in svg and b">also mine<" in svg


def test_file_names_follow_their_content():
    assert file_name("ranking", "csv", "a") == file_name("ranking", "csv", b"a") != file_name("ranking", "csv", b"b")


AWKWARD = ["dose\\units", "crp\x02\uffff", "a\u2028b\nc", "Pain " + "\U0001f600\U0001f622" * 30]


def test_no_character_breaks_a_chart_or_ends_the_process():
    def chart(name):
        y = alt.Y("feature:N", sort=AWKWARD, title=name)
        colour, tip = alt.Color("cut:Q", title=name).legend(orient="top"), alt.Tooltip("feature:N", title=name)
        return alt.Chart(scores_of(AWKWARD).assign(cut=1), title=name).mark_bar().encode(y, colour, tooltip=[tip])

    whole = styled(alt.vconcat(*map(chart, AWKWARD)).resolve_scale(color="independent"))
    drawn = [node.text for node in ElementTree.fromstring(figure_bytes(whole, "svg")).findall(".//{*}text")]
    assert drawn.count("dose\\units") == len(AWKWARD) + 3  # a label in each, and the three titles of its own
    assert {"crp\ufffd\ufffd", "a b c", AWKWARD[-1]} <= set(drawn)
    unstyled = alt.Chart(scores_of(AWKWARD)).mark_text().encode(y="feature:N")
    assert figure_bytes(unstyled, "png").startswith(b"\x89PNG") and figure_bytes(unstyled, "pdf").startswith(b"%PDF")


def test_a_chart_of_more_rows_than_altair_takes():
    assert "name 5000" in styled(alt.Chart(scores_of([f"name {n}" for n in range(5001)])).mark_bar()).to_json(
        validate=False
    )


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    (path := tmp_path / "report.html").write_bytes(b"first")
    path.chmod(0o600)
    mode = path.stat().st_mode
    export.write_whole(path, b"second")
    monkeypatch.setattr(export, "fsync", Mock(side_effect=OSError(28, "No space left on device")))
    with pytest.raises(OSError, match="No space"):
        export.write_whole(path, b"third")
    assert (path.read_bytes(), path.stat().st_mode, list(tmp_path.iterdir())) == (b"second", mode, [path])
