# SPDX-License-Identifier: GPL-2.0-or-later
"""Criteria that a release stored, or signed, keep their meaning."""

import struct

import pytest

from parties import PROPOSE, Session, Token
from support.stored import ARCHIVES, unpack

pytestmark = pytest.mark.host


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda archive: archive.name)
def test_stored_and_signed_criteria(archive, keep, tmp_path):
    def propose(text):
        return Session(token).ask(PROPOSE, struct.pack("<II", 0, len(text)) + text).verdict

    criteria = unpack(archive, tmp_path)["criteria"]
    authority = (tmp_path / "domain/escrow").read_bytes()[60:92]
    token, signed = keep(Token(tmp_path / "token-0", authority)), (tmp_path / "signed").read_bytes()
    assert token.owner("show") == criteria
    assert propose(signed.replace(b"period 7", b"period 8")) == "refused"
    assert propose(signed) == "good"
