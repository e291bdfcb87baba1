# SPDX-License-Identifier: GPL-2.0-or-later
"""Certificates and requests."""

import ipaddress
import json
import ssl
import subprocess

import pytest
from cryptography import x509

import samples
from running import BAD_INPUT, CONFLICT, NOT_FOUND, USAGE, fails, listing, says, shell, tool, write
from samples import key, openssl, private, public
from support import libncr

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("fresh")]


def alt_names(signed):
    found = [item for item in signed.extensions if item.oid == x509.SubjectAlternativeName.oid]
    return [name.value for item in found for name in item.value]


def self_sign(kind):
    write("key.pem", private(key(kind)))
    tool("store a key.pem")
    write("cert.pem", tool("cert a --subject CN=localhost"))


def handshake(host):
    server, client = (
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER),
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    )
    server.load_cert_chain("cert.pem", "key.pem")
    client.load_verify_locations("cert.pem")
    client.verify_flags |= ssl.VERIFY_X509_STRICT
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    asking = client.wrap_bio(down, up, server_hostname=host)
    for side in (asking, server.wrap_bio(up, down, server_side=True)):
        with pytest.raises(ssl.SSLWantReadError):
            side.do_handshake()
    asking.do_handshake()


@pytest.mark.parametrize(
    "kind",
    [
        "rsa",
        "p256",
        "ed25519",
        *(pytest.param(k, marks=pytest.mark.full) for k in ("p384", "p521")),
    ],
)
def test_a_self_signed_certificate_is_a_trust_anchor_for_its_host(kind):
    self_sign(kind)
    openssl("verify", "-CAfile", "cert.pem", "-check_ss_sig", "-x509_strict", "cert.pem")
    handshake("localhost")
    with pytest.raises(ssl.SSLCertVerificationError, match="Hostname mismatch"):
        handshake("elsewhere")


@pytest.mark.full
def test_common_clients_accept_it():
    self_sign("p256")
    command = "openssl s_server -accept 127.0.0.1:4433 -www -cert cert.pem -key key.pem"
    with subprocess.Popen(command.split(), stdout=subprocess.PIPE) as server:
        try:
            assert any(line == b"ACCEPT\n" for line in server.stdout)
            shell("""
                curl -sSf --cacert cert.pem https://localhost:4433/
                gnutls-cli --x509cafile cert.pem -p 4433 localhost </dev/null
                openssl s_client -CAfile cert.pem -verify_return_error \\
                    -verify_hostname localhost -connect 127.0.0.1:4433 </dev/null""")
        finally:
            server.kill()


def test_subjects_as_people_type_them():
    tool("generate a --type ec:p256")
    plain = [("CN", "a.example"), ("O", "b")]
    for text, parts, names in [
        ("CN=a.example,O=b", plain, ["a.example"]),
        ("/CN=a.example/O=b/", plain, ["a.example"]),
        (" cn = a.example ,  o = b ", plain, ["a.example"]),
        ("*.example.org", [("CN", "*.example.org")], ["*.example.org"]),
        ("CN=::1", [("CN", "::1")], [ipaddress.ip_address("::1")]),
        ("C=DE, O=Ä/B, Inc., CN=Zoë", [("C", "DE"), ("O", "Ä/B, Inc."), ("CN", "Zoë")], []),
        ('O="a,CN=b";OU=c\\,L=d', [("O", "a,CN=b"), ("OU", "c,L=d")], []),
    ]:
        request = x509.load_pem_x509_csr(tool("csr a --subject", text))
        assert request.is_signature_valid
        assert [(part.rfc4514_attribute_name, part.value) for part in request.subject] == parts
        assert alt_names(request) == names
    for text, cause in [
        ("CN=", "CN is empty"),
        ("CN=a,XX=b", "'XX' is no part"),
        ("C=Germany", "two letters"),
    ]:
        fails(USAGE, cause, "csr a --subject", text)


def test_alternative_names():
    tool("generate a --type ed25519")
    options = ("--san", "DNS:a.example, 10.0.0.1,bücher.example", "--san=me@a.example,https://a/b")
    expected = ["a.example", ipaddress.ip_address("10.0.0.1"), "xn--bcher-kva.example"]
    expected += ["me@a.example", "https://a/b"]
    assert alt_names(x509.load_pem_x509_csr(tool("csr a", *options))) == expected
    made = json.loads(tool("cert a --subject CN=b --days 10 --json", *options))
    certificate = x509.load_pem_x509_certificate(made["pem"].encode())
    assert alt_names(certificate) == expected
    assert (certificate.not_valid_after - certificate.not_valid_before).days == 10
    fails(USAGE, "'IP:10.0.0.256' is no valid", "csr a --san IP:10.0.0.256")


@pytest.mark.full
def test_the_limits_of_a_certificate():
    def options(parts=32, names=1000, days=36525):
        hosts = ",".join(f"{number}.example" for number in range(names))
        return "--subject", ",".join(["OU=a"] * parts), "--san", hosts, f"--days={days}"

    tool("generate a --type ed25519")
    fails(USAGE, "more than 32 parts", "cert a", *options(parts=33))
    fails(USAGE, "more than 1000 alternative", "cert a", *options(names=1001))
    fails(USAGE, "36525", "cert a", *options(days=36526))
    certificate = x509.load_pem_x509_certificate(tool("cert a", *options()))
    assert (len(certificate.subject), len(alt_names(certificate))) == (32, 1000)


def test_a_bundle_is_put_in_order_and_only_the_leaf_has_the_name():
    leaf, middle, root = samples.chain(key("p256"))
    stray = samples.certificate(key("p384"), "stray", key("p384"), "stray")
    notes = says("store a -", stdin=root + stray + private(key("p256")) + leaf + middle)
    assert "left out 1 of the certificates" in notes
    assert tool("cert a") == leaf + middle + root
    rows = listing()
    assert list(rows) == ["a", "a (issuer 1)", "a (issuer 2)"]
    assert len({row["id"] for row in rows.values()}) == 3
    tool("delete a")
    assert listing() == {}


def test_a_certificate_may_come_before_its_key():
    leaf, middle, _ = samples.chain(key("p256"))
    tool("store a -", stdin=middle + leaf)
    assert tool("public a") == public(key("p256"))
    fails(CONFLICT, "does not match", "store a -", stdin=private(key("p384")))
    tool("store a -", stdin=private(key("p256")))
    row = listing()["a"]
    assert (row["class"], row["certificate"]) == ("private", True)
    fails(BAD_INPUT, "unrelated", "store b -", stdin=leaf + samples.chain(key("p384"))[0])


def test_renewal_leaves_the_key_alone():
    leaf, middle, root = samples.chain(key("p256"))
    renewed = samples.chain(key("p256"), days=60)[0]
    tool("store a -", stdin=private(key("p256")))
    uri = tool("uri a")
    fails(NOT_FOUND, "no certificate", "cert a")
    assert "stored a certificate" in says("cert a --subject CN=one")
    assert "replaced the certificate of 'a' (CN=one" in says("cert a --subject CN=two")

    fails(CONFLICT, "does not match", "store a -", stdin=root)
    assert "replaced" in says("store a -", stdin=leaf + middle)
    assert "already has" in says("store a -", stdin=leaf)
    assert "replaced" in says("store a - --certificate", stdin=private(key("p256")) + renewed)
    fails(CONFLICT, "--replace", "store a -", stdin=leaf)
    fails(CONFLICT, "--replace", "cert a --subject CN=three")
    assert tool("cert a") == renewed + middle

    tool("cert a --subject CN=three --replace")
    assert list(listing()) == ["a"]
    tool("delete a --certificate")
    assert tool("uri a") == uri
    assert not listing()["a"]["certificate"]


def test_renewal_leaves_one_certificate_where_there_were_two():
    tool("generate a --type ed25519")
    tool("cert a --subject CN=one")
    store = libncr.Store("/var/lib/ncr/keys")
    (first,) = store.find(kind="CERT")
    store.add(libncr.Object.new("CERT", **{f: first[f] for f in ("LABEL", "ID", "VALUE")}))
    renewed = ssl.PEM_cert_to_DER_cert(tool("cert a --subject CN=two").decode())
    assert [cert["VALUE"] for cert in store.find(kind="CERT")] == [renewed]


def test_a_certificate_names_a_key_without_a_label_as_java_stores_them():
    tool("store a -", stdin=private(key("ed25519")))
    tool("cert a --subject CN=a")
    store = libncr.Store("/var/lib/ncr/keys")
    for kind, label in [("KEY", b""), ("PUBLIC", b""), ("CERT", b"a")]:
        (item,) = store.find(kind=kind)
        item["ID"], item["LABEL"] = b"a", label
        store.update(item)
    assert tool("sign a") == key("ed25519").sign(b"")
    assert b" key,cert " in tool("list a")
    assert tool("uri a") == b"pkcs11:token=NCR-extra;id=%61;type=private\n"
    fails(CONFLICT, "exists", "store a -", stdin=private(key("ed25519")))
    tool("delete a")
    assert store.find() == []
