"""The `costfs` command. Slow libraries are imported where they are used, so that `--help` answers at once."""

import io
import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence

from costfs_core._base.messages import InputError, Notice
from costfs_core._run.launcher import launch
from costfs_core._run.opening import open_study, tell, tell_about
from costfs_core._run.panel_commands import add_apply_options, add_panel_options, run_apply, run_panel
from costfs_core._run.rank_options import add_rank_options

BAD_INPUT = 2
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    given = _parser().parse_args(arguments)
    try:
        given.run(given)
        sys.stdout.flush()
    except InputError as error:
        print(f"costfs: {error}", file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:  # `| head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="costfs",
        description="Rank a table's columns by what they are worth at your costs, beside what chance would score. "
        "With no command, open the app.",
    )
    parser.add_argument("--port", type=_port, metavar="N", help="the app's port (default: the first free from 8501)")
    parser.add_argument("--no-browser", action="store_true", help="start the app without opening a browser")
    parser.add_argument(
        "--classroom",
        nargs="?",
        const="",
        metavar="ADDRESS",
        help="let other computers connect, with lower upload limits: on one address of this computer, or on all",
    )
    parser.set_defaults(run=_open_app)
    commands = parser.add_subparsers(title="commands", metavar="[COMMAND]")
    rank = commands.add_parser(
        "rank",
        help="rank the columns of a file",
        usage="costfs rank FILE --target COL [--costs FILE] [--measure NAME]... [options]\n"
        "       costfs rank FILE --settings FILE [--report OUT.html] [options]",
        description="Write the ranking as CSV to standard output, and notices to standard error. Bad input exits 2.",
    )
    add_rank_options(rank)
    rank.set_defaults(run=_rank)
    panel = commands.add_parser(
        "panel",
        help="choose which tests to order, and the rule",
        usage="costfs panel FILE --target COL [--costs FILE] [--prices FILE] [--save OUT.json] [options]",
        description="Write the answer and its held-out figures to standard output, and notices to standard error.",
    )
    add_panel_options(panel)
    add_rank_options(panel)
    panel.set_defaults(run=run_panel)
    apply = commands.add_parser(
        "apply",
        help="use a saved panel on other patients",
        description="Write each patient's decision, risk and price as CSV to standard output.",
    )
    add_apply_options(apply)
    apply.set_defaults(run=run_apply)
    commands.add_parser("measures", help="list the measures").set_defaults(run=_list_measures)
    return parser


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65_535):
        raise ArgumentTypeError(f"“{text}” is not a port. Give a number from 1 to 65535.")
    return int(text)


def _open_app(given: Namespace) -> None:
    options = {"server.port": given.port, "server.headless": given.no_browser or None}
    if given.classroom is not None:
        from costfs_core._run.serving import become_classroom

        options |= become_classroom(given.classroom)
        tell([Notice("Anyone who can reach this address can use CostFS, without a password or encryption.", True)])
    launch(options)


def _rank(given: Namespace) -> None:
    from costfs_core.measures.registry import measures_named
    from costfs_core.saving.export import csv_text

    source, settings, study = open_study(given)
    ranking = study.rank(settings.measures, settings.costs, settings.baseline)
    tell_about(source, study)
    classes, measures = len(study.dataset.classes), measures_named(ranking.measure.unique())
    if study.dataset.known and (plain := [each.name for each in measures if not each.family.adjusts]):
        tell([Notice(f"Not adjusted for the known columns: {', '.join(plain)}.", caution=True)])
    tell(Notice(f"{each.name}: {each.caution(classes)}", caution=True) for each in measures if each.caution(classes))
    if settings.costs.labels and (deaf := [each.name for each in measures if not each.responds_to_costs(classes)]):
        tell([Notice(f"With {classes} classes, costs do not change {', '.join(deaf)}.")])
    if "report" in given:
        from costfs_core.analyses import analyse
        from costfs_core.report.document import write_report

        write_report(analyse(source, settings, study=study), given.report)
    sys.stdout.write(csv_text(ranking))


def _list_measures(given: Namespace) -> None:
    from costfs_core.measures.registry import MEASURES

    width = max(map(len, MEASURES))
    for each in MEASURES.values():
        print(f"{each.name:{width}}  {each.full_label}")
