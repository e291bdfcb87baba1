# SPDX-License-Identifier: GPL-2.0-or-later
"""The real zia-token, zia-link and domain authority, on loopback and in folders of their own.

Token and Domain work anywhere. Site, which pairs them with the kernel, needs the guest.
"""

import json
import os
import pwd
import re
import select
import shutil
import signal
import struct
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from nacl import bindings, pwhash

from support.mock_token import statuses
from support.ncr_ioctl import Device, N
from support.paths import BUILD, IN_GUEST
from support.shell import PATIENCE, wait_until

PIN = "velvet otter quarry lantern"
SEALED_HEAD = struct.Struct("<4sBBxxII16s24sI")

Word = str | int | Path
Process = subprocess.Popen[str]


class Program:
    """One of the product's commands, with the variables that name its folders."""

    def __init__(self, name: str, variables: Mapping[str, Word], prefix: Sequence[str] = ()):
        if not IN_GUEST:
            name = str(BUILD / "userspace" / name / name)
            variables = {**variables, "LD_LIBRARY_PATH": BUILD / "lib"}
        self.words = [*prefix, name]
        self.variables = {**os.environ, **{key: str(value) for key, value in variables.items()}}

    def start(self, *words: Word, output: int | None = subprocess.PIPE) -> Process:
        return subprocess.Popen(
            [*self.words, *map(str, words)],
            env=self.variables,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def __call__(self, *words: Word, status: int = 0, typed: str = "") -> str:
        """Its two outputs, as one."""
        return finish(self.start(*words), status, typed)


def finish(process: Process, status: int = 0, typed: str = "") -> str:
    if process.stdin is None or process.stdout is None:
        raise ValueError("its streams are not pipes")
    with process:
        if typed:
            process.stdin.write(typed)
        process.stdin.close()
        said: str = process.stdout.read()
    if process.returncode != status:
        raise AssertionError(f"status {process.returncode} from {process.args!r}:\n{said}")
    return said


def read_until(process: Process, pattern: str) -> re.Match[str]:
    said = ""
    for line in process.stdout or ():
        if found := re.search(pattern, line):
            return found
        said += line
    raise AssertionError(f"{process.args!r} ended without {pattern!r}:\n{said}")


def unseal(data: bytes, secret: str) -> tuple[bytes, bytes]:
    """The clear and the secret part of an escrow or of a token's state."""
    _, _, _, passes, mib, salt, nonce, length = SEALED_HEAD.unpack_from(data)
    key = pwhash.argon2id.kdf(32, secret.encode(), salt, passes, mib << 20)
    end = SEALED_HEAD.size + length
    plain = bindings.crypto_aead_xchacha20poly1305_ietf_decrypt(data[end:], data[:end], nonce, key)
    return data[SEALED_HEAD.size : end], plain


def reseal(path: Path, old: str, new: str, kind: int | None = None) -> None:
    """Puts such a file under exactly those bytes, which the programs might refuse or respell."""
    data = path.read_bytes()
    clear, plain = unseal(data, old)
    magic, version, was, passes, mib, salt, nonce, length = SEALED_HEAD.unpack_from(data)
    head = SEALED_HEAD.pack(magic, version, kind or was, passes, mib, salt, nonce, length) + clear
    key = pwhash.argon2id.kdf(32, new.encode(), salt, passes, mib << 20)
    sealed = bindings.crypto_aead_xchacha20poly1305_ietf_encrypt(plain, head, nonce, key)
    path.write_bytes(head + sealed)


class Token:
    """A new token that runs, unlocked, and is in no domain. `prefix` may enter a namespace."""

    def __init__(self, folder: Path, interface: str = "lo", prefix: Sequence[str] = ()) -> None:
        self.folder, self.name = folder, ""
        self.run = Program("zia-token", {"ZIA_TOKEN": folder}, prefix)
        folder.mkdir(mode=0o700)
        self.pin_file = folder / "pin"
        self.pin_file.write_text(PIN)
        cheap: list[Word] = ["--pin-file", self.pin_file, "--pin-cost=1", "--port=0", "--no-pair"]
        self.run("setup", "--interface", interface, *cheap)
        status = self.status()
        self.pid: int = status["pid"]
        self.port: int = status["port"]
        self.key = bytes.fromhex(status["key"])
        self.address = f"127.0.0.1:{self.port}"
        self._process = os.pidfd_open(self.pid)

    def status(self) -> Any:
        return json.loads(self.run("status", "--json"))

    def request(self) -> str:
        return self.run("request").strip()

    def unlock(self, *options: Word) -> None:
        """Starts it again if it has ended."""
        self.run("unlock", "--pin-file", self.pin_file, *options)
        os.close(self._process)
        self.pid = self.status()["pid"]
        self._process = os.pidfd_open(self.pid)

    def signal(self, number: int) -> None:
        signal.pidfd_send_signal(self._process, number)

    def kill(self) -> None:
        """Returns when it has gone."""
        try:
            self.signal(signal.SIGKILL)
        except ProcessLookupError:
            return
        select.select([self._process], [], [], PATIENCE)

    def close(self) -> None:
        self.kill()
        os.close(self._process)


class Domain:
    """`zia` runs with this domain, and with the host's folder `host`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.host = folder / "domain", folder / "host"
        self.escrow, self.code_file = self.folder / "escrow", folder / "recovery-code"
        self.variables = {
            "ZIA_DOMAIN": self.folder,
            "ZIA_HOST": self.host,
            "NCR_STORE": folder / "store",
        }
        self.zia = Program("zia", self.variables)
        self.code: str = re.findall(r"Recovery code: (\S+)", self.zia("domain", "init"))[0]
        self.code_file.write_text(self.code)

    def change(self, *words: Word, status: int = 0) -> str:
        """Runs `zia domain WORDS` with the recovery code."""
        return self.zia("domain", *words, "--password-file", self.code_file, status=status)

    def publish(self, *words: Word) -> str:
        """Also makes sure that every token has the change."""
        said = self.change(*words)
        if "lacks its update" in said:
            self.zia("domain", "deliver")
        return said

    def update(self, name: str) -> Path:
        return self.folder / "updates" / f"{name}.zia"

    def listing(self) -> Any:
        return json.loads(self.zia("domain", "list", "--json"))

    def secrets(self) -> tuple[bytes, dict[bytes, bytes]]:
        """The authority's seed, and each KEK's bytes under its id and epoch."""
        _, plain = unseal(self.escrow.read_bytes(), self.code.replace("-", ""))
        return plain[:32], {row[0]: row[1] for row in struct.iter_unpack("20s32s", plain[34:])}

    def keks(self) -> dict[bytes, bytes]:
        return self.secrets()[1]

    def ref(self, name: str, epoch: int = 0) -> bytes:
        """A KEK's id and epoch, by default the newest."""
        (kek,) = (kek for kek in self.listing()["keks"] if kek["name"] == name)
        return bytes.fromhex(kek["id"]) + struct.pack("<I", epoch or kek["epoch"])


class Site:
    """This guest as the host and the authority of a new domain. Users are named as in passwd."""

    def __init__(self, folder: Path, cleanup: ExitStack) -> None:
        self.folder, self._cleanup = folder, cleanup
        self.domain = Domain(folder)
        self.tokens: list[Token] = []
        self.ncr = cleanup.enter_context(Device())
        self.start_link()
        cleanup.callback(self._dismantle)

    def start_link(self) -> None:
        self.link = Program("zia-link", self.domain.variables).start(output=None)
        wait_until((self.domain.host / ".link.lock").exists)

    def kill_link(self) -> None:
        with self.link:
            self.link.kill()

    def _dismantle(self) -> None:
        self.kill_link()
        for view in filter(None, map(self.view, self.tokens)):
            self.ncr.call("token_remove", token=view.token)

    def new_token(self, interface: str = "lo", prefix: Sequence[str] = ()) -> Token:
        token = Token(self.folder / f"token-{len(self.tokens)}", interface, prefix)
        self._cleanup.callback(token.close)
        self.tokens.append(token)
        return token

    def pair(self, token: Token, *options: Word) -> None:
        """Returns when the token is present."""
        with token.run.start("pair") as owner:
            try:
                secret: list[Word] = ["--password-file", self.domain.code_file]
                if owner.stdin:
                    print("y", file=owner.stdin, flush=True)
                said = self.domain.zia("pair", token.address, *secret, *options, typed="y\n")
            finally:
                owner.kill()
        token.name = re.findall(r"The token (\S+) is paired", said)[0]

    def add_token(self, user: str = "root") -> Token:
        """It has the KEK user:USER."""
        token = self.new_token()
        self.pair(token, "--user", user)
        return token

    def change(self, *words: Word) -> str:
        """Runs `zia domain WORDS`, and returns when the kernel has heard of it from each token."""
        said = self.domain.publish(*words)
        for token in self.tokens:
            self._await_poll(token)
        return said

    def _await_poll(self, token: Token) -> None:
        """The next answer may be to a poll that is already on its way."""
        enough = self._answers(token) + 2
        wait_until(lambda: not self.is_present(token) or self._answers(token) >= enough)

    def _answers(self, token: Token) -> int:
        view = self.view(token)
        return int(view.answers) if view else 0

    def issue(self, name: str, members: Sequence[str], trusted: bool = False) -> bytes:
        """Gives the new KEK's id and epoch."""
        self.change("issue", name, "--members", ",".join(members), *["--trusted"] * trusted)
        return self.domain.ref(name)

    def view(self, token: Token) -> SimpleNamespace | None:
        """The kernel's struct ncr_token_status, if it has the token."""
        return next((view for view in statuses(self.ncr) if view.key == token.key), None)

    def is_present(self, token: Token) -> bool:
        view = self.view(token)
        return view is not None and view.state == N.TOKEN_PRESENT

    def is_secured(self, token: Token) -> bool:
        view = self.view(token)
        return view is None or (view.state != N.TOKEN_PRESENT and not view.flags & N.TOKEN_SECURING)

    def leave(self, token: Token) -> None:
        """Stops its process, and returns when the kernel has wiped what that calls for."""
        token.signal(signal.SIGSTOP)
        wait_until(lambda: self.is_secured(token))

    def come_back(self, token: Token) -> None:
        token.signal(signal.SIGCONT)
        wait_until(lambda: self.is_present(token))

    @contextmanager
    def away(self, token: Token) -> Iterator[None]:
        self.leave(token)
        try:
            yield
        finally:
            self.come_back(token)

    def zia(self, user: str = "root", token: Token | None = None) -> Program:
        """`zia`, as that user runs it. With `token`, `zia attest` finds that one's folder."""
        account = pwd.getpwnam(user)
        become = f"setpriv --reuid={account.pw_uid} --regid={account.pw_gid} --init-groups".split()
        variables: dict[str, Word] = {"ZIA_DOMAIN": self.domain.folder, "HOME": account.pw_dir}
        variables |= {"ZIA_HOST": self.domain.host} | ({"ZIA_TOKEN": token.folder} if token else {})
        return Program("zia", variables, become if account.pw_uid else ())


@contextmanager
def site() -> Iterator[Site]:
    """Unmount its volumes before it ends."""
    with ExitStack() as cleanup:
        folder = Path(tempfile.mkdtemp(prefix="zia-site-", dir="/run"))
        cleanup.callback(shutil.rmtree, folder)
        yield Site(folder, cleanup)
