# SPDX-License-Identifier: GPL-2.0-or-later
"""The store's file format, written from Documentation/key-store.md and not from the library."""

import struct
import tempfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from support.libncr import C, Object, Store

LABEL, ID, VALUE, INFO = 1, 2, 3, 5
HEAD = struct.Struct("<8sIIQQ")


def seal(body: bytes) -> bytes:
    return body + struct.pack("<I", zlib.crc32(body))


def pack(kind: str, serial: int, fields: Mapping[int, bytes], version: int = 1) -> bytes:
    head = HEAD.pack(b"NCRSTORE", version, C[f"KIND_{kind}"], serial, 1)
    return seal(head + b"".join(struct.pack("<II", t, len(v)) + v for t, v in fields.items()))


def unpack(data: bytes) -> dict[int, bytes]:
    assert seal(data[:-4]) == data
    fields, rest = {}, data[HEAD.size : -4]
    while rest:
        tag, size = struct.unpack_from("<II", rest)
        fields[tag], rest = rest[8 : 8 + size], rest[8 + size :]
    return fields


def plant(folder: Path, kind: str, fields: Mapping[int, bytes], version: int = 1) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"1-{7:016x}.{kind.lower()}"
    path.write_bytes(pack(kind, 7, fields, version))
    return path


def info(**attrs: int) -> bytes:
    return b"".join(struct.pack("<HHI", 8, C[f"ATTR_{name}"], v) for name, v in attrs.items())


def item(kind: str, label: bytes, key_id: bytes = b"id", value: bytes = b"value") -> Object:
    """An object of any kind, for tests that need no module: the store never opens a seal."""
    with tempfile.TemporaryDirectory() as folder:
        fields = {LABEL: label, ID: key_id, VALUE: value, INFO: info(TYPE=C["TYPE_AES"])}
        plant(Path(folder, "x"), kind, fields)
        return Store(folder).find()[0]
