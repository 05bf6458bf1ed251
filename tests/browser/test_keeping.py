"""Nothing that the user entered disappears unless they ask, and nobody else can reach it."""

import json
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import costfs_core as cf

GONE = "Your table and choices are gone"
EXAMPLE = "“died” in 32 of 155 rows"
# Lets a test cut the connection, as a sleeping laptop does.
SLEEPY = """window.WebSocket = class extends WebSocket {
    constructor(address, protocols) {
        super(window.asleep ? address.replace('_stcore/stream', 'asleep') : address, protocols);
        window.socket = this;
    }
}"""


def write_ward(folder):
    random = np.random.default_rng(0)
    grade = np.repeat([0, 1, 2], [60, 30, 10])
    table = {"lab": random.normal(grade).round(2), "days": random.permutation(100) % 10}
    pd.DataFrame(table | {"grade": np.take(["a", "b", "c"], grade)}).to_csv(folder / "ward.csv", index=False)
    return folder / "ward.csv"


def with_storage_of(user):
    """A new tab that starts with this one's storage, as a duplicated or a reopened tab does."""
    stored = json.dumps(user.page.evaluate("sessionStorage.getItem('costfs-tab')"))
    other = user.new_tab()
    other.page.add_init_script(f"sessionStorage['costfs-tab'] ??= {stored}")
    return other


def reloaded(user):
    user.page.reload()
    return user.wait()


def change_the_classes(user):
    user.go("Ranking").paste_costs(0, 0, "0\t1\t2\n4\t0\t1\n20\t5\t0").go("Data")
    user.click("Merge, drop or order the classes").choose("Leave out the rows of", "b")
    assert "Your costs are kept." in user.text
    assert user.go("Ranking").grid() == [["0", "2"], ["20", "0"]]
    user.type_cost(1, 0, 40).go("Data").page.get_by_role("combobox", name="Leave out the rows of").press("Backspace")
    user.wait().page.keyboard.press("Escape")
    user.choose("Merge these classes", "b").choose("Merge these classes", "c").page.keyboard.press("Escape")
    assert "the mean of its parts' costs" in user.click("Merge").look("merged").text
    assert user.go("Ranking").grid() == [["0", "1.25"], ["13", "0"]]

    user.go("Data").choose("Outcome", "days").click("Split it at a value instead").go("Ranking")
    user.fill("Split at", 7).type_cost(1, 0, 7).fill("Split at", 1)
    assert "is “above 1” in 80 of 100 rows" in user.text  # although the other class is now the rarer
    assert "as much as 7 false alarms" in user.text


def open_the_wrong_files(user, folder):
    (folder / "costs.csv").write_text("really,a,b\na,0,1\nb,5,0\n")
    assert "costs.csv: 2 rows" in user.go("Data").upload(folder / "costs.csv").text
    user.choose("Or open an example", "Hepatitis")
    reloaded(user).look("back-to").click("Back to “ward.csv”")
    assert "as much as 7 false alarms" in user.go("Ranking").text


def test_work_outlasts_other_classes_a_wrong_file_and_a_reload(new_user, tmp_path):
    user = new_user().open("data").upload(write_ward(tmp_path)).choose("Outcome", "grade")
    change_the_classes(user)
    open_the_wrong_files(user, tmp_path)
    assert urlsplit(user.page.url)[3:] == ("", "")

    assert EXAMPLE in user.new_tab().open().text  # as a link gives it, even in the same browser
    duplicate = with_storage_of(user).open()
    assert "as much as 3 false alarms" in duplicate.type_cost(1, 0, 3).text
    assert "as much as 7 false alarms" in reloaded(user).text

    user.go("Data").click("Close").click("Forget my tables and choices")
    assert "ward.csv" not in reloaded(user).text


def test_work_outlasts_a_long_sleep_and_a_restart_is_admitted(fresh_server, new_user, tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "1")
    with fresh_server() as server:
        user = new_user(server=server)
        user.page.add_init_script(SLEEPY)
        user.open("data").upload(write_ward(tmp_path)).choose("Outcome", "grade").go("Ranking").type_cost(2, 0, 20)
        assert f"CostFS is at http://localhost:{server.port}." in server.logged()
        assert "Streamlit" not in server.logged()

        app = user.page.get_by_test_id("stApp")
        user.page.route("**/_stcore/health", lambda route: route.abort())
        user.page.evaluate("window.asleep = true; window.socket.close()")
        expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED")
        user.type_cost(1, 0, 6, wait=False).page.wait_for_timeout(2000)  # Streamlit lets the session go
        user.page.evaluate("window.asleep = false")
        user.page.unroute("**/_stcore/health")
        expect(user.page.get_by_text("is the worst mistake: it costs 20 times")).to_be_visible()
        assert [row[0] for row in user.wait().grid()] == ["0", "6", "20"]
    with fresh_server(port=server.port):
        expect(user.page.get_by_text(GONE)).to_be_visible(timeout=90_000)
        assert EXAMPLE not in reloaded(user).look("gone").text
        assert GONE in user.text
        assert "Open your own table" in user.click("Open a file").text


def problem_shown(user):
    boxes = user.page.get_by_test_id("stMain").locator("input").evaluate_all("boxes => boxes.map(box => box.value)")
    return boxes, user.page.locator(".st-key-conclusion").inner_text()


def test_a_students_problem_outlasts_back_and_a_reload(user):
    user.open("classroom?view=Problems&name=C2i&n=200").fill("c2 (%)", 30).type_cost(1, 0, 81)
    user.choose("Measures", "Gini").page.keyboard.press("Escape")
    user.page.get_by_role("spinbutton", name="Seed").click(click_count=3)
    user.page.keyboard.type("17")  # and no Enter
    table = cf.read_table(user.download("Table"))
    assert table.astype({"class": str}).equals(cf.make_problem("C2i", 200, 17, shares=(90, 30))[0])

    before = problem_shown(user)
    user.click("Open in Ranking").page.go_back()
    assert problem_shown(user.wait()) == before
    assert problem_shown(reloaded(user)) == before
    assert problem_shown(reloaded(user.go("Data")).go("Classroom")) == before
