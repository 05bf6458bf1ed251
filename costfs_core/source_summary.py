"""How a file was read, in one line for the Data page and the report."""

from costfs_core.reading import DELIMITERS, Source


def reading_summary(source: Source) -> str:
    reading = source.reading
    parts = [
        source.format,
        reading.sheet and f"sheet “{reading.sheet}”",
        reading.delimiter and f"separated by {DELIMITERS.get(reading.delimiter, reading.delimiter)}",
        reading.decimal == "," and "decimal commas",
        reading.header_row is not None and (f"names in row {reading.header_row}" if reading.header_row else "no names"),
        reading.transpose and "turned",
    ]
    return ", ".join(part for part in parts if part)
