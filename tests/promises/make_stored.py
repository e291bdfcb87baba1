# SPDX-License-Identifier: GPL-2.0-or-later
"""Makes an archive of everything that this version stores. Its keys are for tests only.

tests/vm/run --out tests/promises env PYTHONPATH=tests:tests/attest \
    python3 -B tests/promises/make_stored.py tests/promises/stored-VERSION.tar.gz
"""

import base64
import importlib
import json
import os
import re
import shutil
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric import dsa

from support.ncr_ioctl import CRYPTS, SIGNS, WRAPPING, WRAPS, Attrs, Device, N, setting
from support.paths import ROOT
from support.shell import Shell
from support.stored import MESSAGE, TAR, answer, describe, hexed, shell_in
from support.zia import run
from support.zia_token import Site, Token, site

STORE = r"""
ncrtool generate web --type ec:p256 --owner www-data --wrappable
ncrtool cert web --subject CN=localhost >web.crt
ncrtool generate 'a/b "é"' --type rsa:2048 --group users
ncrtool generate gated --type ed25519 --token
ncrtool generate transport --type aes:256 --wrapping
ncrtool wrap web --with transport >web.wrapped
for type in aes chacha20; do
    ncrtool generate $type --type $type
    ncrtool encrypt $type <message >$type.ncr
done
pkcs11-tool --module /usr/lib/*/pkcs11/ncr-pkcs11.so --write-object message --type data \
    --label note --application-label promises
netauth enroll nobody --config netauth
netauth enroll --host peer --key $PEER --address 10.77.0.2 --config netauth
zia key create local --backup local.key
zia init local --key local
zia init by-token --kek user
"""
# The archive keeps these with their answers.
QUESTIONS = r"""
ncrtool list --json
ncrtool sign gated message | base64
ncrtool sign 'a/b "é"' message | base64
ncrtool public web
ncrtool unwrap back web.wrapped --with transport && ncrtool public back && ncrtool delete back
ncrtool decrypt aes aes.ncr
ncrtool decrypt chacha20 chacha20.ncr
pkcs11-tool --module /usr/lib/*/pkcs11/ncr-pkcs11.so --read-object --type data --label note
netauth enroll nobody --config netauth
netauth status --json --config netauth || test $? = 7
zia domain list --json
zia-token keks --json
zia-token hosts --json
zia attest list --json
"""


def one_of_each_type(ncr: Device) -> dict[str, int]:
    group = dsa.generate_parameters(1024).parameter_numbers()
    domain = {f"domain_{name}": getattr(group, name).to_bytes(128, "big") for name in "pqg"}
    more: dict[str, Attrs] = {"RSA": {"bits": 2048}, "DSA": domain}
    keys = {}
    for name in (name[5:] for name in vars(N) if name.startswith("TYPE_") and name != "TYPE_DH"):
        use = SIGNS if re.match("GENERIC|RSA|DSA|E", name) else CRYPTS
        use = N.KEY_DERIVE if re.match("DH|X", name) else use
        flags = use | N.KEY_EXPORTABLE | N.KEY_WRAPPABLE
        keys[name] = ncr.generate(getattr(N, f"TYPE_{name}"), flags, **more.get(name, {}))
    return keys


def seal_and_wrap(ncr: Device) -> dict[str, Any]:
    keys = one_of_each_type(ncr)
    parts = {name: hexed(ncr.export(key)) for name, key in keys.items()}
    keys["aes-kek"] = ncr.generate(N.TYPE_AES, WRAPS, bits=256, **WRAPPING)
    keys["rsa-kek"] = ncr.generate(N.TYPE_RSA, WRAPS, bits=3072, **WRAPPING)
    keys["host"] = ncr.generate(N.TYPE_X25519, 0, purpose=N.PURPOSE_HOST)
    keys["directory"] = ncr.generate(N.TYPE_AES, 0, bits=256, purpose=N.PURPOSE_DIRECTORY)
    keys["netauth"] = ncr.generate(N.TYPE_ED25519, 0, purpose=N.PURPOSE_NETAUTH, owner=7, group=8)
    ways: list[tuple[str, Attrs]] = [
        ("aes-kek", {"algorithm": N.ALG_AES_KW}),
        ("aes-kek", {"algorithm": N.ALG_AES_KWP}),
        ("rsa-kek", {"algorithm": N.ALG_RSA_OAEP, "hash": N.HASH_SHA256}),
    ]
    return {
        "sealed": {name: [ncr.seal(key).hex(), hexed(ncr.info(key))] for name, key in keys.items()},
        "parts": parts,
        "wrapped": [
            [name, kek, how, ncr.wrap(keys[name], keys[kek], **how).hex()]
            for name in ("AES", "RSA", "ED25519")
            for kek, how in ways
        ],
    }


def fill(tree: Path) -> None:
    (tree / "folder/inner").mkdir(parents=True)
    for name, size in ("empty", 0), ("odd", 4099), ("folder/block", 4096), ("é" * 127, 16):
        (tree / name).write_bytes(os.urandom(size))
    (tree / "folder/inner/message").write_bytes(MESSAGE)
    with (tree / "sparse").open("wb") as file:
        file.seek(20000)
        file.write(MESSAGE)
    (tree / "odd").chmod(0o640)
    os.setxattr(tree / "odd", "user.note", MESSAGE)
    os.link(tree / "odd", tree / "second name")
    (tree / "link").symlink_to("folder/" + "../folder/" * 30 + "block")


def volumes(shell: Shell) -> dict[str, Any]:
    """The token's has a directory with a set of its own."""
    trees, plain = {}, Path("/run/plain")
    plain.mkdir()
    for lower, options in ("local", "--key local"), ("by-token", ""):
        shell.run(f"zia mount {lower} {plain} {options}")
        fill(plain)
        if not options:
            shell.run(f"zia rekey {plain}/folder --kek user,group:staff")
        trees[lower] = describe(plain)
        shell.run(f"umount {plain}")
    return trees


def attestation(here: Site, token: Token, shell: Shell) -> str:
    """A host with a software TPM is enrolled and approved."""
    parties, machines = map(importlib.import_module, ("parties", "machine"))
    with (
        closing(machines.Machine(Path("/run/laptop"))) as machine,
        closing(parties.Token(token.folder)) as verifier,
        closing(parties.Prover(machine, parties.Session(verifier))) as prover,
    ):
        machine.run("/usr/bin/zia-attest")
        machine.run("/usr/bin/odd\nname")
        prover.enrol(verifier.owner)
        prover.refresh()
        verifier.approve_pending()
        verifier.approve_text("period 7\nviolations allow\npcr 4 any")
        criteria: str = verifier.owner("show")
        (here.folder / "criteria").write_text(criteria)
        shell.run("zia attest sign criteria --host '*' --password-file recovery-code >signed")
        return criteria


def make(here: Site) -> dict[str, Any]:
    folder = here.folder
    shell = shell_in(folder, PEER=base64.b64encode(os.urandom(32)).decode())
    with setting("legacy", 1):
        expected = seal_and_wrap(here.ncr)
    # So those keys are under the older of two master keys.
    run("ncrtool", "rotate-master")
    shutil.copy("/var/lib/ncr/master.key", folder)
    shutil.copy(ROOT / "tests/promises/policy", folder)
    (folder / "message").write_bytes(MESSAGE)

    token = here.add_token()
    here.issue("group:staff", ["root"])
    shell.run(STORE)
    expected |= {"trees": volumes(shell), "criteria": attestation(here, token, shell)}
    here.change("rotate", "user:root")
    expected |= {
        "answers": {line: answer(shell, line) for line in QUESTIONS.strip().splitlines()},
        "policy": answer(shell, "netauth check - --json <policy"),
        "folder": str(folder),
        "time": int(time.time()),
    }
    token.run("stop")
    # Any socket might be given the port that the token had.
    shell.run(f"sed -i s/{token.port}$/7149/ host/tokens {token.folder}/settings")
    return expected


def main() -> None:
    archive = Path(sys.argv[1])
    if archive.exists():
        sys.exit(f"{archive} exists, and what a release stored is never made again")
    with setting("token_second_ms", 5000), site() as here:
        (here.folder / "expected.json").write_text(json.dumps(make(here), indent=1))
        run(*TAR, "--sparse", "-C", here.folder, "-czf", archive.absolute(), ".")


if __name__ == "__main__":
    main()
