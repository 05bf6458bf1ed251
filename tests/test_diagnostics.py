import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import costfs_core as cf
from costfs_core.charts.diagnostics import agreement_chart, stability_chart
from costfs_core.charts.explanation import distribution_chart, partner_chart, shuffles_chart
from costfs_core.diagnostics import stability as subsampling
from costfs_core.diagnostics.concordance import agreement_sentence
from costfs_core.saving.export import figure_bytes

ROWS = 400


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    ill = np.arange(ROWS) < 120
    lab = random.normal(size=ROWS) + 2 * ill
    gene = random.integers(0, 2, ROWS)
    ward = random.choice(list("abcd"), ROWS)
    return pd.DataFrame(
        {
            "lab": lab,
            "lab [SI]": np.where(random.random(ROWS) < 0.2, np.nan, -np.exp(lab)),
            "gene.a": gene,
            "gene.b": gene ^ ill ^ (random.random(ROWS) < 0.05),
            "colour": ward,
            "colour name": pd.Series(ward).map({"a": "z", "b": "w", "c": "y", "d": "x"}),
            "colour score": pd.Series(ward).map({"a": 3.0, "b": 1.0, "c": 7.5, "d": 2.0}),
            "noise": random.normal(size=ROWS),
            "constant": 1.0,
            "y": np.where(ill, "ill", "well"),
        }
    )


@pytest.fixture(scope="module")
def study(table):
    return cf.Study(table, "y", shuffles=39)


def test_stability_tells_a_firm_rank_from_a_loose_one(study):
    ranks = cf.stability(study, "mdl_sampled", top=2, draws=20).table.set_index("feature")
    assert ranks.loc["lab", ["rank_low", "rank_high", "top_share"]].tolist() == [1, 1, 1]
    assert ranks.rank_high["gene.a"] > ranks.rank_low["gene.a"] > 2
    assert ranks.rank_low["constant"] == len(ranks)
    assert ranks.top_share.sum() == pytest.approx(2)


def test_stability_is_the_same_in_any_row_order(table, study):
    reordered = cf.Study(table.iloc[::-1, ::-1], "y")
    pd.testing.assert_frame_equal(*(cf.stability(each, "gini", draws=5).table for each in (study, reordered)))


def test_ties_do_not_pass_for_stability(table):
    twins = cf.Study(table[["lab", "y"]].assign(twin=table.lab), "y")
    result = cf.stability(twins, "gini", top=1, draws=5)
    assert result.table[["rank_low", "rank_high", "top_share"]].to_numpy().tolist() == [[1, 2, 0.5]] * 2
    assert "no column reaches first place" in result.sentence
    assert "none can miss the top 5" in cf.stability(twins, "gini", draws=1).sentence


def test_stability_keeps_a_class_of_one_row(table):
    rare = cf.Study(table.iloc[119:], "y")
    assert np.isfinite(cf.stability(rare, "relieff_balanced", draws=2).table.rank_median).all()


def test_stability_bounds_the_neighbour_search_and_says_so(study, monkeypatch):
    monkeypatch.setattr(subsampling, "MOST_COMPARED_ROWS", 100)
    monkeypatch.setattr(subsampling, "FEWEST_OF_A_CLASS", 50)
    drawn, scores = [], cf.Study.scores

    def noting(sample, measures, costs, **options):
        drawn.append((sample.ranked.class_counts.tolist(), sample.cost_model(costs).prevalence.tolist()))
        return scores(sample, measures, costs, **options)

    monkeypatch.setattr(cf.Study, "scores", noting)
    assert "2 random samples of 120 rows" in cf.stability(study, "relieff_balanced", draws=2).sentence
    assert "1 random half of the rows" in cf.stability(study, "gini", draws=1).sentence
    assert drawn == [(counts, pytest.approx([0.3, 0.7])) for counts in ([50, 70], [50, 70], [60, 140])]


def test_near_duplicates_are_found_across_units_and_codings(study):
    groups = cf.near_duplicates(study, study.scores(["gini"]).index.tolist())
    assert groups == [["lab", "lab [SI]"], ["colour", "colour name", "colour score"]]


@pytest.mark.parametrize("seed", range(12))
def test_numbers_are_grouped_exactly_from_a_spearman_of_09(seed):
    random = np.random.default_rng(seed)
    one = random.normal(size=60).round(1)
    pair = pd.DataFrame({"a": one, "b": one + 0.42 * random.normal(size=60)}).mask(random.random((60, 2)) < 0.15)
    study = cf.Study(pair.assign(y=np.arange(60) % 2), "y")
    assert bool(cf.near_duplicates(study, ["a", "b"])) == (spearmanr(pair.dropna()).statistic >= 0.9)


def test_many_small_categories_are_no_duplicates():
    random = np.random.default_rng(0)
    codes = pd.DataFrame(random.integers(0, 200, (60, 2)), columns=["a", "b"])
    table = codes.assign(flag=random.integers(0, 2, 60), y=np.arange(60) % 2)
    study = cf.Study(table, "y", nominal=["a", "b"], include=["a", "b"], patient=False)
    assert cf.near_duplicates(study, ["a", "b", "flag"]) == []


@pytest.mark.parametrize("measure", ["mdl_sampled", "relieff_balanced"])
def test_the_rule_counts_what_the_table_holds(table, study, measure):
    why = cf.explain(study, "lab [SI]", measure)
    values, ill = table["lab [SI]"], table.y == "ill"
    flagged, known = values <= why.cut, values.notna()
    counted = (why.rule.caught, why.rule.cases, why.rule.false_alarms, why.rule.others)
    assert counted == tuple(rows.sum() for rows in (flagged & ill, known & ill, flagged & ~ill, known & ~ill))
    assert why.rule.condition.endswith("or less")
    assert why.blanks.to_dict() == (~known).groupby(table.y).sum().to_dict()
    assert why.counts.iloc[: why.above_cut].sum().tolist() == [why.rule.caught, why.rule.false_alarms]
    assert why.counts.sum().tolist() == [120, 280]
    assert "none of its own 39 shuffles" in why.shuffles_sentence
    assert why.partner is None


def test_a_column_useful_only_in_combination_gets_its_partner(study):
    why = cf.explain(study, "gene.a", "relieff_balanced")
    assert why.partner.feature == "gene.b"
    cells = why.partner.cells
    assert cells.rows.sum() == ROWS
    assert ((cells.cases / cells.rows > 0.5) == (cells.own.astype(str) != cells.partner.astype(str))).all()
    assert "gene.b" in figure_bytes(partner_chart(why), "svg").decode()


@pytest.mark.parametrize("name", ["gametes_epistasis_2way.csv", "gametes_epistasis_2way_mixed.csv"])
def test_gametes_pair_are_each_others_partner(shared_data, name):
    table = cf.read_table(shared_data / "tables" / name)
    one, other = (column for column in table if "P" in column)
    study = cf.Study(table, table.columns[-1])
    assert cf.explain(study, one).partner.feature == other
    assert cf.explain(study, other).partner.feature == one


@pytest.mark.parametrize("feature", ["lab [SI]", "colour", "constant"])
def test_every_kind_of_column_is_explained_and_drawn(study, feature):
    why = cf.explain(study, feature)
    assert feature in why.rule_sentence
    assert feature in figure_bytes(distribution_chart(why), "svg").decode()
    assert "R_max" in figure_bytes(shuffles_chart(why), "svg").decode()


def test_the_papers_baseline_is_not_said_to_allow_for_other_columns(study):
    said = cf.explain(study, "lab", baseline="paper").shuffles_sentence
    assert "five random columns" in said and "luck of the other columns" not in said


def test_an_unknown_column_is_named(study):
    with pytest.raises(cf.InputError, match="absent"):
        cf.explain(study, "absent")


def test_agreement_counts_each_measures_verdict(study):
    ranking = study.rank(["mdl_sampled", "relieff_balanced"])
    votes = cf.agreement(ranking).groupby("feature", sort=False).votes.first()
    assert (votes.index[0], votes["lab"], votes["gene.a"], votes["constant"]) == ("lab", 2, 1, 0)
    assert "“gene.a”" in agreement_sentence(ranking).partition("They differ on")[2]
    assert "gene.a" in figure_bytes(agreement_chart(cf.agreement(ranking)), "svg").decode()


def test_stability_is_drawn_beside_the_bars(study):
    chart = stability_chart(study.rank(["gini"]), cf.stability(study, "gini", top=1, draws=3))
    assert all(text in figure_bytes(chart, "svg").decode() for text in ("R_max", "In top 1", "100%"))


def graded(miss):
    """Four grades of 100 rows, with 2, 15, 40 and 80 ill."""
    risks = {"none": 2, "mild": 15, "moderate": 40, "severe": 80}
    rows = [(grade, risk, "ill" if row < risk else "well") for grade, risk in risks.items() for row in range(100)]
    study = cf.Study(pd.DataFrame(rows, columns=["grade", "level", "y"]), "y", include=["grade", "level"], shuffles=39)
    return study, pd.DataFrame([[0, 1], [miss, 0]], index=["well", "ill"], columns=["well", "ill"])


@pytest.mark.parametrize("feature", ["grade", "level"])
@pytest.mark.parametrize(
    ("miss", "caught", "cost", "blanket"), [(1, 80, 77, 137), (2, 120, 114, 263), (10, 135, 185, 263)]
)
def test_the_rule_follows_the_costs_and_stands_beside_the_blanket_decision(feature, miss, caught, cost, blanket):
    study, costs = graded(miss)
    why = cf.explain(study, feature, "info_gain", costs)
    assert (why.rule.caught, why.rule.cost, why.rule.blanket_cost) == pytest.approx((caught, cost / 4, blanket / 4))
    assert f"{caught} of 137" in why.rule_sentence and f"against {blanket / 4:.3g} for deciding" in why.rule_sentence


@pytest.mark.parametrize("feature", ["grade", "level"])
def test_a_rule_that_loses_is_not_offered(feature):
    study, costs = graded(100)
    why = cf.explain(study, feature, costs=costs)
    assert why.rule is None and "no rule" in why.rule_sentence


def test_the_rule_saves_what_cost_saved_says_with_many_classes_and_a_prevalence():
    table, matrix = cf.make_problem("C3u")
    study, costs = cf.Study(table, "class", shuffles=39), cf.Costs.of(matrix, prevalence={"c3": 0.03, "c2": 0.17})
    savings = study.scores(["cost_saved"], costs).cost_saved
    rules = [cf.explain(study, feature, "cost_saved", costs).rule for feature in savings.index]
    assert [rule.blanket_cost - rule.cost if rule else 0 for rule in rules] == pytest.approx(savings.tolist())
    assert any(rules) and not all(rules)
