# SPDX-License-Identifier: GPL-2.0-or-later
"""Each allocation fails in turn as a token is attached, and as keys are made and used under it."""

import os

import pytest

from failing import SharedTurn, turns
from support.mock_token import MockToken, remove_all
from support.ncr_ioctl import SIGNS, Device, N

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("aimed")]


def test_a_token_can_be_attached_after_a_failed_attempt(ncr):
    enrolment = MockToken(ncr).enrolment
    for turn in turns():
        with turn:
            os.close(ncr.call("token_attach", **enrolment))
        os.close(ncr.call("token_attach", **enrolment))
        remove_all(ncr)


def test_a_gated_key_is_made_whole_or_not_at_all(token):
    for turn in turns(kind=SharedTurn):
        with Device() as ncr:
            with turn:
                key = ncr.generate(N.TYPE_EC_P256, SIGNS, gate=N.GATE_TOKEN)
            assert turn.error or ncr.verifies(key, b"message", ncr.sign(key))


def test_a_gated_key_that_fails_to_open_opens_the_next_time(token, ncr):
    sealed = ncr.seal(ncr.generate(N.TYPE_EC_P256, SIGNS, gate=N.GATE_TOKEN))
    for turn in turns(kind=SharedTurn):
        key = ncr.unseal(sealed)
        with turn:
            ncr.sign(key)
        assert ncr.verifies(key, b"message", ncr.sign(key))
        ncr.close(key)
