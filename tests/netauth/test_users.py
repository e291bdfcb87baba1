# SPDX-License-Identifier: GPL-2.0-or-later
"""Users and hosts: enroll, revoke, status, disabled accounts, and the real audit log."""

import base64
import os
import re
import subprocess

import pytest

from sites import (
    BAD_INPUT,
    BAD_RECORD,
    CONFLICT,
    NOT_FOUND,
    REFUSED,
    SERVER,
    Session,
    processes,
    uid,
)
from support.shell import wait_until

pytestmark = pytest.mark.guest


def states(site, kind="users"):
    return [(row["name"], row["state"]) for row in site.json("status")[kind]]


def introduce(client, server, name, *more, by="root"):
    """Returns the words of the command that enrolled the user on the server."""
    words = client.netauth("enroll", name, *more, user=by).split()
    server.run(*words)
    return words


def shell(command):
    subprocess.run(command, shell=True, check=True)


def test_status_shows_the_tunnel_users_and_hosts(client, server):
    client.ask("alice", "")
    status = server.json("status")
    facts = [status[name] for name in ("hooks", "file", "mode", "link", "watcher", "accounts")]
    assert facts == ["active", "loaded", "enforcing", "up", "running", "current"]
    assert status["counters"]["signed"] > 0
    key = client.run("wg", "show", "wg0", "public-key").strip()
    host = {"name": "client", "state": "peer", "key": key, "addresses": "10.77.0.2,fd77::2"}
    assert status["hosts"] == [host]
    assert [user["name"] for user in status["users"]] == ["alice", "bob", "carol"]
    assert re.search(r"^user +alice +active ", server.netauth("status"), flags=re.MULTILINE)
    public = server.netauth("status", user="bob")
    assert "hooks      active\n" in public and "alice" not in public


def test_a_revoked_user_loses_connections_and_processes_until_given_a_new_key(client, server, dave):
    old = introduce(client, server, dave)
    session, other = Session(client, dave), Session(client, "bob")
    session.ask("setsid sleep 1000 </dev/null >/dev/null & echo")
    server.policy.write_text("an edit that is not finished")
    server.netauth("revoke", dave)
    session.await_cut()
    wait_until(lambda: not processes(dave))
    assert other.is_served() and other.end() == 0
    assert "the server refuses" in client.ask(dave, "", status=REFUSED)
    assert "that key was revoked" in server.run(*old, status=CONFLICT)

    client.netauth("revoke", dave)
    assert "this host's policy" in client.ask(dave, "", status=REFUSED)
    assert introduce(client, server, dave) != old
    assert client.ask(dave, "whoami") == "dave\n"
    assert states(server)[-2:] == [(dave, "revoked"), (dave, "active")]


@pytest.mark.parametrize(
    ("state", "disable", "enable"),
    [
        ("locked", "usermod --lock bob", "usermod --unlock bob"),
        pytest.param("expired", "chage -E 0 bob", "chage -E -1 bob", marks=pytest.mark.full),
        pytest.param("expired", "chage -d9 -M1 -I1 bob", "chage -I-1 bob", marks=pytest.mark.full),
    ],
)
def test_a_disabled_account_is_cut_off_with_no_reload(client, server, state, disable, enable):
    session, other = Session(client, "bob"), Session(client, "alice")
    shell(disable)
    try:
        session.await_cut()
        client.ask("bob", "", status=REFUSED)
        assert f"the user is {state}" in server.netauth("why", "bob", "login", 7000, status=REFUSED)
        assert other.is_served() and other.end() == 0
    finally:
        shell(enable)
    for site in (client, server):
        wait_until(lambda site=site: site.json("status")["accounts"] == "current")
    assert client.ask("bob", "whoami") == "bob\n"


@pytest.mark.full
def test_a_deleted_account_is_cut_off_though_the_policy_names_it(client, server, dave):
    introduce(client, server, dave)
    session = Session(client, dave)
    shell("userdel --force dave 2>/dev/null")
    session.await_cut()
    assert (dave, "deleted") in states(server)
    assert "there is no user 'dave'" in server.netauth("load", status=BAD_INPUT)


@pytest.mark.full
def test_a_change_of_groups_reaches_the_next_worker(client, server):
    assert client.ask("bob", "id -Gn") == "bob\n"
    shell("usermod --groups root,mail bob")
    wait_until(lambda: client.ask("bob", "id -Gn") == "bob mail\n")
    shell("usermod --groups '' bob")
    wait_until(lambda: client.ask("bob", "id -Gn") == "bob\n")


@pytest.mark.full
def test_users_make_their_own_keys_which_serve_nothing_else(client, server, dave):
    shell(f"ncrtool delete netauth-{uid(dave)} 2>/dev/null || true")
    assert "only root may" in client.netauth("enroll", "bob", user=dave, status=REFUSED)
    words = introduce(client, server, dave, by=dave)
    assert client.netauth("enroll", user=dave).split() == words
    assert client.ask(dave, "whoami") == "dave\n"
    for command in ("sign", "export"):
        attempt = client.start("ncrtool", command, f"netauth-{uid(dave)}", user=dave)
        assert attempt.communicate(b"text")[0] == b"" and attempt.returncode == REFUSED


@pytest.mark.full
def test_enroll_and_revoke_refuse_what_makes_no_sense(server):
    alices = server.json("status")["users"][0]["key"]
    key = base64.b64encode(os.urandom(32)).decode()
    before = (server.folder / "enrolled").read_text()
    for words, status, cause in [
        ("enroll root", REFUSED, "root's uid or group"),
        ("enroll nosuch", NOT_FOUND, "there is no user 'nosuch'"),
        (f"enroll bob --key {alices[:-4]}", BAD_INPUT, "is not a key"),
        (f"enroll bob --key {alices}", CONFLICT, "the key is alice's already"),
        (f"enroll --host h --key {key} --address 10.77.0.0/24", CONFLICT, "is client's already"),
        (f"enroll --host client --key {key} --address 10.77.0.5", CONFLICT, "revoke it first"),
        ("revoke client", NOT_FOUND, "no user 'client' is enrolled"),
        ("tunnel 10.1.0.1/24 --interface wire", CONFLICT, "netauth did not make it"),
    ]:
        assert cause in server.netauth(*words.split(), status=status)
    assert (server.folder / "enrolled").read_text() == before


@pytest.mark.full
def test_a_revoked_host_loses_its_connections_and_the_tunnel(client, server):
    words = client.netauth("tunnel", "--endpoint", "10.76.0.2:51820").split()
    session = Session(client, "alice")
    server.netauth("revoke", "--host", "client")
    assert states(server, "hosts") == [] and server.run("wg", "show", "wg0", "peers") == ""
    session.await_cut()
    server.run(*words[:3], "client", *words[4:])
    assert client.ask("alice", "whoami") == "alice\n"


@pytest.mark.full
def test_a_host_counts_only_while_wireguard_agrees(server):
    (host,) = server.json("status")["hosts"]
    server.run("wg", "set", "wg0", "peer", host["key"], "allowed-ips", "10.77.0.3")
    assert states(server, "hosts") == [("client", "no-peer")]
    assert server.json("who-can", "demo") == []
    server.netauth("tunnel")
    assert states(server, "hosts") == [("client", "peer")]


def test_the_kernels_records_verify_until_they_are_edited(client, server):
    client.ask("alice", "")
    mark = f"op=login acct_uid={uid('alice')} "
    wait_until(lambda: mark in server.run("dmesg"))
    record = next(line for line in server.run("dmesg").splitlines() if mark in line)
    assert f"good: login by alice from 10.77.0.2 to {SERVER}" in server.netauth(
        "verify-log", given=record, user="nobody"
    )
    framed = record.replace(mark, f"op=login acct_uid={uid('bob')} ")
    assert "but alice signed it" in server.netauth("verify-log", given=framed, status=BAD_RECORD)
