# SPDX-License-Identifier: GPL-2.0-or-later
"""What Debian's cloud kernel lacks."""

import platform
from pathlib import Path

from support.paths import IN_GUEST

LACKS_RC4 = IN_GUEST and "cloud" in platform.release()
CAN_REHEARSE_SUSPEND = Path("/sys/power/pm_test").exists()
