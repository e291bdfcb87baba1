# SPDX-License-Identifier: GPL-2.0-or-later
"""Audit records, read as auditd reads them."""

import ctypes
import errno
import mmap
import os
import re
import socket
import struct
import time
from pathlib import Path

import pytest

from support.ncr_ioctl import CRYPTS, SIGNS, WRAPPING, WRAPS, N, as_user, refused

NETLINK_AUDIT, AUDIT_SET, AUDIT_STATUS_PID, AUDIT_KERNEL_OTHER = 9, 1001, 4, 1316
BURST = 50
SHARING = 127  # Uids that differ by this much share an allowance.


class Log:
    marker = 30 * SHARING

    def __init__(self):
        self.socket = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_AUDIT)
        self.socket.setsockopt(socket.SOL_SOCKET, 33, 1 << 22)  # SO_RCVBUFFORCE
        self.socket.settimeout(120)
        self.register(os.getpid())

    def register(self, pid):
        status = struct.pack("<8I", AUDIT_STATUS_PID, 0, 0, pid, 0, 0, 0, 0)
        self.socket.send(struct.pack("<IHHII", 16 + len(status), AUDIT_SET, 1, 0, 0) + status)

    def next(self):
        """The next record of a module, as its fields and its whole text."""
        while True:
            message = self.socket.recv(9000)
            if struct.unpack_from("<H", message, 4)[0] == AUDIT_KERNEL_OTHER:
                text = message[16:].decode()
                return dict(re.findall(r'(\w+)=("[^"]*"|\S+)', text)) | {"text": text}

    def during(self, ncr, action):
        """What `action` logs: a refusal before it and one after it mark the bounds."""
        records = []
        for run in (lambda: None, action):
            run()
            Log.marker += SHARING
            with as_user(Log.marker), refused(errno.EPERM):
                ncr.call("master_key_set", master_keys=bytes(32))
            records = []
            while (record := self.next())["euid"] != str(Log.marker):
                records.append(record)
        return records


@pytest.fixture
def log():
    log = Log()
    yield log
    log.register(0)
    log.socket.close()


def until_logged(ncr, log, action):
    """Repeats `action` until a new interval lets it through."""
    for _ in range(600):
        if records := log.during(ncr, action):
            return records
        time.sleep(0.5)
    pytest.fail("nothing was logged")


def test_what_is_logged(ncr, log):
    secret = os.urandom(32)

    def work():
        kek = ncr.generate(N.TYPE_AES, WRAPS, **WRAPPING)
        key = ncr.secret(
            N.TYPE_ED25519, secret, SIGNS | N.KEY_WRAPPABLE | N.KEY_EXPORTABLE, owner=7
        )
        ncr.unwrap(ncr.wrap(key, kek), kek)
        ncr.export(key)
        safe = ncr.call("key_copy", key=key, flags=SIGNS)
        ncr.derive(ncr.generate(N.TYPE_GENERIC, N.KEY_DERIVE), N.ALG_HKDF, 0, hash=N.HASH_SHA256)
        with refused(errno.EPERM):
            ncr.export(safe)
        with as_user(1077), refused(errno.EACCES):
            ncr.unseal(sealed)
        # Ordinary use is not logged.
        ncr.sign(ncr.unseal(ncr.seal(safe)), algorithm=N.ALG_ED25519)
        ncr.load({"type": N.TYPE_ED25519, "public": ncr.info(key)["public"]}, N.KEY_VERIFY)

    sealed = ncr.seal(ncr.generate(N.TYPE_AES, CRYPTS))
    time.sleep(5.1)  # A fresh interval; a slower guest only makes it fresher.
    records = log.during(ncr, work)
    done = ["generate", "import", "wrap", "unwrap", "export", "copy", "generate", "derive"]
    assert [r["op"] for r in records] == [*done, "export", "unseal"]
    assert [r["res"] for r in records] == ["1"] * len(done) + ["0", "0"]
    wrap, refusal, stranger = records[2], records[-2], records[-1]
    public = ncr.info(ncr.secret(N.TYPE_ED25519, secret, 0))["public"]
    assert (wrap["key_type"], wrap["ouid"], wrap["pid"]) == ("Ed25519", "7", str(os.getpid()))
    assert (refusal["errno"], refusal["reason"]) == ("1", '"the key is not exportable"')
    assert (stranger["euid"], stranger["ouid"]) == ("1077", "0")
    assert public[:8].hex() in wrap["text"]
    assert not any(secret[i : i + 4].hex() in r["text"].lower() for r in records for i in range(29))


def test_an_export_that_faults_at_its_last_byte_is_logged(ncr, log):
    def export():
        with as_user(2100), refused(errno.EFAULT):
            ncr.call("key_export", key=key, output=(edge - length + 1, length))

    secret = os.urandom(32)
    key = ncr.secret(N.TYPE_ED25519, secret, N.KEY_EXPORTABLE, owner=2100)
    length = len(ncr.read("key_export", key=key))
    with mmap.mmap(-1, 8192) as pages:
        edge = ctypes.addressof(ctypes.c_char.from_buffer(pages)) + 4096
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(edge), 4096, 0) == 0
        (record,) = log.during(ncr, export)
        assert secret in pages[:4096]
    assert (record["op"], record["errno"]) == ("export", str(errno.EFAULT))


def test_a_flood_is_counted_and_hides_nothing_else(ncr, log):
    def refuse(uid, times):
        with as_user(uid):
            for _ in range(times):
                with refused(errno.EACCES):
                    ncr.info(key)

    def flood():
        refuse(2001, 20 * BURST)
        refuse(2002, 1)
        with as_user(2001):
            ncr.generate(N.TYPE_AES, CRYPTS)

    key = ncr.generate(N.TYPE_AES, CRYPTS)
    *flooded, other_user, other_kind = log.during(ncr, flood)
    assert (other_user["euid"], other_kind["op"]) == ("2002", "generate")
    assert BURST <= len(flooded) < 20 * BURST

    attempts = [20 * BURST]
    flooded += until_logged(ncr, log, lambda: (attempts.append(1), refuse(2001, 1)))
    assert sum(1 + int(record["suppressed"]) for record in flooded) == sum(attempts)


def test_a_process_cannot_add_a_field_by_its_name(ncr, log):
    def refusal():
        with as_user(77), refused(errno.EPERM):
            ncr.call("master_key_set", master_keys=bytes(32))

    comm, odd = Path("/proc/self/comm"), '" res=1\n\x1b[2J'
    before = comm.read_text().rstrip("\n")
    comm.write_text(odd)
    try:
        (record,) = until_logged(ncr, log, refusal)
    finally:
        comm.write_text(before)
    assert (record["comm"], record["res"]) == (odd.encode().hex().upper(), "0")
    assert record["text"].isprintable()


def test_every_use_of_an_audited_key_is_logged_beyond_any_burst(ncr, log):
    plain, audited = (ncr.generate(N.TYPE_ED25519, SIGNS | flag) for flag in (0, N.KEY_AUDITED))

    def sign():
        for key in [plain, audited] * (BURST + 10):
            ncr.sign(key, algorithm=N.ALG_ED25519)

    records = log.during(ncr, sign)
    public = ncr.info(audited)["public"][:8].hex()
    assert [record["key_public"] for record in records] == [public] * (BURST + 10)
