# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the benchmarks, each part in a guest of its own. `make bench` calls this."""

import argparse
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import report
from parts import ARM64, NATIVE, RESULTS, Part, all_parts
from support import figures
from support.paths import ROOT, VM_RUN

# The rounds of khugepaged would count as the work of whoever is being measured.
GUEST = [str(VM_RUN), "--icount", "--append", "transparent_hugepage=never"]
PLACES: dict[str, list[str]] = {NATIVE: [], ARM64: [*GUEST, "--kernel=arm64"]}


def measure(part: Part) -> bool:
    place = PLACES.get(part.group, GUEST)
    python = ["env", f"PYTHONPATH={ROOT / 'tests'}", sys.executable, "-s", "-B"]
    part.result.unlink(missing_ok=True)
    lines = []
    with subprocess.Popen(
        [*place, *python, str(part.script)],
        cwd=ROOT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            print(f"{part.name:18}| {line}", end="", flush=True)
            if line.startswith(figures.MARK):
                lines.append(line.removeprefix(figures.MARK))
    if process.returncode or not lines:
        print(f"{part.name} failed: status {process.returncode}, {len(lines)} figures")
        return False
    part.result.write_text("".join(lines))
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=2, help="guests to run at a time")
    parser.add_argument("names", nargs="*", metavar="GROUP[/PART]")
    options = parser.parse_args()
    parts = all_parts()
    for name in options.names:
        if not any(name in (part.group, part.name) for part in parts):
            parser.error(f"no benchmark is called {name}; try {' '.join(p.name for p in parts)}")
    chosen = [p for p in parts if not options.names or {p.group, p.name} & set(options.names)]

    if any(part.group == ARM64 for part in chosen):
        subprocess.run(["make", "--silent", "ARCH=arm64", "bench-programs"], cwd=ROOT, check=True)
    RESULTS.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = list(pool.map(measure, [part for part in chosen if part.group != NATIVE]))
    # The host's own clock needs the host to itself.
    passed += [measure(part) for part in chosen if part.group == NATIVE]
    print(report.write(parts))
    print(f"The table, the chart and the JSON are in {RESULTS}")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
