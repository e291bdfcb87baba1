# SPDX-License-Identifier: GPL-2.0-or-later
"""The form of a request: each way to get it wrong has its own errno."""

import ctypes
import errno
import mmap
import os
import re
import struct

import pytest

from support.ncr_ioctl import (
    ATTRS,
    CALL,
    CLONE,
    COMMANDS,
    CRYPTS,
    SIGNS,
    VERSION,
    Device,
    N,
    address,
    attribute,
    encode,
    refused,
)
from support.paths import ROOT

GOOD = encode({"type": N.TYPE_AES, "flags": CRYPTS})
SHA256 = {"operation": N.OP_DIGEST, "algorithm": N.ALG_DIGEST, "hash": N.HASH_SHA256}
UNMAPPED, KERNEL = 0x1000, 0xFFFFFFFF81000000


def test_version(ncr):
    assert ncr.ioctl(VERSION) == N.ABI_VERSION == 2


@pytest.mark.parametrize(
    "number", [0xB9FF, COMMANDS["status"] + 0x70, COMMANDS["status"] + (8 << 16), 0x4010B900]
)
def test_unknown_ioctl(ncr, number):
    with refused(errno.ENOTTY):
        ncr.ioctl(number, CALL.pack(CALL.size, 0, 0))


@pytest.mark.parametrize(
    ("stream", "number", "reason"),
    [
        (GOOD + attribute(N.ATTR_BITS, b"\0\1"), errno.EINVAL, "not 32 bits"),
        (GOOD + attribute(N.ATTR_TYPE, N.TYPE_AES), errno.EINVAL, "twice"),
        (GOOD + struct.pack("<HH", 2, N.ATTR_BITS), errno.EINVAL, "shorter than its own header"),
        (GOOD + attribute(N.ATTR_INPUT, bytes(8)), errno.EINVAL, "wrong length"),
        (GOOD + attribute(N.ATTR_PREHASHED, 2), errno.EINVAL, "value"),
        (GOOD[:-1], errno.EPROTO, "cut short"),
        (GOOD + b"\x08\0", errno.EPROTO, "cut short"),
        (GOOD + attribute(N.ATTR_SECRET, bytes(N.MAX_VALUE + 1)), errno.E2BIG, "longer than"),
        (GOOD + bytes(N.MAX_CALL), errno.E2BIG, "request is longer"),
        (GOOD + attribute(999, 1), errno.EOPNOTSUPP, "999 is unknown"),
        (GOOD + attribute(0, 1), errno.EOPNOTSUPP, "0 is unknown"),
        (GOOD + attribute(0x8000 | N.ATTR_BITS, 256), errno.EOPNOTSUPP, "unknown"),
        (GOOD + attribute(N.ATTR_MAX_KEYS, 1), errno.EOPNOTSUPP, "unknown"),
        (GOOD + attribute(N.ATTR_IV, bytes(16)), errno.EOPNOTSUPP, "no use here"),
        (encode({"type": N.TYPE_AES}), errno.ENODATA, f"{N.ATTR_FLAGS} is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_attributes(ncr, stream, number, reason):
    assert ncr.send("key_generate", GOOD) > 0
    with refused(number, reason):
        ncr.send("key_generate", stream)


def test_bad_header(ncr):
    with refused(errno.EPROTO, "shorter than its header"):
        ncr.send("key_generate", GOOD, size=CALL.size - 1)
    for flags in (N.CALL_MEASURE, 1 << 31):
        with refused(errno.EOPNOTSUPP, "call flags"):
            ncr.send("key_generate", GOOD, flags)


def test_last_attribute_needs_no_padding(ncr):
    stream = encode({"type": N.TYPE_GENERIC, "flags": SIGNS, "secret": bytes(17)})
    assert ncr.info(ncr.send("key_import", stream[:-3]))["bits"] == 17 * 8


@pytest.mark.parametrize("bad", [0, UNMAPPED, KERNEL, 1 << 62])
@pytest.mark.parametrize("size", [16, 65536])
def test_bad_pointers(ncr, bad, size):
    good = ctypes.create_string_buffer(size + 32)
    here, there = (address(good), size), (bad, size)
    gcm = {
        "operation": N.OP_ENCRYPT,
        "key": ncr.generate(N.TYPE_AES, CRYPTS),
        "algorithm": N.ALG_AES_GCM,
        "iv": bytes(12),
    }
    buffers = {"input": here, "aad": here, "output": (address(good), size + 16)}
    assert ncr.call("session_once", **gcm, **buffers) == size + 16
    for name, (_, length) in buffers.items():
        with refused(errno.EFAULT):
            ncr.call("session_once", **gcm, **buffers | {name: (bad, length)})
    with refused(errno.EFAULT):
        ncr.read("session_once", **SHA256, input=there)
    with refused(errno.EFAULT):
        ncr.ioctl(COMMANDS["status"], bad)


def test_request_that_runs_off_its_page(ncr):
    with mmap.mmap(-1, 8192) as pages:
        start = ctypes.addressof(ctypes.c_char.from_buffer(pages))
        pages[4096 - CALL.size : 4096 + len(GOOD)] = CALL.pack(CALL.size + len(GOOD), 0, 0) + GOOD
        assert ncr.ioctl(COMMANDS["key_generate"], start + 4096 - CALL.size) > 0
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(start + 4096), 4096, 0) == 0
        with refused(errno.EFAULT):
            ncr.ioctl(COMMANDS["key_generate"], start + 4096 - CALL.size)


def test_bad_reason_pointer_keeps_the_errno(ncr):
    with refused(errno.ENODATA):
        ncr.ioctl(COMMANDS["status"], CALL.pack(CALL.size, 0, UNMAPPED))


def test_oversized_buffer(ncr):
    with refused(errno.E2BIG, "one call"):
        ncr.read("session_once", **SHA256, input=(UNMAPPED, 2**30 + 1))
    with refused(errno.E2BIG, "no stored key"):
        ncr.unseal(bytes(N.MAX_CALL + 1))


def test_short_output_names_the_room_needed(ncr):
    with refused(errno.ERANGE, "room for 32 bytes"):
        ncr.read("session_once", 31, **SHA256)
    assert len(ncr.read("session_once", 32, **SHA256)) == 32


def test_stale_handles(ncr):
    key = ncr.generate(N.TYPE_AES, CRYPTS)
    with Device() as other, refused(errno.ESTALE):
        other.info(key)
    ncr.close(key)
    assert ncr.generate(N.TYPE_AES, CRYPTS) != key
    for handle in (key, 0, 2**32 - 1):
        for command in ("key_close", "key_copy"):
            with refused(errno.ESTALE, "not open"):
                ncr.call(command, key=handle)
        for command in ("session_update", "session_final", "session_abort"):
            with refused(errno.ESTALE, "not open"):
                ncr.call(command, session=handle)


def test_clone_shares_keys_and_nothing_else(ncr):
    key, session = ncr.generate(N.TYPE_EC_P256, SIGNS), ncr.call("session_init", **SHA256)
    with Device(ncr.ioctl(CLONE)) as clone:
        assert not os.get_inheritable(clone.fd)
        assert ncr.verifies(key, b"message", clone.sign(key))
        with refused(errno.ESTALE):
            clone.call("session_abort", session=session)
        clone.close(key)
        assert clone.generate(N.TYPE_AES, CRYPTS) != key
    assert ncr.sign(key)
    ncr.call("session_abort", session=session)


def test_garbage_is_only_ever_refused(ncr, rng, rounds):
    """Whatever comes back is an errno that the header lists."""
    header = (ROOT / "ncr/include/uapi/linux/ncr.h").read_text()
    documented = {getattr(errno, name) for name in re.findall(r"\*   (E[A-Z0-9]+)", header)}
    commands = sorted(set(COMMANDS) - {"master_key_set"})
    seen = set()
    for _ in range(200 * rounds):
        stream = bytearray()
        for _ in range(rng.randint(0, 5)):
            value = rng.randrange(24) if rng.random() < 0.7 else rng.randbytes(rng.randrange(20))
            stream += attribute(rng.randrange(len(ATTRS) + 1), value)
        if stream and rng.random() < 0.3:
            stream[rng.randrange(len(stream))] = rng.randrange(256)
        try:
            result = ncr.send(command := rng.choice(commands), bytes(stream))
            if command == "token_watch":
                os.close(result)
        except OSError as error:
            seen.add(error.errno)
    assert {errno.EINVAL, errno.EOPNOTSUPP, errno.EPROTO} <= seen <= documented
