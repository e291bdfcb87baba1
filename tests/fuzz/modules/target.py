# SPDX-License-Identifier: GPL-2.0-or-later
"""What the guest's targets have in common."""

import errno
import re
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from random import Random

from support.netauth_world import World
from support.paths import ROOT


def errors_named_in(header: str, *more: int) -> set[int]:
    words = re.findall(r"\bE[A-Z0-9]+\b", (ROOT / header).read_text())
    return {getattr(errno, word) for word in words if hasattr(errno, word)} | set(more)


class Target:
    """A failed assertion is a finding, and so is anything that the kernel reports."""

    errors: set[int] | None = None  # Those that the interface documents.

    def __init__(self, stack: ExitStack, world: World, is_short: bool) -> None:
        self.is_short = is_short  # Then it leaves out what is slow to set up.
        self.outcomes: Counter[str] = Counter()
        self.set_up(stack, world)

    def set_up(self, stack: ExitStack, world: World) -> None:
        raise NotImplementedError

    def step(self, rng: Random) -> bool:
        """Makes one input and tries it. Returns whether the product accepted it."""
        raise NotImplementedError

    def keep(self) -> None:
        """The last input has reached new code."""

    def attempt(self, call: Callable[..., int | None], *arguments: object) -> int:
        """The result, or a negative errno."""
        try:
            result = call(*arguments) or 0
        except OSError as error:
            assert error.errno and (not self.errors or error.errno in self.errors), repr(error)
            self.outcomes[errno.errorcode[error.errno]] += 1
            return -error.errno
        self.outcomes["ok"] += 1
        return result
