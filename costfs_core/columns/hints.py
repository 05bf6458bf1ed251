"""What a column's name says about it. Names are compared as whole words, so “lipid” and “acid” are no IDs."""

import re
import unicodedata

_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]|#|\d+")

_IDENTIFIER = {"id", "ids", "identifier", "uid", "uuid", "guid", "mrn", "ssn", "accession", "barcode", "registro"}
_NUMBERING = {"no", "nr", "nbr", "num", "number", "numero", "nummer", "#", "code", "codigo", "key", "index", "idx"}
_PERSON = {
    *("patient", "subject", "subj", "participant", "person", "individual", "respondent", "volunteer", "donor"),
    *("client", "customer", "member", "child", "infant", "baby", "animal", "mouse", "rat"),
    *("paciente", "paziente", "patienten", "proband", "sujeto", "sujet"),
}
_PERSON_IF_NUMBERED = {"pat", "pt", "sub", "study", "record", "case", "chart", "medical", "nhs", "unique", "anon"}
_PERSON_ID = {"id", "mrn", "ssn", "pid", "ptid", "eid", "rid", "seqn", "usubjid", "nhc"}
_RECORD = {
    *("record", "row", "case", "serial", "sample", "specimen", "encounter", "visit", "admission", "episode"),
    *("obs", "observation", "entry", "file", "form", "seq", "sequence", "hospital", "sl", "sr", "s", "line"),
}
_ROW_LABEL = re.compile(r"unnamed:? ?\d+|index|level_0|row ?names?|row|record|obs|serial|seq|no\.|nr\.?|#", re.I)
_NAME = {"name", "names", "surname", "forename", "firstname", "lastname", "fullname", "initials", "nombre", "apellido"}
_OF_A_PERSON = {"first", "last", "full", "given", "family", "middle", "maiden", "sur"}
_CONTACT = {"phone", "telephone", "email", "address"}
_DATE = {"date", "dob", "datetime", "timestamp", "birthdate", "fecha", "datum"}
_PLACE = {
    *("ward", "site", "centre", "center", "clinic", "hospital", "unit", "department", "dept", "region", "country"),
    *("city", "county", "district", "practice", "school", "batch", "plate", "room", "bed", "zip", "postcode"),
    *("doctor", "physician", "surgeon", "nurse", "provider", "rater", "reader"),
}
_STEMS = "|".join(sorted(_PERSON | _PERSON_IF_NUMBERED | _RECORD - {"s", "sl", "sr"}))
_RUN_TOGETHER = re.compile(rf"\b({_STEMS})(id|no|nr|nbr|num|number|code|name)\b")

# Every name that any test below accepts for a column of numbers contains one of these.
_TELLING = _IDENTIFIER | _NUMBERING | _PERSON | _PERSON_ID | _CONTACT | _DATE | {"unnamed", "level_0", "row", "record"}
TELLING_PARTS = sorted(_TELLING | {"obs", "serial", "seq"})


def words(name: str) -> list[str]:
    """“PatientID”, “patient_id” and “PATIENTID” all give patient, id."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    spaced = " ".join(_WORD.findall(plain)).lower()
    return _RUN_TOGETHER.sub(r"\1 \2", spaced).split()


def names_a_patient(name: str) -> bool:
    """“subject” and “pat_no” do; “patient_age”, “ward_id” and “PT”, a clotting time, do not."""
    found = set(words(name))
    if found - _PERSON - _PERSON_IF_NUMBERED - _PERSON_ID - _IDENTIFIER - _NUMBERING - {"name"}:
        return False
    numbered = found & (_IDENTIFIER | _NUMBERING)
    return bool(found & (_PERSON | _PERSON_ID) or (numbered and found & _PERSON_IF_NUMBERED))


def names_a_record(name: str) -> bool:
    """“encounter_id” and “Sample code number” do; “platelet number” and “number of visits” do not."""
    found = words(name)
    if _ROW_LABEL.fullmatch(name.strip()) or names_a_patient(name) or _CONTACT.intersection(found):
        return True
    if _IDENTIFIER.intersection(found[:1] + found[-1:]):
        return True
    return len(found) > 1 and found[-1] in _NUMBERING and set(found) <= _RECORD | _NUMBERING


def names_a_person(name: str) -> bool:
    """“Surname” and “patient name” do; “drug_name” does not."""
    found = set(words(name))
    return bool(found & _NAME) and found <= _NAME | _OF_A_PERSON | _PERSON | _PERSON_IF_NUMBERED


def names_a_date(name: str) -> bool:
    return bool(_DATE.intersection(words(name)))


def names_a_place(name: str) -> bool:
    """A ward, a site or a member of staff: something that many patients share."""
    return bool(_PLACE.intersection(words(name)))
