# SPDX-License-Identifier: GPL-2.0-or-later
"""The two hosts of tests/vm/netauth-up, with the servers and clients of visit.c."""

import os
import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from types import SimpleNamespace

from clock import least, prepare
from support.netauth_ioctl import Control
from support.netauth_sites import LISTENER, SERVER, STATE, Site, Word, up
from support.paths import BUILD

VISIT = BUILD / "tests/bench/network/visit"
USER, PORT, PLAIN_PORT = "alice", 7000, 7001
ROUNDS = 100

client, server = Site("client"), Site("server")

# Nothing is renewed during a measurement.
COMMON = "version 1\ntunnel wg0\nreauthenticate 24h\n"
POLICIES = {
    client: f"{COMMON}allow anyone to authenticate address {SERVER}\n",
    server: f"""{COMMON}service echo port {PORT}
allow user {LISTENER} to serve service echo
allow anyone to login service echo
""",
}


def unload() -> None:
    """The watchers end, and the hooks are detached."""
    for site in POLICIES:
        site.netauth("unload")


def load(site: Site, text: str) -> None:
    site.policy.write_text(text)
    site.netauth("load", "--no-watch", "--config", site.folder)


def start_afresh() -> None:
    """Loads the policies, and leaves no session, ticket or worker."""
    for site, text in POLICIES.items():
        load(site, "version 1\n")
        load(site, text)


def set_up() -> None:
    prepare()
    up("true")
    os.kill(int((STATE / "pid").read_text()), signal.SIGKILL)
    unload()


@contextmanager
def serving(*command: Word, user: str = "root") -> Iterator[None]:
    """For a server that prints a line when it is ready."""
    with server.start(*command, user=user) as process:
        try:
            if not (process.stdout and process.stdout.readline()):
                raise AssertionError(f"{command} has ended: {process.communicate()}")
            yield
        finally:
            process.kill()


def serving_netauth() -> AbstractContextManager[None]:
    start_afresh()
    return serving(VISIT, "serve-netauth", SERVER, PORT, user=LISTENER)


def status() -> SimpleNamespace:
    with server.inside(), closing(Control()) as control:
        return control.status()


@contextmanager
def proofs(signed: int, fast: int) -> Iterator[None]:
    """Checks that the handshakes were of the kind that is being measured."""
    before = status()
    yield
    found = status().signed - before.signed, status().fast - before.fast
    if found != (signed, fast):
        raise AssertionError(f"{found} signed and fast proofs, and not {(signed, fast)}")


def visits(job: str, rounds: int) -> int:
    """The cost of one of a new process's connections."""
    port = PLAIN_PORT if job == "plain" else PORT
    return int(client.run(VISIT, job, SERVER, port, rounds, user=USER))


def later_visit(rounds: int = ROUNDS, tries: int = 3) -> int:
    def measure() -> int:
        with proofs(0, rounds):
            return visits("netauth", rounds)

    return least(measure, tries)
