"""Serving a class is an explicit choice, and it changes what the app says and accepts."""

import os

import pytest

from costfs_core._run import cli
from costfs_core._run.serving import CLASSROOM, PERSONAL, mode_at


@pytest.fixture
def launched(monkeypatch):
    """The options that the command would start the server with. No server is started."""
    options = {}
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(cli, "launch", options.update)
    return options


def test_the_plain_command_serves_one_person(launched):
    cli.main([])
    assert "server.address" not in launched
    assert mode_at("127.0.0.1") is PERSONAL


def test_the_classroom_option_lowers_limits_and_warns(launched, capsys):
    cli.main(["--classroom", "127.0.0.1"])
    assert launched["server.address"] == "127.0.0.1"
    assert launched["server.maxUploadSize"] == CLASSROOM.limits.megabytes < PERSONAL.limits.megabytes
    assert mode_at("127.0.0.1") is CLASSROOM
    assert "without a password" in capsys.readouterr().err


def test_without_an_address_a_classroom_listens_on_all_and_prints_this_computers_name(launched, monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "lectern")
    cli.main(["--classroom"])
    assert (launched["server.address"], launched["browser.serverAddress"]) == ("0.0.0.0", "lectern")


@pytest.mark.parametrize("address", [None, "0.0.0.0", "::", "192.0.2.7"])
def test_a_server_that_others_can_reach_never_says_that_files_stay_here(address):
    assert mode_at(address) is CLASSROOM
