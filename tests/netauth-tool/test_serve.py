# SPDX-License-Identifier: GPL-2.0-or-later
"""The commands serve, connect and proxy."""

import os
import select
import socket
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.netauth_sites import (
    CONFLICT,
    LISTENER,
    NOT_FOUND,
    NOT_READY,
    REFUSED,
    SERVER,
    STATE,
    SYSTEM,
    USAGE,
    Session,
    uid,
)
from support.shell import wait_until

pytestmark = pytest.mark.guest

WORKER = "cut -d' ' -f4 /proc/$PPID/stat"


def status_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {name: value.split() for name, value in (line.split(":", 1) for line in lines)}


def serving(server, service, *words):
    return server.background("serve", service, "--user", LISTENER, *words)


def test_the_command_runs_as_the_caller_with_nothing_of_the_listeners(client):
    session = Session(client, "alice")
    status = status_of(session.shell)
    assert status["Uid"] == [str(uid("alice"))] * 4
    assert int(status["CapPrm"][0], 16) == 0
    assert int(status["SigIgn"][0], 16) % (1 << 31) == 0  # The C library keeps 32 and 33.
    assert sorted(os.listdir(f"/proc/{session.shell}/fd")) == ["0", "1", "2"]
    assert session.ask("echo $USER $HOME $REMOTE_ADDR $NCR_GUEST") == "alice /home/alice 10.77.0.2"
    assert session.end() == 0
    script = "echo $USER $REMOTE_ADDR"
    assert client.netauth("connect", "[fd77::1]", 7000, user="bob", given=script) == "bob fd77::2\n"


def test_the_listener_is_not_root_and_has_no_capability(server):
    status = status_of(int((STATE / "pid").read_text()))
    assert status["Uid"] == [str(uid(LISTENER))] * 4
    assert int(status["CapPrm"][0], 16) == 0 and "0" not in status["Gid"] + status["Groups"]


def test_each_user_keeps_one_worker(client):
    held = Session(client, "alice")
    assert f"{held.ask(WORKER)}\n" == client.ask("alice", WORKER) != client.ask("bob", WORKER)
    held.end()


def test_a_worker_that_dies_is_replaced(client):
    first = int(client.ask("alice", WORKER))
    os.kill(first, 9)
    assert int(client.ask("alice", WORKER)) != first


@pytest.mark.parametrize(
    ("user", "host", "port", "status", "cause"),
    [
        ("carol", SERVER, 7000, REFUSED, "the server refuses this user"),
        ("alice", SERVER, 7999, REFUSED, "this host's policy does not let this user"),
        ("alice", "10.76.0.1", 7000, REFUSED, "neither an enrolled host in the tunnel"),
        ("alice", SERVER, 7998, SYSTEM, "nothing serves that port"),
        ("alice", SERVER, 70000, USAGE, "'70000' is not a port"),
        ("alice", SERVER, "demo", NOT_FOUND, "this host's policy has no service 'demo'"),
        ("nobody", SERVER, 7000, NOT_READY, "has no netAuth key"),
    ],
)
def test_connect_says_why_it_fails(client, user, host, port, status, cause):
    assert cause in client.netauth("connect", host, port, user=user, status=status)


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("spare id", REFUSED, "a listener does not run as root"),
        ("spare --user alice id", REFUSED, "the policy does not let this user and program serve"),
        (f"unchanging --user {LISTENER} id", REFUSED, "accept and change user"),
        (f"demo --user {LISTENER} id", CONFLICT, "another program has that port"),
        (f"7500 --user {LISTENER} id", NOT_FOUND, "the policy has no service on that port"),
        (f"spare --user {LISTENER} no-such", NOT_FOUND, "cannot find the command 'no-such'"),
    ],
)
def test_serve_says_why_it_refuses(server, words, status, cause):
    assert cause in server.netauth("serve", *words.split(), status=status)


def test_nobody_else_binds_the_port(server):
    with server.inside(), socket.socket() as sock:
        with pytest.raises(PermissionError):
            sock.bind(("", 7001))
        sock.bind(("", 7501))


def test_much_data_goes_both_ways_and_is_read_after_the_input_ends(client, server):
    text = os.urandom(300_000).hex()
    with serving(server, "spare", "cat"):
        assert client.ask("alice", text, 7001) == text


def test_output_arrives_whole_though_the_input_is_never_read(client, server):
    with serving(server, "spare", "--", "head", "-c", 300_000, "/dev/zero"):
        assert client.ask("alice", "x" * 300_000, 7001) == "\0" * 300_000


def test_connect_ends_with_the_server_while_its_input_is_open(client):
    session = Session(client, "alice")
    assert session.ask("exit") == ""
    assert session.process.wait() == 0


def test_a_workers_complaints_reach_the_listeners_log_escaped(client):
    assert client.ask("alice", r"printf 'oh\033no\n' >/dev/stderr") == ""
    wait_until(lambda: r"netauth: worker: oh\x1bno" in (STATE / "log").read_text())


@pytest.mark.full
def test_a_worker_for_each_connection(client, server):
    with serving(server, "spare", "--per-connection", "sh"):
        held = Session(client, "alice", 7001)
        assert f"{held.ask(WORKER)}\n" != client.ask("alice", WORKER, 7001)
        held.end()


@pytest.mark.full
def test_a_user_at_the_limit_waits_and_holds_up_nobody_else(client, server):
    with serving(server, "spare", "--limit", 1, "sh"):
        held = Session(client, "alice", 7001)
        before = server.json("status")["counters"]["fast"]
        second = client.start("netauth", "connect", SERVER, 7001, user="alice")
        second.stdin.write(b"echo second\n")
        second.stdin.flush()
        wait_until(lambda: server.json("status")["counters"]["fast"] > before)
        assert client.ask("bob", "echo bob", 7001) == "bob\n"
        assert not select.select([second.stdout], [], [], 0)[0]
        held.end()
        assert second.communicate()[0] == b"second\n"


def test_loopback_works_only_where_the_policy_says(server):
    with serving(server, "local", "whoami"):
        assert server.netauth("connect", "127.0.0.1", "local", user="alice") == "alice\n"
    refusal = server.netauth("connect", "127.0.0.1", "demo", user="alice", status=REFUSED)
    assert "nor a loopback service" in refusal


def test_workers_touch_only_their_file_trees(client, server):
    client.ask("alice", "mkdir ~/box /tmp/box-alice; echo x >~/diary; ln -s /etc ~/link")
    attempts = {
        "read x </etc/passwd": True,
        "echo >~/box/new": True,
        "echo >/tmp/box-alice/new": True,
        "read x <~/diary": False,
        "true >~/diary": False,
        "echo >/tmp/elsewhere": False,
        "read x <~/link/group": False,
    }
    script = "".join(f"({attempt}) && echo True || echo False\n" for attempt in attempts)
    with serving(server, "boxed", "sh"):
        assert client.ask("alice", script, 7003).split() == list(map(str, attempts.values()))
    assert client.ask("alice", script).split() == ["True"] * len(attempts)


@pytest.mark.full
def test_new_file_trees_bind_the_next_connection(client, server):
    script = "read x </etc/passwd && echo read"
    held = Session(client, "alice")
    assert client.ask("alice", script) == "read\n"
    with server.loaded(server.policy.read_text() + "workers of demo may execute /usr\n"):
        assert client.ask("alice", script) == ""
        assert held.is_served()
    held.end()


@contextmanager
def local_connection(client, user, address):
    with client.inside():
        os.seteuid(uid(user))
        try:
            sock = socket.socket(socket.AF_INET6 if ":" in address[0] else socket.AF_INET)
        finally:
            os.seteuid(0)
    with sock:
        sock.connect(address)
        yield sock


@pytest.mark.parametrize("host", ["127.0.0.9", pytest.param("::1", marks=pytest.mark.full)])
def test_the_proxy_serves_its_user_and_resets_others(client, host):
    with client.background("proxy", f"[{host}]:1700", SERVER, 7000, user="alice"):
        for other in ("bob", "root"):
            with (
                pytest.raises(ConnectionResetError),
                local_connection(client, other, (host, 1700)) as sock,
            ):
                sock.recv(1)
        with local_connection(client, "alice", (host, 1700)) as sock:
            sock.sendall(b"whoami")
            sock.shutdown(socket.SHUT_WR)
            assert sock.makefile().read() == "alice\n"


@pytest.mark.full
def test_the_proxy_passes_on_a_refusal_as_a_reset(client):
    with (
        client.background("proxy", 1701, SERVER, 7000, user="carol"),
        pytest.raises(ConnectionResetError),
        local_connection(client, "carol", ("127.0.0.1", 1701)) as sock,
    ):
        sock.recv(1)


def test_the_proxy_listens_only_on_loopback(client):
    refusal = client.netauth("proxy", "0.0.0.0:1700", SERVER, 7000, user="alice", status=USAGE)
    assert "not a loopback address" in refusal
