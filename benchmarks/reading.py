"""Reading and typing a table, beside a plain pandas.read_csv of the same bytes."""

import argparse
import io
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.timing import duration, labs_table, medians
from costfs_core import read_table

REAL = ("diabetes_130_hospitals.csv.gz", "lung_gordon.csv.gz")


def _files(folder: Path | None, large: bool) -> Iterator[tuple[str, bytes, dict[str, object]]]:
    """Each file's name and bytes, and what pandas must be told to read it."""
    if folder:
        for name in REAL:
            yield name, (folder / "tables" / name).read_bytes(), {"compression": "gzip"}
    labs = labs_table(100_000, 20).round(2)
    yield "decimal commas", labs.to_csv(index=False, sep=";", decimal=",").encode(), {"sep": ";", "decimal": ","}
    worded = labs.astype(str).mask(labs < -2, "<-2").mask(labs > 3, "not done, lost")
    yield "limits and quoted words", worded.to_csv(index=False).encode(), {}
    if large:
        for rows, columns in ((1_000_000, 25), (400, 50_000)):
            yield "generated", labs_table(rows, columns).round(6).to_csv(index=False).encode(), {}


def _plain(data: bytes, options: dict[str, object]) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(io.BytesIO(data), **options)


def _timed(name: str, data: bytes, options: dict[str, object]) -> dict[str, str]:
    rows, columns = read_table(data).shape
    ours, theirs = medians(partial(read_table, data), partial(_plain, data, options))
    return {
        "File": name,
        "MB": f"{len(data) / 2**20:.0f}",
        "Rows × columns": f"{rows:,} × {columns:,}",
        "`read_table`": duration(ours),
        "`read_csv`": duration(theirs),
        "Ratio": f"{ours / theirs:.1f}×",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, metavar="DIR", help="the folder that holds tables/")
    parser.add_argument("--large", action="store_true", help="also two files of about 200 MB")
    given = parser.parse_args()
    rows = [_timed(*file) for file in _files(given.data, given.large)]
    print(pd.DataFrame(rows).to_markdown(index=False))


if __name__ == "__main__":
    main()
