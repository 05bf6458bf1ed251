"""The tables that ship with the app, each with its story, its credit and settings that make a finished analysis."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from costfs_core._base.places import APP
from costfs_core.costs.presets import graded_matrix, miss_costs, with_matrix
from costfs_core.settings import Charges, Costs, Outcome, Settings

COST_NOTE = "The costs are illustrative, not clinical advice."


@dataclass(frozen=True, kw_only=True)
class Example:
    file: str
    title: str
    story: str
    credit: str
    settings: Settings

    @property
    def path(self) -> Path:
        return APP.parent / "sample_data" / self.file


def _two_classes(column: str, other: str, case: str, miss: float) -> Settings:
    """Missing a case costs as much as `miss` false alarms."""
    costs = miss_costs(other, case, miss)
    outcome = Outcome(column=column, order=(other, case), case=case)
    return Settings(outcome=outcome, costs=costs)


def _graded(column: str, grades: tuple[str, ...]) -> Settings:
    costs = with_matrix(Costs(), grades, graded_matrix(np.arange(len(grades))))
    return Settings(outcome=Outcome(column=column, order=grades), costs=costs)


def _priced(settings: Settings, unit: float, each_at_one: tuple[str, ...], charges: Charges) -> Settings:
    """Beside prices, mistakes are in money too: a cost of 1 becomes `unit`."""
    costs = with_matrix(settings.costs, settings.costs.labels, unit * np.array(settings.costs.cells))
    return replace(settings, costs=costs, prices=(*(((name,), 1.0) for name in each_at_one), *charges))


_PRICE_CREDIT = "Prices from P. Turney (1995), in Canadian dollars of 1992"
_THYROID_HISTORY = (
    *("Age", "Sex", "On thyroxine", "Possibly on thyroxine", "On antithyroid drugs", "Thyroid surgery", "Pregnant"),
    *("Hypothyroidism suspected", "Hyperthyroidism suspected", "Unwell", "Tumour", "On lithium", "Goitre"),
)
_THYROID_TESTS: Charges = (
    (("TSH",), 22.78),
    (("T3",), 11.41),
    (("Total T4", "Free thyroxine index"), 14.51),  # the index is worked out from these two tests
    (("T4 uptake", "Free thyroxine index"), 11.41),
    (("Thyroxine-binding globulin",), 22.78),
)
_TREADMILL = ("Angina on exercise", "ST depression on exercise", "ST slope at peak exercise")
_THALLIUM = ("Thallium scan", "Peak heart rate")
_HEART_FINDINGS = ("Age", "Sex", "Chest pain", "Resting blood pressure", *_TREADMILL, *_THALLIUM)
_HEART_TESTS: Charges = (
    (("Cholesterol",), 5.17),
    (("High fasting glucose",), 3.10),
    (("Resting ECG",), 15.50),
    (("Vessels seen on fluoroscopy",), 100.90),
    (("Cholesterol", "High fasting glucose"), 2.10),  # one blood draw
    (_TREADMILL, 86.30),
    (_THALLIUM, 101.90),
)

EXAMPLES = {
    "hepatitis": Example(
        file="hepatitis.csv",
        title="Hepatitis",
        story="Which signs and blood tests warn that a patient with hepatitis will die?",
        credit="G. Gong and B. Cestnik (1988), UCI Machine Learning Repository.",
        settings=_two_classes("Outcome", "survived", "died", miss=5.0),
    ),
    "screening": Example(
        file="screening.csv",
        title="Rule in or rule out (synthetic)",
        story="Made-up patients. Raise the cost of a miss to 10, and the rule-out test overtakes the rule-in test.",
        credit="Synthetic: no real patients. Only the two tests and the pair of gene variants bear on the diagnosis.",
        settings=_two_classes("Diagnosis", "well", "ill", miss=1.0),
    ),
    "hypothyroid": Example(
        file="hypothyroid.csv",
        title="Hypothyroidism",
        story="One patient in twenty is hypothyroid, and many tests were never done. Which ones find the rare cases?",
        credit="R. Quinlan and the Garvan Institute, Sydney (1987), UCI Machine Learning Repository. "
        f"{_PRICE_CREDIT}; the globulin, which he does not list, is priced as TSH.",
        settings=_priced(
            _two_classes("Diagnosis", "not hypothyroid", "hypothyroid", miss=20.0),
            100.0,
            _THYROID_HISTORY,
            _THYROID_TESTS,
        ),
    ),
    "breast_cancer": Example(
        file="breast_cancer.csv",
        title="Breast cancer",
        story="Which features of the cell nuclei in a needle biopsy tell a malignant lump from a benign one?",
        credit="W. Wolberg, W. N. Street and O. Mangasarian (1995), UCI Machine Learning Repository.",
        settings=_two_classes("Diagnosis", "benign", "malignant", miss=10.0),
    ),
    "cirrhosis": Example(
        file="cirrhosis.csv",
        title="Biliary cirrhosis, with follow-up",
        story="Which findings at entry foretell death within five years, when not everyone was followed that long?",
        credit="E. Dickson, P. Grambsch, T. Fleming, L. Fisher and A. Langworthy (1989), Mayo Clinic; UCI Machine "
        "Learning Repository, CC BY 4.0.",
        settings=Settings(
            outcome=Outcome(
                column="Status", order=("alive", "died"), case="died", time="Days followed", horizon=1826.0
            ),
            costs=miss_costs("alive", "died", 3.0),
        ),
    ),
    "heart": Example(
        file="heart.csv",
        title="Heart disease in five grades",
        story="Which findings grade coronary disease, when grading too low is three times as bad as grading too high?",
        credit="A. Janosi, W. Steinbrunn, M. Pfisterer and R. Detrano (1988), UCI Machine Learning Repository. "
        f"{_PRICE_CREDIT}.",
        settings=_priced(
            _graded("Heart disease", ("no disease", "grade 1", "grade 2", "grade 3", "grade 4")),
            1000.0,
            _HEART_FINDINGS,
            _HEART_TESTS,
        ),
    ),
}
