# SPDX-License-Identifier: GPL-2.0-or-later
"""What binds a worker whose listener uses no library: its login uid, account and file trees."""

import errno
import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import netauth_ioctl as na
from support.ncr_ioctl import as_user, libc, refused
from support.netauth_world import (
    ALICE,
    BOB,
    CLONE_NEWUSER,
    PORT,
    SERVICE,
    Child,
    become,
    checked,
    outcome,
    soon,
)

DEPLOY = 4100
NO_KEY = bytes(32)


def test_the_user_becomes_the_login_uid_though_the_listener_had_one(world):
    def change():
        Path("/proc/self/loginuid").write_text("77")
        become(SERVICE)
        na.set_net_user(reservation)
        return Path("/proc/self/loginuid").read_text()

    listener = world.listen()
    world.connect(ALICE)
    reservation, _ = world.reserve(listener)
    assert world.child(change, reservation, uid=0).result() == str(ALICE)
    os.close(reservation)


def test_a_service_may_refuse_weak_keys(world, audit):
    users = [world.accounts[ALICE]._replace(flags=na.WEAK), world.accounts[BOB]]
    world.server.load(users=users)
    listener = world.listen()
    held, _ = world.served(listener, ALICE)
    world.server.load(services=[(PORT, na.NO_WEAK_KEYS)])
    assert world.error_of(held, ALICE) == errno.ECONNRESET
    with refused(errno.EKEYREJECTED):
        world.connect(ALICE)
    assert audit(op="refuse")["reason"] == "weak-key"
    world.served(listener, BOB)


@pytest.fixture
def shared(world):
    people = list(world.accounts.values())
    deploy = na.Account(NO_KEY, DEPLOY, port=PORT)
    world.server.load(services=[(PORT, na.SHARED)], users=[*people, deploy])
    listener = world.listen()
    served = {}
    for person in ALICE, BOB:
        conn = world.connect(person)
        worker = world.worker(listener)
        assert world.ask(conn, person) == (DEPLOY, worker.pid)
        served[person] = conn, worker
    return served


def test_each_person_in_a_shared_account_is_named_and_revoked_alone(world, audit, shared):
    for person, (_, worker) in shared.items():
        assert audit(op="login")["acct_uid"] == str(person)
        assert audit(op="set-user", acct_uid=person)["worker_uid"] == str(DEPLOY)
        assert Path(f"/proc/{worker.pid}/loginuid").read_text() == str(person)
    world.server.load(users=[user for user in world.server.policy.users if user.uid != ALICE])
    assert shared[ALICE][1].wait() == -9
    assert world.ask(shared[BOB][0], BOB)[0] == DEPLOY


@pytest.mark.parametrize(
    "instead",
    [[], [na.Account(NO_KEY, DEPLOY, expires=1, port=PORT)], [na.Account(NO_KEY, 4101, port=PORT)]],
    ids=["gone", "expired", "another"],
)
def test_workers_end_with_their_shared_account(world, shared, instead):
    world.server.load(users=[*world.accounts.values(), *instead])
    assert [worker.wait() for _, worker in shared.values()] == [-9, -9]
    assert outcome(world.connect, ALICE) == (
        0 if instead and not instead[0].expires else errno.EKEYREJECTED
    )


@pytest.fixture
def top():
    """All of it is alice's, so only the trees can refuse her."""
    top = Path(tempfile.mkdtemp())
    for name in "home/box", "home/shelf", "mail-alice", "outside", "tools":
        (top / name / "folder").mkdir(parents=True)
        (top / name / "file").write_text(name)
        shutil.copy("/bin/true", top / name)
    (top / "home/link").symlink_to("../outside")
    subprocess.run(["chown", "-R", str(ALICE), top], check=True)
    yield top
    shutil.rmtree(top)


def confined(world, top, work):
    records = [
        (na.ACCOUNT, ALICE, f"alice:{top}/home:/bin/sh"),
        (na.WRITE, PORT, "~/box"),
        (na.READ, PORT, "~/shelf"),
        (na.WRITE, PORT, "~/link"),
        (na.WRITE, PORT, f"{top}/mail-%u"),
        (na.EXECUTE, PORT, f"{top}/tools"),
        (na.EXECUTE, PORT, "/usr"),
        (na.READ, PORT, "/nowhere"),
        (na.WRITE, PORT + 1, "/"),
    ]
    world.server.load(services=[(PORT, na.CONFINED)], annex=na.annex(records))
    listener = world.listen()
    world.connect(ALICE)
    return world.worker(listener, lambda _: work()).result()


def bind_unix(path):
    with socket.socket(socket.AF_UNIX) as sock:
        sock.bind(str(path))


def ways_to_use(folder, top):
    """Each right, by the calls that need it."""
    box = top / "home/box"
    return {
        "r": [lambda: os.open(folder / "file", os.O_RDONLY), lambda: os.listdir(folder)],
        "x": [lambda: subprocess.run([folder / "true"], check=True)],
        "w": [
            lambda: os.open(folder / "file", os.O_WRONLY),
            lambda: os.open(folder / "file", os.O_RDONLY | os.O_TRUNC),
            lambda: os.open(folder / "new", os.O_RDONLY | os.O_CREAT),
            lambda: os.open(folder, os.O_WRONLY | os.O_TMPFILE),
            lambda: os.truncate(folder / "file", 0),
            lambda: os.mkdir(folder / "made"),
            lambda: os.mkfifo(folder / "fifo"),
            lambda: bind_unix(folder / "socket"),
            lambda: os.symlink("x", folder / "symlink"),
            lambda: os.link(folder / "file", box / f"link-{folder.name}"),
            lambda: os.link(box / "true", folder / "link-in"),
            lambda: os.rename(folder / "file", box / f"taken-{folder.name}"),
            lambda: (Path(box / "gift").touch(), os.rename(box / "gift", folder / "gift")),
            lambda: os.rmdir(folder / "folder"),
            lambda: os.unlink(folder / ("link-in" if folder == box else "true")),
        ],
    }


def test_the_file_trees_bind_a_worker_that_never_met_the_library(world, top):
    rights = {"home/box": "rw", "home/shelf": "r", "mail-alice": "rw", "tools": "rx"}
    rights |= {"outside": "", "home/link": ""}

    def try_all():
        return {
            (name, right): {outcome(way) for way in ways}
            for name in rights
            for right, ways in ways_to_use(top / name, top).items()
        }

    assert confined(world, top, try_all) == {
        (name, right): {0 if right in granted else errno.EACCES}
        for name, granted in rights.items()
        for right in "rxw"
    }
    with as_user(ALICE):
        assert (top / "outside/file").read_text() == "outside"


def wait_to_be_traced():
    libc.prctl(4, 1)  # PR_SET_DUMPABLE
    signal.pause()


def test_a_confined_worker_finds_no_way_round(world, top):
    bystander = world.child(wait_to_be_traced, uid=ALICE)

    def in_new_namespaces():
        checked(libc.unshare(CLONE_NEWUSER | 0x20000))
        return outcome(os.open, top / "outside/file", os.O_RDONLY)

    def try_all():
        held = os.open(top / "outside/file", os.O_PATH)
        return [
            libc.prctl(39, 0, 0, 0, 0),  # PR_GET_NO_NEW_PRIVS
            outcome(os.open, f"/proc/self/fd/{os.pipe()[0]}", os.O_RDONLY),
            outcome(os.open, f"/proc/self/fd/{held}", os.O_RDONLY),
            outcome(os.open, top / "home/box/../../outside/file", os.O_RDONLY),
            Child(in_new_namespaces).result(),
            look(),
        ]

    def look():
        return outcome(os.readlink, f"/proc/{bystander.pid}/cwd")

    soon(lambda: world.child(look, uid=ALICE).result() == 0)
    assert confined(world, top, try_all) == [1, 0, *[errno.EACCES] * 4]


def test_garbled_annexes_never_grant_writing_or_harm_the_kernel(world):
    def try_writing(queue):
        na.accept_by_user(queue)
        return outcome(os.open, "/dev/null", os.O_WRONLY)

    rng = random.Random(1)
    paths = ["~", "~/%u", "/%u%u/", "%u", "/tmp/" + "%u" * 3000]
    whole = na.annex(
        [(na.ACCOUNT, ALICE, "a:/tmp:"), *((na.READ, PORT, path) for path in paths[:4])]
    )
    listener = world.listen()
    for _ in range(40):
        annex = bytearray(whole + na.annex([(na.READ, PORT, rng.choice(paths))])[16:])
        for _ in range(rng.randrange(4)):
            annex[rng.randrange(len(whole))] = rng.choice(b"\0\1\xff~%/:")
        world.server.load(services=[(PORT, na.CONFINED)], annex=bytes(annex))
        world.connect(ALICE)
        worker = world.worker(listener, try_writing)
        try:
            assert worker.result() == errno.EACCES
        except OSError as error:
            assert error.errno == errno.ENAMETOOLONG


def test_an_annex_that_makes_no_sense_grants_nothing(world):
    whole = na.annex([(na.READ, PORT, "/etc")])
    listener = world.listen()
    for annex, error in (whole, 0), (whole[:-4], errno.EACCES), (b"", errno.EACCES):
        world.server.load(services=[(PORT, na.CONFINED)], annex=annex)
        world.connect(ALICE)

        def read_a_file(queue):
            na.accept_by_user(queue)
            return outcome(os.open, "/etc/passwd", os.O_RDONLY)

        assert world.worker(listener, read_a_file).result() == error
