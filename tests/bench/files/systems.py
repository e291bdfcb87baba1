# SPDX-License-Identifier: GPL-2.0-or-later
"""zia and its peers, each over a new ext4 on a new RAM disk."""

import fcntl
import json
import os
import re
import signal
import struct
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from support import figures
from support.mock_token import statuses
from support.ncr_ioctl import Device, N
from support.paths import ROOT
from support.shell import wait_until
from support.zia import run
from work import cost_of

HOME = Path("/run/measured")
DISK, LOWER, UPPER = HOME / "disk", HOME / "disk/lower", HOME / "upper"
RAM_DISK, RAM_DISK_KIB = "/dev/ram0", 512 << 10
LOOP_DISK = "/dev/loop0"
FS_IOC_SET_ENCRYPTION_POLICY, FS_IOC_ADD_ENCRYPTION_KEY = 0x800C6613, 0xC0506617
PASSPHRASE = "only for measuring"


class Ext4:
    name = "ext4"
    path = LOWER
    device = RAM_DISK

    def make(self) -> None:
        """Leaves it mounted."""

    def mount(self) -> None:
        pass

    def unmount(self) -> None:
        pass

    def forget(self) -> None:
        """Empties its caches and the disk's, and leaves those of the programs alone."""
        self.unmount()
        run("umount", DISK)
        run("mount", self.device, DISK)
        self.mount()


class Fscrypt(Ext4):
    """A version 2 policy, with AES-256-XTS for contents and AES-256-CTS for names."""

    name = "fscrypt"
    key = os.urandom(64)

    @staticmethod
    def ioctl(number: int, argument: bytes) -> bytes:
        fd = os.open(LOWER, os.O_RDONLY)
        try:
            return fcntl.ioctl(fd, number, argument)
        finally:
            os.close(fd)

    def make(self) -> None:
        self.mount()
        self.ioctl(FS_IOC_SET_ENCRYPTION_POLICY, bytes([2, 1, 4, 0, 0, 0, 0, 0]) + self.identifier)

    def mount(self) -> None:
        request = struct.pack("I36xI36x", 2, len(self.key)) + self.key
        self.identifier = self.ioctl(FS_IOC_ADD_ENCRYPTION_KEY, request)[8:24]


class Stacked(Ext4):
    path = UPPER

    def unmount(self) -> None:
        run("umount", UPPER)


class Ecryptfs(Stacked):
    """As ecryptfs-setup-private makes it: AES-128, and encrypted names."""

    name = "eCryptfs"
    signatures: tuple[str, ...] = ()

    def make(self) -> None:
        if not self.signatures:
            run("modprobe", "ecryptfs")
            command = ["ecryptfs-add-passphrase", "--fnek", "-"]
            said = subprocess.check_output(command, input=PASSPHRASE, text=True)
            self.signatures = tuple(re.findall(r"\[(\w+)\]", said))
        try:
            self.mount()
        except AssertionError:
            # The kernel's first search for ecb(aes) runs modprobe under a timeout, and the clock
            # jumps while modprobe waits for the host's files.
            self.mount()

    def mount(self) -> None:
        contents, names = self.signatures
        options = f"ecryptfs_sig={contents},ecryptfs_fnek_sig={names}"
        options += ",ecryptfs_cipher=aes,ecryptfs_key_bytes=16"
        run("mount", "-i", "-t", "ecryptfs", "-o", options, LOWER, UPPER)


class Gocryptfs(Stacked):
    """With its defaults, but the kernel may keep a file's pages from one open to the next."""

    name = "gocryptfs"
    command: tuple[str | Path, ...] = ("gocryptfs", "-q", "-passfile", HOME / "passphrase")

    def make(self) -> None:
        (HOME / "passphrase").write_text(PASSPHRASE)
        run(*self.command, "-init", "-scryptn", "10", LOWER)
        self.mount()

    def mount(self) -> None:
        self.daemon = subprocess.Popen([*self.command, "-fg", "-kernel_cache", LOWER, UPPER])
        wait_until(lambda: UPPER.is_mount() or self.daemon.poll() is not None)
        if not UPPER.is_mount():
            raise AssertionError("gocryptfs has not mounted")

    def unmount(self) -> None:
        super().unmount()
        self.daemon.wait()


class Zia(Stacked):
    """Under zia-token and zia-link, with every setting at its default."""

    name = "zia"

    def make(self) -> None:
        self.token = int(run(ROOT / "tests/vm/zia-up", LOWER, UPPER))
        self.wait_for_token()

    def mount(self) -> None:
        run("mount", "-t", "zia", LOWER, UPPER)
        self.wait_for_token()

    @staticmethod
    def session() -> Any:
        with Device() as ncr:
            [token] = statuses(ncr)
        return token

    def wait_for_token(self) -> None:
        os.kill(self.token, signal.SIGCONT)
        wait_until(lambda: (now := self.session()).state == N.TOKEN_PRESENT and not now.flags)

    @staticmethod
    def status() -> Any:
        [volume] = json.loads(run("zia", "status", "--json"))["volumes"]
        return volume


# zia comes last, so that no peer pays for the token's polls.
SYSTEMS = (Ext4(), Fscrypt(), Ecryptfs(), Gocryptfs(), Zia())


@contextmanager
def on_new_disk(system: Ext4, device: str = RAM_DISK) -> Iterator[Path]:
    for folder in (DISK, UPPER):
        folder.mkdir(parents=True, exist_ok=True)
    run("modprobe", "brd", "rd_nr=1", f"rd_size={RAM_DISK_KIB}")
    run("mkfs.ext4", "-qF", "-b4096", "-Oencrypt", "-Elazy_itable_init=0", RAM_DISK)
    if device == LOOP_DISK:
        run("modprobe", "loop")
        run("losetup", device, RAM_DISK)
    system.device = device
    run("mount", device, DISK)
    LOWER.mkdir()
    system.make()
    # The first use loads modules, and brings in pages of the programs.
    cost_of(system.path, "write", 16, may_idle=True)
    (system.path / "bulk").unlink()
    os.sync()
    yield system.path
    system.unmount()
    run("umount", DISK)
    if device == LOOP_DISK:
        run("losetup", "--detach", device)
    run("rmmod", "brd")


def compare(measure: Callable[[Ext4], Mapping[str, float]], baselines: Mapping[str, str]) -> None:
    """Reports each piece of work that MEASURE names, beside ext4 unless BASELINES has it."""
    peers = {}
    for system in SYSTEMS:
        with on_new_disk(system):
            peers[system.name] = measure(system)
        print(system.name, peers[system.name])
    for work, ours in peers.pop(Zia.name).items():
        order = dict.fromkeys([baselines.get(work, Ext4.name), *peers])
        figures.emit(figures.Comparison(work, ours, {n: peers[n][work] for n in order}))
