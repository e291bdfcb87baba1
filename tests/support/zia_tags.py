# SPDX-License-Identifier: GPL-2.0-or-later
"""Where things are in a lower file of format 2, from Documentation/zia-format.md alone."""

import struct
from pathlib import Path

from support import gcm_siv

BLOCK, DIRECT, FANOUT, STATE = 4096, 206, 256, 640
ROOT, NO_END = STATE + 48, 2**64 - 1
# The first blocks of the trees of height 2 and 3.
SECOND = DIRECT + FANOUT
THIRD = SECOND + FANOUT**2


def offset_of(index: int) -> int:
    if index < DIRECT:
        return BLOCK * (1 + index)
    nodes, rest, height = 0, index - DIRECT, 1
    while rest >= FANOUT**height:
        nodes += sum(FANOUT**level for level in range(height))
        rest -= FANOUT**height
        height += 1
    nodes += sum(rest // FANOUT**level + 1 for level in range(1, height + 1))
    return BLOCK * (1 + index + nodes)


def tag_of(key: bytes, data: bytes, first: int, height: int) -> bytes:
    while data.endswith(bytes(16)):
        data = data[:-16]
    return gcm_siv.tag(key, data + struct.pack("<QQ", first, height)) if data else bytes(16)


def state(key: bytes, size: int, first: int, end: int, root: bytes = b"") -> bytes:
    body = struct.pack("<QQQ8x", size, first, end) + root
    return gcm_siv.tag(key, body + struct.pack("<QQ", 0, 255)) + body


def mark_of(lower: Path) -> tuple[int, int] | None:
    with lower.open("rb") as file:
        first, end = struct.unpack_from("<QQ", file.read(ROOT), STATE + 24)
    return (first, end) if end else None
