"""What could not have been known is left out, plain codes are blank, and the healthy are not the case."""

import numpy as np
import pandas as pd
import pytest

import costfs_core as cf
from costfs_core.data import giveaways
from costfs_core.data.roles import AFTERWARDS, FOLLOW_UP, RECODING

ROWS = 400
RANDOM = np.random.default_rng(0)
DEATH, LAST_SEEN = RANDOM.exponential(1500, ROWS), RANDOM.uniform(30, 1200, ROWS)
DIED = DEATH < LAST_SEEN
TIME = np.minimum(DEATH, LAST_SEEN).round()
CAUSE = RANDOM.choice(["heart", "cancer", "stroke"], ROWS)
NOISE, AGE = RANDOM.normal(size=ROWS), RANDOM.integers(30, 91, ROWS)
SOME = RANDOM.random(ROWS) < 0.2
OUTCOME = np.where(DIED, "died", "alive")


def study(values, name="x", y=OUTCOME, **options):
    table = pd.DataFrame({name: values, "lab": np.sin(np.arange(ROWS)), "y": y})
    return cf.Study(table, "y", time=False, **options)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("x", DIED.astype(int), RECODING),
        ("x", np.where(DIED, 0.5, 1.5), RECODING),
        ("x", DIED ^ (np.arange(ROWS) == 7), RECODING),
        ("x", np.where(SOME, np.nan, DIED), RECODING),
        ("x", np.where(DIED, CAUSE, "none"), RECODING),
        ("x", np.where(DIED, 3 + AGE % 3, AGE % 3), RECODING),
        ("x", np.where(DIED, 1 + TIME, 0), RECODING),
        ("x", np.where(DIED, CAUSE, None), AFTERWARDS),
        ("x", np.where(DIED & (AGE < 55), NOISE, np.nan), AFTERWARDS),
        ("x", np.where(DIED, np.nan, NOISE), AFTERWARDS),
        ("lenfol", TIME, FOLLOW_UP),
        ("days", TIME, FOLLOW_UP),
        ("t2death", TIME, FOLLOW_UP),
        ("TIMEDTH", TIME, FOLLOW_UP),
        ("tstop", TIME, FOLLOW_UP),
        ("time", RANDOM.exponential(500, ROWS).round(), FOLLOW_UP),  # with a steady loss, no shorter for the events
        ("pyears", TIME / 365, FOLLOW_UP),
        ("OS_MONTHS", TIME / 30, FOLLOW_UP),
        ("x", np.where(DIED, TIME, np.where(SOME & (AGE < 50), TIME, 1200)), FOLLOW_UP),
    ],
)
def test_a_leak_is_left_out_with_a_caution_and_can_come_back(name, values, reason):
    found = study(values, name)

    assert found.dataset.roles.left_out == {name: reason}
    assert [notice.caution for notice in found.notices if f"“{name}”" in notice.text] == [True]
    assert name in study(values, name, include=[name]).ranked.features


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("troponin", np.exp(NOISE + 4 * DIED)),
        ("rapid test", DIED ^ (AGE > 87)),
        ("lactate", np.where(DIED | SOME, NOISE, np.nan)),
        ("rare sign", DIED & SOME & (AGE < 50)),
        ("days", 280 + 10 * NOISE.round(1) - 20 * DIED),
        ("days", np.abs(10 * NOISE).round() + 5 * DIED),
        ("T", np.abs(10 * NOISE).round()),
        ("bleeding time", TIME),
        ("days to surgery", TIME),
        ("Barthel", np.minimum(100, (110 + 20 * NOISE - 35 * DIED).round())),
        ("x", np.where(DIED, 5 * (AGE % 20), np.where(AGE < 38, 70 + 5 * (AGE % 6), 100))),
        ("GCS", np.where(DIED, 3 + AGE % 12, np.where(AGE < 38, 3 + AGE % 12, 15))),
    ],
)
def test_an_honest_column_stays(name, values):
    assert name in study(values, name).ranked.features


def test_recodings_of_many_classes_and_of_a_number():
    status = np.where(DIED, CAUSE, "alive")
    assert study(DIED, y=status).dataset.roles.left_out == {"x": RECODING}
    for recoded in (np.log(DEATH), -np.digitize(DEATH, [500, 1500])):
        assert study(recoded, y=DEATH).dataset.roles.left_out == {"x": RECODING}
    assert not study(np.log(DEATH) + NOISE / 5, y=DEATH).dataset.roles.left_out


def test_a_perfect_column_among_thousands_may_be_luck():
    y = np.arange(12) % 2
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (12, 3000))).assign(x=y, y=y)
    assert "x" in cf.Study(table, "y").ranked.features


@pytest.mark.parametrize(
    ("real", "code", "share", "blank"),
    [
        (AGE, 999, 0.1, True),
        (AGE, 999, 0.003, True),
        (AGE, -9, 0.1, True),
        (AGE, -1, 0.1, True),
        (NOISE, -999, 0.1, True),
        (AGE % 4, -9, 0.98, True),
        (AGE * 0, -9, 0.98, True),
        (AGE % 2, 99, 0.1, True),
        (AGE % 5, 88, 0.1, True),
        (AGE, 99, 0.1, False),
        (AGE * 9, 999, 0.1, False),
        (AGE % 2, 9, 0.1, False),
        (AGE % 3, -1, 0.1, False),
        ((3 * NOISE).round().clip(-8), -9, 0.01, False),
        (AGE + 60, 0, 0.1, False),
    ],
)
def test_a_usual_code_far_outside_the_rest_is_blank(real, code, share, blank):
    coded = np.arange(ROWS) < share * ROWS

    def blanks(**options):
        dataset = study(np.where(coded, code, real), **options).dataset
        return np.isnan(dataset.values[dataset.position["x"]]).sum()

    assert blanks() == blank * coded.sum()
    assert blanks(keep_codes=["x"]) == 0


def test_a_code_is_no_class_and_a_panel_reads_it_as_blank_in_new_patients():
    found = study(np.where(SOME, 999, AGE + 15 * DIED), y=np.where(np.arange(ROWS) < 9, 999, DIED))
    assert found.dataset.classes == ("0", "1")
    assert any("999 in “y” (9 cells)" in notice.text for notice in found.notices)

    risks = cf.build_panel(found, columns=["x"], model="logistic").apply(pd.DataFrame({"x": [999, np.nan, 100]})).risk
    assert risks.iloc[0] == pytest.approx(risks.iloc[1], nan_ok=True)


def test_a_new_patients_risk_does_not_depend_on_the_few_beside_them():
    panel = cf.build_panel(study(AGE + 15 * DIED), columns=["x"], model="logistic", folds=3)
    new = pd.DataFrame({"x": [np.nan, 999, -9, 88, 31, 32, 33]})
    together = panel.apply(new).risk.tolist()

    assert [panel.apply(new[row : row + 1]).risk.item() for row in new.index] == pytest.approx(together)
    assert together[0] == together[1] == together[2] != together[3]


@pytest.mark.parametrize(
    ("column", "rarer", "commoner", "case"),
    [
        ("y", "Normal", "Tumor", "Tumor"),
        ("y", "healthy controls", "AD", "AD"),
        ("y", "notckd", "ckd", "ckd"),
        ("y", "alive", "dead", "dead"),
        ("died", "no", "yes", "yes"),
        ("DEATH_EVENT", "0", "1", "1"),
        ("survived", "no", "yes", "no"),
        ("y", "0", "1", "0"),
        ("AKI", "0", "1", "1"),
        ("malaria", "N", "Y", "Y"),
        ("pain free", "no", "yes", "no"),
        ("surv_30d", "0", "1", "0"),
        ("improved", "no", "yes", "no"),
        ("y", "Mild", "Severe", "Severe"),
        ("y", "Discharged", "Expired", "Expired"),
        ("y", "no response", "response", "no response"),
        ("y", "poor control", "fair", "poor control"),
    ],
)
def test_the_healthy_class_is_not_the_case(column, rarer, commoner, case):
    dataset = cf.Study(pd.DataFrame({"x": NOISE[:102], column: [rarer] * 50 + [commoner] * 52}), column).dataset
    assert dataset.classes[dataset.case] == case


@pytest.mark.parametrize("sizes", [(60, 60), (61, 60), (150, 31), (50, 50, 30)])
def test_sparing_columns_their_sorting_loses_no_leak(sizes, monkeypatch):
    random, y = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    values = random.normal(y[:, None] * np.linspace(-7, 7, 200))
    values[random.random(values.shape) < random.choice([0, 0.05], 200)] = np.nan
    table = pd.DataFrame(values).add_prefix("g").assign(LengthOfStay=random.normal(1.5 * y), y=y)
    dataset = cf.Study(table, "y", include=list(table)[:-1]).dataset
    found, tried = giveaways.leaks(dataset), giveaways._worth_sorting(dataset)
    monkeypatch.setattr(giveaways, "_worth_sorting", lambda dataset: np.arange(201))
    assert len(found) > 20 and len(tried) < 201
    assert found == giveaways.leaks(dataset)


def test_leaks_and_codes_are_found_among_thousands_of_genes():
    random = np.random.default_rng(0)
    died = np.arange(120) % 4 == 0
    table = pd.DataFrame(random.integers(100, 900, (120, 1_500))).add_prefix("gene ")
    table.loc[:2, "gene 7"], table.loc[:1, "gene 8"] = -99, -99
    table = table.assign(stage=died * 1.5, until=np.where(died, random.exponential(50, 120), 0), died=died)

    dataset = cf.Study(table, "died").dataset

    assert set(dataset.roles.left_out) == {"stage", "until"}
    assert [name for name, blank in zip(dataset.features, dataset.has_blanks, strict=True) if blank] == ["gene 7"]
