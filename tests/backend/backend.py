# SPDX-License-Identifier: GPL-2.0-or-later
"""ncr/backend/backend.h, as built for the host, on Python's integers and bytes.

A function that fails raises OSError with its errno.
"""

import ctypes
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import c_char_p, c_long, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass

from support.paths import BUILD

LIBRARY = BUILD / "tests/backend/native/backend.so"
FEATURES = {"AVX2": 1, "BMI2": 2, "ADX": 4, "YMM state": 8, "POPCNT": 16}
RSA_PARTS = ("n", "d", "p", "q", "dp", "dq", "qinv")


class Kernel(ctypes.Structure):
    """The state of native/kernel.c."""

    _fields_ = (
        ("hidden_features", c_long),
        ("killed", c_long),
        ("failing_allocation", c_long),
        ("allocations", c_long),
        ("warnings", c_long),
        ("random_state", c_uint64),
        ("forced_random", c_char_p),
        ("forced_size", c_size_t),
        ("freed", c_void_p),
        ("freed_size", c_size_t),
        ("freed_room", c_size_t),
    )


class Probe(ctypes.Structure):
    """See native/probe.h."""

    _fields_ = (
        ("function", c_void_p),
        ("arguments", c_long * 6),
        ("result", c_long),
        ("steps", c_uint64),
        ("path", c_uint64),
    )


class RsaNumbers(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("prime_size", c_size_t),
        ("e", c_uint64),
        *((part, c_void_p) for part in RSA_PARTS),
    )


class Lattice(ctypes.Structure):
    _fields_ = (
        *((f"{part}_size", c_size_t) for part in ("seed", "public", "expanded", "output")),
        ("expand", c_void_p),
        ("check_public", c_void_p),
    )


class DsaGroup(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("q_size", c_size_t),
        ("p", c_char_p),
        ("q", c_char_p),
        ("g", c_char_p),
    )

    @classmethod
    def of(cls, p: int, q: int, g: int) -> "DsaGroup":
        size, q_size = width(p), width(q)
        return cls(size, q_size, pack(size, p), pack(q_size, q), pack(size, g))


Buffer = ctypes.Array[ctypes.c_char]
Argument = int | bytes | Buffer | ctypes.Structure | None
Pair = tuple[int, int]

library = ctypes.CDLL(str(LIBRARY))
kernel = Kernel.in_dll(library, "native")
buffer = ctypes.create_string_buffer
watchers: list[Callable[[Probe], None]] = []


def width(number: int) -> int:
    return (number.bit_length() + 7) // 8


def pack(size: int, *numbers: int) -> bytes:
    return b"".join(number.to_bytes(size, "big") for number in numbers)


def number(data: Buffer) -> int:
    return int.from_bytes(data.raw, "big")


def pair(data: Buffer) -> Pair:
    return divmod(number(data), 1 << (4 * len(data)))


def word(argument: Argument) -> int:
    if isinstance(argument, bytes):
        return ctypes.cast(c_char_p(argument), c_void_p).value or 0
    if argument is None or isinstance(argument, int):
        return argument or 0
    return ctypes.addressof(argument)


def call_for_word(name: str | int, *arguments: Argument) -> int:
    """Calls the library's function of that name or address, through the watcher if there is one."""
    address = ctypes.cast(library[name], c_void_p).value if isinstance(name, str) else name
    words = [word(argument) for argument in arguments]
    if not watchers:
        return int(ctypes.CFUNCTYPE(c_long)(address or 0)(*map(c_long, words)))
    probe = Probe(address, tuple(words))
    watchers[-1](probe)
    return int(probe.result)


def check(result: int) -> int:
    if -4096 < result < 0:
        raise OSError(-result, os.strerror(-result))
    return result


def call(name: str | int, *arguments: Argument) -> None:
    result = check(ctypes.c_int(call_for_word(name, *arguments)).value)
    assert result == 0


@contextmanager
def watched(watcher: Callable[[Probe], None]) -> Iterator[None]:
    watchers.append(watcher)
    try:
        yield
    finally:
        watchers.pop()


def force_random(value: int, size: int, bits: int) -> None:
    """Makes the next draw below a bound of so many bits give this value."""
    low_bits = 64 * ((size - 1) // 8)
    top, low = divmod(value, 1 << low_bits)
    force_bytes((top << (2 * low_bits + 64 - bits) | low).to_bytes(low_bits // 8 + 8, "little"))


def force_bytes(data: bytes) -> None:
    """Makes these the next random bytes."""
    kernel.forced_random, kernel.forced_size = data, len(data)


@dataclass(frozen=True)
class RsaKey:
    size: int
    e: int
    n: int = 0
    d: int = 0
    p: int = 0
    q: int = 0
    dp: int = 0
    dq: int = 0
    qinv: int = 0

    def numbers(self, prime_size: int = 0) -> tuple[RsaNumbers, list[Buffer]]:
        """The structure, and the buffers that it points to."""
        prime_size = prime_size or width(max(self.p, self.q))
        sizes = [self.size] * 2 + [prime_size] * 5
        buffers = [
            buffer(pack(size, getattr(self, part)), size)
            for part, size in zip(RSA_PARTS, sizes, strict=True)
        ]
        return RsaNumbers(self.size, prime_size, self.e, *map(word, buffers)), buffers


def rsa_generate(bits: int, e: int = 65537) -> RsaKey:
    numbers, buffers = RsaKey(-(-bits // 8), e).numbers(-(-bits // 16))
    call("ncr_rsa_generate", numbers, bits)
    return RsaKey(numbers.size, e, *map(number, buffers))


def rsa_complete(key: RsaKey) -> RsaKey:
    numbers, buffers = RsaKey(key.size, key.e, d=key.d, p=key.p, q=key.q).numbers()
    call("ncr_rsa_complete", numbers)
    return RsaKey(key.size, key.e, *map(number, buffers))


def rsa_modulus_bits(p: int, q: int) -> int:
    arguments = pack(width(p), p), width(p), pack(width(q), q), width(q)
    return check(ctypes.c_int(call_for_word("ncr_rsa_modulus_bits", *arguments)).value)


class Rsa:
    """A struct ncr_rsa, freed by `with`."""

    def __init__(self, key: RsaKey) -> None:
        numbers, _buffers = key.numbers()
        if not key.d:
            numbers.d = None
        self.size, self.handle = key.size, check(call_for_word("ncr_rsa_new", numbers))

    def __enter__(self) -> "Rsa":
        return self

    def __exit__(self, *_: object) -> None:
        call_for_word("ncr_rsa_free", self.handle)

    def in_place(self, name: str, value: int) -> int:
        data = buffer(pack(self.size, value), self.size)
        call(name, self.handle, data, data)
        return number(data)

    def public(self, value: int) -> int:
        return self.in_place("ncr_rsa_public", value)

    def private(self, value: int) -> int:
        return self.in_place("ncr_rsa_private", value)


def ec_generate(size: int) -> tuple[int, Pair]:
    scalar, point = buffer(size), buffer(2 * size)
    call("ncr_ec_generate", size, scalar, point)
    return number(scalar), pair(point)


def ec_public(size: int, scalar: int) -> Pair:
    point = buffer(2 * size)
    call("ncr_ec_public", size, pack(size, scalar), point)
    return pair(point)


def ec_check_point(size: int, point: Pair) -> None:
    call("ncr_ec_check_point", size, pack(size, *point))


def ecdsa_sign(size: int, scalar: int, digest: bytes) -> Pair:
    signature = buffer(2 * size)
    call("ncr_ecdsa_sign", size, pack(size, scalar), digest, len(digest), signature)
    return pair(signature)


def ecdsa_verify(size: int, point: Pair, digest: bytes, signature: Pair) -> None:
    call("ncr_ecdsa_verify", size, pack(size, *point), digest, len(digest), pack(size, *signature))


def ecdh(size: int, scalar: int, peer: Pair) -> int:
    shared = buffer(size)
    call("ncr_ecdh", size, pack(size, scalar), pack(size, *peer), shared)
    return number(shared)


def ed25519_public(seed: bytes) -> bytes:
    public = buffer(32)
    call("ncr_ed25519_public", seed, public)
    return public.raw


def ed25519_sign(seed: bytes, public: bytes, message: bytes) -> bytes:
    signature = buffer(64)
    call("ncr_ed25519_sign", seed, public, message, len(message), signature)
    return signature.raw


def ed25519_verify(public: bytes, message: bytes, signature: bytes) -> None:
    call("ncr_ed25519_verify", public, message, len(message), signature)


def lattice(name: str) -> Lattice:
    """The parameter set that FIPS 203 or 204 calls so."""
    return Lattice.in_dll(library, "ncr_" + name.replace("-", "").lower())


def lattice_expand(name: str, seed: bytes) -> tuple[bytes, bytes]:
    """The public key and the expanded one."""
    kind = lattice(name)
    assert len(seed) == kind.seed_size
    public, expanded = buffer(kind.public_size), buffer(kind.expanded_size)
    call(kind.expand, kind, seed, public, expanded)
    return public.raw, expanded.raw


def mldsa_mu(name: str, public: bytes, context: bytes, *parts: bytes) -> bytes:
    sponge, mu = buffer(256), buffer(64)
    call_for_word("ncr_mldsa_mu_begin", sponge, lattice(name), public, context, len(context))
    for part in parts:
        call_for_word("ncr_sponge_absorb", sponge, part, len(part))
    call_for_word("ncr_mldsa_mu_end", sponge, mu)
    return mu.raw


def mldsa_sign(name: str, expanded: bytes, mu: bytes) -> bytes:
    signature = buffer(lattice(name).output_size)
    call("ncr_mldsa_sign", lattice(name), expanded, mu, signature)
    return signature.raw


def mldsa_verify(name: str, public: bytes, mu: bytes, signature: bytes) -> None:
    assert len(signature) == lattice(name).output_size
    call("ncr_mldsa_verify", lattice(name), public, mu, signature)


def mlkem_check(name: str, public: bytes) -> None:
    call(lattice(name).check_public, lattice(name), public)


def mlkem_encapsulate(name: str, public: bytes) -> tuple[bytes, bytes]:
    """The ciphertext and the shared secret."""
    ciphertext, shared = buffer(lattice(name).output_size), buffer(32)
    call("ncr_mlkem_encapsulate", lattice(name), public, ciphertext, shared)
    return ciphertext.raw, shared.raw


def mlkem_decapsulate(name: str, expanded: bytes, ciphertext: bytes) -> bytes:
    shared = buffer(32)
    call("ncr_mlkem_decapsulate", lattice(name), expanded, ciphertext, shared)
    return shared.raw


def dh_power(p: int, base: int, exponent: int, exponent_size: int) -> int:
    size = width(p)
    out, power = buffer(size), pack(exponent_size, exponent)
    call("ncr_dh_power", size, pack(size, p), pack(size, base), power, exponent_size, out)
    return number(out)


def dsa_check(group: DsaGroup, y: int | None = None) -> None:
    call("ncr_dsa_check", group, None if y is None else pack(group.size, y))


def dsa_generate(group: DsaGroup) -> Pair:
    x, y = buffer(group.q_size), buffer(group.size)
    call("ncr_dsa_generate", group, x, y)
    return number(x), number(y)


def dsa_public(group: DsaGroup, x: int) -> int:
    y = buffer(group.size)
    call("ncr_dsa_public", group, pack(group.q_size, x), y)
    return number(y)


def dsa_sign(group: DsaGroup, x: int, digest: bytes) -> Pair:
    signature = buffer(2 * group.q_size)
    call("ncr_dsa_sign", group, pack(group.q_size, x), digest, len(digest), signature)
    return pair(signature)


def dsa_verify(group: DsaGroup, y: int, digest: bytes, signature: Pair) -> None:
    public, packed = pack(group.size, y), pack(group.q_size, *signature)
    call("ncr_dsa_verify", group, public, digest, len(digest), packed)


def errno_of(function: Callable[..., object], *arguments: object) -> int:
    """Zero if the call succeeds."""
    try:
        function(*arguments)
    except OSError as error:
        return error.errno
    return 0
