# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs test suites, each in its place, a few at a time. `make test` calls this."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from support.paths import BUILD, ROOT, VM_RUN

PLACES: dict[str, list[str]] = {
    "host": [],
    "guest": [str(VM_RUN)],
    "icount": [str(VM_RUN), "--icount"],
}
PYTEST = [
    *("env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"),
    *(sys.executable, "-s", "-X", f"pycache_prefix={BUILD / 'pycache'}", "-m", "pytest"),
]
NO_TESTS_SELECTED = 5
CLOSING_LINE = re.compile(r"\d+ \w+.* in \d+\.\d+s")


@dataclass(frozen=True)
class Result:
    name: str
    status: int
    counts: Counter[str]
    seconds: float

    @property
    def passed(self) -> bool:
        return self.status == 0 or (
            self.status == NO_TESTS_SELECTED and self.counts["deselected"] > 0
        )


def compile_for_guest(pytest: list[str]) -> None:
    """Collecting on the host leaves byte code that would take the guest many seconds to make."""
    subprocess.run([*pytest, "--collect-only"], cwd=ROOT, capture_output=True, check=False)


def run_suite(name: str, arguments: list[str], prefix: str) -> Result:
    start = time.monotonic()
    suite, place = name.split(":")
    pytest = [*PYTEST, f"tests/{suite}", *arguments]
    if place != "host":
        compile_for_guest(pytest)

    counts: Counter[str] = Counter()
    with subprocess.Popen(
        PLACES[place] + pytest,
        cwd=ROOT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            print(prefix + line.rstrip("\n") + "\n", end="", flush=True)
            if CLOSING_LINE.search(line):
                counts = Counter({word: int(n) for n, word in re.findall(r"(\d+) (\w+)", line)})
    return Result(name, process.returncode, counts, time.monotonic() - start)


def summarise(results: list[Result]) -> bool:
    print()
    total: Counter[str] = Counter()
    for result in results:
        verdict = "ok" if result.passed else f"FAILED with status {result.status}"
        print(f"{result.name:16} {result.seconds:4.0f} s  {verdict}")
        total += result.counts
        # A suite can fail without a failing test, as after a kernel warning.
        failures = sum(result.counts[word] for word in ("failed", "error", "errors"))
        total["failures"] += max(failures, not result.passed)
    print(f"{total['passed']} passed, {total['failures']} failed, {total['skipped']} skipped")
    return total["failures"] == 0 and total["passed"] > 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="also run the slow tests")
    parser.add_argument("--jobs", type=int, default=2, help="suites to run at a time")
    parser.add_argument("runs", nargs="+", metavar="SUITE:PLACE")
    options = parser.parse_args()
    arguments = shlex.split(os.environ.get("PYTEST_ARGS", "")) + ["--full"] * options.full
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # A guest's processor spins while it waits for the other, which may then have no core to run on.
    if 2 * min(options.jobs, len(options.runs)) > len(os.sched_getaffinity(0)):
        os.environ.setdefault("NCR_ONE_CORE", "1")

    def run(name: str) -> Result:
        return run_suite(name, arguments, f"{name:16}| " if len(options.runs) > 1 else "")

    with ThreadPoolExecutor(options.jobs) as pool:
        return 0 if summarise(list(pool.map(run, options.runs))) else 1


if __name__ == "__main__":
    sys.exit(main())
