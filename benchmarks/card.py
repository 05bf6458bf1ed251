"""A points card of five items beside FasterRisk's, on the same folds: held-out AUC, and the time of one fit."""

import json
from argparse import ArgumentParser
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

import costfs_core as cf
from benchmarks.peers import add_peer_option, in_peer_python
from costfs_core.costs.presets import miss_costs
from costfs_core.examples import EXAMPLES
from costfs_core.validation.card_search import fit_card

ITEMS = 5
FOLDS = 5
TABLES = {  # the outcome is the last column; this class, against all the others
    "heart_statlog": "absent",
    "heart_failure": "survived",
    "german_credit": "good",
    "ionosphere": "good",
    "sonar": "rock",
    "cardiotocography": "normal",
    "thyroid_ann": "normal",
    "spambase": "nonspam",
}


def fasterrisk(train: Any, is_case: Any, test: Any) -> tuple[Any, float]:
    """The risks of its best card, with its default search, and the seconds that the fit took."""
    from time import process_time

    import numpy as np
    from fasterrisk.fasterrisk import RiskScoreOptimizer

    start = process_time()
    optimizer = RiskScoreOptimizer(np.array(train, dtype=float), np.where(is_case, 1, -1), k=5)
    optimizer.optimize()
    multiplier, intercept, points = optimizer.get_models(0)
    return (np.array(test) @ points + intercept) / multiplier, process_time() - start


def indicators(train: pd.DataFrame, test: pd.DataFrame) -> list[np.ndarray]:
    """FasterRisk takes yes/no inputs: each category, and cuts at each twentieth of the training rows."""
    both, inputs = pd.concat([train, test]), []
    for name, cells in both.items():
        if pd.api.types.is_numeric_dtype(cells):
            inputs += [cells <= cut for cut in train[name].quantile(np.arange(1, 20) / 20).unique()]
        else:
            inputs += [cells == label for label in train[name].dropna().unique()]
    matrix = np.array(inputs, dtype=int).T
    return np.split(matrix[:, matrix[: len(train)].std(axis=0) > 0], [len(train)])


def tables(folder: Path) -> dict[str, tuple[pd.DataFrame, pd.Series]]:
    found = {}
    for name, usual in TABLES.items():
        table = pd.read_csv(folder / "tables" / f"{name}.csv").drop(columns="follow_up_days", errors="ignore")
        found[name] = table.iloc[:, :-1], table.iloc[:, -1] != usual
    for name in ("breast_cancer", "hepatitis"):
        table, outcome = pd.read_csv(EXAMPLES[name].path), EXAMPLES[name].settings.outcome
        found[name] = table.drop(columns=outcome.column), table[outcome.column] == outcome.case
    return found


def study_of(features: pd.DataFrame, is_case: pd.Series) -> cf.Study:
    return cf.Study(features.assign(case=np.where(is_case, "yes", "no")), "case", case="yes", patient=False)


def ours(train: pd.DataFrame, is_case: pd.Series, test: pd.DataFrame) -> tuple[np.ndarray, float]:
    """The risks of the card that a user gets, and the seconds that one fit takes when it may use every column."""
    study = study_of(train, is_case)
    dataset, start = study.dataset, process_time()
    levels = [len(dataset.levels.get(name, ())) for name in dataset.features]
    fit_card(dataset.values, levels, dataset.y == dataset.case, most_cuts=ITEMS)
    seconds = process_time() - start
    # Both classes weigh the same. At equal costs a blanket decision can win, which leaves no card to judge.
    costs = miss_costs("no", "yes", (~is_case).sum() / is_case.sum())
    panel = cf.build_panel(study, costs, n_features=ITEMS, model="points")
    return panel.apply(test)["risk"].to_numpy(), seconds


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="the folder that holds tables/")
    parser.add_argument("--table", action="append", metavar="NAME", help="only this table; repeat it for several")
    parser.add_argument("--folds", type=int, default=FOLDS, metavar="N", help=f"only the first N of the {FOLDS} folds")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="keep FasterRisk's results here, and reuse them")
    add_peer_option(parser)
    given = parser.parse_args()
    kept = json.loads(given.keep.read_text(encoding="utf-8")) if given.keep and given.keep.exists() else {}
    rows = []
    for name, (features, is_case) in tables(given.data).items():
        if given.table and name not in given.table:
            continue
        splits = list(StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(features, is_case))
        for fold, (fitted, held) in enumerate(splits[: given.folds]):
            train, y, test = features.iloc[fitted], is_case.iloc[fitted], features.iloc[held]
            if (key := f"{name} {fold}") not in kept:
                inputs, unseen = indicators(train, test)
                [kept[key]] = in_peer_python(given.peer_python, fasterrisk, [(inputs, y.to_numpy(), unseen)])
                if given.keep:
                    given.keep.write_text(json.dumps(kept), encoding="utf-8")
            with threadpool_limits(1):
                (risk, seconds), (peer_risk, peer_seconds) = ours(train, y, test), kept[key]
            aucs = (roc_auc_score(is_case.iloc[held], each) for each in (risk, peer_risk))
            rows.append((name, *aucs, seconds, peer_seconds))
    found = pd.DataFrame(rows, columns=["Table", "AUC", "FasterRisk's AUC", "ours", "theirs"])
    found = found.groupby("Table", sort=False).mean()
    found["Times as fast"] = found.pop("theirs") / found.pop("ours")
    found.loc["Mean"] = found.mean()
    print(found.to_markdown(floatfmt=("", ".3f", ".3f", ".0f")))


if __name__ == "__main__":
    main()
