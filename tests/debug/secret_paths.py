# SPDX-License-Identifier: GPL-2.0-or-later
"""The guest's part of test_failing_keys.py. Each line of input names a path, and gives its secret.

The secret comes as two shares, and is whole only in one buffer, for one system call.
"""

import ctypes
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import failing
from support import ncr_ioctl as io
from support.ncr_ioctl import Device, N
from support.zia import volume

Shares = list[list[int]]
MESSAGE = bytes(5000)
SHA256 = {"hash": N.HASH_SHA256}


@contextmanager
def joined(shares: Shares, head: bytes = b"") -> Iterator[Any]:
    buffer = (ctypes.c_ubyte * (len(head) + len(shares[0])))(*head)
    for at, (one, other) in enumerate(zip(*shares, strict=True), len(head)):
        buffer[at] = one ^ other
    try:
        yield buffer
    finally:
        ctypes.memset(buffer, 0, len(buffer))


def load(ncr: Device, shares: Shares, flags: int) -> int:
    """The secret is the key's attributes."""
    policy = io.encode({"flags": flags})
    head = io.CALL.pack(io.CALL.size + len(policy) + len(shares[0]), 0, 0) + policy
    with joined(shares, head) as request:
        return ncr.ioctl(io.COMMANDS["key_import"], request)


def sign(ncr: Device, key: int, **how: int) -> None:
    assert ncr.verifies(key, MESSAGE, ncr.in_parts(N.OP_SIGN, key, [MESSAGE], **how), **how)


def use_aes(ncr: Device, key: int) -> None:
    for algorithm, size in (N.ALG_AES_GCM, 12), (N.ALG_AES_CBC_PAD, 16):
        how = {"algorithm": algorithm, "iv": bytes(size)}
        text = ncr.once(N.OP_ENCRYPT, key, MESSAGE, **how)
        assert ncr.in_parts(N.OP_DECRYPT, key, [text[:99], text[99:]], **how) == MESSAGE


def use_hkdf(ncr: Device, key: int) -> None:
    ncr.derive(key, N.ALG_HKDF, io.SIGNS, bits=256, **SHA256)


def use_rsa(ncr: Device, key: int) -> None:
    how = {"algorithm": N.ALG_RSA_OAEP, **SHA256}
    text = ncr.once(N.OP_ENCRYPT, key, b"short", **how)
    assert ncr.once(N.OP_DECRYPT, key, text, **how) == b"short"


def use_x25519(ncr: Device, key: int) -> None:
    peer = ncr.info(ncr.generate(N.TYPE_X25519, N.KEY_DERIVE))["public"]
    ncr.derive(key, N.ALG_X25519, io.SIGNS, peer=peer)


def use_ml_kem(ncr: Device, key: int) -> None:
    ncr.derive(key, N.ALG_ML_KEM_DECAPSULATE, io.SIGNS, peer=ncr.encapsulate(key, io.SIGNS)[1])


USES: dict[str, tuple[int, Callable[[Device, int], None]]] = {
    "aes": (io.CRYPTS, use_aes),
    "hmac": (io.SIGNS, lambda ncr, key: sign(ncr, key, **io.HMAC)),
    "hkdf": (N.KEY_DERIVE, use_hkdf),
    "p256": (io.SIGNS, lambda ncr, key: sign(ncr, key, **io.ECDSA)),
    "ed25519": (io.SIGNS, lambda ncr, key: sign(ncr, key, algorithm=N.ALG_ED25519)),
    "x25519": (N.KEY_DERIVE, use_x25519),
    "ml-dsa": (io.SIGNS, lambda ncr, key: sign(ncr, key, **io.ML_DSA)),
    "ml-kem": (io.KEM, use_ml_kem),
    "rsa": (io.CRYPTS, use_rsa),
}


def try_key(name: str, shares: Shares) -> None:
    flags, use = USES[name]

    def pass_on(ncr: Device, key: int) -> None:
        ncr.unseal(ncr.seal(ncr.call("key_copy", key=key)))
        kek = ncr.generate(N.TYPE_AES, io.WRAPS, **io.WRAPPING)
        ncr.unwrap(ncr.wrap(key, kek), kek)
        os.close(ncr.ioctl(io.CLONE))

    for turn in failing.turns():
        with turn, Device() as ncr:
            load(ncr, shares, flags)
    for work in use, pass_on:
        for turn in failing.turns():
            with Device() as ncr:
                key = load(ncr, shares, flags | N.KEY_WRAPPABLE)
                with turn:
                    work(ncr, key)


def try_file(shares: Shares) -> None:
    """The secret is a file's contents."""
    with volume("tmpfs") as made:
        for turn in failing.turns():
            with joined(shares) as data, turn, open(made.path / str(turn.number), "wb+", 0) as file:
                file.write(data)
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                os.preadv(file.fileno(), [data], 0)


def main() -> None:
    failing.aim()
    with Device() as kept:
        for name, shares in map(json.loads, sys.stdin):
            if name == "kept":
                load(kept, shares, io.SIGNS)
            elif name == "file":
                try_file(shares)
            else:
                try_key(name, shares)
            print("done")


if __name__ == "__main__":
    main()
