# SPDX-License-Identifier: GPL-2.0-or-later
"""The archives from tests/promises/make_objects.py open in the kernel."""

import pytest

from support.paths import ROOT
from support.stored import MESSAGE, answer, shell_in, unpack
from test_stored import restart

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("fresh")]


def assert_answers(folder, expected):
    restart("--master-file", folder / "master.key")
    try:
        assert {line: answer(shell_in(folder), line) for line in expected} == expected
    finally:
        restart()


def test_sealed_data_and_keys_with_limits_give_the_same_answers(tmp_path):
    expected = unpack(ROOT / "tests/promises/objects-1.tar.gz", tmp_path)
    [data] = tmp_path.rglob("*.data")
    assert MESSAGE not in data.read_bytes()
    assert list(expected.values()).count(MESSAGE.decode()) == 2
    assert_answers(tmp_path, expected)


def test_lattice_keys_and_an_odd_rsa_key_give_the_same_answers(tmp_path):
    expected = unpack(ROOT / "tests/promises/pairs-1.tar.gz", tmp_path)
    assert "".join(expected.values()).count("BEGIN PUBLIC KEY") == 9
    assert_answers(tmp_path, expected)


def test_a_named_token_and_a_limited_key_give_the_same_answers(tmp_path):
    expected = unpack(ROOT / "tests/promises/tokens-1.tar.gz", tmp_path)
    assert "in /web" in "".join(expected.values())
    assert_answers(tmp_path, expected)
