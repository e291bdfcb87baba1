# SPDX-License-Identifier: GPL-2.0-or-later
"""One signature with one key: in NCR, in OpenSSL, and in SoftHSM alone and in another process."""

import os
import shutil
import subprocess
from pathlib import Path

from programs import BUILT, NCR_MODULE, costs, prepare_guest, run
from support.figures import Comparison, Version, emit
from support.processor import LIBDIR
from support.shell import wait_until

SOFTHSM = "/usr/lib/softhsm/libsofthsm2.so"
P11_KIT_CLIENT = f"{LIBDIR}/pkcs11/p11-kit-client.so"
REMOTE = "SoftHSM behind p11-kit"
PIN = "1234"
MECHANISM_INVALID = "C_SignInit returned 0x70"

# NCR renews RSA's blinding every 128 signatures, OpenSSL every 32, and SoftHSM for each.
OURS, OPENSSLS, SOFTHSMS = 128, 32, 8

# Each row's key, as a file or as options of `openssl genpkey`.
ROWS: dict[str, Path | str] = {
    "RSA-2048 PSS": BUILT / "rsa-2048.pem",
    "ECDSA P-256": "EC -pkeyopt ec_paramgen_curve:P-256",
    "Ed25519": "ED25519",
    "RSA-3072 PSS": BUILT / "rsa-3072.pem",
    "ECDSA P-384": "EC -pkeyopt ec_paramgen_curve:P-384",
}


def make_keys() -> None:
    Path("tokens").mkdir()
    Path("softhsm2.conf").write_text(f"directories.tokendir = {Path.cwd()}/tokens\n")
    os.environ["SOFTHSM2_CONF"] = f"{Path.cwd()}/softhsm2.conf"
    softhsm = "softhsm2-util", "--pin", PIN
    run(*softhsm, "--init-token", "--free", "--label", "bench", "--so-pin", PIN)
    for number, (name, key) in enumerate(ROWS.items(), 10):
        if isinstance(key, Path):
            shutil.copy(key, name)
        else:
            run("openssl", "genpkey", "-out", name, "-algorithm", *key.split())
        run("ncrtool", "store", name, name)
        run(*softhsm, "--import", name, "--token", "bench", "--label", name, "--id", number)


def measure(name: str) -> Comparison:
    [ours] = costs("sign-cost", OURS, name, NCR_MODULE, name)
    peers: dict[str, float] = {}
    [peers["OpenSSL"]] = costs("sign-cost", OPENSSLS, name)
    [peers["SoftHSM"]] = costs("sign-cost", SOFTHSMS, name, SOFTHSM, name, PIN=PIN)
    try:
        [peers[REMOTE]] = costs("sign-cost", SOFTHSMS, name, P11_KIT_CLIENT, name, PIN=PIN)
    except RuntimeError as error:
        # p11-kit forwards only the mechanisms whose parameters it knows.
        if name != "Ed25519" or MECHANISM_INVALID not in str(error):
            raise
        print("This p11-kit does not forward CKM_EDDSA.")
    return Comparison(f"{name} signature", ours, peers)


def main() -> None:
    prepare_guest()
    make_keys()
    emit(Version("OpenSSL", run("openssl", "version").split()[1]))
    emit(Version("SoftHSM", run("softhsm2-util", "--version").strip()))
    emit(Version("p11-kit", run("dpkg-query", "-Wf", "${source:Upstream-Version}", "p11-kit")))

    socket = Path("p11-kit.socket").absolute()
    os.environ["P11_KIT_SERVER_ADDRESS"] = f"unix:path={socket}"
    command = ["p11-kit", "server", "-f", "-n", str(socket), "--provider", SOFTHSM]
    with subprocess.Popen([*command, "pkcs11:token=bench"], stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: socket.exists() or server.poll() is not None)
            for name in ROWS:
                emit(measure(name))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
