# SPDX-License-Identifier: GPL-2.0-or-later
from errno import EKEYREJECTED

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from backend import ed25519_public, ed25519_sign, ed25519_verify, errno_of
from support.ncr_vectors import VECTORS

pytestmark = pytest.mark.usefixtures("cpu")

ORDER = 2**252 + 27742317777372353535851937790883648493
PRIME = 2**255 - 19


def little(value, size=32):
    return value.to_bytes(size, "little")


def test_published_vectors():
    lines = (VECTORS / "asymmetric/Ed25519/sign.input").read_text().split()
    assert len(lines) == 1024
    for line in lines:
        secret, public, message, signed, _ = map(bytes.fromhex, line.split(":"))
        assert ed25519_public(secret[:32]) == public
        assert ed25519_sign(secret[:32], public, message) == signed[:64]
        ed25519_verify(public, message, signed[:64])


@pytest.mark.parametrize("length", [0, 2**16 - 1, 2**16, 2**16 + 1, 2**17, 5 * 2**20 + 3])
def test_long_messages_against_openssl(length, rng):
    seed, message = rng.randbytes(32), rng.randbytes(length)
    signature = Ed25519PrivateKey.from_private_bytes(seed).sign(message)
    assert ed25519_sign(seed, ed25519_public(seed), message) == signature
    ed25519_verify(ed25519_public(seed), message, signature)


def test_any_changed_bit_is_rejected(rng):
    seed, message = rng.randbytes(32), b"hello"
    public = ed25519_public(seed)
    whole = int.from_bytes(public + ed25519_sign(seed, public, message) + message, "little")
    for bit in range(8 * 101):
        data = little(whole ^ 1 << bit, 101)
        assert errno_of(ed25519_verify, data[:32], data[96:], data[32:96]) == EKEYREJECTED


def test_s_must_be_reduced(rng):
    seed = rng.randbytes(32)
    public = ed25519_public(seed)
    signature = ed25519_sign(seed, public, b"")
    ed25519_verify(public, b"", signature)
    for s in range(int.from_bytes(signature[32:], "little") + ORDER, 2**256, ORDER):
        assert errno_of(ed25519_verify, public, b"", signature[:32] + little(s)) == EKEYREJECTED


def test_points_must_be_encoded_canonically():
    """The neutral point has other encodings, and as a key accepts R = itself with S = 0."""
    neutral, zero = little(1), little(0)
    ed25519_verify(neutral, b"", neutral + zero)
    assert errno_of(ed25519_verify, neutral, b"", neutral + little(ORDER)) == EKEYREJECTED
    for other in little(PRIME + 1), little(2**255 + 1):
        assert errno_of(ed25519_verify, neutral, b"", other + zero) == EKEYREJECTED
        assert errno_of(ed25519_verify, other, b"", neutral + zero) == EKEYREJECTED
