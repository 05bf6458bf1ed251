"""Tables whose outcome depends on a few known columns alone, with proxies of them, and perhaps one new marker."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

NOISE_COLUMNS = 10


class Cause(NamedTuple):
    known: dict[str, np.ndarray]
    terms: list[np.ndarray]  # the true model: the log odds rise with the sum of these


class Kind(NamedTuple):
    cause: Callable[[np.random.Generator, int], Cause]
    rows: int = 400
    intercept: float = -1.4
    noise_columns: int = NOISE_COLUMNS
    correlations: tuple[float, ...] = (0.7, 0.9, 0.98)  # of the proxies


def standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


def _line(random: np.random.Generator, rows: int) -> Cause:
    age, sex = random.uniform(30, 90, rows), random.random(rows) < 0.5
    return Cause({"age": age.round(), "sex": sex}, [standard(age.round()), 0.4 * standard(sex)])


def _skewed(random: np.random.Generator, rows: int) -> Cause:
    lab = random.lognormal(0, 0.7, rows)
    return Cause({"creatinine": lab}, [standard(lab)])


def _u_shape(random: np.random.Generator, rows: int) -> Cause:
    sodium = random.normal(140, 4, rows)
    return Cause({"sodium": sodium}, [standard((sodium - 140) ** 2)])


def _step(random: np.random.Generator, rows: int) -> Cause:
    age = random.normal(60, 12, rows)
    return Cause({"age": age}, [standard(np.tanh((age - 65) / 6))])


def _age_by_sex(random: np.random.Generator, rows: int) -> Cause:
    age, sex = random.uniform(30, 90, rows), random.random(rows) < 0.5
    return Cause({"age": age, "sex": sex}, [standard(standard(age) * standard(sex)), 0.3 * standard(age)])


def _product(random: np.random.Generator, rows: int) -> Cause:
    a, b = random.normal(size=(2, rows))
    return Cause({"a": a, "b": b}, [standard(a * b), 0.4 * a])


def _u_by_sex(random: np.random.Generator, rows: int) -> Cause:
    weight, sex = random.normal(75, 12, rows), random.random(rows) < 0.5
    return Cause({"weight": weight, "sex": sex}, [standard(standard((weight - 75) ** 2) * sex), 0.3 * standard(sex)])


def _sites(random: np.random.Generator, rows: int) -> Cause:
    site, age = random.integers(8, size=rows), random.normal(60, 12, rows)
    known = {"site": np.array(list("ABCDEFGH"))[site], "age": age}
    return Cause(known, [0.8 * standard(random.normal(size=8)[site]), 0.5 * standard(age)])


def _body_mass(random: np.random.Generator, rows: int) -> Cause:
    height, weight = random.normal(170, 9, rows).round(), random.lognormal(4.3, 0.2, rows).round(1)
    return Cause({"height": height, "weight": weight}, [standard(weight / height**2), 0.2 * standard(height)])


def _formula(random: np.random.Generator, rows: int) -> Cause:
    age, sex, creatinine = random.uniform(30, 90, rows), random.random(rows) < 0.5, random.lognormal(0, 0.3, rows)
    pressure, smoker = random.normal(130, 15, rows) + 0.4 * age, random.random(rows) < 0.25
    clearance = (140 - age) / creatinine * np.where(sex, 1, 0.85)
    known = {"age": age, "sex": sex, "creatinine": creatinine, "pressure": pressure, "smoker": smoker}
    return Cause(known, [-0.9 * standard(clearance), 0.4 * standard(pressure), 0.3 * standard(smoker)])


KINDS = {
    "Straight lines": Kind(_line),
    "A skewed lab": Kind(_skewed),
    "A U-shape": Kind(_u_shape),
    "A step": Kind(_step),
    "Age × sex": Kind(_age_by_sex),
    "A product of two labs": Kind(_product),
    "Eight sites": Kind(_sites),
    "A formula, five known": Kind(_formula, 700),
    "About fifteen cases": Kind(_line, 250, -3.2),
    "100 rows × 300 columns": Kind(_line, 100, -0.6, 300),
    "4,000 rows": Kind(_formula, 4_000),
    "A U-shape in one sex": Kind(_u_by_sex, 700),
    "Exact formulas as proxies": Kind(_body_mass, correlations=(0.9, 0.999, 1)),
}


# What a numeric outcome has beside its risk, whose standard deviation is about 1.
ERRORS: dict[str, Callable[[np.random.Generator, np.ndarray], np.ndarray]] = {
    "numeric": lambda random, risk: random.logistic(size=len(risk)),
    "tight": lambda random, risk: random.normal(0, 0.2, len(risk)),
    "very tight": lambda random, risk: random.normal(0, 0.02, len(risk)),
    "skewed, uneven": lambda random, risk: (random.exponential(size=len(risk)) - 1) * np.exp(np.tanh(risk)) / 2,
}


class Drawn(NamedTuple):
    table: pd.DataFrame  # with the column "outcome"
    cause: Cause


def confounded_table(kind: Kind, random: np.random.Generator, classes: int | str = 2, effect: float = 0) -> Drawn:
    """`classes` may name numeric `ERRORS`. With an `effect`, "marker" has such log odds for each sd of its own."""
    rows = kind.rows
    cause = kind.cause(random, rows)
    risk = np.sum(cause.terms, axis=0)
    columns: dict[str, np.ndarray] = {}
    for source, values in {"first term": cause.terms[0], "risk": risk}.items():
        for r in kind.correlations:
            columns[f"{source}, r = {r}"] = r * standard(values) + np.sqrt(1 - r**2) * random.normal(size=rows)
    columns["flag"] = standard(risk) + random.normal(size=rows) > 2
    columns["grade"] = np.array(list("abcd"))[np.digitize(standard(risk) + random.normal(size=rows), [-1, 0, 1])]
    columns |= {f"noise {number}": random.normal(size=rows) for number in range(kind.noise_columns)}
    own = random.normal(size=rows)
    if effect:
        columns["marker"] = own + standard(risk)
    log_odds = kind.intercept + risk + effect * own
    if isinstance(classes, str):
        outcome = np.exp((log_odds + ERRORS[classes](random, risk)) / 3)
    else:
        risks = softmax(np.linspace(0, 1, classes)[:, None] * log_odds, axis=0)
        outcome = (random.random(rows) > risks.cumsum(axis=0)).sum(axis=0)
    return Drawn(pd.DataFrame(cause.known | columns | {"outcome": outcome}), cause)


def with_blanks(drawn: Drawn, random: np.random.Generator) -> pd.DataFrame:
    """A tenth of the first known column and of most others. Two columns are mostly measured in cases only."""
    table = drawn.table
    blank = pd.DataFrame(random.random(table.shape) < 0.1, columns=table.columns)
    blank[["outcome", *list(drawn.cause.known)[1:]]] = False
    for name in ("risk, r = 0.9", "noise 0"):
        blank[name] = random.random(len(table)) < np.where(table.outcome > 0, 0.1, 0.7)
    return table.mask(blank)


def with_visits(table: pd.DataFrame, known: list[str], random: np.random.Generator) -> pd.DataFrame:
    """One to four rows a patient, in which the measurements vary a little."""
    visits = table.loc[table.index.repeat(random.integers(1, 5, len(table)))].reset_index(names="patient_id")
    measured = visits.select_dtypes(float).columns.difference([*known, "outcome"])
    visits[measured] += 0.2 * random.normal(size=(len(visits), len(measured)))
    return visits


def site_table(random: np.random.Generator, by_date: bool, rows: int = 600) -> pd.DataFrame:
    """Risk and three labs follow the site or the date. "marker" does too, but also has a worth of its own."""
    if by_date:
        day = random.integers(1_500, size=rows)
        place, shift = {"enrolled": pd.Timestamp("2018-01-01") + pd.to_timedelta(day, "D")}, standard(day)
    else:
        site = random.integers(5, size=rows)
        place, shift = {"site": np.array(list("ABCDE"))[site]}, standard(site)
    own = random.normal(size=rows)
    labs = {f"lab {size}": size * shift + random.normal(size=rows) for size in (0.5, 1, 2)}
    noise = {f"noise {number}": random.normal(size=rows) for number in range(NOISE_COLUMNS)}
    outcome = -1.2 + 0.7 * shift + 0.6 * own + random.logistic(size=rows) > 0
    return pd.DataFrame(place | labs | noise | {"marker": own + 0.5 * shift, "outcome": outcome})


def matched_table(random: np.random.Generator, size: int, cases: int = 1) -> pd.DataFrame:
    """Each set shares much of every lab. "proxy" only repeats "risk", and has blanks."""
    sets = np.arange(150).repeat(size)
    own = pd.DataFrame(random.normal(size=(len(sets), 4)), columns=["risk", "marker", "noise", "other"])
    score = own.risk + own.marker + random.gumbel(size=len(sets))
    table = own + 3 * random.normal(size=(150, 4))[sets]
    proxy = (table.risk + random.normal(0, 0.5, len(sets))).mask(random.random(len(sets)) < 0.2)
    return table.assign(proxy=proxy, pair_id=sets, outcome=score.groupby(sets).rank() > size - cases)
