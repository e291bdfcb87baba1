# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs a parser's target under libFuzzer."""

import math
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from fuzz.seeds import SEEDS, dictionary
from fuzz.tally import Tally
from support.paths import BUILD

FUZZER = BUILD / "tests/fuzz/parsers/fuzzer"
# Commands leave their memory for exit() to free, so a process takes only so many inputs.
ROUND = 100_000
FLAGS = "-max_len=8192 -timeout=60 -reload=0 -close_fd_mask=3 -print_final_stats=1".split()


def execute(name: str, *arguments: object, fuzzer: Path = FUZZER) -> tuple[bool, str]:
    """Whether all went well, and what it said."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        done = subprocess.run(
            [fuzzer, *FLAGS, *map(str, arguments)],
            cwd=scratch,
            env={
                **os.environ,
                "FUZZ_TARGET": name,
                "TSS2_LOG": "all+none",
                "ASAN_OPTIONS": "quarantine_size_mb=16:malloc_context_size=8",
                "UBSAN_OPTIONS": "print_stacktrace=1",
            },
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
        )
    return done.returncode == 0, done.stderr


def _last(pattern: str, output: str) -> int:
    return int([0, *re.findall(pattern + r": +(\d+)", output)][-1])


def plant_seeds(name: str, folder: Path) -> None:
    seeds, sources = SEEDS[name]
    shutil.rmtree(folder / "corpus", ignore_errors=True)
    (folder / "corpus").mkdir(parents=True)
    for number, seed in enumerate(seeds()):
        (folder / f"corpus/seed-{number}").write_bytes(seed)
    (folder / "dictionary").write_text(dictionary(*sources))


def run(
    name: str,
    folder: Path,
    seed: int,
    seconds: float = 1e6,
    inputs: int = 2**62,
    fuzzer: Path = FUZZER,
) -> Tally:
    """Starts from the seeds, and ends at either limit or at the first finding."""
    plant_seeds(name, folder)
    tally, deadline = Tally(), time.monotonic() + seconds
    while tally.inputs < inputs and (left := deadline - time.monotonic()) > 0:
        passed, output = execute(
            name,
            f"-seed={(seed + tally.inputs) % (2**31 - 1) + 1}",
            f"-runs={min(ROUND, inputs - tally.inputs)}",
            f"-max_total_time={math.ceil(left)}",
            f"-dict={folder}/dictionary",
            f"-artifact_prefix={folder}/",
            folder / "corpus",
            fuzzer=fuzzer,
        )
        tally.inputs += _last("number_of_executed_units", output)
        tally.accepted += _last("stat::accepted", output)
        tally.coverage = _last(" cov", output)
        if not passed:
            report = folder / f"report-{seed}"
            report.write_text(output)
            tally.findings.append(str(report))
            break
    return tally
