"""`added` and the site check: false marks, power beside the textbook tests, odds ratios, and time."""

import argparse
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
import pandas as pd
import statsmodels.api as sm
from joblib import Parallel, delayed
from scipy.stats import chi2, norm, rankdata, spearmanr
from statsmodels.discrete.conditional_models import ConditionalLogit

import costfs_core as cf
from benchmarks.calibration import cells, failing
from benchmarks.confounded import (
    ERRORS,
    KINDS,
    Kind,
    confounded_table,
    matched_table,
    site_table,
    with_blanks,
    with_visits,
)
from benchmarks.timing import duration, labs_table, medians
from costfs_core._base.seeding import stream
from costfs_core.measures.baseline import ALPHA

VARIANTS = ("two classes", "blanks", "three classes", "costs 20:1", "visits", *ERRORS)
COSTS = pd.DataFrame([[0, 1], [20, 0]])
WEAK_LINKS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "Normal": lambda signal, noise: signal + norm.ppf(noise),
    "Skewed": lambda signal, noise: np.exp(signal + norm.ppf(noise)),
    "Heavy tails": lambda signal, noise: 1.75 * signal + np.tan(np.pi * (noise - 0.5)),
    "Counts, half of them 0": lambda signal, noise: np.ceil(10 * np.maximum(1.15 * signal + norm.ppf(noise), 0)),
}


def each_seed(seeds: range, trial: Callable[..., object], *arguments: object) -> np.ndarray:
    return np.array(Parallel(n_jobs=-1)(delayed(trial)(*arguments, seed) for seed in seeds))


def marked(study: cf.Study, costs: pd.DataFrame | None = None) -> pd.Series:
    return study.rank(costs=costs).groupby("feature").above_noise.any()


def marks_a_proxy(name: str, variant: str, seed: int) -> bool:
    random = stream(seed, f"{name}, {variant}")
    drawn = confounded_table(
        KINDS[name], random, variant if variant in ERRORS else 3 if variant == "three classes" else 2
    )
    table, known = drawn.table, list(drawn.cause.known)
    if variant in ("blanks", "visits"):
        table = with_blanks(drawn, random) if variant == "blanks" else with_visits(table, known, random)
    study = cf.Study(table, "outcome", known=known, patient=variant == "visits" and "patient_id", seed=seed)
    try:
        return bool(marked(study, COSTS if variant == "costs 20:1" else None).any())
    except cf.InputError:  # too few cases were drawn
        return False


def false_marks(seeds: range) -> Iterator[str]:
    records = [
        {"scenario": name, "measure": variant, "false": false, "found": np.nan}
        for name, variant in product(KINDS, VARIANTS)
        for false in each_seed(seeds, marks_a_proxy, name, variant)
    ]
    table = cells(records)
    shares = (table.false / len(seeds)).unstack().loc[list(KINDS), list(VARIANTS)]
    shares.loc["All"] = shares.mean()
    yield f"Tables with some proxy or noise column marked, of {len(seeds)} in each cell:"
    yield shares.map("{:.1%}".format).rename_axis(None).to_markdown()
    yield f"{len(failing(table))} of {len(table)} cells are above 5% by a binomial test with Bonferroni's correction."


def finds_marker(kind: Kind, seed: int) -> tuple[bool, bool]:
    """By `added`, and by a likelihood-ratio test in the true model. The effect suits the table's size."""
    effect = 0.5 * np.sqrt(400 / kind.rows) * (1.8 if kind.intercept < -3 else 1.3 if kind.noise_columns > 100 else 1)
    table, cause = confounded_table(kind, stream(seed, "power"), effect=effect)
    true = sm.add_constant(np.column_stack([*cause.terms]))
    fits = [sm.Logit(table.outcome, inputs).fit(disp=0) for inputs in (true, np.column_stack([true, table.marker]))]
    theirs = chi2.sf(2 * (fits[1].llf - fits[0].llf), 1) <= ALPHA / (table.shape[1] - 1 - len(cause.known))
    try:
        return marked(cf.Study(table, "outcome", known=list(cause.known), patient=False, seed=seed))["marker"], theirs
    except cf.InputError:
        return False, theirs


def finds_marker_of_a_number(errors: str, seed: int) -> tuple[bool, bool]:
    """By `added`, and by a t test in the true linear model. The kinds take turns."""
    kind = KINDS[("Straight lines", "Age × sex", "A formula, five known")[seed % 3]]
    effect = 3.5 * ERRORS[errors](stream(0, errors), np.zeros(10_000)).std() / np.sqrt(kind.rows)
    table, cause = confounded_table(kind, stream(seed, "power"), errors, effect)
    fit = sm.OLS(np.log(table.outcome), sm.add_constant(np.column_stack([*cause.terms, table.marker]))).fit()
    ours = marked(cf.Study(table, "outcome", known=list(cause.known), patient=False, seed=seed))["marker"]
    return ours, fit.pvalues.iloc[-1] <= ALPHA / (table.shape[1] - 1 - len(cause.known))


def finds_numeric_link(link: str, seed: int) -> tuple[float, float]:
    random = stream(seed, link)
    table = pd.DataFrame(random.normal(size=(300, 30))).add_prefix("x")
    signals = table.columns[:3]
    outcome = WEAK_LINKS[link](0.2 * table[signals].sum(axis=1).to_numpy(), random.random(len(table)))
    ours = marked(cf.Study(table.assign(outcome=outcome), "outcome", patient=False, seed=seed))[signals].mean()
    return ours, np.mean([spearmanr(table[name], outcome).pvalue <= ALPHA / table.shape[1] for name in signals])


def power(seeds: range) -> Iterator[str]:
    def compared(found: dict[str, np.ndarray], peer: str) -> str:
        table = pd.DataFrame({name: each.mean(axis=0) for name, each in found.items()}, index=["`added`", peer]).T
        table.loc["All"] = table.mean()
        return table.assign(Ratio=table.iloc[:, 0] / table[peer]).map("{:.0%}".format).to_markdown()

    yield f"A new marker is found, in {len(seeds)} tables each. The peer knows the true model, and uses Bonferroni:"
    yield compared({name: each_seed(seeds, finds_marker, kind) for name, kind in KINDS.items()}, "statsmodels")
    yield "Weak signals for a numeric outcome are found, in 300 rows × 30 columns:"
    yield compared({link: each_seed(seeds, finds_numeric_link, link) for link in WEAK_LINKS}, "Spearman")
    yield "A new marker of a numeric outcome is found beyond known columns. The peer knows the true model and scale:"
    yield compared({errors: each_seed(seeds, finds_marker_of_a_number, errors) for errors in ERRORS}, "statsmodels")


def site_marks(by_date: bool, seed: int) -> list[bool]:
    table = site_table(stream(seed, "sites"), by_date)
    found = []
    for shown in (table.iloc[:, 1:], table):
        marks = marked(cf.Study(shown, "outcome", patient=False, seed=seed))
        found += [marks.filter(like="lab").any(), marks["marker"]]
    return found


def sites(seeds: range) -> Iterator[str]:
    shares = {name: each_seed(seeds, site_marks, name == "Date").mean(axis=0) for name in ("Site", "Date")}
    headings = [f"{what}, {how}" for how in ("column removed", "by default") for what in ("Such a lab", "Real marker")]
    yield f"Marked by the default measure, in {len(seeds)} tables where three labs only follow the site or the date:"
    yield pd.DataFrame(shares, index=headings).T.map("{:.1%}".format).to_markdown()


def odds_ratios(seeds: range) -> Iterator[str]:
    """The peer's splines are written out here from Harrell's formula."""

    def spline(values: pd.Series, quantiles: list[float]) -> np.ndarray:
        x = norm.ppf((rankdata(values) - 0.5) / len(values))
        knots = np.quantile(x, quantiles)
        cubes = np.maximum(x[:, None] - knots, 0) ** 3
        ends = (cubes[:, [-2]] * (knots[-1] - knots[:-2]) - cubes[:, [-1]] * (knots[-2] - knots[:-2])) / np.ptp(
            knots[-2:]
        )
        return np.column_stack([x, cubes[:, :-2] - ends])

    worst = 0.0
    for seed in seeds[:20]:
        table = confounded_table(KINDS["A step"]._replace(rows=800), stream(seed, "odds"), effect=0.5).table
        study, age = (
            cf.Study(table, "outcome", known=["age"], case=1),
            spline(table.age, [0.05, 0.275, 0.5, 0.725, 0.95]),
        )
        quartiles = table.marker.to_numpy().argsort()[[200, 599]]
        marker = spline(table.marker, [0.1, 0.5, 0.9])
        for name, own, step in (("flag", table.flag, [1]), ("marker", marker, np.diff(marker[quartiles], axis=0)[0])):
            fit = sm.Logit(table.outcome, sm.add_constant(np.column_stack([age, own]))).fit(disp=0)
            test = fit.t_test(np.append(np.zeros(5), step))
            ours = cf.adjusted_effect(study, name).contrasts[["estimate", "low", "high"]].to_numpy()[0]
            worst = max(worst, np.abs(ours / np.exp([*test.effect, *test.conf_int()[0]]) - 1).max())
    yield f"Odds ratios and their limits differ from statsmodels' by at most {worst:.3%}."

    worst = 0.0
    for seed, (size, cases) in zip(seeds, [(2, 1), (4, 1), (5, 2), (8, 4)] * 2, strict=False):
        table = matched_table(stream(seed, "matched"), size, cases)[["risk", "marker", "pair_id", "outcome"]]
        ours = cf.adjusted_effect(cf.Study(table, "outcome", case=True), "marker").contrasts
        marker = spline(table.marker, [0.1, 0.5, 0.9])
        low, high = marker[table.marker.to_numpy().argsort()[[len(table) // 4, -1 - len(table) // 4]]]
        fit = ConditionalLogit(table.outcome.astype(int), marker, groups=table.pair_id).fit(method="newton")
        error = np.sqrt((high - low) @ fit.cov_params().to_numpy() @ (high - low))
        theirs = np.exp(fit.params.to_numpy() @ (high - low) + norm.ppf([0.5, 0.025, 0.975]) * error)
        worst = max(worst, np.abs(ours[["estimate", "low", "high"]].to_numpy()[0] / theirs - 1).max())
    yield f"In matched sets of 1:1 to 4:4 they differ from its ConditionalLogit's by at most {worst:.3%}."


def speed(_: range) -> Iterator[str]:
    table = labs_table(2_000, 1_005)
    known, y = list(table.columns[:5]), table["class"].to_numpy()
    inputs, columns = sm.add_constant(table[known].to_numpy()), table.iloc[:, 5:-1].to_numpy().T

    def peer() -> None:
        for column in columns:
            sm.Logit(y, np.column_stack([inputs, column])).fit(disp=0)

    # The peer leaves OpenBLAS's threads spinning for about 0.1 s.
    ours, theirs = medians(lambda: cf.Study(table, "class", known=known).rank(), peer, seconds=6, settle=0.3)
    yield (
        f"On 2,000 × 1,000 with 5 known columns, the study and its ranking with R_max take {duration(ours)}. One "
        f"statsmodels fit for each column takes {duration(theirs)}, which is {theirs / ours:.1f} times as long."
    )


def main() -> None:
    parts = {part.__name__: part for part in (false_marks, power, sites, odds_ratios, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="*", choices=parts, help="by default, all")
    parser.add_argument("--tables", type=int, default=300, help="for each cell")
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    for name in options.part or parts:
        print(
            *parts[name](range(options.first_seed, options.first_seed + options.tables)),
            sep="\n\n",
            end="\n\n",
            flush=True,
        )


if __name__ == "__main__":
    main()
