# SPDX-License-Identifier: GPL-2.0-or-later
"""Every client meets the system's store, with keys in it that the client has no use for."""

import platform
import shutil
from pathlib import Path

import pytest

from support import manual
from support.shell import Shell

SETTINGS, MAKE_KEY = manual.sections("clients.md")["Before you start"]
TYPES = {"rsa": "rsa:2048", "ecdsa": "ec:p256", "ed25519": "ed25519"}
BYSTANDERS = """
ncrtool generate edwards --type ed25519
ncrtool cert edwards --subject CN=Edwards
ncrtool generate lattice --type ml-dsa:65
ncrtool cert lattice --subject CN=Lattice
ncrtool generate kem --type ml-kem:768
ncrtool generate montgomery --type x25519
ncrtool generate finite-field --type dh:ffdhe2048
ncrtool generate cipher --type aes:256
ncrtool generate mac --type generic:256
ncrtool generate wrapper --type aes:256 --wrapping
ncrtool generate 'their key; «p384»' --type ec:p384 --owner nobody
ncrtool cert 'their key; «p384»' --subject CN=Nobody
ncrtool generate their-cipher --type chacha20 --owner nobody
"""


@pytest.fixture(scope="session", autouse=True)
def crowded_store():
    Shell(Path("/")).run(BYSTANDERS)


@pytest.fixture(scope="session")
def settings():
    lines = SETTINGS.replace("$(uname -m)", platform.machine()).splitlines()
    # Code that Java compiles and patches as it runs can crash under emulation.
    return dict(line.split("=") for line in lines) | {"JAVA_TOOL_OPTIONS": "-Xint"}


@pytest.fixture
def shell(tmp_path, settings):
    (tmp_path / "message").write_text("Pay the bearer.\n")
    return Shell(tmp_path, **settings)


@pytest.fixture(scope="session")
def certificate_of(tmp_path_factory):
    """Makes the key with one of the names in TYPES, once."""
    folder = tmp_path_factory.mktemp("certificates")

    def certificate_of(name):
        if not (folder / f"{name}.crt").exists():
            Shell(folder, key=name).run(MAKE_KEY.replace("ec:p256", TYPES[name]))
        return folder / f"{name}.crt"

    return certificate_of


@pytest.fixture(params=[pytest.param("rsa", marks=pytest.mark.full), "ecdsa"])
def key(request, shell, certificate_of):
    """Sets $key, and gives the path of $key.crt."""
    shell.variables["key"] = request.param
    return Path(shutil.copy(certificate_of(request.param), shell.folder))
