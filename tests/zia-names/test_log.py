# SPDX-License-Identifier: GPL-2.0-or-later
"""What the kernel tells the administrator: the cause of each EIO, departures, and tracepoints."""

import errno
import os
import re

import pytest

from support.ncr_ioctl import N, refused
from support.paths import ROOT
from support.shell import wait_until
from support.tracing import traced
from support.trees import flip, garble
from support.zia import run
from support.zia_mount import ALICE, KEYFILE, acting_as

SECRET = "private-name"


def cut_attribute(lower):
    os.setxattr(lower, "user.note", b"short")


DAMAGE = {
    "its header is not authentic": ("file", lambda lower: flip(lower, 70), os.open),
    "its header is cut short": ("file", lambda lower: os.truncate(lower, 50), os.open),
    "its attribute is cut short": ("file", cut_attribute, os.getxattr),
    "its target is not authentic": ("link", lambda lower: garble(lower, 90), os.readlink),
    "its directory key is damaged": ("folder", lambda lower: garble(lower / KEYFILE), os.listdir),
    "it has no usable key": ("folder", lambda lower: os.unlink(lower / KEYFILE), os.listdir),
}
ARGUMENTS = {os.open: [os.O_RDONLY], os.getxattr: ["user.note"]}


@pytest.mark.parametrize("cause", DAMAGE)
def test_an_eio_is_logged_with_its_cause_and_lower_inode_and_no_name(vol, cause):
    kind, damage, call = DAMAGE[cause]
    name = f"{SECRET}-{kind}"
    (vol / f"{SECRET}-file").write_text("text")
    (vol / f"{SECRET}-link").symlink_to(SECRET)
    (vol / f"{SECRET}-folder").mkdir()
    lower = vol.below(name)
    with vol.unmounted():
        damage(lower)
    run("dmesg", "--clear")

    def is_logged():
        """Other tests may have used up the rate for a moment."""
        with refused(errno.EIO):
            call(vol / name, *ARGUMENTS.get(call, []))
        return re.search(rf"zia: loop\d+: inode {lower.lstat().st_ino}: {cause}", run("dmesg"))

    wait_until(is_logged)
    assert SECRET not in run("dmesg")


def test_no_eio_is_made_but_by_the_macro_that_logs():
    def makers(path):
        code = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.DOTALL)
        return re.findall(r"(?<![=!]= )(?<![=!]= ERR_PTR\()-EIO", code)

    assert [path.name for path in (ROOT / "zia").rglob("*.[ch]") if makers(path)] == ["log.h"]


def test_a_departure_its_securing_and_the_return_are_logged(home, team):
    token = f"ncr: token {team.alice.status.token} of uid {ALICE}"
    lines = " has left, because it is locked", r": secured 2 KEKs in \d+ us", " is present"

    def are_logged():
        run("dmesg", "--clear")
        team.alice.leave()
        team.alice.come_back()
        return re.search(".*".join(token + line for line in lines), run("dmesg"), re.DOTALL)

    wait_until(are_logged)


def test_tracepoints_follow_a_file_and_a_departure(home, team):
    diary, number = home / "private/diary", team.alice.status.token
    with traced("ncr") as keys, traced("zia") as files:
        team.alice.leave()
        team.alice.come_back()
        with acting_as(ALICE):
            diary.write_text(SECRET)
            diary.read_text()
            inode, folder = diary.stat().st_ino, diary.parent.stat().st_ino
    assert f"zia_lookup: dir={folder} found={inode} err=0" in files
    assert f"zia_write: ino={inode} end=12 result=12" in files
    assert f"zia_read: ino={inode} end=12 result=12" in files
    assert f"zia_secure: set={home.set.id[:3].hex()} closed=1" in str(files)
    assert f"ncr_token_state: token={number} uid={ALICE} state={N.TOKEN_LOCKED} leases=0" in keys
    assert f"ncr_token_secured: token={number} uid={ALICE}" in str(keys)
    assert "ncr_call: token-status result=" in str(keys)
