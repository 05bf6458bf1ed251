"""A name of its own for every column, from one header line or two."""

import re
from collections import Counter

import numpy as np

from costfs_core._base.messages import Notice, listed
from costfs_core.reading.cells import DATE, NUMBER, WORD, Cells

UNNAMED = "Column"


def with_subheadings(
    cells: Cells, names: list[str], above: np.ndarray | None, body: np.ndarray
) -> tuple[list[str], int]:
    """The names, completed from a second header line, and how many rows of `body` belong to the header."""
    traits = cells.traits[body[:200]]
    measured = traits & (NUMBER | DATE) > 0
    numeric = 2 * measured.sum(axis=0) > (traits > 0).sum(axis=0)
    skipped = 0
    while skipped < min(3, len(body) - 2) and _describes(cells, body[skipped:200], numeric):
        skipped += 1

    unnamed = np.array([not name for name in names]) & traits.any(axis=0)
    for other, is_above in ((above, True), (body[0] if skipped else None, False)):
        if other is None:
            continue
        texts = cells.grid.spell(other)
        joined = _joined(*((texts, names) if is_above else (names, texts)))
        if np.count_nonzero(cells.traits[other]) > 1 and (unnamed & (cells.traits[other] == WORD)).any():
            return joined, skipped
        # Visit 1 and Visit 2 above sbp and sbp. The outcome that follows belongs to neither.
        uses = Counter(names)
        joined = [new if name and uses[name] > 1 else name for new, name in zip(joined, names, strict=True)]
        if len(set(joined)) > len(uses):
            return joined, skipped
    return names, skipped


def _describes(cells: Cells, body: np.ndarray, numeric: np.ndarray) -> bool:
    """Whether the first row has words over the number columns, and nothing that the rows below have too."""
    traits = cells.traits[body[0]]
    words = set(cells.grid.spell(body[0, numeric & (traits == WORD)]))  # ND, ND, ND is a patient
    numbers = (traits[numeric] & (NUMBER | DATE) > 0).sum()
    if len(words) <= 2 * numbers or (numeric.sum() < 2 and len(body) < 8):
        return False
    columns = np.flatnonzero(traits == WORD)
    columns = columns[np.argsort(numeric[columns], kind="stable")[:20]]
    return not any(texts[0] in texts[1:] for texts in (cells.grid.spell(body[:, column]) for column in columns))


def _joined(groups: list[str], names: list[str]) -> list[str]:
    """A group's name holds until the next one: Baseline sbp, Baseline dbp."""
    joined, group = [], ""
    for new, name in zip(groups, names, strict=True):
        group = new or group
        joined.append(f"{group} {name}".strip() if name and name != group else new or name)
        group = group if name and name != group else ""
    return joined


def distinct_names(names: list[str], notices: list[Notice]) -> list[str]:
    names = [re.sub(r"^# (?!of\b)", "", names[0]), *names[1:]]  # a header written as a comment
    if all(names) and len(set(names)) == len(names):
        return names
    taken, seen, distinct = set(names), Counter[str](), []
    for position, name in enumerate(names, 1):
        stem = new = name or f"{UNNAMED} {position}"
        seen[stem] += 1
        if seen[stem] > 1 or not name:
            while new in taken:
                new = f"{stem} ({max(seen[stem], 2)})"
                seen[stem] += new in taken
        taken.add(new)
        distinct.append(new)
    renamed = [new for new, name in zip(distinct, names, strict=True) if new != name]
    fault = "Columns with a blank or repeated name" if any(names) else "The table has no header, so its columns"
    notices.append(Notice(f"{fault} are called {listed(renamed)}."))
    return distinct
