"""What a column adds to those that are known: its score, its verdict, and its adjusted effect."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax
from scipy.stats import binom, norm, rankdata

import costfs_core as cf
from benchmarks.confounded import KINDS, confounded_table, matched_table, site_table, with_blanks, with_visits
from costfs_core._base.curves import normal_scores
from costfs_core.findings import finding, measure_notes

COSTS = pd.DataFrame([[0, 1], [20, 0]])


def drawn(kind="Straight lines", seed=0, classes=2, effect=0.0, rows=400):
    return confounded_table(KINDS[kind]._replace(rows=rows), np.random.default_rng(seed), classes, effect)


def study_of(table, known=("age", "sex"), **options):
    return cf.Study(table, "outcome", known=known, **{"patient": False} | options)


def marked(study, costs=None, measures=None):
    ranking = study.rank(measures, costs)
    return set(ranking.feature[ranking.above_noise])


def is_calibrated(false_marks):
    return binom.sf(sum(false_marks) - 1, len(false_marks), 0.05) > 0.001


def fitted_log_likelihood(inputs, y, weights):
    inputs, classes = np.column_stack([np.ones(len(y)), *inputs]), y.max() + 1

    def loss(flat):
        return -weights @ log_softmax(inputs @ flat.reshape(-1, classes), axis=1)[np.arange(len(y)), y]

    return -minimize(loss, np.zeros(inputs.shape[1] * classes)).fun


@pytest.mark.parametrize("costs", [1 - np.eye(2), COSTS, [[0, 1, 1], [2, 0, 1], [15, 9, 0]]], ids=len)
def test_a_score_is_the_gain_in_weighted_log_likelihood(costs):
    random, costs = np.random.default_rng(0), pd.DataFrame(costs)
    sex, own = random.random(6000) < 0.5, random.normal(size=6000)
    y = np.digitize(sex + 0.15 * own + random.logistic(size=6000), [1.5, 2.5][: len(costs) - 1])
    study = study_of(pd.DataFrame({"sex": sex, "marker": np.exp(own + sex), "outcome": y}), ["sex"])
    weights, line = study.cost_model(costs).cost_weights[y], norm.ppf((rankdata(own + sex) - 0.5) / 6000)

    def bits(known):
        return (fitted_log_likelihood([*known, line], y, weights) - fitted_log_likelihood(known, y, weights)) / np.log(
            2
        )

    [row] = study.rank(costs=costs).itertuples()
    assert (row.measure, row.feature) == ("added", "marker")
    assert [row.score, row.alone] == pytest.approx([bits([sex]) / 6000, bits([]) / 6000], rel=0.06)


@pytest.mark.parametrize("kind", ["A U-shape", "Age × sex", "Eight sites", "A formula, five known"])
def test_proxies_are_marked_no_more_than_noise(kind):
    false_marks = []
    for seed in range(50):
        each = drawn(kind, seed, classes=[2, 2, 2, 3, "numeric"][seed % 5])
        table = with_blanks(each, np.random.default_rng(seed)) if seed % 5 == 1 else each.table
        study = study_of(table, list(each.cause.known), seed=seed)
        false_marks.append(bool(marked(study, COSTS if seed % 5 == 2 else None)))
    assert is_calibrated(false_marks)


@pytest.mark.parametrize(
    ("kind", "classes"),
    [
        ("A formula, five known", "very tight"),
        ("A product of two labs", "very tight"),
        ("Exact formulas as proxies", "very tight"),
        ("A U-shape in one sex", 2),
    ],
)
def test_a_proxy_is_not_marked_for_what_plain_splines_miss(kind, classes):
    tables = [drawn(kind, seed, classes, rows=700) for seed in range(12)]
    assert is_calibrated([bool(marked(study_of(each.table, list(each.cause.known)))) for each in tables])


def test_values_that_differ_only_in_their_last_bits_keep_their_order():
    values = np.random.default_rng(0).permuted(np.tile([-1.0, 0, 1e15], (2, 40)) + np.arange(120) // 6, axis=1)
    values[1, :9] = np.nan
    ranks = rankdata(values, axis=1, nan_policy="omit")
    np.testing.assert_allclose(normal_scores(values), norm.ppf((ranks - 0.5) / [[120], [111]]))


@pytest.mark.parametrize("classes", [2, 3, 20, "numeric"])
def test_a_new_marker_is_found_where_proxies_only_stand_out_alone(classes):
    study = study_of(drawn(classes=classes, effect=1.2, rows=1500).table)
    ranking = study.rank().set_index("feature")
    assert (ranking.index[0], ranking.above_noise.iloc[0]) == ("marker", True)
    proxies = ranking.loc[["risk, r = 0.98", "grade"]]
    assert (proxies.alone > proxies.r_max).all()
    assert not proxies.above_noise.any()
    assert not {"age", "sex"} & set(ranking.index)


def test_columns_measured_mostly_in_cases_are_judged_by_their_values():
    false_marks = []
    for seed in range(40):
        random, table = np.random.default_rng([seed, 1]), drawn("About fifteen cases", seed, effect=1, rows=1500).table
        others = table.columns.drop(["age", "sex", "outcome"])
        table[others] = table[others].mask((table.outcome == 0) & (random.random(len(table)) < 0.9), axis=0)
        found = marked(study_of(table, seed=seed))
        false_marks.append(bool(found - {"marker"}))
        assert "marker" in found
    assert is_calibrated(false_marks)


def test_visits_do_not_count_as_patients():
    tables = (with_visits(drawn(seed=seed).table, ["age"], np.random.default_rng(seed)) for seed in range(25))
    assert is_calibrated([bool(marked(study_of(table, patient="patient_id"))) for table in tables])


@pytest.mark.parametrize("classes", [3, "numeric", "very tight"])
def test_order_units_and_names_change_nothing(classes):
    each = drawn("Eight sites", classes=classes, effect=0.5, rows=600)
    table, known = with_blanks(each, np.random.default_rng(0)), ["site", "age"]
    other = table.sample(frac=1, random_state=0).iloc[:, ::-1].replace({"A": "Z", "a": "z"})
    other = other.assign(age=other.age * 12, marker=other.marker / 88.4 + 3)
    other["outcome"] = other.outcome.map({0: "z", 1: "a", 2: "m"}) if classes == 3 else np.log(other.outcome)
    pd.testing.assert_frame_equal(study_of(other, known[::-1]).rank(), study_of(table, known).rank(), atol=1e-7)


def test_costs_decide_between_markers_of_different_classes():
    random = np.random.default_rng(0)
    y = random.integers(3, size=900)
    table = pd.DataFrame({f"of {label}": random.normal(y == label) for label in (1, 2)})
    study = study_of(table.assign(age=random.normal(y), outcome=y), ["age"])
    for label in (1, 2):
        costs = pd.DataFrame(1 - np.eye(3))
        costs.loc[label] *= 20
        assert study.rank(costs=costs).feature[0] == f"of {label}"


def test_awkward_columns_score_finite_numbers_and_a_copy_adds_nothing():
    table = drawn().table[["age", "sex", "outcome"]]
    awkward = table.assign(
        months=12 * table.age,
        gender=np.where(table.sex, "m", "f"),
        constant=1.0,
        blank=np.nan,
        once=np.where(table.index == 3, 1.0, np.nan),
        in_cases=np.where(table.outcome, table.index, np.nan),
        codes=[f"c{row % 60}" for row in table.index],
    )
    study = study_of(awkward, ["age", "sex", "constant"], include=list(awkward)[3:])
    ranking = study.rank().set_index("feature")
    assert np.isfinite(ranking[["score", "alone", "r_max"]]).all(axis=None)
    assert ranking.score["gender"] == pytest.approx(0, abs=1e-6)
    assert not ranking.above_noise.any()
    assert "“in_cases” is measured in too few" in " ".join(map(str, study.notices))
    assert not marked(study_of(table.assign(leak=table.outcome), ["leak"]))


def test_rows_without_a_known_column_are_left_out_and_counted():
    table = drawn().table
    study = study_of(table.assign(age=table.age.mask(table.index < 100)))
    assert study.scores(None).added.to_dict() == pytest.approx(study_of(table[100:]).scores(None).added.to_dict())
    assert [each.caution for each in study.notices if "100 rows of 400 with a blank in “age”" in each.text] == [True]


@pytest.mark.parametrize(
    ("known", "options", "cause"),
    [
        (["agee"], {}, "Did you mean “age”"),
        (["outcome"], {}, "both known and the outcome"),
        (["age"], {"exclude": ["age"]}, "both known and left out"),
        ([f"noise {number}" for number in range(10)], {}, r"need 20 parameters, and \d+ cases can carry"),
        (["age", "rare"], {}, "starting with “rare”, which is blank in 95 rows"),
    ],
)
def test_known_columns_that_cannot_be_used_are_refused(known, options, cause):
    table = drawn(rows=100).table
    with pytest.raises(cf.InputError, match=cause):
        study_of(table.assign(rare=table.age.where(table.index < 5)), known, **options).rank()


def test_the_finding_tells_a_marker_from_a_proxy_and_other_measures_say_that_they_do_not():
    study = study_of(drawn(effect=1).table[["age", "sex", "marker", "grade", "outcome"]])
    assert finding(study, study.rank()).startswith(
        "“marker” adds to “age” and “sex”. “grade” goes with “outcome”, but adds nothing clear beyond “age” and “sex”."
    )
    plain = study.rank(["mdl_sampled"])
    assert {"age", "grade"} <= set(plain.feature[plain.above_noise])
    assert "not adjusted" in finding(study, plain)
    assert "not adjusted for “age” and “sex”" in measure_notes(study, plain)[0]


def test_odds_ratio_and_risks_of_a_flag_are_those_of_its_table():
    cells = {("no", 0): 120, ("no", 1): 30, ("yes", 0): 40, ("yes", 1): 35}
    table = pd.DataFrame([cell for cell, count in cells.items() for _ in range(count)], columns=["flag", "outcome"])
    effect = cf.adjusted_effect(study_of(table, []), "flag")
    woolf = np.sqrt(sum(1 / count for count in cells.values()))
    assert effect.contrasts.iloc[0, 2:].tolist() == pytest.approx(
        3.5 * np.exp(np.array([0, -1.96, 1.96]) * woolf), 1e-3
    )
    assert effect.curve.estimate.tolist() == pytest.approx([30 / 150, 35 / 75], abs=1e-5)
    assert "odds ratio for “1” is 3.5 (95% interval 1.91 to 6.41), with “flag” at “yes” against “no”" in effect.sentence


def test_adjusting_flattens_a_proxy_and_keeps_a_markers_effect():
    table = drawn(effect=0.7, rows=5000).table
    alone, adjusted = (cf.adjusted_effect(study_of(table, known), "grade").curve for known in ([], ["age", "sex"]))
    assert np.ptp(adjusted.estimate) < np.ptp(alone.estimate) / 5
    misses = []
    for each in (drawn(seed=seed, effect=0.7, rows=1000).table for seed in range(40)):
        [marker] = cf.adjusted_effect(study_of(each), "marker").contrasts.itertuples()
        misses.append(not marker.low < np.exp(0.7 * np.ptp(each.marker.quantile([0.25, 0.75]))) < marker.high)
    assert is_calibrated(misses)
    separated = cf.adjusted_effect(study_of(table.assign(leak=table.outcome), include=["leak"]), "leak")
    assert "cannot be estimated" in separated.sentence


@pytest.mark.parametrize("by_date", [False, True])
def test_a_lab_that_only_follows_the_site_or_the_date_is_explained_by_it(by_date):
    false_marks = []
    for seed in range(20):
        table = site_table(np.random.default_rng(seed), by_date, rows=800)
        study = study_of(table, [], seed=seed)
        ranking = study.rank().set_index("feature")
        false_marks.append(ranking.above_noise.filter(like="lab").any())
        assert ranking.above_noise["marker"]
        assert (ranking.above_noise == (ranking.score > ranking.r_max)).all()
        assert (ranking.above_noise == (ranking.p_value <= 0.05)).all()
    assert is_calibrated(false_marks)
    assert ranking.explained_by["lab 2"] == table.columns[0]
    assert f"explained by “{table.columns[0]}”" in finding(study, ranking.reset_index())
    assert "lab 2" in marked(study_of(table, [], exclude=[table.columns[0]]))
    assert "lab 2" not in marked(study_of(table, ["noise 0"]))


def test_a_date_that_decides_the_outcome_raises_a_caution_and_such_a_batch_explains_all():
    table = site_table(np.random.default_rng(0), by_date=True)
    table["outcome"] = table.enrolled > table.enrolled.median()
    study = study_of(table, [])
    assert "lab 1" in marked(study)
    assert any(each.caution and "may be drift" in each.text for each in study.notices)
    by_batch = table.drop(columns="enrolled").assign(batch=2 * table.outcome + table.index % 2)
    assert "lab 1" not in marked(study_of(by_batch, []))
    assert "lab 1" in marked(study_of(by_batch.rename(columns={"batch": "Cohort"}), []))  # patients and controls


def test_a_pair_that_also_differs_by_site_stays_marked():
    random = np.random.default_rng(0)
    site, (a, b) = random.integers(2, size=1500), random.normal(size=(2, 1500))
    outcome = site + 1.5 * a * b + random.logistic(size=1500) > 1
    table = pd.DataFrame({"centre": site + 1, "a": a + 0.4 * site, "b": b, "outcome": outcome})
    assert {"a", "b"} <= marked(study_of(table, []))


def test_a_pair_that_only_tells_the_site_is_explained_by_it():
    random = np.random.default_rng(0)
    site, (a, b) = random.integers(2, size=1500), random.normal(size=(2, 1500))
    outcome = 3 * site + random.logistic(size=1500) > 1.5
    table = pd.DataFrame({"SITEID": site + 1, "a": a + 4 * site * (b > 0), "b": b, "outcome": outcome})
    assert study_of(table, []).rank().set_index("feature").explained_by[["a", "b"]].tolist() == ["SITEID"] * 2


@pytest.mark.parametrize(
    ("name", "is_site"),
    [("Study site", True), ("batch_no", True), ("HospitalID", True), ("tumour site", False), ("hospital days", False)],
)
def test_only_a_studys_own_sites_are_adjusted_for(name, is_site):
    table = site_table(np.random.default_rng(0), by_date=False).rename(columns={"site": name})
    assert [site.name for site in study_of(table, []).dataset.sites] == [name] * is_site


def test_of_several_dates_the_earliest_is_taken_and_never_that_of_birth():
    table = site_table(np.random.default_rng(0), by_date=True)
    years = pd.to_timedelta(365 * np.random.default_rng(0).uniform(20, 80, len(table)), "D")
    table = table.assign(nacimiento=table.enrolled - years, closed=table.enrolled + years / 50)
    assert [site.name for site in study_of(table, []).dataset.sites] == ["enrolled"]
    by_month = table.drop(columns="closed").assign(enrolled=table.enrolled.dt.strftime("%Y-%m"))
    assert "lab 2" not in marked(study_of(by_month, []))


@pytest.mark.parametrize("size", [2, 4])
def test_matched_sets_are_compared_within_themselves(size):
    found = [
        marked(cf.Study(matched_table(np.random.default_rng(seed), size), "outcome", known=["risk"]))
        for seed in range(20)
    ]
    assert sum("marker" in each for each in found) >= 18
    assert is_calibrated([bool(each - {"marker"}) for each in found])


def test_the_odds_ratio_of_matched_pairs_is_that_of_the_discordant_ones():
    table = matched_table(np.random.default_rng(0), 2)
    table["flag"] = table.marker > 0
    exposed = table.pivot(index="pair_id", columns="outcome", values="flag")
    ahead, behind = (exposed[True] > exposed[False]).sum(), (exposed[True] < exposed[False]).sum()
    study = cf.Study(table.assign(town=table.pair_id % 2 > 0), "outcome", case=True)
    effect = cf.adjusted_effect(study, "flag")
    limits = np.exp(np.array([0, -1.96, 1.96]) * np.sqrt(1 / ahead + 1 / behind))
    assert effect.contrasts.iloc[0, 2:].tolist() == pytest.approx(ahead / behind * limits, 1e-3)
    assert "within matched sets" in effect.sentence and effect.curve.estimate[0] < 0.5 < effect.curve.estimate[1]
    assert "cannot be estimated" in cf.adjusted_effect(study, "town").sentence


def test_sets_with_several_cases_take_the_exact_conditional_likelihood():
    table = matched_table(np.random.default_rng(0), 5, 2).head(200)
    table = table.assign(flag=(table.marker > 0).mask(table.index % 7 == 0).astype(float))
    sets = [rows for _, rows in table.dropna(subset="flag").groupby("pair_id")]
    seen = sum(rows.flag[rows.outcome].sum() for rows in sets)
    totals = [np.array([sum(way) for way in combinations(rows.flag, rows.outcome.sum())]) for rows in sets]
    fit = minimize(lambda slope: sum(np.log(np.exp(slope * each).sum()) for each in totals) - slope[0] * seen, [0.0])
    error = sum(np.cov(each, aweights=np.exp(fit.x * each), ddof=0) for each in totals) ** -0.5
    found = cf.adjusted_effect(cf.Study(table, "outcome"), "flag").contrasts.iloc[0, 2:].tolist()
    assert found == pytest.approx(np.exp(fit.x + np.array([0, -1.96, 1.96]) * error), 1e-3)


def test_a_marker_of_grade_is_not_reported_as_nothing_when_the_case_is_the_middle_grade():
    random = np.random.default_rng(0)
    grade = random.choice(3, 600, p=[0.4, 0.2, 0.4])
    table = pd.DataFrame({"marker": 1.5 * grade + random.normal(size=600), "noise": random.normal(size=600)})
    study = study_of(table.assign(outcome=np.take(["mild", "moderate", "severe"], grade)), ["noise"], case="moderate")
    effect = cf.adjusted_effect(study, "marker")
    assert effect.label != "moderate" and effect.turn is None and abs(np.log(effect.contrasts.estimate[0])) > 2
    assert effect.contrasts.label.tolist() == [effect.label]
    middle = cf.adjusted_effect(study, "marker", "moderate")
    assert middle.turn == pytest.approx(1.5, abs=0.5) and "the risk is highest in between" in middle.sentence


def test_a_column_that_the_site_explains_is_never_chosen_without_a_word():
    random = np.random.default_rng(0)
    site, (lab, marker) = random.integers(2, size=800), random.normal(size=(2, 800))
    outcome = 3 * site + 0.8 * marker + random.logistic(size=800) > 1.5
    table = pd.DataFrame({"centre": site + 1, "lab": lab + 4 * site, "marker": marker, "outcome": outcome})
    study, caution = study_of(table, []), "“lab” is chosen here, but explained by “centre”"
    for result in (
        cf.build_panel(study, columns=["lab", "marker"], folds=3),
        cf.check_panel(study, n_features=[3], folds=3),
    ):
        assert any(caution in each and each.caution for each in result.notices)
    two, three = (cf.FeatureSelector(n_features=n).fit(table.drop(columns="outcome"), outcome) for n in (2, 3))
    assert two.get_feature_names_out().tolist() == ["centre", "marker"]
    assert caution in " ".join(three.notices_) and caution not in " ".join(two.notices_)
