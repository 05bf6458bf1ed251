"""The held-out results that the settings call for, kept for both Check and Report."""

import pandas as pd

from costfs_core.messages import Progress
from costfs_core.settings import CheckPlan
from costfs_core.validation.check import check_panel
from costfs_core.validation.held_out import validate
from costfs_core.validation.result import Check
from pages.widgets import state


def plan() -> CheckPlan:
    return state.settings().check or CheckPlan()


def kept_check(progress: Progress) -> Check:
    study, costs, measure, model = state.study(), state.settings().costs, plan().measure, plan().model
    return state.remember(
        "check", lambda: check_panel(study, measure, costs, model=model, progress=progress), (measure, model)
    )


def kept_measures(progress: Progress) -> pd.DataFrame:
    study, costs, measures = state.study(), state.settings().costs, plan().compared or ()
    return state.remember(
        "check_measures", lambda: validate(study, measures, costs, None, model="svm", progress=progress), measures
    )
