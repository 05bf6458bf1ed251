"""The rule for the ward as HTML: the points card and the flow chart. The page, the report and the printer share it."""

from datetime import date
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from costfs_core._base.messages import InputError
from costfs_core.panel import card_wording, wording
from costfs_core.panel.result import Panel


@cache
def templates() -> Environment:
    loader = PackageLoader(__package__, ".")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)


def card_html(panel: Panel, best: Panel | None = None) -> str:
    """A points card on one printable page, as an HTML file that needs nothing else.

    Parameters
    ----------
    panel : Panel
        From `build_panel` with ``model="points"``.
    best : Panel, optional
        The same panel with the model left open. The card then says what it gives up against it.

    Returns
    -------
    str

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> "or more" in cf.card_html(cf.build_panel(cf.Study(table, "class"), costs, model="points", folds=3))
    True
    """
    if not all(each.has_rule for each in (panel, best or panel)):
        raise InputError(card_wording.NO_CARD)
    sheet = card_sheet(panel)
    font_size = min(10, 120 / len(panel.suggested))  # many known columns must still fit one page
    notes = [*card_wording.card_findings(panel, best), card_wording.assumptions(panel)]
    return (
        templates()
        .get_template("card.html")
        .render(
            outcome=panel.outcome.column, sheet=sheet, notes=" ".join(notes), today=date.today(), font_size=font_size
        )
    )


def card_sheet(panel: Panel) -> Markup:
    if not (card := card_wording.card_of(panel)):
        raise InputError('This panel is no points card. Build it with model="points".')
    totals = card_wording.totals_table(panel, card)
    return _drawn(
        "card_sheet.html",
        lines=card_wording.card_lines(panel, card),
        case=wording.case_text(panel),
        totals=totals.assign(risk=totals["risk"].map(card_wording.risk_text)).itertuples(),
        action=card_wording.action(panel, card),
        blanks=card_wording.BLANKS,
    )


def flow_sheet(panel: Panel) -> Markup:
    """A rule in two stages, with the share of held-out patients on each branch."""
    return _drawn(
        "flow_sheet.html",
        first=wording.stage_columns(panel)[0],
        price=wording.price(panel.rule.stages[0].price),
        risk_of=wording.band_classes(panel),
        branches=wording.branches(panel),
    )


def _drawn(template: str, **parts: Any) -> Markup:
    return Markup(templates().get_template(template).render(parts))
