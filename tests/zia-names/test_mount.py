# SPDX-License-Identifier: GPL-2.0-or-later
"""Mounting, its options, and the ioctls that need no token."""

import errno
import os
import struct
from pathlib import Path

import pytest

from support.ncr_ioctl import as_user, refused
from support.trees import everything, relink
from support.zia_mount import (
    ALICE,
    BIND,
    CAROL,
    KEYFILE,
    READ_ONLY,
    REMOUNT,
    SCREEN_LOCK,
    KekSet,
    acting_as,
    b64,
    call,
    ioctl,
    new_kek,
    populate,
    set_ids,
)

DETACH = 2


def test_a_volume_mounts_and_tells_its_state_with_no_token(make_mount):
    vol = make_mount(KekSet(new_kek()))
    with acting_as(CAROL):
        assert (vol.status.sets, vol.status.open_sets, vol.status.keys) == (1, 0, 0)
        assert set_ids(vol.path) == (vol.set.id, None)
        assert os.statvfs(vol.path).f_blocks
        with refused(errno.EACCES):
            os.listdir(vol.path)


@pytest.mark.parametrize(
    "option", ["plaintext_ttl=-1", "plaintext_ttl=9999999", "plaintext_ttl", "set=12", "key=3", "x"]
)
def test_a_bad_option_is_refused(vol, option):
    with vol.unmounted(), refused(errno.EINVAL):
        vol.mount(option)


def test_a_remount_changes_the_delay_and_nothing_else_does(vol):
    assert vol.status.ttl == 60
    call("mount", "", vol.path, "", REMOUNT, "plaintext_ttl=7")
    call("mount", "", vol.path, "", REMOUNT | READ_ONLY, "")
    assert vol.status.ttl == 7
    assert f"zia {vol.lower} ro,plaintext_ttl=7\n" in Path("/proc/self/mountinfo").read_text()


def test_the_root_can_be_pinned_to_a_set(vol):
    vol.unmount()
    with refused(errno.EKEYREJECTED):
        vol.mount(f"set={vol.set.tag.hex():0<32}")
    vol.mount(f"set={vol.set.id.hex()}")


def test_each_reason_for_not_mounting_has_its_error(vol, ncr):
    keyfile = vol.lower / KEYFILE
    good = os.readlink(keyfile)
    with vol.unmounted():
        with refused(errno.ENOKEY):
            call("mount", vol.lower, vol.path, "zia", 0, KekSet.of_local_key(ncr).option)
        with refused(errno.EMEDIUMTYPE):
            call("mount", vol.path, vol.path, "zia", 0, "")
        for target, error in [(b64(b"\3" * 50), errno.EPROTONOSUPPORT), ("!", errno.EUCLEAN)]:
            relink(keyfile, target)
            with refused(error):
                vol.mount()
        relink(keyfile, good)


def test_one_good_copy_of_a_descriptor_is_enough(vol):
    first, second = vol.hidden("set.")
    with vol.unmounted():
        first.write_bytes(vol.set.descriptor[:-1] + bytes([vol.set.descriptor[-1] ^ 1]))
    assert os.listdir(vol.path) == []
    vol.unmount()
    second.unlink()
    with refused(errno.EUCLEAN):
        vol.mount()


def test_a_read_only_lower_tree_can_be_read(any_vol):
    populate(any_vol.path)
    before = everything(any_vol.path, inodes=True)
    any_vol.unmount()
    call("mount", any_vol.lower, any_vol.lower, "", BIND, "")
    call("mount", "", any_vol.lower, "", BIND | REMOUNT | READ_ONLY, "")
    any_vol.mount()
    call("umount2", any_vol.lower, DETACH)
    assert everything(any_vol.path, inodes=True) == before
    with refused(errno.EROFS):
        (any_vol / "new").mkdir()
    with refused(errno.EROFS):
        call("mount", "", any_vol.path, "", REMOUNT, "")


def test_a_volume_can_cover_its_own_lower_tree(vol):
    vol.unmount()
    vol.path = vol.lower
    vol.mount()
    (vol / "file").write_text("text")
    assert os.listdir(vol.lower) == ["file"]


def test_only_the_owner_tells_of_the_screen(vol):
    with as_user(ALICE), refused(errno.EPERM):
        ioctl(vol.path, SCREEN_LOCK, struct.pack("I", 1))
    os.chown(vol.path, ALICE, ALICE)
    with as_user(ALICE):
        ioctl(vol.path, SCREEN_LOCK, struct.pack("I", 1))
        with refused(errno.EINVAL):
            ioctl(vol.path, SCREEN_LOCK, struct.pack("I", 2))
    assert vol.status.flags & 1
