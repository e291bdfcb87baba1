# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs on the instruction clock, and prints what it measures as JSON. See test_cost.py."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import rig
from support import zia
from support.mock_token import MockToken
from support.ncr_ioctl import Device
from support.pattern import PAGE, File, stream

MIB = (1 << 20) // PAGE
VM = Path("/proc/sys/vm")
KERNEL_THREAD = 0x00200000

Figures = dict[str, float]


def elapsed(work: Callable[[], object]) -> int:
    start = time.monotonic_ns()
    work()
    return time.monotonic_ns() - start


def kernel_threads() -> dict[str, int]:
    """The instructions that each has run."""
    spent = {}
    for task in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int((task / "stat").read_text().rpartition(")")[2].split()[6]) & KERNEL_THREAD:
                spent[task.name] = int((task / "schedstat").read_text().split()[0])
    return spent


def cached(mount: rig.Mount, ttl: int) -> Figures:
    """Each pass spans several rounds of a one-second delay."""
    mount.set_ttl(0)  # Or the pages of earlier work would expire during this.
    mount.set_ttl(ttl)
    fd = mount.file("cached").fd

    def repeat(times: int, writing: bool) -> None:
        for _ in range(times):
            stream(fd, 4 * MIB, writing=writing)

    repeat(1, writing=True)
    return {
        "write": elapsed(lambda: repeat(40, writing=True)),
        "read": elapsed(lambda: repeat(150, writing=False)),
    }


def securing(mount: rig.Mount, owner: rig.Presence, fill: Callable[[File, int], None]) -> int:
    """All that the kernel's threads do about it, up to the last write to the lower cache."""
    file = mount.file("secured", 256 * MIB)
    fill(file, 1)
    assert mount.status().plaintext >= file.pages * PAGE
    before = kernel_threads()
    with owner.away():
        time.sleep(4)
        after = kernel_threads()
        assert mount.status().plaintext == 0
    return sum(spent - before.get(task, 0) for task, spent in after.items())


def seconds_until(condition: Callable[[], object]) -> float:
    start = time.monotonic()
    while not condition():
        time.sleep(0.02)
    return time.monotonic() - start


def lifetimes(mount: rig.Mount) -> Figures:
    """In seconds, with a delay of 3."""
    file = mount.file("aged", 64)
    mount.set_ttl(3)
    figures = {}
    for name, use in {"written": file.write, "read": file.read, "dirty": file.store}.items():
        use(1)
        figures[name] = seconds_until(lambda: not mount.status().plaintext)
    (mount.path / "name").touch()
    figures["keys"] = seconds_until(lambda: not mount.status().keys)

    file.read(1)
    for _ in range(60):
        file.read(1, 5, 1)
        file.load(1, 40, 1)
        time.sleep(0.1)
    figures["pages in use"] = mount.status().plaintext // PAGE
    mount.set_ttl(0)
    file.load(1)
    figures["mapped with no delay"] = seconds_until(lambda: not mount.status().plaintext)
    return figures


def silence(mount: rig.Mount, owner: rig.Presence) -> float:
    """Seconds from a token's last answer until its files are wiped."""
    token = owner.token
    mount.set_ttl(rig.NEVER)
    mount.file("aged").store(2)
    answers = token.status.answers
    token.wait(lambda status: status.answers > answers)
    token.near = False
    return seconds_until(mount.is_wiped)


def measure(disk: Path, owner: rig.Presence) -> dict[str, Figures]:
    main = rig.Mount.make(disk, *rig.new_root(owner.token.keks, os.urandom(32)), ttl=60)
    figures = {"not ageing": cached(main, rig.NEVER), "ageing": cached(main, 1)}
    main.set_ttl(rig.NEVER)
    figures["securing"] = {"clean": securing(main, owner, File.write)}
    figures["securing"]["dirty"] = securing(main, owner, File.store)

    owner.leave()
    rig.TOKEN_SECOND.write_text("1000")
    owner.arrive()
    figures["seconds"] = lifetimes(main) | {"silence": silence(main, owner)}
    main.unmount()
    return figures


def main() -> None:
    """The disk is in RAM, and nothing is written back unless it is asked for."""
    zia.run("modprobe", "brd", "rd_nr=1", f"rd_size={512 << 10}")
    zia.run("mkfs.ext4", "-qF", "-b4096", "-Elazy_itable_init=0", "/dev/ram0")
    disk = Path("/run/measured")
    disk.mkdir()
    zia.run("mount", "/dev/ram0", disk)
    for name, value in {"ratio": 80, "background_ratio": 70, "writeback_centisecs": 0}.items():
        (VM / f"dirty_{name}").write_text(str(value))
    rig.TOKEN_SECOND.write_text("60000")
    owner = rig.Presence(MockToken(Device()))
    try:
        print(json.dumps(measure(disk, owner)))
    finally:
        owner.leave()


if __name__ == "__main__":
    main()
