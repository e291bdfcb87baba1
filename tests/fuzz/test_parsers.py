# SPDX-License-Identifier: GPL-2.0-or-later
"""A short run of each parser's fuzzer, and its control."""

from pathlib import Path

import pytest

from fuzz import host
from fuzz.seeds import SEEDS

INPUTS = 1000


@pytest.mark.parametrize("name", SEEDS)
def test_a_short_run_finds_nothing(name, tmp_path):
    tally = host.run(name, tmp_path, seed=1, inputs=INPUTS)
    assert not tally.findings, Path(tally.findings[0]).read_text()
    assert 0 < tally.accepted < tally.inputs


def test_a_missing_length_check_is_found_and_the_input_kept(tmp_path):
    planted = Path(f"{host.FUZZER}-planted")
    (report,) = host.run(
        "certificate", tmp_path, seed=1, inputs=10 * INPUTS, fuzzer=planted
    ).findings
    assert "AddressSanitizer" in Path(report).read_text()
    (kept,) = tmp_path.glob("crash-*")
    assert host.execute("certificate", kept)[0]
