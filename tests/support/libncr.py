# SPDX-License-Identifier: GPL-2.0-or-later
"""libncr through ctypes.

A set of attributes is a dict such as {"TYPE": C["TYPE_AES"], "SECRET": b"..."}. A call that fails
raises OSError with its errno, and with ncr_error() as its strerror.
"""

import ctypes
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import byref, c_int, c_size_t, c_ssize_t, c_uint64, c_void_p
from typing import Any

from support.paths import BUILD, ROOT

Attrs = Mapping[str, int | bytes]

_HEADERS = [ROOT / "ncr/include/uapi/linux/ncr.h", *sorted(ROOT.glob("lib/include/ncr/*.h"))]
_TEXT = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in _HEADERS), flags=re.DOTALL)

# The headers' numbers, without the prefix NCR_.
C = {name: int(value) for name, value in re.findall(r"NCR_(\w+)\s+(?:= )?(\d+)\b", _TEXT)}
C |= {name: 1 << int(bit) for name, bit in re.findall(r"NCR_(\w+)\s+\(1U? << (\d+)\)", _TEXT)}

_ATTRS = {name[5:]: value for name, value in C.items() if name.startswith("ATTR_")}
_NUMBERS = {*range(_ATTRS["TYPE"], _ATTRS["SECRET"]), *range(_ATTRS["LEGACY"], _ATTRS["RSA_PSS"])}
_Visit = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, ctypes.c_char_p, c_int)


def _ctype(declaration: str) -> Any:
    if re.search(r"[*\[]|ncr_store_visit", declaration):
        return c_void_p
    types = {"ssize_t": c_ssize_t, "size_t": c_size_t, "uint64_t": c_uint64, "void": None}
    return types.get(declaration.split()[0], c_int)


lib = ctypes.CDLL(str(BUILD / "lib/libncr.so.1"))
FUNCTIONS = re.findall(r"^([\w ]+[ *])(ncr_\w+)\(([^)]*)\);", _TEXT, flags=re.MULTILINE)
for _result, _name, _arguments in FUNCTIONS:
    getattr(lib, _name).restype = _ctype(_result)
    getattr(lib, _name).argtypes = [_ctype(a) for a in _arguments.split(",") if a != "void"]


def error() -> str:
    return os.fsdecode(ctypes.string_at(lib.ncr_error()))


def call(name: str, *args: object) -> int:
    """Calls ncr_NAME()."""
    result: int = getattr(lib, f"ncr_{name}")(*args)
    if result < 0:
        raise OSError(-result, error())
    return result


@contextmanager
def params(attrs: Attrs) -> Iterator[int]:
    pointer = lib.ncr_params_new()
    for name, value in attrs.items():
        if isinstance(value, int):
            lib.ncr_params_set_u32(pointer, _ATTRS[name], value)
        else:
            lib.ncr_params_set(pointer, _ATTRS[name], value, len(value))
    try:
        yield pointer
    finally:
        lib.ncr_params_free(pointer)


def _read_params(pointer: object) -> dict[str, Any]:
    attrs: dict[str, Any] = {}
    size = c_size_t()
    for name, attr in _ATTRS.items():
        if data := lib.ncr_params_get(pointer, attr, byref(size)):
            value = ctypes.string_at(data, size.value)
            attrs[name] = int.from_bytes(value, "little") if attr in _NUMBERS else value
    return attrs


def get_params(name: str, *args: object) -> dict[str, Any]:
    """Calls a function whose last argument receives a set of attributes."""
    pointer = c_void_p()
    call(name, *args, byref(pointer))
    attrs = _read_params(pointer)
    lib.ncr_params_free(pointer)
    return attrs


def get_bytes(name: str, *args: object) -> bytes:
    """Calls a function whose last argument receives a buffer."""
    pointer = c_void_p()
    size = call(name, *args, byref(pointer))
    data = ctypes.string_at(pointer, size)
    lib.ncr_free(pointer)
    return data


def decode(half: str, der: bytes) -> dict[str, Any]:
    """HALF is "public" or "private"."""
    return get_params(f"der_decode_{half}", der, len(der))


def encode(half: str, key: Attrs) -> bytes:
    with params(key) as pointer:
        return get_bytes(f"der_encode_{half}", pointer)


class _Owned:
    """Frees what it points at, and stands for that pointer in calls."""

    _free: Any
    _as_parameter_: c_void_p

    def close(self) -> None:
        self._free(self)
        self._as_parameter_ = c_void_p()

    def __del__(self) -> None:
        self.close()


class Ncr(_Owned):
    _free = lib.ncr_close

    def __init__(self) -> None:
        self._as_parameter_ = c_void_p()
        call("open", byref(self._as_parameter_))

    def make(self, how: str, *handles: int, **attrs: int | bytes) -> int:
        """HOW is "generate", "import", "copy" or "derive"."""
        with params(attrs) as pointer:
            return call(f"key_{how}", self, *handles, pointer)

    def info(self, key: int) -> dict[str, Any]:
        return get_params("key_info", self, key)

    def once(self, operation: str, key: int, data: bytes, **attrs: int | bytes) -> bytes:
        with params(attrs) as pointer:
            args = (self, C[f"OP_{operation}"], key, pointer, data, len(data))
            out = ctypes.create_string_buffer(call("once", *args, None, 0))
            size = call("once", *args, out, len(out))
        return out.raw[:size]


class Object(_Owned):
    """Its fields are items: object["LABEL"]."""

    _free = lib.ncr_object_free

    def __init__(self, pointer: int) -> None:
        self._as_parameter_ = c_void_p(pointer)

    @classmethod
    def new(cls, kind: str, **fields: bytes) -> "Object":
        made = cls(lib.ncr_object_new(C[f"KIND_{kind}"]))
        for name, value in fields.items():
            made[name] = value
        return made

    @classmethod
    def of_key(cls, kind: str, ncr: Ncr, key: int, **fields: bytes) -> "Object":
        made = cls.new(kind, **fields)
        call("object_set_key", made, ncr, key)
        if "ID" not in fields:
            call("object_set_default_id", made)
        return made

    def __getitem__(self, field: str) -> bytes:
        size = c_size_t()
        data = lib.ncr_object_get(self, C[f"FIELD_{field}"], byref(size))
        return ctypes.string_at(data, size.value)

    def __setitem__(self, field: str, value: bytes) -> None:
        call("object_set", self, C[f"FIELD_{field}"], value, len(value))

    @property
    def info(self) -> dict[str, Any]:
        return _read_params(lib.ncr_object_info(self))

    @property
    def path(self) -> str:
        return os.fsdecode(ctypes.string_at(lib.ncr_object_path(self)))

    @property
    def serial(self) -> int:
        return call("object_serial", self)


class Store(_Owned):
    _free = lib.ncr_store_close

    def __init__(self, where: "int | str | os.PathLike[str]") -> None:
        """WHERE is a path, or the uid whose store it is."""
        self._as_parameter_ = c_void_p()
        if isinstance(where, int):
            call("store_open_user", where, byref(self._as_parameter_))
        else:
            call("store_open", os.fsencode(where), byref(self._as_parameter_))

    def add(self, *objects: Object, exclusive: bool = False) -> None:
        array = (c_void_p * len(objects))(*(item._as_parameter_ for item in objects))
        call("store_add", self, array, len(objects), C["STORE_EXCLUSIVE"] if exclusive else 0)

    def search(
        self, label: bytes | None = None, key_id: bytes | None = None, kind: str | None = None
    ) -> tuple[list[Object], list[OSError]]:
        """The objects found, and an error for each file that could not be read."""
        found: list[Object] = []
        errors: list[OSError] = []

        def visit(_: int, pointer: int, path: bytes, result: int) -> int:
            if pointer:
                found.append(Object(pointer))
            else:
                errors.append(OSError(-result, error(), os.fsdecode(path)))
            return 0

        wanted = (label, len(label or b""), key_id, len(key_id or b""))
        call("store_find", self, C[f"KIND_{kind}"] if kind else 0, *wanted, _Visit(visit), None)
        return found, errors

    def find(
        self, label: bytes | None = None, key_id: bytes | None = None, kind: str | None = None
    ) -> list[Object]:
        found, errors = self.search(label, key_id, kind)
        if errors:
            raise errors[0]
        return found

    def update(self, item: Object) -> None:
        call("store_update", self, item)

    def refresh(self, item: Object) -> Object | None:
        pointer = c_void_p()
        call("store_refresh", self, item, byref(pointer))
        return Object(pointer.value) if pointer.value else None

    def remove(self, item: Object) -> None:
        call("store_remove", self, item)

    def remove_label(self, label: bytes) -> int:
        return call("store_remove_label", self, label, len(label))

    def fill(self, ncr: Ncr, key: int, count: int, kinds: tuple[str, ...] = ("KEY",)) -> None:
        """Stores one key under many names: number N has the label key-N and the id id-N."""
        objects = [Object.of_key(kind, ncr, key) for kind in kinds]
        for number in range(count):
            for item in objects:
                item["LABEL"] = b"key-%d" % number
                item["ID"] = b"id-%d" % number
            self.add(*objects)
