# SPDX-License-Identifier: GPL-2.0-or-later
"""Searches a guest's RAM from outside. Each test first finds what must then be gone."""

import os
from collections import Counter
from itertools import product

import pytest

import remote_guest
from rig import NEVER, Presence, new_root
from support import gcm_siv, keksets, pattern
from support.paths import ON_DEBUG_KERNEL
from support.pattern import new_seed
from support.residue import Search, names
from support.shell import wait_until
from support.zia_tags import STATE

pytestmark = pytest.mark.host

PAGES = 16
# KASAN puts 256 bytes between the buffers for paths, which are a page each.
PATH_ALIGNMENT = 256 if ON_DEBUG_KERNEL else pattern.PAGE


class Machine:
    def __init__(self, ram, token):
        self.ram, self.token, self.guest = ram, token, token.guest
        self.presence = Presence(token)

    def mount(self):
        self.root_key = os.urandom(32)
        return self.guest.token_mount(*new_root(self.token.keks, self.root_key))

    def pieces(self, secrets):
        """One for each place, though the search reads some places twice."""
        return list({it.address: it for it in Search(secrets).in_file(self.ram)}.values())

    def found(self, secrets):
        return names(self.pieces(secrets))

    def pages(self, seeds):
        """How many pages of each seed's contents are in RAM."""
        return Counter(piece.name for piece in self.pieces(markers(seeds)))

    def keys(self, mount, name, root_key):
        nonce = self.guest.header(mount, name)[44:60]
        file_key = keksets.file_key(root_key, nonce)
        return {"directory key": root_key, "data key": file_key[:32], "tweak key": file_key[32:]}


def markers(seeds):
    return {name: pattern.marker(seed) for name, seed in seeds.items()}


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    ram = tmp_path_factory.mktemp("guest") / "ram"
    with remote_guest.booted(ram) as token:
        made = Machine(ram, token)
        yield made
        made.presence.leave()


def fill(mount):
    """Files that stay open, with a seed for each way in which a page can be in the cache."""
    seeds = {name: new_seed() for name in ("written", "read", "mapped", "dirty")}
    mount.file("read").write(seeds["read"])
    mount.lock_screen(True)
    mount.lock_screen(False)
    mount.file("read").read(seeds["read"])
    mount.file("written").write(seeds["written"])
    mount.file("mapped").write(seeds["mapped"])
    mount.file("mapped").load(seeds["mapped"])
    mount.file("dirty").store(seeds["dirty"])
    return seeds


def check(mount, seeds):
    for name, seed in seeds.items():
        mount.file(name).load(seed)


def test_the_search_finds_what_another_file_system_has_freed(machine):
    seed = new_seed()
    machine.guest.write_outside(seed)
    assert machine.pages({"deleted": seed})["deleted"] > 0


@pytest.mark.parametrize("stuck", [False, True], ids=["working disk", "stuck disk"])
def test_departure_leaves_no_contents_and_no_keys(machine, stuck):
    mount = machine.mount()
    seeds = fill(mount)
    machine.guest.use_name(mount, new_seed(), 8, "created")
    keys = machine.keys(mount, "dirty", machine.root_key)
    assert machine.pages(seeds) == dict.fromkeys(seeds, PAGES)
    assert machine.found(keys) == set(keys)

    siv_key = keksets.siv_key(machine.root_key)
    others = {"name MAC key": siv_key[:32], "name key": siv_key[32:]}
    if stuck:
        machine.guest.freeze(True)
    with machine.presence.away():
        left = machine.pieces(markers(seeds) | keys | others)
        if stuck:
            machine.guest.freeze(False)
    assert left == []
    check(mount, seeds)


def test_a_departure_seals_what_was_written_and_then_wipes_the_tag_key(machine):
    mount = machine.mount()
    mount.file("dirty").store(new_seed())
    key = keksets.tag_key(machine.root_key, machine.guest.header(mount, "dirty")[44:60])
    derived = b"".join(gcm_siv.aes(key, n.to_bytes(16, "little"))[:8] for n in range(6))
    keys = {"hash key": derived[:16], "MAC key": derived[16:]}
    assert machine.found(keys) == set(keys)
    with machine.presence.away():
        wait_until(lambda: not machine.found(keys | {"tag key": key}))
    assert not any(machine.guest.header(mount, "dirty")[STATE + 24 : STATE + 40])


def test_departure_leaves_no_name_of_a_closed_file(machine):
    """But for the kernel's copy of a path that a program gave it, which the manual excepts."""
    mount, secrets = machine.mount(), {}
    for way, length in product(pattern.WAYS, (24, 100, 255)):
        seed = new_seed()
        machine.guest.use_name(mount, seed, length, way)
        secrets[f"{way}, {length} bytes"] = pattern.name(seed, length)

    def outside_paths():
        pieces = machine.pieces(secrets)
        return [it for it in pieces if (it.address - pattern.NAME_IN_PATH) % PATH_ALIGNMENT]

    assert names(outside_paths()) >= {name for name in secrets if "away" not in name}
    with machine.presence.away():
        assert outside_paths() == []


def test_pages_that_left_the_cache_earlier_are_not_in_free_memory(machine):
    mount, seeds = machine.mount(), {name: new_seed() for name in ("cut", "reclaimed", "copied")}
    for name, seed in seeds.items():
        mount.file(name).write(seed)
    assert machine.guest.copy(mount, "copied", "copy") == PAGES * pattern.PAGE
    assert machine.pages(seeds) == {"cut": PAGES, "reclaimed": PAGES, "copied": 2 * PAGES}
    machine.guest.empty(mount, "cut")
    machine.guest.tell_vm("drop_caches", "1")
    with machine.presence.away():
        assert machine.pages(seeds) == {}


def test_a_direct_splice_leaves_nothing_in_free_memory(machine):
    mount, seeds = machine.mount(), {"spliced": new_seed()}
    mount.file("spliced").write(seeds["spliced"])
    assert machine.guest.splice_directly(mount, "spliced") == PAGES * pattern.PAGE
    assert machine.pages(seeds) == {"spliced": PAGES}
    machine.guest.close_pipe()
    with machine.presence.away():
        assert machine.pages(seeds) == {}


@pytest.mark.full
def test_compaction_leaves_no_copy(machine):
    mount, seeds = machine.mount(), {"clean": new_seed(), "dirty": new_seed()}
    mount.file("clean", 512).write(seeds["clean"])
    mount.file("dirty", 512).store(seeds["dirty"])
    machine.guest.leave_gaps()
    before = machine.pieces(markers(seeds))
    machine.guest.tell_vm("compact_memory", "1")
    after = machine.pieces(markers(seeds))
    assert names(set(after) - set(before)) == set(seeds), "nothing has moved"
    assert len(after) == len(before) == 1024
    mount.set_ttl(1)
    mount.wait_until_wiped()
    assert machine.pages(seeds) == {}
    check(mount, seeds)


def test_idle_pages_and_keys_expire_while_the_token_stays(machine):
    mount = machine.mount()
    seeds = fill(mount)
    secrets = markers(seeds) | machine.keys(mount, "dirty", machine.root_key)
    assert machine.found(secrets) == set(secrets)
    mount.set_ttl(1)
    mount.wait_until_wiped()
    assert machine.pieces(secrets) == []
    check(mount, seeds)


@pytest.mark.parametrize("switch", ["set_ttl", "lock_screen"])
def test_without_a_delay_reads_and_writes_leave_nothing(machine, switch):
    mount, seeds = machine.mount(), {"earlier": new_seed(), "later": new_seed()}
    undelayed, delayed = (0, NEVER) if switch == "set_ttl" else (True, False)
    mount.file("earlier").store(seeds["earlier"])
    assert machine.pages(seeds) == {"earlier": PAGES}

    getattr(mount, switch)(undelayed)
    mount.file("later").write(seeds["later"])
    mount.file("later").read(seeds["later"])
    assert mount.status().plaintext == 0
    assert machine.pages(seeds) == {}
    check(mount, seeds)
    wait_until(lambda: mount.status().plaintext == 0)
    assert machine.pages(seeds) == {}

    getattr(mount, switch)(delayed)
    mount.file("later").read(seeds["later"])
    assert machine.pages(seeds) == {"later": PAGES}


def test_a_local_key_volume_ages_but_its_key_stays(machine):
    mount = machine.guest.local_mount()
    seeds = fill(mount)
    kek = bytes.fromhex(machine.guest.local_key_text())
    header = machine.guest.header(mount, "dirty")
    descriptor = keksets.in_version(keksets.split(header[78:])[0], 1)
    set_key = keksets.set_key(descriptor, {keksets.local_ref(kek): kek})
    secrets = markers(seeds) | machine.keys(mount, "dirty", keksets.unwrap(set_key, header[4:44]))
    assert machine.found(secrets) == set(secrets)
    mount.set_ttl(1)
    mount.wait_until_wiped()
    assert machine.found(secrets | {"set key": set_key}) == {"set key"}
    check(mount, seeds)
    mount.unmount()
    assert machine.pieces(secrets | {"set key": set_key}) == []


def test_a_suspend_wipes_a_volume_that_has_no_token(machine):
    mount = machine.guest.scratch_mount()
    mount.set_ttl(NEVER)
    seeds = fill(mount)
    assert machine.pages(seeds) == dict.fromkeys(seeds, PAGES)
    machine.guest.suspend()
    assert machine.pages(seeds) == {}
    check(mount, seeds)
    mount.unmount()


def test_a_scratch_directory_keeps_only_ciphertext_in_tmpfs(machine):
    mount = machine.guest.scratch_mount()
    mount.set_ttl(NEVER)
    seeds = fill(mount)
    assert machine.pages(seeds) == dict.fromkeys(seeds, PAGES)
    mount.set_ttl(1)
    mount.wait_until_wiped()
    assert machine.pages(seeds) == {}
    check(mount, seeds)
    mount.unmount()
    assert machine.pages(seeds) == {}
