"""How quick is a panel? Beside scikit-learn's forward selection, after an edit, and beside 0.2.0's Check."""

import sys
from argparse import ArgumentParser
from dataclasses import replace
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np
import pandas as pd
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression

import costfs_core as cf
from benchmarks.peers import in_peer_python
from benchmarks.timing import duration, labs_table, medians
from costfs_core.examples import EXAMPLES


def beside_forward_selection() -> str:
    """A cross-validation of the peer runs it ten times on nine tenths of the rows. One such run is timed."""
    table = labs_table(2000, 40)
    [ours] = medians(lambda: cf.build_panel(cf.Study(table, "class"), n_features=5), seconds=1)
    peer, part = SequentialFeatureSelector(LogisticRegression(), n_features_to_select=5), table[:1800]
    theirs = 10 * timeit(partial(peer.fit, part.drop(columns="class").to_numpy(), part["class"].to_numpy()), number=1)
    return (
        f"Five columns of 2,000 × 40: {duration(ours)}, against {duration(theirs)} for ten runs of "
        f"SequentialFeatureSelector ({theirs / ours:.0f}×)."
    )


def after_edits() -> str:
    """An example without prices gets one for the first column of its panel."""
    rows = {}
    for name, example in EXAMPLES.items():
        study = cf.Study.from_settings(cf.read_table(example.path), example.settings)
        costs, prices = example.settings.costs, example.settings.prices
        first = timeit(partial(cf.build_panel, study, costs, prices=prices), number=1)
        dearer = replace(costs, cells=(costs.cells[0], *map(tuple, 1.5 * np.array(costs.cells[1:]))))
        cost_edit = timeit(partial(cf.build_panel, study, dearer, prices=prices), number=1)
        column = cf.build_panel(study, dearer, prices=prices).suggested[0]
        edited = [(names, charge * (2 if column in names else 1)) for names, charge in prices] or {column: 0.05}
        price_edit = timeit(partial(cf.build_panel, study, dearer, prices=edited), number=1)
        rows[name] = duration(first), f"{cost_edit / first:.2f}", f"{price_edit / first:.2f}"
    return pd.DataFrame(rows, ["First run", "A cost edit, over it", "A price edit, over it"]).T.to_markdown()


def on_a_file(checkout: str, path: str, function: str) -> tuple[float, float]:
    """Seconds, and the process's peak megabytes, on Linux. It runs in a Python of its own."""
    import resource
    import sys
    import time

    sys.path.insert(0, checkout)
    import costfs_core as cf

    run = getattr(cf, function)
    run(cf.Study(cf.make_problem("C2i", n=200)[0], "class"), model="trees", n_features=1, folds=2)  # compiles
    table = cf.read_table(path)
    study, start = cf.Study(table, table.columns[-1]), time.perf_counter()
    run(study)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def beside_released(data: Path, released: Path) -> str:
    path = str(data / "tables" / "diabetes_130_hospitals.csv.gz")
    [(ours, memory)] = in_peer_python(sys.executable, on_a_file, [(".", path, "build_panel")])
    [(theirs, their_memory)] = in_peer_python(sys.executable, on_a_file, [(str(released), path, "check_panel")])
    return (
        f"diabetes_130_hospitals: {duration(ours)} and {memory:,.0f} MB, against {duration(theirs)} and "
        f"{their_memory:,.0f} MB for 0.2.0's Check ({theirs / ours:.1f}×)."
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="the folder that holds tables/; with --released, times only diabetes"
    )
    parser.add_argument("--released", type=Path, metavar="DIR", help="a checkout of 0.2.0")
    options = parser.parse_args()
    if options.data and options.released:
        print(beside_released(options.data, options.released))
    else:
        print(beside_forward_selection(), after_edits(), sep="\n\n")


if __name__ == "__main__":
    main()
