"""What names and labels say about the outcome: who is well, what the event is, and what is follow-up time."""

import re
from collections.abc import Sequence

from costfs_core._base.answer_words import place_of_yes
from costfs_core.data.hints import word_set, words

_NEGATION = word_set("no not non none never without free neg negative absent false 0")
_WELL = word_set(
    "normal control controls ctrl healthy well benign alive living survived survivor survivors survive survival good "
    "discharged censored unaffected cured recovered remission response responder responders responded success negative"
)
_OF_A_CLASS = word_set(
    "tissue sample samples group subject subjects donor donors volunteer volunteers patient patients"
)
_ILL = word_set(
    "death died dead deceased mortality disease diseased ill illness sick diagnosis cancer tumor tumour malignant "
    "malignancy event relapse recurrence infection infected sepsis stroke diabetes complication complications case "
    "readmitted readmission failure"
)
_UNIT = r"(days?|weeks?|wks|months?|mos?|years?|yrs?|[dmy])"
_SPAN = rf"(time|duration|length|len|period|{_UNIT})"
_ENDPOINT = r"(event|death|relapse|recurrence|progression|outcome|failure|censor\w*|last \w+|end)"
_WATCH = r"(follow(ed)? ?(up)?|fol|fup?|surv(ival)?|os|[pdre]fs|[pd]fi|dss|event|death|censor\w*|obs(ervation)?)"
_FOLLOW_UP = re.compile(
    rf"\b{_SPAN} ?(to|until|till|2) ?{_ENDPOINT}\b"
    rf"|^((total|overall|\w+ free) )?({_WATCH} ?{_SPAN}|{_SPAN} ?(of )?{_WATCH}"
    rf"|{_SPAN} (alive|at risk|observed|[io]n study)|study time|follow ?up|survival|tte|person ?{_SPAN})"
    rf"( (in )?{_UNIT})?$"
    rf"|^(t ?(2|to) ?{_ENDPOINT}|t ?(start|stop)|time ?dth|pyears|pyrs)$"
)
_ONLY_A_SPAN = re.compile(rf"time( (in )?{_UNIT})?|(n ?)?(days|weeks|months)|aval")
_TIME = re.compile(rf"{_ONLY_A_SPAN.pattern}|[a-z]time( (in )?{_UNIT})?|t|fup?|os|pfs|dfs|rfs|survt?")
_EVENT = re.compile(
    r"\b(die[ds]|dead|death|deceased|alive|event|cens|cnsr|mortal|relaps|recur|progress|fail)"
    r"|^((vital|survival|surv|final|fu|f|os|[pdre]fs|dss) ?)?(status|stat|outcome)$"
    r"|^(survived|os|[pdre]fs|[pd]fi|dss)$"
)
_ANY_EVENT = re.compile(r"((final|fu|f) ?)?(status|stat|outcome)|event( observed)?|cens\w*|cnsr|flag")
_ENDPOINTS = {  # “progression-free survival” is of the first kind
    "progression": r"progress|\bpf[si]\b",
    "relapse": r"relaps|recur|disease free|\b([rd]fs|dfi)\b",
    "failure": r"fail|\befs\b",
    "death of the disease": r"\bdss\b",
    "death": r"\b(deceased|exitus|alive|mortality|surv(ival|ived|t\w*)?|(time)?dth|vital|os)\b",
}
_ANY_OUTCOME = word_set("y target label class")
_NEUTRAL = _ANY_OUTCOME | word_set("outcome status result group category type arm sex gender v x column var binary")
_GOOD = word_set(
    "approved successful improved improvement favourable favorable passed healed intact cure recovery discharge surv "
    "responsive responding controlled rosc extubated live pregnancy eradication"
)
_SEVERE = re.compile(r"(?i)(very )?severe|critical|dead|died|death|deceased|expired|malignant|positive")
_MAY_MEAN_WELL = re.compile("(?i)cens|cnsr|alive|surviv(ed|or)|free")
_FLAGS = (("0", "1"), ("1", "2"), ("no", "yes"), ("false", "true"))
PART_OF_LATER = r"follow|time|surv|days|months|stay|los|discharge|death|[^\x00-\x7f]"  # every such name has one
_LATER = re.compile(
    r"\b(follow ?up|fu ?time|survival|surv|time to|days to|length of stay|los|discharge|cause of death|(os|pfs|dfs) "
    r"(time|days|months))\b|^time$"
)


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


def likely_cases(labels: Sequence[str], outcome: str) -> list[int]:
    """Where the class to catch may stand: the dead or severe, or else the “yes” to a condition, or else any ill."""
    well = well_classes(labels, outcome)
    others = [index for index in range(len(labels)) if index not in well]
    if severe := [index for index in others if _SEVERE.fullmatch(labels[index])]:
        return severe
    return [flagged] if not well and (flagged := flagged_condition(outcome, labels)) is not None else others


def flagged_condition(outcome: str, labels: Sequence[str]) -> int | None:
    """Where “yes” stands under a name such as “AKI”. Not under “survived” or “class”, where it may mean well."""
    about = {word for word in words(outcome) if not word.isdigit()}
    if about <= _NEUTRAL or about & (_WELL | _GOOD | _NEGATION) or _MAY_MEAN_WELL.search(outcome):
        return None
    return place_of_yes(labels)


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
    if _MAY_MEAN_WELL.search(outcome) and words(outcome) != ["cnsr"]:
        return None
    if sorted(keys) == ["1", "2"] and not names_no_endpoint(outcome):  # under “died”, 1 is as often yes
        return None
    flagged = next((keys.index(event) for absent, event in _FLAGS if set(keys) == {absent, event}), None)
    return 1 - flagged if flagged is not None and words(outcome) == ["cnsr"] else flagged  # CDISC's, 0 for an event


def names_follow_up(name: str, outcome: str = "") -> bool:
    """“lenfol”, “OS_MONTHS” and “time to death” do; “time to surgery” only if the outcome is “surgery”."""
    said, event = " ".join(words(name)), " ".join(words(outcome))
    is_a_span = event and not re.search(r"\b(day|week|month|year)\b", said)  # “diagnosis year” is a date
    as_event = f" {said} ".replace(f" {event} ", " event ").strip() if is_a_span else said
    return bool(_FOLLOW_UP.search(said) or _FOLLOW_UP.search(as_event))


def endpoint_of(name: str) -> str | None:
    """Which kind of event a flag or a time is about, if its name says so."""
    said = " ".join(words(name))
    if re.search(r"\b(die[ds]|dead|deaths?)\b", said):  # even of heart failure
        return "death"
    return next((kind for kind, pattern in _ENDPOINTS.items() if re.search(pattern, said)), None)


def names_no_endpoint(outcome: str) -> bool:
    """“status”, “event” and “y” may be the flag of any time."""
    said = " ".join(words(outcome))
    return said in _ANY_OUTCOME or bool(_ANY_EVENT.fullmatch(said))


def names_only_an_endpoint(name: str) -> bool:
    """“DFS_STATUS” and “died” do; “father died” and “recurrence score” do not."""
    found = [word for word in words(name) if not _ANY_EVENT.fullmatch(word) and word not in ("free", "overall")]
    return bool(found) and all(endpoint_of(word) for word in found)


def may_be_an_endpoint(name: str) -> bool:
    return names_only_an_endpoint(name) or names_no_endpoint(name)


def names_a_time(name: str) -> bool:
    """“time” and “days” say no more than that, whereas “bleeding time” is a test."""
    return bool(_TIME.fullmatch(" ".join(words(name))))


def names_only_a_span(name: str) -> bool:
    """Of those, the whole words, since “T” and “FU” may be a hormone and a drug."""
    return bool(_ONLY_A_SPAN.fullmatch(" ".join(words(name))))


def time_unit(name: str) -> str | None:
    found = re.search("day|week|month|year|hour", name.lower())
    return found and found[0]


def names_something_later(name: str) -> bool:
    """Follow-up time, length of stay and the like, which are known only once the outcome is."""
    return bool(_LATER.search(" ".join(words(name))))
