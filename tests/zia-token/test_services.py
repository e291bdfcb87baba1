# SPDX-License-Identifier: GPL-2.0-or-later
"""What the token does with KEKs, checked against the escrow by a second implementation."""

import os
import struct

import pytest

from support import keksets
from support import token_wire as wire
from support.token_wire import Service, Status

pytestmark = pytest.mark.host

REFUSED, DAMAGED, NO_LEASE = ((status, b"") for status in list(Status)[2:5])


def test_a_set_opens_with_each_of_its_keks(domain, session, kek):
    domain.publish("issue", "group:staff", "--members=alice")
    refs, keks = [kek, domain.ref("group:staff")], domain.keks()
    descriptor = session.done(Service.MAKE_SET, b"".join(refs))
    assert keksets.refs(descriptor) == refs
    (secret,) = {keksets.set_key(descriptor, {ref: keks[ref]}) for ref in refs}
    assert keksets.set_key(session.done(Service.MAKE_SET, kek), keks) != secret


def test_no_set_has_a_trusted_kek_beside_an_untrusted_one(domain, session, kek):
    domain.publish("issue", "group:staff", "--members=alice")
    staff = domain.ref("group:staff")
    earlier = session.done(Service.MAKE_SET, kek + staff)
    assert "zia rekey" in domain.publish("mark", "group:staff", "trusted")
    assert session.ask(Service.MAKE_SET, kek + staff) == REFUSED
    assert session.ask(Service.MAKE_SET, staff + kek) == REFUSED
    assert session.ask(Service.MAKE_SET, staff) == NO_LEASE
    assert session.done(Service.FRESH, earlier + b"\1")


def test_one_kek_of_a_set_is_enough_and_each_key_is_judged_alone(domain, session, kek):
    descriptor = keksets.make_set({os.urandom(20): os.urandom(32), kek: domain.keks()[kek]})
    key = os.urandom(32)
    wrapped = keksets.wrap(keksets.set_key(descriptor, domain.keks()), key)
    reply = session.done(Service.UNWRAP, descriptor + os.urandom(40) + wrapped)
    assert reply == bytes(33) + b"\1" + key


def test_fresh_keys_differ_and_are_wrapped_for_the_set(domain, session, kek):
    descriptor = session.done(Service.MAKE_SET, kek)
    secret = keksets.set_key(descriptor, domain.keks())
    pairs = dict(struct.iter_unpack("40s32s", session.done(Service.FRESH, descriptor + b"\x80")))
    assert len(set(pairs.values())) == 128
    assert all(keksets.unwrap(secret, wrapped) == key for wrapped, key in pairs.items())


def test_keks_that_the_token_lacks_are_refused(session, kek):
    other_epoch = kek[:16] + struct.pack("<I", 2)
    for ref in (os.urandom(20), other_epoch):
        descriptor = keksets.make_set({ref: os.urandom(32)})
        assert session.ask(Service.MAKE_SET, kek + ref) == REFUSED
        assert session.ask(Service.UNWRAP, descriptor + bytes(40)) == REFUSED
        assert session.ask(Service.FRESH, descriptor + b"\1") == REFUSED


def test_malformed_requests_are_damaged(domain, session, kek):
    good = session.done(Service.MAKE_SET, kek)
    changed = good[:-1] + bytes([good[-1] ^ 1])
    local = keksets.make_set({kek: domain.keks()[kek]}, local=True)
    for service, bodies in {
        Service.MAKE_SET: [b"", kek[:-1], kek + kek, os.urandom(20 * 9)],
        Service.UNWRAP: [b"", good, good + bytes(39), good + bytes(40 * 129), changed + bytes(40)],
        Service.FRESH: [good, good + b"\0", good + b"\x81", good + b"\1\1", local + b"\1"],
        Service.LIST_KEKS: [b"\0", bytes(65536)],
    }.items():
        for body in bodies:
            assert session.ask(service, body) == DAMAGED
    for at in range(len(good)):
        flipped = good[:at] + bytes([good[at] ^ 0x10]) + good[at + 1 :]
        assert session.ask(Service.FRESH, flipped + b"\1") in (DAMAGED, REFUSED)
    assert len(session.done(Service.FRESH, good + b"\1")) == 72


def test_the_list_has_kinds_flags_and_names(domain, session):
    domain.publish("issue", "group:staff", "--members=alice", "--trusted")
    domain.publish("issue", "world:laptop")
    domain.publish("rotate", "user:alice")
    rows = wire.KEK_INFO.iter_unpack(session.done(Service.LIST_KEKS))
    assert [(ref, kind, flags, name.rstrip(b"\0")) for ref, kind, flags, name in rows] == [
        (domain.ref("user:alice", 2), 1, 0, b"user:alice"),
        (domain.ref("user:alice", 1), 1, 2, b"user:alice"),
        (domain.ref("group:staff"), 2, 1, b"group:staff"),
        (domain.ref("world:laptop"), 3, 0, b"world:laptop"),
    ]


def test_a_trusted_kek_is_neither_leased_nor_used_without_attestation(domain, session, kek):
    domain.publish("issue", "group:secret", "--members=alice")
    trusted = domain.ref("group:secret")
    alone, both = (session.done(Service.MAKE_SET, refs) for refs in (trusted, trusted + kek))

    domain.publish("mark", "group:secret", "trusted")
    assert session.done(Service.ATTEST, b"not a quote")
    assert session.leases()[trusted] == 0 and session.leases()[kek] > 0
    assert session.ask(Service.MAKE_SET, trusted) == NO_LEASE
    assert session.ask(Service.UNWRAP, alone + bytes(40)) == NO_LEASE
    assert session.ask(Service.FRESH, alone + b"\1") == NO_LEASE
    assert session.done(Service.FRESH, both + b"\1")

    domain.publish("mark", "group:secret", "untrusted")
    assert session.done(Service.FRESH, alone + b"\1")
