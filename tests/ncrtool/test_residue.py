# SPDX-License-Identifier: GPL-2.0-or-later
"""ncrtool leaves nothing of a key in the machine's RAM, whether it succeeds or fails."""

import subprocess

import pytest
from cryptography.hazmat.primitives import serialization as ser

import samples
from samples import key, private
from support.paths import VM_RUN
from support.residue import Search, names

pytestmark = [pytest.mark.host, pytest.mark.full]

PASSWORD = "sesame"


def secrets_of(name, of):
    numbers = of.private_numbers()
    parts = ("private_value", "d", "p", "q", "dmp1", "dmq1", "iqmp")
    values = {part: getattr(numbers, part) for part in parts if hasattr(numbers, part)}
    return {f"{name} {part}": n.to_bytes((n.bit_length() + 7) // 8) for part, n in values.items()}


@pytest.mark.parametrize(
    ("kind", "form", "extra", "status"),
    [
        ("rsa", ser.PrivateFormat.PKCS8, False, 0),
        ("p384", ser.PrivateFormat.TraditionalOpenSSL, True, 6),
    ],
)
def test_storing_an_encrypted_key(tmp_path, kind, form, extra, status):
    wrong_certificate = samples.chain(key("p256"))[0] if extra else b""
    encrypted = private(key(kind), ser.Encoding.PEM, form, PASSWORD.encode())
    (tmp_path / "key").write_bytes(encrypted + wrong_certificate)
    (tmp_path / "control").write_bytes(private(key("p256"), ser.Encoding.DER))
    script = f"cd {tmp_path}; cp control /tmp; ncrtool store a key --password-file -"
    done = subprocess.run(
        [VM_RUN, "--timeout=600", "--ram-file", tmp_path / "ram", "sh", "-c", script],
        input=PASSWORD.encode(),
    )
    assert done.returncode == status
    search = Search(secrets_of("stored", key(kind)) | secrets_of("control", key("p256")))
    found = search.in_file(tmp_path / "ram")
    (tmp_path / "ram").unlink()
    assert names(found) == {"control private_value"}, found
