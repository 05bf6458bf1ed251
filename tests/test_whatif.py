import numpy as np
import pandas as pd
import pytest
from awkward import awkward_table
from clinic import clinic_table, miss_costs

import costfs_core as cf
from costfs_core.measures.relief.family import Relief
from costfs_core.saving.export import figure_bytes
from costfs_core.settings import Costs
from costfs_core.whatif import wording
from costfs_core.whatif.axis import cost_axis
from costfs_core.whatif.sweeps import PRECISION

THREE = Costs(labels=("a", "b", "c"), cells=((0, 2, 4), (6, 0, 8), (40, 10, 0)))


@pytest.fixture(scope="module")
def study():
    return cf.Study(clinic_table(), "diagnosis")


def near(ratio):
    return pytest.approx(ratio, rel=PRECISION - 1)


def test_crossing_and_blanket_ranges_match_the_worked_example(study):
    sweep = cf.sweep(study, ["cost_saved"], miss_costs(20), low=0.05, high=1000)
    assert sweep.crossings == (("cost_saved", near(351 / 48), "rule-out", "rule-in", True),)
    assert sweep.blanket == ((0.05, near(9 / 50), "well"), (near(270), 1000, "ill"))
    assert sweep.always_above_noise("cost_saved") == []
    assert "“rule-out” overtakes “rule-in” and takes the lead." in wording.sweep_findings(sweep, "cost_saved")[1]
    cheap, dear, _ = wording.blanket_findings(sweep)
    assert cheap.startswith("Up to about 1:5.") and "no single column clearly beats deciding “well”" in cheap
    assert dear.startswith(("From about 270:1, no single", "From about 280:1, no single"))


@pytest.mark.parametrize(
    ("ratio", "up", "down"),
    [(1.3401, "1.35:1", "1.34:1"), (7.31, "7.4:1", "7.3:1"), (5, "5:1", "5:1"), (0.18, "1:5.5", "1:5.6")],
)
def test_a_bound_is_rounded_to_the_side_on_which_it_holds(ratio, up, down):
    assert (wording.bound_text(ratio, upward=True), wording.bound_text(ratio, upward=False)) == (up, down)


def test_a_scenario_without_a_prevalence_follows_the_present_one(study):
    rare, common = (("ill", 0.01),), (("ill", 0.4),)
    named = {"Follows": miss_costs(20), "Own": miss_costs(20, prevalence=common)}
    compared = cf.compare_scenarios(study, named, ["cost_saved"], miss_costs(3, prevalence=rare))
    leaders = compared.groupby("scenario", sort=False).first()
    assert leaders.feature[list(named)].tolist() == ["rule-in", "rule-out"]  # at 1%, they cross only at 80:1
    assert leaders.prevalence.tolist() == [0.01, 0.01, 0.4, 0.01]


def test_default_sweep(study):
    sweep = cf.sweep(study)
    assert (sweep.measures, sweep.ratios[0], sweep.ratios[-1]) == (("mdl_paired", "cost_saved"), 1, 100)
    assert set(sweep.always_above_noise("mdl_paired")) == {"rule-in", "rule-out"}
    assert sweep.blanket == ()


def test_units_benefits_and_the_present_ratio_only_move_the_mark(study):
    plain = cf.sweep(study, costs=miss_costs(20))
    euros = cf.sweep(study, costs=miss_costs(1250, 250))
    benefits = cf.sweep(study, costs=Costs(labels=("well", "ill"), cells=((3, 2), (-10, 10)), benefits=True))
    assert [each.axis.present for each in (plain, euros, benefits)] == [20, 5, 20]
    assert euros.crossings == benefits.crossings == plain.crossings
    assert cf.sweep(study, costs=miss_costs(3)).axis == plain.axis != euros.axis


def test_the_usual_range_widens_to_the_present_costs(study):
    assert cf.sweep(study, costs=miss_costs(300)).ratios[-1] == 300
    outside = cf.sweep(study, costs=miss_costs(300), high=50)
    assert wording.range_sentence(outside).endswith("at 300:1, outside this range.")


def test_prevalence_moves_the_crossing(study):
    # At 1% cases, both tests' misses weigh a tenth and their false alarms 1.1 times as much.
    sweep = cf.sweep(study, ["cost_saved"], miss_costs(20, prevalence=(("ill", 0.01),)))
    assert [each.ratio for each in sweep.crossings] == [near(11 * 351 / 48)]


def test_a_cell_and_a_row_of_three_classes():
    cell, row = cost_axis(THREE, THREE.labels, 2, "C", "b"), cost_axis(THREE, THREE.labels, 2)
    assert (cell.present, cell.costs_at(50).cells) == (5, ((0, 2, 4), (6, 0, 8), (40, 100, 0)))
    assert (row.present, row.costs_at(50).cells) == (20, ((0, 2, 4), (6, 0, 8), (100, 25, 0)))
    assert cell.costs_at(cell.present) == row.costs_at(row.present) == THREE


@pytest.mark.parametrize("seed", range(12))
def test_every_point_is_a_ranking_and_every_crossing_is_true(seed):
    features, y, costs = awkward_table(seed, rows=80)
    study = cf.Study(features.assign(y=y), "y", shuffles=19)
    measures = ["mdl_sampled", "cost_saved", "relieff_sampled"]
    sweep = cf.sweep(study, measures, costs, true=0, decided=1 if seed % 2 else None, low=0.5, high=8)
    at_four = sweep.table[sweep.table.ratio == 4].drop(columns="ratio").reset_index(drop=True)
    pd.testing.assert_frame_equal(at_four, study.rank(measures, sweep.axis.costs_at(4)))
    for measure, ratio, rises, falls, _ in sweep.crossings:
        before, after = (
            study.scores([measure], sweep.axis.costs_at(ratio * step))[measure] for step in (1 / PRECISION, 1)
        )
        assert before[rises] <= before[falls] + 1e-9 and after[rises] > after[falls]
    assert all(wording.sweep_findings(sweep, measure) for measure in measures)


def test_a_sweep_repeats_no_neighbour_search(monkeypatch):
    table, costs = cf.make_problem("C3i", n=200)
    study = cf.Study(table, "class", shuffles=19)
    study.rank(["relieff_balanced"], costs)
    keep = Relief.keep
    monkeypatch.setattr(Relief, "keep", lambda self, key, compute: keep(self, key, lambda: pytest.fail(str(key))))
    assert cf.sweep(study, ["relieff_balanced"], costs).moves("relieff_balanced")


def test_a_measure_that_ignores_these_costs_says_so_and_draws_nothing(study):
    sweep = cf.sweep(study, ["relieff_balanced", "gini"])
    assert sweep.table.empty
    assert "does not respond to costs with two classes" in wording.sweep_findings(sweep, "relieff_balanced")[0]
    with pytest.raises(cf.InputError, match="does not respond to costs, so"):
        cf.sweep_chart(sweep, "gini")


def test_pure_noise_has_no_leader_and_no_crossing():
    sweep = cf.sweep(cf.Study(clinic_table()[["coin", "diagnosis"]], "diagnosis"))
    assert sweep.crossings == ()
    [said] = wording.sweep_findings(sweep, "mdl_paired")
    assert said.startswith("No column is told apart from chance") and "Useful alone or with a partner" in said
    with pytest.raises(cf.InputError, match="was not swept"):
        wording.sweep_findings(sweep, "mdl_sampled")
    assert sweep.blanket == ((1, near(9), "well"), (near(9), 100, "ill"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"true": "sick"}, "names the class “sick”"),
        ({"true": "ill", "decided": "ill"}, "no mistake"),
        ({"low": 0}, "from 0 to 100"),
        ({"low": 50, "high": 5}, "lower ratio first"),
        ({"high": np.nan}, "cannot run"),
    ],
)
def test_bad_sweeps_are_named(study, options, cause):
    with pytest.raises(cf.InputError, match=cause):
        cf.sweep(study, **options)


def test_scenarios_stand_between_equal_and_present_costs(study):
    present = miss_costs(3, prevalence=(("ill", 0.2),))
    table = cf.compare_scenarios(
        study, {"Screening": miss_costs(30, prevalence=(("ill", 0.1),))}, ["cost_saved"], present
    )
    leaders = table[table["rank"] == 1].set_index("scenario").score
    assert leaders.index.tolist() == ["All mistakes equal", "Screening", "Present costs"]
    assert leaders.tolist() == pytest.approx([20 * 0.5 - 80 * 0.01, 90 - 42, 60 - 30 - 0.8])
    assert wording.scenario_findings(table)[1].startswith("Screening, at a prevalence of 10%: “rule-out” leads")
    again = cf.compare_scenarios(study, {"Screening": miss_costs(30)}, ["gini"], miss_costs(30))
    assert again.scenario.unique().tolist() == ["All mistakes equal", "Screening"]
    assert "same scores in every scenario" in wording.scenario_findings(again)[0]


@pytest.mark.parametrize(
    ("scenarios", "cause"),
    [
        ({"Wards": THREE}, "scenario “Wards” does not fit"),
        ({"all mistakes  EQUAL": None}, "already a scenario"),
        ({" ": None}, "a name of"),
        (dict.fromkeys("abcdefghijklm"), "At most 12"),
    ],
)
def test_bad_scenarios_are_named(study, scenarios, cause):
    with pytest.raises(cf.InputError, match=cause):
        cf.compare_scenarios(study, scenarios)


def test_figures_in_every_format(study):
    chart = cf.sweep_chart(cf.sweep(study, costs=miss_costs(20)), "cost_saved", "rank")
    assert figure_bytes(chart, "png").startswith(b"\x89PNG")
    assert figure_bytes(chart, "pdf").startswith(b"%PDF")
    assert all(f">{text}<".encode() in figure_bytes(chart, "svg") for text in ("rule-out", "Your costs, 20:1"))


def test_classes_that_differ_only_in_case_stay_apart():
    study = cf.Study(pd.DataFrame({"lab": np.arange(90) % 7, "y": ["AA", "Aa", "aa"] * 30}), "y", shuffles=19)
    for position, label in enumerate(study.dataset.classes):
        assert cf.sweep(study, ["gini"], true=label, high=2).axis.true == label
        assert study.cost_model(cf.Costs.of(prevalence={label: 0.1})).prevalence[position] == 0.1
