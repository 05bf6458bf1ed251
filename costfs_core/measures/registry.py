"""Every measure, once. Menus, help, the guide and the command line all read this table."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from costfs_core._base.labels import as_names
from costfs_core._base.messages import InputError, listed
from costfs_core.measures.added.family import Added
from costfs_core.measures.family import Family
from costfs_core.measures.pairs.family import Pairs
from costfs_core.measures.relief import variants
from costfs_core.measures.relief.family import Relief
from costfs_core.measures.shapley.family import Shapley
from costfs_core.measures.splits import criteria
from costfs_core.measures.splits.family import Splits
from costfs_core.measures.two_group import family as two_group
from costfs_core.settings import COST_SAVED, DEFAULT_MEASURES, IN_COMBINATION


class Paper(Enum):
    COSTS = "costs"  # Robnik-Šikonja
    SHAPLEY = "shapley"  # Jamali and Hashemi


@dataclass(frozen=True, kw_only=True)
class Measure:
    """An entry of `MEASURES`, the dictionary of all measures by name.

    Attributes
    ----------
    name : str
        Its key, which `measure` and `measures` take.
    label, paper_label : str
        Its name in plain words, and its technical name.
    help, use_when, avoid_when : str
        A sentence each.
    definition : str
        Its formula, in LaTeX.

    Examples
    --------
    >>> import costfs_core as cf
    >>> cf.MEASURES["mdl"].responds_to_costs(2), cf.MEASURES["mdl_sampled"].responds_to_costs(2)
    (False, True)
    """

    name: str
    label: str
    paper_label: str
    origin: Paper | str  # for a methods paragraph: whom to cite or, for a measure of our own, what it is
    help: str
    definition: str
    use_when: str
    avoid_when: str
    family: type[Family]
    formula: Any  # what the family needs to compute this member
    costs_matter_from: int | None = None  # the fewest classes with which costs change the score
    two_class_caution: str = ""
    many_class_caution: str = ""

    @property
    def full_label(self) -> str:
        """Both of its names."""
        return f"{self.label} ({self.paper_label})"

    @property
    def sees_interactions(self) -> bool:
        """Whether it can see columns that matter only together."""
        return self.family.sees_interactions

    def responds_to_costs(self, classes: int) -> bool:
        """Whether costs change its scores, with this number of classes."""
        return self.costs_matter_from is not None and classes >= self.costs_matter_from

    def caution(self, classes: int) -> str:
        """What a user must be told on picking it for this many classes; empty if nothing."""
        return self.two_class_caution if classes == 2 else self.many_class_caution


_GAIN = r"i(\text{all}) - \sum_v s_v\, i(v)"
_MDL = r"\frac{L(\text{all}) - \sum_v L(v)}{n},\quad L = \log\binom{m}{m_1 \dots m_c} + \log\binom{m+c-1}{c-1}"
_DKM_FAILS = "Uninformative with more than two classes."
_REWARDS_NOISE = "With a rare class it gives yes/no noise high scores, so read each bar against its own R_max."
_WRONG_WAY = "With two classes it can move the wrong way, towards columns that identify the cheaper class."

_ENTRIES = (
    Measure(
        name="mdl_paired",
        label="Useful alone or with a partner",
        paper_label="paired MDLs",
        origin="MDLs, plus a column's synergy with its best partner",
        help="How much a column tells about the outcome, alone or with one other column, with each row weighed by "
        "the cost of getting it wrong.",
        definition=r"\text{MDLs}(X) + \max_Z \big(I(X, Z; Y) - I(X; Y) - I(Z; Y)\big),\quad"
        r" Z \text{ a partner beyond chance}",
        use_when="As the first look at any table. It follows costs, sees pairs and names the partner.",
        avoid_when="Three or more columns may matter only all together.",
        family=Pairs,
        formula=criteria.mdl_sampled,
        costs_matter_from=2,
    ),
    Measure(
        name="added",
        label="Adds to what is known",
        paper_label="added value",
        origin="the gain in log-likelihood beyond a regression on the known columns, by a score test",
        help="How much a column tells about the outcome that the known columns do not, with each row weighed by the "
        "cost of getting it wrong.",
        definition=r"\frac{U^\top I^{-1} U}{2 n \ln 2},\quad U = \sum_i w_i\, \tilde x_i\, (y_i - q_i),\quad"
        r" \tilde x = \text{what the known columns leave of } x",
        use_when="You ask whether a marker adds to age, sex and today's tests, or the outcome is a number.",
        avoid_when="A known column follows from the marker or from the outcome, or columns matter only in combination.",
        family=Added,
        formula=None,
        costs_matter_from=2,
    ),
    Measure(
        name="mdl_sampled",
        label="Useful on its own",
        paper_label="MDLs",
        origin=Paper.COSTS,
        help="How much one column tells about the outcome, with each row weighed by the cost of getting it wrong.",
        definition=_MDL + r",\quad m_i = w_i n_i",
        use_when="You want each column's own worth. It follows costs and does not favour columns with many categories.",
        avoid_when="Columns may matter only in combination.",
        family=Splits,
        formula=criteria.mdl_sampled,
        costs_matter_from=2,
    ),
    Measure(
        name="relieff_balanced",
        label="Useful alone or in combination",
        paper_label="balanced ReliefF",
        origin="a variant of ReliefF that puts rare and common classes on an equal footing",
        help="Whether a column tells otherwise similar rows apart, with rare and common classes on an equal footing.",
        definition=r"\sum_i u_i \Big(\sum_{j \ne i} \frac{p'_j}{1-p'_i} T_{ij} - T_{ii}\Big),\quad"
        r"u_i \propto p'_i(1-p'_i)",
        use_when="Columns may interact, and above all when a class is rare.",
        avoid_when="You want to see costs at work with two classes: they cancel out.",
        family=Relief,
        formula=variants.balanced,
        costs_matter_from=3,
    ),
    Measure(
        name="cost_saved",
        label="Cost saved per 100",
        paper_label="in-sample cost reduction",
        origin="the fall in expected cost per 100 rows against the best single decision for all",
        help="What knowing this one column saves per 100 rows, in your cost units, against the best blanket decision. "
        "Measured on the same rows, so somewhat optimistic.",
        definition=rf"100\,\big({_GAIN}\big),\quad i = \min_j \sum_k q_k C_{{kj}}",
        use_when="You will act on a single test and want its worth in your own units.",
        avoid_when="Costs are so lopsided that no single column changes the decision: all then score 0.",
        family=Splits,
        formula=criteria.cost_saved,
        costs_matter_from=2,
    ),
    Measure(
        name="info_gain",
        label="Information gain",
        paper_label="IG",
        origin=Paper.SHAPLEY,
        help="The bits of uncertainty about the outcome that a column removes.",
        definition=_GAIN + r",\quad i = -\sum_k q_k \log q_k",
        use_when="You want the textbook measure, to compare with other work.",
        avoid_when="Columns differ much in their number of categories: it favours those with many.",
        family=Splits,
        formula=criteria.info_gain,
    ),
    Measure(
        name="gain_ratio",
        label="Information gain per bit of the column",
        paper_label="Gain ratio",
        origin=Paper.COSTS,
        help="Information gain, divided by the entropy of the column's own split.",
        definition=r"\frac{\text{information gain}}{-\sum_v s_v \log s_v}",
        use_when="Categorical columns differ in their number of categories.",
        avoid_when="Columns are numeric or rare flags: splitting off a few rows scores high by chance.",
        family=Splits,
        formula=criteria.gain_ratio,
    ),
    Measure(
        name="gini",
        label="Drop in mixing",
        paper_label="Gini index",
        origin=Paper.COSTS,
        help="How much less often two rows differ in class once they agree on the column.",
        definition=_GAIN + r",\quad i = 1 - \sum_k q_k^2",
        use_when="You want the first split that a CART tree would choose.",
        avoid_when="The class you care about is rare.",
        family=Splits,
        formula=criteria.gini,
    ),
    Measure(
        name="dkm",
        label="Drop in mixing, steady under imbalance",
        paper_label="DKM",
        origin=Paper.COSTS,
        help="An impurity gain that orders two-class splits in the same way however rare the cases are.",
        definition=_GAIN + r",\quad i = 2\sqrt{q_{\max}(1-q_{\max})}",
        use_when="There are two classes and their shares in the sample are arbitrary.",
        avoid_when="There are more than two classes.",
        family=Splits,
        formula=criteria.dkm,
        many_class_caution=_DKM_FAILS,
    ),
    Measure(
        name="mdl",
        label="Useful on its own, ignoring costs",
        paper_label="MDL",
        origin=Paper.COSTS,
        help="The bits per row saved in describing the outcome, after paying for the split. Noise scores near 0.",
        definition=_MDL,
        use_when="All mistakes cost the same, or as the cost-free twin of MDLs.",
        avoid_when="Costs differ, or columns may matter only in combination.",
        family=Splits,
        formula=criteria.mdl,
    ),
    Measure(
        name="gain_ratio_cost",
        label="Gain ratio with costs in each branch",
        paper_label="GRatioC",
        origin=Paper.COSTS,
        help="Gain ratio, with the class shares of each branch reweighted by that branch's expected costs.",
        definition=r"\text{gain ratio with } q'_k \propto q_k\, \varepsilon_k(q)",
        use_when="You are reproducing the cost-sensitive paper.",
        avoid_when="You will act on the result: prefer the cost-weighted gain ratio.",
        family=Splits,
        formula=criteria.gain_ratio_cost,
        costs_matter_from=2,
        two_class_caution="It can score a useful column below zero.",
    ),
    Measure(
        name="dkm_cost",
        label="DKM with costs in each branch",
        paper_label="DKMc",
        origin=Paper.COSTS,
        help="DKM, with the class shares of each branch reweighted by that branch's expected costs.",
        definition=r"\text{DKM with } q'_k \propto q_k\, \varepsilon_k(q)",
        use_when="You are reproducing the cost-sensitive paper.",
        avoid_when="There are more than two classes, or you will act on the result.",
        family=Splits,
        formula=criteria.dkm_cost,
        costs_matter_from=2,
        two_class_caution="It can score a useful column below zero.",
        many_class_caution=_DKM_FAILS,
    ),
    Measure(
        name="gain_ratio_weighted",
        label="Gain ratio on cost-weighted rows",
        paper_label="weighted gain ratio",
        origin="gain ratio on rows weighted by expected cost",
        help="Gain ratio, with each row weighed by the cost of getting it wrong. It is never negative.",
        definition=r"\text{gain ratio on counts } w_i n_i",
        use_when="You want a gain ratio that follows costs.",
        avoid_when="Columns are numeric or rare flags: splitting off a few rows scores high by chance.",
        family=Splits,
        formula=criteria.gain_ratio_weighted,
        costs_matter_from=2,
    ),
    Measure(
        name="relieff",
        label="Tells neighbours apart",
        paper_label="ReliefF",
        origin=Paper.COSTS,
        help="How much more a column differs between near rows of different classes than of the same class.",
        definition=r"\sum_i p_i \Big(\sum_{j \ne i} \frac{p_j}{1-p_i} T_{ij} - T_{ii}\Big)",
        use_when="Classes are of similar size and columns may interact.",
        avoid_when="A class is rare: prefer balanced ReliefF.",
        family=Relief,
        formula=variants.plain,
        two_class_caution=_REWARDS_NOISE,
        many_class_caution=_REWARDS_NOISE,
    ),
    Measure(
        name="relieff_expected_prior",
        label="ReliefF, other classes weighed by expected cost",
        paper_label="ReliefF p′",
        origin=Paper.COSTS,
        help="ReliefF that cares most about telling a row from the classes whose expected cost is high.",
        definition=r"\sum_i p_i \Big(\sum_{j \ne i} \frac{p'_j}{1-p'_i} T_{ij} - T_{ii}\Big)",
        use_when="There are three or more classes with unequal costs.",
        avoid_when="There are two classes: it then equals ReliefF.",
        family=Relief,
        formula=variants.expected_prior,
        costs_matter_from=3,
        two_class_caution=_REWARDS_NOISE,
        many_class_caution=_REWARDS_NOISE,
    ),
    Measure(
        name="relieff_average_prior",
        label="ReliefF, other classes weighed by average cost",
        paper_label="ReliefF p̄",
        origin=Paper.COSTS,
        help="ReliefF that cares most about telling a row from the costly classes, however rare they are.",
        definition=r"\sum_i p_i \Big(\sum_{j \ne i} \frac{\bar p_j}{1-\bar p_i} T_{ij} - T_{ii}\Big)",
        use_when="There are three or more classes, and their shares should not dilute their costs.",
        avoid_when="There are two classes: it then equals ReliefF.",
        family=Relief,
        formula=variants.average_prior,
        costs_matter_from=3,
        two_class_caution=_REWARDS_NOISE,
        many_class_caution=_REWARDS_NOISE,
    ),
    Measure(
        name="relieff_expected_cost",
        label="ReliefF in units of expected cost",
        paper_label="ReliefFeC",
        origin=Paper.COSTS,
        help="ReliefF with each comparison multiplied by the expected cost of that mistake.",
        definition=r"\sum_i p_i \Big(\sum_{j \ne i} \frac{p_j C_{ij}}{1-p_i} T_{ij} - \varepsilon_i T_{ii}\Big)",
        use_when="Single cells of the matrix matter, and every class has many rows.",
        avoid_when="There are two classes, or a costly class is small.",
        family=Relief,
        formula=variants.expected_cost,
        costs_matter_from=2,
        two_class_caution=_WRONG_WAY,
    ),
    Measure(
        name="relieff_average_cost",
        label="ReliefF in units of average cost",
        paper_label="ReliefFaC",
        origin=Paper.COSTS,
        help="ReliefF with each comparison multiplied by the cost of that mistake, whatever the other class's share.",
        definition=r"\sum_i p_i \Big(\sum_{j \ne i} \frac{C_{ij}}{c-1} T_{ij} - \alpha_i T_{ii}\Big)",
        use_when="Single cells of the matrix matter, and every class has many rows.",
        avoid_when="There are two classes, or a costly class is small.",
        family=Relief,
        formula=variants.average_cost,
        costs_matter_from=2,
        two_class_caution=_WRONG_WAY,
    ),
    Measure(
        name="relieff_sampled",
        label="ReliefF on cost-weighted rows",
        paper_label="ReliefFs",
        origin=Paper.COSTS,
        help="ReliefF in which each row counts by the cost of getting it wrong.",
        definition=r"\sum_i p'_i \Big(\sum_{j \ne i} \frac{p_j}{1-p_i} T_{ij} - T_{ii}\Big)",
        use_when="You are reproducing the cost-sensitive paper.",
        avoid_when="There are two classes, or a costly class is small.",
        family=Relief,
        formula=variants.sampled,
        costs_matter_from=2,
        two_class_caution=_WRONG_WAY,
    ),
    Measure(
        name="relief",
        label="Tells nearest neighbours apart",
        paper_label="Relief",
        origin=Paper.COSTS,
        help="The original Relief: one nearest row of the same class against one of any other.",
        definition=r"\operatorname{mean}\big(\text{diff}(\text{miss}) - \text{diff}(\text{hit})\big)",
        use_when="You are teaching the idea.",
        avoid_when="Data are noisy: one neighbour gives unsteady scores.",
        family=Relief,
        formula=variants.nearest,
        two_class_caution=_REWARDS_NOISE,
        many_class_caution=_REWARDS_NOISE,
    ),
    Measure(
        name="relief_kukar",
        label="Relief with costly misses",
        paper_label="ReliefK",
        origin=Paper.COSTS,
        help="Relief in which the difference to the nearest row of another class counts by the row's cost.",
        definition=r"\operatorname{mean}\big(w\,\text{diff}(\text{miss}) - \text{diff}(\text{hit})\big)",
        use_when="You are reproducing the cost-sensitive paper on two classes.",
        avoid_when="There are more than two classes, or data are noisy.",
        family=Relief,
        formula=variants.kukar,
        costs_matter_from=2,
        many_class_caution="It was designed for two classes.",
    ),
    Measure(
        name="fssh",
        label="Fair share of a small team's success",
        paper_label="FSSH",
        origin=Paper.SHAPLEY,
        help="How much a column adds, on average, when it joins a few others in finding each row's most similar row.",
        definition=r"\operatorname{mean}_{s<3}\ \operatorname{mean}_{|S|=s} \big(v(S \cup \{i\}) - v(S)\big),\quad"
        r" v = \text{nearest-neighbour AUC}",
        use_when="Columns may work in pairs or threes, or repeat each other, and you want the credit shared out.",
        avoid_when="Cases are few or effects are weak: one neighbour gives unsteady scores. It ignores costs.",
        family=Shapley,
        formula=None,
    ),
    Measure(
        name="fast",
        label="Sorts cases from the rest",
        paper_label="FAST",
        origin=Paper.SHAPLEY,
        help="The area under a column's ROC curve, from ten thresholds. 0.5 is no information and 1 is perfect.",
        definition=r"\max(A, 1 - A),\quad A = \text{ROC area at the means of 10 bins of equal count}",
        use_when="Risk rises or falls with the value. Outliers and rare cases hardly disturb it.",
        avoid_when="Both high and low values mean risk, or columns may matter only in combination.",
        family=two_group.TwoGroup,
        formula=two_group.fast,
    ),
    Measure(
        name="pearson",
        label="Straight-line link with the outcome",
        paper_label="PCC",
        origin=Paper.SHAPLEY,
        help="The size of the correlation between a column and the outcome, from 0 to 1.",
        definition=r"\frac{|\operatorname{cov}(x, y)|}{\sigma_x \sigma_y},\quad y \in \{0, 1\}",
        use_when="You will fit a linear model, and columns have no wild values.",
        avoid_when="Columns are skewed or have outliers, or both high and low values mean risk.",
        family=two_group.TwoGroup,
        formula=two_group.pearson,
    ),
    Measure(
        name="signal_to_noise",
        label="Gap between the class averages",
        paper_label="S2N",
        origin=Paper.SHAPLEY,
        help="How far apart the averages of a class and the rest are, against the spread within the two.",
        definition=r"\frac{|\mu_1 - \mu_2|}{\sigma_1 + \sigma_2}",
        use_when="Columns are many and roughly bell-shaped, as in gene expression.",
        avoid_when="Columns are rare flags or a class has few rows: a spread near 0 inflates it.",
        family=two_group.TwoGroup,
        formula=two_group.signal_to_noise,
    ),
)

MEASURES = {measure.name: measure for measure in _ENTRIES}
FEATURED = (*DEFAULT_MEASURES, COST_SAVED, IN_COMBINATION)  # offered first, in plain words


def measures_named(names: Sequence[str] | None) -> list[Measure]:
    """The entries for these names, each once; the default measures for None."""
    names = DEFAULT_MEASURES if names is None else as_names(names)
    if unknown := [name for name in names if name not in MEASURES]:
        raise InputError(f"There is no measure {listed(unknown)}. Choose among {', '.join(MEASURES)}.")
    if not names:
        raise InputError("No measure is chosen. Pick at least one.")
    return [MEASURES[name] for name in dict.fromkeys(names)]
