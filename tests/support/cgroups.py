# SPDX-License-Identifier: GPL-2.0-or-later
"""Moves this process, and so the children that it then starts, among the guest's cgroups."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from support.zia import run

TOP = Path("/run/cgroups")


def make(path: str) -> Path:
    if not TOP.is_mount():
        TOP.mkdir(exist_ok=True)
        run("mount", "-t", "cgroup2", "none", TOP)
    folder = TOP / path.lstrip("/")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def inside(path: str) -> Iterator[None]:
    """The cgroup is removed afterwards, as a service's is."""
    folder = make(path)
    (folder / "cgroup.procs").write_text("0")
    try:
        yield
    finally:
        for pid in (folder / "cgroup.procs").read_text().split():
            (TOP / "cgroup.procs").write_text(pid)
        folder.rmdir()
