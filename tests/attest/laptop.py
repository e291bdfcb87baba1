# SPDX-License-Identifier: GPL-2.0-or-later
"""The guest as an attested host: its own TPM and IMA log, the real agent, and a real token."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from parties import Channel
from support.paths import ON_INSTRUCTION_CLOCK
from support.shell import wait_until
from support.zia import run
from support.zia_token import Site, site

IMA = Path("/sys/kernel/security/ima")


class Laptop(Channel):
    """It is also the kernel's session, for a test that speaks in the agent's place."""

    device = "/dev/tpmrm0"
    log = IMA / "binary_runtime_measurements"

    def __init__(self, place: Site) -> None:
        self.site = place
        self.token = place.add_token()
        self.kek = place.issue("user:work", ["root"], trusted=True)
        self.zia = place.zia("root", self.token)
        self.trusted, self.untrusted = place.folder / "trusted", place.folder / "untrusted"
        self.agent: subprocess.Popen[bytes] | None = None
        self.programs = 0

    def attest(self, *words: str | Path) -> str:
        return self.zia("attest", *words)

    def start_agent(self) -> None:
        self.agent = self.agent or subprocess.Popen(["zia-attest"])

    def stop_agent(self) -> None:
        if self.agent:
            with self.agent:
                self.agent.kill()
            wait_until(lambda: self.verdict()["verdict"] == "no-agent")
        self.agent = None

    @property
    def view(self) -> Any:
        return self.site.view(self.token)

    def answer(self, request: bytes) -> bytes:
        return self.site.ncr.read("token_attest", token=self.view.token, input=request)

    def new_session(self) -> None:
        """Returns when it has begun, with no lease on the trusted KEK if no agent runs."""
        self.site.ncr.call("token_lock")
        self.site.ncr.call("token_unlock")
        wait_until(lambda: self.site.is_present(self.token))
        self.handshake = self.view.hash

    def is_leased(self) -> bool:
        return bool(self.view.leases.get(self.kek))

    def is_locked(self) -> bool:
        return not self.is_leased() and not self.view.flags

    def verdict(self) -> Any:
        return json.loads(self.zia("status", "--json"))["tokens"][0]["attestation"] or {}

    def wait_for(self, verdict: str, detail: str | None = None) -> None:
        def is_given() -> bool:
            given = self.verdict()
            return given.get("verdict") == verdict and detail in (None, given["detail"])

        wait_until(is_given)

    def enrol(self) -> None:
        self.start_agent()
        self.wait_for("awaiting-owner")
        self.attest("enrol", run("zia", "attest", "enrol").strip())

    def approve_all(self) -> None:
        """Makes the host, as it is now, the known-good one."""
        baseline = self.site.folder / "baseline"
        baseline.write_text(self.attest("baseline"))
        self.attest("approve", baseline)

    def make_good(self, period: int) -> None:
        self.attest("period", str(period))
        self.approve_all()
        self.start_agent()
        wait_until(lambda: {"verdict": "good", "period": period}.items() <= self.verdict().items())
        wait_until(self.is_leased)

    def new_program(self, path: Path) -> Path:
        """It does nothing, and differs from every other."""
        self.programs += 1
        path.write_bytes(Path("/usr/bin/true").read_bytes() + b"%d" % self.programs)
        path.chmod(0o755)
        return path

    def mount(self, cleanup: ExitStack, path: Path, kek: str) -> None:
        lower = path.with_suffix(".lower")
        path.mkdir()
        self.zia("init", lower, "--kek", kek)
        self.zia("mount", lower, path)
        cleanup.callback(run, "umount", path)


@contextmanager
def attested_laptop() -> Iterator[Laptop]:
    with ExitStack() as cleanup:
        if ON_INSTRUCTION_CLOCK:
            # The TPM answers in the host's time, so this clock must tick steadily meanwhile.
            spin = ["chrt", "--idle", "0", "sh", "-c", "while :; do :; done"]
            cleanup.callback(cleanup.enter_context(subprocess.Popen(spin)).kill)
        else:
            Path("/sys/module/ncr/parameters/token_second_ms").write_text("10000")
        laptop = Laptop(cleanup.enter_context(site()))
        run("mount", "-t", "securityfs", "securityfs", IMA.parent)
        (IMA / "policy").write_text("/usr/share/zia/ima-policy")

        cleanup.callback(laptop.stop_agent)
        laptop.enrol()
        laptop.mount(cleanup, laptop.untrusted, "user:root")
        laptop.make_good(period=60)
        laptop.mount(cleanup, laptop.trusted, "user:work")
        yield laptop
