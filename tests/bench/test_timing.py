# SPDX-License-Identifier: GPL-2.0-or-later
"""The statistics of the timing check, on made-up times."""

from random import Random

import pytest

from native.measure_timing import judge


@pytest.mark.parametrize(("extra", "holds"), [(0, True), (0.005, False), (1, False)])
def test_a_slight_leak_and_a_gross_one_are_found(extra, holds):
    random = Random(1)
    samples = [(random.gauss(1, 0.01) + extra * fixed, fixed) for fixed in [True, False] * 2000]
    assert judge("work", samples).holds == holds
