"""Known columns and numeric outcomes mean the same in Python, the command line, the report and the app."""

import io

import numpy as np
import pandas as pd
import pytest

import costfs_core as cf
from benchmarks.confounded import KINDS, confounded_table
from costfs_core._run.cli import main
from costfs_core.classroom import LESSONS
from costfs_core.settings import Columns, Outcome, Settings, StabilityPlan

KNOWN = ("age", "sex")


def cohort(classes):
    table = confounded_table(KINDS["Straight lines"], np.random.default_rng(0), classes, effect=1).table
    return table[[*KNOWN, "marker", "grade", "noise 0", "outcome"]].round(4)


def said(elements):
    return " ".join(each.value for each in elements).replace("\\", "")


@pytest.mark.parametrize(
    ("values", "options", "is_numeric"),
    [
        ([14, 15, 17, 20, 25, 30, 35, 38, 40, 45, 50, 55, 60, 62, 65, 70, 80], {}, True),  # ejection fractions
        (np.arange(30) / 7, {}, True),
        (range(5), {}, False),
        (range(1, 21), {}, False),
        ([0, 0.5, 1, 2, 3], {}, False),
        (range(100, 1300, 100), {"nominal": ["outcome"]}, False),
        (range(100, 1300, 100), {"case": 300}, False),
    ],
)
def test_a_measurement_is_a_number_and_grades_are_classes(values, options, is_numeric):
    outcome = np.resize(values, 300)
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(outcome), "outcome": outcome})
    ranking = cf.Study(table, "outcome", **options).rank()
    assert ranking.measure.tolist() == ["added" if is_numeric else "mdl_paired"]


@pytest.mark.parametrize(
    "ask",
    [
        lambda study: study.rank(["mdl_sampled"]),
        lambda study: study.rank(costs=pd.DataFrame([[0, 1], [5, 0]])),
        lambda study: cf.explain(study, "marker"),
        lambda study: cf.compare_scenarios(study, {}),
        lambda study: cf.validate(study, "added"),
        cf.sweep,
        cf.check_panel,
        cf.build_panel,
    ],
)
def test_whatever_needs_classes_names_the_split(ask):
    with pytest.raises(cf.InputError, match=r"“outcome” is a number.*Split at"):
        ask(cf.Study(cohort("numeric"), "outcome"))


def test_mothers_height_is_found_for_birth_weight(shared_data):
    ranking = cf.Study(cf.read_table(shared_data / "as_saved" / "babies.txt"), "bwt").rank()
    assert ranking.feature[ranking.above_noise].tolist() == ["gestation", "smoke", "height", "weight"]


@pytest.mark.parametrize(("classes", "known"), [(2, KNOWN), ("numeric", KNOWN), ("numeric", ())])
def test_every_interface_gives_the_same_ranking(classes, known, tmp_path, capsys):
    table, file, saved = cohort(classes), tmp_path / "cohort.csv", tmp_path / "settings.json"
    table.to_csv(file, index=False)
    expected = cf.Study(table, "outcome", known=known).rank()
    settings = Settings(
        outcome=Outcome(column="outcome"), columns=Columns(known=known), stability=StabilityPlan(measure="added")
    )
    saved.write_bytes(cf.settings_json(settings))
    assert cf.read_settings(saved).settings == settings

    for options in (["--settings", str(saved)], ["--target", "outcome", *(f"--known={name}" for name in known)]):
        assert main(["rank", str(file), *options]) == 0
        pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(capsys.readouterr().out)), expected, check_dtype=False)

    selector = cf.FeatureSelector(n_features="above_noise", known=known).fit(table.iloc[:, :-1], table.outcome)
    assert set(selector.get_feature_names_out()) == {*known, *expected.feature[expected.above_noise]}

    results = cf.analyse(cf.read_source(file), settings)
    pd.testing.assert_frame_equal(results.ranking, expected)
    assert set(results.stability.features) == set(expected.feature)
    assert set(results.tables()["effects"].feature) == set(expected.feature[expected.above_noise])
    report = cf.report_html(results)
    assert ("Odds ratio" in report, "misclassification" in report) == (classes == 2,) * 2
    assert ("“marker” adds to “age” and “sex”" in report) == bool(known)
    assert "at most" not in report.split("Reading decisions")[0]  # the halves that the column check uses


def test_what_if_follows_the_known_columns():
    study = cf.Study(cohort(2), "outcome", known=KNOWN)
    swept = cf.sweep(study)
    assert swept.always_above_noise("added") == ["marker"]
    assert swept.moves("added")
    assert cf.sweep_findings(swept, "added")
    assert cf.compare_scenarios(study, {}).measure[0] == "added"


def test_the_page_changes_its_question_with_what_is_known_and_with_the_outcome(open_app):
    table = cohort(2).assign(level=cohort("numeric").outcome)
    app = open_app("ranking", table, Settings(outcome=Outcome(column="outcome"), columns=Columns(exclude=("level",))))
    app.multiselect(key=app.key("known")).set_value(list(KNOWN)).run()
    assert "“marker” adds to “age” and “sex”" in said(app.markdown)
    app.checkbox(key=app.key("measure-mdl_paired")).check().run()
    assert "not adjusted for “age” and “sex”" in said(app.caption)
    for page in ("what_if", "report", "ranking"):
        assert not app.go(page).error

    app.selectbox(key=app.key("outcome")).set_value("level").run()
    assert "level runs from" in said(app.header)
    for detail in ("why", "firm", "duplicates", "table"):
        app.session_state["analysis"].view["detail"] = detail
        assert not app.run().error
    for page in ("data", "report", "panel", "what_if"):
        assert not app.go(page).error
    assert "Split at" in said(app.info)
    next(button for button in app.button if button.label.startswith("Split at")).click().run()
    assert app.settings.outcome.split_at is not None

    app.go("ranking").selectbox(key=app.key("outcome")).set_value("age").run()
    assert app.settings.columns.known == ("sex",)


def test_in_the_lesson_a_proxys_bar_falls_as_its_cause_becomes_known():
    passing = []
    for known in ("Nothing", "Age", "Age and smoking"):
        answer = LESSONS["Confounding"].answer(0, {"known": known, "patients": 1000})
        bars = answer.panels[0].data.set_index("name")
        passing.append(
            [bars.score[name] > bars.r_max[name] for name in ("grey hair", "stained fingers", "blood marker")]
        )
        assert ["above R_max" in sentence for sentence in answer.conclusion[:3]] == passing[-1]
    assert passing == [[True, True, True], [False, True, True], [False, False, True]]


def test_the_page_opens_on_the_class_that_a_marker_tells_about(open_app):
    table = cohort(2)
    table["outcome"] = (table.marker + table.age / table.age.std()).rank(pct=True).mul(3).sub(1e-9).astype(int)
    table["outcome"] = table.outcome.where(table.index % 4 > 0, table.outcome[::-1].to_numpy())
    settings = Settings(outcome=Outcome(column="outcome", case="1"), columns=Columns(known=KNOWN))
    app = open_app("ranking", table, settings)
    app.session_state["analysis"].view["detail"] = "why"
    app.run()
    [risk_of] = (each for each in app.selectbox if each.label == "Risk of")
    assert risk_of.value != "1" and f"odds ratio for “{risk_of.value}”" in said(app.markdown)
    risk_of.set_value("1").run()
    assert "odds ratio for “1”" in said(app.markdown) and "highest in between" in said(app.markdown)
