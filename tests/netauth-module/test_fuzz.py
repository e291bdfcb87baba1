# SPDX-License-Identifier: GPL-2.0-or-later
"""The guest's fuzzers: a short run of each, or the long one that `make fuzz` has planned."""

import json
import os
from dataclasses import asdict
from pathlib import Path

import pytest

from fuzz.modules import loop

INPUTS = {"ncr-calls": 100, "sealed": 50, "netauth-calls": 50, "handshake": 20}
PLAN = os.environ.get("FUZZ_PLAN")


@pytest.mark.parametrize("name", loop.TARGETS)
def test_bad_input_does_no_harm(world, name):
    if PLAN:
        plan = json.loads(Path(PLAN).read_text())
        tally = loop.run(name, world, plan["seed"], seconds=plan["seconds"][name])
        Path(PLAN).with_name(f"{name}.json").write_text(json.dumps(asdict(tally)))
    else:
        tally = loop.run(name, world, seed=1, inputs=INPUTS.get(name, 8))
    print(tally.inputs, tally.accepted, tally.outcomes)
    assert not tally.findings, "\n".join(tally.findings)
    assert tally.accepted
