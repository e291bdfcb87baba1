# SPDX-License-Identifier: GPL-2.0-or-later
from pathlib import Path

import pytest

from support import https, manual
from support.shell import children, is_listening, wait_until

[RECIPE] = manual.sections("clients.md")["Apache"]
PID_FILE = Path("/run/apache2/apache2.pid")


def workers():
    return children(int(PID_FILE.read_text())) if PID_FILE.exists() else set()


@pytest.mark.full
def test_apache_serves_before_and_after_a_reload(shell, key):
    try:
        shell.run(RECIPE)
        https.assert_serves(443, key)
        old = workers()
        shell.run("service apache2 reload")
        wait_until(lambda: workers() and not workers() & old)
        https.assert_serves(443, key)
    finally:
        print(Path("/var/log/apache2/error.log").read_text())
        shell.run("service apache2 stop", 'ncrtool chown "$key" root')
        wait_until(lambda: not is_listening(443))
