# SPDX-License-Identifier: GPL-2.0-or-later
"""Legacy algorithms are off until the administrator turns them on."""

import errno
from pathlib import Path

import pytest

from support.ncr_ioctl import CRYPTS, SIGNS, N, as_user, refused, setting
from support.ncr_keys import dsa_domain


def test_off_by_default_and_only_root_can_change_it(ncr):
    assert ncr.status()["legacy"] == 0
    with as_user(1001), refused(errno.EACCES):
        Path("/sys/module/ncr/parameters/legacy").write_text("1")
    with setting("legacy", 1):
        assert ncr.status()["legacy"] == 1


@pytest.mark.parametrize(
    ("name", "algorithm"),
    [("DES3", "DES3_ECB"), ("CAMELLIA", "CAMELLIA_ECB"), ("RC4", "RC4"), ("DSA", "DSA")],
)
def test_a_legacy_key_is_kept_but_neither_made_nor_used(ncr, name, algorithm):
    def make():
        return ncr.generate(getattr(N, f"TYPE_{name}"), flags, **domain)

    def use(key):
        return ncr.once(operation, key, bytes(16), algorithm=getattr(N, f"ALG_{algorithm}"))

    operation, flags, domain = (
        (N.OP_SIGN, SIGNS, dsa_domain()) if name == "DSA" else (N.OP_ENCRYPT, CRYPTS, {})
    )
    with setting("legacy", 1):
        sealed = ncr.seal(make())
        assert use(ncr.unseal(sealed))
    with refused(errno.ENOPROTOOPT, "legacy"):
        make()
    key = ncr.unseal(ncr.read("key_storage_rewrap", input=sealed))
    with refused(errno.ENOPROTOOPT, "legacy"):
        use(key)


@pytest.mark.parametrize(
    ("operation", "key_type", "algorithm", "hash_name", "is_legacy"),
    [
        (N.OP_DIGEST, None, N.ALG_DIGEST, "MD5", True),
        (N.OP_SIGN, N.TYPE_GENERIC, N.ALG_HMAC, "MD5", True),
        (N.OP_SIGN, N.TYPE_EC_P256, N.ALG_ECDSA, "SHA1", True),
        (N.OP_VERIFY, N.TYPE_EC_P256, N.ALG_ECDSA, "SHA1", True),
        (N.OP_DIGEST, None, N.ALG_DIGEST, "SHA1", False),
        (N.OP_SIGN, N.TYPE_GENERIC, N.ALG_HMAC, "SHA1", False),
    ],
)
def test_legacy_hashes(ncr, operation, key_type, algorithm, hash_name, is_legacy):
    key = key_type and ncr.generate(key_type, SIGNS)
    attrs = {"algorithm": algorithm, "hash": getattr(N, f"HASH_{hash_name}")}
    with setting("legacy", int(is_legacy)):
        assert ncr.start(operation, key, **attrs)
    if is_legacy:
        with refused(errno.ENOPROTOOPT, "legacy"):
            ncr.start(operation, key, **attrs)


def test_generated_3des_keys_have_odd_parity(ncr, legacy):
    secret = ncr.export(ncr.generate(N.TYPE_DES3, N.KEY_EXPORTABLE))["secret"]
    assert [byte.bit_count() % 2 for byte in secret] == [1] * 24
