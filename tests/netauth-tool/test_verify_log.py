# SPDX-License-Identifier: GPL-2.0-or-later
"""'netauth verify-log', on records that are built here from the protocol's description."""

import base64
import ipaddress
import json
import os
import struct

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from support.netauth_sites import BAD_INPUT, BAD_RECORD, NOT_FOUND, built

pytestmark = pytest.mark.host

ALICE, BOB, STRANGER = (Ed25519PrivateKey.generate() for _ in range(3))


def public(key):
    return key.public_key().public_bytes(Encoding.Raw, PublicFormat.Raw)


def text_of(key):
    return base64.b64encode(public(key)).decode()


def record(key=ALICE, uid=1001, op="login", kind=2, tag=b"netauth proof v1"):
    ends = b"".join(ipaddress.ip_address(f"::ffff:10.77.0.{n}").packed for n in (2, 1))
    text = tag + struct.pack(">IHH", kind, 40000, 143) + ends + bytes(64) + public(key)
    text += os.urandom(96)
    fields = f"acct_uid={uid} text={text.hex()} signature={key.sign(text).hex()} res=1"
    return f"type=KERNEL_OTHER msg=audit(1.0:7): module=netauth op={op} {fields}\n"


@pytest.fixture
def verify(tmp_path):
    users = f"user alice 1001 {text_of(ALICE)}\nrevoked bob 1002 {text_of(BOB)}\n"
    (tmp_path / "enrolled").write_text(f"version 1\n{users}")
    return lambda log, *more: built("verify-log", "--config", tmp_path, *more, given=log.encode())


def test_good_records_are_described_and_others_passed_over(verify):
    log = "noise\nmodule=netauth op=refuse res=0\n" + record().replace("\n", "\x1dres=x\r\n")
    assert verify(log + "\0\0" + record(BOB, 1002, "renew", 4).rstrip()) == (
        0,
        "-:3: good: login by alice from 10.77.0.2 to 10.77.0.1 port 143\n"
        "-:4: good: renew by bob from 10.77.0.2 to 10.77.0.1 port 143, "
        "with a key that is now revoked\n",
        "netauth: all 2 signed exchanges are good\n",
    )


GOOD = record()
FORGERIES = {
    "but alice signed it": record(uid=1002),
    "is not in": record(STRANGER),
    "not the one that was signed": record(op="renew"),
    "operation is not": record(op="logon", kind=0),
    "not a proof of version 1": record(tag=b"netauth proof v2"),
    "a copy of an earlier record": GOOD,
    "cut short": record().replace("text=6e", "text="),
    "repeated": record().replace(" res=1", " acct_uid=1001 res=1"),
    "malformed": record().replace("res=1", "res=0"),
    "signature= is missing": record().split(" signature")[0] + "\n",
}


@pytest.mark.parametrize("problem", FORGERIES)
def test_a_bad_record_is_found_beside_a_good_one(verify, problem):
    status, out, errors = verify(GOOD + FORGERIES[problem], "--json")
    good, bad = json.loads(out)
    assert (good["problem"], good["user"], bad["line"]) == (None, "alice", 2)
    assert problem in bad["problem"]
    assert (status, errors) == (BAD_RECORD, "netauth: 1 of 2 signed exchanges are bad\n")


def test_every_byte_of_the_text_and_the_signature_counts(verify):
    starts = [(GOOD.index("text=") + 5, 248), (GOOD.index("signature=") + 10, 64)]
    places = [start + 2 * byte for start, size in starts for byte in range(size)]
    log = "".join(f"{GOOD[:at]}{int(GOOD[at], 16) ^ 1:x}{GOOD[at + 1 :]}" for at in places)
    assert verify(log + GOOD)[2] == "netauth: 312 of 313 signed exchanges are bad\n"


def test_a_copy_in_another_file_is_found(verify, tmp_path):
    (tmp_path / "old").write_text(GOOD)
    assert "-:1: BAD: it is a copy" in verify(GOOD, tmp_path / "old", "-")[1]


def test_a_log_without_exchanges_does_not_pass(verify):
    status, _, errors = verify("nothing\n")
    assert status == NOT_FOUND and "no signed exchange" in errors


def test_a_damaged_list_of_keys_is_refused(verify, tmp_path):
    with open(tmp_path / "enrolled", "a") as file:
        file.write(f"user carol 1003 {text_of(ALICE)}\nuser dave 1004 short\n")
    status, _, errors = verify(GOOD)
    assert status == BAD_INPUT
    assert "enrolled:4: the key is alice's already" in errors
    assert "enrolled:5: expected a key of 32 bytes" in errors
