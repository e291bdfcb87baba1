# SPDX-License-Identifier: GPL-2.0-or-later
"""AES-GCM and ChaCha20-Poly1305, against published vectors and OpenSSL."""

import errno

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305

from support.ncr_ioctl import CRYPTS, N, refused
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
