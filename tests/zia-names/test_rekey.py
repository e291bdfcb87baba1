# SPDX-License-Identifier: GPL-2.0-or-later
"""Moving a tree to another set, by the ioctls and by `zia rekey`."""

import errno
import json
import os
import random
import struct
import subprocess
import threading
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import pytest

from support.ncr_ioctl import as_user, refused
from support.shell import wait_until
from support.trees import everything
from support.zia import cut_power, file_size_limit, local_key, lower_file_system, run, volume_in
from support.zia_mount import (
    ALICE,
    BEGIN,
    BOB,
    ENTRY,
    FINISH,
    KekSet,
    Mount,
    acting_as,
    b64,
    call,
    ioctl,
    opened,
    populate,
    set_ids,
    tags_in,
    zia,
)


@pytest.fixture
def new(ncr):
    return KekSet.of_local_key(ncr)


@contextmanager
def opened_by_alice(folder):
    """A path to it that does not pass through her own directories."""
    with acting_as(ALICE):
        fd = os.open(folder, os.O_RDONLY)
    try:
        yield Path(f"/proc/self/fd/{fd}")
    finally:
        os.close(fd)


def blocks_in(lower):
    files = [path.read_bytes() for path in lower.rglob("[!.]*") if path.is_file()]
    starts = {data[at : at + 16] for data in files for at in range(4096, len(data), 4096)}
    return starts - {bytes(16)}


def test_every_step_leaves_the_same_tree_and_the_last_leaves_nothing_old(any_vol, new):
    populate(any_vol.path)
    caps = struct.pack("<5I", 0x02000000, 1 << 13, 0, 0, 0)
    os.setxattr(any_vol / "sparse", "security.capability", caps)
    os.setxattr(any_vol / "dir/symlink", "trusted.a", b"a", follow_symlinks=False)
    os.lchown(any_vol / "dir/symlink", ALICE, ALICE)
    before, blocks = everything(any_vol.path, inodes=True), blocks_in(any_vol.lower)
    names = {path.name for path in any_vol.lower.rglob("[!.]*")}
    assert tags_in(any_vol.lower) == {any_vol.set.tag}
    any_vol.more_options = new.option
    for _ in new.steps(any_vol.path):
        assert everything(any_vol.path, inodes=True) == before
        any_vol.remount()
    any_vol.set, any_vol.more_options = new, ""
    any_vol.remount()
    assert everything(any_vol.path, inodes=True) == before
    assert tags_in(any_vol.lower) == {new.tag}
    assert blocks and not blocks & blocks_in(any_vol.lower)
    kept = names & {path.name for path in any_vol.lower.rglob("*")}
    assert all(name.startswith("set.") for name in kept)
    assert len(any_vol.hidden(".zia-name.")) == 2
    assert (any_vol / "sparse").stat().st_blocks < 100


def test_a_tree_can_be_changed_in_the_middle(vol, new):
    populate(vol.path)
    assert not (vol / "later").exists()
    for directory in (vol.path, vol / "dir"):
        new.begin(directory)
    (vol / "file").rename(vol / "dir/moved")
    (vol / "made").mkdir()
    (vol / "empty").write_text("filled")
    (vol / "sparse").rename(vol / "fifo")
    with refused(errno.EEXIST):
        (vol / "dir").mkdir()
    with refused(errno.EBUSY):
        ioctl(vol.path, FINISH)
    new.take(vol.path)
    (vol / "later").write_text("later")
    before = everything(vol.path, inodes=True)
    vol.set = new
    vol.remount()
    assert sorted(os.listdir(vol.path)) == ["dir", "empty", "fifo", "later", "made"]
    assert everything(vol.path, inodes=True) == before
    assert tags_in(vol.lower) == {new.tag}


@pytest.mark.parametrize("finisher", ["open", "rekey", "chown"])
def test_a_file_that_was_being_copied_back_is_completed(vol, new, finisher):
    data = os.urandom(20_000)
    (vol / "file").write_bytes(data)
    lower = vol.below("file")
    old = lower.read_bytes()
    new.begin(vol.path)
    ioctl(vol.path, ENTRY, b"file")
    vol.more_options = new.option
    with vol.unmounted():
        converted = lower.read_bytes()
        redo = vol.lower / f".zia/redo.{b64(converted[44:60])}"
        redo.write_bytes(converted)
        lower.write_bytes(converted[:10_000] + old[10_000:])
        os.chown(redo, ALICE, ALICE)
    with refused(errno.EIO):
        (vol / "file").read_bytes()
    os.chown(redo, 0, 0)
    if finisher == "open":
        assert (vol / "file").read_bytes() == data
    elif finisher == "chown":
        os.chown(vol / "file", ALICE, ALICE)
    else:
        ioctl(vol.path, FINISH)
    assert not redo.exists()
    assert vol.below("file").read_bytes() == converted


def test_a_full_disk_stops_a_rekey_and_loses_nothing(ncr, new):
    with lower_file_system("tmpfs", 1) as disk:
        vol = Mount.create(disk, KekSet.of_local_key(ncr))
        vol.mount()
        data = os.urandom(600_000)
        (vol / "file").write_bytes(data)
        with refused(errno.ENOSPC):
            new.take(vol.path)
        assert (vol / "file").read_bytes() == data
        call("mount", "", disk, "", 32, "size=2m")
        new.take(vol.path)
        assert (vol / "file").read_bytes() == data
        vol.unmount()


def test_a_limit_on_file_size_does_not_cut_a_conversion_short(vol, new):
    data = os.urandom(20_000)
    (vol / "file").write_bytes(data)
    new.begin(vol.path)
    with file_size_limit(50):
        ioctl(vol.path, ENTRY, b"file")
    ioctl(vol.path, FINISH)
    vol.set = new
    vol.remount()
    assert (vol / "file").read_bytes() == data


@pytest.mark.full
def test_a_user_cannot_fill_the_table_of_sets(home, team):
    folder = home / "private"
    with acting_as(ALICE):
        KekSet(team.alice.own).begin(folder)
    tried = []
    with as_user(ALICE), refused(errno.EDQUOT):
        for _ in range(600):
            try:
                KekSet(team.alice.own).begin(folder)
            except OSError as error:
                if error.errno not in (errno.EALREADY, errno.EEXIST):
                    raise
                tried.append(error.errno)
    assert len(tried) > 500


def test_others_directories_follow_a_rekey_but_not_to_a_local_key(home, team, new):
    for target, follows in ((KekSet(team.group), True), (new, False)):
        parent = home / "shared" / target.id.hex()
        with acting_as(ALICE):
            parent.mkdir()
        with opened_by_alice(parent) as path, acting_as(BOB):
            (path / "bobs").mkdir()
        with acting_as(ALICE):
            target.begin(parent)
            with nullcontext() if follows else refused(errno.EPERM):
                target.begin(parent / "bobs")


def test_bad_requests_are_refused(vol, new, ncr):
    (vol / "dir").mkdir()
    with refused(errno.EINVAL):
        ioctl(vol.path, ENTRY, b"dir")
    for request, error in [
        (struct.pack("<I", 553), errno.EINVAL),
        (struct.pack("<4I", 76, 0, 0, 1), errno.EINVAL),
        (struct.pack("<4I", 76, 0, 0, 0), errno.EBADMSG),
        (struct.pack("<4I", 76, 0, 0, 0) + new.descriptor, errno.ENOKEY),
    ]:
        with refused(error):
            ioctl(vol.path, BEGIN, request)
    new.begin(vol.path)
    with refused(errno.EALREADY):
        KekSet.of_local_key(ncr).begin(vol.path)
    for name, error in [(b"dir", errno.EISDIR), (b"..", errno.ENOENT), (b"x" * 256, errno.EINVAL)]:
        with refused(error):
            ioctl(vol.path, ENTRY, name)


def test_only_the_owner_begins_and_only_with_a_set_that_she_has(home, team):
    with acting_as(ALICE), refused(errno.EACCES):
        KekSet(team.bob.own).begin(home / "shared")
    with opened_by_alice(home / "shared") as path, acting_as(BOB), refused(errno.EPERM):
        KekSet(team.bob.own).begin(path)


def test_a_shared_directory_keeps_its_set_when_the_volume_is_rekeyed(home):
    done = zia("rekey", home.path, "--kek", "user", "--json", uid=ALICE)
    assert done.returncode == 0, done.stderr
    assert "shared' has a set of its own" in done.stderr
    home.remount()
    with acting_as(ALICE):
        assert (home / "shared/plan").read_text() == "shared"
        assert set_ids(home / "private") == (bytes.fromhex(json.loads(done.stdout)["set"]), None)
    assert home.set.tag not in tags_in(home.lower)
    assert len(home.hidden(".zia-grant.")) == 1


def test_a_removed_member_loses_all_and_an_open_file_waits_for_a_later_run(home):
    with acting_as(ALICE):
        folder = os.open(home / "shared", os.O_RDONLY)
        held = os.open(home / "shared/plan", os.O_RDONLY)
    with acting_as(BOB):
        os.mkdir("his", dir_fd=folder)
        populate(Path(f"/proc/self/fd/{folder}/his"))

    done = zia("rekey", home / "shared", "--kek", "user", uid=ALICE)
    assert (done.returncode, "plan': it is open" in done.stderr) == (5, True), done.stderr
    assert "link': Operation not permitted" in done.stderr
    with acting_as(BOB), refused(errno.EACCES):
        os.listdir(f"/proc/self/fd/{folder}")
    assert zia("rekey", home / "shared", "--kek", "team", uid=ALICE).returncode == 4
    os.close(held)
    with acting_as(ALICE):
        (home / "shared/his/file").unlink()
    done = zia("rekey", home / "shared", uid=ALICE)
    assert done.returncode == 0, done.stderr

    with acting_as(BOB), refused(errno.EACCES):
        os.listdir(f"/proc/self/fd/{folder}")
    os.close(folder)
    assert tags_in(home.lower) == {home.set.tag}
    assert not home.hidden(".zia-grant.")
    with acting_as(ALICE):
        (home / "shared/plan").rename(home / "private/plan")
        assert (home / "private/plan").read_text() == "shared"


def test_a_link_from_outside_stops_a_rekey_before_it_begins(home):
    with acting_as(ALICE):
        os.link(home / "private/diary", home / "outside")
    done = zia("rekey", home / "private", "--kek", "user,team", uid=ALICE)
    assert (done.returncode, "diary' has another hard link" in done.stderr) == (4, True)
    with acting_as(ALICE):
        assert set_ids(home / "private") == (home.set.id, None)


@pytest.mark.full
def test_a_killed_rekey_resumes_and_then_the_old_key_recovers_nothing(disks, tmp_path):
    old, new = local_key(), local_key("next")
    with volume_in(disks("ext4")) as vol:
        for n in range(4):
            (vol.path / str(n)).mkdir()
            populate(vol.path / str(n))
        before = everything(vol.path, inodes=True)
        run("zia", "recover", vol.lower, tmp_path / "control", "--backups", old.backup)
        with (
            opened(vol.path / "3/file"),
            subprocess.Popen(["zia", "rekey", vol.path, "--key", new.name]) as job,
        ):
            wait_until(lambda: set_ids(vol.path / "0")[0] != set_ids(vol.path)[0])
            job.kill()
        vol.remount(f"key={new.name}")
        assert everything(vol.path, inodes=True) == before
        assert zia("rekey", vol.path).returncode == 0
        vol.key = new
        vol.remount()
        assert everything(vol.path, inodes=True) == before
        assert zia("fsck", vol.lower, "--backups", new.backup).returncode == 0
        assert zia("recover", vol.lower, tmp_path / "old", "--backups", old.backup).returncode
        assert not [path for path in tmp_path.glob("old/**/*") if path.is_file()]


@pytest.mark.full
@pytest.mark.parametrize("kind", ["ext4", "xfs"])
def test_a_rekey_survives_a_loss_of_power_at_any_point(ncr, kind):
    """The lower file system is shut down without its log, after a seeded number of writes."""
    dice = random.Random(kind)
    with lower_file_system(kind) as disk:
        image, device = disk.parent / "image", os.stat(disk).st_dev
        vol = Mount.create(disk, KekSet.of_local_key(ncr))
        vol.mount()
        populate(vol.path)
        before = everything(vol.path, times=False, inodes=True)

        def writes():
            with open(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}/stat") as file:
                return int(file.read().split()[4])

        def cut_later(after, done):
            while writes() < after and not done.wait(0.001):
                pass
            cut_power(disk)

        interrupted = 0
        for _ in range(6):
            new, done = KekSet.of_local_key(ncr), threading.Event()
            os.sync()
            cutter = threading.Thread(target=cut_later, args=(writes() + dice.randrange(80), done))
            cutter.start()
            with suppress(OSError):
                new.take(vol.path)
                interrupted -= 1
            interrupted += 1
            done.set()
            cutter.join()
            call("umount", vol.path)
            call("umount", disk)
            run("mount", "-o", "loop", image, disk)
            device = os.stat(disk).st_dev
            vol.mount(new.option)
            assert everything(vol.path, times=False, inodes=True) == before
            new.take(vol.path)
            vol.set = new
            vol.remount()
            assert everything(vol.path, times=False, inodes=True) == before
            assert tags_in(vol.lower) == {new.tag}
        vol.unmount()
        assert interrupted
