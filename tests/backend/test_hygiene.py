# SPDX-License-Identifier: GPL-2.0-or-later
"""What every operation owes the kernel: no secret left, a small stack, clean failure."""

import ctypes
import hashlib
import itertools
from errno import ENOMEM

import pytest

import backend
from backend import DsaGroup, kernel, library
from published import CURVES, dsa_numbers, modp_prime, nist_rsa_key
from support.debian13 import ML_DSA, ML_KEM

pytestmark = pytest.mark.usefixtures("cpu")

STACK_SIZE = 64 * 1024
# The wiping of the stack must leave this much for an interrupt and a preemption.
STACK_MARGIN = 1024
KERNEL_STACK_SIZE = 16 * 1024
UNUSED = b"\xee"


# Each of these runs some operations and returns their secrets.


def rsa_secrets(key):
    return [key.d, key.p, key.q, key.dp, key.dq, key.qinv]


def use_rsa(size):
    key = backend.rsa_complete(nist_rsa_key(size))
    plain = pow(3, 10**6, key.n)
    with backend.Rsa(key) as loaded:
        assert loaded.private(loaded.public(plain)) == plain
    return [*rsa_secrets(key), plain]


def use_curve(curve):
    scalar, point = backend.ec_generate(curve.size)
    r, s = backend.ecdsa_sign(curve.size, scalar, b"\1")
    backend.ecdsa_verify(curve.size, point, b"\1", (r, s))
    nonce = (1 + r * scalar) * pow(s, -1, curve.order) % curve.order
    shared = backend.ecdh(curve.size, scalar, curve.times_base(5))
    return [scalar, nonce, curve.order - scalar, curve.order - nonce, shared]


def use_ed25519():
    seed = hashlib.sha256(b"seed").digest()
    public, expanded = backend.ed25519_public(seed), hashlib.sha512(seed).digest()
    backend.ed25519_verify(public, b"", backend.ed25519_sign(seed, public, b""))
    return big(seed, expanded)


def use_dh():
    p = modp_prime(512)
    exponent = pow(3, 1000, 2**512)
    return [exponent, backend.dh_power(p, 7, exponent, 64)]


def use_dsa():
    p, q, g, _, _ = dsa_numbers(1024, 160)
    group = DsaGroup.of(p, q, g)
    x, y = backend.dsa_generate(group)
    backend.dsa_check(group, y)
    r, s = backend.dsa_sign(group, x, b"\1")
    backend.dsa_verify(group, y, b"\1", (r, s))
    return [x, (1 + r * x) * pow(s, -1, q) % q]


def big(*secrets):
    return [int.from_bytes(secret, "big") for secret in secrets]


def use_mldsa(name):
    """After the public rho come the key of the hedging, the public tr, and the secret vectors."""
    seed = hashlib.sha256(name.encode()).digest()
    public, expanded = backend.lattice_expand(name, seed)
    backend.mldsa_verify(name, public, bytes(64), backend.mldsa_sign(name, expanded, bytes(64)))
    return big(seed, expanded[32:64], expanded[128:512])


def use_mlkem(name):
    seed, coins = hashlib.sha512(name.encode()).digest(), hashlib.sha256(b"coins").digest()
    public, expanded = backend.lattice_expand(name, seed)
    backend.force_bytes(coins)
    ciphertext, shared = backend.mlkem_encapsulate(name, public)
    assert backend.mlkem_decapsulate(name, expanded, ciphertext) == shared
    return big(seed, coins, expanded[:384], shared)


USES = {
    "RSA generation": lambda: rsa_secrets(backend.rsa_generate(2048)),
    **{f"RSA-{8 * size}": lambda size=size: use_rsa(size) for size in (256, 384, 512)},
    **{curve.name: lambda curve=curve: use_curve(curve) for curve in CURVES},
    "Ed25519": use_ed25519,
    "DH": use_dh,
    "DSA": use_dsa,
    **{name: lambda name=name: use_mldsa(name) for name in ML_DSA},
    **{name: lambda name=name: use_mlkem(name) for name in ML_KEM},
}


def leftovers(use):
    """The secrets, and the stack after each call, and the memory that was freed."""
    freed, stacks = backend.buffer(64 << 20), []
    kernel.freed, kernel.freed_room = ctypes.addressof(freed), len(freed)

    def watcher(probe):
        stack = backend.buffer(UNUSED * STACK_SIZE, STACK_SIZE)
        library.probe_on_stack(ctypes.byref(probe), stack, ctypes.c_size_t(STACK_SIZE))
        stacks.append(stack.raw.lstrip(UNUSED))

    try:
        with backend.watched(watcher):
            secrets = use()
    finally:
        kernel.freed = None
    return secrets, stacks, freed[: kernel.freed_size]


def found(secrets, memory):
    """The secrets of which any eight bytes are there, in either order."""
    memory = memory.replace(bytes(64), b"")

    def present(secret):
        data = backend.pack(backend.width(secret), secret)
        pieces = (data[i : i + 8] for i in range(len(data) - 7))
        return any(piece in memory or piece[::-1] in memory for piece in pieces)

    return [secret for secret in secrets if present(secret)]


@pytest.mark.parametrize("name", USES)
def test_no_secret_is_left_behind(name):
    secrets, stacks, memory = leftovers(USES[name])
    assert not found(secrets, b"".join([*stacks, memory]))


@pytest.fixture
def unwiped_stack():
    keep = ctypes.c_bool.in_dll(library, "native_keep_stack")
    keep.value = True
    yield
    keep.value = False


@pytest.mark.parametrize("name", USES)
def test_stack_stays_within_what_is_wiped(name, request):
    """The calls that wipe must reach deeper by that than by their work."""

    def stacks():
        kernel.random_state = 1
        return leftovers(USES[name])[1]

    wiped = stacks()
    request.getfixturevalue("unwiped_stack")
    pairs = list(zip(wiped, stacks(), strict=True))
    assert min(len(a) - len(b) for a, b in pairs if bytes(6000) in a) >= STACK_MARGIN
    assert max(len(b) for _, b in pairs) < KERNEL_STACK_SIZE // 2


@pytest.mark.usefixtures("unwiped_stack")
@pytest.mark.parametrize("name", ["P-521", "Ed25519"])
def test_search_finds_secrets_on_a_stack_that_is_not_wiped(name):
    secrets, stacks, _ = leftovers(USES[name])
    assert found(secrets, b"".join(stacks))


def test_search_finds_a_secret_in_freed_memory():
    secret = hashlib.sha256(b"control").digest()

    def leak():
        pointer = backend.call_for_word("kmalloc", len(secret), 0)
        ctypes.memmove(pointer, secret, len(secret))
        backend.call_for_word("kfree", pointer)
        return [int.from_bytes(secret, "little")]

    secrets, _, memory = leftovers(leak)
    assert found(secrets, memory) == secrets


def test_a_section_that_leaves_a_vector_register_set_is_noticed():
    backend.call("fault_leaves_in_vector_register")
    assert kernel.warnings == 1
    kernel.warnings = 0


@pytest.mark.parametrize(
    "name", ["RSA generation", "RSA-2048", "DH", "DSA", "ML-DSA-44", "ML-KEM-768"]
)
def test_each_allocation_may_fail(name):
    tables = kernel.allocations
    for nth in itertools.count(1):
        kernel.failing_allocation, kernel.random_state = nth, 1
        result = backend.errno_of(USES[name])
        assert kernel.allocations == tables
        if kernel.failing_allocation:
            break
        assert result == ENOMEM
    assert (result, nth > 1) == (0, True)


@pytest.mark.parametrize("feature", backend.FEATURES)
def test_plain_code_is_chosen_if_any_feature_is_missing(feature, cpu):
    chosen = ctypes.c_bool.in_dll(library, "ncr_twin")
    assert chosen.value == (cpu == "fast")
    backend.call_for_word("ncr_backend_exit")
    kernel.hidden_features |= backend.FEATURES[feature]
    backend.call("ncr_backend_init")
    assert not chosen.value
