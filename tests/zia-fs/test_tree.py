# SPDX-License-Identifier: GPL-2.0-or-later
"""What POSIX and Linux promise of names, links and attributes."""

import errno
import os
import socket
import stat

import pytest

from support.ncr_ioctl import refused
from support.zia import EXCHANGE, NOREPLACE, WHITEOUT, rename

pytestmark = pytest.mark.guest

LONG = "n" * 255


def names(folder):
    return sorted(os.listdir(folder))


def test_names_of_every_length(volume, here):
    expected = ["x" * length for length in range(1, 256)]
    for name in expected:
        (here / name).touch()
    with refused(errno.ENAMETOOLONG):
        (here / ("x" * 256)).touch()
    volume.remount()
    assert names(here) == expected
    for name in expected:
        (here / name).unlink()
    here.rmdir()


def test_names_of_any_bytes(volume, here):
    every = bytes(set(range(1, 256)) - {ord("/")})
    expected = sorted([every, b" ", b"...", b".zia", b"\xff\xfe", b"a\n", "é".encode() * 127])
    for name in expected:
        os.mkdir(bytes(here) + b"/" + name)
    volume.remount()
    assert names(bytes(here)) == expected


def test_a_long_name_serves_for_every_kind_of_entry_and_leaves_nothing(volume, here):
    empty = names(volume.lower_of(here))
    (here / LONG).mkdir()
    (here / LONG / LONG).write_text("deep")
    os.link(here / LONG / LONG, here / ("h" * 255))
    (here / ("s" * 255)).symlink_to("h" * 255)
    (here / LONG).rename(here / ("m" * 255))
    volume.remount()
    assert (here / ("s" * 255)).read_text() == "deep"
    (here / ("m" * 255) / LONG).rename(here / ("s" * 255))
    assert names(here) == ["h" * 255, "m" * 255, "s" * 255]
    (here / ("m" * 255)).rmdir()
    (here / ("h" * 255)).unlink()
    (here / ("s" * 255)).unlink()
    assert names(volume.lower_of(here)) == empty


def test_entries_have_their_types_and_inode_numbers(volume, here):
    (here / "file").touch()
    (here / "folder").mkdir()
    (here / "link").symlink_to("file")
    volume.remount()
    entries = {entry.name: entry for entry in os.scandir(here)}
    assert entries["file"].is_file()
    assert entries["folder"].is_dir()
    assert entries["link"].is_symlink()
    assert all(entry.inode() == os.lstat(entry).st_ino for entry in entries.values())


def test_removing_while_listing_misses_nothing(here):
    for number in range(300):
        (here / f"{number:0120}").touch()
    removed = 0
    for entry in os.scandir(here):
        os.unlink(entry)
        removed += 1
    assert removed == 300
    assert names(here) == []


def test_hard_links_share_everything_across_directories(volume, here):
    (here / "a").mkdir()
    (here / "b").mkdir()
    (here / "a/file").write_bytes(b"12345")
    os.link(here / "a/file", here / "b/file")
    assert (here / "b/file").stat().st_size == 5
    assert (here / "b/file").stat().st_nlink == 2
    volume.remount()
    assert (here / "a/file").samefile(here / "b/file")
    with (here / "a/file").open("ab") as file:
        file.write(b"6")
    assert (here / "b/file").read_bytes() == b"123456"
    (here / "a/file").unlink()
    (here / "a").rmdir()
    volume.remount()
    assert (here / "b/file").read_bytes() == b"123456"
    assert (here / "b/file").stat().st_nlink == 1


def test_symlinks_report_their_own_length_and_can_move(volume, here):
    lengths = [1, 15, 16, 17, 300] + [2000] * (volume.kind != "xfs")
    (here / "other").mkdir()
    for length in lengths:
        (here / "link").symlink_to("t" * length)
        assert (here / "link").lstat().st_size == length
        (here / "link").rename(here / "other" / str(length))
    with refused(errno.ENAMETOOLONG):
        (here / "link").symlink_to("t" * 4095)
    volume.remount()
    for length in lengths:
        assert (here / "other" / str(length)).lstat().st_size == length
        assert os.readlink(here / "other" / str(length)) == "t" * length


def test_a_rename_across_directory_keys_encrypts_nothing_again(volume, here):
    def ciphertexts():
        os.sync()
        paths = volume.lower_of(here).rglob("*")
        return [path.read_bytes() for path in paths if not path.is_symlink() and path.is_file()]

    (here / "from/inner").mkdir(parents=True)
    (here / "to").mkdir()
    (here / "from/inner/file").write_text("moved")
    before = ciphertexts()
    (here / "from/inner").rename(here / "to/inner")
    (here / "to/inner/file").rename(here / "to/file")
    assert ciphertexts() == before != []
    volume.remount()
    assert (here / "to/file").read_text() == "moved"


def test_a_directory_replaces_an_empty_one_only(volume, here):
    for name in ("moved", "empty", "full"):
        (here / name).mkdir()
    (here / "moved/file").write_text("mine")
    (here / "full/file").write_text("theirs")
    with refused(errno.ENOTEMPTY):
        (here / "moved").rename(here / "full")
    with refused(errno.ENOTEMPTY):
        (here / "full").rmdir()
    (here / "moved").rename(here / "empty")
    volume.remount()
    assert names(here) == ["empty", "full"]
    assert (here / "empty/file").read_text() == "mine"
    assert (here / "full/file").read_text() == "theirs"


@pytest.mark.parametrize("name", ["b", LONG], ids=["short", "long"])
def test_rename_flags(volume, here, name):
    (here / "a").write_text("file")
    (here / name).mkdir()
    (here / name / "inner").write_text("inner")
    with refused(errno.EEXIST):
        rename(here / "a", here / name, NOREPLACE)
    rename(here / "a", here / name, EXCHANGE)
    rename(here / name, here / "a/moved", WHITEOUT | NOREPLACE)
    volume.remount()
    assert names(here) == ["a", name]
    assert (here / "a/inner").read_text() == "inner"
    assert (here / "a/moved").read_text() == "file"
    whiteout = (here / name).stat()
    assert (stat.S_IFMT(whiteout.st_mode), whiteout.st_rdev) == (stat.S_IFCHR, 0)


def test_a_reused_inode_number_brings_nothing_back(here):
    for turn in range(30):
        (here / "it").write_text(f"turn {turn}")
        assert (here / "it").read_text() == f"turn {turn}"
        (here / "it").unlink()
        (here / "it").mkdir()
        assert names(here / "it") == []
        (here / "it/child").symlink_to(str(turn))
        assert os.readlink(here / "it/child") == str(turn)
        (here / "it/child").unlink()
        (here / "it").rmdir()


def test_special_files_work(volume, here):
    os.mkfifo(here / "fifo")
    os.mknod(here / "zero", stat.S_IFCHR | 0o600, os.makedev(1, 5))
    volume.remount()
    assert (here / "zero").stat().st_rdev == os.makedev(1, 5)
    with (here / "fifo").open("rb+", buffering=0) as fifo:
        fifo.write(b"through")
        assert fifo.read(7) == b"through"
    with socket.socket(socket.AF_UNIX) as server, socket.socket(socket.AF_UNIX) as client:
        server.bind(bytes(here / "socket"))
        server.listen()
        client.connect(bytes(here / "socket"))
        assert (here / "socket").is_socket()


def test_extended_attributes(volume, here):
    (here / "file").touch()
    (here / "other").mkdir()
    values = {"user.empty": b"", "user.bytes": bytes(range(256)), "trusted.long": b"v" * 1500}
    for path in (here / "file", here / "other"):
        for name, value in values.items():
            os.setxattr(path, name, value, os.XATTR_CREATE)
        with refused(errno.EEXIST):
            os.setxattr(path, "user.empty", b"x", os.XATTR_CREATE)
        with refused(errno.ENODATA):
            os.setxattr(path, "user.absent", b"x", os.XATTR_REPLACE)
    (here / "file").write_text("written later")
    (here / "file").rename(here / "other/file")
    volume.remount()
    for path in (here / "other/file", here / "other"):
        assert {name: os.getxattr(path, name) for name in os.listxattr(path)} == values
        os.removexattr(path, "user.bytes")
        with refused(errno.ENODATA):
            os.getxattr(path, "user.bytes")


def test_modes_owners_and_times_are_kept(volume, here):
    os.chown(here, -1, 77)
    here.chmod(0o2755)
    (here / "folder").mkdir(0o750)
    (here / "file").write_text("x")
    os.chown(here / "file", 1234, -1)
    (here / "file").chmod(0o4711)
    (here / "link").symlink_to("file")
    os.utime(here / "link", ns=(3, 4), follow_symlinks=False)
    os.utime(here / "folder", ns=(5, 6))
    volume.remount()
    file, folder = (here / "file").stat(), (here / "folder").stat()
    assert (file.st_uid, file.st_gid, stat.S_IMODE(file.st_mode)) == (1234, 77, 0o4711)
    assert (folder.st_gid, stat.S_IMODE(folder.st_mode), folder.st_mtime_ns) == (77, 0o2750, 6)
    assert (here / "link").lstat().st_mtime_ns == 4


def test_a_refused_rmdir_changes_no_time(volume, here):
    (here / "folder").mkdir()
    (here / "folder/file").touch()
    os.utime(here / "folder", ns=(5, 6))
    with refused(errno.ENOTEMPTY):
        (here / "folder").rmdir()
    volume.remount()
    assert (here / "folder").stat().st_mtime_ns == 6


def test_statfs_shows_the_lower_disk(volume, here):
    upper, lower = os.statvfs(here), os.statvfs(volume.lower)
    assert upper.f_namemax == 255
    assert upper.f_blocks * upper.f_frsize == lower.f_blocks * lower.f_frsize
