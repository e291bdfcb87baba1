# SPDX-License-Identifier: GPL-2.0-or-later
"""The module against the other implementations of its format, and copies of its lower trees."""

import os
import socket
import stat
import struct
from pathlib import Path

import pytest

from builder import BLOCK, KeySet, Sample, b64
from support.trees import contents, everything, flip, garble
from support.zia import FILE_SYSTEMS, Volume, local_key, lower_file_system, run, volume_in
from zia_command import ALICE, BOB, CONFLICT, DAMAGE, SYSTEM, USAGE, attempt, fails, findings, zia

pytestmark = pytest.mark.guest

# The owner may read and write, BOB may read, and the group and others nothing.
ACL = struct.pack("<I" + "HHi" * 5, 2, 1, 6, -1, 2, 4, BOB, 4, 0, -1, 16, 4, -1, 32, 0, -1)
CAPABILITY = struct.pack("<5I", 0x02000001, 1 << 13, 0, 0, 0)


def populate(root):
    deep = root / "a/b" / ("d" * 200)
    deep.mkdir(parents=True)
    for size in 0, 1, 15, 16, 17, 4080, 4081, 4095, 4096, 4097, 300_001:
        (root / f"size {size}").write_bytes(os.urandom(size))
    for length in 1, 16, 160, 161, 255:
        (deep / ("n" * length)).write_text(str(length))
    (root / "\udcff\n").write_text("odd")
    (root / "size 17").rename(deep / "moved")
    os.link(root / "size 4097", deep / "twin")
    (root / "link").symlink_to("t" * 600)
    with (root / "sparse").open("wb") as file:
        file.write(b"start")
        os.pwrite(file.fileno(), b"middle", (1 << 20) + 77)
        file.truncate((2 << 20) + 3)
    (root / "shrunk").write_bytes(os.urandom(3 * BLOCK))
    os.truncate(root / "shrunk", BLOCK + 7)
    os.truncate(root / "shrunk", 2 * BLOCK + 9)


def decorate(root):
    os.mkfifo(root / "fifo")
    os.mknod(root / "null", stat.S_IFCHR | 0o666, os.makedev(1, 3))
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(root / "socket"))
    for name in "a", "link", "size 1", "size 15":
        os.chown(root / name, ALICE, BOB, follow_symlinks=False)
    (root / "size 1").chmod(0o6755)
    os.setxattr(root / "size 15", "security.capability", CAPABILITY)
    os.setxattr(root / "size 16", "system.posix_acl_access", ACL)
    os.setxattr(root / "a", "system.posix_acl_default", ACL)
    os.setxattr(root / "size 16", "user.note", b"a secret")
    os.setxattr(root, "user.empty", b"")
    os.setxattr(root / "link", "trusted.note", b"another", follow_symlinks=False)
    os.utime(root / "a/b", ns=(1, 2))


@pytest.mark.parametrize(
    "kind", ["ext4", *(pytest.param(kind, marks=pytest.mark.full) for kind in FILE_SYSTEMS[1:])]
)
def test_recover_gives_what_the_mount_shows(kind):
    with lower_file_system(kind) as folder, volume_in(folder) as volume:
        populate(volume.path)
        decorate(volume.path)
        volume.remount()
        shown = everything(volume.path)
        assert findings(0, "fsck", volume.path) == []
        volume.unmount()
        keys = ("--backups", volume.key.backup)
        assert findings(0, "fsck", volume.lower, *keys) == []
        assert findings(0, "recover", volume.lower, folder / "out", *keys) == []
        assert everything(folder / "out") == shown
        assert (folder / "out/sparse").stat().st_blocks < 64


@pytest.mark.parametrize(
    "command",
    [
        "cp -r lower copy",
        pytest.param("rsync -a lower/ copy", marks=pytest.mark.full),
        pytest.param("mkdir copy; tar cC lower . | tar xC copy", marks=pytest.mark.full),
    ],
)
def test_a_copy_opens_whole_beside_its_original(volume, command):
    populate(volume.path)
    plain = contents(volume.path)
    volume.remount()
    home = volume.lower.parent
    run("sh", "-ec", f"cd {home}; {command}")
    copy = Volume(home / "copy", home / "second", volume.key)
    copy.mount()
    try:
        assert contents(copy.path) == plain
        (copy.path / "size 1").write_bytes(b"changed in the copy")
        assert contents(volume.path) == plain
    finally:
        copy.unmount()
    assert findings(0, "fsck", copy.lower, "--backups", volume.key.backup) == []


@pytest.mark.full
def test_recover_follows_a_real_rekey(volume):
    populate(volume.path)
    decorate(volume.path)
    home, old, new = volume.lower.parent, volume.key, local_key("next")

    def recovered(name, *keys):
        shown = everything(volume.path)
        backups = ",".join(str(key.backup) for key in keys)
        assert findings(0, "recover", volume.lower, home / name, "--backups", backups) == []
        assert everything(home / name) == shown

    with (volume.path / "size 4096").open("rb"):
        assert attempt("rekey", volume.path, "--key", new.name).returncode == CONFLICT
    recovered("half", old, new)
    zia("rekey", volume.path, "--key", new.name)
    recovered("whole", new)
    volume.unmount()
    assert findings(0, "fsck", volume.lower, "--backups", new.backup) == []


@pytest.fixture
def built(folder):
    """A sample under the key that the module has too, and its volume."""
    key = local_key()
    sample = Sample(folder / "lower", KeySet(key.backup, key.secret))
    return sample, Volume(sample.lower, folder / "plain", key)


def test_the_module_opens_what_fsck_has_repaired(built):
    sample, volume = built
    sample.docs.entry("new").mkdir()
    os.truncate(sample.root.file("torn", b"never synced"), 512)
    sample.docs.keyfile.unlink()
    for descriptor in list(sample.store.iterdir()):
        descriptor.unlink()
    zia("fsck --repair", sample.lower, *sample.keys)
    volume.mount()
    assert contents(volume.path) == sample.plain | {"docs/new": None, "torn": b""}
    (volume.path / "docs/new/file").write_text("works")


@pytest.mark.full
def test_the_module_and_recover_agree_on_a_half_finished_rekey(built):
    sample, volume = built
    sample.interrupt_rekey()
    zia("recover lower out", *sample.keys)
    zia("key restore next", sample.keys[-1])
    volume.mount("key=next")
    assert contents(volume.path) == contents(Path("out")) == sample.plain
    run("ncrtool", "delete", "next")


def test_fsck_through_a_mount_names_what_is_damaged(built):
    sample, volume = built
    flip(sample.file, 50)
    garble(sample.link, 90)
    sample.root.attribute(sample.long, "user.a", b"value")
    os.setxattr(sample.long, "user.b", os.getxattr(sample.long, "user.a"))
    garble(sample.root.folder("broken").keyfile)
    volume.mount()
    lines = findings(DAMAGE, "fsck plain")
    paths = {line.split(": ")[1] for line in lines}
    assert paths == {"broken", "docs/file", "docs/link", sample.LONG}
    assert sum("attribute user.b" in line for line in lines) == 1
    assert f"damaged: {sample.LONG}: its attribute user.b is damaged" in findings(
        DAMAGE, "fsck lower", *sample.keys
    )
    fails(USAGE, "takes no --repair", "fsck plain --repair")


@pytest.mark.full
def test_fsck_through_a_mount_misses_no_name(built):
    sample, volume = built
    sample.file.rename(sample.docs.path / b64(bytes(32)))
    volume.mount()
    (line,) = findings(DAMAGE, "fsck plain")
    assert "the mount does not show 1 of the lower tree's objects" in line


def test_the_second_name_that_xfs_gives_an_acl_is_no_damage(folder):
    sample = Sample(folder / "lower", KeySet(folder / "key"))
    for name in "trusted.SGI_ACL_FILE", "trusted.other":
        os.setxattr(sample.file, name, b"no envelope")
    (line,) = findings(DAMAGE, "fsck lower", *sample.keys)
    assert line.endswith("its attribute trusted.other is damaged")


def test_a_user_recovers_what_it_can_read_and_gains_nothing(folder):
    sample = Sample(folder / "lower", KeySet(folder / "key"))
    sample.file.chmod(0o4755)
    sample.long.chmod(0o600)
    os.mknod(sample.root.entry("disk"), stat.S_IFBLK | 0o666, os.makedev(254, 0))
    lines = findings(SYSTEM, "recover lower out", *sample.keys, uid=ALICE)
    assert "failed: disk: cannot make it: Operation not permitted" in lines
    assert f"skipped: {sample.LONG}: it cannot be read: Permission denied" in lines
    st = Path("out/docs/file").stat()
    assert (st.st_uid, st.st_mode & 0o7777, st.st_size) == (ALICE, 0o755, len(sample.data))


@pytest.mark.full
def test_recover_stops_at_a_full_disk_and_a_repair_may_fail(folder):
    sample = Sample(folder / "lower", KeySet(folder / "key"))
    Path("out").mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=4k", "tmpfs", "out")
    done = attempt("recover lower out", *sample.keys)
    assert done.returncode == SYSTEM
    assert done.stderr.endswith("the target is incomplete: No space left on device\n")
    (sample.lower / ".zia-new").symlink_to("x")
    (line,) = findings(SYSTEM, "fsck lower --repair", uid=ALICE)
    assert line.endswith("the repair failed: Permission denied")
