"""seccomp: which system calls a worker may make. A call that is not listed fails."""

import errno
import functools
import os
import struct
from collections.abc import Iterable

from . import syscalls
from .libc import address_of, syscall
from .syscalls import SPECIAL

_LOAD, _IF_EQUAL, _IF_ABOVE, _IF_AT_LEAST, _IF_ANY_BIT = 0x20, 0x15, 0x25, 0x35, 0x45
_AND, _RETURN = 0x54, 0x06
_ALLOW, _TELL_LISTENER, _TELL_TRACER, _KILL = 0x7FFF0000, 0x7FC00000, 0x7FF00000, 0x80000000
_NEW_LISTENER = 1 << 3

# Stands for the worker's process id, until it has one.
_OWN_PID = 0x7A5A5A5A
_CLONE_THREAD = 0x10000
# TCGETS, TCGETS2, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX and FIOCLEX
_IOCTLS = (0x5401, 0x802C542A, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
# Descriptor flags, duplicates and locks. F_SETOWN and F_SETLEASE would signal other processes.
_FCNTLS = (*range(8), 36, 37, 38, 1030)
# PR_SET_NAME, PR_GET_NAME and PR_SET_VMA. Not PR_SET_PDEATHSIG: a worker dies with its parent.
_PRCTLS = (15, 16, 0x53564D41)
_AF_UNIX, _AF_INET, _AF_INET6, _SOCK_STREAM = 1, 2, 10, 1

# `truncate` gets this far only where Landlock does not govern it.
_BROKERED = ("chmod", "fchmod", "fchmodat", "fchmodat2", "utimensat", "truncate")


def _step(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("=HBBI", code, if_true, if_false, value)


def _fail(code: int) -> int:
    return 0x50000 | code


def _argument(index: int) -> bytes:
    return _step(_LOAD, 16 + 8 * index)


def _allow_only(values: Iterable[int], otherwise: int = errno.EPERM) -> list[bytes]:
    choices = list(values)
    tests = [_step(_IF_EQUAL, value, len(choices) - i) for i, value in enumerate(choices)]
    return [*tests, _step(_RETURN, _fail(otherwise)), _step(_RETURN, _ALLOW)]


def _truncates_only_to_write(flags: int) -> list[bytes]:
    """An older Landlock lets a file that is opened for reading be emptied by O_TRUNC."""
    safe = [*range(4), os.O_TRUNC | os.O_WRONLY, os.O_TRUNC | os.O_RDWR]
    return [_argument(flags), _step(_AND, os.O_TRUNC | 3), *_allow_only(safe, errno.EACCES)]


def _for_all(numbers: Iterable[int], action: int) -> list[bytes]:
    spans: list[list[int]] = []
    for number in sorted(numbers):
        if spans and spans[-1][1] == number - 1:
            spans[-1][1] = number
        else:
            spans.append([number, number])
    steps: list[bytes] = []
    for low, high in spans:
        steps += [_step(_IF_AT_LEAST, low, 0, 2), _step(_IF_ABOVE, high, 1), _step(_RETURN, action)]
    return steps


@functools.cache
def build(network: bool, executes: bool, can_truncate: bool, listen: bool) -> bytes:
    opens = {} if can_truncate else {"open": 1, "openat": 2}
    allowed = [number for name, number in syscalls.HARMLESS.items() if name not in opens]
    allowed += syscalls.NETWORK.values() if network else []
    allowed += [SPECIAL["execve"]] if executes else []
    allowed += [SPECIAL["truncate"]] if can_truncate else []
    rules = {
        "clone": [_argument(0), _step(_AND, _CLONE_THREAD), *_allow_only([_CLONE_THREAD])],
        "kill": [_argument(0), *_allow_only([_OWN_PID])],
        "tgkill": [_argument(0), *_allow_only([_OWN_PID])],
        "prlimit64": [_argument(0), *_allow_only([0])],
        "prctl": [_argument(0), *_allow_only(_PRCTLS)],
        "fcntl": [_argument(1), *_allow_only(_FCNTLS)],
        "ioctl": [_argument(1), *_allow_only(_IOCTLS, errno.ENOTTY)],
        "socket": [_argument(0), *_allow_only([_AF_UNIX, _AF_INET, _AF_INET6] if network else [])],
        # One end of a datagram pair could send to any other socket.
        "socketpair": [_argument(1), _step(_AND, 0xF), *_allow_only([_SOCK_STREAM])],
    }
    steps = [_step(_LOAD, 4), _step(_IF_EQUAL, syscalls.AUDIT_ARCH, 1), _step(_RETURN, _KILL)]
    steps += [_step(_LOAD, 0), *_for_all(allowed, _ALLOW)]
    for name, rule in rules.items():
        steps += [_step(_IF_EQUAL, SPECIAL[name], 0, len(rule)), *rule]
    for name in opens.keys() & syscalls.HARMLESS.keys():
        rule = _truncates_only_to_write(opens[name])
        steps += [_step(_IF_EQUAL, syscalls.HARMLESS[name], 0, len(rule)), *rule]
    brokered = (SPECIAL[name] for name in _BROKERED if name in SPECIAL)
    steps += _for_all(brokered, _TELL_LISTENER if listen else _TELL_TRACER)
    steps += _for_all(syscalls.ATTRIBUTES.values(), _fail(errno.ENOTSUP))
    # This also covers clone3, whose flags a filter cannot read, and the x32 numbers.
    steps += [_step(_IF_AT_LEAST, syscalls.FIRST_RECENT, 0, 1), _step(_RETURN, _fail(errno.ENOSYS))]
    return b"".join([*steps, _step(_RETURN, _fail(errno.EPERM))])


def install(program: bytes, listen: bool) -> int:
    """With `listen`, returns the descriptor on which the broker hears of calls."""
    own = program.replace(struct.pack("=I", _OWN_PID), struct.pack("=I", os.getpid()))
    header = struct.pack("HP", len(own) // 8, address_of(own))
    return syscall(SPECIAL["seccomp"], 1, _NEW_LISTENER if listen else 0, header)
