# SPDX-License-Identifier: GPL-2.0-or-later
"""One lower tree has one cache, keeps its disk mounted, and is known by its pin."""

import errno
import fcntl
import os
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from support.ncr_ioctl import refused
from support.zia import lower_file_system
from support.zia_mount import BIND, READ_ONLY, KekSet, Mount, call

SYNCHRONOUS = 16


@pytest.fixture
def twin(vol):
    """The same volume, not yet mounted, on another mount point."""
    made = replace(vol, path=vol.path.with_name("twin"))
    made.path.mkdir()
    yield made
    made.unmount()


def append(path, text):
    with path.open("a") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


def test_a_second_mount_by_another_path_loses_no_append(vol, twin):
    twin.lower = vol.lower.with_name("bound")
    twin.lower.mkdir()
    call("mount", vol.lower, twin.lower, "", BIND, "")
    twin.mount()
    for mount, text in (vol, "one "), (twin, "two "), (vol, "three "), (twin, "four"):
        append(mount / "file", text)
    twin.unmount()
    vol.remount()
    call("umount", twin.lower)
    assert (vol / "file").read_text() == "one two three four"


def test_a_second_mount_whose_options_conflict_is_refused(vol, twin):
    for options, flags in ("plaintext_ttl=5", 0), ("", READ_ONLY), ("", SYNCHRONOUS):
        with refused(errno.EBUSY):
            twin.mount(options, flags)
    with refused(errno.ENOKEY):
        call("mount", twin.lower, twin.path, "zia", 0, "")
    twin.mount("plaintext_ttl=60")


def test_a_second_mount_brings_its_keys(vol, twin, ncr):
    other = KekSet.of_local_key(ncr)
    (vol / "dir").mkdir()
    (vol / "dir/file").write_text("text")
    other.take(vol / "dir")
    vol.remount()
    with refused(errno.EIO):
        (vol / "dir/file").read_text()
    for _ in range(17):  # More than it has room for, were each kept again.
        twin.unmount()
        twin.mount(other.option)
    assert (twin / "dir/file").read_text() == "text"


def test_trees_that_overlap_are_not_mounted_together(vol):
    (vol.lower / "home").mkdir()
    inner = Mount.create(vol.lower / "home", vol.set)
    with refused(errno.EBUSY):
        inner.mount()
    vol.unmount()
    inner.mount()
    with refused(errno.EBUSY):
        vol.mount()
    inner.unmount()


def test_a_mount_and_a_repair_keep_each_other_out(vol):
    store = os.open(vol.lower / ".zia", os.O_RDONLY)
    with refused(errno.EAGAIN):
        fcntl.flock(store, fcntl.LOCK_EX | fcntl.LOCK_NB)
    with vol.unmounted():
        fcntl.flock(store, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with refused(errno.EBUSY):
            vol.mount()
        os.close(store)


def test_the_disk_under_a_volume_stays_mounted(ncr, tmp_path):
    with lower_file_system(mib=16) as disk:
        vol = replace(Mount.create(disk, KekSet.of_local_key(ncr)), path=tmp_path)
        vol.mount()
        with refused(errno.EBUSY):
            call("umount", disk)
        vol.unmount()


@pytest.fixture
def pin(vol):
    vol.unmount()
    with (vol.lower.parent / "pin").open("w+") as file:
        vol.more_options = f"pin={file.fileno()},"
        vol.mount()
        yield Path(file.name)


def named(pin):
    return [bytes.fromhex(line) for line in pin.read_text().splitlines()]


@contextmanager
def swapped(vol, other):
    other.unmount()
    lower, vol.lower = vol.lower, other.lower
    with vol.unmounted():
        yield
        vol.unmount()
        vol.lower = lower


def test_a_pin_refuses_another_volume_until_that_is_named(vol, pin, make_mount):
    assert named(pin) == [vol.set.id] * 2
    other = make_mount()
    with swapped(vol, other):
        with refused(errno.EKEYREJECTED):
            vol.mount(other.set.option)
        assert named(pin) == [vol.set.id] * 2
        vol.mount(f"{other.set.option}set={other.set.id.hex()}")
        assert named(pin) == [other.set.id] * 2
        pin.write_text("")


def test_a_pin_follows_a_rekey_and_then_forgets_the_old_set(vol, pin, ncr):
    (vol / "file").write_text("text")
    old, new = vol.set, KekSet.of_local_key(ncr)
    vol.more_options += new.option
    seen = []
    for _ in new.steps(vol.path):
        seen.append(named(pin))
        vol.remount()
    assert seen == [[old.id, new.id], [old.id, new.id], [new.id, new.id]]
    assert (vol / "file").read_text() == "text"


def test_a_damaged_pin_refuses_every_volume(vol, pin):
    vol.unmount()
    pin.write_bytes(bytes(66))
    with refused(errno.EKEYREJECTED):
        vol.mount()


def test_a_pin_is_a_file_outside_every_volume(vol, twin):
    with (vol / "pin").open("w+") as inside, open("/dev/zero") as device:
        for fd in inside.fileno(), device.fileno(), 999:
            with refused(errno.EINVAL):
                twin.mount(f"pin={fd}")
