# SPDX-License-Identifier: GPL-2.0-or-later
"""Moves tokens out of SoftHSM, as Documentation/migrating.md says."""

import json
import re

import pytest

from support import manual
from support.cryptoki import C, Module
from support.shell import wait_until

GUIDE = manual.sections("migrating.md")
[IMPORT] = GUIDE["From SoftHSM"]
[SWITCH_KNOT] = GUIDE["Knot DNS"]
SOFTHSM = "/usr/lib/softhsm/libsofthsm2.so"
CHECKSUMS = "find tokens -type f | sort | xargs sha256sum"
CURVES = {"p256": "06082a8648ce3d030107", "koblitz": "06052b8104000a"}
KEPT = "CLASS", "ID", "PRIVATE"
KNOT = f"""cat >/etc/knot/knot.conf <<END
server:
    rundir: $PWD
    listen: 127.0.0.1@5353
database:
    storage: $PWD
    kasp-db-max-size: 10M
keystore:
  - id: hsm
    backend: pkcs11
    config: "pkcs11:token=dns;pin-value=123456 {SOFTHSM}"
policy:
  - id: hsm
    keystore: hsm
zone:
  - domain: example.org
    storage: $PWD
    dnssec-signing: on
    dnssec-policy: hsm
END
printf '%s\\n' '@ 60 SOA ns hostmaster 1 60 60 60 60' '@ 60 NS ns' 'ns 60 A 192.0.2.1' \\
    >example.org.zone"""


@pytest.fixture
def old(shell, monkeypatch):
    """SoftHSM has the empty token `dns`."""
    shell.variables["SOFTHSM2_CONF"] = f"{shell.folder}/conf"
    monkeypatch.setenv("SOFTHSM2_CONF", f"{shell.folder}/conf")
    shell.run(
        'mkdir tokens; echo "directories.tokendir = $PWD/tokens" >conf; echo 123456 >pin',
        "softhsm2-util --init-token --free --label dns --pin 123456 --so-pin 654321",
    )
    yield
    shell.run("ncrtool token delete dns --force")


def fill(session):
    def named(label):
        return {"TOKEN": True, "LABEL": label, "ID": label[::-1]}

    for label, mechanism, domain in [
        ("rsa", "RSA_PKCS_KEY_PAIR_GEN", {"MODULUS_BITS": 2048}),
        ("edwards", "EC_EDWARDS_KEY_PAIR_GEN", {"EC_PARAMS": b"\x13\x0cedwards25519"}),
        *((n, "EC_KEY_PAIR_GEN", {"EC_PARAMS": bytes.fromhex(oid)}) for n, oid in CURVES.items()),
    ]:
        session.generate_pair(mechanism, named(label) | domain, named(label))
    session.generate("AES_KEY_GEN", VALUE_LEN=32, SIGN=False, VERIFY=False, **named("aes"))
    session.generate("GENERIC_SECRET_KEY_GEN", VALUE_LEN=32, **named("hmac"))
    session.create(CLASS=C.CKO_DATA, TOKEN=True, PRIVATE=True, LABEL="note", VALUE=b"secret")


def answers(session):
    def key(label, kind):
        (handle,) = session.find(LABEL=label, CLASS=kind)
        return handle

    private, secret = C.CKO_PRIVATE_KEY, C.CKO_SECRET_KEY
    return [
        session.once("Sign", "SHA256_RSA_PKCS", key("rsa", private), b"text"),
        session.once("Sign", "EDDSA", key("edwards", private), b"text"),
        session.once("Sign", "SHA256_HMAC", key("hmac", secret), b"text"),
        session.once("Encrypt", "AES_ECB", key("aes", secret), bytes(16)),
        session.get(key("note", C.CKO_DATA), "VALUE"),
        session.get(key("p256", C.CKO_PUBLIC_KEY), "EC_POINT"),
        [session.get(key("rsa", private), name) for name in (*KEPT, "DECRYPT", "EXTRACTABLE")],
        [session.get(key("aes", secret), name) for name in (*KEPT, "SIGN")],
    ]


def test_a_token_gives_the_same_answers_in_the_same_slot(shell, old):
    with Module(SOFTHSM) as softhsm:
        slot = softhsm.slots()[0]
        session = softhsm.open(slot)
        session.login(b"123456")
        fill(session)
        expected = answers(session)
    shell.run("echo 1 >$(echo tokens/*)/damaged.object")
    before = shell.run(CHECKSUMS)
    assert "not the user's PIN" in shell.fail("echo 654321 | ncrtool token import dns --pin-file -")

    said = shell.fail(IMPORT)
    refused = re.findall(r"cannot take (?:the )?(\w+ key '\w+'|.*damaged\.object)", said)
    assert sorted(name.split("/")[-1] for name in refused) == [
        "damaged.object",
        "private key 'koblitz'",
        "public key 'koblitz'",
    ]
    assert "copied 9 objects" in said and "'aes' with id '736561' has other uses" in said
    assert shell.run(CHECKSUMS) == before
    with Module() as ncr:
        session = ncr.open(slot)
        assert session.find(CLASS=C.CKO_PRIVATE_KEY) == []
        session.login(b"123456")
        assert answers(session) == expected
    assert "called 'dns' already" in shell.fail(IMPORT)


@pytest.mark.full
def test_knot_carries_on_with_its_zones_keys(shell, old):
    def served():
        ask = "kdig @127.0.0.1 -p 5353 example.org +dnssec +short DNSKEY || :"
        with shell.serving("exec knotd", 5353):
            wait_until(lambda: "example.org." in shell.run(ask))
            shell.run("knotc -b zone-sign example.org")
            return {line for line in shell.run(ask).splitlines() if line[0].isdigit()}

    def uses():
        return [key["uses"] for key in json.loads(shell.run("ncrtool list --in dns --json"))]

    shell.run("mkdir -p /etc/knot /var/lib/knot", KNOT)
    keys = served()
    assert len(keys) == 2
    shell.run(IMPORT, SWITCH_KNOT, "rm -r tokens")
    before = uses()
    assert served() == keys
    assert all(now > then for now, then in zip(uses(), before, strict=True))
    shell.run("keymgr example.org generate algorithm=ed25519")
    assert len(uses()) == 3
