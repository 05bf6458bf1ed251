import io
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import openpyxl
import pandas as pd
import pytest
from names import CASE, HEALTHY, NAMES, OUTCOME, SCENARIO, names_table

import costfs_core as cf
from costfs_core.analyses import Results
from costfs_core.examples import EXAMPLES
from costfs_core.report.methods import methods_text
from costfs_core.report.sections import sections
from costfs_core.saving.export import csv_bytes, xlsx_bytes
from costfs_core.settings import (
    CheckPlan,
    Columns,
    Costs,
    Outcome,
    Parameters,
    Scenario,
    Settings,
    StabilityPlan,
    SweepPlan,
)

COSTS = Costs(labels=(HEALTHY, CASE), cells=((0, 1), (8, 0)))
EVERYTHING = Settings(
    outcome=Outcome(column=OUTCOME),
    columns=Columns(exclude=("site",)),
    costs=replace(COSTS, prevalence=((CASE, 0.1),)),
    scenarios=(Scenario(SCENARIO, COSTS),),
    sweep=SweepPlan(),
    stability=StabilityPlan(),
    check=CheckPlan(compared=("gini",)),
    parameters=Parameters(shuffles=39, seed=5),
)


class Document(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def results():
    table = names_table().assign(
        site="north", name=[f"Secret Person{row}" for row in range(300)], noise=np.arange(300) % 2
    )
    table["血糖"] = table["血糖"].astype(object).mask(table.index == 3, "Secret: “refused” (x).")
    source = cf.read_source(table.to_csv(index=False).encode(), name="<i>ward.csv")
    return cf.analyse(source, EVERYTHING)


@pytest.fixture(scope="module")
def html(results):
    return cf.report_html(results)


def test_the_report_says_what_was_done(results, html):
    text = " ".join(Document(html).texts)
    assert re.findall("<h2>(.*)</h2>", html) == [
        *("Cautions", "Findings", "Data", "Costs", "Ranking", "Rank stability", "Cost sweep", "Scenarios"),
        *("Check on unseen patients", "Measures compared", "Limits", "Methods"),
    ]
    for said in (
        "75 of 300 rows",
        "Left out by choice: “site”",
        "Left out as names: “name”",
        "1 cell not a number",
        "In your practice",
        "8 false alarms",
        "associations, not causes",
        "5% risk",
        "seed 5",
        "39 random permutations",
        results.source.digest,
    ):
        assert said in text


def test_the_report_holds_no_cell_of_a_patient(html):
    assert "Secret" not in html


def test_the_report_needs_nothing_and_runs_nothing(html):
    document = Document(html)
    assert not {"script", "img", "image", "link", "a", "b", "i", "iframe"} & set(document.tags)
    assert not [name for name, _ in document.attributes if name.startswith("on") or name.endswith(("href", "src"))]
    ids = [value for name, value in document.attributes if name == "id"]
    assert len(ids) == len(set(ids)) and set(re.findall(r"url\(#?([^)]*)\)", html)) <= set(ids)


def test_names_stay_text_in_the_report_and_each_ranking_figure(html):
    texts = Document(html).texts
    assert all(any(name in text for text in texts) for name in (OUTCOME, CASE, HEALTHY, SCENARIO, "<i>ward.csv"))
    for figure in re.findall('<figure aria-label="Ran.*?</figure>', html, re.S):
        assert set(NAMES) <= set(Document(figure).texts)
    assert html.count('<figure aria-label="Ran') == 2


def test_names_stay_text_and_scores_stay_numbers_in_every_table(results):
    tables = results.tables()
    book = openpyxl.load_workbook(io.BytesIO(xlsx_bytes(tables)))
    assert book.sheetnames == [
        "cautions",
        "ranking",
        "costs",
        "prevalence",
        "sweep",
        "scenarios",
        "scenario costs",
        "stability",
        "check",
        "validation",
    ]
    assert "f" not in {cell.data_type for sheet in book for row in sheet.iter_rows() for cell in row}
    assert set(NAMES) <= {cell.value for cell in book["ranking"]["B"]}
    assert results.ranking.score.min() < 0
    assert [cell.value for cell in book["ranking"]["D"][1:]] == pytest.approx(results.ranking.score.tolist())
    assert pd.read_csv(io.BytesIO(csv_bytes(results.ranking))).score.equals(results.ranking.score)


def test_only_what_was_run_is_reported(results):
    plain = cf.analyse(results.source, Settings(outcome=EVERYTHING.outcome, measures=("gini",), baseline="paper"))
    assert list(sections(plain)) == ["Cautions", "Findings", "Data", "Costs", "Ranking", "Limits", "Methods"]
    text = " ".join(Document(cf.report_html(plain)).texts)
    assert "No check on unseen patients was run" in text and "family-wise" not in text


def test_a_likely_leak_is_among_the_cautions():
    table = names_table().assign(treated=lambda table: (table[OUTCOME] == CASE) + table.index / 999)
    source = cf.read_source(table.to_csv(index=False).encode())
    leaky = cf.analyse(source, Settings(outcome=EVERYTHING.outcome, measures=("gini",)))
    assert "Was this known when you had to decide?" in sections(leaky)["Cautions"][0].items[0]


@pytest.mark.parametrize("measure", cf.MEASURES)
def test_methods_name_each_measure_and_number_their_references(results, measure):
    only = replace(results, ranking=results.ranking.assign(measure=measure), sweep=None, scenarios=None)
    paragraph, references = methods_text(only)
    assert cf.MEASURES[measure].paper_label in paragraph
    assert list(dict.fromkeys(map(int, re.findall(r"\[(\d)\]", paragraph)))) == list(range(1, len(references) + 1))


@pytest.mark.parametrize(
    ("costs", "said"),
    [
        (Costs(), "taken to cost the same"),
        (COSTS, ", and 1 for deciding"),
        (replace(COSTS, cells=((1, 0), (0, 8)), benefits=True), "matrix of benefits"),
    ],
)
def test_methods_say_only_what_is_true_of_the_costs_and_neighbours(results, costs, said):
    plain = Results(
        source=results.source,
        settings=replace(EVERYTHING, costs=costs),
        study=results.study,
        ranking=results.ranking.assign(measure="relief"),
    )
    paragraph, _ = methods_text(plain)
    assert said in paragraph
    assert "for practice" not in paragraph and "neighbours per class" not in paragraph


def test_the_report_gives_no_advice_to_programmers():
    source = cf.read_source(EXAMPLES["cirrhosis"].path)
    results = cf.analyse(source, cf.Settings(outcome=Outcome(column="Status")))
    assert "--horizon" in " ".join(results.study.notices)
    assert "No horizon was given, so" in (report := cf.report_html(results))
    assert "--horizon" not in report
    assert "Held-out figures used" not in report  # none were made
