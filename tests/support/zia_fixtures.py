# SPDX-License-Identifier: GPL-2.0-or-later
"""Fixtures for zia.ko. A suite's conftest.py imports those that it wants."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from support.ncr_ioctl import Device
from support.zia import lower_file_system
from support.zia_mount import KekSet, Mount


@pytest.fixture(scope="session")
def ncr() -> Iterator[Device]:
    with Device() as device:
        yield device


@pytest.fixture(scope="session")
def disks() -> Iterator[Callable[[str], Path]]:
    """Gives a file system of the kind asked for, and makes each once."""
    with ExitStack() as stack:
        yield cache(lambda kind: stack.enter_context(lower_file_system(kind)))


@pytest.fixture
def make_mount(ncr: Device, disks: Callable[[str], Path]) -> Iterator[Callable[..., Mount]]:
    mounts = []

    def make(kekset: KekSet | None = None, kind: str = "ext4") -> Mount:
        home = Path(tempfile.mkdtemp(dir=disks(kind)))
        home.chmod(0o755)
        mounts.append(Mount.create(home, kekset or KekSet.of_local_key(ncr)))
        mounts[-1].mount()
        return mounts[-1]

    yield make
    for mount in mounts:
        mount.unmount()
