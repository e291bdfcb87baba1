# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs ncrtool in the guest."""

import contextlib
import json
import os
import pwd
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

NOT_AUTHENTIC, USAGE, NOT_FOUND, CONFLICT, REFUSED, BAD_INPUT, NOT_READY, SYSTEM = range(1, 9)


def attempt(*args: Any, stdin: bytes = b"", user: str = "", **options: Any) -> Any:
    """The first argument is split at blanks; the others are passed as they are."""
    if user:
        account = pwd.getpwnam(user)
        options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
    options.setdefault("stdout", subprocess.PIPE)
    command = ["ncrtool", *args[0].split(), *args[1:]]
    return subprocess.run(command, input=stdin, stderr=subprocess.PIPE, **options)


def succeed(*args: Any, **options: Any) -> Any:
    done = attempt(*args, **options)
    assert done.returncode == 0, done.stderr
    return done


def tool(*args: Any, **options: Any) -> bytes:
    """Its output."""
    return bytes(succeed(*args, **options).stdout)


def says(*args: Any, **options: Any) -> str:
    """Its notes."""
    return str(succeed(*args, **options).stderr.decode())


def fails(status: int, cause: str, *args: Any, **options: Any) -> None:
    done = attempt(*args, **options)
    assert (done.returncode, done.stdout or b"") == (status, b""), done.stderr
    (line,) = done.stderr.decode().splitlines()
    assert line.startswith("ncrtool: ")
    assert cause in line, line


def listing(**options: Any) -> dict[str, Any]:
    return {row["name"]: row for row in json.loads(tool("list --json", **options))}


def write(name: str, data: bytes) -> str:
    Path(name).write_bytes(data)
    return name


def shell(script: str) -> bytes:
    return subprocess.check_output(["bash", "-e", "-o", "pipefail", "-c", script])


@contextlib.contextmanager
def small_disk(path: Path) -> Iterator[None]:
    """Moves a directory's contents onto a disk of 1 MiB."""
    shell(f"cp -a {path} was; mount -t tmpfs -o size=1m none {path}; cp -a was/. {path}")
    try:
        yield
    finally:
        shell(f"umount {path}")


def fill(directory: Path) -> Path:
    """Uses up its disk, and returns the file that does so."""
    with open(directory / "filler", "wb", buffering=0) as file, contextlib.suppress(OSError):
        while True:
            os.write(file.fileno(), bytes(4096))
    return directory / "filler"
