"""The report's sections in order, in the sentences and charts that the pages use."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from costfs_core import findings
from costfs_core._base.digits import figure
from costfs_core.analyses import Results
from costfs_core.charts.adjusted import adjusted_chart
from costfs_core.charts.diagnostics import stability_chart
from costfs_core.charts.ranking import TOP, ranking_chart
from costfs_core.charts.whatif import scenario_chart, sweep_chart
from costfs_core.costs.model import cost_frame
from costfs_core.diagnostics.adjusted import MOST_EFFECTS, adjusted_effect, effect_cells
from costfs_core.measures.registry import MEASURES
from costfs_core.panel import wording as panel_wording
from costfs_core.report import panel_sections
from costfs_core.report.blocks import Block, Figure, Heading, Points, Table
from costfs_core.report.data_section import data_section
from costfs_core.report.methods import limits_section, methods_section
from costfs_core.settings import Costs
from costfs_core.validation import wording as check_wording
from costfs_core.whatif import wording as whatif_wording
from costfs_core.whatif.scenarios import in_force
from costfs_core.whatif.sweeps import scores_move

MOST_ROWS = 100  # of a ranking; the exported tables have them all


def sections(results: Results) -> dict[str, list[Block]]:
    """Title → contents, without the sections on what was not run."""
    parts = {
        "Cautions": _cautions,
        "Findings": _findings,
        "Data": data_section,
        "Costs": _costs,
        "Ranking": _rankings,
        "Adjusted effects": _effects,
        "Rank stability": _stability,
        "Cost sweep": _sweep,
        "Scenarios": _scenarios,
        "Panel": panel_sections.panel_section,
        "Two stages": panel_sections.stages_section,
        "Points card": panel_sections.card_section,
        "Second cohort": panel_sections.cohort_section,
        "Check on unseen patients": panel_sections.check_section,
        "Measures compared": panel_sections.comparison_section,
        "Limits": limits_section,
        "Methods": methods_section,
    }
    return {title: blocks for title, part in parts.items() if (blocks := list(part(results)))}


def figures(results: Results) -> list[Figure]:
    return [block for blocks in sections(results).values() for block in blocks if isinstance(block, Figure)]


def _by_measure(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    return iter(table.groupby("measure", sort=False))


def _cautions(results: Results) -> Iterator[Block]:
    if results.cautions:
        yield Points(results.cautions)


def _findings(results: Results) -> Iterator[Block]:
    study, costs = results.study, results.settings.costs
    yield f"{findings.outcome_sentence(study.dataset, study.ranked)}. {findings.cost_sentence(study, costs)}"
    several = results.ranking.measure.nunique() > 1
    points = [findings.finding(study, rows, costs, several) for _, rows in _by_measure(results.ranking)]
    if panel := results.panel:
        points.append(" ".join([*panel_wording.answer(panel), *panel_wording.stages_hint(results.two_stages, panel)]))
    yield Points(points + (check_wording.findings(results.check)[:1] if results.check else []))


def _costs(results: Results) -> Iterator[Block]:
    if results.study.dataset.response.is_numeric:
        return
    yield _matrix(results, results.settings.costs)
    yield findings.cost_sentence(results.study, results.settings.costs)


def _matrix(results: Results, costs: Costs, caption: str = "") -> Table:
    matrix = cost_frame(costs, results.study.dataset.classes).map("{:,.10g}".format)
    cells = matrix.add_prefix("We decide ").add_prefix("Really ", axis=0)
    return Table(cells.reset_index(names="Benefit" if costs.benefits else "Cost"), caption)


def _rankings(results: Results) -> Iterator[Block]:
    study, settings = results.study, results.settings
    shuffles = settings.parameters.shuffles
    if not study.dataset.design.dependent:
        yield findings.baseline_sentence(settings.baseline, shuffles)
    for name, rows in _by_measure(results.ranking):
        measure = MEASURES[name]
        yield Heading(measure.full_label)
        ignores = [] if measure.responds_to_costs(len(study.dataset.classes)) else ["Costs do not change it here."]
        yield " ".join([measure.help, *ignores, *findings.measure_notes(study, rows, settings.costs)])
        draw = partial(ranking_chart, rows, shuffles=shuffles)
        yield Figure(f"ranking-{name}", f"Ranking: {measure.label}", draw)
        shown = rows.iloc[: min(max(TOP, int(rows.above_noise.sum())), MOST_ROWS)]
        caption = f"The first {len(shown)} of {len(rows):,} columns." if len(shown) < len(rows) else ""
        yield Table(_ranking_cells(shown, shuffles), caption)


def _ranking_cells(rows: pd.DataFrame, shuffles: int) -> pd.DataFrame:
    verdicts = rows.above_noise.map({True: "yes", False: "no"})
    cells = pd.DataFrame({"Column": rows.feature, "Rank": rows["rank"]})
    numbers = {
        "score": "Score",
        "alone": "Alone",
        "standard_error": "Standard error",
        "r_max": "R_max",
        "p_value": "Family-wise p",
    }
    for field, heading in numbers.items():
        if field in rows and rows[field].notna().any():
            cells[heading] = rows[field].map(figure, na_action="ignore")
    if rows.r_max.notna().any():
        cells["Above noise"] = verdicts.mask(findings.borderline(rows, shuffles), verdicts + ", borderline")
    for field, heading in {"partner": "Partner", "direction": "Direction", "explained_by": "Explained by"}.items():
        if field in rows and rows[field].notna().any():
            cells[heading] = rows[field]
    if rows.cut.notna().any():
        cells["Cut"] = rows.cut.map("{:,.7g}".format, na_action="ignore")
    return cells.fillna("")


def _effects(results: Results) -> Iterator[Block]:
    if results.effects is None:
        return
    first = adjusted_effect(results.study, results.effects.feature.iloc[0])
    yield first.sentence
    yield Figure("adjusted-effect", f"{first.title}, by {first.feature}", partial(adjusted_chart, first))
    yield first.caption
    caption = f"The same for each column above noise, up to {MOST_EFFECTS}. Each was added on its own."
    yield Table(effect_cells(results.effects, results.study), caption)


def _stability(results: Results) -> Iterator[Block]:
    if stability := results.stability:
        yield stability.sentence
        rows = results.ranking[results.ranking.measure == stability.measure]
        draw = partial(stability_chart, rows, stability, shuffles=results.settings.parameters.shuffles)
        yield Figure("stability", "Rank stability", draw)


def _sweep(results: Results) -> Iterator[Block]:
    if sweep := results.sweep:
        yield " ".join([whatif_wording.range_sentence(sweep), *whatif_wording.blanket_findings(sweep)])
        for name in sweep.measures:
            if sweep.moves(name):
                yield Figure(f"sweep-{name}", f"Sweep: {MEASURES[name].label}", partial(sweep_chart, sweep, name))
            yield " ".join(whatif_wording.sweep_findings(sweep, name))
        if sweep.crossings:
            yield whatif_wording.CLOSE_LINES


def _scenarios(results: Results) -> Iterator[Block]:
    if results.scenarios is None:
        return
    for scenario in results.settings.scenarios:
        brief = whatif_wording.costs_in_brief(results.study, in_force(scenario.costs, results.settings.costs))
        yield _matrix(results, scenario.costs, f"{scenario.name}: {brief}.")
    for name, rows in _by_measure(results.scenarios):
        if scores_move(rows):
            yield Figure(f"scenarios-{name}", f"Scenarios: {MEASURES[name].label}", partial(scenario_chart, rows))
        yield Points(whatif_wording.scenario_findings(rows))
