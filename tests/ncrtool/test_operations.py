# SPDX-License-Identifier: GPL-2.0-or-later
"""Signing, encrypting, deriving and wrapping, each against OpenSSL."""

import hashlib
import hmac
import os
import random
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import cmac, hashes, keywrap, padding
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric import padding as rsa_padding
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from running import (
    BAD_INPUT,
    NOT_AUTHENTIC,
    REFUSED,
    USAGE,
    attempt,
    fails,
    listing,
    says,
    tool,
    write,
)
from samples import key, openssl, private, public
from support.ncr_ioctl import setting

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("fresh")]

CHUNK = 65536
DATA = random.Random(1).randbytes(2 * CHUNK + 5)
SECRET = bytes(range(32))
OAEP = rsa_padding.OAEP(rsa_padding.MGF1(hashes.SHA256()), hashes.SHA256(), None)
full = pytest.mark.full


@pytest.mark.parametrize(
    ("kind", "ours", "theirs"),
    [
        ("rsa:2048", "", "-digest sha256"),
        ("ec:p256", "", "-digest sha256"),
        ("ec:p384", "", "-digest sha256"),
        ("ec:p521", "--hash SHA-512", "-digest sha512"),
        ("ed25519", "", ""),
        pytest.param("rsa:3072", "--hash sha3-256", "-digest sha3-256", marks=full),
        pytest.param("rsa:4096", "", "-digest sha256", marks=full),
        pytest.param("dsa:2048", "", "-digest sha256", marks=full),
        (
            "rsa:2048",
            "--algorithm rsa-pss --hash sha384",
            "-digest sha384 -pkeyopt rsa_padding_mode:pss -pkeyopt rsa_pss_saltlen:digest",
        ),
    ],
)
def test_openssl_verifies_each_kind_of_signature(kind, ours, theirs):
    with setting("legacy", int("dsa" in kind)):
        tool(f"generate a --type {kind}")
        write("sig", tool(f"sign a {ours}", stdin=DATA))
        check = f"pkeyutl -verify -pubin -inkey pub -sigfile sig -rawin -in data {theirs}"
        write("pub", tool("public a"))
        write("data", DATA)
        openssl(*check.split())
        tool(f"verify a sig data {ours}")
        fails(NOT_AUTHENTIC, "signature is wrong", f"verify a sig {ours}", stdin=DATA + b"x")


def test_digests_and_raw_signatures():
    tool("store a -", stdin=private(key("p256")))
    raw = tool("sign a --prehashed --format raw", stdin=hashlib.sha256(b"hi").digest())
    assert len(raw) == 64
    tool("verify a --format raw", write("sig", raw), stdin=b"hi")
    fails(NOT_AUTHENTIC, "--format raw", "verify a sig", stdin=b"hi")
    fails(NOT_AUTHENTIC, "wrong", "verify a --format raw", write("sig", raw[1:]), stdin=b"hi")
    fails(USAGE, "choose from ecdsa", "sign a --algorithm rsa-pss")
    fails(REFUSED, "cannot encrypt", "encrypt a")


def test_macs():
    tool("store h - --type generic", stdin=SECRET)
    tool("store c - --type aes --usage sign", stdin=SECRET)
    expected = cmac.CMAC(algorithms.AES(SECRET))
    expected.update(DATA)
    assert tool("sign c", stdin=DATA) == expected.finalize()
    assert tool("sign h", stdin=DATA) == hmac.digest(SECRET, DATA, "sha256")
    tool("verify h", write("mac", hmac.digest(SECRET, b"", "sha256")))
    fails(NOT_AUTHENTIC, "wrong", "verify h", write("mac", hmac.digest(SECRET, b"", "sha256")[:16]))
    fails(REFUSED, "'c' may not encrypt, as its usage is sign", "encrypt c")


def open_as_documented(cipher, file):
    header, plain = file[:18], b""
    for number, at in enumerate(range(18, len(file), CHUNK + 16)):
        chunk = file[at : at + CHUNK + 16]
        nonce = (int.from_bytes(header[6:]) ^ number).to_bytes(12)
        last = bytes([len(chunk) < CHUNK + 16])
        plain += cipher.decrypt(nonce, chunk, header + number.to_bytes(8) + last)
    return plain


@pytest.mark.parametrize(
    ("kind", "number", "cipher"),
    [("aes", 17, aead.AESGCM), ("chacha20", 18, aead.ChaCha20Poly1305)],
)
def test_the_default_format(kind, number, cipher):
    tool(f"store a - --type {kind}", stdin=SECRET)
    nonces = set()
    for data in (b"", DATA[:CHUNK], DATA):
        file = tool("encrypt a", stdin=data)
        nonces.add(file[6:18])
        assert file[:6] == b"NCRE" + bytes([1, number])
        assert open_as_documented(cipher(SECRET), file) == data
        assert tool("decrypt a", stdin=file) == data
    assert len(nonces) == 3


def test_a_changed_file_does_not_decrypt():
    tool("generate a --type aes")
    tool("generate b --type aes")
    file = tool("encrypt a", stdin=DATA)
    head, one, two = file[:18], file[18 : 34 + CHUNK], file[34 + CHUNK : 50 + 2 * CHUNK]
    last = file[50 + 2 * CHUNK :]
    for damaged in (head, head + one + two, head + two + one + last, file[:-1], file + b"\n"):
        with open("out", "wb") as out:
            fails(NOT_AUTHENTIC, "decryption failed", "decrypt a", stdin=damaged, stdout=out)
        assert Path("out").read_bytes() == b""
    assert attempt("decrypt a", stdin=file[:-1]).returncode == NOT_AUTHENTIC
    fails(NOT_AUTHENTIC, "'b' is not its key", "decrypt b", stdin=file)
    fails(BAD_INPUT, "--algorithm", "decrypt a", stdin=DATA)
    fails(BAD_INPUT, "newer ncrtool", "decrypt a", stdin=b"NCRE\2" + file[5:])
    fails(USAGE, "without --algorithm", "encrypt a --iv 00")
    fails(REFUSED, "can always decrypt", "generate c --type aes --usage encrypt")
    tool("store c - --usage encrypt", stdin=private(key("rsa")))
    fails(REFUSED, "could not decrypt", "encrypt c")


def test_explicit_algorithms_give_the_standards_bytes():
    def encrypt(mode, data):
        return Cipher(algorithms.AES(SECRET), mode).encryptor().update(data)

    tool("store a - --type aes", stdin=SECRET)
    iv, padder = SECRET[:16], padding.PKCS7(128).padder()
    for options, expected in [
        ("aes-cbc-pad", encrypt(modes.CBC(iv), padder.update(DATA) + padder.finalize())),
        ("aes-ctr", encrypt(modes.CTR(iv), DATA)),
        ("aes-gcm --aad text:v1", aead.AESGCM(SECRET).encrypt(iv, DATA, b"v1")),
    ]:
        options = f"a --iv {iv.hex()} --algorithm {options}"
        assert tool(f"encrypt {options}", stdin=DATA) == expected
        assert tool(f"decrypt {options}", stdin=expected) == DATA
    fails(NOT_AUTHENTIC, "decryption failed", f"decrypt {options}", stdin=expected[1:])
    fails(USAGE, "needs --iv", "encrypt a --algorithm aes-cbc")
    fails(BAD_INPUT, "block", "encrypt a --algorithm aes-ecb", stdin=b"short")


def test_rsa_encryption():
    tool("store a - --usage decrypt", stdin=private(key("rsa")))
    assert key("rsa").decrypt(tool("encrypt a", stdin=b"hi"), OAEP) == b"hi"
    assert tool("decrypt a", stdin=key("rsa").public_key().encrypt(b"hi", OAEP)) == b"hi"
    fails(NOT_AUTHENTIC, "decryption failed", "decrypt a", stdin=b"\1" * 256)
    fails(BAD_INPUT, "too long for RSA", "encrypt a", stdin=DATA)


def test_only_ed25519_and_raw_aead_have_a_limit():
    tool("generate e --type ed25519")
    tool("generate a --type aes")
    raw = f"a --algorithm aes-gcm --iv {bytes(12).hex()}"
    with setting("max_input", 2 * CHUNK):
        tool("sign e", stdin=DATA[: 2 * CHUNK])
        fails(BAD_INPUT, "at most 131072 bytes", "sign e", stdin=DATA)
        assert "max_input" in says(f"encrypt {raw}", stdin=DATA)
        fails(BAD_INPUT, "at most 131072 bytes", f"decrypt {raw}", stdin=DATA + bytes(16))
        assert tool("decrypt a", stdin=tool("encrypt a", stdin=DATA)) == DATA


def peak_memory(command, source, sink):
    """In KiB, read when it has taken in all but the end of its input."""
    with open(sink, "wb") as out:
        process = subprocess.Popen(["ncrtool", *command.split()], stdin=subprocess.PIPE, stdout=out)
    process.stdin.write(source)
    process.stdin.flush()
    status = Path(f"/proc/{process.pid}/status").read_text()
    process.stdin.close()
    assert process.wait() == 0
    return int(status.split("VmHWM:")[1].split()[0])


@pytest.mark.parametrize("size", [8 << 20, pytest.param(80 << 20, marks=full)])
def test_streams_take_constant_memory(size):
    tool("generate s --type ec:p256")
    tool("generate a --type chacha20")
    peaks = []
    for data in (bytes(1 << 18), bytes(size)):
        peaks.append([peak_memory("sign s", data, "sig"), peak_memory("encrypt a", data, "file")])
        peaks[-1].append(peak_memory("decrypt a", Path("file").read_bytes(), "plain"))
        assert os.path.getsize("plain") == len(data)
    assert all(large - small < 2048 for small, large in zip(*peaks, strict=True)), peaks


def test_key_agreement():
    tool("generate x --type x25519")
    tool("store e - --usage derive", stdin=private(key("p256")))
    write("peer", public(key("p256", "root")))
    tool("derive one --from e --peer peer --exportable")
    assert tool("export one") == key("p256", "root").exchange(ec.ECDH(), key("p256").public_key())
    fails(BAD_INPUT, "needs one of type x25519", "derive two --from x --peer peer")
    fails(USAGE, "needs --peer", "derive two --from x")


@pytest.mark.parametrize("kind", ["x25519", pytest.param("dh:ffdhe2048", marks=full)])
def test_key_agreement_with_openssl(kind):
    tool(f"generate a --type {kind}")
    write("ours", tool("public a"))
    options = ["DH", "-pkeyopt", "group:ffdhe2048"] if "dh" in kind else ["x25519"]
    write("theirs", openssl("genpkey", "-algorithm", *options))
    peer = openssl("pkey", "-in", "theirs", "-pubout")
    tool("derive b --from a --peer - --type aes:128 --exportable", stdin=peer)
    assert tool("export b") == openssl(*"pkeyutl -derive -inkey theirs -peerkey ours".split())[-16:]


def test_hkdf():
    tool("store a - --type generic --usage derive", stdin=SECRET)
    command = "derive b --from a --salt 0102 --info text:c --type generic:384"
    fails(REFUSED, "exportable", f"{command} --exportable")
    tool(command)
    expected = HKDF(hashes.SHA256(), 48, b"\1\2", b"c").derive(SECRET)
    assert tool("sign b") == hmac.digest(expected, b"", "sha256")


@pytest.mark.parametrize(
    ("options", "unwrap"),
    [("", keywrap.aes_key_unwrap_with_padding), ("--algorithm rfc3394", keywrap.aes_key_unwrap)],
)
def test_wrapping_with_aes(options, unwrap):
    tool("store kek - --type aes --wrapping", stdin=SECRET)
    tool("store a - --wrappable", stdin=private(key("ed25519")))
    wrapped = tool(f"wrap a --with kek {options}")
    assert unwrap(SECRET, wrapped).startswith(b"NCR-WRAP")
    tool("unwrap b - --with kek --owner nobody --group www-data", stdin=wrapped)
    assert tool("sign b", user="www-data") == key("ed25519").sign(b"")
    assert tool("public b") == public(key("ed25519"))
    fails(NOT_AUTHENTIC, "damaged", "unwrap c - --with kek", stdin=wrapped[:-1])
    fails(REFUSED, "never gain", "unwrap c - --with kek --exportable", stdin=wrapped)


def test_bare_payloads_from_elsewhere():
    tool("store aes - --type aes --wrapping", stdin=SECRET)
    tool("store rsa - --wrapping", stdin=private(key("rsa")))
    secret = SECRET[8:24]
    for name, kek, payload in [
        ("kw", "aes", keywrap.aes_key_wrap(SECRET, secret)),
        ("kwp", "aes", keywrap.aes_key_wrap_with_padding(SECRET, secret)),
        ("oaep", "rsa", key("rsa").public_key().encrypt(secret, OAEP)),
    ]:
        tool(f"unwrap {name} - --with {kek} --type generic", stdin=payload)
        assert tool(f"sign {name}") == hmac.digest(secret, b"", "sha256")
    fails(USAGE, "--type", "unwrap b - --with rsa", stdin=payload)
    assert listing()["kw"]["flags"] == ["external"]


def test_wrapping_refusals():
    tool("generate weak --type aes:128 --wrapping")
    tool("generate strong --type aes:256 --wrapping")
    tool("generate a --type aes:256 --wrappable --owner www-data")
    tool("generate fixed --type aes:128")
    fails(REFUSED, "too weak", "wrap a --with weak")
    fails(REFUSED, "not wrappable", "wrap fixed --with strong")
    fails(REFUSED, "not a wrapping key", "wrap a --with fixed")
    fails(REFUSED, "another user's", "wrap a --with strong", user="www-data")
    for command in ("decrypt strong", "decrypt strong --algorithm aes-ecb"):
        fails(REFUSED, "may not decrypt", command, stdin=tool("wrap a --with strong"))
