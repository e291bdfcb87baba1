# SPDX-License-Identifier: GPL-2.0-or-later
"""What set_net_user gives, and all that it refuses."""

import ctypes
import errno
import os
import signal
import threading
from pathlib import Path

import pytest

from support import netauth_ioctl as na
from support.ncr_ioctl import as_user, libc, refused
from support.netauth_ioctl import Right, deny
from support.netauth_world import (
    ALICE,
    BOB,
    CLONE_NEWUSER,
    SERVICE,
    STAFF,
    Child,
    become,
    checked,
    outcome,
    syscall,
)
from support.processor import SYS_CLONE, SYS_KEYCTL
from support.uring import NOP, Ring

SESSION_KEYRING = -3


@pytest.fixture
def listener(world):
    return world.listen(na.NONBLOCK)


@pytest.fixture
def reservation(world, listener):
    world.connect(ALICE)
    fd, _ = world.reserve(listener)
    yield fd
    os.close(fd)


def status():
    rows = (line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return {name: value.split() for name, value in rows}


def test_the_worker_has_the_users_ids_and_nothing_of_the_listeners(world, reservation, audit):
    def change():
        os.setgroups([0])
        libc.prctl(8, 1)  # PR_SET_KEEPCAPS
        os.setresuid(0, SERVICE, 0)
        libc.prctl(38, 1, 0, 0, 0)  # PR_SET_NO_NEW_PRIVS
        libc.prctl(1, signal.SIGUSR1)  # PR_SET_PDEATHSIG
        syscall(SYS_KEYCTL, 1, b"the listener's")
        before, death = status(), ctypes.c_int()
        na.set_net_user(reservation)
        libc.prctl(2, ctypes.byref(death))
        keyring = ctypes.create_string_buffer(100)
        syscall(SYS_KEYCTL, 6, SESSION_KEYRING, keyring, 100)
        return before, status(), death.value, keyring.value, outcome(os.setuid, 0)

    before, after, death, keyring, back = world.child(change, reservation, uid=0).result()
    assert int(before["CapPrm"][0], 16)
    assert after["Uid"] == after["Gid"] == [str(ALICE)] * 4
    assert after["Groups"] == [str(STAFF)]
    assert {int(after[f"Cap{name}"][0], 16) for name in ("Inh", "Prm", "Eff", "Amb")} == {0}
    assert (after["NoNewPrivs"], death, back) == (["1"], signal.SIGUSR1, errno.EPERM)
    assert keyring.endswith(b";_uid_ses.%d" % ALICE)
    assert audit(op="set-user", acct_uid=ALICE)["uid"] == str(SERVICE)


def test_it_works_once_for_a_reservation_and_once_for_a_line_of_processes(
    world, listener, reservation
):
    def twice():
        na.set_net_user(reservation)
        child = Child(lambda: outcome(na.set_net_user, second), second)
        return outcome(na.set_net_user, second), child.result(), outcome(na.pre_accept, listener)

    world.connect(BOB)
    second, _ = world.reserve(listener)
    world.callback(os.close, second)
    result = world.child(twice, reservation, second, listener).result()
    assert result == (errno.EPERM, errno.EPERM, errno.EACCES)
    assert world.child(lambda: outcome(na.set_net_user, reservation), reservation).result() == (
        errno.EALREADY
    )
    assert world.child(lambda: outcome(na.set_net_user, second), second).result() == 0


def traced(attempt):
    checked(libc.ptrace(0, 0, 0, 0))
    return attempt()


def threaded(attempt):
    threading.Thread(target=signal.pause, daemon=True).start()
    return attempt()


def in_user_namespace(attempt):
    checked(libc.unshare(CLONE_NEWUSER))
    return attempt()


def sharing(flag):
    def run(attempt):
        if pid := syscall(SYS_CLONE, flag | signal.SIGCHLD, 0, 0, 0, 0):
            result = attempt()
            os.kill(pid, signal.SIGKILL)
            return result
        return signal.pause()

    return run


@pytest.mark.parametrize(
    ("condition", "error"),
    [
        (traced, errno.EBUSY),
        (threaded, errno.EBUSY),
        pytest.param(sharing(0x200), errno.EBUSY, id="CLONE_FS"),
        pytest.param(sharing(0x400), errno.EBUSY, id="CLONE_FILES"),
        (in_user_namespace, errno.EPERM),
    ],
)
def test_a_process_that_another_could_steer_is_refused(world, reservation, condition, error):
    def attempt():
        return outcome(na.set_net_user, reservation)

    assert world.child(lambda: condition(attempt), reservation).result() == error
    assert world.child(attempt, reservation).result() == 0


def test_a_reservation_cannot_be_handed_on(world, reservation):
    def attempt():
        return outcome(na.set_net_user, reservation)

    grandchild = world.child(lambda: Child(attempt, reservation).result(), reservation)
    assert grandchild.result() == errno.EPERM
    assert world.child(attempt, reservation, uid=BOB).result() == errno.EACCES
    assert world.child(attempt, reservation, uid=0).result() == errno.EACCES
    assert world.child(attempt, reservation).result() == 0


def test_it_needs_the_privilege_and_a_user_who_is_still_authenticated(world, listener, reservation):
    policy = world.server.policy
    world.server.load(rules=[deny(Right.SET_USER), *policy.rules])
    with as_user(SERVICE):
        assert outcome(na.set_net_user, reservation) == errno.EACCES
        assert outcome(na.pre_accept, listener) == errno.EACCES
    world.server.load(policy, users=[])
    with as_user(SERVICE), refused(errno.EKEYREVOKED):
        na.set_net_user(reservation)


def test_an_io_uring_personality_does_not_bring_the_listener_back(world, reservation):
    def change():
        ring = Ring()
        who = ring.personality()
        before = ring.run(NOP, who=who)
        na.set_net_user(reservation)
        return before, ring.run(NOP, who=who), ring.run(NOP)

    assert world.child(change, reservation).result() == (0, -errno.EPERM, 0)


def test_no_account_has_an_id_of_roots(host):
    for ids in (0, ALICE), (ALICE, 0), (ALICE, ALICE, [STAFF, 0]):
        assert outcome(host.control.add_credentials, *ids) == errno.EINVAL
    host.control.add_credentials(ALICE, ALICE, [STAFF])


def test_a_user_cannot_register_credentials(host):
    def register():
        become(ALICE)
        return outcome(na.Control().ioctl, na.IOC.ADD_CREDENTIALS)

    assert Child(register).result() == errno.EPERM
