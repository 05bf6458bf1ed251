"""The default measure beside balanced ReliefF and MDFS: the pairs that each finds, and time and memory.

MDFS (PyPI `mdfs`) is under the GPL, and is only ever run here, as a peer.
"""

import argparse
import subprocess
import sys
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import costfs_core as cf
from benchmarks.calibration import cells, trial
from benchmarks.peers import add_peer_option, in_peer_python
from benchmarks.scenarios import PAIRS, scenarios
from benchmarks.timing import duration, labs_table, medians
from costfs_core._base.seeding import stream
from costfs_core.costs.presets import miss_costs
from costfs_core.settings import IN_COMBINATION, ON_ITS_OWN, WITH_PARTNER

SIZES = {"tall": (2_000, 1_000), "wide": (180, 12_500)}
RANK_AND_MEASURE = """
import resource, sys
import costfs_core as cf
table = cf.read_table(sys.argv[1])
cf.Study(table, table.columns[-1]).rank()
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
"""


def mdfs_run(values: Any, y: Any) -> tuple[list[int], float]:
    """The columns that it calls relevant, and its seconds."""
    from time import perf_counter

    import mdfs
    import numpy as np

    values, y = np.asfortranarray(values, dtype=float), np.array(y, dtype=np.intc)
    start = perf_counter()
    relevant = mdfs.run(values, y, dimensions=2, seed=0)["relevant_variables"]
    return list(map(int, relevant)), perf_counter() - start


def power(options: argparse.Namespace) -> str:
    weak = {name: scenario for name, scenario in scenarios().items() if name.startswith("weak signal")}
    measures = [WITH_PARTNER, ON_ITS_OWN, IN_COMBINATION]
    records = [
        record
        for name, scenario in (PAIRS | weak).items()
        for seed in range(options.tables)
        for record in trial(name, scenario, seed, measures if seed < options.peer_tables else measures[:2])
    ]
    for name, scenario in PAIRS.items():
        draws = [scenario(stream(seed, name)) for seed in range(options.peer_tables)]
        calls = [(draw.table[[*draw.noise, *draw.signal]].to_numpy(), draw.table["class"].to_numpy()) for draw in draws]
        for draw, (relevant, _) in zip(draws, in_peer_python(options.peer_python, mdfs_run, calls), strict=True):
            found = np.greater_equal(relevant, len(draw.noise))
            records.append({"scenario": name, "measure": "MDFS", "false": not found.all(), "found": found.sum() / 2})
    table = cells(records)
    text = table.found.map("{:.2f}".format) + " (" + table.false.astype(str) + "/" + table.tables.astype(str) + ")"
    grid = text.unstack().loc[[*PAIRS, *weak], [*measures, "MDFS"]].fillna("")
    return f"The share of real columns found (and tables with a noise column marked):\n\n{grid.to_markdown()}"


def leads(options: argparse.Namespace) -> str:
    """A sample can make the cheaper class's attribute the stronger, so the same attributes unhidden stand beside it."""
    misses = {"1:20": 1 / 20, "1:5": 1 / 5, "5:1": 5, "20:1": 20}
    shares = pd.DataFrame(0.0, [f"{WITH_PARTNER} on C2xu", f"{ON_ITS_OWN} on C2u"], list(misses))
    for row, seed in product(shares.index, range(options.tables)):
        measure, _, problem = row.split()
        study = cf.Study(cf.make_problem(problem, seed=seed)[0], "class")
        for ratio, miss in misses.items():
            leader = study.best_first(measure, miss_costs("c1", "c2", miss))[0]
            shares.loc[row, ratio] += leader.endswith("c2-90" if miss > 1 else "c1-90") / options.tables
    grid = shares.to_markdown(floatfmt=".2f")
    return f"The share of tables in which the dearer class's pair, or attribute, leads:\n\n{grid}"


def first_ranking(table: pd.DataFrame) -> pd.DataFrame:
    return cf.Study(table, "class").rank([WITH_PARTNER])


def speed(options: argparse.Namespace) -> str:
    rows = []
    for size in map(SIZES.__getitem__, options.size or SIZES):
        table = labs_table(*size)
        [ours] = medians(partial(first_ranking, table))
        call = table.drop(columns="class").to_numpy(), table["class"].to_numpy()
        [(_, theirs)] = in_peer_python(options.peer_python, mdfs_run, [call])
        rows.append(("{:,} × {:,}, against MDFS".format(*size), ours, theirs))
    table = labs_table(5_000, 60)
    study = cf.Study(table, "class")
    edits = [pd.DataFrame([[0, 1], [miss, 0]]) for miss in range(2, 22)]
    edited, first = medians(lambda: [study.rank([WITH_PARTNER], each) for each in edits], partial(first_ranking, table))
    rows.append(("A cost edit on 5,000 × 60, against the first ranking", edited / len(edits), first))
    lines = [(name, duration(ours), duration(theirs), f"{theirs / ours:.3g}×") for name, ours, theirs in rows]
    text = pd.DataFrame(lines, columns=["", WITH_PARTNER, "the other", "quicker"]).to_markdown(index=False)
    if options.data:
        command = [sys.executable, "-c", RANK_AND_MEASURE, options.data / "tables" / "lung_gordon.csv.gz"]
        text += f"\n\nPeak memory, to read and rank lung_gordon: {int(subprocess.check_output(command))} MB."
    return text


def main() -> None:
    parts = {"power": power, "leads": leads, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--tables", type=int, default=400, help="of each kind")
    parser.add_argument("--peer-tables", type=int, default=40, help="how many of those ReliefF and MDFS get")
    parser.add_argument("--size", choices=SIZES, action="append", help="time only this; MDFS needs a minute for wide")
    parser.add_argument("--data", type=Path, help="the folder that holds tables/, for peak memory on Linux")
    add_peer_option(parser)
    options = parser.parse_args()
    print(parts[options.part](options))


if __name__ == "__main__":
    main()
