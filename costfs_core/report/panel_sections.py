"""The report's sections on held-out patients, in the sentences and charts of the Panel page."""

from collections.abc import Iterator
from functools import partial

from costfs_core._base.messages import reported
from costfs_core.analyses import RULES, Results
from costfs_core.charts import validation as check_charts
from costfs_core.charts.panel import evidence_charts, frontier_chart
from costfs_core.panel import card_wording, table_wording, wording
from costfs_core.panel.evidence import Evidence
from costfs_core.reading import price_table
from costfs_core.report.blocks import Block, Figure, Heading, Sheet, Table
from costfs_core.report.rule_sheets import card_sheet, flow_sheet
from costfs_core.validation import wording as check_wording


def panel_section(results: Results) -> Iterator[Block]:
    if not (panel := results.panel):
        return
    yield " ".join([*wording.findings(panel), *reported(panel.notices)])
    if panel.has_rule:
        yield Table(table_wording.columns_table(panel), numbers=False)
    yield Figure("panels", "Panel: the panels tried", partial(frontier_chart, panel))
    yield wording.frontier_guide(panel)
    yield Table(table_wording.frontier_table(panel))
    if panel.priced:
        yield Heading("Prices")
        yield wording.money_sentence(panel.rule.matrix, panel.rule.case)
        yield Table(price_table(results.settings.prices).rename(columns=str.capitalize), wording.SHARED_CHARGES)
    if panel.has_rule:
        yield Heading("Evidence")
        yield wording.reading_guide(panel)
        yield from _evidence(panel.evidence, panel.rule.classes[panel.rule.case], "Panel")


def stages_section(results: Results) -> Iterator[Block]:
    if (panel := results.panel) and (staged := results.two_stages):
        yield wording.stages_sentence(staged, panel)
        if wording.has_two_stages(staged, panel):
            yield Sheet(flow_sheet(staged))
            yield " ".join(wording.answer(staged))
            yield Table(table_wording.figures_table({"Held out": staged.evidence}), numbers=False)


def card_section(results: Results) -> Iterator[Block]:
    if (panel := results.panel) and (carded := results.card):
        yield " ".join(card_wording.card_findings(carded, panel))
        if card_wording.card_of(carded, panel):
            yield Sheet(card_sheet(carded))
            yield card_wording.assumptions(carded)
            yield Table(table_wording.figures_table({"Held out": carded.evidence}), numbers=False)


def cohort_section(results: Results) -> Iterator[Block]:
    for number, (name, found) in enumerate(results.second_cohort.items()):
        panel = results.rules[name]
        yield Heading(RULES[name])
        yield " ".join([*wording.cohort_findings(panel, found), *reported(found.notices)])
        if number:
            yield Table(table_wording.figures_table({"Second cohort": found}), numbers=False)
        else:
            yield from _evidence(found, panel.rule.classes[panel.rule.case], "Second cohort")


def check_section(results: Results) -> Iterator[Block]:
    if check := results.check:
        yield " ".join([*check_wording.findings(check), *reported(check.notices)])
        yield Table(check_wording.summary_table(check))
        yield Figure("check-cost", "Check: cost by number of columns", partial(check_charts.cost_chart, check))
        yield check_wording.reading_guide(check)
        if check.suggested:
            yield Table(check_wording.panel_table(check))
        yield Table(check_wording.confusion_table(check), check_wording.details_are_for(check))
        if check.decision_curve is not None:
            yield Figure("decision-curve", "Check: decision curve", partial(check_charts.decision_curve_chart, check))
            yield check_wording.DECISION_CURVE
        yield Figure("calibration", "Check: calibration", partial(check_charts.calibration_chart, check))
        yield check_wording.CALIBRATION


def comparison_section(results: Results) -> Iterator[Block]:
    if results.validation is not None:
        yield " ".join([check_wording.COMPARISON, *results.validation.attrs.get("notices", ())])
        for name in ("auc", "f1"):
            draw = partial(check_charts.measures_chart, results.validation, name)
            yield Figure(f"measures-{name}", f"Measures compared: {name.upper()}", draw)


def _evidence(evidence: Evidence, case: str, source: str) -> Iterator[Block]:
    yield Table(table_wording.figures_table({source: evidence}), numbers=False)
    yield Table(table_wording.counts_table(evidence))
    for title, draw, guide in evidence_charts(evidence, case):
        yield Figure(f"{source} {title}".lower().replace(" ", "-"), f"{source}: {title}", draw)
        yield guide
