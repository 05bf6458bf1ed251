"""The sweep and the scenario comparison that the settings call for, kept for both What if and Report."""

from collections.abc import Callable, Hashable
from dataclasses import replace

import pandas as pd

from costfs_core.messages import Progress
from costfs_core.settings import SweepPlan
from costfs_core.whatif.axis import CostAxis, cost_axis
from costfs_core.whatif.scenarios import planned_comparison
from costfs_core.whatif.sweeps import Sweep, planned_sweep
from pages.widgets import state


def plan() -> SweepPlan:
    return state.settings().sweep or SweepPlan()


def planned_axis() -> CostAxis:
    dataset = state.dataset()
    return cost_axis(state.settings().costs, dataset.classes, dataset.case, plan().true, plan().decided)


def kept_along_axis(kind: str, compute: Callable[[], state.Result], options: Hashable = ()) -> state.Result:
    """Keep a result of the sweep. An edit of the swept cost itself only moves the mark, so it computes nothing."""
    axis = planned_axis()
    basis = (axis, axis.ratios(plan().low, plan().high), plan().measures, options)
    return state.remember(kind, compute, basis, uses=("parameters", "baseline"))


def kept_sweep(progress: Progress) -> Sweep:
    study, settings, axis = state.study(), state.settings(), planned_axis()
    return replace(kept_along_axis("sweep", lambda: planned_sweep(study, settings, progress)), axis=axis)


def kept_comparison(progress: Progress) -> pd.DataFrame:
    study, settings = state.study(), state.settings()
    uses = ("parameters", "baseline", "costs", "scenarios")
    return state.remember("scenarios", lambda: planned_comparison(study, settings, progress), plan().measures, uses)
