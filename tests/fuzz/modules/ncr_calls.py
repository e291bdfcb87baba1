# SPDX-License-Identifier: GPL-2.0-or-later
"""The ioctls of /dev/ncr: a short program of good calls is mutated, and run on a fresh clone."""

import ctypes
import os
import struct
from contextlib import ExitStack, nullcontext
from random import Random
from typing import Any

from fuzz.modules import arena, mutate
from fuzz.modules.attributes import SECRET, change, kinds_of_key
from fuzz.modules.target import Target, errors_named_in
from support.kernel_features import LACKS_RC4
from support.mock_token import MockToken, loan, new_ref, remove_all
from support.ncr_ioctl import (
    CLONE,
    COMMANDS,
    SIGNS,
    Attrs,
    Device,
    N,
    address,
    as_user,
    attribute,
    encode,
    setting,
)
from support.netauth_world import World

USER = 1001
LAST = "the handle that was made last"
TEXT = bytes(range(48))
ROOM = {"output": 4096}
RETURN_DESCRIPTORS = ("token_attach", "token_watch")
# Each would take the guest a minute.
RSA = attribute(N.ATTR_TYPE, N.TYPE_RSA)

Program = list[tuple[str, Attrs]]


def algorithm(name: str, **attrs: Any) -> Attrs:
    return {"algorithm": getattr(N, f"ALG_{name}"), **attrs}


def ciphers() -> list[tuple[str, Attrs]]:
    sha256 = {"hash": N.HASH_SHA256}
    found = [
        ("aes", algorithm("AES_GCM", iv=bytes(12), aad=TEXT, tag_len=16)),
        ("aes", algorithm("AES_CTR", iv=b"\xff" * 15 + b"\xf0", counter_bits=8)),
        ("chacha20", algorithm("CHACHA20_POLY1305", iv=bytes(12), aad=TEXT)),
        *([] if LACKS_RC4 else [("rc4", algorithm("RC4"))]),
        ("rsa crypt", algorithm("RSA_PKCS1_CRYPT")),
        ("rsa crypt", algorithm("RSA_OAEP", **sha256, mgf_hash=N.HASH_SHA1, label=b"label")),
        ("rsa odd", algorithm("RSA_PKCS1_CRYPT")),
        ("rsa short", algorithm("RSA_OAEP", **sha256)),
    ]
    for name, size in ("aes", 16), ("des3", 8), ("camellia", 16):
        found.append((name, algorithm(f"{name.upper()}_ECB")))
        modes = ("CBC", "CBC_PAD", "CTR")
        found += [(name, algorithm(f"{name.upper()}_{mode}", iv=bytes(size))) for mode in modes]
    return found


def signers() -> list[tuple[str, Attrs]]:
    sha256 = {"hash": N.HASH_SHA256}
    return [
        ("hmac", algorithm("HMAC", **sha256, tag_len=20)),
        ("cmac", algorithm("AES_CMAC")),
        ("ecdsa", algorithm("ECDSA", hash=N.HASH_SHA384, prehashed=1)),
        ("ed25519", algorithm("ED25519")),
        ("dsa", algorithm("DSA", **sha256)),
        ("rsa", algorithm("RSA_PKCS1", **sha256)),
        ("rsa", algorithm("RSA_PSS", **sha256, salt_len=20)),
        ("rsa odd", algorithm("RSA_PSS", **sha256)),
        ("ml-dsa", algorithm("ML_DSA", label=b"context", prehashed=0)),
    ]


def whole_and_in_parts(start: Attrs, data: bytes, **end: Any) -> list[Program]:
    session = {"session": LAST} | ROOM
    pieces = [("session_update", session | {"input": part}) for part in (data[:7], data[7:])]
    return [
        [("session_once", start | end | ROOM | {"input": data})],
        [("session_init", start), *pieces, ("session_final", session | end)],
    ]


def operations(ncr: Device, keys: dict[str, int]) -> list[Program]:
    digest = algorithm("DIGEST", hash=N.HASH_SHA3_256, operation=N.OP_DIGEST)
    found = whole_and_in_parts(digest, TEXT)
    found.append([("session_once", digest | ROOM | {"input_key": keys["hmac"]})])
    found.append([("session_init", digest), ("session_abort", {"session": LAST})])
    for name, how in (row for row in ciphers() if row[0] in keys):
        start, sealed = how | {"key": keys[name]}, ncr.once(N.OP_ENCRYPT, keys[name], TEXT, **how)
        found += whole_and_in_parts(start | {"operation": N.OP_ENCRYPT}, TEXT)
        found += whole_and_in_parts(start | {"operation": N.OP_DECRYPT}, sealed)
    for name, how in (row for row in signers() if row[0] in keys):
        start, signature = how | {"key": keys[name]}, ncr.sign(keys[name], TEXT, **how)
        found += whole_and_in_parts(start | {"operation": N.OP_SIGN}, TEXT)
        found += whole_and_in_parts(start | {"operation": N.OP_VERIFY}, TEXT, signature=signature)
    return found


def key_calls(ncr: Device, keys: dict[str, int], kinds: dict[str, Attrs]) -> list[Program]:
    new = {"type": N.TYPE_GENERIC, "flags": SIGNS | N.KEY_EXPORTABLE, "bits": 256}
    hkdf = algorithm("HKDF", hash=N.HASH_SHA256, salt=TEXT, info=TEXT, key=keys["hkdf"])
    kwp = algorithm("AES_KWP", wrapping_key=keys["kek"])
    sealed = {"input": ncr.seal(keys["ed25519"])}
    makers: Program = [
        ("key_generate", new | {"owner": USER, "group": USER, "purpose": 0, "gate": 0}),
        ("key_generate_pair", {"type": N.TYPE_EC_P256, "flags": SIGNS}),
        ("key_generate_pair", {"type": N.TYPE_ED25519, "flags": SIGNS}),
        ("key_derive", new | hkdf | {"flags": SIGNS}),
        ("key_unwrap", kwp | {"input": ncr.wrap(keys["aes"], keys["kek"])}),
        ("key_storage_unwrap", sealed),
        *(("key_copy", {"key": key}) for key in keys.values()),
        ("key_generate", new | {"limits": struct.pack("<QII", 1 << 40, 1000, 1)}),
    ]
    for name, parts in kinds.items():
        public = {"public": ncr.info(keys[name]).get("public")}
        # Another secret, since these may become exportable.
        other = {"secret": (2 * TEXT)[1:][: len(parts["secret"])]} if "secret" in parts else {}
        makers.append(("key_import", parts | other))
        if public["public"]:
            makers.append(("key_import", parts | public | {"secret": None, "flags": 0}))
        if name in ("ecdh", "x25519", "dh"):
            agree = algorithm(name.upper(), key=keys[name], peer=public["public"])
            makers.append(("key_derive", new | agree))
    kem, ciphertext = new | {"key": keys["ml-kem"]}, ncr.encapsulate(keys["ml-kem"], 0)[1]
    makers.append(("key_derive", kem | algorithm("ML_KEM_ENCAPSULATE") | ROOM))
    makers.append(("key_derive", kem | algorithm("ML_KEM_DECAPSULATE", peer=ciphertext)))
    made = {"key": LAST}
    uses: Program = [
        ("key_usage", made | ROOM),
        ("key_export", made | ROOM),
        ("key_storage_wrap", made | ROOM),
        ("key_close", made),
    ]
    return [
        *([maker, ("key_info", made | ROOM), *uses] for maker in makers),
        [("key_wrap", kwp | ROOM | {"key": keys["ecdsa"]})],
        [("key_storage_rewrap", sealed | ROOM)],
        [("kek_set_create", ROOM | {"key": keys["directory"]})],
        [("kek_set_create", ROOM | {"input": new_ref()})],
        [("status", ROOM), ("master_key_set", {"master_keys": bytes(64)})],
    ]


def token_calls(ncr: Device) -> list[Program]:
    attach, token = ("token_attach", MockToken(ncr, USER).enrolment), {"token": LAST}
    ref = new_ref()
    lend = ("token_lend", {"owner": 0, "input": loan({ref: bytes(32)}, 600)})
    return [
        [lend, ("token_terms", token | ROOM), ("kek_set_create", ROOM | {"input": ref})],
        [attach, ("token_status", ROOM), ("token_list_keks", token | ROOM)],
        [attach, ("token_attest", token | ROOM | {"input": TEXT}), ("token_remove", token)],
        [("token_watch", {}), ("token_lock", {"owner": USER}), ("token_unlock", {"owner": USER})],
    ]


class Calls(Target):
    errors = errors_named_in("ncr/include/uapi/linux/ncr.h")

    def set_up(self, stack: ExitStack, world: World) -> None:
        stack.enter_context(setting("legacy", 1))
        arena.map_arena(stack)
        self.ncr = ncr = stack.enter_context(Device())
        kinds = kinds_of_key(self.is_short)
        keys = {
            name: ncr.call("key_import", **parts, owner=0 if "purpose" in parts else USER)
            for name, parts in kinds.items()
        }
        self.corpus = operations(ncr, keys) + key_calls(ncr, keys, kinds) + token_calls(ncr)
        assert {command for program in self.corpus for command, _ in program} == set(COMMANDS)
        self.program: Program = []
        self.used = self.usage()

    def usage(self) -> list[int]:
        status = self.ncr.status()
        return [status["used_keys"], status["used_sessions"]]

    def mutated(self, rng: Random) -> tuple[Program, int]:
        """Also the place of a call that has changed."""
        program = list(rng.choice(self.corpus))
        while True:
            at, donor = rng.randrange(len(program)), rng.choice(rng.choice(self.corpus))
            command, attrs = program[at]
            match rng.randrange(12):
                case 0:
                    program[at] = (donor[0], attrs)
                case 1:
                    program.insert(at + 1, rng.choice((donor, program[at])))
                    at += 1
                case _:
                    program[at] = (command, change(rng, attrs, donor[1]))
            if rng.random() < 0.7:
                return program[: max(8, at + 1)], at

    @staticmethod
    def placed(rng: Random, attrs: Attrs, last: int) -> Attrs:
        """With addresses for its buffers. The output ends where the arena does."""
        placed = {name: last if value is LAST else value for name, value in attrs.items()}
        for name in "input", "aad":
            if isinstance(data := attrs.get(name), bytes):
                placed[name] = (address(data), len(data))
                if rng.random() < 0.03:
                    placed[name] = (rng.choice((0, arena.END - 5, 2**64 - 8)), len(data))
        if isinstance(room := attrs.get("output"), int):
            placed["output"] = (arena.END - min(room, arena.SIZE), room)
            if isinstance(data := attrs.get("input"), bytes) and rng.random() < 0.1:
                start = max(arena.START, placed["output"][0] - len(data) + rng.randint(-20, 20))
                start = min(start, arena.END - len(data))
                ctypes.memmove(start, data, len(data))
                placed["input"] = (start, len(data))
        return placed

    def send(self, rng: Random, ncr: Device, command: str, attrs: Attrs) -> int:
        stream, flags, size = encode(attrs), 0, None
        match rng.randrange(40):
            case 0 | 1:
                stream = mutate.blob(rng, stream)
            case 2:
                flags = N.CALL_MEASURE
            case 3:
                flags = mutate.number(rng, 0)
            case 4:
                size = mutate.number(rng, 16 + len(stream))
                stream += bytes(N.MAX_CALL)
        if command == "key_generate_pair" and RSA in stream:
            return -1
        result = self.attempt(ncr.send, command, stream, flags, size)
        if result > 0 and isinstance(output := attrs.get("output"), tuple) and not flags:
            written = ctypes.string_at(output[0], min(result, arena.END - output[0]))
            assert SECRET[:12] not in written, "a protected key has come out"
        return result

    def step(self, rng: Random) -> bool:
        self.program, changed = self.mutated(rng)
        last, results = 0, []
        with ExitStack() as stack:
            ncr = stack.enter_context(Device(self.ncr.ioctl(CLONE)))
            if any(command.startswith("token_") for command, _ in self.program):
                stack.callback(remove_all, self.ncr)
            with as_user(USER) if rng.random() < 0.3 else nullcontext():
                for command, attrs in self.program:
                    result = self.send(rng, ncr, command, self.placed(rng, attrs, last))
                    results.append(result)
                    if result >= 0 and command in RETURN_DESCRIPTORS:
                        stack.callback(os.close, result)
                        last = int.from_bytes(ncr.read("token_status")[:4], "little")
                    elif result > 0 and (attrs.get("output") is None or command == "key_derive"):
                        last = result % 2**32
                    elif result < 0 and not last:
                        break
        if rng.random() < 0.05:
            assert self.usage() == self.used, "handles outlive their file"
        return len(results) > changed and results[changed] >= 0

    def keep(self) -> None:
        self.corpus.append(self.program)
