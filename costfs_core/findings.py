"""Results in plain sentences, the same on the page and in the report. All of it is plain text, never markup."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from costfs_core._base.digits import figure, percent, significant
from costfs_core._base.messages import InputError, Notice, counted, listed, listed_with, reported
from costfs_core.costs import wording as cost_wording
from costfs_core.costs.model import CostsLike, as_costs, typed_costs
from costfs_core.costs.presets import miss_ratio
from costfs_core.data.column_check import Question, as_cautions
from costfs_core.data.dataset import Dataset
from costfs_core.data.outcome_hints import well_classes
from costfs_core.measures.baseline import ALPHA, ROUNDING
from costfs_core.measures.registry import MEASURES
from costfs_core.settings import COST_SAVED, Baseline
from costfs_core.study import Study

NAMED = 3  # the most columns that a sentence names
NAMED_PAIRS = 2
SEPARATE_RISKS = (
    f"The {ALPHA:.0%} risk of marking an unrelated column holds for each measure and each cost matrix separately. "
    "Trying several, and keeping whatever passes once, runs a higher risk."
)
NUMBERS_HAVE_NO_COSTS = (
    "The outcome is a number, and is ranked as it is. Costs, the other measures and panels need classes, which "
    "“Split at” makes."
)
NO_VERDICT = "the bars carry no verdict, because the rows are not independent and cannot be grouped by patient."
_RESERVED_RISKS = {name: measure.family.reserved_risk for name, measure in MEASURES.items()}
_PASSING = {
    "matched": ("stand above noise", "stands above noise"),
    "paper": ("beat five random columns", "beats five random columns"),
}
NO_ROWS = "There are no rows to show. For a measure other than the default, name it when you rank."


def outcome_sentence(dataset: Dataset, ranked: Dataset | None = None) -> str:
    """With repeat visits fewer rows are `ranked`, and those are the ones that bars and rules count."""
    if ranked is None or len(ranked.y) == len(dataset.y):
        return _outcome_in(dataset)
    if ranked.response.is_numeric or ranked.response.follow_up:
        return f"{_outcome_in(dataset)}, of which {len(ranked.y):,} are ranked"
    return f"{_outcome_in(dataset)}, and in {ranked.class_counts[ranked.case]:,} of the {len(ranked.y):,} ranked"


def _outcome_in(dataset: Dataset) -> str:
    if (values := dataset.response.values) is not None:
        low, middle, high = (significant(each, 4) for each in np.quantile(values, [0, 0.5, 1]))
        return f"{dataset.response.column} runs from {low} to {high} in {counted(len(values), 'row')} (median {middle})"
    if follow_up := dataset.response.follow_up:
        return (
            f"{dataset.response.column} is “{dataset.classes[dataset.case]}” {follow_up.within} in "
            f"{percent(dataset.shares[dataset.case])} of {counted(len(dataset.y), 'row')}"
        )
    cases, rows = int(dataset.class_counts[dataset.case]), len(dataset.y)
    return (
        f"{dataset.response.column} is “{dataset.classes[dataset.case]}” in {cases:,} of {counted(rows, 'row')} "
        f"({percent(cases / rows)})"
    )


def case_sentence(dataset: Dataset) -> str:
    """For a class to catch that was only guessed. It is no guess where all the others are plainly healthy."""
    response = dataset.response
    if response.is_numeric or response.follow_up:
        return ""
    if len(well_classes(response.classes, response.column)) == len(response.classes) - 1:
        return ""
    return (
        f"“{response.classes[response.case]}” is only a guess at the class to catch. If it is not the one that you "
        "must not miss, choose another."
    )


def cost_sentence(study: Study, costs: CostsLike = None) -> str:
    """The costs read back, so that a matrix typed the wrong way round is noticed."""
    if study.dataset.response.is_numeric:
        return NUMBERS_HAVE_NO_COSTS
    model, classes = study.cost_model(costs), study.dataset.classes
    if len(classes) == 2:
        sentence = cost_wording.two_class_costs(miss_ratio(model, study.dataset.case))
    else:
        sentence = cost_wording.many_class_costs(model.matrix, classes)
    if np.diag(typed_costs(costs, classes)).any():
        sentence += " Each mistake is counted against the right decision in its row."
    if as_costs(costs).prevalence:
        sentence += f" {cost_wording.practice(model.prevalence, classes, study.dataset.case)}"
    return sentence


def cautions(
    study: Study, measures: Sequence[str], others: Iterable[Notice], questions: Iterable[Question]
) -> list[str]:
    """All that must be read before these measures' findings. `others` come from the file, and from further analyses."""
    notices = reported(notice for notice in (*others, *study.notices_about(measures)) if notice.caution)
    unanswered = [notice.text for notice in as_cautions(questions)]
    chosen, classes = [MEASURES[name] for name in measures], len(study.dataset.classes)
    on_measures = [f"{each.label}: {each.caution(classes)}" for each in chosen if each.caution(classes)]
    return list(dict.fromkeys([*notices, *unanswered, *on_measures]))


def caution_table(texts: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"caution": list(texts)}, dtype="str")


def only_measure(ranking: pd.DataFrame) -> str:
    if ranking.empty:
        raise InputError(NO_ROWS)
    if len(names := ranking.measure.unique()) > 1:
        raise InputError(f"This shows one measure. Give only the rows of one of {listed(names)}.")
    return names[0]


def borderline(ranking: pd.DataFrame, shuffles: int) -> pd.Series:
    """Which verdicts another seed could change: p is within two standard errors of the line."""
    reserved = ranking.measure.map(_RESERVED_RISKS).to_numpy(float)
    shuffled = ALPHA - reserved
    near = (ranking.p_value - ALPHA).abs() <= 2 * np.sqrt(shuffled * (1 - shuffled) / (shuffles + 1))
    # With few shuffles even the smallest p is near, though the score may be far beyond them all.
    smallest = reserved + 1.5 / (shuffles + 1)
    far_beyond = (ranking.p_value < smallest) & (ranking.score > ranking.r_max + ranking.r_max.abs() / 2)
    return near & ~far_beyond & ~_explained(ranking)


def finding(study: Study, ranking: pd.DataFrame, costs: CostsLike = None, among_others: bool = False) -> str:
    """What one measure's rows of `Study.rank` come to. Only among other measures does it need its name."""
    name = only_measure(ranking)
    above = ranking.feature[ranking.above_noise].tolist()
    close = borderline(ranking, study.parameters.shuffles)
    matched = ranking.p_value.notna().any()
    stand, stands = _PASSING["matched" if matched else "paper"]
    columns = counted(len(ranking), "column")
    known, adjusts = study.dataset.known, MEASURES[name].family.adjusts
    if study.dataset.design.dependent:
        body = NO_VERDICT
    elif adjusts and known:
        body = _beyond_known(study, ranking)
    elif name == COST_SAVED and saves_nothing(ranking).all():
        body = f"no column would change the decision on its own at these costs. {blanket_sentence(study, costs)}"
    elif not above and _explained(ranking).any():
        body = f"no column {stands} in its own right."
    elif not above:
        body = "no column is told apart from chance in these data." if matched else f"no column {stands}."
        if not MEASURES[name].sees_interactions and len(ranking) > 1:
            body += " Columns may still matter in combination."
    elif len(above) == 1:
        body = f"of {columns}, only {listed(above)} {stands}."
    elif len(above) <= NAMED:
        body = f"of {columns}, {listed(above)} {stand}."
    else:
        leaders = ranking.feature[ranking.above_noise & (ranking["rank"] <= NAMED)].tolist()
        how_many = "all" if len(above) == len(ranking) else f"{len(above):,} of"
        body = f"{how_many} {columns} {stand}, led by {listed(leaders, NAMED)}."
    body = " ".join([body, *_pair_sentences(ranking), *_site_sentences(ranking)])
    if close.sum() > NAMED:
        body += f" {close.sum():,} verdicts are borderline."
    elif close.any():
        body += f" {listed_with(ranking.feature[close].tolist(), 'is', 'are', NAMED)} borderline."
    if among_others and not adjusts:
        body = f"{MEASURES[name].label}{', not adjusted' if known else ''}: {body}"
    elif known and not adjusts:
        body = f"these bars are not adjusted: {body}"
    return body[0].upper() + body[1:]


def _beyond_known(study: Study, ranking: pd.DataFrame) -> str:
    known, above = listed(study.dataset.known), ranking.feature[ranking.above_noise].tolist()
    only_alone = ranking[~ranking.above_noise & ~_explained(ranking) & (ranking.alone > ranking.r_max)]
    proxies = only_alone.sort_values("alone", ascending=False, kind="stable").feature.tolist()
    goes = f"{listed_with(proxies, 'goes', 'go', NAMED)} with {_outcome_name(study)}"
    only_goes = f"{goes}, but {'adds' if len(proxies) == 1 else 'add'} nothing clear beyond {known}."
    if not above:
        if not proxies:
            return f"No column adds anything clear to {known}."
        return f"{only_goes} Nor does any other column." if len(proxies) < len(ranking) else only_goes
    adds = f"{listed_with(above, 'adds', 'add', NAMED)} to {known}."
    return f"{adds} {only_goes}" if proxies else adds


def _outcome_name(study: Study) -> str:
    return f"“{study.dataset.response.column}”"


def _explained(ranking: pd.DataFrame) -> pd.Series:
    return ranking.reindex(columns=["explained_by"]).explained_by.notna()


def _site_sentences(ranking: pd.DataFrame) -> list[str]:
    by_site = ranking.groupby("explained_by").feature if "explained_by" in ranking else ()
    return [f"{listed_with(names.tolist(), 'is', 'are', NAMED)} explained by “{site}”." for site, names in by_site]


def bar_sentence(study: Study, row: pd.Series) -> str:
    """The verdict on one row of `Study.rank`, for a measure that adjusts or a column that a site explains."""
    name, known = f"“{row.feature}”", listed(study.dataset.known)
    if pd.notna(site := row.get("explained_by")):
        return (
            f"{name} is explained by “{site}”: both it and {_outcome_name(study)} vary with that, and beyond that it "
            "is not told apart from chance."
        )
    scores = f"It scores {figure(row.score)}{f', and {figure(row.alone)} alone' if known else ''}"
    if np.isnan(row.r_max):
        return f"{scores}."
    if known:
        verdict = f"adds to {known}" if row.above_noise else f"adds nothing clear to {known}"
    else:
        verdict = "stands above noise" if row.above_noise else "is not told apart from chance"
    return f"{name} {verdict}. {scores}; R_max is {figure(row.r_max)}."


def _pair_sentences(ranking: pd.DataFrame) -> list[str]:
    """Of the columns above noise, the pair that gains most; and another, if a column of it would be missed alone."""
    if "partner" not in ranking:
        return []
    paired = ranking[ranking.above_noise & ranking.partner.notna()]
    paired = paired.iloc[np.argsort((paired.alone - paired.score).to_numpy(), kind="stable")]
    pass_alone = set(ranking.feature[ranking.alone > ranking.r_max])
    sentences: list[str] = []
    named: set[str] = set()
    for pair in zip(paired.feature, paired.partner, strict=True):
        weaker, stronger = sorted(pair, key=pass_alone.__contains__)
        if len(sentences) == NAMED_PAIRS or named & set(pair) or (named and weaker in pass_alone):
            continue
        named |= set(pair)
        if weaker in pass_alone:
            sentences.append(f"{listed(pair)} tell more together than apart.")
        elif stronger in pass_alone:
            sentences.append(f"“{weaker}” stands out only together with “{stronger}”.")
        else:
            sentences.append(f"{listed(pair)} stand out only together.")
    if others := len(set(paired.feature) - named):
        sentences.append(f"{counted(others, 'other column has', 'other columns have')} a partner too.")
    return sentences


def saves_nothing(ranking: pd.DataFrame) -> pd.Series:
    return (ranking.measure == COST_SAVED) & (ranking.score <= ROUNDING * ranking.score.abs().max())


def blanket_sentence(study: Study, costs: CostsLike = None) -> str:
    per_row = study.cost_model(costs).blanket_costs
    best = int(per_row.argmin())
    return (
        f"The best blanket decision is “{study.dataset.classes[best]}” for everyone, "
        f"at a cost of {figure(100 * per_row[best])} per 100."
    )


def unadjusted_sentences(study: Study, measures: Sequence[str]) -> list[str]:
    """For those of these measures that do not allow for the known columns."""
    labels = [MEASURES[name].label for name in measures if not MEASURES[name].family.adjusts]
    if not (labels and study.dataset.known):
        return []
    subject, known = listed_with(labels, "is", "are"), listed(study.dataset.known)
    return [f"{subject} not adjusted for {known}, so a column may only repeat what is known."]


def measure_notes(study: Study, ranking: pd.DataFrame, costs: CostsLike = None) -> list[str]:
    """What must be said beside one measure's bars."""
    measure = MEASURES[name := ranking.measure.iloc[0]]
    notes = [measure.caution(len(study.dataset.classes)), *unadjusted_sentences(study, [name])]
    if study.dataset.known and measure.family.adjusts:
        notes.append("Each shuffle here redraws the outcome from a model of the known columns.")
    if saves_nothing(ranking).any():
        notes.append(
            "A column at 0 would not change the decision on its own at these costs. " + blanket_sentence(study, costs)
        )
    return list(filter(None, notes))


def baseline_sentence(baseline: Baseline, shuffles: int) -> str:
    """What R_max is, for someone who has not met it."""
    if baseline == "paper":
        return (
            "R_max is the best score among five random yes/no columns. On real tables unrelated columns often beat "
            "it and useful ones can fail to, so use it only to reproduce the paper."
        )
    return (
        f"R_max is what chance alone can score: in {shuffles:,} shuffles of these data, the best random column passed "
        f"it at most {ALPHA:.0%} of the time. A bar that falls short is not told apart from chance here, which does "
        "not make it irrelevant. A borderline verdict could change with the seed."
    )
