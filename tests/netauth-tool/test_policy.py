# SPDX-License-Identifier: GPL-2.0-or-later
"""The commands load, unload, who-can and why."""

import json
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from support.netauth_sites import (
    BAD_INPUT,
    LISTENER,
    NOT_FOUND,
    NOT_READY,
    REFUSED,
    SERVER,
    USAGE,
    Session,
    Site,
)
from support.shell import wait_until

pytestmark = pytest.mark.guest


def reach(server, *words):
    return {(row["user"], row["address"]) for row in server.json("who-can", *words)}


def test_who_can_lists_users_and_where_from(server):
    everywhere = {("alice", "10.77.0.2"), ("alice", "fd77::2"), ("bob", "10.77.0.2")}
    assert reach(server, "SPARE") == everywhere
    rule = f"{server.policy}:14: allow user alice, bob to login"
    assert f"bob may login from client (fd77::2): {rule}\n" in server.netauth("who-can", 7000)
    assert "has no service 'other'" in server.netauth("who-can", "other", status=NOT_FOUND)


def test_who_can_tries_a_file_without_loading_it(server, tmp_path):
    (tmp_path / "new").write_text(
        "version 1\nservice demo port 7000 loopback\n"
        "deny user carol to login address 127.0.0.0/30\n"
        "allow user alice to login address 127.0.0.1\n"
        "allow group carol to login address 127.0.0.0/8\n"
    )
    assert reach(server, "demo", "--policy", tmp_path / "new") == {
        ("alice", "127.0.0.1"),
        ("carol", "127.0.0.0/8"),
    }
    assert server.json("status")["policy"] == str(server.policy)


@pytest.mark.parametrize(
    ("words", "status", "answer"),
    [
        ("bob login spare --address fd77::2", REFUSED, ":13: deny user bob to login service"),
        ("carol login demo", REFUSED, "carol may not login from client (10.77.0.2): no rule"),
        ("nobody login demo", REFUSED, "the user is not enrolled"),
        ("alice login demo --address 10.77.0.9", REFUSED, "no enrolled peer of the tunnel"),
        (f"{LISTENER} serve imap", 0, f"{LISTENER} may change-user at ::: "),
        ("root bind 7000 --udp", REFUSED, ":16: protect port 7000"),
        ("alice login demo --program /usr/bin/env", USAGE, "why login takes no --program"),
        ("alice use-other-protocols --address ::1", USAGE, "takes no --address"),
        ("alice authenticate 22 --address 10.77.0.1", 0, ":15: allow user alice to authenticate"),
    ],
)
def test_why_names_what_decides(server, words, status, answer):
    assert answer in server.netauth("why", *words.split(), status=status)


def test_a_bad_policy_leaves_the_old_one_in_force(client, server, tmp_path):
    (tmp_path / "bad").write_text("version 1\nservice demo port 7000\nallow user carol to\n")
    assert f"{tmp_path}/bad:3: " in server.netauth("load", tmp_path / "bad", status=BAD_INPUT)
    assert "only root may" in server.netauth("load", user="alice", status=REFUSED)
    assert client.ask("alice", "whoami") == "alice\n"


def test_a_reload_cuts_only_what_is_no_longer_allowed(client, server):
    alice, bob = Session(client, "alice"), Session(client, "bob")
    with server.loaded(server.policy.read_text().replace("alice, bob to", "alice, carol to")):
        bob.await_cut()
        assert alice.is_served() and client.ask("carol", "whoami") == "carol\n"
    assert alice.end() == 0


@pytest.mark.full
@pytest.mark.parametrize("count", [10_000, 39_980])
def test_a_large_policy_loads_and_its_last_rule_counts(client, server, count):
    filler = "".join(f"deny user {100_000 + i} to login\n" for i in range(count))
    with server.loaded(f"{server.policy.read_text()}{filler}allow user carol to login\n"):
        assert client.ask("carol", "whoami") == "carol\n"
        assert server.json("why", "carol", "login", "demo")[0]["line"] == 23 + count


@pytest.mark.full
def test_permissive_mode_logs_what_it_would_deny(client, server):
    with server.loaded(server.policy.read_text() + "mode permissive\nprotect port 7600\n"):
        assert client.ask("carol", "whoami") == "carol\n"
        with server.inside(), socket.socket() as sock:
            sock.bind(("", 7600))
        assert server.json("status")["mode"] == "permissive"
    wait_until(lambda: "port=7600 tag=24 permissive=1" in server.run("dmesg"))
    client.ask("carol", "", status=REFUSED)


@pytest.mark.full
def test_a_rule_for_a_program_follows_its_upgrade_and_outlasts_its_removal(client):
    def connect(program, status=0):
        words = [program, "connect", SERVER, 7000]
        return client.run(*words, user="alice", given="whoami", status=status)

    program = Path(shutil.copy("/usr/bin/netauth", "/usr/bin/mail-client"))
    head = "version 1\ntunnel wg0\nreauthenticate 5s\nhandshake 10min\n"
    with client.loaded(f"{head}allow user alice program {program} to authenticate\n"):
        assert connect(program) == "alice\n"
        assert "does not let this user and program" in connect("netauth", REFUSED)
        why = ["why", "alice", "authenticate", 7000, "--address", SERVER]
        client.netauth(*why, "--program", program)
        client.netauth(*why, status=REFUSED)

        for replace in (True, False):
            program.unlink()
            if replace:
                shutil.copy("/usr/bin/netauth", program)
            wait_until(lambda: client.json("status")["accounts"] == "current")
            assert not replace or connect(program) == "alice\n"


@pytest.mark.full
def test_a_namespace_has_its_own_policy_until_it_is_unloaded(server, tmp_path):
    def netauth(*words, status=0):
        return site.run("ip", "netns", "exec", "third", "netauth", *words, status=status)

    def bind():
        with site.inside(), socket.socket() as sock:
            sock.bind(("", 7700))

    subprocess.run("ip netns add third".split(), check=True)
    site = Site("third")
    assert "has no policy" in site.netauth("serve", 7000, "id", status=NOT_READY)
    (tmp_path / "policy").write_text("version 1\nprotect port 7700\n")
    assert netauth("load", "--config", tmp_path).endswith("1 rule, 0 services, in force\n")
    with pytest.raises(PermissionError):
        bind()
    site.netauth("unload")
    bind()
    wait_until(lambda: not server.run("ip", "netns", "pids", "third"))
    status = json.loads(site.netauth("status", "--json", status=NOT_READY))
    assert (status["hooks"], status["policy"]) == ("active", None)
