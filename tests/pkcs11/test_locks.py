# SPDX-License-Identifier: GPL-2.0-or-later
"""Two threads that sign with one stored key share no lock."""

import pytest

from support import locks
from support.cryptoki import SLOT_EXTRA, C
from support.mock_token import MockToken, remove_all
from support.ncr_ioctl import Device, N, setting
from support.tokens import ncrtool, pair, rsa_private

pytestmark = pytest.mark.full


@pytest.fixture(scope="module", autouse=True)
def tracing():
    with locks.tracing():
        yield


def test_signing_threads_share_no_lock(module):
    session = module.open()
    pair(session, TOKEN=True, LABEL=b"p256")
    pair(module.open(SLOT_EXTRA), "ed25519", TOKEN=True, LABEL=b"ed25519")
    rsa_private(session, TOKEN=True, LABEL=b"rsa")
    assert locks.shared("p256", C.CKM_ECDSA) == set()
    assert locks.shared("ed25519", C.CKM_EDDSA) == set()
    assert locks.shared("rsa", C.CKM_RSA_PKCS_PSS) == set()


def test_nor_do_they_with_a_gated_key(module):
    with setting("token_second_ms", 60000), Device() as ncr:
        try:
            with MockToken(ncr).running() as token:
                token.wait_for(N.TOKEN_PRESENT)
                ncrtool("generate", "gated", "--type", "ec:p256", "--token")
                assert locks.shared("gated", C.CKM_ECDSA) == set()
        finally:
            remove_all(ncr)


@pytest.mark.parametrize(("extra", "place"), [("session-info", "user"), ("in-parts", "kernel")])
def test_a_shared_lock_would_be_found(session, extra, place):
    """A probe in user space takes the process's mmap_lock, so that control may find both kinds."""
    pair(session, TOKEN=True, LABEL=b"p256")
    assert place in locks.shared("p256", C.CKM_ECDSA, extra)
