# SPDX-License-Identifier: GPL-2.0-or-later
"""Every mechanism, in one part and in several, against python3-cryptography and hashlib."""

import hashlib
import hmac
import re

import pytest
from cryptography.hazmat.primitives import cmac, hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, utils, x25519
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes
from cryptography.hazmat.primitives.kdf.hkdf import HKDF, HKDFExpand

from support.cryptoki import C, Struct, mechanism, names
from support.ncr_ioctl import setting
from support.ncr_keys import rsa_key, to_bytes
from support.paths import ROOT
from support.tokens import (
    MESSAGE,
    PARTS,
    READABLE,
    dsa_domain,
    ecdh,
    fails,
    oaep,
    pair,
    rsa_private,
    rsa_public,
    secret,
)

HASHES = ["SHA1", *(f"SHA{kind}{bits}" for kind in ("", "3_") for bits in (224, 256, 384, 512))]
KEY = bytes(range(1, 33))
IV = bytes(range(16))
ECDSA_CURVES = {"p256": ec.SECP256R1(), "p384": ec.SECP384R1(), "p521": ec.SECP521R1()}


def keyless(name):
    return name.replace("SHA1", "SHA_1")


def hashed(name):
    return hashlib.new(name.lower(), MESSAGE).digest()


def public_key(session, handle):
    return serialization.load_der_public_key(session.get(handle, "PUBLIC_KEY_INFO"))


def both_ways(session, kind, which, key, data=MESSAGE):
    parts = [data[:1], b"", data[1:37], data[37:]]
    return [session.once(kind, which, key, data), session.in_parts(kind, which, key, parts)]


def check_verification(session, which, key, signature, data=MESSAGE):
    for given in (data, [data[:5], data[5:]]):
        session.verify(which, key, given, signature)
        with fails("SIGNATURE_INVALID"):
            session.verify(which, key, given, signature[:-1] + bytes([signature[-1] ^ 1]))
        with fails("SIGNATURE_LEN_RANGE"):
            session.verify(which, key, given, signature[:-1])


def check_cipher(session, which, key, expected, plain=MESSAGE):
    assert both_ways(session, "Encrypt", which, key, plain) == [expected] * 2
    assert both_ways(session, "Decrypt", which, key, expected) == [plain] * 2


def encrypt(algorithm, mode, data):
    encryptor = Cipher(algorithm, mode).encryptor()
    return encryptor.update(data) + encryptor.finalize()


def test_digests_and_hmacs(session, legacy):
    key = secret(session, "GENERIC_SECRET", KEY)
    for name in ["MD5", *HASHES]:
        digest, mac = hashed(name), hmac.digest(KEY, MESSAGE, name.lower())
        assert both_ways(session, "Digest", keyless(name), 0) == [digest] * 2
        for which, tag in (
            (f"{keyless(name)}_HMAC", mac),
            ((f"{keyless(name)}_HMAC_GENERAL", 10), mac[:10]),
        ):
            assert both_ways(session, "Sign", which, key) == [tag] * 2
            check_verification(session, which, key, tag)


def test_empty_input(session):
    assert session.once("Digest", "SHA256", 0, b"") == hashlib.sha256().digest()
    assert session.in_parts("Digest", "SHA256", 0, []) == hashlib.sha256().digest()
    key = secret(session, "AES", KEY)
    assert session.once("Encrypt", "AES_ECB", key, b"") == b""
    padded = session.once("Encrypt", ("AES_CBC_PAD", IV), key, b"")
    assert session.once("Decrypt", ("AES_CBC_PAD", IV), key, padded) == b""


def test_cmac(session):
    reference = cmac.CMAC(algorithms.AES(KEY))
    reference.update(MESSAGE)
    mac, key = reference.finalize(), secret(session, "AES", KEY, SIGN=True)
    for which, tag in (("AES_CMAC", mac), (("AES_CMAC_GENERAL", 8), mac[:8])):
        assert both_ways(session, "Sign", which, key) == [tag] * 2
        check_verification(session, which, key, tag)


@pytest.mark.parametrize(
    ("name", "algorithm"),
    [
        ("AES", algorithms.AES(KEY)),
        ("CAMELLIA", algorithms.Camellia(KEY)),
        ("DES3", algorithms.TripleDES(KEY[:24])),
    ],
)
def test_block_ciphers(session, legacy, name, algorithm):
    key, block = secret(session, name, algorithm.key), algorithm.block_size // 8
    iv, whole = IV[:block], MESSAGE[:96]
    check_cipher(session, f"{name}_ECB", key, encrypt(algorithm, modes.ECB(), whole), whole)
    check_cipher(session, (f"{name}_CBC", iv), key, encrypt(algorithm, modes.CBC(iv), whole), whole)
    pad = block - len(MESSAGE) % block
    padded = encrypt(algorithm, modes.CBC(iv), MESSAGE + bytes([pad] * pad))
    check_cipher(session, (f"{name}_CBC_PAD", iv), key, padded)

    counters = b"".join((int.from_bytes(iv) + i).to_bytes(block) for i in range(13))
    stream = encrypt(algorithm, modes.ECB(), counters)
    which = ("NCR_DES3_CTR", iv) if name == "DES3" else (f"{name}_CTR", [32, iv])
    check_cipher(session, which, key, bytes(a ^ b for a, b in zip(MESSAGE, stream, strict=False)))


def test_rc4(session, legacy):
    expected = encrypt(algorithms.ARC4(KEY), None, MESSAGE)
    check_cipher(session, "RC4", secret(session, "RC4", KEY), expected)


def test_authenticated_ciphers(session):
    aes, chacha, nonce = secret(session, "AES", KEY), secret(session, "CHACHA20", KEY), IV[:12]
    gcm = aead.AESGCM(KEY).encrypt(nonce, MESSAGE, b"aad")
    poly = aead.ChaCha20Poly1305(KEY).encrypt(nonce, MESSAGE, b"aad")
    for which, key, expected in (
        (("AES_GCM", Struct(nonce, 96, b"aad", 128)), aes, gcm),
        (("AES_GCM", Struct(nonce, b"aad", 96)), aes, gcm[:-4]),
        (("CHACHA20_POLY1305", Struct(nonce, b"aad")), chacha, poly),
    ):
        check_cipher(session, which, key, expected)
        with fails("ENCRYPTED_DATA_INVALID"):
            session.once("Decrypt", which, key, b"x" + expected[1:])
        with fails("ENCRYPTED_DATA_INVALID"):
            session.in_parts("Decrypt", which, key, [b"x", expected[1:]])
        with fails("ENCRYPTED_DATA_LEN_RANGE"):
            session.once("Decrypt", which, key, expected[:5])


def test_rsa_pkcs1_signatures(session, legacy):
    key, public = rsa_private(session), rsa_public(session)
    for name in ["MD5", *HASHES]:
        expected = rsa_key().sign(MESSAGE, padding.PKCS1v15(), getattr(hashes, name)())
        assert both_ways(session, "Sign", f"{name}_RSA_PKCS", key) == [expected] * 2
        check_verification(session, f"{name}_RSA_PKCS", public, expected)

    info = rsa_key().public_key().recover_data_from_signature(expected, padding.PKCS1v15(), None)
    assert both_ways(session, "Sign", "RSA_PKCS", key, info) == [expected] * 2
    check_verification(session, "RSA_PKCS", public, expected, info)
    with fails("DATA_LEN_RANGE"):
        session.once("Sign", "RSA_PKCS", key, bytes(246))


def test_rsa_pss_signatures(session, legacy):
    key, public = rsa_private(session), rsa_public(session)
    for name in HASHES:
        digest = getattr(hashes, name)()
        ids = getattr(C, f"CKM_{keyless(name)}"), getattr(C, f"CKG_MGF1_{name}")
        longest = 256 - digest.digest_size - 2
        for salt, which, data in (
            (digest.digest_size, f"{name}_RSA_PKCS_PSS", MESSAGE),
            (longest if "3_" in name else 0, "RSA_PKCS_PSS", hashed(name)),
        ):
            scheme, chosen = padding.PSS(padding.MGF1(digest), salt), (which, Struct(*ids, salt))
            for signature in both_ways(session, "Sign", chosen, key, data):
                rsa_key().public_key().verify(signature, MESSAGE, scheme, digest)
            theirs = rsa_key().sign(MESSAGE, scheme, digest)
            check_verification(session, chosen, public, theirs, data)
        with fails("MECHANISM_PARAM_INVALID"):
            session.init("Sign", ("RSA_PKCS_PSS", Struct(*ids, longest + 1)), key)


def test_rsa_encryption(session):
    key, public = rsa_private(session, DECRYPT=True), rsa_public(session, ENCRYPT=True)
    sha1, sha256 = hashes.SHA1(), hashes.SHA256()
    for which, scheme in (
        ("RSA_PKCS", padding.PKCS1v15()),
        (("RSA_PKCS_OAEP", oaep("SHA_1")), padding.OAEP(padding.MGF1(sha1), sha1, None)),
        (("RSA_PKCS_OAEP", oaep(label=b"l")), padding.OAEP(padding.MGF1(sha256), sha256, b"l")),
    ):
        for ciphertext in both_ways(session, "Encrypt", which, public):
            assert rsa_key().decrypt(ciphertext, scheme) == MESSAGE
        theirs = rsa_key().public_key().encrypt(MESSAGE, scheme)
        assert both_ways(session, "Decrypt", which, key, theirs) == [MESSAGE] * 2
    with fails("ENCRYPTED_DATA_INVALID"):
        session.once("Decrypt", ("RSA_PKCS_OAEP", oaep(label=b"other")), key, theirs)


def check_dss(session, prefix, public, key, verify):
    digest = hashlib.sha256(MESSAGE).digest()
    cases = [(f"{prefix}_{name}", name, MESSAGE) for name in HASHES]
    for which, name, data in [*cases, (prefix, "SHA256", digest)]:
        for signature in both_ways(session, "Sign", which, key, data):
            half = len(signature) // 2
            r, s = int.from_bytes(signature[:half]), int.from_bytes(signature[half:])
            verify(utils.encode_dss_signature(r, s), getattr(hashes, name)())
        check_verification(session, which, public, signature, data)


@pytest.mark.parametrize("curve", ECDSA_CURVES)
def test_ecdsa(session, legacy, curve):
    public, key = pair(session, curve)
    theirs = public_key(session, public)
    assert theirs.curve.name == ECDSA_CURVES[curve].name
    check_dss(session, "ECDSA", public, key, lambda s, h: theirs.verify(s, MESSAGE, ec.ECDSA(h)))


def test_dsa(session, legacy):
    public, key = session.generate_pair("DSA_KEY_PAIR_GEN", dsa_domain(), {})
    theirs = public_key(session, public)
    assert int.from_bytes(session.get(public, "VALUE")) == theirs.public_numbers().y
    check_dss(session, "DSA", public, key, lambda s, h: theirs.verify(s, MESSAGE, h))


def test_eddsa(session):
    public, key = pair(session, "ed25519")
    first, second = both_ways(session, "Sign", "EDDSA", key)
    assert first == second == session.once("Sign", ("EDDSA", Struct(0, 0, 0)), key, MESSAGE)
    public_key(session, public).verify(first, MESSAGE)
    check_verification(session, "EDDSA", public, first)
    with fails("MECHANISM_PARAM_INVALID"):
        session.init("Sign", ("EDDSA", Struct(1, 0, 0)), key)


@pytest.mark.parametrize("curve", ECDSA_CURVES)
def test_ecdh(session, curve):
    public, key = pair(session, curve, DERIVE=True)
    peer = ec.generate_private_key(ECDSA_CURVES[curve])
    shared = peer.exchange(ec.ECDH(), public_key(session, public))
    point = peer.public_key().public_bytes(
        serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
    )
    der = b"\4" + b"\x81" * (len(point) > 127) + bytes([len(point)]) + point
    for which in (("ECDH1_DERIVE", ecdh(point)), ("ECDH1_COFACTOR_DERIVE", ecdh(der))):
        assert session.get(session.derive(which, key, **READABLE), "VALUE") == shared
    aes = session.derive(which, key, KEY_TYPE=C.CKK_AES, VALUE_LEN=16)
    expected = encrypt(algorithms.AES(shared[-16:]), modes.ECB(), IV)
    assert session.once("Encrypt", "AES_ECB", aes, IV) == expected
    compressed = bytes([2 | point[-1] & 1]) + point[1 : 1 + len(shared)]
    assert session.get(session.derive(("ECDH1_DERIVE", ecdh(compressed)), key), "VALUE") == shared
    with fails("MECHANISM_PARAM_INVALID"):
        session.derive(("ECDH1_DERIVE", ecdh(point[:-1] + bytes([point[-1] ^ 1]))), key)
    with fails("KEY_SIZE_RANGE"):
        session.derive(which, key, VALUE_LEN=len(shared) + 1)


def test_x25519(session):
    public, key = pair(session, "x25519")
    peer = x25519.X25519PrivateKey.generate()
    point = peer.public_key().public_bytes(
        serialization.Encoding.Raw, serialization.PublicFormat.Raw
    )
    agreed = session.derive(("ECDH1_DERIVE", ecdh(point)), key, **READABLE)
    assert session.get(agreed, "VALUE") == peer.exchange(public_key(session, public))


def modp_2048():
    """RFC 3526's formula, with pi by Machin's."""

    def arccot(x):
        return sum((-1) ** n * (1 << 2000) // x ** (2 * n + 1) // (2 * n + 1) for n in range(450))

    pi = (16 * arccot(5) - 4 * arccot(239)) >> (2000 - 1918)
    return 2**2048 - 2**1984 - 1 + 2**64 * (pi + 124476)


def test_dh(session):
    prime, ours = modp_2048(), 0x1234567890ABCDEF
    domain = {"PRIME": to_bytes(prime), "BASE": b"\2"}
    public, key = session.generate_pair("DH_PKCS_KEY_PAIR_GEN", domain, {})
    agreed = session.derive(("DH_PKCS_DERIVE", to_bytes(pow(2, ours, prime))), key, **READABLE)
    shared = pow(int.from_bytes(session.get(public, "VALUE")), ours, prime)
    assert session.get(agreed, "VALUE") == shared.to_bytes(256)
    with fails("DOMAIN_PARAMS_INVALID"):
        session.generate_pair("DH_PKCS_KEY_PAIR_GEN", domain | {"PRIME": to_bytes(prime - 2)}, {})


def hkdf(extract, expand):
    steps = extract | expand << 8
    return "HKDF_DERIVE", Struct(steps, C.CKM_SHA256, C.CKF_HKDF_SALT_DATA, b"salt", 0, b"info")


def test_hkdf(session):
    base, sha256 = secret(session, "HKDF", KEY, **READABLE), hashes.SHA256()
    for which, expected in (
        (hkdf(True, True), HKDF(sha256, 40, b"salt", b"info").derive(KEY)),
        (hkdf(False, True), HKDFExpand(sha256, 40, b"info").derive(KEY)),
        (hkdf(True, False), hmac.digest(b"salt", KEY, "sha256")),
    ):
        derived = session.derive(which, base, VALUE_LEN=len(expected), **READABLE)
        assert session.get(derived, "VALUE") == expected


def test_hkdf_of_a_sensitive_key_is_usable_and_not_readable(session):
    base = secret(session, "HKDF", KEY)
    key = session.derive(hkdf(False, True), session.derive(hkdf(True, False), base), VALUE_LEN=32)
    expected = HKDF(hashes.SHA256(), 32, b"salt", b"info").derive(KEY)
    assert session.once("Sign", "SHA256_HMAC", key, b"") == hmac.digest(expected, b"", "sha256")
    with fails("TEMPLATE_INCONSISTENT"):
        session.derive(hkdf(True, True), base, VALUE_LEN=32, **READABLE)


def test_digest_key(session):
    for attrs in (READABLE, {"NCR_HASHABLE": True}):
        session.init("Digest", "SHA256")
        session.call("DigestUpdate", PARTS[0], len(PARTS[0]))
        session.call("DigestKey", secret(session, "AES", KEY, **attrs))
        assert session.output("DigestFinal") == hashlib.sha256(PARTS[0] + KEY).digest()
    for key in (secret(session, "AES", KEY), pair(session)[1]):
        session.init("Digest", "SHA256")
        assert session.code("DigestKey", key) == "CKR_KEY_INDIGESTIBLE"


@pytest.mark.parametrize(
    ("which", "key_type", "size"),
    [
        ("AES_KEY_GEN", "AES", 24),
        ("CHACHA20_KEY_GEN", "CHACHA20", 32),
        ("GENERIC_SECRET_KEY_GEN", "GENERIC_SECRET", 100),
        ("DES3_KEY_GEN", "DES3", 24),
        ("CAMELLIA_KEY_GEN", "CAMELLIA", 16),
        ("RC4_KEY_GEN", "RC4", 16),
        ("HKDF_KEY_GEN", "HKDF", 32),
    ],
)
def test_secret_key_generation(session, legacy, which, key_type, size):
    first, second = (session.generate(which, VALUE_LEN=size, **READABLE) for _ in range(2))
    assert len(session.get(first, "VALUE")) == size
    assert session.get(first, "VALUE") != session.get(second, "VALUE")
    assert session.get(first, "KEY_TYPE") == getattr(C, f"CKK_{key_type}")
    assert session.get(first, "KEY_GEN_MECHANISM") == getattr(C, f"CKM_{which}")


def test_rsa_generation(session):
    which, wanted = "RSA_PKCS_KEY_PAIR_GEN", {"MODULUS_BITS": 2048, "PUBLIC_EXPONENT": b"\1\0\1"}
    public, key = session.generate_pair(which, wanted, {})
    signature = session.once("Sign", "SHA256_RSA_PKCS", key, MESSAGE)
    public_key(session, public).verify(signature, MESSAGE, padding.PKCS1v15(), hashes.SHA256())
    with fails("KEY_SIZE_RANGE"):
        session.generate_pair(which, {"MODULUS_BITS": 1024}, {})
    with fails("TEMPLATE_INCOMPLETE"):
        session.generate_pair(which, {}, {})


def test_legacy_mechanisms_follow_the_kernel(session):
    for value, code in (("N", "CKR_MECHANISM_INVALID"), ("Y", "CKR_OK")):
        with setting("legacy", value):
            assert (C.CKM_MD5 in session.module.mechanisms()) == (value == "Y")
            assert session.module.code("GetMechanismInfo", 0, C.CKM_MD5, Struct(0, 0, 0)) == code
            assert session.code("DigestInit", mechanism("MD5")) == code


def test_no_raw_rsa(session):
    for kind, key in (
        ("Sign", rsa_private(session)),
        ("Decrypt", rsa_private(session, DECRYPT=True)),
    ):
        with fails("MECHANISM_INVALID"):
            session.init(kind, "RSA_X_509", key)
        session.init(kind, "RSA_PKCS", key)


def documented():
    """The manual's table: each mechanism's functions, and whether it is a legacy one."""
    text = (ROOT / "Documentation/pkcs11.md").read_text()
    text = text.split("| Legacy |")[1].split("\n## ")[0]
    known, table = names("CKM_"), {}
    for cell, functions, note in re.findall(r"^\| (`.*?) \| (.*?) \|.*?\|(.*?)\|$", text, re.M):
        words = [word.replace(" ", "_").upper() for word in functions.split(", ")]
        for pattern in re.findall(r"`(\S+?)`", cell):
            for name in {pattern.replace("*", digest) for digest in HASHES[1:]}:
                table[known[name]] = sum(names("CKF_")[word] for word in words), "yes" in note
    return table


def test_the_manual_lists_the_mechanisms(module):
    modern, listed, info = module.mechanisms(), {}, Struct(0, 0, 0)
    functions = C.CKF_EC_F_P - 1 | C.CKF_ENCAPSULATE | C.CKF_DECAPSULATE
    with setting("legacy", "Y"):
        for which in module.mechanisms():
            module.call("GetMechanismInfo", 0, which, info)
            assert which not in listed
            listed[which] = info.words[2] & functions, which not in modern
    assert listed == documented()
