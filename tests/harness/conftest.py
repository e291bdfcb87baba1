# SPDX-License-Identifier: GPL-2.0-or-later
import subprocess

import pytest

from support.paths import VM_RUN


@pytest.fixture(scope="module")
def start():
    """Starts tests/vm/run with pipes on its streams. What is left running is ended afterwards."""
    started = []

    def start(*arguments, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(subprocess.Popen([VM_RUN, "--timeout=600", *arguments], **pipes, **options))
        return started[-1]

    yield start
    for process in started:
        process.terminate()
        process.wait()
