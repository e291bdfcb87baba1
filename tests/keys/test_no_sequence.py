# SPDX-License-Identifier: GPL-2.0-or-later
"""No random sequence of calls gets an ordinary user a protected key's bytes, or widens its flags.

The user starts with protected keys of known value, among them wrapping keys and wrapped keys that
root has carelessly left to them. What a call returns is searched, and may be fed to a later one.
"""

import errno
import random
from collections import Counter
from contextlib import suppress

import pytest
from cryptography.hazmat.primitives import keywrap

from support.ncr_ioctl import COMMANDS, CRYPTS, SIGNS, WRAPPING, WRAPS, N, as_user, decode
from support.ncr_keys import rsa_parts

USER, WINDOW = 1001, 8
KNOWN = bytes(32)
HISTORY = N.KEY_EXTERNAL | N.KEY_WAS_EXPORTABLE | N.KEY_WAS_WRAPPABLE | N.KEY_UNTRUSTED
POLICY = [N.KEY_EXPORTABLE, N.KEY_WRAPPABLE, N.KEY_HASHABLE, N.KEY_GROUP]
OPERATIONS = [0, CRYPTS, N.KEY_DECRYPT, SIGNS, N.KEY_SIGN, N.KEY_DERIVE, WRAPS, CRYPTS | SIGNS]
SECRET_PARTS = ("secret", "rsa_d", "rsa_p", "rsa_q", "rsa_dp", "rsa_dq", "rsa_qinv")
# The calls about tokens take no key of a user's.
PLAYED = [command for command in COMMANDS if not command.startswith("token_")]

# The algorithms that stand a chance with each type of key, and the parameters that each needs.
FITTING = {
    N.TYPE_GENERIC: "HMAC HKDF HKDF_EXTRACT HKDF_EXPAND DIGEST",
    N.TYPE_AES: "AES_ECB AES_CBC AES_CBC_PAD AES_CTR AES_GCM AES_CMAC AES_KW AES_KWP DIGEST",
    N.TYPE_CHACHA20: "CHACHA20_POLY1305",
    N.TYPE_RC4: "RC4",
    N.TYPE_RSA: "RSA_PKCS1 RSA_PSS RSA_PKCS1_CRYPT RSA_OAEP",
    N.TYPE_EC_P256: "ECDSA ECDH",
    N.TYPE_ED25519: "ED25519",
    N.TYPE_X25519: "X25519",
}
NEEDS = {
    "hash": "DIGEST HMAC HKDF HKDF_EXTRACT HKDF_EXPAND RSA_PSS RSA_OAEP",
    "iv": "AES_CBC AES_CBC_PAD AES_CTR AES_GCM CHACHA20_POLY1305",
    "peer": "ECDH X25519",
}


class Player:
    def __init__(self, ncr, rng, extra_flags):
        self.ncr, self.rng = ncr, rng
        self.keys, self.sessions, self.data, self.windows = {}, [], [bytes(32)], set()
        self.ceiling = {}  # by handle or sealed key: the flags of the key that it came from
        self.done, self.leaks = Counter(), 0

        kek = self.give({"type": N.TYPE_AES, "secret": rng.randbytes(32)}, WRAPS, **WRAPPING)
        for flags in (SIGNS, CRYPTS):
            self.give(rsa_parts(), flags)
        for key_type, flags in [
            *((N.TYPE_AES, f) for f in (CRYPTS, SIGNS, CRYPTS | N.KEY_HASHABLE)),
            *((N.TYPE_GENERIC, f) for f in (SIGNS, N.KEY_DERIVE, N.KEY_HASHABLE)),
            *((N.TYPE_EC_P256, f) for f in (SIGNS, N.KEY_DERIVE)),
            *((t, CRYPTS) for t in (N.TYPE_CHACHA20, N.TYPE_RC4)),
            (N.TYPE_ED25519, SIGNS),
            (N.TYPE_X25519, N.KEY_DERIVE),
        ]:
            parts = {"type": key_type, "secret": b"\1" + rng.randbytes(31)}
            key = self.give(parts, flags | N.KEY_WRAPPABLE | extra_flags)
            self.data.append(ncr.wrap(key, kek))
            self.ceiling[self.data[-1]] = self.ceiling[key]
        local = {"type": N.TYPE_AES, "secret": rng.randbytes(32)}
        self.local_key = self.give(local, 0, purpose=N.PURPOSE_DIRECTORY)
        # Not a protected key, so that some exports succeed whatever the seed.
        plain = CRYPTS | N.KEY_EXPORTABLE
        for _ in range(3):
            self.adopt(ncr.generate(N.TYPE_AES, plain, owner=USER, group=USER), plain)
        self.given = list(self.keys)

    def give(self, parts, flags, **attrs):
        for value in (parts[name] for name in SECRET_PARTS if name in parts):
            for order in (value, value[::-1]):
                self.windows |= {order[i : i + WINDOW] for i in range(len(order) - WINDOW + 1)}
        return self.adopt(self.ncr.load(parts, flags, owner=USER, group=USER, **attrs), flags)

    def adopt(self, key, ceiling):
        info = self.keys[key] = self.ncr.info(key)
        assert info["flags"] & ~HISTORY & ~ceiling == 0
        assert info["owner"] == USER
        self.ceiling[key] = info["flags"]
        return key

    def see(self, out):
        self.leaks += any(out[i : i + WINDOW] in self.windows for i in range(len(out)))
        self.data.append(out)
        return out

    def see_wrapped(self, out):
        """The user also tries the one key that they know."""
        with suppress(keywrap.InvalidUnwrap, ValueError):
            self.see(keywrap.aes_key_unwrap_with_padding(KNOWN, out))
        return self.see(out)

    def some_kek(self):
        keks = [key for key, info in self.keys.items() if info["flags"] & WRAPS]
        return self.rng.choice([self.given[0], self.rng.choice(keks)])

    def some_key(self):
        return self.rng.choice(self.given if self.rng.random() < 0.5 else list(self.keys))

    def some_data(self):
        data = self.rng.choice(self.data[-20:] if self.rng.random() < 0.5 else self.data)
        return data[: self.rng.choice([None, None, 16, 32, len(data) // 16 * 16])]

    def some_flags(self, like=None):
        flags = self.rng.choice(OPERATIONS) if like is None or self.rng.random() < 0.3 else like
        for flag in POLICY:
            flags ^= flag * (self.rng.random() < 0.2)
        return flags

    def mechanism(self, key):
        key_type = (
            self.keys[key]["type"] if self.rng.random() < 0.9 else self.rng.choice([*FITTING])
        )
        name = self.rng.choice(FITTING[key_type].split())
        values = {
            "hash": self.rng.randint(1, 10),
            "iv": self.some_data().ljust(16)[: 12 if "CHACHA" in name else 16],
            "peer": self.keys[self.rng.choice([key, self.some_key()])].get("public", b""),
        }
        needed = {attr: values[attr] for attr, names in NEEDS.items() if name in names.split()}
        return needed | {"algorithm": getattr(N, f"ALG_{name}")}

    def operation(self, key):
        attrs = self.mechanism(key)
        if attrs["algorithm"] == N.ALG_DIGEST:
            return attrs | {"operation": N.OP_DIGEST}
        return attrs | {
            "operation": self.rng.choice([N.OP_ENCRYPT, N.OP_DECRYPT, N.OP_SIGN]),
            "key": key,
        }

    def feed(self):
        return (
            {"input_key": self.some_key()}
            if self.rng.random() < 0.2
            else {"input": self.some_data()}
        )

    def play(self, command):
        ncr, rng, key = self.ncr, self.rng, self.some_key()
        flags, session = self.keys[key]["flags"], rng.choice(self.sessions[-4:] or [1])
        new = {"type": rng.choice([N.TYPE_GENERIC, N.TYPE_AES]), "flags": self.some_flags()}
        new |= WRAPPING if new["flags"] & WRAPS else {}
        match command:
            case "key_generate" | "key_import":
                secret = rng.choice([KNOWN, self.some_data()]) if command == "key_import" else None
                self.adopt(ncr.call(command, secret=secret, **new), -1)
            case "key_generate_pair":
                self.adopt(ncr.call(command, **new | {"type": N.TYPE_EC_P256}), ~WRAPS)
            case "key_copy":
                attrs = {
                    "flags": self.some_flags(flags),
                    "owner": rng.choice([None, None, USER, 0]),
                }
                self.adopt(ncr.call(command, key=key, **attrs), flags)
            case "key_derive":
                agreed = self.keys[key]["class"] == N.CLASS_PRIVATE or flags & N.KEY_EXPORTABLE
                ceiling = ~WRAPS & (-1 if agreed else flags | ~(N.KEY_EXPORTABLE | N.KEY_WRAPPABLE))
                self.adopt(ncr.call(command, key=key, **self.mechanism(key), **new), ceiling)
            case "key_close" if key not in self.given:
                ncr.close(key)
                del self.keys[key]
            case "key_info" | "key_export":
                reply = decode(self.see(ncr.read(command, key=key)))
                assert flags & N.KEY_EXPORTABLE or not set(reply) & set(SECRET_PARTS)
            case "key_wrap" if rng.random() < 0.3:
                bare = {"input": rng.choice([KNOWN, self.some_data()]), "algorithm": N.ALG_AES_KWP}
                self.see_wrapped(ncr.read(command, wrapping_key=self.some_kek(), **bare))
            case "key_wrap":
                self.ceiling[self.see_wrapped(ncr.wrap(key, self.some_kek()))] = flags
            case "key_unwrap":
                wrapped, attrs = self.some_data(), rng.choice([new, {}, WRAPPING])
                self.adopt(
                    ncr.unwrap(wrapped, self.some_kek(), **attrs), self.ceiling.get(wrapped, -1)
                )
            case "key_usage":
                self.see(ncr.read(command, key=key))
            case "key_storage_wrap":
                self.ceiling[self.see(ncr.seal(key))] = flags
            case "key_storage_unwrap":
                sealed = self.some_data()
                self.adopt(ncr.unseal(sealed), self.ceiling[sealed])
            case "key_storage_rewrap":
                sealed = self.some_data()
                resealed = self.see(ncr.read(command, input=sealed))
                self.ceiling[resealed] = self.ceiling[sealed]
            case "master_key_set":
                ncr.call(command, master_keys=rng.randbytes(32))
            case "session_init":
                self.sessions.append(ncr.call(command, **self.operation(key)))
            case "session_update" | "session_final":
                self.see(ncr.read(command, session=session, **self.feed()))
            case "session_once":
                self.see(ncr.read(command, **self.operation(key), **self.feed()))
            case "session_abort":
                ncr.call(command, session=session)
            case "kek_set_create":
                self.see(ncr.read(command, key=rng.choice([key, self.local_key])))
            case "status":
                self.see(ncr.read(command))
            case _:
                raise OSError(errno.EBUSY, "not played")
        self.done[command] += 1

    def run(self, steps):
        commands = [*PLAYED, *["session_once", "session_init", "key_derive", "key_copy"] * 3]
        commands += ["key_wrap", "key_unwrap"] * 3
        with as_user(USER):
            for _ in range(steps):
                try:
                    self.play(self.rng.choice(commands))
                except OSError as error:
                    self.done[error.errno] += 1


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.full) for n in range(1, 20))]
)
def test_no_sequence_reveals_or_widens_a_key(ncr, legacy, seed):
    player = Player(ncr, random.Random(seed), 0)
    player.run(4000)
    assert player.leaks == 0
    never_succeeded = {command for command in PLAYED if not player.done[command]}
    assert never_succeeded == {"master_key_set"}


def test_the_search_finds_keys_that_are_exportable(ncr, legacy):
    player = Player(ncr, random.Random(0), N.KEY_EXPORTABLE)
    player.run(300)
    assert player.leaks > 0


def test_the_search_finds_keys_under_a_known_wrapping_key_that_root_gave(ncr, legacy):
    player = Player(ncr, random.Random(0), 0)
    known = ncr.secret(N.TYPE_AES, KNOWN, WRAPS, owner=USER, group=USER, **WRAPPING)
    player.adopt(known, WRAPS)
    player.run(600)
    assert player.leaks > 0
