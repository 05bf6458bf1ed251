"""What a column's name says about it. Names are compared as whole words, so “lipid” and “acid” are no IDs."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ID = _set("id ids identifier uid uuid guid mrn ssn accession barcode registro")
_NUMBERING = _set("no nr nbr num number numero nummer # code codigo key")
_PERSON = _set("patient subject subj participant respondent volunteer paciente paziente patienten proband sujeto sujet")
_PERSON_ID = _set("mrn ssn pid ptid eid rid seqn usubjid nhc")
_PERSON_IF_NUMBERED = _set(
    "pat pt person individual donor client customer study record case chart medical nhs dossier fall"
)
_PERSON_IF_ID = _set("sub member child infant baby mother animal mouse rat user unique anon")
_RECORD = _set("record row case serial sample specimen encounter visit admission episode entry file form hospital")
_ROW = _set("index idx row rownames record obs observation serial seq sequence sl sr s unnamed level 0")
_NAME = _set("name names surname forename firstname lastname fullname initials nombre apellido")
_OF_A_PERSON = _set("first last full given family middle maiden sur")
_CONTACT = _set("phone telephone email address zip zipcode postcode")
_DATE = _set("date dob datetime timestamp birthdate fecha datum")
_PLACE = _set(
    "ward site centre center clinic hospital unit department dept region country city county district practice school "
    "batch plate room bed zip postcode doctor physician surgeon nurse provider rater reader"
)
_MEASUREMENT = _set(
    "count platelet platelets plt age score dose weight height days minutes time duration volume size rate pressure "
    "glucose cholesterol concentration value thrombocytes wbc rbc rank percentile cost costs total income bmi"
)
_SCALE = _set("score scale index percent pct points gcs barthel karnofsky mmse moca egfr gfr spo2 saturation")
_CODING = _set("id code type category cat group race ethnicity status kind method region site ward marital occupation")
_TRAIT = _set("age height ht weight wt bmi birth born yob birthweight alter edad talla taille groesse altura")
_KIND = _set("type category cat occupation diag diagnosis dx icd drg drug medication procedure specialty")
_NEGATION = _set("no not non none never without free neg negative absent false 0")
_WELL = _set(
    "normal control controls ctrl healthy well benign alive living survived survivor survivors survive survival good "
    "censored unaffected cured recovered remission response responder responders responded success negative"
)
_OF_A_CLASS = _set("tissue sample samples group subject subjects donor donors volunteer volunteers patient patients")
_ILL = _set(
    "death died dead deceased mortality disease diseased ill illness sick diagnosis cancer tumor tumour malignant "
    "malignancy event relapse recurrence infection infected sepsis stroke diabetes complication complications case "
    "readmitted readmission failure"
)
_SET = _set("pair pairs pairid matched match matching set stratum strata subclass riskset twin triplet")
_UNIT = r"(days?|weeks?|wks|months?|mos?|years?|yrs?|[dmy])"
_SPAN = rf"(time|duration|length|len|period|{_UNIT})"
_ENDPOINT = r"(event|death|relapse|recurrence|progression|outcome|failure|censor\w*|last \w+|end)"
_WATCH = r"(follow(ed)? ?(up)?|fol|fup?|surv(ival)?|os|pfs|dfs|rfs|efs|dss|event|death|censor\w*|obs(ervation)?)"
_FOLLOW_UP = re.compile(
    rf"\b{_SPAN} ?(to|until|till|2) ?{_ENDPOINT}\b"
    rf"|^((total|overall|\w+ free) )?({_WATCH} ?{_SPAN}|{_SPAN} ?(of )?{_WATCH}"
    rf"|follow ?up|survival|tte|person ?{_SPAN})( (in )?{_UNIT})?$"
    rf"|^(t ?(2|to) ?{_ENDPOINT}|t ?(start|stop)|time ?dth|pyears|pyrs)$"
)
_ONLY_A_SPAN = re.compile(rf"time( (in )?{_UNIT})?|(n ?)?(days|weeks|months)")
_TIME = re.compile(rf"{_ONLY_A_SPAN.pattern}|[a-z]time( (in )?{_UNIT})?|t|fup?|os|pfs|dfs|rfs|survt?")
_EVENT = re.compile(
    r"\b(die[ds]|dead|death|deceased|alive|event|cens|cnsr|mortal|relaps|recur|progress|fail)"
    r"|^((vital|survival|surv|final|fu|f|os|[pdre]fs|dss) ?)?(status|stat|outcome)$"
    r"|^(survived|os)$"
)
_ANY_OUTCOME = _set("y target label class")
_FLAGS = (("0", "1"), ("1", "2"), ("no", "yes"), ("false", "true"))
_LATER = re.compile(
    r"\b(follow ?up|fu ?time|survival|surv|time to|days to|length of stay|los|discharge|cause of death|(os|pfs|dfs) "
    r"(time|days|months))\b|^time$"
)

_FEW_NAMES = 100
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+|[A-Z]|#|\d+")
_ANY_PERSON = _PERSON | _PERSON_IF_NUMBERED | _PERSON_IF_ID
_WHO, _WHICH = "|".join(sorted(_PERSON)), "|".join(sorted(_ID))
_SURE = re.compile(rf"\b(mrn\b|({_WHO}) (({_WHICH})\b|({'|'.join(sorted(_NUMBERING))})$)|({_WHICH}) ({_WHO})$)")
_RUN_TOGETHER = re.compile(
    rf"\b({'|'.join(sorted(_ANY_PERSON | _RECORD | _PLACE))})(id|no|nr|nbr|num|number|nummer|code|name)\b"
)


def words(name: str) -> list[str]:
    """“PatientID”, “patient_id” and “PATIENTID” all give patient, id."""
    if not name.isascii():
        name = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return _RUN_TOGETHER.sub(r"\1 \2", " ".join(_WORD.findall(name)).lower()).split()


def may_label_rows(names: pa.Array) -> list[str]:
    """A quick sieve: it drops only names that no test here would take for those of IDs or dates."""
    return names_holding(_telling_parts(), names)


def names_holding(pattern: str, names: pa.Array) -> list[str]:
    """In any case. Arrow searches faster, but compiles the pattern anew each time."""
    if len(names) <= _FEW_NAMES:
        return [name for name in names.to_pylist() if re.search(pattern, name.lower())]
    return names.filter(pc.match_substring_regex(names, pattern, ignore_case=True)).to_pylist()


@cache
def _telling_parts() -> str:
    telling = _ID | _NUMBERING | _PERSON | _PERSON_ID | _CONTACT | _DATE | {word for word in _ROW if len(word) > 2}
    parts = (word for word in sorted(telling) if not any(part in word for part in telling - {word}))
    return "|".join([*parts, r"[^\x00-\x7f]"])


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


def names_a_file(name: str) -> bool:
    return words(name) in (["file"], ["file", "name"], ["file", "path"])


def names_a_matched_set(name: str) -> bool:
    """“pair_id” and “stratum” do; “base pairs” does not."""
    found = set(words(name))
    return bool(found & _SET) and found <= _SET | _ID | _NUMBERING | {"group", "case", "control", "risk"}


def well_classes(labels: Sequence[str], outcome: str) -> list[int]:
    """The positions of the classes that plainly stand for those without the condition, unless all do.

    “Normal” and “no disease” do, but not “no response”. A bare “no” or 0 does under a name such as “died”.
    """
    about = set(words(outcome))

    def is_well(label: str) -> bool:
        found = set(words(re.sub(r"(?i)^(not|non)(?=[a-z]{3})", r"\1 ", label))) - _OF_A_CLASS
        if found <= _WELL:
            return bool(found)
        if found <= _NEGATION:
            return bool(about & _ILL) and not about & (_WELL | _NEGATION)
        return bool(found & _NEGATION - {"0", "negative", "neg"}) and not found & _WELL

    well = [index for index, label in enumerate(labels) if is_well(label)]
    return well if len(well) < len(labels) else []


def may_name_times(names: pa.Array) -> list[str]:
    """A quick sieve: it drops only names that neither of the next two tests would take."""
    short = "t|tte|fup?|os|[pdre]fs|dss|mos?"
    parts = rf"time|day|week|wks|month|year|yr|fol|surv|len|dur|period|^t(2|_?st)|(^|[^a-z0-9])({short})([^a-z0-9]|$)"
    return names_holding(parts, names)


def names_follow_up(name: str) -> bool:
    """“lenfol”, “OS_MONTHS” and “time to death” do; “follow-up weight” and “time to surgery” do not."""
    return bool(_FOLLOW_UP.search(" ".join(words(name))))


def time_unit(name: str) -> str | None:
    found = re.search("day|week|month|year|hour", name.lower())
    return found and found[0]


def names_an_event(outcome: str, labels: Sequence[str]) -> bool:
    """A name that says nothing, such as “y”, may be an event's too."""
    return " ".join(words(outcome)) in _ANY_OUTCOME or surely_names_an_event(outcome, labels)


def surely_names_an_event(outcome: str, labels: Sequence[str]) -> bool:
    """“DEATH_EVENT” and “fstat” do, as do the labels alive and dead. “anaemia” and “died by day 30” do not."""
    name = " ".join(words(outcome))
    return not re.search(r"\d", name) and bool(_EVENT.search(name) or _EVENT.search(" ".join(labels).lower()))


def flagged_event(outcome: str, labels: Sequence[str]) -> int | None:
    """Where the event stands among labels such as 0 and 1, unless the name may mean the opposite, as “censor” does."""
    keys = [label.casefold() for label in labels]
    if re.search("cens|alive|surviv(ed|or)|free", outcome.lower()):
        return None
    flagged = next((keys.index(event) for absent, event in _FLAGS if set(keys) == {absent, event}), None)
    return 1 - flagged if flagged is not None and words(outcome) == ["cnsr"] else flagged  # CDISC's, 0 for an event


def names_a_time(name: str) -> bool:
    """“time” and “days” say no more than that, whereas “bleeding time” is a test."""
    return bool(_TIME.fullmatch(" ".join(words(name))))


def names_only_a_span(name: str) -> bool:
    """Of those, the whole words, since “T” and “FU” may be a hormone and a drug."""
    return bool(_ONLY_A_SPAN.fullmatch(" ".join(words(name))))


def names_something_later(name: str) -> bool:
    """Follow-up time, length of stay and the like, which are known only once the outcome is."""
    return bool(_LATER.search(" ".join(words(name))))
