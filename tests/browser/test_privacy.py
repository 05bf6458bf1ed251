"""Under default settings, patient data stays with its user, in the server's memory."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

SECRET = "Quillfeather"
FAIL_ON_A_CELL = f"""
import logging, app
try:
    float("{SECRET[:5]}" + "{SECRET[5:]}")
except ValueError:
    logging.getLogger("streamlit.error_util").exception("Uncaught app execution")
"""


def test_the_server_listens_on_loopback_only(server):
    listening = [each for each in psutil.Process(server.pid).net_connections() if each.status == psutil.CONN_LISTEN]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}


def test_the_log_says_where_an_error_arose_but_quotes_no_value():
    root = Path(__file__).parents[2]
    log = subprocess.run([sys.executable, "-c", FAIL_ON_A_CELL], cwd=root, capture_output=True, text=True).stderr
    assert "line 4" in log
    assert "ValueError" in log
    assert SECRET not in log


def test_an_upload_reaches_neither_disk_nor_log_nor_another_user(new_user, server, tmp_path):
    process = psutil.Process(server.pid)
    if not hasattr(process, "io_counters"):
        pytest.skip("this system does not count what a process writes")
    path = tmp_path / "patients.csv"
    notes = [f"{SECRET} {row} " + "was seen in clinic " * 300 for row in range(1000)]
    pd.DataFrame({"lab": np.arange(1000) % 17, "notes": notes, "state": ["ill", "well"] * 500}).to_csv(
        path, index=False
    )
    assert path.stat().st_size > 5e6

    def written():
        counters = process.io_counters()
        return getattr(counters, "write_chars", counters.write_bytes)

    owner = new_user().open("data")
    before = written()
    assert "patients.csv: 1,000 rows" in owner.upload(path).text
    assert written() - before < 1e6  # a spooled file has no name to look for
    assert not list(server.temporary.iterdir())
    assert SECRET not in server.log.read_text()

    other = new_user().open("data")
    assert "155 rows" in other.text
    assert "patients.csv" not in other.text
