"""What a column's name says about it. Names are compared as whole words, so “lipid” and “acid” are no IDs."""

import re
import unicodedata
from functools import lru_cache


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ID = word_set("id ids identifier uid uuid guid mrn ssn accession barcode registro")
_NUMBERING = word_set("no nr nbr num number numero nummer # code codigo key")
_PERSON = word_set(
    "patient subject subj participant respondent volunteer paciente paziente patienten proband sujeto sujet"
)
_PERSON_ID = word_set("mrn ssn pid ptid eid rid seqn usubjid nhc")
_PERSON_IF_NUMBERED = word_set(
    "pat pt person individual donor client customer study record case chart medical nhs dossier fall"
)
_PERSON_IF_ID = word_set("sub member child infant baby mother animal mouse rat user unique anon")
_RECORD = word_set("record row case serial sample specimen encounter visit admission episode entry file form hospital")
_ROW = word_set("index idx row rownames record obs observation serial seq sequence sl sr s unnamed level 0")
_NAME = word_set("name names surname forename firstname lastname fullname initials nombre apellido")
_OF_A_PERSON = word_set("first last full given family middle maiden sur")
_CONTACT = word_set("phone telephone email address zip zipcode postcode")
_DATE = word_set("date dob datetime timestamp birthdate fecha datum")
_PLACE = word_set(
    "ward site centre center clinic hospital unit department dept region country city county district practice school "
    "batch plate room bed zip postcode doctor physician surgeon nurse provider rater reader"
)
_MEASUREMENT = word_set(
    "count platelet platelets plt age score dose weight height days minutes time duration volume size rate pressure "
    "glucose cholesterol concentration value thrombocytes wbc rbc rank percentile cost costs total income bmi"
)
_SCALE = word_set("score scale index percent pct points gcs barthel karnofsky mmse moca egfr gfr spo2 saturation")
_COUNT_OR_GRADE = word_set("n num number count times days years visits parity grade stage severity")
_CODING = word_set(
    "id code type category cat group race ethnicity status kind method region site ward marital occupation"
)
_TRAIT = word_set("age height ht weight wt bmi birth born yob birthweight alter edad talla taille groesse altura")
_KIND = word_set("type category cat occupation diag diagnosis dx icd drg drug medication procedure specialty")
_SET = word_set("pair pairs pairid matched match matching set stratum strata subclass riskset twin triplet")

SITES = word_set(
    "site centre center centro zentrum hospital clinic institution facility ward practice country region cohort batch "
    "plate run laboratory scanner analyser analyzer instrument surgeon physician provider rater reader operator"
)
YEARS = word_set("year yr")
LABELLING = _ID | _NUMBERING | _PERSON | _PERSON_ID | _CONTACT | _DATE | {word for word in _ROW if len(word) > 2}

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]|#|\d+")
_ANY_PERSON = _PERSON | _PERSON_IF_NUMBERED | _PERSON_IF_ID
_WHO, _WHICH = "|".join(sorted(_PERSON)), "|".join(sorted(_ID))
_SURE = re.compile(rf"\b(mrn\b|({_WHO}) (({_WHICH})\b|({'|'.join(sorted(_NUMBERING))})$)|({_WHICH}) ({_WHO})$)")
_RUN_TOGETHER = {
    whose + what: (whose, what)
    for whose in _ANY_PERSON | _RECORD | _PLACE
    for what in word_set("id no nr nbr num number nummer code name")
}


@lru_cache(32)  # a name is put to several tests
def words(name: str) -> list[str]:
    """“PatientID”, “patient_id” and “PATIENTID” all give patient, id."""
    if not name.isascii():
        name = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return [part for word in map(str.lower, _WORD.findall(name)) for part in _RUN_TOGETHER.get(word, (word,))]


def names_a_patient(name: str) -> bool:
    """“subject” and “pat_no” do; “patient_age”, “ward_id” and “PT”, a clotting time, do not."""
    found = set(words(name))
    if surely_names_a_patient(name):
        return True
    if found - _ANY_PERSON - _PERSON_ID - _ID - _NUMBERING - {"name"}:
        return False
    if found & (_PERSON | _PERSON_ID) or found == {"id"}:
        return True
    return bool((found & _ID and found & _ANY_PERSON) or (found & _NUMBERING and found & _PERSON_IF_NUMBERED))


def surely_names_a_patient(name: str) -> bool:
    """“patient_id” can mean nothing else, whereas “subject” may be a school's and “study_id” a pooled trial's."""
    return bool(_SURE.search(" ".join(words(name))))


def names_a_record(name: str) -> bool:
    """“encounter_id” and “Sample code number” do; “platelet number”, “number of visits” and the gene ID2 do not."""
    found = words(name)
    if len(found) < 2:
        return bool((_ID | _CONTACT).intersection(found))
    if found[-1] in _ID or found[-1] in _CONTACT:
        return True
    if found[0] in _ID:
        return not (found[1].isdigit() or names_a_measurement(name))
    return found[-1] in _NUMBERING and set(found) <= _RECORD | _ROW | _CONTACT | _NUMBERING


def names_a_row(name: str) -> bool:
    """“index”, “No.” and pandas' “Unnamed: 0” do, but so might a measurement, so its values must agree."""
    found = set(words(name))
    return bool(found) and found <= _ROW | _NUMBERING and name not in ("NO", "S", "SL", "Sr") and found != {"level"}


def may_label_rows(name: str) -> bool:
    """Whether any test could leave out a column of numbers for this name, or take it for the patient."""
    tests = (names_a_patient, names_a_record, names_a_row, names_a_file, names_a_matched_set, names_a_date)
    return any(test(name) for test in tests)


def names_a_person(name: str) -> bool:
    """“Surname” and “patient name” do; “drug_name” does not."""
    found = set(words(name))
    return bool(found & _NAME) and found <= _NAME | _OF_A_PERSON | _ANY_PERSON


def names_a_date(name: str) -> bool:
    return bool(_DATE.intersection(words(name)))


def names_a_place(name: str) -> bool:
    """A ward, a site or a member of staff: something that many patients share."""
    return bool(_PLACE.intersection(words(name)))


def may_name_the_classes(name: str) -> bool:
    """Of the places, those that the outcome itself may put a patient in: the cases' cohort, or intensive care."""
    return bool({"cohort", "ward"}.intersection(words(name)))


def names_a_crowd(name: str) -> bool:
    """A place or a kind, such as a diagnosis, whose patients are alike without being one."""
    return names_a_place(name) or bool(_KIND.intersection(words(name)))


def names_a_trait(name: str) -> bool:
    """What is written down once for a patient, and repeated at each visit."""
    return bool(_TRAIT.intersection(words(name)))


def names_a_measurement(name: str) -> bool:
    return bool(_MEASUREMENT.intersection(words(name)))


def names_a_scale(name: str) -> bool:
    """A measurement with a ceiling, at which most of the well stand."""
    return bool(_SCALE.intersection(words(name)))


def names_a_coding(name: str) -> bool:
    return bool(_CODING.intersection(words(name)))


def names_a_count_or_grade(name: str) -> bool:
    return bool((_COUNT_OR_GRADE | _SCALE).intersection(words(name))) and not names_a_coding(name)


def names_a_file(name: str) -> bool:
    return words(name) in (["file"], ["file", "name"], ["file", "path"])


def names_a_matched_set(name: str) -> bool:
    """“pair_id” and “stratum” do; “base pairs” does not."""
    found = set(words(name))
    return bool(found & _SET) and found <= _SET | _ID | _NUMBERING | {"group", "case", "control", "risk"}
