"""Users keep their files, so the frozen one must open for good. Never regenerate it."""

import json
from pathlib import Path

import costfs_core as cf
from costfs_core.costs.presets import miss_costs
from costfs_core.examples import EXAMPLES
from costfs_core.settings import Columns, Outcome, PanelPlan, Parameters, Scenario, Settings, StabilityPlan, SweepPlan

VERSION_2 = Path(__file__).with_name("settings_version_2.json")
IN_VERSION_2 = Settings(
    columns=Columns(known=("Age", "Sex"), keep_codes=("Platelets",), keep_copies=True, exclude=("Trial drug",)),
    outcome=Outcome(column="Status", time="Days followed", horizon=1461.0, case="died"),
    costs=miss_costs("alive", "died", 4.0),
    scenarios=(Scenario("Transplant list", miss_costs("alive", "died", 10.0)),),
    sweep=SweepPlan(measures=("added",), reported=False),
    parameters=Parameters(shuffles=39),
    prices=((("Bilirubin", "Albumin"), 0.01), (("Histological stage",), 0.5)),
    panel=PanelPlan(columns=("Bilirubin", "Albumin")),
    stability=StabilityPlan(measure="mdl_paired", top=3),
)


def test_version_2_still_opens_and_means_the_same():
    assert json.loads(VERSION_2.read_bytes())["version"] == 2
    settings = cf.read_settings(VERSION_2).settings
    assert settings == IN_VERSION_2
    results = cf.analyse(cf.read_source(EXAMPLES["cirrhosis"].path), settings)
    assert results.study.dataset.response.follow_up.horizon == 1461
    assert (results.ranking.measure[0], results.ranking.feature[0]) == ("added", "Bilirubin")
    assert results.sweep is None and set(results.scenarios.measure) == {"added"}
    assert set(results.panel.suggested) == {"Age", "Sex", "Bilirubin", "Albumin"}
