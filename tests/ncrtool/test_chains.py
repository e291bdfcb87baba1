# SPDX-License-Identifier: GPL-2.0-or-later
"""A chain that verifies as a file verifies once stored."""

import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from running import CONFLICT, fails, says, tool
from samples import certificate, items, key, private, tlv
from support.ncr_vectors import VECTORS

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("fresh")]

UTF8, PRINTABLE, TELETEX, UNIVERSAL, BMP = 0x0C, 0x13, 0x14, 0x1C, 0x1E
LEAF, OLD, NEW, ROOT = (key("p256", which) for which in ("", "middle", "new", "root"))


def stored(name, *certs):
    tool(f"store {name} -", stdin=private(LEAF) + b"".join(certs))
    return tool(f"cert {name}")


def part(tag, value, oid=b"\x55\4\3"):
    return tlv(0x30, tlv(6, oid) + tlv(tag, value))


def with_name(pem, index, rdn, signer):
    """Field 3 is the issuer, and 5 the subject."""
    cert = x509.load_pem_x509_certificate(pem)
    fields = items(items(cert.tbs_certificate_bytes)[0][1])
    fields[index] = (0x30, tlv(0x31, rdn))
    signed = tlv(0x30, b"".join(tlv(*field) for field in fields))
    signature = tlv(3, b"\0" + signer.sign(signed, ec.ECDSA(hashes.SHA256())))
    return ssl.DER_cert_to_PEM_cert(tlv(0x30, signed + tlv(*fields[2]) + signature)).encode()


def test_names_are_compared_as_rfc_5280_says():
    unit = part(UTF8, b"unit", b"\x55\4\x0b")
    cafe = part(UTF8, "Café CA".encode())
    for number, (issuer, subject, same) in enumerate(
        [
            (part(UTF8, b"Some CA"), part(PRINTABLE, b"  sOME   ca "), True),
            (cafe, part(BMP, "CAFE\u0301\u00a0CA".encode("utf-16-be")), True),
            (cafe, part(TELETEX, "Café CA".encode("latin-1")), True),
            (cafe + unit, unit + part(UNIVERSAL, "café ca".encode("utf-32-be")), True),
            (cafe, part(UTF8, "CaféCA".encode()), False),
            (part(UTF8, b"unit"), unit, False),
        ]
    ):
        leaf = with_name(certificate(LEAF, "leaf", OLD, "x"), 3, issuer, OLD)
        middle = with_name(certificate(OLD, "x", ROOT, "root"), 5, subject, ROOT)
        assert stored(f"k{number}", middle, leaf) == leaf + middle * same, number


def test_a_change_of_the_cas_key_is_followed():
    leaf, link = certificate(LEAF, "leaf", NEW, "CA"), certificate(NEW, "CA", OLD, "CA")
    old, root = certificate(OLD, "CA", ROOT, "root"), certificate(ROOT, "root", ROOT, "root")
    assert stored("a", old, root, link, leaf) == leaf + link + old + root


def test_every_path_to_a_root_is_kept():
    leaf, own = certificate(LEAF, "leaf", NEW, "CA"), certificate(NEW, "CA", NEW, "CA")
    cross, root = certificate(NEW, "CA", ROOT, "root"), certificate(ROOT, "root", ROOT, "root")
    assert stored("a", leaf, own, cross, root) == leaf + own + cross + root


def test_a_renewal_under_a_new_key_drops_the_old_issuer():
    stored("a", certificate(LEAF, "leaf", OLD, "CA"), certificate(OLD, "CA", ROOT, "root"))
    renewed = certificate(LEAF, "leaf", NEW, "CA", days=60)
    assert "replaced" in says("store a -", stdin=renewed)
    assert tool("cert a") == renewed


def test_a_certificate_from_a_ca_of_the_same_name_is_not_self_signed():
    issued, own = certificate(LEAF, "CA", OLD, "CA"), certificate(LEAF, "CA", LEAF, "CA", days=60)
    assert stored("a", own, issued) == issued
    fails(CONFLICT, "is self-signed", "store a -", stdin=own)


@pytest.mark.full
@pytest.mark.parametrize(
    "names",
    [
        "ValidNameChainingWhitespaceTest3EE GoodCACert",
        "ValidNameChainingCapitalizationTest5EE GoodCACert",
        "ValidUTF8StringCaseInsensitiveMatchTest11EE UTF8StringCaseInsensitiveMatchCACert",
        "ValidRolloverfromPrintableStringtoUTF8StringTest10EE "
        "RolloverfromPrintableStringtoUTF8StringCACert",
        "ValidBasicSelfIssuedOldWithNewTest1EE BasicSelfIssuedNewKeyOldWithNewCACert "
        "BasicSelfIssuedNewKeyCACert",
        "ValidBasicSelfIssuedNewWithOldTest3EE BasicSelfIssuedOldKeyNewWithOldCACert "
        "BasicSelfIssuedOldKeyCACert",
    ],
)
def test_nists_paths(names):
    files = [VECTORS / f"x509/PKITS_data/certs/{name}.crt" for name in names.split()]
    certs = [ssl.DER_cert_to_PEM_cert(file.read_bytes()).encode() for file in files]
    tool("store a -", stdin=b"".join(reversed(certs)))
    assert tool("cert a") == b"".join(certs)
