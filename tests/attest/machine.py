# SPDX-License-Identifier: GPL-2.0-or-later
"""A host without a kernel: a software TPM, and a log in IMA's format that is extended into it."""

import hashlib
import os
import signal
import struct
import subprocess
import tty
from pathlib import Path

EXTEND, SHUTDOWN, QUOTE, GET_TIME = 0x182, 0x145, 0x158, 0x14C
SHA256, NULL = 0x0B, 0x10
ENDORSEMENT = 0x4000000B
FIRST_OBJECT = 0x80000000
NO_PASSWORD = struct.pack(">IHBH", 0x40000009, 0, 0, 0)
RETRY = 0x922


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def field(data: bytes) -> bytes:
    return struct.pack("<I", len(data)) + data


def sized(data: bytes) -> bytes:
    return struct.pack(">H", len(data)) + data


def template(path: bytes, digest: bytes, algorithm: bytes = b"sha256") -> bytes:
    """The data of ima-sig, Debian's template, for a file that has no signature."""
    return field(algorithm + b":\0" + digest) + field(path + b"\0") + field(b"")


def loaded_module(image: bytes) -> bytes:
    """The data of ima-buf, for a module that was given to init_module()."""
    digest = sha256(image)
    return field(b"sha256:\0" + sha256(digest)) + field(b"init_module\0") + field(digest)


def entry(data: bytes, violation: bool = False, pcr: int = 10) -> bytes:
    digest = bytes(20) if violation else hashlib.sha1(data).digest()
    return struct.pack("<I", pcr) + digest + field(b"ima-sig") + field(data)


class Machine:
    """Its TPM is behind a terminal, which reads and writes like /dev/tpm0."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder = folder
        self.log = folder / "log"
        self.entries: list[bytes] = []
        self.far_end, self.near_end = os.openpty()
        tty.setraw(self.near_end)
        self.device = os.ttyname(self.near_end)
        self._power_on("startup-clear")
        self._boot(b"kernel")

    def _power_on(self, startup: str) -> None:
        command = ["setpriv", "--pdeathsig", "KILL", "swtpm", "chardev", "--tpm2"]
        command += ["--fd", str(self.far_end), "--tpmstate", f"dir={self.folder}"]
        command += ["--flags", f"not-need-init,{startup}", "--log", f"file={self.folder}/errors"]
        self.swtpm = subprocess.Popen(command, pass_fds=[self.far_end])

    def _power_off(self) -> None:
        self.swtpm.kill()
        self.swtpm.wait()

    def _boot(self, kernel: bytes) -> None:
        self.extend(4, sha256(kernel))
        self.write_log([])
        self.measure(template(b"boot_aggregate", sha256(kernel)))

    def close(self) -> None:
        self._power_off()
        # A session leader that has opened the device is hung up on.
        before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
        os.close(self.far_end)
        os.close(self.near_end)
        signal.signal(signal.SIGHUP, before)

    def reboot(self, kernel: bytes = b"kernel") -> None:
        self.command(SHUTDOWN, [], b"\0\0")
        self._power_off()
        self._power_on("startup-clear")
        self._boot(kernel)

    def suspend_and_resume(self) -> None:
        self.command(SHUTDOWN, [], b"\0\1")
        self._power_off()
        self._power_on("startup-state")

    def _read(self, count: int) -> bytes:
        data = b""
        while len(data) < count:
            data += os.read(self.near_end, count - len(data))
        return data

    def command(self, code: int, handles: list[int], parameters: bytes) -> bytes:
        """Authorises each handle with an empty password, and returns the reply's parameters."""
        body = struct.pack(f">{len(handles)}I", *handles)
        if handles:
            body += struct.pack(">I", len(NO_PASSWORD) * len(handles)) + NO_PASSWORD * len(handles)
        body += parameters
        header = struct.pack(">HII", 0x8002 if handles else 0x8001, 10 + len(body), code)
        status = RETRY
        while status == RETRY:
            os.write(self.near_end, header + body)
            _, size, status = struct.unpack(">HII", self._read(10))
            reply = self._read(size - 10)
        assert status == 0, hex(status)
        return reply[4 : 4 + int.from_bytes(reply[:4])] if handles else reply

    def extend(self, pcr: int, digest: bytes) -> None:
        self.command(EXTEND, [pcr], struct.pack(">IH", 1, SHA256) + digest)

    def append(self, new: bytes) -> None:
        self.entries.append(new)
        with self.log.open("ab") as log:
            log.write(new)

    def write_log(self, entries: list[bytes]) -> None:
        self.entries = list(entries)
        self.log.write_bytes(b"".join(entries))

    def measure(self, data: bytes, violation: bool = False) -> None:
        self.append(entry(data, violation))
        self.extend(10, b"\xff" * 32 if violation else sha256(data))

    def run(self, path: str, contents: bytes | None = None) -> None:
        """A program's contents are its name, unless they are given."""
        name = os.fsencode(path)
        self.measure(template(name, sha256(name if contents is None else contents)))

    def _signed(self, code: int, handles: list[int], qualifier: bytes, rest: bytes) -> bytes:
        reply = self.command(code, handles, sized(qualifier) + struct.pack(">H", NULL) + rest)
        end = 2 + int.from_bytes(reply[:2])
        _, _, _, r, _, s = struct.unpack(">HHH32sH32s", reply[end:])
        return bytes(r + s + reply[2:end])

    def quote(self, qualifier: bytes, pcrs: int = 0x7FF, bank: int = SHA256) -> bytes:
        """The signature and what was signed, by the key that a prover has left loaded."""
        selection = struct.pack(">IHB", 1, bank, 3) + pcrs.to_bytes(3, "little")
        return self._signed(QUOTE, [FIRST_OBJECT], qualifier, selection)

    def signed_time(self, qualifier: bytes) -> bytes:
        """Likewise, for a statement that is not a quote."""
        return self._signed(GET_TIME, [ENDORSEMENT, FIRST_OBJECT], qualifier, b"")
