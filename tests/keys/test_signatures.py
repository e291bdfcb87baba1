# SPDX-License-Identifier: GPL-2.0-or-later
"""Signatures, against published vectors and, both ways, OpenSSL."""

import ctypes
import errno
import hashlib
import threading

import pytest
from cryptography.hazmat.primitives.asymmetric import dsa, ec, ed25519, padding, utils

from support.ncr_ioctl import SIGNS, N, address, refused
from support.ncr_keys import (
    CURVES,
    HASHES,
    dsa_domain,
    ec_parts,
    ec_point,
    ec_size,
    ec_type,
    hash_id,
    rsa_key,
    rsa_parts,
    rsa_public_parts,
    split,
    to_bytes,
    to_number,
)
from support.ncr_vectors import VECTORS, nist, rsa_labs

pytestmark = pytest.mark.usefixtures("legacy")

PKCS1, PSS = {"algorithm": N.ALG_RSA_PKCS1}, {"algorithm": N.ALG_RSA_PSS}
ED25519 = {"algorithm": N.ALG_ED25519}


def to_der(signature):
    half = len(signature) // 2
    return utils.encode_dss_signature(to_number(signature[:half]), to_number(signature[half:]))


def from_der(der, size):
    return b"".join(to_bytes(number, size) for number in utils.decode_dss_signature(der))


def both_ways(ncr, rng, key, name, their_sign, their_verify, **attrs):
    """Signs a message in parts and as a digest, and verifies likewise."""
    message, attrs = rng.randbytes(rng.randrange(5000)), attrs | {"hash": hash_id(name)}
    digest = hashlib.new(name.lower(), message).digest()
    their_verify(ncr.in_parts(N.OP_SIGN, key, split(rng, message), **attrs), message)
    their_verify(ncr.sign(key, digest, prehashed=1, **attrs), message)
    signature = their_sign(message)
    ncr.in_parts(N.OP_VERIFY, key, split(rng, message), signature=signature, **attrs)
    assert ncr.verifies(key, digest, signature, prehashed=1, **attrs)
    assert not ncr.verifies(key, message + b"x", signature, **attrs)
    assert not ncr.verifies(key, message, signature[:-1], **attrs)
    for filler in (b"\0", b"\xff"):
        assert not ncr.verifies(key, message, filler * len(signature), **attrs)


def rsa_both_ways(ncr, rng, key, bits, name, scheme, **attrs):
    theirs, arguments = rsa_key(bits), (scheme, HASHES[name])
    both_ways(
        *(ncr, rng, key, name),
        lambda message: theirs.sign(message, *arguments),
        lambda signature, message: theirs.public_key().verify(signature, message, *arguments),
        **attrs,
    )


@pytest.mark.parametrize("bits", [2048, 3072, 4096])
def test_rsa_against_openssl(ncr, rng, limit, bits):
    key = ncr.load(rsa_parts(bits), SIGNS)
    for name in ["SHA384"] if limit and bits > 2048 else HASHES:
        rsa_both_ways(ncr, rng, key, bits, name, padding.PKCS1v15(), **PKCS1)
        scheme = padding.PSS(padding.MGF1(HASHES[name]), HASHES[name].digest_size)
        rsa_both_ways(ncr, rng, key, bits, name, scheme, **PSS)


def test_pss_salt_lengths(ncr, rng):
    key, longest = ncr.load(rsa_parts(), SIGNS), 256 - 32 - 2
    attrs = PSS | {"hash": N.HASH_SHA256, "mgf_hash": N.HASH_SHA512}
    for length in (0, 1, longest):
        scheme = padding.PSS(padding.MGF1(HASHES["SHA512"]), length)
        rsa_both_ways(ncr, rng, key, 2048, "SHA256", scheme, salt_len=length, **attrs)
        signature = ncr.sign(key, b"m", salt_len=length, **attrs)
        assert ncr.verifies(key, b"m", signature, salt_len=0xFFFFFFFF, **attrs)
        assert not ncr.verifies(key, b"m", signature, **attrs)
    for length in (longest + 1, 0xFFFFFFFF):
        with refused(errno.EINVAL, f"at most {longest}"):
            ncr.sign(key, b"m", salt_len=length, **attrs)


def test_pkcs1_signing_vectors(ncr):
    parts, cases = rsa_labs("asymmetric/RSA/pkcs1v15sign-vectors.txt")
    key = ncr.load(parts | {"type": N.TYPE_RSA}, SIGNS)
    for message, signature in cases:
        assert ncr.sign(key, message, **PKCS1, hash=N.HASH_SHA1) == signature


@pytest.mark.parametrize(("file", "attrs"), [("SigVer15", PKCS1), ("SigVerPSS", PSS)])
def test_rsa_verification_vectors(ncr, limit, file, attrs):
    vectors = nist(f"asymmetric/RSA/FIPS_186-2/{file}_186-3.rsp", "SHAAlg", limit and 8 * limit)
    vectors = [v for v in vectors if v["section"] in ("mod = 2048", "mod = 3072")]
    assert {v["result"][0] for v in vectors} == {"P", "F"}
    for v in vectors:
        key = ncr.load({"type": N.TYPE_RSA, "rsa_n": v.hex("n"), "rsa_e": v.hex("e")}, N.KEY_VERIFY)
        extra = {"hash": hash_id(v["shaalg"]), "salt_len": 10 if attrs is PSS else None}
        assert ncr.verifies(key, v.hex("msg"), v.hex("s"), **attrs, **extra) == (v["result"] == "P")


def test_pkcs1_signs_a_digest_info_as_it_is(ncr):
    key = ncr.load(rsa_parts(), SIGNS)
    info = bytes.fromhex("3031300d060960864801650304020105000420") + hashlib.sha256(b"m").digest()
    assert ncr.sign(key, info, **PKCS1) == ncr.sign(key, b"m", **PKCS1, hash=N.HASH_SHA256)
    signature = ncr.sign(key, b"\1" * 245, **PKCS1)
    assert ncr.verifies(ncr.load(rsa_public_parts(), N.KEY_VERIFY), b"\1" * 245, signature, **PKCS1)
    assert ncr.verifies(key, b"", ncr.sign(key, b"", **PKCS1), **PKCS1)
    with refused(errno.EMSGSIZE, "0 to 245 bytes"):
        ncr.sign(key, bytes(246), **PKCS1)
    for length in (31, 33):
        with refused(errno.EMSGSIZE, f"32 bytes, not {length}"):
            ncr.sign(key, bytes(length), **PKCS1, hash=N.HASH_SHA256, prehashed=1)


@pytest.mark.parametrize("curve", CURVES)
def test_ecdsa_against_openssl(ncr, rng, curve):
    theirs = ec.derive_private_key(rng.getrandbits(250), CURVES[curve])
    key = ncr.load(ec_parts(curve, theirs), SIGNS)
    for name in ("SHA1", "SHA256", "SHA512", "SHA3_384"):
        scheme = ec.ECDSA(HASHES[name])
        both_ways(
            *(ncr, rng, key, name),
            lambda message, s=scheme: from_der(theirs.sign(message, s), ec_size(curve)),
            lambda sig, message, s=scheme: theirs.public_key().verify(to_der(sig), message, s),
            algorithm=N.ALG_ECDSA,
        )
    first, second = (
        ncr.sign(key, hashlib.sha512(b"m").digest(), algorithm=N.ALG_ECDSA) for _ in "ab"
    )
    theirs.public_key().verify(to_der(first), b"m", ec.ECDSA(HASHES["SHA512"]))
    assert first != second


def test_ecdsa_verification_vectors(ncr, limit):
    vectors = nist("asymmetric/ECDSA/FIPS_186-3/SigVer.rsp", "Msg", limit and 20 * limit)
    vectors = [v for v in vectors if v["section"][:5].replace("-", "") in CURVES]
    assert {v["result"][0] for v in vectors} == {"P", "F"}
    for v in vectors:
        curve, name = v["section"].split(",")
        point = ec_point(curve, v.number("qx"), v.number("qy"))
        key = ncr.load({"type": ec_type(curve), "public": point}, N.KEY_VERIFY)
        signature = b"".join(to_bytes(v.number(part), ec_size(curve)) for part in "rs")
        attrs = {"algorithm": N.ALG_ECDSA, "hash": hash_id(name)}
        assert ncr.verifies(key, v.hex("msg"), signature, **attrs) == (v["result"][0] == "P")


@pytest.mark.parametrize("bits", [1024, pytest.param(2048, marks=pytest.mark.full)])
def test_dsa_against_openssl(ncr, rng, bits):
    key = ncr.generate(N.TYPE_DSA, SIGNS | N.KEY_EXPORTABLE, **dsa_domain(bits))
    parts = ncr.export(key)
    domain = dsa.DSAParameterNumbers(*(to_number(parts[f"domain_{name}"]) for name in "pqg"))
    public = dsa.DSAPublicNumbers(to_number(parts["public"]), domain)
    theirs = dsa.DSAPrivateNumbers(to_number(parts["secret"]), public).private_key()
    for name in ("SHA1", "SHA256"):
        both_ways(
            *(ncr, rng, key, name),
            lambda message, h=HASHES[name]: from_der(
                theirs.sign(message, h), len(parts["domain_q"])
            ),
            lambda sig, message, h=HASHES[name]: theirs.public_key().verify(
                to_der(sig), message, h
            ),
            algorithm=N.ALG_DSA,
        )


def test_dsa_verification_vectors(ncr):
    """Checking a group is slow, so these are of one size; the back end's suite has the others."""
    vectors = nist("asymmetric/DSA/FIPS_186-3/SigVer.rsp", "Msg")[:6]
    vectors = [v for v in vectors if "Y changed" not in v["result"]]
    assert {v["result"][0] for v in vectors} == {"P", "F"}
    for v in vectors:
        key = ncr.load(dsa_domain() | {"type": N.TYPE_DSA, "public": v.hex("y")}, N.KEY_VERIFY)
        signature, attrs = (
            v.hex("r") + v.hex("s"),
            {"algorithm": N.ALG_DSA, "hash": N.HASH_SHA1},
        )
        assert ncr.verifies(key, v.hex("msg"), signature, **attrs) == (v["result"] == "P")


def test_ed25519_vectors(ncr, limit):
    for line in (
        (VECTORS / "asymmetric/Ed25519/sign.input").read_text().split()[:: 67 if limit else 1]
    ):
        secret, public, message, signed = map(bytes.fromhex, line.split(":")[:4])
        key = ncr.secret(N.TYPE_ED25519, secret[:32], SIGNS, public=public)
        assert ncr.sign(key, message, **ED25519) == signed[:64]
        assert ncr.verifies(key, message, signed[:64], **ED25519)


def test_ed25519_against_openssl(ncr, rng, rounds):
    for length in [0, 1 << 20, *(rng.randrange(20000) for _ in range(rounds))]:
        seed, message = rng.randbytes(32), rng.randbytes(length)
        expected = ed25519.Ed25519PrivateKey.from_private_bytes(seed).sign(message)
        key = ncr.secret(N.TYPE_ED25519, seed, SIGNS)
        assert ncr.in_parts(N.OP_SIGN, key, split(rng, message), **ED25519) == expected
        ncr.in_parts(N.OP_VERIFY, key, split(rng, message), signature=expected, **ED25519)
        assert not ncr.verifies(key, message + b"x", expected, **ED25519)


def test_ed25519_reads_its_message_once(ncr):
    """Two readings would sometimes pair one message's nonce with the other's hash."""

    def flicker():
        while not done:
            message[0] = bytes([message[0][0] ^ 1])

    key, message = ncr.generate(N.TYPE_ED25519, SIGNS), ctypes.create_string_buffer(20000)
    honest = {ncr.sign(key, first + bytes(19999), **ED25519) for first in (b"\0", b"\1")}
    attrs = ED25519 | {"operation": N.OP_SIGN, "key": key, "input": (address(message), 20000)}
    done, thread = False, threading.Thread(target=flicker)
    thread.start()
    try:
        assert {ncr.read("session_once", **attrs) for _ in range(40)} == honest
    finally:
        done = True
        thread.join()
