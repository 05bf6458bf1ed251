"""The options of `costfs rank` and `panel`. Each is stored under the name of the field of `Settings` that it sets."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from costfs_core.settings import ADDED, DEFAULT_MEASURES, Baseline, Costs, Parameters, Settings

_DELIMITER_NAMES = {"tab": "\t", r"\t": "\t", "space": " "}


def option_group(parser: ArgumentParser, title: str, description: str | None = None) -> Callable[..., Any]:
    """An option that was not given stays out of the namespace, and so leaves its setting alone."""
    return parser.add_argument_group(title, description, argument_default=SUPPRESS).add_argument


def add_rank_options(parser: ArgumentParser) -> None:
    group = partial(option_group, parser)
    parser.add_argument("file", metavar="FILE", help="the table, or - for standard input")

    add = group("repeat and report")
    add("--settings", metavar="FILE", help="a settings file from the app; any other option overrides it")
    add("--report", type=path_ending(".html", ".htm"), metavar="OUT.html", help="also write the report to this file")

    add = group("outcome")
    add("--target", dest="column", metavar="COL", help="the column to explain (required without --settings)")
    add("--case", metavar="CLASS", help="the class to catch (default: the ill, or else the rarest)")
    add("--split-at", type=_number, metavar="X", help="make two classes of a numeric outcome")
    add("--time", metavar="COL", help="follow-up time: until the event, or until last seen (default: look for one)")
    add("--no-time", dest="time", action="store_false", help="take the outcome as it stands, without follow-up time")
    add(
        "--horizon", type=_number, metavar="X", help="the outcome is the event by this time (default: median follow-up)"
    )
    add("--merge", dest="merges", action="append", type=_pair, metavar="LABEL=CLASS", help="join a label to a class")
    add("--drop", dest="dropped", action="append", metavar="CLASS", help="leave out the rows of a class")

    add = group("costs")
    add("--costs", dest="cost_file", metavar="FILE", help="a matrix labelled by class, rows true and columns decided")
    add("--benefits", action="store_true", help="the matrix holds gains, not costs")
    add("--prevalence", action="append", type=_class_share, metavar="CLASS=SHARE", help="in your practice: ill=2%%")

    default = f"{' and '.join(DEFAULT_MEASURES)}, or {ADDED} with --known or a numeric outcome"
    add = group("measures", f"`costfs measures` lists them. The default is {default}.")
    add("--measure", dest="measures", action="append", metavar="NAME", help="repeat it for several")
    add("--baseline", choices=get_args(Baseline), help="R_max from shuffles (default), or from five random columns")
    for name, kind, meaning in (
        ("shuffles", int, "shuffles behind R_max"),
        ("seed", int, "seed of every random draw"),
        ("neighbors", int, "ReliefF's neighbours in each class"),
        ("sigma", _sigma, "how slowly their weights fall; none for equal weights"),
        ("coalition_size", int, "FSSH's largest coalition"),
        ("fssh_neighbors", int, "FSSH's neighbours"),
    ):
        add(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=f"{meaning} ({getattr(Parameters, name):g})")

    add = group("columns", "Repeat an option for several columns.")
    add("--known", action="append", metavar="COL", help="you know it already: ask what the others add to it")
    add("--nominal", action="append", metavar="COL", help="treat it as categories")
    add("--numeric", action="append", metavar="COL", help="treat it as numbers")
    add("--exclude", action="append", metavar="COL", help="leave it out")
    add("--include", action="append", metavar="COL", help="rank it, though it looks like an ID, a date, text or a leak")
    add("--blank-code", dest="blank_codes", action="append", type=_blank_code, metavar="COL=X", help="X means blank")
    add("--keep-codes", action="append", metavar="COL", help="a 999, -9 or 'unknown' in it is a real value")
    add("--was-measured", action="append", metavar="COL", help="also rank whether it is known")
    add("--patient", metavar="COL", help="the column that ties a patient's visits together (default: look for one)")
    add("--no-patient", dest="patient", action="store_false", help="every row is a different patient")
    add("--keep-copies", action="store_true", help="copied rows count as often as they occur")
    add_reading_options(parser)


def add_reading_options(parser: ArgumentParser) -> None:
    add = option_group(parser, "reading", "Each is worked out from the file unless given.")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    add("--delimiter", type=lambda text: _DELIMITER_NAMES.get(text, text), metavar="CHAR", help="or tab, or space")
    add("--decimal", choices=(".", ","), metavar="MARK", help="a point or a comma")
    add("--sheet", metavar="NAME", help="of a workbook")
    add("--header-row", type=int, metavar="N", help="counted from 1; 0 for no header")
    add("--transpose", action="store_true", help="the variables are in rows")


def settings_from(given: Namespace, start: Settings) -> Settings:
    """`start`, changed by each option that was given."""
    options = {name: tuple(value) if isinstance(value, list) else value for name, value in vars(given).items()}
    if "cost_file" in options:
        from costfs_core.reading import read_costs

        matrix = Costs.of(read_costs(given.cost_file))
        options |= {"labels": matrix.labels, "cells": matrix.cells}

    def changed(part: Any) -> Any:
        return replace(part, **{each.name: options[each.name] for each in fields(part) if each.name in options})

    parts = ("reading", "columns", "outcome", "costs", "parameters")
    return replace(changed(start), **{name: changed(getattr(start, name)) for name in parts})


def _number(text: str) -> float:
    from costfs_core.reading import parse_number

    try:
        return parse_number(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def path_ending(*suffixes: str) -> Callable[[str], Path]:
    """For a file to write, so that a slip cannot overwrite the data."""

    def path(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise ArgumentTypeError(f"“{text}” does not end in {suffixes[0]}. Give the name of the file to write.")
        return Path(text)

    return path


def _sigma(text: str) -> float | None:
    return None if text.lower() == "none" else _number(text)


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.rpartition("=")
    if not (name and value):
        raise ArgumentTypeError(f"“{text}” needs a name, then =, then a value.")
    return name, value


def _blank_code(text: str) -> tuple[str, float]:
    column, code = _pair(text)
    return column, _number(code)


def _class_share(text: str) -> tuple[str, float]:
    label, share = _pair(text)
    return label, _number(share[:-1]) / 100 if share.endswith("%") else _number(share)
