"""How often R_max marks a column that is unrelated to the outcome, and how much real signal it finds."""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import binom

import costfs_core as cf
from benchmarks.clinical_tables import clinical_scenarios
from benchmarks.scenarios import Scenario, main_scenarios, scenarios
from costfs_core._base.seeding import stream
from costfs_core.measures.baseline import ALPHA
from costfs_core.settings import IN_COMBINATION, ON_ITS_OWN, WITH_PARTNER

PAPER = " (paper)"
DEFAULTS = [WITH_PARTNER, ON_ITS_OWN, IN_COMBINATION, ON_ITS_OWN + PAPER, IN_COMBINATION + PAPER]  # tried everywhere


def trial(name: str, scenario: Scenario, seed: int, measures: Sequence[str]) -> list[dict[str, object]]:
    """One table, one record for each measure. A measure's name may end in PAPER."""
    draw = scenario(stream(seed, name))
    # Where patients are looked for, every other decision is left to the defaults as well.
    features = [] if draw.patient is True else [each for each in draw.table if each not in ("class", draw.patient)]
    study = cf.Study(draw.table, "class", include=features, patient=draw.patient, seed=seed)
    records: list[dict[str, object]] = []
    for measure in measures:
        ranking = study.rank([measure.removesuffix(PAPER)], draw.costs, "paper" if PAPER in measure else "matched")
        marked = ranking.set_index("feature").above_noise
        found = marked[draw.signal].mean() if draw.signal else np.nan
        false = bool(marked[marked.index.intersection(draw.noise)].any())
        records.append({"scenario": name, "seed": seed, "measure": measure, "false": false, "found": float(found)})
    return records


def cells(records: Sequence[dict[str, object]]) -> pd.DataFrame:
    """By scenario and measure: tables, those with a false mark, the share of signal found, and the binomial p."""
    by_cell = pd.DataFrame(records).groupby(["scenario", "measure"], sort=False)
    table = by_cell.agg(tables=("false", "size"), false=("false", "sum"), found=("found", "mean"))
    return table.assign(p=binom.sf(table.false - 1, table.tables, ALPHA))


def failing(table: pd.DataFrame) -> pd.DataFrame:
    """The cells above 5% by a binomial test, with Bonferroni's correction for their number."""
    return table[table.p < 0.05 / len(table)]


def _grid(text: pd.Series) -> str:
    return text.unstack().loc[text.index.unique("scenario"), text.index.unique("measure")].to_markdown()


def report(table: pd.DataFrame) -> str:
    measure = table.index.get_level_values("measure")
    matched, default = table[~measure.str.endswith(PAPER)], measure.isin(DEFAULTS)
    found = table.found.map(lambda found: "" if np.isnan(found) else f" ({found:.0%})")
    text = table.false.astype(str) + "/" + table.tables.astype(str) + found.where(default, "")
    by_measure = matched.groupby("measure", sort=False)[["false", "tables"]].sum()
    worst = matched.loc[matched.groupby("measure", sort=False).p.idxmin()].reset_index().set_index("measure")
    shared = matched[matched.groupby("scenario").tables.transform("size") == len(by_measure)]  # tried by all
    summary = pd.DataFrame(
        {
            "all scenarios": (by_measure.false / by_measure.tables).map("{:.1%}".format),
            "worst cell": worst.false.astype(str) + "/" + worst.tables.astype(str) + ", " + worst.scenario,
            "signal found": shared.groupby("measure", sort=False).found.mean().map("{:.0%}".format),
        }
    )
    failed = failing(matched)
    verdict = f"{len(failed)} of {len(matched)} cells are above 5%." + "".join(f"\n- {cell}" for cell in failed.index)
    heading = "Tables with a noise column marked (and the share of signal columns found):"
    grids = [_grid(part) for part in (text[default], text[~default]) if len(part)]
    return "\n\n".join([heading, *grids, summary.to_markdown(), verdict])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds tables/, for the real tables")
    parser.add_argument("--measure", action="append", help="only these, but in every scenario")
    parser.add_argument("--scenario", action="append", help="only scenarios whose name holds one of these")
    parser.add_argument("--tables", type=int, help="for each cell; otherwise 200 for default measures, 60 for others")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--records", type=Path, help="a file that keeps finished trials, so that a run can resume")
    options = parser.parse_args()
    every = options.measure or list(dict.fromkeys([*DEFAULTS, *cf.MEASURES]))
    tables = {measure: options.tables or (200 if measure in DEFAULTS else 60) for measure in every}
    saved = options.records.read_text().splitlines() if options.records and options.records.exists() else []
    records = {(each["scenario"], each["seed"], each["measure"]): each for each in map(json.loads, saved)}
    wanted = []
    for name, scenario in (scenarios(options.data) | clinical_scenarios()).items():
        if any(part in name for part in options.scenario or [""]):
            print(name, file=sys.stderr)
            measures = every if options.measure or name in main_scenarios(options.data) else DEFAULTS
            keys = [(name, options.first_seed + index, each) for each in measures for index in range(tables[each])]
            wanted += keys
            missing = defaultdict(list)
            for _, seed, measure in (key for key in keys if key not in records):
                missing[seed].append(measure)
            trials = Parallel(n_jobs=-1)(delayed(trial)(name, scenario, *each) for each in missing.items())
            new = list(chain(*trials))
            records |= {(name, each["seed"], each["measure"]): each for each in new}
            if options.records:
                with options.records.open("a") as file:
                    file.writelines(json.dumps(each) + "\n" for each in new)
    print(report(cells([records[key] for key in wanted])))


if __name__ == "__main__":
    main()
