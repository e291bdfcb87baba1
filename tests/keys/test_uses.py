# SPDX-License-Identifier: GPL-2.0-or-later
"""Keys with several uses, with one direction of a cipher, and with the limits of RSA-PSS."""

import errno
import struct

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding

from support.ncr_ioctl import CRYPTS, SIGNS, WRAPPING, WRAPS, N, refused, setting
from support.ncr_keys import rsa_key, rsa_parts, rsa_public_parts

TEXT = bytes(range(32))
GCM = {"algorithm": N.ALG_AES_GCM, "iv": bytes(12)}
# It has the keystream of that GCM message.
CTR = {"algorithm": N.ALG_AES_CTR, "iv": bytes(15) + b"\2"}
CBC = {"algorithm": N.ALG_AES_CBC, "iv": bytes(16)}
ECB = {"algorithm": N.ALG_AES_ECB}
PSS = {"algorithm": N.ALG_RSA_PSS, "hash": N.HASH_SHA384}
LIMITS = struct.pack("<3I", N.HASH_SHA384, N.HASH_SHA256, 40)
CIPHERS = [N.TYPE_AES, N.TYPE_CHACHA20, N.TYPE_DES3, N.TYPE_CAMELLIA, N.TYPE_RC4]


@pytest.fixture
def kek(ncr):
    return ncr.generate(N.TYPE_AES, WRAPS, **WRAPPING)


def test_an_rsa_key_signs_and_decrypts(ncr):
    key = ncr.unseal(ncr.seal(ncr.load(rsa_parts(), SIGNS | CRYPTS)))
    public = rsa_key().public_key()
    signature = ncr.sign(key, TEXT, algorithm=N.ALG_RSA_PKCS1, hash=N.HASH_SHA256)
    public.verify(signature, TEXT, padding.PKCS1v15(), hashes.SHA256())
    mail = public.encrypt(TEXT, padding.PKCS1v15())
    assert ncr.once(N.OP_DECRYPT, key, mail, algorithm=N.ALG_RSA_PKCS1_CRYPT) == TEXT


@pytest.mark.parametrize(
    ("key_type", "other"),
    [(N.TYPE_RSA, CRYPTS), (N.TYPE_EC_P256, N.KEY_DERIVE), (N.TYPE_AES, CRYPTS)],
)
def test_separate_uses_binds_new_keys_and_strands_none(ncr, kek, key_type, other):
    flags = SIGNS | other | N.KEY_WRAPPABLE
    key = ncr.load(rsa_parts(), flags) if key_type == N.TYPE_RSA else ncr.generate(key_type, flags)
    assert ncr.status()["separate_uses"] == 0
    with setting("separate_uses", 1):
        assert ncr.status()["separate_uses"] == 1
        with refused(errno.EPERM, "separate_uses"):
            ncr.generate(key_type, flags)
        assert ncr.call("key_copy", key=key, flags=other)
        assert ncr.load(rsa_public_parts(), N.KEY_VERIFY | N.KEY_ENCRYPT)
        for again in (
            ncr.unseal(ncr.seal(key)),
            ncr.unwrap(ncr.wrap(key, kek), kek),
            ncr.call("key_copy", key=key, owner=7),
        ):
            assert ncr.info(again)["flags"] & flags == flags


@pytest.mark.parametrize("key_type", CIPHERS)
def test_no_call_makes_a_secret_key_that_only_encrypts(ncr, legacy, kek, key_type):
    key = ncr.generate(key_type, CRYPTS | N.KEY_WRAPPABLE | N.KEY_EXPORTABLE)
    value, parent = ncr.export(key)["secret"], ncr.generate(N.TYPE_GENERIC, N.KEY_DERIVE)
    for make in (
        lambda flags: ncr.generate(key_type, flags),
        lambda flags: ncr.secret(key_type, value, flags),
        lambda flags: ncr.call("key_copy", key=key, flags=flags),
        lambda flags: ncr.unwrap(ncr.wrap(key, kek), kek, flags=flags),
        lambda flags: ncr.derive(parent, N.ALG_HKDF, flags, type=key_type, hash=N.HASH_SHA256),
    ):
        assert make(CRYPTS)
        with refused(errno.EPERM, "can always decrypt"):
            make(N.KEY_ENCRYPT)


def test_a_stored_key_that_only_encrypts_gives_no_message_back(ncr):
    with setting("one_way_ciphers", 1):
        key = ncr.generate(N.TYPE_AES, N.KEY_ENCRYPT)
        message = ncr.once(N.OP_ENCRYPT, key, TEXT, **GCM)[:-16]
        for mode in (CTR, GCM):
            assert ncr.once(N.OP_ENCRYPT, key, message, **mode).startswith(TEXT)
    key = ncr.call("key_copy", key=ncr.unseal(ncr.seal(key)), owner=7)
    for mode in (CTR, GCM, CBC, ECB):
        with refused(errno.EPERM, "can always decrypt"):
            ncr.once(N.OP_ENCRYPT, key, message, **mode)


def test_a_key_that_only_decrypts_forges_nothing(ncr):
    whole = ncr.generate(N.TYPE_AES, CRYPTS)
    key = ncr.call("key_copy", key=whole, flags=N.KEY_DECRYPT)
    for mode in (GCM, CBC, ECB):
        message = ncr.once(N.OP_ENCRYPT, whole, TEXT, **mode)
        assert ncr.once(N.OP_DECRYPT, key, message, **mode) == TEXT
    with refused(errno.EPERM, "decrypting is encrypting"):
        ncr.once(N.OP_DECRYPT, key, TEXT, **CTR)
    with setting("one_way_ciphers", 1):
        forged = ncr.once(N.OP_DECRYPT, key, TEXT, **CTR)
    assert ncr.once(N.OP_ENCRYPT, whole, TEXT, **GCM).startswith(forged)


@pytest.mark.parametrize(
    ("key_type", "mode"),
    [
        pytest.param(N.TYPE_RC4, {"algorithm": N.ALG_RC4}, id="RC4"),
        (N.TYPE_DES3, {"algorithm": N.ALG_DES3_CTR, "iv": bytes(8)}),
        (N.TYPE_CAMELLIA, {"algorithm": N.ALG_CAMELLIA_CTR, "iv": bytes(16)}),
    ],
)
def test_a_legacy_stream_needs_both_directions(ncr, legacy, key_type, mode):
    assert ncr.start(N.OP_DECRYPT, ncr.generate(key_type, CRYPTS), **mode)
    with refused(errno.EPERM, "decrypting is encrypting"):
        ncr.start(N.OP_DECRYPT, ncr.generate(key_type, N.KEY_DECRYPT), **mode)


def test_a_pss_key_keeps_its_limits_wherever_it_goes(ncr, kek):
    made = ncr.load(rsa_parts(), SIGNS | N.KEY_WRAPPABLE, rsa_pss=LIMITS)
    scheme = padding.PSS(padding.MGF1(hashes.SHA256()), 40)
    for key in (
        ncr.unseal(ncr.seal(made)),
        ncr.unwrap(ncr.wrap(made, kek), kek),
        ncr.call("key_copy", key=made, flags=SIGNS),
    ):
        assert ncr.info(key)["rsa_pss"] == LIMITS
        rsa_key().public_key().verify(ncr.sign(key, TEXT, **PSS), TEXT, scheme, hashes.SHA384())
        assert ncr.start(N.OP_SIGN, key, **PSS, salt_len=41)
        for change in ({"hash": N.HASH_SHA256}, {"mgf_hash": N.HASH_SHA384}, {"salt_len": 39}):
            with refused(errno.EPERM, "limited to SHA-384, MGF1 with SHA-256, and 40"):
                ncr.start(N.OP_SIGN, key, **PSS | change)
        with refused(errno.EPERM, "RSA-PSS alone"):
            ncr.start(N.OP_SIGN, key, algorithm=N.ALG_RSA_PKCS1)
    with refused(errno.EOPNOTSUPP):
        ncr.call("key_copy", key=made, rsa_pss=bytes(12))


def test_a_pss_key_accepts_no_short_salt(ncr):
    public = ncr.load(rsa_public_parts(), N.KEY_VERIFY, rsa_pss=LIMITS)
    for salt in (39, 40, 41):
        scheme = padding.PSS(padding.MGF1(hashes.SHA256()), salt)
        signature = rsa_key().sign(TEXT, scheme, hashes.SHA384())
        assert ncr.verifies(public, TEXT, signature, **PSS, salt_len=0xFFFFFFFF) == (salt >= 40)


def test_pss_limits_that_make_no_sense(ncr):
    def limits(*values):
        return {"rsa_pss": struct.pack("<3I", *values)}

    sha256, parts = N.HASH_SHA256, rsa_public_parts()
    assert ncr.load(parts, N.KEY_VERIFY, **limits(0, 0, 0))
    assert ncr.load(parts, N.KEY_VERIFY, **limits(sha256, sha256, 222))
    for values in ((0, 0, 1), (sha256, 0, 0), (99, sha256, 0), (sha256, 99, 0)):
        with refused(errno.ENOPKG, "unknown"):
            ncr.load(parts, N.KEY_VERIFY, **limits(*values))
    with refused(errno.EINVAL, "more salt"):
        ncr.load(parts, N.KEY_VERIFY, **limits(sha256, sha256, 223))
    with refused(errno.EINVAL, "wrong length"):
        ncr.load(parts, N.KEY_VERIFY, rsa_pss=bytes(8))
    with refused(errno.EINVAL, "only signs"):
        ncr.load(parts, N.KEY_ENCRYPT, **limits(0, 0, 0))
    with refused(errno.EINVAL, "is an RSA key"):
        ncr.generate(N.TYPE_EC_P256, SIGNS, **limits(0, 0, 0))
