# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the modules' targets in one boot of the debug kernel."""

import json
import subprocess
from pathlib import Path

from fuzz.tally import Tally
from suites import PYTEST, compile_for_guest
from support.paths import ROOT, VM_RUN

TEST = "tests/netauth-module/test_fuzz.py::test_bad_input_does_no_harm"
# For booting, for the targets' setting up, and for the search for leaks at the end.
SLACK = 3600


def run(seconds: dict[str, float], folder: Path, seed: int) -> tuple[dict[str, Tally], bool]:
    """The tallies of the targets that ended, and whether all was well. The rest is in the log."""
    folder.mkdir(parents=True, exist_ok=True)
    results = {name: folder / f"{name}.json" for name in seconds}
    for result in results.values():
        result.unlink(missing_ok=True)
    (folder / "plan").write_text(json.dumps({"seed": seed, "seconds": seconds}))

    pytest = [*PYTEST, "-v", "-s", *(f"{TEST}[{name}]" for name in seconds)]
    compile_for_guest(pytest)
    options = ["--coverage", "--out", str(folder), "--timeout", str(sum(seconds.values()) + SLACK)]
    with log_of(folder, seed).open("w") as log:
        status = subprocess.call(
            [VM_RUN, *options, "env", f"FUZZ_PLAN={folder}/plan", *pytest],
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    ended = {name: path for name, path in results.items() if path.exists()}
    return {name: Tally(**json.loads(path.read_text())) for name, path in ended.items()}, not status


def log_of(folder: Path, seed: int) -> Path:
    return folder / f"report-{seed}"
