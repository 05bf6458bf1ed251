"""The figures that a release is held to, beside fast-select and an earlier CostFS. Linux only."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.peers import in_peer_python
from benchmarks.speed import Rows, Tables, growth, relieff_10, timed_tables
from benchmarks.startup import starts
from benchmarks.timing import duration

FSSH_TABLES = ("heart_failure", "german_credit", "cardiotocography", "spambase")
JOBS = {
    "`Study`": "cf.Study(table, table.columns[-1])",
    "`Study` and ReliefF": "cf.Study(table, table.columns[-1], neighbors=10, sigma=None).scores(['relieff'])",
    "`Study` and the default `rank`": "cf.Study(table, table.columns[-1]).rank()",
    "FSSH's stability": "cf.stability(cf.Study(table, table.columns[-1]), 'fssh')",
    "FSSH's check": "cf.check_panel(cf.Study(table, table.columns[-1]), 'fssh')",
}


def _timed(job: str, path: str, small: str) -> tuple[float, float]:
    """Seconds, and the process's peak MB so far. The job runs on the `small` table first, to load its kernels."""
    from pathlib import Path
    from time import perf_counter

    import pandas as pd

    import costfs_core as cf

    eval(job, {"cf": cf, "table": cf.read_table(small)})
    table = pd.read_pickle(path) if path.endswith(".pickle") else cf.read_table(path)
    times: list[float] = []
    while sum(times) < 0.5:
        start = perf_counter()
        eval(job, {"cf": cf, "table": table})
        times.append(perf_counter() - start)
    peak = Path("/proc/self/status").read_text(encoding="utf-8").split("VmHWM:")[1].split()[0]
    return sorted(times)[(len(times) - 1) // 2], int(peak) / 1024


def _beside(earlier: Path, jobs: list[str], files: dict[str, Path], small: Path, memory: bool = False) -> Rows:
    cases = [(job, name) for job in jobs for name in files]
    calls = [(JOBS[job], str(files[name]), str(small)) for job, name in cases]
    before, now = (in_peer_python(sys.executable, _timed, calls, folder) for folder in (earlier, None))
    for (job, name), (old, old_peak), (new, new_peak) in zip(cases, before, now, strict=True):
        row = {"what": job, "table": name, "earlier": duration(old), "now": duration(new), "speed": f"{old / new:.2g}×"}
        yield row | ({"peak earlier": f"{old_peak:,.0f} MB", "peak now": f"{new_peak:,.0f} MB"} if memory else {})


def versions(earlier: Path, data: Path, tables: Tables) -> Iterator[dict[str, str]]:
    """Beside the earlier version"""
    small = data / "tables" / "heart_cleveland.csv"
    with TemporaryDirectory() as folder:
        files = {name: Path(folder, f"{index}.pickle") for index, name in enumerate(tables)}
        for name, table in tables.items():
            bare = table.copy(deep=False)
            bare.attrs = {}  # the reader's notices, which another version could not load
            bare.to_pickle(files[name])
        yield from _beside(earlier, list(JOBS)[:2], files, small)
    diabetes = {"diabetes_130_hospitals": data / "tables" / "diabetes_130_hospitals.csv.gz"}
    yield from _beside(earlier, list(JOBS)[2:3], diabetes, small, memory=True)
    yield from _beside(earlier, list(JOBS)[3:], {name: data / "tables" / f"{name}.csv" for name in FSSH_TABLES}, small)


def _show(title: str | None, rows: Iterable[dict[str, str]]) -> None:
    print(f"{title}:\n\n{pd.DataFrame(rows).fillna('').to_markdown(index=False)}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds tables/")
    parser.add_argument("--earlier", type=Path, required=True, help="a checkout of the earlier version")
    given = parser.parse_args()
    data = given.data.resolve()
    tables = timed_tables(data)
    _show(starts.__doc__, starts(data))
    _show(relieff_10.__doc__, relieff_10(tables))
    _show(growth.__doc__, growth(tables))
    _show(versions.__doc__, versions(given.earlier, data, tables))


if __name__ == "__main__":
    main()
