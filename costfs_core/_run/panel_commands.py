"""`costfs panel` and `costfs apply`. Slow libraries are imported where they are used."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from costfs_core._base.messages import InputError
from costfs_core._run.opening import open_study, read_given, tell, tell_about
from costfs_core._run.rank_options import add_reading_options, option_group, path_ending, settings_from
from costfs_core.settings import PanelPlan, Reading, Settings

if TYPE_CHECKING:
    import pandas as pd

    from costfs_core.panel import FittedPanel, Panel
    from costfs_core.reading import Source


def add_panel_options(parser: ArgumentParser) -> None:
    add = option_group(parser, "the panel")
    add("--prices", dest="price_file", metavar="FILE", help="a line for each charge: its columns, then the price")
    add("--n-features", type=int, metavar="N", help="how many columns to take (default: the data choose)")
    add("--column", dest="named", action="append", metavar="COL", help="name the panel yourself; repeat it")
    add("--model", choices=("logistic", "trees", "points"), help="points gives a card (default: the data choose)")
    add("--stages", type=int, choices=(1, 2), help="2 orders some tests only in doubt, where that is cheaper")
    add(
        "--save",
        type=path_ending(".json"),
        metavar="OUT.json",
        help="write the rule, or with --card the card, for `costfs apply`",
    )
    add("--card", type=path_ending(".html", ".htm"), metavar="OUT.html", help="write a points card to print")
    add("--second-cohort", metavar="FILE", help="also judge the rule on this table, with nothing refitted")


def add_apply_options(parser: ArgumentParser) -> None:
    parser.add_argument("saved", metavar="PANEL", help="a panel, saved by `costfs panel --save` or in the app")
    parser.add_argument("file", metavar="FILE", help="the patients, or - for standard input")
    either = parser.add_mutually_exclusive_group().add_argument
    either("--keep", action="append", default=[], metavar="COL", help="copy this column, such as an ID; repeat it")
    either("--evaluate", action="store_true", help="the table has the outcome: write how well the rule decides")
    add_reading_options(parser)


def run_panel(given: Namespace) -> None:
    from costfs_core._base.kept import Kept
    from costfs_core.analyses import ANALYSES, analyse, result_of
    from costfs_core.panel import build_panel, card_wording
    from costfs_core.report import card_html
    from costfs_core.report.document import write_report
    from costfs_core.saving import panel_json
    from costfs_core.saving.export import save_file

    other_rule = getattr(given, "model", "points") != "points" or getattr(given, "stages", 1) == 2
    if other_rule and "card" in given and "save" in given:
        raise InputError("--card asks for one rule and --model or --stages for another. Save each in a run of its own.")
    source, settings, study = open_study(given)
    settings = _with_panel(settings, given, [*source.table.columns, *study.dataset.features])
    cohort = read_given(given.second_cohort, Reading()) if "second_cohort" in given else None
    rule = {name: getattr(given, name) for name in ("model", "stages") if name in given}
    panel = saved = build_panel(study, **ANALYSES["panel"].arguments(study, settings), **rule)
    tell_about(source, study)
    tell(notice for notice in panel.notices if notice not in study.unanswered)
    parts = _described(panel) + (_judged(panel, cohort) if cohort else [])
    if "card" in given:
        best, saved = (result_of(name, Kept(study), settings) for name in ("panel", "card"))
        if not saved or not card_wording.card_of(saved, best):
            raise InputError(card_wording.NO_CARD if saved else card_wording.TWO_CLASSES)
        save_file("card", given.card, card_html(saved, best).encode())
        if panel.model != "points":
            parts += [" ".join(card_wording.card_findings(saved, best)), *_card(saved)]
            parts += _judged(saved, cohort) if cohort else []
    if "save" in given:
        save_file("panel", given.save, panel_json(saved))
    if "report" in given:
        write_report(analyse(source, settings, study=study, second_cohort=cohort), given.report)
    _write(parts)


def run_apply(given: Namespace) -> None:
    import pandas as pd

    from costfs_core.data.names import place_of
    from costfs_core.saving import read_panel
    from costfs_core.saving.export import csv_text

    panel = read_panel(given.saved)
    source = read_given(given.file, settings_from(given, Settings()).reading)
    if given.evaluate:
        _write(_judged(panel, source))
        return
    kept = source.table.iloc[:, [place_of(name, source.table) for name in given.keep]]
    decided, notices, units = panel.decide(source.table)
    tell([*units, *notices])
    rows = pd.DataFrame({"row": range(1, len(decided) + 1)}, decided.index)
    sys.stdout.write(csv_text(pd.concat([rows, kept, decided], axis=1)))


def _with_panel(settings: Settings, given: Namespace, names: list[str]) -> Settings:
    from costfs_core.costs import checked_charges
    from costfs_core.reading import read_prices

    plan = settings.panel or PanelPlan()
    if "named" in given or "n_features" in given:
        named = tuple(given.named) if "named" in given else None
        plan = replace(plan, columns=named, n_features=getattr(given, "n_features", None))
    if "price_file" in given:
        settings = replace(settings, prices=checked_charges(read_prices(given.price_file, names), names))
    return replace(settings, panel=plan)


def _described(panel: Panel) -> list[str | pd.DataFrame]:
    from costfs_core.panel import table_wording, wording

    parts: list[str | pd.DataFrame] = ["\n".join(wording.findings(panel))]
    if panel.priced:
        parts.append(wording.money_sentence(panel.rule.matrix, panel.rule.case))
    if panel.has_rule:
        parts += [table_wording.columns_table(panel), table_wording.figures_table({"Held out": panel.evidence})]
        parts.append(table_wording.counts_table(panel.evidence))
        if panel.rule.band:
            parts.append("\n".join(map(str, wording.branches(panel))))
    return [*parts, *_card(panel), table_wording.frontier_table(panel)]


def _card(panel: Panel) -> list[str | pd.DataFrame]:
    from costfs_core.panel import card_wording

    if not (card := card_wording.card_of(panel)):
        return []
    totals = card_wording.totals_table(panel, card)
    risks = totals[["total"]].assign(risk=totals["risk"].map(card_wording.risk_text))
    tables = (table.rename(columns=str.capitalize) for table in (card_wording.card_table(panel, card), risks))
    return [*tables, card_wording.action(panel, card)]


def _judged(panel: FittedPanel, cohort: Source) -> list[str | pd.DataFrame]:
    from costfs_core.panel import table_wording, wording

    found = panel.evaluate(cohort.table)
    tell(found.notices)
    sentences = "\n".join(wording.cohort_findings(panel, found))
    return [sentences, table_wording.figures_table({"Second cohort": found}), table_wording.counts_table(found)]


def _write(parts: list[str | pd.DataFrame]) -> None:
    print(*(part if isinstance(part, str) else _aligned(part) for part in parts), sep="\n\n")


def _aligned(table: pd.DataFrame) -> str:
    lines = [list(map(str, line)) for line in (table.columns, *table.to_numpy())]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
