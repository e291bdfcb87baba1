# SPDX-License-Identifier: GPL-2.0-or-later
"""Calls to the module: keys, operations, errors, and what is left in memory."""

import ctypes
import errno
import hashlib
import math
import os
import signal
import subprocess

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import dsa, ec, ed25519, padding
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from support import ncr_keys
from support.children import as_user, system_calls
from support.libncr import C, Ncr, Object, call, decode, encode, get_bytes, get_params, lib, params
from support.ncr_ioctl import refused, setting
from support.ncr_keys import to_bytes
from support.paths import BUILD
from support.processor import SYS_IOCTL
from support.residue import Search

pytestmark = pytest.mark.guest

SIGN = C["KEY_SIGN"] | C["KEY_VERIFY"]
EXPORTABLE = C["KEY_EXPORTABLE"]
SHA256 = {"HASH": C["HASH_SHA256"]}
IMPORT_KEY = BUILD / "tests/libncr/import-key"
PKCS8 = serialization.Encoding.DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()


@pytest.fixture(scope="module")
def rsa_key():
    return ncr_keys.rsa_key(2048)


@pytest.fixture
def legacy():
    with setting("legacy", 1):
        yield


def without_primes(key, d):
    public = key.public_key().public_numbers()
    numbers = {"RSA_N": public.n, "RSA_E": public.e, "RSA_D": d}
    return {"TYPE": C["TYPE_RSA"]} | {name: to_bytes(value) for name, value in numbers.items()}


@pytest.mark.parametrize(
    "kind", ["RSA", "EC_P256", "EC_P384", "EC_P521", "ED25519", "X25519", "DH_FFDHE2048"]
)
def test_a_generated_pair_goes_through_openssl_and_back(ncr, kind):
    key = ncr.make("generate", TYPE=C[f"TYPE_{kind}"], FLAGS=EXPORTABLE)
    exported = get_params("key_export", ncr, key)
    der = encode("private", exported)
    theirs = serialization.load_der_private_key(der, None)
    assert theirs.private_bytes(*PKCS8) == der
    public = theirs.public_key().public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    assert encode("public", ncr.info(key)) == public
    for attrs in (exported, decode("private", der), decode("public", public), ncr.info(key)):
        again = ncr.info(ncr.make("import", **attrs | {"FLAGS": 0}))
        assert (again["TYPE"], encode("public", again)) == (C[f"TYPE_{kind}"], public)


def test_rsa_primes_are_recovered_from_d(ncr, rsa_key):
    own = rsa_key.private_numbers()
    wanted = rsa_key.sign(b"text", padding.PKCS1v15(), hashes.SHA256())
    for modulus in (math.lcm(own.p - 1, own.q - 1), (own.p - 1) * (own.q - 1)):
        d = pow(own.public_numbers.e, -1, modulus)
        key = ncr.make("import", FLAGS=SIGN, **without_primes(rsa_key, d))
        assert ncr.once("SIGN", key, b"text", ALGORITHM=C["ALG_RSA_PKCS1"], **SHA256) == wanted
    for d in (own.d + 2, 0, 1, 2**8192 - 1):
        with refused(errno.EDOM, "d does not belong to n and e"):
            ncr.make("import", FLAGS=SIGN, **without_primes(rsa_key, d))


@pytest.mark.parametrize(
    ("bits", "q_bits"),
    [(1024, 160), *(pytest.param(bits, 256, marks=pytest.mark.full) for bits in (2048, 3072))],
)
def test_dsa_gets_a_fresh_domain(ncr, legacy, bits, q_bits):
    info = ncr.info(ncr.make("generate", TYPE=C["TYPE_DSA"], BITS=bits, FLAGS=SIGN))
    p, q, g = (int.from_bytes(info[f"DOMAIN_{name}"]) for name in "PQG")
    assert (p.bit_length(), q.bit_length(), p % q, pow(g, q, p)) == (bits, q_bits, 1, 1)
    assert g > 1 and pow(7, p - 1, p) == pow(7, q - 1, q) == 1
    assert isinstance(serialization.load_der_public_key(encode("public", info)), dsa.DSAPublicKey)
    with refused(errno.ENOPKG, "not 1536"):
        ncr.make("generate", TYPE=C["TYPE_DSA"], BITS=1536, FLAGS=SIGN)


def test_aad_may_be_larger_than_a_request(ncr):
    secret, iv, aad = os.urandom(32), os.urandom(12), os.urandom(100_000)
    flags = C["KEY_ENCRYPT"] | C["KEY_DECRYPT"]
    key = ncr.make("import", TYPE=C["TYPE_AES"], SECRET=secret, FLAGS=flags)
    sealed = ncr.once("ENCRYPT", key, b"text", ALGORITHM=C["ALG_AES_GCM"], IV=iv, AAD=aad)
    assert AESGCM(secret).decrypt(iv, sealed, aad) == b"text"
    with refused(errno.E2BIG, "request is larger"):
        ncr.once("ENCRYPT", key, b"text", ALGORITHM=C["ALG_AES_GCM"], IV=aad)


def test_a_set_that_failed_fails_the_call_that_takes_it(ncr):
    with params({"TYPE": C["TYPE_AES"], "FLAGS": 0}) as attrs:
        assert call("key_generate", ncr, attrs) > 0
        lib.ncr_params_set(attrs, C["ATTR_SECRET"], b"", 1 << 40)
        for name in ("key_generate", "key_import"):
            with refused(errno.E2BIG, "could not be set"):
                call(name, ncr, attrs)
    with refused(errno.ENOMEM):
        call("key_generate", ncr, None)


def test_sessions_digest_and_verify(ncr):
    flags = SIGN | C["KEY_HASHABLE"]
    key = ncr.make("import", TYPE=C["TYPE_GENERIC"], SECRET=b"k" * 32, FLAGS=flags)
    out = ctypes.create_string_buffer(32)
    with params({"ALGORITHM": C["ALG_DIGEST"], **SHA256}) as how:
        session = call("session_init", ncr, C["OP_DIGEST"], 0, how)
    call("session_absorb", ncr, session, None, 0)
    call("session_absorb", ncr, session, b"a", 1)
    call("session_absorb_key", ncr, session, key)
    assert call("session_final", ncr, session, b"z", 1, None, 0) == 32
    assert call("session_final", ncr, session, b"z", 1, out, 32) == 32
    assert out.raw == hashlib.sha256(b"a" + b"k" * 32 + b"z").digest()
    with refused(errno.ESTALE):
        call("session_abort", ncr, session)

    hmac = {"ALGORITHM": C["ALG_HMAC"], **SHA256}
    tag = ncr.once("SIGN", key, b"", **hmac)
    with params(hmac) as how:
        call("verify", ncr, key, how, None, 0, tag, 32)
        with refused(errno.EKEYREJECTED):
            call("verify", ncr, key, how, b"x", 1, tag, 32)
        call("session_verify", ncr, call("session_init", ncr, C["OP_VERIFY"], key, how), tag, 32)


def test_wrapping_and_sealing_keep_the_key(ncr):
    flags = C["KEY_WRAP"] | C["KEY_UNWRAP"]
    outer = ncr.make("generate", TYPE=C["TYPE_AES"], FLAGS=flags, PURPOSE=C["PURPOSE_WRAPPING"])
    key = ncr.make("generate", TYPE=C["TYPE_ED25519"], FLAGS=SIGN | C["KEY_WRAPPABLE"])
    with params({"ALGORITHM": C["ALG_AES_KWP"]}) as how:
        wrapped = get_bytes("key_wrap", ncr, key, outer, how)
        unwrapped = call("key_unwrap", ncr, outer, how, wrapped, len(wrapped))
    sealed = get_bytes("key_seal", ncr, key)
    sealed = get_bytes("key_reseal", ncr, sealed, len(sealed))
    for other in (unwrapped, call("key_unseal", ncr, sealed, len(sealed))):
        assert ncr.info(other)["PUBLIC"] == ncr.info(key)["PUBLIC"]


def test_a_stored_pair_signs_and_verifies(ncr, store):
    key = ncr.make("generate", TYPE=C["TYPE_EC_P256"], FLAGS=C["KEY_SIGN"] | C["KEY_WRAPPABLE"])
    store.add(*(Object.of_key(kind, ncr, key, LABEL=b"a") for kind in ("KEY", "PUBLIC")))
    private, public = store.find(b"a")
    assert private.info == ncr.info(key)
    assert (public.info["CLASS"], public.info["FLAGS"]) == (C["CLASS_PUBLIC"], C["KEY_VERIFY"])
    assert private["ID"] == public["ID"] != Object.of_key("KEY", ncr, key, LABEL=b"b")["ID"]

    ecdsa = {"ALGORITHM": C["ALG_ECDSA"], **SHA256}
    signature = ncr.once("SIGN", call("object_load", private, ncr), b"text", **ecdsa)
    with params(ecdsa) as how:
        call("verify", ncr, call("object_load", public, ncr), how, b"text", 4, signature, 64)

    secret = ncr.make("generate", TYPE=C["TYPE_AES"], FLAGS=0)
    assert Object.of_key("KEY", ncr, secret)["ID"] != Object.of_key("KEY", ncr, secret)["ID"]
    with refused(errno.EMEDIUMTYPE, "no public half"):
        Object.of_key("PUBLIC", ncr, secret)


def test_a_certificate_gets_its_keys_id(ncr, rsa_key, tmp_path):
    (tmp_path / "key").write_bytes(der := rsa_key.private_bytes(*PKCS8))
    command = "openssl req -x509 -key key -subj /CN=a -outform der"
    cert = Object.new("CERT", LABEL=b"a")
    cert["VALUE"] = subprocess.check_output(command.split(), cwd=tmp_path)
    call("object_set_default_id", cert)
    key = ncr.make("import", FLAGS=SIGN, **decode("private", der))
    assert cert["ID"] == Object.of_key("KEY", ncr, key, LABEL=b"a")["ID"]


def test_errors_say_what_to_do(ncr):
    key = ncr.make("generate", TYPE=C["TYPE_AES"], FLAGS=0)
    with refused(errno.EACCES, "'ncrtool chown'"):
        as_user(1234, lambda: ncr.info(key))
    for kind in ("DSA", "DES3"):
        with refused(errno.ENOPROTOOPT, "write 1 to /sys/module/ncr/parameters/legacy"):
            ncr.make("generate", TYPE=C[f"TYPE_{kind}"], FLAGS=0)
    os.rename("/dev/ncr", "/dev/ncr.away")
    try:
        with refused(errno.ENOENT, "in a container or a chroot"):
            Ncr()
    finally:
        os.rename("/dev/ncr.away", "/dev/ncr")


def test_a_signature_is_one_system_call(ncr):
    key = ncr.make("generate", TYPE=C["TYPE_ED25519"], FLAGS=SIGN)
    out = ctypes.create_string_buffer(64)
    with params({"ALGORITHM": C["ALG_ED25519"]}) as how:

        def sign(times):
            args = ncr, C["OP_SIGN"], key, how, b"text", 4, out, 64
            return system_calls(lambda: [call("once", *args) for _ in range(times)])

        assert sign(3) == sign(1) + [SYS_IOCTL] * 2


def forms(numbers):
    """Each number's bytes, and its whole digits as libtommath keeps them."""
    for index, number in enumerate(numbers):
        digits = (number >> shift & 2**60 - 1 for shift in range(0, number.bit_length() - 60, 60))
        yield f"bytes {index}", to_bytes(number)
        yield f"digits {index}", b"".join(digit.to_bytes(8, "little") for digit in digits)


def pieces_at_each_stop(search, *command):
    with subprocess.Popen(command) as process:
        for _ in range(2):
            assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
            yield from search.in_process(process.pid)
            process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("kind", ["rsa", "rsa without primes", "p521", "ed25519"])
def test_no_piece_of_a_key_stays_in_the_process(kind, rsa_key, tmp_path):
    if kind.startswith("rsa"):
        der, own = rsa_key.private_bytes(*PKCS8), rsa_key.private_numbers()
        secrets = [own.d, own.p, own.q, own.dmp1, own.dmq1, own.iqmp, own.p + own.q]
    else:
        made = ec.generate_private_key(ec.SECP521R1()) if kind == "p521" else None
        der = (made or ed25519.Ed25519PrivateKey.generate()).private_bytes(*PKCS8)
        secrets = [int.from_bytes(decode("private", der)["SECRET"])]
    if kind == "rsa without primes":
        zeros = {f"RSA_{name}": b"" for name in ("P", "Q", "DP", "DQ", "QINV")}
        der = encode("private", without_primes(rsa_key, own.d) | zeros)
    (tmp_path / "key").write_bytes(der)

    def found(mode):
        search = Search(dict(forms(secrets)))
        return list(pieces_at_each_stop(search, IMPORT_KEY, tmp_path / "key", mode))

    assert found("keep")
    assert not found("free")
