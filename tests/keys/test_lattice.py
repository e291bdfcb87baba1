# SPDX-License-Identifier: GPL-2.0-or-later
"""ML-DSA and ML-KEM keys, against NIST's vectors and, both ways, OpenSSL 3.5."""

import errno
import hashlib

import pytest

from support import debian13
from support.debian13 import OpensslKey, acvp
from support.ncr_ioctl import (
    CRYPTS,
    KEM,
    ML_DSA,
    SIGNS,
    WRAPPING,
    WRAPS,
    N,
    as_user,
    refused,
    setting,
)
from support.ncr_keys import lattice_type, rsa_parts, split

every_signer = pytest.mark.parametrize("name", debian13.ML_DSA)
every_kem = pytest.mark.parametrize("name", debian13.ML_KEM)
every_type = pytest.mark.parametrize("name", debian13.ML_DSA + debian13.ML_KEM)


def flags_of(name):
    return SIGNS if name in debian13.ML_DSA else KEM


def public_half(ncr, key, flags):
    info = ncr.info(key)
    return ncr.load({"type": info["type"], "public": info["public"]}, flags)


def decapsulated(ncr, key, ciphertext, **attrs):
    made = ncr.derive(key, N.ALG_ML_KEM_DECAPSULATE, N.KEY_EXPORTABLE, peer=ciphertext, **attrs)
    return ncr.export(made)["secret"]


def encapsulated(ncr, key):
    made, ciphertext = ncr.encapsulate(key, N.KEY_EXPORTABLE)
    return ciphertext, ncr.export(made)["secret"]


def assert_one_pair(ncr, private, other):
    if ncr.info(private)["flags"] & N.KEY_SIGN:
        assert ncr.verifies(other, b"message", ncr.sign(private, **ML_DSA), **ML_DSA)
    else:
        ciphertext, shared = encapsulated(ncr, other)
        assert decapsulated(ncr, private, ciphertext) == shared


@pytest.mark.full
@every_type
def test_nist_seeds(ncr, name):
    for test in acvp(f"{name[:6]}-keyGen", name):
        key = ncr.secret(lattice_type(name), test.get("seed") or test["d"] + test["z"], 0)
        assert ncr.info(key)["public"] == (test.get("pk") or test["ek"])


@every_signer
def test_signatures_both_ways_with_openssl(ncr, rng, tmp_path, name):
    seed, message, context = rng.randbytes(32), rng.randbytes(100_000), rng.randbytes(255)
    peer, key = OpensslKey(tmp_path, name, seed), ncr.secret(lattice_type(name), seed, SIGNS)
    how, public = ML_DSA | {"label": context}, public_half(ncr, key, N.KEY_VERIFY)
    assert ncr.info(key)["public"] == peer.public
    assert ncr.info(key)["bits"] == 8 * len(peer.public)
    assert peer.verifies(ncr.in_parts(N.OP_SIGN, key, split(rng, message), **how), message, context)

    signature = peer.sign(message, context)
    ncr.in_parts(N.OP_VERIFY, public, split(rng, message), signature=signature, **how)
    assert not ncr.verifies(public, message, signature, **ML_DSA)
    assert not ncr.verifies(public, message + b"x", signature, **how)
    assert not ncr.verifies(public, message, signature[:-1], **how)


def test_mu_may_be_hashed_outside(ncr):
    key, external = ncr.generate(N.TYPE_ML_DSA_65, SIGNS), ML_DSA | {"prehashed": 1}
    tr = hashlib.shake_256(ncr.info(key)["public"]).digest(64)
    mu, how = hashlib.shake_256(tr + b"\0\3ctx" + b"text").digest(64), ML_DSA | {"label": b"ctx"}
    assert ncr.verifies(key, b"text", ncr.sign(key, mu, **external), **how)
    assert ncr.verifies(key, mu, ncr.sign(key, b"text", **how), **external)
    for wrong in mu[:-1], mu + b"x":
        with refused(errno.EMSGSIZE, "64 bytes"):
            ncr.sign(key, wrong, **external)
    with refused(errno.EINVAL, "part of mu"):
        ncr.sign(key, mu, **how | external)


def test_a_message_streams_past_the_limit_on_held_input(ncr):
    key, message = ncr.generate(N.TYPE_ML_DSA_44, SIGNS), bytes(10_000)
    with setting("max_input", 100):
        assert ncr.verifies(key, message, ncr.sign(key, message, **ML_DSA), **ML_DSA)
    assert ncr.sign(key, b"", **ML_DSA) != ncr.sign(key, b"", **ML_DSA)


def test_what_a_signature_cannot_take(ncr):
    key = ncr.generate(N.TYPE_ML_DSA_44, SIGNS)
    with refused(errno.EINVAL, "at most 255"):
        ncr.sign(key, label=bytes(256), **ML_DSA)
    with refused(errno.EOPNOTSUPP, "no use"):
        ncr.sign(key, hash=N.HASH_SHA512, **ML_DSA)
    with refused(errno.EMEDIUMTYPE, "ML-DSA-44"):
        ncr.sign(key, algorithm=N.ALG_ED25519)


@every_kem
def test_secrets_both_ways_with_openssl(ncr, rng, tmp_path, name):
    seed = rng.randbytes(64)
    peer, key = OpensslKey(tmp_path, name, seed), ncr.secret(lattice_type(name), seed, KEM)
    ciphertext, shared = encapsulated(ncr, public_half(ncr, key, N.KEY_ENCAPSULATE))
    assert peer.decapsulate(ciphertext) == shared
    ciphertext, shared = peer.encapsulate()
    assert decapsulated(ncr, key, ciphertext) == shared
    assert decapsulated(ncr, key, ciphertext[::-1]) != shared


def test_a_shared_secret_is_a_key_that_need_never_be_read(ncr):
    key, aes = ncr.generate(N.TYPE_ML_KEM_768, KEM), {"type": N.TYPE_AES}
    sent, ciphertext = ncr.encapsulate(key, CRYPTS, **aes)
    received = ncr.derive(key, N.ALG_ML_KEM_DECAPSULATE, CRYPTS, peer=ciphertext, **aes)
    gcm = {"algorithm": N.ALG_AES_GCM, "iv": bytes(12)}
    assert (
        ncr.once(N.OP_DECRYPT, received, ncr.once(N.OP_ENCRYPT, sent, b"a", **gcm), **gcm) == b"a"
    )
    for made in sent, received:
        assert ncr.info(made)["origin"] == N.ORIGIN_DERIVED
        with refused(errno.EPERM, "not exportable"):
            ncr.export(made)


def test_what_encapsulation_refuses(ncr):
    key = ncr.generate(N.TYPE_ML_KEM_768, KEM)
    ciphertext, public = encapsulated(ncr, key)[0], public_half(ncr, key, N.KEY_ENCAPSULATE)
    one_way, used = (
        ncr.call("key_copy", key=key, flags=N.KEY_DECAPSULATE),
        ncr.status()["used_keys"],
    )
    for attempt, number, reason in [
        (lambda: decapsulated(ncr, key, ciphertext[1:]), errno.EDOM, "1088 bytes, not 1087"),
        (lambda: decapsulated(ncr, key, ciphertext, bits=128), errno.EMSGSIZE, "256 bits"),
        (lambda: decapsulated(ncr, key, ciphertext, output=(0, 0)), errno.EOPNOTSUPP, "no use"),
        (lambda: decapsulated(ncr, public, ciphertext), errno.EPERM, "may not decapsulate"),
        (lambda: ncr.encapsulate(one_way, 0), errno.EPERM, "may not encapsulate"),
        (lambda: ncr.encapsulate(key, 0, bits=512), errno.EMSGSIZE, "256 bits"),
        (lambda: ncr.encapsulate(key, 0, output=None), errno.ENODATA, "missing"),
        (lambda: ncr.encapsulate(key, 0, output=(0, 0)), errno.ERANGE, "1092 bytes"),
        (lambda: public_half(ncr, key, KEM), errno.EINVAL, "a public key can only"),
        (lambda: ncr.generate(N.TYPE_ML_KEM_768, N.KEY_DERIVE), errno.EINVAL, "cannot serve"),
        (lambda: ncr.generate(N.TYPE_X25519, KEM), errno.EINVAL, "cannot serve"),
    ]:
        with refused(number, reason):
            attempt()
    with as_user(1001), refused(errno.EACCES):
        decapsulated(ncr, key, ciphertext)
    assert ncr.status()["used_keys"] == used


@every_type
def test_a_key_is_sealed_copied_and_wrapped_like_any_other(ncr, name):
    key = ncr.generate(lattice_type(name), flags_of(name) | N.KEY_WRAPPABLE)
    aes = ncr.generate(N.TYPE_AES, WRAPS, **WRAPPING)
    for again in (
        ncr.unseal(ncr.seal(key)),
        ncr.call("key_copy", key=key),
        ncr.unwrap(ncr.wrap(key, aes), aes),
    ):
        assert_one_pair(ncr, again, key)
        with refused(errno.EPERM, "not exportable"):
            ncr.export(again)


def test_a_wrapping_key_must_be_as_strong(ncr):
    weak = ncr.generate(N.TYPE_AES, WRAPS, bits=128, **WRAPPING)
    ncr.wrap(ncr.generate(N.TYPE_ML_DSA_44, N.KEY_WRAPPABLE), weak)
    key = ncr.generate(N.TYPE_ML_DSA_87, SIGNS | N.KEY_WRAPPABLE)
    with refused(errno.EFBIG, "too weak"):
        ncr.wrap(key, weak)
    rsa = ncr.load(rsa_parts(3072), WRAPS, **WRAPPING)
    oaep = {"algorithm": N.ALG_RSA_OAEP, "hash": N.HASH_SHA256}
    assert_one_pair(ncr, ncr.unwrap(ncr.wrap(key, rsa, **oaep), rsa, **oaep), key)


@every_type
def test_components_are_checked(ncr, name):
    parts = ncr.export(ncr.generate(lattice_type(name), N.KEY_EXPORTABLE))
    parts = {part: parts[part] for part in ("type", "secret", "public")}
    assert ncr.info(ncr.load(parts, 0))["public"] == parts["public"]
    for change, reason in [
        ({"secret": parts["secret"][::-1]}, "inconsistent"),
        ({"secret": parts["secret"][1:]}, "should have"),
        ({"secret": None, "public": parts["public"] + b"\0"}, "should have"),
    ]:
        with refused(errno.EDOM, reason):
            ncr.load(parts | change, 0)


def test_a_public_key_with_a_coefficient_out_of_range_is_refused(ncr):
    ncr.load({"type": N.TYPE_ML_KEM_768, "public": bytes(1184)}, 0)
    with refused(errno.EDOM):
        ncr.load({"type": N.TYPE_ML_KEM_768, "public": b"\xff" * 1184}, 0)
