# SPDX-License-Identifier: GPL-2.0-or-later
"""What a run of one target has done."""

from dataclasses import dataclass, field


@dataclass
class Tally:
    inputs: int = 0
    accepted: int = 0
    coverage: int = 0  # Edges of the parsers, or blocks of the modules.
    findings: list[str] = field(default_factory=list)
    outcomes: dict[str, int] = field(default_factory=dict)
