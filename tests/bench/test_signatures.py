# SPDX-License-Identifier: GPL-2.0-or-later
import re
import subprocess
from pathlib import Path

import pytest

from support.paths import VM_RUN


@pytest.fixture(scope="module")
def costs():
    command = [VM_RUN, "--icount", "--timeout=900", Path(__file__).with_name("signatures")]
    table = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True)
    rows = re.findall(r"^\| (.+?) +\| +(\d+) \| +(\d+) \| +(\d+) \|", table, re.MULTILINE)
    return {name: [int(cost) for cost in row] for name, *row in rows}


@pytest.mark.parametrize("signature", ["RSA-2048 PSS", "ECDSA P-256"])
def test_a_signature_costs_at_most_half_as_much_again_as_openssls(costs, signature):
    openssl, ncr, _ = costs[signature]
    assert ncr <= 1.5 * openssl


@pytest.mark.parametrize("signature", ["RSA-2048 PSS", "ECDSA P-256", "Ed25519"])
def test_a_signature_costs_less_than_softhsms(costs, signature):
    _, ncr, softhsm = costs[signature]
    assert ncr < softhsm
