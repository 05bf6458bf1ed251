"""What waits for a tab that has gone is bounded, and a classroom lets no table of a user's own wait."""

import pytest

from costfs_core.reading import read_source
from costfs_core.settings import Settings
from pages.runtime import state, tabs


@pytest.fixture
def held(monkeypatch):
    data = b"lab,class\n1,a\n2,b\n"
    workspaces = {name: state.Workspace(read_source(data), data, Settings(), Settings(), None) for name in "abcd"}
    found = {name: tabs._Tab(name, {"analysis": each, "classroom": {"seed": 1}}) for name, each in workspaces.items()}
    monkeypatch.setattr(tabs, "_tabs", found)
    return found


@pytest.mark.parametrize(("bound", "value"), [("MOST_WAITING", 2), ("MOST_WAITING_BYTES", 110)])
def test_the_longest_absent_go_first_and_an_open_tab_never(held, monkeypatch, bound, value):
    monkeypatch.setattr(tabs, bound, value)
    for alive in ("abd", "ad", "a"):
        assert tabs.release(set(alive), is_shared=False)
    assert list(held) == ["a", "b", "d"]
    assert len(held["b"].work["analysis"].source.table) == 2


def test_a_classroom_keeps_only_the_students_problem(held):
    tabs.release({"a"}, is_shared=True)
    assert held["b"].work == {"classroom": {"seed": 1}}
    assert "analysis" in held["a"].work


def test_a_second_cohort_is_private_even_beside_an_example(held):
    beside = held["b"].work["analysis"]
    beside.is_made_up, beside.view[state.SECOND_COHORT] = True, beside.source
    tabs.release({"a"}, is_shared=True)
    assert "analysis" not in held["b"].work
