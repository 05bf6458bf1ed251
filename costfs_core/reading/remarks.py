"""What typing did to cells, gathered so that 15,000 columns do not make 15,000 notices."""

from enum import Enum

from costfs_core._base.messages import Notice, counted, listed

_NOTICES_OF_A_KIND = 2
_NAMED = 8


class Remark(Enum):
    """What is said of the cells, and whether it is a caution."""

    WORDS = "not a number, read as blank", True
    NOT_DATES = "not a date, read as blank", True
    BROKEN = "with a spreadsheet error, read as blank. Mend the formula", True
    ERRORS = "with a spreadsheet error, read as blank", False
    LOWEST = "below what the test can measure, read as the lowest result", False
    HIGHEST = "beyond what the test can measure, read as the highest result", False
    DURATIONS = "written as a time, read as a number: 2:30 is 2.5", False
    PAIRS = "holding two measurements, read as two columns", False
    BANDS = "that a spreadsheet had turned into a date, read as the band that was typed", False
    LIMITS = "given as a limit, read as that limit", False
    UNITS = "with a unit or a flag, read as the number alone", False
    CODES = "written as a code, so the column is read as categories", False
    SPELLINGS = "spelled differently, read as the commonest spelling instead of these", False
    DAY_FIRST = "where day and month could be swapped, read as day first", False
    OTHER_MARK = "with the other decimal mark than the rest of the file, read as decimals", True
    THOUSANDS = "read as thousands, not decimals", False
    DECIMALS = "read as decimals, not thousands", True


class Remarks:
    def __init__(self) -> None:
        self._found: dict[Remark, list[tuple[str, int, list[str]]]] = {kind: [] for kind in Remark}

    def add(self, kind: Remark, column: str, count: int, examples: list[str]) -> None:
        self._found[kind].append((column, count, examples))

    def notices(self) -> list[Notice]:
        notices: list[Notice] = []
        for kind, found in self._found.items():
            what, caution = kind.value
            for group in [found] if len(found) > _NOTICES_OF_A_KIND else [[each] for each in found]:
                columns, counts, examples = zip(*group, strict=True)
                shown = list(dict.fromkeys(text[:40] for texts in examples for text in texts))[:3]
                text = f"{listed(columns, _NAMED)}: {counted(sum(counts), 'cell')} {what}."
                notices.append(Notice(text, caution, tuple(shown)))
        return notices
