# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs operations an instruction at a time, with the red zone overwritten after each.

The results must still be right, and the same instructions must run whatever the secrets are.
A step can take 30 microseconds in a virtual machine, which rules out a whole RSA operation.
"""

import ctypes

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

import backend
from published import CURVES, nist_rsa_key
from support.processor import ON_ARM64

pytestmark = [
    pytest.mark.usefixtures("cpu"),
    pytest.mark.skipif(ON_ARM64, reason="an arm64 program cannot step itself"),
]
P256, P384, P521 = CURVES


def stepped(function, *arguments):
    """The function's result, and the path that its one call to the library took."""
    paths = []

    def watcher(probe):
        backend.library.probe_stepping(ctypes.byref(probe))
        paths.append((probe.steps, probe.path))

    with backend.watched(watcher):
        result = function(*arguments)
    (path,) = paths
    return result, path


def test_stepping_breaks_code_that_uses_the_red_zone():
    assert backend.call_for_word("fault_uses_red_zone", 42) == 42
    assert stepped(backend.call_for_word, "fault_uses_red_zone", 42)[0] != 42


def test_stepping_sees_a_branch_on_a_secret():
    paths = [stepped(backend.call, "fault_branches", secret)[1] for secret in (0, 1, 2)]
    assert paths[0] == paths[2] != paths[1]


@pytest.mark.parametrize(
    ("cpu", "curve"),
    [
        pytest.param("fast", P256, id="fast-P-256"),
        pytest.param("plain", P256, id="plain-P-256", marks=pytest.mark.full),
        pytest.param("fast", P384, id="fast-P-384", marks=pytest.mark.full),
        pytest.param("fast", P521, id="fast-P-521", marks=pytest.mark.full),
    ],
    indirect=["cpu"],
)
def test_ecdsa(curve, rng):
    n, paths = curve.order, set()
    for d, k in (1, 2), (rng.randrange(1, n), rng.randrange(n // 2, n)):
        r = curve.times_base(k)[0] % n
        backend.force_random(k, curve.size, n.bit_length())
        signature, path = stepped(backend.ecdsa_sign, curve.size, d, b"\1")
        assert signature == (r, (1 + r * d) * pow(k, -1, n) % n)
        paths.add(path)
    assert len(paths) == 1


@pytest.mark.full
def test_ecdh(rng):
    curve, paths = P256, set()
    for scalar in 1, rng.randrange(curve.order // 2, curve.order):
        shared, path = stepped(backend.ecdh, curve.size, scalar, curve.times_base(5))
        assert shared == curve.times_base(5 * scalar)[0]
        paths.add(path)
    assert len(paths) == 1


@pytest.mark.full
def test_ed25519(rng):
    paths = set()
    for seed in bytes(32), rng.randbytes(32):
        signature, path = stepped(backend.ed25519_sign, seed, backend.ed25519_public(seed), b"")
        assert signature == Ed25519PrivateKey.from_private_bytes(seed).sign(b"")
        paths.add(path)
    assert len(paths) == 1


@pytest.mark.full
def test_decapsulation(rng):
    """Whether a ciphertext is genuine is a secret too."""
    public, expanded = backend.lattice_expand("ML-KEM-768", rng.randbytes(64))
    ciphertext, shared = backend.mlkem_encapsulate("ML-KEM-768", public)
    genuine, forged = (
        stepped(backend.mlkem_decapsulate, "ML-KEM-768", expanded, given)
        for given in (ciphertext, rng.randbytes(len(ciphertext)))
    )
    assert genuine[0] == shared != forged[0]
    assert genuine[1] == forged[1]


@pytest.mark.full
@pytest.mark.parametrize("cpu", ["fast"], indirect=True)
def test_lattice_signature_needs_no_red_zone():
    public, expanded = backend.lattice_expand("ML-DSA-44", bytes(32))
    signature, _ = stepped(backend.mldsa_sign, "ML-DSA-44", expanded, bytes(64))
    stepped(backend.mldsa_verify, "ML-DSA-44", public, bytes(64), signature)
    backend.mldsa_verify("ML-DSA-44", public, bytes(64), signature)


@pytest.mark.full
def test_exponentiation(rng):
    """With primes of RSA-3072, whose products are made of several tiles."""
    p, paths = nist_rsa_key(384).p, set()
    for base, exponent in (2, 1), (rng.randrange(p), rng.getrandbits(64)):
        shared, path = stepped(backend.dh_power, p, base, exponent, 8)
        assert shared == pow(base, exponent, p)
        paths.add(path)
    assert len(paths) == 1
