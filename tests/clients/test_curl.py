# SPDX-License-Identifier: GPL-2.0-or-later
import pytest

from support import manual

pytestmark = pytest.mark.full

[RECIPE] = manual.sections("clients.md")["curl"]
SERVER = """
openssl req -x509 -newkey ed25519 -noenc -subj /CN=localhost -keyout server.key -out server.crt
openssl s_server -accept 127.0.0.1:4433 -www -key server.key -cert server.crt \
    -Verify 1 -verify_return_error -CAfile "$key.crt"
"""


def test_curl_presents_a_certificate_to_a_server_that_demands_it(shell, key):
    with shell.serving(SERVER, 4433):
        for version in "1.2", "1.3":
            page = shell.run(f"{RECIPE.strip()} --no-progress-meter --tls-max {version}")
            assert f"Protocol  : TLSv{version}" in page
            assert key.read_text() in page
        assert "certificate required" in shell.fail(
            "curl --cacert server.crt https://localhost:4433/"
        )
