"""Columns that were chosen to predict, although the ranking says that a site, batch or date explains them."""

from collections.abc import Sequence
from contextlib import suppress

from costfs_core._base.messages import InputError, Notice, Progress, listed_with
from costfs_core.costs.model import CostsLike
from costfs_core.study import Study


def site_cautions(
    study: Study, columns: Sequence[str], measure: str | None, costs: CostsLike, progress: Progress | None = None
) -> list[Notice]:
    """Held-out patients come from the same sites, so no held-out figure can show this."""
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
