# SPDX-License-Identifier: GPL-2.0-or-later
"""libnetauth, and the examples."""

import ctypes
import errno
import fcntl
import os
import re
import socket
import subprocess
from pathlib import Path

import pytest

from support.ncr_ioctl import as_user
from support.netauth_sites import LISTENER, SERVER, uid
from support.paths import BUILD, ROOT
from support.shell import is_listening, wait_until

POLLING = BUILD / "tests/netauth-tool/polling"


@pytest.mark.host
def test_it_exports_the_headers_functions_and_nothing_else():
    header = (ROOT / "lib/netauth/include/netauth.h").read_text()
    declared = re.findall(r"^\w[\w *]*?(\w+)\(", header, flags=re.MULTILINE)
    listing = ["nm", "-D", "--defined-only", BUILD / "lib/netauth/libnetauth.so.1"]
    exported = re.findall(r" [^A] (\S+)", subprocess.check_output(listing, text=True))
    assert "set_net_user" in declared
    assert sorted(exported) == sorted(f"{name}@@NETAUTH_1" for name in declared)


def check_counter(client, server, folder):
    def visit(user, address=SERVER):
        reply = client.run(folder / "counter-client", address, 7001, user=user)
        return tuple(map(int, re.findall(r"\d+", reply)))

    def is_ready():
        with server.inside():
            return is_listening(7001)

    with server.start(folder / "counter-server", "spare", user=LISTENER) as listener:
        try:
            wait_until(lambda: is_ready() or listener.poll() is not None)
            alice, bob = visit("alice"), visit("bob")
            assert (alice[0], alice[2], bob[0], bob[2]) == (uid("alice"), 1, uid("bob"), 1)
            assert visit("alice", "fd77::1") == (*alice[:2], 2)
            refusal = client.run(folder / "counter-client", SERVER, 7001, user="carol", status=1)
            assert "the server refuses this user" in refusal
        finally:
            listener.kill()
    wait_until(lambda: not is_ready())


@pytest.mark.guest
def test_the_example_keeps_one_worker_for_each_user(client, server):
    check_counter(client, server, BUILD / "Documentation/examples")


@pytest.mark.guest
@pytest.mark.full
def test_the_examples_build_as_their_comments_say(client, server):
    folder = ROOT / "Documentation/examples"  # Writes stay in the guest.
    for source in folder.glob("counter-*.c"):
        (command,) = re.findall(r"^ \*\t(.*)", source.read_text(), flags=re.MULTILINE)
        subprocess.run(command, shell=True, check=True, cwd=folder)
    check_counter(client, server, folder)


@pytest.mark.guest
def test_every_call_can_be_polled_and_a_worker_forked_beforehand(client, server):
    with server.start(POLLING, "serve", "spare", user=LISTENER) as listener:
        assert listener.stdout.readline() == b"ready\n"
        refusal = client.run(POLLING, "connect", SERVER, 7001, user="carol", status=1)
        assert refusal == "EKEYREJECTED, then ENOTCONN\n"
        assert client.run(POLLING, "connect", SERVER, 7001, user="bob") == f"{uid('bob')}\n"
        assert (listener.stdout.read(), listener.wait()) == (b"", 0)


@pytest.mark.guest
def test_a_process_keeps_its_key_only_while_the_user_and_the_file_stay(client, monkeypatch):
    library, store = ctypes.CDLL("libnetauth.so.1"), Path("/var/lib/ncr/keys")

    def visit(user):
        with client.inside(), as_user(uid(user)):
            fd = library.netauth_connect(SERVER.encode(), b"7000", 0)
            if fd < 0:
                return fd
            with socket.socket(fileno=fd) as conn:
                conn.sendall(b"echo $USER\n")
                return conn.recv(99).decode().strip()

    def held():
        """The descriptors of /dev/ncr, with the mark that libncr gives each one that it opens."""
        fds = [fd for fd in Path("/proc/self/fd").iterdir() if fd.resolve() == Path("/dev/ncr")]
        return {(int(fd.name), fcntl.fcntl(int(fd.name), fcntl.F_GETSIG)) for fd in fds}

    others = held()
    assert visit("alice") == "alice"
    (kept,) = held() - others
    assert (visit("alice"), held() - others) == ("alice", {kept})
    os.close(kept[0])
    assert (visit("alice"), visit("bob")) == ("alice", "bob")

    with monkeypatch.context() as patch:
        patch.setenv("NCR_STORE", "/nowhere")
        assert visit("bob") == -errno.ENOKEY
    assert visit("bob") == "bob"
    hidden = store.rename(store.with_name("hidden"))
    try:
        assert (visit("bob"), held()) == (-errno.ENOKEY, others)
    finally:
        hidden.rename(store)
