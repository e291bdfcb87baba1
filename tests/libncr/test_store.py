# SPDX-License-Identifier: GPL-2.0-or-later
"""The store as one user sees it: names, searches, changes, and files that are not ours."""

import errno
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

import storefile
from storefile import ID, INFO, LABEL, VALUE, item, plant
from support.children import system_calls
from support.libncr import C, Object, Store
from support.ncr_ioctl import refused

pytestmark = pytest.mark.host

NAMES = {
    b"www.example.org": "www.example.org",
    b"": "%",
    b"%": "%25",
    b".": "%2e",
    b"..": "%2e.",
    b"../x": "%2e.%2fx",
    b"/": "%2f",
    b".lock": "%2elock",
    b"lost+found": "lost%2bfound",
    b"-rf": "%2drf",
    b"a 'b' \"c\";": "a%20%27b%27%20%22c%22%3b",
    "clé-鍵".encode(): "clé-鍵",
    "a\u202eb\x9b".encode(): "a%e2%80%aeb%c2%9b",
    b"a\0b\n\xff\xc3": "a%00b%0a%ff%c3",
}


def values(objects):
    return [found["VALUE"] for found in objects]


def hints(top):
    return sorted(path.name for path in top.glob(".index/*/*"))


def test_a_store_that_does_not_exist_is_empty_and_stays_absent(store, top):
    assert store.find() == store.find(b"a") == store.find(key_id=b"a") == []
    assert store.remove_label(b"a") == 0
    with refused(errno.ENOENT):
        store.update(Object.new("DATA"))
    assert not top.exists()


def test_every_label_gets_its_own_directory_inside_the_store(store, top):
    long = [b"x" * 1024, b"x" * 1023 + b"y", "é".encode() * 512, b"/" * 1024]
    for label in [*NAMES, *long]:
        store.add(item("KEY", label, value=label), exclusive=True)
    for label in [*NAMES, *long]:
        (found,) = store.find(label)
        assert found["LABEL"] == found["VALUE"] == label
        assert Path(found.path).parent.parent == top
        name = Path(found.path).parent.name
        assert name == NAMES[label] if label in NAMES else "~" in name
    assert len(store.find(key_id=b"id")) == len(NAMES) + len(long)
    assert os.listdir(top.parent) == ["keys"]


def test_limits_of_fields(store):
    for field, limit in [("LABEL", 1024), ("ID", 1024), ("VALUE", 1 << 20), ("PKCS11", 1 << 20)]:
        store.add(Object.new("DATA", **{field: b"x" * limit}))
        with refused(errno.E2BIG, f"at most {limit}"):
            Object.new("DATA", **{field: b"x" * (limit + 1)})
    assert len(store.find()) == 4
    with refused(errno.ENODATA):
        store.add(Object.new("KEY"))


def test_searches_combine_kind_label_and_id(store):
    store.add(item("KEY", b"a", b"1", b"a1"), item("CERT", b"a", b"2", b"a2"))
    store.add(item("CERT", b"b", b"1", b"b1"), item("DATA", b"", b"", b"none"))
    assert values(store.find(b"a")) == [b"a1", b"a2"]
    assert sorted(values(store.find(key_id=b"1"))) == [b"a1", b"b1"]
    assert values(store.find(b"a", b"2")) == values(store.find(b"a", kind="CERT")) == [b"a2"]
    assert values(store.find(b"")) == values(store.find(key_id=b"")) == [b"none"]
    assert store.find(b"b", b"2") == store.find(b"", b"1") == store.find(kind="PUBLIC") == []


def test_certificates_come_back_in_the_order_added(store):
    chain = [b"%d" % number for number in range(12)]
    store.add(*(item("CERT", b"a", value=value) for value in chain[:5]))
    for value in chain[5:]:
        store.add(item("DATA", b"a", b"other"), item("CERT", b"a", value=value))
    assert values(store.find(b"a", kind="CERT")) == values(store.find(key_id=b"id")) == chain


def test_labels_repeat_unless_exclusive(store):
    store.add(item("CERT", b"a"))
    store.add(item("KEY", b"a"), item("PUBLIC", b"a"), exclusive=True)
    store.add(item("CERT", b"a"), exclusive=True)
    with refused(errno.EEXIST):
        store.add(item("KEY", b"b"), item("PUBLIC", b"a"), exclusive=True)
    assert store.find(b"b") == []
    store.add(item("KEY", b"a"))
    assert len({found.serial for found in store.find(b"a")}) == 5


def test_update_follows_a_new_label_and_id(store, top):
    store.add(mine := item("KEY", b"old", b"1"))
    (theirs,) = store.find()
    assert store.refresh(theirs) is None
    for label in (b"between", b"new"):
        mine["LABEL"], mine["ID"] = label, label
        store.update(mine)
    assert store.find(b"old") == store.find(key_id=b"1") == store.find(b"between") == []
    assert [found.path for found in store.find(b"new", b"new")] == [mine.path]
    assert [path.name for path in top.glob("[!.]*")] == ["new"]
    assert store.refresh(mine) is None

    current = store.refresh(theirs)
    assert (current["LABEL"], current.serial) == (b"new", theirs.serial)
    with refused(errno.ESTALE, "changed by somebody else"):
        store.update(theirs)
    store.remove(theirs)
    for call in (store.update, store.refresh, store.remove):
        with refused(errno.ENOENT, "no longer"):
            call(mine)
    assert hints(top) == []


def test_refresh_sees_every_quick_change(tmp_path):
    store = Store(tmp_path)
    store.add(mine := item("DATA", b"a"))
    for number in range(10):
        (theirs,) = store.find()
        for value in (b"other", b"%5d" % number):
            mine["VALUE"] = value
            store.update(mine)
        assert store.refresh(theirs)["VALUE"] == mine["VALUE"]


def test_remove_label_takes_damaged_files_and_nothing_else(store, top):
    store.add(key := item("KEY", b"a"), item("CERT", b"a"), item("KEY", b"b"))
    Path(key.path).write_bytes(b"")
    (top / "a/notes").write_text("mine")
    assert store.remove_label(b"a") == 2
    assert os.listdir(top / "a") == ["notes"]
    assert store.remove_label(b"b") == 1
    assert store.find() == []


def test_a_directory_copied_in_is_found_by_label_and_by_id(store, top):
    Store(top.parent / "backup").add(item("KEY", b"a", b"1"))
    store.add(item("KEY", b"b", b"2"))
    subprocess.run(["cp", "-r", top.parent / "backup/a", top], check=True)
    assert len(store.find(b"a")) == len(store.find(key_id=b"1")) == 1
    assert len(hints(top)) == 1
    with refused(errno.EEXIST):
        store.add(item("KEY", b"a"), exclusive=True)
    assert len(hints(top)) == 2


def test_a_lost_index_is_made_again(store, top):
    store.add(item("KEY", b"a", b"1"))
    before = hints(top)
    shutil.rmtree(top / ".index")
    assert len(store.find(key_id=b"1")) == 1
    store.remove_label(b"other")
    assert hints(top) == before


def test_the_file_and_not_its_directory_gives_the_label(store, top):
    store.add(item("KEY", b"a"))
    (top / "a").rename(top / "b")
    assert (len(store.find(b"a")), len(store.find(b"b"))) == (1, 0)
    assert store.remove_label(b"b") == 0
    with refused(errno.EEXIST):
        store.add(item("KEY", b"a"), exclusive=True)
    assert store.remove_label(b"a") == 1


def test_a_copy_made_by_hand_does_not_hide_its_original(store, top):
    """A master key's rotation must reach both."""
    store.add(item("KEY", b"www"))
    shutil.copytree(top / "www", top / "backup")
    for found in store.find():
        found["VALUE"] = b"resealed"
        store.update(found)
    assert values(store.find()) == [b"resealed", b"resealed"]


@pytest.mark.parametrize("label", [b"key-%d", b""])
def test_a_search_makes_the_same_calls_in_a_large_store(top, label):
    def calls(count):
        path = top.parent / str(count)
        for n in range(count):
            Store(path).add(Object.new("CERT", LABEL=label and label % n, ID=b"id-%d" % n))
        wanted = [(b"key-7", None), (None, b"id-7"), (b"none", None), (None, b"none")]
        return system_calls(lambda: [len(Store(path).find(*query)) for query in wanted])

    sys_brk = 12
    assert [n for n in calls(10) if n != sys_brk] == [n for n in calls(500) if n != sys_brk]


def test_unknown_fields_survive_a_rewrite(store, top):
    later_attribute = b"\x08\0\xe7\3abcd"
    fields = {LABEL: b"a", VALUE: b"1", INFO: storefile.info(BITS=9) + later_attribute, 200: b"x"}
    path = plant(top / "a", "KEY", fields)
    (found,) = store.find(b"a")
    assert found.info == {"BITS": 9}
    found["VALUE"] = b"2"
    store.update(found)
    assert storefile.unpack(path.read_bytes()) == fields | {VALUE: b"2"}


def test_a_newer_format_is_refused_by_name(store, top):
    plant(top / "a", "KEY", {LABEL: b"a"}, version=3)
    with refused(errno.EPROTONOSUPPORT, r"newer format \(version 3\); upgrade NCR"):
        store.find(b"a")
    with refused(errno.EEXIST):
        store.add(item("KEY", b"a"), exclusive=True)


def test_any_changed_or_missing_byte_is_noticed(store):
    store.add(key := item("KEY", b"a"), item("CERT", b"a"))
    good = Path(key.path).read_bytes()
    flipped = [good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in range(len(good))]
    for bad in [*flipped, *(good[:size] for size in range(len(good))), good + b"\0"]:
        Path(key.path).write_bytes(bad)
        found, (error,) = store.search(b"a")
        assert (len(found), error.errno, error.filename) == (1, errno.EBADMSG, key.path)


def test_forged_files_with_a_right_checksum_are_parsed_safely(store, top):
    fields = {LABEL: b"a", ID: b"1", VALUE: b"v", INFO: storefile.info(TYPE=C["TYPE_AES"], BITS=1)}
    path = plant(top / "a", "KEY", fields)
    good, rng, outcomes = path.read_bytes()[:-4], random.Random(1), set()
    for _ in range(5000):
        bad = bytearray(good[: rng.choice([len(good), rng.randint(1, len(good))])])
        bad[rng.randrange(len(bad))] = rng.choice([0, 1, 5, 0xFF, rng.randrange(256)])
        path.write_bytes(storefile.seal(bad))
        outcomes |= {error.errno for error in store.search()[1]} or {0}
    assert outcomes == {0, errno.EBADMSG, errno.EPROTONOSUPPORT}


def huge(path):
    path.touch()
    os.truncate(path, 1 << 40)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, huge, lambda path: path.symlink_to("../b")])
def test_what_is_not_a_plain_file_is_reported_and_can_be_removed(store, top, make):
    store.add(key := item("KEY", b"a"))
    os.unlink(key.path)
    make(Path(key.path))
    with refused(errno.EBADMSG, "not a plain file"):
        store.find(b"a")
    assert store.remove_label(b"a") == 1
    assert store.find() == []


@pytest.mark.parametrize(
    ("name", "error"),
    [("a", errno.ENOTDIR), (".tmp", errno.ENOTDIR), (".lock", errno.ELOOP)]
    + [(".index", 0), (".pending", 0)],
)
def test_a_link_in_the_store_is_never_followed(store, top, name, error):
    outside = plant(top.parent / "outside", "DATA", {LABEL: b"a"}).parent
    before = os.listdir(outside)
    top.mkdir()
    (top / name).symlink_to(outside / "new" if name == ".lock" else outside)
    assert store.find(b"a") == store.find() == []
    if error:
        with refused(error, str(top)):
            store.add(item("KEY", b"a"))
    else:
        store.add(item("KEY", b"a"), item("KEY", b"b"))
    assert os.listdir(outside) == before


def test_a_forged_pending_link_removes_nothing_outside(store, top):
    outside = plant(top.parent / "outside", "DATA", {})
    (top / ".pending").mkdir(parents=True)
    (top / ".pending" / outside.name).symlink_to("../outside")
    store.add(item("KEY", b"a"))
    assert outside.exists()
    assert not (top / ".pending").exists()


def test_a_relative_path_outlasts_a_change_of_directory(top, monkeypatch):
    monkeypatch.chdir(top.parent)
    store = Store("new//deep/./keys/")
    monkeypatch.chdir("/")
    store.add(item("KEY", b"a"))
    assert len(Store(top.parent / "new/deep/keys").find()) == 1
