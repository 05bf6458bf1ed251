"""How good are the panels? Beside other methods, beside known best policies, on noise, and against their promise."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean

import costfs_core as cf
from benchmarks import panel_rivals as rivals
from benchmarks.panel_tables import LINEAR, REAL, Clinic, linear_table, miss_costs, real_table
from benchmarks.peers import in_peer_python
from costfs_core.examples import EXAMPLES
from costfs_core.panel import Panel

SIZE, FRESH = 4, 20_000
RATIOS = "The panel's over each (geometric mean)"
NOISE = {"long": (2000, 20, 0.2), "wide": (80, 2000, 0.4), "few cases": (200, 30, 0.07)}  # rows, columns, cases


def study_of(table: pd.DataFrame, seed: int = 0) -> cf.Study:
    return cf.Study(table, "ill", include=table.columns[:-1], patient=False, case="True", seed=seed)


def twice_the_odds(table: pd.DataFrame) -> float:
    return 2 * (1 / table["ill"].mean() - 1)


def fresh_cost(panel: Panel, table: pd.DataFrame, miss: float, alarm: float = 1.0) -> float:
    found = panel.rule.predict(table[panel.suggested].to_numpy(float).T)
    return rivals.cost_per_100(table["ill"], found.decided == panel.rule.case, miss, alarm) + 100 * found.price.mean()


def real(options: Namespace) -> pd.DataFrame:
    """Held-out cost per 100 with four columns, where a miss costs twice the odds against a case."""
    rows = {}
    for name in REAL:
        miss = twice_the_odds(table := real_table(options.data, name))
        call = str(options.released), table.to_dict("list"), miss, SIZE
        rows[name] = {
            "Panel": cf.build_panel(study_of(table, options.seed), miss_costs(miss), n_features=SIZE).cost_per_100,
            "0.2.0": in_peer_python(sys.executable, rivals.released_cost, [call])[0],
            "Lasso": rivals.cross_validated_cost(rivals.lasso, table, miss, SIZE),
            "mRMR": rivals.cross_validated_cost(rivals.mrmr, table, miss, SIZE),
        }
    return with_ratios(pd.DataFrame(rows).T)


def linear(options: Namespace) -> pd.DataFrame:
    """The same where the log odds are a straight line in the columns: held out, and on fresh patients."""
    rows = []
    for kind in LINEAR:
        random = np.random.default_rng(options.seed)
        miss = twice_the_odds(fresh := linear_table(kind, random, FRESH))
        for _ in range(options.tables):
            panel = cf.build_panel(study_of(table := linear_table(kind, random)), miss_costs(miss), n_features=SIZE)
            held_out = panel.cost_per_100, rivals.cross_validated_cost(rivals.lasso, table, miss, SIZE)
            on_fresh = fresh_cost(panel, fresh, miss), rivals.rival_cost(rivals.lasso, table, fresh, miss, SIZE)
            rows.append((kind, *held_out, *on_fresh, not panel.suggested))
    names = ["kind", "Panel", "Lasso", "Panel, fresh", "Lasso, fresh", "No rule offered"]
    means = pd.DataFrame(rows, columns=names).groupby("kind", sort=False).mean()
    ratios = {f"Lasso{end}": gmean(means[f"Panel{end}"] / means[f"Lasso{end}"]) for end in ("", ", fresh")}
    return pd.concat([means, pd.DataFrame(ratios, [RATIOS])])


def priced(options: Namespace) -> pd.DataFrame:
    """Cost on fresh patients over that of the best policy, and over the cost promised, from 2,000 patients."""
    random, rows = np.random.default_rng(options.seed), []
    for _ in range(3 * options.tables):
        clinic = Clinic.drawn(random)
        study, fresh = study_of(clinic.table(2000, random)), clinic.table(10 * FRESH, random)
        for stages in (1, 2):
            panel = cf.build_panel(study, miss_costs(clinic.miss, clinic.alarm), prices=clinic.prices, stages=stages)
            cost = fresh_cost(panel, fresh, clinic.miss, clinic.alarm)
            rows.append((stages, cost / clinic.least_cost(stages), cost / panel.cost_per_100))
    return (
        pd.DataFrame(rows, columns=["Stages", "best", "promised"])
        .groupby("Stages")
        .agg(
            **{"Over the best": ("best", "mean"), "At worst": ("best", "max"), "Over the promise": ("promised", "mean")}
        )
    )


def promise(options: Namespace) -> pd.DataFrame:
    """Cost on fresh patients over the cost promised, and how often the saving's interval held the true saving."""
    rows = []
    for kind in LINEAR:
        random = np.random.default_rng(options.seed + 1)
        miss = twice_the_odds(fresh := linear_table(kind, random, FRESH))
        for _ in range(options.tables):
            table = linear_table(kind, random)
            # At the true prevalence, since the intervals take it as given.
            costs = cf.Costs.of(miss_costs(miss), prevalence={"True": fresh["ill"].mean()})
            panel = cf.build_panel(study_of(table), costs)
            cost, saving = fresh_cost(panel, fresh, miss), panel.evidence.saving
            held = saving.low <= panel.evidence.blanket_cost_per_100 - cost <= saving.high
            rows.append((kind, cost, cost / panel.cost_per_100, held, len(panel.suggested)))
    table = pd.DataFrame(rows, columns=["kind", "Cost", "Over the promise", "Interval held", "Columns"])
    means = table.groupby("kind", sort=False).mean()
    return pd.concat([means, means.mean().to_frame("All").T])


def noise(options: Namespace) -> pd.DataFrame:
    """Verdicts on tables of pure noise. A miss costs the odds against a case, where luck has the best chance."""
    random, rows = np.random.default_rng(options.seed), []
    for kind, (length, width, share) in NOISE.items():
        for _ in range(6 * options.tables):
            table = pd.DataFrame(random.normal(size=(length, width))).add_prefix("x").copy()
            study = study_of(table.assign(ill=np.arange(length) < share * length))
            rows.append((kind, cf.build_panel(study, miss_costs(1 / share - 1)).verdict))
    return pd.crosstab(*np.array(rows).T).reindex(columns=["helps", "unclear", "no help"], fill_value=0)


def seeds(options: Namespace) -> pd.DataFrame:
    """The heart example, disease or none at 5:1, under ten seeds."""
    table = cf.read_table(EXAMPLES["heart"].path)
    table["ill"] = table.pop("Heart disease") != "no disease"
    panels = [cf.build_panel(study_of(table, seed), miss_costs(5)) for seed in range(options.seed, options.seed + 10)]
    rows = [(each.verdict, len(each.suggested), each.cost_per_100, each.evidence.saving.low) for each in panels]
    return pd.DataFrame(rows, columns=["Verdict", "Columns", "Cost per 100", "Saving at least"])


def with_ratios(costs: pd.DataFrame) -> pd.DataFrame:
    ratios = costs.rdiv(costs["Panel"], axis=0).apply(gmean)
    return pd.concat([costs, ratios.to_frame(RATIOS).T])


def main() -> None:
    parts = {part.__name__: part for part in (real, linear, priced, promise, noise, seeds)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--data", type=Path, metavar="DIR", help="the folder that holds tables/")
    parser.add_argument("--released", type=Path, metavar="DIR", help="a checkout of 0.2.0")
    parser.add_argument("--tables", type=int, default=6, help="simulated tables of each kind")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if "real" in options.only and not (options.data and options.released):
        parser.error("the real tables need --data and --released")
    for name in options.only:
        table = parts[name](options).rename_axis(index=None).round(3).to_markdown().replace(" nan ", "     ")
        print(parts[name].__doc__, table, "", sep="\n\n", flush=True)


if __name__ == "__main__":
    main()
