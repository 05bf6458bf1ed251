"""CostFS beside fast-select and scikit-learn, on the same threads, warm, as medians of several runs."""

import argparse
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from fast_select import ReliefF
from sklearn.feature_selection import mutual_info_classif

import costfs_core as cf
from benchmarks.timing import duration, labs_table, medians
from costfs_core._base.parallel import THREADS

Tables = dict[str, pd.DataFrame]
Rows = Iterator[dict[str, str]]

SHAPES = ((1_000, 20), (5_000, 60), (20_000, 32), (2_000, 1_000), (180, 12_500))
REAL = (
    "german_credit.csv",
    "cervical_cancer.csv",
    "spambase.csv",
    "thyroid_ann.csv",
    "lung_gordon.csv.gz",
    "prostate_singh.csv.gz",
)
RELIEFF_VARIANTS = [name for name in cf.MEASURES if name.startswith("relieff")]


def _study(table: pd.DataFrame, **options: Any) -> "cf.Study":
    return cf.Study(table, table.columns[-1], **options)


def _scores(table: pd.DataFrame, measures: list[str], **options: Any) -> object:
    return _study(table, **options).scores(measures)


def _relieff_again(built: "cf.Study") -> object:
    return cf.Study.from_dataset(built.dataset, built.parameters).scores(["relieff"])


def _rank(table: pd.DataFrame, measures: list[str] | None = None) -> object:
    return _study(table).rank(measures)


def _arrays(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The peers take neither text nor blanks, so they get codes and zeros, prepared off the clock."""
    dataset = _study(table).dataset
    in_table_order = np.argsort(dataset.rows)
    return np.nan_to_num(dataset.values.T[in_table_order]), dataset.y[in_table_order]


def _peer(table: pd.DataFrame, neighbors: int) -> Callable[[], object]:
    warnings.filterwarnings("ignore", "n_neighbors")  # its remark on small classes
    return partial(ReliefF(n_neighbors=neighbors, backend="cpu", n_jobs=THREADS).fit, *_arrays(table))


def _versus(tables: Tables, ours: Callable, theirs: Callable, times: int = 1) -> Rows:
    ratios = []
    for name, table in tables.items():
        own, peer = medians(partial(ours, table), theirs(table))
        ratios.append(peer * times / own)
        yield {"table": name, "CostFS": duration(own), "peer": duration(peer * times), "ratio": f"{ratios[-1]:.1f}×"}
    if len(ratios) >= len(SHAPES):
        yield {"table": "geometric mean of the five shapes", "ratio": f"{geometric_mean(ratios[: len(SHAPES)]):.1f}×"}


def relieff_10(tables: Tables, neighbors: int = 10) -> Rows:
    """`scores(["relieff"])` against fast-select's `ReliefF.fit`, 10 neighbours"""
    options = {"neighbors": neighbors, "sigma": None}
    for name, table in tables.items():
        whole, alone, peer = medians(
            partial(_scores, table, ["relieff"], **options),
            partial(_relieff_again, _study(table, **options)),
            _peer(table, neighbors),
        )
        yield {
            "table": name,
            "peer": duration(peer),
            "CostFS, with typing and checking the table": duration(whole),
            "ratio": f"{peer / whole:.1f}×",
            "without, as the peer is": duration(alone),
            "its ratio": f"{peer / alone:.1f}×",
        }


def relieff_70(tables: Tables) -> Rows:
    """`scores(["relieff"])` against fast-select's `ReliefF.fit`, 70 neighbours"""
    return relieff_10(tables, neighbors=70)


def variants(tables: Tables) -> Rows:
    """All seven ReliefF variants against one"""
    for name, table in tables.items():
        one, seven = medians(partial(_scores, table, ["relieff"]), partial(_scores, table, RELIEFF_VARIANTS))
        yield {"table": name, "one": duration(one), "seven": duration(seven), "ratio": f"{seven / one:.2f}×"}


def rank(tables: Tables) -> Rows:
    """The default `rank` against 200 times one fast-select fit with 70 neighbours"""
    return _versus(tables, _rank, partial(_peer, neighbors=70), times=200)


def info_gain(tables: Tables) -> Rows:
    """`scores(["info_gain"])` against scikit-learn's `mutual_info_classif`"""
    shapes = dict(list(tables.items())[: len(SHAPES)])
    peer = partial(mutual_info_classif, random_state=0, n_jobs=THREADS)
    return _versus(shapes, partial(_scores, measures=["info_gain"]), lambda table: partial(peer, *_arrays(table)))


def edits(_: Tables) -> Rows:
    """`rank` with new costs against the first `rank`, on 5,000 × 60"""
    for shares in [(0.85, 0.15), (0.8, 0.15, 0.05)]:
        table = labs_table(5_000, 60, shares)
        for name, measures in [("default", None), ("relieff_balanced", ["relieff_balanced"]), ("relieff", ["relieff"])]:
            wrong = 1 - np.eye(len(shares))
            costs = (pd.DataFrame(wrong + ratio * np.tril(wrong)) for ratio in count(1))
            again = map(partial(_study(table).rank, measures), costs)
            first, edit = medians(partial(_rank, table, measures), partial(next, again))
            times = {"first": duration(first), "edit": duration(edit), "share": f"1/{first / edit:.0f}"}
            yield {"classes": str(len(shares)), "measures": name, **times}


def _in_new_process(table: str, measures: list[str] | None = None) -> tuple[float, float, float]:
    """A `rank`'s seconds, and the process's resident MB before it and at its peak: the median run of three."""
    script = f"""
import time, psutil, costfs_core as cf
from benchmarks.timing import labs_table
cf.Study(labs_table(300, 9), "class").rank()
before = psutil.Process().memory_info().rss / 2**20
table = {table}
start = time.perf_counter()
cf.Study(table, table.columns[-1]).rank({measures})
print(time.perf_counter() - start, before, int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024)
"""
    runs = (subprocess.check_output([sys.executable, "-c", script]) for _ in range(3))
    seconds, before, peak = sorted(tuple(map(float, printed.split())) for printed in runs)[1]
    return seconds, before, peak


def growth(_: Tables) -> Rows:
    """Ten times the rows, or the columns: time, and memory beyond the idle process's"""
    for shapes in [((20_000, 32), (200_000, 32)), ((2_000, 100), (2_000, 1_000)), ((180, 1_250), (180, 12_500))]:
        small, large = medians(*(partial(_scores, labs_table(*shape), ["relieff"]) for shape in shapes))
        few, many = (_in_new_process(f"labs_table{shape}") for shape in shapes)
        few_alone, many_alone = (_in_new_process(f"labs_table{shape}", ["mdl_sampled"]) for shape in shapes)
        yield {
            "from → to": " → ".join(f"{rows:,} × {columns:,}" for rows, columns in shapes),
            "`relieff` scores": f"{large / small:.1f}×",
            "`rank` without pairs": f"{many_alone[0] / few_alone[0]:.1f}×",
            "default `rank`": f"{many[0] / few[0]:.1f}×",
            "its memory": f"{(many[2] - many[1]) / (few[2] - few[1]):.1f}×",
        }


def memory(data: Path) -> Rows:
    """Reading and the default `rank`, in a new process (Linux only)"""
    for name in ("diabetes_130_hospitals.csv.gz", "lung_gordon.csv.gz"):
        seconds, _, peak = _in_new_process(f"cf.read_table({str(data / 'tables' / name)!r})")
        yield {"table": name.split(".")[0], "`rank`": duration(seconds), "peak memory": f"{peak:,.0f} MB"}


def timed_tables(data: Path | None) -> Tables:
    shapes = {f"{rows:,} × {columns:,}": labs_table(rows, columns) for rows, columns in SHAPES}
    shapes["150 × 12,500"] = labs_table(150, 12_500)
    return shapes | {name.split(".")[0]: cf.read_table(data / "tables" / name) for name in REAL if data}


def main() -> None:
    parts: dict[str, Callable] = {
        part.__name__: part for part in (relieff_10, relieff_70, variants, rank, info_gain, edits, growth, memory)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds tables/, for the real tables")
    parser.add_argument("--only", action="append", choices=parts)
    options = parser.parse_args()
    tables = timed_tables(options.data)
    for name in options.only or parts:
        if name != "memory" or options.data:
            rows = parts[name](options.data if name == "memory" else tables)
            print(f"{parts[name].__doc__}:\n\n{pd.DataFrame(rows).fillna('').to_markdown(index=False)}\n", flush=True)


if __name__ == "__main__":
    main()
