# SPDX-License-Identifier: GPL-2.0-or-later
"""The known answers that ncr.ko checks as it loads."""

import hashlib
import re
import struct
import subprocess

from cryptography.hazmat.primitives import cmac
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, x25519
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

from support import gcm_siv
from support.debian13 import OpensslKey
from support.paths import BUILD, ROOT
from support.shell import unload_holders

TEXT = bytes((i + 1) % 256 for i in range(1024))


def number(size, start=0):
    return int.from_bytes(TEXT[start : start + size], "big")


def agreement(curve, size):
    key = ec.derive_private_key(number(size), curve)
    return key.exchange(ec.ECDH(), key.public_key())


def montgomery(size):
    peer = x25519.X25519PublicKey.from_public_bytes(TEXT[size : 2 * size])
    return x25519.X25519PrivateKey.from_private_bytes(TEXT[:size]).exchange(peer)


def chacha_poly(size):
    nonce = bytes(4) + size.to_bytes(8, "little")
    return aead.ChaCha20Poly1305(TEXT[:32]).encrypt(nonce, TEXT[:size], TEXT[: size // 2])


def ghash(size):
    value = 0
    for start in range(0, size, 16):
        factor, power, value = value ^ number(16, start), number(16), 0
        for bit in reversed(range(128)):
            value ^= power * (factor >> bit & 1)
            power = power >> 1 ^ (0xE1 << 120) * (power & 1)
    return value.to_bytes(16, "big")


def aes_cmac(size):
    mac = cmac.CMAC(algorithms.AES(TEXT[:32]))
    mac.update(TEXT[:size])
    return mac.finalize()


def xts(size):
    return Cipher(algorithms.AES(TEXT[:64]), modes.XTS(TEXT[:16])).encryptor().update(TEXT[:size])


def answers(folder):
    return {
        "modular power": lambda n: pow(number(n), number(8), number(n, 1)).to_bytes(n, "big"),
        "P-256": lambda n: agreement(ec.SECP256R1(), n),
        "P-384": lambda n: agreement(ec.SECP384R1(), n),
        "P-521": lambda n: agreement(ec.SECP521R1(), n),
        "Ed25519": lambda n: ed25519.Ed25519PrivateKey.from_private_bytes(TEXT[:32]).sign(TEXT[:n]),
        "ML-DSA-44": lambda _: OpensslKey(folder, "ML-DSA-44", TEXT[:32]).public,
        "ML-KEM-768": lambda _: OpensslKey(folder, "ML-KEM-768", TEXT[:64]).public,
        "X25519": montgomery,
        "BLAKE2s": lambda n: hashlib.blake2s(TEXT[:n], key=TEXT[:32]).digest(),
        "ChaCha20-Poly1305": chacha_poly,
        "GHASH": ghash,
        "AES-CMAC": aes_cmac,
        "AES-XTS": xts,
        "AES-GCM-SIV": lambda n: gcm_siv.tag(TEXT[:32], TEXT[:n] + struct.pack("<QQ", 1, 2)),
    }


def test_the_answers_are_those_of_other_implementations(tmp_path):
    source = (ROOT / "ncr/selftest.c").read_text()
    rows, theirs = re.findall(r'{ "(.*)", \w+, (\d+), 0x(\w+) }', source), answers(tmp_path)
    assert [name for name, _, _ in rows] == list(theirs)
    for name, size, digest in rows:
        assert hashlib.sha256(theirs[name](int(size))).hexdigest()[:16] == digest, name


def test_the_module_does_not_load_beside_a_wrong_algorithm():
    unload_holders()
    subprocess.run(["rmmod", "ncr"], check=True)
    subprocess.run(["insmod", BUILD / "kbuild/tests/keys/liar/liar.ko"], check=True)
    try:
        assert subprocess.run(["modprobe", "ncr"], check=False).returncode
        assert b"ncr: AES-CMAC fails its self-test" in subprocess.check_output("dmesg")
    finally:
        subprocess.run("rmmod liar && modprobe ncr && ncrtool init", shell=True, check=True)
