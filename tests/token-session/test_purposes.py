# SPDX-License-Identifier: GPL-2.0-or-later
"""Keys that only the kernel uses: no call works with one, or lets it out."""

import errno

import pytest

from support.ncr_ioctl import WRAPPING, WRAPS, N, as_user, refused

pytestmark = pytest.mark.icount

ALICE, BOB = 1001, 1002
each = pytest.mark.parametrize(
    ("purpose", "key_type"),
    [
        (N.PURPOSE_HOST, N.TYPE_X25519),
        (N.PURPOSE_DIRECTORY, N.TYPE_AES),
        (N.PURPOSE_NETAUTH, N.TYPE_ED25519),
    ],
)


@each
def test_it_can_be_stored_and_nothing_else(ncr, purpose, key_type):
    key = ncr.unseal(ncr.seal(ncr.secret(key_type, bytes(range(32)), 0, purpose=purpose)))
    kek = ncr.generate(N.TYPE_AES, WRAPS, **WRAPPING)
    assert ncr.info(key)["purpose"] == purpose
    for use in [
        lambda: ncr.export(key),
        lambda: ncr.wrap(key, kek),
        lambda: ncr.sign(key, algorithm=N.ALG_ED25519),
        lambda: ncr.once(N.OP_ENCRYPT, key, bytes(16), algorithm=N.ALG_AES_ECB),
        lambda: ncr.derive(key, N.ALG_X25519, 0, peer=b"\x09" + bytes(31)),
        lambda: ncr.call("key_copy", key=key, purpose=N.PURPOSE_GENERAL),
        lambda: ncr.call("key_copy", key=key, flags=N.KEY_EXPORTABLE),
        lambda: ncr.call("key_copy", key=key, owner=ALICE),
    ]:
        with refused(errno.EPERM):
            use()


@each
def test_it_has_one_type_and_no_flags(ncr, purpose, key_type):
    for flag in N.KEY_EXPORTABLE, N.KEY_WRAPPABLE, N.KEY_SIGN, N.KEY_DERIVE, N.KEY_ENCRYPT:
        with refused(errno.EINVAL, "no such flags"):
            ncr.generate(key_type, flag, purpose=purpose)
    with refused(errno.EINVAL, "key is a"):
        ncr.generate(N.TYPE_EC_P256, 0, purpose=purpose)
    with refused(errno.EINVAL, "key is a"):
        if key_type == N.TYPE_AES:
            ncr.generate(key_type, 0, purpose=purpose, bits=128)
        else:
            ncr.load({"type": key_type, "public": b"\x09" + bytes(31)}, 0, purpose=purpose)


def test_a_directory_key_is_not_made_from_bytes_that_another_key_could_have(ncr):
    directory = {"type": N.TYPE_AES, "purpose": N.PURPOSE_DIRECTORY}
    parent = ncr.generate(N.TYPE_GENERIC, N.KEY_DERIVE)
    with refused(errno.EPERM, "only a general key"):
        ncr.derive(parent, N.ALG_HKDF, 0, hash=N.HASH_SHA256, **directory)


def test_root_stores_a_key_for_its_owner_but_does_not_use_it(ncr):
    sealed = ncr.seal(ncr.generate(N.TYPE_AES, 0, purpose=N.PURPOSE_DIRECTORY, owner=ALICE))
    key = ncr.unseal(sealed)
    with refused(errno.EACCES):
        ncr.read("kek_set_create", key=key)
    with as_user(BOB), refused(errno.EACCES):
        ncr.unseal(sealed)
    with as_user(ALICE):
        assert ncr.read("kek_set_create", key=key)
