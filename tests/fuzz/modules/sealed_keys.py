# SPDX-License-Identifier: GPL-2.0-or-later
"""Sealed and wrapped keys: damaged outside, and well encrypted with bad contents."""

import re
import struct
from contextlib import ExitStack
from pathlib import Path
from random import Random

from cryptography.hazmat.primitives.keywrap import aes_key_wrap_with_padding
from nacl.bindings import crypto_aead_xchacha20poly1305_ietf_encrypt as encrypt

from fuzz.modules import mutate
from fuzz.modules.attributes import SECRET, change, kinds_of_key
from fuzz.modules.target import Target, errors_named_in
from support import keksets, sealing
from support.ncr_ioctl import Attrs, Device, N, encode, setting
from support.netauth_world import World

MASTER_FILE = Path("/var/lib/ncr/master.key")
STAY_BEHIND = dict.fromkeys(("gate", "owner", "group", "origin"))


class SealedKeys(Target):
    errors = errors_named_in("ncr/include/uapi/linux/ncr.h")

    def set_up(self, stack: ExitStack, world: World) -> None:
        stack.enter_context(setting("legacy", 1))
        self.ncr = ncr = stack.enter_context(Device())
        self.master = bytes.fromhex(re.findall("[0-9a-f]{64}", MASTER_FILE.read_text())[0])
        ncr.call("master_key_set", master_keys=self.master)
        kinds = kinds_of_key(self.is_short)
        keys = {name: ncr.call("key_import", **parts) for name, parts in kinds.items()}
        self.kek = keys["kek"]
        opened = {name: sealing.unseal(self.master, ncr.seal(key)) for name, key in keys.items()}
        gate = keksets.make_set({b"1" * 20: SECRET}) + bytes(keksets.WRAPPED + 16 + 36)
        gated = {"gate": N.GATE_TOKEN, "secret": None, "gated_secret": gate}
        self.corpus = [*opened.values(), opened["ed25519"] | gated]
        self.attrs: Attrs = {}

    def seal(self, rng: Random, text: bytes) -> bytes:
        head, nonce = sealing.header(self.master), rng.randbytes(24)
        return head + nonce + encrypt(text, head, nonce, sealing.seal_key(self.master))

    def unwrap(self, rng: Random) -> int:
        body = encode(self.attrs | STAY_BEHIND)
        payload = struct.pack("<8sHHI", b"NCR-WRAP", 1, 1, len(body)) + body + bytes(-len(body) % 8)
        if rng.random() < 0.4:
            payload = mutate.blob(rng, payload) or b"\0"
        return self.ncr.unwrap(aes_key_wrap_with_padding(SECRET, payload[:400]), self.kek)

    def check(self, key: int) -> None:
        """What was let in can be sealed again, and is then the same key."""
        again = self.ncr.unseal(self.ncr.seal(key))
        assert self.ncr.info(key) == self.ncr.info(again)
        self.ncr.close(again)

    def step(self, rng: Random) -> bool:
        self.attrs = rng.choice(self.corpus)
        if rng.random() < 0.1:
            damaged = mutate.blob(rng, self.seal(rng, encode(self.attrs)))
            assert self.attempt(self.ncr.unseal, damaged) < 0, "a damaged seal has opened"
            return False

        self.attrs = change(rng, self.attrs, rng.choice(self.corpus))
        text = encode(self.attrs)
        if rng.random() < 0.1:
            key = self.attempt(self.unwrap, rng)
        else:
            sealed = self.seal(rng, mutate.blob(rng, text) if rng.random() < 0.3 else text)
            key = self.attempt(self.ncr.unseal, sealed)
            self.attempt(lambda: len(self.ncr.read("key_storage_rewrap", input=sealed)))
        if key > 0:
            self.check(key)
            self.ncr.close(key)
        return key > 0

    def keep(self) -> None:
        self.corpus.append(self.attrs)
