# SPDX-License-Identifier: GPL-2.0-or-later
"""The archive from tests/promises/make_objects.py opens in the kernel."""

import pytest

from support.paths import ROOT
from support.stored import MESSAGE, answer, shell_in, unpack
from test_stored import restart

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("fresh")]


def test_sealed_data_and_keys_with_limits_give_the_same_answers(tmp_path):
    expected = unpack(ROOT / "tests/promises/objects-1.tar.gz", tmp_path)
    [data] = tmp_path.rglob("*.data")
    assert MESSAGE not in data.read_bytes()
    assert list(expected.values()).count(MESSAGE.decode()) == 2
    restart("--master-file", tmp_path / "master.key")
    try:
        assert {line: answer(shell_in(tmp_path), line) for line in expected} == expected
    finally:
        restart()
