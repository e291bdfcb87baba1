# SPDX-License-Identifier: GPL-2.0-or-later
import pytest

import checks
from support import https, manual

pytestmark = pytest.mark.full

SIGN, DECRYPT, SERVE = manual.sections("clients.md")["OpenSSL"]


def test_openssl_signs_a_file_and_a_request(shell, key):
    shell.run(SIGN)
    checks.assert_signed(key)
    checks.assert_requested(key)


def test_openssl_decrypts_with_oaep_and_pkcs1_and_cannot_sign_with_that_key(shell):
    message, decrypted = shell.folder / "message", shell.folder / "message.dec"
    shell.run(DECRYPT)
    assert decrypted.read_text() == message.read_text()

    message.write_text("Another message.\n")
    shell.run(DECRYPT.partition("\n")[2].replace(":oaep", ":pkcs1"))
    assert decrypted.read_text() == message.read_text()

    assert "not permitted" in shell.fail("key=inbox", SIGN).lower()


@pytest.mark.parametrize("key", ["rsa", "ecdsa"], indirect=True)
def test_s_server_serves_both_versions(shell, key):
    with shell.serving(SERVE, 4433):
        https.assert_serves(4433, key)
