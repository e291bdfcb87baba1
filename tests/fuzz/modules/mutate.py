# SPDX-License-Identifier: GPL-2.0-or-later
"""Makes bad input out of good."""

from random import Random

# None lies where Python's heap does, in case it lands in an address that the kernel writes to.
EDGES: list[int] = [
    *(2**power + step for power in (0, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16) for step in (-1, 0, 1)),
    *(2**30, 2**30 + 1, 2**31 - 1, 2**31, 2**32 - 16, 2**32 - 1),
]


def number(rng: Random, value: int) -> int:
    """Of 32 bits."""
    near: int = (value + rng.choice((-2, -1, 1, 2))) % 2**32
    return rng.choice((near, value ^ 1 << rng.randrange(20), rng.choice(EDGES), rng.randrange(36)))


def in_place(rng: Random, data: bytes) -> bytes:
    """Changes a field, and keeps the length."""
    if not data:
        return data
    size = rng.choice((1, 1, 2, 4))
    at = rng.randrange(len(data)) // size * size
    value = number(rng, int.from_bytes(data[at : at + size], "little")).to_bytes(4, "little")
    return (data[:at] + value[:size] + data[at + size :])[: len(data)]


def _once(rng: Random, data: bytes) -> bytes:
    at, size = rng.randint(0, len(data)), rng.choice((1, 1, 3, 4, 8, 16, 40, 1000))
    match rng.randrange(12):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + data[at + size :]
        case 2:
            return data[: at + size] + data[at:]
        case 3:
            return data + rng.randbytes(size)
        case 4:
            return bytes(size) + data
        case 5:
            return rng.choice((b"\0", b"\xff")) * rng.choice((len(data), rng.choice(EDGES[:30])))
        case 6:
            return (data[:at] + rng.choice((b"\0", b"\xff")) * size + data[at + size :])[
                : len(data)
            ]
    return in_place(rng, data)


def blob(rng: Random, data: bytes) -> bytes:
    """The result always differs."""
    changed = _once(rng, data)
    while changed == data or rng.random() < 0.25:
        changed = _once(rng, changed)
    return changed
