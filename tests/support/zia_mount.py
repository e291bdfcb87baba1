# SPDX-License-Identifier: GPL-2.0-or-later
"""Volumes that are made, mounted and rekeyed by system calls alone, and their users."""

import base64
import ctypes
import hashlib
import os
import struct
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import ClassVar

from cryptography.hazmat.primitives.keywrap import InvalidUnwrap

from support import keksets
from support import token_wire as wire
from support.mock_token import GROUP, USER, MockToken, new_ref
from support.ncr_ioctl import Device, N
from support.processor import SYS_SETRESUID
from support.shell import wait_until
from support.trees import throw

ALICE, BOB, CAROL = 1001, 1002, 1003  # Carol has no token.
LONG = "n" * 255
KEYFILE = ".zia-key"
STATUS, DIRECTORY, SCREEN_LOCK = 0x8060B9C1, 0x8490B9C2, 0x4004B9C3
BEGIN, ENTRY, FINISH = 0x4238B9C4, 0x4100B9C5, 0xB9C6
READ_ONLY, REMOUNT, BIND = 1, 32, 4096
NOT_READY = 7

libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: str | Path | int) -> None:
    words = (word if isinstance(word, int) else os.fsencode(word) for word in arguments)
    if getattr(libc, function)(*words) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def b64(data: bytes) -> str:
    text = base64.urlsafe_b64encode(data).decode().rstrip("=")
    return f"{text[:252]}/{text[252:]}".rstrip("/")


def unb64(text: str) -> bytes:
    return base64.urlsafe_b64decode(text.replace("/", "") + "==")


@contextmanager
def acting_as(uid: int) -> Iterator[None]:
    """For files, and in this thread alone: the tokens' threads stay root's."""
    libc.syscall(SYS_SETRESUID, uid, -1, -1)
    libc.setfsgid(uid)
    libc.setfsuid(uid)
    try:
        yield
    finally:
        libc.setfsuid(0)
        libc.setfsgid(0)
        libc.syscall(SYS_SETRESUID, 0, -1, -1)


@contextmanager
def opened(path: Path, flags: int = os.O_RDONLY) -> Iterator[int]:
    fd = os.open(path, flags)
    try:
        yield fd
    finally:
        os.close(fd)


def ioctl(path: Path, number: int, argument: bytes = b"") -> bytes:
    """Not fcntl.ioctl(), which keeps the tokens' threads from running if the buffer is large."""
    buffer = ctypes.create_string_buffer(argument, 2048)
    with opened(path) as fd:
        Device(fd).ioctl(number, buffer)
    return buffer.raw


def zia(*words: str | Path, uid: int = 0) -> "subprocess.CompletedProcess[str]":
    """Tries again if a stall of the guest has made a user's token seem to be away."""
    runs = []

    def has_run() -> bool:
        command: list[str | Path] = ["zia", *words]
        runs.append(subprocess.run(command, user=uid, capture_output=True, text=True, check=False))
        return not uid or runs[-1].returncode != NOT_READY

    wait_until(has_run)
    return runs[-1]


class Token(MockToken):
    """It names its KEKs, and says so when a wrapped key is damaged.

    Fresh keys are remembered instead of wrapped: a batch of key wraps takes the guest's Python
    longer than a session lasts.
    """

    issued: ClassVar[dict[tuple[bytes, bytes], bytes]] = {}

    def __init__(self, ncr: Device, uid: int, group: dict[bytes, bytes]) -> None:
        super().__init__(ncr, uid)
        self.own = dict(self.keks)
        self.keks |= group

    def _list(self, _: bytes) -> bytes:
        own, shared = (USER, 0, b"user"), (GROUP, 0, b"group:team")
        rows = ((ref, *(own if ref in self.own else shared)) for ref in self.keks)
        return b"".join(wire.KEK_INFO.pack(*row) for row in rows)

    def _fresh(self, body: bytes) -> bytes:
        secret, (count,) = self._open_set(body)
        keys = {os.urandom(keksets.WRAPPED): os.urandom(32) for _ in range(count)}
        self.issued.update({(secret, wrapped): key for wrapped, key in keys.items()})
        return b"".join(wrapped + key for wrapped, key in keys.items())

    def _unwrap(self, body: bytes) -> bytes:
        secret, rest = self._open_set(body)

        def unwrap(key: bytes) -> bytes:
            try:
                return b"\1" + (self.issued.get((secret, key)) or keksets.unwrap(secret, key))
            except InvalidUnwrap:
                return bytes(33)

        return b"".join(unwrap(key) for (key,) in struct.iter_unpack("40s", rest))


def new_kek() -> dict[bytes, bytes]:
    return {new_ref(): os.urandom(32)}


class KekSet:
    def __init__(
        self, keks: dict[bytes, bytes], local: tuple[int, int] = (0, 0), version: int = 2
    ) -> None:
        self.local = local
        self.descriptor = keksets.make_set(keks, local=bool(local[1]))
        self.secret = keksets.set_key(self.descriptor, keks)
        self.take_version(version)

    def take_version(self, version: int) -> None:
        self.descriptor = keksets.in_version(self.descriptor, version)
        self.version = version
        self.id = hashlib.sha256(self.descriptor).digest()[:16]
        self.tag = self.id[:3]

    def upgraded(self) -> "KekSet":
        newer = copy(self)
        newer.take_version(2)
        return newer

    @classmethod
    def of_local_key(cls, ncr: Device, version: int = 2) -> "KekSet":
        key = os.urandom(32)
        handle = ncr.secret(N.TYPE_AES, key, 0, purpose=N.PURPOSE_DIRECTORY)
        return cls({keksets.local_ref(key): key}, (ncr.fd, handle), version)

    @property
    def option(self) -> str:
        return f"key={self.local[0]}:{self.local[1]}," if self.local[1] else ""

    def keyfile(self) -> str:
        return b64(bytes([self.version]) + self.tag + keksets.wrap(self.secret, os.urandom(32)))

    def store_in(self, lower: Path) -> None:
        (lower / ".zia").mkdir(exist_ok=True)
        for suffix in ("", ".copy"):
            (lower / f".zia/set.{self.tag.hex()}{suffix}").write_bytes(self.descriptor)

    def begin(self, directory: Path) -> None:
        head = struct.pack("<IiI4x", len(self.descriptor), *self.local)
        ioctl(directory, BEGIN, head + self.descriptor)

    def steps(self, top: Path) -> Iterator[None]:
        """Rekeys a tree, and pauses after each call."""
        tree = [(Path(path), others) for path, _, others in os.walk(top, onerror=throw)]
        tree = [(path, others) for path, others in tree if set_ids(path)[0] != self.id]
        for directory, _ in tree:
            self.begin(directory)
            yield
        for directory, others in reversed(tree):
            for name in others:
                ioctl(directory, ENTRY, os.fsencode(name))
                yield
            ioctl(directory, FINISH)
            yield

    def take(self, top: Path) -> None:
        for _ in self.steps(top):
            pass


@dataclass
class Mount:
    lower: Path
    path: Path
    set: KekSet
    more_options: str = ""

    @classmethod
    def create(cls, home: Path, kekset: KekSet) -> "Mount":
        made = cls(home / "lower", home / "plain", kekset)
        made.lower.mkdir()
        made.path.mkdir()
        kekset.store_in(made.lower)
        (made.lower / KEYFILE).symlink_to(kekset.keyfile())
        return made

    def __truediv__(self, name: str) -> Path:
        return self.path / name

    def mount(self, options: str = "", flags: int = 0) -> None:
        options = self.set.option + self.more_options + options
        call("mount", self.lower, self.path, "zia", flags, options)

    def unmount(self) -> None:
        if self.path.is_mount():
            call("umount", self.path)

    @contextmanager
    def unmounted(self) -> Iterator[None]:
        self.unmount()
        yield
        self.mount()

    def remount(self) -> None:
        self.unmount()
        self.mount()

    def below(self, name: str) -> Path:
        """The lower object, which has the same inode number."""
        ino = (self / name).lstat().st_ino
        return next(path for path in self.lower.rglob("*") if path.lstat().st_ino == ino)

    def hidden(self, prefix: str) -> list[Path]:
        return sorted(self.lower.rglob(f"{prefix}*"))

    @property
    def status(self) -> SimpleNamespace:
        names = ["flags", "ttl", "sets", "open_sets", "plaintext", "pinned", "keys", "round_trips"]
        values = struct.unpack_from("<4I4Q", ioctl(self.path, STATUS))
        return SimpleNamespace(**dict(zip(names, values, strict=True)))


def set_ids(directory: Path) -> tuple[bytes, bytes | None]:
    info = ioctl(directory, DIRECTORY)
    return info[:16], info[584:600] if any(info[584:600]) else None


def populate(top: Path) -> None:
    """One of everything."""
    deep = top / "dir" / LONG
    deep.mkdir(parents=True)
    (top / "file").write_bytes(os.urandom(70_001))
    (top / "empty").touch()
    (deep / LONG).write_bytes(b"long")
    os.link(top / "file", deep / "link")
    (top / "dir/symlink").symlink_to("../file")
    os.mkfifo(top / "fifo")
    with (top / "sparse").open("wb") as file:
        file.seek(1 << 20)
        file.write(b"end")
    for name in ("file", "empty", "dir"):
        os.setxattr(top / name, "user.note", name.encode())
    (top / "file").chmod(0o4444)


def tags_in(lower: Path) -> set[bytes]:
    """Of every keyfile, header, symlink and attribute."""
    refs = []
    for path in lower.rglob("*"):
        if ".zia" in path.parts or path.name.startswith((".zia-name.", ".zia-grant.")):
            continue
        if path.is_symlink():
            refs.append(unb64(os.readlink(path)))
        elif path.is_file():
            refs.append(path.read_bytes())
        names = os.listxattr(path, follow_symlinks=False)
        secret = (name for name in names if name.startswith(("user.", "trusted.")))
        refs += [os.getxattr(path, name, follow_symlinks=False) for name in secret]
    return {ref[1:4] for ref in refs if ref}
