"""The rerun of paper 1 in sections, worded once for the app and the command."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from statistics import median

import pandas as pd

from costfs_core._base.messages import Progress
from costfs_core.classroom import paper_tables as tables
from costfs_core.classroom.paper_claims import VERDICTS, claims_table
from costfs_core.classroom.paper_runs import SEEDS, run_problems
from costfs_core.examples.problems import PAPER_ROWS, PROBLEMS

SOURCE = "Published figures: Marko Robnik-Šikonja, Experiments with Cost-Sensitive Feature Evaluation, Tables 1–4."
_SAMPLES = f"samples of {PAPER_ROWS:,} rows"
_COLUMNS = "R_max is the best of the five random attributes, and A-70_min the worst of the 70% attributes."


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    tables: dict[str, pd.DataFrame]  # by heading, which may be empty


def _problems(seeds: int, progress: Progress | None) -> Section:
    text = f"Each has {PAPER_ROWS:,} rows. p′ is each class's share of the expected cost, under the paper's costs."
    return Section("Table 1: the twelve problems", text, {"": tables.problems_table()})


def _printed(number: int, subject: str, seeds: int, progress: Progress | None) -> Section:
    printed = tables.published()
    cells = tables.compared(run_problems(printed.problem[printed.table == number].unique(), seeds, progress))
    cells = cells[cells.table == number]
    text = (
        f"Each cell is the published score, which comes from one sample, then our mean ± sd over {seeds} {_SAMPLES}. "
        f"{tables.agreement(cells)}{'' if cells.agrees.all() else ' ✗ marks the rest.'} {_COLUMNS}"
    )
    by_problem = {str(problem): tables.side_by_side(each) for problem, each in cells.groupby("problem", sort=False)}
    return Section(f"Table {number}: {subject}", text, by_problem)


def _misses(seeds: int, progress: Progress | None) -> Section:
    runs = run_problems(tables.published().problem.unique(), seeds, progress)
    cells = tables.compared(runs)
    text = (
        f"Over {seeds} {_SAMPLES}, {tables.agreement(cells)} The rest are below. The paper scored one sample of each "
        "problem, so an attribute that was lucky in it stands out under every measure at once."
    )
    if len(blocks := tables.agreeing_by_block(runs)) > 1:
        text += (
            f" Taken {SEEDS} at a time, the samples give {', '.join(map(str, blocks))}: a median of {median(blocks):g}."
        )
    return Section("Where Tables 2–4 differ", text, {"": tables.misses(cells)})


def _five_classes(seeds: int, progress: Progress | None) -> Section:
    runs = run_problems(tables.FIVE_CLASS, seeds, progress)
    text = f"The paper describes these without printing them. Mean ± sd over {seeds} {_SAMPLES}. {_COLUMNS}"
    return Section("Five classes", text, {problem: tables.five_class_table(runs, problem) for problem in runs})


def _xor(seeds: int, progress: Progress | None) -> Section:
    text = (
        "The paper describes these without printing them. Each cell is the share of the 90% pairs' columns, then of "
        f"the 70% pairs', that beat R_max over {seeds} {_SAMPLES}. A useless column does so roughly one time in six."
    )
    return Section("XOR pairs", text, {"": tables.xor_table(run_problems(tables.XOR, seeds, progress))})


def _conclusions(seeds: int, progress: Progress | None) -> Section:
    text = f"Each finding is tested on {seeds} {_SAMPLES}. To find an attribute is to score it above R_max. {VERDICTS}"
    return Section(
        "Which conclusions hold across seeds", text, {"": claims_table(run_problems(PROBLEMS, seeds, progress))}
    )


SECTIONS: dict[str, Callable[[int, Progress | None], Section]] = {
    "Table 1": _problems,
    "Table 2": partial(_printed, 2, "two classes, without costs"),
    "Table 3": partial(_printed, 3, "three classes, without costs"),
    "Table 4": partial(_printed, 4, "with costs"),
    "Misses": _misses,
    "Five classes": _five_classes,
    "XOR": _xor,
    "Conclusions": _conclusions,
}
