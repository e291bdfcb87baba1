# SPDX-License-Identifier: GPL-2.0-or-later
"""What calls do while the token is away, and when it is back."""

import ctypes
import errno
import os
import select
import signal
import time
from itertools import product

import pytest

from rig import Child, Presence, sectors_read, set_frozen, suspend
from support.mock_token import MockToken
from support.ncr_ioctl import N, setting
from support.pattern import PAGE, File, checked, libc
from support.shell import wait_until

pytestmark = pytest.mark.guest

OTHER, STRANGER = 1501, 1502


@pytest.fixture(scope="module")
def other(ncr):
    presence = Presence(MockToken(ncr, OTHER))
    yield presence
    presence.leave()


def calls(mount):
    """One of each way to reach contents. Each checks its own result."""
    source, empty, mapped = mount.file("source"), mount.file("empty"), mount.file("mapped")
    spliced, longer, reserved = (mount.file(name).fd for name in ("in", "longer", "reserved"))
    source.write(1)
    source.load(1)
    mapped.store(1)

    def read_by_position():
        assert len(os.read(source.fd, PAGE)) == PAGE

    def copy_from_mapping():
        checked(libc.write(os.pipe()[1], ctypes.c_void_p(source.address), PAGE))

    def splice_out():
        assert os.splice(source.fd, os.pipe()[1], PAGE, 0) == PAGE

    def splice_in():
        out, into = os.pipe()
        assert os.splice(out, spliced, os.write(into, b"data")) == 4

    return {
        "open": lambda: source.path.open("rb"),
        "read": lambda: source.read(1),
        "read at the position": read_by_position,
        "read at the same position": read_by_position,
        "write": lambda: empty.write(2),
        "load": lambda: source.load(1),
        "store": lambda: mapped.store(3),
        "copy from a mapping": copy_from_mapping,
        "splice out": splice_out,
        "splice in": splice_in,
        "truncate": lambda: os.ftruncate(longer, 5),
        "fallocate": lambda: os.posix_fallocate(reserved, 0, 5),
    }


def start_waiting(made):
    children = {name: Child(call) for name, call in made.items()}
    return {name: child.waiting() for name, child in children.items()}


def test_calls_wait_and_then_finish_with_the_right_data(mount, owner):
    made = calls(mount)
    with owner.away():
        children = start_waiting(made)
        assert mount.status().plaintext == 0
    assert {name: child.status() for name, child in children.items()} == dict.fromkeys(made, 0)
    mount.file("empty").read(2)
    mount.file("mapped").read(3)
    assert os.lseek(mount.file("source").fd, 0, os.SEEK_CUR) == 2 * PAGE


def test_waiting_calls_let_the_machine_suspend_and_can_be_killed(mount, owner):
    made = calls(mount)
    with owner.away():
        children = start_waiting(made)
        suspend()
        ends = {name: child.waiting().kill() for name, child in reversed(children.items())}
    assert ends == dict.fromkeys(made, -signal.SIGKILL)


def test_a_handled_signal_restarts_the_call(mount, owner):
    file = mount.file("f")
    file.write(1)
    handled, wakeup = os.pipe2(os.O_NONBLOCK)

    def read():
        signal.signal(signal.SIGUSR1, lambda *_: None)  # Without SA_RESTART.
        signal.set_wakeup_fd(wakeup)
        file.read(1)

    with owner.away():
        child = Child(read).waiting()
        os.kill(child.pid, signal.SIGUSR1)
        select.select([handled], [], [])
        child.waiting()
    assert child.status() == 0


def test_non_blocking_calls_get_eagain(mount, owner):
    eager, plain = mount.file("eager", flags=os.O_NONBLOCK), mount.file("plain")
    plain.write(1)
    made = [
        lambda: eager.write(1),
        lambda: eager.read(1),
        lambda: os.preadv(plain.fd, [bytearray(1)], 0, os.RWF_NOWAIT),
    ]
    for call in made:
        call()
    with owner.away():
        for call in made:
            with pytest.raises(BlockingIOError):
                call()
    plain.read(1)
    for call in made:
        call()


def test_sync_and_unmount_need_no_token(mount, owner):
    file = mount.file("f")
    file.store(1)
    with owner.away():
        os.fsync(file.fd)
        checked(libc.syncfs(file.fd))
        os.sync()
        mount.unmount()
    checked(libc.mount(bytes(mount.lower), bytes(mount.path), b"zia", 0, None))
    mount.reopen()
    mount.file("f").read(1)


def test_the_return_reads_nothing_from_the_disk(mount, owner, disk):
    file = mount.file("f", 300)
    file.write(1)
    os.sync()
    with mount.lower_of("f").open("rb") as lower:
        os.posix_fadvise(lower.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    cold = sectors_read(disk)
    with owner.away():
        # With the header, and a node of tags.
        wait_until(lambda: sectors_read(disk) >= cold + (file.pages + 2) * PAGE // 512)
        warm = sectors_read(disk)
    file.read(1)
    assert sectors_read(disk) == warm


def test_a_stuck_disk_does_not_hinder_securing(mount, owner, disk):
    dirty, written = mount.file("dirty", 200), mount.file("written")
    written.write(1)
    dirty.store(2)
    set_frozen(disk, True)
    try:
        writer = Child(lambda: written.write(3)).waiting("vfs_iter_write")
        syncer = Child(lambda: os.fsync(dirty.fd)).waiting("zia_staged_save")
        with owner.away():
            assert mount.is_wiped()
        dirty.read(2)
    finally:
        set_frozen(disk, False)
    assert (writer.status(), syncer.status()) == (0, 0)
    mount.lock_screen(True)
    os.fsync(dirty.fd)
    dirty.read(2)
    written.read(3)


@pytest.mark.parametrize("removed", [False, True])
def test_a_set_that_waits_for_its_disk_holds_up_no_other_user(
    ncr, make_mount, owner, small_disk, removed
):
    """Dropping the last name of a deleted lower file has to wait for that file system."""
    unlucky = Presence(MockToken(ncr, STRANGER + 1))
    token, mine = unlucky.token, make_mount()
    stuck = make_mount(small_disk, token.keks)
    assert Child((stuck.path / "gone").touch, token.uid).status() == 0
    next(path for path in stuck.lower.iterdir() if path.is_file()).unlink()
    mine.file("f").write(1)
    set_frozen(small_disk, True)
    try:
        unlucky.relay.__exit__(None, None, None)
        number = token.wait(lambda status: status.flags).token
        if removed:
            remover = Child(lambda: ncr.call("token_remove", token=number))
            remover.waiting("ncr_token_retire")
            again = Child(lambda: ncr.call("token_attach", **token.enrolment))
            again.waiting("ncr_registry_enrol")
        with owner.away():
            assert mine.is_wiped()
        mine.file("f").read(1)
        assert token.status.flags == N.TOKEN_SECURING
    finally:
        set_frozen(small_disk, False)
    if removed:
        assert (remover.status(), again.status()) == (0, 0)
    token.wait_for(N.TOKEN_NO_RELAY)


def test_a_full_disk_does_not_hinder_securing(make_mount, owner, small_disk):
    mount = make_mount(small_disk)
    dirty, filler = mount.file("dirty", 200), mount.file("filler")
    dirty.store(1)
    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        filler.write(2, 0, 1 << 20)
    with owner.away():
        assert mount.is_wiped()
        os.fsync(dirty.fd)
    dirty.read(1)
    os.ftruncate(filler.fd, 0)


def test_a_pinned_page_is_reported_and_goes_when_it_is_released(mount, owner):
    file = mount.file("f")
    file.store(1)
    out, into = os.pipe()
    assert libc.vmsplice(into, (ctypes.c_size_t * 2)(file.address, PAGE), 1, 0) == PAGE
    page = os.pread(file.fd, PAGE, 0)
    with owner.away():
        status = mount.status()
        assert (status.plaintext, status.pinned, status.keys) == (PAGE, 1, 0)
        assert os.read(out, PAGE) == page
        mount.wait_until_wiped()
    file.read(1)


def test_another_users_files_stay_open(make_mount, owner, other):
    mine, theirs = make_mount(), make_mount(keks=other.token.keks)
    mine.file("f").write(1)
    assert Child(lambda: theirs.file("f").write(2), OTHER).status() == 0
    with owner.away():
        assert (mine.status().plaintext, theirs.status().plaintext) == (0, 16 * PAGE)
        assert Child(lambda: theirs.file("f").load(2), OTHER).status() == 0


def test_a_descriptor_or_a_mapping_counts_as_its_openers(mount, owner, other):
    file = mount.file("f")
    file.write(1)
    calls = {file.read: errno.EACCES, file.write: errno.EACCES, file.load: -signal.SIGBUS}
    for call, uid in product(calls, (other.token.uid, STRANGER)):
        assert Child(lambda call=call: call(1), uid).status() == 0
    with owner.away():
        children = [Child(lambda call=call: call(1), STRANGER) for call in calls]
        for child in children:
            child.waiting()
        with setting("/sys/module/zia/parameters/wait", "N"):
            assert [child.status() for child in children] == list(calls.values())


def test_whoever_leaves_loses_their_mappings_of_a_shared_set(make_mount, owner, other):
    mount = make_mount(keks=owner.token.keks | other.token.keks)
    file = mount.file("f")
    file.store(1)
    (mapped, has_mapped), (left, has_left) = os.pipe(), os.pipe()

    def load_twice():
        own = File(file.path, file.pages)
        own.load(1)
        os.write(has_mapped, b".")
        os.read(left, 1)
        own.load(2)

    file.path.chmod(0o666)
    child = Child(load_twice, OTHER)
    os.read(mapped, 1)
    with other.away():
        os.write(has_left, b".")
        child.waiting()
        assert mount.status().plaintext == file.pages * PAGE
        file.store(2)
    assert child.status() == 0


@pytest.mark.parametrize("trips", [3, pytest.param(15, marks=pytest.mark.full)])
def test_busy_programs_see_only_their_own_data_across_departures(mount, owner, trips):
    stop, to_stop = os.pipe()

    def churn(file, change, check):
        def run():
            seed = 0
            while not select.select([stop], [], [], 0)[0]:
                change(file, seed := seed + 1)
                check(file, seed)

        return Child(run)

    def write_at_once(file, seed):
        assert os.pwrite(file.fd, bytes([seed % 255 + 1]) * (1 << 20), 0) == 1 << 20

    def read_at_once(file, seed):
        assert os.pread(file.fd, 1 << 20, 0) == bytes([seed % 255 + 1]) * (1 << 20)

    children = [
        churn(mount.file("a"), File.write, File.load),
        churn(mount.file("b"), File.store, File.read),
        churn(mount.file("c"), write_at_once, read_at_once),
    ]
    for _ in range(trips):
        time.sleep(0.1)
        with owner.away():
            mount.wait_until_wiped()
    os.write(to_stop, b".")
    assert [child.status() for child in children] == [0, 0, 0]
