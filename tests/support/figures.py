# SPDX-License-Identifier: GPL-2.0-or-later
"""What a benchmark measures, and the line of JSON in which it tells `make bench`."""

import json
from dataclasses import asdict, dataclass
from typing import Any

MARK = "figure: "
# Chance alone exceeds this about once in 100,000 tests.
SIGNIFICANT_T = 4.5


@dataclass(frozen=True)
class Comparison:
    """One piece of work, done by us and by each peer. The first peer is the baseline."""

    work: str
    ours: float
    peers: dict[str, float]
    unit: str = "instructions"

    def ratio(self, peer: str) -> float:
        return self.ours / self.peers[peer]


@dataclass(frozen=True)
class Growth:
    """The instructions in one operation, and the bytes in use, at the usual size and a larger."""

    what: str
    operation: str
    sizes: tuple[int, int]
    costs: tuple[float, float]
    memory: tuple[float, float] | None = None


@dataclass(frozen=True)
class Quantity:
    """A figure that has no peer, such as a size or a count."""

    what: str
    value: float
    unit: str


@dataclass(frozen=True)
class Leakage:
    """Welch's t between an operation's times on fixed and on random secrets.

    `resolution` is the least difference, as a share of the usual time, that would count as a leak.
    """

    work: str
    samples: int
    t: float
    resolution: float
    is_control: bool = False

    @property
    def holds(self) -> bool:
        return (self.t > SIGNIFICANT_T) == self.is_control


@dataclass(frozen=True)
class Version:
    """A program that was measured."""

    program: str
    version: str


Figure = Comparison | Growth | Quantity | Leakage | Version
KINDS: dict[str, type[Figure]] = {
    kind.__name__: kind for kind in (Comparison, Growth, Quantity, Leakage, Version)
}


def to_json(figure: Figure) -> dict[str, Any]:
    return {"kind": type(figure).__name__, **asdict(figure)}


def from_json(fields: dict[str, Any]) -> Figure:
    values: dict[str, Any] = {name: value for name, value in fields.items() if name != "kind"}
    return KINDS[fields["kind"]](**values)


def emit(figure: Figure) -> None:
    print(MARK + json.dumps(to_json(figure)), flush=True)
