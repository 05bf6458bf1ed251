"""What a report is made of. All text in these is plain; only templates make markup."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
from markupsafe import Markup


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Points:
    items: list[str]
    numbered: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    cells: pd.DataFrame  # ready to show; the first column names the rows
    caption: str = ""
    numbers: bool = True  # align the other columns to the right


@dataclass(frozen=True)
class Figure:
    name: str  # for its file
    title: str
    draw: Callable[[], Any]  # gives the chart, which is slow to build


@dataclass(frozen=True)
class Sheet:
    html: Markup  # from a template of its own


Block = str | Heading | Points | Table | Figure | Sheet
