"""Tables as clinicians have them, with copies, visits and columns filled in afterwards. Nothing is declared about them.

Each has ten labs that are unrelated to the outcome, and one, “real”, that is related.
"""

from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.scenarios import COSTS, Draw, Scenario


def _labs(random: Generator, rows: int) -> pd.DataFrame:
    return pd.DataFrame(random.normal(size=(rows, 11)), columns=[*(f"lab {index}" for index in range(10)), "real"])


def _draw(table: pd.DataFrame, y: np.ndarray, shift: float) -> Draw:
    table = table.assign(real=table.real + shift * y).round(2).reset_index(drop=True)
    return Draw(table.assign(**{"class": y.astype(int)}), list(table.columns.drop("real")), ["real"], COSTS, True)


def _followed(random: Generator, who: np.ndarray, steady: float = 0.75, traits: int = 2) -> pd.DataFrame:
    """Labs that keep the share `steady` of their variance from visit to visit, and traits that keep all of it."""
    patients = who.max() + 1
    labs = _labs(random, patients).to_numpy()[who] * steady**0.5 + _labs(random, len(who)) * (1 - steady) ** 0.5
    kinds = {
        "sex": random.choice(["F", "M"], patients),
        "height": random.normal(170, 9, patients).round(),
        "age": random.integers(30, 90, patients),
    }
    return labs.assign(**{name: values[who] for name, values in list(kinds.items())[:traits]})


def _numbers(random: Generator, who: np.ndarray) -> np.ndarray:
    return 100_000 + random.choice(900_000, who.max() + 1, replace=False)[who]


def copied(random: Generator, which: str) -> Draw:
    y = random.random(250) < 0.12
    draw = _draw(_labs(random, len(y)), y, 1)
    more = {"all": np.arange(250), "a third": np.arange(0, 250, 3), "the cases": np.flatnonzero(y).repeat(7)}[which]
    return Draw(draw.table.iloc[np.append(np.arange(250), more)], draw.noise, draw.signal, COSTS, True)


def visits(
    random: Generator, patients: int = 100, of_cases: int = 7, of_others: int = 7, numbered: bool = True, **kind: float
) -> Draw:
    """The outcome is the patient's. Each has from 1 to so many visits."""
    y = random.random(patients) < 0.3
    who = np.arange(patients).repeat(random.integers(1, np.where(y, of_cases, of_others) + 1))
    table = _followed(random, who, **kind)  # type: ignore[arg-type]
    return _draw(table.assign(x7=_numbers(random, who)) if numbered else table, y[who], 1)


def event_at_the_last_visit(random: Generator, steady: float) -> Draw:
    who = np.arange(200).repeat(5)
    y = (np.arange(len(who)) % 5 == 4) & (random.random(200) < 0.25)[who]
    return _draw(_followed(random, who, steady).assign(patient_id=who), y, 1)


def event_ends_the_visits(random: Generator) -> Draw:
    """The risk is the same at every visit, so the visit's number is unrelated too."""
    first = random.geometric(0.08, 200)
    who = np.arange(200).repeat(np.minimum(first, 6))
    visit = np.arange(len(who)) - who.searchsorted(who) + 1
    return _draw(_followed(random, who).assign(patient_id=who, visit=visit), visit == first[who], 0.7)


def outcome_of_each_visit(random: Generator, frailty: float, frequent: float = 0, patients: int = 150) -> Draw:
    """Patients differ in risk by `frailty`. With `frequent`, a column goes with their number of visits."""
    counts = random.integers(1, 9, patients)
    who = np.arange(patients).repeat(counts)
    y = random.logistic(size=len(who)) + frailty * random.normal(size=patients)[who] > 1.8
    table = _followed(random, who).assign(patient_id=who)
    return _draw(table.assign(distance=(random.normal(size=patients) - frequent * counts)[who]), y, 0.7)


def matched(random: Generator, controls: int, name: str) -> Draw:
    sets = np.arange(150).repeat(1 + controls)
    y = np.arange(len(sets)) % (1 + controls) == 0
    return _draw(_followed(random, sets, 0.4, traits=3).assign(**{name: sets + 1}), y, 0.4)


def filled_in_afterwards(random: Generator) -> Draw:
    death, last_seen = random.exponential(1500, 400), random.uniform(30, 1200, 400)
    y = death < last_seen
    cause = pd.Series(random.choice(["heart", "cancer", "stroke"], 400)).where(y)
    later = {"status": 1 + y, "cause": cause, "days": np.minimum(death, last_seen).round()}
    return _draw(_labs(random, 400).assign(**later), y, 0.7)


def codes_in_the_ill(random: Generator) -> Draw:
    y = random.random(400) < 0.3
    unknown = random.random((2, 400)) < np.where(y, [[0.3], [0.99]], [[0.02], [0.85]])
    age, vessels = np.where(unknown, [[999], [-9]], [random.integers(30, 90, 400), random.integers(0, 4, 400)])
    return _draw(_labs(random, 400).assign(age=age, vessels=vessels), y, 0.7)


def clinical_scenarios() -> dict[str, Scenario]:
    unnumbered = partial(visits, numbered=False)
    found: dict[str, Scenario] = {
        **{f"{which} copied": partial(copied, which=which) for which in ("all", "a third", "the cases")},
        "a patient number called x7": visits,
        "cases have more visits": partial(visits, of_cases=12, of_others=3),
        "cases have fewer visits": partial(visits, of_cases=2, of_others=9),
        "no number; sex and height": unnumbered,
        "no number; sex, height and age; 400 patients": partial(unnumbered, patients=400, traits=3),
        "no number; cases have more visits": partial(unnumbered, of_cases=12, of_others=3, traits=3),
        "no number; sex and height; 400 patients": partial(unnumbered, patients=400),
        "no number and no traits": partial(unnumbered, traits=0, steady=0.85),
        "event at the last visit": partial(event_at_the_last_visit, steady=0),
        "event at the last visit, steady labs": partial(event_at_the_last_visit, steady=0.75),
        "event ends the visits": event_ends_the_visits,
        "outcome of each visit": partial(outcome_of_each_visit, frailty=1.5),
        "outcome of each visit, a column tied to their number": partial(outcome_of_each_visit, frailty=0, frequent=0.5),
        "the same, and patients differ in risk": partial(outcome_of_each_visit, frailty=1.5, frequent=0.5),
        "the same, 2,000 patients": partial(outcome_of_each_visit, frailty=1, frequent=0.5, patients=2_000),
        "matched pairs": partial(matched, controls=1, name="pair_id"),
        "three matched controls, under x7": partial(matched, controls=3, name="x7"),
        "status, cause and days": filled_in_afterwards,
        "999 and −9 in the ill": codes_in_the_ill,
    }
    return {f"clinic: {name}": scenario for name, scenario in found.items()}
