# SPDX-License-Identifier: GPL-2.0-or-later
"""A client for servers on loopback."""

import socket
import ssl
from pathlib import Path

from support.shell import PATIENCE

VERSIONS = ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3


def fetch(port: int, trusted: Path, version: ssl.TLSVersion = VERSIONS[-1]) -> bytes:
    """Makes a full handshake with localhost, verifies it, and returns the status of GET /."""
    context = ssl.create_default_context(cafile=trusted)
    context.minimum_version = context.maximum_version = version
    with (
        socket.create_connection(("127.0.0.1", port), PATIENCE) as plain,
        context.wrap_socket(plain, server_hostname="localhost") as secure,
        secure.makefile("rb") as answer,
    ):
        secure.sendall(b"GET / HTTP/1.0\r\nHost: localhost\r\n\r\n")
        return answer.readline().split()[1]


def assert_serves(port: int, trusted: Path) -> None:
    statuses = {version: fetch(port, trusted, version) for version in VERSIONS}
    assert set(statuses.values()) == {b"200"}, statuses
