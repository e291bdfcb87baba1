# SPDX-License-Identifier: GPL-2.0-or-later
"""Debian 13's OpenSSL 3.5, and NIST's vectors for ML-DSA and ML-KEM, on either release."""

import gzip
import json
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support.paths import BUILD
from support.processor import LOADER as SYSTEM_LOADER
from support.processor import TRIPLET

TREES = BUILD / "tests/support/debian-13"
LIBRARIES = TREES / "test/usr/lib" / TRIPLET
PROVIDERS = TREES / "full/usr/lib" / TRIPLET / "ossl-modules"

# Put before a program, this runs it with that release's C library and OpenSSL.
LOADER = (str(LIBRARIES / SYSTEM_LOADER.name), "--library-path", str(LIBRARIES))
OPENSSL = (*LOADER, str(TREES / "test/usr/bin/openssl"))

ML_DSA = ("ML-DSA-44", "ML-DSA-65", "ML-DSA-87")
ML_KEM = ("ML-KEM-768", "ML-KEM-1024")


def openssl(*arguments: str | Path, data: bytes = b"") -> bytes:
    return subprocess.check_output([*OPENSSL, *arguments], input=data)


def as_shell_function() -> str:
    """Put before a script, this makes `openssl` that one."""
    return (
        f'openssl() {{ OPENSSL_MODULES={shlex.quote(str(PROVIDERS))} {shlex.join(OPENSSL)} "$@"; }}'
    )


class OpensslKey:
    """A key that OpenSSL makes from a seed, and keeps in a file."""

    def __init__(self, folder: Path, name: str, seed: bytes) -> None:
        self.folder, self.file = folder, folder / f"{name}.pem"
        openssl(
            "genpkey", "-algorithm", name, "-pkeyopt", f"hexseed:{seed.hex()}", "-out", self.file
        )
        self.info = openssl("pkey", "-in", self.file, "-pubout", "-outform", "DER")
        self.public = self.info[22:]

    def saved(self, name: str, data: bytes) -> Path:
        (self.folder / name).write_bytes(data)
        return self.folder / name

    def operate(self, *arguments: str | Path) -> bytes:
        return openssl("pkeyutl", "-inkey", self.file, *arguments)

    def signing(self, message: bytes, context: bytes) -> list[str | Path]:
        option = ["-pkeyopt", f"hexcontext-string:{context.hex()}"] if context else []
        return ["-in", self.saved("message", message), *option]

    def sign(self, message: bytes, context: bytes = b"") -> bytes:
        return self.operate("-sign", *self.signing(message, context))

    def verifies(self, signature: bytes, message: bytes, context: bytes = b"") -> bool:
        given = self.saved("signature", signature)
        try:
            self.operate("-verify", "-sigfile", given, *self.signing(message, context))
        except subprocess.CalledProcessError:
            return False
        return True

    def encapsulate(self) -> tuple[bytes, bytes]:
        ciphertext = self.operate("-encap", "-secret", self.folder / "secret")
        return ciphertext, (self.folder / "secret").read_bytes()

    def decapsulate(self, ciphertext: bytes) -> bytes:
        return self.operate("-decap", "-in", self.saved("ciphertext", ciphertext))


def acvp(suite: str, parameter_set: str) -> Iterator[dict[str, Any]]:
    """Each test with its group's fields and its answer. Long strings become bytes."""
    (folder,) = (TREES / "test/usr/share/gocode/src").glob(f"*/*/circl/*/*/testdata/{suite}-FIPS*")
    prompts, answers = (
        json.loads(gzip.decompress((folder / f"{name}.json.gz").read_bytes()))["testGroups"]
        for name in ("prompt", "expectedResults")
    )
    results = {test["tcId"]: test for group in answers for test in group["tests"]}
    groups = [group for group in prompts if group["parameterSet"] == parameter_set]
    assert groups
    for group in groups:
        for test in group["tests"]:
            yield {
                field: bytes.fromhex(value) if isinstance(value, str) and len(value) > 20 else value
                for field, value in (group | test | results[test["tcId"]]).items()
            }
