# SPDX-License-Identifier: GPL-2.0-or-later
"""Copies, scans and compiles a source tree, as the ZIA paper's Andrew benchmark does."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from support.figures import Quantity, Version, emit
from support.paths import ROOT
from support.processor import LOADER
from support.zia import run
from systems import Ext4, compare
from work import cost_of

SOURCE, MODEL = Path("/run/source"), Path("/run/model")
WHOLE = "Copy, scan, compile a tree"
PHASES = {
    "Its copying": ["cp", "-r", f"{SOURCE}/.", "."],
    "Its scanning": ["sh", "-ec", "ls -nR; grep -rc include .; find . -type f -exec wc {} +"],
    "Its compiling": ["make", "-s"],
}


def keep_in_guest(path: Path) -> None:
    """A change copies a file of the host's, or a symlink on the way to it, into the guest."""
    for step in (*path.parents, path):
        if step.is_symlink():
            keep_in_guest(step.parent / step.readlink())
        if step.is_symlink() or step.is_file():
            os.utime(step, follow_symlinks=False)


def build_model() -> None:
    """Each open of a host's file would be a request to the host, and no part of the work.

    So the tools are traced, brought into the guest, and run once more from there.
    """
    MODEL.mkdir()
    trace = MODEL.with_name("trace")
    strace = ["strace", "-fzA", "--seccomp-bpf", "-e", "trace=openat,execve", "-o", str(trace)]
    for command in PHASES.values():
        subprocess.run([*strace, *command], cwd=MODEL, stdout=subprocess.DEVNULL, check=True)
    used = re.findall(r'\((?:AT_FDCWD, )?"(/(?:usr|etc|lib|bin)/[^"]*)"', trace.read_text())
    for path in {*used, LOADER}:
        keep_in_guest(Path(path))
    subprocess.run(["make", "-s", "-W", "lib/module.c"], cwd=MODEL, check=True)


def measure(system: Ext4) -> dict[str, int]:
    tree = system.path / "tree"
    tree.mkdir()
    costs = {
        phase: cost_of(tree, "run", *words, may_idle=True).instructions
        for phase, words in PHASES.items()
    }
    system.forget()
    if (tree / "libncr.a").read_bytes() != (MODEL / "libncr.a").read_bytes():
        raise AssertionError(f"the library that was built on {system.name} is wrong")
    return {WHOLE: sum(costs.values())} | costs


def main() -> None:
    for folder in ("lib", "ncr/include"):
        shutil.copytree(ROOT / folder, SOURCE / Path(folder).name)
    shutil.copy(Path(__file__).with_name("tree.mk"), SOURCE / "Makefile")
    build_model()

    compare(measure, {})
    sizes = [path.stat().st_size for path in SOURCE.rglob("*") if path.is_file()]
    emit(Quantity("The tree that is copied and scanned", len(sizes), "files"))
    emit(Quantity("Its size", sum(sizes), "bytes"))
    emit(Quantity("Of those, compiled", len(list(MODEL.glob("lib/*.o"))), "files"))
    emit(Version("gcc", run("gcc", "-dumpfullversion").strip()))


if __name__ == "__main__":
    main()
