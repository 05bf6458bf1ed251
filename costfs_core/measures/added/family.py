"""The measure `added`. Its statistics are a regression on the known columns, and each other column's terms."""

import numpy as np

from costfs_core._base.messages import InputError, Notice, Progress, counted, listed, listed_with
from costfs_core.costs.model import CostModel
from costfs_core.measures.added.gains import Gains
from costfs_core.measures.added.known_model import known_covariates
from costfs_core.measures.baseline import Chance, common_line
from costfs_core.measures.family import Family, Scores
from costfs_core.settings import Parameters

MANY_LEFT_OUT = 0.1


class Added(Family):
    title = "Beyond what is known"
    takes_numeric_outcome = True
    adjusts = True
    _latest: tuple[bytes, np.ndarray] | None = None
    _least_room = 0

    def scores(self, formula: None, costs: CostModel, progress: Progress | None) -> Scores:
        return Scores(self._observed(costs, progress)[0], self._gains(progress).tested)

    def chance(self, formula: None, costs: CostModel, scores: Scores, progress: Progress | None) -> Chance:
        return common_line(scores.values, self._maxima(costs, progress))

    def shuffled(self, formula: None, costs: CostModel, feature: int, progress: Progress | None) -> np.ndarray:
        return self._maxima(costs, progress, feature)

    def details(self, formula: None, costs: CostModel, scores: Scores) -> dict[str, np.ndarray]:
        return {"alone": self._observed(costs, None)[1]} if self.dataset.known else {}

    def follow(self, whole: "Added", progress: Progress | None) -> None:
        """A sample gives no verdicts, so it is not refused the known columns that its table can carry."""
        self._least_room = whole._gains(progress).model.parameters

    @property
    def notices(self) -> tuple[Notice, ...]:
        if "gains" not in self._kept:
            return ()
        dataset, gains, notices = self.dataset, self._gains(None), []
        if left_out := len(dataset.y) - len(gains.model.rows):
            blank = [name for name in dataset.known if dataset.has_blanks[dataset.position[name]]]
            text = (
                f"Left out of what columns add: {counted(left_out, 'row')} of {len(dataset.y):,} with a blank in "
                f"{'any of ' if len(blank) > 1 else ''}{listed(blank)}. There, a mere proxy would stand in for "
                "the blank."
            )
            notices.append(Notice(text, caution=left_out > MANY_LEFT_OUT * len(dataset.y)))
        if names := sorted(dataset.features[feature] for feature in gains.too_blank):
            text = (
                f"{listed_with(names, 'is', 'are')} measured in too few cases, or too few others, to tell what it adds."
            )
            notices.append(Notice(text))
        return tuple(notices)

    @classmethod
    def method(cls, formulas: list[None], parameters: Parameters, costs: CostModel) -> str:
        return (
            "Added value was each column's score statistic, as a normal score with or without a 3-knot spline or as "
            "indicators, in a regression on the known columns: logistic for classes, and linear on the normal scores "
            "of a numeric outcome. Known columns entered as restricted cubic splines of normal scores or as "
            "indicators, with the products and finer terms that score tests called for; rows with a blank in them "
            "were left out. "
            "In place of permutations, outcomes were redrawn from the fitted model, or residuals given random signs. "
            "In matched sets, every term was centred and residuals were permuted within each set."
        )

    def _gains(self, progress: Progress | None) -> Gains:
        if self.dataset.is_known.all():
            raise InputError("Every column is known, so none is left to add anything. Choose fewer known columns.")
        return self.keep(
            "gains", lambda: Gains(self.dataset, known_covariates(self.dataset), progress, self._least_room)
        )

    def _observed(self, costs: CostModel, progress: Progress | None) -> np.ndarray:
        weights = costs.cost_weights
        if not self._latest or self._latest[0] != weights.tobytes():
            self._latest = weights.tobytes(), self._gains(progress).observed(weights, progress)
        return self._latest[1]

    def _maxima(self, costs: CostModel, progress: Progress | None, only: int | None = None) -> np.ndarray:
        count, seed = self.parameters.shuffles, self.parameters.seed
        return self._gains(progress).maxima(costs.cost_weights, count, seed, progress, only)
