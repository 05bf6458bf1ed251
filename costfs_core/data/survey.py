"""Each column's type and role as the user sees them, and the changes to the settings that their edits mean."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
import pandas as pd
import pyarrow as pa

from costfs_core._base.answer_words import means_unknown
from costfs_core._base.labels import as_in_table, label_text
from costfs_core._base.messages import InputError
from costfs_core.data.answers import read_as_meant
from costfs_core.data.dataset import Dataset
from costfs_core.data.encoding import Encoded, encode
from costfs_core.data.names import name_array, with_split_columns
from costfs_core.data.roles import CHOSEN, Roles, decide_roles
from costfs_core.data.sieves import telling_names
from costfs_core.reading.cells import parse_number
from costfs_core.settings import Columns

_BARS = 12


class ColumnType(StrEnum):
    NUMBERS, CATEGORIES, DATES = "Numbers", "Categories", "Dates"


class Role(StrEnum):
    RANKED, LEFT_OUT, PATIENT, TIME, OUTCOME = "Ranked", "Left out", "Patient ID", "Follow-up time", "Outcome"


@dataclass(frozen=True, eq=False)
class Survey:
    """A table under the user's column choices. It needs no outcome, so it also serves before one is chosen."""

    encoded: Encoded
    roles: Roles
    columns: Columns
    outcome: str | None

    @staticmethod
    def of(table: pd.DataFrame, columns: Columns, outcome: str | None, dataset: Dataset | None = None) -> "Survey":
        """The `dataset` of these choices, if they make one, adds the roles that only its rows and outcome show."""
        columns = with_split_columns(columns, names := name_array(table))
        encoded = read_as_meant(encode(table, names, columns), columns)
        outcome = outcome and as_in_table(outcome, encoded.names)
        others = replace(columns, patient=False) if columns.patient == outcome else columns
        roles = (
            dataset.roles
            if dataset
            else decide_roles(encoded.without({outcome}), others, telling_names(names).without(outcome))
        )
        return Survey(encoded, roles, columns, outcome)

    @staticmethod
    def of_dataset(dataset: Dataset) -> "Survey":
        """Only the rows and columns that are studied, in the table's order."""
        response, order, rows = dataset.response, dataset.in_table_order, np.argsort(dataset.rows)
        names, values = dataset.table_names, dataset.values[np.ix_(order, rows)]
        if response.numbers is not None:
            names = pa.concat_arrays([names, pa.array([response.column], names.type)])
            values = np.vstack([values, response.numbers[rows]])
        encoded = Encoded(names, values, dict(dataset.levels))
        return Survey(encoded, dataset.roles, dataset.made_with[1], response.column)

    def type_of(self, name: str) -> ColumnType:
        if name in self.encoded.levels:
            return ColumnType.CATEGORIES
        return ColumnType.DATES if name in self.encoded.dates else ColumnType.NUMBERS

    def role_of(self, name: str) -> Role:
        if name in (self.outcome, self.roles.patient):
            return Role.OUTCOME if name == self.outcome else Role.PATIENT
        if name == self.roles.time:
            return Role.TIME
        return Role.LEFT_OUT if name in self.roles.left_out else Role.RANKED

    def matching(self, text: str = "", role: str | None = None) -> list[str]:
        """The columns whose name holds `text` and that have this role, in the table's order."""
        wanted = text.strip().casefold()
        return [name for name in self.encoded.names if wanted in name.casefold() and role in (None, self.role_of(name))]

    def blank_codes_of(self, name: str) -> list[float | str]:
        codes = [code for column, code in (*self.columns.blank_codes, *self.encoded.plain_codes) if column == name]
        return [*codes, *self.encoded.unknown.get(name, ())]

    def profile(self, names: list[str]) -> pd.DataFrame:
        """A row for each of `names`: type, role, blanks (NaN for none), distribution, values, blank_codes."""
        rows = [
            (
                self.type_of(name),
                self.role_of(name),
                float(np.isnan(self.encoded[name]).mean()) or np.nan,
                *self._distribution(name),
                "; ".join(map(label_text, self.blank_codes_of(name))),
            )
            for name in names
        ]
        fields = ["type", "role", "blanks", "distribution", "values", "blank_codes"]
        return pd.DataFrame(rows, index=pd.Index(names, name="column"), columns=fields)

    def _distribution(self, name: str) -> tuple[list[int], str]:
        """Bar heights, and the values in words."""
        known = self.encoded.known(name)
        if not len(known):
            return [], "all blank"
        values, counts = np.unique(known, return_counts=True)
        if name in self.encoded.levels:
            commonest = np.argsort(-counts, kind="stable")[:_BARS]
            labels = self.encoded.levels[name]
            said = ", ".join(f"{labels[int(values[at])][:30]} ({counts[at]:,})" for at in commonest[:3])
            bars, said = counts[commonest], said if len(values) <= 3 else f"{len(values):,} kinds: {said}, …"
        else:
            ends = values[[0, -1]][: len(values)]
            dates = name in self.encoded.dates
            said = " to ".join(str(np.datetime64(int(end // 1), "D")) if dates else f"{end:,.7g}" for end in ends)
            bars = (
                counts if len(values) <= _BARS else np.histogram(values / np.abs(ends).max(), _BARS, weights=counts)[0]
            )
        reason = self.roles.left_out.get(name, CHOSEN)
        return bars.tolist(), said if reason == CHOSEN else f"{reason}: {said}"


def with_type(columns: Columns, names: list[str], kind: str) -> Columns:
    return replace(
        columns,
        nominal=_toggled(columns.nominal, names, kind == ColumnType.CATEGORIES),
        numeric=_toggled(columns.numeric, names, kind == ColumnType.NUMBERS),
    )


def with_role(columns: Columns, names: list[str], role: str, patient: str | None) -> Columns:
    """`patient` is the present patient column, which stops being one if it is given another role."""
    return replace(
        columns,
        include=_toggled(columns.include, names, role == Role.RANKED),
        exclude=_toggled(columns.exclude, names, role == Role.LEFT_OUT),
        known=columns.known if role == Role.RANKED else _toggled(columns.known, names, False),
        patient=names[0] if role == Role.PATIENT else False if patient in names else columns.patient,
    )


def with_blank_codes(columns: Columns, name: str, typed: str) -> Columns:
    """These codes and no others. A word such as “unknown” among them stands for all such words."""
    parts = [part.strip() for part in typed.replace(", ", ";").split(";") if part.strip()]
    numbers = [part for part in parts if not means_unknown(part, beside_two_answers=True)]
    if words := [part for part in numbers if part[0].isalpha()]:
        raise InputError(f"“{words[0]}” is neither a number nor a usual word for “not known”. Blank it in the file.")
    others = [pair for pair in columns.blank_codes if pair[0] != name]
    pairs = (*others, *((name, code) for code in dict.fromkeys(map(parse_number, numbers))))
    return replace(columns, blank_codes=pairs, keep_codes=_toggled(columns.keep_codes, [name], numbers == parts))


def _toggled(present: tuple[str, ...], names: list[str], wanted: bool) -> tuple[str, ...]:
    named = set(names)
    return (*(name for name in present if name not in named), *(names if wanted else ()))
