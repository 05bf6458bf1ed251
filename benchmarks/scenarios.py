"""Tables with a known truth: which columns are unrelated to the outcome, and which should be found."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

import costfs_core as cf

Columns = dict[str, np.ndarray]
COSTS = pd.DataFrame([[0, 1], [5, 0]])


@dataclass(frozen=True)
class Draw:
    table: pd.DataFrame  # the outcome is "class"
    noise: list[str]
    signal: list[str] = field(default_factory=list)
    costs: pd.DataFrame | None = None
    patient: str | bool = False


Scenario = Callable[[Generator], Draw]


def _draw(y: np.ndarray, noise: Columns, signal: Columns | None = None) -> Draw:
    signal = signal or {}
    return Draw(
        pd.DataFrame({**noise, **signal, "class": y}), list(noise), list(signal), COSTS if y.max() == 1 else None
    )


def _outcome(random: Generator, rows: int, cases: float) -> np.ndarray:
    return random.permutation(np.arange(rows) < round(rows * cases)).astype(int)


def _blanked(random: Generator, values: np.ndarray, known: np.ndarray | float) -> np.ndarray:
    return np.where(random.random(len(values)) < known, values, np.nan)


def _mixed_noise(random: Generator, rows: int) -> Columns:
    """A dozen columns of the kinds that clinical tables hold."""
    shared = random.normal(size=rows)
    return {
        **{f"numeric {index}": random.normal(size=rows) for index in range(2)},
        "skewed": random.lognormal(0, 1.2, rows),
        **{f"yes/no {share}": (random.random(rows) < share).astype(int) for share in (0.5, 0.25, 0.04, 0.015)},
        "category": random.choice(list("abcdefgh"), rows),
        **{f"correlated {index}": shared + 0.6 * random.normal(size=rows) for index in range(3)},
        "mostly blank": _blanked(random, random.normal(size=rows), 0.4),
    }


def _labs(random: Generator, y: np.ndarray, shift: float, count: int = 4) -> Columns:
    return {f"lab {index}": random.normal(size=len(y)) + shift * y for index in range(count if shift else 0)}


def _flags(random: Generator, y: np.ndarray) -> Columns:
    return {f"flag {index}": np.where(random.random(len(y)) < 0.8, y, 1 - y) for index in range(8)}


def mixed(random: Generator, cases: float, shift: float = 0, rows: int = 400) -> Draw:
    y = _outcome(random, rows, cases)
    return _draw(y, _mixed_noise(random, rows), _labs(random, y, shift))


def beside_flags(
    random: Generator, noise: Callable[[Generator, int], list[np.ndarray]], rows: int = 600, cases: float = 0.5
) -> Draw:
    y = _outcome(random, rows, cases)
    return _draw(y, {f"noise {index}": each for index, each in enumerate(noise(random, rows))}, _flags(random, y))


def _correlated(random: Generator, rows: int, own: float = 0.2, count: int = 5) -> list[np.ndarray]:
    return list(random.normal(size=rows) + own * random.normal(size=(count, rows)))


def _curved(random: Generator, rows: int) -> list[np.ndarray]:
    x, angle = random.normal(size=rows), random.uniform(0, 2 * np.pi, rows)
    return [x, x**2, np.abs(x) > 1, np.sin(angle), np.cos(angle), np.cos(2 * angle)]


def _parity(random: Generator, rows: int) -> list[np.ndarray]:
    """Independent in pairs, yet any two decide the third."""
    first, second = random.integers(0, 2, (2, rows))
    return [first, second, first ^ second]


def _ordered_when_high(random: Generator, rows: int) -> list[np.ndarray]:
    screen = random.normal(size=rows)
    return [screen, *(_blanked(random, random.normal(size=rows), screen > 0) for _ in range(4))]


def _coded_twice(random: Generator, rows: int) -> list[np.ndarray]:
    code = random.integers(0, 30, rows)
    names = [np.char.add("c", (code // size).astype(str)) for size in (1, 3)]
    return [*names, random.normal(size=30)[code], *(code % 4 == value for value in range(4))]


def _rare_twins(random: Generator, rows: int) -> list[np.ndarray]:
    return [flag ^ (random.random(rows) < 0.004) for flag in random.random((4, rows)) < 0.03 for _ in range(3)]


def unevenly_known(random: Generator, in_cases: float, in_controls: float) -> Draw:
    y = _outcome(random, 400, 0.15)
    known = np.where(y, in_cases, in_controls)
    uneven = {"uneven": _blanked(random, random.normal(size=len(y)), known)}
    return _draw(y, _mixed_noise(random, len(y)) | uneven)


def panel_skipped_in_cases(random: Generator) -> Draw:
    y = _outcome(random, 400, 0.3)
    skipped = _blanked(random, np.zeros(len(y)), np.where(y, 0.3, 0.9))
    panel = {f"panel {index}": each + skipped for index, each in enumerate(_correlated(random, len(y), own=1))}
    return _draw(y, _mixed_noise(random, len(y)) | panel, _labs(random, y, 1.0))


def five_classes(random: Generator) -> Draw:
    y = random.permutation(np.repeat(np.arange(5), [160, 80, 35, 20, 5]))
    return _draw(y, _mixed_noise(random, len(y)), _labs(random, y, 0.8))


def wide_factors(random: Generator, count: int) -> Draw:
    y = _outcome(random, 100, 0.25)
    noise = random.normal(size=(count, 6)) @ random.normal(0, 0.25, (6, len(y))) + random.normal(size=(count, len(y)))
    return _draw(y, {f"noise {index}": each for index, each in enumerate(noise)}, _labs(random, y, 2.0, count // 10))


def paper_problem(random: Generator, name: str) -> Draw:
    table, costs = cf.make_problem(name, seed=int(random.integers(2**32)))
    noise, signal = table.filter(regex="^R-"), table.filter(regex="^[AX].*-90$")
    return Draw(table, list(noise), list(signal), costs)


def three_visits(random: Generator) -> Draw:
    patients = mixed(random, 0.15, rows=200)
    visits = patients.table.loc[patients.table.index.repeat(3)].reset_index(names="patient")
    drifting = visits.select_dtypes(float).columns
    visits[drifting] += 0.2 * random.normal(size=(len(visits), len(drifting)))
    return Draw(visits, patients.noise, costs=COSTS, patient="patient")


def _with_labs(random: Generator, y: np.ndarray, first: np.ndarray, second: np.ndarray, count: int) -> Draw:
    noise = {f"noise {index}": each for index, each in enumerate(random.normal(size=(count, len(y))))}
    return _draw(y.astype(int), noise, {"first": first, "second": second})


def noisy_xor(random: Generator, noise: int) -> Draw:
    y, coin = _outcome(random, 400, 0.15), random.integers(0, 2, 400)
    flags = {f"noise {index}": each for index, each in enumerate(random.integers(0, 2, (noise, 400)))}
    return _draw(y, flags, {"first": coin, "second": coin ^ y ^ (random.random(400) < 0.2)})


def product_of_labs(random: Generator, noise: int) -> Draw:
    first, second = random.normal(size=(2, 400))
    return _with_labs(random, random.logistic(size=400) < 1.6 * first * second - 2, first, second, noise)


def difference_of_labs(random: Generator, noise: int) -> Draw:
    """Correlated at 0.9. Their difference is 1.2 of its standard deviations higher in cases."""
    y = _outcome(random, 400, 0.15)
    shared, gap = np.sqrt(0.95) * random.normal(size=400), np.sqrt(0.05) * (random.normal(size=400) + 1.2 * y)
    return _with_labs(random, y, shared + gap, shared - gap, noise)


def reversed_by_sex(random: Generator, noise: int) -> Draw:
    y, male = _outcome(random, 400, 0.15), random.integers(0, 2, 400)
    return _with_labs(random, y, male, random.normal(size=400) + 0.8 * y * (2 * male - 1), noise)


PAIRS: dict[str, Scenario] = {
    "XOR right in 80%, 200 noise columns": partial(noisy_xor, noise=200),
    "product of two labs, 20 noise columns": partial(product_of_labs, noise=20),
    "product of two labs, 200 noise columns": partial(product_of_labs, noise=200),
    "difference of two labs, 20 noise columns": partial(difference_of_labs, noise=20),
    "lab up in men and down in women, 20 noise columns": partial(reversed_by_sex, noise=20),
}


def sparse_cells(random: Generator, sizes: Sequence[int], blank: float = 0) -> Draw:
    """Labs, rare flags with near twins, and categories of up to 40 values, against classes of these sizes."""
    y = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    labs = [*random.normal(size=(20, len(y))), *_correlated(random, len(y), own=0.05), *_rare_twins(random, len(y))]
    noise = {f"lab {index}": _blanked(random, each, 1 - blank) for index, each in enumerate(labs)}
    for index, count in enumerate((3, 4, 6, 8, 12, 12, 20, 40)):
        noise[f"category {index}"] = np.char.add("c", random.integers(0, count, len(y)).astype(str))
    return _draw(y, noise)


SPARSE: dict[str, Scenario] = {
    "many categories, 24 rows": partial(sparse_cells, sizes=[12, 12]),
    "many categories, 400 rows": partial(sparse_cells, sizes=[200, 200]),
    "many categories, 1% cases": partial(sparse_cells, sizes=[990, 10]),
    "many categories, half the labs blank": partial(sparse_cells, sizes=[160, 40], blank=0.5),
    "20 classes of 15": partial(sparse_cells, sizes=[15] * 20),
    "20 uneven classes, with blanks": partial(sparse_cells, sizes=[300, 100, 50, *range(3, 20)], blank=0.2),
}


def shuffled_real(random: Generator, file: Path, partly: bool = False) -> Draw:
    """With `partly`, every other column keeps its signal, and the rest are shuffled as one block."""
    table = _read(file)
    noise = list(table.columns[: -1 : 1 + partly])
    moved = table[noise].iloc[random.permutation(len(table))].reset_index(drop=True)
    table = pd.concat([moved, table.drop(columns=noise)], axis=1).rename(columns={table.columns[-1]: "class"})
    return Draw(table, noise)


@cache
def _read(file: Path) -> pd.DataFrame:
    return cf.read_table(file)


def scenarios(data: Path | None = None) -> dict[str, Scenario]:
    """By name. The real tables need `data`, the folder that holds tables/."""
    return main_scenarios(data) | _further_scenarios(data)


def main_scenarios(data: Path | None) -> dict[str, Scenario]:
    """Those on which every measure is tried."""
    return {
        **{
            f"{name}, {cases:.0%} cases": partial(mixed, cases=cases, shift=shift)
            for name, shift in [("noise only", 0), ("weak signal", 0.6), ("strong signal", 2)]
            for cases in (0.5, 0.15, 0.03)
        },
        "tight noise, 600 rows": partial(beside_flags, noise=_correlated),
        "tight noise, 2,000 rows": partial(beside_flags, noise=_correlated, rows=2000),
        "known in 20% of cases": partial(unevenly_known, in_cases=0.2, in_controls=0.9),
        "known in 20% of controls": partial(unevenly_known, in_cases=0.9, in_controls=0.2),
        **{name: partial(paper_problem, name=name) for name in ("C2u", "C2i", "C3i", "C2xi", "C2xu")},
        "three visits a patient": three_visits,
        **_real(data, ["heart_cleveland.csv", "leukemia_golub.csv.gz"]),
    }


def _further_scenarios(data: Path | None) -> dict[str, Scenario]:
    """Attempts to break the default measures."""
    faint = partial(_correlated, own=3, count=30)
    return {
        "faintly correlated noise": partial(beside_flags, noise=faint),
        "faintly correlated noise, 15% cases": partial(beside_flags, noise=faint, cases=0.15),
        "curved noise": partial(beside_flags, noise=_curved),
        "parity among noise": partial(beside_flags, noise=_parity),
        "tests ordered when another is high": partial(beside_flags, noise=_ordered_when_high),
        "one code, spelled several ways": partial(beside_flags, noise=_coded_twice, cases=0.2),
        "rare twin flags, 4% cases": partial(beside_flags, noise=_rare_twins, cases=0.04),
        "panel skipped in cases": panel_skipped_in_cases,
        "five classes": five_classes,
        "30 rows": partial(mixed, cases=0.3, shift=2, rows=30),
        "300 noise genes": partial(wide_factors, count=300),
        "1,200 noise genes": partial(wide_factors, count=1200),
        **SPARSE,
        **PAIRS,
        **_real(data, ["cervical_cancer.csv", "sonar.csv"]),
        **_real(data, ["heart_statlog.csv", "ionosphere.csv", "sonar.csv"], partly=True),
    }


def _real(data: Path | None, files: list[str], partly: bool = False) -> dict[str, Scenario]:
    how = "half shuffled" if partly else "shuffled"
    return {
        f"{file.split('.')[0]}, {how}": partial(shuffled_real, file=data / "tables" / file, partly=partly)
        for file in files
        if data
    }
