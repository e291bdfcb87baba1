# SPDX-License-Identifier: GPL-2.0-or-later
"""Token-gated keys, in the kernel."""

import errno
import os
import re
import threading
import time
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from support import keksets, sealing
from support.mock_token import DAY, GROUP, USER, MockToken, new_ref, remove_all
from support.ncr_ioctl import (
    CRYPTS,
    ECDSA,
    KEM,
    ML_DSA,
    SIGNS,
    WRAPPING,
    WRAPS,
    N,
    as_user,
    refused,
)
from support.ncr_keys import odd_rsa_parts

pytestmark = pytest.mark.icount

ALICE, BOB = 1001, 1002
GATED = {"gate": N.GATE_TOKEN}
ED25519 = {"algorithm": N.ALG_ED25519}
PSS = {"algorithm": N.ALG_RSA_PSS, "hash": N.HASH_SHA256}
TRUSTED, RETIRED = 1, 2


@pytest.fixture
def key(ncr, token):
    return ncr.generate(N.TYPE_EC_P256, SIGNS, **GATED)


@pytest.fixture
def master():
    text = Path("/var/lib/ncr/master.key").read_text()
    return bytes.fromhex(re.search(r"^key (\w+)", text, re.MULTILINE)[1])


def signs(ncr, key):
    return ncr.verifies(key, b"message", ncr.sign(key))


def assert_gated(token, *uses):
    assert all(use() for use in uses)
    token.leave()
    for use in uses:
        with refused(errno.ENOMEDIUM, "token, which is away"):
            use()
    token.come_back()
    assert all(use() for use in uses)


def test_a_key_needs_the_token_and_the_same_handle_works_again(ncr, token, key):
    seed = os.urandom(32)
    edwards = ncr.secret(N.TYPE_ED25519, seed, SIGNS, **GATED)
    ours = ncr.generate(N.TYPE_X25519, N.KEY_DERIVE, **GATED)
    theirs = ncr.generate(N.TYPE_X25519, N.KEY_DERIVE)

    def agree(own, peer):
        shared = ncr.derive(own, N.ALG_X25519, N.KEY_EXPORTABLE, peer=ncr.info(peer)["public"])
        return ncr.export(shared)["secret"]

    expected = Ed25519PrivateKey.from_private_bytes(seed).sign(b"message")
    assert_gated(
        token,
        lambda: signs(ncr, key),
        lambda: ncr.sign(edwards, **ED25519) == expected,
        lambda: agree(ours, theirs) == agree(theirs, ours),
    )


def test_so_do_lattice_keys_but_not_their_public_halves(ncr, token):
    signer = ncr.unseal(ncr.seal(ncr.generate(N.TYPE_ML_DSA_87, SIGNS, **GATED)))
    kem = ncr.generate(N.TYPE_ML_KEM_1024, KEM, **GATED)
    signature = ncr.sign(signer, **ML_DSA)
    token.leave()
    assert ncr.verifies(signer, b"message", signature, **ML_DSA)
    sent, ciphertext = ncr.encapsulate(kem, N.KEY_EXPORTABLE)
    token.come_back()

    def received():
        return ncr.derive(kem, N.ALG_ML_KEM_DECAPSULATE, N.KEY_EXPORTABLE, peer=ciphertext)

    assert_gated(
        token,
        lambda: ncr.verifies(signer, b"message", ncr.sign(signer, **ML_DSA), **ML_DSA),
        lambda: ncr.export(received())["secret"] == ncr.export(sent)["secret"],
    )


@pytest.mark.full
def test_so_does_the_largest_rsa_key(ncr, token):
    signer = cipher = ncr.unseal(
        ncr.seal(ncr.load(odd_rsa_parts(6144, 2048), SIGNS | CRYPTS, **GATED))
    )
    pkcs1 = {"algorithm": N.ALG_RSA_PKCS1_CRYPT}
    ciphertext = ncr.once(N.OP_ENCRYPT, cipher, b"text", **pkcs1)
    assert_gated(
        token,
        lambda: ncr.verifies(signer, b"message", ncr.sign(signer, **PSS), **PSS),
        lambda: ncr.once(N.OP_DECRYPT, cipher, ciphertext, **pkcs1) == b"text",
    )


def test_the_token_is_asked_once_for_each_visit(ncr, token, key):
    for _ in range(2):
        before = token.status.requests
        assert all(signs(ncr, key) for _ in range(3))
        assert token.status.requests == before + 1
        token.leave()
        token.come_back()


def test_an_open_session_waits_out_a_departure(ncr, token, key):
    session = ncr.start(N.OP_SIGN, key, **ECDSA)
    ncr.call("session_update", session=session, input=b"mess")
    token.leave()
    with refused(errno.ENOMEDIUM):
        ncr.read("session_final", session=session, input=b"age")
    token.come_back()
    assert ncr.verifies(key, b"message", ncr.read("session_final", session=session, input=b"age"))


def test_all_but_the_secret_works_while_away(ncr, token, key):
    signature, info, sealed = ncr.sign(key), ncr.info(key), ncr.seal(key)
    token.leave()
    with refused(errno.ENOMEDIUM):
        ncr.generate(N.TYPE_EC_P256, SIGNS, **GATED)
    loaded = ncr.unseal(ncr.read("key_storage_rewrap", input=sealed))
    copy = ncr.unseal(ncr.seal(ncr.call("key_copy", key=loaded)))
    assert ncr.info(copy) == info
    assert (info["class"], info["gate"]) == (N.CLASS_PRIVATE, N.GATE_TOKEN)
    assert ncr.verifies(copy, b"message", signature)
    token.come_back()
    assert signs(ncr, copy)


def test_the_master_key_alone_does_not_open_it(ncr, token, master):
    seed = os.urandom(32)
    attrs = sealing.unseal(master, ncr.seal(ncr.secret(N.TYPE_ED25519, seed, SIGNS, **GATED)))
    assert seed not in attrs["gated_secret"]
    assert "secret" not in attrs
    assert sealing.open_gate(attrs, token.keks) == {"secret": seed}


def test_a_forged_seal_gives_no_working_key(ncr, token, key, master):
    attrs = sealing.unseal(master, ncr.seal(key))
    secret = attrs["gated_secret"]
    for change, number in [
        ({"gate": N.GATE_NONE}, errno.EBADMSG),
        ({"flags": SIGNS | N.KEY_EXPORTABLE}, errno.EINVAL),
        ({"gated_secret": secret[:100]}, errno.EBADMSG),
        ({"gated_secret": secret[:4] + b"\2" + secret[5:]}, errno.EPROTONOSUPPORT),
    ]:
        with refused(number):
            ncr.unseal(sealing.seal(master, attrs | change))
    other = ncr.info(ncr.generate(N.TYPE_EC_P256, SIGNS))["public"]
    for change in {"public": other}, {"gated_secret": secret[:-4]}:
        with refused(errno.EBADMSG):
            ncr.sign(ncr.unseal(sealing.seal(master, attrs | change)))
    assert signs(ncr, ncr.unseal(sealing.seal(master, attrs)))


def test_it_never_leaves_or_loses_its_gate(ncr, key):
    for flag in N.KEY_EXPORTABLE, N.KEY_WRAPPABLE, N.KEY_GROUP:
        with refused(errno.EINVAL, "cannot be exportable"):
            ncr.generate(N.TYPE_EC_P256, SIGNS | flag, **GATED)
    with refused(errno.EINVAL, "only a private key"):
        ncr.generate(N.TYPE_AES, CRYPTS, **GATED)
    with refused(errno.EINVAL, "this purpose"):
        ncr.generate(N.TYPE_X25519, 0, purpose=N.PURPOSE_HOST, **GATED)
    assert ncr.generate(N.TYPE_ED25519, 0, purpose=N.PURPOSE_NETAUTH, **GATED)
    for use in [
        lambda: ncr.export(key),
        lambda: ncr.wrap(key, ncr.generate(N.TYPE_AES, WRAPS, **WRAPPING)),
        lambda: ncr.call("key_copy", key=key, gate=N.GATE_NONE),
        lambda: ncr.call("key_copy", key=key, owner=ALICE),
    ]:
        with refused(errno.EPERM):
            use()


def test_only_its_owners_token_counts_and_only_its_owner_uses_it(ncr, token):
    with refused(errno.ENXIO, "no token"):
        ncr.generate(N.TYPE_EC_P256, SIGNS, owner=ALICE, **GATED)
    hers = MockToken(ncr, ALICE)
    hers.keks = token.keks
    with hers.running():
        hers.wait_for(N.TOKEN_PRESENT)
        key = ncr.generate(N.TYPE_EC_P256, SIGNS, owner=ALICE, **GATED)
        with refused(errno.EACCES):
            ncr.sign(key)
        with as_user(BOB), refused(errno.EACCES):
            ncr.sign(key)
        with as_user(ALICE):
            assert signs(ncr, key)
    with as_user(ALICE), refused(errno.ENOMEDIUM):
        ncr.sign(key)


def test_any_of_the_owners_tokens_with_the_kek_will_do(ncr, absent):
    spare = MockToken(ncr)
    with absent.running():
        absent.wait_for(N.TOKEN_PRESENT)
        key = ncr.generate(N.TYPE_EC_P256, SIGNS, **GATED)
    with spare.running():
        spare.wait_for(N.TOKEN_PRESENT)
        with refused(errno.ENOMEDIUM):
            ncr.sign(key)
        ncr.call("token_remove", token=absent.status.token)
        with refused(errno.ENXIO):
            ncr.sign(key)
        spare.keks = absent.keks
        spare.wait(lambda status: status.leases.get(absent.kek))
        assert signs(ncr, key)
    remove_all(ncr)
    with refused(errno.ENXIO):
        ncr.sign(key)


def test_it_needs_a_lease_as_well_as_a_session(ncr, token, key):
    assert signs(ncr, key)
    token.lease = lambda _: 0
    token.wait(lambda status: not status.leased_count)
    with refused(errno.ENOMEDIUM):
        ncr.sign(key)
    token.lease = lambda _: DAY
    token.wait(lambda status: status.leased_count)
    assert signs(ncr, key)


def test_it_goes_under_the_users_current_plain_kek(ncr, token, master):
    kinds = [(GROUP, 0), (USER, RETIRED), (USER, TRUSTED), (USER, 0), (USER, TRUSTED)]
    token.kinds = {new_ref(): kind for kind in kinds}
    token.keks = {ref: os.urandom(32) for ref in token.kinds}
    token.wait(lambda status: status.leased_count == len(kinds))
    attrs = sealing.unseal(master, ncr.seal(ncr.generate(N.TYPE_ED25519, SIGNS, **GATED)))
    assert [token.kinds[ref] for ref in keksets.refs(attrs["gated_secret"])] == [(USER, 0)]


@pytest.mark.full
def test_signers_racing_with_departures_get_a_signature_or_a_refusal(ncr, token, key):
    outcomes, stop = [], threading.Event()

    def sign():
        while not stop.is_set():
            try:
                outcomes.append(signs(ncr, key))
            except OSError as error:
                outcomes.append(errno.errorcode[error.errno])
            time.sleep(0.003)

    signers = [threading.Thread(target=sign) for _ in range(3)]
    for signer in signers:
        signer.start()
    for turn in range(10):
        time.sleep(0.002 * turn)
        ncr.call("token_lock")
        ncr.call("token_unlock")
        token.wait_for(N.TOKEN_PRESENT)
    stop.set()
    for signer in signers:
        signer.join()
    assert set(outcomes) == {True, "ENOMEDIUM"}


@pytest.mark.full
def test_a_departure_waits_for_a_signature_that_has_begun(ncr, token):
    """The message takes many time slices to hash, so the departure finds the signer inside."""
    seed, message, signatures = os.urandom(32), bytes(4 << 20), []
    key = ncr.secret(N.TYPE_ED25519, seed, SIGNS, **GATED)
    ncr.sign(key, **ED25519)
    signer = threading.Thread(target=lambda: signatures.append(ncr.sign(key, message, **ED25519)))
    signer.start()
    time.sleep(0.05)
    assert not signatures
    ncr.call("token_lock")
    signer.join()
    assert signatures == [Ed25519PrivateKey.from_private_bytes(seed).sign(message)]
    with refused(errno.ENOMEDIUM):
        ncr.sign(key, **ED25519)
