import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from clinic import clinic_table, miss_costs

import costfs_core as cf
from costfs_core._run.cli import main
from costfs_core.examples.tables import EXAMPLES
from costfs_core.saving.settings_fit import fit_settings
from costfs_core.settings import CheckPlan, Columns, Outcome, Parameters, Reading, Scenario, Settings, SweepPlan

# Users keep their files, so this one must open for good. Never regenerate it.
VERSION_1 = Path(__file__).with_name("settings_version_1.json")
IN_VERSION_1 = Settings(
    reading=Reading(encoding="utf-8", delimiter=";", decimal=",", header_row=1),
    columns=Columns(
        nominal=("ward",),
        numeric=("血糖",),
        exclude=("coin",),
        include=("ward",),
        blank_codes=(("血糖", 999.0),),
        was_measured=("血糖",),
        patient=False,
    ),
    outcome=Outcome(
        column="diagnosis", merges=(("very ill", "ill"),), dropped=("unsure",), order=("well", "ill"), case="ill"
    ),
    costs=miss_costs(12.5, prevalence=(("ill", 0.05),)),
    scenarios=(Scenario("Screening", miss_costs(30.0)),),
    sweep=SweepPlan(measures=("cost_saved",), true="ill", decided="well", low=2.0, high=50.0),
    check=CheckPlan(measure="cost_saved", model="logistic"),
    measures=("cost_saved", "relieff_balanced"),
    parameters=Parameters(neighbors=10, sigma=None, shuffles=39, seed=7),
)


def ward_table():
    random = np.random.default_rng(1)
    table = clinic_table().assign(ward=random.integers(1, 5, 1000), 血糖=random.normal(6, 1, 1000).round(1))
    table.loc[::9, "血糖"] = 999
    table.loc[:9, "diagnosis"], table.loc[995:, "diagnosis"] = "very ill", "unsure"
    return table


@pytest.fixture
def data_file(tmp_path):
    ward_table().to_csv(tmp_path / "wards.csv", sep=";", decimal=",", index=False)
    return tmp_path / "wards.csv"


def edited(change):
    content = json.loads(VERSION_1.read_bytes())
    change(content)
    return json.dumps(content).encode()


def test_version_1_still_opens():
    assert cf.read_settings(VERSION_1).settings == IN_VERSION_1
    assert cf.read_settings(b"\xef\xbb\xbf" + VERSION_1.read_bytes()).settings == IN_VERSION_1


def test_version_1_without_measures_means_those_of_its_day():
    def read(version, **settings):
        file = {"format": "costfs-settings", "version": version, "settings": settings}
        return cf.read_settings(json.dumps(file).encode()).settings

    old = read(1, sweep={}, stability={}, check={})
    assert old.measures == ("mdl_sampled", "relieff_balanced")
    assert old.sweep.measures == read(1).sweep_plan.measures == ("mdl_sampled", "cost_saved")  # as the scenarios do
    assert old.stability.measure == old.check.measure == "mdl_sampled"
    assert cf.read_settings(cf.settings_json(old)).settings == old
    assert read(2).sweep_plan.measures == ("mdl_paired", "cost_saved")


@pytest.mark.parametrize("settings", [Settings(), IN_VERSION_1, *(each.settings for each in EXAMPLES.values())])
def test_settings_come_back_as_they_were(settings):
    assert cf.read_settings(cf.settings_json(settings)).settings == settings


def test_numbers_come_back_to_the_last_digit():
    for miss in np.random.default_rng(0).lognormal(0, 20, 50):
        settings = Settings(costs=miss_costs(miss), parameters=Parameters(seed=np.int64(3)))
        assert cf.read_settings(cf.settings_json(settings)).settings == settings


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda file: file.update(version=3, settings="of another shape"), "version 3, from a newer CostFS"),
        (lambda file: file.pop("version"), "no valid version"),
        (lambda file: file.pop("format"), "not a CostFS settings file"),
        (lambda file: file.pop("settings"), "missing required field"),
        (lambda file: file["settings"]["parameters"].update(seeed=1), "no setting “seeed”"),
        (lambda file: file["settings"]["scenarios"][0]["costs"].update(cels=[]), "no setting “cels”"),
        (lambda file: file["settings"]["parameters"].update(shuffles=3), "shuffles is 3"),
        (lambda file: file["settings"]["costs"].update(cells=[[0, "x"]]), r"settings\.costs\.cells"),
        (lambda file: file["settings"].update(measures=["magic"]), "no measure “magic”"),
        (lambda file: file["settings"]["scenarios"].extend(file["settings"]["scenarios"]), "already a scenario"),
        (lambda file: file["settings"].update(stability={"top": 0}), "at least 1 top place"),
        (b"", "damaged"),
        (b"age,outcome\n61,died\n", "damaged"),
        (b"PK\x03\x04\xff", "damaged"),
        (b"[]", "not a CostFS settings file"),
    ],
)
def test_a_damaged_or_newer_file_gets_a_message(content, cause):
    with pytest.raises(cf.InputError, match=cause):
        cf.read_settings(content if isinstance(content, bytes) else edited(content))


def test_a_file_with_any_byte_lost_opens_or_gets_a_message():
    whole, table, outcomes = VERSION_1.read_bytes(), ward_table(), set()
    for lost in np.random.default_rng(0).choice(np.flatnonzero(np.frombuffer(whole, np.uint8) > 32), 300):
        try:
            outcomes.add(bool(fit_settings(cf.read_settings(whole[:lost] + whole[lost + 1 :]).settings, table).misfits))
        except cf.InputError:
            outcomes.add("refused")
    assert outcomes == {True, False, "refused"}


def test_every_misfit_is_named_and_the_rest_can_be_used():
    assert fit_settings(IN_VERSION_1, ward_table()) == (IN_VERSION_1, [])
    other = ward_table().drop(columns=["coin", "血糖"]).replace({"diagnosis": {"well": "healthy"}})
    settings = replace(IN_VERSION_1, outcome=replace(IN_VERSION_1.outcome, order=()))
    fit = fit_settings(settings, other)
    said = " ".join(fit.misfits)
    for named in ("“coin” to leave out", "“血糖” with a code", "The costs", "scenario “Screening”", "sweep names"):
        assert named in said
    assert (fit.settings.columns.nominal, fit.settings.parameters) == (("ward",), settings.parameters)
    assert fit_settings(fit.settings, other) == (fit.settings, [])


def test_a_version_1_choice_holds_for_both_halves_of_a_split_column(tmp_path, capsys):
    random, who = np.random.default_rng(0), np.arange(200) // 2
    pairs = [f"{high}/{low}" for high, low in random.integers((100, 60), (170, 95), (200, 2))]
    added = {"BP": pairs, "AST/ALT": pairs[::-1], "Centre/Patient": [f"{1 + each % 3}/{101 + each}" for each in who]}
    clinic_table()[::5].assign(**added).to_csv(data := tmp_path / "data.csv", index=False)
    columns = {"exclude": ["BP"], "include": ["AST/ALT"], "patient": "Centre/Patient"}
    settings = {"columns": columns, "outcome": {"column": "diagnosis"}, "measures": ["gini"]}
    (saved := tmp_path / "old.json").write_text(
        json.dumps({"format": "costfs-settings", "version": 1, "settings": settings})
    )

    assert main(["rank", str(data), "--settings", str(saved)]) == 0
    ranked = set(pd.read_csv(io.StringIO(capsys.readouterr().out)).feature)
    assert {name for name in ranked if name.startswith(tuple(added))} == {"AST/ALT systolic", "AST/ALT diastolic"}
    assert set(cf.analyse(cf.read_source(data), cf.read_settings(saved).settings).ranking.feature) == ranked


def test_a_version_1_outcome_of_many_numbers_stays_classes():
    table = clinic_table().assign(fraction=20 + 5 * (np.arange(1000) % 13))
    file = {"format": "costfs-settings", "version": 1, "settings": {"outcome": {"column": "fraction"}}}
    settings = cf.read_settings(json.dumps(file).encode()).settings
    assert len(cf.Study.from_settings(table, settings).dataset.classes) == 13
    assert cf.read_settings(cf.settings_json(settings)).settings == settings


def test_a_version_1_class_called_unknown_keeps_its_costs():
    labels = ["no", "unknown", "yes"]
    costs = {"labels": labels, "cells": (1 - np.eye(3)).tolist()}
    file = {"format": "costfs-settings", "version": 1, "settings": {"outcome": {"column": "ill"}, "costs": costs}}
    settings = cf.read_settings(json.dumps(file).encode()).settings
    study = cf.Study.from_settings(clinic_table().assign(ill=np.resize(labels, 1000)), settings)
    assert study.cost_model(settings.costs).matrix.shape == (3, 3)


def test_the_command_line_gives_the_same_numbers(data_file, tmp_path, capsys):
    source = cf.read_source(data_file, IN_VERSION_1.reading)
    saved, report = tmp_path / "settings.json", tmp_path / "report.html"
    saved.write_bytes(cf.settings_json(IN_VERSION_1, source))
    assert main(["rank", str(data_file), "--settings", str(saved), "--report", str(report)]) == 0
    out, err = capsys.readouterr()
    expected = cf.Study.from_settings(source.table, IN_VERSION_1).rank(IN_VERSION_1.measures, IN_VERSION_1.costs)
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(out), dtype=expected.dtypes.to_dict()), expected, check_exact=True
    )
    assert "may differ" not in err
    html = report.read_text(encoding="utf-8")
    assert all(f"<h2>{title}</h2>" in html for title in ("Cost sweep", "Scenarios", "Check on unseen patients"))


def test_options_override_the_file_and_other_data_get_a_caution(data_file, capsys):
    assert main(["rank", str(data_file), "--settings", str(VERSION_1), "--measure", "gini"]) == 0
    out, err = capsys.readouterr()
    assert set(pd.read_csv(io.StringIO(out)).measure) == {"gini"}
    assert "The numbers may differ" in err


def test_the_command_line_refuses_what_does_not_fit(data_file, tmp_path, capsys):
    ward_table().drop(columns=["coin", "diagnosis"]).to_csv(data_file, sep=";", decimal=",", index=False)
    report = tmp_path / "report.html"
    assert main(["rank", str(data_file), "--settings", str(VERSION_1), "--report", str(report)]) == 2
    out, err = capsys.readouterr()
    assert (out, report.exists()) == ("", False)
    assert "no column “diagnosis”" in err and "no column “coin”" in err


def test_the_report_cannot_overwrite_the_data(data_file):
    with pytest.raises(SystemExit, match="2"):
        main(["rank", str(data_file), "--target", "diagnosis", "--report", str(data_file)])
