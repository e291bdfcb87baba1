# SPDX-License-Identifier: GPL-2.0-or-later
"""AES-GCM and ChaCha20-Poly1305, against published vectors and OpenSSL."""

import ctypes
import errno
import mmap
import os

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305

from support.ncr_ioctl import CRYPTS, SYS_MEMFD_SECRET, N, address, libc, refused
from support.ncr_keys import split, to_bytes, to_number
from support.ncr_vectors import nist

AEADS = {
    "gcm": (AESGCM, N.TYPE_AES, N.ALG_AES_GCM),
    "chacha": (ChaCha20Poly1305, N.TYPE_CHACHA20, N.ALG_CHACHA20_POLY1305),
}


def check(ncr, name, key, plaintext, sealed, **attrs):
    """A plaintext of None stands for a forgery."""
    handle = ncr.secret(AEADS[name][1], key, CRYPTS)
    attrs["algorithm"] = AEADS[name][2]
    if plaintext is None:
        with refused(errno.EBADMSG, "tag"):
            ncr.once(N.OP_DECRYPT, handle, sealed, **attrs)
    else:
        assert ncr.once(N.OP_ENCRYPT, handle, plaintext, **attrs) == sealed
        assert ncr.once(N.OP_DECRYPT, handle, sealed, **attrs) == plaintext
    ncr.close(handle)


@pytest.mark.parametrize("bits", [128, 192, 256])
def test_gcm_vectors(ncr, limit, bits):
    vectors = nist(f"ciphers/AES/GCM/gcmDecrypt{bits}.rsp", "Count", limit and 10 * limit)
    vectors = [v for v in vectors if len(v.hex("tag")) >= 12]
    assert {len(v.hex("iv")) for v in vectors} == {1, 12, 128}
    assert {"result" in v for v in vectors} == {True, False}
    for v in vectors:
        plaintext, tag = None if "result" in v else v.hex("pt"), v.hex("tag")
        attrs = {"iv": v.hex("iv"), "aad": v.hex("aad"), "tag_len": len(tag)}
        check(ncr, "gcm", v.hex("key"), plaintext, v.hex("ct") + tag, **attrs)


def test_chacha_vectors(ncr):
    for v in nist("ciphers/ChaCha20Poly1305/openssl.txt", "COUNT"):
        plaintext = None if "result" in v else v.hex("plaintext")
        sealed = v.hex("ciphertext") + v.hex("tag")
        check(ncr, "chacha", v.hex("key"), plaintext, sealed, iv=v.hex("iv"), aad=v.hex("aad"))


@pytest.mark.parametrize("name", AEADS)
def test_random_inputs_split_at_random(ncr, rng, rounds, name):
    theirs, key_type, algorithm = AEADS[name]
    lengths = [rng.randrange(1 << rng.randint(5, 14)) for _ in range(2 * rounds)]
    for length in [0, 70001, (4 << 20) + 1, *lengths]:
        key, iv, plaintext = rng.randbytes(32), rng.randbytes(12), rng.randbytes(length)
        aad = rng.randbytes(rng.choice([0, 13, 16, 5001]))
        sealed = theirs(key).encrypt(iv, plaintext, aad)
        check(ncr, name, key, plaintext, sealed, iv=iv, aad=aad)
        handle, attrs = (
            ncr.secret(key_type, key, CRYPTS),
            {"algorithm": algorithm, "iv": iv, "aad": aad},
        )
        assert ncr.in_parts(N.OP_ENCRYPT, handle, split(rng, plaintext), **attrs) == sealed
        assert ncr.in_parts(N.OP_DECRYPT, handle, split(rng, sealed), **attrs) == plaintext


@pytest.mark.parametrize("length", [2048, 2049, 65536, 1 << 20, (1 << 20) + 1])
def test_gcm_in_one_call_on_both_sides_of_each_limit(ncr, rng, length):
    key, iv, plaintext = rng.randbytes(32), rng.randbytes(12), rng.randbytes(length)
    for aad in (b"", rng.randbytes(2048), rng.randbytes(2049))[: 2 if length > 65536 else 3]:
        sealed = AESGCM(key).encrypt(iv, plaintext, aad)
        check(ncr, "gcm", key, plaintext, sealed, iv=iv, aad=aad)
    check(ncr, "gcm", key, None, sealed, iv=iv)


def encrypt_within(ncr, rng, memory, start, to):
    key, iv, plaintext = rng.randbytes(16), rng.randbytes(12), rng.randbytes(9001)
    memory[start : start + len(plaintext)] = plaintext
    base = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    written = ncr.call(
        "session_once",
        operation=N.OP_ENCRYPT,
        algorithm=N.ALG_AES_GCM,
        key=ncr.secret(N.TYPE_AES, key, CRYPTS),
        iv=iv,
        aad=b"header",
        input=(base + start, len(plaintext)),
        output=(base + to, len(memory) - to),
    )
    assert memory[to : to + written] == AESGCM(key).encrypt(iv, plaintext, b"header")


@pytest.mark.parametrize(("start", "to"), [(5, 5), (100, 3), (9001, 0), (9007, 0), (0, 9001)])
def test_gcm_with_input_and_output_in_one_buffer(ncr, rng, start, to):
    encrypt_within(ncr, rng, bytearray(20000), start, to)


def test_gcm_on_memory_that_cannot_be_pinned(ncr, rng):
    fd = libc.syscall(SYS_MEMFD_SECRET, 0)
    os.ftruncate(fd, 20000)
    with mmap.mmap(fd, 20000) as secret:
        encrypt_within(ncr, rng, secret, 0, 10000)
    os.close(fd)


@pytest.mark.parametrize("length", [100, 9000])
@pytest.mark.parametrize("bad", ["input", "output", "aad"])
def test_gcm_in_one_call_with_a_buffer_that_is_not_mapped(ncr, bad, length):
    good = ctypes.create_string_buffer(length + 16)
    attrs = {"key": ncr.generate(N.TYPE_AES, CRYPTS), "algorithm": N.ALG_AES_GCM, "iv": bytes(12)}
    attrs |= {"operation": N.OP_ENCRYPT, "aad": (address(good), 8)}
    attrs |= {"input": (address(good), length), "output": (address(good), len(good))}
    assert ncr.call("session_once", **attrs) == len(good)
    with refused(errno.EFAULT):
        ncr.call("session_once", **attrs | {bad: (mmap.PAGESIZE, attrs[bad][1])})


def test_a_forgery_leaves_the_output_untouched(ncr):
    out = ctypes.create_string_buffer(9000)
    attrs = {"key": ncr.generate(N.TYPE_AES, CRYPTS), "algorithm": N.ALG_AES_GCM, "iv": bytes(12)}
    attrs |= {"operation": N.OP_DECRYPT, "output": (address(out), len(out))}
    with refused(errno.EBADMSG, "tag"):
        ncr.call("session_once", input=bytes(9016), **attrs)
    assert out.raw == bytes(9000)


def gf_multiply(x, y):
    product = 0
    for bit in reversed(range(128)):
        product ^= y * (x >> bit & 1)
        y = y >> 1 ^ (0xE1 << 120) * (y & 1)
    return product


@pytest.mark.parametrize("counter", [0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFF00])
def test_gcm_counter_wraps_within_32_bits(ncr, rng, counter):
    """Solves GHASH for the 16-byte IV whose first counter is about to wrap."""
    key, plaintext = rng.randbytes(16), rng.randbytes(9000)
    h = to_number(Cipher(algorithms.AES(key), modes.ECB()).encryptor().update(bytes(16)))
    inverse = 1 << 127
    for _ in range(127):
        h = gf_multiply(h, h)
        inverse = gf_multiply(inverse, h)
    first = rng.getrandbits(96) << 32 | counter
    iv = to_bytes(gf_multiply(gf_multiply(first, inverse) ^ 128, inverse), 16)

    sealed = AESGCM(key).encrypt(iv, plaintext, None)
    carried = Cipher(algorithms.AES(key), modes.CTR(to_bytes(first, 16))).encryptor()
    carried = carried.update(bytes(16) + plaintext)[16:]
    before_wrap = 16 * (0xFFFFFFFF - counter)
    assert carried[:before_wrap] == sealed[:before_wrap]
    assert carried != sealed[:-16]
    check(ncr, "gcm", key, plaintext, sealed, iv=iv)


@pytest.mark.parametrize("name", AEADS)
def test_no_plaintext_before_the_tag_is_checked(ncr, name):
    key = ncr.generate(AEADS[name][1], CRYPTS)
    attrs = {"algorithm": AEADS[name][2], "iv": bytes(12), "aad": b"header"}
    sealed = ncr.once(N.OP_ENCRYPT, key, b"attack at dawn", **attrs)
    session = ncr.start(N.OP_DECRYPT, key, **attrs)
    assert ncr.read("session_update", session=session, input=sealed) == b""
    assert ncr.read("session_final", session=session) == b"attack at dawn"

    for i in range(len(sealed)):
        with refused(errno.EBADMSG):
            ncr.once(
                N.OP_DECRYPT, key, sealed[:i] + bytes([sealed[i] ^ 1]) + sealed[i + 1 :], **attrs
            )
    with refused(errno.EBADMSG):
        ncr.once(N.OP_DECRYPT, key, sealed, **attrs | {"aad": b"Header"})
    with refused(errno.EMSGSIZE, "shorter than its tag"):
        ncr.once(N.OP_DECRYPT, key, sealed[:15], **attrs)


@pytest.mark.parametrize(
    ("name", "attrs"),
    [
        ("gcm", {"iv": b""}),
        ("gcm", {"tag_len": 8}),
        ("gcm", {"tag_len": 17}),
        ("chacha", {"iv": bytes(8)}),
    ],
)
def test_bad_parameters(ncr, name, attrs):
    key = ncr.generate(AEADS[name][1], CRYPTS)
    with refused(errno.EINVAL):
        ncr.start(N.OP_ENCRYPT, key, algorithm=AEADS[name][2], **{"iv": bytes(12)} | attrs)
