# SPDX-License-Identifier: GPL-2.0-or-later
"""A volume under the real token, with ways to look below it and to take the token away."""

import ctypes
import json
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support import zia
from support.mock_token import statuses
from support.ncr_ioctl import Device, N, libc
from support.paths import ROOT
from support.shell import wait_until


def is_secured() -> bool:
    with Device() as ncr:
        return all(each.state != N.TOKEN_PRESENT and not each.flags for each in statuses(ncr))


class Stack:
    def __init__(self, folder: Path, kind: str, version: int = 2) -> None:
        self.kind, self.lower, self.path = kind, folder / "lower", folder / "plain"
        self.lower.mkdir()
        self.path.mkdir()
        self.token = int(zia.run(ROOT / "tests/vm/zia-up", self.lower, self.path))
        self.below: dict[Path, Path] = {}
        self.version = version
        if version == 1:
            with self.unmounted():
                zia.make_old(self.lower)

    def mount(self, options: str = "rw") -> None:
        """By the system call, since starting a program under emulation takes far longer."""
        if libc.mount(bytes(self.lower), bytes(self.path), b"zia", 0, options.encode()):
            raise OSError(ctypes.get_errno(), "mount")

    def unmount(self) -> None:
        if libc.umount(bytes(self.path)):
            raise OSError(ctypes.get_errno(), "umount")

    @contextmanager
    def unmounted(self) -> Iterator[None]:
        self.unmount()
        try:
            yield
        finally:
            self.mount()

    def remount(self, options: str = "rw") -> None:
        """Afresh, so that all is read from the lower tree again."""
        self.unmount()
        self.mount(options)

    def new_folder(self) -> Path:
        before = set(self.lower.iterdir())
        path = self.path / str(len(self.below))
        path.mkdir()
        [self.below[path]] = set(self.lower.iterdir()) - before
        return path

    def lower_of(self, folder: Path) -> Path:
        return self.below[folder]

    def plaintext_bytes(self) -> int:
        volumes = json.loads(zia.run("zia", "status", "--json"))["volumes"]
        [ours] = [each for each in volumes if each["path"] == str(self.path)]
        return int(ours["plaintext_bytes"])

    @contextmanager
    def away(self) -> Iterator[None]:
        os.kill(self.token, signal.SIGSTOP)
        try:
            wait_until(is_secured)
            yield
        finally:
            os.kill(self.token, signal.SIGCONT)


@contextmanager
def stack_on(kind: str, mib: int = 512, version: int = 2) -> Iterator[Stack]:
    with zia.lower_file_system(kind, mib) as folder:
        stack = Stack(folder, kind, version)
        try:
            yield stack
        finally:
            stack.unmount()
