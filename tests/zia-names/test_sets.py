# SPDX-License-Identifier: GPL-2.0-or-later
"""Who may use a set, how sets meet in one tree, and how keys are fetched."""

import errno
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import pytest

from support.ncr_ioctl import refused
from support.shell import PATIENCE, wait_until
from support.trees import relink
from support.zia import EXCHANGE, rename
from support.zia_mount import ALICE, BOB, CAROL, KEYFILE, LONG, KekSet, acting_as, set_ids

AS_OPENER = {"list", "truncate"}


def calls_on(folder, file, link):
    """Each kind of call, through descriptors that someone else has opened."""
    return {
        "list": lambda: os.listdir(folder),
        "cached name": lambda: os.stat("plan", dir_fd=folder),
        "missing name": lambda: os.mkdir(f"new{threading.get_native_id()}", dir_fd=folder),
        "readlink": lambda: os.readlink("", dir_fd=link),
        "reopen": lambda: Path(f"/proc/self/fd/{file}").read_text(),
        "truncate": lambda: os.ftruncate(file, 3),
        "touch": lambda: os.utime(file),
        "getxattr": lambda: os.getxattr(file, "user.a"),
        "setxattr": lambda: os.setxattr(file, "user.b", b"b"),
    }


@pytest.fixture
def calls(home):
    with acting_as(ALICE):
        (home / "shared/link").symlink_to("plan")
        os.setxattr(home / "shared/plan", "user.a", b"a")
        fds = [
            os.open(home / "shared", os.O_RDONLY | os.O_NONBLOCK),
            os.open(home / "shared/plan", os.O_RDWR),
            os.open(home / "shared/link", os.O_PATH | os.O_NOFOLLOW),
        ]
    yield calls_on(*fds)
    for fd in fds:
        os.close(fd)


def test_a_member_of_the_group_has_the_shared_directory_and_no_more(home):
    with acting_as(ALICE):
        shared, private = (os.open(home / name, os.O_RDONLY) for name in ("shared", "private"))
    with acting_as(BOB):
        os.mkdir("his", dir_fd=shared)
        os.rename("plan", "his/plan", src_dir_fd=shared, dst_dir_fd=shared)
        with refused(errno.EACCES):
            os.stat("diary", dir_fd=private)
        with refused(errno.EACCES):
            os.listdir(home.path)
    os.close(shared)
    os.close(private)
    home.remount()
    with acting_as(ALICE):
        assert (home / "shared/his/plan").read_text() == "shared"
        assert set_ids(home / "shared/his") == (home.shared.id, None)


def test_a_descriptor_gives_a_user_with_no_token_only_what_it_was_opened_for(calls):
    for name, call in calls.items():
        with acting_as(BOB):
            call()
        with acting_as(CAROL), nullcontext() if name in AS_OPENER else refused(errno.EACCES):
            call()


def test_each_call_waits_for_its_own_token_and_hinders_nobody(calls, team):
    threads, calls = {}, {name: call for name, call in calls.items() if name not in AS_OPENER}

    def as_bob(name):
        threads[name] = threading.get_native_id()
        with acting_as(BOB):
            calls[name]()

    def is_waiting(name):
        stack = Path(f"/proc/self/task/{threads.get(name)}/stack")
        return stack.exists() and "zia_gate" in stack.read_text()

    team.bob.leave()
    with ThreadPoolExecutor(len(calls)) as pool:
        try:
            futures = [pool.submit(as_bob, name) for name in calls]
            wait_until(lambda: all(map(is_waiting, calls)) or any(f.done() for f in futures))
            with acting_as(ALICE):
                for call in calls.values():
                    call()
            assert not any(future.done() for future in futures)
        finally:
            team.bob.come_back()
        for future in futures:
            future.result(PATIENCE)


def test_nothing_is_renamed_or_linked_across_sets(home):
    with acting_as(ALICE):
        for move in (os.rename, os.link):
            with refused(errno.EXDEV):
                move(home / "private/diary", home / "shared/diary")
        with refused(errno.EXDEV):
            rename(home / "private/diary", home / "shared/plan", EXCHANGE)
        with refused(errno.EXDEV):
            (home / "private").rename(home / "shared/private")
        os.link(home / "private/diary", home / "diary")
        shutil.move(home / "private/diary", home / "shared/diary")
        assert (home / "shared/diary").read_text() == "private"


def test_a_grant_follows_its_directory_and_goes_with_it(home):
    with acting_as(ALICE):
        (home / "shared").rename(home / f"private/{LONG}")
        (home / "plain").mkdir()
        rename(home / "plain", home / f"private/{LONG}", EXCHANGE)
        with refused(errno.ENOTEMPTY):
            (home / "plain").rename(home / "private")
    home.remount()
    assert [grant.parent for grant in home.hidden(".zia-grant.")] == [home.lower]
    with acting_as(ALICE):
        assert (home / "plain/plan").read_text() == "shared"
        shutil.rmtree(home / "plain")
    assert not home.hidden(".zia-grant.")


def test_a_planted_set_is_refused(home, team):
    bobs = KekSet(team.group)
    with acting_as(ALICE):
        keyfile = home.below("private") / KEYFILE
    with home.unmounted():
        bobs.store_in(home.lower)
        relink(keyfile, bobs.keyfile())
    with acting_as(ALICE), refused(errno.EIO):
        (home / "private/secret").write_text("for Alice alone")


@pytest.mark.parametrize("cached", [False, True], ids=["cold", "cached"])
def test_shared_objects_cannot_stand_in_for_private_ones(home, cached):
    with acting_as(ALICE):
        (home / "victim").mkdir()
        shared, plan, victim, diary = map(
            home.below, ("shared", "shared/plan", "victim", "private/diary")
        )
    if not cached:
        home.remount()
    plan.rename(diary)
    (victim / KEYFILE).unlink()
    shared.rename(victim)
    for name in ("private/diary", "victim/new"):
        with acting_as(ALICE), refused(errno.EIO), (home / name).open("a") as file:
            file.write("for Alice alone")


def test_a_forged_rekey_is_refused(home):
    with acting_as(ALICE):
        home.shared.begin(home / "private")
        keyfile = home.below("private") / KEYFILE
    genuine = os.readlink(keyfile)
    for at in (70, 125, 150):
        with home.unmounted():
            relink(keyfile, genuine[:at] + ("B" if genuine[at] == "A" else "A") + genuine[at + 1 :])
        with acting_as(ALICE), refused(errno.EIO):
            (home / "private/secret").touch()
    with home.unmounted():
        relink(keyfile, genuine)
    with acting_as(ALICE):
        (home / "private/secret").touch()


@pytest.mark.parametrize("count", [100, pytest.param(1000, marks=pytest.mark.full)])
def test_a_listing_fetches_the_keys_of_its_subdirectories_together(home, team, count):
    def round_trips(scan):
        """A stall that ends the session also wipes the keys, so then it measures again."""
        sessions = team.alice.status.sessions
        home.remount()
        with acting_as(ALICE):
            scan()
        trips = home.status.round_trips
        return trips if team.alice.status.sessions == sessions else round_trips(scan)

    with acting_as(ALICE):
        for n in range(count):
            os.mkdir(f"{home.path}/private/{n}")
    unlisted = round_trips(lambda: [os.listdir(home / f"private/{n}") for n in range(10)])
    assert unlisted >= 10
    assert round_trips(lambda: list(os.walk(home / "private"))) <= max(count // 25, 8)
