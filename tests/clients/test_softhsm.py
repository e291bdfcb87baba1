# SPDX-License-Identifier: GPL-2.0-or-later
"""Moves keys out of SoftHSM, as Documentation/migrating.md says."""

import pytest

from support import manual

pytestmark = pytest.mark.full

GUIDE = manual.sections("migrating.md")
[SETTINGS] = GUIDE["From SoftHSM"]
[MOVE_CERTIFICATE] = GUIDE["A private key"]
[MOVE_SECRET] = GUIDE["A secret key"]
NAME_TOKEN, LIST = SETTINGS.splitlines()
IV = "00" * 16


@pytest.fixture
def old(shell):
    """Runs scripts with the token `old`, and gives its PIN in a person's place."""
    shell.variables["SOFTHSM2_CONF"] = f"{shell.folder}/conf"
    shell.run(
        'mkdir tokens; echo "directories.tokendir = $PWD/tokens" >conf',
        "softhsm2-util --init-token --free --label old --pin 123456 --so-pin 123456",
    )
    return lambda *scripts: shell.run(NAME_TOKEN, "old+=(--pin 123456)", *scripts)


def test_a_certificate_joins_its_key(old):
    old(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=old"
        " -keyout privkey.pem -out web.pem",
        'pkcs11-tool "${old[@]}" --write-object web.pem --type cert --label web --id 02',
        "ncrtool store web privkey.pem",
        MOVE_CERTIFICATE,
        "ncrtool cert web | cmp - web.pem",
        "ncrtool delete web",
    )


def test_what_softhsm_encrypted_opens_with_the_moved_key(old):
    old(
        'pkcs11-tool "${old[@]}" --keygen --key-type AES:32 --sensitive --extractable --id 01',
        f'pkcs11-tool "${{old[@]}}" --encrypt --mechanism AES-CBC-PAD --iv {IV} --id 01'
        " --input-file message --output-file message.enc",
        MOVE_SECRET,
    )
    listing = old(LIST)
    assert "sensitive, extractable" in listing
    assert listing.count("Secret Key Object") == 1
    decrypt = f"ncrtool decrypt data message.enc --algorithm aes-cbc-pad --iv {IV}"
    assert old(decrypt, "ncrtool delete data") == "Pay the bearer.\n"
