# SPDX-License-Identifier: GPL-2.0-or-later
import math
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from errno import EDOM, EINTR, EIO
from functools import cache

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

import backend
from backend import Rsa, RsaKey, errno_of, kernel, rsa_complete, rsa_generate
from published import nist_rsa_key, rsa_key, rsa_signatures

pytestmark = pytest.mark.usefixtures("cpu")
every_size = pytest.mark.parametrize("size", [256, 384, 512])


def is_probable_prime(n):
    return all(pow(base, n - 1, n) == 1 for base in (2, 3, 5))


@cache
def prime_from(start, step):
    return next(n for n in range(start, start + 10**6 * step, step) if is_probable_prime(n))


def key_of(p, q, e=65537):
    return rsa_key(p, q, e, pow(e, -1, math.lcm(p - 1, q - 1)))


def assert_round_trips(key, rng):
    edges = [0, 1, 2, key.p, key.q, key.p - 1, key.n - key.q, key.n - 1, key.n >> 1]
    with Rsa(key) as loaded:
        for value in edges + [rng.randrange(key.n) for _ in range(3)]:
            power = pow(value, key.e, key.n)
            assert loaded.public(value) == power
            assert loaded.private(power) == value


@every_size
def test_nist_signatures(size):
    key = nist_rsa_key(size)
    with Rsa(key) as private, Rsa(RsaKey(size, key.e, key.n)) as public:
        for record in rsa_signatures(size):
            (signature,) = record.numbers("S")
            padded = public.public(signature)
            assert backend.pack(size, padded).startswith(b"\0\1\xff")
            assert backend.pack(size, padded).endswith(record.digest())
            assert private.private(padded) == signature


@every_size
@pytest.mark.parametrize("larger_first", [True, False])
def test_either_prime_may_be_the_larger(size, larger_first, rng):
    nist = nist_rsa_key(size)
    key = rsa_key(*sorted([nist.p, nist.q], reverse=larger_first), nist.e, nist.d)
    assert rsa_complete(key) == key
    assert_round_trips(key, rng)


def test_primes_at_the_ends_of_their_range(rng):
    top, bottom = prime_from(2**1024 - 1, -2), prime_from(2**1023 + 2**64 + 1, 2)
    for p, q in (top, bottom), (bottom, top), (top, prime_from(top - 2, -2)):
        assert rsa_complete(key_of(p, q)) == key_of(p, q)
        assert_round_trips(key_of(p, q), rng)


def test_d_may_be_reduced_modulo_either_totient():
    nist = nist_rsa_key(256)
    key = replace(nist, d=pow(nist.e, -1, (nist.p - 1) * (nist.q - 1)))
    assert rsa_complete(key) == key


@cache
def openssl_prime(bits, _which):
    command = ["openssl", "prime", "-generate", "-bits", str(bits)]
    return int(subprocess.check_output(command))


@pytest.mark.parametrize(
    "lengths",
    [(512, 512), (1024, 1023), (1025, 1024), (1088, 960), (960, 1088), (1216, 1216), (1536, 512)],
    ids=str,
)
def test_primes_of_any_lengths(lengths, rng):
    key = key_of(*map(openssl_prime, lengths, "pq"), e=2**61 - 1)
    assert backend.rsa_modulus_bits(key.p, key.q) == key.n.bit_length()
    assert rsa_complete(key) == key
    assert_round_trips(key, rng)


def test_widest_primes(rng):
    """Mersenne's, which need no search."""
    key = key_of(2**4423 - 1, 2**3217 - 1)
    assert rsa_complete(key) == key
    assert_round_trips(key, rng)


def test_modulus_may_be_a_bit_shorter_than_its_primes():
    assert backend.rsa_modulus_bits(2**1023 + 1, 2**1023 + 3) == 2047
    assert backend.rsa_modulus_bits(2**1024 - 1, 2**1024 - 3) == 2048
    assert errno_of(backend.rsa_modulus_bits, 2**8192, 3) == EDOM


@pytest.mark.parametrize(
    ("bits", "e"),
    [
        *((2048, e) for e in (3, 3 * 5 * 7, 2**32 + 1, 2**64 - 1)),
        *((bits, 65537) for bits in (1024, 2041, 2047, 2049, 3072, 4096)),
        pytest.param(8192, 65537, marks=pytest.mark.full),
    ],
)
def test_generated_key_meets_fips_186(bits, e, rng):
    key, half = rsa_generate(bits, e), bits // 2
    assert key == key_of(key.p, key.q, e)
    assert min(key.p, key.q) ** 2 > 2 ** (2 * half - 1)
    assert abs(key.p - key.q) > 2 ** (half - 100)
    assert key.d > 2**half
    public = rsa.RSAPublicNumbers(e, key.n)
    numbers = rsa.RSAPrivateNumbers(key.p, key.q, key.d, key.dp, key.dq, key.qinv, public)
    assert numbers.private_key().key_size == bits  # OpenSSL checks it, primes and all.
    assert_round_trips(key, rng)


def force_primes(*primes):
    """Each is drawn as a candidate, then five bases for it."""
    bases = bytes(range(128)) * 5
    backend.force_bytes(b"".join(backend.pack(128, prime) + bases for prime in primes))


def test_generation_refuses_primes_that_are_close():
    p, far = prime_from(2**1024 - 1, -4), prime_from(2**1024 - 2**1000 - 1, -4)
    force_primes(p, far)
    assert rsa_generate(2048) == key_of(p, far)
    force_primes(p, prime_from(p - 2**900, -4))
    assert rsa_generate(2048).p != p


def test_generation_ends_on_a_fatal_signal():
    kernel.killed = 1
    assert errno_of(rsa_generate, 4096) == EINTR


@pytest.mark.parametrize(("size", "e"), [(127, 3), (1025, 3), (256, 1), (256, 65536)])
def test_unsupported_size_or_exponent(size, e):
    assert errno_of(rsa_generate, 8 * size, e) == EDOM
    assert errno_of(Rsa, RsaKey(size, e, 2 ** (8 * size) - 1)) == EDOM


def test_key_that_does_not_work_is_refused():
    key = nist_rsa_key(256)
    composite = prime_from(2**512 - 1, -2) * prime_from(2**512 - 2**400 - 1, -2)
    for broken in (
        replace(key, d=key.d + 2),
        replace(key, d=key.d + (key.p - 1) * (key.q - 1) // 2**8),
        replace(key, d=0),
        replace(key, e=key.e + 2),
        replace(key, q=key.p),
        replace(key, p=key.p + 1),
        *(replace(key, **{prime: value}) for prime in "pq" for value in (0, 1, 3)),
        key_of(composite, key.q),
        key_of(key.p, composite),
        replace(key, p=key.p << 8 | 1),
    ):
        assert errno_of(rsa_complete, broken) == EDOM


def test_input_must_be_below_the_modulus():
    key = nist_rsa_key(256)
    with Rsa(key) as loaded:
        for operation in loaded.public, loaded.private:
            assert operation(key.n - 1) == key.n - 1
            assert errno_of(operation, key.n) == EDOM
            assert errno_of(operation, 2**2048 - 1) == EDOM


@pytest.mark.parametrize("part", ["p", "q", "dp", "dq", "qinv"])
def test_faulty_result_is_withheld(part):
    key, out = nist_rsa_key(256), backend.buffer(256)
    with Rsa(replace(key, **{part: getattr(key, part) ^ 1 << 500})) as faulty:
        assert errno_of(backend.call, "ncr_rsa_private", faulty.handle, b"\1" * 256, out) == EIO
    assert out.raw == bytes(256)


def test_blinding_is_renewed_every_128_uses():
    key, draws = nist_rsa_key(256), []
    with Rsa(key) as loaded:
        for use in range(300):
            before = kernel.random_state
            assert loaded.private(pow(use, key.e, key.n)) == use
            if kernel.random_state != before:
                draws.append(use)
    assert draws == [0, 128, 256]


def test_input_is_multiplied_by_the_blinding_factor():
    """A factor that is a multiple of p cannot be taken out again."""
    key = nist_rsa_key(256)
    with Rsa(key) as loaded:
        backend.force_random(key.p, 256, 2048)
        assert errno_of(loaded.private, 2) == EIO
        assert loaded.private(2) == pow(2, key.d, key.n)


def test_threads_share_a_key():
    key = nist_rsa_key(256)
    powers = [pow(value, key.e, key.n) for value in range(600)]
    with Rsa(key) as loaded, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(loaded.private, powers)) == list(range(600))
