"""Cross-validation as users call it: honest on noise, useful on signal, and steady on awkward tables."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from awkward import awkward_table
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_info

import costfs_core as cf
from costfs_core.charts import validation as charts
from costfs_core.measures.pairs import search as pair_search
from costfs_core.validation import held_out, linear, models, runner, wording
from costfs_core.validation.folds import Folds
from costfs_core.validation.panels import ALL, RANDOM, TopK
from costfs_core.validation.result import BLANKET, EVERYONE, TOP
from costfs_core.validation.training import Training


def labs(rows=120, cases=40, columns=4, shift=1.5, seed=0):
    """Noise, but for the first column."""
    random, ill = np.random.default_rng(seed), np.arange(rows) < cases
    values = random.normal(size=(rows, columns))
    values[:, 0] += shift * ill
    return pd.DataFrame(values).add_prefix("lab ").assign(y=np.where(ill, "ill", "well"))


def miss_costs(ratio):
    return pd.DataFrame([[0, ratio], [1, 0]], index=["ill", "well"], columns=["ill", "well"])


def counted_fits(monkeypatch, model):
    fitted, kind = [], models.MODELS[model]

    def counted(fit):
        return lambda *given: fitted.append(1) or fit(*given)

    trials = kind.trials and (lambda *given: counted(kind.trials(*given)))
    monkeypatch.setitem(models.MODELS, model, replace(kind, fit=counted(kind.fit), trials=trials))
    return fitted


@pytest.fixture(scope="module")
def c2i():
    table, costs = cf.make_problem("C2i")
    return cf.check_panel(cf.Study(table, "class"), "mdl_sampled", costs, n_features=[1, 2, 5])


def test_noise_scores_as_chance_unless_columns_are_chosen_before_the_folds():
    studies = [cf.Study(labs(100, 50, 2000, 0, seed), "y") for seed in range(8)]
    honest = [cf.validate(study, "mdl_sampled", n_features=[15]).auc[0] for study in studies]
    leaky = [cf.validate(study, "mdl_sampled", n_features=[15], select_before_folds=True) for study in studies]
    assert np.mean(honest) == pytest.approx(0.5, abs=0.06)
    assert np.mean([table.auc[0] for table in leaky]) > 0.8
    assert "too good" in leaky[0].attrs["notices"][0]


def test_risks_stay_modest_when_columns_are_picked_from_much_noise():
    """Calibrating on rows that helped to pick the columns would give risks near 0 and 1."""
    panel = TopK("mdl_sampled", 15)
    risk = held_out.cross_validate(cf.Study(labs(100, 50, 2000, 0), "y"), [panel], None, 5, "logistic", None).risk(
        panel
    )
    assert np.abs(risk - 0.5).mean() < 0.1


def test_noise_is_seldom_offered_as_a_panel():
    studies = [cf.Study(labs(100, 50, 30, 0, seed), "y") for seed in range(10)]
    verdicts = [cf.check_panel(study, n_features=[1, 3, 8], folds=4).verdict for study in studies]
    assert "helps" not in verdicts and verdicts.count("no help") >= 8


def test_top_columns_beat_the_blanket_decision_on_c2i(c2i):
    assert (c2i.verdict, c2i.blanket, c2i.suggested[0]) == ("helps", "c2", "A-c2-90")
    assert c2i.figures(BLANKET).cost_per_100 == pytest.approx(90)
    assert c2i.figures(TOP).cost_per_100 < c2i.figures(RANDOM).cost_per_100 < 90
    assert c2i.confusion.sum(axis=1).tolist() == [900, 100]
    assert "slightly optimistic" in wording.findings(c2i)[-1]


def test_the_decision_curve_and_the_costs_tell_one_story(c2i):
    at_own_costs = c2i.decision_curve[c2i.decision_curve.threshold == c2i.threshold].set_index("way").net_benefit
    for curve, way in {TOP: TOP, RANDOM: RANDOM, ALL: ALL, EVERYONE: BLANKET}.items():
        assert c2i.figures(way).cost_per_100 == pytest.approx(20 * (10 - at_own_costs[curve]))


def test_nothing_is_suggested_when_the_blanket_decision_wins():
    check = cf.check_panel(cf.Study(labs(300, 150, shift=1.2), "y"), costs=miss_costs(500), n_features=[1], folds=5)
    assert (check.verdict, check.suggested) == ("no help", [])
    assert "clearly beats deciding “ill” for everyone" in wording.findings(check)[0]
    assert "do tell the classes apart" in wording.findings(check)[1]


def test_a_tie_between_blanket_decisions_does_not_flatter_the_panel():
    figures = cf.validate(cf.Study(labs(30, 15), "y"), "mdl", n_features=[1], model="svm")
    assert figures.blanket_cost_per_100[0] == pytest.approx(50)


def test_only_trees_gain_from_interacting_columns():
    table = labs(400, shift=0)
    study = cf.Study(table.assign(y=(table["lab 0"] > 0) ^ (table["lab 1"] > 0)), "y")
    check = cf.check_panel(study, "relieff_balanced", n_features=[1, 2], folds=3)
    assert (check.model, sorted(check.suggested)) == ("trees", ["lab 0", "lab 1"])
    assert check.figures(TOP).auc > 0.95
    assert cf.validate(study, "relieff_balanced", n_features=[2], folds=3).auc[0] < 0.65


def test_a_case_control_sample_gives_the_figures_of_the_practice():
    """The optimum for a shift of 2 sd at 5% and 5:1 is to act above 1.67, which costs 13.8 per 100."""
    costs = cf.Costs.of(miss_costs(5), prevalence={"ill": 0.05})
    check = cf.check_panel(
        cf.Study(labs(30_000, 15_000, 2, shift=2), "y", case="ill"), costs=costs, n_features=[1], folds=3
    )
    assert check.figures(TOP).cost_per_100 == pytest.approx(13.8, abs=1)
    assert (check.blanket, check.figures(BLANKET).cost_per_100) == ("well", pytest.approx(25))
    assert check.confusion_per_100.loc["ill"].sum() == pytest.approx(5)
    assert "settled how many" not in " ".join(wording.findings(check))  # only one number of columns was tried
    assert np.abs(check.calibration.predicted - check.calibration.observed).max() < 0.08


def moved_by_a_held_out_row(model):
    """Whether spoiling one row changes the risks of the others in its fold."""
    table = labs().assign(code=[f"k{index % 30}" for index in range(120)], ward=list("abc") * 40)
    study = cf.Study(table.mask(np.eye(120, 7, dtype=bool) & (table.columns != "y")), "y", include=["code"])
    [spoilt, *others] = Folds(study, 3).splits[0].test
    values = study.dataset.values.copy()
    values[:, spoilt] = np.where(study.dataset.nominal, 1, 1e6)
    changed = cf.Study.from_dataset(replace(study.dataset, values=values), study.parameters)
    panels = [TopK("mdl", 2), TopK(ALL, 6)]
    before, after = (held_out.cross_validate(each, panels, None, 3, model, None) for each in (study, changed))
    assert all(after.risk(panel) != pytest.approx(before.risk(panel)) for panel in panels)
    return any(after.risk(panel)[others] != pytest.approx(before.risk(panel)[others]) for panel in panels)


@pytest.mark.parametrize("model", ["logistic", "trees", "svm"])
def test_a_held_out_row_has_no_say_in_the_model_that_tests_it(model):
    assert not moved_by_a_held_out_row(model)


def test_that_test_sees_a_leak_through_the_whole_tables_extremes(monkeypatch):
    def leaky(training, columns):
        fitted, (low, high) = linear.fit_wide_logistic(training, columns), training._dataset.extremes
        return replace(fitted, spread=fitted.spread * np.log((high - low)[list(columns)].max()))

    monkeypatch.setitem(models.MODELS, "logistic", models.ModelKind(leaky))
    assert moved_by_a_held_out_row("logistic")


@pytest.mark.parametrize("model", ["logistic", "trees", "svm"])
def test_no_model_learns_from_being_blank_unless_asked(model):
    """Labs that say nothing are ordered mostly for the ill."""
    random, table = np.random.default_rng(0), labs(900, 300, shift=0).assign(ward=list("abc") * 300)
    blank = random.random(table.shape) < np.where(table.y == "ill", 0.1, 0.7)[:, None]
    table = table.mask(blank & (table.columns != "y"))
    asked = replace(cf.Settings().columns, was_measured=("lab 0", "lab 1"))
    settings = cf.Settings(outcome=replace(cf.Settings().outcome, column="y"), columns=asked)
    unasked, asked = (
        cf.validate(study, "mdl", n_features=[1.0], folds=3, model=model).auc[0]
        for study in (cf.Study(table, "y"), cf.Study.from_settings(table, settings))
    )
    assert unasked < 0.57 and asked > 0.85


def test_repeat_visits_are_held_out_together():
    visits = labs(150, 75, shift=0).rename_axis("patient").reset_index().loc[np.arange(150).repeat(4)]
    visits.iloc[:, 1:-1] += np.random.default_rng(1).normal(0, 0.02, (600, 4))  # exact copies would count once
    grouped, ungrouped = (
        cf.validate(cf.Study(table, "y", patient=patient), "mdl", n_features=[4], folds=5, model="trees")
        for table, patient in [(visits, "patient"), (visits.drop(columns="patient"), False)]
    )
    assert grouped.auc[0] < 0.62 and ungrouped.auc[0] > 0.75


def test_every_fold_has_every_class_and_whole_patients():
    random = np.random.default_rng(0)
    table = labs(400).assign(patient=random.integers(150, size=400), y=random.choice(3, 400, p=[0.8, 0.15, 0.05]))
    folds = Folds(cf.Study(table, "y", patient="patient"), 10)
    assert sorted(np.concatenate([split.test for split in folds.splits])) == list(range(400))
    for split in folds.splits:
        assert not set(folds.patients[split.train]) & set(folds.patients[split.test])
        assert set(folds.dataset.y[split.test]) == set(folds.dataset.y[split.train]) == {0, 1, 2}


@pytest.mark.parametrize("seed", range(4))
def test_awkward_tables_give_the_same_finite_figures_in_any_order(seed):
    features, y, costs = awkward_table(seed)
    table = pd.concat([features.assign(y=y), features.assign(y=y).groupby("y").head(1)], ignore_index=True)
    checks = [
        cf.check_panel(
            cf.Study(each, "y"), costs=costs, n_features=[1, 3], folds=3, model=["logistic", "trees"][seed % 2]
        )
        for each in (table, table.sample(frac=1, random_state=seed).iloc[:, ::-1])
    ]
    pd.testing.assert_frame_equal(checks[0].table, checks[1].table, check_exact=True)
    assert np.isfinite(checks[0].table.drop(columns=["way", "auc_sd", "f1_sd"])).all(axis=None)
    assert wording.findings(checks[0]) == wording.findings(checks[1])
    assert charts.cost_chart(checks[0]).to_dict() and charts.calibration_chart(checks[0]).to_dict()


def test_units_do_not_matter():
    table = labs()
    plain, scaled = (
        cf.validate(cf.Study(each, "y"), "mdl", n_features=[4], folds=3)
        for each in (table, table.assign(**{"lab 0": table["lab 0"] * 1e200, "lab 1": table["lab 1"] * 1e-200}))
    )
    pd.testing.assert_frame_equal(plain, scaled)


def test_a_category_with_many_values_helps_when_it_should_and_never_misleads():
    random = np.random.default_rng(0)
    code, junk = random.integers(100, size=1200), random.integers(400, size=1200)
    table = pd.DataFrame({"code": code, "junk": junk, "y": random.random(1200) < np.where(code % 2, 0.85, 0.15)})
    study = cf.Study(table, "y", nominal=["code", "junk"], include=["code", "junk"], patient=False)
    assert cf.validate(study, "mdl", n_features=[2], folds=4).auc[0] > 0.8


def test_twenty_classes_with_a_tiny_one_use_fewer_folds_and_say_so():
    y = np.concatenate([np.arange(19).repeat(8), [19, 19]])
    table = labs(len(y)).assign(y=y.astype(str), marker=y + np.random.default_rng(0).normal(0, 0.3, len(y)))
    check = cf.check_panel(cf.Study(table.assign(y="c" + table.y), "y"), n_features=[1], model="trees")
    assert (check.folds, check.suggested, check.decision_curve) == (2, ["marker"], None)
    assert "2 folds in place of 10" in check.notices[0].text


def test_long_tables_are_fitted_on_a_sample_without_bending_the_risks(monkeypatch):
    study = cf.Study(labs(4000, 200, 2), "y")
    full = cf.validate(study, "mdl", miss_costs(10), [1], 3)
    for module in (runner, held_out):
        monkeypatch.setattr(module, "MOST_FITTED_ROWS", 400)
    sampled = cf.validate(cf.Study(labs(4000, 200, 2), "y"), "mdl", miss_costs(10), [1], 3)
    assert sampled.cost_per_100[0] == pytest.approx(full.cost_per_100[0], rel=0.03)
    assert "sample of at most 400" in sampled.attrs["notices"][0]


def test_several_measures_share_the_folds_and_sizes_may_be_fractions():
    study = cf.Study(labs(), "y")
    both = cf.validate(study, ["mdl", "pearson"], n_features=[0.5, 1, 99], model="svm")
    assert both.n_features.tolist() == [1, 2, 4] * 2
    alone = cf.validate(study, "pearson", n_features=2, model="svm")
    assert alone.iloc[0].tolist() == both.iloc[4].tolist()


@pytest.mark.parametrize(
    ("cases", "options", "message"),
    [
        (1, {}, "only one patient in “ill”"),
        (40, {"folds": 1}, "folds is 1"),
        (40, {"n_features": [0]}, "n_features holds 0"),
        (40, {"n_features": "all"}, "n_features holds 'all'"),
        (40, {"n_features": []}, "is empty"),
        (40, {"model": "net"}, "no model “net”"),
        (40, {"measure": "best"}, "no measure “best”"),
        (40, {"costs": pd.DataFrame([[0, 1], [1, 0]])}, "costs are labelled"),
    ],
)
def test_bad_requests_are_explained(cases, options, message):
    with pytest.raises(cf.InputError, match=message):
        cf.validate(cf.Study(labs(cases=cases), "y"), **{"measure": "mdl"} | options)


def test_progress_comes_on_the_callers_thread_and_can_cancel(monkeypatch):
    seen, fitted = [], counted_fits(monkeypatch, "logistic")

    def progress(share, step):
        seen.append((share, threading.current_thread()))
        if share > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cf.validate(cf.Study(labs(), "y"), "mdl", n_features=[1], folds=20, progress=progress)
    assert {thread for _, thread in seen} == {threading.current_thread()}
    assert 0 < len(fitted) < 40  # of 80


def test_users_at_once_get_their_own_results_and_leave_blas_as_it_was():
    def run(seed):
        return cf.validate(cf.Study(labs(seed=seed), "y"), "mdl", n_features=[2], folds=3, model="trees")

    alone, threads = [run(seed) for seed in range(3)], threadpool_info()
    with ThreadPoolExecutor(3) as users:
        for expected, found in zip(alone, users.map(run, range(3)), strict=True):
            pd.testing.assert_frame_equal(expected, found, check_exact=True)
    assert threadpool_info() == threads


@pytest.mark.parametrize(
    ("measure", "model"), [("mdl_sampled", "logistic"), ("relieff_balanced", "trees"), ("mdl", "svm")]
)
@pytest.mark.parametrize("problem", ["C2i", "C3i"])
def test_after_a_cost_edit_only_changed_panels_are_fitted_and_all_is_as_if_afresh(problem, measure, model, monkeypatch):
    table, costs = cf.make_problem(problem, n=300)
    fitted = counted_fits(monkeypatch, model)

    def check(study, costs):
        fitted.clear()
        return cf.validate(study, measure, costs, n_features=[1, 4, 1.0], folds=3, model=model), len(fitted)

    fresh, all_fits = check(cf.Study(table, "class"), costs)
    check(study := cf.Study(table, "class"), None)
    edited, new_fits = check(study, costs)

    pd.testing.assert_frame_equal(edited, fresh, check_exact=True)
    assert new_fits < all_fits
    assert new_fits == 0 or cf.MEASURES[measure].responds_to_costs(len(costs))


def test_what_a_check_keeps_is_freed_with_its_study():
    study = cf.Study(labs(), "y")
    cf.validate(study, "mdl", n_features=[1], folds=2)
    kept = weakref.ref(runner._CACHES[study])
    del study
    gc.collect()

    assert kept() is None


@pytest.mark.parametrize("seed", range(4))
def test_the_forest_predicts_as_well_as_scikit_learns(seed):
    """The classes turn on an interaction, on a rare flag, and on a sharp limit in the tail of a skewed lab."""
    random = np.random.default_rng(seed)
    values = np.vstack([random.normal(size=(5, 4000)), random.lognormal(0, 2, 4000), random.random(4000) < 0.03])
    y = np.where(values[5] > 40, 2, (values[0] * values[1] + 3 * values[6] + 0.3 * random.normal(size=4000) > 0))
    dataset = cf.Study(pd.DataFrame(values.T[:2000]).assign(y=y[:2000]), "y", patient=False).dataset
    forest = models.MODELS["trees"].fit(Training(dataset, np.arange(2000), np.arange(2000), seed), tuple(range(7)))
    ours = np.exp(forest.evidence(values[list(map(int, dataset.features)), 2000:])) * forest.shares
    peer = RandomForestClassifier(50, min_samples_leaf=22, max_features=3, bootstrap=True, random_state=seed)
    theirs = peer.fit(values.T[:2000], y[:2000]).predict_proba(values.T[2000:])

    np.testing.assert_allclose(ours.sum(axis=1), 1)
    for label in range(3):
        own_auc, peer_auc = (roc_auc_score(y[2000:] == label, each[:, label]) for each in (ours, theirs))
        assert own_auc > max(0.9, peer_auc - 0.01)


@pytest.mark.parametrize("seed", range(6))
def test_a_forest_is_the_same_whichever_others_are_grown_beside_it(seed):
    features, y, _ = awkward_table(seed, rows=150)
    flags = pd.DataFrame(np.random.default_rng(seed).random((len(y), 70)) < 0.2 + 0.3 * (y == y[0])[:, None])
    dataset = cf.Study(features.join(flags.add_prefix("sign ")).assign(y=y), "y", patient=False).dataset
    rows, everything = np.arange(len(dataset.y)), tuple(range(len(dataset.values)))
    training, kind = Training(dataset, rows, rows, seed), models.MODELS["trees"]
    trial = kind.trials(training, everything, dataset.values)

    for columns in (everything[:1], everything[::3], everything[-9:]):
        alone = kind.fit(training, columns)
        np.testing.assert_array_equal(trial(columns), alone.evidence(dataset.values[list(columns)]))
        left = alone.links[alone.links[:, 1] > 0, 1]
        np.testing.assert_array_equal(alone.counts[alone.links[:, 1] > 0], alone.counts[left] + alone.counts[left + 1])


def test_pairs_are_sought_once_in_each_fold_and_never_among_its_test_rows(monkeypatch):
    searched, search = [], pair_search.candidates
    monkeypatch.setattr(
        pair_search, "candidates", lambda looks, *rest: searched.append(len(looks[0].y)) or search(looks, *rest)
    )
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 40))).assign(y=np.arange(90) % 2)

    cf.validate(cf.Study(table, "y"), "mdl_paired", n_features=2, folds=3)

    assert searched == [60, 60, 60]
