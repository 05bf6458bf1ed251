"""Tables 2 and 3 of Jamali and Hashemi (2013) rerun: `python -m benchmarks.paper2 --data DIR`.

DIR holds tables/sonar.csv and the rest, each with its outcome last. Nothing is tuned: every measure has its default
parameters, and one ranking per fold serves every number of columns.
"""

import argparse
import sys
from pathlib import Path
from time import perf_counter

import pandas as pd

import costfs_core as cf
from costfs_core.settings import IN_COMBINATION, ON_ITS_OWN
from costfs_core.validation.held_out import cross_validate
from costfs_core.validation.panels import TopK, panel_sizes

RIVALS = ("fssh", "fast", "info_gain", "pearson", "signal_to_noise")
MEASURES = (*RIVALS, ON_ITS_OWN, IN_COMBINATION)
SHARE = 0.02
FILES = {  # † marks a stand-in, which is not the paper's data
    "Sonar": "sonar.csv",
    "Ionosphere": "ionosphere.csv",
    "Spambase": "spambase.csv",
    "Lung": "lung_gordon.csv.gz",
    "Prostate †": "prostate_singh.csv.gz",
    "Ovarian 1 †": "arcene_seldi.csv.gz",
    "Ovarian 2 †": "arcene_seldi.csv.gz",
    "Leukaemia": "leukemia_golub.csv.gz",
}
PUBLISHED = {  # (value, number of columns) for each of RIVALS
    "auc": {
        "Sonar": ((0.782, 14), (0.750, 16), (0.710, 4), (0.780, 19), (0.760, 34)),
        "Ionosphere": ((0.865, 7), (0.868, 14), (0.850, 4), (0.860, 10), (0.850, 34)),
        "Spambase": ((0.940, 12), (0.880, 12), (0.830, 16), (0.845, 10), (0.831, 22)),
        "Lung": ((0.832, 19), (0.831, 26), (0.810, 51), (0.790, 52), (0.782, 10)),
        "Prostate †": ((0.820, 20), (0.797, 32), (0.780, 34), (0.798, 67), (0.781, 9)),
        "Ovarian 1 †": ((0.843, 25), (0.818, 28), (0.790, 43), (0.832, 48), (0.772, 14)),
        "Ovarian 2 †": ((0.832, 21), (0.820, 24), (0.770, 40), (0.796, 39), (0.760, 15)),
        "Leukaemia": ((0.810, 28), (0.814, 52), (0.760, 46), (0.812, 45), (0.780, 9)),
    },
    "f1": {
        "Sonar": ((0.800, 15), (0.770, 35), (0.761, 21), (0.760, 39), (0.757, 60)),
        "Ionosphere": ((0.910, 13), (0.922, 15), (0.910, 30), (0.920, 9), (0.910, 34)),
        "Spambase": ((0.920, 9), (0.860, 17), (0.910, 14), (0.880, 19), (0.890, 22)),
        "Lung": ((0.920, 19), (0.900, 25), (0.890, 29), (0.900, 26), (0.890, 52)),
        "Prostate †": ((0.920, 24), (0.930, 32), (0.880, 42), (0.890, 43), (0.880, 67)),
        "Ovarian 1 †": ((0.910, 17), (0.890, 29), (0.880, 47), (0.900, 40), (0.880, 48)),
        "Ovarian 2 †": ((0.915, 21), (0.900, 34), (0.870, 45), (0.910, 39), (0.890, 48)),
        "Leukaemia": ((0.920, 23), (0.910, 37), (0.890, 38), (0.880, 40), (0.900, 52)),
    },
}


def published(figure: str, name: str, measure: str) -> tuple[float | None, int]:
    """The printed value and number of columns. Our own measures have no value, and get FSSH's number."""
    cells = PUBLISHED[figure][name]
    return cells[RIVALS.index(measure)] if measure in RIVALS else (None, cells[0][1])


def rerun(path: Path, names: list[str], seed: int) -> pd.DataFrame:
    """A row per table name, figure, measure and way of choosing the number of columns."""
    table = cf.read_table(path)
    features = table.columns[:-1]  # the table as published
    study = cf.Study(
        table, table.columns[-1], include=features, patient=False, keep_copies=True, keep_codes=features, seed=seed
    )
    available = len(study.dataset.features)
    [share], ladder = panel_sizes(SHARE, available), panel_sizes(None, available)
    cells = [(name, figure, measure) for name in names for figure in PUBLISHED for measure in MEASURES]
    panels = {TopK(measure, published(figure, name, measure)[1]) for name, figure, measure in cells}
    panels |= {TopK(measure, size) for measure in MEASURES for size in (share, *ladder)}
    results = cross_validate(study, sorted(panels), None, 10, "svm", None).table().set_index(["measure", "n_features"])
    rows = []
    for name, figure, measure in cells:
        own, (printed, size) = results.loc[measure], published(figure, name, measure)
        for choice, kept in {"published": size, "share": share, "best": own[figure][ladder].idxmax()}.items():
            rows.append((figure, choice, name, measure, kept, own[figure][kept], own[f"{figure}_sd"][kept], printed))
    return pd.DataFrame(rows, columns=["figure", "choice", "table", "measure", "size", "value", "sd", "printed"])


def markdown(rows: pd.DataFrame) -> str:
    def cell(row: pd.Series) -> str:
        beside = f" / {row['printed']:.3f}" if row["choice"] == "published" and pd.notna(row["printed"]) else ""
        return f"{row['value']:.3f}{beside} ({row['size']})"

    cells = rows.assign(cell=rows.apply(cell, axis=1)).pivot(index="table", columns="measure", values="cell")
    spread, means = rows.groupby("table")["sd"].median(), rows.groupby("measure")["value"].mean()
    table = cells.loc[[name for name in FILES if name in cells.index], list(MEASURES)]
    table.loc["Mean of ours"] = means.map("{:.3f}".format)
    table["Median sd over folds"] = spread.map("{:.3f}".format)
    table = table.rename(columns={measure: cf.MEASURES[measure].paper_label for measure in MEASURES})
    return table.fillna("").rename_axis("Table").to_markdown(disable_numparse=True)


def leaders(rows: pd.DataFrame) -> str:
    """On how many tables FSSH is ahead of, or level with, all four of its rivals."""
    rivals, counts = rows[rows["measure"].isin(RIVALS)], []
    for figures in ("value", "printed"):
        values = rivals.pivot(index="table", columns="measure", values=figures).astype(float).round(3)
        counts.append((values["fssh"] == values.max(axis=1)).sum())
    ours, printed = counts
    return f"FSSH is first or equal first of the paper's five in {ours} of these rows, and in {printed} as published."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    parts = []
    for file in dict.fromkeys(FILES.values()):
        started = perf_counter()
        parts.append(
            rerun(options.data / "tables" / file, [name for name in FILES if FILES[name] == file], options.seed)
        )
        print(f"{file}: {perf_counter() - started:.0f} s", file=sys.stderr)
    results = pd.concat(parts)

    print(
        f"A linear SVM in stratified 10-fold cross-validation (seed {options.seed}), with the columns ranked inside "
        "each training fold. The number of columns is in brackets. F1 is for the rarer class. † A stand-in, not the "
        "paper's data: Singh et al. 2002 for Prostate, and Arcene (Guyon et al. 2004) for both Ovarian tables."
    )
    titles = {
        "published": "at the published number of columns: ours / published",
        "share": f"at {SHARE:.0%} of the columns",
        "best": "at the best of 1, 2, 3, 5, 8, 12, 20, 30 and 50 columns, picked afterwards (optimistic)",
    }
    for choice, title in titles.items():
        for figure in PUBLISHED:
            rows = results[(results["choice"] == choice) & (results["figure"] == figure)]
            # Both Ovarian rows are one table, and differ only in the published numbers of columns.
            rows = rows if choice == "published" else rows[rows["table"] != "Ovarian 2 †"]
            print(f"\n### {figure.upper()} {title}\n\n{markdown(rows)}")
            if choice == "published":
                print(f"\n{leaders(rows)} MDLs and balanced ReliefF keep as many columns as FSSH.")


if __name__ == "__main__":
    main()
