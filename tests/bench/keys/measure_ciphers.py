# SPDX-License-Identifier: GPL-2.0-or-later
"""Bulk encryption beside OpenSSL and AF_ALG, and the NCR paper's runs beside its key daemon."""

from pathlib import Path

from programs import costs, prepare_guest
from support.figures import Comparison, Quantity, emit

BULK = 65536
PAPER_SIZES = [512 << shift for shift in range(8)]


def size_name(size: int) -> str:
    return f"{size} B" if size < 1024 else f"{size // 1024} KiB"


def bulk(cipher: str) -> None:
    [ours], [openssl], [af_alg] = (
        costs("cipher-cost", engine, cipher, "apart", BULK)
        for engine in ("ncr", "openssl", "af_alg")
    )
    peers: dict[str, float] = {"OpenSSL": openssl, "AF_ALG": af_alg}
    emit(Comparison(f"{cipher}, {size_name(BULK)}", ours, peers))


def paper(cipher: str, name: str) -> None:
    ours, daemons = (
        costs("cipher-cost", engine, cipher, "in-place", *PAPER_SIZES)
        for engine in ("ncr", "daemon")
    )
    for size, cost, daemon in zip(PAPER_SIZES, ours, daemons, strict=True):
        work = f"{name}, {size_name(size)}"
        emit(Comparison(work, cost, {"key daemon": daemon}))


def main() -> None:
    prepare_guest()
    bulk("AES-256-CBC")
    bulk("AES-256-GCM")
    Path("/sys/module/ncr/parameters/legacy").write_text("Y")
    paper("NULL", "Null cipher")
    paper("AES-128-CBC", "AES-128-CBC")
    library, by_hand = costs("call-cost")
    emit(Quantity("What libncr adds to an ioctl", library - by_hand, "instructions"))


if __name__ == "__main__":
    main()
