"""A panel at work on other patients. This much of a panel is what its file holds."""

from dataclasses import dataclass, replace
from warnings import warn

import numpy as np
import pandas as pd

from costfs_core._base.messages import Notice, counted
from costfs_core.costs.model import CostModel
from costfs_core.panel.cohort import cohort_dataset, follow_up_notices, has_own_quantiles
from costfs_core.panel.evidence import Evidence, evidence
from costfs_core.panel.inputs import rule_inputs
from costfs_core.panel.rule import Rule
from costfs_core.reading.source import as_read, with_pairs_split
from costfs_core.settings import Columns, Outcome
from costfs_core.validation.blanks import blank_by_outcome, blank_patterns
from costfs_core.validation.card import Card
from costfs_core.validation.figures import Scorer
from costfs_core.validation.result import Verdict

_SAME_PATIENTS = "These seem to be the patients that the panel was built on. If so, the figures flatter it."
_NO_HELP = "This panel did not clearly beat deciding the same for everyone."


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation(Evidence):
    """A panel's evidence on a second cohort, with what was noticed in reading it."""

    verdict: Verdict
    rows: int
    notices: tuple[Notice, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedPanel:
    """A rule, with what it takes to read another table for it."""

    verdict: Verdict
    cost_per_100: float
    priced: bool
    own_prevalence: bool
    outcome: Outcome
    roles: Columns
    rule: Rule

    @property
    def suggested(self) -> list[str]:
        """The columns to measure, known ones first; none if nothing helps."""
        return [column.name for column in self.rule.columns]

    @property
    def has_rule(self) -> bool:
        """Whether there is a rule worth offering."""
        return self.verdict != "no help"

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        """Decide for new patients.

        Parameters
        ----------
        table : DataFrame
            It needs the panel's columns. A new category counts as blank, and a plainly different unit gives a warning.

        Returns
        -------
        DataFrame
            With the table's index: `decision`, the `risk` of the case class, and the `price` of the tests. A card adds
            `points`, two stages add `second_stage`, and more than two classes add each one's risk. What was noticed
            is in ``.attrs["notices"]``.

        Examples
        --------
        >>> import costfs_core as cf
        >>> table, costs = cf.make_problem("C2i")
        >>> panel = cf.build_panel(cf.Study(table, "class"), costs, n_features=2, folds=3)
        >>> list(panel.apply(table.head()))
        ['decision', 'risk', 'price']
        """
        decided, notices, units = self.decide(table)
        for notice in units:
            warn(notice.text, stacklevel=2)
        decided.attrs["notices"] = (*notices, *units)
        return decided

    def decide(self, table: pd.DataFrame) -> tuple[pd.DataFrame, list[Notice], list[Notice]]:
        """The table of `apply`, its notices, and its cautions about units, for a caller that shows them itself."""
        rule = self.rule
        values, notices, units = rule_inputs(rule, self.roles, with_pairs_split(table)[0])
        found, first = rule.predict(values), rule.stages[0]
        cells = {
            "decision": np.take(rule.classes, found.decided),
            "risk": found.probabilities[:, rule.case],
            "price": found.price.astype(float),
        }
        if rule.band:
            cells["second_stage"] = found.second
        elif isinstance(first.model, Card):
            cells["points"] = first.model.totals(values[list(map(self.suggested.index, first.columns))])
        if len(rule.classes) > 2:
            cells |= {f"risk of {label}": own for label, own in zip(rule.classes, found.probabilities.T, strict=True)}
        if not self.has_rule:
            notices.append(Notice(_NO_HELP, caution=True))
        return pd.DataFrame(cells, table.index), notices, units

    def evaluate(self, table: pd.DataFrame) -> Evaluation:
        """Judge the rule on a second cohort, with nothing refitted.

        Parameters
        ----------
        table : DataFrame
            It needs the panel's columns and the outcome. Its own class shares hold, unless the costs gave a prevalence.

        Returns
        -------
        Evaluation
            The fields of a panel's `evidence`, such as `cost_per_100` and `figures`, with a `verdict`, the number of
            `rows`, and `notices` that name new categories and plainly different units.

        Examples
        --------
        >>> import costfs_core as cf
        >>> table, costs = cf.make_problem("C2i")
        >>> panel = cf.build_panel(cf.Study(table, "class"), costs, n_features=2, folds=3)
        >>> panel.evaluate(cf.make_problem("C2i", seed=1)[0]).verdict
        'helps'
        """
        rule, (table, _) = self.rule, as_read(table, self.outcome.column)
        values, notices, units = rule_inputs(rule, self.roles, table)
        dataset, y = cohort_dataset(rule, self.outcome, self.roles, table)
        followed = dataset.response.censoring_weights
        shares = np.bincount(y, followed, len(rule.classes)) / followed.sum()
        prevalence = rule.prevalence * (shares > 0) if self.own_prevalence else shares
        costs = CostModel(rule.matrix, shares, prevalence / prevalence.sum())
        patients = np.arange(len(y)) if dataset.patients is None else dataset.patients
        scorer = Scorer(y, patients, rule.case, costs, followed)
        tied = [place for place, own in enumerate(values) if blank_by_outcome(own[dataset.rows], y)]
        predicted = rule.predict(values[:, dataset.rows])._replace(blanks=blank_patterns(values, tied, dataset.rows))
        found = evidence(scorer, predicted, rule.classes)
        notices += follow_up_notices(dataset)
        if copies := dataset.design.copies:
            notices.append(Notice(f"Left out: {counted(copies, 'row')} that only copy another."))
        alike = self.own_prevalence or np.allclose(shares, rule.prevalence, rtol=1e-3)
        if alike and has_own_quantiles(rule, values[:, dataset.rows]):
            notices.append(Notice(_SAME_PATIENTS, caution=True))
        if found.saving.verdict == "helps" and dataset.design.dependent:
            found = replace(found, saving=replace(found.saving, verdict="unclear"))
        return Evaluation(
            **vars(found),
            verdict=found.saving.verdict,
            rows=len(y),
            notices=tuple(dict.fromkeys([*units, *notices, *dataset.response.notices])),
        )
