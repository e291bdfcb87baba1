# SPDX-License-Identifier: GPL-2.0-or-later
import shutil
import subprocess
from pathlib import Path

import pytest

from support.netauth_sites import LISTENER, LoneHost, Site, up

SERVER_POLICY = f"""\
version 1
tunnel wg0
grace 10min
handshake 10min
service demo port 7000
service spare port 7001
service local port 7002 loopback
service boxed port 7003
service imap port 143
service unchanging port 7004
allow user {LISTENER} to serve service demo, spare, local, boxed, imap
allow user {LISTENER} to bind, accept service unchanging
deny user bob to login service spare address fd77::/64
allow user alice, bob to login  # carol is left out
allow user alice to authenticate address 127.0.0.1, 10.77.0.1
protect port 7000
workers of boxed may execute /usr
workers of boxed may read /etc/passwd, ~/link, /nowhere
workers of boxed may write ~/box, /tmp/box-%u
workers of imap may execute /usr
workers of imap may read /etc, /dev/urandom
workers of imap may write ~/Maildir, /dev/null
"""
CLIENT_POLICY = """\
version 1
tunnel wg0
handshake 10min
deny anyone to authenticate port 7999
allow anyone to authenticate
"""


@pytest.fixture(scope="session")
def sites():
    """A shell is served on port 7000. Each test leaves things as it found them."""
    Path("/proc/sys/kernel/printk_ratelimit").write_text("0")
    # On a busy host, emulated CPUs that wait for each other make programs slow to start.
    Path("/sys/devices/system/cpu/cpu1/online").write_text("0")
    up("sh")
    client, server = Site("client"), Site("server")
    server.load(SERVER_POLICY)
    client.load(CLIENT_POLICY)
    return client, server


@pytest.fixture
def client(sites):
    return sites[0]


@pytest.fixture
def server(sites):
    return sites[1]


@pytest.fixture
def lone(sites):
    host = LoneHost("lone")
    host.folder.mkdir()
    subprocess.run("ip netns add lone".split(), check=True)
    yield host
    host.netauth("unload")
    subprocess.run("ip netns delete lone".split(), check=True)
    shutil.rmtree(host.folder)


@pytest.fixture
def dave(client, server):
    """An account with no password, which a test may spoil. It is not enrolled."""
    subprocess.run("useradd -l -m -k /var/empty dave".split(), check=True)
    files = [site.folder / "enrolled" for site in (client, server)]
    enrolled = {path: path.read_bytes() for path in files}
    with server.loaded(SERVER_POLICY + "allow user dave to login\n"):
        yield "dave"
        for path, content in enrolled.items():
            path.write_bytes(content)
    subprocess.run("rm -rf /home/dave; userdel -f dave", shell=True, capture_output=True)
