# SPDX-License-Identifier: GPL-2.0-or-later
"""Loading a policy, and what it means."""

import ctypes
import errno
import ipaddress
import random
import socket
import struct
from contextlib import closing
from dataclasses import replace
from itertools import product

import pytest

from support import netauth_ioctl as na
from support.ncr_ioctl import address, as_user, refused
from support.netauth_ioctl import ALLOW, DENY, NO_RULE, Account, Policy, Right, Rule, allow, deny
from support.netauth_world import ALICE, BOB, Host, outcome

KEY = b"k" * 32
GOOD = deny(Right.BIND_TCP, port=7100)


def binding():
    with socket.socket() as sock:
        return outcome(sock.bind, ("127.0.0.1", 7100))


def patched(offset, value):
    rule = bytearray(GOOD.pack(1))
    rule[offset] = value
    return {"rules": [GOOD, bytes(rule)]}


FAULTS = [
    ({"rules": [bytes(na.RULE.size)]}, errno.EINVAL, "rule 0: it neither allows nor denies"),
    (patched(4, 0), errno.EINVAL, "rule 1: it has no right"),
    (patched(5, 2), errno.EINVAL, "no right, or an unknown one"),
    (patched(7, na.ANY_ADDRESS), errno.EINVAL, "no subject"),
    (patched(7, na.ANYONE | na.USER | na.ANY_ADDRESS), errno.EINVAL, "no subject"),
    (patched(7, na.ANYONE), errno.EINVAL, "address is malformed"),
    (patched(8, 1), errno.EINVAL, "does not use"),
    (patched(24, 1), errno.EINVAL, "address is malformed"),
    (patched(40, 129), errno.EINVAL, "address is malformed"),
    (patched(47, 1), errno.EINVAL, "does not use"),
    ({"rules": [GOOD._replace(ports=(2, 1))]}, errno.EINVAL, "backwards"),
    ({"rules": [GOOD._replace(program=0)]}, errno.EINVAL, "no such program"),
    ({"rules": [GOOD._replace(gid=2**32 - 1)]}, errno.EINVAL, "not an id"),
    ({"rules": [GOOD.pack(1)] * (na.MAX_RULES + 1)}, errno.E2BIG, "limit of 50000"),
    ({"programs": ["/a"] * 4097}, errno.E2BIG, "limit of 4096"),
    ({"services": [(1, 0)] * 4097}, errno.E2BIG, "limit of 4096"),
    ({"programs": ["/bin/sh", "/bin/../bin/sh"]}, errno.EINVAL, "two programs"),
    ({"services": [(0, 0)]}, errno.EINVAL, "service 0"),
    ({"services": [(1, 0), (2, 0), (1, 1)]}, errno.EINVAL, "two services"),
    ({"users": [Account(KEY, 0)]}, errno.EINVAL, "root"),
    ({"users": [Account(KEY, BOB)]}, errno.ESRCH, "credentials"),
    ({"users": [Account(bytes(32), ALICE)]}, errno.EINVAL, "no key"),
    ({"users": [Account(KEY, ALICE, port=1)]}, errno.EINVAL, "both a key and a port"),
    ({"users": [Account(bytes(32), ALICE, port=1)] * 2}, errno.EINVAL, "two users"),
    ({"users": [Account(KEY, ALICE, flags=2)]}, errno.EINVAL, "malformed"),
    ({"services": [(1, 16)]}, errno.EINVAL, "a flag is unknown"),
    ({"users": [Account(KEY, ALICE)] * 2}, errno.EINVAL, "two users"),
    ({"hosts": [(KEY, n) for n in ("10.0.0.0/8", "9.0.0.1", "10.1.1.1")]}, errno.EINVAL, "overlap"),
    ({"version": 3}, errno.EPROTONOSUPPORT, "version is 3"),
    ({"flags": 4}, errno.EINVAL, "flag"),
    ({"reauth_ms": 0}, errno.EINVAL, "times"),
    ({"tunnel": b"w" * 16}, errno.EINVAL, "tunnel"),
]


def test_a_faulty_policy_is_refused_with_its_cause_and_the_old_one_stays(host):
    host.load(Policy([GOOD], ["/no/such/program"], users=[Account(KEY, ALICE)]))
    for fault, error, reason in FAULTS:
        with refused(error, reason):
            host.control.load(replace(Policy(), **fault), register=False)
        assert binding() == errno.EACCES
    host.load(Policy())
    assert binding() == 0


def test_a_policy_belongs_to_its_namespace_and_outlives_its_loader(host):
    with closing(na.Control()) as loader:
        loader.load(Policy([GOOD], annex=b"file trees"))
    assert binding() == errno.EACCES
    assert (host.status.flags, host.status.rules) == (na.HOOKS | na.POLICY, 1)
    with closing(Host()) as neighbour, neighbour:
        assert (binding(), neighbour.status.flags) == (0, na.HOOKS)
    room = ctypes.create_string_buffer(10)
    for size, content in (9, b""), (10, b"file trees"):
        with as_user(BOB):
            assert host.control.ioctl(na.IOC.ANNEX, struct.pack("QI4x", address(room), size)) == 10
        assert room.value == content
    host.unload()
    assert binding() == 0


def test_only_the_administrator_changes_it_or_asks_about_others(host):
    host.load(Policy([allow(Right.LOGIN, uid=ALICE)]))
    control, where = host.control, ("::1", 1)
    with as_user(ALICE):
        assert outcome(control.load, Policy()) == outcome(control.attach, []) == errno.EPERM
        for call in na.IOC.UNLOAD, na.IOC.DETACH:
            assert outcome(control.ioctl, call) == errno.EPERM
        assert outcome(control.query, Right.LOGIN, where, ALICE) == errno.EPERM
        assert control.query(Right.LOGIN, where, flags=1) == (ALLOW, 0, 1)


def test_malformed_calls(host):
    control = host.control
    assert control.ioctl(na.IOC.VERSION) == 2
    assert outcome(control.query, Right.LOGIN, ("::", 0)) == errno.ENOPKG
    host.load(Policy())
    assert outcome(control.ioctl, na.IOC.PRE_ACCEPT, bytes(8)) == errno.ENOTTY
    assert outcome(control.ioctl, na.IOC.LOAD, 8) == errno.EFAULT
    assert outcome(control.query, len(Right), ("::", 0)) == errno.EINVAL
    for flags in 0, na.CLIENT | na.LISTENER, na.CLIENT | na.PER_CONNECTION, na.LISTENER | 32:
        assert outcome(control.socket, flags) == errno.EINVAL
    for unused in (1, 0), (0, 1):
        assert outcome(control.socket, na.LISTENER, socket.AF_INET, *unused) == errno.EINVAL
    assert outcome(control.socket, na.LISTENER, socket.AF_UNIX) == errno.EAFNOSUPPORT
    with control.socket(na.LISTENER) as listener:
        assert outcome(na.pre_accept, listener, 4) == errno.EINVAL


def test_a_trial_is_asked_and_not_enforced(host):
    host.control.load(Policy([GOOD], users=[Account(KEY, BOB)], flags=na.TRIAL), register=False)
    assert host.control.query(Right.BIND_TCP, ("127.0.0.1", 7100), flags=2) == (DENY, 0, 1)
    assert binding() == 0


def span(network):
    start, length = na.prefix(network or "::/0")
    return int.from_bytes(start), int.from_bytes(start) + 2 ** (128 - length) - 1


def decide(rules, right, host, port, uid, groups, program):
    """The header's words, one rule after another."""
    point = span(host)[0]
    meant = span({"::": None, "0.0.0.0": "0.0.0.0/0"}.get(host, host))
    for number, (rule, (first, last)) in enumerate(rules):
        overlaps = first <= meant[1] and meant[0] <= last
        if (
            right in rule.rights
            and rule.ports[0] <= port <= rule.ports[1]
            and (first <= point <= last or (rule.verdict == DENY and overlaps))
            and rule.uid in (None, uid)
            and rule.gid in (None, *groups)
            and rule.program in (None, program)
        ):
            return rule.verdict, number, number + 1
    serving = port == 80 and right in (Right.BIND_TCP, Right.ACCEPT)
    return DENY if serving or right >= Right.AUTHENTICATE else ALLOW, NO_RULE, 0


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(1, 10))]
)
def test_the_index_agrees_with_a_scan_of_the_rules(host, seed):
    rng, programs = random.Random(seed), ["/a", "/b"]
    hosts = "0.0.0.0 :: ::1 10.0.0.1 10.0.0.200 10.9.0.1 255.255.255.255 fd00::1 fd00:1::1".split()
    ports = [0, 1, 79, 80, 81, 1023, 1024, 40001, 65534, 65535]

    def network():
        base = ipaddress.ip_address(rng.choice(hosts))
        length = rng.choice([1, 8, 24, base.max_prefixlen])
        return str(ipaddress.ip_network((base, length), strict=False))

    def some_rule():
        return Rule(
            rng.choice([ALLOW, DENY]),
            rng.sample(list(Right), 3),
            tuple(sorted(rng.choices(ports, k=2))),
            network() if rng.random() < 0.85 else None,
            *(rng.choice([None, None, 0, 1]) for _ in range(3)),
        )

    rules = [some_rule() for _ in range(60 + 30 * seed)]
    host.load(Policy(rules, programs, [(80, 0)]))
    spans, deciders = [(rule, span(rule.network)) for rule in rules], set()
    for _ in range(250):
        right, where = rng.choice(list(Right)), (rng.choice(hosts), rng.choice(ports))
        uid, groups = rng.randrange(3), rng.sample(range(3), rng.randrange(3))
        program = rng.choice([None, 0, 1])
        path = None if program is None else programs[program]
        answer = host.control.query(right, where, uid, groups, path)
        assert answer == decide(spans, right, *where, uid, groups, program)
        deciders.add(answer[1])
    assert len(deciders) > 10


def test_a_rule_or_service_that_stands_alone_is_not_filtered_out(host):
    """Among many rules, each would be hidden by the bits that the others set."""
    rights = Right.BIND_TCP, Right.BIND_UDP, Right.ACCEPT, Right.CONNECT_TCP, Right.CONNECT_UDP
    subjects = [{}, {"uid": 70000}, {"gid": 7}, {"program": 0}, {"uid": 70000, "gid": 7}]
    for right, subject, ports in product(rights, subjects, [(63, 63), (63, 65535)]):
        host.load(Policy([deny(right, ports=ports, **subject)], ["/a"], flags=na.TRIAL))
        for port, verdict in (62, ALLOW), (ports[0], DENY), (ports[1], DENY):
            answer = host.control.query(right, ("::1", port), 70000, [7], "/a", na.TRIAL)
            assert answer[0] == verdict
    host.load(Policy(services=[(80, 0)]))
    verdicts = [host.control.query(right, ("::1", 80))[0] for right in rights]
    assert verdicts == [DENY, ALLOW, DENY, ALLOW, ALLOW]


@pytest.mark.parametrize("count", [10_000, pytest.param(na.MAX_RULES, marks=pytest.mark.full)])
def test_a_large_policy_loads_and_its_last_rule_counts(host, count):
    model = allow(Right.BIND_TCP, ports=(1000, 9000), network="127.0.0.0/8", uid=1).pack(1)
    rules = [model[:8] + struct.pack("I", uid) + model[12:] for uid in range(1, count)]
    host.load(Policy([*rules, GOOD]))
    assert host.control.query(Right.BIND_TCP, ("127.0.0.1", 7100)) == (DENY, count - 1, count)
    assert binding() == errno.EACCES
    with as_user(count - 1):
        assert binding() == 0
