# SPDX-License-Identifier: GPL-2.0-or-later
"""Ciphers without a tag, against published vectors and OpenSSL."""

import ctypes
import errno
import mmap
import os
import re
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from support.ncr_ioctl import CRYPTS, SYS_MEMFD_SECRET, N, address, libc, refused, setting
from support.ncr_keys import split, to_bytes, to_number
from support.ncr_vectors import VECTORS, nist

pytestmark = pytest.mark.usefixtures("legacy")

CIPHERS = {
    "AES": (algorithms.AES, (16, 24, 32)),
    "DES3": (algorithms.TripleDES, (24,)),
    "CAMELLIA": (algorithms.Camellia, (16, 24, 32)),
    "RC4": (algorithms.ARC4, (5, 16, 32)),
}
MODES = ("ECB", "CBC", "CBC_PAD", "CTR")
NAMES = ["RC4", *(f"{cipher}_{mode}" for cipher in ("AES", "DES3", "CAMELLIA") for mode in MODES)]


def openssl(name, key, iv, data):
    cipher, _, mode = name.partition("_")
    algorithm = CIPHERS[cipher][0](key)
    if mode == "CTR":
        # OpenSSL has this mode for AES alone.
        size, first = len(iv), to_number(iv)
        counters = ((first + i) % 256**size for i in range(len(data) // size + 1))
        stream = openssl(f"{cipher}_ECB", key, None, b"".join(to_bytes(c, size) for c in counters))
        return (to_number(data) ^ to_number(stream[: len(data)])).to_bytes(len(data), "big")
    if mode == "CBC_PAD":
        padder = padding.PKCS7(algorithm.block_size).padder()
        data = padder.update(data) + padder.finalize()
    encryptor = Cipher(
        algorithm, modes.CBC(iv) if iv else modes.ECB() if mode else None
    ).encryptor()
    return encryptor.update(data) + encryptor.finalize()


def load(ncr, name, key):
    return ncr.secret(getattr(N, "TYPE_" + name.partition("_")[0]), key, CRYPTS)


def check(ncr, name, key, iv, plaintext, ciphertext):
    handle, attrs = load(ncr, name, key), {"algorithm": getattr(N, f"ALG_{name}"), "iv": iv}
    assert ncr.once(N.OP_ENCRYPT, handle, plaintext, **attrs) == ciphertext
    assert ncr.once(N.OP_DECRYPT, handle, ciphertext, **attrs) == plaintext
    ncr.close(handle)


def random_case(ncr, rng, name, length):
    cipher, _, mode = name.partition("_")
    block = 8 if cipher == "DES3" else 16
    key = rng.randbytes(rng.choice(CIPHERS[cipher][1]))
    iv = rng.randbytes(block) if mode not in ("", "ECB") else None
    plaintext = rng.randbytes(length - length % block if mode in ("ECB", "CBC") else length)
    attrs = {"algorithm": getattr(N, f"ALG_{name}"), "iv": iv}
    return load(ncr, name, key), attrs, plaintext, openssl(name, key, iv, plaintext)


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("AES_ECB", "AES/ECB/*MMT*"),
        ("AES_CBC", "AES/CBC/*MMT*"),
        ("AES_CTR", "AES/CTR/*"),
        ("DES3_ECB", "3DES/ECB/TECBMMT[23].rsp"),
        ("DES3_CBC", "3DES/CBC/TCBCMMT[23].rsp"),
        ("CAMELLIA_CBC", "Camellia/camellia-cbc.txt"),
        ("RC4", "ARC4/rfc-6229-40.txt"),
        ("RC4", "ARC4/rfc-6229-256.txt"),
    ],
)
def test_vectors(ncr, limit, name, pattern):
    files = sorted(VECTORS.glob(f"ciphers/{pattern}"))
    assert files
    for v in (v for file in files for v in nist(file, "COUNT", limit)):
        key = b"".join(v.hex(part) for part in ("key", "key1", "key2", "key3") if part in v)
        plaintext, ciphertext = v.hex("plaintext"), v.hex("ciphertext")
        if skipped := bytes(int(v.get("offset", 0))):
            plaintext, ciphertext = (
                skipped + plaintext,
                openssl(name, key, None, skipped) + ciphertext,
            )
        check(ncr, name, key, v.hex("iv") if "iv" in v else None, plaintext, ciphertext)


@pytest.mark.parametrize("bits", [128, 192, 256])
def test_camellia_ecb_vectors(ncr, bits):
    text = (VECTORS / f"ciphers/Camellia/camellia-{bits}-ecb.txt").read_text()
    key, *texts = map(bytes.fromhex, re.findall(r"[KPC] No.\d+ : (.*)", text)[:257])
    check(ncr, "CAMELLIA_ECB", key, None, b"".join(texts[::2]), b"".join(texts[1::2]))


@pytest.mark.parametrize("name", NAMES)
def test_random_inputs_split_at_random(ncr, rng, rounds, name):
    for length in [0, 16, 70000, *(rng.randrange(1 << rng.randint(5, 14)) for _ in range(rounds))]:
        key, attrs, plaintext, ciphertext = random_case(ncr, rng, name, length)
        assert ncr.once(N.OP_ENCRYPT, key, plaintext, **attrs) == ciphertext
        assert ncr.once(N.OP_DECRYPT, key, ciphertext, **attrs) == plaintext
        assert ncr.in_parts(N.OP_ENCRYPT, key, split(rng, plaintext), **attrs) == ciphertext
        assert ncr.in_parts(N.OP_DECRYPT, key, split(rng, ciphertext), **attrs) == plaintext


@pytest.mark.parametrize("name", ["AES_CBC", "AES_CBC_PAD", "AES_CTR", "CAMELLIA_CBC_PAD", "RC4"])
@pytest.mark.parametrize("trailing", [False, True], ids=["over_each_part", "one_buffer"])
def test_in_place(ncr, rng, rounds, name, trailing):
    def run(operation, data):
        buffer, out = ctypes.create_string_buffer(data, len(data) + 32), b""
        session, read = ncr.start(operation, key, **attrs), 0
        for part in split(rng, data):
            source = address(buffer) + read
            ctypes.memmove(source, part, len(part))
            target = address(buffer) + len(out) if trailing else source
            io = {"input": (source, len(part)), "output": (target, len(part) + 16)}
            out += ctypes.string_at(target, ncr.call("session_update", session=session, **io))
            read += len(part)
        return out + ncr.read("session_final", session=session)

    for _ in range(rounds):
        key, attrs, plaintext, ciphertext = random_case(ncr, rng, name, rng.randrange(30000))
        assert run(N.OP_ENCRYPT, plaintext) == ciphertext
        assert run(N.OP_DECRYPT, ciphertext) == plaintext


def test_output_that_would_overrun_the_input(ncr, rng):
    key, attrs, plaintext, _ = random_case(ncr, rng, "AES_CTR", 100)
    buffer = ctypes.create_string_buffer(plaintext, 200)
    attrs |= {"operation": N.OP_ENCRYPT, "key": key, "input": (address(buffer), 100)}
    assert ncr.call("session_once", output=(address(buffer) + 100, 100), **attrs) == 100
    with refused(errno.EINVAL, "middle of the input"):
        ncr.call("session_once", output=(address(buffer) + 99, 100), **attrs)


def pins(ncr, operation, key, length, **attrs):
    def count():
        Path("/proc/sys/vm/stat_refresh").write_text("1")
        return int(re.search(r"nr_foll_pin_acquired (\d+)", Path("/proc/vmstat").read_text())[1])

    before = count()
    ncr.once(operation, key, b"x" * length, **attrs)
    return count() - before


def test_large_buffers_are_pinned_and_not_copied(ncr, rng):
    key, attrs, _, _ = random_case(ncr, rng, "AES_CTR", 0)
    assert pins(ncr, N.OP_ENCRYPT, key, 1 << 20, **attrs) >= 512
    assert pins(ncr, N.OP_DIGEST, None, 1 << 20, algorithm=N.ALG_DIGEST, hash=N.HASH_SHA256) >= 256
    assert pins(ncr, N.OP_ENCRYPT, key, 1000, **attrs) == 0


@pytest.mark.parametrize("name", ["CAMELLIA_ECB", "DES3_CTR", "RC4"])
def test_other_ciphers_never_write_where_the_caller_can_watch(ncr, rng, name):
    """The kernel's Camellia keeps its round states in its destination."""
    key, attrs, _, _ = random_case(ncr, rng, name, 0)
    pages = 16
    assert pages <= pins(ncr, N.OP_ENCRYPT, key, 4096 * pages, **attrs) < 2 * pages


def test_memory_that_cannot_be_pinned(ncr, rng):
    key, attrs, plaintext, ciphertext = random_case(ncr, rng, "AES_CBC", 16384)
    fd = libc.syscall(SYS_MEMFD_SECRET, 0)
    os.ftruncate(fd, len(plaintext))
    with mmap.mmap(fd, len(plaintext)) as secret:
        secret[:] = plaintext
        span = (ctypes.addressof(ctypes.c_char.from_buffer(secret)), len(plaintext))
        ncr.call("session_once", operation=N.OP_ENCRYPT, key=key, input=span, output=span, **attrs)
        assert secret[:] == ciphertext
    os.close(fd)


def test_the_null_cipher_changes_nothing_and_is_legacy(ncr, rng):
    key = ncr.generate(N.TYPE_AES, CRYPTS)
    for data in map(rng.randbytes, (0, 1, 2049, 70001)):
        assert ncr.once(N.OP_ENCRYPT, key, data, algorithm=N.ALG_NULL) == data
    with setting("legacy", "N"), refused(errno.ENOPROTOOPT, "null cipher"):
        ncr.once(N.OP_ENCRYPT, key, b"x", algorithm=N.ALG_NULL)


def test_a_stream_holds_nothing_back(ncr, rng):
    key, attrs, plaintext, ciphertext = random_case(ncr, rng, "AES_CTR", 20)
    session = ncr.start(N.OP_ENCRYPT, key, **attrs)
    for i in range(20):
        out = ncr.read("session_update", 1, session=session, input=plaintext[i : i + 1])
        assert out == ciphertext[i : i + 1]


@pytest.mark.parametrize(("bits", "blocks"), [(1, 2), (8, 2), (9, 258), (12, 258)])
def test_the_counter_may_not_wrap(ncr, bits, blocks):
    key, iv = bytes(16), bytes(14) + b"\x0e\xfe"
    attrs = {"algorithm": N.ALG_AES_CTR, "iv": iv, "counter_bits": bits}
    handle, most = load(ncr, "AES", key), bytes(16 * blocks)
    assert ncr.once(N.OP_ENCRYPT, handle, most, **attrs) == openssl("AES_CTR", key, iv, most)
    with refused(errno.EMSGSIZE, "counter would wrap"):
        ncr.in_parts(N.OP_ENCRYPT, handle, [most[:-1], b"xy"], **attrs)


@pytest.mark.parametrize("last", [bytes(16), bytes(15) + b"\x11", bytes(13) + b"\2\3\3"])
def test_bad_padding(ncr, last):
    attrs = {"algorithm": N.ALG_AES_CBC_PAD, "iv": bytes(16)}
    ciphertext = openssl("AES_CBC", bytes(16), bytes(16), last)
    with refused(errno.EBADMSG, "padding"):
        ncr.once(N.OP_DECRYPT, load(ncr, "AES", bytes(16)), ciphertext, **attrs)


def test_bad_lengths_and_parameters(ncr):
    key, iv = ncr.generate(N.TYPE_AES, CRYPTS), bytes(16)
    for data, attrs, number in [
        (bytes(17), {"algorithm": N.ALG_AES_CBC, "iv": iv}, errno.EMSGSIZE),
        (bytes(17), {"algorithm": N.ALG_AES_CBC_PAD, "iv": iv}, errno.EMSGSIZE),
        (b"", {"algorithm": N.ALG_AES_CBC_PAD, "iv": iv}, errno.EMSGSIZE),
        (b"", {"algorithm": N.ALG_AES_CBC, "iv": iv[1:]}, errno.EINVAL),
        (b"", {"algorithm": N.ALG_AES_CBC}, errno.ENODATA),
        (b"", {"algorithm": N.ALG_AES_ECB, "iv": iv}, errno.EOPNOTSUPP),
        (b"", {"algorithm": N.ALG_AES_CTR, "iv": iv, "counter_bits": 0}, errno.EINVAL),
        (b"", {"algorithm": N.ALG_AES_CTR, "iv": iv, "counter_bits": 129}, errno.EINVAL),
        (b"", {"algorithm": N.ALG_RC4}, errno.EMEDIUMTYPE),
    ]:
        with refused(number):
            ncr.once(N.OP_DECRYPT, key, data, **attrs)


def test_the_table_based_aes_is_never_the_best_on_offer():
    entries = Path("/proc/crypto").read_text()
    rank = dict(re.findall(r"driver +: (aes-\S+)\n.*\npriority +: (\d+)", entries))
    # Newer kernels have one AES, which picks its own code and shields its tables.
    tables = {"aes-generic", "aes-arm64"}
    assert max(rank, key=lambda driver: int(rank[driver])) not in tables
    assert "aes-generic" not in rank or int(rank["aes-generic"]) < int(rank["aes-fixed-time"])
    if {"aes-fixed-time", "aes-aesni"} <= rank.keys():
        assert int(rank["aes-fixed-time"]) < int(rank["aes-aesni"])
