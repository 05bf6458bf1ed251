"""Run a peer in another Python, since lifelines, MDFS and FasterRisk each need an older pandas or numpy."""

import inspect
import json
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from textwrap import dedent
from typing import Any

_PROGRAM = """from __future__ import annotations
import json, sys
{source}
answer, sys.stdout = sys.stdout, sys.stderr
json.dump([{name}(*each) for each in json.load(sys.stdin)], answer, default=lambda array: array.tolist())
"""


def add_peer_option(parser: ArgumentParser) -> None:
    parser.add_argument("--peer-python", metavar="PATH", default=sys.executable, help="a Python that has the peer")


def in_peer_python(
    python: str, function: Callable[..., Any], calls: list[tuple[Any, ...]], folder: Path | None = None
) -> list[Any]:
    """`function(*arguments)` for each of the `calls`. It does its own imports and timing; arrays travel as lists.

    Packages in `folder` come before the installed ones.
    """
    program = _PROGRAM.format(source=dedent(inspect.getsource(function)), name=function.__name__)
    given = json.dumps(calls, default=lambda array: array.tolist())
    return json.loads(subprocess.check_output([python, "-c", program], input=given, text=True, cwd=folder))
