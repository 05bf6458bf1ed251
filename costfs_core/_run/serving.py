"""Whom the server serves, one person or a class, and what follows for uploads."""

import os
import socket
from dataclasses import dataclass

from costfs_core.reading.limits import Limits

_CLASSROOM_VARIABLE = "COSTFS_CLASSROOM"  # how the launcher tells the pages
_THIS_COMPUTER = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True, kw_only=True)
class Mode:
    limits: Limits
    where_files_go: str


PERSONAL = Mode(
    limits=Limits(),
    where_files_go="Your file stays on this computer. CostFS holds it in memory, never saves it and sends it nowhere.",
)
CLASSROOM = Mode(
    limits=Limits(megabytes=10, unpacked_megabytes=100, rows=20_000, columns=10_000, cells=1_000_000),
    where_files_go="Your file travels over the network, unencrypted, to the computer that serves this class. It is "
    "held there in memory, hidden from other users, and dropped a few minutes after you close this tab. "
    "Do not open data here that could identify a patient.",
)


def mode_at(address: str | None) -> Mode:
    """The mode of a server that listens on `address`. One that others can reach is a classroom, however started."""
    return CLASSROOM if _CLASSROOM_VARIABLE in os.environ or address not in _THIS_COMPUTER else PERSONAL


def become_classroom(address: str) -> dict[str, object]:
    """Mark this process as serving a class, and give Streamlit's options. With no `address`, it listens on all."""
    os.environ[_CLASSROOM_VARIABLE] = "1"
    return {
        "server.address": address or "0.0.0.0",
        "server.allowedHosts": ["*"],  # students arrive under whichever name or number reaches this computer
        "server.maxUploadSize": CLASSROOM.limits.megabytes,
        "browser.serverAddress": address or socket.gethostname(),
    }
