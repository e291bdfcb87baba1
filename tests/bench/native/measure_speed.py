# SPDX-License-Identifier: GPL-2.0-or-later
"""The back end beside OpenSSL, in the host's CPU time."""

import os
import re
import statistics
import subprocess
from pathlib import Path

from support.figures import Comparison, Version, emit
from support.paths import BUILD

SIGNATURES = ("RSA-2048", "RSA-3072", "ECDSA P-256", "ECDSA P-384", "Ed25519")
WITHOUT_IFMA = {"OPENSSL_ia32cap": ":~0x200000"}


def race(work: str, name: str, environment: dict[str, str]) -> None:
    command = [str(BUILD / "tests/bench/native/race"), work]
    output = subprocess.check_output(command, env=os.environ | environment, text=True)
    rounds = [[float(spent) for spent in line.split()] for line in output.splitlines()]
    # Both sides of a round meet the same disturbances, so a round is kept or dropped whole.
    _, ours, openssl = statistics.median_low((a / b, a, b) for a, b in rounds)
    emit(Comparison(name, ours, {"OpenSSL": openssl}, unit="ns"))


def main() -> None:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    emit(Version("host processor", re.findall(r"model name\s*: (.*)", cpuinfo)[0]))
    for work in SIGNATURES:
        race(work, work, {})
        if work == "RSA-2048" and "avx512ifma" in cpuinfo:
            race(work, f"{work}, OpenSSL without IFMA", WITHOUT_IFMA)


if __name__ == "__main__":
    main()
