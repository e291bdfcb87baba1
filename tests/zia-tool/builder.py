# SPDX-License-Identifier: GPL-2.0-or-later
"""Writes lower trees as Documentation/zia-format.md says, also in states that are hard to catch."""

import base64
import hashlib
import os
from pathlib import Path

from cryptography.hazmat.primitives import cmac
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from support import keksets

BLOCK = 4096


def b64(data: bytes) -> str:
    text = base64.urlsafe_b64encode(data).decode().rstrip("=")
    return f"{text[:252]}/{text[252:]}".rstrip("/")


def _cmac(key: bytes, data: bytes) -> int:
    mac = cmac.CMAC(algorithms.AES(key[:32]))
    mac.update(data)
    return int.from_bytes(mac.finalize(), "big")


def _double(value: int) -> int:
    return (value << 1) ^ (2**128 + 0x87 if value >> 127 else 0)


def _siv(key: bytes, context: bytes, label: bytes, text: bytes) -> bytes:
    """Older versions of cryptography refuse an empty text."""
    if text:
        return keksets.siv_encrypt(key, context, label, text)
    total = _cmac(key, bytes(16))
    for string in context, label:
        total = _double(total) ^ _cmac(key, string)
    return _cmac(key, (_double(total) ^ 1 << 127).to_bytes(16, "big")).to_bytes(16, "big")


class KeySet:
    """Under a local key: SECRET, or a new one whose backup goes to the file BACKUP."""

    def __init__(self, backup: Path, secret: bytes = b"") -> None:
        self.backup = backup
        if not secret:
            secret = os.urandom(32)
            check = hashlib.sha256(secret).hexdigest()[:16]
            backup.write_text(f"zia-local-key 1\nkey {secret.hex()}\ncheck {check}\n")
        keks = {keksets.local_ref(secret): secret}
        self.descriptor = keksets.make_set(keks, local=True)
        self.key = keksets.set_key(self.descriptor, keks)
        self.id = hashlib.sha256(self.descriptor).digest()[:16]
        self.name = f"set.{self.id[:3].hex()}"

    def store(self, root: Path) -> None:
        (root / ".zia").mkdir(parents=True, exist_ok=True)
        for name in self.name, f"{self.name}.copy":
            (root / ".zia" / name).write_bytes(self.descriptor)


class Key:
    """A directory key."""

    def __init__(self, keyset: KeySet) -> None:
        self.set, self.secret = keyset, os.urandom(32)
        self.ref = b"\1" + keyset.id[:3] + keksets.wrap(keyset.key, self.secret)

    def siv(self, context: bytes, label: bytes, text: bytes = b"") -> bytes:
        return _siv(keksets.siv_key(self.secret), context, label, text)

    def envelope(self, label: bytes, text: bytes = b"", extra: bytes = b"") -> bytes:
        head = self.ref + os.urandom(16)
        return head + self.siv(head + extra, label, text)

    def file(self, data: bytes) -> bytes:
        envelope, descriptor = self.envelope(b"zia file"), self.set.descriptor
        header = envelope + len(descriptor).to_bytes(2, "little") + descriptor
        parts = [header.ljust(BLOCK, b"\0")]
        aes = algorithms.AES(keksets.file_key(self.secret, envelope[44:60]))
        for index, start in enumerate(range(0, len(data), BLOCK)):
            block = data[start : start + BLOCK]
            cipher = Cipher(aes, modes.XTS(index.to_bytes(16, "little"))).encryptor()
            parts.append(cipher.update(block + bytes(-len(block) % 16)))
        return b"".join(parts) + bytes(len(data) % 16)


class Folder:
    """A lower directory. New entries are under its `key`, and each call returns the lower path."""

    def __init__(self, path: Path, keyset: KeySet) -> None:
        self.path, self.key = path, Key(keyset)
        path.mkdir(exist_ok=True)
        self.keyfile = path / ".zia-key"
        self.keyfile.symlink_to(b64(self.key.ref))

    def entry(self, name: str) -> Path:
        raw = os.fsencode(name)
        sealed = self.key.siv(b"", b"zia name", raw + bytes(-len(raw) % 16))
        if len(raw) <= 160:
            return self.path / b64(sealed)
        (self.path / f".zia-name.{b64(sealed[:16])}").symlink_to(b64(sealed[16:]))
        return self.path / b64(sealed[:16])

    def file(self, name: str, data: bytes, key: Key | None = None) -> Path:
        path = self.entry(name)
        path.write_bytes((key or self.key).file(data) if data else b"")
        return path

    def symlink(self, name: str, target: str) -> Path:
        path = self.entry(name)
        path.symlink_to(b64(self.key.envelope(b"zia symlink", target.encode())))
        return path

    def folder(self, name: str, keyset: KeySet | None = None) -> "Folder":
        return Folder(self.entry(name), keyset or self.key.set)

    def grant(self, name: str, keyset: KeySet) -> Path:
        mac = self.key.siv(keyset.id + name.encode(), b"zia grant")
        path = self.path / f".zia-grant.{b64(mac)}"
        path.symlink_to("AQ")
        return path

    def attribute(self, path: Path, name: str, value: bytes) -> None:
        os.setxattr(path, name, self.key.envelope(b"zia xattr", value, name.encode()))

    def begin_rekey(self, keyset: KeySet) -> None:
        old, self.key = self.key, Key(keyset)
        refs = old.ref + self.key.ref
        self.keyfile.unlink()
        self.keyfile.symlink_to(
            b64(refs + old.siv(refs, b"zia rekey") + self.key.siv(refs, b"zia rekey"))
        )


class Sample:
    """A small volume with one of everything, which `plain` describes as trees.contents() would."""

    LONG = "l" * 255

    def __init__(self, lower: Path, keyset: KeySet) -> None:
        self.lower, self.set, self.store = lower, keyset, lower / ".zia"
        self.keys = ["--backups", str(keyset.backup)]
        keyset.store(lower)
        self.root = Folder(lower, keyset)
        self.docs = self.root.folder("docs")
        self.data = os.urandom(2 * BLOCK + 5)
        self.file = self.docs.file("file", self.data)
        self.link = self.docs.symlink("link", "file")
        self.long = self.root.file(self.LONG, b"long")
        self.sidecar = lower / f".zia-name.{self.long.name}"
        self.root.file("empty", b"")
        self.plain: dict[str, bytes | str | None] = {
            "docs": None,
            "docs/file": self.data,
            "docs/link": "file",
            self.LONG: b"long",
            "empty": b"",
        }

    def other_set(self) -> KeySet:
        """Its key is added to `keys`."""
        keyset = KeySet(self.lower.parent / f"key{len(self.keys)}")
        keyset.store(self.lower)
        self.keys += ["--backups", str(keyset.backup)]
        return keyset

    def interrupt_rekey(self) -> Path:
        """Leaves `file` with its new header over its old blocks, and returns the redo file."""
        keyset = self.other_set()
        self.root.begin_rekey(keyset)
        self.docs.begin_rekey(keyset)
        self.docs.file("newer", b"under the next key")
        self.plain["docs/newer"] = b"under the next key"
        converted = self.docs.key.file(self.data)
        redo = self.store / f"redo.{b64(converted[44:60])}"
        redo.write_bytes(converted)
        self.file.write_bytes(converted[:BLOCK] + self.file.read_bytes()[BLOCK:])
        return redo
