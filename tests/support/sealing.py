# SPDX-License-Identifier: GPL-2.0-or-later
"""The second implementation of sealed keys, on libsodium and hashlib."""

import hashlib
import os
import struct
from collections.abc import Mapping

from nacl import bindings

from support import keksets
from support.ncr_ioctl import Attrs, decode, encode


def master_id(master: bytes) -> bytes:
    return hashlib.blake2s(b"NCR master id 1", key=master, digest_size=16).digest()


def seal_key(master: bytes) -> bytes:
    return hashlib.blake2s(b"NCR seal key 1", key=master).digest()


def header(master: bytes, version: int = 1) -> bytes:
    start = b"NCRS" + struct.pack("<I", version) + master_id(master)
    return start + hashlib.blake2s(start, digest_size=8).digest()


def seal(master: bytes, attrs: Attrs, version: int = 1) -> bytes:
    head, nonce = header(master, version), os.urandom(24)
    encrypt = bindings.crypto_aead_xchacha20poly1305_ietf_encrypt
    return head + nonce + encrypt(encode(attrs), head, nonce, seal_key(master))


def unseal(master: bytes, sealed: bytes) -> Attrs:
    if sealed[:32] != header(master):
        raise ValueError("it is not sealed under this master key")
    decrypt = bindings.crypto_aead_xchacha20poly1305_ietf_decrypt
    return decode(decrypt(sealed[56:], sealed[:32], sealed[32:56], seal_key(master)))


def open_gate(attrs: Attrs, keks: Mapping[bytes, bytes]) -> Attrs:
    """The secret components of a gated key, from what unseal() gave."""
    descriptor, rest = keksets.split(attrs["gated_secret"])
    key = keksets.unwrap(keksets.set_key(descriptor, keks), rest[: keksets.WRAPPED])
    public, text = attrs.get("rsa_n") or attrs["public"], rest[keksets.WRAPPED :]
    return decode(keksets.siv_decrypt(keksets.siv_key(key), public, b"gated key", text))
