"""What one column does to the outcome, among patients who are alike in what is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from costfs_core._base.digits import figure, significant
from costfs_core._base.labels import position_of
from costfs_core._base.messages import InputError, Progress, counted, listed, standing_at
from costfs_core._base.parallel import one_blas_thread
from costfs_core.costs.model import CostsLike
from costfs_core.data.dataset import Dataset
from costfs_core.diagnostics.effect_fit import EffectFit
from costfs_core.measures.added.known_model import known_model
from costfs_core.measures.added.regressions import Regression
from costfs_core.measures.added.terms import curve, indicators, orthonormal, pooled
from costfs_core.measures.registry import measures_named
from costfs_core.settings import ADDED, Baseline
from costfs_core.study import Study, require_study

POINTS = 19  # along a numeric column, from its 5th to its 95th percentile
MOST_CATEGORIES = 12
MOST_EFFECTS = 20  # in a table of the marked columns
_CLEARER = 2  # times, for another class to be shown in place of the case
_STEP = "Estimating adjusted effects"


@dataclass(frozen=True, eq=False, kw_only=True)
class AdjustedEffect:
    """One column's effect beyond others. Intervals are of 95%, and NaN stands for what cannot be told.

    Attributes
    ----------
    label : str or None
        The class whose risk this is. None for a numeric outcome.
    beyond : tuple of str
        The columns that were adjusted for.
    rows : int
        The number of rows used.
    curve : DataFrame
        `value`, `estimate`, `low` and `high`: the risk, or a numeric outcome's mean, if everyone had that value.
    contrasts : DataFrame
        `feature`, `compared`, `estimate`, `low` and `high`: odds ratios, or differences in a numeric outcome. The
        clearest comes first. With more than two classes, `label` names the one whose odds these are.
    turn : float or None
        The value between the quartiles at which the curve clearly turns, so that comparing them understates it.
    matched : bool
        Whether the odds ratios are conditional on matched sets.
    """

    feature: str
    outcome: str
    label: str | None
    beyond: tuple[str, ...]
    rows: int
    curve: pd.DataFrame
    contrasts: pd.DataFrame
    turn: float | None = None
    matched: bool = False

    @property
    def title(self) -> str:
        what = f"mean {self.outcome}" if self.label is None else f"risk of “{self.label}”"
        return f"Adjusted {what}" if self.beyond else what[0].upper() + what[1:]

    @property
    def sentence(self) -> str:
        """The clearest contrast, in words."""
        first = self.contrasts.iloc[0]
        what = f"the difference in “{self.outcome}”" if self.label is None else f"the odds ratio for “{self.label}”"
        what += " within matched sets" if self.matched else ""
        size = f"is {figure(first.estimate)} (95% interval {figure(first.low)} to {figure(first.high)})"
        if np.isnan(first.estimate):
            size = "cannot be estimated from these rows"
        start = f"Adjusted for {listed(self.beyond)}, {what}" if self.beyond else what[0].upper() + what[1:]
        sentence = f"{start} {size}, with “{self.feature}” at {first.compared}."
        if self.turn is None:
            return sentence
        shape = "highest" if self.curve.value[self.curve.estimate.idxmax()] == self.turn else "lowest"
        return (
            f"{sentence} That understates the link, since the {'mean' if self.label is None else 'risk'} is {shape} in "
            f"between, near {significant(self.turn, 3)}."
        )

    @property
    def caption(self) -> str:
        others = " while the rest stays as it is" if self.beyond else ""
        level = " The matching sets the level of these risks, so read only their shape." if self.matched else ""
        return (
            f"The chart gives all {counted(self.rows, 'row')} each value in turn{others}.{level} Its 95% intervals "
            "ignore costs, and do not allow for the number of columns tried."
        )


def effect_cells(contrasts: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Rows of `contrasts` as text, under headings."""
    size = "Difference" if study.dataset.response.is_numeric else "Odds ratio"
    texts = contrasts[["estimate", "low", "high"]].map(figure, na_action="ignore").astype("str")
    cells = {size: texts.estimate, "95% interval": texts.low + " to " + texts.high}
    what = {"Column": contrasts.feature} | ({"Odds of": contrasts.label} if "label" in contrasts else {})
    return pd.DataFrame(what | {"Compared": contrasts.compared} | cells).fillna("–")


def adjusted_effect(
    study: Study, feature: str, label: object = None, measure: str = ADDED, *, progress: Progress | None = None
) -> AdjustedEffect:
    """The risk across one column's values and its odds ratio, adjusted for the study's known columns.

    A number enters as a spline, and its upper quartile is compared with its lower. Each category is compared with
    the commonest. A numeric outcome gives means and their differences instead.

    Parameters
    ----------
    study : Study
        A site, batch or date that goes with its outcome is adjusted for too.
    feature : str
        The column. Rows where it is blank are left out.
    label : str, optional
        The class to set against all others. By default the case, unless the column tells far more about another, as
        when the case is the middle one of three grades.
    measure : str
        Any other than "added" adjusts for sites alone.
    progress : callable, optional
        As in `Study.rank`.

    Returns
    -------
    AdjustedEffect
        With the tables `curve` and `contrasts`, and a `sentence`.

    Examples
    --------
    >>> import costfs_core as cf
    >>> study = cf.Study(cf.make_problem("C2u")[0], "class", known=["A-c1-90"])
    >>> bool(cf.adjusted_effect(study, "A-c2-90", "c2").contrasts.low[0] > 1)
    True
    """
    require_study(study, progress)
    return _Adjuster(study, measure).effect(feature, label, standing_at(progress, 0, _STEP))


def marked_effects(
    study: Study, costs: CostsLike, baseline: Baseline, progress: Progress | None = None
) -> pd.DataFrame | None:
    """The `contrasts` of the first columns that `added` puts above noise, if there are any."""
    ranking = study.rank([ADDED], costs, baseline, progress=progress)
    adjuster, features, found = _Adjuster(study, ADDED), ranking.feature[ranking.above_noise].head(MOST_EFFECTS), []
    for done, feature in enumerate(features):
        found.append(adjuster.effect(feature, None, standing_at(progress, done / len(features), _STEP)).contrasts)
    return pd.concat(found, ignore_index=True) if found else None


class _Values(NamedTuple):
    """A column's terms, and the rows that hold the values to show and to compare."""

    terms: np.ndarray
    shown: dict[float | str, int]
    compared: dict[str, tuple[int, int]]


class _Adjuster:
    def __init__(self, study: Study, measure: str) -> None:
        [entry] = measures_named([measure])
        self._dataset, self._covariates = study.ranked, study.covariates(entry.name)
        self._models: dict[tuple[str, ...], Regression] = {}

    @one_blas_thread()
    def effect(self, feature: str, label: object, progress: Progress | None) -> AdjustedEffect:
        dataset = self._dataset
        if feature not in dataset.position:
            raise InputError(f"“{feature}” is not among the ranked columns.")
        others = [each for each in self._covariates if each.name != feature]
        if (beyond := tuple(sorted(each.name for each in others))) not in self._models:
            self._models[beyond] = known_model(dataset, others, progress=progress)
        model, column = self._models[beyond], dataset.values[dataset.position[feature]]
        rows = model.rows[~np.isnan(column[model.rows])]
        if len(np.unique(column[rows])) < 2:
            raise InputError(f"“{feature}” does not vary among the rows that can be used, so it has no effect to show.")
        values, basis = _values_of(column[rows], dataset.levels.get(feature)), orthonormal(model.terms[:, rows])
        fits = {}
        for each in _classes_to_try(dataset, label):
            standing_at(progress, 0, _STEP)
            fits[each] = EffectFit(dataset, rows, basis, values.terms, each)
        clarity = {each: max(own.clarity(*pair) for pair in values.compared.values()) for each, own in fits.items()}
        first, clearest = next(iter(fits)), max(fits, key=clarity.__getitem__)
        chosen = clearest if clarity[clearest] > max(_CLEARER * clarity[first], 1) else first
        fit, name = fits[chosen], None if chosen is None else dataset.classes[chosen]
        bounds = ["estimate", "low", "high"]
        points = pd.DataFrame([fit.if_all_were(row) for row in values.shown.values()], columns=bounds)
        points.insert(0, "value", list(values.shown))
        order = sorted(values.compared, key=lambda each: -fit.clarity(*values.compared[each]))
        contrasts = pd.DataFrame([fit.contrast(*values.compared[each]) for each in order], columns=bounds)
        if len(dataset.classes) > 2:
            contrasts["label"] = name
        return AdjustedEffect(
            feature=feature,
            outcome=dataset.response.column,
            label=name,
            beyond=beyond,
            rows=len(rows),
            curve=points,
            contrasts=pd.DataFrame({"feature": feature, "compared": order}).join(contrasts),
            turn=None if feature in dataset.levels else _turn(fit, values, points.estimate, column[rows]),
            matched=dataset.matched_sets is not None,
        )


def _classes_to_try(dataset: Dataset, label: object) -> list[int | None]:
    """The one to prefer comes first."""
    if dataset.response.is_numeric:
        return [None]
    if label is None:
        return (
            list(dict.fromkeys([dataset.case, *dataset.class_order.tolist()]))
            if len(dataset.classes) > 2
            else [dataset.case]
        )
    if (position := position_of(label, dataset.classes)) is None:
        raise InputError(f"There is no class “{label}”. Choose among {listed(dataset.classes, 20)}.")
    return [position]


def _turn(fit: EffectFit, values: _Values, estimates: pd.Series, column: np.ndarray) -> float | None:
    """A peak or a trough between the compared values, which clearly differs from both ends of the curve."""
    [(high, low)], shown = values.compared.values(), list(values.shown.values())
    for row in (shown[estimates.argmax()], shown[estimates.argmin()]):
        if column[low] < column[row] < column[high] and min(fit.clarity(row, shown[end]) for end in (0, -1)) > 1:
            return float(column[row])
    return None


def _values_of(column: np.ndarray, levels: Sequence[str] | None) -> _Values:
    if levels is not None:
        codes = pooled(column, MOST_CATEGORIES)
        present, rows, sizes = np.unique(codes, return_index=True, return_counts=True)
        names = ["all the rarer ones" if code < 0 else f"“{levels[int(code)]}”" for code in present]
        base = 0 if len(present) == 2 else int(sizes.argmax())  # so “yes” against “no”
        pairs = {f"{name} against {names[base]}": (rows[at], rows[base]) for at, name in enumerate(names) if at != base}
        shown: dict[float | str, int] = {name.strip("“”"): row for name, row in zip(names, rows, strict=True)}
        return _Values(np.delete(indicators(codes), base, axis=0), shown, pairs)
    order = np.argsort(column, kind="stable")
    points = order[np.linspace(0.05 * len(order), 0.95 * len(order), POINTS).astype(int)]
    low, high = order[[len(order) // 4, -1 - len(order) // 4]]
    note = " (its upper and lower quartile)" if len(np.unique(column)) > 2 else ""
    if column[low] == column[high]:  # most rows share a value: compare it with the middle of the others
        others = order[column[order] != column[low]]
        low, high = sorted([low, others[len(others) // 2]], key=lambda row: column[row])
        note = ""
    compared = f"{significant(column[high], 4)} against {significant(column[low], 4)}{note}"
    shown = dict(sorted({float(column[row]): row for row in [*points, low, high]}.items()))
    return _Values(curve(column, 3), shown, {compared: (high, low)})
