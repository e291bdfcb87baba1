# SPDX-License-Identifier: GPL-2.0-or-later
import pytest

import checks
from support import https, manual

pytestmark = pytest.mark.full

REQUEST, GENERATE, SERVE = manual.sections("clients.md")["GnuTLS"]


@pytest.mark.parametrize("key", ["ecdsa", "ed25519"], indirect=True)
def test_p11tool_lists_a_key_and_certtool_signs_a_request(shell, key):
    listing = shell.run(REQUEST)
    assert f"Label: {key.stem}\n" in listing
    assert "CKA_NEVER_EXTRACTABLE; CKA_SENSITIVE" in listing
    checks.assert_requested(key)


def test_p11tool_makes_certifies_and_deletes_a_key(shell):
    shell.run(GENERATE)
    checks.assert_holds(shell, "mail", "mail.crt")
    checks.assert_not_exportable(shell, "mail")
    assert shell.run("ncrtool cert mail") == (shell.folder / "mail.crt").read_text()

    report = shell.run("p11tool --batch --delete 'pkcs11:token=NCR;object=mail'")
    assert "3 objects deleted" in report
    assert "mail" not in shell.run("ncrtool list")


def test_p11tool_lists_every_kind_of_object(shell):
    listing = shell.run(*(f"p11tool --list-all pkcs11:token={t}" for t in ("NCR", "NCR-extra")))
    for label in "edwards", "montgomery", "finite-field", "cipher", "their key; «p384»":
        assert f"Label: {label}\n" in listing


@pytest.mark.parametrize("key", ["rsa", "ecdsa", "ed25519"], indirect=True)
def test_gnutls_serv_serves_both_versions(shell, key):
    with shell.serving(SERVE, 4433):
        https.assert_serves(4433, key)
