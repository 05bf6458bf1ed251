"""Paper 1's Tables 1–4 beside our own figures, and the tables that it describes without printing."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from costfs_core.classroom.paper_runs import COST_FREE, PAPER_MEASURES, SEEDS, Run, Runs
from costfs_core.classroom.sample import Standing, identified_class
from costfs_core.costs.model import cost_model
from costfs_core.examples.problems import OUTCOME, PROBLEMS, make_problem
from costfs_core.measures.registry import MEASURES

SPREADS, SLACK = 3, 0.002  # a published cell agrees within this many sd of our mean, plus its rounding
RULE = f"{SPREADS} sd + {SLACK}"
FIVE_CLASS = ("C5u", "C5i")
XOR = tuple(name for name, problem in PROBLEMS.items() if problem.xor)
PUBLISHED_EXPECTED_SHARES = {  # Table 1's last column, which the XOR problems share
    "C2u": (0.05, 0.95),
    "C2i": (0.31, 0.69),
    "C3u": (0.06, 0.18, 0.76),
    "C3i": (0.33, 0.30, 0.37),
    "C5u": (0.01, 0.01, 0.03, 0.06, 0.89),
    "C5i": (0.16, 0.17, 0.22, 0.12, 0.33),
}


@cache
def published() -> pd.DataFrame:
    """The cells of Tables 2–4 in Robnik-Šikonja's paper: table, problem, measure, attribute, published."""
    with files(__package__).joinpath("published_cost_tables.csv").open("rb") as file:
        return pd.read_csv(file)


def problems_table() -> pd.DataFrame:
    """Table 1, counted from drawn samples."""
    rows = []
    for name, problem in PROBLEMS.items():
        table, costs = make_problem(name)
        shares = table.pop(OUTCOME).value_counts(normalize=True)[problem.classes].to_numpy()
        informative = sum(identified_class(attribute) is not None for attribute in table.columns)
        rows.append(
            {
                "Problem": name,
                "Class shares p": _spaced(shares, 2),
                "Informative": informative,
                "Random": table.shape[1] - informative,
                "p′, published": _spaced(PUBLISHED_EXPECTED_SHARES[name.replace("x", "")], 2),
                "p′, ours": _spaced(cost_model(costs, problem.classes, shares).expected_shares, 3),
            }
        )
    return pd.DataFrame(rows)


def compared(runs: Runs) -> pd.DataFrame:
    """The published cells of the problems in `runs`, with our mean and sd over seeds, and whether they agree."""
    cells = published()[published().problem.isin(list(runs))]
    ours = np.array([_over_seeds(runs[cell.problem], cell.measure, cell.attribute) for cell in cells.itertuples()])
    cells = cells.assign(mean=ours.mean(axis=1), sd=ours.std(axis=1, ddof=1))
    return cells.assign(agrees=(cells.published - cells["mean"]).abs() <= SPREADS * cells.sd + SLACK)


def agreeing_by_block(runs: Runs) -> list[int]:
    """How many cells agree over the first 20 seeds, over the next 20, and so on. That count is partly luck."""
    seeds = min(map(len, runs.values()))
    blocks = (
        {name: each[start : start + SEEDS] for name, each in runs.items()}
        for start in range(0, seeds - SEEDS + 1, SEEDS)
    )
    return [int(compared(block).agrees.sum()) for block in blocks]


def agreement(cells: pd.DataFrame) -> str:
    return f"{cells.agrees.sum()} of {len(cells)} published cells lie within {RULE} of our mean."


def side_by_side(cells: pd.DataFrame) -> pd.DataFrame:
    """One problem's cells of one table, laid out as printed. A cell reads “published (our mean ± sd)”."""
    rows: dict[str, dict[str, str]] = {}
    for cell in cells.itertuples():
        row = rows.setdefault(cell.measure, {"Measure": MEASURES[cell.measure].paper_label})
        row[cell.attribute] = f"{cell.published:.3f} ({_spread(cell.mean, cell.sd)}){'' if cell.agrees else ' ✗'}"
    return pd.DataFrame(rows.values())


def misses(cells: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Table": cell.table,
            "Problem": cell.problem,
            "Measure": MEASURES[cell.measure].paper_label,
            "Attribute": cell.attribute,
            "Published": f"{cell.published:.3f}",
            "Ours": _spread(cell.mean, cell.sd),
        }
        for cell in cells[~cells.agrees].itertuples()
    )


def five_class_table(runs: Runs, problem: str) -> pd.DataFrame:
    """Mean ± sd in the layout of Table 4. As in the paper, costs are applied under imbalance only."""
    attributes = [*(f"A-{label}-90" for label in PROBLEMS[problem].classes), "A-70_min", "R_max"]
    rows = []
    for measure in PAPER_MEASURES if PROBLEMS[problem].imbalanced else COST_FREE:
        ours = {attribute: _over_seeds(runs[problem], measure, attribute) for attribute in attributes}
        spreads = {attribute: _spread(each.mean(), each.std(ddof=1)) for attribute, each in ours.items()}
        rows.append({"Measure": MEASURES[measure].paper_label, **spreads})
    return pd.DataFrame(rows)


def xor_table(runs: Runs) -> pd.DataFrame:
    """The share of XOR attributes above R_max over all seeds. A cell reads “of the 90% ones / of the 70% ones”."""
    return pd.DataFrame(
        {"Measure": MEASURES[measure].paper_label}
        | {
            problem: " / ".join(f"{_share_found(runs[problem], measure, strength):.0%}" for strength in (90, 70))
            for problem in XOR
        }
        for measure in PAPER_MEASURES
    )


def _share_found(runs: Sequence[Run], measure: str, strength: int) -> float:
    attributes = runs[0][measure].of_strength(strength)
    return sum(len(run[measure].found(attributes)) for run in runs) / (len(runs) * len(attributes))


def _over_seeds(runs: Sequence[Run], measure: str, attribute: str) -> np.ndarray:
    return np.array([_cell(run[measure], attribute) for run in runs])


def _cell(standing: Standing, attribute: str) -> float:
    if attribute == "R_max":
        return standing.r_max
    return standing.lowest(standing.of_strength(70) if attribute == "A-70_min" else [attribute])


def _spread(mean: float, sd: float) -> str:
    return f"{mean:z.3f} ± {sd:.3f}"


def _spaced(shares: Iterable[float], digits: int) -> str:
    return " ".join(f"{share:.{digits}f}" for share in shares)
