# SPDX-License-Identifier: GPL-2.0-or-later
"""A stored key does what its file did, and the options of 'store' are obeyed or refused."""

import json

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as ser
from cryptography.hazmat.primitives.asymmetric import ec, padding

import samples
from running import CONFLICT, NOT_FOUND, REFUSED, USAGE, fails, listing, says, tool, write
from samples import items, key, openssl, private, public, tlv
from support import libncr
from support.ncr_ioctl import setting

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("fresh")]

DER = ser.Encoding.DER


def pss_key(*limits):
    """The sample RSA key, with the algorithm that OpenSSL writes for those limits."""
    options = [word for limit in limits for word in ("-pkeyopt", f"rsa_pss_keygen_{limit}")]
    made = openssl(
        "genpkey", "-algorithm", "RSA-PSS", "-pkeyopt", "rsa_keygen_bits:1024", *options,
    )  # fmt: skip
    made = openssl("pkcs8", "-topk8", "-nocrypt", "-outform", "DER", stdin=made)
    ours = private(key("rsa"), DER)
    (version, algorithm, _), (*_, value) = (items(items(der)[0][1]) for der in (made, ours))
    return tlv(0x30, b"".join(tlv(*part) for part in (version, algorithm, value)))


def test_an_rsa_key_still_decrypts():
    notes = says("store a -", stdin=private(key("rsa")))
    assert "usage sign,verify,encrypt,decrypt" in notes
    assert "so remove that" in notes
    mail = key("rsa").public_key().encrypt(b"hello", padding.PKCS1v15())
    assert tool("decrypt a --algorithm rsa-pkcs1", stdin=mail) == b"hello"
    assert tool("sign a") == key("rsa").sign(b"", padding.PKCS1v15(), hashes.SHA256())


def test_an_ec_key_still_agrees():
    assert "usage sign,verify,derive" in says("store a -", stdin=private(key("p256")))
    peer = key("p256", "root")
    tool("derive b --from a --exportable --peer", write("peer", public(peer)))
    assert tool("export b") == peer.exchange(ec.ECDH(), key("p256").public_key())


def test_a_use_is_lost_only_by_choice_and_the_file_is_then_not_called_spare():
    with setting("separate_uses", 1):
        fails(REFUSED, "choose one with --usage", "store a -", stdin=private(key("rsa")))
        notes = says("store a - --usage sign", stdin=private(key("rsa")))
    assert "only that can encrypt,decrypt with it" in notes
    assert "remove" not in notes


def pkcs(oid):
    return tlv(6, bytes.fromhex("2a864886f70d01" + oid))


def typed(oid, value, attributes=b""):
    return tlv(0x30, pkcs(oid) + tlv(0xA0, value) + attributes)


def pkcs12(bags):
    safes = tlv(0x30, typed("0701", tlv(4, tlv(0x30, bags))))
    return tlv(0x30, tlv(2, b"\3") + typed("0701", tlv(4, safes)))


def test_every_key_of_a_pkcs12_file_is_stored():
    alias = tlv(0x31, tlv(0x30, pkcs("0914") + tlv(0x31, tlv(0x1E, "mail".encode("utf-16-be")))))
    bags = typed("0c0a0101", private(key("p256"), DER), alias)
    bags += typed("0c0a0101", private(key("ed25519"), DER))
    says("store site -", stdin=pkcs12(bags))
    for name, kind in ("site-mail", "p256"), ("site-2", "ed25519"):
        assert tool(f"public {name}") == public(key(kind))


def test_a_file_that_is_still_needed_is_not_called_spare():
    bag = typed("0c0a0101", private(key("p256"), DER))
    assert "so remove that" in says("store a -", stdin=pkcs12(bag))
    notes = says("store b -", stdin=pkcs12(bag + typed("0c0a0105", tlv(0x30, b""))))
    assert "secrets that were not stored" in notes
    assert "only from a file" in says("store c -", stdin=private(key("ed25519")))


def test_deleting_a_key_spares_data_of_that_name():
    store = libncr.Store("/var/lib/ncr/keys")
    store.add(libncr.Object.new("DATA", LABEL=b"a", VALUE=b"precious"))
    tool("generate a --type ed25519")
    tool("delete a")
    assert [item["VALUE"] for item in store.find()] == [b"precious"]
    tool("delete a")
    assert store.find() == []


def test_unwrapping_with_other_flags_keeps_the_uses():
    tool("store a - --wrappable", stdin=private(key("rsa")))
    tool("generate kek --type aes --wrapping")
    made = tool("unwrap b - --with kek --wrappable --id 07 --json", stdin=tool("wrap a --with kek"))
    assert json.loads(made)["id"] == "07"
    assert json.loads(made)["usage"] == ["sign", "verify", "encrypt", "decrypt"]


@pytest.mark.parametrize(
    ("limits", "digest"),
    [
        pytest.param((), "sha256", marks=pytest.mark.full),
        (("md:sha384", "mgf1_md:sha384", "saltlen:48"), "sha384"),
    ],
)
def test_a_pss_key_keeps_its_public_key_and_limits(limits, digest):
    write("key", pss_key(*limits))
    assert "for PSS alone, usage sign,verify," in says("store a key --exportable")
    write("public", openssl("pkey", "-in", "key", "-pubout"))
    assert tool("public a") == openssl("pkey", "-in", "key", "-pubout")
    assert tool("export a") == openssl("pkey", "-in", "key")
    write("sig", tool("sign a"))
    openssl("dgst", f"-{digest}", "-verify", "public", "-signature", "sig")
    tool("verify a sig")
    fails(REFUSED, "RSA-PSS alone", "sign a --algorithm rsa-pkcs1")
    if limits:
        fails(REFUSED, "limited to SHA-384", "sign a --hash sha256")

    write("cert", tool("cert a --subject CN=a"))
    openssl("verify", "-CAfile", "cert", "-check_ss_sig", "cert")
    assert openssl("x509", "-in", "cert", "-noout", "-pubkey") == tool("public a")
    # The same numbers, stored as a plain RSA key, still go with that certificate.
    tool("store b -", stdin=private(key("rsa")) + tool("cert a"))


def test_the_id_is_obeyed():
    leaf = samples.chain(key("p256"))[0]
    tool("store pair - --id 0102", stdin=private(key("p256")) + leaf)
    tool("store secret - --id 03 --type aes", stdin=bytes(range(16)))
    tool("store public - --id 04 --public", stdin=public(key("p256")))
    tool("store cert - --id 05", stdin=leaf)
    fails(CONFLICT, "another id", "store cert - --id 06", stdin=private(key("p256")))
    fails(NOT_FOUND, "with that id", "store pair - --id 06", stdin=leaf)
    tool("store cert - --id 05", stdin=private(key("p256")))
    rows = json.loads(tool("list --json"))
    assert [(row["name"], row["id"], row["certificate"]) for row in rows] == [
        ("cert", "05", True),
        ("pair", "0102", True),
        ("public", "04", False),
        ("secret", "03", False),
    ]


def test_no_option_is_passed_over_in_silence():
    leaf = samples.chain(key("p256"))[0]
    for data, how, options in [
        (bytes(16), "--type aes", ["--replace", "--password-file=x"]),
        (public(key("p256")), "--public", ["--replace", "--exportable", "--group=users"]),
        (leaf, "", ["--type=ec:p256", "--usage=sign"]),
    ]:
        for option in options:
            fails(USAGE, f"takes no {option.split('=')[0]}", f"store a - {how}", option, stdin=data)
    fails(USAGE, "does not derive", "store a - --public --usage derive", stdin=public(key("p256")))
    assert listing() == {}
    notes = says("store a - --owner www-data --password-file x", stdin=private(key("p256")))
    assert "--password-file was not read" in notes
    for option in ("--owner=root", "--group=root"):
        fails(CONFLICT, "ncrtool chown", "store a -", option, stdin=leaf)
    tool("store a - --owner www-data", stdin=leaf)
