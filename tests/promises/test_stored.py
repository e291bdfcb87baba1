# SPDX-License-Identifier: GPL-2.0-or-later
"""What a release stored opens with no module. tests/ncrtool/test_stored.py has the rest."""

import json

import pytest

from interfaces import output
from support.paths import BUILD, ROOT
from support.stored import ARCHIVES, describe, holds, unpack
from support.trees import flip
from support.zia_token import Program

zia = Program("zia", {})
NETAUTH = BUILD / "userspace/netauth/netauth"
ESCROW = ("--escrow", "domain/escrow", "--password-file", "recovery-code")


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.name)
def expected(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return unpack(request.param, tmp_path)


def test_the_first_release_is_there():
    assert "stored-0.1.0.tar.gz" in [archive.name for archive in ARCHIVES]


@pytest.mark.parametrize(
    ("volume", "keys"), [("local", ("--backups", "local.key")), ("by-token", ESCROW)]
)
def test_a_volume_is_recovered_whole(expected, tmp_path, volume, keys):
    zia("recover", volume, "plain", *keys)
    assert describe(tmp_path / "plain") == expected["trees"][volume]

    flip(max((tmp_path / volume).iterdir(), key=lambda path: path.lstat().st_size), 24100)
    zia("recover", volume, "garbled", *keys)
    assert describe(tmp_path / "garbled") != expected["trees"][volume]


def test_a_volume_of_format_2_is_recovered_whole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = unpack(ROOT / "tests/promises/volume-2.tar.gz", tmp_path)
    zia("recover", "lower", "plain", "--backups", "local.key")
    assert describe(tmp_path / "plain") == expected


def test_a_policy_means_the_same(expected, tmp_path):
    def compiled(text):
        return json.loads(output(NETAUTH, "check", "-", "--json", given=text))

    text = (tmp_path / "policy").read_text()
    assert holds(compiled(text), expected["policy"])
    assert not holds(compiled(text.replace("6063", "6064")), expected["policy"])


def test_json_may_gain_a_field_and_nothing_else():
    then = {"keys": [{"name": "a"}]}
    assert holds({"keys": [{"name": "a", "new": 1}], "more": 2}, then)
    for now in {}, {"keys": []}, {"keys": [{"name": "b"}]}, {"keys": [{"label": "a"}]}:
        assert not holds(now, then)
