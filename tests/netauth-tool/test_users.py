# SPDX-License-Identifier: GPL-2.0-or-later
"""Users and hosts: enroll, revoke, status, disabled accounts, and the real audit log."""

import base64
import os
import re
import subprocess
from pathlib import Path

import pytest

from support.netauth_sites import (
    BAD_INPUT,
    BAD_RECORD,
    CONFLICT,
    NOT_FOUND,
    REFUSED,
    SERVER,
    USAGE,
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
    assert status["hosts"] == [host | {"until": None, "in_roster": False}]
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
    server.netauth("load")
    assert client.ask("alice", "whoami") == "alice\n"


def test_locking_stops_a_user_who_never_had_a_password(client, server, dave):
    assert "\ndave:!:" in Path("/etc/shadow").read_text()
    introduce(client, server, dave)
    session = Session(client, dave)
    shell("usermod --lock dave")
    session.await_cut()
    assert (dave, "locked") in states(server)


@pytest.mark.full
@pytest.mark.parametrize("lock", ["usermod --lock dave", "passwd -qd dave; passwd -ql dave"])
def test_locking_stops_a_user_whose_line_was_written_by_hand(lone, dave, lock):
    lone.policy.write_text("version 1\n")
    lone.write_enrolled(dave)
    assert "its field is now '*'" in lone.reboot()
    lone.reboot()
    assert states(lone) == [(dave, "active")]
    shell(lock)
    for _ in range(2):
        lone.reboot()
        assert states(lone) == [(dave, "locked")]


@pytest.mark.full
def test_the_next_user_of_a_uid_does_not_get_its_key(client, server, dave):
    introduce(client, server, dave)
    number = uid(dave)
    shell(f"userdel --force dave; useradd -l -u {number} heir")
    try:
        for user in "root", "heir":
            refusal = client.netauth("enroll", "heir", user=user, status=CONFLICT)
            assert "was made for dave" in refusal
        assert "this host's policy" in client.ask("heir", "", status=REFUSED)
    finally:
        shell("userdel heir")


@pytest.mark.parametrize("first", ["version 1", pytest.param("vrsion 1", marks=pytest.mark.full)])
def test_bad_lines_neither_stop_a_revocation_nor_undo_it_when_mended(lone, first):
    enrolled = lone.folder / "enrolled"
    lone.policy.write_text("version 1\nservice demo port 1 loopback\nallow anyone to login\n")
    lone.write_enrolled("alice", "bob")
    lone.reboot()
    second = f"bob {uid('bob')} {base64.b64encode(bytes(range(32))).decode()} oops"
    bad = ['"open', "tunnel wg0 port", "host half"]
    text = enrolled.read_text().replace("version 1", first)
    enrolled.write_text(text + "\n".join([*bad, f"user {second}"]))
    lone.netauth("revoke", "bob")
    assert {row["user"] for row in lone.json("who-can", "demo")} == {"alice"}
    assert enrolled.read_text().splitlines()[-4:] == [*bad, f"revoked {second}"]


@pytest.mark.full
def test_a_revocation_added_by_hand_outranks_the_line_above(lone):
    enrolled = lone.folder / "enrolled"
    lone.policy.write_text("version 1\n")
    lone.write_enrolled("bob")
    text = enrolled.read_text()
    enrolled.write_text(text + text.splitlines()[-1].replace("user", "revoked", 1))
    lone.reboot()
    assert states(lone) == [("bob", "revoked")]


def peers(site, interface="wg0"):
    return site.run("wg", "show", interface, "peers").split()


def add_host(site):
    key = base64.b64encode(os.urandom(32)).decode()
    site.netauth("enroll", "--host", "spare", "--key", key, "--address", "10.77.0.9")
    return key


def test_a_host_whose_line_is_deleted_leaves_the_tunnel(server):
    enrolled = server.folder / "enrolled"
    before, (others,) = enrolled.read_text(), peers(server)
    key = add_host(server)
    enrolled.write_text(enrolled.read_text().replace("10.77.0.9", "10.77.0.999"))
    server.netauth("load")
    assert key in peers(server)
    enrolled.write_text(before)
    wait_until(lambda: peers(server) == [others])


@pytest.mark.full
def test_a_revoked_host_leaves_a_tunnel_of_ones_own_and_other_peers_stay(lone):
    other = base64.b64encode(os.urandom(32)).decode()
    lone.policy.write_text("version 1\ntunnel wg0\n")
    lone.reboot()
    key = add_host(lone)
    lone.run("ip", "link", "add", "wg0", "type", "wireguard")
    words = "wg", "set", "wg0", "private-key", "/dev/stdin", "peer", key, "peer", other
    lone.run(*words, given=lone.run("wg", "genkey"))
    lone.netauth("revoke", "--host", "spare")
    assert peers(lone) == [other]


@pytest.mark.full
def test_a_tunnel_that_moves_to_another_interface_leaves_no_peer_behind(lone):
    lone.policy.write_text("version 1\n")
    lone.reboot()
    for option in "--port=1", "--interface=wg1", "--endpoint=a:1":
        assert "with no ADDRESS/LENGTH takes no" in lone.netauth("tunnel", option, status=USAGE)
    lone.netauth("tunnel", "10.77.0.1/24")
    key = add_host(lone)
    lone.netauth("tunnel", "--interface", "wg1")
    assert lone.run("wg", "show", "interfaces") == "wg1\n" and peers(lone, "wg1") == [key]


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
