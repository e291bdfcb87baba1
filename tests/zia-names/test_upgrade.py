# SPDX-License-Identifier: GPL-2.0-or-later
"""From format 1 to format 2, on a mounted volume, and no way back."""

import errno
import json
import os

import pytest

from support.ncr_ioctl import refused
from support.paths import ROOT
from support.stored import ARCHIVES, describe, shell_in, unpack
from support.trees import everything, flip, relink
from support.zia import run
from support.zia_mount import (
    ALICE,
    ENTRY,
    FINISH,
    KEYFILE,
    LONG,
    READ_ONLY,
    KekSet,
    acting_as,
    b64,
    ioctl,
    opened,
    populate,
    set_ids,
    tags_in,
    unb64,
    zia,
)
from support.zia_tags import BLOCK, DIRECT, SECOND

CONFLICT = 4


def fill(top):
    """With holes where the new format has data, and the reverse."""
    populate(top)
    with opened(top / "large", os.O_WRONLY | os.O_CREAT) as fd:
        for index in 0, DIRECT - 1, DIRECT, DIRECT + 2, SECOND, SECOND + 3, SECOND + 900:
            os.pwrite(fd, os.urandom(BLOCK - 3), index * BLOCK)


@pytest.fixture
def old(make_mount, ncr):
    volume = make_mount(KekSet.of_local_key(ncr, version=1))
    fill(volume.path)
    return volume


def status_of(volume):
    listed = json.loads(zia("status", "--json").stdout)["volumes"]
    return next(each for each in listed if each["path"] == str(volume.path))


def test_it_keeps_everything_and_damage_is_then_noticed(old, ncr):
    other = KekSet.of_local_key(ncr, version=1)
    (old / "own").mkdir()
    (old / "own/file").write_text("under another set")
    other.take(old / "own")
    old.more_options = other.option
    old.remount()
    before = everything(old.path)
    assert status_of(old)["format"] == 1
    assert "run 'zia upgrade'" in zia("status").stdout

    with opened(old / "large"):
        busy = zia("upgrade", old.path)
    assert (busy.returncode, "large': it is open" in busy.stderr) == (CONFLICT, True)
    assert "run 'zia upgrade' again" in zia("status").stdout
    for _ in range(2):
        assert zia("upgrade", old.path).returncode == 0
    assert status_of(old)["format"] == 2
    assert tags_in(old.lower) == {old.set.upgraded().tag, other.upgraded().tag}
    old.remount()
    assert everything(old.path) == before

    lower = old.below("own/file")
    with old.unmounted():
        flip(lower, BLOCK)
    with refused(errno.EIO):
        (old / "own/file").read_text()


@pytest.mark.parametrize("kind", ["ext4", pytest.param("btrfs", marks=pytest.mark.full)])
def test_the_volume_is_whole_after_every_step_and_older_releases_refuse_it(make_mount, ncr, kind):
    old = make_mount(KekSet.of_local_key(ncr, version=1), kind)
    fill(old.path)
    before = everything(old.path, times=False)
    for _ in old.set.upgraded().steps(old.path):
        # They refuse a root whose keyfile starts with more than 1.
        assert unb64(os.readlink(old.lower / KEYFILE))[0] == 2
        old.remount()
        assert everything(old.path, times=False) == before


@pytest.mark.parametrize("flags", [0, READ_ONLY])
def test_a_crash_leaves_the_old_blocks_under_the_new_header(old, flags):
    lower, data = old.below("large"), (old / "large").read_bytes()
    was = lower.read_bytes()
    old.set.upgraded().begin(old.path)
    ioctl(old.path, ENTRY, b"large")
    old.unmount()
    converted = lower.read_bytes()
    redo = old.lower / f".zia/redo.{b64(converted[44:60])}"
    run("cp", "--sparse=always", lower, redo)
    lower.write_bytes(converted[:76] + was[76:])
    old.mount(flags=flags)
    assert (old / "large").stat().st_size == len(data)
    assert (old / "large").read_bytes() == data
    assert flags or lower.read_bytes() == converted


def test_nothing_of_format_1_passes_afterwards(old, ncr):
    other = KekSet.of_local_key(ncr, version=1)
    (old / "own").mkdir()
    other.take(old / "own")
    old.more_options = other.option
    old.remount()
    older = old.below("large").read_bytes()
    keyfiles = {name: os.readlink(old.below(name) / KEYFILE) for name in ("dir", "own")}
    for folder in old.path, old / "dir", old / "dir" / LONG:
        old.set.upgraded().begin(folder)
    # A rename now gives the old subdirectory a grant from the new key.
    (old / "own").rename(old / "kept")
    grants = {path.name for path in old.hidden(".zia-grant.")}
    with refused(errno.EBUSY):
        ioctl(old.path, FINISH)
    assert zia("upgrade", old.path).returncode == 0

    large, folder, kept = (old.below(name) for name in ("large", "dir", "kept"))
    with old.unmounted():
        large.write_bytes(older)
        relink(folder / KEYFILE, keyfiles["dir"])
        relink(kept / KEYFILE, keyfiles["own"])
        for name in grants:
            relink(old.lower / name, "AQ")
    for attempt in (old / "large").read_bytes, (old / "dir/a").touch, (old / "kept/a").touch:
        with refused(errno.EIO):
            attempt()

    old.unmount()
    keyfile = unb64(os.readlink(old.lower / KEYFILE))
    relink(old.lower / KEYFILE, b64(b"\1" + keyfile[1:]))
    with refused(errno.EUCLEAN):
        old.mount()
    relink(old.lower / KEYFILE, b64(b"\1" + old.set.tag + keyfile[4:]))
    with refused(errno.EKEYREJECTED):
        old.mount(f"set={old.set.upgraded().id.hex()}")


def test_a_rekey_keeps_the_format(old, vol, ncr):
    newer, older = KekSet.of_local_key(ncr), KekSet.of_local_key(ncr, version=1)
    with refused(errno.EINVAL):
        newer.begin(old / "dir")
    (old / "plain").mkdir()
    refusal = zia("upgrade", old / "plain")
    assert (refusal.returncode, "begins at the mount point" in refusal.stderr) == (CONFLICT, True)
    older.take(old.path)
    assert tags_in(old.lower) == {older.tag}
    older.begin(vol.path)
    assert set_ids(vol.path)[1] == older.upgraded().id


def test_a_user_upgrades_their_own_volume(team, make_mount):
    volume = make_mount(KekSet(team.alice.own, version=1))
    os.chown(volume.lower, ALICE, ALICE)
    with acting_as(ALICE):
        (volume / "diary").write_text("text")
    assert zia("upgrade", volume.path, uid=ALICE).returncode == 0
    assert tags_in(volume.lower) == {volume.set.upgraded().tag}
    with acting_as(ALICE):
        assert (volume / "diary").read_text() == "text"


@pytest.mark.parametrize("archive", [ARCHIVES[0].name, "volume-2.tar.gz"])
def test_what_a_release_stored_mounts_and_upgrades(tmp_path, archive):
    stored = unpack(ROOT / "tests/promises" / archive, tmp_path)
    lower, tree = ("local", stored["trees"]["local"]) if "trees" in stored else ("lower", stored)
    shell, plain = shell_in(tmp_path), tmp_path / "plain"
    shell.variables["NCR_STORE"] = str(tmp_path / "new-store")
    shell.run("zia key restore local local.key")
    shell.run(f"mkdir plain; zia mount {lower} plain --key local")
    try:
        assert describe(plain) == tree
        shell.run("zia upgrade plain", "zia fsck plain --contents")
        assert describe(plain) == tree
    finally:
        run("umount", plain)
