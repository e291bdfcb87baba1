# SPDX-License-Identifier: GPL-2.0-or-later
"""Keys and certificates for the tests to store."""

import datetime
import functools
import subprocess
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as ser
from cryptography.hazmat.primitives.asymmetric import dsa, ec, ed25519, rsa, x25519

MAKERS: dict[str, Any] = {
    "rsa": lambda: rsa.generate_private_key(65537, 2048),
    "rsa1024": lambda: rsa.generate_private_key(65537, 1024),
    "p256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "p384": lambda: ec.generate_private_key(ec.SECP384R1()),
    "p521": lambda: ec.generate_private_key(ec.SECP521R1()),
    "k256": lambda: ec.generate_private_key(ec.SECP256K1()),
    "ed25519": ed25519.Ed25519PrivateKey.generate,
    "x25519": x25519.X25519PrivateKey.generate,
    "dsa": lambda: dsa.generate_private_key(1024),
}


@functools.cache
def key(kind: str, _which: str = "") -> Any:
    """The same key for the same arguments."""
    return MAKERS[kind]()


def private(
    of: Any,
    encoding: ser.Encoding = ser.Encoding.PEM,
    form: ser.PrivateFormat = ser.PrivateFormat.PKCS8,
    password: bytes = b"",
) -> bytes:
    encryption = ser.BestAvailableEncryption(password) if password else ser.NoEncryption()
    return bytes(of.private_bytes(encoding, form, encryption))


def public(of: Any, encoding: ser.Encoding = ser.Encoding.PEM) -> bytes:
    return bytes(of.public_key().public_bytes(encoding, ser.PublicFormat.SubjectPublicKeyInfo))


def certificate(of: Any, subject: str, signer: Any, issuer: str, days: int = 30) -> bytes:
    now = datetime.datetime.now()
    return (
        x509.CertificateBuilder()
        .subject_name(x509.Name.from_rfc4514_string(f"CN={subject}"))
        .issuer_name(x509.Name.from_rfc4514_string(f"CN={issuer}"))
        .public_key(of.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(days=1))
        .not_valid_after(now + datetime.timedelta(days=days))
        .sign(signer, hashes.SHA256())
        .public_bytes(ser.Encoding.PEM)
    )


def chain(of: Any, days: int = 30) -> list[bytes]:
    """A leaf for the key, an intermediate and a root."""
    root, middle = key("p256", "root"), key("p256", "middle")
    return [
        certificate(of, "leaf", middle, "middle", days),
        certificate(middle, "middle", root, "root"),
        certificate(root, "root", root, "root"),
    ]


def openssl(*args: object, stdin: bytes = b"") -> bytes:
    done = subprocess.run(["openssl", *map(str, args)], input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def tlv(tag: int, body: bytes) -> bytes:
    size = len(body).to_bytes(3, "big").lstrip(b"\0")
    head = bytes([len(body)]) if len(body) < 128 else bytes([128 + len(size)]) + size
    return bytes([tag]) + head + body


def items(der: bytes) -> list[tuple[int, bytes]]:
    """The tag and the body of each item."""
    found = []
    while der:
        start = 2 + (der[1] - 128 if der[1] > 128 else 0)
        size = int.from_bytes(der[2:start], "big") if der[1] > 128 else der[1]
        found.append((der[0], der[start : start + size]))
        der = der[start + size :]
    return found
