# SPDX-License-Identifier: GPL-2.0-or-later
"""ML-DSA and ML-KEM against NIST's vectors and OpenSSL 3.5, and the sponge beneath them."""

import hashlib
from errno import EDOM, EKEYREJECTED

import pytest

import backend
from backend import errno_of, lattice_expand, mldsa_mu, mldsa_sign, mldsa_verify
from support.debian13 import ML_DSA, ML_KEM, OpensslKey, acvp

pytestmark = pytest.mark.usefixtures("cpu")
every_signer = pytest.mark.parametrize("name", ML_DSA)
every_kem = pytest.mark.parametrize("name", ML_KEM)


def shake(*parts):
    return hashlib.shake_256(b"".join(parts)).digest(64)


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


@pytest.mark.parametrize(
    ("name", "rate", "suffix"),
    [("shake_128", 168, 0x1F), ("shake_256", 136, 0x1F), ("sha3_256", 136, 6), ("sha3_512", 72, 6)],
)
def test_sponge_at_every_length_around_its_blocks(name, rate, suffix, rng):
    for length in range(3 * rate):
        message = rng.randbytes(length)
        state = hashlib.new(name, message)
        expected = state.digest() if state.digest_size else state.digest(3 * rate - length)
        out = backend.buffer(len(expected))
        backend.call_for_word("ncr_sponge_digest", rate, suffix, message, length, out, len(out))
        assert out.raw == expected


@every_signer
def test_nist_signing_keys(name):
    for test in acvp("ML-DSA-keyGen", name):
        assert lattice_expand(name, test["seed"]) == (test["pk"], test["sk"])


@every_signer
def test_nist_signatures(name):
    """These vectors are of the inner algorithm, whose mu has no context in it."""
    for test in acvp("ML-DSA-sigGen", name):
        backend.force_bytes(test.get("rnd", bytes(32)))
        mu = shake(test["sk"][64:128], test["message"])
        assert mldsa_sign(name, test["sk"], mu) == test["signature"]


@every_signer
def test_nist_verifications(name):
    verdicts = set()
    for test in acvp("ML-DSA-sigVer", name):
        mu = shake(shake(test["pk"]), test["message"])
        result = errno_of(mldsa_verify, name, test["pk"], mu, test["signature"])
        assert result == (0 if test["testPassed"] else EKEYREJECTED)
        verdicts.add(result)
    assert len(verdicts) == 2


@every_signer
@pytest.mark.parametrize("context", [b"", b"\0" * 255], ids=len)
def test_signatures_both_ways_with_openssl(name, context, rng, tmp_path):
    seed, message = rng.randbytes(32), rng.randbytes(1000)
    peer, (public, expanded) = OpensslKey(tmp_path, name, seed), lattice_expand(name, seed)
    assert public == peer.public
    mu = mldsa_mu(name, public, context, message[:7], b"", message[7:])
    signature = mldsa_sign(name, expanded, mu)
    assert peer.verifies(signature, message, context)
    assert not peer.verifies(signature, message, b"another")
    mldsa_verify(name, public, mu, peer.sign(message, context))


@every_signer
def test_signatures_are_hedged_and_brittle(name, rng):
    (public, expanded), mu = lattice_expand(name, rng.randbytes(32)), rng.randbytes(64)
    signatures = {mldsa_sign(name, expanded, mu) for _ in range(20)}
    assert len(signatures) == 20
    for signature in signatures:
        mldsa_verify(name, public, mu, signature)
        damaged = flipped(signature, rng.randrange(8 * len(signature)))
        assert errno_of(mldsa_verify, name, public, mu, damaged) == EKEYREJECTED


@every_kem
def test_nist_encapsulation_keys(name):
    for test in acvp("ML-KEM-keyGen", name):
        assert lattice_expand(name, test["d"] + test["z"]) == (test["ek"], test["dk"])


@every_kem
def test_nist_encapsulations_and_decapsulations(name):
    functions = set()
    for test in acvp("ML-KEM-encapDecap", name):
        functions.add(test["function"])
        if test["function"] == "encapsulation":
            backend.force_bytes(test["m"])
            assert backend.mlkem_encapsulate(name, test["ek"]) == (test["c"], test["k"])
        else:
            assert backend.mlkem_decapsulate(name, test["dk"], test["c"]) == test["k"]
    assert len(functions) == 2


@every_kem
def test_secrets_both_ways_with_openssl(name, rng, tmp_path):
    seed = rng.randbytes(64)
    peer, (public, expanded) = OpensslKey(tmp_path, name, seed), lattice_expand(name, seed)
    ciphertext, shared = backend.mlkem_encapsulate(name, public)
    assert peer.decapsulate(ciphertext) == shared
    ciphertext, shared = peer.encapsulate()
    assert backend.mlkem_decapsulate(name, expanded, ciphertext) == shared
    forged = flipped(ciphertext, 5)
    assert backend.mlkem_decapsulate(name, expanded, forged) == peer.decapsulate(forged) != shared


@every_kem
def test_public_coefficients_must_be_reduced(name):
    public, _ = lattice_expand(name, bytes(64))
    for coefficient, error in (3328, 0), (3329, EDOM):
        changed = coefficient.to_bytes(3, "little") + public[3:]
        assert errno_of(backend.mlkem_check, name, changed) == error
        assert errno_of(backend.mlkem_encapsulate, name, changed) == error
