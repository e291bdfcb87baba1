# SPDX-License-Identifier: GPL-2.0-or-later
"""What is in force after a boot, when the files or the accounts are not as they were."""

import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from support.netauth_sites import BAD_INPUT, NOT_READY, REFUSED, USAGE

pytestmark = pytest.mark.guest

POLICY = """\
version 1
service demo port 7000 loopback
protect port 7700
allow user alice to login
"""


def is_protected(host):
    with host.inside(), socket.socket() as sock:
        try:
            sock.bind(("", 7700))
        except PermissionError:
            return True
    return False


def admitted(host):
    return {row["user"] for row in host.json("who-can", "demo")}


@pytest.fixture
def host(lone):
    lone.policy.write_text(POLICY)
    lone.write_enrolled("alice", "bob")
    assert not is_protected(lone)
    return lone


def test_a_user_a_group_and_a_program_that_have_gone_leave_the_policy_whole(host):
    subprocess.run("useradd -l -U -u 7100 gone".split(), check=True)
    program = Path(shutil.copy("/usr/bin/true", "/usr/bin/gone"))
    rules = "allow user gone to bind\ndeny group gone to connect\n"
    rules += f"allow program {program} to bind\n"
    host.policy.write_text(POLICY + rules + "deny user gone to connect\n")
    host.reboot()
    subprocess.run("userdel gone".split(), check=True)
    program.unlink()
    for _ in range(2):
        said = host.reboot()
    assert "'gone' has gone" in said and f"'{program}' has gone" in said
    assert is_protected(host) and admitted(host) == {"alice"}
    host.netauth("why", 7100, "bind", 7700, status=REFUSED)
    host.netauth("why", 7100, "connect", 1, "--address", "::1", status=REFUSED)


def test_the_last_policy_that_loaded_stands_in_for_one_with_errors(host):
    host.reboot()
    host.policy.write_text("version 1\nallow user bob to login\nprotect prot 7700\n")
    assert "the last one that loaded is in force again" in host.reboot(status=BAD_INPUT)
    assert is_protected(host) and admitted(host) == {"alice"}
    assert f"{host.policy}:3: " in host.reboot("--boot")
    assert is_protected(host)


@pytest.mark.full
def test_a_policy_that_was_only_tried_does_not_come_back(host, tmp_path):
    host.reboot()
    (tmp_path / "trial").write_text("version 1\n")
    host.netauth("load", tmp_path / "trial", "--no-watch")
    assert "takes no --boot" in host.netauth("load", tmp_path / "trial", "--boot", status=USAGE)
    host.policy.write_text("")
    host.reboot(status=BAD_INPUT)
    assert is_protected(host)


def test_with_no_earlier_policy_a_boot_keeps_the_good_lines_and_admits_nobody(host):
    host.policy.write_text(POLICY + "mode permissive\ndney user alice to login\n")
    assert "nobody may log in" in host.reboot("--boot")
    assert is_protected(host)
    assert "the policy has errors" in host.netauth("why", "alice", "login", 7000, status=REFUSED)
    host.netauth("revoke", "bob")
    assert host.json("status")["errors"] == "1"


@pytest.mark.full
def test_only_a_boot_applies_a_part_of_a_policy(host):
    host.policy.write_text(POLICY.replace("alice", "never-here, alice"))
    (host.folder / "policy.loaded").write_text("damaged")
    host.reboot(status=BAD_INPUT)
    host.netauth("status", status=NOT_READY)
    host.reboot("--boot")
    assert is_protected(host) and admitted(host) == {"alice"}


def test_a_bad_line_among_the_enrolled_keeps_out_only_its_own_user(host):
    enrolled = host.folder / "enrolled"
    host.policy.write_text(POLICY + "allow user bob to login\nallow anyone to authenticate\n")
    enrolled.write_text(enrolled.read_text().replace("user bob", "revoked bob")[:-9])
    assert f"{enrolled}:3: " in host.reboot()
    assert is_protected(host) and admitted(host) == {"alice"}
    for user, status in ("alice", 0), ("bob", REFUSED):
        host.netauth("why", user, "authenticate", 1, "--address", "::1", status=status)
