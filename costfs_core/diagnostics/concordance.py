"""How several measures judge the same columns."""

import pandas as pd

from costfs_core._base.messages import counted, listed

TOP = 10


def agreement(ranking: pd.DataFrame, top: int | None = TOP) -> pd.DataFrame:
    """Set several measures' verdicts side by side.

    Parameters
    ----------
    ranking : DataFrame
        From `Study.rank`.
    top : int or None
        A column is kept if some measure has it among its first `top`. None keeps all.

    Returns
    -------
    DataFrame
        The ranking's rows for those columns, with `votes`: how many measures put the column above noise. The most
        agreed on come first.

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> study = cf.Study(table, "class")
    >>> int(cf.agreement(study.rank(["mdl", "mdl_sampled"], costs)).votes[0])
    2
    """
    leaders = ranking.feature if top is None else ranking.groupby("measure").head(top).feature
    rows = ranking[ranking.feature.isin(leaders)]
    by_feature = rows.groupby("feature")
    rows = rows.assign(votes=by_feature.above_noise.transform("sum"), mean_rank=by_feature["rank"].transform("mean"))
    rows = rows.sort_values(["votes", "mean_rank", "feature"], ascending=[False, True, True], ignore_index=True)
    return rows.drop(columns="mean_rank")


def agreement_sentence(ranking: pd.DataFrame) -> str:
    measures = ranking.measure.nunique()
    columns = agreement(ranking, None).drop_duplicates("feature")
    by_all, by_some = columns.votes == measures, columns.feature[columns.votes.between(1, measures - 1)].tolist()
    everyone = "Both measures" if measures == 2 else f"All {measures} measures"
    if not by_some:
        found = f"the same {counted(int(by_all.sum()), 'column')}" if by_all.any() else "no column"
        return f"{everyone} put {found} above noise."
    opening = (
        f"{everyone} put {counted(int(by_all.sum()), 'column')}" if by_all.any() else "The measures share no column"
    )
    return f"{opening} above noise. They differ on {listed(by_some)}."
