"""Cost-sensitive feature evaluation, with a verdict against chance.

>>> import costfs_core as cf
>>> table, costs = cf.make_problem("C2i")
>>> cf.Study(table, "class").rank(["mdl_sampled"], costs).feature[0]
'A-c2-90'
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"  # here, since the app also runs from a clone that was never installed

# Loaded on first use, so that `costfs --help` does not wait for numba or scikit-learn.
_HOMES = {
    # Reading
    "read_costs": "reading",
    "read_source": "reading",
    "read_table": "reading",
    # Ranking
    "Costs": "settings",
    "FeatureSelector": "selector",
    "InputError": "messages",
    "MEASURES": "measures.registry",
    "Study": "study",
    "make_problem": "problems",
    "ranking_chart": "charts.ranking",
    # Looking closer
    "agreement": "diagnostics.agreement",
    "explain": "diagnostics.explanation",
    "near_duplicates": "diagnostics.near_duplicates",
    "stability": "diagnostics.stability",
    # Other costs
    "compare_scenarios": "whatif.scenarios",
    "scenario_chart": "charts.whatif",
    "scenario_findings": "whatif.wording",
    "sweep": "whatif.sweeps",
    "sweep_chart": "charts.whatif",
    "sweep_findings": "whatif.wording",
    # Unseen patients
    "check_panel": "validation.check",
    "validate": "validation.held_out",
    # Reporting and repeating
    "Settings": "settings",
    "analyse": "report.results",
    "read_settings": "saving.settings_file",
    "report_html": "report.document",
    "settings_json": "saving.settings_file",
    "write_report": "report.document",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
