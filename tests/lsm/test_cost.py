# SPDX-License-Identifier: GPL-2.0-or-later
"""What the hooks cost, in instructions."""

import subprocess
from contextlib import closing

import pytest

import netauth_ioctl as na
from netauth_ioctl import Policy, Right, allow, deny
from netauth_links import links
from netauth_world import Host
from support.paths import BUILD

pytestmark = [pytest.mark.icount, pytest.mark.full]

# How many hooks each piece of work in cost.c passes.
HOOKS = {"bind": 2, "connect": 4, "tcp": 2, "udp": 2, "unix": 2, "read": 0}
RIGHTS = (Right.BIND_TCP, Right.ACCEPT, Right.CONNECT_TCP)


def measure(title):
    output = subprocess.check_output(BUILD / "tests/lsm/cost", text=True)
    costs = {name: int(cost) for name, cost in map(str.split, output.splitlines())}
    print(f"{title:>16}", costs)
    return costs


def policy(count):
    """Other users' ports, and last the rules that let this test through."""
    rules = [allow(*RIGHTS, port=10000 + n, uid=1 + n).pack(n) for n in range(count - 3)]
    ours = [allow(*RIGHTS, port=port, uid=0) for port in (7100, 7101)]
    return Policy([*rules, *ours, deny(*RIGHTS, port=7100)])


def test_hooks_are_cheap_and_stay_so_as_the_rules_grow():
    with closing(Host()) as host, host:
        assert not host.status.flags & na.HOOKS
        bare = measure("no hooks")
        with links() as fds:
            host.control.attach(fds)
        idle = measure("no policy")
        host.load(policy(1000))
        small = measure("1,000 rules")
        host.load(policy(na.MAX_RULES))
        large = measure("50,000 rules")

    for name, hooks in HOOKS.items():
        assert idle[name] - bare[name] <= 300 * hooks + 20, name
        assert large[name] <= small[name] + 150, name
    for name in "tcp", "unix", "read":
        assert small[name] - bare[name] <= 300 * HOOKS[name] + 20, name
    assert small["udp"] - bare["udp"] <= 400 * HOOKS["udp"]  # Its address is looked up.
    assert bare["bind"] < idle["bind"] < small["bind"] < 1.1 * bare["bind"]
