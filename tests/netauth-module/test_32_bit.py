# SPDX-License-Identifier: GPL-2.0-or-later
"""A 32-bit program calls all three modules. It is in this suite because netauth needs a world."""

import errno
import os
import struct
import subprocess
from collections import defaultdict

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from support import keksets
from support.ncr_ioctl import COMMANDS, CRYPTS, Device, N
from support.netauth_world import ALICE, SERVICE, outcome
from support.paths import BUILD
from support.zia import volume

CLIENT = BUILD / "tests/debug/client32"
NCR, ZIA, POLICY, SERVE, LOG_IN = range(5)


def start(part, fd, key=(0, 0), descriptor=b"", uid=0):
    order, feed = os.pipe()
    os.write(feed, struct.pack("<IiIiI4x", part, fd, len(descriptor), *key) + descriptor)
    os.close(feed)
    with open(order, "rb") as stdin:
        streams = {"stdin": stdin, "stdout": subprocess.PIPE, "pass_fds": {fd, key[0]} - {0}}
        return subprocess.Popen(CLIENT, user=uid, group=uid, text=True, **streams)


def results(client):
    found = defaultdict(list)
    for name, value in map(str.split, client.communicate()[0].splitlines()):
        found[name].append(int(value))
    assert client.returncode == 0
    return {name: values if values[1:] else values[0] for name, values in found.items()}


def test_ncr_answers_as_it_does_to_a_64_bit_caller():
    assert CLIENT.read_bytes()[:5] == b"\x7fELF\1"
    secret = os.urandom(32)
    cipher = Cipher(algorithms.AES(secret), modes.CBC(bytes(16))).encryptor()
    with Device() as ncr:
        found = results(start(NCR, ncr.fd, (0, ncr.secret(N.TYPE_AES, secret, CRYPTS))))
        errors = [outcome(ncr.send, name, b"") for name in sorted(COMMANDS, key=COMMANDS.get)]
    assert [-min(result, 0) for result in found.pop("empty") if result != -errno.ENOTTY] == errors
    last = list(cipher.update(bytes(12288))[-16:])
    assert found.pop("version") == N.ABI_VERSION
    assert found == {"reason": 1, "encrypted": 12288, "last-block": last}


def test_zia_reports_and_rekeys():
    secret = os.urandom(32)
    descriptor = keksets.make_set({keksets.local_ref(secret): secret}, local=True)
    with Device() as ncr, volume("tmpfs") as made:
        key = ncr.fd, ncr.secret(N.TYPE_AES, secret, 0, purpose=N.PURPOSE_DIRECTORY)
        (made.path / "file").write_text("kept")
        fd = os.open(made.path, os.O_RDONLY)
        found = results(start(ZIA, fd, key, descriptor))
        os.close(fd)
        assert (made.path / "file").read_text() == "kept"
    calls = dict.fromkeys(["lock", "begin", "directory", "entry", "finish", "status"], 0)
    values = {"version": 2, "next-size": len(descriptor), "locked": 1, "sets": 2, "listed": 48}
    assert found == calls | values


def test_netauth_takes_a_policy(host):
    calls = dict.fromkeys(["load", "status", "query", "unload"], 0)
    refusals = {"credentials": -errno.EINVAL, "attach": -errno.EEXIST, "detach": -errno.EBUSY}
    values = {"version": 2, "rules": 2, "tag": 101, "annex": 5, "annex-end": ord("x")}
    assert results(start(POLICY, host.control.fd)) == calls | refusals | values


def test_a_client_logs_in_and_the_server_becomes_its_user(world):
    listener = world.listen()
    with world.server:
        server = start(SERVE, listener.fileno(), uid=SERVICE)
    with world.client:
        key = world.ncr.fd, world.keys[ALICE]
        client = start(LOG_IN, world.client.control.fd, key, uid=ALICE)
    assert results(client) == {"connect": 0, "received": 5}
    assert results(server) == {"waiting": ALICE, "uid": ALICE, "sent": 5}
