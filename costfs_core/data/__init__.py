"""From a table to a dataset: each column's type and role, the outcome's classes, and what to ask the user."""

from costfs_core.data.build import build_dataset
from costfs_core.data.column_check import Question, questions
from costfs_core.data.dataset import Dataset
from costfs_core.data.outcome import build_response, likely_outcomes, middle_of, outcome_labels
from costfs_core.data.regrouping import classes_of, merged, mildest_first, unmerged, with_dropped
from costfs_core.data.response import ContinuousOutcomeError, Response
from costfs_core.data.survey import (
    CATEGORIES,
    DATES,
    LEFT_OUT,
    NUMBERS,
    OUTCOME,
    PATIENT,
    RANKED,
    TIME,
    Survey,
    with_blank_codes,
    with_role,
    with_type,
)

__all__ = [
    "CATEGORIES",
    "DATES",
    "LEFT_OUT",
    "NUMBERS",
    "OUTCOME",
    "PATIENT",
    "RANKED",
    "TIME",
    "ContinuousOutcomeError",
    "Dataset",
    "Question",
    "Response",
    "Survey",
    "build_dataset",
    "build_response",
    "classes_of",
    "likely_outcomes",
    "merged",
    "middle_of",
    "mildest_first",
    "outcome_labels",
    "questions",
    "unmerged",
    "with_blank_codes",
    "with_dropped",
    "with_role",
    "with_type",
]
