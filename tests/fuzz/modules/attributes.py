# SPDX-License-Identifier: GPL-2.0-or-later
"""A key of each kind, and the mutation of attributes."""

import struct
from random import Random
from typing import Any

from fuzz.modules import mutate
from support.ncr_ioctl import ATTRS, CRYPTS, KEM, SIGNS, Attrs, N
from support.ncr_keys import dsa_domain, odd_rsa_parts, rsa_parts, rsa_public_parts

SECRET = Random(0).randbytes(32)
PSS_LIMITS = struct.pack("<3I", N.HASH_SHA256, N.HASH_SHA256, 20)


def kinds_of_key(only_quick: bool) -> dict[str, Attrs]:
    def secret(key_type: int, flags: int, size: int = 32, **more: Any) -> Attrs:
        return {"type": key_type, "flags": flags, "secret": SECRET[:size], **more}

    quick = {
        "aes": secret(N.TYPE_AES, CRYPTS | N.KEY_WRAPPABLE),
        "cmac": secret(N.TYPE_AES, SIGNS, 16),
        "hmac": secret(N.TYPE_GENERIC, SIGNS | N.KEY_HASHABLE),
        "hkdf": secret(N.TYPE_GENERIC, N.KEY_DERIVE),
        "chacha20": secret(N.TYPE_CHACHA20, CRYPTS),
        "des3": secret(N.TYPE_DES3, CRYPTS, 24),
        "camellia": secret(N.TYPE_CAMELLIA, CRYPTS),
        "rc4": secret(N.TYPE_RC4, CRYPTS),
        "ecdsa": secret(N.TYPE_EC_P256, SIGNS | N.KEY_WRAPPABLE),
        "ecdh": secret(N.TYPE_EC_P256, N.KEY_DERIVE),
        "ed25519": secret(N.TYPE_ED25519, SIGNS),
        "x25519": secret(N.TYPE_X25519, N.KEY_DERIVE),
        "ml-dsa": secret(N.TYPE_ML_DSA_44, SIGNS),
        "ml-kem": secret(N.TYPE_ML_KEM_768, KEM, secret=2 * SECRET),
        "kek": secret(N.TYPE_AES, N.KEY_WRAP | N.KEY_UNWRAP, purpose=N.PURPOSE_WRAPPING),
        "directory": secret(N.TYPE_AES, 0, purpose=N.PURPOSE_DIRECTORY),
        "host": secret(N.TYPE_X25519, 0, purpose=N.PURPOSE_HOST),
    }
    if only_quick:
        return quick
    return quick | {
        "rsa public": rsa_public_parts() | {"flags": N.KEY_ENCRYPT},
        "rsa": rsa_parts() | {"flags": SIGNS},
        "rsa crypt": rsa_parts() | {"flags": CRYPTS},
        "rsa pss": rsa_parts() | {"flags": SIGNS, "rsa_pss": PSS_LIMITS},
        "rsa odd": odd_rsa_parts(1025, 1024) | {"flags": SIGNS | CRYPTS},
        "rsa short": odd_rsa_parts(512, 960) | {"flags": SIGNS | CRYPTS},
        "dsa": secret(N.TYPE_DSA, SIGNS, 19, **dsa_domain()),
        "dh": secret(N.TYPE_DH_FFDHE2048, N.KEY_DERIVE),
    }


def change(rng: Random, attrs: Attrs, donor: Attrs) -> Attrs:
    """Changes, drops or adds one. What is added may be the donor's."""
    name = rng.choice([*attrs] or ["flags"])
    value = attrs.get(name)
    match rng.randrange(16):
        case 0:
            value = None
        case 1 | 2 if name in donor:
            value = donor[name]
        case 3 if donor:
            name, value = rng.choice([*donor.items()])
        case 4:
            name = rng.choice([*ATTRS])
            value = rng.choice((mutate.number(rng, 0), rng.randbytes(rng.randrange(40))))
        case _ if isinstance(value, bytes):
            value = mutate.blob(rng, value)[: N.MAX_CALL]
        case _:
            value = mutate.number(rng, value if isinstance(value, int) else 0)
    return attrs | {name: value}
