"""Get the default measures' kernels ready. As a program, it compiles those of the measures that it is given."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event

from numba.core import event

from costfs_core._base.parallel import THREADS
from costfs_core.examples.tables import EXAMPLES
from costfs_core.reading import read_table
from costfs_core.settings import FEWEST_SHUFFLES, Parameters
from costfs_core.study import Study

compiling_elsewhere = Event()  # set for as long as the other process is awaited


class _SecondCompiler(event.Listener):
    """numba compiles on one core. So if it has to compile at all, another process fills its cache for `measures`."""

    def __init__(self, measures: Sequence[str]) -> None:
        self.measures = measures
        self.process: subprocess.Popen[bytes] | None = None

    def on_start(self, _: event.Event) -> None:
        if self.measures and THREADS > 1 and not self.process:
            command, quiet = [sys.executable, "-m", "costfs_core._run.warming", *self.measures], subprocess.DEVNULL
            self.process = subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=quiet, stderr=quiet)

    def on_end(self, _: event.Event) -> None:
        pass


def warmed(measures: Sequence[str]) -> Iterator[str]:
    """Yield each measure once it has ranked the first example, which compiles its kernels or loads them."""
    with event.install_listener("numba:compile", second := _SecondCompiler(measures[1:])):
        example = next(iter(EXAMPLES.values()))
        settings = replace(example.settings, parameters=Parameters(shuffles=FEWEST_SHUFFLES))
        study = Study.from_settings(read_table(example.path), settings)
        study.rank(measures[:1], settings.costs)
    yield measures[0]
    if second.process:
        compiling_elsewhere.set()
        second.process.wait()  # whatever it fails to leave in the cache is compiled here
        compiling_elsewhere.clear()
    for measure in measures[1:]:
        study.rank([measure], settings.costs)
        yield measure


if __name__ == "__main__":
    list(warmed(sys.argv[1:]))
