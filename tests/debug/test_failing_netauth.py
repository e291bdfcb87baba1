# SPDX-License-Identifier: GPL-2.0-or-later
"""Each allocation of a policy or a login fails in turn. The fixtures check that nothing stays."""

import errno
import os

import pytest

from failing import SharedTurn, turns
from support import netauth_ioctl as na
from support.ncr_ioctl import as_user
from support.netauth_ioctl import Right, allow
from support.netauth_world import ALICE, PORT, SERVER, SERVICE, become, events

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("aimed")]


def test_a_policy_is_loaded_whole_or_not_at_all(world):
    server, rules = world.server, list(world.server.policy.rules)
    longer = [*rules, allow(Right.CONNECT_TCP, network="10.0.0.0/8", program=0)]
    for turn in turns():
        server.load(rules=rules)
        with turn:
            server.load(rules=longer, programs=["/usr/bin/true"], annex=b"annex")
        # Only a fault in copying the reason back comes after the change.
        if not turn.error or turn.error.errno != errno.EFAULT:
            assert server.status.rules == len(rules if turn.error else longer)


def test_a_query_gives_its_answer_or_an_error(world):
    with world.server:
        for turn in turns():
            with turn:
                found = world.server.control.query(Right.ACCEPT, ("::1", PORT), SERVICE, [1, 2])
                assert found == (na.ALLOW, 0, 1)


def test_making_a_socket_leaves_no_descriptor_when_it_fails(world):
    before, control = len(os.listdir("/proc/self/fd")), world.server.control
    for turn in turns(errno.ENOBUFS, errno.ENFILE):
        with world.server, turn, as_user(ALICE):
            control.socket(na.LISTENER).close()
            control.socket(na.CLIENT, ncr_fd=world.ncr.fd, key=world.keys[ALICE]).close()
    assert len(os.listdir("/proc/self/fd")) == before


def test_a_server_becomes_its_user_wholly_or_not_at_all(world):
    listener = world.listen()

    def serve(turn):
        queue = None
        with turn:
            become(SERVICE)
            queue = na.set_net_user(na.pre_accept(listener)[0])
            na.accept_by_user(queue)
        assert os.getresuid() == 3 * (SERVICE if queue is None else ALICE,)
        return turn

    for turn in turns():
        world.connect(ALICE)
        assert events(listener)
        child = world.child(lambda turn=turn: serve(turn), listener, uid=0)
        vars(turn).update(vars(child.result()))


@pytest.mark.parametrize("signed", [True, False])
def test_a_login_ends_at_once_whichever_thread_lacks_memory(world, signed):
    """A server that gives up resets the connection. The handshake's time limit is ten minutes."""
    world.listen()
    for turn in turns(errno.ECONNRESET, errno.EKEYREJECTED, errno.ENOBUFS, kind=SharedTurn):
        for host in (world.client, world.server) if signed else ():
            host.unload()
            host.load()
        conn = world.socket(ALICE)
        conn.settimeout(300)
        with turn, as_user(ALICE):
            conn.connect((SERVER, PORT))
        world.connect(ALICE)
