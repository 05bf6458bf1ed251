"""A small table with exact counts, whose savings can be worked out by hand.

At a cost ratio r, per 1,000 rows: acting on the rule-in test costs 50r + 9, on the rule-out test 2r + 360, deciding
"well" for everyone 100r, and "ill" 900.
"""

import numpy as np
import pandas as pd

from costfs_core.settings import Costs


def clinic_table():
    random = np.random.default_rng(0)

    def test(ill_positive, well_positive):
        ill, well = (np.arange(100) < ill_positive), (np.arange(900) < well_positive)
        return np.where(np.concatenate([random.permutation(ill), random.permutation(well)]), "positive", "negative")

    return pd.DataFrame(
        {
            "rule-in": test(50, 9),
            "rule-out": test(98, 360),
            "coin": test(50, 450),
            "diagnosis": ["ill"] * 100 + ["well"] * 900,
        }
    )


def miss_costs(miss, false_alarm=1.0, **more):
    return Costs(labels=("well", "ill"), cells=((0.0, false_alarm), (miss, 0.0)), **more)
