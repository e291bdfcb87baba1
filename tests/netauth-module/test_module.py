# SPDX-License-Identifier: GPL-2.0-or-later
"""The hooks' and the module's life, and a namespace's end."""

import errno
import struct
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from support import netauth_ioctl as na
from support.netauth_ioctl import Policy
from support.netauth_links import OBJECT, links
from support.netauth_world import ALICE, PORT, Host, outcome, soon
from support.shell import wait_until


def detach(control):
    wait_until(lambda: outcome(control.ioctl, na.IOC.DETACH) == 0)


def test_a_policy_keeps_the_hooks_until_its_namespace_ends(world):
    """It ends with a session, a ticket and their timers."""
    world.server.load(services=[(PORT, na.LOOPBACK)], reauth_ms=100)
    with closing(Host()) as doomed:
        doomed.load(world.server.policy)
        world.server.unload()
        world.server = doomed
        listener, conn = world.listen(), world.connect(ALICE, "::1", doomed)
        soon(lambda: doomed.status.renewed)
        for host in world.client, world.other:
            host.unload()
        assert outcome(doomed.control.ioctl, na.IOC.DETACH) == errno.EBUSY
        conn.close()
        listener.close()
    detach(world.client.control)
    assert world.client.status.flags == 0


def test_without_every_hook_nothing_is_served():
    with closing(na.Control()) as control, closing(Host()) as host, host:
        detach(control)
        assert outcome(control.load, Policy()) == errno.ENOLINK
        assert outcome(control.socket, na.LISTENER) == errno.ENOLINK
        with links() as fds:
            assert outcome(control.attach, fds[1:]) == errno.ENOLINK
            assert outcome(control.attach, [fds[1], *fds[1:]]) == errno.ENOLINK
            assert outcome(control.attach, [control.fd, *fds[1:]]) == errno.EBADF
            assert control.status().flags == 0
            control.attach(fds)
            assert outcome(control.attach, fds) == errno.EEXIST
        assert control.status().flags == na.HOOKS


def instruction(code, registers, value):
    return struct.pack("<BBhi", code, registers, 0, value)


NUMBER, CALL = instruction(0xB4, 0x02, 1), instruction(0x85, 0x10, -1)
KEEP_RESULT = instruction(0xBC, 0x01, 0)


@pytest.mark.parametrize(
    ("start", "allowed"),
    [
        (NUMBER + CALL + KEEP_RESULT, True),
        (NUMBER + CALL + instruction(0xB4, 0x01, 0), True),
        (instruction(0xB4, 0x02, 2) + CALL + KEEP_RESULT, False),
        (instruction(0xB4, 0x01, 1) + CALL + KEEP_RESULT, False),
    ],
    ids=["ours", "another result", "another hook's number", "arguments of its own"],
)
def test_a_program_may_only_pass_on_its_own_hook(tmp_path, start, allowed):
    def load():
        with links(tmp_path / "hooks.o"):
            pass

    head, tail = OBJECT.read_bytes().split(NUMBER + CALL + KEEP_RESULT)
    (tmp_path / "hooks.o").write_bytes(head + start + tail)
    assert outcome(load) == (0 if allowed else errno.EACCES)


def test_the_module_can_be_removed_once_its_hooks_are_detached(hooks):
    def remove():
        return subprocess.run(["rmmod", "netauth"], capture_output=True).returncode == 0

    assert not remove()
    with closing(na.Control()) as control:
        detach(control)
    wait_until(lambda: Path("/sys/module/netauth/refcnt").read_text() == "0\n")
    assert remove()
    subprocess.run(["modprobe", "netauth"], check=True)
