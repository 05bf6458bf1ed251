"""Paper 1's tables and conclusions, recomputed."""

import numpy as np
import pytest

from benchmarks import paper1
from costfs_core.classroom import paper_tables as tables
from costfs_core.classroom.paper_claims import Claim, _evidence, verdict
from costfs_core.classroom.paper_runs import run_problems
from costfs_core.classroom.paper_sections import SECTIONS

PRINTED = ["C2u", "C2i", "C3u", "C3i"]


def cells_over(seeds):
    return tables.compared(run_problems(PRINTED, seeds))


def test_table_1_gives_the_published_cost_weighted_shares():
    table = tables.problems_table()
    assert len(table) == 12
    for ours, published in zip(table["p′, ours"], table["p′, published"], strict=True):
        np.testing.assert_allclose(np.array(ours.split(), float), np.array(published.split(), float), atol=0.01)


def test_over_20_seeds_at_least_153_published_cells_agree_as_a_rule():
    """One block of 20 seeds gives anything from 147 to 160, so no block is chosen: the median of 30 has to pass."""
    blocks = tables.agreeing_by_block(run_problems(PRINTED, 600))
    assert len(blocks) == 30
    assert np.median(blocks) >= 153


def test_over_20_seeds_every_miss_is_one_of_the_papers_two_outlying_columns():
    cells = cells_over(20)
    missed = cells.query("not agrees")
    assert len(cells) == 161
    assert set(zip(missed.problem, missed.attribute, strict=True)) <= {("C3i", "A-c1-90"), ("C3u", "R_max")}


@pytest.mark.parametrize(
    ("shares", "expected"),
    [([0.8, 1], "Holds"), ([0, 1], "In part"), ([0.2, 0], "Fails"), ([0.1, 0.75], "Depends on the draw")],
)
def test_verdicts(shares, expected):
    assert verdict(shares) == expected


def test_the_evidence_names_what_falls_short():
    claim = Claim("", ["C2i"], ["dkm", "mdl", "relieff"], test=None)
    counts = {("C2i", "dkm"): 5, ("C2i", "mdl"): 18, ("C2i", "relieff"): 20}
    assert _evidence(claim, counts, 20) == "C2i: DKM 5; otherwise 18–20 of 20"


def test_the_command_prints_every_section(capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["paper1", "--seeds", "3"])
    paper1.main()
    printed = " ".join(capsys.readouterr().out.split())
    assert printed.count("### ") == len(SECTIONS)
    assert "| Gain ratio | 0.171 (" in printed
    assert "| XOR: impurity measures miss 90% attributes | Holds |" in printed
    assert "| ReliefF | 100% / " in printed
    assert "nan" not in printed
