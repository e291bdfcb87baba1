# SPDX-License-Identifier: GPL-2.0-or-later
"""Threads use a thing while another takes it away. Each call works, or gives a fitting error."""

import errno
import fcntl
import mmap
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count

import pytest

from support import netauth_ioctl as na
from support.ncr_ioctl import CLONE, CRYPTS, ECDSA, HMAC, SIGNS, Device, N
from support.netauth_world import ALICE, BOB, PORT, SERVER, become, outcome
from support.shell import wait_until
from support.zia_mount import LONG, KekSet, call, opened

pytestmark = pytest.mark.guest

PAGE = 4096
DATA = b"x" * (3 * PAGE + 5)
PUNCH, MNT_DETACH = 3, 2
FIFREEZE, FITHAW = 0xC0045877, 0xC0045878


def race(upset, rounds, *users, errors=()):
    """Goes on until there have been that many upsets, and each user has also got its work done."""
    stop, successes = threading.Event(), [0] * len(users)

    def repeat(index):
        while not stop.is_set():
            error = outcome(users[index])
            assert not error or error in errors, f"{users[index]}: {os.strerror(error)}"
            successes[index] += not error

    with ThreadPoolExecutor(len(users)) as pool:
        threads = [pool.submit(repeat, index) for index in range(len(users))]
        try:
            for number in range(100 * rounds):
                if (number >= rounds and all(successes)) or any(t.done() for t in threads):
                    break
                upset()
        finally:
            stop.set()
    for thread in threads:
        thread.result()
    assert all(successes)


def in_child(work):
    """Raises the child's error here. A page of a mapping that has gone counts as EFAULT."""
    if not (pid := os.fork()):
        status = errno.EDOM
        try:
            signal.signal(signal.SIGBUS, signal.SIG_DFL)
            status = outcome(work)
        finally:
            os._exit(status)
    if status := os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]):
        raise OSError(errno.EFAULT if status == -signal.SIGBUS else status, "in the child")


def test_keys_and_sessions_are_closed_and_inherited_while_in_use(ncr):
    secret, now = os.urandom(32), {}

    def replace():
        old = dict(now)
        now["mac"] = ncr.secret(N.TYPE_GENERIC, secret, SIGNS)
        now["aes"] = ncr.secret(N.TYPE_AES, secret, CRYPTS)
        now["session"] = ncr.start(N.OP_ENCRYPT, now["aes"], algorithm=N.ALG_AES_CTR, iv=bytes(16))
        if old:
            ncr.close(old["mac"])
            ncr.close(old["aes"])
            ncr.call("session_abort", session=old["session"])

    def sign(device=ncr):
        assert device.sign(now["mac"], DATA, **HMAC) == tag

    def sign_in_clone():
        with Device(ncr.ioctl(CLONE)) as clone:
            sign(clone)

    def encrypt():
        ncr.read("session_update", len(DATA) + 16, session=now["session"], input=DATA)

    replace()
    tag = ncr.sign(now["mac"], DATA, **HMAC)
    users = sign, sign_in_clone, encrypt, encrypt, lambda: in_child(sign_in_clone)
    race(replace, 30, *users, lambda: ncr.unseal(ncr.seal(now["aes"])), errors=[errno.ESTALE])


def test_the_device_is_closed_while_in_use():
    """Each new one takes the number of the last, and has a key under the same handle."""

    def renew():
        with Device() as new:
            key = new.generate(N.TYPE_EC_P256, SIGNS)
            os.dup2(new.fd, device.fd)
        return key

    with Device() as device:
        key = renew()
        race(renew, 20, lambda: device.sign(key), lambda: device.start(N.OP_SIGN, key, **ECDSA))


def file_users(path):
    """A child has the mapping: a fault may ask the token, whose thread needs this address space."""

    def write():
        with opened(path, os.O_RDWR | os.O_CREAT) as fd:
            os.write(fd, DATA)

    def read():
        with opened(path) as fd:
            assert not os.pread(fd, len(DATA), 0).strip(b"x\0")

    def store():
        with opened(path, os.O_RDWR) as fd, opened("/dev/zero") as zeros, suppress(ValueError):
            tail = memoryview(mmap.mmap(fd, 0))[4 * PAGE :]
            os.readv(zeros, [tail[:PAGE]])
            tail[:] = bytes(len(tail))

    return write, read, read, lambda: in_child(store)


@pytest.mark.parametrize("kind", ["ext4", "xfs"])
def test_a_file_is_cut_punched_and_deleted_while_in_use(make_mount, kind):
    mount = make_mount(kind=kind)
    path, numbers = mount / "file", count()

    def upset():
        with opened(path, os.O_RDWR | os.O_CREAT) as fd:
            os.ftruncate(fd, 6 * PAGE)
            call("fallocate", fd, PUNCH, PAGE, PAGE)
            os.fsync(fd)
            os.ftruncate(fd, [0, PAGE, 8 * PAGE][next(numbers) % 3])
        if not next(numbers) % 5:
            path.rename(mount / LONG)
            (mount / LONG).unlink()

    race(upset, 15, *file_users(path), errors=[errno.ENOENT, errno.EFAULT])


def test_the_lower_file_system_is_frozen_while_a_file_is_in_use(make_mount):
    """ext4 warns of any change that reaches it while it is frozen."""
    mount = make_mount()
    (mount / "file").write_bytes(DATA + bytes(4 * PAGE))

    def upset():
        with opened(mount.lower) as fd:
            fcntl.ioctl(fd, FIFREEZE, 0)
            fcntl.ioctl(fd, FITHAW, 0)

    race(upset, 10, *file_users(mount / "file"))


def test_directories_are_moved_and_removed_while_in_use(make_mount):
    mount = make_mount()
    one, other = mount / "one", mount / LONG

    def upset():
        one.mkdir(exist_ok=True)
        (mount / "link").unlink(missing_ok=True)
        (mount / "link").symlink_to("one")
        with suppress(OSError):
            one.rename(other)
        for path in other.glob("*"):
            path.unlink(missing_ok=True)
        with suppress(OSError):
            other.rmdir()

    users = (mount / "link" / LONG).touch, lambda: os.listdir(one), lambda: os.listdir(mount.path)
    race(upset, 15, *users, errors=[errno.ENOENT])
    mount.remount()
    assert {path.name for path in mount.path.rglob("*")} <= {"one", "link", LONG}


def test_the_token_leaves_while_files_and_keys_are_in_use(make_mount, token, ncr):
    mount = make_mount(KekSet(token.own))
    key, numbers = ncr.generate(N.TYPE_EC_P256, SIGNS, gate=N.GATE_TOKEN), count()

    def upset():
        ncr.call("token_lock")
        ncr.call("token_unlock")
        token.come_back()
        ncr.sign(key)

    users = lambda: ncr.sign(key), lambda: (mount / str(next(numbers))).mkdir()
    (mount / "file").write_bytes(DATA + bytes(4 * PAGE))
    race(upset, 5, *file_users(mount / "file"), *users, errors=[errno.ENOMEDIUM])
    mount.remount()
    assert (mount / "file").read_bytes() == DATA + bytes(4 * PAGE)


def test_a_volume_is_unmounted_while_in_use_and_while_its_token_leaves(make_mount, token, ncr):
    """The new mount joins the old one, or races its end."""
    mount = make_mount(KekSet(token.own))
    mount.unmount()
    mount.mount("plaintext_ttl=1")
    (mount / "dir").mkdir()
    (mount / "dir/file").write_bytes(DATA + bytes(4 * PAGE))

    def upset():
        call("umount2", mount.path, MNT_DETACH)
        mount.mount("plaintext_ttl=1")
        os.listdir(mount / "dir")

    def leave():
        ncr.call("token_lock")
        ncr.call("token_unlock")
        token.come_back()

    race(upset, 6, *file_users(mount / "dir/file"), leave, errors=[errno.ENOENT])
    assert (mount / "dir/file").read_bytes() == DATA + bytes(4 * PAGE)


def test_policies_and_listeners_come_and_go_during_logins(world):
    """The users are processes, since threads share their uid."""
    everyone = world.server.policy.users
    world.server.load(reauth_ms=100, grace_ms=60_000)

    def log_in(uid):
        with world.client:
            become(uid)
            for _ in range(10_000):
                control = world.client.control
                with control.socket(na.CLIENT, ncr_fd=world.ncr.fd, key=world.keys[uid]) as conn:
                    conn.setblocking(uid == ALICE)  # Bob closes during the handshake.
                    conn.connect_ex((SERVER, PORT))

    kept = world.ncr.fd, world.client.control.fd, world.client.fd
    users = [world.child(lambda uid=uid: log_in(uid), *kept, uid=0) for uid in (ALICE, BOB)]
    for number in range(6):
        logins = world.count("signed") + world.count("fast")
        with closing(world.listen()) as listener:
            wait_until(lambda old=logins: world.count("signed") + world.count("fast") > old)
            world.worker(listener)
            world.server.load(users=everyone[number % 3 :])
            world.client.load()
            world.server.load(users=everyone)
        wait_until(lambda: not world.server.status.listeners)
    for user in users:
        user.close()
    assert world.count("cut")
    assert world.served(world.listen(), ALICE)
