# SPDX-License-Identifier: GPL-2.0-or-later
"""What the parts of this group share."""

import os
import subprocess
import tempfile
from pathlib import Path

from support.paths import BUILD
from support.processor import LIBDIR

BUILT = BUILD / "tests/bench/keys"
NCR_MODULE = f"{LIBDIR}/pkcs11/ncr-pkcs11.so"


def run(*command: object, **variables: str) -> str:
    words = list(map(str, command))
    result = subprocess.run(
        words, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    if result.returncode:
        raise RuntimeError(f"{' '.join(words)} failed: {result.stderr}")
    return result.stdout


def costs(program: str, *arguments: object, **variables: str) -> list[int]:
    return list(map(int, run(BUILT / program / "run", *arguments, **variables).split()))


def prepare_guest() -> None:
    """Enters a scratch folder."""
    os.chdir(tempfile.mkdtemp(dir="/run"))
    Path().chmod(0o755)
