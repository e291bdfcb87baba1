# SPDX-License-Identifier: GPL-2.0-or-later
"""A lower tree that is damaged, holds foreign files, or changes under the mount."""

import errno
import os
import shutil

import pytest

from support.ncr_ioctl import refused
from support.trees import relink
from support.zia_mount import ALICE, KEYFILE, LONG, acting_as, b64, unb64


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def flip_link(at):
    return lambda link: relink(link, b64(flipped(unb64(os.readlink(link)), at)))


def make_regular(link):
    link.unlink()
    link.touch()


KEYFILE_DAMAGE = {
    "missing": os.unlink,
    "cut": lambda link: relink(link, os.readlink(link)[:40]),
    "version": flip_link(0),
    "tag": flip_link(1),
    "key": flip_link(20),
    "regular": make_regular,
}


@pytest.mark.parametrize("how", KEYFILE_DAMAGE)
@pytest.mark.parametrize("filled", [False, True], ids=["empty", "filled"])
def test_a_damaged_directory_fails_alone_and_can_be_removed(vol, how, filled):
    (vol / "bad").mkdir()
    (vol / "good").write_text("good")
    if filled:
        (vol / "bad/file").write_text("text")
    lower = vol.below("bad")
    with vol.unmounted():
        KEYFILE_DAMAGE[how](lower / KEYFILE)
    with refused(errno.EIO):
        os.listdir(vol / "bad")
    with refused(errno.EIO):
        (vol / "bad/new").touch()
    assert (vol / "good").read_text() == "good"
    (vol / "bad").rmdir()
    assert os.listdir(vol.path) == ["good"]
    assert len(vol.hidden(".zia-lost.")) == (filled or how == "regular")


def test_a_repaired_keyfile_is_noticed(vol):
    (vol / "dir/inner").mkdir(parents=True)
    keyfile = vol.below("dir") / KEYFILE
    with vol.unmounted():
        keyfile.rename(vol.lower / "saved")
    with refused(errno.EIO):
        os.listdir(vol / "dir")
    (vol.lower / "saved").rename(keyfile)
    assert os.listdir(vol / "dir") == ["inner"]


@pytest.mark.parametrize("at", [0, 2, 20, 50, 70])
def test_a_damaged_envelope_fails_alone_and_can_be_removed(vol, at):
    for name in ("file", "good"):
        (vol / name).write_text(name)
    (vol / "link").symlink_to("good")
    file, link = vol.below("file"), vol.below("link")
    with vol.unmounted():
        file.write_bytes(flipped(file.read_bytes(), at))
        flip_link(at)(link)
    for name in ("file", "link"):
        with refused(errno.EIO):
            (vol / name).read_text()
        (vol / name).unlink()
    assert (vol / "good").read_text() == "good"


@pytest.mark.parametrize("removal", ["rmdir", "rename"])
def test_foreign_entries_are_not_listed_and_not_lost(any_vol, removal):
    (any_vol / LONG).mkdir()
    (any_vol / "other").mkdir()
    (any_vol / "other/file").touch()
    lower = any_vol.below(LONG)
    foreign = ["Thumbs.db", "A" * 22, "A" * 43, "A" * 44, "A" * 255, b64(os.urandom(32))]
    for name in foreign:
        (lower / name).write_text("foreign")
    (lower / "folder").mkdir()
    assert os.listdir(any_vol / LONG) == []
    if removal == "rmdir":
        (any_vol / LONG).rmdir()
        (any_vol / LONG).mkdir()
    else:
        (any_vol / "other").rename(any_vol / LONG)
    any_vol.remount()
    assert LONG in os.listdir(any_vol.path)
    assert os.listdir(any_vol / LONG) == ([] if removal == "rmdir" else ["file"])
    (lost,) = any_vol.hidden(".zia-lost.")
    assert set(os.listdir(lost)) == {*foreign, "folder", KEYFILE}


def test_the_longest_foreign_name_hides_nothing_when_it_comes_first(make_mount):
    """ext4 lists a small directory by the names' hashes, so it does in a third of these."""
    vol = make_mount(kind="ext4")
    for name in map(str, range(40)):
        (vol / name).mkdir()
        (vol / name / "file").touch()
        for filler in "AB":
            (vol.below(name) / name.ljust(255, filler)).touch()
        assert os.listdir(vol / name) == ["file"]


def test_what_a_crash_leaves_of_a_long_name_hinders_nothing(vol):
    (vol / "dir").mkdir()
    for again in (True, False):
        (vol / f"dir/{LONG}").touch()
        vol.below(f"dir/{LONG}").unlink()
        assert os.listdir(vol / "dir") == []
        if again:
            relink(*vol.hidden(".zia-name."), "torn")
            (vol / f"dir/{LONG}").touch()
            assert os.listdir(vol / "dir") == [LONG]
    (vol / "dir").rmdir()
    assert vol.hidden(".zia-") == [vol.lower / KEYFILE]


def test_changes_from_below_are_noticed_and_inode_numbers_may_return(vol):
    (vol / "file").write_text("first")
    lower = vol.below("file")
    shutil.copy(lower, vol.lower / "saved")
    lower.unlink()
    assert not (vol / "file").exists()
    (vol.lower / "saved").rename(lower)
    assert (vol / "file").read_text() == "first"
    numbers = set()
    for n in range(20):
        (vol / "again").mkdir()
        (vol / "again/file").write_text(str(n))
        assert (vol / "again/file").read_text() == str(n)
        numbers.add((vol / "again").stat().st_ino)
        shutil.rmtree(vol / "again")
    assert len(numbers) < 20


def test_the_lower_mode_counts_at_once(vol):
    (vol / "file").write_text("text")
    with acting_as(ALICE):
        assert (vol / "file").read_text() == "text"
    vol.below("file").chmod(0o600)
    with acting_as(ALICE), refused(errno.EACCES):
        (vol / "file").read_text()


def test_the_mounter_deletes_nothing_for_a_user(vol):
    os.chown(vol.path, ALICE, ALICE)
    (vol / "roots").mkdir(0o700)
    lower = vol.below("roots")
    for name in ("precious", ".zia-new", ".zia-name." + "A" * 22):
        (lower / name).write_text("root's")
    with acting_as(ALICE):
        (vol / "roots").rmdir()
    (lost,) = vol.hidden(".zia-lost.")
    assert len(os.listdir(lost)) == 4
    assert lost.stat().st_mode & 0o777 == 0o700


def test_the_mounter_replaces_no_file_that_stands_where_a_sidecar_would(vol):
    vol.path.chmod(0o1777)
    (vol / LONG).touch()
    (sidecar,) = vol.hidden(".zia-name.")
    (vol / LONG).unlink()
    sidecar.write_text("root's")
    with acting_as(ALICE), refused(errno.EIO):
        (vol / LONG).touch()
    assert sidecar.read_text() == "root's"
