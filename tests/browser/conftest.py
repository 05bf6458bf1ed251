"""The app in a real browser. Every test also checks that the server logged no complaint and no other host was asked."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from pages.runtime.privacy import FAULT

BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
BROWSER = os.environ.get("COSTFS_BROWSER") or next(filter(None, map(shutil.which, BROWSER_NAMES)), None)
PATIENCE = 90_000  # ms; a first run compiles the kernels
PYTHON_FLAGS = ("PYTHONUNBUFFERED", "PYTHONUTF8")
NO_OTHER_HOST = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
COMPLAINT = re.compile(r"Traceback|Warning|^\d{4}-\d\d-\d\d ", re.MULTILINE)
OVERFLOWING = "parts => parts.filter(part => part.scrollWidth > part.clientWidth + 1).map(part => part.className)"
SETTLED = """() => {
    const busy = document.querySelector('[data-testid=stApp]')?.dataset.testScriptState !== 'notRunning'
        || !document.querySelector('[data-testid=stMain] :is(h2, h3, [data-testid=stAlert], button)')
        || document.querySelector('[data-stale=true], [data-testid=stSkeleton], [data-testid=stVegaLiteChart]:empty')
        || document.querySelector('.input-grid[aria-busy=true]');
    if (busy || !window.calmSince) window.calmSince = performance.now();
    return performance.now() - window.calmSince > 350;
}"""


@dataclass
class Server:
    url: str
    log: Path
    temporary: Path  # its folder for temporary files
    pid: int

    @property
    def port(self):
        return urlsplit(self.url).port

    def logged(self):
        return self.log.read_text(encoding="utf-8", errors="replace")


@contextmanager
def running(folder, *options, command=(sys.executable, "-m", "costfs_core"), port=None):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = port or probe.getsockname()[1]
    log, temporary = folder / "server.log", folder / "temporary"
    temporary.mkdir(exist_ok=True)
    environment = os.environ | dict.fromkeys(["TMPDIR", "TEMP"], str(temporary)) | dict.fromkeys(PYTHON_FLAGS, "1")
    arguments = [*command, "--no-browser", "--port", str(port), *options]
    with (
        log.open("a") as output,
        subprocess.Popen(arguments, cwd=folder, env=environment, stdout=output, stderr=output) as process,
    ):
        try:
            server = Server(f"http://127.0.0.1:{port}", log, temporary, process.pid)
            deadline = time.monotonic() + PATIENCE / 1000
            while not _answers(port):
                assert process.poll() is None and time.monotonic() < deadline, server.logged()
                time.sleep(0.1)
            yield server
        finally:
            process.kill()


def _answers(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


@pytest.fixture(scope="session")
def server(tmp_path_factory, browser):
    with running(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def fresh_server(tmp_path, browser):
    """`with fresh_server("--classroom") as server:` for a test that needs a server of its own."""
    return lambda *options, **more: running(tmp_path, *options, **more)


def launched(playwright):
    which = {"executable_path": BROWSER} if BROWSER else {"channel": "chrome"}
    return playwright.chromium.launch(args=[NO_OTHER_HOST], **which)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            browser = launched(playwright)
        except Error:
            if BROWSER or os.environ.get("CI"):
                raise
            pytest.skip("no Chromium or Chrome was found; install one, or give its path in COSTFS_BROWSER")
        expect.set_options(timeout=20_000)
        yield browser
        browser.close()


class User:
    """One person at one tab. `page` is Playwright's; each action here waits until the app has settled."""

    def __init__(self, page, server):
        self.page, self.server, self.outside = page, server, []
        page.set_default_timeout(30_000)
        page.on("request", self._note)
        page.on("websocket", self._note)

    def _note(self, request):
        address = urlsplit(request.url)
        if address.netloc not in (urlsplit(self.server.url).netloc, ""):
            self.outside.append(request.url)

    def new_tab(self):
        """A second tab of the same browser profile."""
        other = User(self.page.context.new_page(), self.server)
        other.outside = self.outside
        return other

    def open(self, address=""):
        self.page.goto(f"{self.server.url}/{address}")
        return self.wait()

    def wait(self):
        self.page.evaluate("window.calmSince = 0")
        self.page.wait_for_function(SETTLED, timeout=PATIENCE, polling=50)
        assert FAULT not in self.text, self.server.logged()
        return self

    @property
    def text(self):
        """What the page says, charts aside."""
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")

    @property
    def charts(self):
        return self.page.get_by_test_id("stVegaLiteChart").filter(visible=True)

    def bars(self, chart=0):
        return self.charts.nth(chart).locator("[aria-roledescription=bar]")

    def column_row(self, row):
        """A row of the Data page's table of columns."""
        return self.page.locator(".st-key-column_table tbody tr").nth(row)

    def drawn(self):
        """What the first chart tells a screen reader of its bars and of R_max."""
        marks = (self.bars(), self.charts.first.locator(".mark-rule.role-mark line"))
        return [each.evaluate_all("marks => marks.map(mark => mark.ariaLabel)") for each in marks]

    def go(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).filter(visible=True).click()
        return self.wait()

    def click(self, text):
        """Click a button, tab, expander or option by its whole text."""
        self.page.get_by_text(text, exact=True).filter(visible=True).first.click()
        return self.wait()

    def choose(self, label, option, wait=True):
        """Pick from a selectbox or multiselect."""
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        return self.wait() if wait else self

    def fill(self, label, text):
        box = self.page.get_by_label(label, exact=True).and_(self.page.locator("input, textarea"))
        box.fill(str(text))
        box.press("Enter")
        return self.wait()

    def upload(self, path, uploader=0):
        with self.page.expect_response(lambda response: "upload_file" in response.url, timeout=PATIENCE):
            self.page.locator("input[type=file]").nth(uploader).set_input_files(path)
        return self.wait()

    def download(self, text):
        """The path of the file that this button downloads."""
        with self.page.expect_download(timeout=PATIENCE) as download:
            self.click(text)
        return download.value.path()

    def cell(self, key, row, column):
        """A box of the grid whose container has this key. Rows and columns count from 0, over the boxes."""
        return self.page.locator(f".st-key-{key} tbody tr").nth(row).locator("input, select").nth(column)

    def grid(self, key="cost_grid"):
        """What the boxes hold, row by row."""
        return self.page.locator(f".st-key-{key} tbody tr").evaluate_all(
            "rows => rows.map(row => [...row.querySelectorAll('input, select')].map(box => box.value))"
        )

    def type_down(self, key, row, column, *texts, delay=0, wait=True):
        """Click a cell, and type each text and Enter, key by key."""
        self.page.evaluate("document.activeElement.blur()")
        self.cell(key, row, column).click()
        self.page.keyboard.type("".join(f"{text}\n" for text in texts), delay=delay)
        return self.wait() if wait else self

    def type_cost(self, row, column, text, wait=True):
        return self.type_down("cost_grid", row, column, text, wait=wait)

    def paste(self, key, row, column, text):
        self.page.evaluate("text => (document.activeElement.blur(), navigator.clipboard.writeText(text))", text)
        self.cell(key, row, column).click()
        self.page.keyboard.press("ControlOrMeta+V")
        return self.wait()

    def paste_costs(self, row, column, text):
        return self.paste("cost_grid", row, column, text)

    def throttle(self, times):
        """Make the browser's processor so many times slower."""
        self.page.context.new_cdp_session(self.page).send("Emulation.setCPUThrottlingRate", {"rate": times})
        return self

    def look(self, name):
        """Neither the page nor the cost grid scrolls sideways. A screenshot goes to COSTFS_SCREENSHOTS, if set."""
        if folder := os.environ.get("COSTFS_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder) / f"{name}.png")
        parts = self.page.locator("[data-testid=stMain], .st-key-cost_grid .input-grid")
        assert parts.evaluate_all(OVERFLOWING) == []
        return self


@pytest.fixture
def new_user(browser, request):
    """`new_user(width=800, dark=True)` gives a User in a browser profile of their own, with no page open yet."""
    users = []

    def new_user(width=1366, height=768, dark=False, server=None):
        server = server or request.getfixturevalue("server")
        context = browser.new_context(
            viewport={"width": width, "height": height},
            color_scheme="dark" if dark else "light",
            permissions=["clipboard-read", "clipboard-write"],
        )
        users.append((User(context.new_page(), server), len(server.logged())))
        return users[-1][0]

    yield new_user
    for user, _ in users:
        user.page.context.close()
    for user, logged_before in users:
        log = user.server.logged()[logged_before:]
        assert not COMPLAINT.search(log), log
        assert not user.outside


@pytest.fixture
def user(new_user):
    return new_user()
