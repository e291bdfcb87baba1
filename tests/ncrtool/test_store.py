# SPDX-License-Identifier: GPL-2.0-or-later
"""Taking keys in and out. test_keyfile.py has the formats themselves."""

import base64
import os
import pty
import resource
import subprocess
import termios

import pytest
from cryptography.hazmat.primitives import serialization as ser
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.hashes import SHA256

import samples
from running import (
    BAD_INPUT,
    CONFLICT,
    NOT_FOUND,
    REFUSED,
    USAGE,
    fails,
    listing,
    says,
    shell,
    tool,
    write,
)
from samples import items, key, private, public, tlv
from support.ncr_ioctl import setting
from support.ncr_keys import odd_rsa

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("fresh")]

DER, PEM = ser.Encoding.DER, ser.Encoding.PEM
TRADITIONAL, OPENSSH = ser.PrivateFormat.TraditionalOpenSSL, ser.PrivateFormat.OpenSSH


@pytest.mark.parametrize(
    "kind", ["rsa", "p256", "ed25519", pytest.param("p521", marks=pytest.mark.full)]
)
def test_a_key_comes_back_as_it_went_in(kind):
    tool("store a - --exportable", stdin=private(key(kind), PEM, OPENSSH))
    assert private(ser.load_pem_private_key(tool("export a"), None)) == private(key(kind))
    assert tool("public a") == public(key(kind))
    line = key(kind).public_key().public_bytes(ser.Encoding.OpenSSH, ser.PublicFormat.OpenSSH)
    assert tool("public a --format ssh") == line + b" a\n"


def test_an_imported_key_is_marked_and_not_exportable():
    write("key.der", private(key("p256"), DER))
    assert "'key.der' still holds the key" in says("store a key.der")
    fails(REFUSED, "not exportable", "export a")
    fails(CONFLICT, "exists", "store a key.der")
    shell("ncrtool store b <(cat key.der) --password-file /nonexistent")
    rows = listing()
    assert (rows["a"]["origin"], rows["a"]["flags"]) == ("imported", ["external"])
    assert rows["a"]["id"] != rows["b"]["id"]


def test_password_files():
    word = "pass wörd"
    write("key", private(key("p256"), PEM, TRADITIONAL, word.encode()))
    for number, saved in enumerate(
        [
            word.encode(),
            f"{word}\r\nsecond line".encode("utf-8-sig"),
            f"{word}\r\n".encode("utf-16"),
            f"{word}\n".encode("latin-1"),
            f"{word} \n".encode(),
        ]
    ):
        tool(f"store k{number} key --password-file -", stdin=saved)
    fails(BAD_INPUT, "wrong password", "store a key --password-file -", stdin=b"password\n")
    fails(BAD_INPUT, "--password-file", "store a key")
    # This is what OpenSSL makes of a password file from Windows.
    write("key", private(key("p256"), PEM, TRADITIONAL, b"word\r"))
    tool("store a key --password-file -", stdin=b"word\r\n")


def test_the_password_is_asked_for_on_a_terminal_without_echo():
    write("key", private(key("p256"), password=b"sesame"))
    ours, theirs = pty.openpty()
    process = subprocess.Popen(["ncrtool", "store", "a", "key"], stdin=theirs)
    shown = b""
    while not shown.endswith(b"Password for 'key': "):
        shown += os.read(ours, 100)
    assert resource.prlimit(process.pid, resource.RLIMIT_CORE) == (0, 0)
    os.write(ours, b"sesame\n")
    assert process.wait() == 0
    assert os.read(ours, 100) == b"\r\n"
    assert termios.tcgetattr(theirs)[3] & termios.ECHO
    fails(USAGE, "binary", "sign a", stdout=theirs)


def with_item(der, index, body):
    parts = items(items(der)[0][1])
    parts[index] = (parts[index][0], body)
    return tlv(0x30, b"".join(tlv(*part) for part in parts))


def test_bad_keys_are_given_their_cause():
    sec1, other = (private(key("p256", which), DER, TRADITIONAL) for which in ("", "root"))
    for data, cause in [
        (public(key("rsa")), "only a public key"),
        (private(key("k256")), "unsupported type"),
        (private(key("rsa")) + private(key("p256")), "several private keys"),
        (with_item(private(key("rsa"), DER, TRADITIONAL), 3, b"\x03" * 255), "inconsistent"),
        (with_item(sec1, 1, items(items(other)[0][1])[1][1]), "inconsistent"),
        (private(key("rsa")) + samples.chain(key("p256"))[0], "does not match"),
    ]:
        fails(BAD_INPUT, cause, "store a -", stdin=data)
    fails(BAD_INPUT, "larger than 1 MiB", "store a /dev/zero")
    fails(BAD_INPUT, "directory", "store a .")
    fails(NOT_FOUND, "No such file", "store a missing")
    assert listing() == {}


def test_secret_keys():
    secret = bytes(range(16))
    text = secret.hex().encode()
    tool("store raw - --type aes --exportable", stdin=secret)
    tool("store hex - --type aes:128 --exportable", stdin=text + b"\r\n")
    tool("store b64 - --type aes --format base64 --exportable", stdin=base64.b64encode(secret))
    assert tool("export hex") == tool("export b64") == secret
    assert tool("export raw --format hex") == text + b"\n"
    for ambiguous in (text, base64.b64encode(secret), b"fifteen letters\n"):
        fails(BAD_INPUT, "add --format", "store a - --type aes", stdin=ambiguous)
    fails(BAD_INPUT, "aes:128, not aes:256", "store a - --type aes:256", stdin=secret)
    fails(BAD_INPUT, "unsupported size", "store a - --type aes", stdin=secret + b"\n")
    fails(REFUSED, "no public half", "public raw")


def test_a_public_key_alone():
    tool("store peer - --public", stdin=public(key("ed25519")))
    tool("verify peer", write("sig", key("ed25519").sign(b"hi")), stdin=b"hi")
    fails(NOT_FOUND, "only a public key", "sign peer")
    fails(BAD_INPUT, "holds a private key", "store b - --public", stdin=private(key("p256")))


def test_a_legacy_key_needs_the_switch():
    fails(REFUSED, "legacy", "store a -", stdin=private(key("dsa")))
    with setting("legacy", 1):
        tool("store a -", stdin=private(key("dsa"), PEM, OPENSSH))
        tool("verify a", write("sig", tool("sign a", stdin=b"hi")), stdin=b"hi")
    assert tool("public a") == public(key("dsa"))
    assert tool("uri a").startswith(b"pkcs11:token=NCR-extra;")


@pytest.mark.parametrize("primes", [(1024, 1023), (1088, 960)], ids=str)
def test_rsa_keys_of_odd_shapes_are_stored_and_sign(primes):
    theirs = odd_rsa(*primes).private_key()
    tool("store a - --exportable", stdin=private(theirs))
    assert tool("sign a", stdin=b"text") == theirs.sign(b"text", PKCS1v15(), SHA256())
    assert tool("export a") == private(theirs)


def test_a_short_rsa_key_needs_the_legacy_switch():
    fails(REFUSED, "parameters/legacy", "store a -", stdin=private(key("rsa1024")))
    with setting("legacy", 1):
        tool("store a -", stdin=private(key("rsa1024")))
        assert len(tool("sign a", stdin=b"text")) == 128
