# SPDX-License-Identifier: GPL-2.0-or-later
"""The store between users, and on file systems that lack room or ACLs."""

import ctypes
import errno
import fcntl
import os
import subprocess
from pathlib import Path

import pytest

from storefile import item
from support.children import Child, as_user
from support.libncr import C, Object, Store, call, lib
from support.ncr_ioctl import refused

pytestmark = pytest.mark.guest

ALICE, BOB, STAFF = 3001, 3002, 3003
SYSTEM = "/var/lib/ncr/keys"


@pytest.fixture
def home(top):
    """Alice's. Bob has none."""
    path, passwd = top.parent / "alice", Path("/etc/passwd")
    path.mkdir(0o700)
    os.chown(path, ALICE, ALICE)
    before = passwd.read_text()
    users = f"alice:*:{ALICE}:{ALICE}::{path}:\nbob:*:{BOB}:{BOB}::/nonexistent:\n"
    passwd.write_text(before + users)
    yield path
    passwd.write_text(before)


@pytest.fixture
def mount(top):
    def run(kind, *options):
        top.mkdir()
        subprocess.run(["mount", "-t", kind, *options, "none", top], check=True)

    yield run
    subprocess.run(["umount", top], check=True)


def defaults(override=None):
    stores = (ctypes.c_void_p * C["MAX_STORES"])()
    count = call("store_open_default", override, stores)
    return [ctypes.string_at(lib.ncr_store_path(store)).decode() for store in stores[:count]]


def generate(ncr, flags=0, **policy):
    return ncr.make("generate", TYPE=C["TYPE_ED25519"], FLAGS=C["KEY_SIGN"] | flags, **policy)


def readable(store, uid, groups=()):
    def look():
        found, errors = store.search(key_id=b"id")
        assert {error.errno for error in errors} <= {errno.EACCES}
        assert len(found) + len(errors) == sum(map(len, store.search()))
        return sorted(f"{entry['LABEL'].decode()}{Path(entry.path).suffix}" for entry in found)

    return as_user(uid, look, groups)


def add_owned_keys(store, ncr):
    own = generate(ncr, OWNER=ALICE, GROUP=STAFF)
    shared = generate(ncr, C["KEY_GROUP"], OWNER=ALICE, GROUP=STAFF)
    store.add(Object.of_key("KEY", ncr, own, LABEL=b"own", ID=b"id"), item("DATA", b"own"))
    store.add(Object.of_key("KEY", ncr, shared, LABEL=b"shared", ID=b"id"), item("CERT", b"shared"))
    for kind in ("KEY", "PUBLIC"):
        store.add(Object.of_key(kind, ncr, generate(ncr), LABEL=b"root", ID=b"id"))
    public = ["root.public", "shared.cert"]
    assert readable(store, ALICE) == ["own.key", *public, "shared.key"]
    assert readable(store, BOB, [STAFF]) == [*public, "shared.key"]
    assert readable(store, BOB) == public


@pytest.mark.parametrize("umask", [0, 0o777])
def test_a_key_is_read_by_its_users_and_changed_by_root_alone(store, top, ncr, umask):
    Child(lambda: (os.umask(umask), add_owned_keys(store, ncr))).result()
    paths = [top, *top.rglob("*")]
    assert {path.stat().st_uid for path in paths} == {0}
    assert as_user(ALICE, lambda: [p for p in paths if os.access(p, os.W_OK)], [STAFF]) == []
    with refused(errno.EACCES):
        as_user(ALICE, lambda: store.remove_label(b"own"))
    with refused(errno.EACCES):
        as_user(ALICE, (top / ".lock").read_bytes)


def test_an_update_hands_the_file_to_the_keys_new_owner(store, ncr):
    key = generate(ncr, OWNER=ALICE)
    store.add(stored := Object.of_key("KEY", ncr, key, LABEL=b"a", ID=b"id"))
    with refused(errno.EACCES, "'ncrtool chown'"):
        as_user(BOB, lambda: store.find(b"a"))
    call("object_set_key", stored, ncr, ncr.make("copy", key, OWNER=BOB))
    store.update(stored)
    assert (readable(store, ALICE), readable(store, BOB)) == ([], ["a.key"])
    assert as_user(BOB, lambda: call("object_load", store.find(b"a")[0], ncr)) > 0


def test_without_acls_the_file_is_its_owners(store, mount, ncr):
    mount("ramfs")
    add_owned_keys(store, ncr)
    assert os.stat(store.find(b"own", kind="KEY")[0].path).st_uid == ALICE


@pytest.mark.parametrize("limit", ["size=64k", "nr_inodes=40"])
def test_a_full_disk_loses_nothing_and_lets_keys_be_removed(store, mount, limit):
    mount("tmpfs", "-o", limit)
    stored = 0
    with refused(errno.ENOSPC, "no space left on device"):
        while True:
            store.add(*(item(kind, b"%d" % stored) for kind in ("KEY", "PUBLIC", "CERT")))
            stored += 1
    assert stored > 1 and len(store.find()) == len(store.find(key_id=b"id")) == 3 * stored
    assert store.remove_label(b"0") == 3
    store.add(item("KEY", b"%d" % stored), exclusive=True)


def test_who_sees_which_stores(home):
    own = f"{home}/.local/share/ncr/keys"
    assert defaults() == defaults(b"") == [SYSTEM]
    assert as_user(ALICE, defaults) == [own, SYSTEM]
    assert as_user(ALICE, lambda: defaults(b"/somewhere")) == ["/somewhere"]
    assert as_user(BOB, defaults) == as_user(STAFF, defaults) == [SYSTEM]
    with refused(errno.ENOENT, "bob has no home"):
        Store(BOB)
    with refused(errno.EACCES, "only root changes the system store"):
        as_user(BOB, lambda: Store(SYSTEM).add(Object.new("DATA")))
    os.chown(home, 0, 0)
    assert as_user(ALICE, defaults) == [SYSTEM]


def test_a_home_that_cannot_be_written_is_an_empty_store(home):
    home.chmod(0o555)
    assert as_user(ALICE, lambda: Store(ALICE).search()) == ([], [])
    with refused(errno.EACCES, "home directory that the user can write to"):
        as_user(ALICE, lambda: Store(ALICE).add(Object.new("DATA")))


def test_what_root_writes_in_a_users_store_is_the_users(home, ncr):
    store = Store(ALICE)
    store.add(item("CERT", b"a"), Object.of_key("KEY", ncr, generate(ncr), LABEL=b"b"))
    by_path = Store(home / ".local/share/ncr/keys")
    for found in by_path.find():
        found["LABEL"] += b"2"
        by_path.update(found)
    modes = {(p.stat().st_uid, p.stat().st_gid, p.stat().st_mode & 0o777) for p in home.rglob("*")}
    assert modes == {(ALICE, ALICE, 0o700), (ALICE, ALICE, 0o600)}
    assert as_user(ALICE, lambda: store.remove_label(b"b2")) == 1
    assert "Uid:\t0\t0\t0\t0" in Path("/proc/self/status").read_text()


@pytest.mark.parametrize("link", [".local", ".local/share/ncr/keys"])
def test_root_is_not_led_out_of_a_users_store(home, store, top, link):
    store.add(item("KEY", b"a"))
    (home / link).parent.mkdir(parents=True, exist_ok=True)
    (home / link).symlink_to(top)
    before = sorted(top.rglob("*"))
    with refused(errno.EACCES):
        Store(ALICE).add(item("KEY", b"b"))
    if link != ".local":
        with refused(errno.EACCES, "belongs to user 0"):
            Store(ALICE).find()
    assert sorted(top.rglob("*")) == before


@pytest.mark.full
def test_root_does_not_wait_for_ever_on_a_users_lock(home):
    Store(ALICE).add(item("KEY", b"a"))
    with open(home / ".local/share/ncr/keys/.lock", "r+") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        with refused(errno.EBUSY, "keeps the key store"):
            Child(lambda: Store(ALICE).remove_label(b"a")).result()
    assert Store(ALICE).remove_label(b"a") == 1
