# SPDX-License-Identifier: GPL-2.0-or-later
"""The client that signs by itself. test_recipes.py has it on a kernel with no module."""

import os
import shutil
import signal
import socket
from pathlib import Path
from types import SimpleNamespace

import pytest

from support.netauth_sites import (
    BAD_INPUT,
    LISTENER,
    NOT_FOUND,
    NOT_READY,
    PORTABLE,
    REFUSED,
    SERVER,
    SYSTEM,
    USAGE,
)
from support.shell import wait_until

pytestmark = pytest.mark.guest

HOME = Path("/home/carol")
AGENT = HOME / "agent"
SOFTHSM = "/usr/lib/softhsm/libsofthsm2.so"
QUICK = "reauthenticate 1s\ngrace 15s\n"


@pytest.fixture(scope="module")
def carol(sites):
    """She has an agent and her own directory. The client's policy lets her kernel do nothing."""
    client, server = sites
    variables = ["env", f"HOME={HOME}", f"SSH_AUTH_SOCK={AGENT}"]

    def run(*words, **more):
        return client.run(*variables, *words, user="carol", **more)

    keys = {site.name: site.run("wg", "show", "wg0", "public-key").strip() for site in sites}
    agent = client.start("ssh-agent", "-D", "-a", AGENT, user="carol")
    wait_until(AGENT.exists)
    run("sh", "-c", "cd; ssh-keygen -q -t ed25519 -N '' -f key && ssh-add key")
    for name, number in ("server", 1), ("client", 2):
        addresses = f"10.77.0.{number},fd77::{number}"
        run(PORTABLE, "enroll", "--host", name, "--key", keys[name], "--address", addresses)
    enrolled = (server.folder / "enrolled").read_bytes()
    server.netauth(*run(PORTABLE, "enroll").split()[1:])
    with (
        server.loaded(server.policy.read_text() + "allow user carol to login\n"),
        client.loaded("version 1\ntunnel wg0\n"),
    ):
        yield SimpleNamespace(
            run=run,
            netauth=lambda *words, **more: run(PORTABLE, *words, **more),
            start=lambda *words: client.start(*variables, PORTABLE, *words, user="carol"),
        )
        (server.folder / "enrolled").write_bytes(enrolled)
    agent.terminate()
    agent.communicate()
    shutil.rmtree(HOME / ".config")


def whoami(carol, *words, status=0):
    return carol.netauth("connect", *words, given="echo $USER $REMOTE_ADDR", status=status)


def test_it_connects_by_name_and_by_address(carol, server):
    assert whoami(carol, "server", 7000) == "carol 10.77.0.2\n"
    assert whoami(carol, "fd77::1", 7000, "--identity", HOME / "key.pub") == "carol fd77::2\n"
    assert carol.run("netauth", "connect", "server", 7000, "--identity=agent", given="id -un")
    assert "does not let" in carol.run("netauth", "connect", "server", 7000, status=REFUSED)
    assert [user["weak"] for user in server.json("status")["users"]] == [False] * 3 + [True]
    assert "good: login by carol" in server.run("sh", "-c", "dmesg | netauth verify-log || true")


def test_a_users_pkcs11_module_never_runs_with_the_rights_of_netauth(carol, client):
    rules = "allow program /usr/bin/netauth to connect\ndeny anyone to connect port 7000\n"
    words = ["netauth", "connect", "server", 7000]
    with client.loaded(f"version 1\ntunnel wg0\nallow anyone to authenticate\n{rules}"):
        assert client.run(*words, user="alice", given="echo in") == "in\n"
        refusal = carol.run(*words, "--identity=agent", status=SYSTEM)
    assert "Permission denied" in refusal


def test_a_service_may_refuse_its_key(carol, server):
    policy = server.policy.read_text().replace("port 7000\n", "port 7000 no-weak-keys\n", 1)
    with server.loaded(policy):
        assert "the server refuses this user" in whoami(carol, "server", 7000, status=REFUSED)


def test_an_ssh_public_key_is_enrolled_as_weak_and_stays_so(carol, server):
    line = (HOME / "key.pub").read_text()
    server.netauth("enroll", "carol", "--key", line)
    key = server.json("status")["users"][-1]["key"]
    server.netauth("enroll", "carol", "--key", key)
    assert (server.folder / "enrolled").read_text().endswith(f"{key} weak\n")
    refusal = server.netauth("enroll", "carol", "--key", "ssh-rsa AAAAB3 c", status=BAD_INPUT)
    assert "only a whole one of type ssh-ed25519" in refusal


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("elsewhere 7000", NOT_FOUND, "'elsewhere' is no host"),
        ("10.76.0.1 7000", NOT_FOUND, "is no host"),
        ("server imap", USAGE, "'imap' is not a port"),
        ("server 7998", SYSTEM, "nothing serves that port"),
        ("server 7000 --identity /etc/passwd", BAD_INPUT, "is not 'agent'"),
        (f"server 7000 --identity {'B' * 42}A=", NOT_READY, "has not got that key"),
        ("server 7000 --identity pkcs11:nonsense=1", USAGE, "not a PKCS#11 URI"),
        ("server 7000 --identity pkcs11:?module-path=/no", NOT_READY, "cannot load /no"),
    ],
)
def test_it_says_why_it_fails(carol, words, status, cause):
    assert cause in whoami(carol, *words.split(), status=status)


@pytest.mark.parametrize(
    "trick", ["route {} 10.77.0.1/32 dev wire", "address {} 10.77.0.2/32 dev wire"]
)
def test_it_refuses_a_way_that_may_miss_the_tunnel(carol, client, trick):
    client.run("ip", *trick.format("add").split())
    try:
        assert "does not lead through a tunnel" in whoami(carol, SERVER, 7000, status=NOT_READY)
    finally:
        client.run("ip", *trick.format("delete").split())


def test_it_signs_again_and_is_cut_off_once_it_cannot(carol, server):
    def renewals():
        return server.json("status")["counters"]["renewed"]

    policy = server.policy.read_text().replace("grace 10min\n", QUICK)
    with server.loaded(policy):
        before = renewals()
        held = carol.start("connect", "server", 7000)
        wait_until(lambda: renewals() >= before + 2)
        held.stdin.write(b"echo here\n")
        held.stdin.flush()
        assert held.stdout.readline() == b"here\n"
        carol.run("ssh-add", "-D")
        try:
            assert held.wait() == SYSTEM
        finally:
            carol.run("ssh-add", HOME / "key")
        assert b"cannot authenticate again: ssh-agent will not sign" in held.communicate()[1]


def through(path):
    with socket.socket(socket.AF_UNIX) as sock:
        sock.connect(str(path))
        sock.sendall(b"id -un")
        sock.shutdown(socket.SHUT_WR)
        return sock.makefile().read()


def test_its_proxy_listens_on_a_private_socket_and_takes_over_a_dead_one(carol):
    door = HOME / "door"
    for _ in range(2):
        pid = int(carol.netauth("proxy", door, "server", 7000, "--background"))
        assert [through(door), through(door), door.stat().st_mode & 0o777] == [
            *["carol\n"] * 2,
            0o600,
        ]
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda: socket.socket(socket.AF_UNIX).connect_ex(str(door)))


@pytest.mark.full
def test_it_signs_with_a_pkcs11_token(carol, server):
    (HOME / "pin").write_bytes(b"\xef\xbb\xbf4711\r\n")
    carol.run(
        "sh",
        "-ec",
        f"""cd; mkdir -p tokens .config/softhsm2
        echo "directories.tokendir = $HOME/tokens" >.config/softhsm2/softhsm2.conf
        softhsm2-util --init-token --free --label card --pin 4711 --so-pin 471147
        for id in 01 02; do
            pkcs11-tool --module {SOFTHSM} --token-label card --pin 4711 --keypairgen \
                --key-type EC:edwards25519 --label key$id --id $id
        done""",
    )
    uri = f"--identity=pkcs11:token=card;object=key02?module-path={SOFTHSM}"
    pin = f"--pin-file={HOME}/pin"
    assert "several keys" in carol.netauth(
        "enroll", uri.replace(";object=key02", ""), pin, status=2
    )
    assert "add --pin-file" in carol.netauth("enroll", uri, status=USAGE)
    assert "PIN is incorrect" in carol.netauth("enroll", uri + "&pin-value=1234", status=REFUSED)
    assert "refuses" in whoami(carol, "server", 7000, uri, pin, status=REFUSED)
    server.netauth(*carol.netauth("enroll", uri, pin).split()[1:])
    assert whoami(carol, "server", 7000, uri, pin) == "carol 10.77.0.2\n"

    with server.background("serve", "spare", "--user", LISTENER, "sh"):
        pid = int(carol.netauth("proxy", HOME / "card", "server", 7001, uri, pin, "--background"))
        assert through(HOME / "card") == through(HOME / "card") == "carol\n"
        os.kill(pid, signal.SIGKILL)
