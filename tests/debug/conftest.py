# SPDX-License-Identifier: GPL-2.0-or-later
import pytest

import failing
from support.mock_token import remove_all
from support.ncr_ioctl import setting
from support.netauth_fixtures import hooks, host, roomy, tunnel, world
from support.zia_fixtures import disks, make_mount, ncr
from support.zia_mount import Token


@pytest.fixture
def token(ncr):
    """Root's. It never seems to leave by itself."""
    token = Token(ncr, 0, {})
    with setting("token_second_ms", 60_000), token.running() as running:
        running.come_back()
        yield running
    remove_all(ncr)


@pytest.fixture(scope="session")
def aimed():
    failing.aim()
