# SPDX-License-Identifier: GPL-2.0-or-later
"""How the cost of a search grows with the store, on the instruction clock."""

import subprocess

import pytest

from support import libncr
from support.cryptoki import INSTALLED
from support.paths import BUILD

pytestmark = pytest.mark.icount


def costs(path, count):
    """Instructions to start and then find one key by label, one by id, and each of them all."""
    ncr = libncr.Ncr()
    key = ncr.make("generate", TYPE=libncr.C["TYPE_EC_P256"], FLAGS=libncr.C["KEY_SIGN"])
    libncr.Store(path).fill(ncr, key, count)
    command = [BUILD / "tests/pkcs11/cost", INSTALLED, "key-7", "id-7"]
    lines = subprocess.check_output(command, env={"NCR_STORE": path}).splitlines()
    spent, found = zip(*(map(int, line.split()) for line in lines), strict=True)
    assert found == (1, 1, count)
    result = spent[0], spent[1], spent[2] // count
    print(count, "keys:", *result)
    return result


@pytest.mark.parametrize("count", [300, pytest.param(10_000, marks=pytest.mark.full)])
def test_a_large_store_costs_at_most_twice_a_small_one(tmp_path, count):
    small, large = costs(tmp_path / "small", 10), costs(tmp_path / "large", count)
    assert all(many <= 2 * few for few, many in zip(small, large, strict=True))
