"""The columns that the user knows already."""

import pyarrow as pa

from costfs_core._base.messages import InputError, listed
from costfs_core.data.names import require_columns
from costfs_core.settings import Columns


def checked_known(columns: Columns, names: pa.Array, outcome: str, patient: str | None) -> tuple[str, ...]:
    """Their names, sorted, once each is seen to have no other role."""
    require_columns(columns.known, names)
    for role, taken in {
        "the outcome": (outcome,),
        "the patient column": (patient,),
        "left out": columns.exclude,
    }.items():
        if both := sorted(set(columns.known).intersection(taken)):
            raise InputError(f"{listed(both)} cannot be both known and {role}. Choose other known columns.")
    return tuple(sorted(set(columns.known)))
