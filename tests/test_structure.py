"""The shape of the code: the quick paths load nothing slow, and kernels keep to their own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from costfs_core._base import kernel
from costfs_core.data import kernels as gather_module
from costfs_core.measures.relief.kernels import search
from costfs_core.measures.splits.kernels import screening

ROOT = Path(__file__).parent.parent
SLOW = {"altair", "numba", "numpy", "pandas", "sklearn", "streamlit"}
NOT_FOR_RANKING = {"altair", "clevercsv", "pyreadstat", "scipy.stats", "sklearn", "streamlit", "vl_convert"}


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


def test_an_edit_recompiles_only_the_kernels_that_it_reaches(monkeypatch):
    modules = [module.__name__ for module in (screening, search, gather_module)]
    before = list(map(kernel._checksum, modules))
    read = Path.read_text
    monkeypatch.setattr(Path, "read_text", lambda path, **how: read(path, **how) + "#" * (path.name == "impurity.py"))
    kernel._checksum.cache_clear()
    changed = [kernel._checksum(module) != old for module, old in zip(modules, before, strict=True)]
    kernel._checksum.cache_clear()
    assert changed == [True, False, False]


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
