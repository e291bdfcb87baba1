# SPDX-License-Identifier: GPL-2.0-or-later
import gc
import resource
import subprocess
from contextlib import closing

import pytest

import netauth_ioctl as na
from netauth_world import Host, World, audit_log, soon
from support.paths import IN_GUEST


@pytest.fixture(scope="session", autouse=True)
def roomy():
    """A collection in a forked child would close descriptors that it has reused."""
    gc.disable()
    if IN_GUEST:
        resource.setrlimit(resource.RLIMIT_NOFILE, (65536, 65536))


@pytest.fixture
def hooks(tmp_path_factory):
    with closing(na.Control()) as control:
        if control.status().flags & na.HOOKS:
            return
        folder = tmp_path_factory.mktemp("netauth")
        (folder / "policy").write_text("version 1\n")
        command = ["netauth", "load", folder / "policy", "--no-watch", "--config", folder]
        subprocess.run(command, check=True)
        control.ioctl(na.IOC.UNLOAD)


@pytest.fixture
def host(hooks):
    """A new namespace, which the test is in."""
    with closing(Host()) as new, new:
        yield new
        new.unload()


@pytest.fixture(scope="session")
def tunnel():
    subprocess.run("modprobe -a wireguard veth".split(), check=True)
    server, client, other = hosts = [Host(number) for number in (1, 2, 3)]
    server.join(client, other)
    client.join(server)
    other.join(server)
    for host in hosts:
        host.control.close()
    return hosts


@pytest.fixture
def world(hooks, tunnel):
    """Every test that uses it also shows that it leaves nothing behind."""
    for host in tunnel:
        host.control = na.Control()
    with World(*tunnel) as world:
        yield world
    for host in tunnel:
        host.unload()
        soon(host.is_idle)
        host.control.close()


@pytest.fixture
def audit():
    with audit_log() as find:
        yield find
