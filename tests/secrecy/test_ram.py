# SPDX-License-Identifier: GPL-2.0-or-later
"""A key is in the machine's RAM while it is loaded, and nowhere in it afterwards.

Every test has keys of its own, and searches before later work can overwrite what was left.
"""

import hashlib
import hmac
import os
from dataclasses import dataclass, field

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

import components
import remote
from support.libncr import C
from support.residue import Search, names

pytestmark = pytest.mark.host

MESSAGE = b"neither a whole number of blocks nor a secret, " * 3
P256_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
ED25519_ORDER = 2**252 + 27742317777372353535851937790883648493
SHA256 = {"HASH": C["HASH_SHA256"]}


def rsa_values():
    return components.of_private_key(rsa.generate_private_key(65537, 2048))


def ec_values(curve):
    return lambda: components.of_private_key(ec.generate_private_key(curve))


def random_values(expand=lambda secret: {"SECRET": secret}, size=32):
    return lambda: expand(os.urandom(size))


@dataclass
class Kind:
    type: str
    new_values: object
    operation: str
    algorithm: str
    parameters: dict = field(default_factory=dict)

    def policy(self, flags=0):
        if self.operation == "ENCRYPT":
            flags |= C["KEY_DECRYPT"]
        return {"TYPE": C[f"TYPE_{self.type}"], "FLAGS": C[f"KEY_{self.operation}"] | flags}

    def load(self, holder, values, flags=0):
        given = {name: value for name, value in values.items() if f"ATTR_{name}" in C}
        exponent = {"RSA_E": b"\1\0\1"} if self.type == "RSA" else {}
        return holder.handle("import", attrs=self.policy(flags) | given | exponent)

    def attrs(self):
        return {"ALGORITHM": C[f"ALG_{self.algorithm}"], **self.parameters}

    def use(self, holder, key):
        if self.operation in ("DERIVE", "DECAPSULATE"):
            return holder.close(holder.handle("derive", key, attrs=self.attrs() | MAC.policy()))
        data = MESSAGE.ljust(256) if self.operation == "DECRYPT" else MESSAGE
        operation = C[f"OP_{self.operation}"]
        return holder.output("once", operation, key, data=data, attrs=self.attrs())


def ec_peer():
    numbers = ec.generate_private_key(ec.SECP256R1()).public_key().public_numbers()
    return b"\4" + numbers.x.to_bytes(32, "big") + numbers.y.to_bytes(32, "big")


hmac_values = random_values(components.of_hmac_sha256)
MAC = Kind("GENERIC", hmac_values, "SIGN", "HMAC", SHA256)
SESSION_KINDS = {
    "rsa-pss": Kind("RSA", rsa_values, "SIGN", "RSA_PSS", SHA256),
    "rsa-decrypt": Kind("RSA", rsa_values, "DECRYPT", "RSA_PKCS1_CRYPT"),
    "p256": Kind("EC_P256", ec_values(ec.SECP256R1()), "SIGN", "ECDSA", SHA256),
    "p384": Kind("EC_P384", ec_values(ec.SECP384R1()), "SIGN", "ECDSA", SHA256),
    "p521": Kind("EC_P521", ec_values(ec.SECP521R1()), "SIGN", "ECDSA", SHA256),
    "ed25519": Kind("ED25519", random_values(components.of_ed25519), "SIGN", "ED25519"),
    "ml-dsa": Kind("ML_DSA_65", random_values(components.of_ml_dsa_65), "SIGN", "ML_DSA"),
    "aes-gcm": Kind("AES", random_values(), "ENCRYPT", "AES_GCM", {"IV": bytes(12)}),
    "aes-cbc": Kind("AES", random_values(), "ENCRYPT", "AES_CBC_PAD", {"IV": bytes(16)}),
    "aes-cmac": Kind("AES", random_values(), "SIGN", "AES_CMAC"),
    "chacha": Kind("CHACHA20", random_values(), "ENCRYPT", "CHACHA20_POLY1305", {"IV": bytes(12)}),
    "hmac": MAC,
}
DERIVING_KINDS = {
    "hkdf": Kind("GENERIC", hmac_values, "DERIVE", "HKDF", SHA256),
    "hkdf-expand": Kind("GENERIC", hmac_values, "DERIVE", "HKDF_EXPAND", SHA256),
    "x25519": Kind("X25519", random_values(), "DERIVE", "X25519", {"PEER": os.urandom(32)}),
    "ecdh": Kind("EC_P256", ec_values(ec.SECP256R1()), "DERIVE", "ECDH", {"PEER": ec_peer()}),
    "dh": Kind("DH_FFDHE2048", random_values(), "DERIVE", "DH", {"PEER": b"\4"}),
    "ml-kem": Kind(
        *("ML_KEM_768", random_values(components.of_ml_kem_768, 64)),
        *("DECAPSULATE", "ML_KEM_DECAPSULATE", {"PEER": os.urandom(1088)}),
    ),
}
KINDS = SESSION_KINDS | DERIVING_KINDS


def each(kinds):
    return pytest.mark.parametrize("kind", kinds.values(), ids=kinds)


@pytest.fixture(scope="module")
def holder(tmp_path_factory):
    with remote.booted(tmp_path_factory.mktemp("guest") / "ram") as holder:
        yield holder


def assert_present(holder, values):
    found = names(Search(values).in_file(holder.ram))
    assert found & {"SECRET", "RSA_P", "scalar"}, "the search cannot see a loaded key"


def assert_absent(holder, values):
    assert Search(values).in_file(holder.ram) == []


def test_a_masked_secret_reaches_ram_only_when_it_is_unmasked(holder):
    secret, mask = os.urandom(32), os.urandom(32)
    digest = {"ALGORITHM": C["ALG_DIGEST"], **SHA256}
    masked = mask + remote.xor(secret, mask)
    holder.output("once", C["OP_DIGEST"], data=masked, attrs=digest)
    assert names(Search({"masked": masked, "secret": secret}).in_file(holder.ram)) == {"masked"}


@each(KINDS)
def test_closing_leaves_nothing(holder, kind):
    values = kind.new_values()
    key = kind.load(holder, values)
    kind.use(holder, key)
    assert_present(holder, values)
    holder.close(key)
    assert_absent(holder, values)


@each(KINDS)
def test_sealing_and_unsealing_leave_nothing(holder, kind):
    values = kind.new_values()
    key = kind.load(holder, values)
    sealed = holder.output("seal", key)
    holder.close(key)
    assert_absent(holder, values)

    key = holder.handle("unseal", data=sealed)
    assert_present(holder, values)
    holder.close(key)
    assert_absent(holder, values)


@each(SESSION_KINDS)
def test_a_process_killed_with_open_sessions_leaves_nothing(holder, kind):
    values = kind.new_values()
    key = kind.load(holder, values)
    for _ in range(2):
        session = holder.handle("init", C[f"OP_{kind.operation}"], key, attrs=kind.attrs())
    holder.output("update", session, data=MESSAGE)
    assert_present(holder, values)
    holder.kill()
    assert_absent(holder, values)


GENERATED = "rsa-pss", "p256", "ed25519", "ml-dsa", "aes-gcm", "x25519", "dh", "ml-kem"


@each({name: KINDS[name] for name in GENERATED})
def test_generating_and_exporting_leave_nothing(holder, kind):
    size = {"BITS": 2048} if kind.type == "RSA" else {}
    key = holder.handle("generate", attrs=kind.policy(C["KEY_EXPORTABLE"]) | size)
    wanted = [name for name in kind.new_values() if f"ATTR_{name}" in C]
    values = {name: holder.export(key, name).lstrip(b"\0") for name in wanted}
    assert_present(holder, values)
    holder.close(key)
    assert_absent(holder, values)


@each(DERIVING_KINDS)
def test_deriving_leaves_nothing_of_the_result(holder, kind):
    values = kind.new_values()
    parent = kind.load(holder, values, C["KEY_EXPORTABLE"])
    key = holder.handle("derive", parent, attrs=kind.attrs() | MAC.policy(C["KEY_EXPORTABLE"]))
    result = {"SECRET": holder.export(key, "SECRET")}
    if kind.algorithm == "HKDF":
        extracted = components.of_hmac_sha256(hmac.digest(b"", values["SECRET"], "sha256"))
        result |= {f"extracted key's {name}": value for name, value in extracted.items()}
    assert_present(holder, result)
    holder.close(key, parent)
    assert_absent(holder, result)


@each({name: KINDS[name] for name in ("p256", "aes-gcm")})
def test_wrapping_and_unwrapping_leave_nothing(holder, kind):
    values, wrapping_values = kind.new_values(), {"wrapping key": os.urandom(32)}
    policy = {"FLAGS": C["KEY_WRAP"] | C["KEY_UNWRAP"], "PURPOSE": C["PURPOSE_WRAPPING"]}
    material = {"TYPE": C["TYPE_AES"], "SECRET": wrapping_values["wrapping key"]}
    algorithm = {"ALGORITHM": C["ALG_AES_KWP"]}
    wrapping = holder.handle("import", attrs=policy | material)
    key = kind.load(holder, values, C["KEY_WRAPPABLE"])
    wrapped = holder.output("wrap", key, wrapping, attrs=algorithm)
    holder.close(key)
    assert_absent(holder, values)

    key = holder.handle("unwrap", wrapping, data=wrapped, attrs=algorithm)
    assert_present(holder, values)
    holder.close(key, wrapping)
    assert_absent(holder, values | wrapping_values)


def test_a_refused_import_leaves_nothing(holder):
    values = rsa_values()
    with pytest.raises(OSError, match="Errno 33"):
        KINDS["rsa-pss"].load(holder, values | {"RSA_QINV": b"\1"})
    assert_absent(holder, values)


def test_ecdsa_leaves_no_nonce(holder):
    """With its signature, a nonce gives the key. So it must go at once, and not with the key."""
    kind = KINDS["p256"]
    values = kind.new_values()
    key = kind.load(holder, values)
    signature = kind.use(holder, key)
    numbers = signature[:32], signature[32:], hashlib.sha256(MESSAGE).digest(), values["SECRET"]
    r, s, digest, secret = (int.from_bytes(number, "big") for number in numbers)
    nonce = (digest + r * secret) * pow(s, -1, P256_ORDER) % P256_ORDER
    point = ec.derive_private_key(nonce, ec.SECP256R1()).public_key().public_numbers()
    assert point.x % P256_ORDER == r

    inverse = pow(nonce, -1, P256_ORDER)
    forms = {"k": nonce, "1/k": inverse, "kR": nonce << 256, "R/k": inverse << 256}
    nonces = {name: components.big_endian(k % P256_ORDER) for name, k in forms.items()}
    assert_present(holder, values)
    assert_absent(holder, nonces)
    holder.close(key)


def test_ed25519_leaves_no_nonce(holder):
    kind = KINDS["ed25519"]
    values = kind.new_values()
    key = kind.load(holder, values)
    kind.use(holder, key)
    digest = hashlib.sha512(values["nonce key"] + MESSAGE).digest()
    nonce = int.from_bytes(digest, "little") % ED25519_ORDER
    assert_present(holder, values)
    assert_absent(holder, {"digest": digest, "nonce": components.big_endian(nonce)})
    holder.close(key)
