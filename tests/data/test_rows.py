"""Copies, visits and matched sets never count as independent patients, and ordinary rows always do."""

import numpy as np
import pandas as pd
import pytest

import costfs_core as cf
from benchmarks import clinical_tables as clinic
from benchmarks.calibration import cells, failing, trial
from costfs_core.measures.shuffles import Shuffles

SEEDS = range(3)


def rng(seed=0):
    return np.random.default_rng(seed)


def study(table, **options):
    return cf.Study(table, "class", **options)


def labs(random, rows, columns=8):
    return pd.DataFrame(random.normal(size=(rows, columns)).round(2)).add_prefix("lab")


def flags(random, rows, columns, shared=0.0, share=0.5):
    scores = shared * random.normal(size=(rows, 1)) + random.normal(size=(rows, columns))
    return pd.DataFrame(scores > np.quantile(scores, 1 - share)).add_prefix("flag").astype(int)


def with_class(table, random):
    return table.assign(**{"class": (random.random(len(table)) < 0.25).astype(int)})


def said(study):
    return " ".join(notice.text for notice in study.notices if notice.caution)


@pytest.mark.parametrize("which", ["all", "a third", "the cases"])
def test_copies_count_once_whatever_their_record_number(which):
    table = clinic.copied(rng(), which).table
    numbered = table.assign(record_id=range(len(table))).sample(frac=1, random_state=0)

    pd.testing.assert_frame_equal(study(numbered).rank(["mdl"]), study(table.iloc[:250]).rank(["mdl"]))
    assert f"{len(table) - 250:,} of {len(table):,} rows" in said(study(numbered))
    assert len(study(numbered, keep_copies=True, patient=False).ranked.y) == len(table)


@pytest.mark.parametrize("seed", SEEDS)
def test_copies_show_among_coarse_columns_too(seed):
    random = rng(seed)
    vitals = flags(random, 300, 3).assign(age=random.integers(30, 90, 300), pulse=random.integers(55, 110, 300))
    vitals, coarse = with_class(vitals, random), with_class(flags(random, 300, 6), random)

    assert 290 <= len(study(pd.concat([vitals, vitals[::3]])).dataset.y) <= 305
    cases = vitals[vitals["class"] == 1]
    balanced = pd.concat([vitals, cases.sample(400, replace=True, random_state=seed)]).drop(columns="flag0")
    assert abs(study(balanced).dataset.class_counts[1] - len(cases)) <= 2
    assert len(study(pd.concat([coarse, coarse])).dataset.y) == 300


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "make",
    [
        lambda random: flags(random, 600, 3),
        lambda random: flags(random, 600, 14),
        lambda random: flags(random, 600, 25, shared=2),
        lambda random: flags(random, 900, 30, shared=1, share=0.08).assign(age=random.integers(20, 90, 900)),
        lambda random: pd.get_dummies(pd.DataFrame(random.integers(0, 5, (600, 5))).astype(str)),
        lambda random: labs(random, 600).mul(random.choice([1, np.nan], 600), axis=0).assign(sex=[0, 1] * 300),
        lambda random: labs(random, 600).mul(random.integers(0, 2, 600), axis=0),
        lambda random: pd.DataFrame({"a": [0, 0, 1, 1] * 50, "b": [0, 1] * 100}),
    ],
    ids=["few", "more", "related", "rare", "one-hot", "unmeasured", "zeros", "counts written out"],
)
def test_rows_that_agree_by_chance_all_count(make, seed):
    table = with_class(make(random := rng(seed)), random)
    assert len(study(table).ranked.y) == len(table)


@pytest.mark.parametrize("name", ["RANDID", "HN", "Case", "hospital number"])
@pytest.mark.parametrize(
    "write", [lambda ids: ids, lambda ids: ids.rank(method="dense"), lambda ids: "K" + ids.astype(str) + "x"]
)
def test_a_patient_number_is_known_by_its_values(name, write):
    table = clinic.visits(rng()).table
    found = study(table.drop(columns="x7").assign(**{name: write(table.x7)}))

    assert name not in found.ranked.features
    assert sorted(table.x7.iloc[found.ranked.rows]) == sorted(set(table.x7))
    assert f"“{name}” is the patient column: {len(table)} rows come from 100 patients" in said(found)


@pytest.mark.parametrize(
    "make",
    [
        lambda: clinic.visits(rng(), steady=0, traits=0).table,
        lambda: clinic.visits(rng(), of_cases=2, of_others=2).table,
        lambda: clinic.visits(rng(), patients=8_000).table,
        lambda: pd.concat([table := clinic.visits(rng()).table, labs(rng(1), len(table), 400)], axis=1),
    ],
    ids=["only the outcome stays", "few return", "long", "wide"],
)
def test_it_is_known_in_any_shape_of_table(make):
    assert study(make()).dataset.roles.patient == "x7"


@pytest.mark.parametrize("seed", SEEDS)
def test_steady_traits_group_visits_and_are_still_ranked(seed):
    table = clinic.visits(rng(seed), traits=3).table
    found = study(table.drop(columns="x7").rename(columns={"height": "u", "age": "v"}))

    assert {"u", "v"} <= {*found.dataset.roles.traits} <= {"u", "v", "sex"} <= {*found.ranked.features}
    assert table.x7.iloc[found.ranked.rows].is_unique
    assert len(found.ranked.y) >= 92


@pytest.mark.parametrize("seed", SEEDS)
def test_sites_diagnoses_and_derived_columns_are_no_patients(seed):
    random = rng(seed)
    site, diagnosis = random.integers(1, 31, 600), random.zipf(1.3, 600) % 200
    age, weight = random.integers(20, 90, 600), random.integers(45, 140, 600)
    table = labs(random, 600) + 0.4 * random.normal(size=(31, 8))[site] + 0.4 * random.normal(size=(200, 8))[diagnosis]
    table = table.round(2).assign(x1=site, x2=diagnosis, age=age, born=2020 - age, decade=age // 10, kg=weight)
    found = study(with_class(table.assign(pounds=weight * 2.2), random)).dataset

    assert (found.patients, found.design.dependent, len(found.features)) == (None, False, 15)


@pytest.mark.parametrize("options", [{"traits": 0, "steady": 0.85}, {"patients": 500}])
def test_dependent_rows_that_cannot_be_grouped_carry_no_verdict(options):
    table = clinic.visits(rng(), numbered=False, **options).table
    ranking = study(table).rank()

    assert not ranking.above_noise.any()
    assert ranking[["r_max", "p_value"]].isna().all(axis=None)
    assert ranking.score.is_monotonic_decreasing
    assert "No verdict" in said(study(table))
    assert study(table, patient=False).rank().above_noise.any()


def test_on_dependent_rows_no_panel_clearly_adds_to_what_is_known():
    random = rng()
    table = with_class(labs(random, 150), random)
    table = table.loc[table.index.repeat(4)] + np.pad(random.normal(0, 0.1, (600, 8)), ((0, 0), (0, 1)))
    panel = cf.build_panel(study(table, known=["lab0"]), model="trees", n_features=6, folds=3)
    assert panel.verdict == panel.beyond_known.verdict == "unclear"


def test_no_case_is_thrown_away():
    once = clinic.event_at_the_last_visit(rng(), 0.75).table
    assert len(study(once).ranked.y) == len(once)

    table = clinic.outcome_of_each_visit(rng(), frailty=2).table
    found = study(table)
    ranked = table.iloc[found.ranked.rows][["patient_id", "class"]]
    assert not ranked.duplicated().any()
    assert {*ranked.patient_id[ranked["class"] == 1]} == {*table.patient_id[table["class"] == 1]}
    assert found.cost_model().prevalence[1] == pytest.approx(table.groupby("patient_id")["class"].mean().mean())


def test_keeping_the_cases_does_not_favour_frequent_visitors():
    table = clinic.outcome_of_each_visit(rng(), frailty=1, frequent=0.5, patients=6_000).table
    ranked = table.assign(visits=table.groupby("patient_id").sex.transform("size")).iloc[study(table).ranked.rows]
    assert np.ptp(ranked.groupby("class").visits.mean()) < 0.2  # without the tilt, 0.6


@pytest.mark.parametrize(("controls", "name"), [(1, "pair_id"), (3, "x7"), (2, "stratum")])
def test_every_member_of_a_matched_set_counts_and_is_compared_within_it(controls, name):
    table = clinic.matched(rng(), controls, name).table
    found = study(table)

    assert (len(found.ranked.y), found.dataset.roles.patient) == (len(table), name)
    assert found.shuffled_scores("info_gain", "age") == pytest.approx(0)
    assert "150 matched sets" in said(found)


def test_shuffles_stay_within_sets_and_are_even_there_despite_blanks():
    sets, known = np.array([0, 1, 0, 1, 0, 1, 0]), np.array([1, 1, 0, 1, 1, 0, 1], dtype=bool)
    drawn = Shuffles(7, 3000, 0, sets).order(known)[1:]
    kinds, counts = np.unique(drawn, axis=0, return_counts=True)

    assert (sets[kinds] == sets).all()
    assert (kinds[:, ~known] == np.flatnonzero(~known)).all()
    assert len(kinds) == 6 * 2
    assert 190 < counts.min() <= counts.max() < 310


@pytest.mark.parametrize("name", ["the cases copied", "cases have more visits", "no number; sex and height"])
def test_noise_is_seldom_marked(name):
    scenario = clinic.clinical_scenarios()[f"clinic: {name}"]
    assert failing(cells([each for seed in range(20) for each in trial(name, scenario, seed, ["mdl_paired"])])).empty


@pytest.mark.parametrize("numbered", [True, False])
def test_names_order_and_units_change_no_number(numbered):
    table = clinic.visits(rng(), numbered=numbered, traits=3).table
    names = {name: f"z{99 - place}" for place, name in enumerate(table.columns.drop("class"))}
    other = table.assign(**{"class": table["class"].map({0: "no disease", 1: "disease"})}, height=table.height / 2.54)
    other = other.rename(columns=names).sample(frac=1, random_state=0).iloc[:, ::-1]

    one, two = (study(each).rank(["mdl_paired", "relieff"]) for each in (table, other))

    numbers, keys = ["rank", "score", "r_max", "p_value"], ["measure", "feature"]
    one = one.assign(feature=one.feature.map(names)).set_index(keys)[numbers]
    pd.testing.assert_frame_equal(one, two.set_index(keys).loc[one.index, numbers], atol=1e-6)


@pytest.mark.parametrize(("subjects", "name"), [(6, "subject"), (8, "animal"), (13, "x"), (10, "age")])
def test_a_few_subjects_with_many_rows_count_once_each(subjects, name):
    random, who = rng(), np.repeat(np.arange(subjects), 20)
    table = labs(random, len(who)) + labs(random, subjects).to_numpy()[who]
    assert len(study(table.assign(**{name: 21 + who, "class": who < subjects // 2})).ranked.y) == subjects


def test_a_score_that_defines_the_outcome_is_no_subject():
    random = rng()
    score = random.integers(0, 11, 300)
    found = study((labs(random, 300) + score[:, None] / 2).assign(x=score, **{"class": score > 5}))
    assert (len(found.ranked.y), list(found.dataset.roles.left_out)) == (300, ["x"])
