"""The Data page without a browser: what each control does to the settings."""

import numpy as np
import pandas as pd

from costfs_core.settings import Columns, Costs, Outcome, Settings

GRADES = pd.DataFrame({"lab": np.sin(range(60)).round(2), "sex": ["f", "m"] * 30, "grade": [0, 1, 2] * 20})
COSTS = Costs(labels=("0", "1", "2"), cells=((0, 1, 1), (5, 0, 1), (9, 5, 0)))
CHOSEN = Settings(outcome=Outcome(column="grade"), costs=COSTS, columns=Columns(exclude=("sex",)))


def click(app, label):
    return next(button for button in app.button if button.label.startswith(label)).click().run()


def paste(app, text):
    app.text_area(app.key("pasted")).set_value(text)
    return click(app, "Open these cells")


def test_a_new_version_of_a_table_keeps_the_choices_and_another_table_does_not(open_app):
    app = paste(open_app("data", GRADES, CHOSEN), GRADES.head(45).to_csv(sep="\t", index=False))
    assert "45 rows" in app.header[0].value
    assert app.settings == CHOSEN
    assert paste(app, "a\tb\n1\tx\n2\ty").settings == Settings()


def test_choices_outlast_a_misreading(open_app):
    app = open_app("data", GRADES, CHOSEN)
    app.number_input(app.key("reading-header_row")).set_value(0).run()
    assert (app.settings.outcome.column, app.settings.costs) == (None, Costs())
    app.number_input(app.key("reading-header_row")).set_value(None).run()
    assert app.settings == CHOSEN


def test_classes_merge_drop_and_come_back_with_their_costs(open_app):
    app = open_app("data", GRADES, CHOSEN)
    next(each for each in app.multiselect if each.label == "Merge these classes").set_value(["1", "2"])
    next(each for each in app.text_input if each.label == "into one called").set_value("ill")
    assert click(app, "Merge").settings.outcome.merges == (("1", "ill"), ("2", "ill"))
    app.multiselect(app.key("dropped")).set_value(["0"]).run()
    assert "only one class" in app.error[0].value
    app.multiselect(app.key("dropped")).set_value([]).run()
    assert click(app, "Undo merging").settings == CHOSEN
    assert click(app, "Split it at a value").settings.outcome == Outcome(column="grade", split_at=1)


def test_a_search_changes_many_columns_at_once(open_app):
    genes = pd.DataFrame(np.random.default_rng(0).random((60, 300))).add_prefix("gene ")
    app = open_app("data", genes.assign(grade=GRADES.grade), Settings(outcome=CHOSEN.outcome))
    assert len(app.grid("columns")[1]["rows"]) == 25
    app.text_input(app.key("view-find")).set_value("GENE 29").run()
    assert len(click(app, "Leave them out").settings.columns.exclude) == 11
    assert {role for _, role, *_ in app.grid("columns")[1]["cells"]} == {"Left out"}


def test_choices_that_cannot_hold_can_be_undone(open_app):
    app = open_app("data", GRADES, Settings(columns=Columns(numeric=("sex",))))
    assert "holds no numbers" in app.error[0].value
    assert not click(app, "Undo all").error


def test_the_class_to_catch_follows_a_merge_that_makes_the_healthy_the_rarest(open_app):
    app = open_app("data", GRADES.assign(grade=[0] * 25 + [1] * 20 + [2] * 15), Settings(outcome=CHOSEN.outcome))
    assert any("“2” is only a guess" in each.value for each in app.markdown)
    next(each for each in app.multiselect if each.label == "Merge these classes").set_value(["1", "2"])
    assert click(app, "Merge").selectbox(app.key("case")).value == "1 + 2"
