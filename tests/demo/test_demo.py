# SPDX-License-Identifier: GPL-2.0-or-later
import os
import subprocess

from support.paths import ROOT


def test_the_demo_serves_a_page_and_is_refused_the_key():
    outside_make = {name: value for name, value in os.environ.items() if "MAKE" not in name}
    shown = subprocess.check_output(["make", "demo"], cwd=ROOT, env=outside_make, text=True)
    assert "https://localhost/\nHello from a key that nginx has never seen.\n" in shown
    assert "root\n# ncrtool export web\nncrtool: export refused" in shown
