import numpy as np
import pandas as pd
import pytest

import costfs_core as cf
from costfs_core._base.digits import percent
from costfs_core.charts.ranking import ABOVE, BELOW, ranking_chart
from costfs_core.costs import presets
from costfs_core.data import mildest_first
from costfs_core.findings import borderline, case_sentence, cost_sentence, finding, measure_notes, outcome_sentence
from costfs_core.saving import figure_bytes


def study_of(sizes, **options):
    outcome = np.repeat(list(sizes), list(sizes.values()))
    random = np.random.default_rng(0)
    lab = random.normal(size=len(outcome)) + 2 * (outcome == outcome[0])
    return cf.Study(pd.DataFrame({"lab": lab, "coin": np.arange(len(outcome)) % 2, "y": outcome}), "y", **options)


def costs_of(cells, labels=("ill", "well"), **options):
    return cf.Costs(labels=labels, cells=tuple(map(tuple, cells)), **options)


@pytest.fixture(scope="module")
def study():
    return study_of({"ill": 32, "well": 124})


def test_the_outcome_is_counted(study):
    assert "“ill” in 32 of 156 rows (21%)" in outcome_sentence(study.dataset)


@pytest.mark.parametrize(
    ("costs", "said"),
    [
        (costs_of([[0, 20], [1, 0]]), "as much as 20 false alarms: you would act at a risk above 4.8%."),
        (costs_of([[0, 1], [4, 0]]), "as much as 4 missed cases: you would act at a risk above 80%."),
        (None, "cost the same: you would act at a risk above 50%."),
        (costs_of([[10, 40], [3, 0]]), "as much as 10 false alarms"),
        (costs_of([[9, 0], [-1, 2]], benefits=True), "as much as 3 false alarms"),
    ],
)
def test_costs_are_read_back(study, costs, said):
    assert said in cost_sentence(study, costs)


def test_the_sentence_follows_the_case_class():
    flipped = study_of({"ill": 32, "well": 124}, case="well")
    assert "One false alarm costs as much as 20 missed" in cost_sentence(flipped, costs_of([[0, 20], [1, 0]]))


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (0.000999, "0.1%"), (0.5, "50%"), (0.999, "99.9%"), (1, "100%")]
)
def test_a_share_never_rounds_to_none_or_all(share, text):
    assert percent(share) == text


def test_presets_for_three_classes():
    study = study_of({"a": 60, "b": 30, "c": 12})
    assert presets.rarer_is_costlier(study.dataset.class_counts).tolist() == [
        [0, 1, 1],
        [2, 0, 2],
        [5, 5, 0],
    ]
    severity = presets.ordered_severity(mildest_first(study.dataset))
    assert severity.tolist() == [[0, 1, 2], [3, 0, 1], [6, 3, 0]]
    said = cost_sentence(study, presets.with_matrix(cf.Costs(), "abc", severity))
    assert said.startswith("Deciding “a” when it is really “c” is the worst mistake: it costs 6 times")


def test_of_two_classes_the_case_is_the_severe_one(study):
    assert presets.ordered_severity(mildest_first(study.dataset)).tolist() == [[0, 3], [1, 0]]


@pytest.mark.parametrize("costs", [cf.Costs(), costs_of([[2, 7], [4, 1]]), costs_of([[9, 0], [-1, 2]], benefits=True)])
def test_one_number_sets_the_ratio_and_restating_changes_no_decision(study, costs):
    changed = presets.with_miss_ratio(costs, study.dataset.classes, study.dataset.case, 7)
    assert presets.miss_ratio(study.cost_model(changed), study.dataset.case) == pytest.approx(7)
    other_way = presets.restated(changed, not changed.benefits)
    assert np.array_equal(study.cost_model(other_way).matrix, study.cost_model(changed).matrix)


def test_benefits_typed_before_the_switch_are_kept_as_typed():
    assert presets.restated(costs_of([[9, 0], [-1, 2]]), benefits=True).cells == ((9, 0), (-1, 2))


def test_the_finding_names_its_measure_and_columns(study):
    assert finding(study, study.rank(["mdl_sampled"])) == "Of 2 columns, only “lab” stands above noise."
    said = finding(study, study.rank(["mdl_sampled"]), among_others=True)
    assert said == "Useful on its own: of 2 columns, only “lab” stands above noise."
    assert "five random columns" in finding(study, study.rank(["mdl_sampled"], baseline="paper"))


def test_saving_nothing_names_the_blanket_decision(study):
    costs = costs_of([[0, 1], [1000, 0]])
    weak = cf.Study(pd.DataFrame({"coin": np.arange(40) % 2, "y": ["ill"] * 10 + ["well"] * 30}), "y")
    assert "“well” for everyone, at a cost of 25 per 100" in finding(weak, weak.rank(["cost_saved"], costs), costs)
    assert "would not change the decision on its own" in measure_notes(study, study.rank(["cost_saved"]))[0]


def test_verdicts_near_the_line_are_borderline():
    rows = pd.DataFrame({"p_value": [0.005, 0.04, 0.06, 0.2, np.nan], "score": [3, 1.1, 0.9, 0.5, 1], "r_max": 1.0})
    rows["measure"] = "mdl_sampled"
    assert borderline(rows, 199).tolist() == [False, True, True, False, False]
    assert not borderline(rows, 9999).any()
    few = pd.DataFrame({"p_value": 0.05, "score": [3, 1.1], "r_max": 1.0})
    assert borderline(few.assign(measure="mdl_sampled"), 19).tolist() == [False, True]
    assert borderline(few.assign(measure="mdl_paired", p_value=0.02), 99).tolist() == [False, True]


def test_a_chart_holds_only_its_own_ranking(study):
    first, second = (ranking_chart(study.rank(["mdl_sampled"], costs)) for costs in (None, costs_of([[0, 9], [1, 0]])))
    assert first.data.verdict.tolist() == [ABOVE, BELOW]
    assert first.data.score.tolist() == study.rank(["mdl_sampled"]).score.tolist() != second.data.score.tolist()
    first.to_dict(validate=True)


def test_the_read_back_gives_every_share_of_the_practice_beyond_two_classes():
    study = cf.Study(cf.make_problem("C3u", 90)[0], "class", case="c3")
    said = cost_sentence(study, cf.Costs.of(prevalence={"c2": 0.1}))
    assert said.endswith("In your practice, 45% are taken to be “c3”, 45% “c1”, 10% “c2”.")


def test_a_chart_of_no_rows_says_so_and_one_of_two_measures_is_refused(study):
    ranking = study.rank(["mdl", "gini"])
    assert b"name it when you rank" in figure_bytes(cf.ranking_chart(ranking[:0]), "svg")
    for show in (cf.scenario_chart, cf.scenario_findings):
        with pytest.raises(cf.InputError, match="name it when you rank"):
            show(ranking[ranking.measure == "relieff_balanced"])
    with pytest.raises(cf.InputError, match="one measure"):
        cf.ranking_chart(ranking)


@pytest.mark.parametrize(("labels", "guessed"), [(["negative", "positive"], False), (["A", "B"], True)])
def test_only_a_guessed_class_to_catch_is_pointed_out(labels, guessed):
    study = cf.Study(pd.DataFrame({"lab": np.sin(range(40)), "y": labels * 20}), "y")
    assert bool(case_sentence(study.dataset)) == guessed


@pytest.mark.parametrize(
    "labels", [("normal", "suspect", "pathologic"), ("none", "mild", "severe"), ("mild", "moderate", "severe")]
)
def test_severity_does_not_go_by_the_alphabet(labels):
    dataset = cf.Study(pd.DataFrame({"lab": np.sin(range(60)), "y": np.repeat(labels, [30, 20, 10])}), "y").dataset
    assert tuple(np.take(dataset.classes, mildest_first(dataset))) == labels
