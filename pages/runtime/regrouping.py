"""The settings that name classes follow the outcome when its classes change."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from costfs_core._base import InputError
from costfs_core.costs import ClassChange
from costfs_core.data import Response
from costfs_core.settings import Costs, Scenario, Settings

NO_COSTS: dict[str, Any] = {"costs": Costs(), "scenarios": (), "sweep": None}
NEED_CLASSES = ("measures", "stability", "check", "panel")


def classes_key(response: Response) -> tuple[str, frozenset[str]]:
    return response.column, frozenset(() if response.is_numeric else response.classes)


def followed(settings: Settings, before: Response, after: Response, earlier: Settings | None) -> tuple[Settings, str]:
    """`settings` for the classes `after`, and what to tell the user. `earlier` were left with these same classes."""
    if before.column == after.column and not (before.is_numeric or after.is_numeric):
        with suppress(InputError):  # costs that could not be used cannot be carried
            return _carried(settings, before, after, earlier)
    names = [*NO_COSTS, *(NEED_CLASSES if before.is_numeric or after.is_numeric else ())]
    return replace(settings, **{name: getattr(earlier or Settings(), name) for name in names}), ""


def with_prevalences_of(earlier: Settings, settings: Settings) -> Settings:
    """A prevalence holds for one horizon only, while the costs hold for all."""
    saved = {each.name: each.costs.prevalence for each in earlier.scenarios}
    scenarios = tuple(
        Scenario(each.name, replace(each.costs, prevalence=saved.get(each.name, ()))) for each in settings.scenarios
    )
    return replace(settings, costs=replace(settings.costs, prevalence=earlier.costs.prevalence), scenarios=scenarios)


def _carried(settings: Settings, before: Response, after: Response, earlier: Settings | None) -> tuple[Settings, str]:
    change = ClassChange.of(before.classes, before.y, after.classes, after.y)
    saved = {each.name: each.costs for each in earlier.scenarios} if earlier else {}
    costs = change.carry(settings.costs, earlier.costs if earlier else None)
    scenarios = tuple(
        Scenario(each.name, change.carry(each.costs, saved.get(each.name))) for each in settings.scenarios
    )
    outcome, sweep = settings.outcome, settings.sweep
    if sweep and not {sweep.true, sweep.decided} <= {None, *after.classes}:
        sweep = replace(sweep, true=None, decided=None)
    case, heirs = after.classes[after.case], change.heirs(before.classes[before.case])
    if heirs and case not in heirs:
        outcome = replace(outcome, case=heirs[0])

    parts, is_new = (change.origins > 0).sum(axis=1), bool(costs.labels) and earlier is None
    remarks = {
        "Your costs are kept.": costs.labels,
        "A merged class has the mean of its parts' costs.": is_new and (parts > 1).any(),
        "Mistakes that are new cost 1.": is_new and len(after.classes) > len(before.classes),
        "The prevalence no longer applies, so give it again.": settings.costs.prevalence and not costs.prevalence,
        f"The class to catch is now “{case}”.": not heirs,
    }
    said = " ".join(remark for remark, holds in remarks.items() if holds)
    return replace(settings, outcome=outcome, costs=costs, scenarios=scenarios, sweep=sweep), said
