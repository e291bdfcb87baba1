# SPDX-License-Identifier: GPL-2.0-or-later
"""Checks what clients produce, against a certificate that they had no part in."""

from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa

from support.shell import Shell


def _public_half(holder: x509.Certificate | x509.CertificateSigningRequest) -> bytes:
    form = serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    return holder.public_key().public_bytes(*form)


def assert_signed(certificate: Path) -> None:
    """The files message and message.sig lie beside the certificate."""
    key = x509.load_pem_x509_certificate(certificate.read_bytes()).public_key()
    signed = [certificate.with_name(name).read_bytes() for name in ("message.sig", "message")]
    if isinstance(key, rsa.RSAPublicKey):
        key.verify(signed[0], signed[1], padding.PKCS1v15(), hashes.SHA256())
    else:
        assert isinstance(key, ec.EllipticCurvePublicKey)
        key.verify(signed[0], signed[1], ec.ECDSA(hashes.SHA256()))


def assert_requested(certificate: Path) -> None:
    """The file request.csr lies beside the certificate."""
    request = x509.load_pem_x509_csr(certificate.with_name("request.csr").read_bytes())
    known = x509.load_pem_x509_certificate(certificate.read_bytes())
    assert request.is_signature_valid
    assert request.subject.rfc4514_string() == "CN=example.org"
    assert _public_half(request) == _public_half(known)


def assert_holds(shell: Shell, name: str, certificate: str) -> None:
    """The stored key NAME signs for that certificate, which is in the shell's folder."""
    shell.run(f"ncrtool sign {name} <message >message.sig")
    assert_signed(shell.folder / certificate)


def assert_not_exportable(shell: Shell, name: str) -> None:
    assert "is not exportable" in shell.fail(f"ncrtool export {name}")
