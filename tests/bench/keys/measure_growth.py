# SPDX-License-Identifier: GPL-2.0-or-later
"""Ten times the keys and ten times the sessions, and the kernel's memory for each."""

import time
from collections.abc import Callable
from functools import partial

from programs import BUILT, NCR_MODULE, costs, prepare_guest, run
from support import libncr
from support.figures import Growth, Quantity, emit
from support.kernel_memory import slab_bytes
from support.libncr import C, Ncr

SIZES = 100, 1000
DIGEST = bytes(range(32))


def settled_slab_bytes() -> int:
    time.sleep(15)  # kfree_rcu() gathers its objects for seconds before it frees them.
    return slab_bytes()


def memory(add_one: Callable[[Ncr], object], count: int, total: int = 3000) -> int:
    """The bytes that COUNT calls on one connection add.

    Readings differ by tens of KiB, so this is the mean of as many connections as make TOTAL calls.
    """
    connections = [Ncr() for _ in range(total // count)]
    for ncr in connections:
        add_one(ncr)
    before = settled_slab_bytes()
    for ncr in connections:
        for _ in range(count):
            add_one(ncr)
    return (settled_slab_bytes() - before) // len(connections)


def key_loader(stored: libncr.Object, operation: str, **how: int | bytes) -> Callable[[Ncr], bytes]:
    """A key gets its key schedule or its blinding at its first use."""
    return lambda ncr: ncr.once(operation, libncr.call("object_load", stored, ncr), DIGEST, **how)


def key_loaders(ncr: Ncr) -> dict[str, Callable[[Ncr], bytes]]:
    def generate(kind: str, *uses: str) -> libncr.Object:
        flags = sum(C[f"KEY_{use}"] for use in uses)
        key = ncr.make("generate", TYPE=C[f"TYPE_{kind}"], FLAGS=flags)
        return libncr.Object.of_key("KEY", ncr, key)

    run("ncrtool", "store", "rsa", BUILT / "rsa-2048.pem", NCR_STORE="rsa")
    [rsa] = libncr.Store("rsa").find(kind="KEY")
    aes = generate("AES", "ENCRYPT", "DECRYPT")
    return {
        "P-256": key_loader(generate("EC_P256", "SIGN"), "SIGN", ALGORITHM=C["ALG_ECDSA"]),
        "Ed25519": key_loader(generate("ED25519", "SIGN"), "SIGN", ALGORITHM=C["ALG_ED25519"]),
        "RSA-2048": key_loader(rsa, "SIGN", ALGORITHM=C["ALG_RSA_PKCS1"]),
        "AES-256": key_loader(aes, "ENCRYPT", ALGORITHM=C["ALG_AES_CBC"], IV=bytes(16)),
    }


def start_digest(ncr: Ncr) -> None:
    with libncr.params({"ALGORITHM": C["ALG_DIGEST"], "HASH": C["HASH_SHA256"]}) as how:
        libncr.call("session_init", ncr, C["OP_DIGEST"], 0, how)


def crowd(what: str, size: int) -> list[int]:
    return costs("crowd-cost", what, size, NCR_MODULE, NCR_STORE=str(size))


def main() -> None:
    prepare_guest()
    ncr = Ncr()
    loaders = key_loaders(ncr)
    key_memory = memory(loaders["P-256"], SIZES[0]), memory(loaders["P-256"], SIZES[1])
    session_memory = memory(start_digest, SIZES[0]), memory(start_digest, SIZES[1])
    for name, loader in loaders.items():
        count = 100 if name.startswith("RSA") else 1000
        size = memory(loader, count, total=count) // count
        emit(Quantity(f"Kernel memory per loaded {name} key", size, "bytes"))

    key = ncr.make("generate", TYPE=C["TYPE_EC_P256"], FLAGS=C["KEY_SIGN"])
    for size in SIZES:
        libncr.Store(str(size)).fill(ncr, key, size)

    label, key_id, every, sign = zip(*(crowd("keys", size) for size in SIZES), strict=True)
    keys = partial(Growth, "Keys in the store", sizes=SIZES)
    emit(keys("start, and find one by label", costs=label))
    emit(keys("start, and find one by id", costs=key_id))
    emit(keys("list, per key", costs=(every[0] // SIZES[0], every[1] // SIZES[1])))
    emit(keys("P-256 signature, all loaded", costs=sign, memory=key_memory))

    reopen, sign, digest = zip(*(crowd("sessions", size) for size in SIZES), strict=True)
    sessions = partial(Growth, "Open sessions", sizes=SIZES)
    emit(sessions("PKCS#11: close one and open one", costs=reopen))
    emit(sessions("PKCS#11: P-256 signature", costs=sign))
    emit(sessions("kernel: a digest in three calls", costs=digest, memory=session_memory))


if __name__ == "__main__":
    main()
