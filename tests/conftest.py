"""For every test: the workers and their kernels, the optional reference data, and the app without a browser."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from uuid import uuid4

import joblib
import pytest

ROOT = Path(__file__).parent.parent
MOST_WORKERS = 4  # each may run a server and a browser
COMPILE = """
import sys
import costfs_core as cf
from tests.awkward import awkward_table

for classes in (2, 3):
    features, y, costs = awkward_table(0, rows=400, classes=classes)
    cf.Study(features.assign(outcome=y), "outcome", shuffles=19).rank(sys.argv[1:], costs)
"""


def pytest_xdist_auto_num_workers(config):
    """The whole suite takes the cores. Files named on the command line run in this process, and start at once."""
    return 0 if config.args_source is pytest.Config.ArgsSource.ARGS else min(joblib.cpu_count(), MOST_WORKERS)


def pytest_xdist_setupnodes():
    """Fill numba's cache first, or every worker and server would compile the same kernels at the same time."""

    def compile_kernels(measures):
        subprocess.run([sys.executable, "-c", COMPILE, *measures], cwd=ROOT)  # the tests will report any failure

    with ThreadPoolExecutor() as pool:
        list(pool.map(compile_kernels, [["relieff_balanced", "relieff"], ["mdl_paired", "pearson", "fssh"]]))


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real tables beside the checkout. They are not ours to ship, so their tests skip without it."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real tables are not beside the checkout")
    return folder


def _entry():
    import streamlit as st

    import app
    from costfs_core.reading import read_source
    from pages.runtime import state

    if opening := st.session_state.pop("opening", None):
        data, settings = opening
        state.open_source(read_source(data, settings.reading, name="table.csv"), data, settings)
    app.main()


@pytest.fixture
def open_app():
    """`open_app(page, table, settings)` gives an AppTest that has run; with no table, on the first example."""
    from streamlit import set_option
    from streamlit.testing.v1 import AppTest

    from costfs_core.settings import Settings

    set_option("client.showErrorDetails", "full")

    class App(AppTest):
        def go(self, page):
            return self.switch_page(str(ROOT / "pages" / f"{page}.py")).run()

        @property
        def settings(self):
            return self.session_state["analysis"].settings

        def key(self, name):
            """The key that `state.key` and `state.bound` give the widget of this name."""
            return self.session_state["live widgets"].get(name, f"{name}-{self.session_state['analysis'].edition}")

        def grid(self, stem="costs"):
            """The id of the grid whose key starts so, and what the browser is given to draw it."""
            drawn = ((each.proto.id, json.loads(each.proto.json)) for each in self.get("bidi_component"))
            return next((identity, data) for identity, data in drawn if data.get("name", "").startswith(stem))

        def edit_grid(self, rows, stem="costs"):
            """Report edits as the browser does. They are {row: {column: text}}, both by position."""
            identity, data = self.grid(stem)
            edits = [
                dict(id=uuid4().hex, row=data["rows"][row]["name"], column=data["columns"][int(at)]["name"], text=text)
                for row, cells in rows.items()
                for at, text in cells.items()
            ]
            states = self._tree.get_widget_states()
            self.sent_edits = states.widgets.add(id=identity, json_value=json.dumps({"edits": edits}))
            return self._run(states)

        def _run(self, *args, **kwargs):
            super()._run(*args, **kwargs)
            assert not self.exception, "\n".join([self.exception[0].message, *self.exception[0].stack_trace])
            return self

    def open_app(page="ranking", table=None, settings=None):
        app = AppTest.from_function(_entry, default_timeout=120)
        app.__class__ = App
        if table is not None:
            app.session_state["opening"] = table.to_csv(index=False).encode(), settings or Settings()
        app.run()
        return app if page == "ranking" else app.go(page)

    return open_app
