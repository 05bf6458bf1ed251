"""A panel's columns and the panels that were tried, as tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from costfs_core.panel.candidates import Candidate, Trial
from costfs_core.panel.nested import Nested
from costfs_core.panel.rule import Predictions
from costfs_core.panel.search import Search
from costfs_core.validation.figures import Scorer
from costfs_core.validation.training import Columns


def in_order(search: Search, stages: Sequence[Columns]) -> list[int]:
    """Known columns first, then stage by stage, each with the column that would be missed most in front."""
    last = stages[-1]
    missed = dict(zip(search.pool, search.changes(last), strict=True)) if last else {}
    return sorted(last, key=lambda column: (column not in search.known, column not in stages[0], missed[column]))


def columns_table(trial: Trial, search: Search, stages: Sequence[Columns], chosen: list[set[int]]) -> pd.DataFrame:
    """`search` is the one that looks for stand-ins."""
    order, names, known = in_order(trial.search, stages), trial.runner.dataset.features, search.known
    return pd.DataFrame(
        {
            "feature": [names[column] for column in order],
            "known": [column in known for column in order],
            "stage": [1 if column in stages[0] else 2 for column in order],
            "price": np.diff([trial.request.prices.of(order[:count]) for count in range(len(order) + 1)]).round(9),
            "chosen": [np.mean([column in own for own in chosen]) for column in order],
            "stand_ins": [
                () if column in known else tuple(names[each] for each in search.stand_ins(stages[-1], column))
                for column in order
            ],
        }
    )


def tried(nested: Nested) -> list[Candidate]:
    """The whole table's best candidate for each budget, each set of columns once."""
    whole = nested.comparisons[-1]
    best = [whole.candidates[whole.best_within(each.spend)] for each in whole.candidates]
    return list({each.columns: each for each in sorted(best)}.values())


def frontier_row(
    scorer: Scorer, names: Sequence[str], model: str, price: float, found: Predictions
) -> dict[str, object]:
    summary = scorer.summary(found.decided, found.price)
    return {
        "columns": tuple(names),
        "n_features": len(names),
        "model": model,
        "price": price,
        "mistakes_per_100": summary["cost_per_100"] - 100 * scorer.mean(found.price),
        **{name: summary[name] for name in ("cost_per_100", "cost_se", "sensitivity", "specificity")},
        "auc": scorer.auc(found.probabilities) if names else 0.5,
    }


def frontier_table(rows: list[dict[str, object]], selected: Sequence[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows).sort_values(["price", "n_features"], kind="stable", ignore_index=True)
    mistakes = table["mistakes_per_100"]
    efficient = mistakes < mistakes.cummin().shift(fill_value=np.inf)
    return table.assign(efficient=efficient, selected=[set(own) == set(selected) for own in table["columns"]])
