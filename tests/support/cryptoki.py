# SPDX-License-Identifier: GPL-2.0-or-later
"""PKCS#11 through ctypes.

    with Module() as module:
        session = module.open()
        [key] = session.find(CLASS=C.CKO_PRIVATE_KEY, LABEL="web")
        signature = session.once("Sign", "ECDSA", key, digest)

Attributes are keywords without CKA_. A mechanism is its name without CKM_, or a pair of that and
its parameter. A call that fails raises Error, whose text is the code's name.
"""

import ctypes
import re
from collections.abc import Iterable, Mapping
from ctypes import byref, c_ubyte, c_ulong, c_void_p
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from support.paths import ROOT
from support.processor import LIBDIR

INSTALLED = f"{LIBDIR}/pkcs11/ncr-pkcs11.so"
SLOT_MAIN, SLOT_EXTRA, SLOT_GATED, SLOT_GATED_EXTRA, SLOT_FREE = range(5)
UNAVAILABLE = c_ulong(-1).value

_STANDARD = Path("/usr/include/p11-kit-1/p11-kit/pkcs11.h").read_text()
_NUMBERS = {
    name: int(value, 0) << int(shift or 0)
    for name, value, shift in re.findall(
        r"#define\s+(CK[A-Z]_\w+)\s+\(?(0x[0-9a-fA-F]+|\d+)U?L?(?: << (\d+))?\)?\s*\n",
        (ROOT / "pkcs11-provider/cryptoki.h").read_text() + _STANDARD,
    )
}
_NUMBERS |= {
    name: _NUMBERS.setdefault("CKF_ARRAY_ATTRIBUTE", 1 << 30) | int(value, 0)
    for name, value in re.findall(r"(CKA_\w+)\s+\(CKF_ARRAY_ATTRIBUTE \| (0x[0-9a-f]+)", _STANDARD)
}
C: Any = SimpleNamespace(**_NUMBERS)

_CODES = {value: name for name, value in _NUMBERS.items() if name.startswith("CKR_")}
_FUNCTIONS = [
    *re.findall(r"CK_C_\w+ C_(\w+);", _STANDARD)[:68],
    *["GetInterfaceList", "GetInterface", "LoginUser", "SessionCancel", "MessageEncryptInit"],
    *["another message function"] * 19,
    *["EncapsulateKey", "DecapsulateKey", "VerifySignatureInit", "VerifySignature"],
    *["VerifySignatureUpdate", "VerifySignatureFinal", "GetSessionValidationFlags"],
]
_BOOLEANS = re.compile(
    r"TOKEN|PRIVATE|TRUSTED|LOCAL|\w*(ABLE|SENSITIVE|CRYPT|WRAP|RECOVER|CAPSULATE)|SIGN|VERIFY|DERIVE"
    r"|ALWAYS_AUTHENTICATE|WRAP_WITH_TRUSTED"
)
_INTEGERS = re.compile(r"CLASS|\w*_(SET|TYPE|BITS|LEN|MECHANISM|CATEGORY|DOMAIN|ALGORITHM)")

Mechanism = str | tuple[str, Any]


class Error(Exception):
    """A return value other than CKR_OK."""


def names(prefix: str) -> dict[str, int]:
    """The constants that start with the prefix, without it."""
    return {n.removeprefix(prefix): v for n, v in _NUMBERS.items() if n.startswith(prefix)}


class Struct:
    """A C structure of words. Bytes become a pointer and a length, and a Struct a pointer."""

    def __init__(self, *fields: "int | bytes | Struct") -> None:
        self.fields = fields
        words = []
        for field in fields:
            if isinstance(field, Struct):
                words.append(ctypes.addressof(field.words))
            elif isinstance(field, bytes):
                words += [ctypes.cast(ctypes.c_char_p(field), c_void_p).value or 0, len(field)]
            else:
                words.append(field)
        self.words: Any = (c_ulong * len(words))(*words)
        self._as_parameter_ = self.words

    def __bytes__(self) -> bytes:
        return bytes(self.words)


def encode(value: Any) -> bytes:
    """An attribute's value or a mechanism's parameter, as it lies in memory."""
    if isinstance(value, int) and not isinstance(value, bool):
        return bytes(c_ulong(value))
    if isinstance(value, list):
        return b"".join(map(encode, value))
    if isinstance(value, str):
        return value.encode()
    return bytes([value] if isinstance(value, bool) else value)


def template(attrs: Mapping[str, Any]) -> tuple[Struct, int]:
    fields: list[int | bytes] = []
    for name, value in attrs.items():
        fields += [_NUMBERS[f"CKA_{name}"], encode(value)]
    return Struct(*fields), len(attrs)


def mechanism(which: Mechanism) -> Struct:
    if isinstance(which, str):
        return Struct(_NUMBERS[f"CKM_{which}"], 0, 0)
    name, parameter = which
    made = Struct(_NUMBERS[f"CKM_{name}"], encode(parameter))
    made.fields += (parameter,)  # What the parameter points at must outlive the call.
    return made


class Module:
    """A loaded module. As a context manager it is initialized, and then finalized."""

    def __init__(self, path: str = INSTALLED) -> None:
        self.library = ctypes.CDLL(path)
        table = c_void_p()
        if hasattr(self.library, "C_GetInterface"):
            interface = ctypes.POINTER(c_void_p)()
            self.library.C_GetInterface(None, None, byref(interface), c_ulong(0))
            table = c_void_p(interface[1])
        else:
            self.library.C_GetFunctionList(byref(table))
        self._table = ctypes.cast(table, ctypes.POINTER(c_void_p))

    def __enter__(self) -> "Module":
        self.call("Initialize", None)
        return self

    def __exit__(self, *_: object) -> None:
        self.call("Finalize", None)

    def code(self, name: str, *args: Any) -> str:
        """Calls C_NAME() and returns the name of its result."""
        function = ctypes.CFUNCTYPE(c_ulong)(self._table[1 + _FUNCTIONS.index(name)])
        result = function(*(c_ulong(arg) if isinstance(arg, int) else arg for arg in args))
        return _CODES.get(result, hex(result))

    def call(self, name: str, *args: Any) -> None:
        if (code := self.code(name, *args)) != "CKR_OK":
            raise Error(code)

    def array(self, item: Any, name: str, *args: Any) -> Any:
        """For a function that ends with a buffer and its length: asks how long, then fetches."""
        count = c_ulong()
        self.call(name, *args, None, byref(count))
        items = (item * (count.value + 1))()
        self.call(name, *args, items, byref(count))
        return (item * count.value).from_buffer(items)

    def slots(self) -> list[int]:
        return list(self.array(c_ulong, "GetSlotList", True))

    def mechanisms(self, slot: int = SLOT_MAIN) -> list[int]:
        return list(self.array(c_ulong, "GetMechanismList", slot))

    def open(self, slot: int = SLOT_MAIN, writable: bool = True) -> "Session":
        flags = C.CKF_SERIAL_SESSION | (C.CKF_RW_SESSION if writable else 0)
        handle = c_ulong()
        self.call("OpenSession", slot, flags, None, None, byref(handle))
        return Session(self, handle.value)


class Session:
    def __init__(self, module: Module, handle: int) -> None:
        self.module, self.handle = module, handle

    def code(self, name: str, *args: Any) -> str:
        return self.module.code(name, self.handle, *args)

    def call(self, name: str, *args: Any) -> None:
        self.module.call(name, self.handle, *args)

    def output(self, name: str, *args: Any) -> bytes:
        return bytes(self.module.array(c_ubyte, name, self.handle, *args))

    def _new(self, name: str, *args: Any) -> int:
        handle = c_ulong()
        self.call(name, *args, byref(handle))
        return handle.value

    def login(self, pin: bytes = b"0000") -> None:
        self.call("Login", C.CKU_USER, pin, len(pin))

    def find(self, **attrs: Any) -> list[int]:
        found: list[int] = []
        batch, count = (c_ulong * 64)(), c_ulong(1)
        self.call("FindObjectsInit", *template(attrs))
        while count.value:
            self.call("FindObjects", batch, len(batch), byref(count))
            found += batch[: count.value]
        self.call("FindObjectsFinal")
        return found

    def get(self, handle: int, name: str) -> Any:
        attr = Struct(_NUMBERS[f"CKA_{name}"], 0, 0)
        self.call("GetAttributeValue", handle, attr, 1)
        value = ctypes.create_string_buffer(attr.words[2])
        attr.words[1] = ctypes.addressof(value)
        self.call("GetAttributeValue", handle, attr, 1)
        if _BOOLEANS.fullmatch(name):
            return {b"\0": False, b"\1": True}[value.raw]
        if _INTEGERS.fullmatch(name):
            return c_ulong.from_buffer(value).value
        return value.raw

    def set(self, handle: int, **attrs: Any) -> None:
        self.call("SetAttributeValue", handle, *template(attrs))

    def create(self, **attrs: Any) -> int:
        return self._new("CreateObject", *template(attrs))

    def copy(self, handle: int, **attrs: Any) -> int:
        return self._new("CopyObject", handle, *template(attrs))

    def destroy(self, handle: int) -> None:
        self.call("DestroyObject", handle)

    def generate(self, which: Mechanism, **attrs: Any) -> int:
        return self._new("GenerateKey", mechanism(which), *template(attrs))

    def generate_pair(
        self, which: Mechanism, public: Mapping[str, Any], private: Mapping[str, Any]
    ) -> tuple[int, int]:
        """Returns the public key and the private key."""
        handle = c_ulong()
        templates = (*template(public), *template(private))
        key = self._new("GenerateKeyPair", mechanism(which), *templates, byref(handle))
        return handle.value, key

    def derive(self, which: Mechanism, base: int, **attrs: Any) -> int:
        return self._new("DeriveKey", mechanism(which), base, *template(attrs))

    def encapsulate(self, public: int, **attrs: Any) -> tuple[int, bytes]:
        """Returns the new key and its ciphertext."""
        length, head = c_ulong(), (mechanism("ML_KEM"), public, *template(attrs))
        self.call("EncapsulateKey", *head, None, byref(length), None)
        out = ctypes.create_string_buffer(length.value)
        return self._new("EncapsulateKey", *head, out, byref(length)), out.raw

    def decapsulate(self, private: int, data: bytes, **attrs: Any) -> int:
        head = mechanism("ML_KEM"), private, *template(attrs)
        return self._new("DecapsulateKey", *head, data, len(data))

    def wrap(self, which: Mechanism, wrapper: int, key: int) -> bytes:
        return self.output("WrapKey", mechanism(which), wrapper, key)

    def unwrap(self, which: Mechanism, wrapper: int, data: bytes, **attrs: Any) -> int:
        return self._new("UnwrapKey", mechanism(which), wrapper, data, len(data), *template(attrs))

    def init(self, kind: str, which: Mechanism, key: int = 0) -> None:
        """The kind is Encrypt, Decrypt, Sign, Verify or Digest. A digest ignores the key."""
        self.call(f"{kind}Init", mechanism(which), key)

    def once(self, kind: str, which: Mechanism, key: int, data: bytes) -> bytes:
        self.init(kind, which, key)
        return self.output(kind, data, len(data))

    def in_parts(self, kind: str, which: Mechanism, key: int, parts: Iterable[bytes]) -> bytes:
        self.init(kind, which, key)
        result = b""
        for part in parts:
            if kind.endswith("crypt"):
                result += self.output(f"{kind}Update", part, len(part))
            else:
                self.call(f"{kind}Update", part, len(part))
        return result + self.output(f"{kind}Final")

    def verify(
        self, which: Mechanism, key: int, data: bytes | list[bytes], signature: bytes
    ) -> None:
        """Verifies in parts if the data is a list."""
        self.init("Verify", which, key)
        if isinstance(data, bytes):
            self.call("Verify", data, len(data), signature, len(signature))
            return
        for part in data:
            self.call("VerifyUpdate", part, len(part))
        self.call("VerifyFinal", signature, len(signature))
