# SPDX-License-Identifier: GPL-2.0-or-later
"""The NCR paper's requirements R1 to R5, and the attacks on key APIs that it lists.

Mavrogiannopoulos, Trmač and Preneel, "A Linux kernel cryptographic framework: decoupling
cryptographic keys from applications". Each test has the refusal beside the call that is allowed.
"""

import errno

import pytest

from support.ncr_ioctl import CRYPTS, SIGNS, WRAPPING, WRAPS, Device, N, as_user, refused, setting
from support.ncr_keys import rsa_parts, rsa_public_parts

ALICE, BOB = 1001, 1002
OAEP = {"algorithm": N.ALG_RSA_OAEP, "hash": N.HASH_SHA256}
WIDER = [N.KEY_EXPORTABLE, N.KEY_WRAPPABLE, N.KEY_HASHABLE, N.KEY_ENCRYPT]
WAYS = pytest.mark.parametrize("algorithm", [N.ALG_AES_KW, N.ALG_AES_KWP])


@pytest.fixture
def kek(ncr):
    return ncr.generate(N.TYPE_AES, WRAPS, **WRAPPING)


@pytest.fixture
def target(ncr):
    return ncr.generate(N.TYPE_AES, N.KEY_DECRYPT | N.KEY_WRAPPABLE, owner=ALICE)


def test_r1_a_key_enters_only_by_unsealing_unwrapping_or_import(ncr, kek, target):
    with Device() as other:
        for handle in range(100):
            with refused(errno.ESTALE):
                other.info(handle)
        with refused(errno.EOPNOTSUPP):
            other.generate(N.TYPE_AES, CRYPTS, secret=bytes(32))
        assert other.unseal(ncr.seal(target))
        assert other.unwrap(ncr.wrap(target, kek), other.unseal(ncr.seal(kek)))
        assert other.secret(N.TYPE_AES, bytes(32), CRYPTS)


def test_r2_the_wrappable_and_exportable_flags_bind_even_root(ncr, kek, target):
    exportable = ncr.generate(N.TYPE_AES, N.KEY_EXPORTABLE)
    assert ncr.export(exportable)["secret"]
    assert ncr.wrap(target, kek)
    with refused(errno.EPERM, "not exportable"):
        ncr.export(target)
    with refused(errno.EPERM, "not wrappable"):
        ncr.wrap(exportable, kek)
    with refused(errno.EPERM, "may not wrap"):
        ncr.wrap(target, ncr.generate(N.TYPE_AES, CRYPTS))


def test_r3_no_call_changes_an_existing_key(ncr, target):
    before = ncr.info(target)
    with as_user(ALICE):
        assert ncr.call("key_copy", key=target, flags=0) != target
        for command in ("key_info", "key_export", "key_storage_wrap"):
            with refused(errno.EOPNOTSUPP):
                ncr.read(command, key=target, flags=N.KEY_EXPORTABLE)
        with refused(errno.EOPNOTSUPP):
            ncr.call("key_storage_unwrap", input=ncr.seal(target), flags=N.KEY_EXPORTABLE)
    assert ncr.info(target) == before


@pytest.mark.parametrize("uid", [ALICE, 0])
def test_r4_a_copy_never_gains_a_flag(ncr, uid):
    key = ncr.generate(N.TYPE_AES, N.KEY_DECRYPT, owner=ALICE)
    with as_user(uid):
        assert ncr.call("key_copy", key=key, flags=N.KEY_DECRYPT)
        for flag in WIDER:
            with refused(errno.EPERM, "never gain"):
                ncr.call("key_copy", key=key, flags=N.KEY_DECRYPT | flag)
        with refused(errno.EPERM, "never gain"):
            ncr.call("key_copy", key=key, flags=N.KEY_WRAP, **WRAPPING)


def test_r5_a_sealed_key_names_its_users(ncr, target):
    sealed = ncr.seal(target)
    with as_user(ALICE):
        assert ncr.info(ncr.unseal(sealed)) == ncr.info(target)
    with as_user(BOB), refused(errno.EACCES):
        ncr.unseal(sealed)


def test_wrapping_with_a_weaker_key(ncr, kek, target):
    aes128 = ncr.generate(N.TYPE_AES, WRAPS, bits=128, **WRAPPING)
    rsa2048, rsa3072 = (ncr.load(rsa_public_parts(b), N.KEY_WRAP, **WRAPPING) for b in (2048, 3072))
    p256, p384 = (ncr.generate(t, N.KEY_WRAPPABLE) for t in (N.TYPE_EC_P256, N.TYPE_EC_P384))
    assert ncr.wrap(p256, aes128)
    assert ncr.wrap(target, kek)
    assert ncr.wrap(target, rsa3072, **OAEP)
    for key, weak, attrs in [(target, aes128, {}), (p384, aes128, {}), (p256, rsa2048, OAEP)]:
        with refused(errno.EFBIG, "too weak"):
            ncr.wrap(key, weak, **attrs)


def test_planting_a_known_wrapping_key(ncr, target):
    for plant, attrs in [
        (lambda: ncr.secret(N.TYPE_AES, bytes(32), WRAPS, **WRAPPING), {}),
        (lambda: ncr.load(rsa_public_parts(3072), N.KEY_WRAP, **WRAPPING), OAEP),
    ]:
        assert ncr.wrap(target, plant(), **attrs)
        with as_user(ALICE):
            planted = plant()
        with refused(errno.EPERM, "an ordinary user brought"):
            ncr.wrap(target, planted, **attrs)


def test_planting_a_wrapping_key_in_a_wrapped_file(ncr, kek):
    wrapped = ncr.wrap(ncr.generate(N.TYPE_AES, WRAPS | N.KEY_WRAPPABLE, **WRAPPING), kek)
    assert ncr.unwrap(wrapped, kek, **WRAPPING)
    with refused(errno.EPERM, "is a wrapping key"):
        ncr.unwrap(wrapped, kek)


def test_wrap_then_decrypt(ncr, kek, target):
    rsa_kek = ncr.load(rsa_parts(3072), WRAPS, **WRAPPING)
    for key, wrap, decrypt in [(kek, {}, {"algorithm": N.ALG_AES_ECB}), (rsa_kek, OAEP, OAEP)]:
        wrapped = ncr.wrap(target, key, **wrap)
        assert ncr.unwrap(wrapped, key, **wrap)
        with refused(errno.EPERM, "may not decrypt"):
            ncr.once(N.OP_DECRYPT, key, wrapped, **decrypt)
        with refused(errno.EPERM):
            ncr.call("key_copy", key=key, flags=CRYPTS, purpose=N.PURPOSE_GENERAL)
    with refused(errno.EINVAL, "does nothing else"):
        ncr.generate(N.TYPE_AES, N.KEY_WRAP | N.KEY_DECRYPT, **WRAPPING)


def test_changing_flags_or_type_by_wrapping_and_unwrapping(ncr, kek, target):
    wrapped = ncr.wrap(target, kek)
    narrower = ncr.unwrap(wrapped, kek, type=N.TYPE_AES, flags=N.KEY_DECRYPT)
    assert ncr.info(narrower)["flags"] == N.KEY_DECRYPT | N.KEY_WAS_WRAPPABLE
    for flag in set(WIDER) - {N.KEY_WRAPPABLE}:
        with refused(errno.EPERM, "never gain"):
            ncr.unwrap(wrapped, kek, type=N.TYPE_AES, flags=flag)
    with refused(errno.EMEDIUMTYPE, "type is AES"):
        ncr.unwrap(wrapped, kek, type=N.TYPE_CHACHA20, flags=N.KEY_DECRYPT)
    with refused(errno.EPERM, "is no wrapping key"):
        ncr.unwrap(wrapped, kek, flags=WRAPS, **WRAPPING)


@WAYS
def test_conjuring_a_key_from_random_bytes(ncr, rng, kek, target, algorithm):
    wrapped = ncr.wrap(target, kek, algorithm)
    assert ncr.unwrap(wrapped, kek, algorithm)
    for length in (0, 8, 16, 24, 40, 41, len(wrapped)):
        with refused(errno.EBADMSG):
            ncr.unwrap(rng.randbytes(length), kek, algorithm, type=N.TYPE_GENERIC, flags=SIGNS)


@WAYS
def test_unwrapping_the_parts_of_a_wrapped_key(ncr, kek, target, algorithm):
    wrapped = ncr.wrap(target, kek, algorithm)
    assert ncr.unwrap(wrapped, kek, algorithm)
    for cut in range(8, len(wrapped), 8):
        for part in (wrapped[:cut], wrapped[cut:]):
            with refused(errno.EBADMSG):
                ncr.unwrap(part, kek, algorithm, type=N.TYPE_GENERIC, flags=SIGNS)


def test_unwrapping_the_rsa_block_alone(ncr):
    kek = ncr.load(rsa_parts(), WRAPS, **WRAPPING)
    wrapped = ncr.wrap(ncr.load(rsa_parts(), SIGNS | N.KEY_WRAPPABLE), kek, **OAEP)
    assert ncr.unwrap(wrapped, kek, **OAEP)
    for key_type, flags in [(N.TYPE_AES, CRYPTS), (N.TYPE_GENERIC, SIGNS)]:
        with refused(errno.EBADMSG):
            ncr.unwrap(wrapped[:256], kek, **OAEP, type=key_type, flags=flags)


@WAYS
def test_replacing_blocks_of_a_wrapped_private_key(ncr, kek, algorithm):
    keys = [ncr.generate(N.TYPE_EC_P256, SIGNS | N.KEY_WRAPPABLE) for _ in "ab"]
    one, other = (ncr.wrap(key, kek, algorithm) for key in keys)
    assert ncr.unwrap(one, kek, algorithm)
    for i in range(0, len(one), 8):
        with refused(errno.EBADMSG):
            ncr.unwrap(one[:i] + other[i : i + 8] + one[i + 8 :], kek, algorithm)


def test_deriving_from_part_of_a_key(ncr):
    parent = ncr.generate(N.TYPE_GENERIC, N.KEY_DERIVE)
    attrs = {"hash": N.HASH_SHA256}
    assert ncr.derive(parent, N.ALG_HKDF, SIGNS, bits=128, **attrs)
    for bits in (0, 8, 120):
        with refused(errno.ENOPKG, "at least 128 bits"):
            ncr.derive(parent, N.ALG_HKDF, SIGNS, bits=bits, **attrs)
    with refused(errno.EOPNOTSUPP):
        ncr.call("key_copy", key=parent, bits=128)


def test_guessing_a_derived_key_byte_by_byte(ncr):
    def seventeenth_byte(parent):
        def digest(key, tail):
            session = ncr.start(N.OP_DIGEST, None, algorithm=N.ALG_DIGEST, **sha256)
            ncr.call("session_update", session=session, input_key=key)
            return ncr.read("session_final", session=session, input=tail)

        short, long = (
            ncr.derive(parent, N.ALG_HKDF, N.KEY_HASHABLE, bits=bits, **sha256)
            for bits in (128, 136)
        )
        wanted = digest(long, b"")
        return next(byte for byte in range(256) if digest(short, bytes([byte])) == wanted)

    sha256 = {"hash": N.HASH_SHA256}
    parent = ncr.generate(N.TYPE_GENERIC, N.KEY_DERIVE | N.KEY_EXPORTABLE)
    whole = ncr.export(ncr.derive(parent, N.ALG_HKDF, N.KEY_EXPORTABLE, **sha256))["secret"]
    assert seventeenth_byte(parent) == whole[16]
    with refused(errno.EPERM, "nor be hashed"):
        seventeenth_byte(ncr.call("key_copy", key=parent, flags=N.KEY_DERIVE))


def test_one_key_for_two_algorithms(ncr, legacy):
    key = ncr.generate(N.TYPE_AES, CRYPTS)
    assert ncr.start(N.OP_ENCRYPT, key, algorithm=N.ALG_AES_ECB)
    for algorithm in (N.ALG_RC4, N.ALG_CAMELLIA_ECB, N.ALG_DES3_ECB):
        with refused(errno.EMEDIUMTYPE):
            ncr.start(N.OP_ENCRYPT, key, algorithm=algorithm)


def test_one_rsa_key_for_signing_and_decrypting(ncr):
    assert ncr.load(rsa_parts(), N.KEY_SIGN | N.KEY_DECRYPT)
    with setting("separate_uses", 1):
        assert ncr.load(rsa_parts(), N.KEY_DECRYPT)
        with refused(errno.EPERM, "separate_uses"):
            ncr.load(rsa_parts(), N.KEY_SIGN | N.KEY_DECRYPT)


def test_a_key_as_the_input_of_anything_but_a_hash(ncr):
    key = ncr.generate(N.TYPE_GENERIC, N.KEY_HASHABLE)
    known = ncr.secret(N.TYPE_AES, bytes(16), CRYPTS)
    once = {"command": "session_once", "input_key": key}
    assert ncr.read(**once, operation=N.OP_DIGEST, algorithm=N.ALG_DIGEST, hash=N.HASH_SHA256)
    with refused(errno.EOPNOTSUPP):
        ncr.read(**once, operation=N.OP_ENCRYPT, key=known, algorithm=N.ALG_AES_ECB)
    cmac_key = ncr.secret(N.TYPE_AES, bytes(16), SIGNS)
    with refused(errno.EOPNOTSUPP):
        ncr.read(**once, operation=N.OP_SIGN, key=cmac_key, algorithm=N.ALG_AES_CMAC)
