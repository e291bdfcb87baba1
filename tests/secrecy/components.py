# SPDX-License-Identifier: GPL-2.0-or-later
"""The values that give a key away. Those that are attributes of the key have their names."""

import ctypes
import hashlib

from cryptography.hazmat.primitives import serialization as formats
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

PrivateKey = rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey | ed25519.Ed25519PrivateKey


def big_endian(number: int) -> bytes:
    return number.to_bytes((number.bit_length() + 7) // 8, "big")


def of_private_key(key: PrivateKey) -> dict[str, bytes]:
    if isinstance(key, rsa.RSAPrivateKey):
        n = key.private_numbers()
        numbers = {"D": n.d, "P": n.p, "Q": n.q, "DP": n.dmp1, "DQ": n.dmq1, "QINV": n.iqmp}
        return {f"RSA_{name}": big_endian(number) for name, number in numbers.items()}
    if isinstance(key, ec.EllipticCurvePrivateKey):
        return {"SECRET": big_endian(key.private_numbers().private_value)}
    raw = key.private_bytes(formats.Encoding.Raw, formats.PrivateFormat.Raw, formats.NoEncryption())
    return of_ed25519(raw)


def of_ed25519(seed: bytes) -> dict[str, bytes]:
    expanded = hashlib.sha512(seed).digest()
    return {"SECRET": seed, "scalar": expanded[:32], "nonce key": expanded[32:]}


def of_ml_dsa_65(seed: bytes) -> dict[str, bytes]:
    """Two of the three parts of the seed's hash are secret."""
    expanded = hashlib.shake_256(seed + bytes([6, 5])).digest(128)
    return {"SECRET": seed, "vectors' seed": expanded[32:96], "hedging key": expanded[96:]}


def of_ml_kem_768(seed: bytes) -> dict[str, bytes]:
    return {"SECRET": seed, "vectors' seed": hashlib.sha3_512(seed[:32] + b"\3").digest()[32:]}


def _sha256_state(block: bytes) -> bytes:
    libcrypto = ctypes.CDLL("libcrypto.so.3")
    context = ctypes.create_string_buffer(256)
    libcrypto.SHA256_Init(context)
    libcrypto.SHA256_Update(context, block, ctypes.c_size_t(len(block)))
    return context.raw[:32]


def of_hmac_sha256(key: bytes) -> dict[str, bytes]:
    """The hash's states after the padded key compute MACs as well as the key does."""
    values = {"SECRET": key}
    for name, pad in ("inner", 0x36), ("outer", 0x5C):
        block = bytes(byte ^ pad for byte in key.ljust(64, b"\0"))
        values[f"{name} pad"] = block[: len(key)]
        values[f"{name} state"] = _sha256_state(block)
    return values
