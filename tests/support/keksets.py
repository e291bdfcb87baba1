# SPDX-License-Identifier: GPL-2.0-or-later
"""Documentation/kek-sets.md, on python-cryptography: a token's sums, and the keys they lead to."""

import os
import struct
from collections.abc import Mapping

from cryptography.hazmat.primitives.ciphers import aead, algorithms
from cryptography.hazmat.primitives.kdf.kbkdf import KBKDFCMAC, CounterLocation, Mode
from cryptography.hazmat.primitives.keywrap import aes_key_unwrap, aes_key_wrap

HEAD, REF, SLOT, WRAPPED = 8, 20, 48, 40


def kdf(key: bytes, label: bytes, context: bytes = b"") -> bytes:
    layout = (64, 1, 2, CounterLocation.BeforeFixed)
    return KBKDFCMAC(algorithms.AES, Mode.CounterMode, *layout, label, context, None).derive(key)


def siv_encrypt(key: bytes, context: bytes, label: bytes, text: bytes) -> bytes:
    return aead.AESSIV(key).encrypt(text, [context, label])


def siv_decrypt(key: bytes, context: bytes, label: bytes, data: bytes) -> bytes:
    return aead.AESSIV(key).decrypt(data, [context, label])


def local_ref(key: bytes) -> bytes:
    return kdf(key, b"ncr kek id 1")[:16] + bytes(4)


def make_set(keks: Mapping[bytes, bytes], local: bool = False) -> bytes:
    """`keks` maps each KEK's id and epoch, as stored, to its bytes."""
    head = struct.pack("<4sBBBx", b"NCRK", 1, len(keks), local) + b"".join(keks)
    secret = os.urandom(32)
    slots = (siv_encrypt(kdf(kek, b"ncr kek 1"), head, b"set key", secret) for kek in keks.values())
    return head + b"".join(slots)


def split(data: bytes) -> tuple[bytes, bytes]:
    """The descriptor that `data` starts with, and the rest."""
    size = HEAD + data[5] * (REF + SLOT)
    return data[:size], data[size:]


def refs(descriptor: bytes) -> list[bytes]:
    return [descriptor[HEAD + i * REF :][:REF] for i in range(descriptor[5])]


def set_key(descriptor: bytes, keks: Mapping[bytes, bytes]) -> bytes:
    """Raises KeyError if none of `keks` is in the set."""
    head = descriptor[: HEAD + descriptor[5] * REF]
    for i, ref in enumerate(refs(descriptor)):
        if ref in keks:
            slot = descriptor[len(head) + i * SLOT :][:SLOT]
            return siv_decrypt(kdf(keks[ref], b"ncr kek 1"), head, b"set key", slot)
    raise KeyError("no KEK of this set")


def wrap(secret: bytes, directory_key: bytes) -> bytes:
    return aes_key_wrap(secret, directory_key)


def unwrap(secret: bytes, wrapped: bytes) -> bytes:
    return aes_key_unwrap(secret, wrapped)


def siv_key(directory_key: bytes) -> bytes:
    return kdf(directory_key, b"ncr siv 1")


def file_key(directory_key: bytes, nonce: bytes) -> bytes:
    return kdf(directory_key, b"ncr xts 1", nonce)


def in_version(descriptor: bytes, version: int) -> bytes:
    """As a volume of that format stores it. A token knows only version 1."""
    return descriptor[:4] + bytes([version]) + descriptor[5:]


def tag_key(directory_key: bytes, nonce: bytes) -> bytes:
    return kdf(directory_key, b"ncr tag 1", nonce)[:32]
