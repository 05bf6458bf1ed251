"""A points card as the ward reads it. All of it is plain text."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from costfs_core._base.digits import percent
from costfs_core._base.messages import counted, listed_with
from costfs_core.panel.result import Panel
from costfs_core.panel.rule import Column
from costfs_core.panel.wording import FLAG, amount, case_text, unit
from costfs_core.validation.card import Card, Item

BLANKS = "A result that is not known scores as an average patient's, so leaving out a test says nothing by itself."
NO_CARD = "No points card is offered, since a saving over deciding the same for everyone is not clear."
TWO_CLASSES = "A points card is for two classes. Merge the outcome's classes into two to get one."
METHOD = (
    "A points card was built, and judged on the same folds, by selecting round cut-offs by penalised likelihood and "
    "rounding their coefficients to small integers; a missing item scored the points that kept the mean risk."
)
_MOST_SPELLED_OUT = 6  # categories on one line


class Line(NamedTuple):
    finding: str
    points: int


def card_of(panel: Panel, best: Panel | None = None) -> Card | None:
    """None unless this panel is a card that can be offered. Where the `best` model gives no rule, it is not."""
    model, helps = panel.rule.stages[0].model, panel.has_rule and (best is None or best.has_rule)
    return model if isinstance(model, Card) and model.items and helps else None


def card_lines(panel: Panel, card: Card) -> dict[str, list[Line]]:
    """For each column on the card, what can be found and what it scores."""
    described = {column.name: column for column in panel.rule.columns}
    columns = [described[panel.rule.stages[0].columns[item.column]] for item in card.items]
    return {
        column.name: [*_findings(item, column), Line("not known", item.blank)]
        for item, column in zip(card.items, columns, strict=True)
    }


def totals_table(panel: Panel, card: Card) -> pd.DataFrame:
    """Each possible `total`, its `risk`, and whether to `act`."""
    totals, rule = card.possible_totals, panel.rule
    risks = rule.stages[0].calibration.probabilities(card.evidence_of(totals))
    acts = (risks @ rule.matrix).argmin(axis=1) == rule.case
    return pd.DataFrame({"total": totals, "risk": risks[:, rule.case], "act": acts})


def card_table(panel: Panel, card: Card) -> pd.DataFrame:
    lines = [(name, *line) for name, own in card_lines(panel, card).items() for line in own]
    return pd.DataFrame(lines, columns=["feature", "finding", "points"])


def risk_text(risk: float) -> str:
    return ">99%" if risk > 0.99 else "<0.01%" if risk < 1e-4 else percent(risk)


def action(panel: Panel, card: Card) -> str:
    totals = totals_table(panel, card)
    if not totals["act"].any():
        return "No total is high enough to flag a patient at these costs."
    return f"{FLAG} at {counted(int(totals['total'][totals['act']].min()), 'point')} or more."


def card_findings(carded: Panel, best: Panel | None) -> list[str]:
    """What the card gives up against the panel with the best model."""
    if not (card := card_of(carded, best)):
        return [NO_CARD]
    own, sentences = carded.evidence.figures["estimate"], []
    if best:
        lost = carded.cost_per_100 - best.cost_per_100
        sentences.append(
            f"The card gives up {f'{amount(best, lost)} {unit(best)}' if lost > 0 else 'no saving'} against the best "
            f"model: it costs {amount(carded, carded.cost_per_100)} against {amount(best, best.cost_per_100)}, and its "
            f"AUC is {own['auc']:.2f} against {best.evidence.figures['estimate']['auc']:.2f}."
        )
    sentences.append(
        f"On held-out patients the card caught {percent(own['sensitivity'])} of the cases, and cleared "
        f"{percent(own['specificity'])} of the others."
    )
    if carded.verdict == "unclear":
        sentences.append("Chance is not ruled out as the cause of its saving.")
    if unused := [name for name in carded.suggested if name not in card_lines(carded, card)]:
        sentences.append(f"{listed_with(unused, 'earns', 'earn')} no points.")
    return sentences


def assumptions(panel: Panel) -> str:
    rule = panel.rule
    return (
        f"The risks hold where {percent(rule.prevalence[rule.case])} of patients are {case_text(panel)}, and "
        f"the costs say to flag above a risk of {percent(panel.evidence.threshold or 0)}. Units are those of the "
        "table. Try the card on a second cohort before you use it in care."
    )


def _findings(item: Item, column: Column) -> list[Line]:
    if column.levels:
        groups = {points: np.compress(np.equal(item.points, points), column.levels) for points in sorted(item.points)}
        lines = [
            Line(" / ".join(labels), points) for points, labels in groups.items() if len(labels) <= _MOST_SPELLED_OUT
        ]
        return lines + [
            Line("any other", points) for points, labels in groups.items() if len(labels) > _MOST_SPELLED_OUT
        ]
    cuts = [f"{cut:.14g}" for cut in item.cuts]
    between = [f"{low} to under {high}" for low, high in pairwise(cuts)]
    return list(map(Line, [f"under {cuts[0]}", *between, f"{cuts[-1]} or more"], item.points))
