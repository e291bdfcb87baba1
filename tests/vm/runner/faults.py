# SPDX-License-Identifier: GPL-2.0-or-later
"""Recognises the kernel's reports of its own faults."""

import re

BEGINNINGS = [
    r"-+\[ cut here \]",
    r"WARNING:",
    r"(watchdog: |kernel )?BUG[: ]",
    r"Oops[: ]",
    r"general protection fault",
    r"Kernel panic",
    r"UBSAN:",
    r"INFO: task .* blocked for more than",
    r"(rcu: )?INFO: rcu_\w+ (self-)?detected (expedited )?stall",
    r"list_(add|del) (corruption|double add)",
    r".*: page allocation failure:",
]

# The console and dmesg put a time before each line, and dmesg a level too.
FAULT = re.compile(rf"^(<\d+>)?\[ *\d+\.\d+\] ({'|'.join(BEGINNINGS)})", re.MULTILINE)

# With two processors, QEMU now and then runs its old translation of code that the kernel has just
# patched, and so meets a breakpoint that is no longer there. A boot patches a great deal.
STALE_BREAKPOINT = re.compile(r"\] Oops: int3: .*\] Modules linked in:$", re.MULTILINE | re.DOTALL)


def is_emulators_fault(console: str) -> bool:
    """Whether the boot died in that way, before any module was loaded."""
    return bool(STALE_BREAKPOINT.search(console))


def first_fault(log: str) -> str | None:
    """The log from its first fault on."""
    match = FAULT.search(log)
    return log[match.start() :] if match else None
