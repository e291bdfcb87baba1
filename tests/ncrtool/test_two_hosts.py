# SPDX-License-Identifier: GPL-2.0-or-later
"""The manual's way to share a key, with one boot for each host."""

import json
import subprocess

import pytest

from samples import openssl
from support import manual
from support.paths import VM_RUN

pytestmark = [pytest.mark.host, pytest.mark.full]


def test_a_wrapped_key_signs_on_a_second_host(tmp_path):
    steps = manual.sections("backup.md")
    make, wrap, unwrap = ("".join(steps[title]) for title in steps if title[0].isdigit())

    def boot(script, **options):
        command = [VM_RUN, "--timeout=600", "--out", tmp_path, "sh", "-ec"]
        return subprocess.Popen([*command, f"cd {tmp_path}\n{script}"], **options)

    # The second host stays up meanwhile, and is handed the files on its standard input.
    second = boot(
        f"""{make}
        ncrtool status --json >second.json; echo ready
        mkdir /tmp/in; cd /tmp/in; tar -xf -
        {unwrap}
        ncrtool export web || echo $? >{tmp_path}/export
        ncrtool sign web <web.crt >{tmp_path}/web.sig""",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    try:
        assert any(line == b"ready\n" for line in second.stdout)
        first = boot(f"{wrap}\nncrtool status --json >first.json", stdin=subprocess.DEVNULL)
        assert first.wait() == 0
        files = subprocess.check_output(["tar", "-cf-", "web.wrapped", "web.crt"], cwd=tmp_path)
        second.communicate(files)
        assert second.returncode == 0
    finally:
        second.terminate()
        second.wait()

    hosts = [json.loads((tmp_path / f"{host}.json").read_text()) for host in ("first", "second")]
    assert hosts[0]["master_keys"] != hosts[1]["master_keys"]
    assert (tmp_path / "export").read_text() == "5\n"
    certificate, signature = tmp_path / "web.crt", tmp_path / "web.sig"
    check = "pkeyutl -verify -certin -rawin -digest sha256".split()
    openssl(*check, "-inkey", certificate, "-sigfile", signature, "-in", certificate)
