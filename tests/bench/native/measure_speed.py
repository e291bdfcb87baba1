# SPDX-License-Identifier: GPL-2.0-or-later
"""The back end beside this host's OpenSSL and Debian 13's, in the host's CPU time."""

import os
import re
import statistics
import subprocess
from pathlib import Path

from support.debian13 import LOADER
from support.figures import Comparison, Quantity, Version, emit
from support.paths import BUILD

PROGRAMS = BUILD / "tests/bench/native"
WITHOUT_IFMA = {"OPENSSL_ia32cap": ":~0x200000"}

# The operations in a turn. 128 take in one renewal of our RSA blinding, and four of OpenSSL's.
# ML-DSA's signatures need more, as each takes a random number of attempts.
COUNTS = {
    **{f"RSA-{bits} signature": 128 for bits in (2048, 3072, 4096)},
    **{f"{key} signature": 128 for key in ("P-256", "P-384", "P-521", "Ed25519")},
    "ML-DSA-65 signature": 256,
    **{
        f"{key} verification": 128 for key in ("RSA-2048", "P-256", "P-384", "Ed25519", "ML-DSA-65")
    },
    **{f"{key} agreement": 128 for key in ("P-256", "P-384")},
    "ML-KEM-768 decapsulation": 128,
    "RSA-2048 generation": 4,
    **{f"{key} generation": 128 for key in ("P-256", "Ed25519", "ML-DSA-65")},
}
LONGEST = ("RSA-8192 signature", "RSA-2048 generation", "P-521 verification", "ML-DSA-87 signature")


def race(work: str, loader: tuple[str, ...], environment: dict[str, str], note: str = "") -> None:
    command = [*loader, str(PROGRAMS / "race"), work, str(COUNTS[work])]
    output = subprocess.check_output(command, env=os.environ | environment, text=True)
    version, *lines = output.splitlines()
    rounds = [[float(spent) for spent in line.split()] for line in lines]
    if not rounds:
        return
    if work == "RSA-2048 generation":
        # The search for primes varies far more than the host does.
        ours, openssl = map(statistics.fmean, zip(*rounds, strict=True))
    else:
        # Both sides of a round meet the same disturbances, so a round is kept or dropped whole.
        _, ours, openssl = statistics.median_low((a / b, a, b) for a, b in rounds)
    emit(Version("OpenSSL", version))
    emit(Comparison(work, ours, {f"OpenSSL {version.rpartition('.')[0]}{note}": openssl}, "ns"))


def longest_stretch(code: str) -> Quantity:
    spent, work = max(
        (float(subprocess.check_output([PROGRAMS / "pauses", work, code])), work)
        for work in LONGEST
    )
    return Quantity(f"Longest without a chance to reschedule, {code} code: {work}", spent, "ns")


def main() -> None:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    emit(Version("host processor", re.findall(r"model name\s*: (.*)", cpuinfo)[0]))
    for work in COUNTS:
        for loader in (), LOADER:
            race(work, loader, {})
            if re.fullmatch(r"RSA-\d+ signature", work) and "avx512ifma" in cpuinfo:
                race(work, loader, WITHOUT_IFMA, " without IFMA")
    for code in "fast", "plain":
        emit(longest_stretch(code))


if __name__ == "__main__":
    main()
