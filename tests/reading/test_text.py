"""Delimited text as people save it gives the table that the clean file gives."""

import gzip
import io
import zipfile

import pandas as pd
import pytest

from costfs_core import InputError, read_table
from costfs_core.reading import read_source

CLEAN = """age,crp,site,outcome
54,2.5,Zürich,died
61,-0.25,São Paulo,lived
47,,Zürich,lived
70,1234.5,São Paulo,died
38,7,Zürich,lived
66,3.1,São Paulo,lived
"""
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";")
EXPECTED = pd.DataFrame(
    {
        "age": [54, 61, 47, 70, 38, 66],
        "crp": [2.5, -0.25, None, 1234.5, 7, 3.1],
        "site": pd.Categorical(["Zürich", "São Paulo"] * 3),
        "outcome": pd.Categorical(["died", "lived", "lived", "died", "lived", "lived"]),
    }
)


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", data)
    return buffer.getvalue()


def each_line(template, text=CLEAN):
    return "".join(template.format(line) + "\n" for line in text.splitlines())


SAVED = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "zip": zipped(CLEAN),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a BOM": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CRLF": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "DOS end mark": CLEAN + "\x1a",
    "pasted": CLEAN.replace(",", "\t").replace("\n", "\r\n"),
    "bars": CLEAN.replace(",", "|"),
    "Markdown": each_line("| {} |", f"{HEADER}\n---,---,---,---\n{BODY}".replace(",", " | ")),
    "code fence": f"```csv\n{CLEAN}```\n",
    "runs of spaces": each_line("  {} ", CLEAN.replace(",,", ",NA,").replace("São Paulo", '"São Paulo"')).replace(
        ",", "   "
    ),
    "space after commas": CLEAN.replace(",", ", "),
    "all quoted": each_line('"{}"', CLEAN.replace(",", '","')),
    "quoted and padded": each_line('"{}"', CLEAN.replace(",", '" , "')),
    "single quotes": each_line("'{}'", CLEAN.replace(",", "','")),
    "line break in a cell": CLEAN.replace("São Paulo", '"São\nPaulo"'),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1234", "1.234"),
    "thousands spaces": SEMICOLONS.replace(".", ",").replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "Unicode minus": CLEAN.replace("-", "−"),
    "separate accents": CLEAN.replace("ü", "u\u0308", 1),
    "invisible marks": CLEAN.replace("died", "\u200bdied\0", 1).replace("o P", "o\xa0P", 1),
    "cased and padded": CLEAN.replace("lived", " LIVED ", 1).replace("7,Zürich,lived", "7,Zürich,lived."),
    "title": f"Admissions in 2020\n\n{CLEAN}",
    "title with separators": f"Admissions,,,\n,,,\n{CLEAN}",
    "title with commas": f"Admissions, wards A, B, C, and D\n{CLEAN}",
    "title as wide as the table": f"Admissions to the wards, A, B, C\n{CLEAN}",
    "export details": f"Exported,2024-01-31\nRows,6\nBy,ward 3\n\n{CLEAN}",
    "comments": "# age, crp, site, and outcome\n" * 12 + CLEAN + "# the end, at last\n",
    "commented header": f"# made by a script\n# {CLEAN}",
    "separator line": f"sep=;\n{SEMICOLONS}",
    "group names": f"Patient,,Stay,\n{CLEAN}",
    "units": f"{HEADER}\nyears,mg/L,,\n{BODY}",
    "one unit": f"{HEADER}\n,mg/L,,\n{BODY}",
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n  \n", 2) + ",,,\n\n",
    "empty columns": each_line(",{}", CLEAN.replace(",site", ",,site").replace(",Z", ",,Z").replace(",S", ",,S")),
    "trailing separators": each_line("{},,"),
    "trailing separators below the header": f"{HEADER}\n{each_line('{},', BODY)}",
    "totals": CLEAN + "Total,1246.85,,\nMean,249.4,,\n",
    "unlabelled sums": CLEAN + ",,,\n336,1246.85,,\n",
    "footnote": CLEAN + "Source: ward records,,,\n",
    "header on every page": CLEAN.replace("70,", f"{HEADER}\n70,"),
}


@pytest.mark.parametrize("kind", SAVED)
def test_reads_as_the_clean_file_does_and_again_from_its_decisions(kind):
    data = SAVED[kind] if isinstance(SAVED[kind], bytes) else SAVED[kind].encode()
    source = read_source(data)
    pd.testing.assert_frame_equal(source.table, EXPECTED)
    pd.testing.assert_frame_equal(read_source(data, source.reading).table, EXPECTED)


@pytest.mark.parametrize("above", ["", "# no names here\n", "Admissions\n\n"])
def test_no_header(above):
    source = read_source((above + BODY).encode())
    assert source.reading.header_row == 0
    pd.testing.assert_frame_equal(source.table, EXPECTED.set_axis([f"Column {n}" for n in range(1, 5)], axis=1))


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("2019,2021,outcome\n1,2,a\n3,4,b\n5,6,a\n7,9,b", ["2019", "2021", "outcome"], 4),
        ("0,1,2,3\n5,3,8,1\n2,9,4,0\n7,7,1,1", ["0", "1", "2", "3"], 3),
        (",0,1\n0,.5,.2\n1,.3,.1\n2,.7,.9", ["Column 1", "0", "1"], 3),
        ("48,3.5,rare\n50,4.1,b\n44,3.2,a\n41,3.3,b\n47,3.9,a", ["Column 1", "Column 2", "Column 3"], 5),
        ("1,,,,,a\n2,1,2,3,4,b\n3,2,3,4,5,a\n4,2,3,4,5,b", [f"Column {n}" for n in range(1, 7)], 4),
        ("a,b,c,died\nND,ND,ND,1\n1,2,4,0\n2,3,5,1\n3,4,6,0", ["a", "b", "c", "died"], 4),
        ("sex,age,y\nSex at birth,Age in years,Outcome\n" + "m,40,a\nf,41,b\n" * 4, ["sex", "age", "y"], 8),
        ("24h_urine,6mwt\n5,3\n2,9\n7,7", ["24h_urine", "6mwt"], 3),
        ("smoker,outcome\nsmoker,a\nnever,b\nsmoker,b\nnever,a", ["smoker", "outcome"], 4),
        ("id,k,outcome\np1,hemolyzed,yes\np2,4.1,no\np3,4.2,no", ["id", "k", "outcome"], 3),
        ("na,k,outcome\nlost,lost,yes\n140,4.1,no\n135,4.2,yes\n133,4,no", ["na", "k", "outcome"], 4),
        ("#,age\n1,50\n2,60\n3,55", ["#", "age"], 3),
        ("#1,50\n#2,60\n#3,55", ["Column 1", "Column 2"], 3),
        (",age\n0,50\n1,60\n2,55", ["Column 1", "age"], 3),
        ("a,a,,a (2),a\n1,2,3,4,5\n1,2,3,4,6", ["a", "a (3)", "Column 3", "a (2)", "a (4)"], 2),
        ("a,empty,b\n1,,2\n3,,4", ["a", "empty", "b"], 2),
        ("NA,K\n140,4\n135,5", ["NA", "K"], 2),
        ("treatment\ntest\ntreat\ntest", ["treatment"], 3),
        ("a b\nr1 1 2\nr2 3 4\nr3 5 6", ["Column 1", "a", "b"], 3),
        ("op,days\ntotal,3\npartial,4\npartial,2\ntotal,6", ["op", "days"], 4),
        ("name,days,outcome\nAnn,3,a\nBo,4,b\nCy,2,b\nMax,6,a", ["name", "days", "outcome"], 4),
        ("name,days,died\nAnn,3,0\nBo,4,1\nCy,2,1\nMax,6,0", ["name", "days", "died"], 4),
        (
            "id,Before,,After,,outcome\n,sbp,dbp,sbp,dbp,\n1,120,80,110,70,a\n2,130,85,125,80,b\n3,140,90,135,85,a",
            ["id", "Before sbp", "Before dbp", "After sbp", "After dbp", "outcome"],
            3,
        ),
    ],
)
def test_names(text, names, rows):
    table = read_table(text.encode())
    assert (list(table), len(table)) == (names, rows)


def test_each_decision_can_be_overruled():
    data = "a;b,año\n1;2,3\n4;5,6\n".encode("cp850")
    assert list(read_table(data, encoding="cp850", delimiter=",")) == ["a;b", "año"]
    assert list(read_table(data, encoding="cp850", delimiter=";")) == ["a", "b,año"]
    assert read_table(CLEAN.encode(), header_row=0).shape == (7, 4)
    assert list(read_table(CLEAN.encode(), header_row=2)) == ["54", "2.5", "Zürich", "died"]


def test_an_accent_far_down_a_long_file():
    table = read_table(("site,x\n" + "Bern,1\n" * 60_000 + "Zürich,2\n").encode("cp1252"))
    assert table.site.iloc[-1] == "Zürich"


@pytest.mark.parametrize("first_line", ["variable,p1,p2,p3,p4,p5,p6\n", ""])
def test_turning(first_line):
    turned = EXPECTED.T.to_csv(header=False)
    table = read_table(f"A title\n{first_line}{turned}".encode(), transpose=True)
    pd.testing.assert_frame_equal(table.reset_index(drop=True), EXPECTED)


def test_turning_keeps_classes_in_the_header_and_leaves_out_descriptions():
    text = "gene,about,ALL,AML,ALL\ng1,a kinase,1,2,3\ng2,a pump,4,5,6\n"
    table = read_table(text.encode(), transpose=True)
    assert table.to_dict("list") == {"gene": ["ALL", "AML", "ALL"], "g1": [1, 2, 3], "g2": [4, 5, 6]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("2.5", "2,5"), "Row 2 has 5 cells, but the header has 4"),
        (each_line("{},").replace("3.1", "3,1"), "Row 7 has 6 cells"),
        (BODY.replace("3.1", "3,1"), "Row 6 has 5 cells, but most rows have 4"),
        ("id,t,outcome\n1,36,5,a\n2,37,1,b\n3,38,2,a", "Row 2 has 4 cells"),
        (CLEAN.replace("47,,", "47,"), "Row 4 has 3 cells"),
        (CLEAN[:-12], "cut short"),
        (CLEAN.replace("-0.25,", '-0.25,"'), "opens on line 3"),
        (CLEAN.replace(",São", ',"São'), "opens on line 3"),
        (HEADER, "no rows of data"),
        (" \n,,\n", "empty"),
        ("", "empty"),
    ],
)
def test_a_faulty_line_is_named(text, message):
    with pytest.raises(InputError, match=message):
        read_table(text.encode())


def test_rows_that_leave_out_their_last_blanks():
    source = read_source(b"a,b,note\n1,2\n3,4,x\n5,6\n7,8\n")
    assert source.table.note.isna().tolist() == [True, False, True, True]
    assert "rows 2, 4, 5" in source.notices[0].text


@pytest.mark.parametrize(
    "choice",
    [
        {"encoding": "klingon"},
        {"encoding": "ascii"},
        {"delimiter": "ab"},
        {"decimal": ";"},
        {"header_row": 99},
        {"header_row": -1},
    ],
)
def test_a_bad_choice_gets_a_message(choice):
    with pytest.raises(InputError):
        read_table(CLEAN.encode(), **choice)


def test_paths_and_open_files(tmp_path):
    (path := tmp_path / "ward.xlsx").write_text(CLEAN, "utf-8")  # the content decides, not the name
    with path.open("rb") as file:
        sources = [read_source(each) for each in (path, str(path), file, file)]
    assert {(source.name, source.digest, source.table.shape) for source in sources} == {
        ("ward.xlsx", sources[0].digest, (6, 4))
    }
    for missing in (tmp_path / "gone.csv", tmp_path):
        with pytest.raises(InputError, match="cannot be opened"):
            read_table(missing)
