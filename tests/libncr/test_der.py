# SPDX-License-Identifier: GPL-2.0-or-later
"""DER, against OpenSSL in both directions and on bad input."""

import ctypes
import errno
import functools
import mmap
import random
import ssl
import struct
import subprocess

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from support.libncr import C, call, decode, encode, get_bytes, get_params
from support.ncr_ioctl import refused
from support.ncr_vectors import VECTORS

pytestmark = pytest.mark.host


CURVES = {"P-256": "EC_P256", "P-384": "EC_P384", "P-521": "EC_P521"}
KEYS = {
    "RSA": "RSA",
    **{f"EC -pkeyopt group:{name}": kind for name, kind in CURVES.items()},
    "ED25519": "ED25519",
    "X25519": "X25519",
    "DSA": "DSA",
    "DH -pkeyopt group:ffdhe2048": "DH",
    "DHX -pkeyopt group:modp_3072": "DH",
}
P256 = "EC -pkeyopt group:P-256"


def openssl(command, data=b""):
    done = subprocess.run(["openssl", *command.split()], input=data, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@functools.cache
def pem(algorithm):
    if algorithm == "DSA":
        return (VECTORS / "asymmetric/Traditional_OpenSSL_Serialization/dsa.2048.pem").read_bytes()
    return openssl(f"genpkey -algorithm {algorithm}")


@functools.cache
def convert(algorithm, command):
    return openssl(f"{command} -outform der", pem(algorithm))


def pkcs8(algorithm):
    return convert(algorithm, "pkcs8 -topk8 -nocrypt")


def spki(algorithm):
    return convert(algorithm, "pkey -pubout")


@functools.cache
def certificate():
    text = (VECTORS / "x509/cryptography.io.pem").read_text()
    return ssl.PEM_cert_to_DER_cert(text)


def element(tag, *parts):
    body = b"".join(parts)
    size = len(body).to_bytes((len(body).bit_length() + 7) // 8 or 1)
    return bytes([tag]) + (size if len(body) < 128 else bytes([0x80 + len(size)]) + size) + body


def cert_field(der, size, name):
    start = ctypes.c_void_p()
    length = call("der_cert_field", der, size, C[f"CERT_{name}"], ctypes.byref(start))
    return ctypes.string_at(start, length)


def decode_signature(der, width):
    out = ctypes.create_string_buffer(width)
    call("der_decode_signature", der, len(der), out, width)
    return out.raw


@pytest.mark.parametrize("algorithm", KEYS)
def test_keys_are_written_as_openssl_writes_them(algorithm):
    private, public = decode("private", pkcs8(algorithm)), decode("public", spki(algorithm))
    assert private["TYPE"] == public["TYPE"] == C[f"TYPE_{KEYS[algorithm]}"]
    assert encode("private", private) == pkcs8(algorithm)
    assert encode("public", public) == spki(algorithm)
    assert encode("public", private | public) == spki(algorithm)


def test_components_are_the_keys_numbers():
    rsa = serialization.load_pem_private_key(pem("RSA"), None).private_numbers()
    wanted = [rsa.public_numbers.n, rsa.public_numbers.e, rsa.d, rsa.p, rsa.q]
    wanted += [rsa.dmp1, rsa.dmq1, rsa.iqmp]
    key = decode("private", pkcs8("RSA"))
    names = ["N", "E", "D", "P", "Q", "DP", "DQ", "QINV"]
    assert [int.from_bytes(key[f"RSA_{name}"]) for name in names] == wanted

    dsa = serialization.load_pem_private_key(pem("DSA"), None).private_numbers()
    domain = dsa.public_numbers.parameter_numbers
    key = decode("private", convert("DSA", "dsa"))
    names = ["SECRET", "PUBLIC", "DOMAIN_P", "DOMAIN_Q", "DOMAIN_G"]
    wanted = [dsa.x, dsa.public_numbers.y, domain.p, domain.q, domain.g]
    assert [int.from_bytes(key[name]) for name in names] == wanted


def test_padding_of_numbers_does_not_show():
    key = decode("private", pkcs8("RSA"))
    padded = {name: b"\0\0" + v if isinstance(v, bytes) else v for name, v in key.items()}
    assert encode("private", padded) == pkcs8("RSA")


def test_a_short_ec_secret_is_written_at_full_width():
    theirs = ec.derive_private_key(5, ec.SECP521R1())
    point = theirs.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    ours = encode("private", {"TYPE": C["TYPE_EC_P521"], "SECRET": b"\5", "PUBLIC": point})
    plain = serialization.NoEncryption()
    assert ours == theirs.private_bytes(Encoding.DER, serialization.PrivateFormat.PKCS8, plain)


@pytest.mark.parametrize(
    ("algorithm", "command"), [("RSA", "rsa -traditional"), (P256, "ec"), ("DSA", "dsa")]
)
def test_traditional_forms_give_the_same_key(algorithm, command):
    assert convert(algorithm, command) != pkcs8(algorithm)
    assert encode("private", decode("private", convert(algorithm, command))) == pkcs8(algorithm)


def test_a_pkcs1_public_key_gives_the_same_key():
    der = convert("RSA", "rsa -RSAPublicKey_out")
    assert encode("public", decode("public", der)) == spki("RSA")


@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize("form", ["compressed", "hybrid", "uncompressed"])
@pytest.mark.parametrize("parameters", ["named_curve", "explicit"])
def test_every_form_of_an_ec_key_gives_the_same_key(curve, form, parameters):
    algorithm = f"EC -pkeyopt group:{curve}"
    command = f"ec -conv_form {form} -param_enc {parameters}"
    assert encode("private", decode("private", convert(algorithm, command))) == pkcs8(algorithm)
    public = decode("public", convert(algorithm, f"{command} -pubout"))
    assert encode("public", public) == spki(algorithm)


def test_compressed_points_of_both_signs():
    for secret in range(1, 9):
        public = ec.derive_private_key(secret, ec.SECP256R1()).public_key()
        short = public.public_bytes(Encoding.X962, PublicFormat.CompressedPoint)
        whole = public.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        assert get_bytes("der_decode_point", C["TYPE_EC_P256"], short, 33) == whole
    for x in (1, 2**256 - 1):
        with refused(errno.EDOM, "not on the curve"):
            get_bytes("der_decode_point", C["TYPE_EC_P256"], b"\2" + x.to_bytes(32), 33)


def test_explicit_parameters_must_all_be_the_named_curves():
    der = convert(P256, "ec -param_enc explicit -pubout")
    point = ec.derive_private_key(1, ec.SECP256R1()).public_key().public_numbers()
    changed = der.replace(point.y.to_bytes(32), (point.y ^ 1).to_bytes(32))
    with refused(errno.ENOPKG, "not those of a supported curve"):
        decode("public", changed)


@pytest.mark.parametrize(
    ("options", "limits"),
    [
        ("", (0, 0, 0)),
        ("md:sha1", (C["HASH_SHA1"], C["HASH_SHA1"], 20)),
        ("md:sha512 mgf1_md:sha256 saltlen:0", (C["HASH_SHA512"], C["HASH_SHA256"], 0)),
    ],
)
def test_an_rsa_pss_key_keeps_its_limits(options, limits):
    algorithm = "RSA-PSS" + "".join(f" -pkeyopt rsa_pss_keygen_{o}" for o in options.split())
    private = decode("private", pkcs8(algorithm))
    assert (private["TYPE"], struct.unpack("3I", private["RSA_PSS"])) == (C["TYPE_RSA"], limits)
    assert decode("public", spki(algorithm))["RSA_PSS"] == private["RSA_PSS"]
    assert encode("private", private) == pkcs8(algorithm)
    assert encode("public", private) == spki(algorithm)


def test_rsa_pss_limits_that_cannot_be_kept_are_refused():
    with refused(errno.ENOPKG, "RSA-PSS with the hash"):
        decode("public", spki("RSA-PSS -pkeyopt rsa_pss_keygen_md:sha512-256"))


def test_pkcs8_version_2_with_attributes():
    plain, public = pkcs8("ED25519"), spki("ED25519")[-32:]
    attributes = element(0xA0, element(0x30, b"\6\3\x55\x1d\x0f", element(0x31, b"\3\2\0\x80")))
    der = element(0x30, b"\2\1\1", plain[5:], attributes, element(0x81, b"\0", public))
    assert decode("private", der) == decode("private", plain) | {"PUBLIC": public}
    with refused(errno.EBADMSG):
        decode("private", der.replace(b"\2\1\1", b"\2\1\2", 1))


@pytest.mark.parametrize(
    ("algorithm", "words"),
    [
        ("EC -pkeyopt group:secp256k1", "curve secp256k1 is not supported"),
        ("EC -pkeyopt group:brainpoolP256r1", "curve brainpoolP256r1"),
        ("EC -pkeyopt group:sect233k1", "curve 1.3.132.0.26"),
        ("EC -pkeyopt group:sect233k1 -pkeyopt encoding:explicit", "binary fields"),
        ("ED448", "Ed448"),
        ("RSA -pkeyopt rsa_keygen_primes:3", "multi-prime"),
    ],
)
def test_an_unsupported_key_is_named(algorithm, words):
    with refused(errno.ENOPKG, words):
        decode("private", pkcs8(algorithm))


def test_the_wrong_kind_of_file_is_named():
    for der, words in [
        (spki("RSA"), "this is a public key"),
        (convert("RSA", "rsa -RSAPublicKey_out"), "this is a public key"),
        (convert("RSA", "pkcs8 -topk8 -passout pass:secret"), "encrypted"),
        (certificate(), "certificate"),
        ((VECTORS / "pkcs12/cert-key-aes256cbc.p12").read_bytes(), "PKCS#12"),
        (pem("RSA"), "not DER"),
    ]:
        with refused(errno.EBADMSG, words):
            decode("private", der)
    with refused(errno.EBADMSG, "this is a private key"):
        decode("public", pkcs8("RSA"))


def test_what_cannot_be_written_is_refused():
    with refused(errno.ENODATA):
        encode("private", decode("public", spki("RSA")))
    with refused(errno.ENOPKG):
        encode("private", {"TYPE": C["TYPE_AES"], "SECRET": bytes(16)})
    with refused(errno.EDOM):
        encode("private", {"TYPE": C["TYPE_EC_P256"], "SECRET": b"\1" * 33})
    for size in (16370, 100_000):
        with refused(errno.E2BIG):
            encode("public", {"TYPE": C["TYPE_RSA"], "RSA_N": b"\1" * size, "RSA_E": b"\3"})


def test_curves_by_oid_and_by_name():
    for name, kind in CURVES.items():
        der = openssl(f"ecparam -name {name} -outform der")
        assert get_bytes("der_encode_curve", C[f"TYPE_{kind}"]) == der
        assert call("der_decode_curve", der, len(der)) == C[f"TYPE_{kind}"]
    for der in (b"\6\3\x2b\x65\x70", b"\x13\x0cedwards25519"):
        assert call("der_decode_curve", der, len(der)) == C["TYPE_ED25519"]
    with refused(errno.ENOPKG):
        get_bytes("der_encode_curve", C["TYPE_RSA"])


def test_signatures_both_ways():
    numbers = [0, 1, 127, 128, 2**255, 2**520, 2**528 - 1]
    for r in numbers:
        for s in numbers:
            raw, der = r.to_bytes(66) + s.to_bytes(66), utils.encode_dss_signature(r, s)
            assert get_bytes("der_encode_signature", raw, len(raw)) == der
            assert decode_signature(der, 132) == raw


@pytest.mark.parametrize(
    "der",
    [
        "3006020101020102 00",
        "308106 020101020102",
        "3080 020101020102 0000",
        "3007 02020001 020102",
        "3006 020181 020102",
        "3005 0200 020102",
        "3009 020101 020102 020103",
        "3007 02020101 020102",
    ],
)
def test_a_signature_has_one_encoding(der):
    assert decode_signature(bytes.fromhex("3006020101020102"), 2) == b"\1\2"
    with refused(errno.EBADMSG):
        decode_signature(bytes.fromhex(der), 2)


@pytest.mark.parametrize("name", ["cryptography.io.pem", "v1_cert.pem", "ecdsa_root.pem"])
def test_fields_of_a_certificate(name):
    cert = x509.load_pem_x509_certificate((VECTORS / "x509" / name).read_bytes())
    der = cert.public_bytes(Encoding.DER)
    assert cert_field(der, len(der), "SUBJECT") == cert.subject.public_bytes()
    assert cert_field(der, len(der), "ISSUER") == cert.issuer.public_bytes()
    assert int.from_bytes(cert_field(der, len(der), "SERIAL")[2:]) == cert.serial_number
    public = cert.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    assert cert_field(der, len(der), "PUBLIC_KEY") == public


def samples():
    explicit = convert(P256, "ec -conv_form compressed -param_enc explicit")
    traditional = [explicit, convert("RSA", "rsa -traditional"), convert("DSA", "dsa")]
    for der in [*map(pkcs8, KEYS), *traditional]:
        yield der, functools.partial(get_params, "der_decode_private")
    for der in map(spki, KEYS):
        yield der, functools.partial(get_params, "der_decode_public")
    yield certificate(), lambda at, size: cert_field(at, size, "PUBLIC_KEY")


@pytest.fixture
def fenced():
    """Puts bytes just before a page that cannot be read, and gives their address and length."""
    memory = mmap.mmap(-1, 2 * mmap.PAGESIZE)
    fence = ctypes.addressof(ctypes.c_char.from_buffer(memory)) + mmap.PAGESIZE
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(fence), mmap.PAGESIZE, 0) == 0

    def place(data):
        memory[mmap.PAGESIZE - len(data) : mmap.PAGESIZE] = data
        return fence - len(data), len(data)

    return place


def test_truncated_or_extended_input_is_refused(fenced):
    for der, decoder in samples():
        assert decoder(*fenced(der))
        for bad in [der + b"\0", *(der[:size] for size in range(len(der)))]:
            with refused(errno.EBADMSG):
                decoder(*fenced(bad))


def test_mutated_input_gives_a_key_or_a_known_error(fenced):
    rng = random.Random(1)
    outcomes = set()
    for der, decoder in samples():
        for _ in range(2000):
            bad = bytearray(der)
            for _ in range(rng.randint(1, 3)):
                at = rng.randrange(rng.choice([min(40, len(bad)), len(bad)]))
                bad[at] = rng.choice([0, 0x80, 0x84, 0xFF, bad[at] ^ 1, rng.randrange(256)])
            try:
                decoder(*fenced(bad))
                outcomes.add(0)
            except OSError as error:
                outcomes.add(error.errno)
    assert outcomes == {0, errno.EBADMSG, errno.ENOPKG, errno.EDOM}
