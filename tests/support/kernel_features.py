# SPDX-License-Identifier: GPL-2.0-or-later
"""What some of Debian's kernels lack, or have built in."""

import platform
from pathlib import Path

from support.paths import IN_GUEST


def _listed(module: str, index: str) -> bool:
    return f"/{module}.ko" in Path("/lib/modules", platform.release(), index).read_text()


def is_built_in(module: str) -> bool:
    return _listed(module, "modules.builtin")


def kernel_has(module: str) -> bool:
    return is_built_in(module) or _listed(module, "modules.order")


LACKS_RC4 = IN_GUEST and not kernel_has("libarc4")
CAN_REHEARSE_SUSPEND = Path("/sys/power/pm_test").exists()
