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


def first_fault(log: str) -> str | None:
    """The log from its first fault on."""
    match = FAULT.search(log)
    return log[match.start() :] if match else None
