"""Get the default measure's kernels ready."""

from dataclasses import replace

from costfs_core.examples.tables import EXAMPLES
from costfs_core.reading import read_table
from costfs_core.settings import FEWEST_SHUFFLES, Parameters
from costfs_core.study import Study


def warm_up() -> None:
    """Rank the first example, which compiles the kernels or loads them."""
    example = next(iter(EXAMPLES.values()))
    settings = replace(example.settings, parameters=Parameters(shuffles=FEWEST_SHUFFLES))
    Study.from_settings(read_table(example.path), settings).rank(costs=settings.costs)
