# SPDX-License-Identifier: GPL-2.0-or-later
"""Places in the checkout, which are the same on the host and in the guest, and which this is."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
VM_RUN = ROOT / "tests/vm/run"

IN_GUEST = "NCR_GUEST" in os.environ
ON_INSTRUCTION_CLOCK = "NCR_ICOUNT" in os.environ
ON_DEBUG_KERNEL = os.environ.get("NCR_DEBUG") == "1"
