"""A lecturer's link, every lesson, and a server shared by a class."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

import costfs_core as cf
from costfs_core._run.serving import CLASSROOM
from costfs_core.classroom.lessons import LESSONS
from costfs_core.reading import read_costs
from tests.browser.test_keeping import GONE, reloaded
from tests.browser.test_misbehaving import names_drawn

# The real command, which also logs when an opened table and an uploaded file are really gone.
WATCHED_SERVER = """
import sys, weakref
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager as Uploads
import costfs_core.reading as reading
from costfs_core._run.cli import main

def read_source(*args, read=reading.read_source, **options):
    source = read(*args, **options)
    weakref.finalize(source.table, print, "freed table", source.name)
    return source

def add_file(self, session_id, file, add=Uploads.add_file):
    weakref.finalize(self.file_storage.setdefault(session_id, type("Files", (dict,), {})()), print, "freed upload")
    add(self, session_id, file)

reading.read_source, Uploads.add_file = read_source, add_file
main(sys.argv[1:])
"""


def assert_shows(user, name, seed, **choices):
    lesson = LESSONS[name]
    answer = lesson.answer(seed, {control.name: control.default for control in lesson.controls} | choices)
    for sentence in answer.conclusion:
        assert sentence in user.text
    charts = user.charts
    expect(charts).to_have_count(len(answer.panels))
    for index, panel in enumerate(answer.panels):
        if "score" in panel.data:
            bars = len(panel.data) * (1 + ("alone" in panel.data))  # with a faint one behind each
            expect(charts.nth(index).locator(".mark-rect.role-mark path")).to_have_count(bars)
            assert names_drawn(user, index) == list(panel.data.name)


def follow_a_link_through_the_lessons(user):
    assert_shows(user.open("classroom?lesson=Costs&cost=5&cases=20&seed=12"), "Costs", 12, cost=5, cases=20)
    assert "A-c2-90 is 1 in 90% of class c2" in user.text
    user.page.get_by_role("slider", name="Cost of a missed c2").press("Home")
    assert_shows(user.wait(), "Costs", 12, cost=1, cases=20)
    user.open("classroom?lesson=nonsense&seed=-3&noise=1e9&rows=%3Cb%3E&view=%F0%9F%92%A5&cost=")
    for name in LESSONS:
        user.click(name).look(f"lesson-{name.lower()}")
        assert_shows(user, name, seed=0)
    user.click("Leakage").click("New sample")
    user.page.get_by_role("slider", name="Informative columns").press("ArrowRight")
    user.wait()
    link = user.page.get_by_test_id("stCode").inner_text().strip()
    [seed] = parse_qs(urlsplit(link).query)["seed"]
    assert link == f"{user.server.url}/classroom?lesson=Leakage&width=500&signal=1&seed={seed}"
    user.page.reload()
    assert_shows(user.wait(), "Leakage", int(seed), signal=1)


def set_a_problem(user):
    shares = user.open("classroom?view=Problems&name=C2i&n=500&seed=5").charts.first
    expect(shares).to_contain_text("69%")
    user.type_cost(1, 0, "81").look("problems")
    expect(shares.get_by_text("90%")).to_have_count(2)
    table = cf.read_table(user.download("Table"))
    assert table.astype({"class": str}).equals(cf.make_problem("C2i", 500, 5)[0])
    assert read_costs(user.download("Costs")).loc["c2", "c1"] == 81
    user.type_cost(1, 0, "many")
    assert "“many”" in user.text
    expect(user.charts).to_have_count(0)
    user.click("Back to the paper's costs")
    expect(shares).to_contain_text("69%")
    user.click("Open in Ranking")
    expect(user.charts.first).to_contain_text("A-c2-90")
    assert urlsplit(user.page.url).query == ""


def test_from_a_shared_link_through_every_lesson_to_a_problem(user):
    follow_a_link_through_the_lessons(user)
    user.page.set_viewport_size({"width": 800, "height": 1000})
    set_a_problem(user)
    user.go("Classroom").click("Measures").look("measures")
    expect(user.page.locator(".katex-display")).to_have_count(len(cf.MEASURES))
    expect(user.page.locator(".katex-error")).to_have_count(0)


def test_simultaneous_students_each_get_their_own_sample(server):
    load = pytest.importorskip("benchmarks.classroom_load")  # it needs psutil
    visit = partial(load.student, urlsplit(server.url).port, LESSONS["Costs"], pause=0, moves=2)
    with ThreadPoolExecutor(4) as pool:
        screens = [screen for student in pool.map(visit, range(4)) for screen in student]
    assert [screen.is_right() for screen in screens] == [True] * 12
    assert not replace(screens[0], charts=screens[3].charts).is_right()


def test_a_classroom_from_first_link_to_closed_tab(fresh_server, new_user, tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "8")
    own, long = tmp_path / "mine.csv", tmp_path / "long.csv"
    own.write_text("secret_lab,class\n" + "1,a\n2,b\n" * 20)
    long.write_text("lab,class\n" + "1,a\n" * (CLASSROOM.limits.rows + 100))
    with fresh_server("--classroom", "127.0.0.1", command=(sys.executable, "-c", WATCHED_SERVER)) as server:
        student = new_user(server=server).open("classroom?lesson=Costs&cost=5&cases=20&seed=12")
        assert_shows(student, "Costs", 12, cost=5, cases=20)

        owner = new_user(server=server).open("data")
        assert CLASSROOM.where_files_go in owner.text
        expect(owner.upload(long).page.get_by_text("more than 20,000 rows")).to_be_visible()
        expect(owner.upload(own).page.get_by_text("mine.csv: 40 rows")).to_be_visible()
        assert "mine.csv" not in student.go("Data").text

        assert "mine.csv: 40 rows" in reloaded(owner).text
        assert "freed table mine.csv" not in server.logged()
        owner.page.goto("about:blank")
        owner.page.wait_for_timeout(600)
        assert GONE in owner.open("data").text  # the next student at this computer, who went back
        assert "mine.csv" not in owner.click("Open a file").text
        owner.upload(own).page.close()
        deadline = time.monotonic() + 30
        while not all(server.logged().count(line) >= 2 for line in ("freed table mine.csv", "freed upload")):
            assert time.monotonic() < deadline, server.logged()
            time.sleep(0.1)
        assert_shows(student.go("Classroom"), "Costs", 12, cost=5, cases=20)
