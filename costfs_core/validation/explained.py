"""Columns that a site, batch or date explains. Held-out patients come from the same sites, so no figure shows it."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from costfs_core._base.messages import InputError, Notice, Progress, listed_with
from costfs_core.costs.model import CostsLike
from costfs_core.measures.added.known_model import known_covariates
from costfs_core.measures.added.site_check import SiteCheck
from costfs_core.measures.baseline import Chance
from costfs_core.measures.family import Scores
from costfs_core.study import Study
from costfs_core.validation.training import Pair


def explained_by_sites(study: Study, pairs: Sequence[Pair]) -> dict[int, str]:
    """Each column that a ranking could call explained at some costs, with its site. `pairs` come strongest first."""
    ranked = study.ranked
    if not ranked.sites or ranked.design.dependent:
        return {}
    count, partners = len(ranked.features), np.full(len(ranked.features), -1)
    for first, second in reversed(pairs):
        partners[first], partners[second] = second, first
    scores = Scores(np.zeros(count), np.ones(count, dtype=bool), partners=partners)
    try:
        check = SiteCheck(ranked, known_covariates(ranked), study.parameters, None)
    except InputError:  # where there can be no ranking, nothing is explained
        return {}
    # Taken as marked are all columns that come halfway to the line on their own, and all that have a partner.
    alone = check.verdicts(scores, Chance(scores.values, np.zeros(count)), unnamed_partners=True)[1]
    paired = check.verdicts(scores, Chance(scores.values, 1.0 * (partners < 0)), unnamed_partners=False)[1]
    sites = (own or other for own, other in zip(alone, paired, strict=True))
    return {column: site for column, site in enumerate(sites) if site and not ranked.is_known[column]}


def site_cautions(
    study: Study, columns: Sequence[str], measure: str | None, costs: CostsLike, progress: Progress | None = None
) -> list[Notice]:
    """For those of the `columns` that the ranking calls explained, and that are used all the same."""
    if study.ranked.sites and columns:
        with suppress(InputError):  # where there can be no ranking, nothing is explained
            ranking = study.rank([measure] if measure else None, costs, progress=progress)
            return [
                Notice(
                    f"{listed_with(names.tolist(), 'is', 'are', 50)} chosen here, but explained by “{site}” in the "
                    f"ranking. Such a column may only stand in for “{site}”, and fail on patients from elsewhere or "
                    "another time. Consider leaving it out.",
                    caution=True,
                )
                for site, names in ranking[ranking.feature.isin(columns)].groupby("explained_by").feature
            ]
    return []
