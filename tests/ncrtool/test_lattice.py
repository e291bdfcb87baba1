# SPDX-License-Identifier: GPL-2.0-or-later
"""ML-DSA and ML-KEM keys, and the files that OpenSSL 3.5 makes of them."""

import json
import os
from pathlib import Path

import pytest

from running import BAD_INPUT, NOT_AUTHENTIC, REFUSED, USAGE, fails, listing, tool, write
from support.debian13 import ML_DSA, ML_KEM, OpensslKey, openssl

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("fresh")]


def usually(name, names):
    """Runs for that parameter set, and in a full run for the others too."""
    marked = [pytest.param(one, marks=[] if one == name else pytest.mark.full) for one in names]
    return pytest.mark.parametrize("name", marked)


def new_key(name):
    return OpensslKey(Path.cwd(), name, os.urandom(32 if name in ML_DSA else 64))


def written_as(peer, form):
    choice = f"{peer.file.stem[:6].lower()}.output_formats={form}"
    return openssl("pkey", "-in", peer.file, "-provparam", choice, "-outform", "DER")


@usually("ML-DSA-65", ML_DSA)
def test_signatures_both_ways(name):
    peer, message = new_key(name), os.urandom(200_000)
    tool("store a", peer.file, "--type", name)
    assert tool("public a --format der") == peer.info
    assert peer.verifies(tool("sign a --context text:app", stdin=message), message, b"app")
    theirs = write("theirs", peer.sign(message))
    tool("verify a", theirs, stdin=message)
    fails(NOT_AUTHENTIC, "and context", "verify a --context 00", theirs, stdin=message)
    fails(USAGE, "--hash", "sign a --hash sha512")
    fails(BAD_INPUT, "64 bytes", "sign a --prehashed", stdin=bytes(32))


@usually("ML-KEM-768", ML_KEM)
def test_secrets_both_ways(name):
    peer = new_key(name)
    tool("store a", peer.file)
    ciphertext = tool("encapsulate sent --exportable --peer", write("public", peer.info))
    assert tool("export sent") == peer.decapsulate(ciphertext)
    ciphertext, shared = peer.encapsulate()
    tool("decapsulate received --from a --exportable", stdin=ciphertext)
    assert tool("export received") == shared
    fails(BAD_INPUT, "ciphertext has", "decapsulate b --from a", stdin=ciphertext + b"\n")
    assert "b" not in listing()


def test_encapsulation_takes_its_own_keys_alone():
    tool("generate kem --type ml-kem")
    tool("generate signer --type ml-dsa")
    assert [row["type"] for row in listing().values()] == ["ml-kem:768", "ml-dsa:65"]
    fails(REFUSED, "cannot encapsulate", "encapsulate b --from signer")
    fails(REFUSED, "'ncrtool encapsulate'", "encrypt kem")
    fails(USAGE, "either --from or --peer", "encapsulate b")
    fails(BAD_INPUT, "256 bits", "encapsulate b --from kem --type aes:128")
    fails(REFUSED, "have a CA certify", "csr kem --subject CN=a")
    fails(USAGE, "not supported", "generate b --type ml-kem:512")


@pytest.mark.parametrize("name", ["ML-DSA-44", "ML-KEM-1024"])
def test_each_form_of_private_key_that_has_the_seed(name):
    peer = new_key(name)
    for form in "seed-priv", "bare-seed":
        tool(f"store {form} - --exportable", stdin=written_as(peer, form))
        assert tool(f"export {form} --format der") == written_as(peer, "seed-only")
    tool("store seed-only -", stdin=tool("export bare-seed"))
    fails(BAD_INPUT, "with its seed", "store a -", stdin=written_as(peer, "priv-only"))

    both = written_as(peer, "seed-priv")
    for at in 30, 61 if name in ML_DSA else 93:
        damaged = both[:at] + bytes([both[at] ^ 1]) + both[at + 1 :]
        fails(BAD_INPUT, "inconsistent", "store a -", stdin=damaged)


@usually("ML-DSA-87", ML_DSA)
def test_certificates_and_requests(name):
    tool("generate ca --type", name)
    write("ca.pem", tool("cert ca --subject CN=Root --san root.example --ca"))
    assert openssl("verify", "-x509_strict", "-check_ss_sig", "-CAfile", "ca.pem", "ca.pem")
    text = openssl("x509", "-in", "ca.pem", "-text", "-noout", "-pubkey").decode()
    assert text.count(f"Signature Algorithm: {name}") == 2
    assert "DNS:root.example" in text
    assert tool("public ca").decode() in text
    tool("cert ca --subject CN=Renewed")

    request = tool("csr ca --subject CN=a --san a.example")
    assert tool("public ca") in openssl("req", "-verify", "-pubkey", "-noout", data=request)


def test_a_chain_from_an_ml_dsa_authority_joins_an_ml_kem_key():
    authority = new_key("ML-DSA-65").file
    root = openssl("req", "-new", "-x509", "-key", authority, "-subj", "/CN=Root")
    tool("generate a --type ml-kem:768")
    leaf = openssl(
        *("x509", "-new", "-subj", "/CN=a", "-force_pubkey", write("a.pub", tool("public a"))),
        *("-CA", write("root.pem", root), "-CAkey", authority),
    )
    tool("store a -", stdin=root + leaf)
    assert tool("cert a") == leaf + root
    assert json.loads(tool("list a --json"))[0]["type"] == "ml-kem:768"
