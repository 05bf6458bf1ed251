"""Which saved settings fit a table, and which name columns or classes that it lacks."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from costfs_core._base.messages import InputError, listed
from costfs_core.costs.model import cost_model
from costfs_core.costs.prices import charges_among
from costfs_core.data.build import twin_name
from costfs_core.data.names import column_names, name_array, with_split_columns
from costfs_core.data.outcome import build_response
from costfs_core.data.response import Response
from costfs_core.settings import Columns, Costs, Outcome, Settings
from costfs_core.whatif.axis import cost_axis

_PURPOSES = {
    "nominal": "to read as categories",
    "numeric": "to read as numbers",
    "exclude": "to leave out",
    "include": "to bring back",
    "known": "to take as known",
    "keep_codes": "whose codes are real values",
    "was_measured": "to ask “was it measured?” of",
}


class Fit(NamedTuple):
    settings: Settings  # with the default wherever a choice does not fit
    misfits: list[str]  # a sentence or two for each


def fit_settings(settings: Settings, table: pd.DataFrame) -> Fit:
    """Name all that does not fit at once, where building a study would stop at the first."""
    misfits: list[str] = []
    names = set(column_names(table))
    columns = with_split_columns(settings.columns, name_array(table))
    fitted = replace(settings, columns=_fitting_columns(columns, names, misfits))
    fitted = _with_fitting_panel(fitted, names, misfits)
    if isinstance(time := settings.outcome.time, str) and time not in names:
        misfits.append(f"The table has no column {listed([time])} of follow-up time.")
        fitted = replace(fitted, outcome=replace(fitted.outcome, time=Outcome.time, horizon=None))
    try:
        response = build_response(table, fitted.outcome, fitted.columns)
    except InputError as error:
        misfits.insert(0, f"The outcome does not fit. {error}")
        # The costs stay, for the outcome that the user will choose or repair.
        column = fitted.outcome.column
        return Fit(replace(fitted, outcome=Outcome(column=column if column in names else None)), misfits)
    return Fit(_with_fitting_costs(fitted, response, misfits), misfits)


def require_fit(settings: Settings, table: pd.DataFrame) -> None:
    if misfits := fit_settings(settings, table).misfits:
        raise InputError("\n- ".join(["The settings do not fit this table.", *misfits]))


def _fitting_columns(columns: Columns, names: set[str], misfits: list[str]) -> Columns:
    def present(wanted: tuple[str, ...], purpose: str) -> tuple[str, ...]:
        if missing := [name for name in dict.fromkeys(wanted) if name not in names]:
            misfits.append(f"The table has no column {listed(missing, 20)} {purpose}.")
        return tuple(name for name in wanted if name in names)

    kept: dict = {field: present(getattr(columns, field), purpose) for field, purpose in _PURPOSES.items()}
    coded = present(tuple(name for name, _ in columns.blank_codes), "with a code for blank")
    kept["blank_codes"] = tuple(pair for pair in columns.blank_codes if pair[0] in coded)
    if isinstance(columns.patient, str) and not present((columns.patient,), "to tell patients apart"):
        kept["patient"] = Columns.patient
    return replace(columns, **kept)


def _with_fitting_panel(settings: Settings, names: set[str], misfits: list[str]) -> Settings:
    names = names | set(map(twin_name, settings.columns.was_measured))
    if missing := sorted({name for group, _ in settings.prices for name in group} - names):
        misfits.append(f"The table has no column {listed(missing, 20)} to price.")
        settings = replace(settings, prices=charges_among(settings.prices, names))
    if settings.panel and (missing := sorted(set(settings.panel.columns or ()) - names)):
        misfits.append(f"The table has no column {listed(missing, 20)} for the panel.")
        settings = replace(settings, panel=replace(settings.panel, columns=None))
    return settings


def _with_fitting_costs(settings: Settings, response: Response, misfits: list[str]) -> Settings:
    shares = np.bincount(response.y[response.y >= 0]) / (response.y >= 0).sum()

    def fits(costs: Costs, heading: str) -> bool:
        try:
            cost_model(costs, response.classes, shares)
        except InputError as error:
            misfits.append(f"{heading} {error}")
            return False
        return True

    costs = settings.costs if fits(settings.costs, "The costs do not fit.") else Costs()
    scenarios = [each for each in settings.scenarios if fits(each.costs, f"The scenario “{each.name}” does not fit.")]
    plan = settings.sweep
    if plan:
        try:
            cost_axis(costs, response.classes, response.case, plan.true, plan.decided).ratios(plan.low, plan.high)
        except InputError as error:
            misfits.append(str(error))
            plan = None
    return replace(settings, costs=costs, scenarios=tuple(scenarios), sweep=plan)
