# SPDX-License-Identifier: GPL-2.0-or-later
"""The guest kernel's tracing."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

TRACING = Path("/sys/kernel/tracing")


def mount_tracing() -> None:
    if not (TRACING / "events").exists():
        subprocess.run(["mount", "-t", "tracefs", "tracefs", TRACING], check=True)


@contextmanager
def traced(module: str) -> Iterator[list[str]]:
    """Afterwards the list has a line "EVENT: FIELDS" for each of the module's events."""
    mount_tracing()
    events: list[str] = []
    switch = TRACING / "events" / module / "enable"
    (TRACING / "trace").write_text("")
    switch.write_text("1")
    try:
        yield events
    finally:
        switch.write_text("0")
    events += re.findall(rf": ({module}_.*)", (TRACING / "trace").read_text())
