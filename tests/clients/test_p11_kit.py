# SPDX-License-Identifier: GPL-2.0-or-later
import pytest

import checks
from support import manual

pytestmark = pytest.mark.full

SERVE, SIGN = manual.sections("clients.md")["p11-kit server"]


def test_a_client_signs_through_the_server_and_not_without_it(shell, key):
    shell.run(SERVE, "trap 'kill $P11_KIT_SERVER_PID' EXIT", SIGN)
    checks.assert_signed(key)
    assert "Could not read private key" in shell.fail(SIGN)
