"""A table whose column names and labels look like formulas, markup, paths and requests."""

import numpy as np
import pandas as pd

NAMES = (
    "=1+1",
    "@SUM(1)",
    "</script>",
    "![x](y)",
    "a*b*c",
    "dose [mg]",
    "Cl.thickness",
    "Crohn's",
    "血糖",
    "constructor",
)
OUTCOME = "<img src=y> **dx**"
HEALTHY, CASE = "=2+2", "![z](y) a*b*c"
SCENARIO = "<b>_ward_</b> $1$"


def names_table(rows=300):
    """Every column bears on the outcome, the first most, so that each is drawn and named."""
    random = np.random.default_rng(0)
    ill = np.arange(rows) < rows // 4
    table = pd.DataFrame({name: random.normal(ill * (2.2 - place / 8)).round(2) for place, name in enumerate(NAMES)})
    table["Crohn's"] = np.where(table["Crohn's"] > 0.5, "</script>", "@SUM(2)")
    return table.assign(**{OUTCOME: np.where(ill, CASE, HEALTHY)})
