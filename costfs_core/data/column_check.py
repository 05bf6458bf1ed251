"""What the column check cannot decide alone. Each question is a proposed change to the settings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from costfs_core._base.labels import label_text
from costfs_core._base.messages import Unanswered, counted, listed
from costfs_core.data import hints, outcome_hints
from costfs_core.data.build import twin_name
from costfs_core.data.codes import likely_blank_codes, likely_category_codes, likely_day_numbers
from costfs_core.data.dataset import Dataset
from costfs_core.data.encoding import Encoded
from costfs_core.data.giveaways import NEARLY, leaks, telling_blanks
from costfs_core.data.survey import ColumnType, Role, Survey, with_role, with_type
from costfs_core.settings import Columns, Settings


@dataclass(frozen=True, kw_only=True)
class Question:
    kind: str
    text: str
    columns: tuple[str, ...]
    accept: str  # what the two answers are called
    decline: str
    change: Callable[[Columns, list[str]], Columns]
    doubtful: frozenset[str] = frozenset()  # columns that the proposal leaves for the user to add
    urgent: bool = False  # unanswered, it may make the ranking mislead

    @property
    def proposed(self) -> list[str]:
        return [name for name in self.columns if name not in self.doubtful]

    def answered(self, settings: Settings, accepted: Sequence[str]) -> Settings:
        """The settings with the change made to the `accepted` columns. The others are not asked about again."""
        chosen = set(accepted)
        declined = tuple((self.kind, name) for name in self.columns if name not in chosen)
        columns = self.change(settings.columns, list(accepted)) if accepted else settings.columns
        return replace(settings, columns=columns, declined=(*settings.declined, *declined))


def as_cautions(asked: Iterable[Question]) -> tuple[Unanswered, ...]:
    return tuple(Unanswered(f"Unanswered: {question.text}", caution=True) for question in asked if question.urgent)


def questions(about: Dataset | Survey, declined: Sequence[tuple[str, str]] = ()) -> list[Question]:
    """The open questions, the most urgent first. A survey serves until there is a dataset."""
    survey, dataset = (about, None) if isinstance(about, Survey) else (Survey.of_dataset(about), about)
    answered = (*survey.columns.known, *map(twin_name, survey.columns.was_measured))
    settled = {*declined, *(("leak", name) for name in answered)}

    def still_open(kind: str, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(name for name in names if (kind, name) not in settled)

    used = survey.encoded.without({*survey.roles.left_out, survey.roles.patient})
    ranked = used.without({survey.outcome})
    found = [
        *(_leaks(dataset, still_open) if dataset else ()),
        *_patient(survey, still_open),
        *_record_numbers(ranked, survey, still_open),
        *_day_numbers(ranked, survey, still_open),
        *_blank_codes(used.without({*survey.columns.keep_codes}), still_open),
        *(_telling_blanks(dataset, survey, still_open) if dataset else ()),
        *_small_codes(ranked, survey, still_open),
    ]
    return [question for question in found if question.columns]


Sieve = Callable[[str, Sequence[str]], tuple[str, ...]]


def _leave_out(columns: Columns, names: list[str]) -> Columns:
    return with_role(columns, names, Role.LEFT_OUT, None)


def _leaks(dataset: Dataset, still_open: Sieve) -> Iterator[Question]:
    found = [leak for leak in leaks(dataset) if still_open("leak", [leak.name])]
    why = "If not, it would look far better here than it could in practice."
    alone = [leak for leak in found if len(found) <= 3 or outcome_hints.names_something_later(leak.name)][:3]
    for leak in alone:
        if leak.accuracy < NEARLY:
            finding = "predicts the outcome, and its name suggests that it was recorded afterwards"
        else:
            what = f"who is “{leak.decides}”" if leak.decides else "the outcome"
            finding = f"nearly decides {what}: alone it is right for about {leak.accuracy:.0%} of each class"
        text = f"“{leak.name}” {finding}. Was this known when you had to decide? {why}"
        yield Question(
            kind="leak",
            text=text,
            columns=(leak.name,),
            accept="No, leave it out",
            decline="Yes, keep it",
            change=_leave_out,
            urgent=True,
        )
    if names := tuple(leak.name for leak in found if leak not in alone):
        text = f"{listed(names, 3)} each nearly decide the outcome. Was this known when you had to decide?"
        yield Question(
            kind="leak",
            text=text,
            columns=names,
            doubtful=frozenset(names),
            accept="No, leave these out",
            decline="Yes, keep them all",
            change=_leave_out,
            urgent=True,
        )


def _patient(survey: Survey, still_open: Sieve) -> Iterator[Question]:
    if (name := survey.roles.maybe_patient) and name in survey.encoded.position:
        known = survey.encoded.known(name)
        yield Question(
            kind="patient",
            text=f"“{name}” has {len(np.unique(known)):,} different values in {counted(len(known), 'row')}. Are rows "
            "with the same value the same patient? Counted as new patients, repeat visits make chance look real.",
            columns=still_open("patient", [name]),
            accept="Yes, it is the patient ID",
            decline="No",
            change=lambda columns, names: with_role(columns, names, Role.PATIENT, None),
            urgent=True,
        )


def _record_numbers(ranked: Encoded, survey: Survey, still_open: Sieve) -> Iterator[Question]:
    """Whole numbers that rise down the file. The rows' order may raise a question, though it never decides a role."""
    values = ranked.values
    rising = np.flatnonzero((values[:, 1:10] > values[:, : min(9, values.shape[1] - 1)]).all(axis=1))
    names = [
        ranked.names[index]
        for index in rising
        if values.shape[1] >= 10 and (np.diff(values[index]) > 0).all() and (values[index] % 1 == 0).all()
    ]
    for name in still_open("record", [name for name in names if name not in survey.columns.include])[:3]:
        yield Question(
            kind="record",
            text=f"“{name}” rises from each row to the next. Is it a record number? One can seem to predict the "
            "outcome only because of how the file was sorted.",
            columns=(name,),
            accept="Yes, leave it out",
            decline="No, it is a measurement",
            change=_leave_out,
            urgent=True,
        )


def _day_numbers(ranked: Encoded, survey: Survey, still_open: Sieve) -> Iterator[Question]:
    names = still_open("days", likely_day_numbers(ranked.without({*survey.columns.include})))
    yield Question(
        kind="days",
        text=f"The numbers in {listed(names, 3)} could be dates, which a spreadsheet saves as 45322 for 31 January "
        "2024. Are they dates?",
        columns=names,
        accept="Yes, leave them out",
        decline="No, they are measurements",
        change=_leave_out,
        urgent=True,
    )


def _blank_codes(used: Encoded, still_open: Sieve) -> Iterator[Question]:
    for code, counts in likely_blank_codes(used).items():
        kind = f"blank {label_text(code)}"
        names = still_open(kind, list(counts))

        def change(columns: Columns, names: list[str], code: float = code) -> Columns:
            return replace(columns, blank_codes=(*columns.blank_codes, *((name, code) for name in names)))

        yield Question(
            kind=kind,
            text=f"{label_text(code)} stands apart from the other values in {listed(names, 3)} "
            f"({counted(sum(counts[name] for name in names), 'cell')}). Does it mean “not known”? Taken as a "
            "measurement, even one such value can hide a useful column.",
            columns=names,
            accept="Yes, treat it as blank",
            decline="No, it is a real value",
            change=change,
            urgent=True,
        )


def _telling_blanks(dataset: Dataset, survey: Survey, still_open: Sieve) -> Iterator[Question]:
    shares = {name: each for name, each in telling_blanks(dataset) if name not in survey.columns.was_measured}
    if names := still_open("measured", list(shares)):
        first = shares[names[0]]
        most, least = (
            f"{first[index]:.0%} of “{dataset.classes[index]}”" for index in (first.argmax(), first.argmin())
        )
        others = f" Blanks also differ between classes in {listed(names[1:], 3)}." if names[1:] else ""
        yield Question(
            kind="measured",
            text=f"Being blank predicts the outcome: “{names[0]}” is blank in {most} and {least}.{others} "
            "Scores leave blanks aside. Rank “was it measured?” as a column of its own?",
            columns=names,
            accept="Add “was measured”",
            decline="No",
            change=lambda columns, names: replace(columns, was_measured=(*columns.was_measured, *names)),
        )


def _small_codes(ranked: Encoded, survey: Survey, still_open: Sieve) -> Iterator[Question]:
    likely = likely_category_codes(ranked.without({*survey.columns.numeric}))
    names = still_open("codes", [name for name in likely if not hints.names_a_count_or_grade(name)])
    yield Question(
        kind="codes",
        text=f"Only a few whole numbers occur in {listed(names, 3)}. Are they codes for categories, such as 1 for "
        "single and 2 for married? Counts and grades should stay numbers.",
        columns=names,
        doubtful=frozenset(name for name in names if len(names) > 1 and not hints.names_a_coding(name)),
        accept="Treat as categories",
        decline="Keep as numbers",
        change=lambda columns, names: with_type(columns, names, ColumnType.CATEGORIES),
    )
