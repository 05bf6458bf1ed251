"""What the classroom draws: a chart's template with its few rows of data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from costfs_core.charts.classroom import CLASS_COLOURS, Template, share_bars, truth_bars
from costfs_core.charts.style import NOISE
from costfs_core.classroom.sample import Standing, identified_class
from costfs_core.costs.model import CostModel

MOST_BARS = 15
FEWEST_RANDOM_BARS = 5


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    template: Template
    data: pd.DataFrame

    def __post_init__(self) -> None:
        self.data["order"] = range(len(self.data))  # the templates draw their rows by it


def truth_of(attribute: str) -> tuple[str, str]:
    """What is known about an attribute, in words and as a colour."""
    label = identified_class(attribute)
    return (f"informative: identifies {label}", CLASS_COLOURS[label]) if label else ("random", NOISE)


def colour_key(panels: Sequence[Panel]) -> list[tuple[str, str, bool]]:
    """The truth, colour and whether it is filled, for each kind of bar in these panels."""
    bars = [panel.data for panel in panels if "truth" in panel.data]
    return sorted({kind for data in bars for kind in zip(data.truth, data.colour, data.informative, strict=True)})


def bars_panel(standing: Standing, title: str = "", r_max: float | None = None) -> Panel:
    """Every informative attribute and the best random ones. `r_max` replaces the best random score; NaN draws none."""
    random = standing.random[: max(FEWEST_RANDOM_BARS, MOST_BARS - len(standing.informative))]
    names = sorted([*standing.informative, *random], key=lambda name: -standing.scores[name])
    truths, colours = zip(*map(truth_of, names), strict=True)
    data = pd.DataFrame(
        {
            "name": names,
            "score": [standing.scores[name] for name in names],
            "truth": truths,
            "colour": colours,
            "informative": [name not in random for name in names],
            "r_max": standing.r_max if r_max is None else r_max,
        }
    )
    return Panel(title or standing.name, truth_bars(), data)


def shares_panel(costs: CostModel, classes: Sequence[str]) -> Panel:
    shares = np.array([costs.shares, costs.expected_shares])
    ends = shares.cumsum(axis=1)
    data = pd.DataFrame(
        {
            "name": np.repeat(["p", "p′"], len(classes)),
            "label": [*classes] * 2,
            "colour": [CLASS_COLOURS[label] for label in classes] * 2,
            "share": shares.ravel(),
            "start": (ends - shares).ravel(),
            "end": ends.ravel(),
        }
    )
    return Panel("Class shares: by rows (p) and by expected cost (p′)", share_bars(), data)
