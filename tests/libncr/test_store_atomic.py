# SPDX-License-Identifier: GPL-2.0-or-later
"""Every change, stopped at each of its system calls: killed, failed, or watched by a reader."""

import errno
import itertools
import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from storefile import item
from support import processor as cpu
from support.children import Child, Stepped, system_calls
from support.libncr import Store

pytestmark = pytest.mark.host

LABELS = [b"m", b"a", b"z", b"other"]
IDS = [b"1", b"2", b"3"]
QUERIES = [(None, None), *((label, None) for label in LABELS), *((None, id_) for id_ in IDS)]
# The numbers are ftruncate, fsetxattr, openat, mkdirat, mknodat and symlinkat.
NEED_ROOM = {cpu.SYS_WRITE, cpu.SYS_FSYNC, cpu.SYS_RENAMEAT, cpu.SYS_RENAMEAT2}
NEED_ROOM |= {cpu.SYS_FTRUNCATE, cpu.SYS_FSETXATTR, cpu.SYS_OPENAT}
NEED_ROOM |= {cpu.SYS_MKDIRAT, cpu.SYS_MKNODAT, cpu.SYS_SYMLINKAT}


def adding(*objects):
    def prepare(store):
        made = [item(kind, label, b"2", kind.encode()) for kind, label in objects]
        return lambda: store.add(*made, exclusive=True)

    return prepare


def updating(**fields):
    def prepare(store):
        (key,) = store.find(b"m", kind="KEY")
        for name, value in fields.items():
            key[name] = value
        return lambda: store.update(key)

    return prepare


def removing(store):
    (key,) = store.find(b"m", kind="KEY")
    return lambda: store.remove(key)


CHANGES = {
    "first write": adding(("KEY", b"a"), ("PUBLIC", b"a")),
    "new name": adding(("KEY", b"a"), ("PUBLIC", b"a"), ("CERT", b"a")),
    "one more": adding(("CERT", b"m")),
    "several more": adding(("CERT", b"m"), ("DATA", b"m")),
    "two labels": adding(("KEY", b"a"), ("PUBLIC", b"z")),
    "new value": updating(VALUE=b"resealed"),
    "new id": updating(ID=b"2"),
    "earlier label": updating(LABEL=b"a"),
    "later label and id": updating(LABEL=b"z", ID=b"2"),
    "remove": removing,
    "remove label": lambda store: lambda: store.remove_label(b"m"),
}


def look(store, query):
    return sorted((found["LABEL"], found["ID"], found["VALUE"]) for found in store.find(*query))


def state(store):
    return [look(store, query) for query in QUERIES]


class Scene:
    """A store and a change to it, with what searches find before and after."""

    def __init__(self, top, name):
        self.top, self.name, self.store = top, name, Store(top)
        self.objects = [item("KEY", b"m", b"1"), item("CERT", b"m", b"1", b"cert")]
        self.objects.append(item("KEY", b"other", b"3"))
        change = self.reset()
        self.before = state(self.store)
        self.calls = system_calls(change)
        self.after = state(self.store)
        assert self.before != self.after

    def reset(self):
        shutil.rmtree(self.top, ignore_errors=True)
        if self.name != "first write":
            self.store.add(*self.objects)
        return CHANGES[self.name](self.store)

    def check_retry(self):
        if state(self.store) != self.after:
            CHANGES[self.name](self.store)()
        self.store.remove_label(b"none")
        assert state(self.store) == self.after
        assert not list(self.top.glob(".tmp/*")) and not (self.top / ".pending").exists()


@pytest.fixture(params=CHANGES)
def scene(request, top):
    return Scene(top, request.param)


def test_a_kill_leaves_all_or_nothing_and_blocks_no_retry(scene):
    outcomes = []
    for steps in range(len(scene.calls) + 1):
        Stepped(scene.reset()).step(steps).kill()
        found = state(scene.store)
        assert found in (scene.before, scene.after), steps
        outcomes.append(found == scene.after)
        scene.check_retry()
    assert not outcomes[0] and outcomes[-1]


def test_a_failed_call_is_reported_or_does_no_harm(scene):
    errors = set()
    for steps, call in enumerate(scene.calls):
        if call not in NEED_ROOM:
            continue
        writer = Stepped(scene.reset()).step(steps)
        if writer.call in NEED_ROOM:
            writer.fail(errno.ENOSPC)
        try:
            writer.result()
            allowed = [scene.after]
        except OSError as error:
            errors.add(error.errno)
            assert "no space left on device" in error.strerror
            unsure = call == cpu.SYS_FSYNC or scene.name.startswith("remove")
            allowed = [scene.before, scene.after] if unsure else [scene.before]
        assert state(scene.store) in allowed, steps
        scene.check_retry()
    assert errors == {errno.ENOSPC}


def test_data_reaches_the_disk_before_its_name_and_the_name_before_the_return(scene):
    letters = {cpu.SYS_WRITE: "w", cpu.SYS_FSYNC: "s"}
    letters |= {cpu.SYS_RENAMEAT: "r", cpu.SYS_RENAMEAT2: "r"}
    order = "".join(letters.get(call, "") for call in scene.calls)
    assert "wr" not in order and "ww" not in order and order.endswith("s"), order


def check_overlaps(scene, query, start, stop):
    """Wherever the reader is paused, the writer makes its calls from START to STOP."""
    index = QUERIES.index(query)
    for steps in itertools.count():
        writer = Stepped(scene.reset()).step(start)
        reader = Stepped(lambda: look(scene.store, query)).step(steps)
        writer.step(stop - start)
        found = reader.result()
        writer.kill()
        assert found in (scene.before[index], scene.after[index]), (steps, start, stop)
        if reader.done:
            return


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("new name", (None, None)),
        ("new name", (b"a", None)),
        ("new value", (b"m", None)),
        ("earlier label", (None, None)),
        ("earlier label", (None, b"1")),
        ("later label and id", (None, None)),
        ("later label and id", (b"z", None)),
    ],
)
def test_a_reader_under_way_misses_and_repeats_nothing(top, name, query):
    scene = Scene(top, name)
    check_overlaps(scene, query, 0, len(scene.calls))


@pytest.mark.parametrize("query", [(None, None), (b"a", None), (None, b"1")])
def test_a_reader_misses_nothing_that_moves_while_the_writer_stays_at_work(top, query):
    scene = Scene(top, "earlier label")
    move = max(at for at, call in enumerate(scene.calls) if call == cpu.SYS_RENAMEAT)
    check_overlaps(scene, query, move, move + 1)


def claim_names(store, count):
    won = []
    for number in range(count):
        try:
            store.add(*(item(kind, b"%d" % number) for kind in ("KEY", "PUBLIC")), exclusive=True)
            won.append(number)
        except FileExistsError:
            pass
    return won


def test_of_processes_and_threads_exactly_one_gets_each_name(store):
    def threads():
        with ThreadPoolExecutor(3) as pool:
            return sum(pool.map(claim_names, [store] * 3, [40] * 3), [])

    children = [Child(threads) for _ in range(3)]
    assert sorted(sum((child.result() for child in children), [])) == list(range(40))
    assert len(store.find()) == len(store.find(key_id=b"id")) == 80


def test_concurrent_updates_lose_nothing(store):
    def increment():
        done = 0
        while done < 50:
            (counter,) = store.find(key_id=b"id")
            counter["VALUE"] = counter["LABEL"] = b"%d" % (int(counter["VALUE"]) + 1)
            try:
                store.update(counter)
                done += 1
            except OSError as error:
                assert error.errno == errno.ESTALE

    store.add(item("DATA", b"0", value=b"0"))
    for child in [Child(increment) for _ in range(3)]:
        child.result()
    assert [found["VALUE"] for found in store.find()] == [b"150"]


def test_a_child_forked_in_mid_write_holds_no_lock(store, top):
    def write_and_fork():
        many = [item("DATA", b"big")] * 3000
        writer = threading.Thread(target=store.add, args=many)
        writer.start()
        while not (top / ".tmp").exists():
            assert writer.is_alive()

        def child():
            signal.alarm(60)
            store.add(item("KEY", b"child"))

        Child(child).result()
        writer.join()

    Child(write_and_fork).result()
    assert len(store.find(b"child")) == 1


def test_no_descriptor_outlives_a_call(store):
    before = os.listdir("/proc/self/fd")
    for prepare in CHANGES.values():
        store.add(item("KEY", b"m"))
        prepare(store)()
        state(store)
        for label in LABELS:
            store.remove_label(label)
    assert os.listdir("/proc/self/fd") == before
