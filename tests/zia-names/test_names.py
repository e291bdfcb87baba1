# SPDX-License-Identifier: GPL-2.0-or-later
"""Names, symlinks and attributes, and what the lower tree shows of them."""

import ctypes
import errno
import os
import shutil
import stat
import struct

import pytest

from support import keksets
from support.ncr_ioctl import refused
from support.trees import everything
from support.zia import EXCHANGE, NOREPLACE, WHITEOUT, rename
from support.zia_mount import (
    ALICE,
    BOB,
    KEYFILE,
    LONG,
    acting_as,
    b64,
    call,
    libc,
    opened,
    populate,
    unb64,
)


def test_names_of_every_length_come_back_and_leave_nothing(any_vol):
    names = {"é" * (n // 2) + "x" * (n % 2) for n in (1, 15, 16, 17, 159, 160, 161, 176, 254, 255)}
    for name in names:
        (any_vol / name).write_text(name)
    with refused(errno.ENAMETOOLONG):
        (any_vol / (LONG + "n")).touch()
    any_vol.remount()
    assert set(os.listdir(any_vol.path)) == names
    assert len(any_vol.hidden(".zia-name.")) == 4
    for name in names:
        assert (any_vol / name).read_text() == name
        (any_vol / name).unlink()
    assert sorted(os.listdir(any_vol.lower)) == [".zia", KEYFILE]
    assert os.statvfs(any_vol.path).f_namemax == 255


def test_the_lower_tree_is_as_the_format_says(vol):
    def siv_key(ref):
        assert ref[:4] == b"\2" + vol.set.tag
        return keksets.siv_key(keksets.unwrap(vol.set.secret, ref[4:44]))

    def unseal(envelope, label, extra=b""):
        return keksets.siv_decrypt(siv_key(envelope), envelope[:60] + extra, label, envelope[60:])

    (vol / "link").symlink_to("target")
    (vol / LONG).touch()
    os.setxattr(vol / LONG, "user.a", b"value")
    key = siv_key(unb64(os.readlink(vol.lower / KEYFILE)))
    short = keksets.siv_encrypt(key, b"", b"zia name", b"link".ljust(16, b"\0"))
    long = keksets.siv_encrypt(key, b"", b"zia name", LONG.encode() + b"\0")
    assert unseal(unb64(os.readlink(vol.lower / b64(short))), b"zia symlink") == b"target"
    assert os.readlink(vol.lower / f".zia-name.{b64(long[:16])}") == b64(long[16:])
    value = os.getxattr(vol.lower / b64(long[:16]), "user.a")
    assert unseal(value, b"zia xattr", b"user.a") == b"value"


@pytest.mark.parametrize("tail", ["", "x" * 254], ids=["short", "long"])
def test_every_rename_flag_works_across_directory_keys(any_vol, tail):
    for name in "12":
        (any_vol / name).mkdir()
    a, b, c = any_vol / f"1/a{tail}", any_vol / f"2/b{tail}", any_vol / f"2/c{tail}"
    a.write_text("a")
    b.mkdir()
    with refused(errno.EEXIST):
        rename(a, b, NOREPLACE)
    rename(a, b, EXCHANGE)
    rename(b, c, NOREPLACE)
    rename(c, b, WHITEOUT)
    (any_vol / "2/d").mkdir()
    a.rename(any_vol / "2/d")
    any_vol.remount()
    assert os.listdir(any_vol / "1") == []
    assert sorted(os.listdir(any_vol / "2")) == [b.name, c.name, "d"]
    assert b.read_text() == "a"
    assert stat.S_ISCHR(c.lstat().st_mode)
    assert len(any_vol.hidden(".zia-name.")) == (2 if tail else 0)


def test_a_directory_with_entries_is_neither_removed_nor_replaced(vol):
    (vol / "full/inner").mkdir(parents=True)
    (vol / "other").mkdir()
    with refused(errno.ENOTEMPTY):
        (vol / "full").rmdir()
    with refused(errno.ENOTEMPTY):
        (vol / "other").rename(vol / "full")
    vol.remount()
    assert os.listdir(vol / "full") == ["inner"]


def test_a_listing_can_be_resumed_and_emptied_as_it_goes(any_vol):
    names = {f"{n}".ljust(n, "x") for n in range(1, 256, 2)}
    for name in names:
        os.mknod(any_vol / name)
    seen, buffer = [], ctypes.create_string_buffer(600)
    with opened(any_vol.path) as fd:
        while (size := libc.getdents64(fd, buffer, len(buffer))) > 0:
            position, length = struct.unpack_from("<qH", buffer, 8)
            name = buffer.raw[19:length].split(b"\0")[0].decode()
            if name in names:
                seen.append(name)
                (any_vol / name).unlink()
            os.lseek(fd, position, os.SEEK_SET)
    assert size == 0
    assert sorted(seen) == sorted(names)


def test_a_symlink_has_its_own_size_up_to_the_limit(any_vol, request):
    limit = 690 if "xfs" in request.node.name else 2994
    for length in (1, 2, 3, limit):
        (any_vol / str(length)).symlink_to("t" * length)
        assert (any_vol / str(length)).lstat().st_size == length
        assert os.readlink(any_vol / str(length)) == "t" * length
    with refused(errno.ENAMETOOLONG):
        (any_vol / LONG).symlink_to("t" * (limit + 1))
    assert not any_vol.hidden(".zia-name.")


def test_attributes_keep_their_flags_and_are_bound_to_their_names(vol):
    file = vol / "file"
    file.touch()
    os.setxattr(file, "user.empty", b"")
    os.setxattr(file, "trusted.a", b"secret", os.XATTR_CREATE)
    with refused(errno.EEXIST):
        os.setxattr(file, "trusted.a", b"", os.XATTR_CREATE)
    with refused(errno.ENODATA):
        os.setxattr(file, "user.b", b"", os.XATTR_REPLACE)
    os.setxattr(vol.below("file"), "user.b", os.getxattr(vol.below("file"), "trusted.a"))
    with refused(errno.EIO):
        os.getxattr(file, "user.b")
    os.removexattr(file, "user.b")
    assert everything(vol.path)["file"]["attributes"] == {"user.empty": b"", "trusted.a": b"secret"}


def test_acls_decide_and_are_inherited(any_vol):
    vol = any_vol
    entries = [(1, 7, -1), (2, 7, ALICE), (4, 0, -1), (16, 7, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    os.setxattr(vol.path, "system.posix_acl_default", acl)
    (vol / "file").write_text("text")
    assert os.getxattr(vol.path, "system.posix_acl_default") == acl
    assert os.listxattr(vol / "file") == ["system.posix_acl_access"]
    with refused(errno.EOPNOTSUPP):
        os.setxattr(vol / "file", "trusted.SGI_ACL_FILE", b"")
    with acting_as(ALICE):
        (vol / "file").write_text("hers")
    with acting_as(BOB), refused(errno.EACCES):
        (vol / "file").read_text()
    os.removexattr(vol / "file", "system.posix_acl_access")
    with acting_as(ALICE), refused(errno.EACCES):
        (vol / "file").read_text()


@pytest.mark.parametrize("change", ["write", "truncate"])
def test_a_change_takes_capabilities_away(vol, change):
    caps = struct.pack("<5I", 0x02000000, 1 << 13, 0, 0, 0)
    (vol / "program").write_text("text")
    (vol / "program").chmod(0o777)
    os.setxattr(vol / "program", "security.capability", caps)
    vol.remount()
    assert os.getxattr(vol / "program", "security.capability") == caps
    with acting_as(ALICE), (vol / "program").open("r+") as file:
        file.write("more") if change == "write" else file.truncate(1)
    with refused(errno.ENODATA):
        os.getxattr(vol / "program", "security.capability")


def test_an_unnamed_file_can_be_linked_in(any_vol):
    with opened(any_vol.path, os.O_TMPFILE | os.O_WRONLY) as fd:
        os.write(fd, b"text")
        assert os.listdir(any_vol.path) == []
        call("linkat", fd, "", -100, any_vol / LONG, 0x1000)
    any_vol.remount()
    assert (any_vol / LONG).read_text() == "text"


def test_a_user_can_make_and_remove_a_directory_that_shuts_her_out(vol):
    os.chown(vol.path, ALICE, ALICE)
    with acting_as(ALICE):
        (vol / "closed").mkdir(0)
        (vol / "reopened").mkdir(0)
        (vol / "closed").rmdir()
        (vol / "reopened").chmod(0o700)
        (vol / "reopened/file").touch()
    assert os.listdir(vol.path) == ["reopened"]


def test_a_copy_of_the_lower_tree_opens_beside_its_original(vol, make_mount):
    populate(vol.path)
    (vol / "fifo").unlink()
    copy = make_mount(vol.set)
    with copy.unmounted():
        shutil.rmtree(copy.lower)
        shutil.copytree(vol.lower, copy.lower, symlinks=True)
    assert everything(copy.path).keys() == everything(vol.path).keys()
    assert (copy / "dir/symlink").read_bytes() == (vol / "file").read_bytes()
