"""The Classroom page's views, without a browser."""

import pandas as pd

import costfs_core as cf
from costfs_core.classroom.paper_sections import SECTIONS
from pages.widgets.text import safe


def test_a_problem_goes_to_ranking_as_it_was_drawn(open_app):
    app = open_app("classroom")
    app.button_group("view").set_value("Problems").run()
    app.button_group("name").set_value("C3xi").run()
    app.select_slider("n").set_value(200)
    app.number_input("seed").set_value(7)
    app.number_input(app.session_state["live widgets"]["share-C3xi-c3"]).set_value(25).run()
    assert "add up to 120%" in app.caption[0].value
    next(button for button in app.button if button.label == "Open in Ranking").click().run()
    table, costs = cf.make_problem("C3xi", 200, 7, shares=(80, 15, 25))
    pd.testing.assert_frame_equal(app.session_state["analysis"].source.table.astype({"class": str}), table)
    assert app.settings.costs == cf.Costs.of(costs)
    assert app.selectbox(app.key("outcome")).value == "class"


def test_an_unusable_problem_gets_a_message_and_no_chart(open_app):
    app = open_app("classroom")
    app.button_group("view").set_value("Problems").run()
    app.select_slider("n").set_value(100)
    app.number_input(app.session_state["live widgets"]["share-C2i-c2"]).set_value(0.1).run()
    assert "none is left for" in app.error[0].value
    assert not app.get("vega_lite_chart")


def test_the_guide_has_every_measure(open_app):
    app = open_app("classroom")
    app.button_group("view").set_value("Measures").run()
    text = " ".join(each.value for each in app.markdown)
    assert len(app.latex) == len(cf.MEASURES)
    for measure in cf.MEASURES.values():
        assert all(safe(part) in text for part in (measure.help, measure.use_when, measure.avoid_when))


def test_every_section_of_the_paper_opens(open_app, monkeypatch):
    monkeypatch.setattr("pages.views.classroom.paper.SEEDS", 3)
    app = open_app("classroom")
    app.button_group("view").set_value("Paper's tables").run()
    for name in SECTIONS:
        app.button_group("part").set_value(name).run()
        assert len(app.table[0].value) > 0
