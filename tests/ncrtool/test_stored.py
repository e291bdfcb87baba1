# SPDX-License-Identifier: GPL-2.0-or-later
"""What a release stored opens in the kernel, and under its own token."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from running import shell, tool
from support.mock_token import remove_all, statuses
from support.ncr_ioctl import Device, N, setting
from support.shell import unload_holders, wait_until
from support.stored import (
    ARCHIVES,
    MESSAGE,
    answer,
    clock_at,
    describe,
    hexed,
    holds,
    shell_in,
    unpack,
)
from support.zia_token import Program

pytestmark = pytest.mark.guest


def restart(*options):
    unload_holders()
    shell("rmmod ncr; modprobe ncr")
    tool("init", *options)


@pytest.fixture(scope="module", params=ARCHIVES, ids=lambda archive: archive.name)
def stored(request, one_cpu):
    """The machine is as it was when the archive was made."""
    with ExitStack() as undo:
        folder = Path("/run/unpacked")
        folder.mkdir()
        expected = unpack(request.param, folder)
        folder = folder.rename(expected["folder"])
        undo.callback(shutil.rmtree, folder)
        undo.enter_context(clock_at(expected["time"]))
        undo.callback(restart)
        restart("--master-file", folder / "master.key")
        undo.enter_context(setting("token_second_ms", 5000))
        ncr, there = undo.enter_context(Device()), shell_in(folder)
        undo.callback(remove_all, ncr)

        there.run("modprobe -a zia netauth; zia-token unlock --pin-file token-0/pin")
        undo.callback(there.run, "zia-token stop")
        link = undo.enter_context(Program("zia-link", there.variables).start(output=None))
        undo.callback(link.kill)
        wait_until(lambda: any(token.state == N.TOKEN_PRESENT for token in statuses(ncr)))
        yield SimpleNamespace(ncr=ncr, shell=there, **expected)


def test_sealed_and_wrapped_keys_have_their_values_and_flags(stored):
    ncr, keys = stored.ncr, {}
    with setting("legacy", 1):
        for name, (sealed, info) in stored.sealed.items():
            keys[name] = ncr.unseal(bytes.fromhex(sealed))
            assert holds(hexed(ncr.info(keys[name])), info), name
        for name, parts in stored.parts.items():
            assert holds(hexed(ncr.export(keys[name])), parts), name
    for name, kek, how, wrapped in stored.wrapped:
        key = ncr.unwrap(bytes.fromhex(wrapped), keys[kek], **how)
        then = stored.parts[name] | {"origin": N.ORIGIN_UNWRAPPED}
        if kek == "rsa-kek":  # Anyone could have wrapped it.
            then["flags"] |= N.KEY_EXTERNAL
        assert holds(hexed(ncr.export(key)), then), (name, how)


def test_the_store_the_token_and_the_domain_give_the_same_answers(stored):
    for question, then in stored.answers.items():
        now = answer(stored.shell, question)
        assert holds(now, then), f"{question}\nthen: {then}\nnow: {now}"


@pytest.mark.parametrize(("volume", "options"), [("local", "--key local"), ("by-token", "")])
def test_a_volume_mounts_whole(stored, tmp_path, volume, options):
    stored.shell.run(f"zia mount {volume} {tmp_path} {options}")
    try:
        assert describe(tmp_path) == stored.trees[volume]
        assert os.getxattr(tmp_path / "odd", "user.note") == MESSAGE
        (tmp_path / "folder/new").mkdir()
    finally:
        stored.shell.run(f"umount {tmp_path}")
