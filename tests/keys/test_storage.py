# SPDX-License-Identifier: GPL-2.0-or-later
"""Master keys and sealed keys."""

import errno
import os
import subprocess
from contextlib import contextmanager

import pytest
from nacl import bindings

from support.ncr_ioctl import CRYPTS, SIGNS, Device, N, as_user, refused
from support.ncr_keys import dsa_domain, rsa_parts, rsa_public_parts
from support.sealing import master_id, seal, unseal
from support.shell import unload_holders

FIRST, SECOND, THIRD = (bytes([byte]) * 32 for byte in b"123")
ALICE, BOB = 1001, 1002

# An Ed25519 key of alice's, sealed under FIRST in format 1. It must open for ever.
FORMAT_1 = bytes.fromhex(
    "4e43525301000000eb83cd191f7fa51b440b80fc9c60819c6afdd586826321e5c3a8f11c358964ef13ed920e"
    "f10b9ac2023eb700876b78af46e81c1f2e126ae08338cd781f2598d6a862e908d46157135a15f7d34bfeb041"
    "45b55a1f104783944409328eee3f524734ee32cf4ab81a11d02930a55eb542a213137d94f43fbd8280840c5c"
    "c83c1fdc430445ae38e5be178e5c68bf85ea720b5c43a99b2adcec4f566a77292641c0ff297ad1ab224a3caf"
    "08482561f1217bb41964e896d16af9ddf73ab75948ab0b6c"
)


@contextmanager
def reloaded(*masters):
    unload_holders()
    subprocess.run(["rmmod", "ncr"], check=True)
    assert not os.path.exists("/dev/ncr")
    subprocess.run(["modprobe", "ncr"], check=True)
    with Device() as ncr:
        if masters:
            ncr.call("master_key_set", master_keys=b"".join(masters))
        yield ncr


@pytest.fixture(scope="module", autouse=True)
def known_master():
    with reloaded(FIRST):
        pass


def test_every_kind_of_key_survives_sealing(ncr, legacy):
    keys = [ncr.load(rsa_parts(4096), SIGNS | N.KEY_EXPORTABLE, owner=ALICE, group=BOB)]
    keys += [ncr.load(rsa_public_parts(), N.KEY_ENCRYPT)]
    keys += [ncr.generate(N.TYPE_DSA, N.KEY_EXPORTABLE, **dsa_domain())]
    keys += [ncr.secret(N.TYPE_DH_FFDHE4096, b"\1" * 511, N.KEY_EXPORTABLE)]
    others = set(range(1, N.TYPE_DH_MODP4096 + 1)) - {N.TYPE_RSA, N.TYPE_DSA, N.TYPE_DH}
    keys += [ncr.generate(key_type, N.KEY_EXPORTABLE) for key_type in others]
    for key in keys:
        sealed, whole = ncr.seal(key), ncr.export(key)
        assert ncr.export(ncr.unseal(sealed)) == whole
        assert unseal(FIRST, sealed) | {"class": whole["class"], "bits": whole["bits"]} == whole


def test_a_sealed_key_hides_its_value_and_never_repeats(ncr):
    value = os.urandom(32)
    key = ncr.secret(N.TYPE_AES, value, CRYPTS)
    first, second = ncr.seal(key), ncr.seal(key)
    assert unseal(FIRST, first)["secret"] == value
    assert value not in first
    assert first[32:56] != second[32:56]


def test_format_1_still_opens(ncr):
    key = ncr.unseal(FORMAT_1)
    assert (ncr.info(key)["owner"], ncr.info(key)["flags"]) == (ALICE, SIGNS | N.KEY_EXTERNAL)
    _, secret = bindings.crypto_sign_seed_keypair(bytes(range(32)))
    assert ncr.sign(key, b"", algorithm=N.ALG_ED25519) == bindings.crypto_sign(b"", secret)


def test_any_change_is_damage(ncr):
    changed = [
        FORMAT_1[:i] + bytes([FORMAT_1[i] ^ 1 << i % 8]) + FORMAT_1[i + 1 :]
        for i in range(len(FORMAT_1))
    ]
    for sealed in [*changed, *(FORMAT_1[:i] for i in range(len(FORMAT_1))), FORMAT_1 + b"\0"]:
        with refused(errno.EBADMSG, "damaged"):
            ncr.unseal(sealed)


def test_foreign_and_future_blobs(ncr):
    attrs = unseal(FIRST, FORMAT_1)
    assert ncr.unseal(seal(FIRST, attrs))
    with refused(errno.EXDEV, master_id(SECOND).hex()):
        ncr.unseal(seal(SECOND, attrs))
    with refused(errno.EPROTONOSUPPORT, "format 2"):
        ncr.unseal(seal(FIRST, attrs, version=2))


@pytest.mark.parametrize(
    ("change", "number"),
    [
        ({"secret": bytes(500)}, errno.EDOM),
        ({"public": None}, errno.ENODATA),
        ({"owner": None}, errno.ENODATA),
        ({"type": N.TYPE_RSA}, errno.ENODATA),
        ({"gate": 99}, errno.EPROTONOSUPPORT),
        ({"gate": N.GATE_TOKEN}, errno.EBADMSG),
        ({"gated_secret": bytes(200)}, errno.EBADMSG),
        ({"type": 99}, errno.EPROTONOSUPPORT),
        ({"flags": SIGNS | CRYPTS}, errno.EINVAL),
        ({"label": b"x"}, errno.EPROTONOSUPPORT),
    ],
)
def test_the_master_key_does_not_vouch_for_nonsense(ncr, change, number):
    with refused(number):
        ncr.unseal(seal(FIRST, unseal(FIRST, FORMAT_1) | change))


def test_the_administrator_reseals_what_it_cannot_open(ncr):
    attrs = unseal(FIRST, FORMAT_1) | {"gate": 99}
    assert unseal(FIRST, ncr.read("key_storage_rewrap", input=seal(FIRST, attrs))) == attrs
    with as_user(ALICE):
        assert ncr.read("key_storage_rewrap", input=FORMAT_1)
        with refused(errno.EPROTONOSUPPORT):
            ncr.read("key_storage_rewrap", input=seal(FIRST, attrs))


def test_a_sealed_key_opens_after_a_reload_for_its_owner_alone():
    with Device() as ncr, as_user(ALICE):
        key = ncr.generate(N.TYPE_EC_P256, SIGNS)
        sealed, signature = ncr.seal(key), ncr.sign(key)

    with reloaded() as ncr:
        assert "master_ids" not in ncr.status()
        with refused(errno.ENOKEY, "no master key"):
            ncr.unseal(sealed)
        with refused(errno.ENOKEY, "no master key"):
            ncr.seal(ncr.generate(N.TYPE_AES, CRYPTS))
        with as_user(ALICE), refused(errno.EPERM, "administrator"):
            ncr.call("master_key_set", master_keys=FIRST)
        ncr.call("master_key_set", master_keys=FIRST)

        with as_user(ALICE):
            assert ncr.verifies(ncr.unseal(sealed), b"message", signature)
        with as_user(BOB):
            with refused(errno.EACCES):
                ncr.unseal(sealed)
            with refused(errno.EACCES):
                ncr.read("key_storage_rewrap", input=sealed)


def test_an_open_file_keeps_the_module(ncr):
    unload_holders()
    assert subprocess.run(["rmmod", "ncr"], capture_output=True, check=False).returncode
    assert ncr.status()


def test_rotation(ncr):
    def load(*masters):
        ncr.call("master_key_set", master_keys=b"".join(masters))
        assert ncr.status()["master_ids"] == b"".join(map(master_id, masters))

    for keys in (b"", FIRST[:-1]):
        with refused(errno.EINVAL, "32 bytes"):
            load(keys)
    with refused(errno.EEXIST, "different master key"):
        load(SECOND, THIRD)

    load(SECOND, FIRST)
    resealed = ncr.read("key_storage_rewrap", input=FORMAT_1)
    assert unseal(SECOND, resealed) == unseal(FIRST, FORMAT_1)
    load(SECOND)
    assert ncr.unseal(resealed)
    with refused(errno.EXDEV):
        ncr.unseal(FORMAT_1)

    load(FIRST, SECOND)
    load(FIRST)
