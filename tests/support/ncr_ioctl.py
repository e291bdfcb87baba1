# SPDX-License-Identifier: GPL-2.0-or-later
"""/dev/ncr through raw ioctls, so that a test can send what libncr never would.

Attributes are keyword arguments in lower case. Bytes given for input or aad become a buffer.
A call that fails raises OSError with its errno, and with the kernel's reason as its strerror.
"""

import ctypes
import errno
import os
import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest

from support.libncr import C
from support.paths import ROOT

N = SimpleNamespace(**C)
Attrs = dict[str, Any]

ATTRS = {name[5:].lower(): value for name, value in C.items() if name.startswith("ATTR_")}
_NAMES = {value: name for name, value in ATTRS.items()}
_U32_REPLIES = {*range(N.ATTR_TYPE, N.ATTR_SECRET), *range(N.ATTR_LEGACY, N.ATTR_CERTIFICATE)}
_U32_REPLIES.add(N.ATTR_SEPARATE_USES)
_HEADER = (ROOT / "ncr/include/uapi/linux/ncr.h").read_text()

CALL = struct.Struct("<IIQ")
VERSION, CLONE = 0xB980, 0xB981
COMMANDS = {
    name.lower(): 1 << 30 | CALL.size << 16 | 0xB900 | int(number, 16)
    for name, number in re.findall(r"NCRIO_(\w+)\s+NCR_IOC\((\w+)\)", _HEADER)
}

libc = ctypes.CDLL(None, use_errno=True)
libc.ioctl.argtypes = [ctypes.c_int, ctypes.c_ulong, ctypes.c_void_p]


def attribute(number: int, value: int | bytes) -> bytes:
    data = struct.pack("<I", value) if isinstance(value, int) else value
    return struct.pack("<HH", 4 + len(data), number) + data + bytes(-len(data) % 4)


def encode(attrs: Attrs) -> bytes:
    """A tuple stands for a buffer's address and length. None leaves the attribute out."""
    return b"".join(
        attribute(ATTRS[name], struct.pack("<QQ", *value) if isinstance(value, tuple) else value)
        for name, value in attrs.items()
        if value is not None
    )


def decode(stream: bytes) -> Attrs:
    attrs: Attrs = {}
    while stream:
        length, number = struct.unpack_from("<HH", stream)
        value = stream[4:length]
        attrs[_NAMES[number]] = int.from_bytes(value, "little") if number in _U32_REPLIES else value
        stream = stream[length + -length % 4 :]
    return attrs


def address(data: Any) -> int:
    return ctypes.cast(data, ctypes.c_void_p).value or 0


class Device:
    def __init__(self, fd: int | None = None) -> None:
        self.fd = os.open("/dev/ncr", os.O_RDWR) if fd is None else fd

    def __enter__(self) -> "Device":
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.fd)

    def ioctl(self, number: int, argument: Any = None, reason: Any = None) -> int:
        result: int = libc.ioctl(self.fd, number, argument)
        if result < 0:
            raise OSError(ctypes.get_errno(), reason.value.decode() if reason else "")
        return result

    def send(self, command: str, stream: bytes, flags: int = 0, size: int | None = None) -> int:
        reason = ctypes.create_string_buffer(N.REASON_SIZE)
        size = CALL.size + len(stream) if size is None else size
        request = CALL.pack(size, flags, address(reason)) + stream
        return self.ioctl(COMMANDS[command], request, reason)

    def call(self, command: str, call_flags: int = 0, **attrs: Any) -> int:
        buffers = {
            name: (address(attrs[name]), len(attrs[name]))
            for name in ("input", "aad")
            if isinstance(attrs.get(name), bytes)
        }
        return self.send(command, encode(attrs | buffers), call_flags)

    def read(self, command: str, room: int = N.MAX_CALL, **attrs: Any) -> bytes:
        """Makes a call that has output."""
        out = ctypes.create_string_buffer(room)
        return ctypes.string_at(out, self.call(command, output=(address(out), room), **attrs))

    def status(self) -> Attrs:
        return decode(self.read("status"))

    def generate(self, key_type: int, flags: int, **attrs: Any) -> int:
        command = "key_generate_pair" if key_type >= N.TYPE_RSA else "key_generate"
        return self.call(command, type=key_type, flags=flags, **attrs)

    def load(self, parts: Attrs, flags: int, **attrs: Any) -> int:
        return self.call("key_import", flags=flags, **parts | attrs)

    def secret(self, key_type: int, value: bytes, flags: int, **attrs: Any) -> int:
        return self.load({"type": key_type, "secret": value}, flags, **attrs)

    def close(self, key: int) -> None:
        self.call("key_close", key=key)

    def info(self, key: int) -> Attrs:
        return decode(self.read("key_info", key=key))

    def export(self, key: int) -> Attrs:
        return decode(self.read("key_export", key=key))

    def seal(self, key: int) -> bytes:
        return self.read("key_storage_wrap", key=key)

    def unseal(self, sealed: bytes) -> int:
        return self.call("key_storage_unwrap", input=sealed)

    def wrap(self, key: int, kek: int, algorithm: int = N.ALG_AES_KWP, **attrs: Any) -> bytes:
        return self.read("key_wrap", key=key, wrapping_key=kek, algorithm=algorithm, **attrs)

    def unwrap(self, data: bytes, kek: int, algorithm: int = N.ALG_AES_KWP, **attrs: Any) -> int:
        return self.call("key_unwrap", input=data, wrapping_key=kek, algorithm=algorithm, **attrs)

    def derive(self, key: int, algorithm: int, flags: int, **attrs: Any) -> int:
        attrs = {"type": N.TYPE_GENERIC} | attrs
        return self.call("key_derive", key=key, algorithm=algorithm, flags=flags, **attrs)

    def encapsulate(self, key: int, flags: int, **attrs: Any) -> tuple[int, bytes]:
        """The new key, and its ciphertext."""
        out = ctypes.create_string_buffer(N.MAX_PUBLIC)
        attrs = {"output": (address(out), len(out))} | attrs
        made = self.derive(key, N.ALG_ML_KEM_ENCAPSULATE, flags, **attrs)
        return made, decode(out.raw[: int.from_bytes(out.raw[:2], "little")])["peer"]

    def once(self, operation: int, key: int | None, data: bytes, **attrs: Any) -> bytes:
        room = len(data) + N.MAX_PUBLIC
        return self.read("session_once", room, operation=operation, key=key, input=data, **attrs)

    def start(self, operation: int, key: int | None, **attrs: Any) -> int:
        return self.call("session_init", operation=operation, key=key, **attrs)

    def in_parts(
        self, operation: int, key: int | None, parts: Iterable[bytes], **attrs: Any
    ) -> bytes:
        signature = attrs.pop("signature", None)
        session, out, total = self.start(operation, key, **attrs), b"", N.MAX_PUBLIC
        for part in parts:
            out += self.read("session_update", len(part) + 16, session=session, input=part)
            total += len(part)
        return out + self.read("session_final", total, session=session, signature=signature)

    def sign(self, key: int, data: bytes = b"message", **attrs: Any) -> bytes:
        """With no attributes, by the algorithm that suits an EC key."""
        return self.once(N.OP_SIGN, key, data, **attrs or ECDSA)

    def verifies(self, key: int, data: bytes, signature: bytes, **attrs: Any) -> bool:
        try:
            self.once(N.OP_VERIFY, key, data, signature=signature, **attrs or ECDSA)
        except OSError as error:
            if error.errno != errno.EKEYREJECTED:
                raise
            return False
        return True


SYS_MEMFD_SECRET = 447

ECDSA = {"algorithm": N.ALG_ECDSA, "hash": N.HASH_SHA256}
HMAC = {"algorithm": N.ALG_HMAC, "hash": N.HASH_SHA256}
ML_DSA = {"algorithm": N.ALG_ML_DSA}
SIGNS = N.KEY_SIGN | N.KEY_VERIFY
CRYPTS = N.KEY_ENCRYPT | N.KEY_DECRYPT
WRAPS = N.KEY_WRAP | N.KEY_UNWRAP
KEM = N.KEY_ENCAPSULATE | N.KEY_DECAPSULATE
WRAPPING = {"purpose": N.PURPOSE_WRAPPING}


@contextmanager
def refused(number: int, reason: str = "") -> Iterator[None]:
    with pytest.raises(OSError, match=reason or None) as caught:
        yield
    assert caught.value.errno == number, caught.value


@contextmanager
def as_user(uid: int, groups: Iterable[int] = ()) -> Iterator[None]:
    """Takes on that effective uid and gid, and so loses every capability."""
    saved = os.getgroups()
    os.setgroups(list(groups))
    os.setegid(uid)
    os.seteuid(uid)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(0)
        os.setgroups(saved)


@contextmanager
def setting(name: str, value: object) -> Iterator[None]:
    """Changes a module parameter, or the setting at an absolute path."""
    path = Path("/sys/module/ncr/parameters", name)
    saved = path.read_text()
    path.write_text(str(value))
    try:
        yield
    finally:
        path.write_text(saved)
