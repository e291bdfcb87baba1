# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs zia: the installed one in the guest, and the built one on the host, with no module."""

import json
import os
import subprocess
from typing import Any

from support.paths import BUILD, IN_GUEST
from support.shell import PATIENCE

DAMAGE, USAGE, NOT_FOUND, CONFLICT, REFUSED, BAD_INPUT, NOT_READY, SYSTEM = range(1, 9)
ALICE, BOB = 4101, 4102

ZIA = "/usr/bin/zia" if IN_GUEST else str(BUILD / "userspace/zia/zia")
_LIBRARY = {} if IN_GUEST else {"LD_LIBRARY_PATH": str(BUILD / "lib")}


def how(uid: int | None = None, **variables: str) -> dict[str, Any]:
    """Arguments for subprocess."""
    user = {} if uid is None else {"user": uid, "group": uid, "extra_groups": []}
    return {"env": {**os.environ, **_LIBRARY, **variables}, "stdin": subprocess.DEVNULL, **user}


def attempt(*args: Any, uid: int | None = None, **options: Any) -> Any:
    """The first argument is split at blanks; the others are passed as they are."""
    command = [*options.pop("through", []), ZIA, *args[0].split(), *args[1:]]
    options = how(uid) | options
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)


def zia(*args: Any, **options: Any) -> str:
    done = attempt(*args, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return str(done.stdout)


def fails(status: int, cause: str, *args: Any, **options: Any) -> None:
    done = attempt(*args, **options)
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    line = done.stderr.splitlines()[-1]
    assert line.startswith("zia: ")
    assert cause in line, line


def findings(status: int, *args: Any, **options: Any) -> list[str]:
    """What fsck or recover finds, each as "KIND: PATH: TEXT"."""
    done = attempt(*args, "--json", **options)
    assert done.returncode == status, done.stdout + done.stderr
    rows = json.loads(done.stdout)["findings"]
    return [f"{row['kind']}: {row['path'] or row['lower']}: {row['text']}" for row in rows]


def status(**options: Any) -> Any:
    return json.loads(zia("status --json", **options))
