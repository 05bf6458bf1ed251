"""From a table to a dataset: each column's type and role, the outcome's classes, and what to ask the user."""

from costfs_core.data.build import build_dataset
from costfs_core.data.column_check import Question, questions
from costfs_core.data.dataset import Dataset
from costfs_core.data.outcome import build_response, likely_outcomes, middle_of, outcome_labels
from costfs_core.data.regrouping import classes_of, merged, mildest_first, unmerged, with_dropped
from costfs_core.data.response import ContinuousOutcomeError, Response
from costfs_core.data.survey import ColumnType, Role, Survey, with_blank_codes, with_role, with_type
