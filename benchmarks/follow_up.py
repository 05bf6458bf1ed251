"""With follow-up time: how often a column tied only to its length is marked, and power and shares beside lifelines."""

from argparse import ArgumentParser
from typing import Any

import numpy as np
import pandas as pd

import costfs_core as cf
from benchmarks.peers import add_peer_option, in_peer_python
from costfs_core._base.seeding import stream
from costfs_core.costs.presets import miss_costs

HORIZON, NOISE_COLUMNS = 730, 10
KINDS: dict[str, dict[str, Any]] = {
    "500 rows": {},
    "2,000 rows": {"rows": 2_000},
    "Rare events": {"rows": 1_000, "typical": 12_000},
    "Blanks": {"blanks": 0.2},
    "Costs of 20:1": {"miss": 20},
    "Two thirds lost": {"longest": 1_000},
    "The same, and all columns drift": {"longest": 1_000, "drift": 6},
    "The same, with blanks": {"longest": 1_000, "drift": 6, "blanks": 0.2},
    "The same, at 20:1": {"longest": 1_000, "drift": 6, "miss": 20},
}


def followed_table(
    random: np.random.Generator,
    rows: int = 500,
    typical: float = 2_000,
    longest: float = 1_600,
    effect: float = 0,
    blanks: float = 0,
    drift: float = 0,
) -> pd.DataFrame:
    """Entry is staggered, and the hazard follows age and, with an `effect`, the marker. No other column matters."""
    age, marker, entry = random.normal(size=rows), random.normal(size=rows), random.random(rows)
    event, last_seen = random.exponential(typical * np.exp(-0.5 * age - effect * marker)), 30 + longest * (1 - entry)
    columns = {f"noise {number}": drift * entry + random.normal(size=rows) for number in range(NOISE_COLUMNS)}
    columns |= {
        "drifting": entry + 0.1 * random.normal(size=rows),
        "new assay": (entry > 0.6).astype(float),
        "marker": marker,
    }
    table = pd.DataFrame(columns).mask(random.random((rows, len(columns))) < blanks)
    return table.assign(age=age, days=np.minimum(event, last_seen).round(), died=event <= last_seen)


def marked(table: pd.DataFrame, known: list[str], seed: int, miss: float = 1) -> set[str]:
    study = cf.Study(table, "died", time="days", horizon=HORIZON, known=known, seed=seed)
    ranking = study.rank(costs=miss_costs("False", "True", miss))
    return set(ranking.feature[ranking.above_noise]) - {"age"}


def by_lifelines(columns: dict[str, list[float]], horizon: float) -> tuple[float, float]:
    """The marker's p in a Cox model censored at the horizon, and the Kaplan–Meier share."""
    import pandas as pd
    from lifelines import CoxPHFitter, KaplanMeierFitter

    table = pd.DataFrame(columns)
    cut = table.assign(died=table.died & (table.days <= horizon), days=table.days.clip(upper=horizon))
    p_value = CoxPHFitter().fit(cut, "days", "died").summary.p["marker"]
    return p_value, 1 - KaplanMeierFitter().fit(table.days, table.died).predict(horizon)


def false_marks(name: str, seeds: range) -> dict[str, object]:
    shape = KINDS[name].copy()
    miss = shape.pop("miss", 1)
    drawn = (followed_table(stream(seed, name), **shape) for seed in seeds)
    found = [
        [bool(marked(table, known, seed, miss)) for known in ([], ["age"])]
        for seed, table in zip(seeds, drawn, strict=True)
    ]
    return {"Table": name, **dict(zip(["`mdl_paired`", "`added`"], np.sum(found, axis=0), strict=True))}


def power(effect: float, seeds: range, python: str) -> dict[str, object]:
    drawn = [followed_table(stream(seed, f"effect {effect}"), effect=effect) for seed in seeds]
    given = [(table[["age", "marker", "days", "died"]].to_dict("list"), HORIZON) for table in drawn]
    p_values, shares = np.transpose(in_peer_python(python, by_lifelines, given))
    ours = [cf.Study(table, "died", time="days", horizon=HORIZON).dataset.shares[1] for table in drawn]
    added = np.mean(["marker" in marked(table, ["age"], seed) for seed, table in zip(seeds, drawn, strict=True)])
    cox = np.mean(p_values <= 0.05 / (NOISE_COLUMNS + 3))
    gap = f"{np.abs(shares - ours).max():.0e}"
    found = {"`added`": f"{added:.0%}", "Cox": f"{cox:.0%}", "Ratio": f"{added / cox:.0%}"}
    return {"Log hazard ratio": effect, **found, "Share gap": gap}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=300)
    parser.add_argument("--first-seed", type=int, default=0)
    add_peer_option(parser)
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.tables)
    print(f"Of {given.tables} tables, those in which an unrelated column is marked:\n")
    print(pd.DataFrame([false_marks(name, seeds) for name in KINDS]).to_markdown(index=False), flush=True)
    print("\nThe share in which a marker is found, and the largest gap to lifelines' Kaplan–Meier share:\n")
    print(pd.DataFrame([power(each, seeds, given.peer_python) for each in (0.3, 0.4)]).to_markdown(index=False))


if __name__ == "__main__":
    main()
