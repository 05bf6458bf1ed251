"""Any measure as a scikit-learn feature selector."""

from collections.abc import Sequence
from traceback import walk_stack
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from costfs_core._base.labels import matched_positions
from costfs_core._base.messages import InputError, listed
from costfs_core.costs.model import CostsLike, as_costs
from costfs_core.data.names import column_names
from costfs_core.reading.results import as_split
from costfs_core.settings import Parameters
from costfs_core.study import Study
from costfs_core.validation.explained import site_cautions
from costfs_core.validation.panels import column_count

# Where cross_val_predict, stacking, voting and bagging fit an estimator, having numbered the classes in sorted order.
# It passes no other sign of that. Should it rename them, labelled costs are refused there, never guessed.
_RECODING_CALLERS = {"_fit_and_predict", "_fit_single_estimator", "_parallel_build_estimators"}


class FeatureSelector(SelectorMixin, BaseEstimator):
    """Keep the columns that a measure scores highest, as a step in a scikit-learn pipeline.

    X may hold text and blanks, which pass through unchanged. A DataFrame's record numbers, free text, dates and leaks
    are kept only if `include` names them, and its patient column never. Every column of an array is ranked, and goes
    by its position. Copies and repeat visits are found in both. A fitted selector holds nothing of the rows, so its
    pickle can be shared.

    A column that owes most of its score to its partner is kept with it. Where only one place is left, it goes to the
    best column that needs none.

    Parameters
    ----------
    measure : str, optional
        A key of `MEASURES`. By default `mdl_paired`, or `added` with known columns or a numeric y.
    costs : DataFrame or Costs, optional
        As in `Study.rank`.
    n_features : int, float or "above_noise"
        A count; a fraction of the columns, rounded and at least one; or all that pass R_max. Only that runs shuffles,
        unless X has a site, batch or date: a column which that explains gives way to one above noise.
    known : sequence of str
        Columns that you know already. They are always kept, besides those chosen.
    time, horizon
        As in `Study`. The follow-up time is a column of X, and is never kept. It is found by default only if y is a
        Series that is named like an event.
    nominal, exclude, include, patient, keep_copies, keep_codes
        As in `Study`.
    neighbors, sigma, shuffles, seed, coalition_size, fssh_neighbors
        As in `Study`.

    Attributes
    ----------
    support_ : ndarray
        Whether each column of X is kept.
    scores_ : ndarray
        Each column's score, or NaN if it was left out.
    r_max_, p_values_ : ndarray or None
        As in `Study.rank` with "above_noise", and otherwise None.
    notices_ : list of str
        What was left out, decided or sampled.

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> selector = cf.FeatureSelector(costs=costs, n_features=1).fit(table.drop(columns="class"), table["class"])
    >>> selector.get_feature_names_out().tolist()
    ['A-c2-90']
    """

    def __init__(
        self,
        measure: str | None = None,
        costs: CostsLike = None,
        n_features: int | float | Literal["above_noise"] = 10,
        *,
        known: Sequence[Any] = (),
        time: Any = None,
        horizon: float | None = None,
        nominal: Sequence[Any] = (),
        exclude: Sequence[Any] = (),
        include: Sequence[Any] = (),
        patient: str | bool = True,
        keep_copies: bool = False,
        keep_codes: Sequence[Any] = (),
        neighbors: int = Parameters.neighbors,
        sigma: float | None = Parameters.sigma,
        shuffles: int = Parameters.shuffles,
        seed: int = Parameters.seed,
        coalition_size: int = Parameters.coalition_size,
        fssh_neighbors: int = Parameters.fssh_neighbors,
    ) -> None:
        self.measure = measure
        self.costs = costs
        self.n_features = n_features
        self.known = known
        self.time = time
        self.horizon = horizon
        self.nominal = nominal
        self.exclude = exclude
        self.include = include
        self.patient = patient
        self.keep_copies = keep_copies
        self.keep_codes = keep_codes
        self.neighbors = neighbors
        self.sigma = sigma
        self.shuffles = shuffles
        self.seed = seed
        self.coalition_size = coalition_size
        self.fssh_neighbors = fssh_neighbors

    def fit(self, X: Any, y: Any) -> "FeatureSelector":
        """Score the columns of X (rows, columns) against the classes or numbers y (rows,), matched by position."""
        recoded = self._recoded_classes(y)
        study, names = self._study(X, np.take(recoded, y) if recoded else y)
        measure = self.measure or study.default_measures[0]
        scores = study.scores([measure], self.costs)[measure]
        # Of the two columns that 120/80 becomes, the better stands for it.
        halves = {name: as_split(name, scores.index) for name in names[scores.index.get_indexer(names) < 0]}
        halves = {name: each for name, each in halves.items() if len(each) > 1}
        best = names.map(lambda name: scores[halves[name]].idxmax() if name in halves else name) if halves else names
        self.scores_ = scores.reindex(best).to_numpy()
        self.r_max_ = self.p_values_ = None
        if self.n_features == "above_noise":
            ranking = study.rank([measure], self.costs).set_index("feature")
            self.r_max_, self.p_values_ = ranking[["r_max", "p_value"]].reindex(best).to_numpy().T
            marked = ranking[ranking.above_noise]
            kept = [*marked.index, *marked.get("partner", ())]
        else:
            kept = study.best_first(measure, self.costs, count=self._count())
            kept = self._before_explained(study, measure, kept) if study.ranked.sites else kept
        wanted = {*kept, *study.dataset.known}
        self.support_ = names.isin([*wanted, *(name for name in halves if wanted.intersection(halves[name]))])
        self.notices_ = [notice.text for notice in (*study.notices, *site_cautions(study, kept, measure, self.costs))]
        if recoded:
            self.notices_.append(f"The classes came numbered from 0, and are taken to be {listed(recoded, 20)}.")
        return self

    def transform(self, X: Any) -> Any:
        """Reduce X to the kept columns."""
        if not (isinstance(X, pd.DataFrame) and X.shape[1] == len(kept := self.get_support())):
            return super().transform(X)
        reduced = super().transform(_as_one_array(X, kept))
        return reduced if isinstance(reduced, np.ndarray) else X.loc[:, kept]  # under `set_output`, with its own types

    def _before_explained(self, study: Study, measure: str, kept: list[str]) -> list[str]:
        """As in the ranking, a column that a site explains gives way to one above noise."""
        ranking = study.rank([measure], self.costs)
        explained = set(ranking.feature[ranking.explained_by.notna()])
        wanted = {*kept, *ranking.feature[ranking.above_noise]} - explained
        for count in range(len(kept), len(kept) + len(explained) + 1):  # one at a time, so that pairs stay together
            first = [name for name in study.best_first(measure, self.costs, count=count) if name in wanted]
            if len(first) >= min(len(kept), len(wanted)):
                break
        return list(dict.fromkeys([*first, *kept]))[: len(kept)]

    def _recoded_classes(self, y: Any) -> list[str]:
        """The labels of the costs, if scikit-learn has replaced them in y by 0, 1, 2.

        A user's own 0 and 1 need not follow the labels' order, and a guess could swap a miss with a false alarm.
        """
        labels = as_costs(self.costs).labels
        codes = [str(code) for code in range(len(labels))]
        if not (labels and isinstance(y, np.ndarray) and y.dtype.kind == "i") or matched_positions(labels, codes):
            return []
        callers = {frame.f_code.co_name for frame, _ in walk_stack(None)}
        if callers.isdisjoint(_RECODING_CALLERS) or not np.array_equal(np.unique(y), range(len(labels))):
            return []
        are_numbers = pd.to_numeric(pd.Series(labels), errors="coerce").notna().all()
        return sorted(labels, key=float if are_numbers else str)

    def _study(self, X: Any, y: Any) -> tuple[Study, pd.Index]:
        """The study of X and y, and what it calls the columns of X."""
        options = self.get_params(deep=False)
        del options["measure"], options["costs"], options["n_features"]
        validate_data(self, X, y, skip_check_array=True)
        if not isinstance(X, pd.DataFrame):
            X = validate_data(self, X, dtype=None, ensure_all_finite=False)
            X = pd.DataFrame(X, columns=getattr(self, "feature_names_in_", None))
            if not hasattr(self, "feature_names_in_"):
                options["include"] = list(X)
        target = str(getattr(y, "name", None) or "y")  # a name such as “died” tells that there may be follow-up
        y = column_or_1d(y, warn=True)
        check_consistent_length(X, y)
        names = pd.Index(column_names(X))
        while target in names:
            target += "′"
        table = pd.concat([X.reset_index(drop=True).set_axis(names, axis=1), pd.Series(y, name=target)], axis=1)
        table.attrs = X.attrs  # the reader's notices
        return Study(table, target, **options), names

    def _count(self) -> int:
        if (count := column_count(self.n_features, self.n_features_in_)) is None:
            raise InputError(
                f"n_features is {self.n_features!r}. Give a count of at least 1, a fraction above 0 and up to 1.0, "
                "or “above_noise”."
            )
        return count

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _as_one_array(X: pd.DataFrame, kept: np.ndarray) -> pd.DataFrame:
    """X with types that one array can hold: numbers if the kept columns are, and otherwise objects. Blanks are NaN."""
    X = X.copy(deep=False)
    for place in np.flatnonzero([not (isinstance(dtype, np.dtype) and dtype.kind in "fiu") for dtype in X.dtypes]):
        cells = X.iloc[:, place]
        if not kept[place]:
            X.isetitem(place, np.zeros(len(X), dtype=np.int8))
        elif getattr(cells.dtype, "categories", cells).dtype.kind in "biuf":
            X.isetitem(place, cells.astype(float))
        else:
            X.isetitem(place, cells.astype(object).where(cells.notna(), np.nan))
    return X
