# SPDX-License-Identifier: GPL-2.0-or-later
import pytest

from support.netauth_fixtures import hooks, host, roomy, tunnel, world
from support.netauth_world import audit_log


@pytest.fixture
def audit():
    with audit_log() as find:
        yield find
