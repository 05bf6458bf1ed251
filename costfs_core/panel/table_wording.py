"""A panel's columns, rivals and figures as tables of plain text, ready to show."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from costfs_core._base.digits import figure, percent
from costfs_core.panel.evidence import Evidence
from costfs_core.panel.result import Panel
from costfs_core.panel.wording import amount, price, unit
from costfs_core.reading import JOINER

_FIGURES = {
    "sensitivity": ("Sensitivity", "of the cases are caught"),
    "specificity": ("Specificity", "of the others are cleared"),
    "ppv": ("Positive predictive value", "of those flagged are cases"),
    "npv": ("Negative predictive value", "of those cleared are not"),
    "auc": ("AUC", "0.5 is a coin toss, 1 is perfect"),
}


def columns_table(panel: Panel) -> pd.DataFrame:
    columns = panel.columns
    shown = {"Column": columns["feature"]}
    if panel.priced:
        shown["Adds to the price"] = columns["price"].map(price)
    if not panel.named:
        shown["Chosen in"] = (columns["chosen"].map(percent) + " of folds").mask(columns["known"], "known, always in")
    if columns["stand_ins"].map(len).any():
        shown["Could stand in for it"] = columns["stand_ins"].map("; ".join)
    return pd.DataFrame(shown)


def frontier_table(panel: Panel) -> pd.DataFrame:
    rows = panel.frontier
    shown = {"Columns": rows["columns"].map(JOINER.join).replace("", "None")}
    if panel.priced:
        shown |= {"Price": rows["price"].map(price), "Mistakes": (rows["mistakes_per_100"] / 100).map(figure)}
    shown[f"Cost {unit(panel)}"] = [amount(panel, cost) for cost in rows["cost_per_100"]]
    return pd.DataFrame(shown | {"AUC": rows["auc"].map("{:.2f}".format)})


def figures_table(evidence: Mapping[str, Evidence]) -> pd.DataFrame:
    """A column for each piece of evidence, under its heading."""

    def cell(name: str, row: pd.Series) -> str:
        written = "{:.3f}".format if name == "auc" else percent
        estimate, low, high = map(written, row[["estimate", "low", "high"]])
        return "none to count" if np.isnan(row["estimate"]) else f"{estimate} ({low} to {high})"

    shown = {"With 95% intervals": [label for label, _ in _FIGURES.values()]}
    shown |= {title: [cell(name, each.figures.loc[name]) for name in _FIGURES] for title, each in evidence.items()}
    return pd.DataFrame(
        shown | ({"Meaning": [meaning for _, meaning in _FIGURES.values()]} if len(evidence) == 1 else {})
    )


def counts_table(evidence: Evidence) -> pd.DataFrame:
    """The real rows, whatever the prevalence."""
    table = evidence.confusion.map("{:,.0f}".format).add_prefix("We decide ").add_prefix("Really ", axis=0)
    return table.reset_index(names="Rows counted")
