"""`build_panel` as users call it: the right columns for the price, and figures that hold on new patients."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from awkward import awkward_table
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import costfs_core as cf
from benchmarks.panel_tables import Clinic, miss_costs
from costfs_core.costs.prices import PriceList, price_list
from costfs_core.panel import candidates, search
from costfs_core.panel.candidates import Request
from costfs_core.panel.nested import Nested
from costfs_core.validation import additive
from costfs_core.validation.folds import Folds
from costfs_core.validation.models import MODELS, ModelKind
from costfs_core.validation.runner import Runner


def labs(log_odds, rows=900, columns=6, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    return table.assign(ill=random.random(rows) < expit(log_odds(table)))


def panel_of(table, costs=None, known=(), **options):
    return cf.build_panel(cf.Study(table, "ill", case="True", known=known), costs, **{"folds": 3} | options)


@pytest.fixture(scope="module")
def twins():
    """Two labs matter, and "twin" nearly repeats the stronger."""
    table = labs(lambda x: 2 * x.x0 + 0.9 * x.x1 - 1)
    table.insert(0, "twin", table.x0 + np.random.default_rng(1).normal(0, 0.2, len(table)))
    return cf.Study(table, "ill", case="True")


def test_a_near_copy_stands_in_and_does_not_repeat(twins):
    panel = cf.build_panel(twins, miss_costs(3))
    assert (panel.verdict, panel.suggested) == ("helps", ["x0", "x1"])
    assert panel.columns.stand_ins.tolist() == [("twin",), ()]
    assert panel.columns.chosen.min() > 0.7
    [row] = panel.frontier[panel.frontier.selected].itertuples()
    assert (row.columns, row.cost_per_100) == (("x0", "x1"), panel.cost_per_100)
    fresh = panel.evaluate(labs(lambda x: 2 * x.x0 + 0.9 * x.x1 - 1, 20_000, seed=2))
    assert fresh.cost_per_100 == pytest.approx(panel.cost_per_100, abs=2 * panel.evidence.cost_se)


def test_a_dear_test_gives_way_to_its_cheap_twin_and_dear_tests_to_none(twins):
    cheap = cf.build_panel(twins, miss_costs(300, 100), prices={"x0": 20, "twin": 1, ("x1", "twin"): 0.5})
    assert (cheap.suggested, cheap.columns.price.tolist()) == (["twin", "x1"], [1.5, 0])
    assert cheap.cost_per_100 == pytest.approx(cheap.evidence.mistakes_per_100 + 150)
    dear = cf.build_panel(twins, miss_costs(300, 100), prices=dict.fromkeys(twins.dataset.features, 90))
    assert (dear.verdict, dear.suggested) == ("no help", [])
    assert dear.frontier.auc[1:].min() > 0.8 and dear.frontier.cost_per_100[1:].min() > dear.cost_per_100


def test_a_panel_from_the_frontier_keeps_its_figures_and_another_is_cautioned(twins):
    for row in cf.build_panel(twins, miss_costs(3)).frontier[:4].itertuples():
        panel = cf.build_panel(twins, miss_costs(3), columns=row.columns)
        assert (panel.suggested, panel.cost_per_100) == (list(row.columns), row.cost_per_100)
    own = cf.build_panel(twins, miss_costs(3), columns=["x4", "x1"])
    assert own.suggested == ["x1", "x4"] and "optimistic" in own.notices[-1].text and own.frontier.selected.sum() == 1


def test_an_edit_of_costs_fits_only_the_final_rule_and_is_as_if_afresh(twins, monkeypatch):
    prices, costs = {"x0": 0.05, "x1": 0.01}, cf.Costs.of(miss_costs(5), prevalence={"True": 0.1})
    fresh = cf.build_panel(cf.Study.from_dataset(twins.dataset, twins.parameters), costs, prices=prices, folds=3)
    cf.build_panel(twins, miss_costs(2), prices=prices, folds=3)
    fitted, model = [], candidates.Trial.model
    monkeypatch.setattr(candidates.Trial, "model", lambda *given: fitted.append(1) or model(*given))
    pd.testing.assert_frame_equal(cf.build_panel(twins, costs, prices=prices, folds=3).frontier, fresh.frontier)
    assert len(fitted) == 1


def test_noise_gets_no_rule_and_named_noise_no_credit_however_wide():
    study = cf.Study(labs(lambda x: 0 * x.x0, 80, 600), "ill")
    panel = cf.build_panel(study, folds=3)
    assert (panel.verdict, panel.suggested) == ("no help", [])
    assert panel.apply(labs(lambda x: x.x0, 5)).decision.tolist() == [panel.evidence.blanket] * 5
    assert cf.build_panel(study, columns=panel.frontier["columns"].iloc[-1], folds=3).verdict == "no help"
    picked = cf.build_panel(study, columns=study.best_first("pearson")[:7], folds=3)
    assert picked.verdict == "no help" and "by luck" in picked.notices[-1].text


@pytest.mark.parametrize("folds", [3, 10, 15])
def test_inner_splits_never_train_on_their_fold_and_test_all_its_training_rows(twins, folds):
    for outer, inner in Folds(twins, folds).nested(1):
        assert not any(np.isin(each.train, [*outer.test, *each.test]).any() for each in inner)
        assert np.isin(outer.train, np.concatenate([each.test for each in inner])).all()


def test_a_fold_has_no_say_in_the_panel_that_tests_it():
    """All the fold's outcomes are turned round and one of its rows is spoilt, with the folds held as they were."""
    study = cf.Study(labs(lambda x: x.x0 + x.x1 * x.x2, columns=4), "ill")
    runner, dataset = Runner(study, 7), study.dataset
    spoilt, *others = fold = runner.folds.splits[0].test
    values, y = dataset.values.copy(), dataset.y.copy()
    values[:, spoilt], y[fold] = 1e6, 1 - y[fold]
    changed = replace(dataset, values=values, response=replace(dataset.response, y=y))
    other = Runner(cf.Study.from_dataset(changed, study.parameters), 7)
    other.folds = runner.folds

    def risks(runner):
        nested = Nested(runner, Request(PriceList(((frozenset([0]), 0.01),)), None), None, None)
        return nested.held_out(lambda each: each.plan(list(range(len(each.candidates))), 2, None))[0].probabilities

    before, after = risks(runner), risks(other)
    np.testing.assert_array_equal(before[others], after[others])
    assert not np.allclose(np.delete(before, fold, axis=0), np.delete(after, fold, axis=0))


def test_partners_enter_together_and_a_bend_is_followed():
    panel = panel_of(labs(lambda x: 3 * np.sign(x.x3 * x.x7), columns=30))
    assert sorted(panel.suggested) == ["x3", "x7"] and panel.cost_per_100 < 12
    bent = panel_of(labs(lambda x: 2 * x.x0**2 - 2), model="logistic", n_features=1)
    assert bent.suggested == ["x0"] and bent.evidence.figures.estimate.auc > 0.8


def test_known_columns_are_always_in_and_others_must_add_to_them():
    table = labs(lambda x: 2 * x.x0 + 1.5 * x.x1)
    adds = panel_of(table, known=["x0", "x5"], prices={"x0": 1e6})
    assert (adds.suggested, adds.beyond_known.verdict) == (["x0", "x5", "x1"], "helps")
    assert adds.known_cost_per_100 - adds.cost_per_100 == pytest.approx(adds.beyond_known.per_100)
    enough = panel_of(table.assign(proxy=table.x0 + table.x1), known=["x0", "x1"])
    assert (enough.verdict, enough.suggested, enough.beyond_known.verdict) == ("helps", ["x0", "x1"], "no help")
    assert len(panel_of(table, known=["x0"], n_features=2).suggested) == 3


def test_the_known_columns_alone_have_one_cost_whatever_else_is_asked():
    study = cf.Study(labs(lambda x: 2 * (x.x0 > 0.5) + x.x1**2 + x.x2 - 2, 300), "ill", known=["x0", "x1"])
    asked = [{}, {"prices": {"x2": 3, "x3": 4}}, {"prices": {"x2": 3}, "stages": 2}, {"n_features": 1}]
    costs = [cf.build_panel(study, miss_costs(300, 100), folds=4, **each).known_cost_per_100 for each in asked]
    assert costs == pytest.approx(costs[:1] * 4)


def test_a_second_stage_that_does_not_pay_leaves_the_figures_of_one():
    study = cf.Study(labs(lambda x: 1.5 * x.x0 + x.x1 - 1, 300, 3), "ill")
    kept_to_one = 0
    for price in (0.5, 1, 2, 4, 8, 12):
        options = {"prices": {"x0": 1, "x1": price}, "model": "logistic", "folds": 4}
        one, two = (cf.build_panel(study, miss_costs(200, 100), stages=stages, **options) for stages in (1, 2))
        assert two.cost_per_100 < one.cost_per_100 if two.rule.band else two.cost_per_100 == one.cost_per_100
        kept_to_one += not two.rule.band
    assert 0 < kept_to_one < 6


def test_a_first_price_grows_no_forest_and_fits_few_sets(monkeypatch):
    study = cf.Study(labs(lambda x: x.x0 + x.x1 + x.x2 / 2, 450, 20), "ill")
    fitted, fit = [], additive.fit_logistic
    monkeypatch.setattr(additive, "fit_logistic", lambda *given: fitted.append(1) or fit(*given))
    cf.build_panel(study, folds=3)
    first = len(fitted)
    monkeypatch.setitem(MODELS, "trees", ModelKind(lambda *_: pytest.fail("a forest was grown")))
    assert "x0" in cf.build_panel(study, prices={"x0": 0.001}, folds=3).suggested
    assert 0 < len(fitted) - first < first / 5


def test_the_priced_sets_are_nearly_as_good_as_the_best_of_all_subsets():
    random = np.random.default_rng(3)
    clinic = Clinic.drawn(random)
    runner = Runner(cf.Study(clinic.table(600, random), "ill"), 2)
    prices = price_list(clinic.prices, runner.dataset.position)
    trial = candidates.Trial(runner, runner.folds.splits[0], Request(prices, "logistic"))
    tried = [each.columns for each, _ in trial.scored(candidates.Forests.NONE) if each.family == "logistic"]
    every = [each for size in range(9) for each in combinations(range(8), size)]
    for rate in np.geomspace(0.1, 30, 12):
        least, best = (min(rate * prices.of(each) - trial.search.value(each) for each in own) for own in (tried, every))
        assert least < 1.03 * best


def test_a_column_that_the_site_explains_is_passed_over_by_each_fold_for_itself():
    table = labs(lambda x: 3 * (x.x0 > 0) + x.x1 - 1.5, columns=4)
    table = table.assign(centre=1 + (table.x0 > 0), lab=table.x3 + 4 * (table.x0 > 0)).drop(columns=["x0", "x3"])
    study = cf.Study(table, "ill")
    assert study.rank().set_index("feature").explained_by["lab"] == "centre"
    panel = cf.build_panel(study, miss_costs(100, 100), prices={"centre": 90}, folds=3)
    assert "lab" not in panel.frontier["columns"].sum() and "“lab” was passed over" in " ".join(panel.notices)
    assert "lab" not in cf.build_panel(study, n_features=3, folds=3).suggested
    runner, centre = Runner(study, 3), study.dataset.values[study.dataset.position["centre"]]
    assert not search.Search(runner, np.flatnonzero(centre == centre[0])).explained  # one site explains nothing


@pytest.mark.parametrize(("stages", "within"), [(1, 1.05), (2, 1.10)])
def test_priced_panels_come_near_the_best_policy(stages, within):
    random = np.random.default_rng(0)
    clinic = Clinic.drawn(random)
    costs = cf.Costs.of(miss_costs(clinic.miss, clinic.alarm), prevalence={"True": clinic.prevalence})
    panel = panel_of(clinic.table(3000, random), costs, prices=clinic.prices, stages=stages)
    fresh = panel.evaluate(clinic.table(100_000, random))
    assert 0.97 < fresh.cost_per_100 / clinic.least_cost(stages) < within
    assert len(panel.rule.stages) == stages
    assert panel.evidence.branches == (fresh.branches and pytest.approx(fresh.branches, abs=0.05))


def test_a_rare_disease_keeps_its_real_counts_and_moves_its_predictive_values(twins):
    costs = cf.Costs.of(miss_costs(1000), prevalence={"True": 0.001})
    found = cf.build_panel(twins, costs).evidence
    sensitivity, specificity, ppv, *_ = found.figures.estimate
    assert found.confusion.sum(axis=1).tolist() == twins.dataset.class_counts.tolist()
    assert found.missed_per_100 == pytest.approx(0.1 * (1 - sensitivity))
    assert ppv == pytest.approx(0.001 * sensitivity / (0.001 * sensitivity + 0.999 * (1 - specificity)))
    assert (found.figures.low < found.figures.estimate).all() and (found.figures.estimate < found.figures.high).all()
    area = np.trapezoid(found.roc.sensitivity, found.roc.false_positive_rate)
    assert area == pytest.approx(found.figures.estimate.auc, abs=0.002)


def test_visits_are_held_out_together():
    patients = labs(lambda x: 0 * x.x0, 100).rename_axis("patient").reset_index()
    visits = patients.loc[patients.index.repeat(6)].reset_index(drop=True)
    visits.iloc[:, 1:-1] += np.random.default_rng(1).normal(0, 0.05, (600, 6))
    study = cf.Study(visits, "ill", patient="patient")
    assert cf.build_panel(study, model="trees", n_features=6, folds=3).evidence.figures.estimate.auc < 0.62


def test_figures_with_follow_up_are_those_of_patients_followed_to_the_horizon():
    random, table = np.random.default_rng(0), labs(lambda x: x.x0, 4000, 3).drop(columns="ill")
    event, lost = random.exponential(2 / np.exp(1.2 * table.x0)), random.exponential(1.5, len(table))
    seen = table.assign(died=event < lost, years=np.minimum(event, lost))
    panel = cf.build_panel(cf.Study(seen, "died", time="years", horizon=1), n_features=1, folds=3)
    risk = panel.apply(table).risk
    assert panel.cost_per_100 == pytest.approx(100 * ((risk > 0.5) != (event < 1)).mean(), abs=1.5)
    assert panel.evidence.figures.estimate.auc == pytest.approx(roc_auc_score(event < 1, risk), abs=0.015)
    assert np.abs(risk - (1 - np.exp(-np.exp(1.2 * table.x0) / 2))).mean() < 0.03


@pytest.mark.parametrize("seed", range(4))
def test_order_names_and_units_change_nothing_on_awkward_tables(seed):
    features, y, costs = awkward_table(seed)
    table = pd.concat([features.assign(y=y), features.assign(y=y).groupby("y").head(1)], ignore_index=True)
    other = table.sample(frac=1, random_state=seed).iloc[:, ::-1].rename(columns=lambda name: name[::-1])
    other = other.assign(**{"0 edarg": 8 * other["0 edarg"], "y": 9 - other.y})
    options = {"folds": 2, "stages": 2, "n_features": [None, 2][seed // 2]}
    first = cf.build_panel(cf.Study(table, "y", case=0), costs, prices={"grade 0": seed % 2 / 10}, **options)
    costs = costs.rename(index=lambda label: 9 - label, columns=lambda label: 9 - label)
    second = cf.build_panel(cf.Study(other, "y", case=9), costs, prices={"0 edarg": seed % 2 / 10}, **options)
    assert [name[::-1] for name in first.columns.feature] == second.columns.feature.tolist()
    assert first.frontier.cost_per_100.tolist() == pytest.approx(second.frontier.cost_per_100.tolist())


def test_score_and_wald_statistics_foretell_the_change_in_likelihood():
    table = labs(lambda x: 0.5 * x.x0 + 0.3 * x.x1**2).assign(ward=lambda x: pd.cut(x.x2 + x.ill, 4).astype(str))
    study = cf.Study(table, "ill")
    found = search.Search(Runner(study, 2), np.arange(len(table)))
    own = found.pool[::2]
    exact = [found.value(tuple(sorted({*own} ^ {column}))) - found.value(own) for column in found.pool]
    assert found.changes(own) == pytest.approx(exact, rel=0.2, abs=0.3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "svm"}, "no model “svm” for a panel"),
        ({"stages": 3}, "stages is 3"),
        ({"n_features": 0}, "n_features is 0"),
        ({"n_features": 2, "columns": ["x0"]}, "not both"),
        ({"columns": ["x9"]}, "names “x9”"),
        ({"folds": 1}, "folds is 1"),
    ],
)
def test_bad_requests_are_explained(twins, options, message):
    with pytest.raises(cf.InputError, match=message):
        cf.build_panel(twins, **options)


def test_progress_rises_and_can_cancel(twins):
    shares = []
    cf.build_panel(twins, columns=["x3"], progress=lambda share, _: shares.append(share))
    assert np.diff(shares).min() > -1e-9 and 0 <= shares[0] < shares[-1] <= 1

    def cancel(share, step):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cf.build_panel(twins, progress=cancel)


def ordered_for_the_ill(seed, shift=0.0):
    random = np.random.default_rng(seed)
    ill, age = random.random(400) < 0.47, random.normal(size=400)
    lab = pd.Series(random.normal(size=400) + shift * ill).mask(random.random(400) < np.where(ill, 0.05, 0.8))
    return pd.DataFrame({"lab": lab, "age": age, "ill": ill})


def test_a_lab_does_not_help_only_because_it_is_the_ill_who_are_measured():
    lucky = 0
    for seed in range(12):
        panel = panel_of(ordered_for_the_ill(seed), columns=["lab"], model="logistic")
        lucky += panel.evidence.saving.low > 0
        assert panel.verdict != "helps"
        assert ("Which patients were measured" in " ".join(panel.notices)) == (panel.evidence.saving.low > 0)
    assert lucky  # or the tables would prove nothing
    real = panel_of(ordered_for_the_ill(0, shift=2), model="logistic")
    assert real.verdict == real.evaluate(ordered_for_the_ill(1, shift=2)).verdict == "helps"
    blind = real.evaluate(ordered_for_the_ill(2).assign(lab=lambda table: table.lab + 2))
    assert blind.saving.low > 0 and blind.verdict == "no help"


@pytest.mark.parametrize("analysis", [cf.build_panel, cf.check_panel, cf.sweep, lambda each: cf.validate(each, "mdl")])
def test_a_table_in_place_of_a_study_is_told_so(analysis):
    with pytest.raises(cf.InputError, match="needs a Study, not a DataFrame"):
        analysis(ordered_for_the_ill(0))
