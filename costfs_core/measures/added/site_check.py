"""Whether a marked column only differs between sites, or drifts with the date, as the outcome does."""

import numpy as np

from costfs_core._base.messages import InputError, Notice, Progress, listed
from costfs_core.data.dataset import Dataset
from costfs_core.data.sites import Covariate
from costfs_core.measures.added.gains import Gains
from costfs_core.measures.added.known_model import complete_rows, covariate, known_model, parameters_of, room_for
from costfs_core.measures.added.score_test import TYPICAL_LEVEL, ScoreTest
from costfs_core.measures.added.terms import Candidates, of_column, orthonormal, pooled
from costfs_core.measures.baseline import ALPHA, Chance, common_line
from costfs_core.measures.family import Scores
from costfs_core.settings import Parameters

GOES_WITH_OUTCOME = 0.2  # a p-value; lenient, since testing beyond a site that does not matter costs little
GOES_WITH_SITE = 0.01
LEAST_LEFT = 0.25  # of the outcome's variance, once the date is allowed for
PAIRED_CATEGORIES = 4


class SiteCheck:
    """The test is that of `added`, at equal costs, with the sites known too. So it is run once."""

    def __init__(
        self, dataset: Dataset, known: list[Covariate], parameters: Parameters, progress: Progress | None
    ) -> None:
        self._dataset, self._known, self._equal = dataset, known, np.ones(len(dataset.classes))
        self.sites, self._cautions = self._that_matter()
        self._explanations: dict[tuple[int, int], str | None] = {}
        if self.sites:
            gains = Gains(dataset, [*known, *self.sites], progress)
            beyond, self._alone = gains.observed(self._equal, progress)
            self._beyond = common_line(
                beyond, gains.maxima(self._equal, parameters.shuffles, parameters.seed, progress)
            )
            self._tested = gains.tested

    def verdicts(self, scores: Scores, chance: Chance, unnamed_partners: bool) -> tuple[Chance, np.ndarray]:
        """`chance` with the explained columns no longer marked, and for each feature the site that explains it."""
        explained_by = np.full(len(scores.values), None)
        if not self.sites:
            return chance, explained_by
        doubtful = (chance.p_value <= ALPHA) & (self._beyond.p_value > ALPHA) & self._tested
        if unnamed_partners:  # a column that shows nothing on its own was marked for what this test cannot see
            doubtful &= self._alone > self._beyond.r_max / 2
        for feature in np.flatnonzero(doubtful).tolist():
            pair = feature, -1 if scores.partners is None else int(scores.partners[feature])
            if pair not in self._explanations:
                self._explanations[pair] = self._explanation(*pair)
            explained_by[feature] = self._explanations[pair]
        p_values = np.where(explained_by.astype(bool), self._beyond.p_value, chance.p_value)
        return Chance(chance.r_max, p_values), explained_by

    @property
    def notices(self) -> list[Notice]:
        notices = [Notice(text, caution=True) for text in self._cautions]
        if names := listed([site.name for site in self.sites]):
            notices.append(Notice(f"The outcome may vary with {names}, so marked columns were tested beyond that too."))
        return notices

    def _that_matter(self) -> tuple[list[Covariate], list[str]]:
        """The sites that go with the outcome: those that can be allowed for, the clearest first, and cautions."""
        dataset, model = self._dataset, known_model(self._dataset, self._known)
        test = ScoreTest(model, self._equal)
        p_values = [test.p_values(of_column(site.values[model.rows], site.nominal))[0] for site in dataset.sites]
        chosen: list[Covariate] = []
        cautions = []
        for place in np.argsort(p_values, kind="stable")[: np.count_nonzero(np.less(p_values, GOES_WITH_OUTCOME))]:
            site, others = dataset.sites[place], [*self._known, *chosen]
            rows = complete_rows(dataset, [*others, site])
            room = room_for(dataset, rows) - sum(parameters_of(each, rows) for each in others)
            if site.nominal and room > 0:
                site = site._replace(values=pooled(site.values, room + 1))
            if not 0 < parameters_of(site, rows) <= room:
                cautions.append(f"The outcome may vary with “{site.name}”, and cases are too few to allow for that.")
            elif not site.nominal and self._information([site]) < LEAST_LEFT * self._information([]):
                # Such a date is most often set by the outcome, and no column could pass beyond it.
                cautions.append(
                    f"“{site.name}” nearly decides the outcome, so columns could not be tested beyond it. If the "
                    "classes were measured at different times, any finding here may be drift."
                )
            else:
                chosen.append(site)
        return chosen, cautions

    def _information(self, covariates: list[Covariate]) -> float:
        return known_model(self._dataset, covariates).information(self._equal).trace().mean()

    def _explanation(self, feature: int, partner: int) -> str | None:
        name = self._dataset.features[feature]
        if any(name == site.name for site in self._dataset.sites):
            return None
        # A column with no tie of its own can still help its partner to tell the site.
        columns = [feature] if partner < 0 else [feature, partner]
        p_value, site = min((self._tie(column, site), site.name) for column in columns for site in self.sites)
        return None if p_value >= GOES_WITH_SITE or (partner >= 0 and self._pair_survives(feature, partner)) else site

    def _tie(self, feature: int, site: Covariate) -> float:
        """The p-value of the column's link with the site, from Pillai's trace."""
        from scipy.special import chdtrc  # slow to load

        column = covariate(self._dataset, feature)
        rows = complete_rows(self._dataset, [column, site])
        own, other = (orthonormal(of_column(each.values[rows], each.nominal).terms[0])[1:] for each in (column, site))
        return float(chdtrc(max(len(own) * len(other), 1), np.square(own @ other.T).sum() / len(rows)))

    def _pair_survives(self, feature: int, partner: int) -> bool:
        """Whether the column and its products with its partner add to the partner and the sites."""
        pair = covariate(self._dataset, feature), covariate(self._dataset, partner)
        try:
            model = known_model(self._dataset, [*self.sites, pair[1]])
        except InputError:
            return True
        own, other = (of_column(each.values[model.rows], each.nominal, most=PAIRED_CATEGORIES) for each in pair)
        products = own.terms[:, :, None] * orthonormal(other.terms[0])
        candidates = Candidates.of(products.reshape(1, -1, len(model.rows)), own.blank)
        return bool(ScoreTest(model, self._equal).p_values(candidates)[0] < TYPICAL_LEVEL)
