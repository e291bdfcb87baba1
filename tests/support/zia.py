# SPDX-License-Identifier: GPL-2.0-or-later
"""Makes and mounts zia volumes in the guest, under a local key, so that no token is needed."""

import base64
import ctypes
import fcntl
import functools
import hashlib
import os
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.keksets import in_version
from support.ncr_ioctl import libc
from support.shell import PATIENCE
from support.trees import relink

FILE_SYSTEMS = ("ext4", "xfs", "btrfs", "tmpfs")
DISK = Path("/dev/vda")
NOREPLACE, EXCHANGE, WHITEOUT = 1, 2, 4

_AT_FDCWD, _PUNCH = -100, 3
_FS_IOC_SHUTDOWN, _NO_LOG_FLUSH = 0x8004587D, 2
_MKFS = {
    "ext4": ["mkfs.ext4", "-qF", "-b4096", "-m0", "-Enodiscard,lazy_journal_init=1"],
    "xfs": ["mkfs.xfs", "-qfK"],
    "btrfs": ["mkfs.btrfs", "-qfK"],
}


def run(*words: str | Path) -> str:
    """The standard output of a command that must succeed."""
    done = subprocess.run(
        words, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE, check=False
    )
    if done.returncode:
        raise AssertionError(f"status {done.returncode} from {words}: {done.stderr!r}")
    return done.stdout.decode()


def rename(old: Path, new: Path, flags: int) -> None:
    if libc.renameat2(_AT_FDCWD, bytes(old), _AT_FDCWD, bytes(new), flags):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def punch_hole(fd: int, start: int, stop: int) -> None:
    if start < stop and libc.fallocate(fd, _PUNCH, *map(ctypes.c_long, (start, stop - start))):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def cut_power(folder: Path) -> None:
    """Its file system stops at once, and does not write its log."""
    fd = os.open(folder, os.O_RDONLY)
    try:
        fcntl.ioctl(fd, _FS_IOC_SHUTDOWN, _NO_LOG_FLUSH.to_bytes(4, "little"))
    finally:
        os.close(fd)


@contextmanager
def file_size_limit(size: int) -> Iterator[None]:
    saved = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, saved[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, saved)


def _folder() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="zia-", dir="/run"))
    folder.chmod(0o755)
    return folder


@dataclass(frozen=True)
class LocalKey:
    name: str
    backup: Path

    @property
    def secret(self) -> bytes:
        return bytes.fromhex(self.backup.read_text().split()[3])


@functools.cache
def local_key(name: str = "tests") -> LocalKey:
    """A key in root's store, made once for each name and process."""
    key = LocalKey(f"{name}-{os.getpid()}", _folder() / "backup")
    run("zia", "key", "create", key.name, "--backup", key.backup)
    return key


def make_image(kind: str, image: Path, mib: int) -> None:
    run("modprobe", "loop")
    with image.open("wb") as file:
        file.truncate(mib << 20)
    run(*_MKFS[kind], image)


def make_old(lower: Path) -> None:
    """Turns a new volume into one of format 1, as the first release made them."""
    stored, *_ = copies = list((lower / ".zia").iterdir())
    descriptor = in_version(stored.read_bytes(), 1)
    tag = hashlib.sha256(descriptor).digest()[:3]
    for copy, suffix in zip(copies, ("", ".copy"), strict=True):
        copy.rename(copy.with_name(f"set.{tag.hex()}{suffix}")).write_bytes(descriptor)
    wrapped = base64.urlsafe_b64decode(os.readlink(lower / ".zia-key") + "=")[4:]
    relink(lower / ".zia-key", base64.urlsafe_b64encode(b"\1" + tag + wrapped).decode().strip("="))


@contextmanager
def lower_file_system(
    kind: str = "ext4", mib: int = 512, device: Path | None = None
) -> Iterator[Path]:
    """A new, mounted file system: on DEVICE, such as DISK, or else in a sparse file in memory."""
    folder = _folder()
    path = folder / kind
    path.mkdir()
    if kind == "tmpfs":
        run("mount", "-t", "tmpfs", "-o", f"size={mib}m,mode=755", "tmpfs", path)
    else:
        image = device or folder / "image"
        if device:
            run(*_MKFS[kind], device)
        else:
            make_image(kind, image, mib)
        run("mount", "-t", kind, "-o", "rw" if device else "loop", image, path)
    try:
        yield path
    finally:
        run("umount", path)
        shutil.rmtree(folder)


@dataclass
class Volume:
    lower: Path
    path: Path
    key: LocalKey

    def init(self, version: int = 2) -> None:
        """Every user may enter it."""
        run("zia", "init", self.lower, "--key", self.key.name)
        self.lower.chmod(0o755)
        if version == 1:
            make_old(self.lower)

    @property
    def version(self) -> int:
        return base64.urlsafe_b64decode(os.readlink(self.lower / ".zia-key")[:4])[0]

    def fsck(self, *options: str) -> None:
        run("zia", "fsck", self.lower, "--backups", self.key.backup, *options)

    def mount(self, options: str = "") -> None:
        """Devices and set-user-ID programs work, as after a plain mount(8)."""
        self.path.mkdir(exist_ok=True)
        listed = f"suid,dev,key={self.key.name},{options}"
        run("zia", "mount", self.lower, self.path, "--options", listed)

    def unmount(self) -> None:
        run("umount", self.path)

    def remount(self, options: str = "") -> None:
        """Mounts it afresh, so that all is read from the lower tree again."""
        self.unmount()
        self.mount(options)

    @property
    def is_mounted(self) -> bool:
        return f" {self.path} " in Path("/proc/self/mountinfo").read_text()


@contextmanager
def volume_in(
    folder: Path, options: str = "", key: LocalKey | None = None, version: int = 2
) -> Iterator[Volume]:
    """A new, mounted volume. This is quick, so share one lower_file_system() among tests."""
    home = Path(tempfile.mkdtemp(dir=folder))
    home.chmod(0o755)
    made = Volume(home / "lower", home / "plain", key or local_key())
    made.init(version)
    made.mount(options)
    try:
        yield made
    finally:
        if made.is_mounted:
            made.unmount()
        shutil.rmtree(home)


@contextmanager
def volume(kind: str = "ext4", options: str = "", mib: int = 512) -> Iterator[Volume]:
    """A new, mounted volume on a file system of its own."""
    with lower_file_system(kind, mib) as folder, volume_in(folder, options) as made:
        yield made
