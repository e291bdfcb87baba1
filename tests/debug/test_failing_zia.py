# SPDX-License-Identifier: GPL-2.0-or-later
"""Each allocation of a file system call fails in turn: the call works, or it changes nothing."""

import errno
import os
import shutil

import pytest

from failing import SharedTurn, no_memory, turns
from support.ncr_ioctl import Device, refused
from support.trees import everything
from support.zia_mount import LONG, KekSet, opened, tags_in

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("aimed")]

DATA = os.urandom(9000)


def furnish(top):
    (top / "dir").mkdir(parents=True)
    (top / "file").write_bytes(DATA)
    (top / "symlink").symlink_to("file")
    os.setxattr(top / "file", "user.note", b"note")


def state(top):
    """A call that is undone may still have set the times."""
    return everything(top, times=False)


def append(path):
    with opened(path, os.O_WRONLY | os.O_APPEND) as fd:
        assert os.write(fd, b"more") == 4


def splice(path):
    out, into = os.pipe()
    with open(out, "rb") as reader, open(into, "wb"), opened(path) as fd:
        assert os.splice(fd, into, 100) == 100
        assert reader.read(100) == DATA[:100]


def same(found, expected):
    assert found == expected


CALLS = {
    "create": lambda top: os.mknod(top / "new"),
    "mkdir": lambda top: (top / LONG).mkdir(),
    "symlink": lambda top: (top / "new").symlink_to("target"),
    "link": lambda top: os.link(top / "file", top / "dir" / LONG),
    "tmpfile": lambda top: os.close(os.open(top, os.O_TMPFILE | os.O_RDWR)),
    "rename": lambda top: (top / "file").rename(top / "dir" / LONG),
    "unlink": lambda top: (top / "file").unlink(),
    "rmdir": lambda top: (top / "dir").rmdir(),
    "list": lambda top: same(sorted(os.listdir(top)), ["dir", "file", "symlink"]),
    "read": lambda top: same((top / "symlink").read_bytes(), DATA),
    "splice": lambda top: splice(top / "file"),
    "append": lambda top: append(top / "file"),
    "shrink": lambda top: os.truncate(top / "file", 4100),
    "grow": lambda top: os.truncate(top / "file", 20000),
    "setxattr": lambda top: os.setxattr(top / "file", "user.note", b"other"),
    "getxattr": lambda top: same(os.getxattr(top / "file", "user.note"), b"note"),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_call_that_fails_changes_nothing(make_mount, name):
    mount = make_mount(kind="tmpfs")
    top, before = mount / "top", None
    for turn in turns():
        if not before:
            shutil.rmtree(top, ignore_errors=True)
            furnish(top)
            before = state(top)
        mount.remount()
        with turn:
            CALLS[name](top)
        after = state(top)
        assert after == before or not turn.error, turn.number
        before = before if after == before else None


def test_a_mount_that_fails_leaves_none(make_mount):
    mount = make_mount(kind="tmpfs")
    furnish(mount.path)
    for turn in turns():
        mount.unmount()
        with turn:
            mount.mount()
        assert mount.path.is_mount() == (not turn.error)
    assert (mount / "file").read_bytes() == DATA


def test_a_rekey_that_fails_loses_nothing_and_can_be_finished(make_mount, ncr):
    new = KekSet.of_local_key(ncr)
    for turn in turns():
        mount = make_mount(kind="tmpfs")
        mount.more_options = new.option
        furnish(mount.path)
        before = state(mount.path)
        with turn:
            new.take(mount.path)
        mount.remount()
        new.take(mount.path)
        assert state(mount.path) == before, turn.number
        assert tags_in(mount.lower) == {new.tag}, turn.number
        mount.unmount()


def test_fetching_keys_from_a_token_fails_cleanly(make_mount, token):
    mount = make_mount(KekSet(token.own), "tmpfs")
    furnish(mount.path)
    for turn in turns(kind=SharedTurn):
        mount.remount()
        with turn:
            os.listdir(mount.path)
            (mount / f"dir/{turn.number}").mkdir()
        assert (mount / f"dir/{turn.number}").exists() == (not turn.error)
        assert (mount / "file").read_bytes() == DATA


def test_a_departure_wipes_all_with_no_memory(make_mount, token, ncr):
    mount = make_mount(KekSet(token.own), "tmpfs")
    furnish(mount.path)
    (mount / LONG).write_bytes(DATA)
    assert mount.status.plaintext and mount.status.keys
    with no_memory():
        with refused(errno.ENOMEM):
            Device()
        ncr.call("token_lock")
    assert (mount.status.plaintext, mount.status.keys) == (0, 0)
    ncr.call("token_unlock")
    token.come_back()
    assert (mount / LONG).read_bytes() == DATA
