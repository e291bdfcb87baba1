# SPDX-License-Identifier: GPL-2.0-or-later
"""What users name stays text: on a terminal, in JSON, and in the files that the tools write."""

import base64
import hashlib
import json
import os
import re
import shutil

import pytest

from support.paths import ROOT
from support.zia_token import Domain, Program

ODD = "é\x1b[2J\x9b\u202e\u2028"
SHOWN = r"é\x1b[2J\xc2\x9b\xe2\x80\xae\xe2\x80\xa8"
BAD_INPUT = 6
netauth = Program("netauth", {})


def assert_shown(said):
    assert SHOWN in said
    assert said.replace("\n", "").isprintable()


@pytest.fixture
def odd(tmp_path):
    (tmp_path / ODD).mkdir()
    return tmp_path / ODD


@pytest.mark.parametrize("program", ["ncrtool", "zia", "zia-token", "netauth"])
@pytest.mark.parametrize("word", [ODD, f"--{ODD}"], ids=["command", "option"])
def test_a_wrong_word(program, word):
    assert_shown(Program(program, {})(word, status=2))


def test_a_domains_folder(odd):
    domain, key = Domain(odd), os.urandom(32)
    word = base64.urlsafe_b64encode(key + hashlib.sha256(key).digest()[:4]).decode()
    assert_shown(domain.change("certify", "laptop", f"zia-host-1-{word}"))


def test_a_policys_name_and_paths(odd):
    program = shutil.copy("/bin/true", odd / "back\\slash")
    (odd / "policy").write_text(f'version 1\nallow program "{program}" to bind port 1\n')
    assert_shown(netauth("check", odd / "policy"))
    said = netauth("check", odd / "policy", "--json")
    assert said.replace("\n", "").isprintable()
    assert json.dumps(str(program)) in json.dumps(json.loads(said[said.index("{") :]))
    (odd / "policy").write_text(f'version 1\nallow user "{ODD}" to bind\n')
    assert_shown(netauth("check", odd / "policy", status=BAD_INPUT))


def test_no_unit_gives_users_text_to_a_shell():
    """Nothing writes a unit. An instance's name and variables reach commands as arguments."""
    shell = re.compile(r"^Exec\w+=.*\b(sh|bash|dash) -\w*c\b.*[%$]", re.M)
    units = list(ROOT.glob("userspace/**/*.service"))
    assert any("%i" in unit.read_text() for unit in units)
    assert [unit.name for unit in units if shell.search(unit.read_text())] == []
    assert shell.search("ExecStart=/bin/sh -c 'netauth serve %i'")
