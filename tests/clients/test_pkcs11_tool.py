# SPDX-License-Identifier: GPL-2.0-or-later
from cryptography.hazmat.primitives import serialization as formats
from cryptography.hazmat.primitives.asymmetric import ec

import checks
from support import manual

MAKE_AND_TEST, DERIVE, WRAP = manual.sections("clients.md")["pkcs11-tool"]


def test_pkcs11_tool_makes_and_imports_keys_and_passes_its_own_test(shell):
    shell.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=Old"
        " -keyout old-key.pem -out old.crt"
    )
    report = shell.run(MAKE_AND_TEST)
    assert report.endswith("No errors\n"), report
    assert "all 4 signature functions seem to work" in report
    checks.assert_holds(shell, "old", "old.crt")
    checks.assert_not_exportable(shell, "signer")


def test_pkcs11_tool_agrees_on_a_secret(shell):
    peer = ec.generate_private_key(ec.SECP256R1())
    form = formats.Encoding.DER, formats.PublicFormat.SubjectPublicKeyInfo
    (shell.folder / "peer.der").write_bytes(peer.public_key().public_bytes(*form))
    shell.run(DERIVE)
    ours = formats.load_pem_public_key(shell.run("ncrtool public agreement").encode())
    assert (shell.folder / "shared.bin").read_bytes() == peer.exchange(ec.ECDH(), ours)


def test_pkcs11_tool_wraps_and_unwraps_a_key(shell):
    shell.run(WRAP)
    decrypted = shell.run("ncrtool encrypt data <message | ncrtool decrypt restored")
    assert decrypted == (shell.folder / "message").read_text()
    checks.assert_not_exportable(shell, "restored")
    shell.run("ncrtool delete data")
