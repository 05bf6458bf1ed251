"""A panel taken to the ward: other tables, its file, price files, the card and the command line."""

import io
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import costfs_core as cf
from costfs_core._run.cli import main
from costfs_core.panel import card_wording, table_wording, wording
from costfs_core.settings import Columns, Outcome, PanelPlan, Settings

COSTS = pd.DataFrame([[0, 100], [400, 0]], index=["well", "ill"], columns=["well", "ill"])
PRICES = {"glucose": 1.0, "scan": 20.0, ("glucose", "sodium"): 0.5}
NAMED = ["glucose", "pain", "scan"]


def patients(seed, rows=900):
    random = np.random.default_rng(seed)
    ill = random.random(rows) < 0.25
    return pd.DataFrame(
        {
            "glucose": random.normal(100 + 30 * ill, 18).round(3),
            "scan": np.where(random.random(rows) < 0.05, np.nan, random.normal(10 + 3 * ill).round(3)),
            "pain": np.where(random.random(rows) < 0.15 + 0.5 * ill, "sharp", random.choice(["dull", "absent"], rows)),
            "sodium": random.normal(140, 3, rows).round(3),
            "state": np.where(ill, "ill", "well"),
        }
    )


@pytest.fixture(scope="module")
def study():
    return cf.Study(patients(0), "state")


@pytest.fixture(scope="module")
def panel(study):
    return cf.build_panel(study, COSTS, prices=PRICES, columns=NAMED, model="logistic", folds=3)


def test_a_second_cohort_gets_the_figures_of_the_decisions_made_for_it(panel):
    cohort = patients(1)
    decided, found = panel.apply(cohort), panel.evaluate(cohort)
    mistakes = [COSTS.loc[pair] for pair in zip(cohort.state, decided.decision, strict=True)]
    assert set(decided.price) == {21.5} and not found.notices
    assert found.cost_per_100 == pytest.approx(100 * (np.mean(mistakes) + 21.5))
    assert found.figures.estimate["auc"] == pytest.approx(roc_auc_score(cohort.state == "ill", decided.risk))
    assert found.confusion.loc["ill", "well"] == ((cohort.state == "ill") & (decided.decision == "well")).sum()
    assert "was built on" in panel.evaluate(patients(0)).notices[0].text


def test_order_spelling_and_company_change_no_patients_risk(panel):
    cohort = patients(1, 60)
    risk = panel.apply(cohort).risk
    other = cohort.iloc[::-1, ::-1].assign(pain=cohort.pain.str.upper()).rename(columns={"scan": "Scan"})
    pd.testing.assert_series_equal(panel.apply(other).risk, risk[::-1])
    assert panel.apply(cohort.iloc[[7]]).risk.item() == pytest.approx(risk[7])
    assert panel.apply(cohort.iloc[:0]).empty


def test_missing_columns_and_new_categories_are_named(panel):
    cohort = patients(1)
    with pytest.raises(cf.InputError, match=r"no column “(scan|pain)” and “(scan|pain)”"):
        panel.apply(cohort.drop(columns=["scan", "pain"]))
    with pytest.raises(cf.InputError, match="no outcome “state”"):
        panel.evaluate(cohort.drop(columns="state"))
    with pytest.raises(cf.InputError, match="holds “healthy”"):
        panel.evaluate(cohort.replace("well", "healthy"))
    decided = panel.apply(cohort.replace("dull", "burning"))
    assert re.search("“pain” has a category.*“burning”", *decided.attrs["notices"])
    pd.testing.assert_frame_equal(decided, panel.apply(cohort.replace("dull", None)))


@pytest.mark.parametrize("rows", [1, 200])
def test_another_unit_is_named_and_a_sicker_cohort_is_not(panel, rows):
    cohort = patients(1).query("state == 'ill'").head(rows)
    assert not [text for text in panel.apply(cohort).attrs["notices"] if "glucose" in text]
    with pytest.warns(UserWarning, match="“glucose” seems to be in another unit"):
        panel.apply(cohort.assign(glucose=cohort.glucose / 18))


def test_a_second_cohort_is_read_with_the_studys_own_merges_codes_and_twins():
    def recorded(seed):
        table = patients(seed)
        table.loc[table.glucose > 140, "state"] = "very ill"
        return table.fillna({"scan": -1})

    settings = Settings(
        outcome=Outcome(column="state", merges=(("very ill", "ill"),)),
        columns=Columns(blank_codes=(("scan", -1),), was_measured=("scan",)),
    )
    study = cf.Study.from_settings(recorded(0), settings)
    built = cf.build_panel(study, columns=["scan", "scan (was measured)"], model="logistic", folds=3)
    panel, cohort = cf.read_panel(cf.panel_json(built)), recorded(1)
    assert panel.apply(cohort).equals(panel.apply(cohort.replace(-1, np.nan)))
    assert panel.evaluate(cohort).confusion.loc["ill"].sum() == (cohort.state != "well").sum()
    assert panel.evaluate(cohort.query("state != 'very ill'")).verdict == "helps"


def test_a_second_cohort_is_judged_at_the_panels_own_horizon():
    def followed(seed):
        table, random = patients(seed, 2000), np.random.default_rng(seed)
        until, lost = random.exponential(np.where(table.state == "ill", 200, 3000)), random.uniform(100, 900, 2000)
        return table.drop(columns="state").assign(days=np.minimum(until, lost), died=until < lost), until <= 365

    study = cf.Study(followed(0)[0], "died", time="days", horizon=365)
    panel = cf.read_panel(cf.panel_json(cf.build_panel(study, columns=["scan"], model="logistic", folds=3)))
    cohort, truth = followed(1)
    found = panel.evaluate(cohort)
    assert found.confusion_per_100.loc["True"].sum() == pytest.approx(100 * truth.mean(), abs=1.5)
    assert found.figures.estimate["auc"] == pytest.approx(roc_auc_score(truth, panel.apply(cohort).risk), abs=0.02)
    assert "within 365 days" in wording.cohort_findings(panel, found)[0]

    untidy = cohort.assign(days=cohort.days.mask(cohort.index < 90)).rename(columns=str.upper)
    assert "90 rows without a follow-up time" in " ".join(panel.evaluate(untidy).notices)
    for other, cause in ((cohort.drop(columns="days"), "lacks"), (cohort.assign(days=cohort.days / 30), "unit")):
        with pytest.raises(cf.InputError, match=f"judged at 365 .* {cause}"):
            panel.evaluate(other)


def test_a_cohort_may_lack_one_of_several_classes():
    table = patients(0).assign(state=lambda rows: rows.state.mask(rows.index % 3 == 0, "unsure"))
    found = cf.build_panel(cf.Study(table, "state"), columns=["scan"], model="logistic", folds=3).evaluate(patients(1))
    assert found.confusion.loc["unsure"].sum() == 0 and found.figures.estimate["auc"] > 0.8


@pytest.mark.parametrize("choices", [dict(model="trees"), dict(model="points"), dict(model="logistic", stages=2)])
def test_a_saved_panel_decides_alike_and_holds_no_rows(study, choices):
    panel = cf.build_panel(study, COSTS, prices=PRICES, folds=3, **choices)
    saved, cohort = cf.panel_json(panel), patients(1)
    pd.testing.assert_frame_equal(cf.read_panel(saved).apply(cohort), panel.apply(cohort), check_exact=True)
    assert bool(panel.rule.band) == ("stages" in choices)
    numbers = set(map(float, re.findall(rb"\d+\.\d+", saved)))
    assert patients(0).glucose.isin(numbers).mean() < 0.03  # a quantile can fall on a value


@pytest.mark.parametrize("name", ["curves", "trees", "points"])
def test_panels_saved_as_version_1_decide_as_they_did(name):
    """Users keep their files, so these must open for good. Never regenerate them."""
    folder = Path(__file__).with_name("panel_version_1")
    then = pd.read_csv(folder / "patients.csv")
    now = cf.read_panel(folder / f"{name}.json").apply(then)
    for field in ("decision", "risk", "price"):
        pd.testing.assert_series_equal(now[field], then[f"{name} {field}"], check_names=False)


def test_a_damaged_or_newer_panel_file_is_refused(study):
    saved = cf.panel_json(cf.build_panel(study, COSTS, model="trees", n_features=1, folds=3))
    for edit, message in (
        (lambda file, _: file.update(version=99), "newer CostFS"),
        (lambda file, _: file.update(format="costfs-settings"), "not a CostFS panel file"),
        (lambda _, rule: rule.update(columns=[]), "damaged"),
        (lambda _, rule: rule.update(matrix=[[0, None], [1, 0]]), "damaged"),
        (lambda _, rule: rule["stages"][0]["model"]["links"].__setitem__(0, [0, 10**6]), "damaged"),
    ):
        file = json.loads(saved)
        edit(file, file["panel"]["rule"])
        with pytest.raises(cf.InputError, match=message):
            cf.read_panel(json.dumps(file).encode())


def test_adding_up_the_printed_card_gives_the_rules_own_decisions(study):
    panel = cf.build_panel(study, COSTS, model="points", columns=NAMED, folds=3)
    card, cohort = card_wording.card_of(panel), patients(1, 200)

    def applies(finding, value):
        if pd.isna(value) or isinstance(value, str):
            return finding == "not known" if pd.isna(value) else value in finding.split(", ")
        bounds = re.fullmatch(r"(?:([\d.]+) (?:to |or more))?(?:under ([\d.]+))?", finding)
        return bool(bounds) and float(bounds[1] or "-inf") <= value < float(bounds[2] or "inf")

    lines = card_wording.card_table(panel, card).to_numpy()
    totals = cohort.apply(lambda row: sum(points for name, text, points in lines if applies(text, row[name])), axis=1)
    decided, printed = panel.apply(cohort), card_wording.totals_table(panel, card).set_index("total")
    [act_at] = re.findall(r"Flag as high risk at (\d+) points? or more", cf.card_html(panel))
    assert (totals == decided.points).all() and ((totals >= int(act_at)) == (decided.decision == "ill")).all()
    np.testing.assert_allclose(printed.risk[totals], decided.risk)


def test_a_unit_changes_only_how_a_cards_cuts_are_rounded():
    table = patients(0)
    converted = table.assign(glucose=table.glucose * 18.016, scan=table.scan * 1.8 + 32)
    first, second = (
        cf.build_panel(cf.Study(each, "state"), COSTS, model="points", folds=3) for each in (table, converted)
    )
    assert (first.suggested, first.cost_per_100) == (second.suggested, pytest.approx(second.cost_per_100))
    own, other = (card_wording.card_of(each) for each in (first, second))
    assert [replace(item, cuts=()) for item in own.items] == [replace(item, cuts=()) for item in other.items]
    assert own.items != other.items and card_wording.action(first, own) == card_wording.action(second, other)
    assert (first.apply(table).decision == second.apply(converted).decision).mean() > 0.95


def test_a_table_in_python_has_its_pressures_split_and_its_leaks_named():
    table = patients(0)
    ill, noise = table.state == "ill", np.random.default_rng(0).integers(30, size=(2, len(table)))
    table = table[["state"]].assign(
        bp=[f"{high}/{low}" for high, low in zip(110 + 20 * ill + noise[0], 60 + noise[1], strict=True)]
    )
    panel = cf.build_panel(cf.Study(table, "state"), model="logistic", folds=3)
    assert (panel.apply(table).decision == table.state).mean() > 0.8
    leaky = cf.Study(patients(0).assign(dose=ill ^ (table.index % 60 == 0)), "state")
    assert "“dose” nearly decides" in " ".join(cf.build_panel(leaky, model="logistic", folds=3).notices)


@pytest.mark.parametrize(("none", "mild", "worst"), [("no disease", "mild", "severe"), ("0", "1", "2")])
def test_a_wrong_grade_is_not_called_a_miss(none, mild, worst):
    table = patients(0)
    severe = (table.state == "ill") & (table.index % 8 == 0)  # nothing tells these from the mild
    table["state"] = table.state.replace({"ill": mild, "well": none}).mask(severe, worst)
    panel = cf.build_panel(cf.Study(table, "state"), columns=NAMED, model="logistic", folds=3)
    missed = panel.evidence.confusion_per_100[none][[mild, worst]].sum()
    said = wording.answer(panel)[1]
    assert f"are anything but “{none}”: it misses {missed:.0f} of them" in said
    assert f"most often takes “{worst}” for “{mild}”" in said


def test_the_advice_admits_a_doubtful_gain_over_the_known_columns():
    clear = cf.build_panel(cf.Study(patients(0), "state", known=["pain"]), COSTS, model="logistic", folds=3)
    doubtful = replace(clear, beyond_known=replace(clear.beyond_known, verdict="unclear"))
    assert ["may be chance" in wording.answer(each)[0] for each in (clear, doubtful)] == [False, True]


def test_a_rare_diseases_misses_do_not_round_to_nothing(study):
    panel = cf.build_panel(study, cf.Costs.of(COSTS * [1000, 1], prevalence={"ill": 0.001}), folds=3)
    people, cases, missed = re.findall(r"\d[\d.]*", wording.answer(panel)[1].replace(",", ""))[:3]
    assert int(people) == 1000 * int(cases) and float(missed) > 0
    assert float(missed) == pytest.approx(int(people) / 100 * panel.evidence.missed_per_100, abs=0.5)
    assert table_wording.counts_table(panel.evidence).iloc[:, 1:].astype(int).to_numpy().sum() == 900


@pytest.mark.parametrize(
    "text",
    [
        "Na + K,$12.50\nchol + glucose,2.1\nage,\n",
        "Our laboratory\n\nTest;Price (€);Code\nNa + K;12,50;7\nchol + glucose;2,10;8\n",
        'name,columns,cost\nsalts,Na + K,12.5\ndraw,"chol; glucose",2.10\n',
    ],
)
def test_price_files_as_people_save_them(text):
    assert cf.read_prices(text.encode(), ["Na + K"]) == {("Na + K",): 12.5, ("chol", "glucose"): 2.1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1\nb,dear", "“b” is “dear”"),
        ("a,1\na,2", "two lines"),
        ("a,1,2\nb,3,4", "several"),
        ("a\nb", "needs a line"),
    ],
)
def test_an_unclear_price_file_is_refused(text, message):
    with pytest.raises(cf.InputError, match=message):
        cf.read_prices(text.encode())


def test_the_command_line_the_report_and_python_say_the_same(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    patients(0).to_csv("own.csv", index=False)
    patients(1).assign(code=range(900)).to_csv("other.csv", index=False)
    COSTS.to_csv("costs.csv")
    Path("prices.csv").write_text("glucose,1\nscan,20\nglucose + sodium,0.5", encoding="utf-8")
    settings = Settings(
        outcome=Outcome(column="state"),
        costs=cf.Costs.of(COSTS),
        prices=tuple(cf.read_prices("prices.csv").items()),
        panel=PanelPlan(),
        measures=("mdl",),
    )
    assert cf.read_settings(cf.settings_json(settings)).settings == settings
    results = cf.analyse(cf.read_source("own.csv"), settings, second_cohort=cf.read_source("other.csv"))
    panel, html = results.panel, cf.report_html(results)

    command = "panel own.csv --target state --costs costs.csv --prices prices.csv --save p.json"
    assert main([*command.split(), "--card", "c.html", "--stages", "2"]) == 2
    assert "a run of its own" in capsys.readouterr().err
    assert main([*command.split(), "--card", "c.html"]) == 0
    assert card_wording.action(results.card, card_wording.card_of(results.card)) in capsys.readouterr().out
    pd.testing.assert_frame_equal(cf.read_panel("p.json").apply(patients(1)), results.card.apply(patients(1)))
    assert main(command.split()) == 0
    assert all(sentence in capsys.readouterr().out and sentence in html for sentence in wording.findings(panel)[:1])
    assert Path("c.html").read_text(encoding="utf-8") == cf.card_html(results.card, panel)
    assert all(f"<h2>{title}</h2>" in html for title in ("Panel", "Two stages", "Points card", "Second cohort"))
    assert {"prices", "panel", "panels tried", "evidence", "two stages", "card"} <= set(results.tables())

    assert main(["apply", "p.json", "other.csv", "--keep", "code"]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    pd.testing.assert_frame_equal(printed.drop(columns=["row", "code"]), panel.apply(patients(1)))
    assert main(["apply", "p.json", "other.csv", "--evaluate"]) == 0
    sentence = wording.cohort_findings(panel, results.second_cohort["panel"])[0]
    assert sentence in capsys.readouterr().out and sentence in html
    assert main(["apply", "p.json", "costs.csv"]) == 2
    assert "no column" in capsys.readouterr().err


def test_a_price_files_names_may_differ_in_case():
    prices = cf.read_prices(b"Test,Price\nGlucose,1\nSCAN + Sodium,2", ["glucose", "scan", "sodium", "glucose"])
    assert prices == {("glucose",): 1, ("scan", "sodium"): 2}
