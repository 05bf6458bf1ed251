"""The many ways to write yes, no and “not known”, in a study and in a second cohort."""

import numpy as np
import pandas as pd
import pytest

import costfs_core as cf
from costfs_core.data import Survey, with_blank_codes
from costfs_core.settings import Columns, Outcome, Settings

SOME = np.arange(400) % 9 == 0


def patients(seed=0):
    random = np.random.default_rng(seed)
    lab, smoker = random.lognormal(size=400).round(3), random.random(400) < 0.4
    ill = random.random(400) < 0.1 + 0.5 * smoker
    return pd.DataFrame({"lab": lab + ill, "smoker": np.where(smoker, "Yes", "No"), "AKI": np.where(ill, "Yes", "No")})


def saved(table):
    return cf.read_table(table.to_csv(index=False).encode())


def scores(table, **choices):
    return cf.Study(table, "AKI", **choices).scores(["mdl", "relieff"])


@pytest.mark.parametrize("read", [saved, pd.DataFrame])
@pytest.mark.parametrize("column", ["smoker", "AKI"])
@pytest.mark.parametrize("word", ["Unknown", "unk", "[Not Available]", "not recorded", "-", "lost to follow-up"])
def test_a_word_for_not_known_is_blank_unless_it_is_kept(word, column, read):
    table = patients()
    worded = read(table.assign(**{column: table[column].mask(SOME, word)}))

    pd.testing.assert_frame_equal(scores(worded), scores(table.assign(**{column: table[column].mask(SOME)})))
    assert f"Treated as blank: “{word}” in “{column}” (45 cells)" in " ".join(map(str, cf.Study(worded, "AKI").notices))
    kept = cf.Study(worded, "AKI", keep_codes=[column]).dataset
    assert word in (*kept.classes, *kept.levels["smoker"])


@pytest.mark.parametrize("labels", [("Yes", "unknown"), ("elective", "urgent", "not done"), ("+", "++", "-")])
def test_a_word_that_may_be_an_answer_stays(labels):
    dataset = cf.Study(patients().assign(test=np.resize(labels, 400)), "AKI").dataset
    assert set(dataset.levels["test"]) == set(labels)


def test_the_data_page_shows_the_word_and_can_keep_it():
    table = patients().assign(smoker=lambda rows: rows.smoker.mask(SOME, "Unknown"))
    kept = with_blank_codes(Columns(), "smoker", "")
    choices = (Columns(), kept, with_blank_codes(kept, "smoker", "Unknown"))
    assert [Survey.of(table, each, "AKI").blank_codes_of("smoker") for each in choices] == [
        ["Unknown"],
        [],
        ["Unknown"],
    ]


@pytest.mark.parametrize("read", [saved, pd.DataFrame])
def test_spellings_of_one_answer_are_one_category(read):
    table = patients()
    mixed = table.assign(
        **{name: table[name].mask(SOME, table[name].map({"Yes": "y", "No": "N"})) for name in ("smoker", "AKI")}
    )
    pd.testing.assert_frame_equal(scores(read(mixed)), scores(table))
    few = table.assign(AKI=table.AKI.where(SOME & (table.index < 200), table.AKI.map({"Yes": "1", "No": "0"})))
    pd.testing.assert_frame_equal(scores(read(few)), scores(table))
    sexes = cf.Study(read(table.assign(sex=np.resize(["F", "F", "female", "M", "M", "male", "U"], 400))), "AKI")
    assert sexes.dataset.levels["sex"] == ("F", "M", "U")
    assert len(cf.Study(table.assign(base=np.resize([*"YNRM"], 400)), "AKI").dataset.levels["base"]) == 4


@pytest.mark.parametrize("mark", ["x", "Yes", 1])
@pytest.mark.parametrize("column", ["smoker", "AKI"])
def test_a_tick_boxs_blanks_mean_no(column, mark):
    table = patients()
    pd.testing.assert_frame_equal(
        scores(saved(table.assign(**{column: table[column].map({"Yes": mark})}))), scores(table)
    )


@pytest.mark.parametrize("column", ["smoker", "AKI"])
@pytest.mark.parametrize("word", ["n/a", "Unknown"])
def test_a_tick_box_may_have_other_marks_and_unknown_cells(column, word):
    table = patients()
    marks = (
        table[column].map({"Yes": "x"}).mask((table[column] == "Yes") & (table.index % 2 == 0), "✓").mask(SOME, word)
    )
    expected = scores(table.assign(**{column: table[column].mask(SOME)}))
    pd.testing.assert_frame_equal(scores(saved(table.assign(**{column: marks}))), expected)


def test_costs_follow_another_spelling_of_the_classes():
    costs = pd.DataFrame([[0, 5], [1, 0]], ["Y", "N"], ["Y", "N"])
    assert cf.Study(patients(), "AKI").cost_model(costs).matrix.tolist() == [[0, 1], [5, 0]]


def test_a_box_ticked_only_afterwards_is_left_out():
    table = patients().assign(dialysis=lambda rows: np.where((rows.AKI == "Yes") & (rows.index % 2 == 0), "x", None))
    assert cf.Study(table, "AKI").dataset.roles.left_out == {"dialysis": "filled in afterwards"}


CODINGS = [("No", "Yes"), ("N", "Y"), (0, 1), (False, True), ("Unchecked", "Checked"), (None, "x"), (None, 1)]


def coded(table, coding):
    return table.assign(smoker=table.smoker.map(dict(zip(["No", "Yes"], coding, strict=True))))


@pytest.mark.parametrize("own", CODINGS)
def test_a_second_cohort_may_write_yes_and_no_otherwise(own):
    panel = cf.build_panel(
        cf.Study(coded(patients(), own), "AKI"), columns=["lab", "smoker"], model="logistic", folds=3
    )
    cohort = patients(1)
    expected = panel.evaluate(coded(cohort, own))

    for coding in CODINGS:
        found = panel.evaluate(coded(cohort, coding).assign(AKI=(cohort.AKI == "Yes") * 1))
        pd.testing.assert_frame_equal(found.figures, expected.figures)
        assert not any(notice.caution for notice in found.notices)
    alone = [panel.apply(coded(cohort, own).iloc[[row]]).risk.item() for row in range(6)]
    assert alone == pytest.approx(panel.apply(coded(cohort, own)).risk[:6].tolist())


def test_a_cohort_in_other_numbers_is_refused_or_named():
    panel = cf.build_panel(cf.Study(coded(patients(), (0, 1)), "AKI"), columns=["lab", "smoker"], folds=3)
    with pytest.raises(cf.InputError, match="“smoker” is coded 1 and 2 here, but was 0 and 1"):
        panel.apply(coded(patients(1), (2, 1)))
    with pytest.warns(UserWarning, match="“lab” seems to be in another unit in .* rows"):
        panel.apply(coded(patients(1), (0, 1)).assign(lab=lambda rows: rows.lab.mask(SOME, rows.lab * 1000)))


def test_among_a_few_patients_a_blank_is_not_taken_for_no():
    panel = cf.build_panel(cf.Study(coded(patients(), (0, 1)), "AKI"), columns=["smoker"], model="logistic", folds=3)
    few = pd.DataFrame({"smoker": [np.nan, 1] * 6 + [0]})
    assert panel.apply(few[:-1]).risk.tolist() == panel.apply(few).risk[:-1].tolist()


def test_a_panel_takes_unknown_as_its_study_did():
    table = patients().assign(
        grade=lambda rows: np.where(rows.AKI == "Yes", "unknown", np.resize(["low", "high"], 400))
    )
    columns = Columns(was_measured=("grade",), exclude=("grade",))
    study = cf.Study.from_settings(table, Settings(outcome=Outcome(column="AKI"), columns=columns))
    panel = cf.build_panel(study, columns=["grade (was measured)"], model="logistic", folds=3)
    assert panel.apply(table).decision.tolist() == table.AKI.tolist()

    kept = patients().assign(AKI=lambda rows: rows.AKI.mask(SOME, "unknown"))
    panel = cf.build_panel(cf.Study(kept, "AKI", keep_codes=["AKI"]), columns=["lab"], model="logistic", folds=3)
    assert panel.evaluate(kept).rows == 400
