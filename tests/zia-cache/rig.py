# SPDX-License-Identifier: GPL-2.0-or-later
"""A mounted volume whose keys the test knows, and what it takes to watch it."""

import base64
import fcntl
import hashlib
import os
import signal
import struct
import tempfile
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from support import keksets
from support.kernel_features import CAN_REHEARSE_SUSPEND
from support.mock_token import MockToken
from support.ncr_ioctl import N
from support.pattern import File, checked, libc
from support.shell import wait_until

TOKEN_SECOND = Path("/sys/module/ncr/parameters/token_second_ms")
NEVER = 86_400  # A plaintext_ttl that no test outlasts.
MS_REMOUNT = 32
SNAPSHOT_FREEZE = 0x3301
FIFREEZE, FITHAW = 0xC0045877, 0xC0045878
ZIA_IOC_STATUS, ZIA_IOC_SCREEN_LOCK = 0x8060B9C1, 0x4004B9C3


class Status(NamedTuple):
    flags: int
    ttl: int
    sets: int
    open_sets: int
    plaintext: int
    pinned: int
    keys: int
    round_trips: int


def new_root(keks: Mapping[bytes, bytes], key: bytes) -> tuple[bytes, bytes]:
    """A set's descriptor, and the directory key KEY wrapped for it."""
    descriptor = keksets.make_set(keks)
    return descriptor, keksets.wrap(keksets.set_key(descriptor, keks), key)


class Mount:
    def __init__(self, path: Path, lower: Path | None = None) -> None:
        self.path, self.lower = path, lower
        self.reopen()

    def reopen(self) -> None:
        self.root = os.open(self.path, os.O_RDONLY)
        self.files: dict[str, File] = {}

    @classmethod
    def make(cls, folder: Path, descriptor: bytes, wrapped: bytes, ttl: int = NEVER) -> "Mount":
        home = Path(tempfile.mkdtemp(dir=folder))
        lower, path = home / "lower", home / "plain"
        descriptor = keksets.in_version(descriptor, 2)
        tag = hashlib.sha256(descriptor).digest()[:3]
        (lower / ".zia").mkdir(parents=True)
        (lower / ".zia" / f"set.{tag.hex()}").write_bytes(descriptor)
        keyfile = base64.urlsafe_b64encode(b"\2" + tag + wrapped).rstrip(b"=")
        (lower / ".zia-key").symlink_to(keyfile.decode())
        path.mkdir()
        home.chmod(0o755)
        lower.chmod(0o777)
        checked(libc.mount(bytes(lower), bytes(path), b"zia", 0, b"plaintext_ttl=%d" % ttl))
        return cls(path, lower)

    def file(self, name: str, pages: int = 16, flags: int = 0) -> File:
        """It stays open until the unmount."""
        if name not in self.files:
            self.files[name] = File(self.path / name, pages, flags)
        return self.files[name]

    def lower_of(self, name: str) -> Path:
        assert self.lower
        number = (self.path / name).stat().st_ino
        return next(path for path in self.lower.iterdir() if path.lstat().st_ino == number)

    def status(self) -> Status:
        answer = fcntl.ioctl(self.root, ZIA_IOC_STATUS, bytes(96))
        return Status(*struct.unpack_from("4I4Q", answer))

    def set_ttl(self, ttl: int) -> None:
        checked(libc.mount(None, bytes(self.path), None, MS_REMOUNT, b"plaintext_ttl=%d" % ttl))

    def lock_screen(self, locked: bool) -> None:
        fcntl.ioctl(self.root, ZIA_IOC_SCREEN_LOCK, struct.pack("I", locked))

    def is_wiped(self) -> bool:
        status = self.status()
        return not (status.plaintext or status.pinned or status.keys)

    def wait_until_wiped(self) -> None:
        wait_until(self.is_wiped)

    def unmount(self) -> None:
        if self.root < 0:
            return
        for file in self.files.values():
            file.close()
        os.close(self.root)
        self.root = -1
        checked(libc.umount(bytes(self.path)))


class Presence:
    """Moves a token by starting and ending its relay, which takes no waiting for a poll."""

    def __init__(self, token: MockToken) -> None:
        self.token = token
        self.arrive()

    def arrive(self) -> None:
        self.relay = self.token.running()
        self.relay.__enter__()
        self.token.wait_for(N.TOKEN_PRESENT)

    def leave(self) -> None:
        self.relay.__exit__(None, None, None)
        self.token.wait(lambda status: status.state != N.TOKEN_PRESENT and not status.flags)

    @contextmanager
    def away(self) -> Iterator[None]:
        self.leave()
        try:
            yield
        finally:
            self.arrive()


def set_frozen(folder: Path, frozen: bool) -> None:
    """Every write to a frozen file system waits, as for a disk that is stuck."""
    fd = os.open(folder, os.O_RDONLY)
    fcntl.ioctl(fd, FIFREEZE if frozen else FITHAW)
    os.close(fd)


def suspend() -> None:
    """As far as the freezer. EBUSY if a task cannot be frozen."""
    if not CAN_REHEARSE_SUSPEND:
        # A hibernation starts in the same way, and closing the device calls it off.
        with open("/dev/snapshot", "rb") as snapshot:
            fcntl.ioctl(snapshot, SNAPSHOT_FREEZE)
        return
    Path("/sys/module/suspend/parameters/pm_test_delay").write_text("0")
    Path("/sys/power/pm_test").write_text("freezer")
    Path("/sys/power/state").write_text("freeze")


def sectors_read(folder: Path) -> int:
    device = folder.stat().st_dev
    stat = Path(f"/sys/dev/block/{os.major(device)}:{os.minor(device)}/stat")
    return int(stat.read_text().split()[2])


class Child:
    """A process that makes one call. Its status is 0, an errno, 255 or minus a signal."""

    def __init__(self, call: Callable[[], object], uid: int = 0) -> None:
        self.pid = os.fork()
        if self.pid:
            return
        try:
            signal.signal(signal.SIGBUS, signal.SIG_DFL)
            for link in Path("/proc/self/fd").iterdir():  # Or a relay would outlive its token.
                if link.exists() and str(link.readlink()).startswith("anon_inode:"):
                    os.close(int(link.name))
            os.setuid(uid)
            call()
        except OSError as error:
            os._exit(error.errno or 255)
        except BaseException:
            traceback.print_exc()
            os._exit(255)
        os._exit(0)

    def is_in(self, function: str) -> bool:
        if os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            raise AssertionError(f"the call did not wait, and gave {self.status()}")
        return function in Path(f"/proc/{self.pid}/stack").read_text()

    def threads_in(self, function: str) -> int:
        stacks = Path(f"/proc/{self.pid}/task").glob("*/stack")
        return sum(function in stack.read_text() for stack in stacks)

    def waiting(self, function: str = "zia_gate") -> "Child":
        wait_until(lambda: self.is_in(function))
        return self

    def status(self) -> int:
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])

    def kill(self) -> int:
        os.kill(self.pid, signal.SIGKILL)
        return self.status()
