# SPDX-License-Identifier: GPL-2.0-or-later
"""RFC 8452, as far as a zia file's tags need it, from the text of the standard."""

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

MODULUS = 1 << 128 | 1 << 127 | 1 << 126 | 1 << 121 | 1


def polyval(key: bytes, data: bytes) -> bytes:
    # The products of the key with x^-1 to x^-128.
    multiples, power = [], int.from_bytes(key, "little")
    for _ in range(128):
        power = (power ^ MODULUS * (power & 1)) >> 1
        multiples.append(power)
    value = 0
    for start in range(0, len(data), 16):
        bits = f"{value ^ int.from_bytes(data[start : start + 16], 'little'):0128b}"
        value = 0
        for bit, multiple in zip(bits, multiples, strict=True):
            if bit == "1":
                value ^= multiple
    return value.to_bytes(16, "little")


def aes(key: bytes, block: bytes) -> bytes:
    return Cipher(algorithms.AES(key), modes.ECB()).encryptor().update(block)


def tag(key: bytes, data: bytes) -> bytes:
    """AES-256-GCM-SIV with a nonce of zeros and no plaintext. DATA is whole blocks."""
    keys = b"".join(aes(key, n.to_bytes(16, "little"))[:8] for n in range(6))
    digest = polyval(keys[:16], data + (8 * len(data)).to_bytes(16, "little"))
    return aes(keys[16:], digest[:15] + bytes([digest[15] & 0x7F]))
