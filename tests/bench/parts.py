# SPDX-License-Identifier: GPL-2.0-or-later
"""The benchmarks that there are, and where each leaves its figures."""

import json
from dataclasses import dataclass
from pathlib import Path

from support import figures
from support.paths import BUILD

RESULTS = BUILD / "bench"
NATIVE = "native"
ARM64 = "arm64"
GROUPS = {
    "keys": "Keys",
    "files": "Files",
    "network": "Network users",
    ARM64: "On arm64",
    NATIVE: "On the host",
}
REPEATED_ON_ARM64 = ("keys/measure_signatures.py", "files/measure_calls.py")
# The parts whose rows most readers come for.
FIRST = {"keys/signatures", "keys/handshake"}


@dataclass(frozen=True)
class Part:
    group: str
    script: Path

    @property
    def name(self) -> str:
        return f"{self.group}/{self.script.stem.removeprefix('measure_')}"

    @property
    def result(self) -> Path:
        return RESULTS / f"{self.name.replace('/', '-')}.jsonl"

    def figures(self) -> list[figures.Figure]:
        lines = self.result.read_text().splitlines() if self.result.exists() else []
        return [figures.from_json(json.loads(line)) for line in lines]


def all_parts() -> list[Part]:
    here = Path(__file__).resolve().parent
    parts = [Part(g, script) for g in GROUPS for script in sorted((here / g).glob("measure_*.py"))]
    parts += [Part(ARM64, here / script) for script in REPEATED_ON_ARM64]
    return sorted(parts, key=lambda part: (list(GROUPS).index(part.group), part.name not in FIRST))
