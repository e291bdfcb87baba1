# SPDX-License-Identifier: GPL-2.0-or-later
import re
import zipfile

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import pkcs7

import checks
from support import manual

pytestmark = pytest.mark.full

SETTINGS, SIGN, GENERATE, IMPORT = manual.sections("clients.md")["Java"]


def test_keytool_lists_a_key_and_jarsigner_signs_with_it(shell, key):
    with zipfile.ZipFile(shell.folder / "app.jar", "w") as jar:
        jar.writestr("data.txt", "Contents")
    assert f"\n{key.stem}, PrivateKeyEntry" in shell.run(SETTINGS, SIGN)
    assert "jar verified." in shell.run("jarsigner -verify app.jar")
    with zipfile.ZipFile(shell.folder / "app.jar") as jar:
        [block] = (name for name in jar.namelist() if name.endswith((".RSA", ".EC")))
        signers = pkcs7.load_der_pkcs7_certificates(jar.read(block))
    assert signers == [x509.load_pem_x509_certificate(key.read_bytes())]


@pytest.mark.parametrize("algorithm", ["EC -groupname secp256r1", "RSA -keysize 2048"])
def test_keytool_has_the_kernel_make_a_key(shell, algorithm):
    shell.run(SETTINGS, GENERATE.replace("EC -groupname secp256r1", algorithm))
    assert re.search(f" generated .* {b'release'.hex()}\n", shell.run("ncrtool list"))
    shell.run("ncrtool cert release >release.crt")
    checks.assert_holds(shell, "release", "release.crt")
    checks.assert_not_exportable(shell, "release")
    shell.run(SETTINGS, 'keytool "${ncr[@]}" -delete -alias release')
    assert "release" not in shell.run("ncrtool list")


@pytest.mark.parametrize("algorithm", ["ec -pkeyopt ec_paramgen_curve:P-256", "rsa"])
def test_keytool_imports_a_pkcs12_file(shell, algorithm):
    shell.run(
        f"openssl req -x509 -newkey {algorithm} -noenc -subj /CN=Old -keyout old.key -out old.crt",
        "echo changeit >password.txt",
        "openssl pkcs12 -export -name moved -inkey old.key -in old.crt -passout file:password.txt"
        " -out old.p12",
    )
    assert "1 entries successfully imported" in shell.run(SETTINGS, IMPORT)
    checks.assert_holds(shell, "moved", "old.crt")
    checks.assert_not_exportable(shell, "moved")
    shell.run("ncrtool delete moved")
