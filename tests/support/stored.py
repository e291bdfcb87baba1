# SPDX-License-Identifier: GPL-2.0-or-later
"""The archives of what each release stored, and what is expected to be in them."""

import hashlib
import json
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from support.paths import ROOT
from support.shell import Shell
from support.zia import run

ARCHIVES = sorted((ROOT / "tests/promises").glob("stored-*.tar.gz"))
MESSAGE = b"What was stored opens whole.\n"
TAR = ("tar", "--acls", "--xattrs", "--xattrs-include=user.*", "--numeric-owner")


def unpack(archive: Path, folder: Path) -> Any:
    """Gives what the release that made it saw in it."""
    run(*TAR, "-C", folder, "-xpf", archive)
    return json.loads((folder / "expected.json").read_text())


@contextmanager
def clock_at(seconds: float) -> Iterator[None]:
    """Certificates and bindings expire."""
    shift = seconds - time.time()
    time.clock_settime(time.CLOCK_REALTIME, time.time() + shift)
    try:
        yield
    finally:
        time.clock_settime(time.CLOCK_REALTIME, time.time() - shift)


def shell_in(folder: Path, **more: str) -> Shell:
    """Its commands find the store, the domain, the host and the token in that folder."""
    places = {"NCR_STORE": "store", "ZIA_DOMAIN": "domain", "ZIA_HOST": "host"}
    places["ZIA_TOKEN"] = "token-0"
    return Shell(folder, "root", **{name: str(folder / at) for name, at in places.items()}, **more)


def answer(shell: Shell, command: str) -> Any:
    """Its standard output, without the notes, whose wording is not promised."""
    text = shell.run(f"({command}) 2>notes || {{ cat notes; false; }}")
    return json.loads(text) if "--json" in command else text


def hexed(attrs: dict[str, Any]) -> dict[str, Any]:
    return {name: v.hex() if isinstance(v, bytes) else v for name, v in attrs.items()}


def describe(tree: Path) -> dict[str, list[Any]]:
    """Each object's mode, time, number of names and contents."""
    found = {}
    for path in tree.rglob("*"):
        status = path.lstat()
        row: list[Any] = [stat.filemode(status.st_mode)]
        if path.is_symlink():
            row.append(os.readlink(path))
        elif path.is_file():
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
            row += [int(status.st_mtime), status.st_nlink, digest]
        found[str(path.relative_to(tree))] = row
    return found


def holds(now: Any, then: Any) -> bool:
    """Whether JSON says all that it said then. A later release may add fields."""
    if isinstance(then, dict):
        now = now if isinstance(now, dict) else {}
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return bool(now == then)
