# SPDX-License-Identifier: GPL-2.0-or-later
"""Making, importing, describing and exporting keys."""

import errno

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from support.ncr_ioctl import CRYPTS, SIGNS, WRAPPING, WRAPS, N, refused
from support.ncr_keys import (
    CURVES,
    dsa_domain,
    ec_parts,
    ec_point,
    ec_type,
    rsa_key,
    rsa_parts,
    rsa_public_parts,
    to_bytes,
    to_number,
)
from support.ncr_vectors import nist
from support.ncr_workers import runs_in, worker
from support.shell import wait_until

DESCRIPTION = {"type", "class", "bits", "flags", "purpose", "gate", "owner", "group", "origin"}
full = pytest.mark.full


def flip(data):
    return data[:-1] + bytes([data[-1] ^ 2])


@pytest.mark.parametrize(
    ("bits", "e"),
    [
        (2048, None),
        *(pytest.param(*p, marks=full) for p in [(2048, 3), (3072, None), (4096, None)]),
    ],
)
def test_generated_rsa_key_satisfies_openssl(ncr, bits, e):
    key = ncr.generate(N.TYPE_RSA, SIGNS | N.KEY_EXPORTABLE, bits=bits, rsa_e=e and to_bytes(e))
    v = {name[4:]: to_number(x) for name, x in ncr.export(key).items() if name.startswith("rsa")}
    public = rsa.RSAPublicNumbers(v["e"], v["n"])
    numbers = rsa.RSAPrivateNumbers(v["p"], v["q"], v["d"], v["dp"], v["dq"], v["qinv"], public)
    assert numbers.private_key().key_size == bits
    assert v["e"] == (e or 65537)


def test_generation_can_be_killed(ncr):
    """If it could not, each call would leave its key. One that was nearly done may do so."""

    def leaves_no_key():
        with worker(lambda: ncr.generate(N.TYPE_RSA, SIGNS, bits=4096)) as child:
            wait_until(lambda: runs_in(child, "ncr_rsa_generate"))
            before = ncr.status()["used_keys"]
        return ncr.status()["used_keys"] == before

    assert any(leaves_no_key() for _ in range(10))


@pytest.mark.parametrize("curve", CURVES)
def test_generated_ec_key_satisfies_openssl(ncr, curve):
    parts = ncr.export(ncr.generate(ec_type(curve), SIGNS | N.KEY_EXPORTABLE))
    theirs = ec.derive_private_key(to_number(parts["secret"]), CURVES[curve])
    assert ec_parts(curve, theirs).items() <= parts.items()


@pytest.mark.parametrize(
    ("key_type", "bits", "expected"),
    [("AES", None, 256), ("AES", 192, 192), ("CHACHA20", None, 256), ("GENERIC", 8192, 8192)],
)
def test_generated_secrets_differ(ncr, key_type, bits, expected):
    keys = [ncr.generate(getattr(N, f"TYPE_{key_type}"), N.KEY_EXPORTABLE, bits=bits) for _ in "ab"]
    first, second = (ncr.export(key)["secret"] for key in keys)
    assert len(first) == expected // 8
    assert first != second


@pytest.mark.parametrize(
    ("key_type", "public"),
    [
        ("AES", set()),
        ("EC_P384", {"public"}),
        ("ED25519", {"public"}),
        ("X25519", {"public"}),
        ("DH_FFDHE2048", {"public", "domain_p", "domain_g"}),
    ],
)
def test_only_an_exportable_key_shows_its_secret(ncr, key_type, public):
    key_type = getattr(N, f"TYPE_{key_type}")
    safe, exportable = ncr.generate(key_type, 0), ncr.generate(key_type, N.KEY_EXPORTABLE)
    assert set(ncr.info(safe)) == set(ncr.info(exportable)) == DESCRIPTION | public
    assert set(ncr.export(exportable)) == DESCRIPTION | public | {"secret"}
    with refused(errno.EPERM, "not exportable"):
        ncr.export(safe)


def test_description(ncr):
    assert ncr.info(ncr.load(rsa_parts(), SIGNS)) == rsa_public_parts() | {
        "class": N.CLASS_PRIVATE,
        "bits": 2048,
        "flags": SIGNS | N.KEY_EXTERNAL,
        "purpose": N.PURPOSE_GENERAL,
        "gate": N.GATE_NONE,
        "owner": 0,
        "group": 0,
        "origin": N.ORIGIN_IMPORTED,
    }
    generated = ncr.info(ncr.generate(N.TYPE_ED25519, SIGNS))
    assert (generated["flags"], generated["origin"]) == (SIGNS, N.ORIGIN_GENERATED)
    public = ncr.export(ncr.load(rsa_public_parts(), N.KEY_VERIFY))
    assert public["class"] == N.CLASS_PUBLIC


def test_import_computes_what_follows_from_the_secrets(ncr):
    parts = rsa_parts()
    least = {name: parts[name] for name in ("type", "rsa_e", "rsa_d", "rsa_p", "rsa_q")}
    padded = {name: b"\0\0" + value for name, value in parts.items() if name != "type"}
    for given in (least, parts | padded):
        assert parts.items() <= ncr.export(ncr.load(given, N.KEY_EXPORTABLE)).items()


@pytest.mark.parametrize("name", ["n", "e", "d", "p", "q", "dp", "dq", "qinv"])
def test_inconsistent_rsa_key(ncr, name):
    parts = rsa_parts()
    with refused(errno.EDOM, "inconsistent"):
        ncr.load(parts | {f"rsa_{name}": flip(parts[f"rsa_{name}"])}, SIGNS)


@pytest.mark.parametrize("key_type", ["EC_P256", "ED25519", "X25519", "DH_MODP2048"])
def test_public_half_of_another_key(ncr, key_type):
    key_type = getattr(N, f"TYPE_{key_type}")
    one, other = (ncr.export(ncr.generate(key_type, N.KEY_EXPORTABLE)) for _ in "ab")
    assert ncr.secret(key_type, one["secret"], 0, public=one["public"])
    assert ncr.info(ncr.secret(key_type, one["secret"], 0))["public"] == one["public"]
    with refused(errno.EDOM, "inconsistent"):
        ncr.secret(key_type, one["secret"], 0, public=other["public"])


def test_public_key_validation_vectors(ncr):
    vectors = nist("asymmetric/ECDSA/FIPS_186-3/PKV.rsp", "Qx")
    vectors = [v for v in vectors if v["section"].replace("-", "") in CURVES]
    assert {v["result"][0] for v in vectors} == {"P", "F"}
    for v in vectors:
        point = ec_point(v["section"], v.number("qx"), v.number("qy"))
        parts = {"type": ec_type(v["section"]), "public": point}
        if v["result"].startswith("P"):
            assert ncr.load(parts, N.KEY_VERIFY)
        else:
            with refused(errno.EDOM):
                ncr.load(parts, N.KEY_VERIFY)


def test_unusable_components(ncr):
    n = rsa_public_parts()["rsa_n"]
    p = rsa_key(2048).private_numbers().p
    for parts, number, reason in [
        ({"type": N.TYPE_EC_P256, "secret": bytes(32)}, errno.EDOM, "inconsistent"),
        ({"type": N.TYPE_EC_P256, "secret": b"\xff" * 32}, errno.EDOM, "inconsistent"),
        ({"type": N.TYPE_EC_P256, "secret": b"\1" * 33}, errno.EDOM, "32 bytes, not 33"),
        ({"type": N.TYPE_ED25519, "secret": b"\1" * 31}, errno.EDOM, "32 bytes, not 31"),
        ({"type": N.TYPE_DH_MODP2048, "public": b"\1"}, errno.EDOM, "inconsistent"),
        ({"type": N.TYPE_EC_P256}, errno.ENODATA, "missing"),
        ({"type": N.TYPE_AES, "secret": bytes(16), "public": b"x"}, errno.EOPNOTSUPP, "no use"),
        ({"type": N.TYPE_AES, "secret": bytes(17)}, errno.ENOPKG, "136 bits"),
        ({"type": N.TYPE_AES, "secret": bytes(16), "bits": 256}, errno.EDOM, "128 bits, not 256"),
        ({"type": N.TYPE_GENERIC, "secret": b""}, errno.ENOPKG, "empty"),
        ({"type": 99}, errno.ENOPKG, "type 99"),
        (rsa_public_parts() | {"rsa_n": n[:127]}, errno.ENOPKG, "1016 bits"),
        (rsa_public_parts() | {"rsa_n": b"\1" * 1025}, errno.ENOPKG, "8193 bits"),
        (rsa_public_parts() | {"rsa_n": n[:-1] + b"\0"}, errno.EDOM, "inconsistent"),
        (rsa_public_parts() | {"rsa_n": b""}, errno.EDOM, "inconsistent"),
        (rsa_public_parts() | {"rsa_e": b"\1"}, errno.EDOM, "at least 3"),
        (rsa_public_parts() | {"rsa_e": b"\4"}, errno.EDOM, "odd"),
        (rsa_public_parts() | {"rsa_e": b"\1" * 9}, errno.ENOPKG, "64 bits"),
        (rsa_parts() | {"rsa_p": to_bytes(2 * p + 1)}, errno.EDOM, "inconsistent"),
        (rsa_parts() | {"rsa_q": None}, errno.ENODATA, "missing"),
    ]:
        with refused(number, reason):
            ncr.load(parts, 0)
    assert ncr.status()["used_keys"] == 0


def test_what_cannot_be_generated(ncr, legacy):
    for key_type, attrs, number, reason in [
        (N.TYPE_RSA, {"bits": 1023}, errno.ENOPKG, "2040 to 8192"),
        (N.TYPE_RSA, {"bits": 8193}, errno.ENOPKG, "2040 to 8192"),
        (N.TYPE_EC_P256, {"bits": 384}, errno.ENOPKG, "256 bits, not 384"),
        (N.TYPE_GENERIC, {"bits": 64}, errno.ENOPKG, "at least 128"),
        (N.TYPE_EC_P256, {"secret": b"\1"}, errno.EOPNOTSUPP, "no use"),
        (N.TYPE_DSA, {}, errno.ENODATA, "missing"),
        (N.TYPE_DSA, dsa_domain() | {"domain_g": b"\2"}, errno.EDOM, "inconsistent"),
        (N.TYPE_DH, {"domain_p": dsa_domain(2048)["domain_p"]}, errno.ENOPKG, "RFC 7919"),
        (N.TYPE_DH_MODP2048, {"domain_g": b"\5"}, errno.EDOM, "inconsistent"),
        (N.TYPE_AES, {"gate": 99}, errno.EOPNOTSUPP, "gate 99"),
        (N.TYPE_AES, {"purpose": 99}, errno.EOPNOTSUPP, "purpose 99"),
        (N.TYPE_AES, {"owner": 2**32 - 1}, errno.EINVAL, "valid id"),
    ]:
        with refused(number, reason):
            ncr.generate(key_type, 0, **attrs)
    with refused(errno.EMEDIUMTYPE, "come in pairs"):
        ncr.call("key_generate", type=N.TYPE_ED25519, flags=0)
    with refused(errno.EMEDIUMTYPE, "do not come in pairs"):
        ncr.call("key_generate_pair", type=N.TYPE_AES, flags=0)
    with refused(errno.EOPNOTSUPP, "0x80 are unknown"):
        ncr.generate(N.TYPE_AES, 0x80)


@pytest.mark.parametrize(
    ("key_type", "good", "extra", "attrs"),
    [
        (N.TYPE_AES, CRYPTS, N.KEY_VERIFY, {}),
        (N.TYPE_AES, N.KEY_DECRYPT, N.KEY_SIGN, {}),
        (N.TYPE_AES, CRYPTS, N.KEY_WRAP, {}),
        (N.TYPE_AES, 0, N.KEY_DERIVE, {}),
        (N.TYPE_AES, 0, N.KEY_UNWRAP, {}),
        (N.TYPE_AES, WRAPS, N.KEY_DECRYPT, WRAPPING),
        (N.TYPE_AES, WRAPS, N.KEY_EXPORTABLE, WRAPPING),
        (N.TYPE_AES, WRAPS, N.KEY_HASHABLE, WRAPPING),
        (N.TYPE_EC_P256, SIGNS, N.KEY_HASHABLE, {}),
        (N.TYPE_ED25519, 0, N.KEY_DERIVE, {}),
        (N.TYPE_GENERIC, N.KEY_DERIVE, N.KEY_SIGN, {}),
        (N.TYPE_GENERIC, N.KEY_DERIVE, N.KEY_HASHABLE, {}),
        (N.TYPE_GENERIC, N.KEY_HASHABLE, N.KEY_SIGN, {"bits": 520}),
    ],
)
def test_flags_that_do_not_go_together(ncr, key_type, good, extra, attrs):
    assert ncr.generate(key_type, good, **attrs)
    with refused(errno.EINVAL):
        ncr.generate(key_type, good | extra, **attrs)


def test_a_public_key_has_public_operations_only(ncr):
    assert ncr.load(rsa_public_parts(), N.KEY_ENCRYPT)
    for flag in (N.KEY_SIGN, N.KEY_DECRYPT):
        with refused(errno.EINVAL, "public key"):
            ncr.load(rsa_public_parts(), flag)


def test_a_copy_remembers_what_its_original_allowed(ncr):
    key = ncr.load(rsa_parts(), SIGNS | N.KEY_EXPORTABLE | N.KEY_WRAPPABLE)
    copy = ncr.call("key_copy", key=ncr.call("key_copy", key=key, flags=SIGNS), flags=N.KEY_SIGN)
    history = N.KEY_EXTERNAL | N.KEY_WAS_EXPORTABLE | N.KEY_WAS_WRAPPABLE
    assert ncr.info(copy) == ncr.info(key) | {"flags": N.KEY_SIGN | history}
    signature = ncr.sign(key, b"digest", algorithm=N.ALG_RSA_PKCS1)
    ncr.close(key)
    assert ncr.sign(copy, b"digest", algorithm=N.ALG_RSA_PKCS1) == signature
