# SPDX-License-Identifier: GPL-2.0-or-later
"""A TPM counts only once it has shown both its keys, and the owner has named it."""

import json

import pytest

from machine import sha256
from parties import ACTIVATE, LOG, OFFER, QUOTE, C

pytestmark = pytest.mark.host


def test_a_tpm_waits_for_the_owner_to_give_its_code(stranger, token):
    assert stranger.refresh().verdict == "awaiting-owner"
    code = stranger.code()
    assert stranger.refresh().verdict == "awaiting-owner"
    assert stranger.session.ask(LOG, bytes(4)).verdict == "unknown-tpm"
    assert stranger.session.ask(QUOTE, bytes(500)).verdict == "unknown-tpm"
    assert code not in token.owner("list")
    assert "no host is offering" in token.owner("enrol", "0000-" + code[5:] + "0", status=3)

    token.owner("enrol", code.upper().replace("-", " "))
    (listed,) = json.loads(token.owner("list", "--json"))
    assert (listed["name"], listed["tpm"], listed["offers_tpm"]) == ("laptop", code, False)
    assert stranger.refresh().verdict == "no-criteria"
    assert stranger.session.lease() == 0


@pytest.mark.parametrize("half", [slice(0, 64), slice(64, 128)], ids=["endorsement", "attestation"])
def test_keys_from_two_tpms_cannot_be_offered_together(stranger, twin, token, half):
    twin.refresh()
    token.record("candidate").unlink()

    def swap(kind, body):
        mixed = bytearray(body)
        if kind == OFFER:
            mixed[half] = twin.last(OFFER)[half]
        return bytes(mixed)

    stranger.meddle = swap
    verdict, detail = stranger.refresh().said
    assert (verdict, detail.split()[0]) == ("host-failed", "TPM2_ActivateCredential")
    assert stranger.session.ask(ACTIVATE, bytes(32)).verdict == "wrong-secret"
    assert not token.record("candidate").exists()


def test_a_secret_gets_one_guess_and_one_use(stranger):
    def guess_first(kind, body):
        if kind == ACTIVATE:
            stranger.session.ask(ACTIVATE, bytes(32))
        return body

    stranger.meddle = guess_first
    assert stranger.refresh().verdict == "wrong-secret"
    stranger.meddle = lambda _, body: body
    assert stranger.refresh().verdict == "awaiting-owner"
    assert stranger.session.ask(ACTIVATE, stranger.last(ACTIVATE)).verdict == "wrong-secret"
    assert stranger.session.ask(ACTIVATE, bytes(32)).verdict == "wrong-secret"


def test_a_point_off_the_curve_is_refused(stranger):
    stranger.refresh()
    keys = stranger.last(OFFER)
    assert stranger.session.ask(OFFER, keys).verdict == "pending"
    assert stranger.session.ask(OFFER, bytes(64) + keys[64:]).verdict == "malformed"
    assert stranger.session.ask(OFFER, keys[:64] + b"\1" * 64).verdict == "malformed"


def test_a_new_tpm_replaces_the_old_one_only_by_the_owner(host, twin, token):
    assert twin.refresh().verdict == "awaiting-owner"
    assert twin.session.lease() == 0
    assert host.refresh().verdict == "good"

    token.owner("enrol", twin.code())
    assert host.session.lease() == 0
    assert twin.refresh().verdict == "good"
    assert host.refresh().verdict == "awaiting-owner"


@pytest.mark.parametrize("how", ["by the owner", "by the token"])
def test_forgetting_a_host_ends_its_lease(host, token, how):
    assert host.session.lease()
    if how == "by the owner":
        token.owner("forget", "--host", "laptop")
    else:
        C.attest_verifier_forget(token.handle, sha256(b"laptop"))
    assert host.session.lease() == 0
    assert host.refresh().verdict == "awaiting-owner"


def test_an_enrolment_of_another_version_counts_for_nothing(host, token):
    enrolled = token.record("enrolled")
    enrolled.write_bytes(enrolled.read_bytes().replace(b"ZTPM\1", b"ZTPM\2") + b"\0")
    assert host.session.lease() == 0
