# SPDX-License-Identifier: GPL-2.0-or-later
"""What the tests of ncr-pkcs11.so put into its tokens, and how they check the result."""

import subprocess
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any

import pytest
from cryptography.hazmat.primitives.asymmetric import dsa

from support.cryptoki import C, Error, Session, Struct
from support.ncr_keys import rsa_key, to_bytes

STORE = Path("/var/lib/ncr/keys")
WWW_DATA = 33
MESSAGE = bytes(range(100))
PARTS = [MESSAGE[:1], b"", MESSAGE[1:37], MESSAGE[37:]]
READABLE = {"SENSITIVE": False, "EXTRACTABLE": True}

CURVES = {
    "p256": ("EC_KEY_PAIR_GEN", bytes.fromhex("06082a8648ce3d030107")),
    "p384": ("EC_KEY_PAIR_GEN", bytes.fromhex("06052b81040022")),
    "p521": ("EC_KEY_PAIR_GEN", bytes.fromhex("06052b81040023")),
    "ed25519": ("EC_EDWARDS_KEY_PAIR_GEN", bytes.fromhex("06032b6570")),
    "x25519": ("EC_MONTGOMERY_KEY_PAIR_GEN", bytes.fromhex("06032b656e")),
}


def fails(code: str) -> AbstractContextManager[Any]:
    return pytest.raises(Error, match=f"^CKR_{code}$")


def oaep(digest: str = "SHA256", label: bytes = b"") -> Struct:
    mgf = getattr(C, "CKG_MGF1_" + digest.replace("SHA_1", "SHA1"))
    return Struct(getattr(C, f"CKM_{digest}"), mgf, C.CKZ_DATA_SPECIFIED, label)


def ecdh(point: bytes) -> Struct:
    """The lengths come before the pointers here."""
    made = Struct(C.CKD_NULL, 0, 0, point)
    made.words[3], made.words[4] = made.words[4], made.words[3]
    return made


def pair(session: Session, curve: str = "p256", **attrs: Any) -> tuple[int, int]:
    """The attributes are the private key's. The public key shares its name and its place."""
    mechanism, params = CURVES[curve]
    shared = {name: attrs[name] for name in ("TOKEN", "LABEL", "ID") if name in attrs}
    return session.generate_pair(mechanism, {"EC_PARAMS": params, **shared}, attrs)


def secret(session: Session, key_type: str, value: bytes, **attrs: Any) -> int:
    kind = getattr(C, f"CKK_{key_type}")
    return session.create(CLASS=C.CKO_SECRET_KEY, KEY_TYPE=kind, VALUE=value, **attrs)


@cache
def dsa_domain() -> dict[str, Any]:
    domain = dsa.generate_parameters(1024).parameter_numbers()
    return {"PRIME": to_bytes(domain.p), "SUBPRIME": to_bytes(domain.q), "BASE": to_bytes(domain.g)}


def rsa_public(session: Session, **attrs: Any) -> int:
    return session.create(CLASS=C.CKO_PUBLIC_KEY, **_rsa_public_parts(), **attrs)


def rsa_private(session: Session, **attrs: Any) -> int:
    key = rsa_key().private_numbers()
    parts = {
        "PRIVATE_EXPONENT": to_bytes(key.d),
        "PRIME_1": to_bytes(key.p),
        "PRIME_2": to_bytes(key.q),
    }
    return session.create(CLASS=C.CKO_PRIVATE_KEY, **_rsa_public_parts(), **parts, **attrs)


def _rsa_public_parts() -> dict[str, Any]:
    key = rsa_key().public_key().public_numbers()
    return {"KEY_TYPE": C.CKK_RSA, "MODULUS": to_bytes(key.n), "PUBLIC_EXPONENT": to_bytes(key.e)}


def signs(session: Session, key: int, public: int) -> None:
    """Raises unless the ECDSA key makes a signature that its public half accepts."""
    session.verify("ECDSA", public, MESSAGE[:32], session.once("Sign", "ECDSA", key, MESSAGE[:32]))


def ncrtool(*args: str) -> bytes:
    return subprocess.run(["ncrtool", *args], check=True, stdout=subprocess.PIPE).stdout
