"""What is left out, what is kept, and which column ties visits together."""

import numpy as np
import pandas as pd
import pytest

from costfs_core.data.survey import Role, Survey, with_role
from costfs_core.settings import Columns

ROWS = 120
RANDOM = np.random.default_rng(0)
COUNT = RANDOM.permutation(ROWS)
SCATTERED = RANDOM.choice(np.arange(100_000, 450_000), ROWS, replace=False)
VISITS = np.repeat(SCATTERED[:40], 3)
WORDS = ["".join(RANDOM.choice(list("abcdefgh"), 7)) for _ in range(ROWS)]


def roles(name, values, columns=None, **more):
    table = pd.DataFrame({name: values, "lab": np.sin(np.arange(ROWS)), **more})
    return Survey.of(table, columns or Columns(), None).roles


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("anything", COUNT + 1001, "record numbers"),
        ("Unnamed: 0", SCATTERED, "record numbers"),
        ("No.", SCATTERED, "record numbers"),
        ("encounterID", SCATTERED, "record numbers"),
        ("Sample code number", SCATTERED, "record numbers"),
        ("MRN", SCATTERED, "record numbers"),
        ("patient_id", COUNT + 10**18, "record numbers"),
        ("tube", [f"A-{each}" for each in SCATTERED], "record numbers"),
        ("Last name", WORDS, "names"),
        ("notes", [f"felt {word} after the dose" for word in WORDS[:40]] * 3, "free text"),
        ("seen", [f"{1 + each % 9}/3/2021" for each in COUNT], "dates"),
        ("seen", [f"{1 + each % 28} Mar 2021 10:30" for each in COUNT], "dates"),
        ("seen", [f"{1 + each % 28}. März 2021" for each in COUNT], "dates"),
        ("seen", [f"Jan-{10 + each % 9}" for each in COUNT], "dates"),
        ("dob", 8_000.5 + SCATTERED % 20_000, "dates"),
        ("Column 1", SCATTERED, "record numbers"),
        ("visit_date", 20210301 + COUNT % 28, "dates"),
    ],
)
def test_what_only_labels_a_row_is_left_out_and_can_come_back(name, values, reason):
    found = roles(name, values)
    assert (found.left_out, found.patient) == ({name: reason}, None)
    assert not roles(name, values, Columns(include=(name,))).left_out


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("creatinine", RANDOM.random(ROWS)),
        ("dilution", np.linspace(0, 1, ROWS)),
        ("platelets", SCATTERED),
        ("platelet count", COUNT + 150),
        ("Platelet number", SCATTERED),
        ("uric acid", SCATTERED),
        ("ID2", SCATTERED),
        ("ID score", SCATTERED),
        ("cost_to_date", SCATTERED),
        ("rank", COUNT),
        ("Unnamed: 6", SCATTERED % 150),
        ("NO", SCATTERED),
        ("PT", COUNT % 30),
        ("patient_age", COUNT % 40 + 20),
        ("patient_no_shows", COUNT % 12),
        ("num_child", COUNT % 11),
        ("patient", COUNT % 2),
        ("ward", [f"P{each % 24}" for each in COUNT]),
        ("ward_id", COUNT % 24),
        ("site_no", COUNT % 30),
        ("hospital_id", COUNT % 8),
        ("drug_name", WORDS[:30] * 4),
        ("diagnosis", [f"{'EIJK'[each % 4]}{each % 40}" for each in COUNT]),
        ("date_known", COUNT % 2),
    ],
)
def test_measurements_wards_and_codes_stay(name, values):
    found = roles(name, values)
    assert (found.left_out, found.patient, found.maybe_patient) == ({}, None, None)


@pytest.mark.parametrize(
    "name", ["patient_nbr", "PatientID", "PATNO", "ID", "subject", "MRN", "Patient ID (hashed)", "id_paciente", "eid"]
)
def test_a_repeated_patient_id_is_found_beside_a_ward(name):
    found = roles(name, VISITS, ward_id=COUNT % 24, visit_id=SCATTERED)
    assert (found.patient, found.left_out) == (name, {"visit_id": "record numbers"})


def test_a_table_of_ranks_and_a_table_without_names_keep_their_columns():
    ranks = pd.DataFrame({name: np.roll(COUNT, shift) for shift, name in enumerate("abcd")})
    unnamed = pd.DataFrame({"Column 1": SCATTERED, "Column 2": COUNT % 9})
    assert not any(Survey.of(table, Columns(), None).roles.left_out for table in (ranks, unnamed))


def test_an_unnamed_id_is_known_by_its_labels_or_by_the_traits_that_follow_it():
    traits = {"sex": VISITS % 2, "height": VISITS % 50}
    assert roles("who", [f"PT-{each}" for each in VISITS]).patient == "who"
    assert roles("kit_id", VISITS, **traits).patient == "kit_id"
    for unsure in (roles("kit_id", VISITS), roles("kit_id", np.repeat(WORDS[:40], 3))):
        assert (unsure.patient, unsure.maybe_patient) == (None, "kit_id")
    assert roles("clinic", VISITS.astype(str), Columns(nominal=("clinic",)), **traits).patient is None


def test_a_few_pooled_studies_are_asked_about_and_not_taken_for_patients():
    found = roles("study_id", COUNT % 6)
    assert (found.patient, found.maybe_patient) == (None, "study_id")


@pytest.mark.parametrize("role", [Role.RANKED, Role.LEFT_OUT, Role.PATIENT])
@pytest.mark.parametrize("name", ["patient_id", "row", "lab"])
def test_any_column_takes_any_role(name, role):
    table = pd.DataFrame({"patient_id": VISITS, "row": COUNT, "lab": COUNT % 30})
    columns = with_role(Columns(), [name], role, "patient_id")
    assert Survey.of(table, columns, None).role_of(name) == role


def test_the_profile_describes_each_kind_of_column():
    table = pd.DataFrame(
        {
            "lab": [1.5, 1.5, 2000, np.nan],
            "sex": list("fmmm"),
            "seen": pd.date_range("2021-03-01", periods=4),
            "empty": np.nan,
        }
    )
    profile = Survey.of(table, Columns(), "sex").profile(list(table))
    assert profile["values"].tolist() == [
        "1.5 to 2,000",
        "m (3), f (1)",
        "dates: 2021-03-01 to 2021-03-04",
        "all blank",
    ]
    assert profile.role.tolist() == ["Ranked", "Outcome", "Left out", "Ranked"]
    assert (profile.blanks["lab"], profile.distribution["lab"]) == (0.25, [2, 1])
