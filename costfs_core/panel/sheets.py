"""A panel's results in full and unrounded, as tables for a workbook."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from costfs_core.panel.card_wording import card_of, card_table, totals_table
from costfs_core.panel.evidence import Evidence
from costfs_core.panel.result import Panel
from costfs_core.reading import JOINER

_PER_100 = ("cost_per_100", "mistakes_per_100", "price_per_100", "missed_per_100", "false_alarms_per_100")


def panel_tables(panel: Panel, rules: Mapping[str, Panel], cohort: Mapping[str, Evidence]) -> dict[str, pd.DataFrame]:
    """`rules` are those on offer, and `cohort` their evidence on a second cohort."""
    tables = {"panels tried": panel.frontier.assign(columns=panel.frontier["columns"].map(JOINER.join))}
    if not rules:
        return tables
    columns = pd.concat({name: rule.columns for name, rule in rules.items()}, names=["rule", None]).reset_index(0)
    tables["panel"] = columns.assign(stand_ins=columns["stand_ins"].map("; ".join)).reset_index(drop=True)
    found = {(name, "held out"): rule.evidence for name, rule in rules.items()}
    found |= {(name, "second cohort"): each for name, each in cohort.items()}
    parts = {
        "evidence": _figures,
        "decisions": lambda each: (
            each.confusion.rename_axis(index="really", columns="decided").stack().reset_index(name="rows")
        ),
        "roc curve": lambda each: each.roc,
        "calibration": lambda each: each.calibration,
        "decision curve": lambda each: pd.DataFrame(each.decision_curve),
    }
    for title, part in parts.items():
        stacked = pd.concat({key: part(each) for key, each in found.items()}, names=["rule", "patients", None])
        tables[title] = stacked.reset_index([0, 1]).reset_index(drop=True)
    if staged := rules.get("two_stages"):
        tables["two stages"] = _branches(staged)
    if (carded := rules.get("card")) and (card := card_of(carded)):
        tables |= {"card": card_table(carded, card), "card totals": totals_table(carded, card)}
    return tables


def _figures(evidence: Evidence) -> pd.DataFrame:
    saving = evidence.saving
    rows = [(name, getattr(evidence, name), np.nan, np.nan) for name in (*_PER_100, "blanket_cost_per_100")]
    rows += [("saving_per_100", saving.per_100, saving.low, saving.high), *evidence.figures.itertuples()]
    return pd.DataFrame(rows, columns=["figure", "estimate", "low", "high"])


def _branches(staged: Panel) -> pd.DataFrame:
    assert staged.rule.band
    ends, (first, both) = [0, staged.rule.band.low, staged.rule.band.high, 1], staged.rule.stages
    prices = [first.price, both.price, first.price]
    return pd.DataFrame(
        {"risk_from": ends[:-1], "risk_to": ends[1:], "share": staged.evidence.branches, "price": prices}
    )
