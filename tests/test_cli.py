import io
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import costfs_core as cf
from costfs_core._run.cli import main

QUICK = ["--measure", "mdl_sampled", "--shuffles", "19"]
COSTS = pd.DataFrame([[0, 9], [1, 0]], index=["ill", "well"], columns=["ill", "well"])


@pytest.fixture
def table(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    ill = np.arange(120) < 30
    table = pd.DataFrame(
        {
            "lab": (random.normal(size=120) + 1.5 * ill).round(2),
            "=血糖": random.normal(size=120).round(2),
            "code": random.integers(1, 5, 120),
            "state": np.where(ill, "ill", "well"),
        }
    )
    monkeypatch.chdir(tmp_path)
    table.to_csv("table.csv", index=False)
    COSTS.to_csv("costs.csv")
    (-COSTS).to_csv("gains.csv")
    COSTS.rename(index={"ill": "sick"}, columns={"ill": "sick"}).to_csv("other.csv")
    return table


def rank(capsys, *options, file="table.csv"):
    assert main(["rank", file, *QUICK, *options]) == 0
    out, err = capsys.readouterr()
    return pd.read_csv(io.StringIO(out)), err


@pytest.mark.parametrize(
    ("options", "study", "asked"),
    [
        ([], {}, {}),
        (["--costs", "costs.csv"], {}, {"costs": COSTS}),
        (["--costs", "gains.csv", "--benefits"], {}, {"costs": COSTS}),
        (["--prevalence", "ill=2%"], {}, {"costs": cf.Costs.of(prevalence={"ill": 0.02})}),
        (["--baseline", "paper"], {}, {"baseline": "paper"}),
        (
            ["--nominal", "code", "--exclude", "lab", "--seed", "3"],
            {"nominal": "code", "exclude": "lab", "seed": 3},
            {},
        ),
        (
            ["--measure", "relieff", "--neighbors", "5", "--sigma", "none"],
            {"neighbors": 5, "sigma": None},
            {"measures": ["mdl_sampled", "relieff"]},
        ),
    ],
)
def test_rank_prints_what_python_returns(table, capsys, options, study, asked):
    printed, _ = rank(capsys, "--target", "state", *options)
    expected = cf.Study(table, "state", shuffles=19, **study).rank(**{"measures": ["mdl_sampled"]} | asked)
    expected["feature"] = expected.feature.replace({"=血糖": "'=血糖"})
    pd.testing.assert_frame_equal(printed, expected, check_dtype=False)


def test_reading_options_reach_the_reader(table, capsys):
    table.to_csv("european.txt", index=False, sep="\t", decimal=",", encoding="utf-16")
    options = ["--encoding", "utf-16", "--delimiter", "tab", "--decimal", ",", "--header-row", "1"]
    given, _ = rank(capsys, "--target", "state", *options, file="european.txt")
    pd.testing.assert_frame_equal(given, rank(capsys, "--target", "state")[0])


def test_notices_go_to_standard_error(table, capsys):
    table.assign(state=table.state.mask(table.index >= 117)).to_csv("table.csv", index=False)
    printed, told = rank(capsys, "--target", "state", "--costs", "costs.csv", "--measure", "gini")
    assert len(printed) == 6
    assert "3 rows where the outcome" in told
    assert "costs do not change gini" in told


def test_a_column_that_gives_the_outcome_away_is_left_out(table, capsys):
    table.assign(treated=table.state == "ill").to_csv("table.csv", index=False)
    assert "“treated” is left out" in rank(capsys, "--target", "state")[1]


def test_a_continuous_outcome_can_be_split(table, capsys):
    printed, _ = rank(capsys, "--target", "lab", "--split-at", "0,5")
    assert printed.feature[0] == "state"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv", "--target", "state"], "absent.csv"),
        (["table.csv", "--target", "stat"], "Did you mean “state”"),
        (["table.csv", "--target", "lab", "--measure", "gini"], "--split-at"),
        (["table.csv", "--target", "state", "--costs", "other.csv"], "“sick”"),
        (["table.csv", "--target", "state", "--costs", "gains.csv"], "cheaper than the right decision"),
        (["table.csv", "--target", "state", "--measure", "magic"], "no measure “magic”"),
        (["table.csv", "--target", "state", "--case", "dead"], "no class “dead”"),
        (["table.csv", "--target", "state", "--shuffles", "5"], "at least 19"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(table, capsys, arguments, cause):
    assert main(["rank", *arguments]) == 2
    out, err = capsys.readouterr()
    assert not out
    assert cause in err


@pytest.mark.parametrize("arguments", [["--port", "70000"], ["rank", "t.csv", "--target", "y", "--prevalence", "0.1"]])
def test_a_malformed_option_exits_2(arguments):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)


def test_the_manual_names_every_option(capsys):
    for command in ([], ["rank"], ["panel"], ["apply"]):
        with pytest.raises(SystemExit):
            main([*command, "--help"])
    manual = (Path(__file__).parent.parent / "docs" / "command-line.md").read_text(encoding="utf-8")
    options = set(re.findall(r"^  (--[a-z-]+)", capsys.readouterr().out, re.MULTILINE))
    assert options == set(re.findall(r"`(--[a-z-]+)", manual))


def test_measures_lists_the_registry(capsys):
    assert main(["measures"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(cf.MEASURES)


def test_a_pipe_is_read_and_utf_8_written_whatever_the_console(table):
    command = [sys.executable, "-m", "costfs_core", "rank", "-", "--target", "state", *QUICK]
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(
        command, input=table.to_csv(index=False).encode(), env=legacy, capture_output=True, check=True
    )
    assert "血糖" in done.stdout.decode()


def test_help_loads_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "costfs_core", "rank", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "costfs_core._run.cli" in loaded
    assert not loaded & {"streamlit", "altair", "pandas", "numpy", "numba"}
