"""`mdl_paired`: against its definition, on pairs of every kind, and wherever its partner is shown or kept."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, norm

import costfs_core as cf
from benchmarks.scenarios import PAIRS, SPARSE
from costfs_core.charts.ranking import bar_table
from costfs_core.findings import finding
from costfs_core.measures.pairs import family, search
from costfs_core.saving.export import figure_bytes
from tests import literal
from tests.awkward import awkward_table


def study_of(table, **options):
    return cf.Study(table, "class", include=list(table.columns.drop("class")), patient=False, **options)


def ranked(table, costs=None, **options):
    return study_of(table, **options).rank(costs=costs).set_index("feature")


def hidden_sum(classes, rows=1200, blank=0.1):
    """The class is mostly the sum of two codes, each of which alone is uniform in every class."""
    random = np.random.default_rng(classes)
    y = random.choice(classes, rows, p=np.linspace(1, 2, classes) / (1.5 * classes))
    first = random.integers(0, classes, rows)
    second = np.where(random.random(rows) < 0.9, y - first, random.integers(0, classes, rows)) % classes
    table = (
        pd.DataFrame({"first": first, "second": second}).map("code {}".format).assign(noise=random.normal(size=rows))
    )
    costs = pd.DataFrame(random.integers(1, 9, (classes, classes)) * (1 - np.eye(classes)))
    return table.mask(random.random(table.shape) < blank).assign(**{"class": y}), costs


@pytest.mark.parametrize(("classes", "rows"), [(2, 300), (3, 300), (20, 6000)])
def test_the_score_is_mdl_sampled_plus_the_synergy_of_weighted_rows(classes, rows):
    table, costs = hidden_sum(classes, rows)
    study = study_of(table, shuffles=39)
    known = table.dropna(subset=["first", "second"])
    weights = study.cost_model(costs).cost_weights[[study.dataset.classes.index(str(each)) for each in range(classes)]]

    def information(*columns):
        counts = known.groupby([*columns, "class"]).size().unstack(fill_value=0).to_numpy() * weights
        return literal.score_of_counts("info_gain", counts, None, None)

    synergy = (information("first", "second") - information("first") - information("second")) * len(known) / rows
    ranking = study.rank(costs=costs).set_index("feature")
    alone = study.scores(["mdl_sampled"], costs).mdl_sampled
    assert (ranking.score - alone).to_dict() == pytest.approx({"first": synergy, "second": synergy, "noise": 0})
    assert ranking.alone.to_dict() == alone.to_dict()
    assert ranking.partner.dropna().to_dict() == {"first": "second", "second": "first"}
    assert ranking.above_noise.to_dict() == {"first": True, "second": True, "noise": False}


@pytest.mark.parametrize("seed", range(6))
def test_the_screen_gives_each_pair_s_synergy_on_the_rows_that_it_shares(seed):
    features, y, _ = awkward_table(seed, rows=150)
    pairs = study_of(features.iloc[:, :7].assign(**{"class": y}))._kept_family(family.Pairs)
    *cells, lines = pairs._looks()
    y = pairs.dataset.y

    def g(*bins):
        counts = pd.crosstab(sum(100**place * each.astype(int) for place, each in enumerate(bins)), y[shared])
        return chi2_contingency(counts, correction=False, lambda_="log-likelihood").statistic

    def explained(*columns):
        basis = np.linalg.qr(np.column_stack([np.ones(shared.sum()), *columns]))[0][:, 1:]
        return sum(
            shared.sum() * (basis[y[shared] == k].sum(axis=0) ** 2).sum() / (y[shared] == k).sum()
            for k in set(y[shared])
        )

    scores = np.array([norm.ppf((each.rank() - 0.5) / each.count()) for each in map(pd.Series, pairs.dataset.values)])
    for look in (cells[seed % 3], lines):
        for pair in combinations(np.flatnonzero(look.freedom), 2):
            x, z = (scores if look is lines else np.where(look._bins < 0, np.nan, look._bins))[list(pair)]
            shared = ~np.isnan(x + z)
            x, z, statistic = x[shared], z[shared], explained if look is lines else g
            if len(set(x)) > 1 and len(set(z)) > 1 and abs(np.corrcoef(x, z)[0, 1]) < 0.99:
                screened = look.screen(*(look.block(np.array([column])) for column in pair)).item()
                assert screened == pytest.approx(statistic(x, z) - statistic(x) - statistic(z), abs=1e-3)


@pytest.mark.parametrize("name", PAIRS)
def test_each_kind_of_pair_is_found_and_named(name):
    draws = [PAIRS[name](np.random.default_rng(seed)) for seed in range(20)]
    rows = [ranked(draw.table, draw.costs, shuffles=39).loc["first"] for draw in draws]
    assert np.mean([row.above_noise and row.partner == "second" for row in rows]) >= (0.4 if "men" in name else 0.85)


def test_a_ratio_of_skewed_labs_with_blanks_is_found_for_one_class_of_five():
    random = np.random.default_rng(0)
    y, size = np.arange(1000) % 5, random.normal(0, 2, 1000)
    labs = np.exp(size + random.normal(0, 0.3, (2, 1000)) + np.outer([0.3, -0.3], y == 3))
    table = pd.DataFrame({"urea": labs[0], "creatinine": labs[1]}).mask(random.random((1000, 2)) < 0.2)
    study = study_of(table.assign(**{"class": y}), shuffles=39)
    assert study.rank().above_noise.all()
    assert cf.explain(study, "urea").partner.label == "3"


@pytest.mark.parametrize("name", SPARSE)
def test_sparse_cells_admit_no_more_than_their_share(name, monkeypatch):
    """At a risk of 20%, so that few tables can tell. Plain G fails this."""
    monkeypatch.setattr(search, "RISK", 0.2)
    admitted = [bool(study_of(SPARSE[name](np.random.default_rng(seed)).table).admitted_pairs()) for seed in range(20)]
    assert np.mean(admitted) <= 0.2


def test_what_only_goes_with_short_follow_up_is_no_partner_of_a_real_predictor():
    random = np.random.default_rng(0)
    marker, first, second = random.normal(size=(3, 3000))
    entry, event = random.random(3000), random.exponential(900 * np.exp(-1.2 * marker - 0.6 * first * second))
    seen = np.minimum(event, 30 + 800 * entry)
    table = pd.DataFrame(dict(marker=marker, first=first, second=second, assay=entry, days=np.ceil(seen)))
    ranking = ranked(table.assign(**{"class": event == seen}), time="days", horizon=500, shuffles=39)
    assert ranking.partner.dropna().to_dict() == {"first": "second", "second": "first"}


def test_twin_flags_that_differ_in_one_rare_case_are_no_pair():
    y, flag = np.arange(2000) < 30, np.arange(2000) % 2
    table = pd.DataFrame({"flag": flag, "twin": np.where(np.arange(2000) == 0, 1, flag), "class": y})
    assert study_of(table).admitted_pairs() == []


@pytest.mark.parametrize("shuffles", [19, 24, 199])
def test_r_max_is_the_level_of_mdl_sampled_at_four_percent(shuffles):
    table, costs = cf.make_problem("C2i", 300)
    ranking = ranked(table, costs, shuffles=shuffles)
    alone = study_of(table, shuffles=max(shuffles, 24)).rank(["mdl_sampled"], costs).set_index("feature")
    assert ranking.p_value.to_dict() == pytest.approx(np.minimum(alone.p_value + 0.01, 1).to_dict())
    assert ranking.r_max.nunique() == 1 and ranking.above_noise.any()
    assert ranking.above_noise.equals(ranking.score > ranking.r_max)
    assert ranking.above_noise.equals(ranking.p_value <= 0.05)


def test_the_dearer_class_s_pair_leads_and_a_cost_edit_repeats_no_search(monkeypatch):
    study = study_of(cf.make_problem("C2xu")[0], shuffles=39)
    study.rank()
    monkeypatch.delattr(search, "admitted")
    for miss, dearer in ((1 / 20, "c1"), (1 / 5, "c1"), (5, "c2"), (20, "c2")):
        costs = pd.DataFrame([[0, 1], [miss, 0]], index=["c1", "c2"], columns=["c1", "c2"])
        assert set(study.rank(costs=costs).feature[:2]) == {f"X1-{dearer}-90", f"X2-{dearer}-90"}


def test_tiles_order_names_and_units_change_no_pair(monkeypatch):
    draw = PAIRS["difference of two labs, 20 noise columns"](np.random.default_rng(0))
    table = draw.table.assign(**hidden_sum(2, 400)[0].drop(columns="class").add_prefix("code "))
    expected = ranked(table, shuffles=39)[["score", "r_max", "partner"]]
    monkeypatch.setattr(search, "BLOCK_COLUMNS", 3)
    changed = table.iloc[::-1, ::-1].assign(first=np.exp(table["first"]), **{"class": 1 - table["class"]})
    actual = ranked(changed.rename(columns={"noise 0": "zz"}), shuffles=39).rename(index={"zz": "noise 0"})
    pd.testing.assert_frame_equal(actual[list(expected)], expected, check_like=True)
    assert expected.partner["first"] == "second"


def test_a_column_keeps_a_bounded_number_of_partners():
    random = np.random.default_rng(0)
    y, coin = random.integers(0, 2, (2, 500))
    flips = random.random((60, 500)) < 0.05
    table = pd.DataFrame((coin ^ flips ^ np.outer(np.arange(60) % 2, y)).T).add_prefix("x").assign(**{"class": y})
    study = study_of(table, shuffles=39)
    assert len(study.admitted_pairs()) <= 60 * search.MOST_PARTNERS < 30 * 30
    assert study.rank().partner.notna().all()


def test_a_table_too_wide_for_all_pairs_is_screened_and_says_how(monkeypatch):
    monkeypatch.setattr(family, "MOST_COLUMNS", 20)
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(600, 60))).add_prefix("x")
    study = study_of(table.assign(**{"class": table.x0 * (1 + 2 * table.x1) > 0.5}), shuffles=39)
    assert study.rank().set_index("feature").partner["x1"] == "x0"
    assert "Each column was tried with the 3 whose ranks differ most" in " ".join(map(str, study.notices))


def test_each_column_says_which_way_it_points():
    random = np.random.default_rng(0)
    ill, noise = np.arange(600) < 150, random.normal(size=(4, 600))
    table = pd.DataFrame(
        {
            "up": np.where(random.random(600) < 0.3, np.nan, noise[0] + ill),
            "down": noise[1] - ill,
            "both ends": noise[2] * (1 + 3 * ill),
            "middle": noise[3] / (1 + 3 * ill),
            "pain": np.where(
                ill & (random.random(600) < 0.5), "crushing", random.choice(["none", "dull", "crushing"], 600)
            ),
            "neither": np.arange(600) % 2,
            "class": ill,
        }
    )
    assert ranked(table, shuffles=39).direction.dropna().to_dict() == {
        "up": "higher in cases",
        "down": "lower in cases",
        "both ends": "high or low in cases",
        "middle": "mid-range in cases",
        "pain": "more often “crushing” in cases",
    }
    assert ranked(table, shuffles=39, case=False).direction["up"] == "lower in cases"


def test_the_headline_and_the_bars_name_the_partner():
    table, costs = cf.make_problem("C2xi")
    study = study_of(table)
    ranking = study.rank(costs=costs)
    leader, partner = ranking.loc[0, ["feature", "partner"]]
    assert {leader, partner} == {"X1-c2-90", "X2-c2-90"}
    assert f"“{leader}” and “{partner}” stand out only together." in finding(study, ranking, costs)
    drawn = figure_bytes(cf.ranking_chart(ranking), "svg").decode()
    assert f"with “{partner}”" in drawn and "Gained with its partner" in drawn
    bars = bar_table(ranking, None, 199)
    assert bars.gained_from.dropna().tolist() == ranking.alone[ranking.partner.notna()].clip(lower=0).tolist()


@pytest.mark.parametrize("n_features", [1, 2, 3, 4, 5, "above_noise"])
def test_the_selector_keeps_partners_together(n_features):
    table, costs = cf.make_problem("C2xu")
    selector = cf.FeatureSelector(costs=costs, n_features=n_features).fit(table.drop(columns="class"), table["class"])
    kept = selector.get_feature_names_out()
    assert n_features in (len(kept), "above_noise")
    assert {name[3:] for name in kept if name.startswith("X1")} == {name[3:] for name in kept if name.startswith("X2")}
    assert ("X1-c2-90" in kept) == (n_features != 1)


def test_a_clear_pair_is_firm_though_half_the_rows_would_seldom_admit_it():
    draw = PAIRS["XOR right in 80%, 200 noise columns"](np.random.default_rng(0))
    study = study_of(draw.table, shuffles=39)
    shares = cf.stability(study, "mdl_paired", draw.costs, top=2, draws=20).table.set_index("feature").top_share
    assert shares[["first", "second"]].min() >= 0.9
