"""The held-out results that the settings call for, kept for both Check and Report."""

import pandas as pd

from costfs_core.messages import Progress
from costfs_core.settings import CheckPlan
from costfs_core.validation.check import planned_check, planned_measures
from costfs_core.validation.result import Check
from pages.widgets import state


def plan() -> CheckPlan:
    return state.settings().check or CheckPlan()


def kept_check(progress: Progress) -> Check:
    study, settings = state.study(), state.settings()
    return state.remember("check", lambda: planned_check(study, settings, progress), (plan().measure, plan().model))


def kept_measures(progress: Progress) -> pd.DataFrame:
    study, settings = state.study(), state.settings()
    return state.remember("check_measures", lambda: planned_measures(study, settings, progress), plan().compared)
