"""The server under default settings. What becomes of an upload is watched all through test_clinician.py."""

import subprocess
import sys
from pathlib import Path

import psutil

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
