"""The shape of the code: imports run one way, and the quick paths load nothing slow."""

import ast
import os
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for folder in ("costfs_core", "pages")
    for path in (ROOT / folder).rglob("*.py")
}
SLOW = {"altair", "numba", "numpy", "pandas", "sklearn", "streamlit"}
NOT_FOR_RANKING = {"altair", "clevercsv", "pyreadstat", "scipy.stats", "sklearn", "streamlit", "vl_convert"}


def imported_by(module):
    """Also what is imported inside a function, which hides a cycle and does not mend it."""
    for node in ast.walk(ast.parse(MODULES[module].read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


IMPORTS = {module: set(imported_by(module)) for module in MODULES}


def test_no_imports_form_a_cycle():
    order = list(TopologicalSorter(IMPORTS).static_order())  # raises, naming the cycle
    assert order.index("costfs_core.dataset") < order.index("costfs_core.study") < order.index("pages.ranking")


def test_the_engine_knows_nothing_of_the_app():
    reaching_up = {
        module
        for module, names in IMPORTS.items()
        if module.startswith("costfs_core") and {name.partition(".")[0] for name in names} & {"pages", "streamlit"}
    }
    assert reaching_up == {"costfs_core.launcher"}


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import costfs_core", SLOW),
        ("import costfs_core as cf; cf.Study, cf.make_problem, cf.MEASURES", NOT_FOR_RANKING),
    ],
)
def test_quick_paths_load_nothing_slow(code, unwanted):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "costfs_core" in loaded
    assert not loaded & unwanted


IN_BOUNDS = """
import numpy as np, pandas as pd, costfs_core as cf
from tests.awkward import awkward_table

features, y, _ = awkward_table(0, rows=400)
spread_out = pd.DataFrame(np.random.default_rng(0).normal(size=(65, 33))).assign(y=np.arange(65) % 3)
for table in (features.assign(y=y), spread_out):
    cf.Study(table, "y", shuffles=19).rank(["relief", "relieff", "mdl_sampled", "cost_saved"])
"""


def test_kernels_stay_within_their_arrays(tmp_path):
    """A stray index can go unnoticed on one processor and crash another."""
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", IN_BOUNDS], cwd=ROOT, env=checked, check=True)
