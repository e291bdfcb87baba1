# SPDX-License-Identifier: GPL-2.0-or-later
"""What the library costs, in instructions."""

import subprocess

import pytest

from support.libncr import C, Store
from support.paths import BUILD

pytestmark = pytest.mark.icount


def cost(*arguments):
    output = subprocess.check_output([BUILD / "tests/lib/cost", *arguments])
    print("cost", arguments[0], output.split())
    return [int(word) for word in output.split()]


def test_a_call_adds_little_to_its_ioctl():
    library, by_hand = cost("call")
    assert 0 < library - by_hand < 1000


@pytest.mark.full
def test_a_search_among_10000_keys_costs_what_it_does_among_10(ncr, top):
    key = ncr.make("generate", TYPE=C["TYPE_EC_P256"], FLAGS=C["KEY_SIGN"])
    costs = []
    for count in (10, 10_000):
        Store(top / str(count)).fill(ncr, key, count)
        costs.append(cost("find", top / str(count)))
    for small, large in zip(*costs, strict=True):
        assert large < 1.1 * small
