# SPDX-License-Identifier: GPL-2.0-or-later
"""Fixtures for netauth.ko. A suite's conftest.py imports those that it wants."""

import gc
import resource
import subprocess
from collections.abc import Iterator
from contextlib import closing

import pytest

from support import netauth_ioctl as na
from support.netauth_world import Host, World, soon
from support.paths import IN_GUEST


@pytest.fixture(scope="session", autouse=True)
def roomy() -> None:
    """A collection in a forked child would close descriptors that it has reused."""
    gc.disable()
    if IN_GUEST:
        resource.setrlimit(resource.RLIMIT_NOFILE, (65536, 65536))


@pytest.fixture
def hooks(tmp_path_factory: pytest.TempPathFactory) -> None:
    with closing(na.Control()) as control:
        if control.status().flags & na.HOOKS:
            return
        folder = tmp_path_factory.mktemp("netauth")
        (folder / "policy").write_text("version 1\n")
        options = f"{folder}/policy", "--no-watch", "--config", str(folder)
        subprocess.run(["netauth", "load", *options], check=True)
        control.ioctl(na.IOC.UNLOAD)


@pytest.fixture
def host(hooks: None) -> Iterator[Host]:
    """A new namespace, which the test is in."""
    with closing(Host()) as new, new:
        yield new
        new.unload()


@pytest.fixture(scope="session")
def tunnel() -> list[Host]:
    subprocess.run("modprobe -a wireguard veth".split(), check=True)
    server, client, other = hosts = [Host(number) for number in (1, 2, 3)]
    server.join(client, other)
    client.join(server)
    other.join(server)
    for host in hosts:
        host.control.close()
    return hosts


@pytest.fixture
def world(hooks: None, tunnel: list[Host]) -> Iterator[World]:
    """Every test that uses it also shows that it leaves nothing behind."""
    for host in tunnel:
        host.control = na.Control()
    with World(*tunnel) as world:
        yield world
    for host in tunnel:
        host.unload()
        soon(host.is_idle)
        host.control.close()
