# SPDX-License-Identifier: GPL-2.0-or-later
"""The key-file parser, natively and under the sanitizers, on what OpenSSL and OpenSSH write."""

import base64
import ctypes
import errno
import hashlib
import hmac
import json
import ssl
import subprocess
import textwrap
from pathlib import Path

import cryptography_vectors
import pytest
from cryptography.hazmat.primitives import serialization as ser

import samples
from samples import items, key, openssl, private, public, tlv
from support.paths import BUILD

pytestmark = pytest.mark.host

DER, PEM = ser.Encoding.DER, ser.Encoding.PEM
TRADITIONAL = ser.PrivateFormat.TraditionalOpenSSL
LEGACY = ("-provider", "legacy", "-provider", "default")
PASSWORD = "correct horse"
PASSOUT = ("-passout", f"pass:{PASSWORD}")
VECTORS = Path(cryptography_vectors.__file__).parent


def parse(data, password="", *more):
    done = subprocess.run(
        [BUILD / "tests/ncrtool/keyfile-dump", password, *more], input=data, capture_output=True
    )
    assert not done.stderr, done.stderr.decode()
    return [line.split(" ", 1) for line in done.stdout.decode(errors="replace").splitlines()]


def found(what, data, password=""):
    lines = parse(data, password)
    assert lines[0][0] != "error", lines
    return [bytes.fromhex(value) for kind, value in lines if kind == what]


def secrets_of(of):
    if not hasattr(of, "private_numbers"):
        return [int.from_bytes(private(of, DER)[-32:])]
    numbers, names = of.private_numbers(), ("private_value", "x", "d", "p", "q")
    return [getattr(numbers, name) for name in names if hasattr(numbers, name)]


def assert_holds(data, expected, password=""):
    (kind, values), *_ = parse(data, password)
    assert kind == "private", values
    assert [int(value, 16) for value in values.split()] == secrets_of(expected)


def assert_refused(data, error, cause, password=""):
    ((kind, text),) = parse(data, password)
    assert (kind, text.split()[0]) == ("error", str(error)), text
    assert cause in text


def assert_opens_only_with(data, expected, password=PASSWORD):
    assert_holds(data, expected, password)
    for wrong in ("", password + "x"):
        assert_refused(data, errno.EKEYREJECTED, "password", wrong)


def pkcs8(*options):
    return openssl("pkcs8", "-topk8", *LEGACY, *PASSOUT, *options, stdin=private(key("p256")))


def pkcs12(folder, *options, password=PASSWORD, of="p256"):
    (folder / "in.pem").write_bytes(private(key(of)) + b"".join(samples.chain(key(of))))
    return openssl(
        "pkcs12", "-export", *LEGACY, "-in", folder / "in.pem", "-passout", f"pass:{password}",
        *options,
    )  # fmt: skip


def ssh_keygen(folder, *options):
    """Returns the new file, and its key as Python reads it once ssh-keygen has decrypted it."""
    path = folder / "id"
    subprocess.run(["ssh-keygen", "-q", "-f", path, "-N", PASSWORD, *options], check=True)
    encrypted = path.read_bytes()
    subprocess.run(
        ["ssh-keygen", "-q", "-p", "-f", path, "-P", PASSWORD, "-N", ""],
        check=True,
        capture_output=True,
    )
    return encrypted, ser.load_ssh_private_key(path.read_bytes(), None)


@pytest.mark.parametrize("encoding", [PEM, DER])
@pytest.mark.parametrize("kind", ["rsa", "p256", "p384", "p521", "dsa", "ed25519", "x25519"])
def test_plain_keys(kind, encoding):
    assert_holds(private(key(kind), encoding), key(kind))
    if "25519" not in kind:
        assert_holds(private(key(kind), encoding, TRADITIONAL), key(kind))


@pytest.mark.parametrize("options", [(), ("-param_enc", "explicit"), ("-conv_form", "compressed")])
def test_ec_parameters_before_the_key(options):
    data = openssl("ecparam", "-name", "prime256v1", "-genkey", *options)
    named = openssl("ec", "-param_enc", "named_curve", "-conv_form", "uncompressed", stdin=data)
    assert data.startswith(b"-----BEGIN EC PARAMETERS")
    assert_holds(data, ser.load_pem_private_key(named, None))


@pytest.mark.parametrize(
    "cipher",
    "aes128 aes192 aes256 aes-128-cfb aes-256-ofb aes-256-ctr des3 des des-ede-cbc des-ede3-cfb "
    "camellia128 camellia192 camellia256 seed bf cast rc2 rc2-40-cbc rc2-64-cbc".split(),
)
def test_traditional_encryption(cipher):
    data = openssl("ec", *LEGACY, f"-{cipher}", *PASSOUT, stdin=private(key("p256")))
    assert b"DEK-Info" in data
    assert_opens_only_with(data, key("p256"))


@pytest.mark.parametrize(
    "options",
    [f"-v1 PBE-{name}" for name in ("MD5-DES", "SHA1-DES", "MD5-RC2-64", "SHA1-RC2-64")]
    + [f"-v1 PBE-SHA1-{name}" for name in "3DES 2DES RC2-40 RC2-128 RC4-40 RC4-128".split()]
    + [
        f"-v2 {name}"
        for name in "aes128 aes192 aes256 aes-128-ofb aes-256-cfb des3 des camellia128 "
        "camellia192 camellia256 seed cast rc2 rc2-40-cbc".split()
    ]
    + [
        f"-v2 aes256 -v2prf hmacWith{name}"
        for name in "MD5 SHA1 SHA224 SHA256 SHA384 SHA512 SHA512-224 SHA512-256".split()
    ]
    + ["-scrypt", "-scrypt -scrypt_N 256 -scrypt_r 3 -scrypt_p 2", "-noiter", "-outform DER"],
)
def test_pkcs8_encryption(options):
    assert_opens_only_with(pkcs8(*options.split()), key("p256"))


def test_pkcs8_with_an_empty_password_needs_none():
    data = openssl("pkcs8", "-topk8", "-passout", "pass:", stdin=private(key("p256")))
    assert b"ENCRYPTED" in data
    assert_holds(data, key("p256"))


@pytest.mark.parametrize("password", [PASSWORD, "pässwörd ✓ 🔑", ""])
@pytest.mark.parametrize(
    "options",
    [
        "",
        "-legacy",
        "-legacy -descert",
        "-legacy -nomac",
        "-keypbe NONE -certpbe NONE",
        "-macalg sha512 -nomaciter",
        "-macalg sha3-256 -keypbe camellia-256-cbc",
    ],
)
def test_pkcs12(tmp_path, options, password):
    data = pkcs12(tmp_path, *options.split(), password=password)
    (assert_opens_only_with if password else assert_holds)(data, key("p256"), password)
    assert len(found("cert", data, password)) == 3


def test_pkcs12_from_openssl_1_0_took_each_byte_for_a_character(tmp_path):
    data = pkcs12(tmp_path, "-legacy", password="pässwörd".encode().decode("latin-1"))
    assert_opens_only_with(data, key("p256"), "pässwörd")


def with_pbmac1(pfx, password, key_length=32):
    """Replaces the MAC with that of RFC 9579: PBKDF2 with SHA-256, and HMAC with SHA-512."""

    def typed(oid, *rest):
        return tlv(0x30, tlv(6, bytes.fromhex("2a864886f70d" + oid)) + b"".join(rest))

    version, content, _ = items(items(pfx)[0][1])
    data = items(items(content[1])[1][1])[0][1]
    mac_key = hashlib.pbkdf2_hmac("sha256", password.encode(), b"saltsalt", 100, key_length)
    cost = tlv(4, b"saltsalt") + tlv(2, b"\x64") + tlv(2, bytes([key_length]))
    derivation = typed("01050c", tlv(0x30, cost + typed("0209", tlv(5, b""))))
    algorithm = typed("01050e", tlv(0x30, derivation + typed("020b", tlv(5, b""))))
    mac = tlv(0x30, algorithm + tlv(4, hmac.digest(mac_key, data, "sha512")))
    mac = tlv(0x30, mac + tlv(4, b"NOT USED") + tlv(2, b"\1"))
    return tlv(0x30, tlv(*version) + tlv(*content) + mac)


@pytest.mark.parametrize("password", [PASSWORD, "pässword"])
def test_pkcs12_with_pbmac1(tmp_path, password):
    # Nothing is encrypted, so only the MAC can tell a wrong password.
    plain = pkcs12(tmp_path, "-keypbe", "NONE", "-certpbe", "NONE")
    assert_opens_only_with(with_pbmac1(plain, password), key("p256"), password)
    assert_refused(with_pbmac1(plain, password, 8), errno.EBADMSG, "PKCS#12 MAC", password)


@pytest.mark.parametrize(
    ("make", "certificates"),
    [
        (lambda _: openssl("ec", "-aria256", *PASSOUT, stdin=private(key("p256"))), 0),
        (lambda _: pkcs8("-v2", "aria-256-cbc", "-outform", "DER"), 0),
        (lambda folder: pkcs12(folder, "-keypbe", "aria-256-cbc"), 3),
        (lambda folder: pkcs12(folder, "-certpbe", "sm4-cbc"), 3),
        (lambda folder: pkcs12(folder, "-macalg", "ripemd160"), 3),
    ],
)
def test_the_advice_in_a_refusal_works(tmp_path, make, certificates):
    (tmp_path / "FILE").write_bytes(data := make(tmp_path))
    ((_, refusal),) = parse(data, PASSWORD)
    command = refusal.split("'")[1].split()
    subprocess.run([*command, "-passin", PASSOUT[1], *PASSOUT], cwd=tmp_path, check=True)
    converted = (tmp_path / "NEW").read_bytes()
    assert_opens_only_with(converted, key("p256"))
    assert len(found("cert", converted, PASSWORD)) == certificates


def test_pkcs12_with_a_null_password():
    """GnuTLS and Windows can encode the empty password as no bytes at all."""
    # Of the tools, only certtool offers that, and Debian 13's crashes at it.
    crypto, pointer = ctypes.CDLL("libcrypto.so.3"), ctypes.c_void_p
    for name in "BIO_new_mem_buf", "PEM_read_bio_PrivateKey", "PKCS12_create":
        getattr(crypto, name).restype = pointer
    pem, out = private(key("p256")), pointer()
    source = pointer(crypto.BIO_new_mem_buf(pem, len(pem)))
    loaded = pointer(crypto.PEM_read_bio_PrivateKey(source, None, None, None))
    bundle = pointer(crypto.PKCS12_create(None, b"x", loaded, None, None, 0, 0, 0, 0, 0))
    size = crypto.i2d_PKCS12(bundle, ctypes.byref(out))
    assert_holds(ctypes.string_at(out, size), key("p256"))


def test_pkcs12_in_ber_as_browsers_write_it(tmp_path):
    def endless(tag, body):
        return bytes([tag, 0x80]) + body + b"\0\0"

    ((_, pfx),) = items(pkcs12(tmp_path))
    version, (_, content), mac = items(pfx)
    oid, (_, value) = items(content)
    ((_, data),) = items(value)
    pieces = b"".join(tlv(4, data[at : at + 100]) for at in range(0, len(data), 100))
    content = endless(0x30, tlv(*oid) + endless(0xA0, endless(0x24, pieces)))
    assert_opens_only_with(endless(0x30, tlv(*version) + content + tlv(*mac)), key("p256"))


@pytest.mark.parametrize(
    ("name", "password"),
    [
        ("cert-key-aes256cbc", "cryptography"),
        ("cert-rc2-key-3des", "cryptography"),
        ("cert-none-key-none", "cryptography"),
        ("no-cert-key-aes256cbc", "cryptography"),
        ("no-password", ""),
        ("name-unicode-pwd", "password"),
    ],
)
def test_published_pkcs12_files(name, password):
    path = VECTORS / f"pkcs12/{name}.p12"
    pem = openssl("pkcs12", *LEGACY, "-in", path, "-nodes", "-passin", f"pass:{password}")
    assert_holds(path.read_bytes(), ser.load_pem_private_key(pem, None), password)


@pytest.mark.parametrize(
    "options",
    ["-t rsa -b 2048 -a 1", "-t ecdsa -a 1", "-t ecdsa -b 384 -a 1", "-t ecdsa -b 521 -a 1"]
    + ["-t ed25519"]
    + [
        f"-t ed25519 -a 2 -Z {cipher}"
        for cipher in "aes128-ctr aes192-ctr aes128-cbc aes256-cbc 3des-cbc aes128-gcm@openssh.com "
        "aes256-gcm@openssh.com chacha20-poly1305@openssh.com".split()
    ],
)
def test_openssh(tmp_path, options):
    encrypted, expected = ssh_keygen(tmp_path, *options.split())
    assert_opens_only_with(encrypted, expected)
    assert_holds((tmp_path / "id").read_bytes(), expected)
    rfc4716 = subprocess.check_output(["ssh-keygen", "-e", "-f", tmp_path / "id"])
    for data in ((tmp_path / "id.pub").read_bytes(), rfc4716):
        assert found("public", data) == [public(expected, DER)]


def test_openssh_dsa():
    data = private(key("dsa"), PEM, ser.PrivateFormat.OpenSSH)
    assert_holds(data, key("dsa"))


def rewrapped(text, width):
    lines = text.splitlines()
    first = lines.index("") + 1 if "" in lines else 1
    body = textwrap.wrap("".join(lines[first:-1]), width)
    return "\n".join([*lines[:first], *body, lines[-1]])


SAVED_AS = {
    "text around": lambda t: f"0 Here - as promised -- é:\n{t}\n-- \nBEGIN END: bye".encode(),
    "crlf": lambda t: t.replace("\n", "\r\n").encode(),
    "cr": lambda t: t.replace("\n", "\r").encode(),
    "bom": lambda t: t.encode("utf-8-sig"),
    "utf-16": lambda t: ("鍵\n" + t).replace("\n", "\r\n").encode("utf-16"),
    "utf-16-le": lambda t: t.encode("utf-16-le"),
    "utf-16-be": lambda t: t.encode("utf-16-be"),
    "utf-32": lambda t: t.encode("utf-32"),
    "utf-32-be": lambda t: ("\ufeff\n" + t).encode("utf-32-be"),
    "appended utf-16": lambda t: b"text\n" * 999 + t.encode("utf-16"),
    "yaml": lambda t: ("key: |\n" + textwrap.indent(t, "    ") + "next: 1\n").encode(),
    "tabs": lambda t: textwrap.indent(t, "\t").encode(),
    "no-break spaces": lambda t: textwrap.indent(t, "\xa0\xa0").replace(" ", "\xa0").encode(),
    "word processor": lambda t: t.replace("-----", "\u2014\u2013").encode(),
    "quoted mail": lambda t: textwrap.indent(t, "> ", lambda _: True).encode(),
    "trailing blanks": lambda t: t.replace("\n", " \t\n").encode(),
    "double spaced": lambda t: t.replace("\n", "\n\n").encode(),
    "no final newline": lambda t: t.strip().encode(),
    "joined": lambda t: t.replace("\n", "").encode(),
    "joined by spaces": lambda t: t.replace("\n", " ").encode(),
    "json": lambda t: json.dumps({"key": t.replace("\n", "\r\n")}).replace("/", "\\/").encode(),
    "json twice": lambda t: json.dumps(json.dumps(t)).encode(),
    "other width": lambda t: rewrapped(t, 37).encode(),
    "no padding": lambda t: t.replace("=", "").encode(),
    "base64 again": lambda t: base64.encodebytes(t.encode()),
    "twice": lambda t: (t + t).encode(),
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_pem_as_people_save_it(how):
    for form, password in [
        (ser.PrivateFormat.PKCS8, ""),
        (TRADITIONAL, PASSWORD),
        (ser.PrivateFormat.OpenSSH, ""),
    ]:
        text = private(key("rsa"), PEM, form, password.encode()).decode()
        assert_holds(SAVED_AS[how](text), key("rsa"), password)


def test_der_as_people_save_it():
    der = private(key("p256"), DER)
    mislabelled = private(key("p256")).replace(b"PRIVATE", b"RSA PRIVATE")
    for data in (der + b"\r\n", der + bytes(9), base64.b64encode(der), mislabelled):
        assert_holds(data, key("p256"))


def test_bundles(tmp_path):
    leaf, middle, root = samples.chain(key("p256"))
    expected = [ssl.PEM_cert_to_DER_cert(cert.decode()) for cert in (root, leaf, middle)]
    request = openssl(
        "req", "-new", "-subj", "/CN=a", "-key", "/dev/stdin", stdin=private(key("p256"))
    )
    bundle = root + request + private(key("p256")) + leaf + middle + leaf
    (tmp_path / "certs").write_bytes(root + leaf + middle)
    p7b = openssl("crl2pkcs7", "-nocrl", "-certfile", tmp_path / "certs")
    assert_holds(bundle, key("p256"))
    for data in (bundle, p7b, b"".join(expected)):
        assert found("cert", data) == expected
    assert found("cert", openssl("x509", "-addtrust", "serverAuth", stdin=root)) == expected[:1]
    assert_refused(request, errno.EBADMSG, "a certificate request")


def test_public_keys():
    pkcs1 = key("rsa").public_key().public_bytes(PEM, ser.PublicFormat.PKCS1)
    for data in (public(key("rsa")), public(key("rsa"), DER), pkcs1):
        assert parse(data) == [["public", public(key("rsa"), DER).hex()]]


def test_each_bad_file_is_given_its_cause():
    pem = private(key("p256"))
    lines = pem.splitlines(keepends=True)
    for data, error, cause in [
        (b"", errno.EBADMSG, "is empty"),
        (b"hello, world!\n", errno.EBADMSG, "no key or certificate"),
        (pem + private(key("rsa")), errno.EBADMSG, "several private keys"),
        (b"".join(lines[:-1]), errno.EBADMSG, "no END line"),
        (b"".join(lines[:-1]) + public(key("p256")), errno.EBADMSG, "no END line"),
        (b"".join(lines[1:]) + samples.chain(key("p256"))[0], errno.EBADMSG, "no BEGIN line"),
        (b"".join(lines[:2] + lines[3:]), errno.EBADMSG, "damaged or truncated private key"),
        (pem.replace(b"MI", b"M*", 1), errno.EBADMSG, "base64 is damaged"),
        (private(key("rsa"), DER)[:-1], errno.EBADMSG, "truncated"),
        (private(key("k256")), errno.ENOPKG, "unsupported"),
        (openssl("genpkey", "-algorithm", "ed448"), errno.ENOPKG, "unsupported"),
        (openssl("ecparam", "-name", "prime256v1"), errno.EBADMSG, "holds parameters"),
        (openssl("ec", "-aria256", *PASSOUT, stdin=pem), errno.ENOPKG, "cipher ARIA-256-CBC"),
        (b"PuTTY-User-Key-File-3: ssh-ed25519\n", errno.ENOPKG, "puttygen"),
        (b"\xfe\xed\xfe\xed\0\0\0\2", errno.ENOPKG, "keytool"),
        (pem + bytes(1 << 20), errno.E2BIG, "1 MiB"),
    ]:
        assert_refused(data, error, cause)


def with_cost(der, old, new):
    """Replaces an INTEGER anywhere in nested SEQUENCEs."""
    return b"".join(
        tlv(tag, with_cost(body, old, new) if tag == 0x30 else new if body == old else body)
        for tag, body in items(der)
    )


@pytest.mark.parametrize("cost", ["7fffffff", "0100000000", "01" + "00" * 9, "ff"])
def test_hostile_costs_are_refused_before_any_work(tmp_path, cost):
    for data in (
        pkcs8("-outform", "DER", "-iter", "2048"),
        pkcs8("-outform", "DER", "-v1", "PBE-MD5-DES"),
        pkcs8("-outform", "DER", "-v1", "PBE-SHA1-3DES"),
        pkcs8("-outform", "DER", "-scrypt", "-scrypt_N", "2048"),
        pkcs8("-outform", "DER", "-scrypt", "-scrypt_N", "2", "-scrypt_p", "2048"),
        pkcs12(tmp_path),
    ):
        assert_refused(
            with_cost(data, b"\x08\0", bytes.fromhex(cost)), errno.E2BIG, "too much work"
        )


def test_hostile_openssh_files(tmp_path):
    def changed(pem, old, new):
        first, *body, last = pem.splitlines()
        blob = base64.b64decode(b"".join(body))
        assert old in blob
        return first + base64.b64encode(blob.replace(old, new, 1)) + last

    encrypted, expected = ssh_keygen(tmp_path, "-t", "ed25519", "-a", "3")
    costly = changed(encrypted, b"\0\0\0\3\0\0\0\1", b"\0\1\0\0\0\0\0\1")
    assert_refused(costly, errno.E2BIG, "too much work")
    mismatched = changed((tmp_path / "id").read_bytes(), public(expected, DER)[-32:], bytes(32))
    assert_refused(mismatched, errno.EBADMSG, "inconsistent")


def test_damage_never_trips_a_sanitizer(tmp_path):
    encrypted = ssh_keygen(tmp_path, "-t", "ecdsa", "-a", "1")[0]
    for data, count in [
        (private(key("rsa"), DER), 2000),
        (private(key("p256"), PEM, TRADITIONAL, PASSWORD.encode()), 2000),
        (pkcs8("-outform", "DER", "-iter", "2"), 2000),
        (pkcs8("-outform", "DER", "-scrypt", "-scrypt_N", "2"), 1000),
        (pkcs12(tmp_path, "-legacy", "-nomac", "-noiter"), 2000),
        (pkcs12(tmp_path, "-keypbe", "NONE", "-certpbe", "NONE", "-nomac"), 2000),
        ((tmp_path / "id").read_bytes(), 2000),
        (encrypted, 40),
    ]:
        (_, refused), (kind, _), *_ = parse(data, PASSWORD, str(count))
        assert int(refused) > 0
        assert kind == "private"
