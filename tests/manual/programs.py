# SPDX-License-Identifier: GPL-2.0-or-later
"""The built programs, and what their sources say that they take."""

import os
import re

from support.paths import BUILD, ROOT

USERSPACE = ROOT / "userspace"
FOLDERS = {
    "ncrtool": "ncrtool",
    "netauth": "netauth",
    "zia": "zia/tool",
    "zia-token": "zia/token",
}
ENVIRONMENT = {
    **os.environ,
    "LD_LIBRARY_PATH": str(BUILD / "lib"),
    "PATH": ":".join([*(str(BUILD / "userspace" / name) for name in FOLDERS), os.environ["PATH"]]),
}


def _find(pattern: str, program: str) -> set[str]:
    files = (USERSPACE / FOLDERS[program]).rglob("*.c")
    return {name for file in files for name in re.findall(pattern, file.read_text(), re.MULTILINE)}


def commands(program: str) -> set[str]:
    return _find(r'{\n\t\t"([a-z -]+)", "[^"]*", \w+,', program)


def options(program: str) -> set[str]:
    return {"--" + name for name in _find(r'\[OPT_\w+\] = { "([a-z0-9-]+)"', program)}
