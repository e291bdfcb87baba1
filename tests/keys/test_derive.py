# SPDX-License-Identifier: GPL-2.0-or-later
"""Derivation, against published vectors and OpenSSL, and the flags that its results may have."""

import errno
import re
import subprocess

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, x25519
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from support.ncr_ioctl import CRYPTS, SIGNS, WRAPPING, WRAPS, N, refused
from support.ncr_keys import (
    CURVES,
    HASHES,
    ec_parts,
    ec_point,
    ec_type,
    hash_id,
    to_bytes,
    to_number,
)
from support.ncr_vectors import nist

GROUPS = [f"{family}{bits}" for family in ("ffdhe", "modp") for bits in (2048, 3072, 4096)]
SHA256 = {"hash": N.HASH_SHA256}


def derived(ncr, key, algorithm, **attrs):
    return ncr.export(ncr.derive(key, algorithm, N.KEY_EXPORTABLE, **attrs))["secret"]


@pytest.mark.parametrize("group", GROUPS)
def test_dh(ncr, rng, group):
    option = "group:" + group.replace("modp", "modp_")
    command = f"openssl genpkey -genparam -algorithm DH -pkeyopt {option} | openssl asn1parse"
    p = int(re.search(r":(\w{512,})", subprocess.getoutput(command))[1], 16)

    key = ncr.generate(N.TYPE_DH, N.KEY_DERIVE, domain_p=to_bytes(p), domain_g=b"\2")
    info, theirs = ncr.info(key), rng.getrandbits(64)
    assert info["type"] == getattr(N, f"TYPE_DH_{group.upper()}")
    expected = to_bytes(pow(to_number(info["public"]), theirs, p), info["bits"] // 8)
    assert derived(ncr, key, N.ALG_DH, peer=to_bytes(pow(2, theirs, p))) == expected
    for peer in (0, 1, p - 1, p, p << 8):
        with refused(errno.EDOM, "peer's value"):
            derived(ncr, key, N.ALG_DH, peer=to_bytes(peer))


def test_dh_keeps_leading_zeros_and_takes_long_exponents(ncr, rng):
    p = nist("asymmetric/DH/rfc3526.txt", "COUNT")[1].number("p")
    for x in (3, rng.getrandbits(2000)):
        key = ncr.secret(N.TYPE_DH_MODP2048, to_bytes(x), N.KEY_DERIVE)
        assert derived(ncr, key, N.ALG_DH, peer=b"\4") == to_bytes(pow(4, x, p), 256)


def test_ecdh_vectors(ncr):
    curves = {"EC": "P256", "ED": "P384", "EE": "P521"}
    vectors = nist("asymmetric/ECDH/KASValidityTest_ECCStaticUnified_NOKC_ZZOnly_resp.fax", "COUNT")
    vectors = [
        v for v in vectors if v["section"][:2] in curves and re.match("P|.*CAVS", v["result"])
    ]
    assert {v["result"][0] for v in vectors} == {"P", "F"}
    for v in vectors:
        curve = curves[v["section"][:2]]
        key = ncr.secret(ec_type(curve), v.hex("dsiut"), N.KEY_DERIVE)
        peer = ec_point(curve, v.number("qscavsx"), v.number("qscavsy"))
        if v["result"][0] == "P":
            assert to_number(derived(ncr, key, N.ALG_ECDH, peer=peer)) == v.number("z")
        else:
            with refused(errno.EDOM, "peer's value"):
                derived(ncr, key, N.ALG_ECDH, peer=peer)


@pytest.mark.parametrize("curve", CURVES)
def test_ecdh_against_openssl(ncr, rng, curve):
    key = ncr.generate(ec_type(curve), N.KEY_DERIVE)
    theirs = ec.derive_private_key(rng.getrandbits(250), CURVES[curve])
    ours = ec.EllipticCurvePublicKey.from_encoded_point(CURVES[curve], ncr.info(key)["public"])
    shared, peer = theirs.exchange(ec.ECDH(), ours), ec_parts(curve, theirs)["public"]
    assert derived(ncr, key, N.ALG_ECDH, peer=peer) == shared
    assert derived(ncr, key, N.ALG_ECDH, peer=peer, type=N.TYPE_AES, bits=128) == shared[-16:]
    for bad in (b"", b"\0", peer[:-1], b"\2" + peer[1:], b"\4" + bytes(len(peer) - 1)):
        with refused(errno.EDOM, "peer's value"):
            derived(ncr, key, N.ALG_ECDH, peer=bad)


def test_x25519(ncr, rng):
    for v in nist("asymmetric/X25519/rfc7748.txt", "COUNT"):
        key = ncr.secret(N.TYPE_X25519, v.hex("input_scalar"), N.KEY_DERIVE)
        assert derived(ncr, key, N.ALG_X25519, peer=v.hex("input_u")) == v.hex("output_u")

    key = ncr.generate(N.TYPE_X25519, N.KEY_DERIVE)
    theirs = x25519.X25519PrivateKey.from_private_bytes(rng.randbytes(32))
    shared = theirs.exchange(x25519.X25519PublicKey.from_public_bytes(ncr.info(key)["public"]))
    peer = theirs.public_key().public_bytes(Encoding.Raw, PublicFormat.Raw)
    assert derived(ncr, key, N.ALG_X25519, peer=peer) == shared
    for bad in (bytes(32), b"\1" + bytes(31), peer[:31]):
        with refused(errno.EDOM, "peer's value"):
            derived(ncr, key, N.ALG_X25519, peer=bad)


@pytest.mark.parametrize("name", ["SHA1", "SHA256"])
def test_hkdf_vectors(ncr, name):
    flags = N.KEY_DERIVE | N.KEY_EXPORTABLE
    for v in nist(f"KDF/rfc-5869-HKDF-{name}.txt", "COUNT", spaced=True):
        key = ncr.secret(N.TYPE_GENERIC, v.hex("ikm"), flags)
        salt = {"hash": hash_id(name), "salt": v.hex("salt")}
        info = {"hash": hash_id(name), "info": v.hex("info"), "bits": 8 * int(v["l"])}
        assert derived(ncr, key, N.ALG_HKDF, **salt | info) == v.hex("okm")
        prk = ncr.derive(key, N.ALG_HKDF_EXTRACT, flags, **salt)
        assert ncr.export(prk)["secret"] == v.hex("prk")
        assert derived(ncr, prk, N.ALG_HKDF_EXPAND, **info) == v.hex("okm")


@pytest.mark.parametrize("name", ["SHA224", "SHA512", "SHA3_256"])
def test_hkdf_against_openssl(ncr, rng, rounds, name):
    for length in [16, 1024, *(rng.randint(16, 200) for _ in range(rounds))]:
        secret, salt, info = (rng.randbytes(rng.randint(1, 200)) for _ in "abc")
        key = ncr.secret(N.TYPE_GENERIC, secret, N.KEY_DERIVE | N.KEY_EXPORTABLE)
        ours = derived(
            ncr, key, N.ALG_HKDF, hash=hash_id(name), salt=salt, info=info, bits=8 * length
        )
        assert ours == HKDF(HASHES[name], length, salt, info).derive(secret)


def test_a_derived_key_works_without_being_seen(ncr):
    secret = bytes(range(32))
    parent = ncr.secret(N.TYPE_GENERIC, secret, N.KEY_DERIVE)
    key = ncr.derive(parent, N.ALG_HKDF, CRYPTS, type=N.TYPE_AES, **SHA256)
    same = ncr.secret(N.TYPE_AES, HKDF(HASHES["SHA256"], 32, None, None).derive(secret), CRYPTS)
    one, other = (
        ncr.once(N.OP_ENCRYPT, k, bytes(16), algorithm=N.ALG_AES_ECB) for k in (key, same)
    )
    assert one == other
    assert ncr.info(key)["origin"] == N.ORIGIN_DERIVED
    with refused(errno.EPERM):
        ncr.export(key)


@pytest.mark.parametrize("flag", [N.KEY_EXPORTABLE, N.KEY_WRAPPABLE, N.KEY_GROUP])
def test_hkdf_passes_on_only_what_the_parent_has(ncr, flag):
    assert ncr.derive(ncr.generate(N.TYPE_GENERIC, N.KEY_DERIVE | flag), N.ALG_HKDF, flag, **SHA256)
    with refused(errno.EPERM, "only if its parent is"):
        ncr.derive(ncr.generate(N.TYPE_GENERIC, N.KEY_DERIVE), N.ALG_HKDF, flag, **SHA256)


@pytest.mark.parametrize(
    ("algorithm", "allowed", "forbidden", "bits"),
    [
        (N.ALG_HKDF_EXTRACT, N.KEY_DERIVE, SIGNS, None),
        (N.ALG_HKDF_EXTRACT, N.KEY_DERIVE, N.KEY_HASHABLE, None),
        (N.ALG_HKDF_EXPAND, SIGNS, N.KEY_DERIVE, None),
        (N.ALG_HKDF_EXPAND, SIGNS, N.KEY_HASHABLE, 128),
        (N.ALG_HKDF, SIGNS, N.KEY_HASHABLE, 136),
    ],
)
def test_one_hkdf_result_cannot_spell_out_another(ncr, algorithm, allowed, forbidden, bits):
    parent = ncr.generate(N.TYPE_GENERIC, N.KEY_DERIVE)
    assert ncr.derive(parent, algorithm, allowed, bits=bits, **SHA256)
    with refused(errno.EPERM, "from a protected key"):
        ncr.derive(parent, algorithm, forbidden, bits=bits, **SHA256)


@pytest.mark.parametrize("flag", [0, N.KEY_EXPORTABLE])
def test_an_agreed_key_has_its_parents_history(ncr, flag):
    parent = ncr.generate(N.TYPE_X25519, N.KEY_DERIVE | flag)
    key = ncr.derive(parent, N.ALG_X25519, SIGNS, peer=ncr.info(parent)["public"])
    assert ncr.info(key)["flags"] == SIGNS | (N.KEY_WAS_EXPORTABLE if flag else 0)


def test_what_cannot_be_derived(ncr):
    parent = ncr.generate(N.TYPE_X25519, N.KEY_DERIVE)
    peer = {"peer": ncr.info(parent)["public"]}
    for algorithm, flags, attrs, number in [
        (N.ALG_X25519, 0, peer | {"bits": 264}, errno.EMSGSIZE),
        (N.ALG_X25519, 0, peer | {"type": N.TYPE_AES, "bits": 160}, errno.ENOPKG),
        (N.ALG_X25519, 0, peer | {"type": N.TYPE_ED25519}, errno.EMEDIUMTYPE),
        (N.ALG_X25519, WRAPS, peer | WRAPPING | {"type": N.TYPE_AES}, errno.EPERM),
        (N.ALG_X25519, 0, {}, errno.ENODATA),
        (N.ALG_ECDH, 0, peer, errno.EMEDIUMTYPE),
        (N.ALG_ED25519, 0, {}, errno.ENOPKG),
    ]:
        with refused(number):
            ncr.derive(parent, algorithm, flags, **attrs)
    with refused(errno.EPERM, "may not derive"):
        ncr.derive(ncr.generate(N.TYPE_EC_P256, SIGNS), N.ALG_ECDH, 0, **peer)
