# SPDX-License-Identifier: GPL-2.0-or-later
"""The targets that run in the guest. They use the helpers of the lsm and zia-names suites."""

import sys

from support.paths import ROOT

sys.path += [str(ROOT / "tests/lsm"), str(ROOT / "tests/zia-names")]
