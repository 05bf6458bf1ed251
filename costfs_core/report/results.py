"""All the results of one table under one `Settings`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from costfs_core.columns.questions import Question, questions
from costfs_core.columns.survey import Survey
from costfs_core.diagnostics.stability import Stability, planned_stability
from costfs_core.messages import Progress
from costfs_core.reading import Source
from costfs_core.saving.export import cost_table
from costfs_core.settings import Settings
from costfs_core.study import Study
from costfs_core.validation.result import Check
from costfs_core.whatif.scenarios import planned_comparison
from costfs_core.whatif.sweeps import Sweep, planned_sweep


@dataclass(frozen=True, eq=False, kw_only=True)
class Results:
    """What was not run is None."""

    source: Source
    settings: Settings
    study: Study
    ranking: pd.DataFrame
    questions: Sequence[Question] = ()  # of the column check, still unanswered
    sweep: Sweep | None = None
    scenarios: pd.DataFrame | None = None  # from `compare_scenarios`
    stability: Stability | None = None
    check: Check | None = None  # from `check_panel`
    validation: pd.DataFrame | None = None  # from `validate`

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table in full and unrounded, by the name of its file or sheet."""
        costs = self.settings.costs
        tables = {
            "ranking": self.ranking,
            "benefits" if costs.benefits else "costs": cost_table(costs, self.study.dataset.classes),
            "sweep": None if self.sweep is None else self.sweep.table,
            "scenarios": self.scenarios,
            "stability": None if self.stability is None else self.stability.table,
            "check": None if self.check is None else self.check.table,
            "validation": self.validation,
        }
        return {name: table for name, table in tables.items() if table is not None and not table.empty}


def analyse(
    source: Source, settings: Settings, *, study: Study | None = None, progress: Progress | None = None
) -> Results:
    """Run the ranking that `settings` call for, and whichever stability, sweep, scenarios and check they hold.

    `source` is the data file as `read_source` gives it under `settings.reading`. Give the `study` of these data and
    settings if you have it, to reuse its statistics.
    """
    study = study or Study.from_settings(source.table, settings)
    survey = Survey.of(source.table, settings.columns, settings.outcome.column)
    results = Results(
        source=source,
        settings=settings,
        study=study,
        ranking=study.rank(settings.measures, settings.costs, settings.baseline, progress=progress),
        questions=questions(survey, study.dataset, settings.declined),
        sweep=planned_sweep(study, settings, progress) if settings.sweep else None,
        scenarios=planned_comparison(study, settings, progress) if settings.scenarios else None,
        stability=planned_stability(study, settings, progress),
    )
    if settings.check is None:
        return results
    from costfs_core.validation.check import planned_check, planned_measures  # scikit-learn is slow to load

    validation = planned_measures(study, settings, progress) if settings.check.compared else None
    return replace(results, check=planned_check(study, settings, progress), validation=validation)
