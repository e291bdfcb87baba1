# SPDX-License-Identifier: GPL-2.0-or-later
"""Usage: layers.py BUILD

Fails if code uses a folder that is not below its own, through a header or through a symbol.
Documentation/architecture.md says what each folder is for.
"""

import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# Each folder may use those to its right, but none that only a space parts it from.
LAYERS = {
    "ncr": ". > calls > ops > gate > directory > token > key > base > backend",
    "zia": ". > rekey > names > contents > core > cache > lower > base",
    "lsm": ". bpf > client server hooks > socket > core > policy",
    "userspace": "ncrtool netauth zia/tool zia/token zia/link zia/agent zia/logind zia/pam"
    " zia/fido2"
    " > zia/attest zia/volume > zia/shared > common",
}


class Tree:
    def __init__(self, top: str, build: Path) -> None:
        self.top = Path(top)
        self.objects = build if top == "userspace" else build / "kbuild"
        self.sources = [path for path in self.top.rglob("*.[ch]") if "include" not in path.parts]
        self.depths = {
            self.top / name: depth
            for depth, names in enumerate(LAYERS[top].split(">"))
            for name in names.split()
        }

    def folder_of(self, file: Path) -> Path:
        folder = next((parent for parent in file.parents if parent in self.depths), None)
        if folder is None or (folder == self.top and file.parent != folder):
            sys.exit(f"{file.parent} has no place in {__file__}")
        return folder

    def includes(self) -> Iterator[tuple[Path, Path, str]]:
        for source in self.sources:
            for name in re.findall(r'^#include "(.*)"', source.read_text(), re.MULTILINE):
                places = (Path(os.path.normpath(at / name)) for at in (source.parent, self.top))
                if header := next((path for path in places if path in self.sources), None):
                    yield source, header, "includes"

    def symbols(self) -> Iterator[tuple[Path, Path, str]]:
        users: dict[str, list[Path]] = defaultdict(list)
        owners: dict[str, list[Path]] = defaultdict(list)
        for source in self.sources:
            built = self.objects / source.with_suffix(".o")
            if source.suffix == ".c" and built.exists():
                for line in subprocess.check_output(["nm", "-g", built], text=True).splitlines():
                    *_, kind, name = line.split()
                    (users if kind == "U" else owners)[name].append(source)
        for name, found in owners.items():
            # Two programs may each have a symbol of one name.
            for user in users[name]:
                if not any(self.may_use(user, owner) for owner in found):
                    yield user, found[0], f"uses {name} from"

    def may_use(self, user: Path, used: Path) -> bool:
        own, other = self.folder_of(user), self.folder_of(used)
        return own == other or self.depths[own] < self.depths[other]

    def faults(self) -> Iterator[str]:
        for user, used, how in (*self.includes(), *self.symbols()):
            if not self.may_use(user, used):
                yield f"{user} {how} {used}, which is not in a layer below it"


def main(build: str) -> int:
    faults = sorted(fault for top in LAYERS for fault in Tree(top, Path(build)).faults())
    for fault in faults:
        print(fault, file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
