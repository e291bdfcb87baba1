# SPDX-License-Identifier: GPL-2.0-or-later
"""A lower file system works, or is refused with the cause and nothing left on it."""

import os
import shutil
from pathlib import Path

import pytest

from support.trees import contents
from support.zia import Volume, local_key, run, volume_in
from zia_command import BAD_INPUT, REFUSED, attempt, fails, zia

pytestmark = pytest.mark.guest

EXT4 = ["mkfs.ext4", "-qF", "-b4096", "-Enodiscard,lazy_journal_init=1"]


@pytest.fixture
def mount_new(folder):
    """Makes a file system with the command given, and mounts it on `disk`."""

    def make(*mkfs):
        run("modprobe", "loop")
        with Path("image").open("wb") as file:
            file.truncate(32 << 20)
        run(*mkfs, "image")
        Path("disk").mkdir()
        run("mount", "-o", "loop", "image", "disk")
        return folder / "disk"

    return make


def expect_refusal(lower, cause):
    before = contents(lower.parent)
    fails(BAD_INPUT, cause, "init", lower, "--key", local_key().name)
    assert contents(lower.parent) == before


def expect_only_reading(volume, lower, cause):
    """For a volume that has been copied there."""
    (volume.path / "file").write_text("kept")
    shutil.copytree(volume.lower, lower, symlinks=True, dirs_exist_ok=True)
    copy = Volume(lower, Path("plain").absolute(), volume.key)
    copy.path.mkdir()
    done = attempt("mount", lower, copy.path, "--key", volume.key.name)
    assert (done.returncode, cause in done.stderr) == (REFUSED, True), done.stderr
    copy.mount("ro")
    assert contents(copy.path) == {"file": b"kept"}
    with pytest.raises(AssertionError, match=cause):
        run("mount", "-o", "remount,rw", copy.path)
    copy.unmount()
    return copy


def test_a_directory_that_folds_case_is_refused_but_not_its_neighbour(mount_new, volume):
    disk = mount_new(*EXT4, "-Ocasefold")
    (disk / "folded").mkdir()
    run("chattr", "+F", disk / "folded")
    expect_refusal(disk / "folded", "ignores the case of names")
    expect_refusal(disk / "folded/new", "ignores the case of names")
    expect_only_reading(volume, disk / "folded", "ignores the case of names")
    with volume_in(disk) as beside:
        (beside.path / "file").write_text("works")
        assert contents(beside.path) == {"file": b"works"}


def test_fat_is_refused(mount_new, volume):
    disk = mount_new("mkfs.vfat")
    expect_refusal(disk / "lower", "has no symlinks")
    fails(BAD_INPUT, "has no symlinks", "backup", volume.lower, disk / "copy")
    assert os.listdir(disk) == []
    fails(REFUSED, "has no symlinks", "mount", disk, volume.path, "--key", volume.key.name)


def test_ext4_is_refused_until_it_has_a_journal(mount_new, volume):
    disk = mount_new(*EXT4, "-O^has_journal")
    expect_refusal(disk / "lower", "has no journal")
    copy = expect_only_reading(volume, disk / "lower", "has no journal")
    run("umount", disk)
    run("tune2fs", "-j", "image")
    run("mount", "-o", "loop", "image", disk)
    copy.mount()
    (copy.path / "file").write_text("works")
    copy.unmount()


def test_a_file_system_whose_listings_have_no_types_works(mount_new):
    long = "kept/" + "n" * 200
    with volume_in(mount_new(*EXT4, "-O^filetype")) as volume:
        for name in "removed", "replaced", "moved", "kept":
            (volume.path / name).mkdir()
        (volume.path / long).write_text("long")
        (volume.path / "removed").rmdir()
        (volume.path / "moved").rename(volume.path / "replaced")
        zia("rekey", volume.path, "--key", volume.key.name)
        assert not list(volume.lower.glob(".zia-lost.*"))
        assert contents(volume.path) == {"replaced": None, "kept": None, long: b"long"}


def test_a_full_disk_is_left_as_it_was(folder):
    Path("disk").mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=4k", "tmpfs", "disk")
    done = attempt("init disk/lower --key", local_key().name)
    assert "No space left" in done.stderr
    assert os.listdir("disk") == []
