# SPDX-License-Identifier: GPL-2.0-or-later
"""Shares a time among the targets, and runs them one by one. `make fuzz` calls this."""

import argparse
import resource
import sys

from fuzz import guest, host
from fuzz.seeds import SEEDS
from fuzz.tally import Tally
from support.paths import BUILD

FOLDER = BUILD / "fuzz"
# Of an hour, in minutes.
PARSERS = dict.fromkeys(SEEDS, 1) | {"keyfile": 4, "certificate": 3, "policy": 3, "attest": 4}
MODULES = {
    "ncr-calls": 10,
    "sealed": 5,
    "datagrams": 6,
    "netauth-calls": 4,
    "handshake": 5,
    "trees": 10,
}
SHARES = PARSERS | MODULES
ROW = "{:14} {:>6} {:>10} {:>9} {:>9} {:>9}"


def cpu_seconds() -> int:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return round(usage.ru_utime + usage.ru_stime)


def show(name: str, cpu: object, tally: Tally) -> None:
    figures = (tally.inputs, tally.accepted, tally.coverage, len(tally.findings))
    print(ROW.format(name, cpu, *figures), flush=True)


def fuzz_parser(name: str, seconds: float, seed: int) -> bool:
    before = cpu_seconds()
    tally = host.run(name, FOLDER / name, seed, seconds)
    show(name, cpu_seconds() - before, tally)
    for report in tally.findings:
        print(f"FAILED: see {report}")
    return not tally.findings


def fuzz_modules(seconds: dict[str, float], seed: int) -> bool:
    before, folder = cpu_seconds(), FOLDER / "modules"
    tallies, passed = guest.run(seconds, folder, seed)
    for name, tally in tallies.items():
        show(name, "", tally)
    print(ROW.format("the guest", cpu_seconds() - before, *[""] * 4).rstrip())
    if not passed:
        print(f"FAILED: see {guest.log_of(folder, seed)}")
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=3600, help="for all targets together")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="or parsers, or modules")
    options = parser.parse_args()
    groups = {"parsers": list(PARSERS), "modules": list(MODULES)}
    names = {name for word in options.targets or groups for name in groups.get(word, [word])}
    if unknown := names - set(SHARES):
        parser.error(f"there is no target {min(unknown)!r}; choose from {' '.join(SHARES)}")
    unit = options.seconds / sum(SHARES[name] for name in names)

    print(ROW.format("target", "CPU s", "inputs", "accepted", "coverage", "findings"), flush=True)
    passed = [fuzz_parser(n, unit * PARSERS[n], options.seed) for n in PARSERS if n in names]
    if in_guest := {name: unit * share for name, share in MODULES.items() if name in names}:
        passed.append(fuzz_modules(in_guest, options.seed))
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main())
