"""A panel with its held-out evidence. It holds totals and a rule, never patient rows."""

from dataclasses import dataclass

import pandas as pd

from costfs_core._base.messages import Notice
from costfs_core.panel.evidence import Evidence, Saving
from costfs_core.panel.fitted import FittedPanel


@dataclass(frozen=True, eq=False, kw_only=True)
class Panel(FittedPanel):
    """Which columns to measure, the rule that decides from them, and what such a rule did on held-out patients.

    The figures belong to the whole procedure, since every fold chose its own columns, model and cuts. A panel holds
    no patient rows. `costfs_core.panel.wording.findings` puts it in words.

    Attributes
    ----------
    verdict : {"helps", "unclear", "no help"}
        Against the best blanket decision. With "no help" the rule is that decision, unless the columns were named.
    cost_per_100 : float
        Held out; mistakes and prices together.
    columns : DataFrame
        The panel, or with "no help" the best try: `feature`, `known`, `stage`, the `price` that it adds in this order,
        the share of folds in which it was `chosen`, and its `stand_ins`.
    frontier : DataFrame
        A row for each panel tried: `columns`, `n_features`, `model`, `price` for a patient, held-out figures, whether
        it is `efficient` (nothing cheaper makes cheaper mistakes), and whether it is the one `selected`.
    evidence : Evidence
        The held-out figures with their intervals, counts and curves.
    beyond_known : Saving or None
        What other columns save beside the known ones. With "no help" there, the rule uses the known ones alone.
    known_cost_per_100 : float or None
        The held-out cost of deciding from the known columns alone.
    model : {"logistic", "trees", "points"}
        What gives the risks.
    folds, repeats, seed : int
        Those of the cross-validation.
    notices : tuple
        What was decided or sampled.
    """

    evidence: Evidence
    columns: pd.DataFrame
    frontier: pd.DataFrame
    model: str
    known: tuple[str, ...]
    beyond_known: Saving | None
    known_cost_per_100: float | None
    named: bool  # the user gave the columns
    folds: int
    repeats: int
    seed: int
    notices: tuple[Notice, ...]
