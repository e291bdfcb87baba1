# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs one of the guest's targets."""

import time
import traceback
from contextlib import ExitStack
from pathlib import Path
from random import Random

from fuzz.modules.datagrams import Datagrams
from fuzz.modules.handshakes import Handshakes
from fuzz.modules.kcov import Coverage
from fuzz.modules.lower_trees import LowerTrees
from fuzz.modules.ncr_calls import Calls
from fuzz.modules.netauth_calls import NetauthCalls
from fuzz.modules.sealed_keys import SealedKeys
from fuzz.modules.target import Target
from fuzz.tally import Tally
from support.netauth_world import World

TARGETS: dict[str, type[Target]] = {
    "ncr-calls": Calls,
    "sealed": SealedKeys,
    "datagrams": Datagrams,
    "netauth-calls": NetauthCalls,
    "handshake": Handshakes,
    "trees": LowerTrees,
}
MAX_FINDINGS, SHORT = 3, 200


def run(name: str, world: World, seed: int, seconds: float = 1e6, inputs: int = 2**62) -> Tally:
    """Ends at either limit. The kernel's first report taints it, which tells the input at fault."""
    tally = Tally()
    with ExitStack() as stack:
        taint = stack.enter_context(Path("/proc/sys/kernel/tainted").open("rb", buffering=0))
        target = TARGETS[name](stack, world, inputs < SHORT)
        coverage, before, deadline = Coverage(stack), taint.read(), time.monotonic() + seconds
        while tally.inputs < inputs and time.monotonic() < deadline:
            tally.inputs += 1
            try:
                tally.accepted += target.step(Random(f"{seed} {tally.inputs}"))
                taint.seek(0)
                assert taint.read() == before, "the kernel has reported a fault"
            except Exception:
                tally.findings.append(f"input {tally.inputs}: {traceback.format_exc()}")
                if len(tally.findings) == MAX_FINDINGS:
                    break
            if coverage.has_grown():
                target.keep()
        tally.coverage, tally.outcomes = len(coverage.seen), dict(target.outcomes.most_common())
    return tally
