"""A dataset with its cost-free statistics, scored and ranked for any costs."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeVar, cast, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from costfs_core._base.labels import as_names
from costfs_core._base.messages import InputError, Notice, Progress, listed, require_progress
from costfs_core.costs.model import CostModel, CostsLike, as_costs, cost_model
from costfs_core.data import build_dataset
from costfs_core.data.column_check import as_cautions, questions
from costfs_core.data.dataset import Dataset
from costfs_core.data.sites import Covariate
from costfs_core.measures.added.known_model import known_covariates
from costfs_core.measures.added.site_check import SiteCheck
from costfs_core.measures.baseline import Chance
from costfs_core.measures.family import Family, Scores
from costfs_core.measures.order import partners_together
from costfs_core.measures.pairs.family import Pairs
from costfs_core.measures.paper_baseline import best_random, with_random_attributes
from costfs_core.measures.ranking import ranking_table, texts
from costfs_core.measures.registry import MEASURES, Measure, measures_named
from costfs_core.settings import ADDED, DEFAULT_MEASURES, Baseline, Columns, Costs, Outcome, Parameters, Settings

Kind = TypeVar("Kind", bound=Family)


class Study:
    """A table and its outcome, ready to be ranked at any costs.

    A study keeps the slow statistics, which do not depend on costs, so reuse it when you try other costs. It makes
    the same decisions about rows and columns as the Data page, and lists them in `notices`.

    Parameters
    ----------
    table : DataFrame
        Numeric dtypes are numbers, and so are durations, in days. Text is typed as in a file, but up to 10 plain
        numbers held as text are categories, as are `category` and `bool`. Labels that differ only in padding or case
        are one. "?", "." and "NA" are blanks.
    target : str
        The outcome's column: 2 to 20 classes, or a number. An ordered `Categorical` keeps its order.
    known : sequence of str
        Columns that you know already. The default measure is then `added`, and every panel holds them.
    time : str or False, optional
        The column of follow-up time, which makes the outcome the event by a horizon. By default, a column that is
        plainly follow-up time is used beside an outcome named like an event. False takes the outcome as it stands.
    horizon : float, optional
        In the units of `time`. By default, the median follow-up or the last time before it with enough at risk.
    nominal : sequence of str
        Columns of numbers to treat as categories.
    exclude : sequence of str
        Columns to leave out.
    include : sequence of str
        Columns to rank although they look like record numbers, names, free text, dates or leaks of the outcome.
    patient : str or bool
        The column that ties a patient's visits together. True looks for one, and False takes each row as a patient.
    keep_copies : bool
        Whether copied rows count as often as they occur. By default they count once.
    keep_codes : sequence of str
        Columns in which a value such as 999, −9 or "unknown" is real, and not a code for blank.
    case : str, optional
        The class to catch. By default, the rarest that is not plainly healthy, or "yes" to a named condition.
    split_at : float, optional
        Makes two classes of a numeric outcome, such as "at most 7" and "above 7".
    neighbors : int
        ReliefF's neighbours in each class.
    sigma : float or None
        How slowly their weights fall with rank. None weighs them equally.
    shuffles : int
        The number of shuffles behind R_max, from 19 to 9,999.
    seed : int
        The seed of every random draw.
    coalition_size : int
        FSSH's largest coalition, up to 32.
    fssh_neighbors : int
        FSSH's neighbours, up to 200.

    Attributes
    ----------
    dataset : Dataset
        The table as arrays: every row with an outcome, and copies once.
    ranked : Dataset
        What the measures see: those of its rows that a test may take as independent.
    parameters : Parameters
        The last six arguments.

    Examples
    --------
    >>> import costfs_core as cf
    >>> table, costs = cf.make_problem("C2i")
    >>> study = cf.Study(table, "class")
    >>> study.rank().feature[0], study.rank(costs=costs).feature[0]
    ('A-c1-90', 'A-c2-90')
    """

    dataset: Dataset
    ranked: Dataset
    _declined: Sequence[tuple[str, str]] | None = ()  # None where the questions are not the study's to ask

    def __init__(
        self,
        table: pd.DataFrame,
        target: Any,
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
        case: Any = None,
        split_at: float | None = None,
        neighbors: int = Parameters.neighbors,
        sigma: float | None = Parameters.sigma,
        shuffles: int = Parameters.shuffles,
        seed: int = Parameters.seed,
        coalition_size: int = Parameters.coalition_size,
        fssh_neighbors: int = Parameters.fssh_neighbors,
    ) -> None:
        parameters = Parameters(
            neighbors=neighbors,
            sigma=sigma,
            shuffles=shuffles,
            seed=seed,
            coalition_size=coalition_size,
            fssh_neighbors=fssh_neighbors,
        )
        columns = Columns(
            nominal=as_names(nominal),
            exclude=as_names(exclude),
            include=as_names(include),
            patient=patient,
            keep_copies=keep_copies,
            keep_codes=as_names(keep_codes),
            known=as_names(known),
        )
        time = time if isinstance(time, bool) else True if time is None else str(time)
        outcome = Outcome(column=str(target), split_at=split_at, case=case, time=time, horizon=horizon)
        self._start(build_dataset(table, outcome, columns), parameters)

    @classmethod
    def from_settings(cls, table: pd.DataFrame, settings: Settings) -> "Study":
        """Make the study that saved choices describe, with their merged classes, codes for blank and the rest.

        Parameters
        ----------
        table : DataFrame
            The data.
        settings : Settings
            Its `outcome`, `columns`, `declined` and `parameters` are used. Give its `costs` to `rank` yourself.

        Returns
        -------
        Study

        Examples
        --------
        >>> import costfs_core as cf
        >>> from costfs_core.settings import Outcome
        >>> settings = cf.Settings(outcome=Outcome(column="class", dropped=("c3",)))
        >>> sorted(cf.Study.from_settings(cf.make_problem("C3u")[0], settings).dataset.classes)
        ['c1', 'c2']
        """
        study = cls.from_dataset(build_dataset(table, settings.outcome, settings.columns), settings.parameters)
        study._declined = settings.declined
        return study

    @classmethod
    def from_dataset(cls, dataset: Dataset, parameters: Parameters) -> "Study":
        """The study of rows and columns that are already arrays, such as one fold's."""
        study = cls.__new__(cls)
        study._start(dataset, parameters)
        study._declined = None
        return study

    def _start(self, dataset: Dataset, parameters: Parameters) -> None:
        self.dataset = dataset
        self.parameters = parameters
        self.ranked = dataset.independent_rows(parameters.seed, "visits")
        self._families: dict[type[Family], Family] = {}
        self._widened: tuple[Study, np.ndarray] | None = None
        self._site_checks: dict[bool, SiteCheck] = {}  # by whether the known columns are allowed for too

    @property
    def default_measures(self) -> tuple[str, ...]:
        """What is ranked when no measure is named: `mdl_paired`, or `added` with known columns or a numeric outcome."""
        return (ADDED,) if self.dataset.known or self.dataset.response.is_numeric else DEFAULT_MEASURES

    @cached_property
    def unanswered(self) -> tuple[Notice, ...]:
        """The `notices` that the Data page would ask about, such as a column that nearly decides the outcome."""
        return () if self._declined is None else as_cautions(questions(self.dataset, self._declined))

    @property
    def notices(self) -> tuple[Notice, ...]:
        """What was left out, decided or sampled so far, with the reader's cautions and any urgent questions."""
        return self.notices_about(list(MEASURES))

    def notices_about(self, measures: Sequence[str]) -> tuple[Notice, ...]:
        """The `notices`, without what only other measures have sampled.

        Parameters
        ----------
        measures : sequence of str
            Keys of `MEASURES`.

        Returns
        -------
        tuple

        Examples
        --------
        >>> import costfs_core as cf
        >>> table, costs = cf.make_problem("C2i")
        >>> study = cf.Study(table.assign(MRN=range(1000)), "class")
        >>> "“MRN”" in study.notices_about(["mdl"])[0].text
        True
        """
        used = filter(None, map(self._families.get, dict.fromkeys(MEASURES[name].family for name in measures)))
        checks = filter(None, (self._site_checks.get(MEASURES[name].family.adjusts) for name in measures))
        sources: list[Family | SiteCheck] = [*used, *checks]
        sampled = dict.fromkeys(notice for each in sources for notice in each.notices)
        return (*self.dataset.notices, *sampled, *self.unanswered)

    def cost_model(self, costs: CostsLike = None) -> CostModel:
        """Check costs against the classes, and work out what follows from them.

        Parameters
        ----------
        costs : DataFrame or Costs, optional
            As in `rank`.

        Returns
        -------
        CostModel
            Its arrays are in the order of `dataset.classes`.

        Examples
        --------
        >>> import costfs_core as cf
        >>> table, costs = cf.make_problem("C2i")
        >>> study = cf.Study(table, "class")
        >>> study.cost_model(costs).expected_shares.round(2).tolist()
        [0.31, 0.69]
        """
        self.dataset.response.require_classes("costs")
        return self._costs(costs)

    def scores(
        self, measures: Sequence[str] | None, costs: CostsLike = None, *, progress: Progress | None = None
    ) -> pd.DataFrame:
        """Score every column, without running any shuffles.

        Parameters
        ----------
        measures, costs, progress
            As in `rank`.

        Returns
        -------
        DataFrame
            A row for each column, and a column for each measure.

        Examples
        --------
        >>> import costfs_core as cf
        >>> table, costs = cf.make_problem("C2i")
        >>> study = cf.Study(table, "class")
        >>> study.scores(["mdl", "mdl_sampled"], costs).idxmax().tolist()
        ['A-c1-90', 'A-c2-90']
        """
        model = self._costs(costs)
        order = self.ranked.in_table_order
        chosen = self._measures(measures)
        scores = np.array([self._scores(each, model, progress).values[order] for each in chosen], dtype=float)
        features = pd.Index(texts(self.ranked.table_names), name="feature", copy=False)
        names = pd.Index(texts(pa.array([each.name for each in chosen], pa.large_string())), copy=False)
        return pd.DataFrame(scores.T, index=features, columns=names, copy=False)

    def best_first(
        self, measure: str, costs: CostsLike = None, *, count: int | None = None, progress: Progress | None = None
    ) -> list[str]:
        """Order the columns by score alone, without running any shuffles.

        A column that owes most of its score to its partner is followed by it, and `count` does not part the two.

        Parameters
        ----------
        measure : str
            A key of `MEASURES`.
        count : int, optional
            How many to take. By default, all.
        costs, progress
            As in `rank`.

        Returns
        -------
        list of str

        Examples
        --------
        >>> import costfs_core as cf
        >>> table, costs = cf.make_problem("C2i")
        >>> study = cf.Study(table, "class")
        >>> study.best_first("mdl_paired", costs, count=1)
        ['A-c2-90']
        """
        [entry] = measures_named([measure])
        scores = self._scores(entry, self._costs(costs), progress)
        return [self.ranked.features[index] for index in partners_together(scores, count)]

    def rank(
        self,
        measures: Sequence[str] | None = None,
        costs: CostsLike = None,
        baseline: Baseline = "matched",
        *,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """Rank the columns, each beside R_max, the score that chance alone can reach.

        Parameters
        ----------
        measures : sequence of str, optional
            Keys of `MEASURES`. By default, `default_measures`.
        costs : DataFrame or Costs, optional
            The cost of each mistake, labelled by class, rows true and columns decided. By default, each costs 1.
        baseline : {"matched", "paper"}
            Where R_max comes from. "matched" shuffles your data. "paper" takes the best of five random yes/no
            columns, and promises no error rate.
        progress : callable, optional
            Called on your thread with the share done and the step's name. Raising from it cancels the work.

        Returns
        -------
        DataFrame
            A row for each measure and column. `added` has no row for a known column.

            - `measure`, `feature`: their names.
            - `rank`: from 1, with columns above noise first and then by score. Equal scores share a rank.
            - `score`, `r_max`, `above_noise`: the score, the level that it must pass, and whether it does.
            - `p_value`: family-wise, so it allows for the number of columns. It is blank under the paper's baseline.
              It and `r_max` are blank where rows are dependent and cannot be grouped.
            - `cut`: where a one-column measure splits a column of numbers.
            - `partner`, `direction`: from `mdl_paired`, the column's partner and words such as "higher in cases".
            - `alone`: the score without that partner or, for `added`, with nothing known.
            - `explained_by`: only if the table has a site, batch or date. It names the one that accounts for the
              score, which is then not above noise.
            - `standard_error`: only from a measure that samples, as `fssh` does on large tables.

        Examples
        --------
        >>> import costfs_core as cf
        >>> table, costs = cf.make_problem("C2xi")
        >>> best = cf.Study(table, "class").rank(costs=costs).iloc[0]
        >>> sorted([best.feature, best.partner]), bool(best.above_noise)
        (['X1-c2-90', 'X2-c2-90'], True)
        """
        if baseline not in get_args(Baseline):
            raise InputError(f"There is no baseline “{baseline}”. Choose among {listed(get_args(Baseline))}.")
        model = self._costs(costs)
        rank_one = self._rank_matched if baseline == "matched" else self._rank_as_paper
        tables = [rank_one(each, model, progress) for each in self._measures(measures)]
        return pd.concat(tables, ignore_index=True) if len(tables) > 1 else tables[0]

    def shuffled_scores(
        self, measure: str, feature: str, costs: CostsLike = None, *, progress: Progress | None = None
    ) -> np.ndarray:
        """Give what one column scores in each of its shuffles.

        Parameters
        ----------
        measure : str
            A key of `MEASURES`.
        feature : str
            The column.
        costs, progress
            As in `rank`.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> import costfs_core as cf
        >>> table, costs = cf.make_problem("C2i")
        >>> study = cf.Study(table, "class")
        >>> study.shuffled_scores("mdl_sampled", "A-c2-90", costs).shape
        (199,)
        """
        [entry] = measures_named([measure])
        if feature not in self.ranked.position:
            raise InputError(f"“{feature}” is not among the ranked columns.")
        require_progress(progress)
        position = self.ranked.position[feature]
        return self._family(entry).shuffled(entry.formula, self._costs(costs), position, progress)

    def admitted_pairs(self, *, progress: Progress | None = None) -> list[tuple[str, str]]:
        """Find the pairs of columns that tell more together than chance allows, whatever the costs.

        These are the pairs among which `mdl_paired` finds each column's partner.

        Parameters
        ----------
        progress : callable, optional
            As in `rank`.

        Returns
        -------
        list of (str, str)
            The strongest first. The risk that any pair holds an unrelated column is at most 1%.

        Examples
        --------
        >>> import costfs_core as cf
        >>> [sorted(pair) for pair in cf.Study(cf.make_problem("C2xi")[0], "class").admitted_pairs()]
        [['X1-c1-90', 'X2-c1-90'], ['X1-c2-90', 'X2-c2-90']]
        """
        self.dataset.response.require_classes("pairs of columns")
        require_progress(progress)
        names = self.ranked.features
        return [(names[first], names[second]) for first, second in self._kept_family(Pairs).pairs(progress)]

    def ranks(self, measure: str) -> np.ndarray:
        """Whether the measure ranks each feature. One that adjusts for the known columns leaves them out."""
        return ~(self.ranked.is_known & MEASURES[measure].family.adjusts)

    def covariates(self, measure: str) -> list[Covariate]:
        """What a measure's verdicts allow for: any sites that go with the outcome, and for `added` what is known."""
        adjusts = MEASURES[measure].family.adjusts
        sites = self._site_check(adjusts, None).sites if self.ranked.sites else []
        return [*(known_covariates(self.ranked) if adjusts else ()), *sites]

    def sample(self, rows: np.ndarray, measure: str, *, progress: Progress | None = None) -> "Study":
        """The study of these positions in `ranked`, to see how far one measure's scores stray from those here."""
        sample = Study.from_dataset(self.ranked.take(rows), self.parameters)
        sample.follow(self, measure, progress)
        return sample

    def follow(self, whole: "Study", measure: str, progress: Progress | None) -> None:
        """Take over what this measure has decided on the `whole`, of whose rows these are some."""
        [entry] = measures_named([measure])
        self._family(entry).follow(whole._family(entry), progress)

    def sample_scores(
        self, samples: Sequence[np.ndarray], measure: str, *, follow: bool, progress: Progress | None = None
    ) -> list[Scores]:
        """For a measure that shares searches: each `sample`'s scores or, unless they `follow`, each as a new table."""
        return self._family(MEASURES[measure]).sample_scores(samples, follow, progress)

    def _measures(self, names: Sequence[str] | None) -> list[Measure]:
        return measures_named(self.default_measures if names is None else names)

    def _costs(self, costs: CostsLike) -> CostModel:
        if (costs := as_costs(costs)) != Costs():
            self.dataset.response.require_classes("costs")
        return cost_model(costs, self.ranked.classes, self.ranked.shares, self.dataset.patient_shares)

    def _family(self, measure: Measure) -> Family:
        if not measure.family.takes_numeric_outcome:
            self.dataset.response.require_classes(f"“{measure.label}”")
        return self._kept_family(measure.family)

    def _kept_family(self, kind: type[Kind]) -> Kind:
        if kind not in self._families:
            self._families[kind] = kind(self.ranked, self.parameters, *map(self._kept_family, kind.builds_on))
        return cast(Kind, self._families[kind])

    def _scores(self, measure: Measure, costs: CostModel, progress: Progress | None) -> Scores:
        require_progress(progress)
        return self._family(measure).scores(measure.formula, costs, progress)

    def _rank_matched(self, measure: Measure, costs: CostModel, progress: Progress | None) -> pd.DataFrame:
        scores = self._scores(measure, costs, progress)
        if self.ranked.design.dependent:
            chance = _no_verdict(scores)
        else:
            chance = self._family(measure).chance(measure.formula, costs, scores, progress)
        details = self._family(measure).details(measure.formula, costs, scores)
        if self.ranked.sites:
            check = self._site_check(measure.family.adjusts, progress)
            chance, explained_by = check.verdicts(scores, chance, measure.family.compares_rows)
            details["explained_by"] = pd.array(explained_by, "str")
        return ranking_table(measure.name, self.ranked, scores, chance, details, self.ranks(measure.name))

    def _site_check(self, beyond_known: bool, progress: Progress | None) -> SiteCheck:
        if beyond_known not in self._site_checks:
            known = known_covariates(self.ranked) if beyond_known else []
            self._site_checks[beyond_known] = SiteCheck(self.ranked, known, self.parameters, progress)
        return self._site_checks[beyond_known]

    def _rank_as_paper(self, measure: Measure, costs: CostModel, progress: Progress | None) -> pd.DataFrame:
        if self._widened is None:
            dataset, random = with_random_attributes(self.ranked, self.parameters.seed)
            self._widened = Study.from_dataset(dataset, self.parameters), random
        widened, random = self._widened
        scores = widened._scores(measure, costs, progress)
        own = np.array([name in self.ranked.position for name in widened.ranked.features]) & widened.ranks(measure.name)
        details = widened._family(measure).details(measure.formula, costs, scores)
        chance = _no_verdict(scores) if self.ranked.design.dependent else best_random(scores, random)
        return ranking_table(measure.name, widened.ranked, scores, chance, details, own)


def require_study(given: object, progress: object = None) -> None:
    require_progress(progress)
    if not isinstance(given, Study):
        raise InputError(f"This needs a Study, not a {type(given).__name__}. Give Study(table, target).")


def _no_verdict(scores: Scores) -> Chance:
    return Chance(*np.full((2, len(scores.values)), np.nan))
