# SPDX-License-Identifier: GPL-2.0-or-later
"""Whether the back end's time depends on its secrets: Welch's t-test, fixed against random."""

import math
import statistics
import subprocess
import sys

from support.figures import SIGNIFICANT_T, Leakage, emit
from support.paths import BUILD

CONTROL = "leaky control"
SAMPLES = {
    "RSA-2048 signature": 40_000,
    "RSA-2048 plaintext": 20_000,
    "P-256 signature": 200_000,
    "P-384 signature": 50_000,
    "P-521 signature": 30_000,
    "P-256 agreement": 50_000,
    "Ed25519 signature": 100_000,
    "DH-2048 agreement": 20_000,
    "ML-KEM-768 decapsulation": 100_000,
    CONTROL: 200_000,
}
# Interrupts and other tasks only ever add time, so the test is made on the fastest shares.
SHARES = (0.25, 0.5, 0.75, 0.9)
BATCH = 100  # As in sample.c.

Sample = tuple[float, bool]


def sample(work: str) -> list[Sample]:
    """Each time as a multiple of its batch's median, which takes out the host's slow drift."""
    command = [str(BUILD / "tests/bench/native/sample"), work, str(SAMPLES[work])]
    lines = [line.split() for line in subprocess.check_output(command).splitlines()]
    samples = []
    for start in range(0, len(lines), BATCH):
        batch = [(int(ticks), fixed == b"1") for fixed, ticks in lines[start : start + BATCH]]
        usual = statistics.median(ticks for ticks, _ in batch)
        samples += [(ticks / usual, fixed) for ticks, fixed in batch]
    return samples


def welch(samples: list[Sample]) -> tuple[float, float]:
    """The distance between the two kinds' means, and its standard error."""
    fixed = [time for time, is_fixed in samples if is_fixed]
    random = [time for time, is_fixed in samples if not is_fixed]
    error = math.sqrt(sum(statistics.variance(times) / len(times) for times in (fixed, random)))
    return abs(statistics.fmean(fixed) - statistics.fmean(random)), error


def judge(work: str, samples: list[Sample]) -> Leakage:
    ordered = sorted(samples, key=lambda sample: sample[0])
    fastest = [ordered[: int(share * len(ordered))] for share in SHARES]
    # A gross leak leaves only one kind among the fastest samples. It shows in the larger shares.
    mixed = [part for part in fastest if 1 < sum(fixed for _, fixed in part) < len(part) - 1]
    tests = [welch(part) for part in mixed]
    t = max(distance / error for distance, error in tests)
    resolution = SIGNIFICANT_T * min(error for _, error in tests)
    return Leakage(work, len(samples), t, resolution, is_control=work == CONTROL)


def main() -> None:
    for work in SAMPLES:
        emit(figure := judge(work, sample(work)))
        if figure.is_control and not figure.holds:
            sys.exit("the control's leak was not found, so the other rows show nothing")


if __name__ == "__main__":
    main()
