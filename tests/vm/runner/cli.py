# SPDX-License-Identifier: GPL-2.0-or-later
"""One run, from the command line to the exit status."""

import signal
import sys
from contextlib import closing
from types import FrameType

from . import channel, image
from .faults import first_fault, is_emulators_fault
from .machine import Machine
from .options import FAILED, TIMED_OUT, Options, RunError, parse


class SignalledError(Exception):
    def __init__(self, number: int) -> None:
        self.number = number


class EmulatorError(RunError):
    pass


def raise_signalled(number: int, _frame: FrameType | None) -> None:
    raise SignalledError(number)


def report(message: str, log: str = "") -> None:
    if log:
        print(log.rstrip("\n"), file=sys.stderr)
    print(f"tests/vm/run: {message}", file=sys.stderr)


def judge(outcome: channel.Outcome, console: str) -> int:
    if outcome.status is None and is_emulators_fault(console):
        raise EmulatorError("QEMU met a stale breakpoint while the kernel was booting")
    # A command can silence the console or clear the log, so both are searched.
    if fault := first_fault(console) or first_fault(outcome.log):
        shown = console if outcome.status is None else fault
        report("the guest's kernel reported a fault, shown above", shown)
        return FAILED
    if outcome.status is None:
        report("the guest stopped before the command ended; its console is above", console)
        return FAILED
    return outcome.status


def run(options: Options, machine: Machine) -> int:
    connection = machine.start(options, image.build(options, machine.new_file()))
    signal.setitimer(signal.ITIMER_REAL, options.timeout)
    try:
        outcome = channel.relay(connection)
        signal.setitimer(signal.ITIMER_REAL, 0)
    except SignalledError as error:
        if error.number != signal.SIGALRM:
            raise
        message = f"timed out after {options.timeout:g} s; the guest's console is above"
        report(message, machine.read_console())
        return TIMED_OUT
    return judge(outcome, machine.read_console())


def run_with_second_chance(options: Options) -> int:
    try:
        with closing(Machine()) as machine:
            return run(options, machine)
    except EmulatorError as error:
        report(f"{error}; booting again")
    with closing(Machine()) as machine:
        return run(options, machine)


def main() -> int:
    options = parse()
    signal.signal(signal.SIGALRM, raise_signalled)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, raise_signalled)
    try:
        return run_with_second_chance(options)
    except SignalledError as error:
        # Dying of the signal itself tells a calling shell to stop as well.
        signal.signal(error.number, signal.SIG_DFL)
        signal.raise_signal(error.number)
        return 128 + error.number
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except (RunError, OSError) as error:
        report(str(error))
        return FAILED
