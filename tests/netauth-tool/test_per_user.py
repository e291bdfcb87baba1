# SPDX-License-Identifier: GPL-2.0-or-later
"""serve --per-user and --pam, and shared accounts."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.netauth_sites import (
    LISTENER,
    NOT_FOUND,
    REFUSED,
    SYSTEM,
    USAGE,
    is_alive,
    uid,
)
from support.paths import ROOT
from support.shell import wait_until

pytestmark = pytest.mark.guest

PORT = 7001
ACTIVATED = [
    "--",
    "/usr/bin/python3",
    "-IS",
    "-c",
    Path(__file__).with_name("activated.py").read_text(),
]


def serving(server, *words):
    return server.background("serve", "spare", "--user", LISTENER, *words)


def value(client, user, expression):
    return client.ask(user, f"{expression}\n", PORT).strip()


def pid_of(client, user):
    return int(value(client, user, "os.getpid()"))


def connection(client, user):
    """One that has been answered, and stays open."""
    process = client.start("netauth", "connect", "server", PORT, user=user)
    process.stdin.write(b"1\n")
    process.stdin.flush()
    assert process.stdout.readline() == b"1\n"
    return process


@contextmanager
def replaced(path, text):
    path = Path(path)
    before = path.read_text() if path.exists() else None
    path.write_text(text)
    try:
        yield
    finally:
        path.unlink() if before is None else path.write_text(before)


def test_each_user_has_one_server_that_nobody_else_reaches(client, server):
    with serving(server, "--per-user", *ACTIVATED):
        held = connection(client, "alice")
        pid = pid_of(client, "alice")
        assert pid == pid_of(client, "alice") != pid_of(client, "bob")
        who = "os.getuid(), Path.home().name, int(Path('/proc/self/loginuid').read_text())"
        assert value(client, "alice", who) == str((uid("alice"), "alice", uid("alice")))
        descriptors = "[n for n in range(99) if os.path.exists(f'/proc/self/fd/{n}')][:4]"
        assert value(client, "alice", descriptors) == "[0, 1, 2, 3]"

        worker = int(value(client, "alice", "os.getppid()"))
        (way,) = (p for p in Path(f"/proc/{worker}/fd").iterdir() if "(deleted)" in os.readlink(p))
        knock = "import socket as s, sys; print([s.socket(1).connect_ex(p) for p in sys.argv[1:]])"
        paths = [way, f"/proc/{pid}/fd/3", os.readlink(way).split()[0]]
        tries = {
            user: eval(server.run("python3", "-IS", "-c", knock, *paths, user=user))
            for user in ("root", "alice")
        }
        assert tries["root"][0] == 0 and all(tries["alice"])
        held.communicate()


def test_much_data_passes_and_the_end_of_it(client, server):
    with serving(server, "--per-user", *ACTIVATED):
        text = os.urandom(200_000).hex()
        assert value(client, "alice", repr(text)) == text


def test_an_idle_server_is_asked_to_stop_and_the_next_connection_starts_another(client, server):
    with serving(server, "--per-user", "--idle", "1s", *ACTIVATED):
        first = pid_of(client, "alice")
        wait_until(lambda: not is_alive(first))
        assert Path("~alice/stopped").expanduser().read_text() == str(first)
        assert pid_of(client, "alice") != first


@pytest.mark.full
def test_a_server_that_dies_is_replaced_and_one_that_never_answers_is_given_up(client, server):
    with serving(server, "--per-user", *ACTIVATED):
        first = pid_of(client, "alice")
        os.kill(first, 9)
        wait_until(lambda: not is_alive(first))
        assert pid_of(client, "alice") != first
    with serving(server, "--per-user", "true"):
        assert "connection was cut" in client.ask("alice", "", PORT, SYSTEM)


@pytest.mark.full
def test_only_a_reload_that_concerns_the_user_restarts_the_server(client, server):
    policy = server.policy.read_text()
    readable = "os.access('/etc/passwd', 4) and not os.system(': </etc/passwd')"
    with serving(server, "--per-user", *ACTIVATED):
        held = connection(client, "alice")
        first = pid_of(client, "alice")
        with server.loaded(policy + "protect port 1\n"):
            assert (pid_of(client, "alice"), value(client, "alice", readable)) == (first, "True")
        trees = "workers of spare may execute /usr\nworkers of spare may write ~\n"
        with server.loaded(policy + trees):
            assert value(client, "alice", readable) == "False"
            assert not is_alive(first)
        held.communicate()


def test_revoking_kills_the_server(client, server, dave):
    server.netauth(*client.netauth("enroll", dave).split()[1:])
    with serving(server, "--per-user", *ACTIVATED):
        held = connection(client, dave)
        pid = pid_of(client, dave)
        server.netauth("revoke", dave)
        assert held.wait() == SYSTEM
        wait_until(lambda: not is_alive(pid))


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("--per-user --per-connection", USAGE, "--per-connection"),
        ("--idle 5s", USAGE, "--idle"),
        ("--per-user --idle 2h", USAGE, "raise the policy's 'reauthenticate'"),
        ("--pam no-such", NOT_FOUND, "PAM has no service 'no-such'"),
    ],
)
def test_serve_refuses_what_could_not_work(server, words, status, cause):
    command = ["serve", "spare", "--user", LISTENER, *words.split(), "true"]
    assert cause in server.netauth(*command, status=status)


def test_pam_gives_limits_and_checks_each_connection(client, server):
    limits = "alice - nofile 77\nalice hard memlock 1000000\nalice - priority 3\n"
    script = "echo $(ulimit -n) $(ulimit -Hl) $(nice) $FROM_PAM"
    with (
        replaced("/etc/pam.d/netauth", (ROOT / "userspace/netauth/serve/pam.conf").read_text()),
        replaced("/etc/security/limits.conf", limits),
        replaced("/etc/security/access.conf", "-:bob:ALL\n-:alice:fd77::/64\n"),
        replaced("/etc/environment", "FROM_PAM=yes\n"),
    ):
        with serving(server, "sh"):
            assert client.ask("bob", "echo $FROM_PAM", PORT) == "\n"
        # The workers' trees have nothing of PAM's, and the listener could not raise a limit.
        with server.background("serve", "boxed", "--user", LISTENER, "--pam", "netauth", "sh"):
            assert client.ask("alice", script, 7003) == "77 1000000 3 yes\n"
            assert "was cut" in client.ask("bob", script, 7003, SYSTEM)
            assert "was cut" in client.netauth(
                "connect", "fd77::1", 7003, user="alice", status=SYSTEM
            )
            with replaced("/run/nologin", "closed\n"), replaced("/etc/nologin", "closed\n"):
                assert "was cut" in client.ask("alice", script, 7003, SYSTEM)
            assert client.ask("alice", "echo again", 7003) == "again\n"


def test_people_share_an_account_until_it_is_locked(client, server, dave):
    policy = server.policy.read_text().replace("port 7001", f"port 7001 as {dave}")
    script = "echo $(id -un) $HOME $REMOTE_USER $(cat /proc/self/loginuid)"
    with server.loaded(policy), serving(server, "sh"):
        for person in "alice", "bob":
            assert client.ask(person, script, PORT) == f"dave /home/dave {person} {uid(person)}\n"
        assert "refuses" in client.ask("carol", script, PORT, REFUSED)
        subprocess.run(["usermod", "--lock", dave], check=True)
        server.netauth("load")
        assert "refuses" in client.ask("alice", script, PORT, REFUSED)
        assert "the shared account is locked" in server.netauth(
            "why", "alice", "login", "spare", status=REFUSED
        )


def test_hosts_have_names_in_connections_and_in_rules(client, server):
    assert client.netauth("connect", "SERVER", 7000, user="alice", given="echo $USER") == "alice\n"
    with client.loaded("version 1\ntunnel wg0\nallow user alice to authenticate host server\n"):
        assert client.netauth("connect", "fd77::1", 7000, user="alice", given="echo 6") == "6\n"
        assert "policy:3" in client.netauth("why", "alice", "authenticate", 1, "--address=server")
        assert "does not let" in client.ask("bob", "", status=REFUSED)
