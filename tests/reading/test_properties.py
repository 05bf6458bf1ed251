"""Generated tables read back in any dialect, and nothing but an InputError ever escapes."""

import contextlib
import csv
import gzip
import io

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from costfs_core import InputError, read_costs, read_table
from costfs_core.reading import DELIMITERS

LABELS = ["yes", "no", "None", "très élevé", "a, b", "c; d", 'said "no"', "x|y", "it's", "Zürich", "stage II"]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=100)


def generated_table(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(6, 40)
    gaps = iter(random.permutation(9))  # never a whole row of blanks, which is no row
    makers = [
        lambda: random.integers(-50, 5000, rows),
        lambda: np.where(np.arange(rows) % 9 == next(gaps), np.nan, random.integers(-9999, 999_999, rows) + 0.25),
        lambda: pd.Categorical(random.permutation(np.resize(random.choice(LABELS, 3, replace=False), rows))),
    ]
    return pd.DataFrame({f"col {n}": makers[random.integers(3)]() for n in range(random.integers(2, 8))})


@seeded
@given(
    seed=st.integers(0, 2**32),
    delimiter=st.sampled_from(list(DELIMITERS)),
    decimal=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    blank=st.sampled_from(["", "?", "NA", "."]),
    above=st.sampled_from(["", "Export\n\n", "# made, by; a script\n"]),
    packed=st.booleans(),
)
def test_a_table_reads_back(seed, delimiter, decimal, quoting, line_end, encoding, blank, above, packed):
    table = generated_table(seed)
    rows = [
        [blank if pd.isna(cell) else str(cell).replace(".", decimal) for cell in row]
        for row in table.astype(object).to_numpy()
    ]
    if delimiter == " ":
        rows = [[cell or "NA" for cell in row] for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=line_end).writerows([list(table), *rows])
    data = (above + text.getvalue()).encode(encoding)
    pd.testing.assert_frame_equal(read_table(gzip.compress(data) if packed else data), table)


SIGNATURES = [
    b"",
    b"\x1f\x8b",
    b"PK\x03\x04",
    b"\xd0\xcf\x11\xe0",
    b"PAR1",
    b"$FL2",
    b"<stata_dta>",
    b"@relation r\n",
    b"\xff\xfe",
]
PIECES = [
    *",,,;\t| \"'\\\n\n\n\r#-.%<(",
    "1",
    "2.5",
    "1,234",
    "007",
    "a",
    "Total",
    "NA",
    "é",
    "1/2/2020",
    "9e999",
    "120/80",
    "2:35",
    "05-Sep",
    "0-2",
    "<LOD",
    " (H)",
    "\0",
]


@settings(seeded, max_examples=250)
@given(
    data=st.tuples(st.sampled_from(SIGNATURES), st.binary()).map(b"".join)
    | st.lists(st.sampled_from(PIECES), min_size=5, max_size=60).map(lambda pieces: "".join(pieces).encode()),
    transpose=st.booleans(),
    header_row=st.sampled_from([None, None, 0, 1, 2]),
)
def test_any_bytes_give_a_table_or_a_message(data, transpose, header_row):
    with contextlib.suppress(InputError):
        table = read_table(data, transpose=transpose, header_row=header_row)
        assert table.size
        assert table.columns.is_unique
    with contextlib.suppress(InputError):
        assert np.isfinite(read_costs(data)).all(axis=None)
